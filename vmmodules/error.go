package vmmodules

import (
	"errors"
	"fmt"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/engine"
	"github.com/cloche/cloche/internal/records"
)

// Position is a location in the text that the user wrote, before any transformation.
// Lines and columns count from one, and columns count UTF-16 code units. Line 0 means unknown.
type Position struct {
	File         string
	Line, Column int
}

// String returns "file:line:column", or only the file if the line is unknown.
func (p Position) String() string { return engine.Position(p).String() }

// Phase is the phase in which a module failed.
type Phase string

// The phases, in order.
const (
	PhaseParse    Phase = "parse"
	PhaseLoad     Phase = "load"
	PhaseLink     Phase = "link"
	PhaseEvaluate Phase = "evaluate"
)

// Fault identifies the party that is responsible for an error.
type Fault string

const (
	// FaultModule is a syntax error, a missing export, an exception, or an await that never settles.
	FaultModule Fault = "module"
	// FaultLoader is an error or a panic from a [Linker], such as for a module that it cannot find.
	FaultLoader Fault = "loader"
	// FaultCaller is a call in the wrong state, or a context that ended.
	FaultCaller Fault = "caller"
)

// Causes to test for with [errors.Is]. The error of an abort matches the cause of its context.
var (
	// ErrNeverSettles means that a call waits for a promise while the event loop has no work left.
	ErrNeverSettles = records.ErrNeverSettles
	// ErrWouldBlock means that a call had to wait inside a Go function that JavaScript called, where the event loop cannot run.
	ErrWouldBlock = records.ErrWouldBlock
	// ErrCompleted means that a [Completion] was used after its request had been answered.
	ErrCompleted = records.ErrCompleted
)

// Error is the failure of a module, or of a call on one.
type Error struct {
	Phase Phase
	Fault Fault
	// Code is Node's error code, such as "ERR_MODULE_NOT_FOUND", or "".
	Code string
	// Message is the header of a stack trace, such as "TypeError: x is not a function".
	Message  string
	Position Position
	// CodeFrame shows the source lines around Position, if they are known.
	CodeFrame string
	// Stack holds the frames of an exception or an abort, innermost first, in V8's format.
	Stack []string

	// failure is nil in an Error that was created as a literal.
	failure *records.Failure
}

// Errorf returns an error for a [Linker] to fail with. JavaScript code sees it as an instance of the
// standard error class named class, such as "TypeError", with a code property unless code is empty.
func Errorf(class, code, format string, arguments ...any) *Error {
	return newError(records.NewFailure(class, code, format, arguments...))
}

// Error returns the phase, the position, the message and the causes of an exception, on one line.
func (e *Error) Error() string {
	message := e.Message
	if thrown, ok := errors.AsType[*engine.Thrown](e.Unwrap()); ok {
		message += thrown.CauseSuffix()
	}
	if e.Position.File == "" {
		return fmt.Sprintf("%s: %s", e.Phase, message)
	}
	return fmt.Sprintf("%s %s: %s", e.Phase, e.Position, message)
}

// Unwrap returns the Go error that caused the failure, or nil. Through it, [errors.Is] and [errors.As] find
// the error of a Go function that JavaScript code did not catch, threw again, or used as a cause.
func (e *Error) Unwrap() error { return e.toInternal().Cause() }

// Value returns the value that JavaScript code threw or caught, or nil if the failure never was an exception.
func (e *Error) Value() goja.Value { return e.toInternal().Value() }

// ImportChain returns the positions of the imports that led to the failing module, from its importer to the entry point.
func (e *Error) ImportChain() []Position {
	var chain []Position
	for _, position := range e.toInternal().ImportChain() {
		chain = append(chain, Position(position))
	}
	return chain
}

func (e *Error) toInternal() *records.Failure {
	if e.failure == nil {
		return records.NewFailure("Error", "", "")
	}
	return e.failure
}

// newError creates the public error for failure, and caches it there.
func newError(failure *records.Failure) *Error {
	public := &Error{
		Phase:     Phase(failure.Phase),
		Fault:     Fault(failure.Fault),
		Code:      failure.Code,
		Message:   failure.Message,
		Position:  Position(failure.Position),
		CodeFrame: failure.CodeFrame,
		Stack:     failure.Stack,
		failure:   failure,
	}
	failure.PublicError = public
	return public
}

// errorConverter implements [records.ErrorConverter].
type errorConverter struct{}

func (errorConverter) ToError(failure *records.Failure) error {
	if failure.PublicError != nil {
		return failure.PublicError
	}
	return newError(failure)
}

// FindFailure returns a copy with the error's current fields, which a linker may have changed after [Errorf].
func (errorConverter) FindFailure(err error) *records.Failure {
	public, ok := errors.AsType[*Error](err)
	if !ok {
		return nil
	}
	failure := *public.toInternal()
	failure.Phase = records.Phase(public.Phase)
	failure.Fault = records.Fault(public.Fault)
	failure.Code = public.Code
	failure.Message = public.Message
	failure.Position = engine.Position(public.Position)
	failure.CodeFrame = public.CodeFrame
	failure.Stack = public.Stack
	failure.PublicError = public
	return &failure
}
