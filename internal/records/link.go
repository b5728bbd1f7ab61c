package records

import (
	"slices"
	"time"

	"github.com/cloche/cloche/internal/compile"
)

// Instantiate links a graph whose requests have all been loaded. If an import
// does not resolve, every module of the graph stays unlinked.
func (m *Module) Instantiate() error {
	return m.host.ToError(m.instantiate())
}

// https://tc39.es/ecma262/#sec-moduledeclarationlinking
func (m *Module) instantiate() *Failure {
	if m.status != Unlinked {
		return nil
	}
	var modules []*Module
	failure := m.collectUnlinked(&modules)
	times := m.host.newLinkTimes(len(modules))
	failedIndex := -1
	for i := 0; i < len(modules) && failure == nil; i++ {
		times.measurePass(i, func() { failure = modules[i].record.link() })
		if failure != nil {
			failure = m.addShortestImportChain(modules[i], failure)
			failedIndex = i
		}
	}
	for _, module := range modules {
		module.status = Unlinked
	}
	if failedIndex >= 0 {
		times.notifyObservers(failedIndex, modules[failedIndex], failure)
	}
	if failure != nil {
		return failure
	}
	for i, module := range modules {
		times.measurePass(i, module.record.initialize)
		module.status = Linked
	}
	for i := range times {
		times.notifyObservers(i, modules[i], nil)
	}
	return nil
}

// linkTimes holds the time that each module of a graph took to link. It is nil unless an observer has AfterLink.
type linkTimes []struct {
	start    time.Time
	duration time.Duration
}

func (h *Host) newLinkTimes(moduleCount int) linkTimes {
	if !slices.ContainsFunc(h.observers, func(observer *Observer) bool { return observer.AfterLink != nil }) {
		return nil
	}
	return make(linkTimes, moduleCount)
}

func (t linkTimes) measurePass(index int, work func()) {
	if t == nil {
		work()
		return
	}
	t[index].start = time.Now()
	work()
	t[index].duration += time.Since(t[index].start)
}

func (t linkTimes) notifyObservers(index int, module *Module, failure *Failure) {
	for _, observer := range module.host.observers {
		if observer.AfterLink != nil {
			observer.AfterLink(module, t[index].start, t[index].duration, module.host.ToError(failure))
		}
	}
}

// collectUnlinked appends the unlinked modules of the graph to modules, dependencies first, and marks them Linking.
func (m *Module) collectUnlinked(modules *[]*Module) *Failure {
	m.status = Linking
	defer func() { *modules = append(*modules, m) }()
	for i, dependency := range m.dependencies() {
		var failure *Failure
		if dependency == nil {
			failure = newUsageFailure(PhaseLink, "ERR_VM_MODULE_LINK_FAILURE", "Request for '%s' has not been loaded", m.requests[i].Specifier)
		} else if dependency.status == Unlinked && m.requests[i].Phase != compile.Source {
			failure = dependency.collectUnlinked(modules)
		}
		if failure != nil {
			return m.newRequest(i).addToImportChain(failure)
		}
	}
	return nil
}

// addShortestImportChain returns the failure of the module failed with the shortest chain of imports from m to that module.
func (m *Module) addShortestImportChain(failed *Module, failure *Failure) *Failure {
	importers := map[*Module]edge{m: {}}
	for queue := []*Module{m}; len(queue) > 0; queue = queue[1:] {
		for i, dependency := range queue[0].requested {
			if _, seen := importers[dependency]; !seen && dependency != nil {
				importers[dependency] = edge{queue[0], i}
				queue = append(queue, dependency)
			}
		}
	}
	return addImportChain(failure, importers[failed], importers)
}
