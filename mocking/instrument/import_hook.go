package instrument

import (
	"cmp"
	"path/filepath"
	"strings"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/builtins/errs"
	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/internal/fileurl"
	"github.com/cloche/cloche/internal/loader"
)

const importLoaderSpecifier = "import-in-the-middle/hook.mjs"

func (in *Instrumenter) loadImportInTheMiddle() goja.Value {
	return in.loadScript("import-in-the-middle.js")
}

// hookImports implements import-in-the-middle's Hook(modules, options, onImport). It applies to every ES module,
// and to other modules once they are imported. onImport receives the module's URL as an additional argument.
func (in *Instrumenter) hookImports(call goja.FunctionCall) goja.Value {
	vm := in.host.VM
	list := in.newModuleList(call)
	onImport := errs.ValidateFunction(vm, call.Argument(2), "hookFn")
	hook := &Hook{instrumenter: in}
	hook.matches = func(instance loader.Instance, route loader.Route) bool {
		if route == loader.RouteRequire && instance.Record == nil {
			return false
		}
		name, _ := list.findImportName(instance.Entry)
		return name != ""
	}
	hook.patch = func(module *Module) error {
		module.usesNodeInterop = true
		name, baseDir := list.findImportName(module.instance.Entry)
		exports := module.Exports()
		result := vm.Call(onImport, nil, exports, vm.ToValue(name), vm.ToValue(emptyToUndefined(baseDir)), vm.ToValue(string(module.Format)), vm.ToValue(module.URL))
		if result.ToBoolean() && !result.SameAs(exports) && module.hasExport("default") {
			return exports.Set("default", result)
		}
		return nil
	}
	hook.register()
	hook.patchLoadedModules()
	return in.newRemovable(hook.uninstall)
}

// findImportName returns the name and base directory that import-in-the-middle reports for entry. name is "" if l does not match it.
func (l moduleList) findImportName(entry *loader.Entry) (name, baseDir string) {
	if !l.matchesAll {
		return l.findListedName(entry)
	}
	if p := l.loader.Packages().Find(entry.Path); p != nil && p.Installed {
		return p.Name, p.Dir
	}
	return cmp.Or(entry.BuiltinName(), entry.Path, entry.URL), ""
}

// acceptImportLoader makes module.register ignore the loader of import-in-the-middle, which hookImports makes unnecessary.
func (in *Instrumenter) acceptImportLoader(nodeModule *goja.Object) {
	vm := in.host.VM
	originalRegister := nodeModule.Get("register")
	vm.DefineMethod(nodeModule, "register", 1, func(call goja.FunctionCall) goja.Value {
		parent := call.Argument(1)
		if parentURL := ecma.Get(parent, "parentURL"); !goja.IsUndefined(parentURL) {
			parent = parentURL
		}
		parentPath, err := fileurl.ToPath(vm.Describe(parent))
		if err == nil && strings.HasSuffix(vm.Describe(parent), "/") {
			// Resolve expects a file, so name one inside the directory.
			parentPath = filepath.Join(parentPath, "_")
		}
		url, err := in.loader.Resolve(vm.ToString(call.Argument(0)), parentPath, false)
		if err != nil {
			panic(in.loader.Host().ToException(err))
		}
		if in.isImportLoader(url) {
			return nil
		}
		return vm.Call(originalRegister, call.This, call.Arguments...)
	})
}

// isImportLoader reports whether url is the loader of import-in-the-middle, or a module that re-exports its hooks, as OpenTelemetry's does.
func (in *Instrumenter) isImportLoader(url string) (isLoader bool) {
	if strings.HasSuffix(url, importLoaderSpecifier) {
		return true
	}
	// If require throws, url is a different loader.
	in.host.Catch(func() {
		candidate := in.loader.Require(url, "")
		builtin := in.loadScript("loader.js")
		isLoader = ecma.Get(candidate, "load").SameAs(ecma.Get(builtin, "load")) && ecma.Get(candidate, "resolve").SameAs(ecma.Get(builtin, "resolve"))
	})
	return isLoader
}
