package runner

import (
	"context"
	"errors"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/cloche/cloche/internal/builtins"
	"github.com/cloche/cloche/internal/builtins/process"
	"github.com/cloche/cloche/internal/engine"
	"github.com/cloche/cloche/internal/loop"
	"github.com/cloche/cloche/jestcompat/internal/config"
)

// The watchdog counts ticks of watchdogInterval, not elapsed time, so a suspended process causes no false timeout.
const (
	watchdogInterval = 50 * time.Millisecond
	// yieldTicks is how long an overdue step has to return to the event loop, where it can time out without ending the realm.
	yieldTicks = 4
	// unwindTicks is how long an interrupted step has to stop before its goroutine is abandoned.
	unwindTicks = 30
)

// maxStarvationFactor is the maximum divisor of a step's duration that compensates for other processes' CPU use.
const maxStarvationFactor = 4

// errTimedOut is the cause with which the watchdog interrupts a step.
var errTimedOut = errors.New("timed out")

// watchdog measures the steps of a session, and interrupts one that does not yield.
// It is the only state that a session shares with other goroutines.
type watchdog struct {
	// runContext ends when the whole run is canceled.
	runContext context.Context
	// computeFactor divides the time that is spent in interpreted JavaScript.
	computeFactor float64
	// maxOverrun is how long a step that blocks or polls the clock may run past its timeout.
	maxOverrun time.Duration

	mutex sync.Mutex
	// vmContext is the child of runContext under which JavaScript runs, and interrupt cancels it.
	vmContext context.Context
	interrupt context.CancelCauseFunc
	// steps are those in progress.
	steps []*step
	// clock and loop are the realm's. They are nil before attachRealm.
	clock *engine.Clock
	loop  *loop.Loop
	// clockReadCount is the clock's ReadCount at the last tick.
	clockReadCount int
	// cpuTime is the process's CPU time at the last tick, which saves each step a system call.
	cpuTime time.Duration
	// overdueTicks counts the consecutive ticks at which the session was in the VM with a step overdue.
	overdueTicks int
	isInVM       bool
	abandoned    bool
}

func newWatchdog(ctx context.Context, settings *config.Run) *watchdog {
	return &watchdog{runContext: ctx, computeFactor: settings.ComputeFactor, maxOverrun: settings.LoadTimeout, cpuTime: process.CPUTime()}
}

// attachRealm must be called before the first step begins, and after the realm's clock has been scaled.
func (w *watchdog) attachRealm(host *builtins.Host) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	w.clock = host.Clock
	w.loop = host.Loop
}

// isCanceled reports whether the whole run has been canceled.
func (w *watchdog) isCanceled() bool { return w.runContext.Err() != nil }

// superviseSession checks the session at every tick. It returns nil once done is closed, or else the step that has ignored an interrupt.
func (w *watchdog) superviseSession(done <-chan struct{}) *interruptedStep {
	ticker := time.NewTicker(watchdogInterval)
	defer ticker.Stop()
	for {
		select {
		case <-done:
			if w.interrupt != nil {
				w.interrupt(nil)
			}
			return nil
		case <-ticker.C:
			stuck := w.handleTick()
			if stuck != nil {
				return stuck
			}
		}
	}
}

// handleTick interrupts a step that has been overdue for yieldTicks. After another unwindTicks it
// abandons the session and returns that step; until then it returns nil.
func (w *watchdog) handleTick() *interruptedStep {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	w.cpuTime = process.CPUTime()
	overdue := w.findMostOverdueStepLocked()
	if !w.isInVM || overdue == nil {
		w.overdueTicks = 0
		return nil
	}
	readCount := w.clock.Usage().ReadCount
	isPolling := readCount != w.clockReadCount
	w.clockReadCount = readCount
	if !w.shouldInterrupt(overdue.step, isPolling) && w.vmContext.Err() == nil {
		w.overdueTicks = 0
		return nil
	}
	w.overdueTicks++
	if w.overdueTicks > yieldTicks {
		w.interrupt(errTimedOut)
	}
	w.abandoned = w.overdueTicks > yieldTicks+unwindTicks
	if w.abandoned {
		return overdue
	}
	return nil
}

// enterVM records that the session is about to run JavaScript, and returns the context that interrupts it.
func (w *watchdog) enterVM() context.Context {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if w.vmContext == nil || w.vmContext.Err() != nil {
		w.vmContext, w.interrupt = context.WithCancelCause(w.runContext)
	}
	w.isInVM = true
	return w.vmContext
}

// leaveVM undoes enterVM. If the session has been abandoned, it ends the calling goroutine.
func (w *watchdog) leaveVM() {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	w.isInVM = false
	w.overdueTicks = 0
	if w.abandoned {
		runtime.Goexit()
	}
}

func (w *watchdog) beginStep(st *step) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	st.usageAtStart = w.clock.Usage()
	st.cpuAtStart = w.cpuTime
	w.steps = append(w.steps, st)
}

func (w *watchdog) endStep(st *step) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	w.steps = slices.DeleteFunc(w.steps, func(other *step) bool { return other == st })
}

// measureSince returns the time since start, with interpreted JavaScript and skipped waits counted in full.
func (w *watchdog) measureSince(start engine.ClockUsage) time.Duration {
	usage := w.clock.Usage()
	return usage.Unscaled - start.Unscaled + usage.Interpreted - start.Interpreted
}

// getRemainingTime returns the time until st times out. It scales interpreted JavaScript as the realm's
// clock does, so that a slower engine does not fail a correct test. A load step is not scaled.
func (w *watchdog) getRemainingTime(st *step) time.Duration {
	if st.kind == loadStep {
		return st.timeout - w.measureSince(st.usageAtStart)
	}
	unscaled, scaled := w.measureStep(st)
	return st.timeout - unscaled - scaled
}

// measureStep returns the two parts of a step's duration: what counts in full, and interpreted JavaScript after scaling.
func (w *watchdog) measureStep(st *step) (unscaled, scaled time.Duration) {
	usage := w.clock.Usage()
	interpreted := usage.Interpreted - st.usageAtStart.Interpreted
	if w.computeFactor > 1 && interpreted > watchdogInterval {
		// On a busy machine, the time for which other processes occupied the cores does not count against the test.
		interpreted = max(min(interpreted, process.CPUTime()-st.cpuAtStart), interpreted/maxStarvationFactor)
	}
	return usage.Unscaled - st.usageAtStart.Unscaled, time.Duration(float64(interpreted) / w.computeFactor)
}

// shouldInterrupt reports whether to interrupt a step that does not yield. Neither Jest nor Vitest interrupts one, and
// Jest passes it if it returns, so a step that blocks or polls the clock may exceed its timeout by maxOverrun.
func (w *watchdog) shouldInterrupt(st *step, isPolling bool) bool {
	if st.kind == loadStep {
		return w.getRemainingTime(st) <= 0
	}
	unscaled, scaled := w.measureStep(st)
	return !isPolling && scaled >= st.timeout || unscaled+scaled >= st.timeout+w.maxOverrun
}

// findMostOverdueStep returns the step with the least time left, or nil if none is in progress.
func (w *watchdog) findMostOverdueStep() *interruptedStep {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	return w.findMostOverdueStepLocked()
}

func (w *watchdog) findMostOverdueStepLocked() *interruptedStep {
	if len(w.steps) == 0 {
		return nil
	}
	mostOverdue := w.steps[0]
	for _, st := range w.steps[1:] {
		if w.getRemainingTime(st) < w.getRemainingTime(mostOverdue) {
			mostOverdue = st
		}
	}
	return &interruptedStep{step: mostOverdue, ambiguous: len(w.steps) > 1}
}

// getActivity returns the name and the duration of the oldest step in progress, and whether the event loop is waiting.
func (w *watchdog) getActivity() (name string, elapsed time.Duration, isWaiting bool) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if len(w.steps) > 0 {
		name = w.steps[0].position.Name
		elapsed = w.measureSince(w.steps[0].usageAtStart)
	}
	return name, elapsed, w.loop != nil && w.loop.IsIdle()
}
