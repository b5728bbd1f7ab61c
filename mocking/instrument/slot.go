package instrument

import (
	"cmp"
	"fmt"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/internal/engine"
	"github.com/cloche/cloche/internal/records"
)

// slot is a variable whose value can be overridden by layers, which can be removed in any order:
// the [records.Binding] of an ES module's export, or a property of an object.
type slot interface {
	Value() goja.Value
	Rebind(get func(below func() goja.Value) goja.Value) (undo func())
}

// property mirrors a binding in a property of an object, so that reading the property has no overhead.
type property struct {
	object     *goja.Object
	name       string
	binding    records.Binding
	layerCount int
	// original is empty if the property was inherited or absent. written is the descriptor that was last defined.
	original, written goja.PropertyDescriptor
}

// propertySlot is a property that is patched through module, whose importers must be updated when it changes.
type propertySlot struct {
	*property
	module *Module
}

// getPropertySlot returns the slot for the property name of object, which need not exist yet. It fails if that cannot be redefined.
func (m *Module) getPropertySlot(object *goja.Object, name string) (slot, error) {
	in := m.instrumenter
	vm := in.host.VM
	properties := in.properties.get(vm, object)
	if p := properties[name]; p != nil && p.layerCount > 0 && p.isUnmodified(vm) {
		return propertySlot{p, m}, nil
	}
	// The value is read before the descriptor, because reading turns a lazy property into a data property.
	value := ecma.Get(object, name)
	original := vm.GetOwnDescriptorByName(object, name)
	if original.Configurable == goja.FLAG_FALSE && original.Writable != goja.FLAG_TRUE ||
		original.Empty() && !vm.CallReflect("isExtensible", object).ToBoolean() {
		return nil, fmt.Errorf("the property %q cannot be redefined", name)
	}
	p := &property{object: object, name: name, original: original, written: original}
	p.binding.Rebind(func(func() goja.Value) goja.Value {
		if ecma.IsCallable(original.Getter) {
			return vm.Call(original.Getter, object)
		}
		return value
	})
	if properties == nil {
		properties = map[string]*property{}
		in.properties.set(vm, object, properties)
	}
	properties[name] = p
	return propertySlot{p, m}, nil
}

func (p *property) Value() goja.Value { return p.binding.Value() }

func (p propertySlot) Rebind(get func(below func() goja.Value) goja.Value) (undo func()) {
	unbind := p.binding.Rebind(get)
	p.layerCount++
	p.writeProperty()
	return func() {
		unbind()
		p.layerCount--
		p.writeProperty()
	}
}

// isUnmodified reports whether the property still has the descriptor p.written.
func (p *property) isUnmodified(vm *engine.VM) bool {
	return isSameDescriptor(vm.GetOwnDescriptorByName(p.object, p.name), p.written)
}

// writeProperty updates the property from the binding, unless other code has modified it meanwhile.
func (p propertySlot) writeProperty() {
	vm := p.module.instrumenter.host.VM
	if !p.isUnmodified(vm) {
		return
	}
	descriptor := p.original
	switch {
	case p.layerCount == 0:
	case descriptor.IsAccessor():
		descriptor.Getter = vm.ToValue(func(goja.FunctionCall) goja.Value { return p.Value() })
	case descriptor.Empty():
		// The override of an inherited method must not appear in Object.keys.
		enumerable := goja.ToFlag(p.object.Prototype() == nil || p.object.Prototype().Get(p.name) == nil)
		descriptor = goja.PropertyDescriptor{Value: p.Value(), Writable: goja.FLAG_TRUE, Configurable: goja.FLAG_TRUE, Enumerable: enumerable}
	default:
		descriptor.Value = p.Value()
	}
	p.written = descriptor
	p.module.redefineProperty(p.object, p.name, descriptor)
}

// redefineProperty defines a property, or deletes it if descriptor is empty, and updates the ES modules that import it.
func (m *Module) redefineProperty(object *goja.Object, name string, descriptor goja.PropertyDescriptor) {
	stale := ecma.Get(object, name)
	setOwnProperty(object, name, descriptor)
	m.instrumenter.loader.Instances().SyncImports(m.instance.Entry, object, name, stale)
}

// setOwnProperty defines a property, or deletes it if descriptor is empty. It has no effect on an object that has been frozen.
func setOwnProperty(object *goja.Object, name string, descriptor goja.PropertyDescriptor) {
	if descriptor.Empty() {
		_ = object.Delete(name)
	} else {
		ecma.DefineOwnProperty(object, name, descriptor)
	}
}

func isSameDescriptor(a, b goja.PropertyDescriptor) bool {
	return isSameValue(a.Value, b.Value) && isSameValue(a.Getter, b.Getter) && a.Empty() == b.Empty()
}

func isSameValue(a, b goja.Value) bool {
	return cmp.Or(a, goja.Undefined()).SameAs(cmp.Or(b, goja.Undefined()))
}

// weakMap maps JavaScript objects to Go values, without keeping the objects alive. The zero value is an empty map.
type weakMap[T any] struct{ object *goja.Object }

type weakValue[T any] struct{ value T }

func (w *weakMap[T]) get(vm *engine.VM, key goja.Value) (value T) {
	if w.object != nil {
		if found, ok := vm.Invoke(w.object, "get", key).Export().(*weakValue[T]); ok {
			return found.value
		}
	}
	return value
}

func (w *weakMap[T]) set(vm *engine.VM, key *goja.Object, value T) {
	if w.object == nil {
		w.object = vm.Construct(vm.GlobalObject().Get("WeakMap"))
	}
	vm.Invoke(w.object, "set", key, vm.ToValue(&weakValue[T]{value}))
}
