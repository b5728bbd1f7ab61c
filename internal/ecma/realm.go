// Package ecma implements the standard's operations on JavaScript values for Go code: type tests, conversions,
// property access, calls and iteration. It is the only such layer above goja.
//
// An operation that needs no intrinsic is a function, and the others are methods of [Realm]. Like JavaScript code, they
// may run getters and proxy traps. They throw by panicking with a JavaScript value, which [Realm.Catch] recovers.
//
//   - kind.go and predicates.go classify values, and slots.go reads their internal slots.
//   - property.go reads and defines properties, and dynamic.go has objects whose properties Go code computes.
//   - function.go calls and creates functions, errors.go creates and catches errors, and array.go handles lists and bytes.
//   - text.go converts values to strings, and wtf8.go stores those in Go strings without loss.
package ecma

import (
	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/engine/private"
)

// Realm is a goja runtime with access to its intrinsics. It must not be copied after first use.
type Realm struct {
	*goja.Runtime

	intrinsicHooks []IntrinsicHook
	// lookupGetter is the original Object.prototype.__lookupGetter__, and lookupKey is its argument list.
	lookupGetter Native
	lookupKey    [1]goja.Value

	// These caches are filled on first use.
	intrinsics        map[string]*goja.Object
	reflectFunctions  map[string]goja.Value
	registeredSymbols map[string]*goja.Symbol
	hasOwn            goja.Value
	symbolFor         goja.Value
}

// NewRealm returns the realm of runtime.
func NewRealm(runtime *goja.Runtime) Realm {
	lookupGetter := runtime.NewObject().Get("__lookupGetter__").Export().(Native)
	return Realm{Runtime: runtime, lookupGetter: lookupGetter, intrinsics: map[string]*goja.Object{}}
}

// Intrinsic returns the standard class or namespace with the given name, even if the global of that name has been replaced.
func (r *Realm) Intrinsic(name string) *goja.Object {
	if object := r.intrinsics[name]; object != nil {
		return object
	}
	// A hook may itself read the intrinsic.
	r.intrinsics[name] = private.Intrinsic(r.Runtime, name)
	for _, hook := range r.intrinsicHooks {
		object := hook(name, r.intrinsics[name])
		r.intrinsics[name] = object
	}
	return r.intrinsics[name]
}

// IntrinsicHook modifies the intrinsic with the given name and returns it, or returns a replacement.
type IntrinsicHook func(name string, intrinsic *goja.Object) *goja.Object

// AddIntrinsicHook makes [Realm.Intrinsic] call hook for each intrinsic that it has not returned yet. That defers
// the cost of overriding an intrinsic until its first use, provided that its global is also read through Intrinsic.
func (r *Realm) AddIntrinsicHook(hook IntrinsicHook) {
	r.intrinsicHooks = append(r.intrinsicHooks, hook)
}

// CallReflect calls the function of the Reflect namespace with the given name, for an operation that goja's Go API lacks.
func (r *Realm) CallReflect(name string, arguments ...goja.Value) goja.Value {
	function := r.reflectFunctions[name]
	if function == nil {
		function = r.Intrinsic("Reflect").Get(name)
		if r.reflectFunctions == nil {
			r.reflectFunctions = map[string]goja.Value{}
		}
		r.reflectFunctions[name] = function
	}
	return r.Call(function, nil, arguments...)
}

// SymbolForFunction returns the function that Symbol.for was at the first call, which must precede any code that may replace it.
func (r *Realm) SymbolForFunction() goja.Value {
	if r.symbolFor == nil {
		r.symbolFor = r.Intrinsic("Symbol").Get("for")
	}
	return r.symbolFor
}

// SymbolFor is Symbol.for.
func (r *Realm) SymbolFor(key string) *goja.Symbol {
	symbol := r.registeredSymbols[key]
	if symbol == nil {
		symbol = r.Call(r.SymbolForFunction(), nil, r.ToValue(key)).(*goja.Symbol)
		if r.registeredSymbols == nil {
			r.registeredSymbols = map[string]*goja.Symbol{}
		}
		r.registeredSymbols[key] = symbol
	}
	return symbol
}
