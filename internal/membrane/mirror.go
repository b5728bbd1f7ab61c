package membrane

import (
	"cmp"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/internal/engine"
)

// mirror synchronizes a real object with its original. Its prototype is a wrapper, so its methods operate on the original.
// Binary data shares its memory. For the other kinds, the own properties and a date's time are synchronized
// whenever either object is transferred or passed to a call.
type mirror struct {
	kind                    ecma.Kind
	hasPrototype, isSyncing bool
	// original and local hold the state of each object at the last synchronization.
	original, local mirrorState
}

// mirrorState is a snapshot of one of a mirror's two objects. properties is keyed by [toMapKey].
type mirrorState struct {
	vm         *engine.VM
	object     *goja.Object
	properties map[any]propertyState
	time       goja.Value
}

// propertyState has a property's key, and its value or getter.
type propertyState struct{ key, value goja.Value }

// newMirror creates the mirror of w.original, or returns nil if objects of that kind get a proxy.
func (f *wrapperFactory) newMirror(w *wrapper) (local *goja.Object) {
	switch kind := ecma.KindOf(w.original); kind {
	case ecma.KindError:
		// If the stack cannot be formatted, it is copied as it is.
		_, _ = w.owner.Executor.CallAcrossRuntimes(func() { w.owner.Stacks.Normalize(w.original) })
		local = f.Construct(f.Intrinsic("Error"))
		ecma.Must(local.Delete("stack"))
	case ecma.KindDate:
		local = f.Construct(f.Intrinsic("Date"))
	case ecma.KindRegExp:
		local = f.Construct(f.Intrinsic("RegExp"), w.callIntrinsicGetter("RegExp", "source"), w.callIntrinsicGetter("RegExp", "flags"))
	case ecma.KindBoxed:
		local = f.newBoxedMirror(w)
	case ecma.KindArrayBuffer:
		local = f.ToValue(f.NewArrayBuffer(w.original.Export().(goja.ArrayBuffer).Bytes())).(*goja.Object)
	case ecma.KindTypedArray:
		class := w.callInOwner(func() goja.Value { return w.owner.ToValue(w.owner.TypedArrayName(w.original)) })
		local = f.newViewMirror(w, class.String(), "length")
	case ecma.KindDataView:
		local = f.newViewMirror(w, "DataView", "byteLength")
	}
	if local != nil {
		w.mirror = &mirror{
			kind:     ecma.KindOf(w.original),
			original: mirrorState{vm: w.owner, object: w.original}, local: mirrorState{vm: f.VM, object: local},
		}
	}
	return local
}

// callIntrinsicGetter calls the getter name of the prototype of a standard class on the original, and transfers the result.
func (w *wrapper) callIntrinsicGetter(class, name string) goja.Value {
	return w.callInOwner(func() goja.Value {
		prototype := ecma.Get(getFactory(w.owner).global.Get(class), "prototype")
		return w.owner.CallReflect("get", prototype, w.owner.ToValue(name), w.original)
	})
}

func (f *wrapperFactory) newViewMirror(w *wrapper, class, length string) *goja.Object {
	return f.Construct(f.global.Get(class), w.callIntrinsicGetter(class, "buffer"), w.callIntrinsicGetter(class, "byteOffset"), w.callIntrinsicGetter(class, length))
}

func (f *wrapperFactory) newBoxedMirror(w *wrapper) *goja.Object {
	primitive := w.callInOwner(func() goja.Value {
		_, primitive := w.owner.Unbox(w.original)
		return primitive
	})
	if goja.IsUndefined(primitive) {
		return nil
	}
	return primitive.ToObject(f.Runtime)
}

func syncMirrors(values []goja.Value) {
	for _, value := range values {
		if w := wrapperSlot.Get(value); w != nil {
			w.syncMirror()
		}
	}
}

// syncMirror synchronizes a mirror and its original in both directions, without running JavaScript code. It does nothing for a proxy.
func (w *wrapper) syncMirror() {
	m := w.mirror
	if m == nil || m.isSyncing {
		return
	}
	m.isSyncing = true
	defer func() { m.isSyncing = false }()
	if !m.hasPrototype {
		m.hasPrototype = true
		w.client.CallReflect("setPrototypeOf", w.local, w.transferToClient(toObjectOrNull(w.original.Prototype())))
	}
	switch m.kind {
	case ecma.KindArrayBuffer:
		original := w.original.Export().(goja.ArrayBuffer)
		local := w.local.Export().(goja.ArrayBuffer)
		if original.Detached() || local.Detached() {
			original.Detach()
			local.Detach()
		}
	case ecma.KindTypedArray, ecma.KindDataView:
	default:
		m.original.propagateChanges(&m.local)
		m.local.propagateChanges(&m.original)
	}
}

// propagateChanges applies the changes that s.object has had since the last synchronization to other.object.
func (s *mirrorState) propagateChanges(other *mirrorState) {
	if s.properties == nil {
		s.properties = map[any]propertyState{}
		other.properties = map[any]propertyState{}
	}
	if ecma.KindOf(s.object) == ecma.KindDate {
		if time := s.vm.CallPrototypeMethod("Date", "getTime", s.object); s.time == nil || !time.SameAs(s.time) {
			s.time = time
			other.time = other.vm.CallPrototypeMethod("Date", "setTime", other.object, time)
		}
	}
	previous := s.properties
	s.properties = make(map[any]propertyState, len(previous))
	for _, key := range s.vm.ListOwnKeys(s.object) {
		descriptor := s.vm.GetOwnDescriptor(s.object, key)
		id := toMapKey(key)
		current := propertyState{key, cmp.Or(descriptor.Value, descriptor.Getter)}
		if before, known := previous[id]; !known || !before.value.SameAs(current.value) {
			transferred := transferDescriptor(descriptor, s.vm, other.vm)
			isDefined := other.vm.DefineProperty(other.object, key, transferred)
			if isDefined {
				other.properties[id] = propertyState{key, cmp.Or(transferred.Value, transferred.Getter)}
			}
		}
		s.properties[id] = current
		delete(previous, id)
	}
	for id, removed := range previous {
		other.vm.DeleteProperty(other.object, removed.key)
		delete(other.properties, id)
	}
}
