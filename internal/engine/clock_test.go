package engine_test

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/cloche/cloche/internal/engine"
)

// Each case runs on synctest's fake wall clock, where a sleep stands for the time that code takes to run.
func TestScaledClock(t *testing.T) {
	const factor = 10
	const ms = time.Millisecond
	for _, c := range []struct {
		name string
		run  func(*engine.Clock)
		// expectedElapsed is measured on the scaled clock, and expectedWallTime on the wall clock.
		expectedElapsed, expectedWallTime time.Duration
		expectedUsage                     engine.ClockUsage
	}{
		{
			name:            "divides interpreted time by the factor",
			run:             func(*engine.Clock) { time.Sleep(100 * ms) },
			expectedElapsed: 10 * ms, expectedWallTime: 100 * ms,
			expectedUsage: engine.ClockUsage{Interpreted: 100 * ms},
		},
		{
			name:            "counts unscaled work in full",
			run:             func(clock *engine.Clock) { clock.RunUnscaled(sleepFor(100 * ms)) },
			expectedElapsed: 100 * ms, expectedWallTime: 100 * ms,
			expectedUsage: engine.ClockUsage{Unscaled: 100 * ms},
		},
		{
			name: "scales a callback inside unscaled work",
			run: func(clock *engine.Clock) {
				clock.RunUnscaled(func() {
					clock.RunScaled(sleepFor(100 * ms))
					time.Sleep(5 * ms)
				})
			},
			expectedElapsed: 15 * ms, expectedWallTime: 105 * ms,
			expectedUsage: engine.ClockUsage{Unscaled: 5 * ms, Interpreted: 100 * ms},
		},
		{
			name:            "scales the part of a wait that exceeds its limit",
			run:             func(clock *engine.Clock) { clock.Wait(20*ms, sleepFor(120*ms)) },
			expectedElapsed: 30 * ms, expectedWallTime: 120 * ms,
			expectedUsage: engine.ClockUsage{Unscaled: 20 * ms, Interpreted: 100 * ms},
		},
		{
			name: "runs in real time while it is polled",
			run: func(clock *engine.Clock) {
				for range 1000 {
					time.Sleep(time.Microsecond)
					clock.Read()
				}
			},
			expectedElapsed: ms, expectedWallTime: ms,
			expectedUsage: engine.ClockUsage{Unscaled: ms, ReadCount: 1000},
		},
		{
			name:            "skips a wait without sleeping",
			run:             func(clock *engine.Clock) { clock.Skip(time.Hour) },
			expectedElapsed: time.Hour,
			expectedUsage:   engine.ClockUsage{Unscaled: time.Hour},
		},
		{
			name: "jumps forward to the wall clock",
			run: func(clock *engine.Clock) {
				time.Sleep(100 * ms)
				clock.SyncToWallClock()
			},
			expectedElapsed: 100 * ms, expectedWallTime: 100 * ms,
			expectedUsage: engine.ClockUsage{Interpreted: 100 * ms},
		},
		{
			name: "does not jump back to the wall clock",
			run: func(clock *engine.Clock) {
				clock.Skip(100 * ms)
				clock.SyncToWallClock()
			},
			expectedElapsed: 100 * ms,
			expectedUsage:   engine.ClockUsage{Unscaled: 100 * ms},
		},
		{
			name: "pauses until the wall clock has caught up with a skipped wait",
			run: func(clock *engine.Clock) {
				clock.Skip(100 * ms)
				clock.WaitForWallClock(time.Sleep)
			},
			expectedElapsed: 100 * ms, expectedWallTime: 100 * ms,
			expectedUsage: engine.ClockUsage{Unscaled: 100 * ms},
		},
		{
			name: "sleeps for a wait that was skipped between two external effects, even while it lags",
			run: func(clock *engine.Clock) {
				time.Sleep(100 * ms)
				clock.WaitForWallClock(time.Sleep)
				clock.Skip(30 * ms)
				clock.WaitForWallClock(time.Sleep)
			},
			expectedElapsed: 40 * ms, expectedWallTime: 130 * ms,
			expectedUsage: engine.ClockUsage{Unscaled: 30 * ms, Interpreted: 100 * ms},
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				var clock engine.Clock
				clock.SetComputeScale(factor)
				start := time.Now()
				c.run(&clock)
				expectEqual(t, "the elapsed time", clock.Now().Sub(start), c.expectedElapsed)
				expectEqual(t, "the wall time", time.Since(start), c.expectedWallTime)
				expectEqual(t, "Usage()", clock.Usage(), c.expectedUsage)
			})
		})
	}
}

func TestUnscaledClockIsTheWallClock(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var clock engine.Clock
		start := time.Now()
		time.Sleep(time.Second)
		clock.Skip(time.Hour)
		clock.WaitForWallClock(time.Sleep)
		expectEqual(t, "Since(start)", clock.Since(start), time.Second)
		expectEqual(t, "Usage()", clock.Usage(), engine.ClockUsage{})
	})
}

func sleepFor(duration time.Duration) func() {
	return func() { time.Sleep(duration) }
}

func expectEqual[T comparable](t *testing.T, subject string, actual, expected T) {
	t.Helper()
	if actual != expected {
		t.Errorf("%s is %+v, expected %+v", subject, actual, expected)
	}
}
