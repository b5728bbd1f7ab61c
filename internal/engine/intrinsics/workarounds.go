package intrinsics

import (
	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/engine"
	"github.com/cloche/cloche/internal/engine/workaround"
)

var (
	globalWorkarounds     = newWorkaroundPatch(workaround.Globals)
	arrayWorkarounds      = newWorkaroundPatch(workaround.ArrayPrototype)
	bigIntWorkarounds     = newWorkaroundPatch(workaround.BigIntPrototype)
	functionWorkarounds   = newWorkaroundPatch(workaround.FunctionPrototype)
	typedArrayWorkarounds = newWorkaroundPatch(workaround.TypedArrayPrototype)
)

// installWorkarounds must come before the other patches, so that those wrap a goja that behaves like upstream's head.
func installWorkarounds(r *realm) {
	globalWorkarounds.Apply(r.GlobalObject())
	arrayWorkarounds.Apply(r.getPrototype("Array"))
	bigIntWorkarounds.Apply(r.ToValue(bigZero).ToObject(r.Runtime).Prototype())
	functionWorkarounds.Apply(r.Intrinsic("Object").Prototype())
	workaround.FixInstanceOf(&r.Realm)
}

// installTypedArrayWorkarounds must be called before JavaScript code can reach a typed array class.
func installTypedArrayWorkarounds(r *realm) {
	prototype := r.getPrototype("Uint8Array").Prototype()
	typedArrayWorkarounds.Apply(prototype)
	// This workaround saves the getter of length, which must be read before JavaScript code can replace it.
	prototype.Get("copyWithin")
}

func newWorkaroundPatch(fixes map[string]workaround.Fix) *engine.Patch {
	overrides := map[string]engine.Override{}
	for name, fix := range fixes {
		overrides[name] = nil
		if fix != nil {
			overrides[name] = func(vm *engine.VM, original goja.Value) goja.Value {
				fix(&vm.Realm, original.(*goja.Object))
				return original
			}
		}
	}
	return engine.NewPatch(overrides)
}
