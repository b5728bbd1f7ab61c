package expect

import (
	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/internal/engine"
	"github.com/cloche/cloche/jestcompat/internal/expect/chai"
	"github.com/cloche/cloche/jestcompat/internal/expect/equality"
	"github.com/cloche/cloche/jestcompat/internal/jsvalue"
)

// assertionModifiers is the Context of a Vitest assertion. Assertions share it, so copy it before changing a field.
type assertionModifiers struct {
	test *Test
	soft bool
	poll bool
	// promise is "resolves", "rejects" or empty.
	promise string
	// site is the call site of an inline snapshot matcher after resolves or rejects, and otherwise nil.
	site *engine.Position
}

// getModifiers returns the modifiers of a. An assertion created by chai.expect has the current test's defaults.
func getModifiers(a *chai.Assertion) *assertionModifiers {
	if m, ok := a.Context.(*assertionModifiers); ok {
		return m
	}
	return &expectSlot.Get(a.VM).getCurrentTest().defaultModifiers
}

// expectSlot holds the Expect of a realm.
var expectSlot = engine.NewRealmSlot[*Expect]()

func (e *Expect) newVitestFunction(getTest func() *Test) *goja.Object {
	startAssertion := func(subject, message goja.Value) *chai.Assertion {
		t := getTest()
		a := e.chai.NewAssertion(subject, message)
		t.assertionCount++
		a.Context = &t.defaultModifiers
		return a
	}
	function := e.NewFunction("expect", 2, func(call goja.FunctionCall) goja.Value {
		return startAssertion(call.Argument(0), call.Argument(1)).Object()
	})
	e.DefineMethod(function, "soft", 2, func(call goja.FunctionCall) goja.Value {
		a := startAssertion(call.Argument(0), call.Argument(1))
		a.Context = &assertionModifiers{test: getTest(), soft: true}
		a.Interceptor = interceptSoft
		return a.Object()
	})
	e.DefineMethod(function, "poll", 2, func(call goja.FunctionCall) goja.Value {
		a := startAssertion(goja.Null(), ecma.Get(call.Argument(1), "message"))
		a.Context = &assertionModifiers{test: getTest(), poll: true}
		a.Interceptor = e.newPollInterceptor(getTest(), call.Argument(0), call.Argument(1))
		return a.Object()
	})
	e.DefineMethod(function, "unreachable", 1, func(call goja.FunctionCall) goja.Value {
		subject := " "
		if message := call.Argument(0); message.ToBoolean() {
			subject = ` "` + message.String() + `" `
		}
		panic(e.chai.NewAssertionError("expected"+subject+"not to be reached", goja.Undefined()))
	})
	ecma.Define(function, "fail", e.chai.NewFailFunction("expect.fail()"))
	ecma.Define(function, "assert", e.chai.AssertInterface())
	return function
}

// interceptSoft is the interceptor of expect.soft. It records a failure on the test instead of throwing it.
func interceptSoft(a *chai.Assertion, _ string, member chai.Member, args jsvalue.Arguments) goja.Value {
	t := getModifiers(a).test
	if !t.running {
		a.ThrowError("Error", "expect.soft() can only be used inside a test")
	}
	result := goja.Undefined()
	if failure := a.Catch(func() { result = a.CallMember(member, args) }); failure != nil {
		t.recordFailure(failure)
	}
	if ecma.KindOf(result) == ecma.KindPromise {
		return t.recordRejection(result)
	}
	return result
}

// recordRejection returns a promise that fulfills when promise settles, and records a rejection as a failure of t.
func (t *Test) recordRejection(promise goja.Value) goja.Value {
	return t.expect.chainPromise(promise, nil, func(failure goja.Value, fulfilled bool) goja.Value {
		if !fulfilled {
			t.recordFailure(failure)
		}
		return nil
	})
}

// newCustomMember wraps a matcher function of expect.extend as a Chai method.
func (e *Expect) newCustomMember(function goja.Value) chai.Member {
	return chai.Member{Call: func(a *chai.Assertion, args jsvalue.Arguments) goja.Value {
		m := getModifiers(a)
		context := e.newMatcherContext(m.test, a.HasFlag(chai.Negate), m.promise, equality.Mode{Testers: e.Testers})
		e.CopyProperties(context, e.NewRecord("soft", m.soft, "poll", m.poll, "assertion", a.Object()))
		if task := m.test.info.GetTask; task != nil {
			e.DefineLazy(context, "task", true, task)
		}
		return e.callCustomMatcher(function, context, a.Subject, args, func(result goja.Value) {
			if !a.IsSatisfied(e.GetByName(result, "pass").ToBoolean()) {
				message := a.PrefixMessage(e.Invoke(result, "message").String())
				panic(e.newMismatchError(message, ecma.Get(result, "expected"), ecma.Get(result, "actual")))
			}
		})
	}}
}

// newMismatchError returns an error with expected and actual properties, which reporters show as a diff.
func (e *Expect) newMismatchError(message string, expected, actual goja.Value) goja.Value {
	return e.CopyProperties(e.NewErrorWithMessage("Error", message), e.NewRecord("actual", actual, "expected", expected))
}
