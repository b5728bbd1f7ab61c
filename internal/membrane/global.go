package membrane

import (
	"cmp"
	"slices"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/internal/engine"
)

// Contextify makes object, which belongs to the host, the global scope of guest, in which no JavaScript code may have run.
// The properties of object shadow the guest's standard globals, and new globals are defined on it.
func Contextify(guest *engine.VM, object *goja.Object) {
	g := &contextGlobal{vm: guest, target: getFactory(guest).global, contextObject: remoteObject{guest.Host(), guest, object}}
	traps := newTraps(guest, func(*goja.Object) propertyTraps { return g })
	traps.HasAndGet = func(_ *goja.Object, name string, _ goja.Value) goja.Value { return g.lookupVariable(name) }
	traps.PreventExtensions = func(*goja.Object) bool { return false }
	g.proxy = guest.ToValue(guest.NewProxy(g.target, traps)).(*goja.Object)
	ecma.DefineHidden(g.target, "globalThis", g.proxy)
	guest.SetGlobalObject(g.proxy)
}

// contextGlobal implements a guest's global object, a proxy of its original one. That target holds
// the standard globals, and a copy of each non-configurable property, as the proxy invariants require.
type contextGlobal struct {
	vm            *engine.VM
	target, proxy *goja.Object
	contextObject remoteObject
}

// isConstantGlobal reports whether name is a standard global that the context object cannot shadow.
func isConstantGlobal(name string) bool {
	return name == "undefined" || name == "NaN" || name == "Infinity"
}

// lookupVariable returns the value of the global variable name, or nil if there is none.
func (g *contextGlobal) lookupVariable(name string) goja.Value {
	if isConstantGlobal(name) {
		return g.target.Get(name)
	}
	scope := g.contextObject
	isGlobal := false
	value := CallInVM(g.vm, scope.owner, func() goja.Value {
		value := scope.object.Get(name)
		// A proxy returns undefined, not nil, for an absent property.
		isGlobal = value == scope.object
		if isGlobal || goja.IsUndefined(value) && !scope.owner.HasProperty(scope.object, scope.owner.ToValue(name)) {
			return nil
		}
		return value
	})
	if isGlobal {
		return g.proxy
	}
	if value == nil {
		return g.target.Get(name)
	}
	return value
}

func (g *contextGlobal) getProperty(key, receiver goja.Value) goja.Value {
	if name, ok := key.(goja.String); ok {
		return g.lookupVariable(name.String())
	}
	if g.contextObject.callReflect("has", key).ToBoolean() {
		return g.contextObject.callReflect("get", key)
	}
	return g.vm.CallReflect("get", g.target, key, receiver)
}

func (g *contextGlobal) hasProperty(key goja.Value) bool {
	return g.vm.HasProperty(g.target, key) || g.contextObject.callReflect("has", key).ToBoolean()
}

func (g *contextGlobal) setProperty(key, value, receiver goja.Value) bool {
	if receiver != g.proxy || isConstantGlobal(key.String()) {
		return g.vm.CallReflect("set", g.target, key, value, receiver).ToBoolean()
	}
	return g.contextObject.callReflect("set", key, value).ToBoolean()
}

func (g *contextGlobal) getOwnDescriptor(key goja.Value) goja.PropertyDescriptor {
	own := g.vm.GetOwnDescriptor(g.target, key)
	descriptor := g.contextObject.getOwnDescriptor(key)
	if descriptor.Empty() {
		return own
	}
	if original, _ := UnwrapObject(descriptor.Value); original == g.contextObject.object {
		descriptor.Value = g.proxy
	}
	if own.Configurable == goja.FLAG_FALSE {
		descriptor.Configurable = goja.FLAG_FALSE
	}
	if descriptor.Configurable == goja.FLAG_FALSE {
		isCopied := g.vm.DefineProperty(g.target, key, descriptor)
		if !isCopied {
			return own
		}
	}
	return descriptor
}

func (g *contextGlobal) defineProperty(key goja.Value, descriptor goja.PropertyDescriptor) bool {
	if cmp.Or(descriptor.Value, descriptor.Getter, descriptor.Setter) == nil {
		if known := g.contextObject.getOwnDescriptor(key); known.Empty() && g.hasProperty(key) {
			return g.vm.DefineProperty(g.target, key, descriptor)
		}
	}
	isNonConfigurable := descriptor.Configurable == goja.FLAG_FALSE
	own := g.vm.GetOwnDescriptor(g.target, key)
	if isNonConfigurable || own.Configurable == goja.FLAG_FALSE {
		isCopied := g.vm.DefineProperty(g.target, key, descriptor)
		if !isCopied {
			return false
		}
	}
	if isNonConfigurable && descriptor.Writable == goja.FLAG_TRUE && descriptor.Enumerable == goja.FLAG_TRUE {
		// This is a var or function declaration. The host sees an ordinary property, and the declaration succeeds even if the host's object rejects it.
		descriptor.Configurable = goja.FLAG_TRUE
		g.contextObject.defineProperty(key, descriptor)
		return true
	}
	return g.contextObject.defineProperty(key, descriptor)
}

func (g *contextGlobal) deleteProperty(key goja.Value) bool {
	return g.vm.DeleteProperty(g.target, key) && g.contextObject.callReflect("deleteProperty", key).ToBoolean()
}

func (g *contextGlobal) listOwnKeys() []goja.Value {
	seen := map[any]bool{}
	return slices.DeleteFunc(append(g.contextObject.listOwnKeys(), g.vm.ListOwnKeys(g.target)...), func(key goja.Value) bool {
		isDuplicate := seen[toMapKey(key)]
		seen[toMapKey(key)] = true
		return isDuplicate
	})
}
