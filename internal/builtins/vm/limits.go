package vm

import (
	"context"
	"math"
	"time"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/builtins"
	"github.com/cloche/cloche/internal/builtins/errs"
	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/internal/engine"
	"github.com/cloche/cloche/internal/membrane"
)

// Limits holds the timeout and signal options of a call that runs JavaScript.
type Limits struct {
	host    *builtins.Host
	timeout int64
	signal  *goja.Object
}

// ReadLimits validates options.timeout and options.signal. It throws an AbortError if the signal is already aborted.
func ReadLimits(h *builtins.Host, options goja.Value) Limits {
	l := Limits{host: h}
	if timeout := ecma.Get(options, "timeout"); !goja.IsUndefined(timeout) {
		l.timeout = errs.ValidateInteger(h.VM, timeout, "options.timeout", 1, math.MaxUint32)
	}
	signal := ecma.Get(options, "signal")
	errs.ValidateAbortSignal(h.VM, signal, "options.signal")
	l.signal, _ = signal.(*goja.Object)
	if ecma.Get(signal, "aborted").ToBoolean() {
		panic(errs.NewAbortError(h.VM, l.signal.Get("reason")))
	}
	return l
}

// IsZero reports whether neither option is set.
func (l Limits) IsZero() bool { return l.timeout == 0 && l.signal == nil }

// Watch returns a context that is canceled at the timeout, and calls abort if the signal is aborted before release is called. Each
// cause is an [*engine.Thrown] whose value is the error converted for guest.
func (l Limits) Watch(guest *engine.VM, abort func(toCause error)) (ctx context.Context, release func()) {
	h := l.host
	toCause := func(exception goja.Value) error {
		return &engine.Thrown{Value: membrane.TransferValue(exception, h.VM, guest), Message: h.Describe(exception), Code: ecma.Get(exception, "code").String()}
	}
	ctx = context.Background()
	cancel := context.CancelFunc(func() {})
	if l.timeout > 0 {
		exception := h.NewError("Error", "ERR_SCRIPT_EXECUTION_TIMEOUT", "Script execution timed out after %dms", l.timeout)
		ctx, cancel = context.WithTimeoutCause(ctx, time.Duration(l.timeout)*time.Millisecond, toCause(exception))
	}
	if l.signal == nil {
		return ctx, cancel
	}
	event := h.ToValue("abort")
	listener := h.ToValue(func(goja.FunctionCall) goja.Value {
		abort(toCause(errs.NewAbortError(h.VM, l.signal.Get("reason"))))
		return nil
	})
	h.Invoke(l.signal, "addEventListener", event, listener)
	return ctx, func() {
		cancel()
		h.Invoke(l.signal, "removeEventListener", event, listener)
	}
}
