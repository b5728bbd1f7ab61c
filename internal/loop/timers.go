package loop

import (
	"cmp"
	"time"
)

// SetTimer calls callback after delay, once or repeatedly, until the returned handle is closed.
// Timers with the same due time run in the order in which they were set.
func (l *Loop) SetTimer(delay time.Duration, repeat bool, callback func()) *Handle {
	handle := l.registerHandle(&Handle{Kind: "Timeout"})
	handle.callback = callback
	handle.delay = delay
	handle.repeats = repeat
	handle.Refresh()
	return handle
}

// Refresh restarts an open timer's delay.
func (h *Handle) Refresh() {
	if h.isClosed {
		return
	}
	l := h.loop
	l.timers.Remove(h)
	l.sequenceNumber++
	h.timerSequence = l.sequenceNumber
	h.dueTime = l.vm.Clock.Now().Add(h.delay)
	l.timers.Add(h)
}

// runTimers runs the timers that were due when it started.
func (l *Loop) runTimers(isDone func() bool) {
	if l.timers.Len() == 0 {
		return
	}
	now := l.vm.Clock.Now()
	for l.timers.Len() > 0 && !l.timers.First().dueTime.After(now) && !isDone() {
		timer := l.timers.First()
		callback := timer.callback
		if timer.repeats {
			timer.Refresh()
		} else {
			timer.Close()
		}
		l.dispatchCallback(timer, callback)
	}
}

// SetImmediate calls callback after the next I/O phase, unless the returned handle is closed first.
func (l *Loop) SetImmediate(callback func()) *Handle {
	handle := l.registerHandle(&Handle{Kind: "Immediate"})
	handle.callback = callback
	l.immediates = append(l.immediates, handle)
	return handle
}

// runImmediates runs the immediates that were set before it started.
func (l *Loop) runImmediates(isDone func() bool) {
	for count := len(l.immediates); count > 0 && len(l.immediates) > 0 && !isDone(); count-- {
		immediate := takeFirst(&l.immediates)
		if !immediate.isClosed {
			callback := immediate.callback
			immediate.Close()
			l.dispatchCallback(immediate, callback)
		}
	}
}

// Before reports whether the timer h must run before other.
func (h *Handle) Before(other *Handle) bool {
	return cmp.Or(h.dueTime.Compare(other.dueTime), cmp.Compare(h.timerSequence, other.timerSequence)) < 0
}
