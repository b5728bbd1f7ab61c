package ecma_test

import (
	"slices"
	"testing"
	"unicode/utf16"

	"pgregory.net/rapid"

	"github.com/cloche/cloche/internal/ecma"
)

// codeUnits draws from the boundaries of UTF-8's lengths and of the surrogate ranges.
var codeUnits = rapid.SliceOf(rapid.SampledFrom([]uint16{'a', 0x80, 0x800, 0xD7FF, 0xD800, 0xDBFF, 0xDC00, 0xDFFF, 0xE000, 0xFFFD, 0xFFFF}))

func TestEncodingPreservesCodeUnits(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		units := codeUnits.Draw(t, "units")
		text := ecma.EncodeWTF8(units)
		if actual := ecma.DecodeWTF8(text); !slices.Equal(actual, units) {
			t.Errorf("Decode(%q) = %x, expected %x", text, actual, units)
		}
		if actual, expected := ecma.WTF8ToUTF8(text), string(utf16.Decode(units)); actual != expected {
			t.Errorf("ToUTF8(%q) = %q, expected %q", text, actual, expected)
		}
		if actual := ecma.CountCodeUnits(text); actual != len(units) {
			t.Errorf("TextLength(%q) = %d, expected %d", text, actual, len(units))
		}
	})
}

func TestEncodedTextSortsByCodeUnits(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		prefix := codeUnits.Draw(t, "prefix")
		a, b := slices.Concat(prefix, codeUnits.Draw(t, "a")), slices.Concat(prefix, codeUnits.Draw(t, "b"))
		actual := ecma.CompareCodeUnits(ecma.EncodeWTF8(a), ecma.EncodeWTF8(b))
		if expected := slices.Compare(a, b); max(-1, min(actual, 1)) != expected {
			t.Errorf("CompareText(%x, %x) = %d, expected the sign %d", a, b, actual, expected)
		}
	})
}
