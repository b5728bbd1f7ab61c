package records

import (
	"fmt"
	"slices"

	"github.com/cloche/cloche/internal/compile"
	"github.com/cloche/cloche/internal/spelling"
)

// resolution is the result of a search for an export. The zero value means that there is no such export.
type resolution struct {
	binding   *Binding
	ambiguous bool
	// undecided means that a module on the path must be evaluated before its exports are known.
	undecided bool
}

// resolveSet holds the names for which one search has visited a module, so that the search terminates in a cycle.
type resolveSet struct {
	searchID int
	names    []string
}

// addName records a visit for name, and reports whether it is the first in this search.
func (s *resolveSet) addName(searchID int, name string) bool {
	if s.searchID != searchID {
		s.searchID = searchID
		s.names = s.names[:0]
	}
	if slices.Contains(s.names, name) {
		return false
	}
	s.names = append(s.names, name)
	return true
}

// resolveExport gives a lenient module its own binding for each name that it re-exports, as transpiled
// code has. Rebinding that does not affect the other importers of the original module.
func (t *sourceText) resolveExport(name string, searchID int) resolution {
	if binding := t.reexportBindings[name]; binding != nil {
		return resolution{binding: binding}
	}
	found := t.resolveOrigin(name, searchID)
	if !t.options.Lenient || found.binding == nil {
		return found
	}
	if index, isDeclared := t.compiled.ExportIndex[name]; isDeclared && t.compiled.Exports[index].Local >= 0 {
		return found
	}
	if t.reexportBindings == nil {
		t.reexportBindings = map[string]*Binding{}
	}
	t.reexportBindings[name] = &Binding{get: found.binding.Value}
	return resolution{binding: t.reexportBindings[name]}
}

// https://tc39.es/ecma262/#sec-resolveexport
func (t *sourceText) resolveOrigin(name string, searchID int) resolution {
	index, isDeclared := t.compiled.ExportIndex[name]
	switch {
	case isDeclared && t.compiled.Exports[index].Local >= 0:
		return resolution{binding: &t.locals[t.compiled.Exports[index].Local]}
	case !isDeclared && (name == "default" || len(t.compiled.StarExports) == 0):
		return resolution{}
	}
	isFirstVisit := t.resolveSet.addName(searchID, name)
	if !isFirstVisit {
		return resolution{}
	}
	if isDeclared {
		return t.resolveImport(t.compiled.Exports[index].Import, searchID)
	}
	var found resolution
	for _, request := range t.listStarCandidates(name) {
		candidate := resolution{undecided: true}
		switch module := t.requested[request]; {
		case module == nil:
		case module.isMissingExport(name):
			continue
		default:
			candidate = module.record.resolveExport(name, searchID)
		}
		switch {
		case candidate.binding != nil && t.options.Lenient, candidate.ambiguous:
			return candidate
		case candidate.binding == nil:
			found.undecided = found.undecided || candidate.undecided
		case found.binding != nil && found.binding != candidate.binding:
			return resolution{ambiguous: true}
		default:
			found.binding = candidate.binding
		}
	}
	return found
}

func (t *sourceText) resolveImport(index, searchID int) resolution {
	entry := t.compiled.Imports[index]
	switch module := t.requested[entry.Request]; {
	case module == nil:
		return resolution{undecided: true}
	case entry.IsNamespace:
		return resolution{binding: module.getPhaseBinding(t.requests[entry.Request].Phase)}
	default:
		return module.record.resolveExport(entry.Name, searchID)
	}
}

// starIndex lets a search skip the modules of a large barrel file that cannot export the name.
type starIndex struct {
	// byName holds the requests of the modules whose names are all declared in their own source. others holds the rest.
	byName map[string][]int
	others []int
}

// listStarCandidates returns the indexes of the `export *` requests that may export name.
func (t *sourceText) listStarCandidates(name string) []int {
	const maxUnindexedCount = 4
	if t.stars == nil {
		if len(t.compiled.StarExports) <= maxUnindexedCount || slices.ContainsFunc(t.compiled.StarExports, func(request int) bool { return t.requested[request] == nil }) {
			return t.compiled.StarExports
		}
		t.stars = t.indexStars()
	}
	if len(t.stars.others) == 0 {
		return t.stars.byName[name]
	}
	return slices.Concat(t.stars.byName[name], t.stars.others)
}

func (t *sourceText) indexStars() *starIndex {
	index := &starIndex{byName: make(map[string][]int, len(t.compiled.StarExports))}
	for i, request := range t.compiled.StarExports {
		text, ok := t.requested[request].record.(*sourceText)
		if !ok || len(text.compiled.StarExports) > 0 {
			index.others = append(index.others, request)
			continue
		}
		for _, export := range text.compiled.Exports {
			if earlier, ok := index.byName[export.Name]; ok {
				index.byName[export.Name] = append(earlier, request)
			} else {
				index.byName[export.Name] = t.compiled.StarExports[i : i+1 : i+1]
			}
		}
	}
	return index
}

// https://tc39.es/ecma262/#sec-getexportednames
func (t *sourceText) visitExportedNames(searchID int, visit func(name string)) {
	isFirstVisit := t.resolveSet.addName(searchID, "")
	if !isFirstVisit {
		return
	}
	for _, export := range t.compiled.Exports {
		visit(export.Name)
	}
	for _, request := range t.compiled.StarExports {
		if module := t.requested[request]; module != nil {
			module.record.visitExportedNames(searchID, visit)
		}
	}
}

// ExportNames returns the names that a linked module exports.
func (m *Module) ExportNames() []string {
	names, _ := m.listExports()
	return names
}

// listExports returns the names that resolve, in declaration order, with their bindings.
func (m *Module) listExports() (names []string, bindings map[string]*Binding) {
	bindings = map[string]*Binding{}
	m.record.visitExportedNames(m.host.nextSequence(), func(name string) {
		if _, seen := bindings[name]; !seen {
			names = append(names, name)
			bindings[name] = nil
		}
	})
	names = slices.DeleteFunc(names, func(name string) bool {
		bindings[name] = m.Binding(name)
		return bindings[name] == nil
	})
	return names, bindings
}

// link resolves the imports and re-exports of a module that follows the standard.
// Undecided ones are resolved again immediately before the module runs.
func (t *sourceText) link() *Failure {
	if t.compiled.ImportPoints != nil {
		return nil
	}
	return t.checkImports(func(int) bool { return true })
}

// checkImports resolves the imports of the requests for which shouldCheck returns true. It fails for the first that does not resolve.
func (t *sourceText) checkImports(shouldCheck func(request int) bool) *Failure {
	t.hasUndecidedImports = false
	for i, entry := range t.compiled.Imports {
		if t.imports[i] != nil || !shouldCheck(entry.Request) {
			continue
		}
		found := t.resolveImport(i, t.host.nextSequence())
		t.imports[i] = found.binding
		switch {
		case found.binding != nil, t.options.Lenient:
		case found.undecided:
			t.hasUndecidedImports = true
		default:
			return t.newUnresolvedFailure(i, found)
		}
	}
	return nil
}

func (t *sourceText) newUnresolvedFailure(index int, found resolution) *Failure {
	entry := t.compiled.Imports[index]
	request := t.requests[entry.Request]
	module := t.requested[entry.Request]
	var failure *Failure
	switch {
	case found.ambiguous:
		failure = newLinkFailure("The requested module '%s' contains conflicting star exports for name '%s'", request.Specifier, entry.Name)
	case request.Phase == compile.Source:
		failure = module.checkSource(request.Specifier)
	default:
		failure = newLinkFailure("%s", module.formatMissingExport(request.Specifier, entry.Name))
	}
	failure.setPosition(t.compiled.Source, t.compiled.Source.PositionAt(entry.Offset))
	return failure
}

func newLinkFailure(format string, arguments ...any) *Failure {
	failure := NewFailure("SyntaxError", "", format, arguments...)
	failure.Phase = PhaseLink
	failure.Fault = FaultModule
	return failure
}

// formatMissingExport returns the message for an import of name, which the module does not export. It suggests the most similar export.
func (m *Module) formatMissingExport(specifier, name string) string {
	message := fmt.Sprintf("The requested module '%s' does not provide an export named '%s'", specifier, name)
	names, _ := m.listExports()
	if nearest := spelling.Nearest(name, names); nearest != "" {
		message += fmt.Sprintf(". Did you mean '%s'?", nearest)
	}
	return message
}
