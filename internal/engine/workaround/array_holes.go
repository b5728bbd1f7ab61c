package workaround

import (
	"slices"
	"strconv"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/internal/engine/private"
)

// goja counts the elements of an array to know whether it has holes, but the count is too high after pop, map, or an
// assignment to length. Its fast paths then copy a hole as a Go nil, where the result must have undefined.
//
// Upstream: 6c3551f, and 91b1f96 for map.

// hasHoles reports whether value is an array for which goja's fast paths would read a nil.
func hasHoles(value goja.Value) bool {
	storage := private.ArrayStorage(value)
	return storage != nil && slices.Contains(*storage, nil)
}

func readHoles(realm *ecma.Realm, original ecma.Native, call goja.FunctionCall) goja.Value {
	return callOnViewIf(hasHoles(call.This), realm, original, call)
}

// treatHolesAsUndefined wraps includes, for which a hole matters only in a search for undefined.
func treatHolesAsUndefined(realm *ecma.Realm, original ecma.Native, call goja.FunctionCall) goja.Value {
	return callOnViewIf(goja.IsUndefined(call.Argument(0)) && hasHoles(call.This), realm, original, call)
}

// viewIfHasHoles replaces the argument at index with a view if it has holes.
func viewIfHasHoles(realm *ecma.Realm, arguments []goja.Value, index int) []goja.Value {
	if index < len(arguments) && hasHoles(arguments[index]) {
		return replaceArgument(arguments, index, newArrayView(realm, arguments[index].(*goja.Object)))
	}
	return arguments
}

func readHolesOfSource(realm *ecma.Realm, original ecma.Native, call goja.FunctionCall) goja.Value {
	call.Arguments = viewIfHasHoles(realm, call.Arguments, 0)
	return original(call)
}

func fixCollectionConstructor(realm *ecma.Realm, class *goja.Object) {
	mapConstructorArguments(class, func(arguments []goja.Value) []goja.Value { return viewIfHasHoles(realm, arguments, 0) })
}

// recountHoles wraps map, whose fast path counts each hole of its result as an element.
func recountHoles(_ *ecma.Realm, original ecma.Native, call goja.FunctionCall) goja.Value {
	result := original(call)
	if !hasHoles(result) {
		return result
	}
	elements := *private.ArrayStorage(result)
	for index, element := range elements {
		if element == nil {
			// Only deleting an element lowers the count. A count that is too low just disables the fast paths.
			elements[index] = goja.Undefined()
			ecma.Must(result.(*goja.Object).Delete(strconv.Itoa(index)))
		}
	}
	return result
}

// goja passes a hole to a callback as a Go nil, returns it as one, and dereferences a nil that a callback returns.
// A function written in JavaScript neither sees nor returns nil.
//
// Upstream: e10bf11.

// passHolesAsUndefined wraps a method whose argument at index is a callback that is also called for holes.
func passHolesAsUndefined(index int) wrapper {
	return func(realm *ecma.Realm, original ecma.Native, call goja.FunctionCall) goja.Value {
		callback := call.Argument(index)
		if !isBuiltinFunction(realm, callback) {
			return original(call)
		}
		call.Arguments = replaceArgument(call.Arguments, index, realm.ToValue(func(inner goja.FunctionCall) goja.Value {
			return realm.Call(callback, inner.This, replaceArgument(inner.Arguments, 0, inner.Argument(0))...)
		}))
		return original(call)
	}
}

func isBuiltinFunction(realm *ecma.Realm, value goja.Value) bool {
	native, _ := private.NativeFunction(value)
	// goja creates these classes from templates, which NativeFunction does not cover.
	isTemplated := func(name string) bool { return value == goja.Value(realm.Intrinsic(name)) }
	return native != nil || slices.ContainsFunc([]string{"BigInt", "Date", "Number", "Object"}, isTemplated)
}

func returnHoleAsUndefined(_ *ecma.Realm, original ecma.Native, call goja.FunctionCall) goja.Value {
	return ecma.OrUndefined(original(call))
}

// goja treats an element as present if reading it returns a value, which is always so for a proxy, and calls no has trap.
//
// Upstream: 64379e7.

func isArrayProxy(value goja.Value) bool {
	if !ecma.IsProxy(value) {
		return false
	}
	target := value.Export().(goja.Proxy).Target()
	return target != nil && (hasClass(target, "Array") || isArrayProxy(target))
}

// skipProxyHoles wraps a method whose first argument is a callback that gets the array as its last argument.
func skipProxyHoles(realm *ecma.Realm, original ecma.Native, call goja.FunctionCall) goja.Value {
	array := call.This
	callback := call.Argument(0)
	if !isArrayProxy(array) || !ecma.IsCallable(callback) {
		return original(call)
	}
	call.Arguments = replaceArgument(call.Arguments, 0, realm.ToValue(func(inner goja.FunctionCall) goja.Value {
		return realm.Call(callback, inner.This, replaceArgument(inner.Arguments, len(inner.Arguments)-1, array)...)
	}))
	return callOnView(realm, original, call)
}

func sliceProxy(realm *ecma.Realm, original ecma.Native, call goja.FunctionCall) goja.Value {
	return callOnViewIf(isArrayProxy(call.This), realm, original, call)
}

func concatProxies(realm *ecma.Realm, original ecma.Native, call goja.FunctionCall) goja.Value {
	isSpreadProxy := func(value goja.Value) bool {
		return isArrayProxy(value) && goja.IsUndefined(ecma.OrUndefined(value.(*goja.Object).GetSymbol(goja.SymIsConcatSpreadable)))
	}
	call.Arguments = slices.Clone(call.Arguments)
	for i, argument := range call.Arguments {
		if isSpreadProxy(argument) {
			call.Arguments[i] = newArrayView(realm, argument.(*goja.Object))
		}
	}
	return callOnViewIf(isSpreadProxy(call.This), realm, original, call)
}
