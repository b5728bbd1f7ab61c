package engine

import (
	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/engine/private"
)

var awaitScript = NewEmbeddedScript(hiddenPrefix+"await", `(async (value, resume) => {
	let fulfilled = true;
	try { value = await value; } catch (reason) { value = reason; fulfilled = false; }
	resume(value, fulfilled);
})`)

// Await calls resume, with the result or the rejection reason, in the job in which `await value`
// would continue. An exception of resume is an unhandled rejection.
func (vm *VM) Await(value goja.Value, resume func(result goja.Value, fulfilled bool)) {
	vm.Call(awaitScript.Load(vm), nil, value, vm.ToValue(func(call goja.FunctionCall) goja.Value {
		result := call.Argument(0)
		fulfilled := call.Argument(1).ToBoolean()
		vm.Executor.ensureEntered(func() { resume(result, fulfilled) })
		return goja.Undefined()
	}))
}

// OnSettled calls fn with the result or the rejection reason of the promise value: immediately if it has settled,
// and otherwise before the reactions that are added later. Unlike then, it does not mark a rejection as handled.
func (vm *VM) OnSettled(value goja.Value, fn func(result goja.Value, fulfilled bool)) {
	promise := value.Export().(*goja.Promise)
	reportResult := func() { fn(promise.Result(), promise.State() == goja.PromiseStateFulfilled) }
	if promise.State() != goja.PromiseStatePending {
		reportResult()
		return
	}
	reaction := vm.ToValue(func(goja.FunctionCall) goja.Value {
		vm.Executor.ensureEntered(reportResult)
		return goja.Undefined()
	})
	isHandled := private.PromiseHandled(promise)
	wasHandled := *isHandled
	defer func() { *isHandled = wasHandled }()
	vm.CallPrototypeMethod("Promise", "then", value, reaction, reaction)
}
