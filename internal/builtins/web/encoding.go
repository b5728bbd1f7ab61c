package web

import (
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/dop251/goja"
	"golang.org/x/text/encoding/htmlindex"

	"github.com/cloche/cloche/internal/builtins"
	"github.com/cloche/cloche/internal/builtins/buffer"
	"github.com/cloche/cloche/internal/ecma"
)

var encodingNatives = builtins.MakeUnscaled(map[string]builtins.Function{
	"encodeUTF8": func(h *builtins.Host, call goja.FunctionCall) goja.Value {
		return h.NewUint8Array([]byte(call.Argument(0).String()))
	},
	"decodeUTF8": func(h *builtins.Host, call goja.FunctionCall) goja.Value {
		data, _ := ecma.GetBytes(call.Argument(0))
		return h.ToValue(strings.TrimPrefix(buffer.DecodeUTF8(data), byteOrderMark))
	},
	"encodeInto": func(h *builtins.Host, call goja.FunctionCall) goja.Value {
		destination, _ := ecma.GetBytes(call.Argument(1))
		read, written := encodeInto(call.Argument(0).String(), destination)
		return h.NewRecord("read", read, "written", written)
	},
	"getCanonicalName": func(h *builtins.Host, call goja.FunctionCall) goja.Value {
		return h.ToValue(getCanonicalEncodingName(call.Argument(0).String()))
	},
	"newDecoder": func(h *builtins.Host, call goja.FunctionCall) goja.Value {
		return newTextDecoder(call.Argument(0).String(), call.Argument(1).ToBoolean(), call.Argument(2).ToBoolean()).newDecodeFunction(h.VM)
	},
})

// encodeInto implements TextEncoder.encodeInto. read counts UTF-16 code units, and written counts bytes.
func encodeInto(text string, destination []byte) (read, written int) {
	for _, r := range text {
		if written+utf8.RuneLen(r) > len(destination) {
			break
		}
		written += utf8.EncodeRune(destination[written:], r)
		read += utf16.RuneLen(r)
	}
	return read, written
}

// getCanonicalEncodingName returns the name of the encoding with label, or "" if TextDecoder does not support it.
func getCanonicalEncodingName(label string) string {
	encoding, err := htmlindex.Get(label)
	if err != nil {
		return ""
	}
	if name, _ := htmlindex.Name(encoding); name != "replacement" {
		return name
	}
	return ""
}
