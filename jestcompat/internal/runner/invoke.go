package runner

import (
	"slices"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/builtins/inspect"
	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/jestcompat/internal/dialect"
)

// invoker is a dialect's calling convention for tests and hooks: which arguments they receive, and when they have ended.
type invoker interface {
	// invokeCallback runs c as the step st, which has not begun, and reports whether it succeeded.
	invokeCallback(st *step, c *callback) bool
}

// jestInvoker passes a done callback to a function that has a parameter for it, and otherwise awaits its promise or generator.
type jestInvoker struct {
	realmContext
	steps  *stepRunner
	errors *errorRouter
}

func (j *jestInvoker) invokeCallback(st *step, c *callback) bool {
	ec := st.context
	st.takesDone = c.parameterCount > len(c.rowArguments)
	ok := j.steps.runStep(st, func() {
		j.errors.setOrigin(ec)
		if ec.object == nil {
			ec.object = j.host.CreateObject(nil)
		}
		if st.takesDone {
			j.callWithDone(st, c)
			return
		}
		j.settleWithReturned(st, j.host.Call(c.fn, ec.object, c.rowArguments...))
	})
	rejectionCount := j.errors.reportContextRejections(ec)
	return ok && rejectionCount == 0
}

// settleWithReturned settles st according to the value that its function has returned.
func (j *jestInvoker) settleWithReturned(st *step, returned goja.Value) {
	switch {
	case ecma.KindOf(returned) == ecma.KindGenerator:
		j.resumeGenerator(st, returned, "next", goja.Undefined())
	case st.kind == testStep && !goja.IsUndefined(returned) && !ecma.IsThenable(returned):
		j.throwError("test functions can only return Promise or undefined.\nReturned value: %s", inspect.FormatValue(j.host.VM, returned))
	default:
		j.steps.settleWith(st, returned)
	}
}

// resumeGenerator calls the method of generator with argument, and continues as if each yield were an await.
func (j *jestInvoker) resumeGenerator(st *step, generator goja.Value, method string, argument goja.Value) {
	var next goja.Value
	thrown := j.host.Catch(func() { next = j.host.Invoke(generator, method, argument) })
	if thrown != nil {
		j.steps.rejectStep(st, thrown)
		return
	}
	if ecma.Get(next, "done").ToBoolean() {
		j.steps.settleWith(st, ecma.Get(next, "value"))
		return
	}
	j.host.Await(ecma.Get(next, "value"), func(outcome goja.Value, fulfilled bool) {
		if fulfilled {
			j.resumeGenerator(st, generator, "next", outcome)
		} else {
			j.resumeGenerator(st, generator, "throw", outcome)
		}
	})
}

// callWithDone calls c with a done callback that settles st.
func (j *jestInvoker) callWithDone(st *step, c *callback) {
	wasCalled := false
	done := j.host.NewFunction("done", 1, func(call goja.FunctionCall) goja.Value {
		reason := call.Argument(0)
		if wasCalled && !st.settled {
			j.steps.rejectStep(st, j.newError("Expected done to be called once, but it was called multiple times."))
		}
		wasCalled = true
		if reason.ToBoolean() && ecma.KindOf(reason) != ecma.KindError {
			reason = j.newError("Failed: " + inspect.FormatValue(j.host.VM, reason))
		}
		// The step settles in a later job, since its function may still throw or return a value.
		j.host.Jobs.Enqueue(func() {
			switch {
			case !reason.ToBoolean():
				j.steps.resolveStep(st, nil)
			case st.settled:
				j.host.Loop.ReportUncaught(reason)
			default:
				j.steps.rejectStep(st, reason)
			}
		})
		return goja.Undefined()
	})
	returned := j.host.Call(c.fn, st.context.object, append(slices.Clip(c.rowArguments), done)...)
	if !goja.IsUndefined(returned) && !j.dialect.Has(dialect.IgnoresReturnValues) {
		j.throwError("Test functions cannot both take a 'done' callback and return something. Either use a 'done' callback, or return a promise.")
	}
}

// vitestInvoker sets up the fixtures that a function requests, passes it the test context, and awaits its promise.
type vitestInvoker struct {
	realmContext
	steps    *stepRunner
	tasks    *taskFactory
	fixtures *fixtureRunner
}

func (v *vitestInvoker) invokeCallback(st *step, c *callback) bool {
	ok := v.fixtures.setUpFixtures(st.context, c, len(c.rowArguments))
	if !ok {
		return false
	}
	return v.steps.awaitStep(st, func() goja.Value { return v.callWithContext(st.context, c) })
}

// invokeInParallel starts hooks together and waits for all of them. It returns their steps, and whether all succeeded.
func (v *vitestInvoker) invokeInParallel(ec *executionContext, hooks []*callback) (steps []*step, ok bool) {
	for _, hook := range hooks {
		ok = v.fixtures.setUpFixtures(ec, hook, 0)
		if !ok {
			return nil, false
		}
		steps = append(steps, ec.newStep(hookStep, hook.timeout, hook.callSite))
	}
	ok = v.steps.runParallelSteps(steps, func(index int) { v.steps.settleWith(steps[index], v.callWithContext(ec, hooks[index])) })
	return steps, ok
}

// runInAroundHooks calls inner within hooks, which are aroundAll or aroundEach hooks, outermost first. It reports whether they let inner run.
func (v *vitestInvoker) runInAroundHooks(ec *executionContext, hooks []*callback, inner func()) (entered bool) {
	if len(hooks) == 0 {
		inner()
		return true
	}
	hook := hooks[0]
	ok := v.fixtures.setUpFixtures(ec, hook, 1)
	if !ok {
		return false
	}
	const noYieldMessage = "The around-hook returned without calling the function that it was given."
	suspended := v.steps.callUntilYield(ec, hook, noYieldMessage, func(yield goja.Value) []goja.Value {
		return append([]goja.Value{yield}, v.getContextArguments(ec, hook)...)
	})
	if suspended == nil {
		return false
	}
	outerAsyncContext := ec.asyncContext
	ec.asyncContext = suspended.asyncContext
	entered = v.runInAroundHooks(ec, hooks[1:], inner)
	ec.asyncContext = outerAsyncContext
	v.steps.resumeCall(ec, suspended)
	return entered
}

func (v *vitestInvoker) callWithContext(ec *executionContext, c *callback) goja.Value {
	return v.host.Call(c.fn, nil, slices.Concat(c.rowArguments, v.getContextArguments(ec, c))...)
}

// getContextArguments returns the arguments of c that follow those of its table row.
func (v *vitestInvoker) getContextArguments(ec *executionContext, c *callback) []goja.Value {
	switch {
	case c.omitsContext:
		return nil
	case ec.node.isSuite && c.fixtures == nil && v.dialect.Has(dialect.SuiteHooksReceiveSuiteFirst):
		return []goja.Value{v.tasks.getTask(ec.node), v.tasks.getTask(ec.node)}
	case ec.node.isSuite:
		return []goja.Value{v.tasks.getTestContext(ec), v.tasks.getTask(ec.node)}
	case c == &ec.node.callback:
		return []goja.Value{v.tasks.getTestContext(ec)}
	}
	return []goja.Value{v.tasks.getTestContext(ec), v.tasks.getTask(ec.node.parent)}
}
