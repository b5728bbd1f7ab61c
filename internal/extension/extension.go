// Package extension is the interface through which the packages above sandbox reach the parts
// of a realm that its public API omits: mocking, clearcache, wasm, hotreload, jestcompat and the command.
//
//	func Extension(realm *sandbox.Realm) error {
//		extension.For(realm).Loader().Provide("cloche:example", createExports)
//		return nil
//	}
package extension

import (
	"context"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/builtins"
	"github.com/cloche/cloche/internal/engine"
	"github.com/cloche/cloche/internal/loader"
)

// Realm is an extension's view of a realm. Package sandbox implements it.
// Like the realm, it must be used by one goroutine at a time.
type Realm interface {
	// Host returns the realm's VM, event loop, file system and built-in modules.
	Host() *builtins.Host
	// Loader returns the realm's loader, with its registry, hooks and module host.
	Loader() *loader.Loader
	// ExtendBuiltin calls extend with the exports of the built-in module called name, such as "module",
	// when JavaScript code first uses that module, or immediately if it already has.
	ExtendBuiltin(name string, extend func(exports *goja.Object))
	// NewExports returns an object whose properties are copies of values, in the order of their names.
	// It must be called inside the VM, and throws for a value that cannot be converted.
	NewExports(values map[string]any) *goja.Object
	// FinishProgram does what sandbox.Realm.Run does after it has imported the main module,
	// for a caller that has imported it with the result startError, which may be nil.
	FinishProgram(ctx context.Context, startError error) (exitCode int, err error)
}

var realmSlot = engine.NewRealmSlot[Realm]()

// Attach makes realm the result of [For] for the realm that runs in vm.
func Attach(vm *engine.VM, realm Realm) {
	realmSlot.Set(vm, realm)
}

// For returns the extension interface of a *sandbox.Realm, a type that this package cannot import.
func For(realm interface{ Runtime() *goja.Runtime }) Realm {
	return realmSlot.GetOrCreate(engine.For(realm.Runtime()), func() Realm { panic("extension: the runtime belongs to no realm") })
}
