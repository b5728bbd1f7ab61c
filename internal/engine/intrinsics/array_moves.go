package intrinsics

import (
	"slices"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/ecma"
)

// These are fast paths for plain arrays. goja's own methods, which move one property at a time, handle every other receiver.

func shiftArray(r *realm, original ecma.Native, call goja.FunctionCall) goja.Value {
	array, ok := r.asMovableArray(call.This)
	if !ok || array.elements()[0] == nil {
		return guardReceiverLength(r, original, call)
	}
	first := array.elements()[0]
	array.removeFirst()
	return first
}

func unshiftArray(r *realm, original ecma.Native, call goja.FunctionCall) goja.Value {
	array, ok := r.asMovableArray(call.This)
	if !ok || !array.replaceRange(0, 0, call.Arguments) {
		return guardReceiverLength(r, original, call)
	}
	return r.ToValue(len(array.elements()))
}

func spliceArray(r *realm, original ecma.Native, call goja.FunctionCall) goja.Value {
	array, ok := r.asMovableArray(call.This)
	if !ok || !goja.IsNumber(call.Argument(0)) || !goja.IsNumber(call.Argument(1)) || !r.hasDefaultSpecies(call.This) {
		return guardReceiverLength(r, original, call)
	}
	elements := array.elements()
	added := call.Arguments[2:]
	start, _ := resolveRelativeIndex(call.Arguments[0], len(elements), 0)
	end := start + int(min(max(call.Arguments[1].ToInteger(), 0), int64(len(elements)-start)))
	if slices.Contains(elements[start:end], nil) {
		return original(call)
	}
	removed := ecma.NewArray(r.Runtime, elements[start:end])
	if !array.replaceRange(start, end, added) {
		return original(call)
	}
	return removed
}

func sliceArray(r *realm, original ecma.Native, call goja.FunctionCall) goja.Value {
	if array, ok := r.asBaseArray(call.This); ok {
		elements := array.elements()
		if start, end, ok := resolveRelativeRange(call.Argument(0), call.Argument(1), len(elements)); ok && !slices.Contains(elements[start:end], nil) {
			return ecma.NewArray(r.Runtime, elements[start:end])
		}
	}
	return guardReceiverLength(r, original, call)
}

func concatArrays(r *realm, original ecma.Native, call goja.FunctionCall) goja.Value {
	r.checkLength(call.This)
	if _, ok := r.asBaseArray(call.This); !ok {
		return original(call)
	}
	items := append([]goja.Value{call.This}, call.Arguments...)
	parts := make([][]goja.Value, len(items))
	for i, item := range items {
		parts[i] = items[i : i+1]
		kind := ecma.KindOf(item)
		if kind == ecma.KindProxy || kind != ecma.KindPrimitive && hasConcatSpreadable(item.(*goja.Object)) {
			return original(call)
		}
		if kind == ecma.KindArray {
			array, ok := asPlainArray(item)
			if !ok || slices.Contains(array.elements(), nil) {
				return original(call)
			}
			parts[i] = array.elements()
		}
	}
	return ecma.NewArray(r.Runtime, slices.Concat(parts...))
}

func hasConcatSpreadable(object *goja.Object) bool {
	choice := object.GetSymbol(goja.SymIsConcatSpreadable)
	return choice != nil && !goja.IsUndefined(choice)
}

// fillArray detaches the prototype of an array that has only holes, since goja would search it for a setter at every index.
func fillArray(r *realm, original ecma.Native, call goja.FunctionCall) goja.Value {
	if len(call.Arguments) == 1 && r.hasOnlyHoles(call.This) {
		array := call.This.(*goja.Object)
		prototype := array.Prototype()
		if array.SetPrototype(nil) == nil {
			defer func() { ecma.Must(array.SetPrototype(prototype)) }()
		}
	}
	return guardReceiverLength(r, original, call)
}

// hasOnlyHoles reports whether value is an array of at least minMovableLength whose only own string key is length.
func (r *realm) hasOnlyHoles(value goja.Value) bool {
	// The test of index 0 avoids listing the keys of a dense array.
	return getArrayLength(value) >= minMovableLength && goja.IsUndefined(r.CallReflect("getOwnPropertyDescriptor", value, r.ToValue(0))) &&
		len(value.(*goja.Object).GetOwnPropertyNames()) == 1
}

// asBaseArray returns value as a plain array, if the species of its results is the class Array itself.
func (r *realm) asBaseArray(value goja.Value) (plainArray, bool) {
	array, ok := asPlainArray(value)
	return array, ok && r.hasDefaultSpecies(value)
}

func (r *realm) hasDefaultSpecies(array goja.Value) bool {
	class := r.Intrinsic("Array")
	return ecma.Get(array, "constructor") == class && class.GetSymbol(goja.SymSpecies) == class
}

// resolveRelativeIndex clamps an index that counts from the end if it is negative, or returns defaultIndex for undefined.
// ok is false if converting value could run JavaScript code.
func resolveRelativeIndex(value goja.Value, length, defaultIndex int) (index int, ok bool) {
	if !goja.IsNumber(value) {
		return defaultIndex, goja.IsUndefined(value)
	}
	requested := value.ToInteger()
	if requested < 0 {
		requested += int64(length)
	}
	return int(min(max(requested, 0), int64(length))), true
}

func resolveRelativeRange(from, to goja.Value, length int) (start, end int, ok bool) {
	start, startOK := resolveRelativeIndex(from, length, 0)
	end, endOK := resolveRelativeIndex(to, length, length)
	return start, max(start, end), startOK && endOK
}
