package web

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/dop251/goja"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/transform"

	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/internal/engine"
)

const byteOrderMark = "\uFEFF"

// textDecoder is the state of a TextDecoder.
type textDecoder struct {
	name             string
	encoding         encoding.Encoding
	transformer      transform.Transformer
	fatal, ignoreBOM bool

	// pending holds an incomplete character from the previous chunk.
	pending []byte
	started bool
}

func newTextDecoder(name string, fatal, ignoreBOM bool) *textDecoder {
	textEncoding, err := htmlindex.Get(name)
	ecma.Must(err)
	return &textDecoder{name: name, encoding: textEncoding, transformer: textEncoding.NewDecoder(), fatal: fatal, ignoreBOM: ignoreBOM}
}

// newDecodeFunction returns a function decode(input, stream), which returns undefined if input is not a buffer source.
func (d *textDecoder) newDecodeFunction(vm *engine.VM) goja.Value {
	return vm.ToValue(func(call goja.FunctionCall) goja.Value {
		data, ok := ecma.GetBytes(call.Argument(0))
		if !ok && !goja.IsUndefined(call.Argument(0)) {
			return goja.Undefined()
		}
		text, ok := d.decode(data, call.Argument(1).ToBoolean())
		if !ok {
			panic(vm.NewError("TypeError", "ERR_ENCODING_INVALID_ENCODED_DATA", "The encoded data was not valid for encoding %s", d.name))
		}
		return vm.ToValue(text)
	})
}

// decode decodes one chunk, which is the last unless stream is true. ok is false if data is invalid and the option fatal is set.
func (d *textDecoder) decode(data []byte, stream bool) (text string, ok bool) {
	if len(d.pending) > 0 {
		data = append(d.pending, data...)
	}
	text, consumed := d.transformBytes(data, !stream)
	d.pending = slices.Clone(data[consumed:])
	ok = !d.fatal || d.isLossless(data[:consumed], text)
	if text != "" && !d.started {
		d.started = true
		if !d.ignoreBOM && strings.HasPrefix(d.name, "utf-") {
			text = strings.TrimPrefix(text, byteOrderMark)
		}
	}
	if !stream || !ok {
		d.pending = nil
		d.started = false
		d.transformer.Reset()
	}
	return text, ok
}

func (d *textDecoder) transformBytes(data []byte, atEOF bool) (text string, consumed int) {
	if d.name == "utf-8" && utf8.Valid(data) {
		return string(data), len(data)
	}
	if table, ok := d.encoding.(*charmap.Charmap); ok {
		return decodeSingleBytes(table, data), len(data)
	}
	// One input byte decodes to at most three bytes of UTF-8.
	decoded := make([]byte, 3*len(data)+utf8.UTFMax)
	size, consumed, _ := d.transformer.Transform(decoded, data, atEOF)
	return string(decoded[:size]), consumed
}

// decodeSingleBytes maps the C1 control bytes that x/text leaves undefined to the same code points, as the Encoding Standard does.
func decodeSingleBytes(table *charmap.Charmap, data []byte) string {
	text := make([]byte, 0, len(data))
	for _, c := range data {
		r := table.DecodeByte(c)
		if r == utf8.RuneError && c < 0xA0 {
			r = rune(c)
		}
		text = utf8.AppendRune(text, r)
	}
	return string(text)
}

// isLossless reports whether each U+FFFD in text was encoded in data, as opposed to replacing invalid input.
func (d *textDecoder) isLossless(data []byte, text string) bool {
	if !strings.ContainsRune(text, utf8.RuneError) {
		return true
	}
	encoded, err := d.encoding.NewEncoder().String(text)
	return err == nil && encoded == string(data)
}
