package buffer

import (
	"bytes"
	"fmt"
	"slices"
	"unicode/utf8"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/builtins"
	"github.com/cloche/cloche/internal/builtins/errs"
	"github.com/cloche/cloche/internal/builtins/inspect"
	"github.com/cloche/cloche/internal/ecma"
)

// prototypeMethod implements a method of Buffer.prototype. data is the memory of the receiver.
type prototypeMethod func(h *builtins.Host, data []byte, call goja.FunctionCall) goja.Value

// bind returns m as a method that validates its receiver.
func (m prototypeMethod) bind(name string, length int) builtins.Method {
	return builtins.Method{Name: name, Length: length, Call: func(h *builtins.Host, call goja.FunctionCall) goja.Value {
		return m(h, readUint8Array(h, call.This, "this"), call)
	}}
}

// bindUnscaled is bind for a method that Node runs natively, whose running time therefore counts in full on the realm's clock.
func (m prototypeMethod) bindUnscaled(name string, length int) builtins.Method {
	return builtins.Method{Name: name, Length: length, Call: m.bind(name, length).Call.Unscaled()}
}

func listPrototypeMethods() []builtins.Method {
	list := []builtins.Method{
		prototypeMethod(toString).bindUnscaled("toString", 3),
		prototypeMethod(toString).bindUnscaled("toLocaleString", 3),
		prototypeMethod(writeString).bindUnscaled("write", 4),
		prototypeMethod(toJSON).bind("toJSON", 0),
		prototypeMethod(inspectBuffer).bind("inspect", 2),
		prototypeMethod(equals).bindUnscaled("equals", 1),
		prototypeMethod(compare).bindUnscaled("compare", 5),
		prototypeMethod(copyTo).bindUnscaled("copy", 4),
		prototypeMethod(fill).bindUnscaled("fill", 4),
		prototypeMethod(subarray).bind("subarray", 2),
		prototypeMethod(subarray).bind("slice", 2),
		prototypeMethod(func(h *builtins.Host, data []byte, call goja.FunctionCall) goja.Value {
			return h.ToValue(findIndex(h, data, call, true))
		}).bindUnscaled("indexOf", 3),
		prototypeMethod(func(h *builtins.Host, data []byte, call goja.FunctionCall) goja.Value {
			return h.ToValue(findIndex(h, data, call, false))
		}).bindUnscaled("lastIndexOf", 3),
		prototypeMethod(func(h *builtins.Host, data []byte, call goja.FunctionCall) goja.Value {
			return h.ToValue(findIndex(h, data, call, true) >= 0)
		}).bindUnscaled("includes", 3),
		newSwapMethod(2).bindUnscaled("swap16", 0),
		newSwapMethod(4).bindUnscaled("swap32", 0),
		newSwapMethod(8).bindUnscaled("swap64", 0),
	}
	for _, name := range []string{"ascii", "base64", "base64url", "latin1", "hex", "ucs2", "utf8"} {
		encoding, _ := ParseEncoding(name)
		list = append(list, prototypeMethod(func(h *builtins.Host, data []byte, call goja.FunctionCall) goja.Value {
			return decodeRange(h, data, encoding, call.Argument(0), call.Argument(1))
		}).bindUnscaled(name+"Slice", 0), prototypeMethod(func(h *builtins.Host, data []byte, call goja.FunctionCall) goja.Value {
			return encodeInto(h, data, encoding, call.Argument(0), call.Argument(1), call.Argument(2))
		}).bindUnscaled(name+"Write", 0))
	}
	return list
}

// readIndex returns an optional integer argument, and throws if it is not between 0 and maximum.
func readIndex(h *builtins.Host, value goja.Value, name string, defaultValue, maximum int) int {
	if goja.IsUndefined(value) {
		return defaultValue
	}
	return int(errs.ValidateInteger(h.VM, value, name, 0, int64(maximum)))
}

// clampIndex returns an optional numeric argument, clamped to the range from 0 to maximum.
func clampIndex(value goja.Value, defaultValue, maximum int) int {
	if goja.IsUndefined(value) {
		return defaultValue
	}
	return int(max(0, min(value.ToInteger(), int64(maximum))))
}

// clampRelativeIndex is like clampIndex, but a negative value is an offset from size.
func clampRelativeIndex(value goja.Value, defaultValue, size int) int {
	if position := value.ToInteger(); position < 0 {
		return int(max(0, int64(size)+position))
	}
	return clampIndex(value, defaultValue, size)
}

func toString(h *builtins.Host, data []byte, call goja.FunctionCall) goja.Value {
	return decodeRange(h, data, ReadEncoding(h.VM, call.Argument(0)), call.Argument(1), call.Argument(2))
}

// decodeRange decodes data[start:end], with both indexes optional and clamped.
func decodeRange(h *builtins.Host, data []byte, encoding Encoding, start, end goja.Value) goja.Value {
	data = data[:clampIndex(end, len(data), len(data))]
	return encoding.Decode(h.VM, data[clampIndex(start, 0, len(data)):])
}

// splitEncodingArgument reads the arguments of write and fill, (value[, first[, second]][, encoding]), in which first and second are
// optional indexes.
func splitEncodingArgument(call goja.FunctionCall) (first, second, encoding goja.Value) {
	first = call.Argument(1)
	second = call.Argument(2)
	switch {
	case goja.IsString(first):
		return goja.Undefined(), goja.Undefined(), first
	case goja.IsString(second):
		return first, goja.Undefined(), second
	}
	return first, second, call.Argument(3)
}

func writeString(h *builtins.Host, data []byte, call goja.FunctionCall) goja.Value {
	offset, length, encoding := splitEncodingArgument(call)
	return encodeInto(h, data, ReadEncoding(h.VM, encoding), call.Argument(0), offset, length)
}

// encodeInto writes as many complete characters of text as fit in length bytes at offset, and returns the byte count.
func encodeInto(h *builtins.Host, data []byte, encoding Encoding, text, offset, length goja.Value) goja.Value {
	if !goja.IsString(text) {
		panic(errs.NewCoded(h.VM, "TypeError", "ERR_INVALID_ARG_TYPE", "argument must be a string"))
	}
	destination := data[readIndex(h, offset, "offset", 0, len(data)):]
	encoded := encoding.Encode(text)
	size := min(len(destination), readIndex(h, length, "length", len(destination), len(data)), len(encoded))
	size -= size % encoding.unitSize()
	for encoding == UTF8 && size < len(encoded) && !utf8.RuneStart(encoded[size]) {
		size--
	}
	return h.ToValue(copy(destination, encoded[:size]))
}

func toJSON(h *builtins.Host, data []byte, _ goja.FunctionCall) goja.Value {
	return h.NewRecord("type", "Buffer", "data", ecma.NewArray(h.Runtime, data))
}

func inspectBuffer(h *builtins.Host, data []byte, call goja.FunctionCall) goja.Value {
	text := inspect.FormatHex(data, clampIndex(ecma.Get(h.Require("buffer"), "INSPECT_MAX_BYTES"), 0, maxLength))
	return h.ToValue("<" + ecma.Get(ecma.Get(call.This, "constructor"), "name").String() + " " + text + ">")
}

func equals(h *builtins.Host, data []byte, call goja.FunctionCall) goja.Value {
	return h.ToValue(bytes.Equal(data, readUint8Array(h, call.Argument(0), "otherBuffer")))
}

func compare(h *builtins.Host, data []byte, call goja.FunctionCall) goja.Value {
	sliceRange := func(data []byte, name string, argumentIndex int) []byte {
		start := readIndex(h, call.Argument(argumentIndex), name+"Start", 0, maxLength)
		end := readIndex(h, call.Argument(argumentIndex+1), name+"End", len(data), len(data))
		return data[min(start, end):end]
	}
	target := sliceRange(readUint8Array(h, call.Argument(0), "target"), "target", 1)
	return h.ToValue(bytes.Compare(sliceRange(data, "source", 3), target))
}

func copyTo(h *builtins.Host, data []byte, call goja.FunctionCall) goja.Value {
	target, ok := ecma.GetBytes(call.Argument(0))
	if !ok {
		target = readUint8Array(h, call.Argument(0), "target")
	}
	for i, name := range []string{"targetStart", "sourceStart", "sourceEnd"} {
		switch position := call.Argument(1 + i); {
		case name == "sourceStart" && (position.ToInteger() < 0 || position.ToInteger() > int64(len(data))):
			panic(errs.OutOfRange(h.VM, name, fmt.Sprintf(">= 0 && <= %d", len(data)), position))
		case position.ToInteger() < 0:
			panic(errs.OutOfRange(h.VM, name, ">= 0", position))
		}
	}
	data = data[:clampIndex(call.Argument(3), len(data), len(data))]
	return h.ToValue(copy(target[clampIndex(call.Argument(1), 0, len(target)):], data[clampIndex(call.Argument(2), 0, len(data)):]))
}

func fill(h *builtins.Host, data []byte, call goja.FunctionCall) goja.Value {
	offset, end, encoding := splitEncodingArgument(call)
	start := readIndex(h, offset, "offset", 0, maxLength)
	stop := readIndex(h, end, "end", len(data), len(data))
	fillWith(h, data[min(start, stop):stop], call.Argument(0), encoding)
	return call.This
}

// fillWith fills data with repetitions of value: a string in encoding, a view, or a number that is truncated to a byte.
func fillWith(h *builtins.Host, data []byte, value, encoding goja.Value) {
	pattern, ok := ToBytes(h.VM, value, encoding)
	if !ok || goja.IsString(value) && value.String() == "" {
		pattern = []byte{byte(value.ToInteger())}
	}
	if len(pattern) == 0 && len(data) > 0 {
		panic(errs.InvalidArgValue(h.VM, "value", value, ""))
	}
	for filled := copy(data, pattern); filled < len(data); {
		filled += copy(data[filled:], data[:filled])
	}
}

func subarray(h *builtins.Host, data []byte, call goja.FunctionCall) goja.Value {
	start := clampRelativeIndex(call.Argument(0), 0, len(data))
	end := clampRelativeIndex(call.Argument(1), len(data), len(data))
	offset := ecma.Get(call.This, "byteOffset").ToInteger() + int64(start)
	return newView(h, ecma.Get(call.This, "buffer"), h.ToValue(offset), h.ToValue(end-start))
}

// findIndex implements indexOf if forward is true, and lastIndexOf otherwise.
func findIndex(h *builtins.Host, data []byte, call goja.FunctionCall, forward bool) int {
	value := call.Argument(0)
	offset := call.Argument(1)
	encoding := call.Argument(2)
	if goja.IsString(offset) {
		encoding = offset
		offset = goja.Undefined()
	}
	needle, ok := ToBytes(h.VM, value, encoding)
	if goja.IsNumber(value) {
		needle = []byte{byte(value.ToInteger())}
	} else if !ok {
		panic(errs.InvalidArgType(h.VM, "value", "one of type number or string or an instance of Buffer or Uint8Array", value))
	}
	if !forward {
		if offset.ToInteger() < -int64(len(data)) && len(needle) > 0 {
			return -1
		}
		return bytes.LastIndex(data[:min(len(data), clampRelativeIndex(offset, len(data), len(data))+len(needle))], needle)
	}
	start := clampRelativeIndex(offset, 0, len(data))
	if found := bytes.Index(data[start:], needle); found >= 0 {
		return start + found
	}
	return -1
}

// newSwapMethod returns the method that reverses the byte order of each word of size bytes.
func newSwapMethod(size int) prototypeMethod {
	return func(h *builtins.Host, data []byte, call goja.FunctionCall) goja.Value {
		if len(data)%size != 0 {
			panic(errs.NewCoded(h.VM, "RangeError", "ERR_INVALID_BUFFER_SIZE", "Buffer size must be a multiple of %d-bits", 8*size))
		}
		for word := range slices.Chunk(data, size) {
			slices.Reverse(word)
		}
		return call.This
	}
}
