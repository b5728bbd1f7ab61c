package node

import (
	"slices"
	"strings"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/builtins"
	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/internal/engine"
	"github.com/cloche/cloche/internal/membrane"
)

type typePredicate func(vm *engine.VM, value goja.Value) bool

func loadUtilTypes(h *builtins.Host) goja.Value {
	exports := h.NewObject()
	define := func(name string, test typePredicate) {
		h.DefineMethod(exports, "is"+name, 1, func(call goja.FunctionCall) goja.Value {
			if original, owner := membrane.UnwrapObject(call.Argument(0)); original != nil {
				return membrane.CallInVM(h.VM, owner, func() goja.Value { return owner.ToValue(test(owner, original)) })
			}
			return h.ToValue(test(h.VM, call.Argument(0)))
		})
	}
	for _, row := range typePredicates {
		define(row.name, row.test)
	}
	for _, class := range []string{"BigInt", "Boolean", "Number", "String", "Symbol"} {
		define(class+"Object", func(vm *engine.VM, value goja.Value) bool {
			actual, _ := vm.Unbox(value)
			return actual == class
		})
	}
	for element := range strings.FieldsSeq("Uint8 Uint8Clamped Uint16 Uint32 Int8 Int16 Int32 Float16 Float32 Float64 BigInt64 BigUint64") {
		define(element+"Array", func(vm *engine.VM, value goja.Value) bool { return vm.TypedArrayName(value) == element+"Array" })
	}
	return exports
}

var typePredicates = []struct {
	name string
	test typePredicate
}{
	{"AnyArrayBuffer", newKindPredicate(ecma.KindArrayBuffer)},
	{"ArgumentsObject", newKindPredicate(ecma.KindArguments)},
	{"ArrayBuffer", newKindPredicate(ecma.KindArrayBuffer)},
	{"ArrayBufferView", newKindPredicate(ecma.KindTypedArray, ecma.KindDataView)},
	{"AsyncFunction", newFunctionPredicate("Async")},
	{"BoxedPrimitive", newKindPredicate(ecma.KindBoxed)},
	{"CryptoKey", newTagPredicate("CryptoKey")},
	{"DataView", newKindPredicate(ecma.KindDataView)},
	{"Date", newKindPredicate(ecma.KindDate)},
	{"External", newKindPredicate()},
	{"GeneratorFunction", newFunctionPredicate("Generator")},
	{"GeneratorObject", func(vm *engine.VM, value goja.Value) bool {
		return ecma.KindOf(value) == ecma.KindGenerator || newTagPredicate("AsyncGenerator")(vm, value)
	}},
	{"KeyObject", newTagPredicate("KeyObject")},
	{"Map", newKindPredicate(ecma.KindMap)},
	{"MapIterator", newKindPredicate(ecma.KindMapIterator)},
	{"ModuleNamespaceObject", func(_ *engine.VM, value goja.Value) bool { return ecma.IsNamespace(value) }},
	{"NativeError", newKindPredicate(ecma.KindError)},
	{"Promise", newKindPredicate(ecma.KindPromise)},
	{"Proxy", func(_ *engine.VM, value goja.Value) bool {
		return ecma.KindOf(value) == ecma.KindProxy && !ecma.IsNamespace(value)
	}},
	{"RegExp", newKindPredicate(ecma.KindRegExp)},
	{"Set", newKindPredicate(ecma.KindSet)},
	{"SetIterator", newKindPredicate(ecma.KindSetIterator)},
	{"SharedArrayBuffer", newTagPredicate("SharedArrayBuffer")},
	{"TypedArray", newKindPredicate(ecma.KindTypedArray)},
	{"WeakMap", newKindPredicate(ecma.KindWeakMap)},
	{"WeakSet", newKindPredicate(ecma.KindWeakSet)},
}

func newKindPredicate(kinds ...ecma.Kind) typePredicate {
	return func(_ *engine.VM, value goja.Value) bool { return slices.Contains(kinds, ecma.KindOf(value)) }
}

// newFunctionPredicate matches the functions whose class name contains classKeyword, such as "Async".
func newFunctionPredicate(classKeyword string) typePredicate {
	return func(_ *engine.VM, value goja.Value) bool {
		return ecma.IsCallable(value) && strings.Contains(ecma.FunctionClass(value.(*goja.Object)), classKeyword)
	}
}

// newTagPredicate matches by Symbol.toStringTag, for classes that have no internal slots in goja.
func newTagPredicate(tag string) typePredicate {
	return func(_ *engine.VM, value goja.Value) bool {
		object, ok := value.(*goja.Object)
		return ok && ecma.KindOf(object) != ecma.KindProxy && ecma.ToStringTag(object) == tag
	}
}
