package instrument

import (
	"path/filepath"
	"strings"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/builtins/errs"
	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/internal/extension"
	"github.com/cloche/cloche/internal/loader"
)

func (in *Instrumenter) loadRequireInTheMiddle() goja.Value {
	// The hooks of require-in-the-middle also apply to process.getBuiltinModule.
	extension.For(in.realm).ExtendBuiltin("process", func(process *goja.Object) {
		original := process.Get("getBuiltinModule")
		in.host.DefineMethod(process, "getBuiltinModule", 1, func(call goja.FunctionCall) goja.Value {
			exports := in.host.Call(original, call.This, call.Arguments...)
			if goja.IsUndefined(exports) {
				return nil
			}
			return in.loader.Instances().RequireBuiltin(call.Argument(0).String())
		})
	})
	return in.loadScript("require-in-the-middle.js")
}

// hookRequires implements require-in-the-middle's Hook(modules, options, onRequire).
func (in *Instrumenter) hookRequires(call goja.FunctionCall) goja.Value {
	vm := in.host.VM
	list := in.newModuleList(call)
	onRequire := errs.ValidateFunction(vm, call.Argument(2), "onrequire")
	hook := &Hook{instrumenter: in}
	hook.matches = func(instance loader.Instance, route loader.Route) bool {
		if route != loader.RouteRequire {
			return false
		}
		name, _ := list.findRequireName(instance.Entry)
		return name != ""
	}
	hook.patch = func(module *Module) error {
		name, baseDir := list.findRequireName(module.instance.Entry)
		return module.patchRequired(func(exports goja.Value) goja.Value {
			return vm.Call(onRequire, nil, exports, vm.ToValue(name), vm.ToValue(emptyToUndefined(baseDir)))
		})
	}
	// A hook for all modules is typically a dispatcher, whose modules are registered after it is
	// created. As in Node, it is called for a loaded module only when that is next required.
	hook.register()
	if !list.matchesAll {
		hook.patchLoadedModules()
	}
	return in.newRemovable(hook.uninstall)
}

// findRequireName returns the name and base directory that require-in-the-middle reports for entry. name is "" if l does not match it.
func (l moduleList) findRequireName(entry *loader.Entry) (name, baseDir string) {
	if !l.matchesAll {
		name, baseDir = l.findListedName(entry)
		if name != "" && name == entry.Path {
			return strings.TrimSuffix(filepath.Base(name), filepath.Ext(name)), filepath.Dir(name)
		}
		return name, baseDir
	}
	switch p := l.loader.Packages().Find(entry.Path); {
	case p == nil || !p.Installed:
		return entry.BuiltinName(), ""
	case l.loader.Packages().Exposes(".", entry):
		return p.Name, p.Dir
	case l.includesInternals:
		return formatInternalName(p, entry), p.Dir
	}
	return "", ""
}

// patchRequired passes the module's exports to patch, which may modify them or return a replacement.
func (m *Module) patchRequired(patch func(exports goja.Value) goja.Value) error {
	if m.instance.Record != nil {
		return m.patchRequiredNamespace(patch)
	}
	exports := m.commonJSExports()
	hookExports := m.toHookValue(exports)
	var result goja.Value
	if kind := ecma.KindOf(exports); kind == ecma.KindObject || kind == ecma.KindFunction {
		m.recordChanges(exports.(*goja.Object), func() { result = patch(hookExports) })
	} else {
		result = patch(hookExports)
	}
	if goja.IsUndefined(result) || result.SameAs(hookExports) {
		return nil
	}
	exportsSlot, err := m.getExportSlot("module.exports")
	if err == nil {
		m.assignSlot(exportsSlot, result)
	}
	return err
}

// patchRequiredNamespace is patchRequired for an ES module. A namespace cannot be replaced, so the properties of the result are copied to it.
func (m *Module) patchRequiredNamespace(patch func(exports goja.Value) goja.Value) error {
	exports := m.Exports()
	result, ok := patch(exports).(*goja.Object)
	if ok && result != exports {
		for _, name := range result.Keys() {
			ecma.Must(exports.Set(name, result.Get(name)))
		}
	}
	return nil
}
