// Package clearcache removes modules from a realm's registry, so that the next import or require
// loads them again, and verifies that the old instances have been garbage-collected.
//
//	report, err := clearcache.Clear(realm, "./users.js", clearcache.WithDependencies)
//	err = report.Released(ctx) // nil, or an error that lists what still holds a module
//
// Clearing does not stop running code. An importer that is not cleared keeps its instance, and a load or an
// evaluation in progress finishes with the old instance. To replace running code, use package hotreload.
package clearcache

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cloche/cloche/internal/extension"
	"github.com/cloche/cloche/internal/fileurl"
	"github.com/cloche/cloche/internal/glob"
	"github.com/cloche/cloche/internal/loader"
	"github.com/cloche/cloche/internal/resolve"
	"github.com/cloche/cloche/sandbox"
)

// Option extends the set of modules that are cleared.
type Option uint8

const (
	// WithImporters also clears every module that imports a cleared one, directly or indirectly.
	WithImporters Option = iota + 1
	// WithDependencies also clears the modules that only cleared ones import.
	WithDependencies
)

// entryFilter selects the entries of the registry to clear.
type entryFilter = func(*loader.Entry) bool

// Clear clears the module that specifier resolves to from the working directory, with all its instances for
// different queries, fragments and import attributes. If the module is not loaded, the report is empty.
func Clear(realm *sandbox.Realm, specifier string, options ...Option) (*Report, error) {
	return clearInRealm(realm, options, func() (entryFilter, error) {
		filter, err := newSpecifierFilter(realm, specifier, "", false)
		if err != nil {
			requireFilter, requireErr := newSpecifierFilter(realm, specifier, "", true)
			if requireErr == nil {
				return requireFilter, nil
			}
		}
		return filter, err
	})
}

// ClearMatching clears the files whose paths match the glob pattern, such as "src/**/*.js".
// A relative pattern is relative to the working directory.
func ClearMatching(realm *sandbox.Realm, pattern string, options ...Option) (*Report, error) {
	return clearInRealm(realm, options, func() (entryFilter, error) { return newGlobFilter(realm, pattern) })
}

// clearInRealm calls newFilter inside the VM, where resolve hooks can run, and evicts the entries that its result selects.
func clearInRealm(realm *sandbox.Realm, options []Option, newFilter func() (entryFilter, error)) (report *Report, err error) {
	realmErr := realm.Do(context.Background(), func() {
		var filter entryFilter
		filter, err = newFilter()
		if err == nil {
			report = evictEntries(realm, filter, options)
		}
	})
	if realmErr != nil {
		return nil, realmErr
	}
	return report, err
}

// newSpecifierFilter selects the entries of the module that specifier resolves to from parent, which is a path, a URL or "".
func newSpecifierFilter(realm *sandbox.Realm, specifier, parent string, isRequire bool) (entryFilter, error) {
	url, err := extension.For(realm).Loader().Resolve(specifier, parent, isRequire)
	if loader.IsNotFound(err) {
		// The file may have been deleted since it was loaded.
		if filter := newLiteralPathFilter(realm, specifier, parent); filter != nil && len(extension.For(realm).Loader().Registry().Filter(filter)) > 0 {
			return filter, nil
		}
	}
	if err != nil {
		return nil, err
	}
	path, _ := fileurl.ToPath(url)
	return func(entry *loader.Entry) bool { return entry.URL == url || path != "" && entry.Path == path }, nil
}

// newLiteralPathFilter selects the entries at the path in specifier, without resolving it.
// It returns nil if specifier is neither a path nor a file URL.
func newLiteralPathFilter(realm *sandbox.Realm, specifier, parent string) entryFilter {
	path, err := fileurl.ToPath(specifier)
	if err != nil && !resolve.IsPath(specifier) {
		return nil
	}
	if err != nil {
		if parentPath, err := fileurl.ToPath(parent); err == nil {
			parent = parentPath
		}
		path = specifier
		if !filepath.IsAbs(path) {
			path = extension.For(realm).Host().Abs(filepath.Join(filepath.Dir(parent), specifier))
		}
	}
	return func(entry *loader.Entry) bool { return entry.Path == path }
}

// newGlobFilter selects the entries whose paths match pattern.
func newGlobFilter(realm *sandbox.Realm, pattern string) (entryFilter, error) {
	if err := glob.ValidateBasic(pattern); err != nil {
		return nil, fmt.Errorf("clearcache: %q: %w", pattern, err)
	}
	// The working directory is not joined to the pattern, because its name may contain glob metacharacters.
	base, rest := glob.SplitBasic(pattern)
	base = extension.For(realm).Host().Abs(filepath.FromSlash(base))
	return func(entry *loader.Entry) bool {
		relative, err := filepath.Rel(base, entry.Path)
		return err == nil && filepath.IsLocal(relative) && glob.MatchBasic(rest, filepath.ToSlash(relative))
	}, nil
}

// evictEntries removes the entries that filter selects, and those that options add, from the registry.
func evictEntries(realm *sandbox.Realm, filter entryFilter, options []Option) *Report {
	l := extension.For(realm).Loader()
	cleared := entrySet{}
	for _, entry := range l.Registry().Filter(filter) {
		cleared.addWithImporters(entry, slices.Contains(options, WithImporters))
	}
	if slices.Contains(options, WithDependencies) {
		cleared.addDependencies(l.Registry().Main())
	}
	entries := l.Registry().Filter(func(entry *loader.Entry) bool { return cleared[entry] })
	report := newReport(realm, entries, cleared)
	l.Evictor().Evict(entries)
	return report
}

// entrySet is a set of entries. Its methods treat the receiver as the set to clear.
type entrySet map[*loader.Entry]bool

// isPermanent reports whether entry is a built-in or a provided module, which has one instance for the lifetime of the realm.
func isPermanent(entry *loader.Entry) bool {
	return entry.Format == loader.FormatBuiltin || strings.HasPrefix(entry.URL, "host:")
}

// addWithImporters adds entry, and recursively its importers if allImporters is set.
// It always adds the static importers that have failed, whose cached errors would otherwise persist.
func (s entrySet) addWithImporters(entry *loader.Entry, allImporters bool) {
	if s[entry] || isPermanent(entry) {
		return
	}
	s[entry] = true
	for _, importer := range entry.Importers() {
		if allImporters || importer.HasFailed() && importer.ImportsStatically(entry) {
			s.addWithImporters(importer, allImporters)
		}
	}
}

// addDependencies adds the modules that are reachable only through s, except main.
func (s entrySet) addDependencies(main *loader.Entry) {
	reachable := entrySet{}
	for entry := range s {
		s.collectReachable(entry, reachable)
	}
	used := entrySet{}
	for entry := range reachable {
		if entry == main || slices.ContainsFunc(entry.Importers(), func(importer *loader.Entry) bool { return !s[importer] && !reachable[importer] }) {
			used[entry] = true
			s.collectReachable(entry, used)
		}
	}
	for entry := range reachable {
		if !used[entry] && !isPermanent(entry) {
			s[entry] = true
		}
	}
}

// collectReachable adds to seen the modules that are reachable from entry without passing through s.
func (s entrySet) collectReachable(entry *loader.Entry, seen entrySet) {
	for _, imported := range entry.Imports() {
		if !s[imported] && !seen[imported] {
			seen[imported] = true
			s.collectReachable(imported, seen)
		}
	}
}
