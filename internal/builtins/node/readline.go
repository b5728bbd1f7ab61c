package node

import (
	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/builtins"
	"github.com/cloche/cloche/internal/builtins/inspect"
)

var readlineNatives = map[string]builtins.Function{
	"getDisplayWidth": func(h *builtins.Host, call goja.FunctionCall) goja.Value {
		return h.ToValue(inspect.DisplayWidth(call.Argument(0).String()))
	},
}
