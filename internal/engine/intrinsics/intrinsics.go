// Package intrinsics overrides the standard's built-in objects in goja. It corrects results that differ from V8's,
// adds the built-ins that are missing, and limits those that could crash the process or ignore an abort.
// docs/compatibility/engine.md lists the remaining differences.
//
// Each prototype has a table of overrides, which are applied when JavaScript code first reads the property.
// Most wrap goja's implementation in place, so the function keeps its identity.
package intrinsics

import (
	"embed"
	"slices"
	"sync"
	"weak"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/internal/engine"
	"github.com/cloche/cloche/internal/engine/intl"
)

//go:embed js
var scriptFiles embed.FS

var scripts = engine.NewIntrinsicLibrary("cloche:builtins", scriptFiles)

// realm is the state of the overrides for one VM.
type realm struct {
	*engine.VM
	// natives is the native variable of the embedded files. It is nil until one is loaded.
	natives *goja.Object
	// nestingDepth counts the built-ins on the stack that [guardNesting] limits.
	nestingDepth int

	regExpPrototype *goja.Object
	lastMatch       lastMatch
	regExpExec      goja.Value
	searches        weak.Pointer[searchCache]

	slices weak.Pointer[sliceCache]

	// weakMutex is allocated separately, so that the cleanups that lock it do not keep the realm alive.
	weakMutex *sync.Mutex
}

var realmSlot = engine.NewRealmSlot[*realm]()

func getRealm(vm *engine.VM) *realm {
	return realmSlot.GetOrCreate(vm, func() *realm { return &realm{VM: vm, weakMutex: &sync.Mutex{}} })
}

// Install applies the overrides to a VM in which no JavaScript code has run. Nearly all of
// the work is deferred until the property concerned is read.
func Install(vm *engine.VM) {
	r := getRealm(vm)
	vm.AddIntrinsicHook(r.overrideIntrinsic)
	installWorkarounds(r)
	globals.Apply(vm.GlobalObject())
	arrayPrototype.Apply(r.getPrototype("Array"))
	functionPrototype.Apply(vm.Intrinsic("Object").Prototype())
	stringPrototype.Apply(vm.ToValue("").ToObject(vm.Runtime).Prototype())
	numberPrototype.Apply(vm.ToValue(0).ToObject(vm.Runtime).Prototype())
	bigIntPrototype.Apply(vm.ToValue(bigZero).ToObject(vm.Runtime).Prototype())

	r.wrapFunction(r.getPrototype("Error").Get("toString"), guardNesting)
	// Spread reads this function under its symbol, which cannot be overridden lazily. Reading it by name wraps it now.
	r.getPrototype("Array").Get("values")
	r.overrideRegExpPrototype()
	vm.Helpers.Register(engine.PrefixHelper, r.getPrefix)
}

// overrideIntrinsic is the [ecma.IntrinsicHook] for the intrinsics that JavaScript code can reach only through their globals.
func (r *realm) overrideIntrinsic(name string, intrinsic *goja.Object) *goja.Object {
	switch {
	case name == "Date":
		datePrototype.Apply(r.getPrototype("Date"))
		return r.newDateClass(intrinsic)
	case name == "JSON":
		r.wrapFunction(intrinsic.Get("parse"), parseJSON)
	case name == "Uint8Array":
		installTypedArrayWorkarounds(r)
	case slices.Contains(typedArrayClasses, name):
		// The typed array classes inherit from one prototype.
		r.Intrinsic("Uint8Array")
	}
	return intrinsic
}

// overrideWithIntrinsic returns the override that reads the global name through [realm.overrideIntrinsic].
func overrideWithIntrinsic(name string) propertyOverride {
	return func(r *realm, _ goja.Value) goja.Value { return r.Intrinsic(name) }
}

func (r *realm) getPrototype(class string) *goja.Object {
	return r.Intrinsic(class).Get("prototype").(*goja.Object)
}

var globals = newPatch(createAllocationGuards(), map[string]propertyOverride{
	"GoError": nil,

	"Array":   (*realm).overrideArray,
	"Date":    overrideWithIntrinsic("Date"),
	"JSON":    overrideWithIntrinsic("JSON"),
	"Math":    (*realm).overrideMath,
	"Reflect": (*realm).overrideReflect,
	"RegExp":  (*realm).overrideRegExp,
	"WeakMap": overrideWeakCollection(ecma.KindWeakMap),
	"WeakSet": overrideWeakCollection(ecma.KindWeakSet),

	"AsyncDisposableStack": overrideWithExport("js/disposal.js", "AsyncDisposableStack"),
	"Atomics":              overrideWithExport("js/shared-memory.js", "Atomics"),
	"DisposableStack":      overrideWithExport("js/disposal.js", "DisposableStack"),
	"FinalizationRegistry": overrideWithExport("js/weak.js", "FinalizationRegistry"),
	"Intl":                 func(r *realm, _ goja.Value) goja.Value { return intl.NewNamespace(r.VM) },
	"SharedArrayBuffer":    overrideWithExport("js/shared-memory.js", "SharedArrayBuffer"),
	"SuppressedError":      overrideWithExport("js/disposal.js", "SuppressedError"),
	"WeakRef":              overrideWithExport("js/weak.js", "WeakRef"),
})

// overrideWithExport returns the override that defines a property as the export name of an embedded file.
func overrideWithExport(file, name string) propertyOverride {
	return func(r *realm, _ goja.Value) goja.Value { return r.loadExport(file, name) }
}

func (r *realm) loadExport(file, name string) goja.Value {
	if r.natives == nil {
		r.natives = r.NewObject()
		r.DefineMethod(r.natives, "createWeakReference", 1, r.createWeakReference)
		r.DefineMethod(r.natives, "sleep", 1, r.sleepWithLimit)
	}
	return ecma.Get(scripts.Load(r.VM, file, engine.Imports{Native: r.natives}), name)
}

func (r *realm) throwError(class, format string, arguments ...any) {
	panic(r.NewError(class, "", format, arguments...))
}
