// Package engine makes a goja runtime behave like V8, and guards the process against the code that it runs.
// No other package works around goja.
//
// A [VM] is such a runtime. Go code runs JavaScript only inside [Executor.Enter], which converts exceptions, aborts
// and panics to errors. Inside it, goja's convention holds: a Go function throws by panicking with a JavaScript value,
// and does not recover the panics of the calls that it makes. Package ecma has the operations on values.
//
// [Compile] returns a [Program], which any number of VMs may run concurrently. VMs must share nothing else.
//
// Each field of [VM] has a file of its own. The other files are grouped by prefix:
//
//   - rewrite*.go rewrite the syntax that goja lacks or miscompiles, and implement the helpers that the result calls.
//   - source*.go map compiled code back to the text that the user wrote.
//   - stack*.go capture and format stack traces, and message*.go translate goja's error messages to V8's.
//   - regexp*.go validate regular expression patterns, and lower them for package regexp2.
package engine

import (
	"github.com/dop251/goja"
	"github.com/dop251/goja/parser"

	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/internal/engine/private"
)

// VM is a goja runtime with the engine's overrides. Only one goroutine may use it at a time.
type VM struct {
	ecma.Realm

	// Executor enters and aborts JavaScript code.
	Executor Executor
	// Jobs is the promise job queue.
	Jobs JobQueue
	// AsyncContext is the value that propagates through awaits and callbacks.
	AsyncContext AsyncContext
	// Clock is the time source.
	Clock *Clock
	// Scopes attributes functions and call frames to module instances.
	Scopes ScopeTracker
	// Sources has the sources that have run, and their source maps.
	Sources SourceIndex
	// Stacks captures and formats stack traces.
	Stacks StackTracer
	// Helpers has the functions that rewritten code calls.
	Helpers HelperTable
	// Evaluator compiles the text that is passed to eval and to the function constructors.
	Evaluator Evaluator

	// host is nil unless [VM.NewGuest] created the VM.
	host       *VM
	safeReader safeReader
	symbols    symbolRegistry
	scripts    scriptCache
	// slots has the value of each [RealmSlot], by its index.
	slots []any
}

// CheckGojaVersion returns an error that names the supported versions if cloche cannot run on this build's goja.
// A VM can still be created then, but [Executor.Enter] returns that error.
func CheckGojaVersion() error {
	return private.Check()
}

// New returns a VM on a new runtime.
func New() *VM {
	vm := newVM(goja.New(), nil, GuestOptions{})
	deferredGlobalsPatch.Apply(vm.GlobalObject())
	return vm
}

// For returns the VM of runtime, which it creates on the first call.
func For(runtime *goja.Runtime) *VM {
	if vm := findVM(runtime); vm != nil {
		return vm
	}
	vm := newVM(runtime, nil, GuestOptions{})
	if CheckGojaVersion() == nil {
		// The runtime's owner may already have read its globals, and may run code that the engine has not compiled.
		vm.Intrinsic("eval")
		vm.Evaluator.overrideConstructors(allFunctionKinds)
	}
	return vm
}

// findVM returns the VM of runtime, or nil if it has none.
func findVM(runtime *goja.Runtime) *VM {
	if object := runtime.Get(HelpersName); object != nil {
		return object.Export().(*HelperTable).vm
	}
	return nil
}

// newVM installs the engine in runtime. host is nil unless the VM is a guest, to which options apply.
func newVM(runtime *goja.Runtime, host *VM, options GuestOptions) *VM {
	vm := &VM{Realm: ecma.NewRealm(runtime), host: host, scripts: scriptCache{}}
	if host != nil {
		vm.Clock = host.Clock
	} else {
		vm.Clock = &Clock{}
	}
	runtime.SetTimeSource(vm.Clock.Read)
	runtime.SetParserOptions(parser.WithDisableSourceMaps)
	vm.Executor = newExecutor(vm, options.OnAbort)
	vm.Jobs = newJobQueue(vm, options.OwnJobs)
	vm.AsyncContext = newAsyncContext(vm)
	vm.Scopes = newScopeTracker(runtime)
	vm.safeReader = safeReader{realm: &vm.Realm}
	vm.Stacks = StackTracer{vm: vm}
	vm.Helpers = HelperTable{vm: vm}
	vm.Evaluator = Evaluator{vm: vm}
	vm.Helpers.install()
	if CheckGojaVersion() != nil {
		return vm
	}
	vm.AddIntrinsicHook(vm.overrideIntrinsic)
	vm.Evaluator.install()
	vm.Executor.install()
	vm.Stacks.install()
	vm.symbols.install(vm)
	return vm
}

// deferredGlobalsPatch routes a read of the global eval through [VM.overrideIntrinsic].
var deferredGlobalsPatch = NewPatch(map[string]Override{
	"eval": func(vm *VM, _ goja.Value) goja.Value { return vm.Intrinsic("eval") },
})

// overrideIntrinsic is the engine's [ecma.IntrinsicHook].
func (vm *VM) overrideIntrinsic(name string, intrinsic *goja.Object) *goja.Object {
	if name == "eval" {
		vm.Evaluator.overrideEval(intrinsic)
	}
	return intrinsic
}
