package instrument

import (
	"fmt"
	"slices"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/internal/engine"
)

// Callbacks observe the calls of a wrapped function. Each may be nil.
//
// A call completes when the function returns or throws, or, if it returns a promise, when that settles.
// The caller receives the same promise, and a rejection that it ignores is still unhandled.
// Other thenables count as ordinary results, because calling their then method may have side effects.
//
// If a callback throws or panics, the failure is reported and the call continues.
// The callbacks are not invoked for calls of the function that they make themselves.
type Callbacks struct {
	// Start is called before the function. An async context that it sets applies to the call, and to all work that the call starts.
	Start func(call *Call)
	// Error is called before End if the call has failed.
	Error func(call *Call)
	// End is called once when the call completes.
	End func(call *Call)

	// Callback, if not nil, is the index of a Node-style callback among the arguments; a negative index counts
	// from the end. A call with a function at that index completes when that function is called.
	Callback *int
	// Channel, if not empty, names a tracing channel of node:diagnostics_channel on which calls are published.
	Channel string
}

// Call is one call of a wrapped function.
type Call struct {
	Module *Module
	// Path is the argument of [Module.Wrap].
	Path string
	// This is undefined for a constructor call.
	This goja.Value
	// Arguments may be changed by Start.
	Arguments []goja.Value
	// On completion, either Result or Thrown is set. Thrown is the exception, the rejection reason or the callback's error argument.
	Result, Thrown goja.Value
	// Data is reserved for the callbacks, for example to pass a span from Start to End.
	Data any

	// callerContext is the async context in which the call was made.
	callerContext any
	// hasOwnContext is set if Start has changed the async context.
	hasOwnContext bool
	isComplete    bool
	// channel is nil unless the tracing channel had subscribers when the call started.
	channel  *tracingChannel
	jsObject *goja.Object
}

// Err returns Thrown as a Go error, or nil if the call has not failed.
func (c *Call) Err() error {
	if c.Thrown == nil {
		return nil
	}
	return c.Module.instrumenter.host.NewThrown(c.Thrown)
}

// wrapper is the layer that [Module.Wrap] adds to a slot.
type wrapper struct {
	Callbacks
	module  *Module
	vm      *engine.VM
	path    string
	channel *tracingChannel
	// proxy is the cached wrapper for wrapped, the last value that was read from the layer below.
	wrapped, proxy goja.Value
	// isInCallback is set while a callback runs, and hasFailed once any has failed.
	isInCallback, hasFailed bool
}

func (m *Module) newWrapper(path string, callbacks Callbacks) *wrapper {
	w := &wrapper{Callbacks: callbacks, module: m, vm: m.instrumenter.host.VM, path: path}
	if callbacks.Channel != "" {
		w.channel = newTracingChannel(m.instrumenter.host, callbacks.Channel)
	}
	return w
}

// getValue is the getter that is bound to the slot.
func (w *wrapper) getValue(below func() goja.Value) goja.Value {
	value := below()
	function, ok := value.(*goja.Object)
	if !ok || w.module.isUndone {
		return value
	}
	if value != w.wrapped {
		w.wrapped = value
		w.proxy = value
		if ecma.IsCallable(value) {
			w.proxy = w.module.instrumenter.newProxy(w.module.toHookValue(function).(*goja.Object), w.interceptCall)
		}
	}
	return w.proxy
}

// interceptCall handles a call of the proxy.
func (w *wrapper) interceptCall(invoked invocation) goja.Value {
	if w.isInCallback || w.module.isUndone {
		return invoked.invoke(w.vm)
	}
	call := &Call{Module: w.module, Path: w.path, This: invoked.this, Arguments: slices.Clone(invoked.arguments)}
	call.callerContext = w.vm.AsyncContext.Current()
	w.runCallback("start", w.Start, call)
	call.hasOwnContext = w.vm.AsyncContext.Current() != call.callerContext
	if call.hasOwnContext {
		defer w.vm.AsyncContext.Set(call.callerContext)
	}
	if w.channel != nil && w.channel.hasSubscribers() {
		call.channel = w.channel
		return w.channel.runStores("start", call, func() goja.Value {
			call.readArguments()
			return w.invokeFunction(call, invoked)
		})
	}
	return w.invokeFunction(call, invoked)
}

// invokeFunction calls the wrapped function, and completes call when that returns, throws, settles or calls its Node-style callback.
func (w *wrapper) invokeFunction(call *Call, invoked invocation) (result goja.Value) {
	invoked.arguments = call.Arguments
	hasCallback := w.interceptCallback(call, &invoked)
	thrown := w.vm.Catch(func() { result = invoked.invoke(w.vm) })
	returnsPromise := thrown == nil && !hasCallback && ecma.KindOf(result) == ecma.KindPromise
	switch {
	case thrown != nil:
		w.completeCall(call, thrown, false)
	case !hasCallback && !returnsPromise:
		w.completeCall(call, result, true)
	}
	call.channel.publishEvent("end", call)
	if thrown != nil {
		panic(thrown)
	}
	if returnsPromise {
		w.vm.OnSettled(result, func(outcome goja.Value, fulfilled bool) {
			w.completeCall(call, outcome, fulfilled)
			call.channel.runAsyncContinuation(call, goja.Undefined)
		})
	}
	return result
}

// interceptCallback replaces the Node-style callback among the arguments of invoked by one that completes call. It reports whether there is one.
func (w *wrapper) interceptCallback(call *Call, invoked *invocation) bool {
	if w.Callback == nil {
		return false
	}
	index := *w.Callback
	if index < 0 {
		index += len(call.Arguments)
	}
	if index < 0 || index >= len(call.Arguments) || !ecma.IsCallable(call.Arguments[index]) {
		return false
	}
	callContext := w.vm.AsyncContext.Current()
	invoked.arguments = slices.Clone(call.Arguments)
	invoked.arguments[index] = w.module.instrumenter.newProxy(call.Arguments[index].(*goja.Object), func(callback invocation) goja.Value {
		if call.isComplete {
			return callback.invoke(w.vm)
		}
		outcome := goja.FunctionCall{Arguments: callback.arguments}
		w.vm.AsyncContext.Run(callContext, func() {
			if failure := outcome.Argument(0); failure.ToBoolean() {
				w.completeCall(call, failure, false)
			} else {
				w.completeCall(call, outcome.Argument(1), true)
			}
		})
		// The callback is the caller's code, so it runs in the caller's async context.
		if call.hasOwnContext {
			defer w.vm.AsyncContext.Set(w.vm.AsyncContext.Current())
			w.vm.AsyncContext.Set(call.callerContext)
		}
		return call.channel.runAsyncContinuation(call, func() goja.Value { return callback.invoke(w.vm) })
	})
	return true
}

// completeCall records outcome as the result or the error of call, and runs the callbacks. Later calls have no effect.
func (w *wrapper) completeCall(call *Call, outcome goja.Value, succeeded bool) {
	if call.isComplete {
		return
	}
	call.isComplete = true
	if succeeded {
		call.Result = outcome
	} else {
		call.Thrown = outcome
		w.runCallback("error", w.Error, call)
		call.channel.publishEvent("error", call)
	}
	w.runCallback("end", w.End, call)
}

// runCallback calls callback, which may be nil, and reports its failure under name.
func (w *wrapper) runCallback(name string, callback func(*Call), call *Call) {
	if callback == nil {
		return
	}
	defer func(previous bool) { w.isInCallback = previous }(w.isInCallback)
	w.isInCallback = true
	err := w.vm.Executor.CallUserCode(func() { callback(call) })
	if err != nil {
		w.module.instrumenter.reportError(fmt.Errorf("the %s callback for %q of %s failed: %w", name, w.path, w.module, err), !w.hasFailed)
		w.hasFailed = true
	}
}
