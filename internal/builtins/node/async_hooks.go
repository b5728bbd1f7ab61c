package node

import (
	"cmp"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/builtins"
	"github.com/cloche/cloche/internal/ecma"
)

// callInAsyncContext calls a function in asyncContext. The function, its receiver and its argument array are the three arguments of
// call from argumentIndex on.
func callInAsyncContext(h *builtins.Host, asyncContext any, call goja.FunctionCall, argumentIndex int) (result goja.Value) {
	h.AsyncContext.Run(asyncContext, func() {
		result = h.Call(call.Argument(argumentIndex), call.Argument(argumentIndex+1), ecma.ListElements(call.Argument(argumentIndex+2))...)
	})
	return result
}

var asyncHooksNatives = map[string]builtins.Function{
	// getStore(key, defaultValue) returns the store of key in the current context.
	"getStore": func(h *builtins.Host, call goja.FunctionCall) goja.Value {
		store, _ := builtins.AsyncValue(h.VM, call.Argument(0)).(goja.Value)
		return cmp.Or(store, call.Argument(1))
	},
	// enterWithStore(key, store) replaces the current context.
	"enterWithStore": func(h *builtins.Host, call goja.FunctionCall) goja.Value {
		h.AsyncContext.Set(builtins.WithAsyncValue(h.VM, call.Argument(0), call.Argument(1)))
		return nil
	},
	// runWithStore(key, store, fn, receiver, arguments) calls fn in a context in which key maps to store.
	"runWithStore": func(h *builtins.Host, call goja.FunctionCall) goja.Value {
		return callInAsyncContext(h, builtins.WithAsyncValue(h.VM, call.Argument(0), call.Argument(1)), call, 2)
	},
	// captureContext() returns a function (fn, receiver, arguments) that calls fn in the current context.
	"captureContext": func(h *builtins.Host, _ goja.FunctionCall) goja.Value {
		captured := h.AsyncContext.Current()
		return h.ToValue(func(call goja.FunctionCall) goja.Value { return callInAsyncContext(h, captured, call, 0) })
	},
}
