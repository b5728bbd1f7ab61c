package records

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/ecma"
)

// newNamespace creates the module's namespace object. It returns nil for an object module that has not been evaluated.
func (m *Module) newNamespace() goja.Value {
	record, isObject := m.record.(*objectModule)
	switch {
	case isObject && record.object == nil:
		return nil
	case isObject && record.IsNamespace != nil && record.IsNamespace(record.object):
		return record.object
	case m.options.WritableNamespace && m.options.ExportsObject:
		return m.RequireValue()
	case m.options.WritableNamespace:
		return m.newWritableNamespace(false)
	}
	return m.newExoticNamespace("Module", nil)
}

func (m *Module) newDeferredNamespace() goja.Value {
	return m.newExoticNamespace("Deferred Module", m.evaluateDeferred)
}

// RequireValue returns the value of require for an evaluated module. As in Node, that is its export
// named "module.exports", or else a namespace that has __esModule if it has a default export. With
// [Options.ExportsObject], "module.exports" is an ordinary name.
func (m *Module) RequireValue() goja.Value {
	if record, ok := m.record.(*objectModule); ok && record.object != nil {
		return record.object
	}
	if binding := m.Binding("module.exports"); binding != nil && !m.options.ExportsObject {
		return binding.Value()
	}
	return getOrCreateBinding(&m.requireValue, func() goja.Value {
		switch {
		case m.options.WritableNamespace:
			return m.newWritableNamespace(true)
		case m.Binding("default") == nil || m.Binding(esModuleMarker) != nil:
			return m.Namespace()
		}
		names, bindings := m.listExports()
		bindings[esModuleMarker] = &Binding{value: m.host.vm.ToValue(true)}
		return m.newNamespaceProxy("Module", append(names, esModuleMarker), bindings, nil)
	}).Value()
}

const esModuleMarker = "__esModule"

func (m *Module) newExoticNamespace(tag string, evaluate func()) goja.Value {
	names, bindings := m.listExports()
	if evaluate != nil {
		// Awaiting a deferred namespace must not evaluate the module.
		names = slices.DeleteFunc(names, func(name string) bool { return name == "then" })
		delete(bindings, "then")
	}
	return m.newNamespaceProxy(tag, names, bindings, evaluate)
}

// newNamespaceProxy creates a module namespace exotic object. evaluate, if set, is called before each access to the exports.
//
// https://tc39.es/ecma262/#sec-module-namespace-exotic-objects
func (m *Module) newNamespaceProxy(tag string, names []string, bindings map[string]*Binding, evaluate func()) goja.Value {
	h := m.host
	vm := m.host.vm
	table := &namespaceTable{m, bindings}
	m.ownTables = append(m.ownTables, table)
	slices.SortFunc(names, ecma.CompareCodeUnits)
	// A proxy may report a property as non-configurable only if its target has that property.
	target := vm.CreateObject(nil)
	for _, name := range names {
		ecma.Must(target.DefineDataProperty(name, goja.Undefined(), goja.FLAG_TRUE, goja.FLAG_FALSE, goja.FLAG_TRUE))
	}
	ecma.Must(target.DefineDataPropertySymbol(goja.SymToStringTag, vm.ToValue(tag), goja.FLAG_FALSE, goja.FLAG_FALSE, goja.FLAG_FALSE))
	vm.CallReflect("preventExtensions", target)

	find := func(name string) *Binding {
		if evaluate != nil && name != "then" {
			evaluate()
		}
		return table.bindings[name]
	}
	read := func(name string) goja.Value {
		if binding := find(name); binding != nil {
			return h.checkInitialized(binding.Value(), name)
		}
		return nil
	}
	return vm.ToValue(vm.NewProxy(target, &goja.ProxyTrapConfig{
		Get: func(_ *goja.Object, name string, _ goja.Value) goja.Value {
			return cmp.Or(read(name), goja.Undefined())
		},
		GetOwnPropertyDescriptor: func(_ *goja.Object, name string) goja.PropertyDescriptor {
			return newDataDescriptor(read(name), goja.FLAG_FALSE)
		},
		DefineProperty: func(_ *goja.Object, name string, descriptor goja.PropertyDescriptor) bool {
			value := read(name)
			return value != nil && !descriptor.IsAccessor() && descriptor.Configurable != goja.FLAG_TRUE &&
				descriptor.Enumerable != goja.FLAG_FALSE && descriptor.Writable != goja.FLAG_FALSE &&
				(descriptor.Value == nil || descriptor.Value.SameAs(value))
		},
		Has:            func(_ *goja.Object, name string) bool { return find(name) != nil },
		DeleteProperty: func(_ *goja.Object, name string) bool { return find(name) == nil },
		Set:            func(*goja.Object, string, goja.Value, goja.Value) bool { return false },
		SetSym:         func(*goja.Object, *goja.Symbol, goja.Value, goja.Value) bool { return false },
		OwnKeys: func(*goja.Object) *goja.Object {
			find("")
			keys := ecma.NewArray(vm.Runtime, names)
			ecma.Define(keys, strconv.Itoa(len(names)), goja.SymToStringTag)
			return keys
		},
	}))
}

// newDataDescriptor returns the descriptor of an export, or the empty descriptor if value is nil.
func newDataDescriptor(value goja.Value, configurable goja.Flag) goja.PropertyDescriptor {
	if value == nil {
		return goja.PropertyDescriptor{}
	}
	return goja.PropertyDescriptor{Value: value, Writable: goja.FLAG_TRUE, Enumerable: goja.FLAG_TRUE, Configurable: configurable}
}
