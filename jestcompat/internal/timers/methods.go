package timers

import (
	"math"
	"strconv"
	"strings"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/internal/lazyregexp"
)

// Methods returns the timer methods of the jest or vi object. A nil result means that the method returns that object.
func (t *Timers) Methods() map[string]ecma.Native {
	methods := map[string]ecma.Native{
		"useFakeTimers": func(call goja.FunctionCall) goja.Value {
			t.UseFakeTimers(call.Argument(0))
			return nil
		},
		"useRealTimers": func(goja.FunctionCall) goja.Value {
			t.useRealTimers()
			return nil
		},
		"clearAllTimers": func(goja.FunctionCall) goja.Value {
			if t.IsFake() {
				t.installed.reset()
			}
			return t.defaultResult()
		},
		"getTimerCount": func(goja.FunctionCall) goja.Value {
			if !t.requireFakes() {
				return t.host.ToValue(0)
			}
			return t.host.ToValue(t.installed.pendingCount())
		},
		"getRealSystemTime": func(goja.FunctionCall) goja.Value { return t.host.ToValue(t.readRealTime()) },
		"runAllTicks":       t.newMethod(func(in *installation, _ goja.FunctionCall) { in.runTicks() }),
		"advanceTimersToNextFrame": t.newMethod(func(in *installation, _ goja.FunctionCall) {
			in.newAdvanceStepper(float64(in.timeUntilFrame())).runToCompletion()
		}),
	}
	addAdvanceMethod := func(name string, start func(in *installation, argument goja.Value) stepper) {
		methods[name] = t.newMethod(func(in *installation, call goja.FunctionCall) { start(in, call.Argument(0)).runToCompletion() })
		methods[name+"Async"] = t.newAsyncMethod(start)
	}
	addAdvanceMethod("runAllTimers", func(in *installation, _ goja.Value) stepper { return in.newRunAllStepper() })
	addAdvanceMethod("runOnlyPendingTimers", func(in *installation, _ goja.Value) stepper { return in.newRunPendingStepper() })
	addAdvanceMethod("advanceTimersByTime", func(in *installation, duration goja.Value) stepper {
		return in.newAdvanceStepper(t.toMilliseconds(duration))
	})
	addAdvanceMethod("advanceTimersToNextTimer", func(in *installation, steps goja.Value) stepper {
		if goja.IsUndefined(steps) || t.dialect.IsVitest() {
			return in.newNextTimerStepper(1)
		}
		return in.newNextTimerStepper(steps.ToInteger())
	})
	if t.dialect.IsJest() {
		t.addJestMethods(methods)
	} else {
		t.addVitestMethods(methods)
	}
	return methods
}

func (t *Timers) addJestMethods(methods map[string]ecma.Native) {
	methods["now"] = func(goja.FunctionCall) goja.Value {
		if t.IsFake() {
			return t.host.ToValue(t.installed.now())
		}
		return t.host.ToValue(t.readRealTime())
	}
	methods["setSystemTime"] = t.newMethod(func(in *installation, call goja.FunctionCall) { in.setDate(t.toEpochMilliseconds(call.Argument(0))) })
	methods["runAllImmediates"] = func(goja.FunctionCall) goja.Value {
		if !t.IsFake() || !t.installed.legacy {
			panic(t.host.NewTypeError("`jest.runAllImmediates()` is only available when using legacy fake timers."))
		}
		t.installed.runImmediates()
		return goja.Undefined()
	}
	methods["setTimerTickMode"] = func(call goja.FunctionCall) goja.Value {
		if config := call.Argument(0); t.requireFakes() {
			t.installed.setTickMode(ecma.Get(config, "mode").String(), ecma.Get(config, "delta").ToInteger())
		}
		return nil
	}
	for _, name := range modernOnlyMethods {
		method := methods[name]
		methods[name] = func(call goja.FunctionCall) goja.Value {
			if !t.usesLegacy() {
				return method(call)
			}
			err := t.host.NewTypeError("`jest.%s()` is not available when using legacy fake timers.", name)
			if !strings.HasSuffix(name, "Async") {
				panic(err)
			}
			rejected := t.host.NewDeferred()
			rejected.Reject(err)
			return rejected.Promise
		}
	}
}

// modernOnlyMethods are the methods of jest that fail with legacy timers.
var modernOnlyMethods = []string{
	"advanceTimersByTimeAsync", "advanceTimersToNextFrame", "advanceTimersToNextTimerAsync", "getRealSystemTime",
	"runAllTimersAsync", "runOnlyPendingTimersAsync", "setSystemTime", "setTimerTickMode",
}

func (t *Timers) addVitestMethods(methods map[string]ecma.Native) {
	methods["isFakeTimers"] = func(goja.FunctionCall) goja.Value { return t.host.ToValue(t.IsFake()) }
	methods["getMockedSystemTime"] = func(goja.FunctionCall) goja.Value {
		if t.installed == nil {
			return goja.Null()
		}
		return t.newDate(t.installed.now())
	}
	methods["setSystemTime"] = func(call goja.FunctionCall) goja.Value {
		date := t.toEpochMilliseconds(call.Argument(0))
		if t.installed == nil {
			in := t.newInstallation(date, 0)
			in.dateOnly = true
			in.install([]string{"Date"})
		}
		t.installed.setDate(date)
		return nil
	}
	methods["setTimerTickMode"] = t.newMethod(func(in *installation, call goja.FunctionCall) {
		in.setTickMode(call.Argument(0).String(), call.Argument(1).ToInteger())
	})
	methods["waitFor"] = func(call goja.FunctionCall) goja.Value { return t.startWaiter("waitFor", call) }
	methods["waitUntil"] = func(call goja.FunctionCall) goja.Value { return t.startWaiter("waitUntil", call) }
}

// defaultResult is the result of a method without a return value: undefined in Jest, and nil in Vitest, whose methods are chainable.
func (t *Timers) defaultResult() goja.Value {
	if t.dialect.IsJest() {
		return goja.Undefined()
	}
	return nil
}

// requireFakes reports whether timers are fake. If not, Vitest throws and Jest warns.
func (t *Timers) requireFakes() bool {
	if t.IsFake() {
		return true
	}
	const problem = "A function to advance timers was called but the timers APIs are not "
	if t.dialect.IsVitest() {
		panic(t.host.NewError("Error", "", problem+"mocked. Call `vi.useFakeTimers()` in the test file first."))
	}
	t.host.Invoke(t.host.GlobalObject().Get("console"), "warn", t.host.ToValue(problem+
		"replaced with fake timers. Call `jest.useFakeTimers()` in this test file or enable fake timers "+
		"for all tests by setting 'fakeTimers': {'enableGlobally': true} in Jest configuration file."))
	return false
}

// newMethod returns a method that calls action if timers are fake.
func (t *Timers) newMethod(action func(in *installation, call goja.FunctionCall)) ecma.Native {
	return func(call goja.FunctionCall) goja.Value {
		if t.requireFakes() {
			action(t.installed, call)
		}
		return t.defaultResult()
	}
}

// newAsyncMethod returns a method that runs each step in its own turn of the real event loop, after all promise jobs.
func (t *Timers) newAsyncMethod(start func(in *installation, argument goja.Value) stepper) ecma.Native {
	return func(call goja.FunctionCall) goja.Value {
		deferred := t.host.NewDeferred()
		argument := call.Argument(0)
		result := t.defaultResult()
		if result == nil {
			result = call.This
		}
		faking := false
		if thrown := t.host.Catch(func() { faking = t.requireFakes() }); thrown != nil {
			deferred.Reject(thrown)
		}
		if !faking {
			deferred.Resolve(result)
			return deferred.Promise
		}
		in := t.installed
		in.asyncRuns++
		var current stepper
		var step func()
		step = func() {
			more := false
			if thrown := t.host.Catch(func() {
				if current == nil {
					current = start(in, argument)
				}
				more = current()
			}); thrown != nil {
				deferred.Reject(thrown)
			}
			if more {
				t.host.Loop.SetImmediate(step)
				return
			}
			in.asyncRuns--
			deferred.Resolve(result)
		}
		t.host.Loop.SetImmediate(step)
		return deferred.Promise
	}
}

var clockTime = lazyregexp.New(`^([0-5]\d:){0,2}[0-5]?\d$`)

// toMilliseconds converts duration, which is a number, a Temporal.Duration or a string in the form "hh:mm:ss".
func (t *Timers) toMilliseconds(duration goja.Value) float64 {
	switch {
	case !duration.ToBoolean():
		return 0
	case goja.IsNumber(duration):
		return duration.ToFloat()
	case ecma.HasMethod(duration, "total"):
		return t.host.Invoke(duration, "total", t.host.ToValue("millisecond")).ToFloat()
	case !clockTime().MatchString(duration.String()):
		panic(t.host.NewError("Error", "", "tick only understands numbers, 'm:s' and 'h:m:s'. Each part must be two digits"))
	}
	seconds := 0
	for part := range strings.SplitSeq(duration.String(), ":") {
		count, _ := strconv.Atoi(part)
		seconds = seconds*60 + count
	}
	return float64(seconds * 1000)
}

// toDelay converts the delay of a timer to milliseconds as Node does, except that a missing, negative or non-finite delay is 0.
func toDelay(value goja.Value) int64 {
	delay := value.ToFloat()
	switch {
	case math.IsNaN(delay), math.IsInf(delay, 0), delay < 0:
		return 0
	case delay > math.MaxInt32:
		return 1
	default:
		return int64(delay)
	}
}
