// Package buffer implements node:buffer, and converts between Go byte slices and Buffers for the other built-ins.
//
// [New] and [ToOutput] create results, [ToBytes] reads arguments, and [Encoding] implements Node's character encodings.
package buffer

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/builtins"
	"github.com/cloche/cloche/internal/builtins/errs"
	"github.com/cloche/cloche/internal/builtins/inspect"
	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/internal/engine"
)

const (
	// maxLength is far below Node's, because Go cannot recover from a failed allocation.
	maxLength       = 1<<31 - 1
	maxStringLength = 1<<29 - 24
	// poolSize is Buffer.poolSize. Node allocates a Buffer smaller than half of it from a pool, at an offset that is a multiple of
	// poolAlignment.
	poolSize, poolAlignment = 1 << 16, 8
)

// New returns a Buffer that uses data as its memory, without copying it.
func New(h *builtins.Host, data []byte) *goja.Object {
	return setBufferPrototype(h, h.NewUint8Array(data[:len(data):len(data)]))
}

// newPooled returns a Buffer with the contents of data, for APIs that allocate from the pool in Node. A small Buffer gets a larger
// ArrayBuffer and a nonzero byteOffset, so that code which ignores byteOffset fails as it does in Node. The ArrayBuffer is not shared
// with another Buffer.
func newPooled(h *builtins.Host, data []byte) *goja.Object {
	if len(data) == 0 || len(data) >= poolSize/2 {
		return New(h, data)
	}
	memory := make([]byte, (len(data)/poolAlignment+2)*poolAlignment)
	copy(memory[poolAlignment:], data)
	return setBufferPrototype(h, h.Construct(h.Intrinsic("Uint8Array"), h.ToValue(h.NewArrayBuffer(memory)), h.ToValue(poolAlignment), h.ToValue(len(data))))
}

// ToBytes encodes a string value with encoding, which may be nil for UTF-8. For an ArrayBuffer or a view it returns the memory without
// copying. ok is false for any other value.
func ToBytes(vm *engine.VM, value, encoding goja.Value) (data []byte, ok bool) {
	if goja.IsString(value) {
		return ReadEncoding(vm, encoding).Encode(value), true
	}
	return ecma.GetBytes(value)
}

// ToOutput decodes data to a string if encoding is the name of an encoding, and otherwise returns a Buffer.
func ToOutput(h *builtins.Host, data []byte, encoding goja.Value) goja.Value {
	if goja.IsString(encoding) {
		if known, ok := ParseEncoding(encoding.String()); ok {
			return known.Decode(h.VM, data)
		}
	}
	return New(h, data)
}

var prototypeSlot = engine.NewRealmSlot[*goja.Object]()

// getPrototype returns the realm's Buffer.prototype, loading node:buffer if necessary.
func getPrototype(h *builtins.Host) *goja.Object {
	return prototypeSlot.GetOrCreate(h.VM, func() *goja.Object {
		return ecma.Get(ecma.Get(h.Require("buffer"), "Buffer"), "prototype").(*goja.Object)
	})
}

func setBufferPrototype(h *builtins.Host, array *goja.Object) *goja.Object {
	ecma.Must(array.SetPrototype(getPrototype(h)))
	return array
}

// Load returns the exports of node:buffer.
func Load(h *builtins.Host) goja.Value {
	exports := h.NewRecord("Buffer", newBufferClass(h), "kMaxLength", maxLength, "kStringMaxLength", maxStringLength,
		"constants", h.NewRecord("MAX_LENGTH", maxLength, "MAX_STRING_LENGTH", maxStringLength), "INSPECT_MAX_BYTES", 50)
	for _, name := range []string{"Blob", "File", "resolveObjectURL"} {
		h.DefineLazy(exports, name, true, func() goja.Value { return ecma.Get(h.Require("internal/blob"), name) })
	}
	return h.DefineMethods(exports, listModuleFunctions())
}

// newBufferClass creates the Buffer constructor, a subclass of Uint8Array.
func newBufferClass(h *builtins.Host) *goja.Object {
	class := h.ToValue(func(call goja.ConstructorCall) *goja.Object {
		if goja.IsNumber(call.Argument(0)) {
			return New(h, allocateBytes(h, call.Argument(0)))
		}
		return fromValue(h, goja.FunctionCall{Arguments: call.Arguments}).(*goja.Object)
	}).(*goja.Object)
	h.SetFunctionName(class, "Buffer")
	parent := h.Intrinsic("Uint8Array")
	prototype := class.Get("prototype").(*goja.Object)
	ecma.Must(class.SetPrototype(parent))
	ecma.Must(prototype.SetPrototype(parent.Get("prototype").(*goja.Object)))
	prototypeSlot.Set(h.VM, prototype)
	ecma.Define(class, "poolSize", h.ToValue(poolSize))
	h.DefineMethods(prototype, listPrototypeMethods())
	h.DefineMethods(prototype, numberMethods())
	ecma.Must(prototype.SetSymbol(inspect.CustomSymbol(h.VM), prototype.Get("inspect")))
	return h.DefineMethods(class, listStaticMethods())
}

func listModuleFunctions() []builtins.Method {
	return []builtins.Method{
		{Name: "atob", Length: 1, Call: atob},
		{Name: "btoa", Length: 1, Call: btoa},
		{Name: "isUtf8", Length: 1, Call: func(h *builtins.Host, call goja.FunctionCall) goja.Value {
			return h.ToValue(utf8.Valid(readBytes(h, call.Argument(0))))
		}},
		{Name: "isAscii", Length: 1, Call: func(h *builtins.Host, call goja.FunctionCall) goja.Value {
			return h.ToValue(!slices.ContainsFunc(readBytes(h, call.Argument(0)), func(b byte) bool { return b >= utf8.RuneSelf }))
		}},
		{Name: "transcode", Length: 3, Call: transcode},
	}
}

// readBytes returns the memory of an ArrayBuffer or a view, and throws for any other value.
func readBytes(h *builtins.Host, value goja.Value) []byte {
	data, ok := ecma.GetBytes(value)
	if !ok {
		panic(errs.InvalidArgType(h.VM, "input", "an instance of ArrayBuffer, Buffer, or TypedArray", value))
	}
	return data
}

// transcode(source, fromEncoding, toEncoding) replaces each character that toEncoding cannot represent with '?'.
func transcode(h *builtins.Host, call goja.FunctionCall) goja.Value {
	text := ReadEncoding(h.VM, call.Argument(1)).Decode(h.VM, readUint8Array(h, call.Argument(0), "source"))
	target := ReadEncoding(h.VM, call.Argument(2))
	if maxCodePoint, isSingleByte := map[Encoding]rune{ASCII: 0x7f, Latin1: 0xff}[target]; isSingleByte {
		text = h.ToValue(strings.Map(func(r rune) rune {
			if r > maxCodePoint {
				return '?'
			}
			return r
		}, text.String()))
	}
	return New(h, target.Encode(text))
}
