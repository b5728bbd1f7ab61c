package engine

import (
	"math"
	"sync"
	"time"
)

// Clock is the only time source of a VM: Date, performance.now, process.hrtime, process.uptime and timers
// all read it. It is the wall clock until [Clock.SetComputeScale] is called, and it never runs backwards.
// A scaled clock is safe for concurrent use.
type Clock struct {
	// factor is zero for the wall clock.
	factor float64

	mutex sync.Mutex
	// now is the clock's value at the wall-clock time sampledAt.
	now, sampledAt time.Time
	// unscaledBudget is how much of the time after sampledAt counts in full.
	unscaledBudget time.Duration
	paused         bool
	// minimumLag is how far the clock was behind the wall clock at the last [Clock.WaitForWallClock].
	minimumLag time.Duration
	usage      ClockUsage
}

// ClockUsage breaks down the time that a scaled clock has measured. It excludes the jumps of
// [Clock.SyncToWallClock] and the sleeps of [Clock.WaitForWallClock], which only correct for scaling and skipping.
type ClockUsage struct {
	// Unscaled is the time that counted in full, including skipped waits.
	Unscaled time.Duration
	// Interpreted is the wall-clock duration of the time that was scaled.
	Interpreted time.Duration
	// ReadCount is the number of calls of [Clock.Read].
	ReadCount int
}

const (
	// pollingInterval is how much of the time before each [Clock.Read] counts in full. It exceeds
	// one iteration of a loop that only polls the clock, so such a loop runs in real time.
	pollingInterval = 5 * time.Microsecond
	unlimitedBudget = time.Duration(math.MaxInt64)
)

// SetComputeScale makes interpreted JavaScript count for 1/factor of its duration, so that code written for a faster
// engine finishes before the same timers. It must be called before any JavaScript code runs.
func (c *Clock) SetComputeScale(factor float64) {
	c.factor = max(factor, 1)
	c.now = time.Now()
	c.sampledAt = c.now
}

// IsScaled reports whether [Clock.SetComputeScale] has been called.
func (c *Clock) IsScaled() bool { return c.factor != 0 }

// advance accounts for the time since sampledAt, of which at least minimumUnscaled counts
// in full, and then calls change with the mutex held. It does nothing on the wall clock.
func (c *Clock) advance(minimumUnscaled time.Duration, change func()) {
	if !c.IsScaled() {
		return
	}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	elapsed := time.Since(c.sampledAt)
	c.sampledAt = c.sampledAt.Add(elapsed)
	if !c.paused {
		unscaled := min(elapsed, max(c.unscaledBudget, minimumUnscaled))
		interpreted := elapsed - unscaled
		c.unscaledBudget = max(c.unscaledBudget-elapsed, 0)
		c.usage.Unscaled += unscaled
		c.usage.Interpreted += interpreted
		c.now = c.now.Add(unscaled + time.Duration(float64(interpreted)/c.factor))
	}
	change()
}

// lag is negative while skipped waits keep the clock ahead of the wall clock. The caller holds the mutex.
func (c *Clock) lag() time.Duration { return c.sampledAt.Sub(c.now) }

// Now returns the time for Go code. A value for JavaScript comes from [Clock.Read].
func (c *Clock) Now() (now time.Time) {
	if !c.IsScaled() {
		return time.Now()
	}
	c.advance(0, func() { now = c.now })
	return now
}

// Read returns the time for JavaScript, which may be polling it.
func (c *Clock) Read() (now time.Time) {
	if !c.IsScaled() {
		return time.Now()
	}
	c.advance(pollingInterval, func() {
		c.usage.ReadCount++
		now = c.now
	})
	return now
}

// Since returns the duration from start to [Clock.Read].
func (c *Clock) Since(start time.Time) time.Duration { return c.Read().Sub(start) }

// Usage returns the totals since [Clock.SetComputeScale].
func (c *Clock) Usage() (usage ClockUsage) {
	c.advance(0, func() { usage = c.usage })
	return usage
}

// RunUnscaled counts fn in full. It is for blocking calls and for native code, which a faster engine would not speed up.
func (c *Clock) RunUnscaled(fn func()) { c.runWithBudget(unlimitedBudget, fn) }

// RunScaled scales fn. It is for JavaScript that is called from inside [Clock.RunUnscaled].
func (c *Clock) RunScaled(fn func()) { c.runWithBudget(0, fn) }

// Wait calls wait, which blocks, and counts it in full up to limit. The
// remainder is scheduling latency, which is scaled so that it does not reorder timers.
func (c *Clock) Wait(limit time.Duration, wait func()) { c.runWithBudget(limit, wait) }

func (c *Clock) runWithBudget(budget time.Duration, fn func()) {
	var outerBudget time.Duration
	c.advance(0, func() {
		outerBudget = c.unscaledBudget
		c.unscaledBudget = budget
	})
	defer c.advance(0, func() { c.unscaledBudget = outerBudget })
	fn()
}

// Skip advances a scaled clock as if it had waited for duration.
func (c *Clock) Skip(duration time.Duration) {
	c.advance(0, func() {
		c.now = c.now.Add(duration)
		c.usage.Unscaled += duration
	})
}

// SyncToWallClock advances a clock that is behind the wall clock. It must
// be called before JavaScript receives data that can contain an external timestamp.
func (c *Clock) SyncToWallClock() {
	c.advance(0, func() {
		jump := max(c.lag(), 0)
		c.now = c.now.Add(jump)
		c.minimumLag = max(c.minimumLag-jump, 0)
	})
}

// WaitForWallClock must be called before JavaScript has an external effect. If skipping has put the clock ahead of the wall
// clock, or has made it advance more than the wall clock since the last call, the clock pauses while sleep makes up the difference.
func (c *Clock) WaitForWallClock(sleep func(duration time.Duration)) {
	var lead time.Duration
	c.advance(0, func() {
		lead = c.minimumLag - c.lag()
		c.paused = lead > 0
		c.minimumLag = max(c.minimumLag, c.lag())
	})
	if lead > 0 {
		defer c.advance(0, func() { c.paused = false })
		sleep(lead)
	}
}
