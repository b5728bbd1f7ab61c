package vmmodules

import (
	"github.com/cloche/cloche/internal/compile"
	"github.com/cloche/cloche/internal/records"
)

// Linker supplies the module for a request. To supply it later, it calls
// [Request.Defer]; its result is then ignored, unless that is an error.
//
// A linker is called once for each static request of a module. A panic fails the request.
type Linker func(request *Request) (*Module, error)

func (l Linker) toInternal() records.Linker {
	if l == nil {
		return nil
	}
	return func(request *records.Request) (*records.Module, error) {
		module, err := l(new(newRequest(request)))
		return module.toInternal(), err
	}
}

// ImportPhase is the phase modifier of an import.
type ImportPhase uint8

// The phases of `import`, `import defer` and `import source`.
const (
	ImportEvaluation ImportPhase = iota
	ImportDefer
	ImportSource
)

// Request is a request for a module.
type Request struct {
	Specifier string
	// Attributes are the import attributes after `with`. The map is shared, and must not be modified.
	Attributes map[string]string
	Phase      ImportPhase
	// Dynamic is true for import().
	Dynamic bool
	// Referrer is the importing module. It is nil for code that is not a module, whose name is then in Script.
	Referrer *Module
	Script   string

	// pending is the request that a linker must answer.
	pending *records.Request
}

func newRequest(request *records.Request) Request {
	return Request{
		Specifier:  request.Specifier,
		Attributes: request.Attributes,
		Phase:      ImportPhase(request.Phase),
		Dynamic:    request.Dynamic,
		Referrer:   (*Module)(request.Referrer),
		Script:     request.Script,
		pending:    request,
	}
}

func (r *Request) toInternal() records.Request {
	return records.Request{
		Specifier:  r.Specifier,
		Attributes: r.Attributes,
		Phase:      compile.Phase(r.Phase),
		Dynamic:    r.Dynamic,
		Referrer:   r.Referrer.toInternal(),
		Script:     r.Script,
	}
}

// Defer lets the [Linker] that received the request answer it after returning.
// The event loop stays alive until it does.
func (r *Request) Defer() *Completion { return (*Completion)(r.pending.Defer()) }

// Completion answers a deferred request, once. It is safe for concurrent use.
// A request whose load has been aborted counts as answered.
type Completion records.Completion

// Complete supplies the module. It returns [ErrCompleted] if the request has been answered.
func (c *Completion) Complete(module *Module) error {
	return (*records.Completion)(c).Complete(module.toInternal())
}

// Fail fails the request with err. It returns [ErrCompleted] if the request has been answered.
func (c *Completion) Fail(err error) error { return (*records.Completion)(c).Fail(err) }
