package loader

import (
	"slices"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/internal/engine"
	"github.com/cloche/cloche/internal/records"
)

// Evictor removes entries from the registry and from every other place that refers to them.
type Evictor struct {
	vm           *engine.VM
	host         *records.Host
	cache        *Cache
	registry     *Registry
	requireCache *requireCache
	instances    *Instances
	packages     *Packages

	// lastEvicted maps the filenames of the latest eviction to their keys. Their compiled code is kept in case they are loaded again.
	lastEvicted map[string]entryKey
}

// Remove takes the entries for which matches returns true out of the registry and require.cache, so that
// the next request for each loads it again. Code that has imported one keeps its instance.
func (e *Evictor) Remove(matches func(*Entry) bool) {
	for entry := range e.registry.deleteMatching(matches) {
		e.requireCache.removeModule(entry)
		e.instances.notifyRemoved(entry)
	}
	e.packages.evictAll()
}

// Evict is like [Evictor.Remove], but also drops the resolutions of entries, and every
// reference from the loader and the engine that would prevent their garbage collection.
//
// Their compiled code is reused for the same source until the next call of Evict, which
// frees it unless the file has been loaded again.
func (e *Evictor) Evict(entries []*Entry) {
	e.detachEntries(entries)
	urls := make(map[string]bool, len(entries))
	for _, entry := range entries {
		urls[entry.URL] = true
	}
	e.cache.evictResolutions(urls)
	e.releaseEntries(entries)
}

// detachEntries takes entries out of the registry and require.cache. It leaves their edges, so that reattachEntry can undo it.
func (e *Evictor) detachEntries(entries []*Entry) {
	for _, entry := range entries {
		if !e.registry.isCurrent(entry) {
			continue
		}
		e.registry.deleteEntry(entry)
		e.cache.sources.delete(entry.Path)
		if !entry.isContent() {
			entry.detachedModule = e.requireCache.removeModule(entry)
		}
	}
}

// reattachEntry makes a detached entry the current version of its module again.
func (e *Evictor) reattachEntry(entry *Entry) {
	e.registry.restoreEntry(entry)
	if entry.detachedModule != nil {
		e.requireCache.setModule(entry, entry.detachedModule)
		entry.detachedModule = nil
	}
	if entry.compiled != nil {
		e.vm.Sources.Set(entry.filename(), entry.compiled.Source)
	}
}

// releaseReplaced is [Evictor.releaseEntries] for entries whose code should no longer run.
func (e *Evictor) releaseReplaced(entries []*Entry) {
	for _, entry := range entries {
		entry.replaced = true
	}
	e.releaseEntries(entries)
}

// releaseEntries removes the remaining references to detached entries.
func (e *Evictor) releaseEntries(entries []*Entry) {
	e.evictUnusedCode(entries)
	e.lastEvicted = make(map[string]entryKey, len(entries))
	neighbors := map[*Entry]bool{}
	for _, entry := range entries {
		entry.evicted = true
		e.lastEvicted[entry.filename()] = entry.key
		for _, neighbor := range slices.Concat(entry.imports, entry.importers) {
			neighbors[neighbor] = true
		}
		entry.imports = nil
		entry.importers = nil
		e.clearParentReferences(entry.detachedModule)
		e.packages.evictFile(entry.Path)
		e.instances.notifyRemoved(entry)
		if e.registry.main == entry {
			e.registry.main = nil
		}
	}
	for neighbor := range neighbors {
		neighbor.removeEdges((*Entry).IsEvicted)
	}
	e.host.ClearRecentFailures()
	e.vm.Scopes.ReleasePoppedFrames()
}

// evictUnusedCode frees the compiled code of the previous eviction, except for files that have
// been loaded since: those in the registry, and those in evicting, which is the current eviction.
func (e *Evictor) evictUnusedCode(evicting []*Entry) {
	for _, entry := range evicting {
		delete(e.lastEvicted, entry.filename())
	}
	unused := map[string]bool{}
	for filename, key := range e.lastEvicted {
		if e.registry.findLoaded(key) == nil {
			unused[filename] = true
			e.vm.Sources.Set(filename, nil)
		}
	}
	if len(unused) > 0 {
		e.cache.compiled.Evict(unused)
	}
}

// clearParentReferences resets the parent property of the children of a CommonJS module, which would keep it alive.
func (e *Evictor) clearParentReferences(module goja.Value) {
	children := ecma.Get(module, "children")
	if ecma.KindOf(children) != ecma.KindArray {
		return
	}
	for _, child := range e.vm.CollectIterable(children) {
		if ecma.Get(child, "parent").SameAs(module) {
			ecma.DefineHidden(child.(*goja.Object), "parent", goja.Undefined())
		}
	}
}
