package node

import (
	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/builtins"
	"github.com/cloche/cloche/internal/builtins/inspect"
)

var eventsNatives = map[string]builtins.Function{
	"inspect": func(h *builtins.Host, call goja.FunctionCall) goja.Value {
		return h.ToValue(inspect.DefaultOptions(h.VM).With(call.Argument(1)).Inspect(h.VM, call.Argument(0)))
	},
}
