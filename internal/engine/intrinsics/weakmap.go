package intrinsics

import (
	"cmp"
	"maps"
	"runtime"
	"sync"
	"weak"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/ecma"
)

// goja registers a cleanup for each entry of a WeakMap, so adding an entry takes time linear in the entry count. Here a key
// also holds its values, but a collection has one cleanup. goja still handles keys that cannot have a slot.

// weakCollectionState is the identity of a WeakMap or WeakSet.
type weakCollectionState struct {
	// mutex is the realm's. It guards all collections and keys, since cleanups run on another goroutine.
	mutex          *sync.Mutex
	keys           map[weak.Pointer[weakKey]]struct{}
	sweepThreshold int
}

// weakKey holds the values that are stored under one object, by collection.
type weakKey struct {
	values map[*weakCollectionState]goja.Value
	self   weak.Pointer[weakKey]
}

var (
	collectionSlot ecma.Slot[weakCollectionState]
	weakKeySlot    ecma.Slot[weakKey]
)

func (c *weakCollectionState) get(key *weakKey) goja.Value {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	return key.values[c]
}

func (c *weakCollectionState) set(key *weakKey, value goja.Value) {
	const minSweepThreshold = 64
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if len(c.keys) >= max(minSweepThreshold, c.sweepThreshold) {
		maps.DeleteFunc(c.keys, func(key weak.Pointer[weakKey], _ struct{}) bool { return key.Value() == nil })
		c.sweepThreshold = 2 * len(c.keys)
	}
	key.values[c] = value
	c.keys[key.self] = struct{}{}
}

func (c *weakCollectionState) delete(key *weakKey) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	delete(key.values, c)
	delete(c.keys, key.self)
}

// clear frees the values of a collection that has become unreachable.
func (c *weakCollectionState) clear() {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	for pointer := range c.keys {
		if key := pointer.Value(); key != nil {
			delete(key.values, c)
		}
	}
}

// weakEntry identifies a key in a collection, whether or not it has a value.
type weakEntry struct {
	*weakCollectionState
	key *weakKey
}

// findWeakEntry returns the entry for the receiver and first argument of call. ok is false if goja must handle the call.
// If create is set, the missing state of either object is created.
func (r *realm) findWeakEntry(kind ecma.Kind, call goja.FunctionCall, create bool) (e weakEntry, ok bool) {
	object, isObject := call.Argument(0).(*goja.Object)
	if !isObject || ecma.KindOf(call.This) != kind {
		return e, false
	}
	e.key = weakKeySlot.Get(object)
	if e.key == nil && create {
		if key := (&weakKey{values: map[*weakCollectionState]goja.Value{}}); weakKeySlot.Set(object, key) {
			e.key = key
			key.self = weak.Make(key)
		}
	}
	e.weakCollectionState = collectionSlot.Get(call.This)
	if e.weakCollectionState == nil && create {
		e.weakCollectionState = &weakCollectionState{mutex: r.weakMutex, keys: map[weak.Pointer[weakKey]]struct{}{}}
		collectionSlot.Set(call.This.(*goja.Object), e.weakCollectionState)
		runtime.AddCleanup(call.This.(*goja.Object), (*weakCollectionState).clear, e.weakCollectionState)
	}
	return e, e.key != nil && e.weakCollectionState != nil
}

// weakMethod implements a method for the entry that findWeakEntry returns.
type weakMethod struct {
	createsEntry bool
	call         func(r *realm, e weakEntry, call goja.FunctionCall) goja.Value
}

var weakMethods = map[string]weakMethod{
	"has": {false, func(r *realm, e weakEntry, _ goja.FunctionCall) goja.Value { return r.ToValue(e.get(e.key) != nil) }},
	"get": {false, func(_ *realm, e weakEntry, _ goja.FunctionCall) goja.Value {
		return cmp.Or(e.get(e.key), goja.Undefined())
	}},
	"delete": {false, func(r *realm, e weakEntry, _ goja.FunctionCall) goja.Value {
		defer e.delete(e.key)
		return r.ToValue(e.get(e.key) != nil)
	}},
	"add": {true, func(_ *realm, e weakEntry, call goja.FunctionCall) goja.Value {
		e.set(e.key, goja.Undefined())
		return call.This
	}},
	"set": {true, func(_ *realm, e weakEntry, call goja.FunctionCall) goja.Value {
		e.set(e.key, call.Argument(1))
		return call.This
	}},
	"getOrInsert": {true, func(_ *realm, e weakEntry, call goja.FunctionCall) goja.Value {
		return e.getOrInsert(func() goja.Value { return call.Argument(1) })
	}},
	"getOrInsertComputed": {true, func(r *realm, e weakEntry, call goja.FunctionCall) goja.Value {
		if !ecma.IsCallable(call.Argument(1)) {
			r.throwError("TypeError", "%s is not a function", r.Describe(call.Argument(1)))
		}
		return e.getOrInsert(func() goja.Value { return r.Call(call.Argument(1), nil, call.Argument(0)) })
	}},
}

func (e weakEntry) getOrInsert(compute func() goja.Value) goja.Value {
	value := e.get(e.key)
	if value == nil {
		value = compute()
		e.set(e.key, value)
	}
	return value
}

// overrideWeakCollection returns the override of WeakMap or WeakSet.
func overrideWeakCollection(kind ecma.Kind) propertyOverride {
	return func(r *realm, class goja.Value) goja.Value {
		prototype := ecma.Get(class, "prototype")
		for name, method := range weakMethods {
			if function := ecma.Get(prototype, name); ecma.IsCallable(function) {
				r.wrapFunction(function, func(r *realm, original ecma.Native, call goja.FunctionCall) goja.Value {
					if e, ok := r.findWeakEntry(kind, call, method.createsEntry); ok {
						return method.call(r, e, call)
					}
					return original(call)
				})
			}
		}
		// goja's constructor would add the first entries without calling a method.
		wrapConstructor(class, func(original constructor, arguments []goja.Value, newTarget *goja.Object) *goja.Object {
			created := original(nil, newTarget)
			if len(arguments) > 0 && !ecma.IsNullish(arguments[0]) {
				r.addWeakEntries(created, arguments[0])
			}
			return created
		})
		return class
	}
}

// addWeakEntries adds the items of an iterable through the collection's own add or set method.
func (r *realm) addWeakEntries(created *goja.Object, items goja.Value) {
	isMap := ecma.KindOf(created) == ecma.KindWeakMap
	name := "add"
	if isMap {
		name = "set"
	}
	adder := ecma.Get(created, name)
	if !ecma.IsCallable(adder) {
		r.throwError("TypeError", "'%s' returned for property '%s' of object '#<%s>' is not a function", r.Describe(adder), name, created.ClassName())
	}
	addItem := func(item goja.Value) {
		switch {
		case !isMap:
			r.Call(adder, created, item)
		case ecma.KindOf(item) == ecma.KindPrimitive:
			r.throwError("TypeError", "Iterator value %s is not an entry object", r.Describe(item))
		default:
			r.Call(adder, created, ecma.Get(item, "0"), ecma.Get(item, "1"))
		}
	}
	// An item's exception takes precedence over one from closing the iterator, which goja's ForOf would throw instead.
	var itemError goja.Value
	iteratorError := r.Catch(func() {
		r.ForOf(items, func(item goja.Value) bool {
			itemError = r.Catch(func() { addItem(item) })
			return itemError == nil
		})
	})
	if thrown := cmp.Or(itemError, iteratorError); thrown != nil {
		panic(thrown)
	}
}
