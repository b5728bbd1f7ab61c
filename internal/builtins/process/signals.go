package process

import (
	"math"
	"os"
	"os/signal"
	"slices"
	"syscall"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/builtins"
	"github.com/cloche/cloche/internal/builtins/errs"
	"github.com/cloche/cloche/internal/loop"
)

// ReceiveSignals lets the realm's listeners for events such as 'SIGINT' handle the Go process's signals. Use it only for a realm that
// runs the main program.
func ReceiveSignals(h *builtins.Host) { getState(h).signals = map[string]*loop.Handle{} }

// watchListeners subscribes to each signal while the process object has a listener for it.
func (s *state) watchListeners(h *builtins.Host) {
	h.Invoke(s.object, "on", h.ToValue("newListener"), h.ToValue(func(call goja.FunctionCall) goja.Value {
		name := h.Describe(call.Argument(0))
		if number, ok := Signals()[name]; ok && s.signals[name] == nil {
			s.signals[name] = s.catchSignal(h, name, number)
		}
		return nil
	}))
	h.Invoke(s.object, "on", h.ToValue("removeListener"), h.ToValue(func(call goja.FunctionCall) goja.Value {
		if name := h.Describe(call.Argument(0)); s.signals[name] != nil && !s.hasListeners(h, name) {
			s.signals[name].Close()
			delete(s.signals, name)
		}
		return nil
	}))
}

// catchSignal emits the event name whenever the Go process receives the signal, until the returned handle is closed.
func (s *state) catchSignal(h *builtins.Host, name string, number syscall.Signal) *loop.Handle {
	received := make(chan os.Signal, 1)
	signal.Notify(received, number)
	handle := h.Loop.OpenHandle("SignalWrap", func() {
		signal.Stop(received)
		close(received)
	})
	handle.SetRef(false)
	go func() {
		for range received {
			handle.Post(func() { s.emitSignal(h, name, number) })
		}
	}()
	return handle
}

func (s *state) hasListeners(h *builtins.Host, name string) bool {
	return s.isEmitter && h.Invoke(s.object, "listenerCount", h.ToValue(name)).ToBoolean()
}

func (s *state) emitSignal(h *builtins.Host, name string, number syscall.Signal) {
	s.emit(h, name, h.ToValue(name), h.ToValue(int(number)))
}

// NewUnknownSignalError creates ERR_UNKNOWN_SIGNAL, for a name that is not in [Signals].
func NewUnknownSignalError(h *builtins.Host, name goja.Value) *goja.Object {
	return errs.NewCoded(h.VM, "TypeError", "ERR_UNKNOWN_SIGNAL", "Unknown signal: %s", name)
}

func kill(h *builtins.Host, call goja.FunctionCall) goja.Value {
	pid := int(errs.ValidateInteger(h.VM, call.Argument(0).ToNumber(), "pid", math.MinInt32, math.MaxInt32))
	name := call.Argument(1)
	if goja.IsUndefined(name) {
		name = h.ToValue("SIGTERM")
	}
	signalNumber, known := Signals()[name.String()]
	if goja.IsNumber(name) {
		signalNumber = syscall.Signal(name.ToInteger())
	} else if !known {
		panic(NewUnknownSignalError(h, name))
	}
	var err error
	assigned, running := lookupWorkerPID(pid)
	switch {
	case pid == os.Getpid(), running && pid == PID(h):
		signalSelf(h, signalNumber)
	case assigned && !running:
		err = syscall.ESRCH
	case assigned:
		// A worker can test another for existence with signal 0, but cannot signal it.
		if signalNumber != 0 {
			err = syscall.EPERM
		}
	case h.AllowSubprocesses:
		if pid == getParentPID() {
			pid = os.Getppid()
		}
		h.Loop.CallBlocking(func() { err = sendSignal(pid, signalNumber) })
	default:
		err = syscall.EPERM
	}
	if err != nil {
		errno := errs.ToErrno(err)
		panic(errno.NewError(h.VM, "kill", "kill "+errno.Code))
	}
	return h.ToValue(true)
}

// signalSelf delivers a signal to this realm only, because other realms share the Go process.
func signalSelf(h *builtins.Host, signalNumber syscall.Signal) {
	for name, number := range Signals() {
		if number != signalNumber {
			continue
		}
		s := getState(h)
		if s.hasListeners(h, name) {
			h.Loop.SetImmediate(func() { s.emitSignal(h, name, signalNumber) })
		} else if !slices.Contains([]string{"SIGCHLD", "SIGCONT", "SIGPIPE", "SIGURG", "SIGWINCH"}, name) {
			terminateRealm(h, signalExitCodeBase+int(signalNumber))
		}
	}
}
