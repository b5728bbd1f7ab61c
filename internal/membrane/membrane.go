// Package membrane lets a VM and its guests use each other's objects.
//
// An object belongs to one goja runtime, its owner. Any other runtime, a client, gets a wrapper: the same one each time,
// which is unwrapped when it is passed back to the owner. Most wrappers are proxies (proxy.go). Those of errors, dates,
// regular expressions, boxed primitives and binary data are mirrors (mirror.go): real objects of the same kind, which built-ins accept.
//
// global.go makes an object of the host the global object of a guest, for node:vm.
package membrane

import (
	"maps"
	"slices"
	"weak"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/internal/engine"
)

// wrapper connects original, an object of owner, with local, the proxy or mirror that represents it in client.
type wrapper struct {
	owner, client   *engine.VM
	original, local *goja.Object
	// target is set for a proxy, promise if that target is a promise, and mirror for a mirror.
	target  *goja.Object
	promise *ecma.Deferred
	mirror  *mirror
}

var (
	wrapperSlot ecma.Slot[wrapper]
	// pinnedWrappersSlot holds, on an original, the wrappers that must live as long as it does.
	pinnedWrappersSlot ecma.Slot[[]*wrapper]
)

// wrapperFactory creates and finds the wrappers that one VM is the client of.
type wrapperFactory struct {
	*engine.VM
	// global is the VM's original global object, which [Contextify] may have replaced.
	global *goja.Object
	traps  *goja.ProxyTrapConfig
	// weakWrappers has the wrappers that are not pinned, by original. Strong references would make a guest retain every
	// object that it has received, and pinning them would make one shared object retain every guest.
	weakWrappers   map[weak.Pointer[goja.Object]]weak.Pointer[wrapper]
	sweepThreshold int
}

var factorySlot = engine.NewRealmSlot[*wrapperFactory]()

func getFactory(vm *engine.VM) *wrapperFactory {
	return factorySlot.GetOrCreate(vm, func() *wrapperFactory { return &wrapperFactory{VM: vm, global: vm.GlobalObject()} })
}

// TransferValue converts value, which belongs to from, to the value that represents it in to.
func TransferValue(value goja.Value, from, to *engine.VM) goja.Value {
	object, ok := value.(*goja.Object)
	if !ok || from == to {
		return value
	}
	if w := wrapperSlot.Get(object); w != nil {
		w.syncMirror()
		object = w.original
		from = w.owner
		if from == to {
			return object
		}
	}
	return getFactory(to).getWrapper(object, from).local
}

// CallInVM calls fn inside callee for caller, which must be running. The value that fn returns or throws is transferred to caller.
func CallInVM(caller, callee *engine.VM, fn func() goja.Value) (result goja.Value) {
	if caller == callee {
		return fn()
	}
	thrown, err := callee.Executor.CallAcrossRuntimes(func() { result = fn() })
	switch {
	case err != nil:
		panic(caller.NewError("Error", "ERR_SCRIPT_EXECUTION_INTERRUPTED", "%s", err))
	case thrown != nil:
		panic(TransferValue(thrown, callee, caller))
	}
	return TransferValue(result, callee, caller)
}

// UnwrapObject returns the original of a wrapper and the VM that owns it, or nils for any other value.
func UnwrapObject(value goja.Value) (*goja.Object, *engine.VM) {
	if w := wrapperSlot.Get(value); w != nil {
		return w.original, w.owner
	}
	return nil, nil
}

func (f *wrapperFactory) getWrapper(original *goja.Object, owner *engine.VM) *wrapper {
	w := f.findWrapper(original)
	if w == nil {
		w = &wrapper{owner: owner, client: f.VM, original: original}
		w.local = f.newMirror(w)
		if w.local == nil {
			w.local = f.newProxy(w)
		}
		wrapperSlot.Set(w.local, w)
		f.storeWrapper(w)
	}
	w.syncMirror()
	return w
}

func (f *wrapperFactory) findWrapper(original *goja.Object) *wrapper {
	if pins := pinnedWrappersSlot.Get(original); pins != nil {
		for _, w := range *pins {
			if w.client == f.VM {
				return w
			}
		}
	}
	if f.weakWrappers == nil {
		return nil
	}
	return f.weakWrappers[weak.Make(original)].Value()
}

func (f *wrapperFactory) storeWrapper(w *wrapper) {
	// A host outlives its guests, so the host's wrappers can be pinned without retaining a guest.
	if w.owner.Host() == f.VM {
		isPinned := w.pinToOriginal()
		if isPinned {
			return
		}
	}
	if f.weakWrappers == nil {
		f.weakWrappers = map[weak.Pointer[goja.Object]]weak.Pointer[wrapper]{}
		f.pinWeakKeys()
	}
	if len(f.weakWrappers) >= f.sweepThreshold {
		maps.DeleteFunc(f.weakWrappers, func(_ weak.Pointer[goja.Object], w weak.Pointer[wrapper]) bool { return w.Value() == nil })
		const minSweepThreshold = 256
		f.sweepThreshold = max(minSweepThreshold, 2*len(f.weakWrappers))
	}
	f.weakWrappers[weak.Make(w.original)] = weak.Make(w)
}

// pinToOriginal makes the wrapper live as long as its original. It returns false if the original has no slots.
func (w *wrapper) pinToOriginal() bool {
	pins := pinnedWrappersSlot.Get(w.original)
	if pins == nil {
		pins = new([]*wrapper)
		isStored := pinnedWrappersSlot.Set(w.original, pins)
		if !isStored {
			return false
		}
	}
	if !slices.Contains(*pins, w) {
		*pins = append(*pins, w)
	}
	return true
}

// pinWeakKeys overrides WeakMap and WeakSet to pin a wrapper that is used as a key. Its entry would otherwise be collected with it.
func (f *wrapperFactory) pinWeakKeys() {
	for class, name := range map[string]string{"WeakMap": "set", "WeakSet": "add"} {
		prototype, ok := ecma.Get(f.global.Get(class), "prototype").(*goja.Object)
		if !ok {
			continue
		}
		method := prototype.Get(name)
		// A frozen prototype keeps its method.
		_ = prototype.Set(name, f.NewFunction(name, ecma.GetLength(method), func(call goja.FunctionCall) goja.Value {
			if w := wrapperSlot.Get(call.Argument(0)); w != nil {
				w.pinToOriginal()
			}
			return f.Call(method, call.This, call.Arguments...)
		}))
	}
}

// transferToClient transfers a value of the owner to the client, and transferToOwner does the reverse.
func (w *wrapper) transferToClient(value goja.Value) goja.Value {
	return TransferValue(value, w.owner, w.client)
}
func (w *wrapper) transferToOwner(value goja.Value) goja.Value {
	return TransferValue(value, w.client, w.owner)
}

// callInOwner calls fn inside the VM that owns the original.
func (w *wrapper) callInOwner(fn func() goja.Value) goja.Value {
	return CallInVM(w.client, w.owner, fn)
}
