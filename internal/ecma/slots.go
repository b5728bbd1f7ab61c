package ecma

import (
	"math/big"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/engine/private"
)

// Slot is an internal slot: Go data that an object holds, and that JavaScript cannot see.
// The slot's address is its identity, so it is declared as a variable.
type Slot[T any] = private.Slot[T]

// CallPrototypeMethod calls a method of the prototype of an intrinsic class, such as Date's getTime.
// That reads the internal slots of this, even if this overrides the method or does not inherit it.
func (r *Realm) CallPrototypeMethod(class, method string, this goja.Value, arguments ...goja.Value) goja.Value {
	return r.Call(Get(r.Intrinsic(class).Get("prototype"), method), this, arguments...)
}

// TypedArrayName returns the class name of a typed array, or "" for any other value.
func (r *Realm) TypedArrayName(value goja.Value) string {
	if KindOf(value) != KindTypedArray {
		return ""
	}
	prototype := r.Intrinsic("Uint8Array").Get("prototype").(*goja.Object).Prototype()
	return r.CallReflect("get", prototype, goja.SymToStringTag, value).String()
}

// IsUint8Array reports whether value is a Uint8Array, such as a Buffer.
func (r *Realm) IsUint8Array(value goja.Value) bool {
	return r.TypedArrayName(value) == "Uint8Array"
}

// Unbox returns the class name and the primitive of a wrapper such as new Number(1). For any other value it returns "" and undefined.
func (r *Realm) Unbox(value goja.Value) (class string, primitive goja.Value) {
	if KindOf(value) != KindBoxed {
		return "", goja.Undefined()
	}
	// The valueOf of every class but the wrapper's own throws.
	for _, sample := range []any{0, "", false, new(big.Int), goja.SymIterator} {
		valueOf := r.ToValue(sample).ToObject(r.Runtime).Get("valueOf")
		thrown := r.Catch(func() { primitive = r.Call(valueOf, value) })
		if thrown == nil {
			return ClassTag(primitive), primitive
		}
	}
	return "", goja.Undefined()
}

// ListEntries returns the keys and values of a Map or Set. The keys of a Set are its values.
func (r *Realm) ListEntries(collection *goja.Object) (keys, values []goja.Value) {
	class := "Map"
	if KindOf(collection) == KindSet {
		class = "Set"
	}
	r.CallPrototypeMethod(class, "forEach", collection, r.ToValue(func(call goja.FunctionCall) goja.Value {
		keys = append(keys, call.Argument(1))
		values = append(values, call.Argument(0))
		return nil
	}))
	return keys, values
}

// AddEntries adds keys and values, as [Realm.ListEntries] returns them, to a Map or Set. It passes each through convert.
func (r *Realm) AddEntries(collection *goja.Object, keys, values []goja.Value, convert func(goja.Value) goja.Value) {
	class, method := "Map", "set"
	if KindOf(collection) == KindSet {
		class, method = "Set", "add"
	}
	for i, key := range keys {
		r.CallPrototypeMethod(class, method, collection, convert(key), convert(values[i]))
	}
}

// PeekIterator returns the remaining values of a Map or Set iterator without advancing it.
// areEntries reports whether they are key-value pairs. ok is false if this version of goja does not allow it.
func (r *Realm) PeekIterator(iterator *goja.Object) (values []goja.Value, areEntries, ok bool) {
	return private.PeekIterator(iterator, func() []goja.Value { return r.CollectIterable(iterator) })
}
