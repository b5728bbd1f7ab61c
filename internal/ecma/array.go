package ecma

import (
	"math"
	"strconv"

	"github.com/dop251/goja"
)

// NewArray returns a JavaScript array of items. [goja.Runtime.ToValue] would return a wrapper of the slice instead.
func NewArray[T any](runtime *goja.Runtime, items []T) *goja.Object {
	values := make([]any, len(items))
	for i, item := range items {
		values[i] = item
	}
	return runtime.NewArray(values...)
}

// IsArrayIndex reports whether the property name is an array index.
func IsArrayIndex(name string) bool {
	if name == "" || name[0] > '9' || name[0] == '0' && len(name) > 1 {
		return false
	}
	index, err := strconv.ParseUint(name, 10, 32)
	return err == nil && index < math.MaxUint32
}

// GetLength returns arrayLike.length as an integer, or 0 if arrayLike is not an object.
func GetLength(arrayLike goja.Value) int { return int(Get(arrayLike, "length").ToInteger()) }

// GetElement returns arrayLike[index], or undefined if index is negative or arrayLike is not an object.
func GetElement(arrayLike goja.Value, index int) goja.Value {
	if object, ok := arrayLike.(*goja.Object); ok && index >= 0 {
		return OrUndefined(object.GetIdx(int64(index)))
	}
	return goja.Undefined()
}

// ListElements returns the elements of arrayLike by index, without using its iterator.
func ListElements(arrayLike goja.Value) []goja.Value {
	var elements []goja.Value
	for i := range GetLength(arrayLike) {
		elements = append(elements, GetElement(arrayLike, i))
	}
	return elements
}

// CollectIterable returns the values that iterable yields.
func (r *Realm) CollectIterable(iterable goja.Value) []goja.Value {
	var values []goja.Value
	r.ForOf(iterable, func(value goja.Value) bool {
		values = append(values, value)
		return true
	})
	return values
}

// GetBytes returns the memory of an ArrayBuffer, a typed array or a DataView, without copying it. ok is false for any other value.
func GetBytes(value goja.Value) (data []byte, ok bool) {
	switch KindOf(value) {
	case KindArrayBuffer:
		return value.Export().(goja.ArrayBuffer).Bytes(), true
	case KindTypedArray, KindDataView:
		if data, ok := value.Export().([]byte); ok {
			return data, true
		}
		buffer, ok := Get(value, "buffer").Export().(goja.ArrayBuffer)
		offset := Get(value, "byteOffset").ToInteger()
		length := Get(value, "byteLength").ToInteger()
		if !ok || offset < 0 || length < 0 || offset+length > int64(len(buffer.Bytes())) {
			return nil, false
		}
		return buffer.Bytes()[offset : offset+length], true
	default:
		return nil, false
	}
}

// NewUint8Array returns a Uint8Array whose memory is data.
func (r *Realm) NewUint8Array(data []byte) *goja.Object {
	return r.Construct(r.Intrinsic("Uint8Array"), r.ToValue(r.NewArrayBuffer(data)))
}
