package builtins

import (
	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/ecma"
)

// DefinePromisesGetter defines exports.promises as a getter that returns the built-in module called name. As in Node it remains an
// accessor, which test runners omit from an automatic mock.
func (h *Host) DefinePromisesGetter(exports *goja.Object, name string) {
	getter := h.NewFunction("get", 0, func(goja.FunctionCall) goja.Value { return h.Require(name) })
	ecma.Must(exports.DefineAccessorProperty("promises", getter, nil, goja.FLAG_TRUE, goja.FLAG_TRUE))
}
