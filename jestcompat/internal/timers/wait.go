package timers

import (
	"time"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/internal/loop"
)

// waiter polls a callback in real time. waitFor polls until the callback stops throwing. waitUntil polls until it returns
// a truthy value, and rejects if it throws.
type waiter struct {
	*Timers
	isWaitUntil bool
	callback    goja.Value
	interval    time.Duration
	message     goja.Value

	deferred *ecma.Deferred
	handles  []*loop.Handle
	// failure is the rejection reason on timeout.
	failure        goja.Value
	awaiting, done bool
}

func (t *Timers) startWaiter(method string, call goja.FunctionCall) goja.Value {
	options := call.Argument(1)
	toDuration := func(value goja.Value, fallback time.Duration) time.Duration {
		if goja.IsUndefined(value) {
			return fallback
		}
		return time.Duration(max(toDelay(value), 1)) * time.Millisecond
	}
	limit := ecma.Get(options, "timeout")
	if goja.IsNumber(options) {
		limit = options
	}
	w := &waiter{
		Timers: t, isWaitUntil: method == "waitUntil", callback: call.Argument(0), message: ecma.Get(options, "message"),
		interval: toDuration(ecma.Get(options, "interval"), 50*time.Millisecond),
		deferred: t.host.NewDeferred(), failure: t.host.NewError("Error", "", "Timed out in %s!", method),
	}
	w.poll()
	if !w.done {
		w.handles = []*loop.Handle{
			t.host.Loop.SetTimer(toDuration(limit, time.Second), false, w.reject),
			t.host.Loop.SetTimer(w.interval, true, w.poll),
		}
	}
	return w.deferred.Promise
}

func (w *waiter) poll() {
	w.Advance(w.interval)
	if w.awaiting {
		return
	}
	var result goja.Value
	switch thrown := w.host.Catch(func() { result = w.host.Call(w.callback, nil) }); {
	case thrown != nil:
		w.handleResult(thrown, false)
	case ecma.IsThenable(result):
		w.awaiting = true
		w.host.Await(result, w.handleResult)
	default:
		w.handleResult(result, true)
	}
}

// handleResult processes one outcome of the callback: its result if returned is set, and otherwise its exception.
func (w *waiter) handleResult(outcome goja.Value, returned bool) {
	w.awaiting = false
	switch {
	case w.done:
	case !returned:
		if outcome.ToBoolean() {
			w.failure = outcome
		}
		if w.isWaitUntil {
			w.reject()
		}
	case !w.isWaitUntil || outcome.ToBoolean():
		w.stop()
		w.deferred.Resolve(outcome)
	}
}

func (w *waiter) reject() {
	w.stop()
	if failure, ok := w.failure.(*goja.Object); ok && w.message.ToBoolean() {
		// Setting the message of a frozen error fails, which is ignored.
		_ = failure.Set("message", w.message.String()+": "+ecma.Get(failure, "message").String())
	}
	w.deferred.Reject(w.failure)
}

func (w *waiter) stop() {
	w.done = true
	for _, handle := range w.handles {
		handle.Close()
	}
}
