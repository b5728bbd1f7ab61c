package ecma

import (
	"maps"
	"slices"

	"github.com/dop251/goja"
)

// ReadOnlyObject is embedded in a [goja.DynamicObject] that implements only Get. The object has no keys and rejects every change.
type ReadOnlyObject struct{}

// Set rejects the assignment.
func (ReadOnlyObject) Set(string, goja.Value) bool { return false }

// Delete rejects the deletion.
func (ReadOnlyObject) Delete(string) bool { return false }

// Has returns false.
func (ReadOnlyObject) Has(string) bool { return false }

// Keys returns nil.
func (ReadOnlyObject) Keys() []string { return nil }

// ForwardingObject is a [goja.DynamicObject] that forwards each operation to the target that the function returns at that time.
type ForwardingObject func() *goja.Object

// Get reads a property of the target.
func (f ForwardingObject) Get(name string) goja.Value { return f().Get(name) }

// Set assigns a property of the target.
func (f ForwardingObject) Set(name string, value goja.Value) bool { return f().Set(name, value) == nil }

// Delete deletes a property of the target.
func (f ForwardingObject) Delete(name string) bool { return f().Delete(name) == nil }

// Has reports whether the target has the property.
func (f ForwardingObject) Has(name string) bool { return f.Get(name) != nil }

// Keys returns the enumerable keys of the target.
func (f ForwardingObject) Keys() []string { return f().Keys() }

// NewLazyObject returns an object with a property for each entry of table. create returns its value when it is first read.
func NewLazyObject[T any](runtime *goja.Runtime, table map[string]T, create func(name string, entry T) goja.Value) *goja.Object {
	return runtime.NewDynamicObject(&lazyObject[T]{table: table, create: create, values: map[string]goja.Value{}})
}

type lazyObject[T any] struct {
	table  map[string]T
	create func(string, T) goja.Value
	// values has the properties that have been read or assigned, and nil for those that have been deleted.
	values map[string]goja.Value
}

func (o *lazyObject[T]) Get(name string) goja.Value {
	if value, ok := o.values[name]; ok {
		return value
	}
	if entry, ok := o.table[name]; ok {
		o.values[name] = o.create(name, entry)
	}
	return o.values[name]
}

func (o *lazyObject[T]) Set(name string, value goja.Value) bool {
	o.values[name] = value
	return true
}

func (o *lazyObject[T]) Delete(name string) bool { return o.Set(name, nil) }

func (o *lazyObject[T]) Has(name string) bool {
	if value, ok := o.values[name]; ok {
		return value != nil
	}
	_, ok := o.table[name]
	return ok
}

func (o *lazyObject[T]) Keys() []string {
	names := slices.AppendSeq(slices.Collect(maps.Keys(o.table)), maps.Keys(o.values))
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool { return !o.Has(name) })
}
