package instrument

import (
	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/builtins"
	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/internal/engine"
)

// tracingChannel wraps a TracingChannel of node:diagnostics_channel. Events are published in the order of Node's traceSync, tracePromise and traceCallback.
type tracingChannel struct {
	vm       *engine.VM
	channels goja.Value
}

func newTracingChannel(host *builtins.Host, name string) *tracingChannel {
	return &tracingChannel{host.VM, host.Invoke(host.Require("diagnostics_channel"), "tracingChannel", host.ToValue(name))}
}

func (t *tracingChannel) hasSubscribers() bool {
	return ecma.Get(t.channels, "hasSubscribers").ToBoolean()
}

// publishEvent publishes call on the channel for event. It has no effect on a nil receiver.
func (t *tracingChannel) publishEvent(event string, call *Call) {
	if t != nil {
		t.vm.Invoke(ecma.Get(t.channels, event), "publish", call.toJSObject())
	}
}

// runStores publishes call on the channel for event, and runs action with the stores that are bound to that channel.
func (t *tracingChannel) runStores(event string, call *Call, action func() goja.Value) goja.Value {
	run := t.vm.ToValue(func(goja.FunctionCall) goja.Value { return action() })
	return t.vm.Invoke(ecma.Get(t.channels, event), "runStores", call.toJSObject(), run)
}

// runAsyncContinuation runs action between the asyncStart and asyncEnd events of call. On a nil receiver it only runs action.
func (t *tracingChannel) runAsyncContinuation(call *Call, action func() goja.Value) (result goja.Value) {
	if t == nil {
		return action()
	}
	return t.runStores("asyncStart", call, func() goja.Value {
		thrown := t.vm.Catch(func() { result = action() })
		t.publishEvent("asyncEnd", call)
		if thrown != nil {
			panic(thrown)
		}
		return result
	})
}

// toJSObject returns the object that JavaScript callbacks and subscribers receive for c, updated with its result or error.
func (c *Call) toJSObject() *goja.Object {
	host := c.Module.instrumenter.host
	if c.jsObject == nil {
		c.jsObject = host.NewRecord("path", c.Path, "self", c.This, "arguments", ecma.NewArray(host.Runtime, c.Arguments),
			"moduleName", emptyToUndefined(c.Module.Name), "moduleVersion", emptyToUndefined(c.Module.Version))
	}
	if c.Thrown != nil {
		ecma.Define(c.jsObject, "error", c.Thrown)
	} else if c.Result != nil {
		ecma.Define(c.jsObject, "result", c.Result)
	}
	return c.jsObject
}

// readArguments copies the arguments back from c.jsObject, where JavaScript code may have changed them.
func (c *Call) readArguments() {
	c.Arguments = ecma.ListElements(c.jsObject.Get("arguments"))
}

// emptyToUndefined returns text, or undefined if it is empty.
func emptyToUndefined(text string) any {
	if text == "" {
		return goja.Undefined()
	}
	return text
}
