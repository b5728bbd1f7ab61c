package node

import (
	"math"
	"time"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/builtins"
	"github.com/cloche/cloche/internal/builtins/errs"
	"github.com/cloche/cloche/internal/builtins/process"
	"github.com/cloche/cloche/internal/ecma"
)

var timerFunctions = []builtins.Method{
	{Name: "setTimeout", Length: 2, Call: func(h *builtins.Host, call goja.FunctionCall) goja.Value { return setTimer(h, call, false) }},
	{Name: "clearTimeout", Length: 1, Call: newClearFunction(timeoutClass)},
	{Name: "setImmediate", Length: 1, Call: setImmediate},
	{Name: "clearImmediate", Length: 1, Call: newClearFunction(immediateClass)},
	{Name: "setInterval", Length: 2, Call: func(h *builtins.Host, call goja.FunctionCall) goja.Value { return setTimer(h, call, true) }},
	{Name: "clearInterval", Length: 1, Call: newClearFunction(timeoutClass)},
}

func loadTimers(h *builtins.Host) goja.Value {
	exports := h.DefineMethods(h.NewObject(), timerFunctions)
	h.DefinePromisesGetter(exports, "timers/promises")
	promisified := builtins.PromisifySymbol(h.VM)
	for _, name := range []string{"setTimeout", "setImmediate"} {
		getter := h.ToValue(func(goja.FunctionCall) goja.Value { return ecma.Get(h.Require("timers/promises"), name) })
		ecma.Must(exports.Get(name).(*goja.Object).DefineAccessorPropertySymbol(promisified, getter, nil, goja.FLAG_FALSE, goja.FLAG_TRUE))
	}
	return exports
}

// loadTimersPromises passes the script its own timer functions, so fake timers do not affect it.
func loadTimersPromises(h *builtins.Host) goja.Value {
	return h.LoadScript(timersLibrary, "promises.js", h.DefineMethods(h.NewObject(), timerFunctions))
}

func loadQueueMicrotask(h *builtins.Host) goja.Value {
	return h.BindMethod(builtins.Method{Name: "queueMicrotask", Length: 1, Call: queueMicrotask})
}

func queueMicrotask(h *builtins.Host, call goja.FunctionCall) goja.Value {
	callback := errs.ValidateFunction(h.VM, call.Argument(0), "callback")
	h.Jobs.Enqueue(func() {
		if thrown := h.Catch(func() { h.Call(callback, nil) }); thrown != nil {
			h.Loop.ReportUncaught(thrown)
		}
	})
	return nil
}

// setTimer implements setTimeout, or setInterval if repeat is true.
func setTimer(h *builtins.Host, call goja.FunctionCall, repeat bool) goja.Value {
	t := newTimer(h, timeoutClass, call.Argument(0), builtins.CloneArguments(call, 2))
	milliseconds := call.Argument(1).ToFloat()
	if milliseconds > math.MaxInt32 {
		process.EmitWarning(h, "TimeoutOverflowWarning", "", call.Argument(1).String()+" does not fit into a 32-bit signed integer.\nTimeout duration was set to 1.")
	}
	if math.IsNaN(milliseconds) || milliseconds < 1 || milliseconds > math.MaxInt32 {
		milliseconds = 1
	}
	t.delay = time.Duration(milliseconds) * time.Millisecond
	t.repeat = repeat
	ecma.Define(t.object, "_idleTimeout", h.ToValue(milliseconds))
	t.start()
	return t.object
}

func setImmediate(h *builtins.Host, call goja.FunctionCall) goja.Value {
	t := newTimer(h, immediateClass, call.Argument(0), builtins.CloneArguments(call, 1))
	t.start()
	return t.object
}

func newClearFunction(class timerClass) builtins.Function {
	return func(h *builtins.Host, call goja.FunctionCall) goja.Value {
		if t := findTimer(h, call.Argument(0)); t != nil && t.class == class {
			t.clear()
		}
		return nil
	}
}
