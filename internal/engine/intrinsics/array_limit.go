package intrinsics

import (
	"slices"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/ecma"
)

// maxAccessCount bounds the property accesses of one method call on a receiver longer than maxArrayLength.
// Such a call is valid if it ends early or covers a short range.
const maxAccessCount = 1 << 16

// guardReceiverLength guards a method that may visit every index of its receiver.
func guardReceiverLength(r *realm, original ecma.Native, call goja.FunctionCall) goja.Value {
	length := r.getOwnLength(call.This)
	if length <= maxArrayLength {
		return original(call)
	}
	proxy := r.limitAccesses(call.This.(*goja.Object), length)
	result := original(goja.FunctionCall{This: proxy, Arguments: call.Arguments})
	if result == proxy {
		return call.This
	}
	return result
}

// guardReceiverLengthWithCallback is [guardReceiverLength] for a method that passes its receiver to a callback, as the last argument.
func guardReceiverLengthWithCallback(r *realm, original ecma.Native, call goja.FunctionCall) goja.Value {
	if r.getOwnLength(call.This) <= maxArrayLength || !ecma.IsCallable(call.Argument(0)) {
		return original(call)
	}
	receiver := call.This
	callback := call.Argument(0)
	call.Arguments = slices.Clone(call.Arguments)
	call.Arguments[0] = r.ToValue(func(visit goja.FunctionCall) goja.Value {
		leading := slices.Clone(visit.Arguments[:len(visit.Arguments)-1])
		return r.Call(callback, visit.This, append(leading, receiver)...)
	})
	return guardReceiverLength(r, original, call)
}

// limitAccesses returns a proxy of target that throws the RangeError for its length after maxAccessCount operations.
func (r *realm) limitAccesses(target *goja.Object, length int64) goja.Value {
	accessCount := 0
	countAccess := func() {
		accessCount++
		if accessCount > maxAccessCount {
			r.checkArrayLength(length)
		}
	}
	perform := func(operation, key string, arguments ...goja.Value) bool {
		countAccess()
		return r.CallReflect(operation, append([]goja.Value{target, r.ToValue(key)}, arguments...)...).ToBoolean()
	}
	return r.ToValue(r.NewProxy(target, &goja.ProxyTrapConfig{
		// A missing property is nil, by which goja's methods recognize a hole.
		Get: func(_ *goja.Object, key string, _ goja.Value) goja.Value {
			countAccess()
			return target.Get(key)
		},
		Has:            func(_ *goja.Object, key string) bool { return perform("has", key) },
		Set:            func(_ *goja.Object, key string, value, _ goja.Value) bool { return perform("set", key, value) },
		DeleteProperty: func(_ *goja.Object, key string) bool { return perform("deleteProperty", key) },
	}))
}
