package records

import (
	"slices"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/internal/engine"
)

// NewSyntheticModule returns a linked module that exports names, each undefined until [Module.SetExport] sets it. evaluate
// is the module's code, and may be nil. If it returns a promise, importers wait for that promise.
func NewSyntheticModule(host *Host, names []string, evaluate func(module *Module) (goja.Value, error), options Options) *Module {
	m := &Module{host: host, options: options, status: Linked}
	record := &syntheticModule{hostRecord: hostRecord{m}, names: slices.Clone(names), bindings: make(map[string]*Binding, len(names)), evaluate: evaluate}
	bindings := make([]Binding, len(names))
	for i, name := range names {
		bindings[i].value = goja.Undefined()
		record.bindings[name] = &bindings[i]
	}
	m.record = record
	return m
}

// SetExport sets an export of a synthetic module, or of an object module with
// [Object.Snapshot], at any time. It converts value with [goja.Runtime.ToValue].
func (m *Module) SetExport(name string, value any) error {
	if _, isSourceText := m.record.(*sourceText); !isSourceText && m.Binding(name) != nil {
		m.Binding(name).value = m.host.vm.ToValue(value)
		return nil
	}
	failure := NewFailure("ReferenceError", "", "Export '%s' is not defined in module %s", name, m.Identifier())
	failure.Phase = PhaseEvaluate
	failure.Fault = FaultCaller
	return m.host.ToError(failure)
}

// hostRecord is the part of [record] that modules without source text share: they have no imports, and their code is Go.
type hostRecord struct{ *Module }

func (hostRecord) link() *Failure { return nil }
func (hostRecord) initialize()    {}

func (r hostRecord) describeAwait(failure *Failure) string {
	failure.Position = engine.Position{File: r.Identifier()}
	return "The promise that creates " + r.Identifier()
}

// runCode calls code, awaits its result if shouldAwait is true, passes that to onResult, and finishes the module's execution.
func (r hostRecord) runCode(code func() (goja.Value, error), shouldAwait bool, onResult func(result goja.Value)) {
	var result goja.Value
	var err error
	recovered := r.host.vm.Executor.CallUserCode(func() { result, err = code() })
	if recovered != nil {
		err = recovered
	}
	settle := func(result goja.Value, fulfilled bool) {
		if !fulfilled {
			r.finishExecution(r.host.failureFromException(result))
			return
		}
		onResult(result)
		r.finishExecution(nil)
	}
	switch {
	case err != nil:
		r.finishExecution(r.host.newFailure(PhaseEvaluate, err))
	case shouldAwait && ecma.KindOf(result) == ecma.KindPromise:
		r.suspendOn(result, settle)
	default:
		settle(result, true)
	}
}

// syntheticModule is the record of a module whose export names are fixed at creation.
type syntheticModule struct {
	hostRecord
	names    []string
	bindings map[string]*Binding
	evaluate func(*Module) (goja.Value, error)
}

func (s *syntheticModule) visitExportedNames(_ int, visit func(name string)) {
	for _, name := range s.names {
		visit(name)
	}
}

func (s *syntheticModule) resolveExport(name string, _ int) resolution {
	return resolution{binding: s.bindings[name]}
}

func (s *syntheticModule) execute() {
	if s.evaluate == nil {
		s.finishExecution(nil)
		return
	}
	s.runCode(func() (goja.Value, error) { return s.evaluate(s.Module) }, true, func(goja.Value) {})
}
