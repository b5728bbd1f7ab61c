package process

import (
	"math"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/builtins"
	"github.com/cloche/cloche/internal/builtins/errs"
	"github.com/cloche/cloche/internal/builtins/inspect"
	"github.com/cloche/cloche/internal/ecma"
)

// signalExitCodeBase plus a signal's number is the exit code of a process that the signal terminated.
const signalExitCodeBase = 128

// emit emits event on the process object, and reports whether it had listeners.
func (s *state) emit(h *builtins.Host, event string, arguments ...goja.Value) bool {
	return s.isEmitter && h.Invoke(s.object, "emit", append([]goja.Value{h.ToValue(event)}, arguments...)...).ToBoolean()
}

// HandleUncaughtException passes thrown to the capture callback or the 'uncaughtException' listeners, and reports whether there were
// any. An exception from a listener propagates.
func HandleUncaughtException(h *builtins.Host, thrown goja.Value) (handled bool) {
	return emitUncaughtException(h, thrown, "uncaughtException")
}

func emitUncaughtException(h *builtins.Host, thrown goja.Value, origin string) bool {
	s := getState(h)
	s.emit(h, "uncaughtExceptionMonitor", h.Stacks.Normalize(thrown), h.ToValue(origin))
	if s.captureCallback != nil {
		h.Call(s.captureCallback, nil, thrown)
		return true
	}
	return s.emit(h, "uncaughtException", thrown, h.ToValue(origin))
}

// HandleRejection passes an unhandled rejection to the 'unhandledRejection' listeners. If there are none, it handles it as an uncaught
// exception.
func HandleRejection(h *builtins.Host, reason, promise goja.Value) (handled bool) {
	return EmitUnhandledRejection(h, reason, promise) || emitUncaughtException(h, ToRejectionError(h, reason), "unhandledRejection")
}

// EmitUnhandledRejection calls the listeners for 'unhandledRejection', and reports whether there were any.
func EmitUnhandledRejection(h *builtins.Host, reason, promise goja.Value) (handled bool) {
	return getState(h).emit(h, "unhandledRejection", h.Stacks.Normalize(reason), promise)
}

// ToRejectionError returns the error that Node reports for an unhandled rejection: reason if it is an error, and otherwise
// ERR_UNHANDLED_REJECTION.
func ToRejectionError(h *builtins.Host, reason goja.Value) goja.Value {
	if object, ok := reason.(*goja.Object); ok && object.Get("stack") != nil {
		return reason
	}
	text := inspect.Format(h.VM, []goja.Value{reason})
	return errs.NewCoded(h.VM, "Error", "ERR_UNHANDLED_REJECTION", "This error originated either by throwing inside of an async function "+
		"without a catch block, or by rejecting a promise which was not handled with .catch(). The promise rejected with the reason \"%s\".", text)
}

// EmitBeforeExit emits 'beforeExit'. The listeners may schedule more work on the loop.
func EmitBeforeExit(h *builtins.Host) {
	s := getState(h)
	s.emit(h, "beforeExit", h.ToValue(s.exitCode.ToInteger()))
}

// ExitCode returns process.exitCode, or 0 if that is not set.
func ExitCode(h *builtins.Host) int { return int(getState(h).exitCode.ToInteger()) }

// EmitExit sets process.exitCode unless code is 0, emits 'exit' on the first call, and returns the final exit code.
func EmitExit(h *builtins.Host, code int) int {
	s := getState(h)
	if code != 0 {
		s.exitCode = h.ToValue(code)
	}
	if !s.exiting {
		s.exiting = true
		s.emit(h, "exit", h.ToValue(s.exitCode.ToInteger()))
	}
	return int(s.exitCode.ToInteger())
}

func (s *state) setExitCode(h *builtins.Host, code goja.Value) {
	if ecma.IsNullish(code) {
		s.exitCode = goja.Undefined()
		return
	}
	if goja.IsString(code) && code.String() != "" && !goja.IsNaN(code.ToNumber()) {
		code = code.ToNumber()
	}
	s.exitCode = h.ToValue(errs.ValidateInteger(h.VM, code, "code", math.MinInt32, math.MaxInt32))
}

func exit(h *builtins.Host, call goja.FunctionCall) goja.Value {
	if intercept := getState(h).harness.Exit; intercept != nil {
		intercept(call.Argument(0))
	}
	if code := call.Argument(0); !goja.IsUndefined(code) {
		getState(h).setExitCode(h, code)
	}
	return terminateRealm(h, EmitExit(h, 0))
}

// terminateRealm aborts the realm with an [ExitError], without emitting 'exit'.
func terminateRealm(h *builtins.Host, code int) goja.Value {
	h.Executor.Abort(h.NewExitError(code))
	return nil
}

func setCaptureCallback(h *builtins.Host, call goja.FunctionCall) goja.Value {
	switch s := getState(h); {
	case goja.IsNull(call.Argument(0)):
		s.captureCallback = nil
	case s.captureCallback != nil:
		panic(errs.NewCoded(h.VM, "Error", "ERR_UNCAUGHT_EXCEPTION_CAPTURE_ALREADY_SET",
			"`process.setupUncaughtExceptionCapture()` was called while a capture callback was already active"))
	default:
		s.captureCallback = errs.ValidateFunction(h.VM, call.Argument(0), "fn")
	}
	return nil
}
