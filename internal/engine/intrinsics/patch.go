package intrinsics

import (
	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/internal/engine"
	"github.com/cloche/cloche/internal/engine/private"
)

// propertyOverride returns the value that replaces original, which is nil for a property that goja lacks.
type propertyOverride func(r *realm, original goja.Value) goja.Value

// newPatch merges tables of overrides. A nil override removes its property.
func newPatch(tables ...map[string]propertyOverride) *engine.Patch {
	overrides := map[string]engine.Override{}
	for _, table := range tables {
		for name, override := range table {
			overrides[name] = nil
			if override != nil {
				overrides[name] = func(vm *engine.VM, original goja.Value) goja.Value { return override(getRealm(vm), original) }
			}
		}
	}
	return engine.NewPatch(overrides)
}

// wrapper handles a call of a built-in function, and may delegate to original.
type wrapper func(r *realm, original ecma.Native, call goja.FunctionCall) goja.Value

// wrapFunction puts a wrapper around a built-in function, in place.
func (r *realm) wrapFunction(function goja.Value, w wrapper) {
	call, _ := private.NativeFunction(function)
	original := *call
	*call = func(call goja.FunctionCall) goja.Value { return w(r, original, call) }
}

// overrideWithWrapper returns the override that wraps a function in w.
func overrideWithWrapper(w wrapper) propertyOverride {
	return func(r *realm, original goja.Value) goja.Value {
		r.wrapFunction(original, w)
		return original
	}
}

type constructor = private.Constructor

// wrapConstructor changes what new does with a built-in class.
func wrapConstructor(class goja.Value, w func(original constructor, arguments []goja.Value, newTarget *goja.Object) *goja.Object) {
	_, construct := private.NativeFunction(class)
	original := *construct
	*construct = func(arguments []goja.Value, newTarget *goja.Object) *goja.Object {
		return w(original, arguments, newTarget)
	}
}
