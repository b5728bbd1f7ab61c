package node

import (
	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/builtins"
	"github.com/cloche/cloche/internal/builtins/buffer"
	"github.com/cloche/cloche/internal/builtins/web"
	"github.com/cloche/cloche/internal/fileurl"
)

var querystringNatives = map[string]builtins.Function{
	"decodeText": func(h *builtins.Host, call goja.FunctionCall) goja.Value {
		return h.ToValue(web.PercentDecodeUTF8(call.Argument(0).String()))
	},
	"decodeBytes": func(h *builtins.Host, call goja.FunctionCall) goja.Value {
		return buffer.New(h, fileurl.PercentDecode(call.Argument(0).String()))
	},
}
