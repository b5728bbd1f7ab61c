package web

import (
	"strings"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/builtins/buffer"
	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/internal/engine"
	"github.com/cloche/cloche/internal/fileurl"
)

// parseForm implements https://url.spec.whatwg.org/#concept-urlencoded-parser.
func parseForm(vm *engine.VM, query string) goja.Value {
	var pairs []any
	for field := range strings.SplitSeq(query, "&") {
		if field != "" {
			name, value, _ := strings.Cut(strings.ReplaceAll(field, "+", " "), "=")
			pairs = append(pairs, vm.NewArray(PercentDecodeUTF8(name), PercentDecodeUTF8(value)))
		}
	}
	return vm.NewArray(pairs...)
}

// serializeForm implements https://url.spec.whatwg.org/#concept-urlencoded-serializer.
func serializeForm(list goja.Value) string {
	var text []byte
	for i, pair := range ecma.ListElements(list) {
		if i > 0 {
			text = append(text, '&')
		}
		text = appendFormText(text, ecma.GetElement(pair, 0).String())
		text = append(text, '=')
		text = appendFormText(text, ecma.GetElement(pair, 1).String())
	}
	return string(text)
}

func appendFormText(output []byte, text string) []byte {
	const hex = "0123456789ABCDEF"
	for _, c := range []byte(text) {
		switch {
		case c == ' ':
			output = append(output, '+')
		case 'a' <= c|0x20 && c|0x20 <= 'z', '0' <= c && c <= '9', c == '*', c == '-', c == '.', c == '_':
			output = append(output, c)
		default:
			output = append(output, '%', hex[c>>4], hex[c&15])
		}
	}
	return output
}

// PercentDecodeUTF8 decodes the percent escapes in text, replacing invalid UTF-8 with U+FFFD.
func PercentDecodeUTF8(text string) string {
	if !strings.Contains(text, "%") {
		return text
	}
	return buffer.DecodeUTF8(fileurl.PercentDecode(text))
}
