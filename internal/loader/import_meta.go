package loader

import (
	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/internal/engine"
	"github.com/cloche/cloche/internal/records"
)

// importMetaInitializer fills the import.meta object of each module.
type importMetaInitializer struct {
	vm       *engine.VM
	host     *records.Host
	registry *Registry
	linker   *linker

	callbacks []func(meta *goja.Object, entry *Entry)
}

func (i *importMetaInitializer) addCallback(callback func(meta *goja.Object, entry *Entry)) {
	i.callbacks = append(i.callbacks, callback)
}

func (i *importMetaInitializer) fillImportMeta(meta *goja.Object, module *records.Module) {
	entry := EntryOf(module)
	if entry == nil {
		return
	}
	vm := i.vm
	if entry.Path != "" {
		ecma.Define(meta, "dirname", vm.ToValue(entry.dir))
		ecma.Define(meta, "filename", vm.ToValue(entry.Path))
	}
	ecma.Define(meta, "main", vm.ToValue(entry == i.registry.Main()))
	vm.DefineMethod(meta, "resolve", 1, func(call goja.FunctionCall) goja.Value {
		return vm.ToValue(i.resolveSpecifier(vm.ToString(call.Argument(0)), entry))
	})
	ecma.Define(meta, "url", vm.ToValue(entry.URL))
	for _, callback := range i.callbacks {
		callback(meta, entry)
	}
}

// resolveSpecifier is import.meta.resolve, which does not require a path to exist.
func (i *importMetaInitializer) resolveSpecifier(specifier string, parent *Entry) string {
	url, err := i.linker.resolveOnly(specifier, parent, false)
	if err == nil {
		return url
	}
	if url, ok := resolveURLLikeSpecifier(specifier, parent.URL); ok {
		return url
	}
	panic(i.host.ToException(err))
}
