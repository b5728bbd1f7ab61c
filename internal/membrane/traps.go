package membrane

import (
	"cmp"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/internal/engine"
)

// propertyTraps has the proxy traps that take a key, which may be a string or a symbol.
type propertyTraps interface {
	getOwnDescriptor(key goja.Value) goja.PropertyDescriptor
	defineProperty(key goja.Value, descriptor goja.PropertyDescriptor) bool
	hasProperty(key goja.Value) bool
	getProperty(key, receiver goja.Value) goja.Value
	setProperty(key, value, receiver goja.Value) bool
	deleteProperty(key goja.Value) bool
	listOwnKeys() []goja.Value
}

// newTraps returns a proxy configuration that calls the traps that findTraps returns for the proxy's target.
func newTraps(vm *engine.VM, findTraps func(target *goja.Object) propertyTraps) *goja.ProxyTrapConfig {
	type (
		object     = *goja.Object
		symbol     = *goja.Symbol
		descriptor = goja.PropertyDescriptor
	)
	get := func(t object, key, receiver goja.Value) goja.Value {
		return cmp.Or(findTraps(t).getProperty(key, receiver), goja.Undefined())
	}
	return &goja.ProxyTrapConfig{
		GetOwnPropertyDescriptor:    func(t object, key string) descriptor { return findTraps(t).getOwnDescriptor(vm.ToValue(key)) },
		GetOwnPropertyDescriptorSym: func(t object, key symbol) descriptor { return findTraps(t).getOwnDescriptor(key) },

		DefineProperty:    func(t object, key string, d descriptor) bool { return findTraps(t).defineProperty(vm.ToValue(key), d) },
		DefinePropertySym: func(t object, key symbol, d descriptor) bool { return findTraps(t).defineProperty(key, d) },
		Has:               func(t object, key string) bool { return findTraps(t).hasProperty(vm.ToValue(key)) },
		HasSym:            func(t object, key symbol) bool { return findTraps(t).hasProperty(key) },
		Get:               func(t object, key string, receiver goja.Value) goja.Value { return get(t, vm.ToValue(key), receiver) },
		GetSym:            func(t object, key symbol, receiver goja.Value) goja.Value { return get(t, key, receiver) },
		Set: func(t object, key string, v, receiver goja.Value) bool {
			return findTraps(t).setProperty(vm.ToValue(key), v, receiver)
		},
		SetSym: func(t object, key symbol, v, receiver goja.Value) bool {
			return findTraps(t).setProperty(key, v, receiver)
		},
		DeleteProperty:    func(t object, key string) bool { return findTraps(t).deleteProperty(vm.ToValue(key)) },
		DeletePropertySym: func(t object, key symbol) bool { return findTraps(t).deleteProperty(key) },
		OwnKeys:           func(t object) object { return ecma.NewArray(vm.Runtime, findTraps(t).listOwnKeys()) },
	}
}
