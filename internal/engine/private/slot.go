package private

import (
	"unsafe"

	"github.com/dop251/goja"
)

// slotTable is an object's table of private class elements. goja looks up only its own classes in it, so other keys are ignored.
type slotTable = map[unsafe.Pointer]unsafe.Pointer

// Slot is an internal slot: Go data that an object holds, and that JavaScript cannot see.
// The slot's address is its identity, so it is declared as a variable.
type Slot[T any] struct{ _ byte }

// Get returns the data that value holds in the slot, or nil.
func (s *Slot[T]) Get(value goja.Value) *T {
	if table := objectPrivateElements.of(value); table != nil {
		return (*T)((*table)[unsafe.Pointer(s)])
	}
	return nil
}

// Set stores data in the slot of object. It returns false for a dynamic object, which has no slots.
func (s *Slot[T]) Set(object *goja.Object, data *T) bool {
	table := objectPrivateElements.of(object)
	if table == nil && getImplType(object) == compactType {
		expandObject(object)
		table = objectPrivateElements.of(object)
	}
	if table == nil {
		return false
	}
	if *table == nil {
		*table = slotTable{}
	}
	(*table)[unsafe.Pointer(s)] = unsafe.Pointer(data)
	return true
}

var expansionKey = goja.NewSymbol("")

// expandObject makes goja convert a compact object to the general representation, as it does before it defines a symbol key.
func expandObject(object *goja.Object) {
	// An object that is not extensible rejects the key, but is converted first.
	_ = object.DefineDataPropertySymbol(expansionKey, goja.Undefined(), goja.FLAG_TRUE, goja.FLAG_TRUE, goja.FLAG_TRUE)
	_ = object.DeleteSymbol(expansionKey)
}
