package runner

import (
	"errors"

	"github.com/cloche/cloche/internal/loop"
	"github.com/cloche/cloche/jestcompat/internal/realms"
	"github.com/cloche/cloche/sandbox"
)

// This file is the part of the stepRunner that handles timeouts, and the other conditions that stop the event loop early.

func returnTrue() bool { return true }

// runLoop calls start, which may be nil, and runs the event loop until isDone returns true or something stops it.
// Jest and Vitest go from step to step by promise jobs, so process.nextTick callbacks run only while a step waits.
func (r *stepRunner) runLoop(start func(), isDone func() bool) {
	err := r.host.Loop.RunInJob(r.watchdog.enterVM(), start, isDone)
	r.watchdog.leaveVM()
	switch {
	case err == nil || r.watchdog.isCanceled():
	case r.allowsExit && isSuccessfulExit(err):
		r.exited = true
	case errors.Is(err, loop.ErrIdle):
		r.handleIdleLoop(r.watchdog.findMostOverdueStep().step)
	default:
		r.handleInterrupt(err)
	}
}

func isSuccessfulExit(err error) bool {
	exit, ok := errors.AsType[*sandbox.ExitError](err)
	return ok && exit.Code == 0
}

// startTimer times st out from the event loop, so that the timeout is ordered with the test's own timers.
func (r *stepRunner) startTimer(st *step) {
	if st.timer == nil {
		r.timerCount++
	}
	st.timer = r.host.Loop.SetTimer(r.watchdog.getRemainingTime(st), false, func() {
		if r.watchdog.getRemainingTime(st) > 0 {
			r.startTimer(st)
		} else {
			r.timeOutStep(st)
		}
	})
	st.timer.SetRef(false)
}

func (r *stepRunner) timeOutStep(st *step) { r.abortStep(st, r.rules.formatTimeout(st)) }

// abortStep rejects st with an Error that has message, and aborts its test's context.signal, unless st has settled.
func (r *stepRunner) abortStep(st *step, message string) {
	if st.settled {
		return
	}
	reason := r.newError(message)
	r.rejectStep(st, reason)
	if controller := st.context.abortController; controller != nil {
		r.host.Invoke(controller, "abort", reason)
	}
}

// handleIdleLoop is called when st is waiting and no referenced handle keeps the event loop alive.
func (r *stepRunner) handleIdleLoop(st *step) {
	waitsInRealTime := !r.settings.SkipWaits && st.kind != loadStep && st.timeout != noTimeout
	if waitsInRealTime || len(r.host.Loop.ListHandles()) > r.timerCount {
		st.timer.SetRef(true)
		return
	}
	// Nothing can settle the step, so there is no reason to wait for its timeout.
	r.runLoop(func() { r.abortStalledStep(st) }, returnTrue)
}

// abortStalledStep fails a step that can never settle.
func (r *stepRunner) abortStalledStep(st *step) {
	if st.kind != loadStep {
		r.abortStep(st, r.rules.formatTimeout(st)+"\nNothing was left running that could have ended the wait.")
		return
	}
	if moduleHost := r.realm.loader.Host(); moduleHost.FindStalledAwait() != nil {
		r.rejectStep(st, moduleHost.ToException(moduleHost.FindStalledAwait()))
	}
	r.abortStep(st, "The file cannot finish loading: "+realms.ErrNeverSettles.Error()+".")
}

// handleInterrupt is called when JavaScript was interrupted or caused a Go panic, which err describes.
// It fails the responsible step if the realm is still usable, and otherwise records a realmFailure.
func (r *stepRunner) handleInterrupt(err error) {
	interrupted := r.watchdog.findMostOverdueStep()
	if interrupted == nil {
		interrupted = r.attributeToCurrentContext()
	}
	st := interrupted.step
	failure := realms.DescribeError(r.realm.sandbox, err)
	timedOut := errors.Is(err, errTimedOut)
	if timedOut {
		failure.Message = "Error: " + r.rules.formatTimeout(st)
	} else if st.context != r.current {
		interrupted = r.attributeToCurrentContext()
	}
	if r.host.Executor.IsCorrupted() || interrupted.ambiguous || st.settled {
		r.realmFailure = interrupted.toRealmFailure(failure)
		return
	}
	st.context.addError(testError{failure: failure, alwaysFails: !timedOut})
	r.failStep(st)
}

// attributeToCurrentContext returns a settled placeholder step, for an interrupt that no step in progress accounts for.
func (r *stepRunner) attributeToCurrentContext() *interruptedStep {
	st := r.current.newStep(hookStep, internalStepTimeout, nil)
	st.settled = true
	return &interruptedStep{step: st}
}
