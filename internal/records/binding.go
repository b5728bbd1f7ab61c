package records

import (
	"slices"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/compile"
)

// Binding is one exported variable, shared by all its importers, re-exports and namespaces.
type Binding struct {
	// value is nil in the temporal dead zone. If get is set, it returns the value instead.
	value goja.Value
	get   func() goja.Value
	// rebindings is ordered oldest first.
	rebindings []*rebinding
	// lastWrite is the rebinding that a write to a writable namespace has made, or nil.
	lastWrite *namespaceWrite
	// target is set for a forwarding binding, which a [Relinking] creates.
	target *Binding
}

type rebinding struct {
	get func(below func() goja.Value) goja.Value
}

// Value returns the value that importers read, or nil if the variable is not initialized yet.
func (b *Binding) Value() goja.Value {
	if b.get == nil && len(b.rebindings) == 0 {
		return b.value
	}
	return b.readRebound(b.rebindings)
}

// Rebind makes importers read the result of get, until undo is called. Rebindings stack, and may be undone in any order.
func (b *Binding) Rebind(get func(below func() goja.Value) goja.Value) (undo func()) {
	added := &rebinding{get}
	b.rebindings = append(slices.Clip(b.rebindings), added)
	return func() {
		b.rebindings = slices.DeleteFunc(slices.Clone(b.rebindings), func(other *rebinding) bool { return other == added })
	}
}

// readRebound returns the value as seen through rebindings, which is a prefix of the binding's list.
func (b *Binding) readRebound(rebindings []*rebinding) goja.Value {
	switch top := len(rebindings) - 1; {
	case top >= 0:
		return rebindings[top].get(func() goja.Value { return b.readRebound(rebindings[:top]) })
	case b.get != nil:
		return b.get()
	}
	return b.value
}

// checkInitialized returns value, which was read from the binding called name. It throws a ReferenceError if value is nil.
func (h *Host) checkInitialized(value goja.Value, name string) goja.Value {
	if value == nil {
		panic(h.vm.NewError("ReferenceError", "", "Cannot access '%s' before initialization", name))
	}
	return value
}

// getPhaseBinding returns the binding of the module's namespace, deferred namespace or source object, depending
// on phase. It returns nil for the source phase of a module that has no source object.
func (m *Module) getPhaseBinding(phase compile.Phase) *Binding {
	switch phase {
	case compile.Source:
		if m.source == nil && m.options.Source != nil {
			m.source = &Binding{value: m.options.Source}
		}
		return m.source
	case compile.Defer:
		return getOrCreateBinding(&m.deferredNamespace, m.newDeferredNamespace)
	default:
		return getOrCreateBinding(&m.namespace, m.newNamespace)
	}
}

// getOrCreateBinding returns *field, and first sets it to a new binding if it is nil.
// That binding calls create on each read until the result is not nil.
func getOrCreateBinding(field **Binding, create func() goja.Value) *Binding {
	if *field == nil {
		binding := &Binding{}
		binding.get = func() goja.Value {
			binding.value = create()
			if binding.value != nil {
				binding.get = nil
			}
			return binding.value
		}
		*field = binding
	}
	return *field
}

func (m *Module) checkSource(specifier string) *Failure {
	if m.options.Source != nil {
		return nil
	}
	return newLinkFailure("The requested module '%s' has no source phase", specifier)
}
