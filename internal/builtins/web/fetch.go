package web

import (
	"bytes"
	"io"
	"mime"
	"mime/multipart"
	"strings"

	"github.com/dop251/goja"
	"golang.org/x/net/http/httpguts"

	"github.com/cloche/cloche/internal/builtins"
	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/internal/fileurl"
)

// fetchNatives back fetch, Headers, Request and Response.
var fetchNatives = map[string]builtins.Function{
	"sendRequest":    sendRequest,
	"parseMultipart": parseMultipart,
	"percentDecode": func(h *builtins.Host, call goja.FunctionCall) goja.Value {
		return h.NewUint8Array(fileurl.PercentDecode(call.Argument(0).String()))
	},
	"isToken": func(h *builtins.Host, call goja.FunctionCall) goja.Value {
		return h.ToValue(httpguts.ValidHeaderFieldName(call.Argument(0).String()))
	},
	// normalizeValue(text) trims a header value, or returns undefined if it is invalid.
	"normalizeValue": func(h *builtins.Host, call goja.FunctionCall) goja.Value {
		value := strings.Trim(call.Argument(0).String(), "\t\n\r ")
		if strings.ContainsFunc(value, func(r rune) bool { return r == 0 || r == '\n' || r == '\r' || r > 0xff }) {
			return nil
		}
		return h.ToValue(value)
	},
}

// parseMultipart(bytes, contentType) returns [name, bytes, filename, type] for each part, or undefined if the body is malformed.
func parseMultipart(h *builtins.Host, call goja.FunctionCall) goja.Value {
	data, _ := ecma.GetBytes(call.Argument(0))
	_, parameters, _ := mime.ParseMediaType(call.Argument(1).String())
	reader := multipart.NewReader(bytes.NewReader(data), parameters["boundary"])
	var parts []any
	for {
		part, err := reader.NextRawPart()
		if err == io.EOF { //nolint:errorlint // A wrapped EOF means that the body is truncated.
			return h.NewArray(parts...)
		}
		if err != nil {
			return nil
		}
		_, disposition, _ := mime.ParseMediaType(part.Header.Get("Content-Disposition"))
		content, err := io.ReadAll(part)
		name, named := disposition["name"]
		if err != nil || !named {
			return nil
		}
		filename := goja.Undefined()
		if text, ok := disposition["filename"]; ok {
			filename = h.ToValue(text)
		}
		parts = append(parts, h.NewArray(name, h.NewUint8Array(content), filename, part.Header.Get("Content-Type")))
	}
}
