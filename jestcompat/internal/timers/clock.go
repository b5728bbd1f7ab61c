package timers

import (
	"cmp"
	"math"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/engine"
	"github.com/cloche/cloche/internal/loop"
)

// timerKind is a pair of timer functions. Among timers with the same due time, the lower rank runs first.
type timerKind struct {
	setName, clearName string
	rank               int
}

var (
	immediate      = timerKind{"setImmediate", "clearImmediate", 0}
	timeout        = timerKind{"setTimeout", "clearTimeout", 1}
	interval       = timerKind{"setInterval", "clearInterval", 1}
	animationFrame = timerKind{"requestAnimationFrame", "cancelAnimationFrame", 1}
	idleCallback   = timerKind{"requestIdleCallback", "cancelIdleCallback", 2}
)

const frameDurationMs = 16

// timer is a scheduled callback. delay and due are in milliseconds, and order breaks ties by scheduling order.
type timer struct {
	kind       timerKind
	callback   func()
	delay, due int64
	id, order  int64
	loop.QueueIndex
}

// Before orders timers in their queue.
func (t *timer) Before(other *timer) bool {
	return cmp.Or(cmp.Compare(t.due, other.due), cmp.Compare(t.kind.rank, other.kind.rank), cmp.Compare(t.order, other.order)) < 0
}

// clock is a fake clock with its pending timers. Due times are relative to elapsed, so setting the date affects no timer.
type clock struct {
	vm        *engine.VM
	loopLimit int
	// start is the initial date, and epoch is the date at which elapsed was 0, both in milliseconds since the Unix epoch.
	start, epoch float64
	elapsed      int64
	nanoseconds  int64
	// firing is set while timers run. A timer that is scheduled then with a delay of 0 is due after 1 millisecond.
	firing bool

	queue    loop.TimerQueue[*timer]
	timers   map[int64]*timer
	sequence int64
	// ticks are the callbacks of nextTick and queueMicrotask.
	ticks []func()
}

func (c *clock) now() float64 { return c.epoch + float64(c.elapsed) }

func (c *clock) setDate(date float64) { c.epoch = date - float64(c.elapsed) }

// uptime is performance.now().
func (c *clock) uptime() float64 { return float64(c.elapsed) + float64(c.nanoseconds)/1e6 }

func (c *clock) timeUntilFrame() int64 { return frameDurationMs - c.elapsed%frameDurationMs }

func (c *clock) pendingCount() int { return c.queue.Len() + len(c.ticks) }

func (c *clock) reset() {
	c.epoch = c.start
	c.elapsed = 0
	c.nanoseconds = 0
	c.ticks = nil
	c.queue.Clear()
	clear(c.timers)
}

// scheduleTimer schedules t after its delay, replacing its previous due time if it is pending.
func (c *clock) scheduleTimer(t *timer) {
	delay := t.delay
	if delay == 0 && c.firing {
		delay = 1
	}
	c.enqueueTimer(t, c.elapsed+delay)
}

func (c *clock) enqueueTimer(t *timer, due int64) {
	c.cancelTimer(t)
	c.sequence++
	t.due = due
	t.order = c.sequence
	c.timers[t.id] = t
	c.queue.Add(t)
}

func (c *clock) cancelTimer(t *timer) {
	if c.timers[t.id] == t {
		delete(c.timers, t.id)
		c.queue.Remove(t)
	}
}

func (c *clock) runTicks() {
	for count := 0; len(c.ticks) > 0; count++ {
		if count > c.loopLimit {
			panic(c.newLoopLimitError())
		}
		tick := c.ticks[0]
		c.ticks = c.ticks[1:]
		tick()
	}
}

func (c *clock) newLoopLimitError() goja.Value {
	return c.vm.NewError("Error", "", "Aborting after running %d timers, assuming an infinite loop!", c.loopLimit)
}

// fireTimer runs the callback of t unless t was canceled. It first reschedules an interval, or removes any other timer.
func (c *clock) fireTimer(t *timer) {
	switch {
	case c.timers[t.id] != t:
		return
	case t.kind == interval:
		c.enqueueTimer(t, t.due+t.delay)
	default:
		c.cancelTimer(t)
	}
	t.callback()
}

// stepper advances the clock by one step on each call, and reports whether more steps remain. The asynchronous methods,
// such as runAllTimersAsync, run promise jobs between steps.
type stepper func() (more bool)

// newAdvanceStepper returns a stepper that advances the clock by milliseconds, and runs the timers that become due. A
// timer that throws does not stop the others: the last step throws the first exception.
func (c *clock) newAdvanceStepper(milliseconds float64) stepper {
	if milliseconds < 0 {
		panic(c.vm.NewTypeError("Negative ticks are not supported"))
	}
	const maxMilliseconds = 1 << 53
	whole, fraction := math.Modf(min(milliseconds, maxMilliseconds))
	nanoseconds := c.nanoseconds + int64(fraction*1e6)
	remaining := int64(whole) + nanoseconds/1e6
	c.nanoseconds = nanoseconds % 1e6
	var failure *goja.Exception
	return func() bool {
		c.firing = true
		c.runTicks()
		if c.queue.Len() == 0 || c.queue.First().due > c.elapsed+remaining {
			c.elapsed += remaining
			c.firing = false
			if failure != nil {
				panic(failure)
			}
			return false
		}
		next := c.queue.First()
		if next.due > c.elapsed {
			remaining -= next.due - c.elapsed
			c.elapsed = next.due
		}
		if thrown := c.vm.Try(func() { c.fireTimer(next) }); failure == nil {
			failure = thrown
		}
		return true
	}
}

// runNextTimer advances the clock to the earliest timer, if there is one, and runs it.
func (c *clock) runNextTimer() {
	c.runTicks()
	if c.queue.Len() == 0 {
		return
	}
	c.firing = true
	defer func() { c.firing = false }()
	c.elapsed = max(c.elapsed, c.queue.First().due)
	c.fireTimer(c.queue.First())
	c.runTicks()
}

// newRunAllStepper returns a stepper that runs timers until none is pending. It throws after loopLimit timers.
func (c *clock) newRunAllStepper() stepper {
	count := 0
	return func() bool {
		c.runTicks()
		if c.queue.Len() == 0 {
			return false
		}
		count++
		if count > c.loopLimit {
			panic(c.newLoopLimitError())
		}
		c.runNextTimer()
		return true
	}
}

// newRunPendingStepper returns a stepper that advances the clock to the latest of the currently pending timers.
func (c *clock) newRunPendingStepper() stepper {
	last := c.elapsed
	for t := range c.queue.All() {
		last = max(last, t.due)
	}
	return c.newAdvanceStepper(float64(last - c.elapsed))
}

// newNextTimerStepper returns a stepper that advances the clock to the next timer, and runs all timers that are due at
// that time. It repeats that steps times.
func (c *clock) newNextTimerStepper(steps int64) stepper {
	var rest stepper
	return func() bool {
		if rest == nil {
			if steps <= 0 {
				return false
			}
			steps--
			c.runNextTimer()
			rest = c.newAdvanceStepper(0)
			return true
		}
		if !rest() {
			rest = nil
			return steps > 0 && c.pendingCount() > 0
		}
		return true
	}
}

func (s stepper) runToCompletion() {
	for more := true; more; {
		more = s()
	}
}
