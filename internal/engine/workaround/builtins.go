package workaround

import (
	"slices"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/internal/engine/private"
)

// Fix modifies a built-in object in place, before any JavaScript code has seen it.
type Fix func(realm *ecma.Realm, builtin *goja.Object)

// These tables have the fix for each property of a built-in object. A nil fix removes the property.
var (
	Globals = map[string]Fix{
		"Array":   fixArray,
		"BigInt":  fixBigInt,
		"Object":  fixObject,
		"Proxy":   fixProxy,
		"Reflect": fixReflect,
		"Set":     fixSet,
		"WeakSet": fixCollectionConstructor,
	}
	ArrayPrototype = map[string]Fix{
		"concat":        fixWithWrappers(concatProxies),
		"copyWithin":    fixWithWrappers(guardIndexes(0, 1, 2)),
		"every":         fixWithWrappers(skipProxyHoles),
		"fill":          fixWithWrappers(guardIndexes(1, 2)),
		"filter":        fixWithWrappers(skipProxyHoles),
		"find":          fixWithWrappers(passHolesAsUndefined(0), returnHoleAsUndefined),
		"findIndex":     fixWithWrappers(passHolesAsUndefined(0)),
		"findLast":      fixWithWrappers(passHolesAsUndefined(0), returnHoleAsUndefined),
		"findLastIndex": fixWithWrappers(passHolesAsUndefined(0)),
		"forEach":       fixWithWrappers(skipProxyHoles),
		"includes":      fixWithWrappers(guardIndexes(1), treatHolesAsUndefined),
		"indexOf":       fixWithWrappers(guardIndexes(1)),
		"lastIndexOf":   fixWithWrappers(guardIndexes(1)),
		"map":           fixWithWrappers(recountHoles, skipProxyHoles),
		"pop":           fixWithWrappers(returnHoleAsUndefined),
		"reduce":        fixWithWrappers(skipProxyHoles),
		"reduceRight":   fixWithWrappers(skipProxyHoles),
		"shift":         fixWithWrappers(returnHoleAsUndefined),
		"slice":         fixWithWrappers(guardIndexes(0, 1), guardSpecies, sliceProxy),
		"some":          fixWithWrappers(skipProxyHoles),
		"sort":          fixWithWrappers(guardStringComparison, ignoreNegativeZero),
		"splice":        fixWithWrappers(guardIndexes(0, 1), guardSpliceSpecies),
		"toReversed":    fixWithWrappers(readHoles),
		"toSorted":      fixWithWrappers(readHoles, ignoreNegativeZero),
		"toSpliced":     fixWithWrappers(guardIndexes(0, 1), readHoles),
		"with":          fixWithWrappers(readHoles),
	}
	FunctionPrototype   = map[string]Fix{"apply": fixWithWrappers(copyArgumentList(1))}
	TypedArrayPrototype = map[string]Fix{
		"copyWithin": fixCopyWithin,
		"sort":       fixWithWrappers(ignoreNegativeZero),
		"toSorted":   fixWithWrappers(ignoreNegativeZero),
	}
	// BigIntPrototype removes the properties that goja gives every BigInt, as if it were a function. Upstream: 33019b5.
	BigIntPrototype = map[string]Fix{"length": nil, "name": nil}
)

func fixArray(realm *ecma.Realm, class *goja.Object) {
	wrapFunction(realm, class.Get("from"), readHolesOfSource)
	wrapFunction(realm, class.Get("from"), passHolesAsUndefined(1))
}

func fixObject(realm *ecma.Realm, class *goja.Object) {
	for _, name := range []string{"entries", "getOwnPropertyNames", "keys", "values"} {
		wrapFunction(realm, class.Get(name), orderMatchArgument)
	}
	wrapFunction(realm, class.Get("setPrototypeOf"), rejectPrototypeCycle(func() goja.Value {
		panic(realm.NewError("TypeError", "", "Cyclic __proto__ value"))
	}))
}

func fixReflect(realm *ecma.Realm, namespace *goja.Object) {
	wrapFunction(realm, namespace.Get("apply"), copyArgumentList(2))
	wrapFunction(realm, namespace.Get("construct"), copyArgumentList(1))
	wrapFunction(realm, namespace.Get("ownKeys"), orderMatchArgument)
	wrapFunction(realm, namespace.Get("setPrototypeOf"), rejectPrototypeCycle(func() goja.Value { return realm.ToValue(false) }))
}

// rejectPrototypeCycle makes setPrototypeOf call reject for a cycle. goja does not check a dynamic object such as
// process.env, and then overflows the Go stack when a property is missing.
//
// Upstream: 5bb0863.
func rejectPrototypeCycle(reject func() goja.Value) wrapper {
	return func(_ *ecma.Realm, original ecma.Native, call goja.FunctionCall) goja.Value {
		prototype, _ := call.Argument(1).(*goja.Object)
		for ; prototype != nil && !ecma.IsProxy(prototype); prototype = prototype.Prototype() {
			if call.Argument(0) == goja.Value(prototype) {
				return reject()
			}
		}
		return original(call)
	}
}

// wrapper serves a call of a built-in function, and may pass it on to original.
type wrapper func(realm *ecma.Realm, original ecma.Native, call goja.FunctionCall) goja.Value

// wrapFunction puts a wrapper around the implementation of a built-in function, which keeps its identity.
func wrapFunction(realm *ecma.Realm, function goja.Value, w wrapper) {
	call, _ := private.NativeFunction(function)
	original := *call
	*call = func(call goja.FunctionCall) goja.Value { return w(realm, original, call) }
}

// fixWithWrappers returns the fix that wraps a function in each of wrappers, the last outermost.
func fixWithWrappers(wrappers ...wrapper) Fix {
	return func(realm *ecma.Realm, function *goja.Object) {
		for _, w := range wrappers {
			wrapFunction(realm, function, w)
		}
	}
}

// mapConstructorArguments makes the new operator pass its arguments to class through convert.
func mapConstructorArguments(class *goja.Object, convert func(arguments []goja.Value) []goja.Value) {
	_, construct := private.NativeFunction(class)
	original := *construct
	*construct = func(arguments []goja.Value, newTarget *goja.Object) *goja.Object {
		return original(convert(arguments), newTarget)
	}
}

// replaceArgument returns a copy of arguments with value at index. The original may be part of goja's stack.
func replaceArgument(arguments []goja.Value, index int, value goja.Value) []goja.Value {
	replaced := slices.Clone(arguments)
	replaced[index] = value
	return replaced
}

func isObject(value goja.Value) bool { return !ecma.IsPrimitive(value) }

// hasClass reports whether value is an object whose [private.ClassName] is className.
func hasClass(value goja.Value, className string) bool {
	object, ok := value.(*goja.Object)
	return ok && private.ClassName(object) == className
}
