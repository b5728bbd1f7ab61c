package engine

import (
	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/internal/engine/private"
)

// symbolRegistry has the original Symbol.for and Symbol.keyFor of a VM, which its guests call.
type symbolRegistry struct {
	symbolFor, keyFor goja.Value
}

// install adds the well-known symbols that goja lacks, and makes a guest use the symbols of its host.
// It cannot wait for a read of the global Symbol, since the constructor property of any symbol also leads to the class.
func (r *symbolRegistry) install(vm *VM) {
	class := vm.Intrinsic("Symbol")
	host := vm.host
	r.symbolFor = vm.SymbolForFunction()
	r.keyFor = class.Get("keyFor")
	// Lowered using declarations call the methods with these keys.
	for _, name := range [...]string{"dispose", "asyncDispose"} {
		var symbol goja.Value = goja.NewSymbol("Symbol." + name)
		if host != nil {
			symbol = host.Intrinsic("Symbol").Get(name)
		}
		ecma.Must(class.DefineDataProperty(name, symbol, goja.FLAG_FALSE, goja.FLAG_FALSE, goja.FLAG_FALSE))
	}
	if host != nil {
		r.delegateTo(host)
	}
}

// delegateTo makes Symbol.for and Symbol.keyFor use the registry of host.
func (r *symbolRegistry) delegateTo(host *VM) {
	symbolFor, _ := private.NativeFunction(r.symbolFor)
	*symbolFor = host.symbols.symbolFor.Export().(ecma.Native)
	keyFor, _ := private.NativeFunction(r.keyFor)
	original := *keyFor
	*keyFor = func(call goja.FunctionCall) goja.Value {
		// The original throws the guest's TypeError for an argument that is not a symbol.
		original(call)
		return host.Call(host.symbols.keyFor, nil, call.Argument(0))
	}
}
