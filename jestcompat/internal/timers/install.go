package timers

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/internal/engine/intl"
	"github.com/cloche/cloche/internal/loop"
	"github.com/cloche/cloche/jestcompat/internal/jsvalue"
)

// The APIs that can be faked, by their names in the toFake and doNotFake options.
var (
	timerAPIs  = []string{"setTimeout", "clearTimeout", "setInterval", "clearInterval", "setImmediate", "clearImmediate"}
	basicAPIs  = slices.Concat(timerAPIs, []string{"Date"})
	legacyAPIs = slices.Concat(timerAPIs, []string{"nextTick", "requestAnimationFrame", "cancelAnimationFrame"})
	allAPIs    = slices.Concat(legacyAPIs, []string{
		"Date", "Intl", "hrtime", "performance", "queueMicrotask", "requestIdleCallback", "cancelIdleCallback",
	})
)

// installation is a fake clock together with the globals that were replaced to use it.
type installation struct {
	*Timers
	clock
	// dateOnly is set by Vitest's setSystemTime without useFakeTimers, and legacy by Jest's legacyFakeTimers.
	dateOnly, legacy bool
	// disposed stops the event loop from running legacy ticks and immediates.
	disposed bool
	// fakesNodeBuiltins is Vitest's fakeNodeBuiltins option, which also fakes node:timers and node:timers/promises.
	fakesNodeBuiltins bool
	restores          []func()
	// handle is the JavaScript object of the clock, which is exposed as setTimeout.clock.
	handle *goja.Object
	// autoAdvanceTimer is the real timer that advances the clock automatically, or nil. In the nextAsync mode it is paused
	// while asyncRuns, the number of asynchronous methods in progress, is not 0.
	autoAdvanceTimer *loop.Handle
	asyncRuns        int
}

func (t *Timers) newInstallation(start float64, loopLimit int64) *installation {
	t.installed = &installation{Timers: t, clock: clock{
		vm: t.host.VM, start: start, epoch: start, loopLimit: int(loopLimit), timers: map[int64]*timer{},
	}}
	return t.installed
}

// install replaces each of apis that exists in the realm with its fake.
func (in *installation) install(apis []string) {
	in.handle = in.newHandle()
	defer in.syncExports()
	for _, name := range apis {
		owner := in.vm.GlobalObject()
		if name == "nextTick" || name == "hrtime" {
			owner = in.host.Require("process").(*goja.Object)
		}
		target := jsvalue.NewNamedProperty(in.vm, owner, name)
		if !target.Exists() {
			continue
		}
		switch name {
		case "Date":
			in.replaceProperty(target, in.newDateClass())
		case "Intl":
			intl.SetTimeSource(in.vm, in.now)
			in.restores = append(in.restores, func() { intl.SetTimeSource(in.vm, nil) })
		case "performance":
			in.replaceProperty(target, in.newPerformance())
		default:
			if native := in.findFakeFunction(name); native != nil {
				in.installFunction(target, native)
			}
		}
	}
}

func (in *installation) installFunction(target jsvalue.Property, native ecma.Native) {
	name := target.String()
	original := target.Get()
	function := in.vm.NewFunction(name, 0, func(call goja.FunctionCall) goja.Value {
		if in.isCalledByBuiltin() || in.clearsRealTimer(name, call.Argument(0)) {
			return in.vm.Call(original, call.This, call.Arguments...)
		}
		return native(call)
	})
	if in.legacy {
		function = in.NewMock(function).(*goja.Object)
	} else {
		// Testing Library detects fake timers by this property.
		ecma.Define(function, "clock", in.handle)
	}
	in.addStaticMembers(name, function)
	in.replaceProperty(target, function)
	if in.fakesNodeBuiltins && slices.Contains(timerAPIs, name) {
		in.replaceExport("timers", name, function)
		if strings.HasPrefix(name, "set") {
			in.replaceExport("timers/promises", name, in.newPromisified(name))
		}
	}
}

// isCalledByBuiltin reports whether the caller is a built-in module. Node's built-in modules use real timers even under
// fake timers; otherwise no stream or socket would make progress.
func (in *installation) isCalledByBuiltin() bool {
	var buffer [2]goja.StackFrame
	stack := in.vm.CaptureCallStack(len(buffer), buffer[:0])
	return len(stack) > 1 && (strings.HasPrefix(stack[1].SrcName(), "node:") || strings.HasPrefix(stack[1].SrcName(), "cloche:node/"))
}

func (in *installation) replaceProperty(target jsvalue.Property, value goja.Value) {
	previous, owned := target.GetOwnDescriptor()
	in.restores = append(in.restores, target.SaveDescriptor())
	target.Define(jsvalue.Descriptor{Value: value, Writable: true, Configurable: previous.Configurable || !owned, Enumerable: previous.Enumerable})
}

func (in *installation) replaceExport(module, name string, value goja.Value) {
	in.replaceProperty(jsvalue.NewNamedProperty(in.vm, in.host.Require(module).(*goja.Object), name), value)
}

// syncExports updates the ES module bindings of node:timers and node:timers/promises after their exports changed.
func (in *installation) syncExports() {
	if in.fakesNodeBuiltins {
		in.vm.Invoke(in.host.Require("module"), "syncBuiltinESMExports")
	}
}

func (in *installation) uninstall() {
	in.setTickMode("manual", 0)
	for _, restore := range slices.Backward(in.restores) {
		restore()
	}
	in.restores = nil
	in.syncExports()
}

// newHandle creates the subset of the clock object of @sinonjs/fake-timers that libraries use.
func (in *installation) newHandle() *goja.Object {
	handle := in.vm.NewObject()
	now := in.vm.ToValue(func(goja.FunctionCall) goja.Value { return in.vm.ToValue(in.now()) })
	ecma.Must(handle.DefineAccessorProperty("now", now, nil, goja.FLAG_TRUE, goja.FLAG_TRUE))
	in.vm.DefineMethod(handle, "tick", 1, func(call goja.FunctionCall) goja.Value {
		in.newAdvanceStepper(in.toMilliseconds(call.Argument(0))).runToCompletion()
		return in.vm.ToValue(in.now())
	})
	return handle
}

func (in *installation) setTickMode(mode string, delta int64) {
	if in.autoAdvanceTimer != nil {
		in.autoAdvanceTimer.Close()
	}
	switch mode {
	case "manual":
	case "interval":
		in.followRealTime(delta)
	case "nextAsync", "nextTimerAsync":
		in.autoAdvanceTimer = in.host.Loop.SetTimer(time.Millisecond, true, func() {
			if in.asyncRuns == 0 {
				in.runNextTimer()
			}
		})
	default:
		panic(in.vm.NewError("Error", "", "Invalid tick mode: %s", mode))
	}
}

// followRealTime advances the clock with real time, in steps of delta milliseconds. delta defaults to 20.
func (in *installation) followRealTime(delta int64) {
	delta = cmp.Or(max(delta, 0), 20)
	in.autoAdvanceTimer = in.host.Loop.SetTimer(time.Duration(delta)*time.Millisecond, true, func() { in.newAdvanceStepper(float64(delta)).runToCompletion() })
}
