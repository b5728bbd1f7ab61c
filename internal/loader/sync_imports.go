package loader

import (
	"slices"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/internal/records"
)

// SyncImports updates the importers that have copied oldValue from the property name of object, which is
// reachable from the exports of entry. If object is the entry's [Instance.Holder], it updates all their
// imports of entry. It may run JavaScript code.
func (in *Instances) SyncImports(entry *Entry, object *goja.Object, name string, oldValue goja.Value) {
	if instance, ok := in.Find(entry); ok && instance.Holder == object {
		syncAllExports(entry, ecma.Get(object, "exports"))
		return
	}
	// The value may also be an export of a module that entry re-exports, and of any module that re-exports those.
	queue := append(in.listReexportCandidates(entry), entry)
	for visited := map[*Entry]bool{}; len(queue) > 0; queue = queue[1:] {
		next := queue[0]
		if visited[next] {
			continue
		}
		visited[next] = true
		instance, _ := in.Find(next)
		if instance.Holder == nil {
			continue
		}
		exports, ok := ecma.Get(instance.Holder, "exports").(*goja.Object)
		if !ok || exports != object && !in.vm.HasProperty(exports, in.vm.ToValue(name)) {
			continue
		}
		for _, view := range next.listEvaluatedViews() {
			if binding := view.Binding(name); binding != nil && binding.Value().SameAs(oldValue) {
				syncExport(view, exports, name)
			}
		}
		queue = append(queue, next.importers...)
	}
}

// listReexportCandidates returns the imported modules whose exports entry may re-export, as fs does those of fs/promises.
func (in *Instances) listReexportCandidates(entry *Entry) []*Entry {
	candidates := entry.Imports()
	if entry.Format == FormatBuiltin {
		for _, name := range in.environment.Builtins.BuiltinNames() {
			candidates = append(candidates, in.registry.Lookup(builtinScheme+name))
		}
	}
	return slices.DeleteFunc(candidates, func(other *Entry) bool { return other == nil || other.listEvaluatedViews() == nil })
}

// syncBuiltinExports is module.syncBuiltinESMExports.
func (in *Instances) syncBuiltinExports() {
	for _, entry := range in.registry.Filter(func(entry *Entry) bool { return entry.Format == FormatBuiltin }) {
		exports, ok := entry.hostExports.(*goja.Object)
		if !ok {
			continue
		}
		if view := entry.views[InteropVite]; view != nil {
			view.SetObject(exports)
		}
		for _, view := range entry.views[:InteropDynamic+1] {
			if view == nil {
				continue
			}
			for _, name := range slices.DeleteFunc(exports.Keys(), func(name string) bool { return name == "default" }) {
				ecma.Must(view.SetExport(name, exports.Get(name)))
			}
		}
	}
}

// syncAllExports points the evaluated views of entry at a new module.exports.
func syncAllExports(entry *Entry, exports goja.Value) {
	for _, view := range entry.listEvaluatedViews() {
		view.SetObject(exports)
		for _, name := range view.ExportNames() {
			syncExport(view, exports, name)
		}
	}
}

// syncExport sets a copied export of view to its current value in exports. It has no effect on a live export.
func syncExport(view *records.Module, exports goja.Value, name string) {
	value := exports
	if !isWholeExports(name) {
		value = ecma.Get(exports, name)
	}
	ecma.Must(view.SetExport(name, value))
}
