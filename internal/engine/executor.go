package engine

import (
	"cmp"
	"context"
	"errors"
	"runtime"
	"runtime/debug"
	"strings"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/internal/engine/private"
)

// DefaultCallDepth is close to the depth at which V8 overflows its stack.
const DefaultCallDepth = 10_000

// Executor is the boundary between Go and the JavaScript code of one VM. It converts
// exceptions and panics to errors, aborts running code, and limits the call depth.
type Executor struct {
	vm *VM
	// entries is shared with the VM's host and guests.
	entries *entryStack
	// trampoline calls pending from a JavaScript frame.
	trampoline   goja.Callable
	pending      func()
	maxCallDepth int
	// onAbort is [GuestOptions.OnAbort].
	onAbort func(cause error)
}

// trampolineProgram puts a JavaScript frame below the Go function that is entered. Without it goja would record no frame for that function.
var trampolineProgram = goja.MustCompile(hiddenPrefix+"enter", "native => () => native()", true)

func newExecutor(vm *VM, onAbort func(cause error)) Executor {
	e := Executor{vm: vm, onAbort: onAbort}
	if vm.host != nil {
		e.entries = vm.host.Executor.entries
		e.SetCallDepth(vm.host.Executor.maxCallDepth)
	} else {
		e.entries = &entryStack{}
		e.SetCallDepth(DefaultCallDepth)
	}
	return e
}

func (e *Executor) install() {
	vm := e.vm
	native := vm.ToValue(e.callPending).(*goja.Object)
	ecma.Must(native.DefineAccessorProperty("name", vm.ToValue(e.throwOnOverflow), nil, goja.FLAG_FALSE, goja.FLAG_FALSE))
	newTrampoline, err := vm.RunProgram(trampolineProgram)
	ecma.Must(err)
	e.trampoline, _ = goja.AssertFunction(vm.Call(newTrampoline, nil, native))
}

func (e *Executor) callPending(goja.FunctionCall) goja.Value {
	fn := e.pending
	e.pending = nil
	// goja drops the jobs in its own queue when it is interrupted.
	defer e.vm.Jobs.takeRuntimeJobs()
	fn()
	return goja.Undefined()
}

// IsEntered reports whether the caller runs inside [Executor.Enter].
func (e *Executor) IsEntered() bool {
	return e.entries.innermost() != nil
}

// Enter calls fn, which may run JavaScript code. It returns a [*Thrown] for an exception,
// an [*Aborted] if ctx ends or [Executor.Abort] is called, and a [*Panic] for a Go panic.
//
// Calls may nest, and the outermost one runs the promise jobs after fn. If an outer
// call is aborted, the inner ones unwind instead of returning.
func (e *Executor) Enter(ctx context.Context, fn func()) error {
	if err := CheckGojaVersion(); err != nil {
		return err
	}
	if ctx.Err() != nil {
		return &Aborted{Cause: context.Cause(ctx)}
	}
	isOutermost := !e.IsEntered()
	var thrown error
	err := e.runEntry(ctx, &entry{}, func() {
		value := e.vm.Catch(fn)
		if value != nil {
			thrown = e.vm.NewThrown(value)
		}
		if isOutermost {
			e.vm.Jobs.Run()
		}
	})
	return cmp.Or(err, thrown)
}

// ensureEntered calls fn, which is part of a job. If the runtime's owner runs JavaScript
// without Enter, goja drains the job queue itself, and the job must enter the VM.
func (e *Executor) ensureEntered(fn func()) {
	if e.IsEntered() {
		fn()
		return
	}
	ecma.Must(e.Enter(context.Background(), fn))
}

// CallAcrossRuntimes is [ecma.Realm.Catch] for a caller that may be running in the VM's host or in a guest.
// err is an [*Aborted] if this VM is a guest that has called [Executor.Abort].
func (e *Executor) CallAcrossRuntimes(fn func()) (thrown goja.Value, err error) {
	if caller := e.entries.innermost(); caller == nil || caller.vm == e.vm {
		return e.vm.Catch(fn), nil
	}
	return e.catchInEntry(&entry{}, fn)
}

// catchInEntry is [ecma.Realm.Catch] in the nested entry current. err is an [*Aborted].
func (e *Executor) catchInEntry(current *entry, fn func()) (thrown goja.Value, err error) {
	err = e.runEntry(context.Background(), current, func() { thrown = e.vm.Catch(fn) })
	if err == nil {
		return thrown, nil
	}
	if _, ok := errors.AsType[*Aborted](err); ok {
		return nil, err
	}
	if overflow, ok := errors.AsType[*goja.Exception](err); ok {
		return overflow.Value(), nil
	}
	panic(err)
}

// runEntry calls fn with current as the innermost entry.
func (e *Executor) runEntry(ctx context.Context, current *entry, fn func()) error {
	if caller := e.entries.innermost(); caller != nil && caller.vm != e.vm {
		// The caller's jobs must precede those that this VM is about to queue.
		caller.vm.Jobs.takeRuntimeJobs()
	}
	current.vm = e.vm
	e.entries.push(current)
	if ctx.Done() != nil {
		stopWatching := context.AfterFunc(ctx, func() { e.entries.abort(current, context.Cause(ctx)) })
		defer stopWatching()
	}
	err := e.callTrampoline(fn)
	interruptedVM := e.entries.pop()
	if interruptedVM != nil && err != nil {
		interruptedVM.Executor.unwind()
	}
	return e.convertInterrupt(err)
}

// callTrampoline calls fn above the trampoline, and converts a Go panic to a [*Panic].
func (e *Executor) callTrampoline(fn func()) (err error) {
	defer func() {
		value := recover()
		if value != nil {
			err = &Panic{Value: value, GoStack: string(debug.Stack())}
			e.entries.recordPanic()
		}
	}()
	e.pending = fn
	_, err = e.trampoline(goja.Undefined())
	return err
}

// convertInterrupt returns an [*Aborted] for goja's interrupt error, and any other err unchanged.
func (e *Executor) convertInterrupt(err error) error {
	interrupted, ok := errors.AsType[*goja.InterruptedError](err)
	if !ok {
		return err
	}
	cause, ok := interrupted.Value().(error)
	if !ok {
		cause = interrupted
	}
	return &Aborted{Cause: cause, Frames: e.vm.Sources.ResolveFrames(interrupted.Stack())}
}

// CallUserCode calls fn, which is Go code that a user supplied. It returns a [*Thrown] for an
// exception and a [*Panic] for a panic, which leaves the VM usable. It does not recover an abort.
func (e *Executor) CallUserCode(fn func()) (err error) {
	defer func() {
		value := recover()
		if _, isAbort := value.(*goja.InterruptedError); isAbort {
			panic(value)
		}
		if value != nil {
			err = &Panic{Value: value, GoStack: string(debug.Stack())}
		}
	}()
	thrown := e.vm.Catch(fn)
	if thrown != nil {
		return e.vm.NewThrown(thrown)
	}
	return nil
}

// RunInterruptible calls fn, which is Go code that may block. If the VM is aborted meanwhile, ctx ends, and the VM unwinds once fn returns.
func (e *Executor) RunInterruptible(fn func(ctx context.Context)) {
	ctx := e.entries.getInnermostContext()
	fn(ctx)
	if ctx.Err() != nil {
		e.unwind()
	}
}

// Abort unwinds to the outermost [Executor.Enter], which returns an [*Aborted] with cause. A guest
// unwinds only to the VM that called it. No catch or finally block runs, and Abort does not return.
func (e *Executor) Abort(cause error) {
	if e.onAbort != nil {
		e.onAbort(cause)
	}
	target := e.entries.outermost()
	if e.vm.host != nil {
		target = e.entries.findCallInto(e.vm)
	}
	e.entries.abort(target, cause)
	e.unwind()
}

// AbortCause returns the cause of the abort that is in progress, or nil.
func (e *Executor) AbortCause() error {
	return e.entries.abortCause()
}

// unwind raises the pending interrupt immediately. goja checks for one only while it runs JavaScript code.
func (e *Executor) unwind() {
	_, err := e.vm.RunProgram(trampolineProgram)
	panic(err)
}

// IsCorrupted reports whether a Go panic or an interrupted promise job has left the VM in an inconsistent state.
func (e *Executor) IsCorrupted() bool {
	return e.entries.hasPanicked() || e.vm.Jobs.wasInterrupted()
}

// SetCallDepth sets the depth at which a call throws a RangeError.
func (e *Executor) SetCallDepth(depth int) {
	e.maxCallDepth = depth
	e.vm.SetMaxCallStackSize(depth)
}

// throwOnOverflow is the getter of the name of the trampoline's Go function. JavaScript cannot catch goja's own stack
// overflow. While goja builds that error it reads the name of every native frame, so this getter throws a RangeError first.
func (e *Executor) throwOnOverflow(goja.FunctionCall) goja.Value {
	vm := e.vm
	if private.CallDepth(vm.Runtime) <= e.maxCallDepth || !isOverflowing() {
		return vm.ToValue("")
	}
	// Creating the error takes frames of its own.
	const extraDepth = 16
	vm.SetMaxCallStackSize(e.maxCallDepth + extraDepth)
	defer vm.SetMaxCallStackSize(e.maxCallDepth)
	panic(vm.NewStackOverflowError())
}

// isOverflowing reports whether goja is capturing the stack because a call has exceeded the maximum depth.
func isOverflowing() bool {
	var callers [16]uintptr
	count := runtime.Callers(2, callers[:])
	frames := runtime.CallersFrames(callers[:count])
	for {
		frame, more := frames.Next()
		if strings.HasSuffix(frame.Function, ".captureStack") {
			caller, _ := frames.Next()
			return strings.HasSuffix(caller.Function, ".pushCtx")
		}
		if !more {
			return false
		}
	}
}
