package node

import (
	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/builtins"
)

var assertNatives = map[string]builtins.Function{
	// isDeepEqual(mode, actual, expected) compares deeply; mode is an equalityMode.
	"isDeepEqual": func(h *builtins.Host, call goja.FunctionCall) goja.Value {
		return h.ToValue(isDeepEqual(h.VM, equalityMode(call.Argument(0).String()), call.Argument(1), call.Argument(2)))
	},
	"diff":              computeDiff,
	"getCallExpression": getCallExpression,
}
