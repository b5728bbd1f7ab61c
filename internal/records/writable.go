package records

import (
	"cmp"
	"slices"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/ecma"
)

// writableNamespace behaves like the exports object of transpiled code: it gains names as the module's `export *` declarations
// run, and a write to a name rebinds that export. Spies and patches therefore need no knowledge of modules.
type writableNamespace struct {
	*Module
	// target holds the properties that JavaScript code has added besides the exports.
	target   *goja.Object
	bindings map[string]*Binding
}

// namespaceWrite is a rebinding that an assignment or defineProperty has made.
type namespaceWrite struct {
	descriptor goja.PropertyDescriptor
	undo       func()
}

// newWritableNamespace creates a namespace. With hasESModuleMarker it has the __esModule property that transpiled code checks.
func (m *Module) newWritableNamespace(hasESModuleMarker bool) goja.Value {
	vm := m.host.vm
	n := &writableNamespace{Module: m, target: vm.CreateObject(nil), bindings: map[string]*Binding{}}
	if hasESModuleMarker {
		n.target = vm.NewObject()
		ecma.DefineHidden(n.target, esModuleMarker, vm.ToValue(true))
	} else {
		ecma.Must(n.target.DefineDataPropertySymbol(goja.SymToStringTag, vm.ToValue("Module"), goja.FLAG_FALSE, goja.FLAG_TRUE, goja.FLAG_FALSE))
	}
	return vm.ToValue(vm.NewProxy(n.target, &goja.ProxyTrapConfig{
		Get:                      n.getProperty,
		GetOwnPropertyDescriptor: n.getOwnPropertyDescriptor,
		DefineProperty:           n.defineProperty,
		Set: func(target *goja.Object, name string, value, _ goja.Value) bool {
			if object := n.beginObjectWrite(name); object != nil {
				return vm.CallReflect("set", object, vm.ToValue(name), value).ToBoolean()
			}
			return n.defineProperty(target, name, newDataDescriptor(value, goja.FLAG_TRUE))
		},
		Has: func(target *goja.Object, name string) bool {
			return n.findExport(name) != nil || target.Get(name) != nil
		},
		OwnKeys: n.ownKeys,
		// The namespace may still gain names.
		PreventExtensions: func(*goja.Object) bool { return false },
	}))
}

func (n *writableNamespace) findExport(name string) *Binding {
	binding := n.bindings[name]
	if binding == nil && !n.isMissingExport(name) {
		binding = n.Binding(name)
		if binding != nil {
			n.bindings[name] = binding
		}
	}
	return binding
}

func (n *writableNamespace) getProperty(target *goja.Object, name string, _ goja.Value) goja.Value {
	if binding := n.findExport(name); binding != nil {
		return cmp.Or(binding.Value(), goja.Undefined())
	}
	if value := target.Get(name); value != nil {
		return value
	}
	// Promise resolution and transpiled code read these two names from any namespace, so they must not throw.
	if name != "then" && name != esModuleMarker && n.isMissingExport(name) {
		return n.Binding(name).Value()
	}
	return goja.Undefined()
}

func (n *writableNamespace) getOwnPropertyDescriptor(target *goja.Object, name string) goja.PropertyDescriptor {
	binding := n.findExport(name)
	switch {
	case binding == nil:
		return n.host.vm.GetOwnDescriptorByName(target, name)
	case binding.lastWrite != nil && binding.lastWrite.descriptor.IsAccessor():
		return binding.lastWrite.descriptor
	}
	return newDataDescriptor(cmp.Or(binding.Value(), goja.Undefined()), goja.FLAG_TRUE)
}

// beginObjectWrite returns the object of which the export called name is a view, or nil. The
// caller must write to that object, and the export is live from now on.
func (n *writableNamespace) beginObjectWrite(name string) *goja.Object {
	record, ok := n.record.(*objectModule)
	if !ok || record.Snapshot || name == "default" && record.isDefault {
		return nil
	}
	delete(record.copiedValues, name)
	object, _ := record.object.(*goja.Object)
	return object
}

func (n *writableNamespace) defineProperty(target *goja.Object, name string, descriptor goja.PropertyDescriptor) bool {
	vm := n.host.vm
	binding := n.findExport(name)
	if object := n.beginObjectWrite(name); object != nil {
		return ecma.DefineOwnProperty(object, name, descriptor)
	}
	if binding == nil {
		return ecma.DefineOwnProperty(target, name, descriptor)
	}
	if binding.lastWrite != nil {
		binding.lastWrite.undo()
		binding.lastWrite = nil
	}
	// Writing back the original value, as restoring a spy does, makes the export live again.
	if current := binding.Value(); descriptor.IsGeneric() || descriptor.Value != nil && current != nil && descriptor.Value.SameAs(current) {
		return true
	}
	descriptor.Enumerable = goja.FLAG_TRUE
	descriptor.Configurable = goja.FLAG_TRUE
	binding.lastWrite = &namespaceWrite{descriptor: descriptor, undo: binding.Rebind(func(func() goja.Value) goja.Value {
		if ecma.IsCallable(descriptor.Getter) {
			return vm.Call(descriptor.Getter, nil)
		}
		return cmp.Or(descriptor.Value, goja.Undefined())
	})}
	return true
}

func (n *writableNamespace) ownKeys(target *goja.Object) *goja.Object {
	vm := n.host.vm
	names, bindings := n.listExports()
	if !n.options.Lenient {
		slices.SortFunc(names, ecma.CompareCodeUnits)
	}
	keys := make([]goja.Value, len(names))
	for i, name := range names {
		keys[i] = vm.ToValue(name)
	}
	added := slices.DeleteFunc(vm.ListOwnKeys(target), func(key goja.Value) bool {
		return goja.IsString(key) && bindings[key.String()] != nil
	})
	return ecma.NewArray(vm.Runtime, append(keys, added...))
}
