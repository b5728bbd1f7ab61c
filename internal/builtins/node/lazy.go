package node

import (
	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/builtins"
	"github.com/cloche/cloche/internal/ecma"
)

// loadLazy returns the export of internal/lazy, defineLazy(object, names, create). That function defines an enumerable property for
// each name, whose value is create(name), computed on first access.
func loadLazy(h *builtins.Host) goja.Value {
	return h.NewFunction("defineLazy", 3, func(call goja.FunctionCall) goja.Value {
		object := call.Argument(0).(*goja.Object)
		create := call.Argument(2)
		for _, name := range ecma.ListElements(call.Argument(1)) {
			h.DefineLazy(object, name.String(), true, func() goja.Value { return h.Call(create, nil, name) })
		}
		return nil
	})
}
