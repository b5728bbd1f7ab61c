package vmmodules

import (
	"context"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/records"
)

// Status is a module's stage in its life cycle.
type Status uint8

// The statuses, in order. A module is EvaluatingAsync while its own code or that
// of a dependency is suspended at a top-level await.
const (
	Unlinked Status = iota
	Linking
	Linked
	Evaluating
	EvaluatingAsync
	Evaluated
	Errored
)

// String returns the standard's name for the status, such as "evaluating-async".
func (s Status) String() string { return records.Status(s).String() }

// Module is a module record: an instance of a source text, or a module whose code is Go.
type Module records.Module

func (m *Module) toInternal() *records.Module { return (*records.Module)(m) }

// Identifier returns [Options.Identifier].
func (m *Module) Identifier() string { return m.toInternal().Identifier() }

// Status returns the module's current status.
func (m *Module) Status() Status { return Status(m.toInternal().Status()) }

// Err returns the error of an [Errored] module, which is the same on every call, and otherwise nil.
func (m *Module) Err() error { return m.toInternal().Err() }

// Requests returns the module's static imports, without duplicates, in source order.
func (m *Module) Requests() []Request {
	internal := m.toInternal().Requests()
	requests := make([]Request, len(internal))
	for i := range internal {
		requests[i] = newRequest(&internal[i])
	}
	return requests
}

// HasTopLevelAwait reports whether the module's own code has a top-level await.
func (m *Module) HasTopLevelAwait() bool { return m.toInternal().HasTopLevelAwait() }

// HasAsyncGraph reports whether the module or any loaded module in its graph has a top-level await.
func (m *Module) HasAsyncGraph() bool { return m.toInternal().HasAsyncGraph() }

// Link loads the module's whole graph through linker, and then links it. It does
// nothing if the module is already linked. After a failure it may be called again.
func (m *Module) Link(ctx context.Context, linker Linker) error {
	return m.toInternal().Link(ctx, linker.toInternal())
}

// Load is the first half of [Module.Link], without waiting: it fetches the requests of the
// module's whole graph. It calls done once, before it returns unless linker defers a request.
func (m *Module) Load(linker Linker, done func(error)) {
	m.toInternal().Load(linker.toInternal(), done)
}

// LinkRequests supplies the modules for [Module.Requests], in the same order, without a [Linker].
func (m *Module) LinkRequests(modules ...*Module) error {
	internal := make([]*records.Module, len(modules))
	for i, module := range modules {
		internal[i] = module.toInternal()
	}
	return m.toInternal().LinkRequests(internal...)
}

// Instantiate is the second half of [Module.Link]: it links a graph whose requests have all
// been loaded. If an import does not resolve, every module of the graph stays unlinked.
func (m *Module) Instantiate() error { return m.toInternal().Instantiate() }

// Evaluate runs a linked module after the modules that it imports, and waits for their
// top-level awaits. A module runs once: later calls return the same result.
//
// If ctx ends first, or an await can never settle, the unfinished modules of the
// graph fail with that error.
func (m *Module) Evaluate(ctx context.Context) error { return m.toInternal().Evaluate(ctx) }

// Start is [Module.Evaluate] without waiting. It calls done once, before it returns
// unless the graph has a top-level await.
func (m *Module) Start(done func(error)) { m.toInternal().Start(done) }

// NewEvaluation returns a task that evaluates the module.
func (m *Module) NewEvaluation() *Task { return (*Task)(m.toInternal().NewEvaluation()) }

// Namespace returns the module's namespace object, or nil until the module is linked.
func (m *Module) Namespace() *goja.Object { return m.toInternal().Namespace() }

// Export returns the current value of an export. Unlike the other methods that take
// no context, it may be called outside [Host.Run].
func (m *Module) Export(name string) (goja.Value, error) { return m.toInternal().Export(name) }

// SetExport sets an export of a synthetic module, or of an object module with [Object.Snapshot],
// at any time. It converts value with [goja.Runtime.ToValue].
func (m *Module) SetExport(name string, value any) error {
	return m.toInternal().SetExport(name, value)
}

// Binding returns the binding of an export, or nil if the name is not exported or is ambiguous.
func (m *Module) Binding(name string) *Binding { return (*Binding)(m.toInternal().Binding(name)) }

// Binding is one exported variable, shared by all its importers, re-exports and namespaces.
type Binding records.Binding

// Rebind makes importers read the result of get, until undo is called. get runs on every read,
// and below returns the value that the read would have without this rebinding.
// Rebindings stack, and may be undone in any order. The exporting module's own code
// continues to read its variable.
func (b *Binding) Rebind(get func(below func() goja.Value) goja.Value) (undo func()) {
	return (*records.Binding)(b).Rebind(get)
}

// Task is an evaluation that can be aborted while the runtime's other work continues.
type Task records.Task

// Start starts the task, and calls done as [Module.Start] does. It must be called only once.
// If ctx ends first, the task is aborted with its cause. A deadline keeps the event loop alive.
func (t *Task) Start(ctx context.Context, done func(error)) { (*records.Task)(t).Start(ctx, done) }

// Abort stops a running task: the code of its graph, and the promise jobs that this code
// has scheduled. Its unfinished modules fail with cause.
func (t *Task) Abort(cause error) { (*records.Task)(t).Abort(cause) }
