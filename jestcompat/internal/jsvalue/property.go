package jsvalue

import (
	"iter"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/internal/engine"
)

// Descriptor is a complete property descriptor. Value is nil for an accessor property, and Get and Set are nil if absent.
type Descriptor struct {
	Value, Get, Set                    goja.Value
	Writable, Enumerable, Configurable bool
}

// NewDataDescriptor returns the descriptor of a writable, enumerable and configurable data property.
func NewDataDescriptor(value goja.Value) Descriptor {
	return Descriptor{Value: value, Writable: true, Enumerable: true, Configurable: true}
}

// Property is a reference to one key of one object. The property need not exist.
type Property struct {
	vm     *engine.VM
	Object *goja.Object
	Key    goja.Value
}

// NewProperty returns a reference to object[key]. It converts key to a string unless it is a symbol.
func NewProperty(vm *engine.VM, object *goja.Object, key goja.Value) Property {
	if _, ok := key.(*goja.Symbol); !ok {
		key = vm.ToValue(key.String())
	}
	return Property{vm: vm, Object: object, Key: key}
}

// NewNamedProperty returns a reference to object[name].
func NewNamedProperty(vm *engine.VM, object *goja.Object, name string) Property {
	return Property{vm: vm, Object: object, Key: vm.ToValue(name)}
}

// WithObject returns a reference to the same key of object.
func (p Property) WithObject(object *goja.Object) Property {
	p.Object = object
	return p
}

// String returns the key as it appears in error messages.
func (p Property) String() string { return ecma.ToText(p.Key) }

// Get is object[key].
func (p Property) Get() goja.Value { return p.vm.GetProperty(p.Object, p.Key) }

// Exists is key in object.
func (p Property) Exists() bool { return p.vm.HasProperty(p.Object, p.Key) }

// Set assigns value, and throws if the assignment fails, as in strict mode.
func (p Property) Set(value goja.Value) {
	if symbol, ok := p.Key.(*goja.Symbol); ok {
		ecma.Must(p.Object.SetSymbol(symbol, value))
		return
	}
	ecma.Must(p.Object.Set(p.Key.String(), value))
}

// TrySet assigns value, and reports whether the assignment succeeded.
func (p Property) TrySet(value goja.Value) bool {
	return p.vm.Catch(func() { p.Set(value) }) == nil
}

// Delete removes the property if it is configurable.
func (p Property) Delete() { p.vm.DeleteProperty(p.Object, p.Key) }

// GetOwnDescriptor returns the descriptor of the own property. ok is false if there is none.
func (p Property) GetOwnDescriptor() (descriptor Descriptor, ok bool) {
	own := p.vm.GetOwnDescriptor(p.Object, p.Key)
	nilIfAbsent := func(value goja.Value) goja.Value {
		if ecma.IsNullish(value) {
			return nil
		}
		return value
	}
	return Descriptor{
		Value: own.Value, Get: nilIfAbsent(own.Getter), Set: nilIfAbsent(own.Setter),
		Writable: own.Writable.Bool(), Enumerable: own.Enumerable.Bool(), Configurable: own.Configurable.Bool(),
	}, !own.Empty()
}

// FindDescriptor returns the nearest descriptor on the prototype chain and the object that has it, which is nil if there
// is none. It first initializes a lazy property (see [ecma.Realm.DefineLazy]), which then appears as a data property.
func (p Property) FindDescriptor() (Descriptor, *goja.Object) {
	for owner := p.Object; owner != nil; owner = owner.Prototype() {
		descriptor, ok := p.WithObject(owner).GetOwnDescriptor()
		if descriptor.Get != nil && descriptor.Get == descriptor.Set {
			p.Get()
			descriptor, ok = p.WithObject(owner).GetOwnDescriptor()
		}
		if ok {
			return descriptor, owner
		}
	}
	return Descriptor{}, nil
}

// Define is Object.defineProperty.
func (p Property) Define(d Descriptor) {
	configurable := goja.ToFlag(d.Configurable)
	enumerable := goja.ToFlag(d.Enumerable)
	symbol, isSymbol := p.Key.(*goja.Symbol)
	switch {
	case isSymbol && d.Value != nil:
		ecma.Must(p.Object.DefineDataPropertySymbol(symbol, d.Value, goja.ToFlag(d.Writable), configurable, enumerable))
	case isSymbol:
		ecma.Must(p.Object.DefineAccessorPropertySymbol(symbol, ecma.OrUndefined(d.Get), ecma.OrUndefined(d.Set), configurable, enumerable))
	case d.Value != nil:
		ecma.Must(p.Object.DefineDataProperty(p.Key.String(), d.Value, goja.ToFlag(d.Writable), configurable, enumerable))
	default:
		ecma.Must(p.Object.DefineAccessorProperty(p.Key.String(), ecma.OrUndefined(d.Get), ecma.OrUndefined(d.Set), configurable, enumerable))
	}
}

// SaveDescriptor returns a function that restores the current own descriptor, or deletes the property if it has none now.
func (p Property) SaveDescriptor() (restore func()) {
	if descriptor, ok := p.GetOwnDescriptor(); ok {
		return func() { p.Define(descriptor) }
	}
	return p.Delete
}

// IterateOwnProperties yields a reference to each own property of object.
func IterateOwnProperties(vm *engine.VM, object *goja.Object) iter.Seq[Property] {
	return func(yield func(Property) bool) {
		for _, key := range vm.ListOwnKeys(object) {
			if !yield(Property{vm: vm, Object: object, Key: key}) {
				return
			}
		}
	}
}
