package runner

import (
	"slices"
	"time"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/internal/engine"
	"github.com/cloche/cloche/jestcompat/internal/dialect"
	"github.com/cloche/cloche/jestcompat/internal/expect"
	"github.com/cloche/cloche/jestcompat/internal/result"
)

// maxPendingWorkDuration limits runPendingWork on the wall clock.
const maxPendingWorkDuration = 2 * time.Second

// stepRunner runs all of a session's JavaScript. It starts each step, runs the event loop until the step has
// settled or timed out, and adds a failure to the step's execution context. It is independent of suites and tests.
type stepRunner struct {
	realmContext
	realm    *testRealm
	watchdog *watchdog
	recorder *recorder
	output   *outputBuffer

	// current is the execution context of the latest step, and position the last one that was emitted.
	current  *executionContext
	position result.RunPosition
	// runningFiber is nil unless a fiber is running. waitingFibers holds the others.
	runningFiber  *fiber
	waitingFibers []*fiber
	// timerCount is the number of the loop's handles that are timers of steps.
	timerCount int
	// allowsExit makes process.exit(0) end the session without a failure, which then sets exited.
	allowsExit, exited bool
	// realmFailure is nil while the realm is usable.
	realmFailure *realmFailure
}

// hasEnded reports whether no more JavaScript may run. From then on every step fails at once, without a failure.
func (r *stepRunner) hasEnded() bool {
	return r.realmFailure != nil || r.exited || r.watchdog.isCanceled()
}

// getRealmFailure returns the failure that ended the realm, or nil.
func (r *stepRunner) getRealmFailure() *realmFailure { return r.realmFailure }

// getCurrentContext returns the execution context of the latest step.
func (r *stepRunner) getCurrentContext() *executionContext { return r.current }

// getElapsedTime returns the time since the realm was created, with skipped waits and interpreted JavaScript counted in full.
func (r *stepRunner) getElapsedTime() time.Duration {
	return r.watchdog.measureSince(engine.ClockUsage{})
}

// allowExit lets process.exit(0) end the session without a failure, which is a common way to end Jest in spite of open handles.
func (r *stepRunner) allowExit() { r.allowsExit = true }

// runStep calls start inside the VM, waits until st has settled, and reports whether it succeeded.
// start must arrange for a call of resolveStep, rejectStep or settleWith; if it throws, the step is rejected.
func (r *stepRunner) runStep(st *step, start func()) bool {
	if r.hasEnded() {
		return false
	}
	r.switchContext(st.context)
	r.watchdog.beginStep(st)
	r.runLoop(func() { r.startStep(st, start) }, returnTrue)
	if !st.settled {
		r.waitForSteps([]*step{st})
	}
	return !st.failed
}

// runParallelSteps is runStep for steps of one execution context that start together. start receives an index of steps.
func (r *stepRunner) runParallelSteps(steps []*step, start func(index int)) bool {
	if r.hasEnded() {
		return false
	}
	r.switchContext(steps[0].context)
	for _, st := range steps {
		r.watchdog.beginStep(st)
	}
	r.runLoop(func() {
		for index, st := range steps {
			r.startStep(st, func() { start(index) })
		}
	}, returnTrue)
	r.waitForSteps(steps)
	return !slices.ContainsFunc(steps, func(st *step) bool { return st.failed })
}

// awaitStep runs st as a step that settles as the result of start does.
func (r *stepRunner) awaitStep(st *step, start func() goja.Value) bool {
	return r.runStep(st, func() { r.settleWith(st, start()) })
}

// awaitLoad is awaitStep for a new step of ec with the load timeout.
func (r *stepRunner) awaitLoad(ec *executionContext, start func() goja.Value) bool {
	return r.awaitStep(ec.newStep(loadStep, r.settings.LoadTimeout, nil), start)
}

// runInternalStep runs synchronous work of the runner itself inside the VM, and reports whether it succeeded.
func (r *stepRunner) runInternalStep(ec *executionContext, work func()) bool {
	st := ec.newStep(hookStep, internalStepTimeout, nil)
	return r.runStep(st, func() {
		work()
		r.resolveStep(st, nil)
	})
}

// runLoopFor runs the event loop for duration, as a step of ec.
func (r *stepRunner) runLoopFor(ec *executionContext, duration time.Duration) {
	st := ec.newStep(hookStep, noTimeout, nil)
	r.runStep(st, func() { r.host.Loop.SetTimer(duration, false, func() { r.resolveStep(st, nil) }) })
}

// runPendingTicks runs the process.nextTick callbacks that earlier steps have queued, and reports their unhandled rejections.
func (r *stepRunner) runPendingTicks(ec *executionContext) {
	r.runLoopWhile(ec, r.host.Loop.HasPendingTicks)
}

// runPendingWork runs the callbacks that become due within window. It returns as soon as none is left.
func (r *stepRunner) runPendingWork(ec *executionContext, window time.Duration) {
	eventLoop := r.host.Loop
	deadline := r.host.Clock.Now().Add(window)
	if !eventLoop.HasWorkDueBy(deadline) {
		return
	}
	expiry := eventLoop.SetTimer(window, false, func() {})
	expiry.SetRef(false)
	defer expiry.Close()
	// A chain of immediates never waits, so the realm's clock scales down all of its duration.
	wallDeadline := time.Now().Add(maxPendingWorkDuration)
	r.runLoopWhile(ec, func() bool {
		return eventLoop.HasPendingTicks() || !expiry.IsClosed() && time.Now().Before(wallDeadline) && eventLoop.HasWorkDueBy(deadline)
	})
}

// runLoopWhile runs the event loop, as a step of ec, while condition returns true.
func (r *stepRunner) runLoopWhile(ec *executionContext, condition func() bool) {
	if r.hasEnded() || !condition() {
		return
	}
	st := ec.newStep(hookStep, internalStepTimeout, nil)
	r.switchContext(ec)
	r.watchdog.beginStep(st)
	r.waitUntil(func() bool { return st.settled || !condition() })
	r.settleStep(st)
}

// settleWith resolves st with value or, if that is a thenable, settles st when it does.
func (r *stepRunner) settleWith(st *step, value goja.Value) {
	if ecma.KindOf(value) == ecma.KindPrimitive {
		r.resolveStep(st, value)
		return
	}
	r.host.Await(value, func(outcome goja.Value, fulfilled bool) {
		if fulfilled {
			r.resolveStep(st, outcome)
		} else {
			r.rejectStep(st, outcome)
		}
	})
}

// resolveStep makes st succeed with value, unless it has settled or its dialect fails a step that completes late.
func (r *stepRunner) resolveStep(st *step, value goja.Value) {
	switch {
	case st.settled:
	case r.dialect.Has(dialect.LateCompletionTimesOut) && st.kind != loadStep && r.watchdog.getRemainingTime(st) <= 0:
		r.timeOutStep(st)
	default:
		st.value = value
		r.settleStep(st)
	}
}

// rejectStep makes st fail with thrown, unless it has settled.
func (r *stepRunner) rejectStep(st *step, thrown goja.Value) {
	if st.settled {
		return
	}
	r.recordThrown(st.context, thrown, st.callSite)
	r.failStep(st)
}

// recordThrown adds thrown to the errors of ec, unless it is the skip signal. callSite, which may be nil, replaces a missing stack.
func (r *stepRunner) recordThrown(ec *executionContext, thrown goja.Value, callSite *goja.Object) {
	if ec.skipSignal != nil && thrown == ec.skipSignal {
		return
	}
	err := testError{failure: r.realm.describeThrown(thrown, callSite), thrown: thrown}
	r.host.Catch(func() { err.alwaysFails = expect.IsTestSyntaxError(thrown) })
	ec.addError(err)
}

// switchContext makes ec the current execution context, and emits its position if that has changed.
func (r *stepRunner) switchContext(ec *executionContext) {
	r.current = ec
	if r.position == ec.position {
		return
	}
	r.position = ec.position
	testName := ec.position.Name
	if ec.position.Phase == result.Loading {
		testName = ""
	}
	r.output.setTestName(testName)
	r.recorder.emitEvent(result.Event{Kind: result.PositionChanged, Position: ec.position})
}

func (r *stepRunner) startStep(st *step, start func()) {
	thrown := r.host.Catch(func() { r.host.AsyncContext.Run(st.context.asyncContext, start) })
	if thrown != nil {
		r.rejectStep(st, thrown)
	}
}

// waitForSteps returns once all of steps have settled. If the session ends first, the pending ones fail.
func (r *stepRunner) waitForSteps(steps []*step) {
	for _, st := range steps {
		if st.isPending() {
			r.startTimer(st)
		}
	}
	r.waitUntil(func() bool { return !slices.ContainsFunc(steps, (*step).isPending) })
	for _, st := range steps {
		if st.isPending() {
			r.failStep(st)
		}
	}
}

func (r *stepRunner) failStep(st *step) {
	st.failed = true
	r.settleStep(st)
}

func (r *stepRunner) settleStep(st *step) {
	st.settled = true
	r.watchdog.endStep(st)
	if st.timer != nil {
		st.timer.Close()
		r.timerCount--
	}
}
