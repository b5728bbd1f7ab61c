package node

import (
	"strings"

	"github.com/dop251/goja"
	"golang.org/x/net/idna"

	"github.com/cloche/cloche/internal/builtins"
	"github.com/cloche/cloche/internal/ecma"
)

const acePrefix = "xn--"

func loadPunycode(h *builtins.Host) goja.Value {
	ucs2 := h.DefineMethods(h.NewObject(), []builtins.Method{{Name: "decode", Length: 1, Call: decodeUCS2}, {Name: "encode", Length: 1, Call: encodeUCS2}})
	exports := h.NewRecord("version", "2.1.0", "ucs2", ucs2)
	define := func(name string, convert func(string) (string, error)) {
		h.DefineMethod(exports, name, 1, func(call goja.FunctionCall) goja.Value {
			text, err := convert(call.Argument(0).String())
			if err != nil {
				panic(h.NewError("RangeError", "", "Invalid input"))
			}
			return h.ToValue(text)
		})
	}
	define("decode", decodePunycode)
	define("encode", encodePunycode)
	define("toASCII", skipLocalPart(idna.Punycode.ToASCII))
	define("toUnicode", skipLocalPart(idna.Punycode.ToUnicode))
	return exports
}

// skipLocalPart returns a function that applies convert to a domain name, or to the part of an email address after the @.
func skipLocalPart(convert func(string) (string, error)) func(string) (string, error) {
	return func(text string) (string, error) {
		at := strings.IndexByte(text, '@') + 1
		converted, err := convert(strings.NewReplacer("\u3002", ".", "\uff0e", ".", "\uff61", ".").Replace(text[at:]))
		return text[:at] + converted, err
	}
}

// encodePunycode encodes arbitrary text, although package idna encodes only domain labels. The value of an ASCII character does not
// affect the encoding, so each dot, which would end the label, is temporarily replaced with NUL.
func encodePunycode(text string) (string, error) {
	label := strings.ReplaceAll(text, ".", "\x00")
	encoded, err := idna.Punycode.ToASCII(label)
	if encoded == label && text != "" {
		return text + "-", err
	}
	return strings.ReplaceAll(strings.TrimPrefix(encoded, acePrefix), "\x00", "."), err
}

func decodePunycode(text string) (string, error) {
	if basic, ok := strings.CutSuffix(text, "-"); ok || text == "" {
		return basic, nil
	}
	decoded, err := idna.Punycode.ToUnicode(acePrefix + strings.ReplaceAll(text, ".", "\x00"))
	return strings.ReplaceAll(decoded, "\x00", "."), err
}

func decodeUCS2(h *builtins.Host, call goja.FunctionCall) goja.Value {
	var points []goja.Value
	for _, character := range h.CollectIterable(call.Argument(0).ToString()) {
		points = append(points, h.Invoke(character, "codePointAt"))
	}
	return ecma.NewArray(h.Runtime, points)
}

func encodeUCS2(h *builtins.Host, call goja.FunctionCall) goja.Value {
	return h.Invoke(h.GlobalObject().Get("String"), "fromCodePoint", ecma.ListElements(call.Argument(0))...)
}
