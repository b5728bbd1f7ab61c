package private

import (
	"reflect"
	"unsafe"

	"github.com/dop251/goja"
)

// StringContents is the read-only contents of a string. At most one field is not empty.
type StringContents struct {
	ASCII string
	Units []uint16
}

// ReadString returns the contents of text. It copies them only if goja's representation is not the expected one.
func ReadString(text goja.String) StringContents {
	if stringStorage.err != nil {
		units := make([]uint16, text.Length())
		for i := range units {
			units[i] = text.CharAt(i)
		}
		return StringContents{Units: units}
	}
	value := reflect.ValueOf(text)
	if value.Kind() == reflect.Pointer {
		// A substring of a lazily concatenated or converted string is flat.
		value = reflect.ValueOf(text.Substring(0, text.Length()))
	}
	if value.Kind() == reflect.String {
		return StringContents{ASCII: value.String()}
	}
	// The first unit is a byte order mark.
	return StringContents{Units: value.Convert(reflect.TypeFor[[]uint16]()).Interface().([]uint16)[1:]}
}

// FindSubstring returns the offset of part in whole, if part is not empty and shares the memory of whole.
func FindSubstring(whole, part StringContents) (offset int, ok bool) {
	if len(part.Units) > 0 {
		return findSubslice(whole.Units, part.Units)
	}
	return findSubslice(viewBytes(whole.ASCII), viewBytes(part.ASCII))
}

func viewBytes(text string) []byte { return unsafe.Slice(unsafe.StringData(text), len(text)) }

func findSubslice[T any](whole, part []T) (offset int, ok bool) {
	distance := (uintptr(unsafe.Pointer(unsafe.SliceData(part))) - uintptr(unsafe.Pointer(unsafe.SliceData(whole)))) / unsafe.Sizeof(part[0])
	return int(distance), len(part) > 0 && len(part) <= len(whole) && distance <= uintptr(len(whole)-len(part))
}

// IsSameString reports whether a and b are copies of one interface value, without comparing their characters.
func IsSameString(a, b goja.String) bool {
	return *(*interfaceWords)(unsafe.Pointer(&a)) == *(*interfaceWords)(unsafe.Pointer(&b))
}
