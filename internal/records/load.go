package records

import "github.com/cloche/cloche/internal/compile"

// loadState is a module's state in the load phase.
type loadState struct {
	// activeLoadCount counts the graph loads in progress that include the module.
	activeLoadCount int
	// inFlight holds, by the index of each deferred request, the callbacks of the other loads that wait for it.
	inFlight map[int][]func(*Module, *Failure)
	// linker is set for a sequential module, which loads its imports while it runs.
	linker Linker
}

// graphLoad is one traversal of a graph that fetches every request.
//
// https://tc39.es/ecma262/#sec-LoadRequestedModules
type graphLoad struct {
	linker       Linker
	pendingCount int
	// importers holds the edge through which the traversal reached each module, for the import chain of a failure.
	importers map[*Module]edge
	done      func(*Failure)
}

// edge is a module together with the index of a request.
type edge struct {
	module *Module
	index  int
}

// Load fetches the requests of the module's whole graph. It calls done once, before it returns unless linker defers a request.
func (m *Module) Load(linker Linker, done func(error)) {
	m.load(linker, func(failure *Failure) { done(m.host.ToError(failure)) })
}

func (m *Module) load(linker Linker, done func(*Failure)) {
	if m.status != Unlinked || m.isSequential() || len(m.requests) == 0 {
		m.retainLinker(linker)
		done(nil)
		return
	}
	load := &graphLoad{linker: linker, pendingCount: 1, importers: map[*Module]edge{}, done: done}
	returned := false
	defer func() {
		// An abort that unwinds through the linker leaves the graph unlinked.
		if !returned && load.done != nil {
			load.done = func(*Failure) {}
			load.finishLoad(nil)
		}
	}()
	load.visitModule(m, edge{})
	load.decrementPending()
	returned = true
}

func (m *Module) retainLinker(linker Linker) {
	if m.linker == nil && m.isSequential() {
		m.linker = linker
	}
}

func (l *graphLoad) visitModule(m *Module, importer edge) {
	if _, seen := l.importers[m]; seen || m.status != Unlinked {
		return
	}
	l.importers[m] = importer
	m.activeLoadCount++
	m.retainLinker(l.linker)
	for i := 0; i < len(m.dependencies()) && l.done != nil; i++ {
		l.pendingCount++
		m.fetchRequest(i, l.linker, func(dependency *Module, failure *Failure) {
			switch {
			case l.done == nil:
			case failure != nil:
				l.finishLoad(addImportChain(failure, edge{m, i}, l.importers))
			case m.requests[i].Phase != compile.Source:
				l.visitModule(dependency, edge{m, i})
			}
			l.decrementPending()
		})
	}
}

func (l *graphLoad) decrementPending() {
	l.pendingCount--
	if l.pendingCount == 0 && l.done != nil {
		l.finishLoad(nil)
	}
}

func (l *graphLoad) finishLoad(failure *Failure) {
	for module := range l.importers {
		module.activeLoadCount--
	}
	done := l.done
	l.done = nil
	done(failure)
}

// addImportChain returns failure with the chain of imports from the edge from up to the root of a traversal.
func addImportChain(failure *Failure, from edge, importers map[*Module]edge) *Failure {
	for ; from.module != nil; from = importers[from.module] {
		failure = from.module.newRequest(from.index).addToImportChain(failure)
	}
	return failure
}

// fetchRequest calls done with the module for the static request at index. Concurrent loads share one call of linker.
func (m *Module) fetchRequest(index int, linker Linker, done func(*Module, *Failure)) {
	if module := m.requested[index]; module != nil {
		done(module, nil)
		return
	}
	if waiting, ok := m.inFlight[index]; ok {
		m.inFlight[index] = append(waiting, done)
		return
	}
	request := m.newRequest(index)
	m.host.fetchModule(request, linker, func(module *Module, failure *Failure) {
		waiting := m.inFlight[index]
		delete(m.inFlight, index)
		m.requested[index] = module
		done(module, failure)
		for _, done := range waiting {
			done(module, failure)
		}
	})
	if request.done != nil {
		if m.inFlight == nil {
			m.inFlight = map[int][]func(*Module, *Failure){}
		}
		m.inFlight[index] = nil
	}
}

// LinkRequests supplies the modules for [Module.Requests], in the same order, without a [Linker].
func (m *Module) LinkRequests(modules ...*Module) error {
	return m.host.ToError(m.linkRequests(modules))
}

func (m *Module) linkRequests(modules []*Module) *Failure {
	if m.status != Unlinked {
		return newUsageFailure(PhaseLoad, "ERR_VM_MODULE_STATUS", "Cannot link the requests of %s while it is %s", m.Identifier(), m.status)
	}
	if len(modules) != len(m.requests) {
		return newUsageFailure(PhaseLoad, "ERR_MODULE_LINK_MISMATCH", "%s has %d requests, but %d modules were given", m.Identifier(), len(m.requests), len(modules))
	}
	for i, module := range modules {
		if failure := m.host.checkModule(module, m.requests[i].Specifier); failure != nil {
			return m.newRequest(i).addToImportChain(failure)
		}
	}
	copy(m.requested, modules)
	return nil
}

// isSequential reports whether the module loads and evaluates its imports one at a time, while it
// runs. The standard's algorithms treat such a module as having no dependencies.
func (m *Module) isSequential() bool {
	text, ok := m.record.(*sourceText)
	return ok && text.compiled.ImportPoints != nil
}

// dependencies returns the modules that must be loaded, linked and evaluated before this one.
func (m *Module) dependencies() []*Module {
	if m.isSequential() {
		return nil
	}
	return m.requested
}
