package buffer

import (
	"bytes"
	"fmt"
	"math"
	"strconv"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/builtins"
	"github.com/cloche/cloche/internal/builtins/errs"
	"github.com/cloche/cloche/internal/ecma"
)

func listStaticMethods() []builtins.Method {
	return []builtins.Method{
		{Name: "from", Length: 3, Call: fromValue},
		{Name: "copyBytesFrom", Length: 3, Call: copyBytesFrom},
		{Name: "of", Call: func(h *builtins.Host, call goja.FunctionCall) goja.Value {
			return fromArrayLike(h, ecma.NewArray(h.Runtime, call.Arguments))
		}},
		{Name: "alloc", Length: 3, Call: builtins.Function(alloc).Unscaled()},
		{Name: "allocUnsafe", Length: 1, Call: allocUnsafe},
		{Name: "allocUnsafeSlow", Length: 1, Call: allocUnsafeSlow},
		{Name: "isBuffer", Length: 1, Call: func(h *builtins.Host, call goja.FunctionCall) goja.Value {
			return h.ToValue(h.InstanceOf(call.Argument(0), getPrototype(h).Get("constructor").ToObject(h.Runtime)))
		}},
		{Name: "compare", Length: 2, Call: func(h *builtins.Host, call goja.FunctionCall) goja.Value {
			return h.ToValue(bytes.Compare(readUint8Array(h, call.Argument(0), "buf1"), readUint8Array(h, call.Argument(1), "buf2")))
		}},
		{Name: "isEncoding", Length: 1, Call: func(h *builtins.Host, call goja.FunctionCall) goja.Value {
			_, ok := ParseEncoding(h.Describe(call.Argument(0)))
			return h.ToValue(ok && goja.IsString(call.Argument(0)))
		}},
		{Name: "concat", Length: 2, Call: builtins.Function(concat).Unscaled()},
		{Name: "byteLength", Length: 2, Call: byteLength},
	}
}

// readUint8Array returns the memory of value, and throws if it is not a Uint8Array. name is the parameter's name.
func readUint8Array(h *builtins.Host, value goja.Value, name string) []byte {
	if ecma.KindOf(value) == ecma.KindTypedArray {
		if data, ok := value.Export().([]byte); ok {
			return data
		}
	}
	panic(errs.InvalidArgType(h.VM, name, "an instance of Buffer or Uint8Array", value))
}

// allocateBytes returns size zeroed bytes, and throws if size is not a valid Buffer length.
func allocateBytes(h *builtins.Host, size goja.Value) []byte {
	count := errs.ValidateNumber(h.VM, size, "size")
	if math.IsNaN(count) || count < 0 || count > maxLength {
		panic(errs.OutOfRange(h.VM, "size", fmt.Sprintf(">= 0 && <= %d", maxLength), size))
	}
	return make([]byte, int(count))
}

func allocUnsafe(h *builtins.Host, call goja.FunctionCall) goja.Value {
	return newPooled(h, allocateBytes(h, call.Argument(0)))
}

func allocUnsafeSlow(h *builtins.Host, call goja.FunctionCall) goja.Value {
	return New(h, allocateBytes(h, call.Argument(0)))
}

func alloc(h *builtins.Host, call goja.FunctionCall) goja.Value {
	data := allocateBytes(h, call.Argument(0))
	if pattern := call.Argument(1); !goja.IsUndefined(pattern) {
		fillWith(h, data, pattern, call.Argument(2))
	}
	return New(h, data)
}

// fromValue implements Buffer.from.
func fromValue(h *builtins.Host, call goja.FunctionCall) goja.Value {
	value := call.Argument(0)
	switch object, isObject := value.(*goja.Object); {
	case goja.IsString(value):
		var data []byte
		h.Clock.RunUnscaled(func() { data = readOptionalEncoding(h, call.Argument(1)).Encode(value) })
		return newPooled(h, data)
	case ecma.KindOf(value) == ecma.KindArrayBuffer:
		return newView(h, value, call.Argument(1), call.Argument(2))
	case isObject && !ecma.IsCallable(value):
		if result := fromObject(h, object, call); result != nil {
			return result
		}
	}
	panic(errs.InvalidArgType(h.VM, "first argument",
		"of type string or an instance of Buffer, ArrayBuffer, or Array or an Array-like Object", value))
}

// readOptionalEncoding ignores a name that is not a string, so that array.map(Buffer.from) works.
func readOptionalEncoding(h *builtins.Host, name goja.Value) Encoding {
	if !goja.IsString(name) {
		return UTF8
	}
	return ReadEncoding(h.VM, name)
}

// fromObject converts an object for Buffer.from. It returns nil if the object is not convertible.
func fromObject(h *builtins.Host, object *goja.Object, call goja.FunctionCall) goja.Value {
	retry := func(value goja.Value) goja.Value {
		return fromValue(h, goja.FunctionCall{Arguments: []goja.Value{value, call.Argument(1), call.Argument(2)}})
	}
	if valueOf := object.Get("valueOf"); ecma.IsCallable(valueOf) {
		if inner := h.Call(valueOf, object); goja.IsString(inner) || inner != object && ecma.KindOf(inner) == ecma.KindArrayBuffer {
			return retry(inner)
		}
	}
	switch convert := object.GetSymbol(goja.SymToPrimitive); {
	case goja.IsNumber(object.Get("length")):
		return fromArrayLike(h, object)
	case object.Get("length") != nil, ecma.KindOf(object) == ecma.KindDataView:
		return New(h, nil)
	case ecma.Get(object, "type").String() == "Buffer" && ecma.IsArray(object.Get("data")):
		return fromArrayLike(h, object.Get("data").(*goja.Object))
	case ecma.IsCallable(convert):
		if text := h.Call(convert, object, h.ToValue("string")); goja.IsString(text) {
			return retry(text)
		}
	}
	return nil
}

// fromArrayLike copies the elements of arrayLike, each truncated to a byte.
func fromArrayLike(h *builtins.Host, arrayLike *goja.Object) goja.Value {
	if h.IsUint8Array(arrayLike) {
		return newPooled(h, bytes.Clone(arrayLike.Export().([]byte)))
	}
	result := newPooled(h, allocateBytes(h, h.ToValue(max(0, arrayLike.Get("length").ToInteger()))))
	h.CallPrototypeMethod("Uint8Array", "set", result, arrayLike)
	return result
}

// newView returns a Buffer that shares the memory of arrayBuffer. length may be undefined.
func newView(h *builtins.Host, arrayBuffer, offset, length goja.Value) goja.Value {
	data, _ := ecma.GetBytes(arrayBuffer)
	start := offset.ToInteger()
	size := int64(len(data)) - start
	if start < 0 || size < 0 {
		panic(newOutOfBoundsError(h, `"offset" is outside of buffer bounds`))
	}
	if !goja.IsUndefined(length) {
		if length.ToInteger() > size {
			panic(newOutOfBoundsError(h, `"length" is outside of buffer bounds`))
		}
		size = max(0, length.ToInteger())
	}
	return setBufferPrototype(h, h.Construct(h.Intrinsic("Uint8Array"), arrayBuffer, h.ToValue(start), h.ToValue(size)))
}

func newOutOfBoundsError(h *builtins.Host, message string) goja.Value {
	return errs.NewCoded(h.VM, "RangeError", "ERR_BUFFER_OUT_OF_BOUNDS", "%s", message)
}

func copyBytesFrom(h *builtins.Host, call goja.FunctionCall) goja.Value {
	source := call.Argument(0)
	if ecma.KindOf(source) != ecma.KindTypedArray {
		panic(errs.InvalidArgType(h.VM, "view", "an instance of TypedArray", source))
	}
	data, _ := ecma.GetBytes(source)
	size := int(ecma.Get(source, "BYTES_PER_ELEMENT").ToInteger())
	data = data[min(len(data), size*readIndex(h, call.Argument(1), "offset", 0, maxLength)):]
	return New(h, bytes.Clone(data[:min(len(data), size*readIndex(h, call.Argument(2), "length", len(data), maxLength))]))
}

func concat(h *builtins.Host, call goja.FunctionCall) goja.Value {
	var parts [][]byte
	total := 0
	for i, item := range errs.ValidateArray(h.VM, call.Argument(0), "list") {
		parts = append(parts, readUint8Array(h, item, "list["+strconv.Itoa(i)+"]"))
		total += len(parts[i])
	}
	if len(parts) > 0 {
		total = readIndex(h, call.Argument(1), "length", total, maxLength)
	}
	data := allocateBytes(h, h.ToValue(total))
	rest := data
	for _, part := range parts {
		rest = rest[copy(rest, part):]
	}
	return newPooled(h, data)
}

func byteLength(h *builtins.Host, call goja.FunctionCall) goja.Value {
	value := call.Argument(0)
	if goja.IsString(value) {
		if encoding, ok := ParseEncoding(call.Argument(1).String()); ok && encoding != UTF8 {
			return h.ToValue(len(encoding.Encode(value)))
		}
		return h.ToValue(len(value.String()))
	}
	data, ok := ecma.GetBytes(value)
	if !ok {
		panic(errs.InvalidArgType(h.VM, "string", "of type string or an instance of Buffer or ArrayBuffer", value))
	}
	return h.ToValue(len(data))
}
