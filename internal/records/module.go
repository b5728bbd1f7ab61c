package records

import (
	"context"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/compile"
)

// Status is a module's stage in its life cycle.
type Status uint8

// The statuses, in order. Package vmmodules declares the same values.
const (
	Unlinked Status = iota
	Linking
	Linked
	Evaluating
	EvaluatingAsync
	Evaluated
	Errored
)

func (s Status) String() string {
	return [...]string{"unlinked", "linking", "linked", "evaluating", "evaluating-async", "evaluated", "errored"}[s]
}

// Options configure a module of any kind. The zero value is valid.
type Options struct {
	// Identifier names the module in errors and stack traces.
	Identifier string
	// LineOffset and ColumnOffset shift the positions of a source text.
	LineOffset, ColumnOffset int
	// ImportDynamically and InitializeImportMeta override the fields of the same names in [HostOptions].
	ImportDynamically    Linker
	InitializeImportMeta func(meta *goja.Object, module *Module)
	// Source is the value that `import source` binds. If it is nil, such an import fails to link.
	Source goja.Value
	// HostDefined is the linker's own data about the module. It is also the owner of the module's [engine.Scope].
	HostDefined any

	// Lenient deviates from the standard as transpilers do: a missing or uninitialized
	// import is undefined, and fails only where using undefined would.
	Lenient bool
	// WritableNamespace makes a write to the namespace rebind the export.
	WritableNamespace bool
	// ExportsObject makes the writable namespace also the value of require, as in a module that was compiled to CommonJS.
	ExportsObject bool
	// WritableImports makes an assignment to an import write to the namespace of the exporting module, as in TypeScript's CommonJS output.
	WritableImports bool
	// GetCommonJSVariable returns require, module or another CommonJS variable, for a module that was compiled to use them.
	GetCommonJSVariable func(name string) goja.Value
}

// Module is a module record: an instance of a source text, or a module whose code is Go.
type Module struct {
	host    *Host
	options Options
	record  record
	status  Status
	err     *Failure

	requests []compile.Request
	// requested holds the module for each request, or nil until it has been fetched.
	requested []*Module
	loadState
	evaluationState
	namespaceState

	// These bindings hold the module's namespaces, its source object and the value of require. Each is created on first use.
	namespace, deferredNamespace, source, requireValue *Binding
}

// record is the behavior that differs between the kinds of module. A searchID
// identifies one search of the graph, so that it can detect cycles.
type record interface {
	// visitExportedNames calls visit with each name that the module may export, possibly more than once.
	visitExportedNames(searchID int, visit func(name string))
	resolveExport(name string, searchID int) resolution
	// link checks the module's imports. It runs no JavaScript code, and may be called again.
	link() *Failure
	// initialize creates the module's variables, so that its functions can be called.
	initialize()
	// execute runs the module's code, and calls [Module.finishExecution] immediately or later.
	execute()
	// describeAwait returns a description of what a suspended module awaits, and sets the position of failure to it.
	describeAwait(failure *Failure) string
}

// Identifier returns [Options.Identifier].
func (m *Module) Identifier() string { return m.options.Identifier }

// HostDefined returns [Options.HostDefined].
func (m *Module) HostDefined() any { return m.options.HostDefined }

// Status returns the module's current status.
func (m *Module) Status() Status {
	if m.status == Unlinked && m.activeLoadCount > 0 {
		return Linking
	}
	return m.status
}

// Err returns the error of an Errored module, which is the same on every call, and otherwise nil.
func (m *Module) Err() error { return m.host.ToError(m.err) }

// Requests returns the module's static imports, without duplicates, in source order.
func (m *Module) Requests() []Request {
	requests := make([]Request, len(m.requests))
	for i := range requests {
		requests[i] = *m.newRequest(i)
	}
	return requests
}

// HasTopLevelAwait reports whether the module's own code has a top-level await.
func (m *Module) HasTopLevelAwait() bool {
	text, ok := m.record.(*sourceText)
	return ok && text.compiled.HasTopLevelAwait
}

// HasAsyncGraph reports whether the module or any loaded module in its graph has a top-level await.
func (m *Module) HasAsyncGraph() bool {
	return m.searchGraph(func(module *Module) (found, descend bool) { return module.HasTopLevelAwait(), true })
}

// searchGraph calls visit for the module and its dependencies, depth first and once each, until it
// returns found. It skips the dependencies of a module for which descend is false.
func (m *Module) searchGraph(visit func(*Module) (found, descend bool)) bool {
	seen := map[*Module]bool{}
	var walk func(*Module) bool
	walk = func(module *Module) bool {
		if module == nil || seen[module] {
			return false
		}
		seen[module] = true
		found, descend := visit(module)
		for i := 0; descend && !found && i < len(module.requested); i++ {
			found = module.requests[i].Phase != compile.Source && walk(module.requested[i])
		}
		for i := 0; descend && !found && i < len(module.awaited); i++ {
			found = walk(module.awaited[i])
		}
		return found
	}
	return walk(m)
}

// Link loads the module's whole graph through linker, and then links it. It does nothing if
// the module is already linked. After a failure it may be called again.
func (m *Module) Link(ctx context.Context, linker Linker) (err error) {
	pending := &pendingRequests{linker: linker}
	defer func() { pending.cancelIfAborted(m.host, err) }()
	return m.host.runUntilDone(ctx, PhaseLoad, func() *Module { return nil }, func(done func(*Failure)) {
		m.load(pending.wrapLinker(), func(failure *Failure) {
			if failure == nil {
				failure = m.instantiate()
			}
			done(failure)
		})
	})
}

// Evaluate runs a linked module after the modules that it imports, and waits for their top-level awaits. If ctx ends
// first, or an await can never settle, the unfinished modules of the graph fail with that error.
func (m *Module) Evaluate(ctx context.Context) error {
	return m.host.runUntilDone(ctx, PhaseEvaluate, func() *Module { return m }, m.startEvaluation)
}

// Start is [Module.Evaluate] without waiting. It calls done once, before it returns unless the graph has a top-level await.
func (m *Module) Start(done func(error)) {
	m.startEvaluation(func(failure *Failure) { done(m.host.ToError(failure)) })
}

func (m *Module) startEvaluation(done func(*Failure)) {
	if m.status < Linked || m.status == Evaluating {
		done(newUsageFailure(PhaseEvaluate, "ERR_VM_MODULE_STATUS", "Cannot evaluate %s while it is %s", m.Identifier(), m.Status()))
		return
	}
	m.evaluate(done)
}

// Namespace returns the module's namespace object, or nil until the module is linked.
func (m *Module) Namespace() *goja.Object {
	if m.status < Linked {
		return nil
	}
	namespace, _ := m.getPhaseBinding(compile.Evaluation).Value().(*goja.Object)
	return namespace
}

// Binding returns the binding of an export, or nil if the name is not exported or is ambiguous.
func (m *Module) Binding(name string) *Binding {
	return m.record.resolveExport(name, m.host.nextSequence()).binding
}

// Export returns the current value of an export. Unlike the other methods that take no context, it may be called outside the VM.
func (m *Module) Export(name string) (value goja.Value, err error) {
	binding := m.Binding(name)
	if binding == nil {
		return nil, m.host.ToError(newUsageFailure(PhaseLink, "", "%s", m.formatMissingExport(m.Identifier(), name)))
	}
	err = m.host.Run(context.Background(), func() { value = m.host.checkInitialized(binding.Value(), name) }, func() bool { return true })
	return value, err
}
