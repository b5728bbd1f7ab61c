package loader

import (
	"cmp"
	"slices"

	"github.com/cloche/cloche/internal/engine"
	"github.com/cloche/cloche/vmmodules"
)

// Registry holds the current [Entry] for each URL that has been requested.
type Registry struct {
	vm    *engine.VM
	cache *Cache

	entries map[entryKey]*Entry
	maxSize int
	// lastSequence is the sequence number of the newest entry.
	lastSequence int
	main         *Entry
	// getCurrentPin is the function of [Registry.UsePins], or nil.
	getCurrentPin func() *Pin
}

// Main returns the entry of the program's main module, or nil.
func (r *Registry) Main() *Entry { return r.main }

// SetMain makes the module at url the main module, for require.main and import.meta.main. It loads nothing.
func (r *Registry) SetMain(url string) { r.main = r.getOrCreate(url, "") }

// Lookup returns the loaded module at url, or nil.
func (r *Registry) Lookup(url string) *Entry { return r.findLoaded(entryKey(url)) }

// ListLoaded returns the entries that have been loaded, sorted by URL.
func (r *Registry) ListLoaded() []*Entry {
	entries := r.Filter((*Entry).isLoaded)
	slices.SortFunc(entries, func(a, b *Entry) int { return cmp.Compare(a.URL, b.URL) })
	return entries
}

// Filter returns the entries for which matches returns true, oldest first. It includes those that failed to load.
func (r *Registry) Filter(matches func(*Entry) bool) (entries []*Entry) {
	for _, entry := range r.entries {
		if matches(entry) {
			entries = append(entries, entry)
		}
	}
	slices.SortFunc(entries, func(a, b *Entry) int { return cmp.Compare(a.sequence, b.sequence) })
	return entries
}

// UsePins sets the function that returns the pin of the running code, or nil if it has none.
// Pinned code gets the pin's versions from relinked imports, from import() and from require.
func (r *Registry) UsePins(getCurrentPin func() *Pin) { r.getCurrentPin = getCurrentPin }

func (r *Registry) currentPin() *Pin {
	if r.getCurrentPin == nil {
		return nil
	}
	return r.getCurrentPin()
}

func (r *Registry) findLoaded(key entryKey) *Entry {
	if entry := r.entries[key]; entry != nil && entry.isLoaded() {
		return entry
	}
	return nil
}

// getOrCreate returns the entry for url and typeAttribute. If there is none, it adds one that is not loaded.
func (r *Registry) getOrCreate(url, typeAttribute string) *Entry {
	key := newEntryKey(url, typeAttribute)
	if entry := r.entries[key]; entry != nil {
		return entry
	}
	r.lastSequence++
	entry := r.cache.newEntry(url)
	entry.registryState = registryState{key: key, sequence: r.lastSequence}
	r.entries[key] = entry
	return entry
}

// getPinnedOrCreate is [Registry.getOrCreate] for a request that running code makes, which may be pinned to an old version.
func (r *Registry) getPinnedOrCreate(url, typeAttribute string) *Entry {
	if pin := r.currentPin(); pin != nil {
		entry := pin.entries[newEntryKey(url, typeAttribute)]
		caller := OwnerOf(r.vm.Scopes.Caller())
		// A module that is newer than the pin gets current versions, or it would keep the old ones permanently.
		if entry != nil && (caller == nil || caller.sequence <= pin.sequence) {
			return entry
		}
	}
	return r.getOrCreate(url, typeAttribute)
}

// checkSize returns an error if the registry is too large to load url.
func (r *Registry) checkSize(url string) error {
	if len(r.entries) > r.maxSize {
		return vmmodules.Errorf("RangeError", "", "Cannot load %s: the limit is %d modules", url, r.maxSize)
	}
	return nil
}

// isCurrent reports whether entry is the current version of its module.
func (r *Registry) isCurrent(entry *Entry) bool { return r.entries[entry.key] == entry }

// deleteEntry removes entry, and leaves its edges. restoreEntry undoes that.
func (r *Registry) deleteEntry(entry *Entry)  { delete(r.entries, entry.key) }
func (r *Registry) restoreEntry(entry *Entry) { r.entries[entry.key] = entry }

// deleteMatching removes and returns the entries for which matches returns true. The other entries lose their edges to them.
func (r *Registry) deleteMatching(matches func(*Entry) bool) (deleted map[*Entry]bool) {
	deleted = map[*Entry]bool{}
	for _, entry := range r.entries {
		if matches(entry) {
			deleted[entry] = true
			r.deleteEntry(entry)
		}
	}
	isDeleted := func(entry *Entry) bool { return deleted[entry] }
	for _, entry := range r.entries {
		entry.removeEdges(isDeleted)
	}
	return deleted
}

// isolateEntries replaces the entries with those for which isShared, which may be nil, returns true, until restore is called.
func (r *Registry) isolateEntries(isShared func(*Entry) bool) (shared []*Entry, restore func()) {
	outer := r.entries
	r.entries = map[entryKey]*Entry{}
	for key, entry := range outer {
		if isShared != nil && isShared(entry) {
			r.entries[key] = entry
			shared = append(shared, entry)
		}
	}
	return shared, func() { r.entries = outer }
}
