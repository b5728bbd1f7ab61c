package fs

import (
	"bytes"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/builtins/errs"
	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/internal/loop"
	"github.com/cloche/cloche/internal/vfs"
)

// task performs the system calls of an operation. It may run on another goroutine, so it must not access the VM.
type task func(w worker) outcome

// outcome runs inside the VM, and returns or throws a task's result. A nil outcome means success with no value.
type outcome func() goja.Value

func (o outcome) resolve() goja.Value {
	if o == nil {
		return nil
	}
	return o()
}

// worker is the file system on which a task runs.
type worker struct {
	vfs.FS
	// yieldToLoop is nil in a synchronous call.
	yieldToLoop func()
}

func (w worker) isAsync() bool { return w.yieldToLoop != nil }

// yield marks a point between system calls at which Node's asynchronous form returns to the event loop.
func (w worker) yield() {
	if w.isAsync() {
		w.yieldToLoop()
	}
}

// taskInputs records the inputs of a task that another goroutine cannot access safely.
type taskInputs struct {
	// buffers point to memory that JavaScript can change.
	buffers []*[]byte
	// writesOutput is true if the task writes to the realm's stdout or stderr.
	writesOutput bool
}

// inputBuffer returns a pointer through which a task must read data. For an asynchronous task it points to a copy that is taken when
// the task starts, so the task sees JavaScript's writes up to that time, as in Node.
func (r request) inputBuffer(data []byte) *[]byte {
	r.inputs.buffers = append(r.inputs.buffers, &data)
	return &data
}

// outputBuffer returns the memory for a task to read into. Its outcome must copy that to target.
func (w worker) outputBuffer(target []byte) []byte {
	if w.isAsync() {
		return make([]byte, len(target))
	}
	return target
}

func (r request) newWorker(yield func()) worker {
	if clock := r.Clock; clock.IsScaled() {
		return worker{clockSyncFS{r.FS, clock}, yield}
	}
	return worker{r.FS, yield}
}

// runSync runs a task on the VM's goroutine, and returns or throws its result.
func (r request) runSync(run task) goja.Value {
	return r.runBlocking(run).resolve()
}

func (r request) runBlocking(run task) (result outcome) {
	r.Loop.CallBlocking(func() { result = run(r.newWorker(nil)) })
	return result
}

// runAsync runs a task on another goroutine, and calls done on the loop with its result or its exception.
func (r request) runAsync(run task, done func(result, failure goja.Value)) {
	if r.inputs.writesOutput {
		run = newCompletedTask(r.runBlocking(run))
	}
	r.Loop.SubmitRequest("FSReqCallback", func() loop.Work {
		for _, data := range r.inputs.buffers {
			*data = bytes.Clone(*data)
		}
		return func(yield func()) func() {
			completed := run(r.newWorker(yield))
			return func() {
				var result goja.Value
				failure := r.Catch(func() { result = completed.resolve() })
				done(result, failure)
			}
		}
	})
}

func newCompletedTask(result outcome) task {
	return func(worker) outcome { return result }
}

// toErrorOutcome returns an outcome that throws the error of a failed system call, or nil if err is nil. It is safe to call from any
// goroutine.
func (r request) toErrorOutcome(err error, syscall string, paths ...location) outcome {
	if err == nil {
		return nil
	}
	return func() goja.Value {
		names := make([]string, len(paths))
		for i, path := range paths {
			names[i] = path.original
		}
		panic(errs.NewSystemError(r.VM, err, syscall, names...))
	}
}

// startAsync prepares and submits op. It throws synchronously for an invalid argument, and passes every other failure to done.
func (op operation) startAsync(r request, done func(result, failure goja.Value)) {
	signal := r.readSignal(op.name)
	isAborted := func() bool { return ecma.Get(signal, "aborted").ToBoolean() }
	run := newCompletedTask(nil)
	if !isAborted() {
		if thrown := r.Catch(func() { run = op.prepare(r) }); thrown != nil {
			if ecma.Get(thrown, "name").String() != "Error" {
				panic(thrown)
			}
			run = newCompletedTask(func() goja.Value { panic(thrown) })
		}
	}
	r.runAsync(run, func(result, failure goja.Value) {
		if isAborted() {
			done(nil, errs.NewAbortError(r.VM, ecma.Get(signal, "reason")))
			return
		}
		done(result, failure)
	})
}
