package ecma

import (
	"slices"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/dop251/goja"
	"github.com/dop251/goja/unistring"
)

// goja converts a lone surrogate to U+FFFD, which makes different strings equal. WTF-8 (https://wtf-8.codeberg.page) is
// UTF-8 that encodes a lone surrogate like any other code point, so it differs from UTF-8 only for strings that have one.

// A surrogate is encoded in three bytes: leadByte, then two continuation bytes of six bits each.
const (
	leadByte         = 0xED
	surrogateSize    = 3
	continuationTag  = 0x80
	continuationMask = 0x3F
	continuationBits = 6
)

// EncodeWTF8 converts UTF-16 code units to WTF-8.
func EncodeWTF8(units []uint16) string {
	text := make([]byte, 0, len(units))
	for i := 0; i < len(units); i++ {
		r := rune(units[i])
		if i+1 < len(units) {
			if pair := utf16.DecodeRune(r, rune(units[i+1])); pair != utf8.RuneError {
				r = pair
				i++
			}
		}
		if utf16.IsSurrogate(r) {
			text = append(text, leadByte, continuationTag|byte(r>>continuationBits)&continuationMask, continuationTag|byte(r)&continuationMask)
		} else {
			text = utf8.AppendRune(text, r)
		}
	}
	return string(text)
}

// DecodeWTF8 converts WTF-8 to UTF-16 code units. An invalid byte becomes U+FFFD.
func DecodeWTF8(text string) []uint16 {
	units := make([]uint16, 0, len(text))
	for text != "" {
		r, size := DecodeWTF8Rune(text)
		if utf16.IsSurrogate(r) {
			units = append(units, uint16(r))
		} else {
			units = utf16.AppendRune(units, r)
		}
		text = text[size:]
	}
	return units
}

// DecodeWTF8Rune is [utf8.DecodeRuneInString], except that it also decodes a surrogate.
func DecodeWTF8Rune(text string) (r rune, size int) {
	if len(text) >= surrogateSize && text[0] == leadByte && text[1]&^continuationMask == continuationTag && text[2]&^continuationMask == continuationTag {
		return 0xD000 | rune(text[1]&continuationMask)<<continuationBits | rune(text[2]&continuationMask), surrogateSize
	}
	return utf8.DecodeRuneInString(text)
}

// ReplaceLoneSurrogates converts WTF-8 to UTF-8, with the result of replace for each lone surrogate.
func ReplaceLoneSurrogates(text string, replace func(surrogate rune) string) string {
	if utf8.ValidString(text) {
		return text
	}
	var result strings.Builder
	for text != "" {
		r, size := DecodeWTF8Rune(text)
		if utf16.IsSurrogate(r) {
			result.WriteString(replace(r))
		} else {
			result.WriteString(text[:size])
		}
		text = text[size:]
	}
	return result.String()
}

// WTF8ToUTF8 replaces each lone surrogate with U+FFFD, as Node does when it writes a string.
func WTF8ToUTF8(text string) string {
	return ReplaceLoneSurrogates(text, func(rune) string { return string(utf8.RuneError) })
}

// StringToWTF8 is value.String(), except that a string keeps its lone surrogates.
func StringToWTF8(value goja.Value) string {
	text := value.String()
	source, isString := value.(goja.String)
	if !isString || !mayHaveLostSurrogate(text) {
		return text
	}
	units := make([]uint16, source.Length())
	for i := range units {
		units[i] = source.CharAt(i)
	}
	return EncodeWTF8(units)
}

// LiteralToWTF8 converts the value of a string or template literal that goja parsed.
func LiteralToWTF8(literal unistring.String) string {
	if units := literal.AsUtf16(); units != nil {
		// The first unit is a byte order mark.
		return EncodeWTF8(units[1:])
	}
	return string(literal)
}

// mayHaveLostSurrogate reports whether text, which goja converted from a JavaScript string, may have lost a lone surrogate.
func mayHaveLostSurrogate(text string) bool { return strings.Contains(text, string(utf8.RuneError)) }

// NewString converts WTF-8 to a JavaScript string.
func (r *Realm) NewString(text string) goja.Value {
	if utf8.ValidString(text) {
		return r.ToValue(text)
	}
	return goja.StringFromUTF16(DecodeWTF8(text))
}

// CountCodeUnits returns the number of UTF-16 code units of the WTF-8 text, which is its length in JavaScript.
func CountCodeUnits(text string) int {
	count := 0
	for text != "" {
		r, size := DecodeWTF8Rune(text)
		count += max(1, utf16.RuneLen(r))
		text = text[size:]
	}
	return count
}

// CompareCodeUnits orders WTF-8 strings as JavaScript does, by their UTF-16 code units.
func CompareCodeUnits(a, b string) int {
	for i := 0; i < len(a) && i < len(b); i++ {
		if a[i] >= leadByte && b[i] >= leadByte && a[i] != b[i] {
			return slices.Compare(DecodeWTF8(a[i:]), DecodeWTF8(b[i:]))
		}
		if a[i] != b[i] {
			return int(a[i]) - int(b[i])
		}
	}
	return len(a) - len(b)
}
