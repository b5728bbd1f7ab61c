package buffer

import (
	"encoding/base64"
	"encoding/binary"
	"encoding/hex"
	"strings"
	"unicode/utf8"

	"github.com/dop251/goja"
	"golang.org/x/text/encoding/unicode"

	"github.com/cloche/cloche/internal/builtins/errs"
	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/internal/engine"
)

// Encoding is one of Node's character encodings, by its canonical name.
type Encoding string

// The supported encodings.
const (
	UTF8      Encoding = "utf8"
	UTF16     Encoding = "utf16le"
	Latin1    Encoding = "latin1"
	ASCII     Encoding = "ascii"
	Base64    Encoding = "base64"
	Base64URL Encoding = "base64url"
	Hex       Encoding = "hex"
)

// ParseEncoding returns the encoding called name. It accepts all of Node's aliases, in any case.
func ParseEncoding(name string) (Encoding, bool) {
	switch encoding := Encoding(strings.ToLower(name)); encoding {
	case UTF8, UTF16, Latin1, ASCII, Base64, Base64URL, Hex:
		return encoding, true
	case "utf-8":
		return UTF8, true
	case "utf-16le", "ucs2", "ucs-2":
		return UTF16, true
	case "binary":
		return Latin1, true
	}
	return "", false
}

// ReadEncoding parses an encoding argument. It returns UTF8 if name is nullish or empty, and throws ERR_UNKNOWN_ENCODING if it is
// unknown.
func ReadEncoding(vm *engine.VM, name goja.Value) Encoding {
	if ecma.IsNullish(name) || name.String() == "" {
		return UTF8
	}
	encoding, ok := ParseEncoding(name.String())
	if !ok {
		panic(errs.NewCoded(vm, "TypeError", "ERR_UNKNOWN_ENCODING", "Unknown encoding: %s", name))
	}
	return encoding
}

// Encode converts text, which must be a JavaScript string, to bytes.
func (e Encoding) Encode(text goja.Value) []byte {
	switch e {
	case UTF8:
		return []byte(text.String())
	case Hex:
		// As in Node, decoding stops at the first invalid digit.
		data, _ := hex.DecodeString(text.String())
		return data
	case Base64, Base64URL:
		digits, _, _ := strings.Cut(text.String(), "=")
		digits = strings.Map(normalizeBase64Digit, digits)
		if len(digits)%4 == 1 {
			digits = digits[:len(digits)-1]
		}
		data, _ := base64.RawStdEncoding.DecodeString(digits)
		return data
	}
	units := text.(goja.String)
	data := make([]byte, 0, units.Length()*e.unitSize())
	for i := range units.Length() {
		if e == UTF16 {
			data = binary.LittleEndian.AppendUint16(data, units.CharAt(i))
		} else {
			data = append(data, byte(units.CharAt(i)))
		}
	}
	return data
}

// unitSize returns the number of bytes in a code unit.
func (e Encoding) unitSize() int {
	if e == UTF16 {
		return 2
	}
	return 1
}

// normalizeBase64Digit maps a digit of either base64 alphabet to the standard alphabet. It returns -1 for any other character.
func normalizeBase64Digit(r rune) rune {
	switch {
	case r == '-':
		return '+'
	case r == '_':
		return '/'
	case r >= 'A' && r <= 'Z', r >= 'a' && r <= 'z', r >= '/' && r <= '9', r == '+':
		return r
	}
	return -1
}

// Decode converts data to a JavaScript string.
func (e Encoding) Decode(vm *engine.VM, data []byte) goja.Value {
	switch e {
	case UTF8:
		return vm.ToValue(DecodeUTF8(data))
	case Hex:
		return vm.ToValue(hex.EncodeToString(data))
	case Base64:
		return vm.ToValue(base64.StdEncoding.EncodeToString(data))
	case Base64URL:
		return vm.ToValue(base64.RawURLEncoding.EncodeToString(data))
	}
	units := make([]uint16, len(data)/e.unitSize())
	for i := range units {
		switch e {
		case UTF16:
			units[i] = binary.LittleEndian.Uint16(data[2*i:])
		case ASCII:
			units[i] = uint16(data[i] & 0x7f)
		default:
			units[i] = uint16(data[i])
		}
	}
	return goja.StringFromUTF16(units)
}

// DecodeUTF8 decodes data, replacing each invalid sequence with U+FFFD.
func DecodeUTF8(data []byte) string {
	if !utf8.Valid(data) {
		data, _ = unicode.UTF8.NewDecoder().Bytes(data)
	}
	return string(data)
}
