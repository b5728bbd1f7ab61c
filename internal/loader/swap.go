package loader

import (
	"cmp"
	"maps"
	"slices"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/records"
)

// Swap replaces entries with new versions, as a transaction. Until it ends with [Swap.Commit]
// or [Swap.Rollback], the old versions are out of the registry but otherwise intact.
type Swap struct {
	resolver *resolver
	registry *Registry
	factory  *factory
	linker   *linker
	commonJS *commonJS
	evictor  *Evictor

	old map[*Entry]bool
	// These hold the state from before the swap: the newest entry's sequence number, the main entry and require.main.
	previousSequence   int
	previousMain       *Entry
	previousMainModule goja.Value
	relinking          records.Relinking
}

// Pin keeps the module versions that were current when it was created, across every
// [Swap] that it is passed to. The zero value is ready to use.
type Pin struct {
	bindings records.Pin
	entries  map[entryKey]*Entry
	// sequence is the sequence number of the newest entry before the first swap.
	sequence int
}

// addEntry records entry, unless the pin has an older version of it.
func (p *Pin) addEntry(entry *Entry, sequence int) {
	if p.entries == nil {
		p.entries = map[entryKey]*Entry{}
		p.sequence = sequence
	}
	if p.entries[entry.key] == nil {
		p.entries[entry.key] = entry
	}
}

func (s *Swap) detachOldVersions(old []*Entry, pins []*Pin) {
	s.previousSequence = s.registry.lastSequence
	s.previousMain = s.registry.Main()
	s.previousMainModule = s.commonJS.mainModule
	s.old = make(map[*Entry]bool, len(old))
	for _, entry := range old {
		s.old[entry] = true
		for _, pin := range pins {
			pin.addEntry(entry, s.previousSequence)
		}
	}
	s.evictor.detachEntries(old)
	if s.old[s.previousMain] {
		s.registry.SetMain(s.previousMain.URL)
	}
}

// Load loads the new version of old with its static imports, and returns the record that evaluates it.
func (s *Swap) Load(old *Entry) (*records.Module, error) {
	context := LoadContext{Conditions: s.resolver.importConditions, Attributes: map[string]string{}}
	if old.isContent() || old.Format == FormatJSON {
		context.Attributes["type"] = string(old.Format)
	} else if old.module == nil {
		context.Conditions = s.resolver.requireConditions
		context.Require = true
	}
	entry := s.registry.getOrCreate(old.URL, context.Attributes["type"])
	if err := s.factory.loadEntry(entry, context); err != nil {
		return nil, err
	}
	module, err := s.factory.getImportedRecord(entry, nil, context)
	if err != nil {
		return nil, err
	}
	module.Load(s.linker.linkRequest, func(loadError error) { err = loadError })
	return module, err
}

// Successor returns the new version of old, or nil if none has been loaded.
func (s *Swap) Successor(old *Entry) *Entry { return s.registry.findLoaded(old.key) }

// ListAdded returns the entries that have been created since the swap began.
func (s *Swap) ListAdded() []*Entry {
	return s.registry.Filter(func(entry *Entry) bool { return entry.sequence > s.previousSequence })
}

// Link links the modules that [Swap.Load] returned, and checks that they have
// every name that the importers which are not being replaced import.
func (s *Swap) Link(modules []*records.Module) error {
	s.relinking = records.Relinking{Replacements: map[*records.Module]*records.Module{}}
	var queue []*Entry
	for old := range s.old {
		successor := s.Successor(old)
		for _, importer := range old.importers {
			if successor == nil || s.old[importer] {
				continue
			}
			if err := s.addReplacement(old, successor, importer); err != nil {
				return err
			}
			queue = append(queue, importer)
		}
	}
	// An importer that re-exports passes the change on to its own importers.
	for visited := map[*Entry]bool{}; len(queue) > 0; queue = queue[1:] {
		entry := queue[0]
		if visited[entry] || s.old[entry] || entry.module == nil {
			continue
		}
		visited[entry] = true
		s.relinking.Importers = append(s.relinking.Importers, entry.module)
		if entry.module.Reexports() {
			queue = append(queue, entry.importers...)
		}
	}
	return s.relinking.Link(modules)
}

// addReplacement maps the record through which importer sees old to the one through which it will see successor.
func (s *Swap) addReplacement(old, successor, importer *Entry) error {
	record := cmp.Or(old.module, old.views[profileOf(importer).Interop])
	if record == nil {
		return nil
	}
	context := LoadContext{}
	if successor.isContent() || successor.Format == FormatJSON {
		context.Attributes = map[string]string{"type": string(successor.Format)}
	}
	replacement, err := s.factory.getImportedRecord(successor, importer, context)
	s.relinking.Replacements[record] = replacement
	return err
}

// Commit points the remaining importers at the new versions, and evicts the old ones.
// A new version inherits each import edge of its old version for which keepsImport returns true.
func (s *Swap) Commit(pins []*Pin, keepsImport func(importer, imported *Entry) bool) {
	bindingPins := make([]*records.Pin, len(pins))
	for i, pin := range pins {
		bindingPins[i] = &pin.bindings
	}
	// The relinked bindings keep this function, so it must not refer to the swap, which holds the old versions.
	s.relinking.Apply(bindingPins, s.registry.currentBindingPin)
	for old := range s.old {
		s.transferEdges(old, keepsImport)
	}
	s.evictor.releaseReplaced(slices.Collect(maps.Keys(s.old)))
}

func (r *Registry) currentBindingPin() *records.Pin {
	if pin := r.currentPin(); pin != nil {
		return &pin.bindings
	}
	return nil
}

// transferEdges copies the edges of old to its successor.
func (s *Swap) transferEdges(old *Entry, keepsImport func(importer, imported *Entry) bool) {
	successor := s.Successor(old)
	for _, importer := range old.importers {
		if successor != nil && !s.old[importer] {
			importer.addImport(successor)
		}
	}
	for _, imported := range old.imports {
		current := imported
		if s.old[imported] {
			current = s.Successor(imported)
		}
		if current != nil && keepsImport(old, imported) {
			successor.addImport(current)
		}
	}
}

// Rollback restores the old versions. It evicts their successors and discarded, which is a subset of [Swap.ListAdded].
func (s *Swap) Rollback(discarded []*Entry) {
	for old := range s.old {
		if successor := s.registry.entries[old.key]; successor != nil && !slices.Contains(discarded, successor) {
			discarded = append(discarded, successor)
		}
	}
	s.evictor.detachEntries(discarded)
	for old := range s.old {
		s.evictor.reattachEntry(old)
	}
	s.registry.main = s.previousMain
	s.commonJS.mainModule = s.previousMainModule
	s.evictor.releaseReplaced(discarded)
}

// Prune evicts entries that nothing imports any more, after [Swap.Commit].
func (s *Swap) Prune(entries []*Entry) {
	s.evictor.detachEntries(entries)
	s.evictor.releaseReplaced(entries)
}
