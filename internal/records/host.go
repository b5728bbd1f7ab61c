package records

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/compile"
	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/internal/engine"
	"github.com/cloche/cloche/internal/loop"
)

// HostOptions are the defaults for all the code of a runtime.
type HostOptions struct {
	// ImportDynamically serves import() in scripts, and in modules whose [Options]
	// have no linker for it. If neither is set, import() rejects.
	ImportDynamically Linker
	// InitializeImportMeta fills import.meta when a module first reads it, unless the module's [Options] override it.
	InitializeImportMeta func(meta *goja.Object, module *Module)
}

// Host connects modules to a runtime and its event loop.
type Host struct {
	vm             *engine.VM
	loop           *loop.Loop
	options        HostOptions
	errorConverter ErrorConverter

	observers       []*Observer
	getAsyncContext func(ctx context.Context) (asyncContext any)
	// generatorNext and generatorThrow are the intrinsic methods of generators, read from the first generator.
	generatorNext, generatorThrow goja.Value
	// sequence is the source of the numbers that order asynchronous evaluations and identify searches for exports.
	sequence int
	// awaiting holds the modules that are suspended at an await in their own code.
	awaiting       map[*Module]struct{}
	recentFailures recentFailures
	// scriptLinkers holds the linkers of [Host.SetScriptLinker].
	scriptLinkers map[string]Linker
}

// NewHost prepares a runtime for modules. It must be called only once for each runtime: it sets
// the runtime's call depth limit and replaces its promise rejection tracker.
func NewHost(runtime *goja.Runtime, errorConverter ErrorConverter) *Host {
	vm := engine.For(runtime)
	h := &Host{vm: vm, loop: loop.For(vm), errorConverter: errorConverter, awaiting: map[*Module]struct{}{}}
	vm.Helpers.Register(compile.ImportHelper, h.evaluateImportCall)
	vm.Evaluator.SetImportRewriter(compile.PrepareEval)
	vm.Helpers.Register(compile.EvalHelper, h.prepareEvalArgument)
	hostSlot.Set(vm, h)
	return h
}

var hostSlot = engine.NewRealmSlot[*Host]()

// HostOf returns the host that [NewHost] created for runtime.
func HostOf(runtime *goja.Runtime) *Host {
	return hostSlot.GetOrCreate(engine.For(runtime), func() *Host { panic("records: the runtime has no host") })
}

// SetOptions replaces the defaults for all the code of the runtime.
func (h *Host) SetOptions(options HostOptions) { h.options = options }

// ToError returns failure as a *vmmodules.Error, or nil if failure is nil.
func (h *Host) ToError(failure *Failure) error {
	if failure == nil {
		return nil
	}
	return h.errorConverter.ToError(failure)
}

// SetScriptLinker makes linker serve import() in the scripts whose [Request.Script] is name.
func (h *Host) SetScriptLinker(name string, linker Linker) {
	if h.scriptLinkers == nil {
		h.scriptLinkers = map[string]Linker{}
	}
	h.scriptLinkers[name] = linker
}

// Observer is notified of each module's linking and evaluation. Package vmmodules documents the fields.
type Observer struct {
	AfterLink      func(module *Module, start time.Time, duration time.Duration, err error)
	BeforeEvaluate func(module *Module)
	AfterEvaluate  func(module *Module, err error)
}

// Observe adds an observer until remove is called.
func (h *Host) Observe(observer Observer) (remove func()) {
	h.observers = append(slices.Clip(h.observers), &observer)
	return func() {
		h.observers = slices.DeleteFunc(slices.Clone(h.observers), func(other *Observer) bool { return other == &observer })
	}
}

// PropagateContext makes the code that each call from Go starts run in the async context that getAsyncContext
// returns for the call's ctx. The async context follows that code through awaits and callbacks.
func (h *Host) PropagateContext(getAsyncContext func(ctx context.Context) (asyncContext any)) {
	h.getAsyncContext = getAsyncContext
}

// Run calls start, which may be nil and may run JavaScript code, and then runs the event loop until
// done returns true. If done is nil, it runs the loop until no work is left.
//
// The loop cannot run inside a Go function that JavaScript called. There, Run returns
// [ErrWouldBlock] unless done returns true immediately after start.
func (h *Host) Run(ctx context.Context, start func(), done func() bool) error {
	if err := h.runLoop(ctx, start, done); err != nil {
		return h.ToError(h.newFailure(PhaseEvaluate, err))
	}
	return nil
}

func (h *Host) runLoop(ctx context.Context, start func(), done func() bool) error {
	if unwrapped := start; unwrapped != nil && h.getAsyncContext != nil {
		start = func() { h.vm.AsyncContext.Run(h.getAsyncContext(ctx), unwrapped) }
	}
	if !h.vm.Executor.IsEntered() {
		return h.loop.Run(ctx, start, done)
	}
	if start != nil {
		if err := h.vm.Executor.Enter(ctx, start); err != nil {
			return err
		}
	}
	if done == nil || !done() {
		return ErrWouldBlock
	}
	return nil
}

// runUntilDone calls start, and runs the event loop until start's operation calls done. If
// the wait is aborted or the loop becomes idle, the unfinished modules in the graph of
// getRoot() fail for the same reason. getRoot may return nil.
func (h *Host) runUntilDone(ctx context.Context, phase Phase, getRoot func() *Module, start func(done func(*Failure))) error {
	var finished bool
	var failure *Failure
	done := func(result *Failure) {
		finished = true
		failure = result
	}
	err := h.runLoop(ctx, func() { start(done) }, func() bool { return finished })
	if err == nil {
		return h.ToError(failure)
	}
	module := getRoot()
	if _, uncaught := errors.AsType[*engine.Thrown](err); uncaught || module != nil && module.isEvaluating() {
		phase = PhaseEvaluate
	}
	if errors.Is(err, loop.ErrIdle) {
		failure = h.newStallFailure()
	} else {
		failure = h.newFailure(phase, err)
	}
	if _, aborted := errors.AsType[*engine.Aborted](err); module != nil && (aborted || errors.Is(err, loop.ErrIdle)) {
		failure = module.failUnfinished(failure)
	}
	return h.ToError(failure)
}

// FindStalledAwait is for a caller that runs the event loop itself and finds it idle. It returns an error that
// names a module whose await can then never settle, or nil if no module is suspended.
func (h *Host) FindStalledAwait() error {
	if len(h.awaiting) == 0 {
		return nil
	}
	return h.ToError(h.newStallFailure())
}

// newStallFailure returns the failure of a wait on an idle event loop. It names the suspended module that started last.
func (h *Host) newStallFailure() *Failure {
	failure := h.newFailure(PhaseEvaluate, ErrNeverSettles)
	var latest *Module
	for module := range h.awaiting {
		if latest == nil || module.asyncOrder > latest.asyncOrder {
			latest = module
		}
	}
	if latest != nil {
		failure.Message = "Error: " + latest.record.describeAwait(failure) + " can never settle, as the event loop has no work left"
	}
	return failure
}

// Await calls getValue, which may run JavaScript code, and returns its result. If
// that is a promise, Await runs the event loop until it settles.
func (h *Host) Await(ctx context.Context, getValue func() goja.Value) (result goja.Value, err error) {
	err = h.runUntilDone(ctx, PhaseEvaluate, func() *Module { return nil }, func(done func(*Failure)) {
		result = getValue()
		if ecma.KindOf(result) != ecma.KindPromise {
			done(nil)
			return
		}
		h.vm.Await(result, func(settled goja.Value, fulfilled bool) {
			result = settled
			if fulfilled {
				done(nil)
			} else {
				done(h.failureFromException(settled))
			}
		})
	})
	if err != nil {
		return nil, err
	}
	return result, nil
}

func (h *Host) nextSequence() int {
	h.sequence++
	return h.sequence
}
