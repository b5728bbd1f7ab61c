package expect

import (
	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/jestcompat/internal/dialect"
	"github.com/cloche/cloche/jestcompat/internal/expect/explain"
	"github.com/cloche/cloche/jestcompat/internal/jsvalue"
)

// This file creates the expect function and the properties that it has in both dialects.

// newFunction returns an expect function whose assertions are attributed to the result of getTest.
func (e *Expect) newFunction(getTest func() *Test) goja.Value {
	var function *goja.Object
	if e.IsJest() {
		function = e.NewFunction("expect", 1, e.expectInJest)
	} else {
		function = e.newVitestFunction(getTest)
	}
	addVoidMethod := func(name string, run func(argument goja.Value)) {
		e.DefineMethod(function, name, 0, func(call goja.FunctionCall) goja.Value {
			run(call.Argument(0))
			return goja.Undefined()
		})
	}
	addVoidMethod("addEqualityTesters", e.addTesters)
	addVoidMethod("addSnapshotSerializer", e.AddSerializer)
	addVoidMethod("extend", func(matchers goja.Value) { e.addCustomMatchers(function, matchers.ToObject(e.Runtime)) })
	addVoidMethod("assertions", func(count goja.Value) {
		t := getTest()
		t.expectedCount = count
		t.expectedCountStack = e.CaptureCallStack(0, nil)
	})
	addVoidMethod("hasAssertions", func(argument goja.Value) {
		if e.IsJest() {
			e.RequireNoArgument(explain.Hint{Matcher: "[.not].hasAssertions", Received: "received"}, argument)
		}
		t := getTest()
		t.expectsAny = true
		t.expectsAnyStack = e.CaptureCallStack(0, nil)
	})
	state := e.NewDynamicObject(matcherState{expect: e, getTest: getTest})
	addVoidMethod("setState", func(changes goja.Value) { e.Invoke(e.Intrinsic("Object"), "assign", state, changes) })
	e.DefineMethod(function, "getState", 0, func(goja.FunctionCall) goja.Value { return state })

	e.addAsymmetricMatchers(function, false)
	e.DefineLazy(function, "not", true, func() goja.Value { return e.addAsymmetricMatchers(e.NewObject(), true) })
	return function
}

func (e *Expect) addAsymmetricMatchers(target *goja.Object, inverse bool) goja.Value {
	addFactory := func(name string, kind *asymmetricKind) {
		if (kind.isAvailable == nil || kind.isAvailable(e.Realm)) && (!inverse || kind.inverseLabel != "") {
			ecma.Define(target, name, kind.newFactory(e.Comparer, name, inverse))
		}
	}
	for name, kind := range asymmetricKinds {
		addFactory(name, kind)
	}
	if e.Has(dialect.Vitest3Matchers) {
		for name, kind := range vitestKinds {
			addFactory(name, kind)
		}
	}
	for name, matcher := range e.customMatchers {
		addFactory(name, matcher.kind)
	}
	return target
}

func (e *Expect) addTesters(testers goja.Value) {
	if !ecma.IsArray(testers) {
		e.ThrowError("TypeError", `expect.customEqualityTesters: Must be set to an array of Testers. Was given "`+jsvalue.GetTypeName(testers)+`"`)
	}
	e.Testers = append(e.Testers, ecma.ListElements(testers)...)
}
