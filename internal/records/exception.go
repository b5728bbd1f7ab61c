package records

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/internal/engine"
)

// recentFailures holds the failures that were most recently converted to exceptions. An exception that
// propagates through JavaScript code, as from one require to the next, thereby keeps its phase and import
// chain. It is a ring buffer, because a map by value would keep every failed module alive.
type recentFailures struct {
	ring  [8]*Failure
	count int
}

func (r *recentFailures) addFailure(failure *Failure) {
	r.ring[r.count%len(r.ring)] = failure
	r.count++
}

func (r *recentFailures) findByValue(value goja.Value) *Failure {
	for i := r.count - 1; i >= max(0, r.count-len(r.ring)); i-- {
		if failure := r.ring[i%len(r.ring)]; failure.Value().SameAs(value) {
			return failure
		}
	}
	return nil
}

// FindFailure returns the failure for a value that an import or a require has recently thrown, or nil.
func (h *Host) FindFailure(thrown goja.Value) *Failure {
	return h.recentFailures.findByValue(thrown)
}

// ClearRecentFailures drops the failures that [Host.FindFailure] can return, so that their modules can be collected.
func (h *Host) ClearRecentFailures() {
	h.recentFailures = recentFailures{}
}

// ToException returns the value that JavaScript code sees for err. For a *vmmodules.Error it is the same on every call.
func (h *Host) ToException(err error) goja.Value {
	return h.exceptionOf(h.newFailure(PhaseLoad, err))
}

func (h *Host) exceptionOf(failure *Failure) goja.Value {
	if failure.Value() == nil {
		*failure.value = h.newException(failure)
	}
	h.recentFailures.addFailure(failure)
	return failure.Value()
}

// RethrowAtCaller adds the position of the running code to the import chain of thrown, which
// a load such as require has thrown. It returns the value to throw.
func (h *Host) RethrowAtCaller(thrown goja.Value) goja.Value {
	position := findUserPosition(h.vm.Stacks.CurrentFrames())
	return h.exceptionOf(h.failureFromException(thrown).withImporter(h.vm.Sources.Find(position.File), position))
}

func (h *Host) newException(failure *Failure) goja.Value {
	class, message, _ := strings.Cut(failure.Message, ": ")
	exception := h.vm.NewError(class, failure.Code, "%s", message)
	if failure.Fault == FaultLoader && failure.cause != nil {
		engine.AttachGoError(exception, failure.cause)
	}
	if failure.Position.File != "" {
		ecma.DefineHidden(exception, "stack", h.vm.ToValue(failure.Message+"\n    at "+failure.Position.String()))
		position := h.vm.NewObject()
		ecma.Define(position, "file", h.vm.ToValue(failure.Position.File))
		ecma.Define(position, "line", h.vm.ToValue(failure.Position.Line))
		ecma.Define(position, "column", h.vm.ToValue(failure.Position.Column))
		ecma.DefineHidden(exception, "position", position)
		ecma.DefineHidden(exception, "codeFrame", h.vm.ToValue(failure.CodeFrame))
	}
	return exception
}

// failureFromException returns the failure for the exception value.
func (h *Host) failureFromException(value goja.Value) *Failure {
	if known := h.FindFailure(value); known != nil {
		return known
	}
	return h.newFailure(PhaseEvaluate, h.vm.NewThrown(value))
}

// newFailure converts err, which occurred in phase, to a failure. It runs no JavaScript code.
func (h *Host) newFailure(phase Phase, err error) *Failure {
	// An exception is not classified by its causes, which may be failures of another runtime.
	_, isException := err.(*engine.Thrown) //nolint:errorlint // Only the outermost error counts.
	if failure := h.errorConverter.FindFailure(err); failure != nil && !isException {
		return failure
	}
	if syntaxError, ok := errors.AsType[*engine.SyntaxError](err); ok && !isException {
		return NewParseFailure(syntaxError)
	}
	failure := NewFailure("Error", "", "%w", err)
	failure.Phase = phase
	if phase != PhaseLoad {
		failure.Fault = FaultModule
	}
	if thrown, ok := errors.AsType[*engine.Thrown](err); ok {
		if known := h.FindFailure(thrown.Value); known != nil {
			return known
		}
		failure.Message = thrown.Message
		failure.Code = thrown.Code
		*failure.value = thrown.Value
		h.setStack(failure, thrown.Frames)
		if isException {
			return failure
		}
	}
	if errors.Is(err, ErrWouldBlock) {
		failure.Fault = FaultCaller
	}
	if aborted, ok := errors.AsType[*engine.Aborted](err); ok {
		failure.Fault = FaultCaller
		failure.Code = cmp.Or(failure.Code, "ERR_SCRIPT_EXECUTION_INTERRUPTED")
		if errors.Is(err, context.DeadlineExceeded) {
			failure.Code = "ERR_SCRIPT_EXECUTION_TIMEOUT"
		}
		h.setStack(failure, aborted.Frames)
	}
	return failure
}

func (h *Host) setStack(failure *Failure, frames []engine.Frame) {
	frames = slices.Clone(frames)
	for i := range frames {
		frames[i] = frames[i].Original()
		failure.Stack = append(failure.Stack, frames[i].String())
	}
	failure.Position = findUserPosition(frames)
	failure.CodeFrame = h.vm.Sources.CodeFrame(failure.Position)
}

// findUserPosition returns the innermost position of frames that is not in a built-in module.
func findUserPosition(frames []engine.Frame) engine.Position {
	for _, frame := range frames {
		if !strings.HasPrefix(frame.File, "node:") {
			return frame.Position
		}
	}
	return engine.Position{}
}
