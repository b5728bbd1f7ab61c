package timers

import (
	"embed"
	"math/big"
	"strings"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/builtins"
	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/internal/engine"
	"github.com/cloche/cloche/jestcompat/internal/jsvalue"
)

//go:embed js
var scriptFiles embed.FS

var scripts = engine.NewLibrary("cloche:timers", scriptFiles)

// callHelper calls the function that js/fakes.js exports as name.
func (in *installation) callHelper(name string, arguments ...goja.Value) goja.Value {
	return in.vm.Invoke(scripts.Load(in.vm, "js/fakes.js", engine.Imports{}), name, arguments...)
}

// findFakeFunction returns the fake implementation of the function called name, or nil if there is none.
func (in *installation) findFakeFunction(name string) ecma.Native {
	for _, k := range []timerKind{immediate, timeout, interval, animationFrame, idleCallback} {
		switch name {
		case k.setName:
			return func(call goja.FunctionCall) goja.Value { return in.setTimer(k, call) }
		case k.clearName:
			return func(call goja.FunctionCall) goja.Value { return in.clearTimer(k, call.Argument(0)) }
		}
	}
	switch name {
	case "nextTick":
		return func(call goja.FunctionCall) goja.Value { return in.addTick(in.bindCallback(call, 1)) }
	case "queueMicrotask":
		return func(call goja.FunctionCall) goja.Value { return in.addTick(in.bindCallback(call, len(call.Arguments))) }
	case "hrtime":
		return in.hrtime
	}
	return nil
}

// bindCallback returns a function that calls the first argument of call with the arguments starting at index from.
func (in *installation) bindCallback(call goja.FunctionCall, from int) func() {
	function := call.Argument(0)
	if goja.IsUndefined(function) {
		panic(in.vm.NewError("Error", "", "Callback must be provided to timer calls"))
	}
	if !ecma.IsCallable(function) {
		panic(in.vm.NewTypeError("[ERR_INVALID_CALLBACK]: Callback must be a function. Received %s", in.vm.Describe(function)))
	}
	arguments := builtins.CloneArguments(call, from)
	return func() { in.vm.Call(function, goja.Null(), arguments...) }
}

func (in *installation) addTick(callback func()) goja.Value {
	in.ticks = append(in.ticks, callback)
	if in.legacy && !in.disposed {
		in.host.Loop.NextTick(in.runTicks)
	}
	return goja.Undefined()
}

func (in *installation) setTimer(k timerKind, call goja.FunctionCall) goja.Value {
	in.lastID++
	t := &timer{kind: k, id: in.lastID, callback: in.bindCallback(call, 2)}
	function := call.Argument(0)
	switch k {
	case immediate:
		t.callback = in.bindCallback(call, 1)
		if in.legacy {
			in.host.Loop.SetImmediate(func() {
				if !in.disposed {
					in.fireTimer(t)
				}
			})
		}
	case animationFrame:
		t.delay = in.timeUntilFrame()
		t.callback = func() { in.vm.Call(function, goja.Null(), in.vm.ToValue(in.uptime())) }
	case idleCallback:
		t.delay = toDelay(ecma.Get(call.Argument(1), "timeout"))
		t.callback = func() {
			in.vm.Call(function, goja.Null(), in.callHelper("createIdleDeadline", in.vm.ToValue(in.pendingCount() > 0)))
		}
	default:
		t.delay = toDelay(call.Argument(1))
	}
	in.scheduleTimer(t)
	if in.NumericIDs || k == animationFrame || k == idleCallback {
		return in.vm.ToValue(t.id)
	}
	return in.callHelper("createTimeout", in.vm.ToValue(t.id), in.vm.ToValue(func(goja.FunctionCall) goja.Value {
		in.scheduleTimer(t)
		return goja.Undefined()
	}))
}

// clearsRealTimer reports whether name is a clear function and handle is a real timer, set before the fakes were installed.
func (in *installation) clearsRealTimer(name string, handle goja.Value) bool {
	return (strings.HasPrefix(name, "clear") || strings.HasPrefix(name, "cancel")) && handle.ToBoolean() && handle.ToInteger() < firstID
}

func (in *installation) clearTimer(k timerKind, handle goja.Value) goja.Value {
	if t := in.timers[handle.ToInteger()]; t != nil {
		isInterchangeable := func(k timerKind) bool { return k == timeout || k == interval }
		if t.kind != k && (!isInterchangeable(t.kind) || !isInterchangeable(k)) {
			panic(in.vm.NewError("Error", "", "Cannot clear timer: timer created with %s() but cleared with %s()", t.kind.setName, k.clearName))
		}
		in.cancelTimer(t)
	}
	return goja.Undefined()
}

func (in *installation) runImmediates() {
	for count := 0; in.queue.Len() > 0 && in.queue.First().kind == immediate; count++ {
		if count > in.loopLimit {
			panic(in.newLoopLimitError())
		}
		in.fireTimer(in.queue.First())
	}
}

func (in *installation) hrtime(call goja.FunctionCall) goja.Value {
	const second = int64(1e9)
	since := call.Argument(0)
	total := in.elapsed*1e6 + in.nanoseconds - ecma.Get(since, "0").ToInteger()*second - ecma.Get(since, "1").ToInteger()
	return in.vm.NewArray(total/second, total%second)
}

// addStaticMembers defines on function the properties that the real function called name has.
func (in *installation) addStaticMembers(name string, function *goja.Object) {
	switch name {
	case "hrtime":
		in.vm.DefineMethod(function, "bigint", 0, func(goja.FunctionCall) goja.Value {
			return in.vm.ToValue(big.NewInt(in.elapsed*1e6 + in.nanoseconds))
		})
	case "setTimeout", "setImmediate":
		jsvalue.NewProperty(in.vm, function, builtins.PromisifySymbol(in.vm)).Set(in.newPromisified(name))
	}
}

// newPromisified returns the fake of the function that node:timers/promises exports as name.
func (in *installation) newPromisified(name string) goja.Value {
	return in.callHelper(name, in.vm.ToValue(in.findFakeFunction(name)), in.vm.ToValue(in.findFakeFunction(strings.Replace(name, "set", "clear", 1))))
}

func (in *installation) newDateClass() goja.Value {
	return in.callHelper("createDateClass", in.vm.Intrinsic("Date"), in.handle)
}

func (in *installation) newPerformance() goja.Value {
	now := in.vm.NewFunction("now", 0, func(goja.FunctionCall) goja.Value { return in.vm.ToValue(in.uptime()) })
	return in.callHelper("createPerformance", now, in.vm.ToValue(in.start))
}
