package instrument

import (
	"slices"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/ecma"
)

// Exports returns a writable view of the module's namespace. Reading a property returns
// the value that importers see, and assigning one replaces that export until the hook is removed.
func (m *Module) Exports() *goja.Object {
	if m.exportsObject != nil {
		return m.exportsObject
	}
	// The view cannot be a Proxy, because OpenTelemetry's unwrap ignores proxies.
	vm := m.instrumenter.host.VM
	m.exportsObject = vm.NewDynamicObject(&exportsView{Module: m, writes: map[string]viewWrite{}, extraProperties: map[string]goja.Value{}})
	// A dynamic object cannot have symbol properties, so its prototype stores them.
	symbols := vm.CreateObject(nil)
	ecma.Must(symbols.SetSymbol(goja.SymToStringTag, "Module"))
	ecma.Must(m.exportsObject.SetPrototype(vm.ToValue(vm.NewProxy(symbols, &goja.ProxyTrapConfig{
		SetSym: func(_ *goja.Object, key *goja.Symbol, value, _ goja.Value) bool {
			return symbols.SetSymbol(key, value) == nil
		},
	})).(*goja.Object)))
	return m.exportsObject
}

// exportsView implements [goja.DynamicObject] for [Module.Exports].
type exportsView struct {
	*Module
	writes map[string]viewWrite
	// extraProperties holds the hook's assignments to names that an ES module does not export.
	extraProperties map[string]goja.Value
}

// viewWrite is a hook's assignment to an export, with the value that it replaced.
type viewWrite struct {
	*assignment
	previous goja.Value
}

func (v *exportsView) Has(name string) bool {
	return v.hasExport(name) || v.extraProperties[name] != nil
}
func (v *exportsView) Delete(string) bool { return false }

func (v *exportsView) Get(name string) goja.Value {
	if !v.hasExport(name) {
		return v.extraProperties[name]
	}
	return v.toHookValue(v.readExport(name))
}

func (v *exportsView) Set(name string, value goja.Value) bool {
	if value == nil {
		// Object.defineProperty was called with a descriptor that has no value.
		return true
	}
	if v.instance.Record != nil && !v.hasExport(name) {
		v.extraProperties[name] = value
		return true
	}
	// Restoring the previous value reverts the assignment, which makes the export live again.
	if earlier, ok := v.writes[name]; ok {
		delete(v.writes, name)
		earlier.revert()
		if isSameValue(value, earlier.previous) {
			return true
		}
	}
	if previous := v.Get(name); previous == nil || !isSameValue(value, previous) {
		target, err := v.getExportSlot(name)
		if err != nil {
			panic(v.instrumenter.host.NewTypeError("Cannot patch %s: %s", v.Module, err))
		}
		v.writes[name] = viewWrite{v.assignSlot(target, value), previous}
	}
	return true
}

func (v *exportsView) Keys() []string {
	if record := v.instance.Record; record != nil {
		return record.Namespace().GetOwnPropertyNames()
	}
	var names []string
	if exports, ok := v.commonJSExports().(*goja.Object); ok {
		names = exports.Keys()
	}
	if !slices.Contains(names, "default") {
		names = append(names, "default")
	}
	return names
}
