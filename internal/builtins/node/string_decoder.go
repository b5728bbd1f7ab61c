package node

import (
	"bytes"
	"unicode/utf8"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/builtins"
	"github.com/cloche/cloche/internal/builtins/buffer"
	"github.com/cloche/cloche/internal/ecma"
)

var stringDecoderNatives = map[string]builtins.Function{
	"normalizeEncoding": func(h *builtins.Host, call goja.FunctionCall) goja.Value {
		return h.ToValue(string(buffer.ReadEncoding(h.VM, call.Argument(0))))
	},
	// newDecoder(encoding) returns a function that decodes a chunk, buffering an incomplete character. null flushes the buffer.
	"newDecoder": func(h *builtins.Host, call goja.FunctionCall) goja.Value {
		encoding := buffer.Encoding(call.Argument(0).String())
		var pending []byte
		return h.ToValue(func(call goja.FunctionCall) goja.Value {
			data, hasData := ecma.GetBytes(call.Argument(0))
			if len(pending) > 0 {
				data = append(pending, data...)
			}
			completeSize := len(data)
			if hasData {
				completeSize -= countIncompleteBytes(encoding, data)
			}
			pending = bytes.Clone(data[completeSize:])
			return encoding.Decode(h.VM, data[:completeSize])
		})
	},
}

// countIncompleteBytes returns the number of bytes at the end of data that form an incomplete character.
func countIncompleteBytes(encoding buffer.Encoding, data []byte) int {
	switch encoding {
	case buffer.UTF8:
		for count := 1; count < utf8.UTFMax && count <= len(data); count++ {
			if tail := data[len(data)-count:]; !utf8.FullRune(tail) {
				return count
			}
		}
	case buffer.UTF16:
		odd := len(data) % 2
		const surrogateMask, highSurrogate = 0xfc, 0xd8
		if last := len(data) - odd - 1; last > 0 && data[last]&surrogateMask == highSurrogate {
			return odd + 2
		}
		return odd
	case buffer.Base64, buffer.Base64URL:
		return len(data) % 3
	}
	return 0
}
