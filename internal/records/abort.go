package records

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/cloche/cloche/internal/engine"
	"github.com/cloche/cloche/internal/loop"
)

// Abort fails the suspended modules of the graph, and their importers, with err. Their code never resumes.
func (m *Module) Abort(err error) {
	m.rejectWaitingModules(m.host.newFailure(PhaseEvaluate, err))
}

// Task is an evaluation or an import that can be aborted while the runtime's other work continues.
type Task struct {
	host *Host
	// root is nil until the module has been fetched.
	root  *Module
	start func(done func(*Failure))

	abortScope   *engine.AbortScope
	handle       *loop.Handle
	stopWatching func() bool
	done         func(error)
}

// NewEvaluation returns a task that evaluates the module.
func (m *Module) NewEvaluation() *Task {
	return &Task{host: m.host, root: m, start: m.startEvaluation}
}

// NewImport returns a task that is equivalent to [Host.Import].
func (h *Host) NewImport(request Request, linker Linker) *Task {
	t := &Task{host: h}
	t.start = func(done func(*Failure)) { h.startImport(&request, linker, &t.root, done) }
	return t
}

// Module returns the module that the task evaluates, or nil if that has not been fetched.
func (t *Task) Module() *Module { return t.root }

// Start starts the task, and calls done as [Module.Start] does. It must be called only once. If ctx ends
// first, the task is aborted with its cause. A deadline keeps the event loop alive.
func (t *Task) Start(ctx context.Context, done func(error)) {
	t.done = done
	t.abortScope = t.host.vm.Executor.NewAbortScope(t.failWithAbort)
	t.handle = t.host.loop.OpenHandle("ModuleEvaluation", nil)
	_, hasDeadline := ctx.Deadline()
	t.handle.SetRef(hasDeadline)
	t.stopWatching = context.AfterFunc(ctx, func() {
		t.abortScope.Abort(context.Cause(ctx))
		t.handle.Post(func() { t.Abort(context.Cause(ctx)) })
	})
	if ctx.Err() != nil {
		t.abortScope.Abort(context.Cause(ctx))
	}
	t.abortScope.Run(func() {
		t.start(func(failure *Failure) {
			// After an abort the scope stays active, so that it also stops the jobs that are still queued.
			if !failure.isAbort() {
				t.abortScope.Release()
			}
			t.reportResult(failure)
		})
	})
}

// Abort stops a running task: the code of its graph, and the promise jobs that this
// code has scheduled. Its unfinished modules fail with cause.
func (t *Task) Abort(cause error) {
	if t.done == nil {
		return
	}
	// If the task's own code is running, the task fails when that code has unwound.
	t.abortScope.Abort(cause)
	if t.host.vm.Executor.AbortCause() == nil {
		// The caller may be running in the VM of another vm context.
		thrown, _ := t.host.vm.Executor.CallAcrossRuntimes(func() { t.failWithAbort(&engine.Aborted{Cause: cause}) })
		if thrown != nil {
			t.host.loop.ReportUncaught(thrown)
		}
	}
}

func (t *Task) failWithAbort(aborted *engine.Aborted) {
	if t.done == nil {
		return
	}
	failure := t.host.newFailure(PhaseEvaluate, aborted)
	if t.root != nil {
		failure = t.root.failUnfinished(failure)
	}
	// Modules that the graph has imported dynamically will not resume either.
	byOrder := func(a, b *Module) int { return cmp.Compare(a.asyncOrder, b.asyncOrder) }
	for _, module := range slices.SortedFunc(maps.Keys(t.host.awaiting), byOrder) {
		if module.abortScope == t.abortScope {
			module.asyncRejected(failure)
		}
	}
	t.reportResult(failure)
}

func (t *Task) reportResult(failure *Failure) {
	if done := t.done; done != nil {
		t.done = nil
		t.stopWatching()
		t.handle.Close()
		done(t.host.ToError(failure))
	}
}

// failUnfinished fails the unfinished modules of the graph with failure, and returns the module's own failure.
func (m *Module) failUnfinished(failure *Failure) *Failure {
	if m.err.isAbortWithoutStack() && failure.Stack != nil {
		// The module failed while the abort was unwinding the stack, before the abort's position was known.
		m.err.Position = failure.Position
		m.err.CodeFrame = failure.CodeFrame
		m.err.Stack = failure.Stack
		m.err.PublicError = nil
	}
	m.rejectWaitingModules(failure)
	return cmp.Or(m.err, failure)
}

func (m *Module) rejectWaitingModules(failure *Failure) {
	var unfinished []*Module
	m.searchGraph(func(module *Module) (found, descend bool) {
		if module.status == EvaluatingAsync {
			unfinished = append(unfinished, module)
		}
		return false, module.status == EvaluatingAsync || module.status == Errored
	})
	// The deepest modules fail first, so that their importers get import chains.
	for _, module := range slices.Backward(unfinished) {
		module.abandoned = true
		module.asyncRejected(failure)
	}
}

// pendingRequests tracks the deferred requests of one call of Link or Import.
type pendingRequests struct {
	linker   Linker
	requests []*Request
	ended    bool
}

// wrapLinker returns a linker that calls the original one, and records each request that it defers.
func (p *pendingRequests) wrapLinker() Linker {
	if p.linker == nil {
		return nil
	}
	return func(request *Request) (*Module, error) {
		defer func() {
			if request.deferred && !p.ended {
				p.requests = append(p.requests, request)
			}
		}()
		return p.linker(request)
	}
}

// cancelIfAborted stops tracking. If the call's error err is an abort, it fails the deferred requests so that they can be made again.
func (p *pendingRequests) cancelIfAborted(h *Host, err error) {
	requests := p.requests
	p.requests = nil
	p.ended = true
	if len(requests) == 0 || !errors.As(err, new(*engine.Aborted)) {
		return
	}
	// The call already has an error to return.
	_ = h.vm.Executor.Enter(context.Background(), func() {
		for _, request := range requests {
			request.cancelPending(err)
		}
	})
}

// newInterruptFailure returns the failure of the modules through which an abort or a Go panic unwinds.
func (h *Host) newInterruptFailure() *Failure {
	cause := cmp.Or(h.vm.Executor.AbortCause(), errors.New("a Go panic"))
	return h.newFailure(PhaseEvaluate, &engine.Aborted{Cause: cause})
}

// resumeUnlessFailed is [Module.runAbortable], unless the module has failed.
func (m *Module) resumeUnlessFailed(run func()) {
	if m.status != Errored {
		m.runAbortable(run)
	}
}

// isStopped reports whether the module's code must not resume. Code that has started does
// resume if the module has only failed with the rest of its cycle.
func (m *Module) isStopped() bool {
	return m.abandoned || m.err.isAbort()
}

// runAbortable calls run, which continues an asynchronous module, in the module's
// abort scope. The module fails if an abort unwinds through run.
func (m *Module) runAbortable(run func()) {
	m.abortScope.Run(func() {
		returned := false
		defer func() {
			if !returned {
				m.asyncRejected(m.host.newInterruptFailure())
			}
		}()
		run()
		returned = true
	})
}
