package wasm

import (
	"math"
	"math/big"

	"github.com/dop251/goja"
	"github.com/tetratelabs/wazero/api"

	"github.com/cloche/cloche/internal/builtins/errs"
)

// isOfType reports whether value has the JavaScript type that corresponds to kind, without conversion.
func isOfType(kind api.ValueType, value goja.Value) bool {
	if kind == api.ValueTypeI64 {
		return goja.IsBigInt(value)
	}
	return kind == api.ValueTypeExternref || goja.IsNumber(value)
}

// toWasmValue converts value to the bits of a WebAssembly value of type kind.
//
// https://webassembly.github.io/spec/js-api/#towebassemblyvalue
func (s *store) toWasmValue(kind api.ValueType, value goja.Value) uint64 {
	switch kind {
	case api.ValueTypeI32:
		number := value.ToFloat()
		if math.IsNaN(number) || math.IsInf(number, 0) {
			return 0
		}
		return uint64(uint32(int64(math.Mod(number, 1<<32))))
	case api.ValueTypeI64:
		return s.host.Invoke(s.host.GlobalObject().Get("BigInt"), "asUintN", s.host.ToValue(64), value).Export().(*big.Int).Uint64()
	case api.ValueTypeF32:
		return api.EncodeF32(float32(value.ToFloat()))
	case api.ValueTypeF64:
		return api.EncodeF64(value.ToFloat())
	}
	switch {
	case goja.IsNull(value) && (kind == api.ValueTypeExternref || kind == funcref):
		return 0
	case kind == api.ValueTypeExternref:
		return s.toExternref(value)
	}
	panic(s.newConversionError(kind))
}

// toExternref returns the externref for value, which the store then keeps alive. An object always has the same one.
func (s *store) toExternref(value goja.Value) uint64 {
	object, isObject := value.(*goja.Object)
	if known, ok := s.externrefByObject[object]; ok {
		return known
	}
	s.externrefs = append(s.externrefs, value)
	if isObject {
		if s.externrefByObject == nil {
			s.externrefByObject = map[*goja.Object]uint64{}
		}
		s.externrefByObject[object] = uint64(len(s.externrefs))
	}
	return uint64(len(s.externrefs))
}

// toJSValue converts the bits of a WebAssembly value of type kind.
//
// https://webassembly.github.io/spec/js-api/#tojsvalue
func (s *store) toJSValue(kind api.ValueType, bits uint64) goja.Value {
	switch kind {
	case api.ValueTypeI32:
		return s.host.ToValue(api.DecodeI32(bits))
	case api.ValueTypeI64:
		return s.host.ToValue(big.NewInt(int64(bits)))
	case api.ValueTypeF32:
		return s.host.ToValue(float64(api.DecodeF32(bits)))
	case api.ValueTypeF64:
		return s.host.ToValue(api.DecodeF64(bits))
	}
	switch {
	case bits == 0 && (kind == api.ValueTypeExternref || kind == funcref):
		return goja.Null()
	case kind == api.ValueTypeExternref:
		return s.externrefs[bits-1]
	}
	panic(s.newConversionError(kind))
}

func (s *store) toJSValues(kinds []api.ValueType, stack []uint64) []goja.Value {
	values := make([]goja.Value, len(kinds))
	for i, kind := range kinds {
		values[i] = s.toJSValue(kind, stack[i])
	}
	return values
}

func (s *store) newConversionError(kind api.ValueType) goja.Value {
	if kind == funcref {
		return errs.Unsupported(s.host.VM, "Passing a function reference between WebAssembly and JavaScript")
	}
	return s.host.NewTypeError("type incompatibility when transforming from/to JS")
}
