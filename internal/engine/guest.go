package engine

import "github.com/dop251/goja"

// GuestOptions configures a guest VM.
type GuestOptions struct {
	// OwnJobs gives the guest a job queue of its own, which only its own [JobQueue.Run] drains.
	OwnJobs bool
	// OnAbort, if set, is called when the guest calls [Executor.Abort]. It must not run JavaScript code.
	OnAbort func(cause error)
}

// NewGuest returns a VM that runs inside vm, as a node:vm context does. The two share their goroutine, clock, symbols,
// async context and job order, and an abort unwinds through both. They share no object, and each
// calls the other through [Executor.CallAcrossRuntimes].
func (vm *VM) NewGuest(options GuestOptions) *VM {
	guest := newVM(goja.New(), vm, options)
	deferredGlobalsPatch.Apply(guest.GlobalObject())
	guest.AsyncContext.startTracking()
	vm.AsyncContext.startTracking()
	return guest
}

// Host returns the VM of which vm is a guest, or nil.
func (vm *VM) Host() *VM {
	return vm.host
}
