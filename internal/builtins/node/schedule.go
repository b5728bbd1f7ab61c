package node

import (
	"math"
	"time"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/builtins"
	"github.com/cloche/cloche/internal/builtins/process"
	"github.com/cloche/cloche/internal/loop"
)

// scheduleNatives are the exports of internal/schedule, which gives embedded JavaScript direct access to the event loop, unaffected by
// fake timers.
var scheduleNatives = map[string]builtins.Function{
	"nextTick": process.NextTick,
	// setImmediate(callback) schedules callback, and returns no timer object.
	"setImmediate": func(h *builtins.Host, call goja.FunctionCall) goja.Value {
		callback := call.Argument(0)
		h.Loop.SetImmediate(func() { h.Call(callback, nil) })
		return nil
	},
	// callAfterThreadPool(callback, ...arguments) calls callback when a request submitted now to Node's thread pool would complete.
	"callAfterThreadPool": func(h *builtins.Host, call goja.FunctionCall) goja.Value {
		callback := call.Argument(0)
		arguments := builtins.CloneArguments(call, 1)
		submitEmptyRequest(h, func() { h.Call(callback, nil, arguments...) })
		return nil
	},
	// waitForThreadPool() is callAfterThreadPool as a promise.
	"waitForThreadPool": func(h *builtins.Host, _ goja.FunctionCall) goja.Value {
		deferred := h.NewDeferred()
		submitEmptyRequest(h, func() { deferred.Resolve(nil) })
		return deferred.Promise
	},
	"createIdleTimer": newIdleTimer,
	// now() is performance.now().
	"now": func(h *builtins.Host, _ goja.FunctionCall) goja.Value {
		started := process.StartTime(h)
		return h.ToValue(float64(h.Clock.Since(started)) / float64(time.Millisecond))
	},
	// openHandle(kind) returns a loop handle for messages within the realm.
	"openHandle": func(h *builtins.Host, call goja.FunctionCall) goja.Value {
		return newHandleObject(h, h.Loop.OpenHandle(call.Argument(0).String(), nil).MarkLocal())
	},
}

func submitEmptyRequest(h *builtins.Host, callback func()) {
	h.Loop.SubmitRequest("ThreadPoolRequest", func() loop.Work {
		return func(func()) func() { return callback }
	})
}

// newIdleTimer(milliseconds, callback) returns a timer that does not keep the loop alive. Until it is closed, its refresh method
// restarts the delay, even after the timer has fired.
func newIdleTimer(h *builtins.Host, call goja.FunctionCall) goja.Value {
	delay := time.Duration(min(max(call.Argument(0).ToFloat(), 1), math.MaxUint32) * float64(time.Millisecond))
	callback := call.Argument(1)
	var timer *loop.Handle
	start := func() {
		timer = h.Loop.SetTimer(delay, false, func() { h.Call(callback, nil) })
		timer.SetRef(false)
	}
	start()
	return h.BindNatives(map[string]builtins.Function{
		"refresh": func(*builtins.Host, goja.FunctionCall) goja.Value {
			timer.Refresh()
			if timer.IsClosed() {
				start()
			}
			return nil
		},
		"close": func(*builtins.Host, goja.FunctionCall) goja.Value {
			timer.Close()
			start = func() {}
			return nil
		},
	})
}

func newHandleObject(h *builtins.Host, handle *loop.Handle) goja.Value {
	return h.BindNatives(map[string]builtins.Function{
		"close":  func(*builtins.Host, goja.FunctionCall) goja.Value { handle.Close(); return nil },
		"hasRef": func(*builtins.Host, goja.FunctionCall) goja.Value { return h.ToValue(handle.HasRef()) },
		"setRef": func(_ *builtins.Host, call goja.FunctionCall) goja.Value {
			handle.SetRef(call.Argument(0).ToBoolean())
			return nil
		},
		"post": func(_ *builtins.Host, call goja.FunctionCall) goja.Value {
			callback := call.Argument(0)
			handle.Post(func() { h.Call(callback, nil) })
			return nil
		},
	})
}
