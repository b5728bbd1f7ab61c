package records

import (
	"sync/atomic"

	"github.com/cloche/cloche/internal/compile"
	"github.com/cloche/cloche/internal/engine"
	"github.com/cloche/cloche/internal/loop"
)

// Linker supplies the module for a request. To supply it later, it calls
// [Request.Defer]; its result is then ignored, unless that is an error.
//
// A linker is called once for each static request of a module. A panic fails the request.
type Linker func(request *Request) (*Module, error)

// Request is a request for a module.
type Request struct {
	Specifier string
	// Attributes are the import attributes after `with`. The map is shared, and must not be modified.
	Attributes map[string]string
	Phase      compile.Phase
	// Dynamic is true for import().
	Dynamic bool
	// Referrer is the importing module. It is nil for code that is not a module, whose name is then in Script.
	Referrer *Module
	Script   string

	// A static request has an offset in source, which is converted only when needed. Any other has a position.
	source   *engine.Source
	offset   int
	position engine.Position

	host       *Host
	done       func(*Module, *Failure)
	completion *Completion
	// deferred is true once the linker has called Defer or DeferUnref.
	deferred bool
}

// Position returns the position of the request in the importer's source.
func (r *Request) Position() engine.Position {
	if r.source != nil && r.position.File == "" {
		return r.source.PositionAt(r.offset)
	}
	return r.position
}

func (r *Request) addToImportChain(failure *Failure) *Failure {
	if failure == nil {
		return nil
	}
	return failure.withImporter(r.source, r.Position())
}

func (m *Module) newRequest(index int) *Request {
	request := m.requests[index]
	return &Request{
		Specifier: request.Specifier, Attributes: request.Attributes, Phase: request.Phase, Referrer: m,
		source: m.record.(*sourceText).compiled.Source, offset: request.Offset,
	}
}

// Defer lets a [Linker] answer the request after returning. The event loop stays alive until it does.
func (r *Request) Defer() *Completion {
	if r.completion == nil {
		r.deferred = true
		r.completion = &Completion{request: r, handle: r.host.loop.OpenHandle("ModuleRequest", nil)}
	}
	return r.completion
}

// DeferUnref is [Request.Defer] for a linker that waits for JavaScript code, such as for a promise.
// It does not keep the event loop alive. answer must be called inside the VM, and takes effect
// immediately. It returns [ErrCompleted] if the request has been answered.
func (r *Request) DeferUnref() (answer func(module *Module, err error) error) {
	r.deferred = true
	return r.deliverResult
}

// Completion answers a deferred request, once. It is safe for concurrent use. A request whose load has been aborted counts as answered.
type Completion struct {
	request   *Request
	handle    *loop.Handle
	completed atomic.Bool
}

// Complete supplies the module. It returns [ErrCompleted] if the request has been answered.
func (c *Completion) Complete(module *Module) error { return c.postResult(module, nil) }

// Fail fails the request with err. It returns [ErrCompleted] if the request has been answered.
func (c *Completion) Fail(err error) error { return c.postResult(nil, err) }

func (c *Completion) postResult(module *Module, err error) error {
	if c.completed.Swap(true) {
		return ErrCompleted
	}
	c.handle.Post(func() {
		c.handle.Close()
		// This cannot fail: canceling the request closes the handle, which drops this callback.
		_ = c.request.deliverResult(module, err)
	})
	return nil
}

// fetchModule calls linker with request, and calls done with the result, immediately or later.
func (h *Host) fetchModule(request *Request, linker Linker, done func(*Module, *Failure)) {
	request.host = h
	request.done = done
	if linker == nil {
		done(nil, newUsageFailure(PhaseLoad, "ERR_VM_MODULE_LINK_FAILURE", "Request for '%s' can not be resolved without a linker", request.Specifier))
		return
	}
	var module *Module
	var err error
	recovered := h.vm.Executor.CallUserCode(func() { module, err = linker(request) })
	if recovered != nil {
		err = recovered
	}
	// The errors below only mean that the linker has already answered, and that answer takes precedence.
	switch {
	case request.deferred && err == nil:
	case request.completion != nil:
		_ = request.completion.Fail(err)
	default:
		_ = request.deliverResult(module, err)
	}
}

func (r *Request) deliverResult(module *Module, err error) error {
	done := r.done
	r.done = nil
	if done == nil {
		return ErrCompleted
	}
	if err != nil {
		done(nil, r.host.newFailure(PhaseLoad, err))
	} else if failure := r.host.checkModule(module, r.Specifier); failure != nil {
		done(nil, failure)
	} else {
		done(module, nil)
	}
	return nil
}

// cancelPending fails an unanswered request with err, and rejects any later answer.
func (r *Request) cancelPending(err error) {
	if r.completion != nil {
		r.completion.completed.Store(true)
		r.completion.handle.Close()
	}
	_ = r.deliverResult(nil, err)
}

func (h *Host) checkModule(module *Module, specifier string) *Failure {
	switch {
	case module == nil:
		return NewFailure("Error", "ERR_VM_MODULE_NOT_MODULE", "Provided module for '%s' is not an instance of Module", specifier)
	case module.host != h:
		return NewFailure("Error", "ERR_VM_MODULE_DIFFERENT_CONTEXT", "Linked modules must use the same context, and '%s' does not", specifier)
	}
	return nil
}
