package hotreload

import (
	"slices"

	"github.com/cloche/cloche/internal/loader"
)

// updatePlan is the set of modules that an update replaces.
type updatePlan struct {
	hotContexts *hotContexts
	isStale     map[*loader.Entry]bool
	// entries lists the keys of isStale, dependencies first.
	entries []*loader.Entry
}

// newUpdatePlan returns a plan that replaces the changed entries, and the transitive importers
// of both the changed and the invalidated entries, up to the modules that accept the update.
func newUpdatePlan(contexts *hotContexts, changed, invalidated []*loader.Entry) updatePlan {
	p := updatePlan{hotContexts: contexts, isStale: map[*loader.Entry]bool{}}
	for _, entry := range changed {
		p.markStale(entry)
	}
	for _, entry := range invalidated {
		p.invalidateImporters(entry)
	}
	// The loop also visits the entries that it appends.
	for index := 0; index < len(p.entries); index++ { //nolint:intrange // The length grows.
		p.invalidateCycles(p.entries[index])
	}
	p.sortByEvaluationOrder()
	return p
}

// invalidateCycles marks the importers of entry that it also imports, directly or indirectly. An accept
// inside a cycle cannot stop an update, because one part of the cycle would keep the old state of the other.
func (p *updatePlan) invalidateCycles(entry *loader.Entry) {
	var dependencies map[*loader.Entry]bool
	for _, importer := range entry.Importers() {
		if !p.isStale[importer] && dependencies == nil {
			dependencies = findReachable([]*loader.Entry{entry})
		}
		if dependencies[importer] {
			p.markStale(importer)
		}
	}
}

// markStale adds entry to the plan, unless it has only been resolved and never loaded.
func (p *updatePlan) markStale(entry *loader.Entry) {
	if p.isStale[entry] || entry.Format == "" {
		return
	}
	p.isStale[entry] = true
	p.entries = append(p.entries, entry)
	if !p.hotContexts.acceptsSelf(entry) {
		p.invalidateImporters(entry)
	}
}

// invalidateImporters marks the importers of entry that do not accept its updates.
func (p *updatePlan) invalidateImporters(entry *loader.Entry) {
	for _, importer := range entry.Importers() {
		if !p.hotContexts.acceptsDependency(importer, entry) {
			p.markStale(importer)
		}
	}
}

// sortByEvaluationOrder sorts p.entries in post-order of the import graph.
func (p *updatePlan) sortByEvaluationOrder() {
	unsorted := p.entries
	p.entries = nil
	visited := map[*loader.Entry]bool{}
	var visitEntry func(entry *loader.Entry)
	visitEntry = func(entry *loader.Entry) {
		if visited[entry] || len(p.entries) == len(unsorted) {
			return
		}
		visited[entry] = true
		for _, imported := range entry.Imports() {
			visitEntry(imported)
		}
		if p.isStale[entry] {
			p.entries = append(p.entries, entry)
		}
	}
	for _, entry := range slices.Backward(unsorted) {
		visitEntry(entry)
	}
}

// findReachable returns the set of roots and their transitive imports.
func findReachable(roots []*loader.Entry) map[*loader.Entry]bool {
	reachable := map[*loader.Entry]bool{}
	for queue := slices.Clone(roots); len(queue) > 0; queue = queue[1:] {
		entry := queue[0]
		if !reachable[entry] {
			reachable[entry] = true
			queue = append(queue, entry.Imports()...)
		}
	}
	return reachable
}
