package loader

import (
	"cmp"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/internal/engine"
)

// newRequire creates the require function of module.
func (c *commonJS) newRequire(module *goja.Object) *goja.Object {
	vm := c.vm
	require := vm.NewFunction("require", 1, func(call goja.FunctionCall) goja.Value { return c.callRequire(module, call.Argument(0)) })
	vm.DefineLazy(require, "resolve", true, func() goja.Value { return c.newRequireResolve(module) })
	ecma.Define(require, "main", c.getMainModule())
	ecma.Define(require, "extensions", ecma.Get(c.class, "_extensions"))
	ecma.Define(require, "cache", c.cache.getExposedObject())
	return require
}

// getMainModule returns require.main. A main module with module syntax has a module object only under [Profile.AsCommonJS].
func (c *commonJS) getMainModule() goja.Value {
	if main := c.registry.Main(); main != nil && main.module != nil && main.Format == FormatModule && profileOf(main).AsCommonJS {
		c.mainModule = c.getModuleVariable(main)
	}
	return cmp.Or(c.mainModule, goja.Undefined())
}

// getImportParent returns module.parent for an imported module.
// Where imports emulate calls of require, every module except the main one must have a parent.
func (c *commonJS) getImportParent(entry *Entry) goja.Value {
	if main := c.registry.Main(); entry == main || !profileOf(main).AsCommonJS {
		return goja.Undefined()
	}
	return c.getMainModule()
}

// getVariable returns the CommonJS variable called name for transpiled code that has module syntax.
func (c *commonJS) getVariable(entry *Entry, name string) goja.Value {
	module := c.getModuleVariable(entry)
	switch name {
	case "exports":
		return ecma.Get(module, name)
	case "module":
		return module
	case "require":
		if entry.requireVariable == nil {
			entry.requireVariable = c.newRequire(module)
		}
		return entry.requireVariable
	case "__filename":
		return c.vm.ToValue(entry.Path)
	}
	return c.vm.ToValue(entry.dir)
}

// getModuleVariable returns the module object of transpiled code that has module syntax, and creates it on first use.
func (c *commonJS) getModuleVariable(entry *Entry) *goja.Object {
	if entry.moduleVariable != nil {
		return entry.moduleVariable
	}
	module := c.newUncachedModule(entry.filename())
	entry.moduleVariable = module
	ecma.DefineHidden(module, "parent", c.getImportParent(entry))
	if entry.assignsExports() && entry.declaresExports() {
		forwardExports(c.vm, entry.module.RequireValue().ToObject(c.vm.Runtime), module.Get("exports").(*goja.Object))
	}
	return module
}

// forwardExports defines an accessor on exports for each export of namespace.
func forwardExports(vm *engine.VM, namespace, exports *goja.Object) {
	ecma.DefineHidden(exports, "__esModule", vm.ToValue(true))
	for _, key := range vm.ListOwnKeys(namespace) {
		name := key.String()
		if !goja.IsString(key) || name == "__esModule" {
			continue
		}
		getter := vm.NewFunction(name, 0, func(goja.FunctionCall) goja.Value { return ecma.Get(namespace, name) })
		setter := vm.NewFunction(name, 1, func(call goja.FunctionCall) goja.Value {
			ecma.Must(namespace.Set(name, call.Argument(0)))
			return nil
		})
		ecma.Must(exports.DefineAccessorProperty(name, getter, setter, goja.FLAG_TRUE, goja.FLAG_TRUE))
	}
}
