package node

import (
	"errors"

	"github.com/dop251/goja"
	"golang.org/x/net/idna"

	"github.com/cloche/cloche/internal/builtins"
	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/internal/fileurl"
)

var urlNatives = map[string]builtins.Function{
	"fromPath": func(h *builtins.Host, call goja.FunctionCall) goja.Value {
		return h.ToValue(getFileURLStyle(call.Argument(1)).FromPath(call.Argument(0).String()))
	},
	"toPath": func(h *builtins.Host, call goja.FunctionCall) goja.Value {
		path, err := getFileURLStyle(call.Argument(1)).ToPath(call.Argument(0).String())
		if failure, ok := errors.AsType[*fileurl.Error](err); ok {
			panic(h.NewError("TypeError", failure.Code, "%s", failure.Message))
		}
		return h.ToValue(path)
	},
	"toUnicode": func(h *builtins.Host, call goja.FunctionCall) goja.Value {
		domain, _ := idna.ToUnicode(call.Argument(0).String())
		return h.ToValue(domain)
	},
	// parseLegacy(target, text, slashesDenoteHost) assigns the components of text to target, and reports whether text is valid.
	"parseLegacy": func(h *builtins.Host, call goja.FunctionCall) goja.Value {
		fields, ok := parseLegacyURL(call.Argument(1).String(), call.Argument(2).ToBoolean())
		for name, value := range fields {
			ecma.Must(call.Argument(0).ToObject(h.Runtime).Set(name, value))
		}
		return h.ToValue(ok)
	},
}

// getFileURLStyle converts the windows option of fileURLToPath and pathToFileURL.
func getFileURLStyle(windows goja.Value) fileurl.Style {
	if goja.IsUndefined(windows) {
		return fileurl.Native
	}
	return fileurl.Style(windows.ToBoolean())
}
