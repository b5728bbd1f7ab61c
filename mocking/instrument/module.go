package instrument

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/internal/loader"
	publicloader "github.com/cloche/cloche/vmmodules/loader"
)

// Module is one instance of a module, as one hook sees it. Every change made through it is undone when the hook is removed.
// Its methods run JavaScript code, so they must be called inside the VM, for example from the patch function.
type Module struct {
	// Name is the name of the package or the built-in. For a file in no package, Name, Version, BaseDir and File are empty.
	Name, Version string
	// BaseDir is the package's directory, and File the module's slash-separated path in it.
	BaseDir, File string
	URL           string
	// Format is "module", "commonjs" or "builtin".
	Format publicloader.Format

	instrumenter *Instrumenter
	instance     loader.Instance
	// usesNodeInterop makes "default" of a CommonJS module mean module.exports, even if that has __esModule.
	usesNodeInterop bool
	exportsObject   *goja.Object
	undoStack       []func()
	isUndone        bool
}

func (in *Instrumenter) newModule(instance loader.Instance) *Module {
	entry := instance.Entry
	m := &Module{Name: entry.BuiltinName(), URL: entry.URL, Format: publicloader.Format(entry.Format), instrumenter: in, instance: instance}
	if p := in.loader.Packages().Find(entry.Path); p != nil {
		m.Name = p.Name
		m.Version = p.Version
		m.BaseDir = p.Dir
		m.File = getPathInPackage(p, entry)
	}
	return m
}

// String returns the module's path, or its URL if it is not a file.
func (m *Module) String() string { return cmp.Or(m.instance.Entry.Path, m.URL) }

// Wrap invokes callbacks around each call of the function at path. path is the name of an export, optionally
// followed by property names, as in "Client.prototype.query". For CommonJS, "default" is module.exports.
//
// The wrapper preserves the function's name, length and properties, and the call's this and new.target.
// If the module later assigns another function to the export, that function is wrapped too.
func (m *Module) Wrap(path string, callbacks Callbacks) error {
	target, err := m.findSlot(path)
	if err != nil {
		return err
	}
	// An export of a module in a cycle may be uninitialized.
	if value := target.Value(); value != nil && !ecma.IsCallable(value) {
		return fmt.Errorf("%q of %s is not a function", path, m)
	}
	m.OnRemove(target.Rebind(m.newWrapper(path, callbacks).getValue))
	return nil
}

// Replace sets the value at path to the result of replace. path has the same form as for [Module.Wrap].
// If original is another hook's function, it calls the underlying function instead once that hook is removed.
func (m *Module) Replace(path string, replace func(original goja.Value) goja.Value) error {
	target, err := m.findSlot(path)
	if err != nil {
		return err
	}
	m.assignSlot(target, replace(m.toHookValue(target.Value())))
	return nil
}

// OnRemove registers undo to be called when the hook is removed, for changes that the patch makes by other means.
// If the hook has already been removed, it calls undo immediately.
func (m *Module) OnRemove(undo func()) {
	m.undoStack = append(m.undoStack, undo)
	if m.isUndone {
		m.undoPatch()
	}
}

// undoPatch calls the undo functions in reverse order. It has no effect on a nil receiver.
func (m *Module) undoPatch() {
	if m == nil {
		return
	}
	undoStack := m.undoStack
	m.undoStack = nil
	m.isUndone = true
	for _, undo := range slices.Backward(undoStack) {
		err := m.instrumenter.host.Executor.CallUserCode(undo)
		if err != nil {
			m.instrumenter.reportError(fmt.Errorf("undoing the patch of %s failed: %w", m, err), true)
		}
	}
}

// findSlot returns the slot at path, or an error if there is no such export or property.
func (m *Module) findSlot(path string) (slot, error) {
	names := strings.Split(path, ".")
	if !m.hasExport(names[0]) {
		return nil, fmt.Errorf("%s has no export named %q", m, names[0])
	}
	if len(names) == 1 {
		return m.getExportSlot(path)
	}
	value := m.readExport(names[0])
	last := len(names) - 1
	for _, name := range names[1:last] {
		value = ecma.Get(value, name)
	}
	object, ok := value.(*goja.Object)
	if !ok || object.Get(names[last]) == nil {
		return nil, fmt.Errorf("%s has no property at the path %q", m, path)
	}
	return m.getPropertySlot(object, names[last])
}

// commonJSExports returns module.exports. The module must not be an ES module.
func (m *Module) commonJSExports() goja.Value { return ecma.Get(m.instance.Holder, "exports") }

// isModuleExports reports whether the export called name of a CommonJS module is module.exports itself.
func (m *Module) isModuleExports(name string) bool {
	if name != "default" {
		return name == "module.exports"
	}
	exports := m.commonJSExports()
	return m.usesNodeInterop || !ecma.Get(exports, "__esModule").ToBoolean() || goja.IsUndefined(ecma.Get(exports, name))
}

func (m *Module) hasExport(name string) bool {
	if record := m.instance.Record; record != nil {
		return record.Binding(name) != nil
	}
	exports, ok := m.commonJSExports().(*goja.Object)
	return m.isModuleExports(name) || ok && exports.Get(name) != nil
}

// readExport returns the value that importers see for name, which the module must export.
func (m *Module) readExport(name string) goja.Value {
	switch record := m.instance.Record; {
	case record != nil:
		return cmp.Or(record.Binding(name).Value(), goja.Undefined())
	case m.isModuleExports(name):
		return m.commonJSExports()
	}
	return ecma.Get(m.commonJSExports(), name)
}

// getExportSlot returns the slot of the export called name. For an ES module, that export must exist.
func (m *Module) getExportSlot(name string) (slot, error) {
	if record := m.instance.Record; record != nil {
		return record.Binding(name), nil
	}
	if m.isModuleExports(name) {
		return m.getPropertySlot(m.instance.Holder, "exports")
	}
	exports, ok := m.commonJSExports().(*goja.Object)
	if !ok {
		return nil, fmt.Errorf("the exports of %s are not an object", m)
	}
	found, err := m.getPropertySlot(exports, name)
	if err != nil && ecma.KindOf(exports) == ecma.KindObject {
		return m.getPropertySlot(m.makeExportsConfigurable(exports), name)
	}
	return found, err
}

// makeExportsConfigurable replaces a module.exports with non-configurable properties, such as a bundler's getters, by an object
// that forwards to it. This is never undone, because the forwarder behaves the same, and other hooks may have patched it.
func (m *Module) makeExportsConfigurable(original *goja.Object) *goja.Object {
	vm := m.instrumenter.host.VM
	forwarder := vm.CreateObject(original)
	for _, name := range original.GetOwnPropertyNames() {
		forward := vm.ToValue(func(call goja.FunctionCall) goja.Value {
			if len(call.Arguments) > 0 {
				ecma.Must(original.Set(name, call.Arguments[0]))
			}
			return ecma.Get(original, name)
		})
		ecma.Must(forwarder.DefineAccessorProperty(name, forward, forward, goja.FLAG_TRUE, vm.GetOwnDescriptorByName(original, name).Enumerable))
	}
	ecma.Must(m.instance.Holder.Set("exports", forwarder))
	m.instrumenter.loader.Instances().SyncImports(m.instance.Entry, m.instance.Holder, "exports", original)
	return forwarder
}
