package instrument

import (
	"cmp"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/ecma"
)

// assignment is a value that a hook has stored in a slot.
//
// A later hook that wraps the value keeps it in a closure, where no undo can reach it. Other hooks
// therefore receive a proxy, which calls the slot's underlying value once the assignment is reverted.
type assignment struct {
	module *Module
	slot   slot
	value  goja.Value
	// below returns the value that the assignment covers.
	below func() goja.Value
	// unbind is nil once the assignment has been reverted.
	unbind func()
	proxy  goja.Value
	// exposesProxy stores the proxy in the slot instead of value, for a hook that reads the object directly.
	exposesProxy bool
}

// assignSlot stores value in target until the patch of m is undone.
func (m *Module) assignSlot(target slot, value goja.Value) *assignment {
	a := &assignment{module: m, slot: target, value: cmp.Or(value, goja.Undefined()), unbind: func() {}}
	a.unbind = target.Rebind(a.getValue)
	if ecma.IsCallable(a.value) {
		// The first read calls getValue, which records a.below.
		target.Value()
		m.instrumenter.assignments.set(m.instrumenter.host.VM, a.value.(*goja.Object), a)
	}
	m.OnRemove(a.revert)
	return a
}

// getValue is the getter that is bound to the slot.
func (a *assignment) getValue(below func() goja.Value) goja.Value {
	a.below = below
	switch {
	case a.unbind == nil:
		return below()
	case a.exposesProxy:
		return a.getProxy()
	}
	return a.value
}

func (a *assignment) revert() {
	if unbind := a.unbind; unbind != nil {
		a.unbind = nil
		unbind()
	}
}

func (a *assignment) getProxy() goja.Value {
	if a.proxy == nil {
		in := a.module.instrumenter
		a.proxy = in.newProxy(a.value.(*goja.Object), func(call invocation) goja.Value {
			if a.unbind == nil {
				call.function = a.below()
			}
			return call.invoke(in.host.VM)
		})
		in.assignments.set(in.host.VM, a.proxy.(*goja.Object), a)
	}
	return a.proxy
}

// toHookValue returns value as the hook of m should see it: a function that another hook has assigned is replaced by its proxy.
func (m *Module) toHookValue(value goja.Value) goja.Value {
	value = cmp.Or(value, goja.Undefined())
	switch a := m.instrumenter.assignments.get(m.instrumenter.host.VM, value); {
	case a == nil || a.unbind == nil:
		return value
	case a.module == m:
		return a.value
	default:
		return a.getProxy()
	}
}

// recordChanges calls change, which modifies the own properties of object directly, and records the modifications so that they are undone with the hook.
func (m *Module) recordChanges(object *goja.Object, change func()) {
	vm := m.instrumenter.host.VM
	before := map[string]goja.PropertyDescriptor{}
	for _, name := range object.GetOwnPropertyNames() {
		before[name] = vm.GetOwnDescriptorByName(object, name)
		if a := m.instrumenter.assignments.get(vm, cmp.Or(before[name].Value, goja.Undefined())); a != nil && a.unbind != nil {
			a.setExposesProxy(true)
			defer a.setExposesProxy(false)
			before[name] = vm.GetOwnDescriptorByName(object, name)
		}
	}
	// The changes made before an exception are recorded too.
	thrown := vm.Catch(change)
	for _, name := range object.GetOwnPropertyNames() {
		m.recordPropertyChange(object, name, before[name])
		delete(before, name)
	}
	for name, deleted := range before {
		m.recordPropertyChange(object, name, deleted)
	}
	if thrown != nil {
		panic(thrown)
	}
}

func (a *assignment) setExposesProxy(exposesProxy bool) {
	if p, ok := a.slot.(propertySlot); ok {
		a.exposesProxy = exposesProxy
		p.writeProperty()
	}
}

// recordPropertyChange compares a property with the descriptor before, and makes any difference part of the patch of m.
func (m *Module) recordPropertyChange(object *goja.Object, name string, before goja.PropertyDescriptor) {
	in := m.instrumenter
	after := in.host.GetOwnDescriptorByName(object, name)
	if isSameDescriptor(before, after) {
		return
	}
	// A changed data property is restored and then assigned, so that other hooks can stack on it.
	isRestored := before.Value != nil && after.Value != nil && ecma.DefineOwnProperty(object, name, before)
	if isRestored {
		target, err := m.getPropertySlot(object, name)
		if err == nil {
			m.assignSlot(target, after.Value)
			return
		}
	}
	setOwnProperty(object, name, after)
	m.OnRemove(func() {
		if isSameDescriptor(in.host.GetOwnDescriptorByName(object, name), after) {
			m.redefineProperty(object, name, before)
		}
	})
}
