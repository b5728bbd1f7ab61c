package membrane

import (
	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/ecma"
)

// newProxy returns a proxy that forwards every operation to w.original. Its target is an empty
// object of the same kind, which receives only the state that the proxy invariants require.
func (f *wrapperFactory) newProxy(w *wrapper) *goja.Object {
	w.target = f.newTarget(w)
	wrapperSlot.Set(w.target, w)
	if f.traps == nil {
		f.traps = f.newProxyTraps()
	}
	return f.ToValue(f.NewProxy(w.target, f.traps)).(*goja.Object)
}

var collectionClasses = map[ecma.Kind]string{
	ecma.KindMap: "Map", ecma.KindSet: "Set", ecma.KindWeakMap: "WeakMap", ecma.KindWeakSet: "WeakSet",
}

func (f *wrapperFactory) newTarget(w *wrapper) *goja.Object {
	kind := ecma.KindOf(w.original)
	if _, ok := goja.AssertConstructor(w.original); ok {
		// A bound function is the one constructor that has no prototype property.
		return f.Invoke(f.Intrinsic("Object"), "bind").(*goja.Object)
	}
	switch {
	case ecma.IsCallable(w.original):
		return f.ToValue(func(goja.FunctionCall) goja.Value { return nil }).(*goja.Object)
	case ecma.IsArray(w.original):
		return f.NewArray()
	case kind == ecma.KindPromise:
		w.promise = f.NewDeferred()
		// Only the original can be an unhandled rejection.
		ignore := f.ToValue(func(goja.FunctionCall) goja.Value { return nil })
		f.CallPrototypeMethod("Promise", "then", w.promise.Promise, ignore, ignore)
		return w.promise.Promise
	case collectionClasses[kind] != "":
		return f.Construct(f.global.Get(collectionClasses[kind]))
	}
	return f.CreateObject(nil)
}

func (f *wrapperFactory) newProxyTraps() *goja.ProxyTrapConfig {
	traps := newTraps(f.VM, func(target *goja.Object) propertyTraps { return wrapperSlot.Get(target) })
	traps.GetPrototypeOf = func(target *goja.Object) *goja.Object { return wrapperSlot.Get(target).getPrototype() }
	traps.SetPrototypeOf = func(target, prototype *goja.Object) bool {
		return wrapperSlot.Get(target).asRemoteObject().callReflect("setPrototypeOf", toObjectOrNull(prototype)).ToBoolean()
	}
	traps.IsExtensible = func(target *goja.Object) bool {
		w := wrapperSlot.Get(target)
		isExtensible := w.asRemoteObject().callReflect("isExtensible").ToBoolean()
		if !isExtensible {
			w.preventTargetExtensions()
		}
		return isExtensible
	}
	traps.PreventExtensions = func(target *goja.Object) bool {
		w := wrapperSlot.Get(target)
		isPrevented := w.asRemoteObject().callReflect("preventExtensions").ToBoolean()
		if isPrevented {
			w.preventTargetExtensions()
		}
		return isPrevented
	}
	traps.Apply = func(target *goja.Object, this goja.Value, arguments []goja.Value) goja.Value {
		return wrapperSlot.Get(target).callOriginal(this, arguments)
	}
	traps.Construct = func(target *goja.Object, arguments []goja.Value, newTarget *goja.Object) *goja.Object {
		return wrapperSlot.Get(target).constructOriginal(arguments, newTarget)
	}
	return traps
}

func (w *wrapper) asRemoteObject() remoteObject { return remoteObject{w.owner, w.client, w.original} }

func (w *wrapper) getPrototype() *goja.Object {
	prototype, _ := w.asRemoteObject().callReflect("getPrototypeOf").(*goja.Object)
	return prototype
}

func (w *wrapper) callOriginal(this goja.Value, arguments []goja.Value) goja.Value {
	values := append([]goja.Value{this}, arguments...)
	defer syncMirrors(values)
	return w.callInOwner(func() goja.Value {
		transferred := transferValues(values, w.client, w.owner)
		return w.owner.Call(w.original, transferred[0], transferred[1:]...)
	})
}

func (w *wrapper) constructOriginal(arguments []goja.Value, newTarget *goja.Object) *goja.Object {
	instance := w.callInOwner(func() goja.Value {
		return w.owner.CallReflect("construct", w.original, ecma.NewArray(w.owner.Runtime, transferValues(arguments, w.client, w.owner)), w.transferToOwner(newTarget))
	})
	if instanceWrapper := wrapperSlot.Get(instance); instanceWrapper != nil && newTarget != w.local {
		// A subclass may add private fields to the wrapper, which must then not be collected.
		instanceWrapper.pinToOriginal()
	}
	return instance.(*goja.Object)
}

func (w *wrapper) getOwnDescriptor(key goja.Value) goja.PropertyDescriptor {
	descriptor := w.asRemoteObject().getOwnDescriptor(key)
	if descriptor.Empty() {
		w.deleteFromTarget(key)
	} else if descriptor.Configurable == goja.FLAG_FALSE {
		w.client.DefineProperty(w.target, key, descriptor)
	}
	return descriptor
}

func (w *wrapper) defineProperty(key goja.Value, descriptor goja.PropertyDescriptor) bool {
	defined := w.asRemoteObject().defineProperty(key, descriptor)
	if defined && (descriptor.Configurable == goja.FLAG_FALSE || descriptor.Writable == goja.FLAG_FALSE) {
		w.getOwnDescriptor(key)
	}
	return defined
}

func (w *wrapper) hasProperty(key goja.Value) bool {
	found := w.asRemoteObject().callReflect("has", key).ToBoolean()
	if !found {
		w.deleteFromTarget(key)
	}
	return found
}

func (w *wrapper) getProperty(key, receiver goja.Value) goja.Value {
	if name, ok := key.(goja.String); ok && receiver == w.local {
		return w.callInOwner(func() goja.Value { return w.original.Get(name.String()) })
	}
	return w.asRemoteObject().callReflect("get", key, receiver)
}

func (w *wrapper) setProperty(key, value, receiver goja.Value) bool {
	return w.asRemoteObject().callReflect("set", key, value, receiver).ToBoolean()
}

func (w *wrapper) deleteProperty(key goja.Value) bool {
	removed := w.asRemoteObject().callReflect("deleteProperty", key).ToBoolean()
	if removed {
		w.deleteFromTarget(key)
	}
	return removed
}

func (w *wrapper) listOwnKeys() []goja.Value {
	keys := w.asRemoteObject().listOwnKeys()
	if w.isTargetNonExtensible() {
		w.retainTargetKeys(keys)
	}
	return keys
}

func (w *wrapper) deleteFromTarget(key goja.Value) {
	w.client.DeleteProperty(w.target, key)
}

func (w *wrapper) isTargetNonExtensible() bool {
	return !w.client.CallReflect("isExtensible", w.target).ToBoolean()
}

// retainTargetKeys deletes the properties of the target that are not in keys.
func (w *wrapper) retainTargetKeys(keys []goja.Value) {
	kept := make(map[any]bool, len(keys))
	for _, key := range keys {
		kept[toMapKey(key)] = true
	}
	for _, key := range w.client.ListOwnKeys(w.target) {
		if !kept[toMapKey(key)] {
			w.deleteFromTarget(key)
		}
	}
}

// preventTargetExtensions makes the target non-extensible, as the proxy invariants require once the original is.
func (w *wrapper) preventTargetExtensions() {
	if w.isTargetNonExtensible() {
		return
	}
	for _, key := range w.copyShape() {
		// The values are omitted, since reading an export of a module namespace may throw.
		w.client.DefineProperty(w.target, key, goja.PropertyDescriptor{Configurable: goja.FLAG_TRUE})
	}
	w.client.CallReflect("preventExtensions", w.target)
}

// copyShape copies the original's prototype to the target, deletes the keys that the original lacks, and returns the original's keys.
func (w *wrapper) copyShape() []goja.Value {
	keys := w.asRemoteObject().listOwnKeys()
	w.retainTargetKeys(keys)
	w.client.CallReflect("setPrototypeOf", w.target, toObjectOrNull(w.getPrototype()))
	return keys
}
