package engine

import (
	"sync"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/engine/private"
)

// Override returns the value of one property of a built-in object. original is nil if goja has no such property.
type Override func(vm *VM, original goja.Value) goja.Value

// Patch overrides properties of an object whose properties goja creates on first use, such as the global object
// or Array.prototype. It is prepared once for the process, so a VM pays only for the properties that it reads.
type Patch struct {
	changes  map[string]func(original private.Factory) private.Factory
	once     sync.Once
	template private.Template
}

// NewPatch returns a patch that replaces or adds the properties in overrides, and removes those whose override is nil.
func NewPatch(overrides map[string]Override) *Patch {
	p := &Patch{changes: map[string]func(private.Factory) private.Factory{}}
	for name, override := range overrides {
		p.changes[name] = override.wrapFactory
	}
	return p
}

func (o Override) wrapFactory(createOriginal private.Factory) private.Factory {
	if o == nil {
		return nil
	}
	return func(runtime *goja.Runtime) goja.Value {
		var original goja.Value
		if createOriginal != nil {
			original = private.PropertyValue(createOriginal(runtime))
		}
		return private.NewDataProperty(o(findVM(runtime), original))
	}
}

// NewLazyGlobalsPatch returns a patch for the global object that adds each of globals as a non-enumerable [ecma.Realm.DefineLazy] property.
func NewLazyGlobalsPatch(globals map[string]func(*VM) goja.Value) *Patch {
	p := NewPatch(nil)
	for name, create := range globals {
		factory := func(runtime *goja.Runtime) goja.Value {
			vm := For(runtime)
			accessor := vm.NewLazyAccessor(vm.GlobalObject(), name, false, func() goja.Value { return create(vm) })
			return private.NewAccessorProperty(runtime, accessor, accessor)
		}
		p.changes[name] = func(private.Factory) private.Factory { return factory }
	}
	return p
}

// Apply patches object, whose keys must be unchanged and whose patched properties must not have been read.
// Every VM must apply the patches of an object in the same order.
func (p *Patch) Apply(object *goja.Object) {
	if CheckGojaVersion() != nil {
		return
	}
	p.once.Do(func() { p.template = private.DeriveTemplate(object, p.changes) })
	p.template.Apply(object)
}
