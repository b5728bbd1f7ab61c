package records

import (
	"errors"
	"fmt"
	"slices"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/engine"
)

// Phase is the phase in which a module failed.
type Phase string

// The phases, in order. Package vmmodules declares the same values.
const (
	PhaseParse    Phase = "parse"
	PhaseLoad     Phase = "load"
	PhaseLink     Phase = "link"
	PhaseEvaluate Phase = "evaluate"
)

// Fault identifies the party that is responsible for a failure.
type Fault string

// The faults. Package vmmodules declares and documents the same values.
const (
	FaultModule Fault = "module"
	FaultLoader Fault = "loader"
	FaultCaller Fault = "caller"
)

// Causes of failures, which package vmmodules exports and documents.
var (
	ErrNeverSettles = errors.New("a promise can never settle, as the event loop has no work left")
	ErrWouldBlock   = errors.New("the call must wait for the event loop, which cannot run inside a Go function that JavaScript called")
	ErrCompleted    = errors.New("the request was already completed")
)

// Failure is the failure of a module, or of a call on one. Its exported fields are those of vmmodules.Error.
//
// It does not implement error, so that it cannot reach a user by accident: [Host.ToError] converts it to the public type.
type Failure struct {
	Phase     Phase
	Fault     Fault
	Code      string
	Message   string
	Position  engine.Position
	CodeFrame string
	Stack     []string
	// PublicError caches the result of [ErrorConverter.ToError], so that a module always returns the same error.
	PublicError error

	cause error
	chain *importLink
	// value is shared by the copies of a failure, so that JavaScript code sees one exception object.
	value *goja.Value
}

// ErrorConverter converts between a [Failure] and vmmodules.Error, which this package cannot import.
type ErrorConverter interface {
	// ToError returns the public error for failure, which is not nil.
	ToError(failure *Failure) error
	// FindFailure returns the failure of the first public error in the tree of err, or nil.
	FindFailure(err error) *Failure
}

// importLink is a node of an import chain. The list starts at the outermost importer, and importers share its tail.
type importLink struct {
	position engine.Position
	inner    *importLink
}

// Cause returns the Go error that caused the failure, or nil.
func (f *Failure) Cause() error { return f.cause }

// Value returns the value that JavaScript code threw or caught, or nil if the failure never was an exception.
func (f *Failure) Value() goja.Value { return *f.value }

// ImportChain returns the positions of the imports that led to the failing module, from its importer to the entry point.
func (f *Failure) ImportChain() []engine.Position {
	var chain []engine.Position
	for link := f.chain; link != nil; link = link.inner {
		chain = append(chain, link.position)
	}
	slices.Reverse(chain)
	return chain
}

// isAbort reports whether the failure was caused by an abort. A nil failure was not.
func (f *Failure) isAbort() bool {
	return f != nil && errors.As(f.cause, new(*engine.Aborted))
}

// isAbortWithoutStack reports whether the failure is an abort that was recorded before its stack was captured.
func (f *Failure) isAbortWithoutStack() bool {
	if f == nil || f.Stack != nil {
		return false
	}
	aborted, ok := errors.AsType[*engine.Aborted](f.cause)
	return ok && aborted.Frames == nil
}

// withImporter returns a copy of the failure for the importer whose import is at position.
// A failure that has no position of its own takes that position; any other adds it to its import chain.
func (f *Failure) withImporter(source *engine.Source, position engine.Position) *Failure {
	outer := *f
	outer.PublicError = nil
	switch {
	case f.Position.File == "" && f.chain == nil:
		outer.setPosition(source, position)
	case position.File != "":
		outer.chain = &importLink{position, f.chain}
	}
	return &outer
}

func (f *Failure) setPosition(source *engine.Source, position engine.Position) {
	f.Position = position
	if source != nil {
		f.CodeFrame = source.CodeFrame(position)
	}
}

// NewFailure returns a load failure that JavaScript code sees as an instance of
// the standard error class named class, with a code property unless code is empty.
func NewFailure(class, code, format string, arguments ...any) *Failure {
	cause := fmt.Errorf(format, arguments...)
	return &Failure{
		Phase: PhaseLoad, Fault: FaultLoader, Code: code, Message: class + ": " + cause.Error(),
		cause: errors.Unwrap(cause), value: new(goja.Value),
	}
}

// newUsageFailure returns the failure of a call that is invalid in the module's current state.
func newUsageFailure(phase Phase, code, format string, arguments ...any) *Failure {
	failure := NewFailure("Error", code, format, arguments...)
	failure.Phase = phase
	failure.Fault = FaultCaller
	return failure
}

// NewParseFailure returns the failure for a syntax error.
func NewParseFailure(syntaxError *engine.SyntaxError) *Failure {
	failure := NewFailure("SyntaxError", "", "%s", syntaxError.Message)
	failure.Phase = PhaseParse
	failure.Fault = FaultModule
	failure.Position = syntaxError.Position
	failure.CodeFrame = syntaxError.CodeFrame
	return failure
}
