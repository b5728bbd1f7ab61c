package builtins

import (
	"slices"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/internal/engine"
)

// Function is a Go function that JavaScript can call. It is not bound to a realm, so it can be stored in a package-level table. A nil
// result means undefined.
type Function func(h *Host, call goja.FunctionCall) goja.Value

// Method is a [Function] with the name and length properties that JavaScript observes.
type Method struct {
	Name   string
	Length int
	Call   Function
}

// BindMethod returns a JavaScript function of this realm that calls method.
func (h *Host) BindMethod(method Method) *goja.Object {
	function := method.Call
	return h.NewFunction(method.Name, method.Length, func(call goja.FunctionCall) goja.Value { return function(h, call) })
}

// DefineMethods defines methods as enumerable properties of object, and returns object.
func (h *Host) DefineMethods(object *goja.Object, methods []Method) *goja.Object {
	for _, method := range methods {
		ecma.Define(object, method.Name, h.BindMethod(method))
	}
	return object
}

// BindNatives returns an object with the functions in table, for embedded JavaScript. Each function is created on first access.
func (h *Host) BindNatives(table map[string]Function) *goja.Object {
	return ecma.NewLazyObject(h.Runtime, table, func(name string, call Function) goja.Value { return h.BindMethod(Method{Name: name, Call: call}) })
}

// MakeUnscaled returns a copy of table in which the running time of each function counts in full on the realm's clock. Use it for
// computation that Node also runs natively, and that calls no JavaScript.
func MakeUnscaled(table map[string]Function) map[string]Function {
	wrapped := make(map[string]Function, len(table))
	for name, function := range table {
		wrapped[name] = function.Unscaled()
	}
	return wrapped
}

// Unscaled is [MakeUnscaled] for one function.
func (f Function) Unscaled() Function {
	return func(h *Host, call goja.FunctionCall) (result goja.Value) {
		h.Clock.RunUnscaled(func() { result = f(h, call) })
		return result
	}
}

// CloneArguments copies the arguments of call from index start on. goja reuses their memory after the call returns.
func CloneArguments(call goja.FunctionCall, start int) []goja.Value {
	return slices.Clone(call.Arguments[min(start, len(call.Arguments)):])
}

// PromisifySymbol returns the symbol util.promisify.custom.
func PromisifySymbol(vm *engine.VM) *goja.Symbol {
	return vm.SymbolFor("nodejs.util.promisify.custom")
}
