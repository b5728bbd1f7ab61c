package private

import (
	"unsafe"

	"github.com/dop251/goja"
)

// sampleCursor is positioned at the start of a Map whose only entry has numbers as its key and value. [Check] sets it.
var sampleCursor unsafe.Pointer

func getCursor(iterator *goja.Object) *unsafe.Pointer {
	if cursor := mapIteratorCursor.of(iterator); cursor != nil {
		return cursor
	}
	return setIteratorCursor.of(iterator)
}

// cloneCursor returns nil for nil, which is the cursor of an exhausted iterator.
func cloneCursor(cursor unsafe.Pointer) unsafe.Pointer {
	if cursor == nil {
		return nil
	}
	return cloneStruct(mapIteratorCursor.fieldType.Elem(), cursor)
}

// PeekIterator returns the values that a Map or Set iterator has yet to yield, and whether they are
// key-value pairs, without advancing it. drain must run the iterator to its end and return its values.
// ok is false if the feature is disabled.
func PeekIterator(iterator *goja.Object, drain func() []goja.Value) (values []goja.Value, entries, ok bool) {
	cursor := getCursor(iterator)
	if cursor == nil {
		return nil, false, false
	}
	original := *cursor
	defer func() { *cursor = original }()
	*cursor = cloneCursor(original)
	values = drain()
	// When it iterates over the sample Map, only an iterator of key-value pairs yields an object.
	*cursor = cloneCursor(sampleCursor)
	for _, value := range drain() {
		_, entries = value.(*goja.Object)
	}
	return values, entries, true
}
