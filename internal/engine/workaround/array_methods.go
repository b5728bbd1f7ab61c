package workaround

import (
	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/ecma"
)

// ignoreNegativeZero wraps sort and toSorted, which treat a comparator's result of -0 as negative.
//
// Upstream: 1fea706.
func ignoreNegativeZero(realm *ecma.Realm, original ecma.Native, call goja.FunctionCall) goja.Value {
	if comparator := call.Argument(0); ecma.IsCallable(comparator) {
		call.Arguments = []goja.Value{realm.ToValue(func(inner goja.FunctionCall) goja.Value {
			order := realm.Call(comparator, nil, inner.Arguments...).ToNumber()
			if order.ToFloat() == 0 {
				return realm.ToValue(0)
			}
			return order
		})}
	}
	return original(call)
}

// fixCopyWithin passes copyWithin an end that keeps it from writing past the end of a typed array, into the rest of its buffer.
//
// Upstream: 9cb56fa.
func fixCopyWithin(realm *ecma.Realm, copyWithin *goja.Object) {
	prototype := realm.Intrinsic("Uint8Array").Prototype().Get("prototype").(*goja.Object)
	getLength := realm.LookupGetter(prototype, realm.ToValue("length"))
	wrapFunction(realm, copyWithin, func(_ *ecma.Realm, original ecma.Native, call goja.FunctionCall) goja.Value {
		length := realm.Call(getLength, call.This).ToInteger()
		if length == 0 {
			// The buffer may be detached, for which the method must throw before it converts its arguments.
			return original(call)
		}
		target := clampIndex(call.Argument(0), length)
		start := clampIndex(call.Argument(1), length)
		end := length
		if !goja.IsUndefined(call.Argument(2)) {
			end = clampIndex(call.Argument(2), length)
		}
		call.Arguments = []goja.Value{realm.ToValue(target), realm.ToValue(start), realm.ToValue(min(end, start+length-target))}
		return original(call)
	})
}

// clampIndex converts an index that counts from the end if it is negative to one between 0 and length.
func clampIndex(value goja.Value, length int64) int64 {
	index := value.ToInteger()
	if index < 0 {
		index += length
	}
	return min(max(index, 0), length)
}
