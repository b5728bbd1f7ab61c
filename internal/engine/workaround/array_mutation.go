package workaround

import (
	"slices"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/internal/engine/private"
)

// goja's fast paths read the length of an array, run JavaScript code that may shorten it, and then index
// its storage out of range. Where such code can run, the methods are given a view of the array.
//
// Upstream: 91b1f96.

// guardIndexes wraps a method that converts the arguments at indexes to numbers.
func guardIndexes(indexes ...int) wrapper {
	return func(realm *ecma.Realm, original ecma.Native, call goja.FunctionCall) goja.Value {
		runsCode := slices.ContainsFunc(indexes, func(index int) bool { return !ecma.IsPrimitive(call.Argument(index)) })
		return callOnViewIf(runsCode && private.ArrayStorage(call.This) != nil, realm, original, call)
	}
}

// guardSpecies wraps a method that constructs its result.
func guardSpecies(realm *ecma.Realm, original ecma.Native, call goja.FunctionCall) goja.Value {
	runsCode := private.ArrayStorage(call.This) != nil && call.This.(*goja.Object).Get("constructor") != goja.Value(realm.Intrinsic("Array"))
	return callOnViewIf(runsCode, realm, original, call)
}

// guardSpliceSpecies is guardSpecies for splice, which does not set the length of its result if its receiver is a view.
func guardSpliceSpecies(realm *ecma.Realm, original ecma.Native, call goja.FunctionCall) goja.Value {
	return guardSpecies(realm, func(inner goja.FunctionCall) goja.Value {
		if inner.This == call.This {
			return original(inner)
		}
		array := call.This.(*goja.Object)
		totalCount := array.Get("length").ToInteger() + int64(max(len(inner.Arguments)-2, 0))
		removed := original(inner)
		ecma.Must(removed.(*goja.Object).Set("length", max(totalCount-array.Get("length").ToInteger(), 0)))
		return removed
	}, call)
}

// guardStringComparison wraps sort, which without a comparator converts the elements to strings.
func guardStringComparison(realm *ecma.Realm, original ecma.Native, call goja.FunctionCall) goja.Value {
	storage := private.ArrayStorage(call.This)
	return callOnViewIf(storage != nil && slices.ContainsFunc(*storage, isObject), realm, original, call)
}

// copyArgumentList wraps a function whose argument at index is a list of arguments. goja passes on the storage of that array,
// with nil for a hole, and a method such as splice may change it while it reads it, if the array is also its receiver.
func copyArgumentList(index int) wrapper {
	return func(realm *ecma.Realm, original ecma.Native, call goja.FunctionCall) goja.Value {
		list := call.Argument(index)
		if private.ArrayStorage(list) != nil && (list == call.Argument(index-1) || hasHoles(list)) {
			call.Arguments = replaceArgument(call.Arguments, index, newArrayView(realm, list.(*goja.Object)))
		}
		return original(call)
	}
}
