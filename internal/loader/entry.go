package loader

import (
	"cmp"
	"slices"
	"strings"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/compile"
	"github.com/cloche/cloche/internal/engine"
	"github.com/cloche/cloche/internal/records"
	"github.com/cloche/cloche/internal/resolve"
)

// Entry is one instance of a module in a [Registry]. Other packages must not modify its fields.
type Entry struct {
	URL string
	// Path is empty unless URL is a file: URL.
	Path string
	// Format is empty until the module is loaded. For code it is then FormatModule or FormatCommonJS.
	Format Format

	dir                string
	profile            *Profile
	imports, importers []*Entry
	registryState

	// formatHint is the format that resolution returned to require.
	formatHint Format
	// loaded is the result of the load hooks, until require has run it.
	loaded   *Loaded
	compiled *compile.CompiledModule
	// module is the record of an ES, text or bytes module. Any other module has a view, a
	// record through which import sees its exports, for the [Interop] of each importer.
	module *records.Module
	views  [interopCount]*records.Module
	// sourceObject is the value that `import source` binds, or nil.
	sourceObject goja.Value
	// hostExports holds the exports of a built-in or host module that has been evaluated.
	hostExports goja.Value
	// moduleVariable and requireVariable are the values of module and require in transpiled code.
	moduleVariable, requireVariable *goja.Object
}

// registryState tracks an entry's membership of the registry.
type registryState struct {
	key entryKey
	// sequence orders the entries of a registry by creation.
	sequence          int
	evicted, replaced bool
	// scope encloses the code of a CommonJS module. The entry keeps it alive.
	scope *engine.Scope
	// detachedModule is the module object that require.cache held when the entry left the registry.
	detachedModule goja.Value
}

// entryKey is a module's URL, prefixed with the format if the module is the text or the bytes of a file.
type entryKey string

func newEntryKey(url, typeAttribute string) entryKey {
	if Format(typeAttribute).isContent() {
		return entryKey(typeAttribute + "\x00" + url)
	}
	return entryKey(url)
}

// EntryOf returns the entry of a module that a loader created, and nil for any other module.
func EntryOf(module *records.Module) *Entry {
	entry, _ := module.HostDefined().(*Entry)
	return entry
}

// findOwningEntry is [EntryOf], but returns nil for a view.
func findOwningEntry(module *records.Module) *Entry {
	if entry := EntryOf(module); entry != nil && entry.module == module {
		return entry
	}
	return nil
}

// OwnerOf returns the entry whose code scope encloses. It returns nil if there is none or scope is nil.
func OwnerOf(scope *engine.Scope) *Entry {
	if scope == nil {
		return nil
	}
	entry, _ := scope.Owner.(*Entry)
	return entry
}

// Module returns the record of a loaded ES module, and otherwise nil.
func (e *Entry) Module() *records.Module { return e.module }

// Records returns the records through which the module has been imported. A module
// that is not an ES module has one for each [Interop] of its importers.
func (e *Entry) Records() []*records.Module {
	return slices.DeleteFunc(append([]*records.Module{e.module}, e.views[:]...), func(record *records.Module) bool { return record == nil })
}

// Namespace returns the namespace of an imported module of any format, or undefined if it has only been required.
func (e *Entry) Namespace() goja.Value {
	for _, record := range e.Records() {
		if namespace := record.Namespace(); namespace != nil {
			return namespace
		}
	}
	return goja.Undefined()
}

// Imports returns the entries that this one has imported or required.
func (e *Entry) Imports() []*Entry { return slices.Clone(e.imports) }

// Importers returns the entries that have imported or required this one.
func (e *Entry) Importers() []*Entry { return slices.Clone(e.importers) }

// ImportsStatically reports whether the entry is an ES module that has a static import of imported.
func (e *Entry) ImportsStatically(imported *Entry) bool {
	return e.module != nil && slices.ContainsFunc(imported.Records(), e.module.Imports)
}

// BuiltinName returns the shortest specifier of a built-in module, such as "http" or "node:test", and "" for any other module.
func (e *Entry) BuiltinName() string {
	name, ok := strings.CutPrefix(e.URL, builtinScheme)
	switch {
	case !ok:
		return ""
	case resolve.NeedsPrefix(name):
		return e.URL
	}
	return name
}

// IsEvicted reports whether the entry has left the registry permanently.
func (e *Entry) IsEvicted() bool { return e.evicted }

// IsReplaced reports whether a [Swap] has evicted the entry, so that its code should no longer run.
func (e *Entry) IsReplaced() bool { return e.replaced }

// HasFailed reports whether the entry failed to load, failed to link, or threw while it was being imported.
func (e *Entry) HasFailed() bool {
	return !e.isLoaded() || slices.ContainsFunc(e.Records(), func(record *records.Module) bool {
		return record.Status() == records.Errored || record.Status() == records.Unlinked
	})
}

// filename is the entry's name in stack traces and in require.cache.
func (e *Entry) filename() string { return cmp.Or(e.Path, e.URL) }

func (e *Entry) isLoaded() bool { return e.Format != "" }

// isContent reports whether the entry is the text or the bytes of a file, instead of the module in it.
func (e *Entry) isContent() bool { return e.key != entryKey(e.URL) }

// isHostDefined reports whether the module is a built-in or a host module, and so has no source.
func (e *Entry) isHostDefined() bool { return e.Format == FormatHost || e.Format == FormatBuiltin }

// assignsExports reports whether a transpiled file has module syntax but exports through module.exports.
// In CommonJS output, that object also holds the file's declared exports.
func (e *Entry) assignsExports() bool {
	return e.compiled != nil && e.compiled.UsesCommonJSExports && (e.profile.AsCommonJS || e.profile.Transpiled && !e.declaresExports())
}

func (e *Entry) declaresExports() bool {
	return len(e.compiled.Exports)+len(e.compiled.StarExports) > 0
}

func (e *Entry) listEvaluatedViews() (views []*records.Module) {
	for _, view := range e.views {
		if view != nil && view.Status() == records.Evaluated {
			views = append(views, view)
		}
	}
	return views
}

// addImport records an edge from e to imported, unless it exists. e is nil for a request from Go.
func (e *Entry) addImport(imported *Entry) {
	if e == nil || e.evicted || imported.evicted || e.hasImport(imported) {
		return
	}
	e.imports = append(e.imports, imported)
	imported.importers = append(imported.importers, e)
}

// hasImport searches the shorter of the two lists that hold the edge, since a barrel file makes one of them long.
func (e *Entry) hasImport(imported *Entry) bool {
	if len(e.imports) < len(imported.importers) {
		return slices.Contains(e.imports, imported)
	}
	return slices.Contains(imported.importers, e)
}

// removeEdges removes the entry's edges to and from the entries for which shouldRemove returns true.
func (e *Entry) removeEdges(shouldRemove func(*Entry) bool) {
	e.imports = slices.DeleteFunc(e.imports, shouldRemove)
	e.importers = slices.DeleteFunc(e.importers, shouldRemove)
}
