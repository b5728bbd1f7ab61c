package environment

import (
	"encoding/json"
	"path/filepath"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/internal/fileurl"
	"github.com/cloche/cloche/internal/loader"
	"github.com/cloche/cloche/jestcompat/internal/dialect"
	"github.com/cloche/cloche/vmmodules"
)

// newNative creates the object that js/native.d.ts declares.
func (e *Environment) newNative() goja.Value {
	vm := e.host.VM
	native := e.host.NewObject()
	settings, err := json.Marshal(e.Settings)
	ecma.Must(err)
	pragmas, err := json.Marshal(e.DocblockPragmas)
	ecma.Must(err)
	var globals []string
	for _, module := range e.host.Modules {
		globals = append(globals, module.Globals...)
		if module.Global != "" {
			globals = append(globals, module.Global)
		}
	}
	for name, value := range map[string]any{
		"name": e.Name, "settings": string(settings), "docblockPragmas": string(pragmas),
		"features": e.host.NewRecord(
			"environmentsTakeProjectConfig", e.Dialect.Has(dialect.EnvironmentsTakeProjectConfig),
			"jsdomKeepsNodeClasses", e.Dialect.Has(dialect.JSDOMKeepsNodeClasses),
			"jsdomCancelsErrorEvents", e.Dialect.Has(dialect.JSDOMCancelsErrorEvents),
			"globalsWriteThroughToWindow", e.Dialect.Has(dialect.GlobalsWriteThroughToWindow),
		),
		"root": e.Root, "testPath": e.TestPath, "nodeGlobals": ecma.NewArray(vm.Runtime, globals),
	} {
		ecma.Define(native, name, vm.ToValue(value))
	}
	vm.DefineMethod(native, "importModule", 2, func(call goja.FunctionCall) goja.Value {
		return e.loader.Import(e.resolvePackage(call.Argument(0).String(), call.Arguments[1:]), "")
	})
	vm.DefineMethod(native, "requireModule", 2, func(call goja.FunctionCall) goja.Value {
		path, err := fileurl.ToPath(e.resolvePackage(call.Argument(0).String(), call.Arguments[1:]))
		ecma.Must(err)
		return e.loader.Require(path, "")
	})
	vm.DefineMethod(native, "reportUncaught", 1, func(call goja.FunctionCall) goja.Value {
		e.host.Loop.ReportUncaught(call.Argument(0))
		return nil
	})
	vm.DefineMethod(native, "setExportConditions", 1, func(call goja.FunctionCall) goja.Value {
		var conditions []string
		for _, condition := range vm.CollectIterable(call.Argument(0)) {
			conditions = append(conditions, condition.String())
		}
		e.setExportConditions(conditions)
		return nil
	})
	vm.DefineMethod(native, "onTeardown", 1, func(call goja.FunctionCall) goja.Value {
		e.teardown = call.Argument(0)
		return nil
	})
	return native
}

// resolvePackage returns the URL of name, resolved from the first installed package among dependents, or else from the project.
// It throws if name cannot be found.
func (e *Environment) resolvePackage(name string, dependents []goja.Value) string {
	referrer := filepath.Join(e.Root, "package.json")
	for _, dependent := range dependents {
		if url, err := e.loader.Resolve(dependent.String()+"/package.json", referrer, true); err == nil {
			referrer = url
			break
		}
	}
	url, err := e.loader.Resolve(name, referrer, false)
	if loader.IsNotFound(err) {
		err = vmmodules.Errorf("Error", "ERR_MODULE_NOT_FOUND", "The test environment %q needs %q, which cannot be found from %s. Install it in the project.", e.Name, name, e.Root)
	}
	if err != nil {
		panic(e.loader.Host().ToException(err))
	}
	return url
}
