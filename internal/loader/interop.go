package loader

import (
	"slices"
	"strings"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/compile"
	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/internal/records"
)

// moduleExportsName is the export under which Node exposes a CommonJS module's whole module.exports.
const moduleExportsName = "module.exports"

// newView creates the record through which import sees a module that is not an ES module.
func (f *factory) newView(entry *Entry, interop Interop) (*records.Module, error) {
	options := records.Options{Identifier: entry.filename(), HostDefined: entry, WritableNamespace: interop != InteropNode}
	object := records.Object{Evaluate: func(view *records.Module) (goja.Value, error) { return f.instances.importExports(entry, view, interop) }}
	var view *records.Module
	switch {
	case entry.Format == FormatHost:
		configureHostView(&object, entry, interop)
		return records.NewObjectModule(f.host, object, options), nil
	case entry.Format == FormatJSON && interop <= InteropDynamic:
		view = f.newSnapshotView(entry, nil, options)
	case entry.Format == FormatCommonJS && interop == InteropNode:
		names := append(f.scanExportNames(entry, map[*Entry]bool{}), moduleExportsName)
		return f.newSnapshotView(entry, names, options), nil
	default:
		interop.configureView(&object)
		// Vitest leaves built-ins to Node, where a spy on the default export does not affect the named exports.
		object.CopyValues = entry.Format == FormatBuiltin && interop == InteropVite
		view = records.NewObjectModule(f.host, object, options)
		if entry.Format == FormatCommonJS || entry.Format == FormatModule {
			return view, nil
		}
	}
	// Built-ins and JSON have no observable side effects. Evaluating them now reports their errors in the load phase.
	var failure error
	view.Start(func(err error) { failure = err })
	return view, failure
}

func configureHostView(object *records.Object, entry *Entry, interop Interop) {
	object.Await = entry.loaded.Object.Await
	object.Missing = entry.loaded.Object.Missing
	if entry.loaded.Namespace {
		return
	}
	interop.configureView(object)
	if interop <= InteropVite || strings.HasPrefix(entry.URL, hostScheme) {
		object.IsDefault = lacksDefault
	}
}

// configureView sets how object derives the default export and the namespace from module.exports.
func (i Interop) configureView(object *records.Object) {
	switch i {
	case InteropVite:
		object.IsDefault = func(exports goja.Value) bool { return !isESModule(exports) || lacksDefault(exports) }
	case InteropBabel:
		object.IsDefault = func(exports goja.Value) bool { return !isESModule(exports) }
		object.IsNamespace = isESModule
	case InteropNone:
		object.IsNamespace = func(goja.Value) bool { return true }
	default:
		object.Snapshot = true
		object.IsDefault = func(goja.Value) bool { return true }
	}
}

func isESModule(exports goja.Value) bool   { return ecma.Get(exports, "__esModule").ToBoolean() }
func lacksDefault(exports goja.Value) bool { return goja.IsUndefined(ecma.Get(exports, "default")) }

// isWholeExports reports whether the export name of a view is module.exports itself, instead of one of its properties.
func isWholeExports(name string) bool { return name == "default" || name == moduleExportsName }

// newSnapshotView creates a record that exports names and default. They take their values once, after the module has run.
func (f *factory) newSnapshotView(entry *Entry, names []string, options records.Options) *records.Module {
	names = append(names, "default")
	slices.Sort(names)
	names = slices.Compact(names)
	return records.NewSyntheticModule(f.host, names, func(view *records.Module) (goja.Value, error) {
		exports, err := f.instances.importExports(entry, view, InteropNode)
		if err != nil {
			return nil, err
		}
		for _, name := range names {
			value := exports
			if !isWholeExports(name) {
				thrown := f.vm.Catch(func() { value = ecma.Get(exports, name) })
				if thrown != nil {
					// As in Node, a getter that throws leaves its export undefined.
					continue
				}
			}
			if err := view.SetExport(name, value); err != nil {
				return nil, err
			}
		}
		return nil, nil
	}, options)
}

// scanExportNames returns the export names that static analysis finds in a CommonJS module and in the modules that it re-exports.
func (f *factory) scanExportNames(entry *Entry, visited map[*Entry]bool) []string {
	if visited[entry] || entry.compiled == nil || entry.compiled.Goal != compile.CommonJS {
		return nil
	}
	visited[entry] = true
	scanned := entry.compiled.CommonJSExports()
	names := slices.Clone(scanned.Names)
	// Errors are ignored here, since they recur when the module calls require.
	for _, specifier := range scanned.Reexports {
		resolved, err := f.hooks.resolveSpecifier(specifier, f.resolver.newContext(entry, true))
		if err != nil {
			continue
		}
		reexported := f.registry.getOrCreate(resolved.URL, "")
		err = f.loadEntry(reexported, LoadContext{Format: resolved.Format, Conditions: f.resolver.requireConditions})
		if err == nil {
			names = append(names, f.scanExportNames(reexported, visited)...)
		}
	}
	return names
}
