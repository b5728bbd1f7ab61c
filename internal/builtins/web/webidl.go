package web

import (
	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/builtins"
	"github.com/cloche/cloche/internal/ecma"
)

var webidlNatives = map[string]builtins.Function{
	"makeEnumerable": func(_ *builtins.Host, call goja.FunctionCall) goja.Value {
		prototype := call.Argument(0).(*goja.Object)
		for _, name := range prototype.GetOwnPropertyNames() {
			if name != "constructor" {
				ecma.Must(prototype.DefineDataProperty(name, nil, goja.FLAG_NOT_SET, goja.FLAG_NOT_SET, goja.FLAG_TRUE))
			}
		}
		return nil
	},
}
