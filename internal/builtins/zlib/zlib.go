// Package zlib implements node:zlib, and the codecs that fetch and CompressionStream use. A [codec] is synchronous Go; the scripts wrap it
// in streams and convenience functions.
package zlib

import (
	"compress/gzip"
	"compress/zlib"
	"embed"
	"errors"
	"hash/crc32"
	"io"
	"slices"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/builtins"
	"github.com/cloche/cloche/internal/builtins/buffer"
	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/internal/engine"
)

//go:embed js
var scriptFiles embed.FS

var library = builtins.NewLibrary("node:zlib", scriptFiles, "js")

// Load returns the exports of node:zlib.
func Load(h *builtins.Host) goja.Value {
	return h.LoadScript(library, "zlib.js", h.BindNatives(natives))
}

// LoadCodec returns the exports of internal/zlib: the codecs without Node's stream classes.
func LoadCodec(h *builtins.Host) goja.Value {
	return h.LoadScript(library, "codec.js", h.BindNatives(natives))
}

var natives = builtins.MakeUnscaled(map[string]builtins.Function{"open": openCodec, "crc32": computeCRC32})

// codec is an incremental compressor or decompressor.
type codec interface {
	// write appends input. mode is "none", "flush", "finish", or "stop", which is like "finish" but accepts truncated input.
	write(data []byte, mode string)
	// readChunk returns the next chunk of output, or nil if none is available.
	readChunk() ([]byte, error)
	close()
}

// openCodec(format, compress, level, dictionary) returns an object with the methods write, readChunk and close. format is "gzip", "deflate",
// "deflate-raw" or "brotli". For decompression it may also be "unzip", which detects gzip or deflate.
func openCodec(h *builtins.Host, call goja.FunctionCall) goja.Value {
	format := call.Argument(0).String()
	dictionary, _ := ecma.GetBytes(call.Argument(3))
	var c codec
	if call.Argument(1).ToBoolean() {
		c = newCompressor(format, int(call.Argument(2).ToInteger()), slices.Clone(dictionary))
	} else {
		c = newDecompressor(h.Loop, format, slices.Clone(dictionary))
	}
	return h.BindNatives(builtins.MakeUnscaled(map[string]builtins.Function{
		"write": func(_ *builtins.Host, call goja.FunctionCall) goja.Value {
			data, _ := ecma.GetBytes(call.Argument(0))
			c.write(data, call.Argument(1).String())
			return nil
		},
		"readChunk": func(*builtins.Host, goja.FunctionCall) goja.Value {
			data, err := c.readChunk()
			if err != nil {
				panic(NewError(h.VM, err))
			}
			if len(data) == 0 {
				return nil
			}
			return buffer.New(h, data)
		},
		"close": func(*builtins.Host, goja.FunctionCall) goja.Value { c.close(); return nil },
	}))
}

// NewError converts a decompression error to Node's error, with zlib's errno and code.
func NewError(vm *engine.VM, err error) *goja.Object {
	errno := -3
	code := "Z_DATA_ERROR"
	message := err.Error()
	switch {
	case errors.Is(err, io.ErrUnexpectedEOF):
		errno, code, message = -5, "Z_BUF_ERROR", "unexpected end of file"
	case errors.Is(err, zlib.ErrDictionary):
		errno, code, message = 2, "Z_NEED_DICT", "Missing dictionary"
	case errors.Is(err, gzip.ErrHeader), errors.Is(err, zlib.ErrHeader):
		message = "incorrect header check"
	case errors.Is(err, gzip.ErrChecksum), errors.Is(err, zlib.ErrChecksum):
		message = "incorrect data check"
	}
	object := vm.NewError("Error", "", "%s", message)
	ecma.Define(object, "errno", vm.ToValue(errno))
	ecma.Define(object, "code", vm.ToValue(code))
	return object
}

// computeCRC32(data, initialValue) implements zlib.crc32.
func computeCRC32(h *builtins.Host, call goja.FunctionCall) goja.Value {
	data, _ := ecma.GetBytes(call.Argument(0))
	return h.ToValue(crc32.Update(uint32(call.Argument(1).ToInteger()), crc32.IEEETable, data))
}
