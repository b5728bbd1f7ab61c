package loader

import (
	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/internal/engine"
)

// requireCache is require.cache. The object is read from Module._cache on every use, because JavaScript code may replace it.
type requireCache struct {
	vm *engine.VM
	// moduleClass is nil until [commonJS.createClassOnce] has created it, and until then the cache is empty.
	moduleClass *goja.Object
	// readOnly is [Options.ReadOnlyRequireCache], for which readOnlyView is created on first use.
	readOnly     bool
	readOnlyView *goja.Object
}

// attachToClass creates an empty cache on moduleClass.
func (c *requireCache) attachToClass(moduleClass *goja.Object) {
	c.moduleClass = moduleClass
	ecma.Define(moduleClass, "_cache", c.vm.CreateObject(nil))
}

func (c *requireCache) object() *goja.Object {
	return ecma.Get(c.moduleClass, "_cache").ToObject(c.vm.Runtime)
}

// getExposedObject returns the value of require.cache.
func (c *requireCache) getExposedObject() *goja.Object {
	if !c.readOnly {
		return c.object()
	}
	if c.readOnlyView == nil {
		c.readOnlyView = c.vm.NewDynamicObject(readOnlyCache{c.object})
	}
	return c.readOnlyView
}

// readOnlyCache forwards reads to the current cache, and ignores writes.
type readOnlyCache struct{ ecma.ForwardingObject }

func (readOnlyCache) Set(string, goja.Value) bool { return true }
func (readOnlyCache) Delete(string) bool          { return true }

// findValue returns what the cache holds for entry, or nil. JavaScript code may have stored any value.
func (c *requireCache) findValue(entry *Entry) goja.Value {
	if c.moduleClass == nil {
		return nil
	}
	return c.object().Get(entry.filename())
}

// findModule returns the module object of entry, or nil.
func (c *requireCache) findModule(entry *Entry) *goja.Object {
	module, _ := c.findValue(entry).(*goja.Object)
	return module
}

func (c *requireCache) setModule(entry *Entry, module goja.Value) {
	ecma.Must(c.object().Set(entry.filename(), module))
}

// removeModule removes the module of entry from the cache and from its parent's children. It returns the module, or nil.
func (c *requireCache) removeModule(entry *Entry) goja.Value {
	module := c.findValue(entry)
	if module == nil {
		return nil
	}
	ecma.Must(c.object().Delete(entry.filename()))
	children := ecma.Get(ecma.Get(module, "parent"), "children")
	if ecma.KindOf(children) != ecma.KindArray {
		return module
	}
	index := c.vm.Invoke(children, "indexOf", module)
	if index.ToInteger() >= 0 {
		c.vm.Invoke(children, "splice", index, c.vm.ToValue(1))
	}
	return module
}

// isolateModules replaces the cache with one that holds only the modules of shared, until restore is called.
func (c *requireCache) isolateModules(shared []*Entry) (restore func()) {
	outer := c.moduleClass.Get("_cache")
	inner := c.vm.CreateObject(nil)
	for _, entry := range shared {
		if module := ecma.Get(outer, entry.filename()); !goja.IsUndefined(module) {
			ecma.Define(inner, entry.filename(), module)
		}
	}
	ecma.Define(c.moduleClass, "_cache", inner)
	return func() { ecma.Define(c.moduleClass, "_cache", outer) }
}
