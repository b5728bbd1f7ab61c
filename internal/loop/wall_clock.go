package loop

import (
	"context"
	"time"
)

// SkipWaits makes the loop advance its VM's clock to the next timer instead of sleeping, while only timers are open.
// JavaScript cannot detect that, provided that every external effect goes through [Loop.OpenHandle],
// [Loop.CallBlocking] or [Loop.CallExternal]. The clock must be scaled.
func (l *Loop) SkipWaits() { l.skipsWaits = true }

// waitForWallClock sleeps for the waits that were skipped and have not passed on the wall clock. It runs inside the VM.
func (l *Loop) waitForWallClock() {
	if !l.skipsWaits {
		return
	}
	l.vm.Clock.WaitForWallClock(func(duration time.Duration) {
		l.vm.Executor.RunInterruptible(func(ctx context.Context) { l.blockUntil(ctx, time.After(duration), nil) })
	})
}

// CallBlocking runs a synchronous system call, which counts in full on the clock. It runs inside the VM.
// The caller synchronizes the clock if the result can contain a timestamp; [Loop.CallExternal] always does.
func (l *Loop) CallBlocking(call func()) {
	l.waitForWallClock()
	l.startRequests(threadPoolLatency)
	l.vm.Clock.RunUnscaled(call)
}

// CallExternal is [Loop.CallBlocking] for a call that involves another process or reads the wall clock.
func (l *Loop) CallExternal(call func()) {
	l.startRequests(0)
	defer l.vm.Clock.SyncToWallClock()
	l.CallBlocking(call)
}

// SyncClockBetweenTasks advances the clock to the wall clock at a point where JavaScript is measuring nothing,
// so that the jump does not come later. It does nothing if that would expire a referenced one-shot timer early.
func (l *Loop) SyncClockBetweenTasks() {
	if !l.hasReferencedTimeoutBefore(time.Now()) {
		l.vm.Clock.SyncToWallClock()
	}
}

func (l *Loop) hasReferencedTimeoutBefore(deadline time.Time) bool {
	if l.timers.Len() == 0 || !l.timers.First().dueTime.Before(deadline) {
		return false
	}
	for handle := range l.handles {
		if handle.isReferenced && !handle.repeats && !handle.dueTime.IsZero() && handle.dueTime.Before(deadline) {
			return true
		}
	}
	return false
}
