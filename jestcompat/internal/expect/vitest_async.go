package expect

import (
	"slices"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/jestcompat/internal/dialect"
	"github.com/cloche/cloche/jestcompat/internal/expect/chai"
	"github.com/cloche/cloche/jestcompat/internal/jsvalue"
)

// asyncAssertion is a Vitest assertion that returns a promise, which its test must await.
type asyncAssertion struct {
	// text describes the assertion's call chain, and stack is its call site.
	text  string
	stack []goja.StackFrame
	// promise is nil for a poll that has not started.
	promise          goja.Value
	awaited, settled bool
	failure          goja.Value
}

// hasUnobservedFailure reports whether the assertion failed and was never awaited.
func (a *asyncAssertion) hasUnobservedFailure() bool { return a.failure != nil && !a.awaited }

// errorMessage returns Vitest's message for an assertion that was not awaited.
func (a *asyncAssertion) errorMessage() string {
	const advice = " was not awaited. This assertion is asynchronous and must be awaited; otherwise, it is not "
	if a.promise == nil {
		return a.text + advice + "executed to avoid unhandled rejections:\n\nawait " + a.text + "\n"
	}
	return "Promise returned by `" + a.text + "`" + advice + "guaranteed to complete before the test finishes:\n\nawait " + a.text + "\n"
}

// trackAsyncAssertion returns a thenable that records whether it is awaited. It calls start immediately or, if lazy, when
// the thenable is first awaited.
func (t *Test) trackAsyncAssertion(text string, lazy bool, start func(stack []goja.StackFrame) goja.Value) goja.Value {
	e := t.expect
	assertion := &asyncAssertion{text: text, stack: e.CaptureCallStack(0, nil)}
	if !t.running {
		return start(assertion.stack)
	}
	startAndObserve := func() {
		assertion.promise = start(assertion.stack)
		e.Await(assertion.promise, func(result goja.Value, fulfilled bool) {
			assertion.settled = true
			if !fulfilled {
				assertion.failure = result
			}
			if assertion.hasUnobservedFailure() && !t.running && !e.Has(dialect.UnawaitedAssertionsFail) {
				// The test has ended, so the failure is reported for the run, as an unhandled rejection.
				panic(result)
			}
		})
	}
	if !lazy {
		startAndObserve()
	}
	t.asyncAssertions = append(t.asyncAssertions, assertion)
	return ecma.NewLazyObject(e.Runtime, promiseMethods, func(name string, _ bool) goja.Value {
		return e.NewFunction(name, 2, func(call goja.FunctionCall) goja.Value {
			assertion.awaited = true
			if assertion.promise == nil {
				startAndObserve()
			}
			return e.Invoke(assertion.promise, name, call.Arguments...)
		})
	})
}

var promiseMethods = map[string]bool{"then": true, "catch": true, "finally": true}

// describeCall returns the call chain of an assertion, such as "expect(actual).resolves.toBe(expected)".
func describeCall(a *chai.Assertion, name string, args jsvalue.Arguments) string {
	m := getModifiers(a)
	text := "expect(actual)."
	if m.soft {
		text = "expect.soft(actual)."
	} else if m.poll {
		text = "expect.poll(assertion)."
	}
	if m.promise != "" {
		text += m.promise + "."
	}
	if a.HasFlag(chai.Negate) {
		text += "not."
	}
	if len(args) > 0 && !m.poll {
		return text + name + "(expected)"
	}
	return text + name + "()"
}

// newPromiseModifier returns the member resolves or rejects, after which matchers wait for the subject to settle.
func newPromiseModifier(name string) chai.Member {
	return chai.Member{Get: func(a *chai.Assertion) goja.Value {
		m := *getModifiers(a)
		promise := a.Subject
		if m.poll {
			a.ThrowError("SyntaxError", "expect.poll() is not supported in combination with ."+name)
		}
		if name == "rejects" && ecma.IsCallable(promise) {
			promise = a.Call(promise, nil)
		}
		if !ecma.IsThenable(promise) {
			a.ThrowError("TypeError", "You must provide a Promise to expect() when using ."+name+", not '"+ecma.TypeOf(promise)+"'.")
		}
		m.promise = name
		next := a.Clone()
		next.Subject = promise
		next.Context = &m
		next.Interceptor = interceptAfterSettlement
		return next.Object()
	}}
}

// interceptAfterSettlement is the interceptor of resolves and rejects.
func interceptAfterSettlement(a *chai.Assertion, name string, member chai.Member, args jsvalue.Arguments) goja.Value {
	m := *getModifiers(a)
	later := a.Clone()
	args = slices.Clone(args)
	e := m.test.expect
	m.site = new(e.captureInlineCallSite(name))
	later.Context = &m
	later.Interceptor = nil
	return m.startAsyncAssertion(describeCall(a, name, args), a.Subject, func(result goja.Value, fulfilled bool) goja.Value {
		switch {
		case fulfilled == (m.promise == "resolves"):
			later.Subject = result
			return later.CallMember(member, args)
		case fulfilled:
			panic(a.NewAssertionError(`promise resolved "`+a.Inspect(result)+`" instead of rejecting`,
				e.NewRecord("showDiff", true, "expected", e.NewError("Error", "", "rejected promise"), "actual", result)))
		}
		panic(a.NewAssertionError(`promise rejected "`+a.Inspect(result)+`" instead of resolving`, e.NewRecord("showDiff", false, "cause", result)))
	})
}

// startAsyncAssertion starts a tracked assertion that calls onSettled when value settles, and returns its thenable.
func (m *assertionModifiers) startAsyncAssertion(text string, value goja.Value, onSettled func(result goja.Value, fulfilled bool) goja.Value) goja.Value {
	return m.test.trackAsyncAssertion(text, false, func(stack []goja.StackFrame) goja.Value {
		promise := m.test.expect.chainPromise(value, stack, onSettled)
		if m.soft {
			return m.test.recordRejection(promise)
		}
		return promise
	})
}
