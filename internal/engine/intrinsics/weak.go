package intrinsics

import (
	"time"
	"weak"

	"github.com/dop251/goja"
)

// createWeakReference returns a function that returns the argument until it is collected, and then undefined.
func (r *realm) createWeakReference(call goja.FunctionCall) goja.Value {
	target := call.Argument(0)
	object, ok := target.(*goja.Object)
	if !ok {
		return r.ToValue(func(goja.FunctionCall) goja.Value { return target })
	}
	pointer := weak.Make(object)
	return r.ToValue(func(goja.FunctionCall) goja.Value {
		if object := pointer.Value(); object != nil {
			return object
		}
		return goja.Undefined()
	})
}

// sleepWithLimit blocks for the given milliseconds, up to maxMilliseconds so that an abort is not delayed.
func (r *realm) sleepWithLimit(call goja.FunctionCall) goja.Value {
	const maxMilliseconds = 10
	duration := time.Duration(min(call.Argument(0).ToFloat(), maxMilliseconds) * float64(time.Millisecond))
	r.Clock.Wait(duration, func() { time.Sleep(duration) })
	return goja.Undefined()
}
