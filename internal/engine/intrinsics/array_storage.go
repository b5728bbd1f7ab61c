package intrinsics

import (
	"slices"
	"strconv"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/internal/engine/private"
)

// getArrayLength returns an array's length, and 0 for any other value.
func getArrayLength(value goja.Value) int64 {
	if object, ok := value.(*goja.Object); ok && object.ClassName() == "Array" {
		return object.Get("length").ToInteger()
	}
	return 0
}

// readElements returns the elements of an array, with nil for a hole. The caller must not modify the slice.
func readElements(value goja.Value) []goja.Value {
	if array, ok := asPlainArray(value); ok && !slices.Contains(array.elements(), nil) {
		return array.elements()
	}
	elements := make([]goja.Value, getArrayLength(value))
	for i := range elements {
		elements[i] = value.(*goja.Object).Get(strconv.Itoa(i))
	}
	return elements
}

// plainArray is an array whose elements can be moved in its storage without an observable difference.
// Elements are added and deleted through goja's public API, which maintains the array's length and element count.
type plainArray struct {
	object  *goja.Object
	storage *[]goja.Value
}

func asPlainArray(value goja.Value) (plainArray, bool) {
	storage := private.ArrayStorage(value)
	if storage == nil {
		return plainArray{}, false
	}
	array := plainArray{value.(*goja.Object), storage}
	return array, int64(len(*storage)) == array.object.Get("length").ToInteger()
}

// minMovableLength is the length below which goja moves the elements in less time than the checks of asMovableArray take.
const minMovableLength = 8

// asMovableArray returns a plain array of at least minMovableLength elements that is extensible and has a writable length.
func (r *realm) asMovableArray(value goja.Value) (plainArray, bool) {
	if storage := private.ArrayStorage(value); storage == nil || len(*storage) < minMovableLength {
		return plainArray{}, false
	}
	array, ok := asPlainArray(value)
	return array, ok && r.CallReflect("isExtensible", value).ToBoolean() && array.object.Set("length", len(array.elements())) == nil
}

// elements are nil where the array has holes.
func (a plainArray) elements() []goja.Value { return *a.storage }

// removeFirst removes the first element of a movable array in constant time.
func (a plainArray) removeFirst() {
	ecma.Must(a.object.Delete("0"))
	*a.storage = a.elements()[1:]
	ecma.Must(a.object.Set("length", len(a.elements())))
}

// replaceRange replaces the elements from start to end of a movable array, none of which is a hole, with added.
// It returns false if goja has made the array sparse instead, which leaves its elements unchanged.
func (a plainArray) replaceRange(start, end int, added []goja.Value) bool {
	length := len(a.elements())
	newLength := length - (end - start) + len(added)
	for i := length; i < newLength; i++ {
		ecma.Define(a.object, strconv.Itoa(i), goja.Undefined())
	}
	if private.ArrayStorage(a.object) != a.storage {
		ecma.Must(a.object.Set("length", length))
		return false
	}
	for i := start + len(added); i < end; i++ {
		ecma.Must(a.object.Delete(strconv.Itoa(i)))
	}
	elements := a.elements()
	copy(elements[start+len(added):], elements[end:length])
	copy(elements[start:], added)
	if newLength < length {
		ecma.Must(a.object.Set("length", newLength))
	}
	return true
}
