package private

import (
	"reflect"
	"strings"

	"github.com/dop251/goja"
)

// A flat string that is not ASCII is a slice of code units that starts with a byte order mark. goja compares and hashes
// that mark with the characters, so two such strings cannot share memory. It skips the mark when it flattens a rope.

var emptyString = goja.StringFromUTF16(nil)

// CanShareSubstrings reports whether [ShareSubstring] may be called.
func CanShareSubstrings() bool { return stringViews.err == nil }

// ShareSubstring returns a substring of flat, a result of Substring that is not ASCII, without copying.
// The range must be long enough for a rope, and must include a character outside ASCII.
//
// rope is an ordinary string, which copies its characters when they are first read.
// view reads the same characters in place. It has no valid mark, so it must not be compared, concatenated or given to JavaScript.
func ShareSubstring(flat goja.String, start, end int) (rope, view goja.String) {
	view = reflect.ValueOf(flat).Slice3(start, end+1, end+1).Interface().(goja.String)
	return view.Concat(emptyString), view
}

// IsFlat reports whether text is neither a rope nor a Go string that is converted on demand.
func IsFlat(text goja.Value) bool { return reflect.TypeOf(text).Kind() != reflect.Pointer }

// IsFlatASCII reports whether text is flat and ASCII, in which case its substrings share its memory.
func IsFlatASCII(text goja.String) bool { return reflect.TypeOf(text).Kind() == reflect.String }

func checkStringViews(s samples) {
	const start, end = 3, 100
	flat := s.runtime.ToValue(strings.Repeat("aé", end)).(goja.String).Substring(0, 2*end)
	expected := flat.Substring(start, end)
	rope, view := ShareSubstring(flat, start, end)
	if IsFlat(rope) || !rope.StrictEquals(expected) || !view.Substring(0, view.Length()).StrictEquals(expected) {
		panic("a shared substring differs from a copied one")
	}
}
