package loop_test

import (
	"errors"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/cloche/cloche/internal/engine"
	"github.com/cloche/cloche/internal/loop"
)

// Each case schedules callbacks that log their names. Timers run on synctest's fake clock.
func TestCallbackOrder(t *testing.T) {
	type logger = func(name string) (callback func())
	for _, c := range []struct {
		name     string
		schedule func(vm *engine.VM, l *loop.Loop, log logger)
		expected string
	}{
		{"ticks, jobs, immediates and then later timers", func(vm *engine.VM, l *loop.Loop, log logger) {
			l.SetTimer(time.Second, false, log("timer"))
			l.SetImmediate(log("immediate"))
			vm.Jobs.Enqueue(log("job"))
			l.NextTick(log("tick"))
		}, "tick job immediate timer"},
		{"timers by due time, and then in the order in which they were set", func(_ *engine.VM, l *loop.Loop, log logger) {
			l.SetTimer(2*time.Second, false, log("third"))
			l.SetTimer(time.Second, false, log("first"))
			l.SetTimer(time.Second, false, log("second"))
		}, "first second third"},
		{"a timer's tick before the next timer", func(_ *engine.VM, l *loop.Loop, log logger) {
			l.SetTimer(time.Second, false, func() { l.NextTick(log("tick")) })
			l.SetTimer(time.Second, false, log("timer"))
		}, "tick timer"},
		{"no callback of a closed handle", func(_ *engine.VM, l *loop.Loop, log logger) {
			l.SetTimer(time.Second, false, log("kept"))
			l.SetTimer(time.Second, false, log("closed timer")).Close()
			l.SetTimer(2*time.Second, false, log("later"))
			l.SetImmediate(log("closed immediate")).Close()
		}, "kept later"},
		{"an unreferenced timer only while the loop is alive", func(_ *engine.VM, l *loop.Loop, log logger) {
			l.SetTimer(time.Second, false, log("early")).SetRef(false)
			l.SetTimer(2*time.Second, false, log("referenced"))
			l.SetTimer(3*time.Second, false, log("late")).SetRef(false)
		}, "early referenced"},
	} {
		t.Run(c.name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				vm := engine.New()
				l := loop.For(vm)
				var names []string
				log := func(name string) func() { return func() { names = append(names, name) } }
				err := l.Run(t.Context(), func() { c.schedule(vm, l, log) }, nil)
				if actual := strings.Join(names, " "); actual != c.expected || err != nil {
					t.Errorf("Run logged %q and returned %v, expected %q and nil", actual, err, c.expected)
				}
			})
		})
	}
}

func TestRunReturnsErrIdleIfDoneNeverHolds(t *testing.T) {
	err := loop.For(engine.New()).Run(t.Context(), nil, func() bool { return false })
	if !errors.Is(err, loop.ErrIdle) {
		t.Errorf("Run returned %v, expected ErrIdle", err)
	}
}
