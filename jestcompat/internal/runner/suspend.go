package runner

import (
	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/ecma"
)

// suspendedCall is an async function that has yielded to the runner: a fixture that has called use, or an around-hook.
type suspendedCall struct {
	callback *callback
	// value is the argument that it yielded, and asyncContext the async context in which it did so.
	value        goja.Value
	asyncContext any
	// resumption is the promise that it awaits, and promise the one that it returned.
	resumption *ecma.Deferred
	promise    goja.Value
}

// callUntilYield calls c with the result of getArguments, as a step of ec that ends when c calls yield. It returns nil if
// the step fails. If c returns without having called yield, the step fails with noYieldMessage.
func (r *stepRunner) callUntilYield(
	ec *executionContext, c *callback, noYieldMessage string, getArguments func(yield goja.Value) []goja.Value,
) *suspendedCall {
	suspended := &suspendedCall{callback: c}
	st := ec.newStep(hookStep, c.timeout, c.callSite)
	ok := r.runStep(st, func() {
		yield := r.host.ToValue(func(call goja.FunctionCall) goja.Value {
			if suspended.resumption != nil {
				r.throwError("The function that hands control to the test may be called only once.")
			}
			suspended.value = call.Argument(0)
			suspended.asyncContext = r.host.AsyncContext.Current()
			suspended.resumption = r.host.NewDeferred()
			r.resolveStep(st, nil)
			return suspended.resumption.Promise
		})
		suspended.promise = r.host.Call(c.fn, nil, getArguments(yield)...)
		r.host.Await(suspended.promise, func(outcome goja.Value, fulfilled bool) {
			if fulfilled {
				outcome = r.newError(noYieldMessage)
			}
			r.rejectStep(st, outcome)
		})
	})
	if !ok {
		return nil
	}
	return suspended
}

// resumeCall runs the rest of suspended, as a step of ec.
func (r *stepRunner) resumeCall(ec *executionContext, suspended *suspendedCall) {
	r.awaitStep(ec.newStep(hookStep, suspended.callback.timeout, suspended.callback.callSite), func() goja.Value {
		suspended.resumption.Resolve(nil)
		return suspended.promise
	})
}
