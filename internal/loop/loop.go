// Package loop is a realm's event loop. It runs ticks, promise jobs, timers, I/O callbacks and immediates in Node's order.
//
// The loop has no goroutine of its own: it iterates inside [Loop.Run]. Callbacks run inside the VM, in the async context
// in which they were scheduled, and may throw. Only [Handle.Post] and [Loop.IsIdle] may be called from other goroutines.
//
// Every source of callbacks is a [Handle]. ticks.go has the microtask checkpoint, timers.go timers and immediates,
// requests.go the model of Node's thread pool, and wall_clock.go the synchronization of a scaled clock with the wall clock.
package loop

import (
	"context"
	"errors"
	"math"
	"sync"
	"sync/atomic"
	"time"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/engine"
)

// ErrIdle is returned by [Loop.Run] when no referenced handle is open and done still reports false.
var ErrIdle = errors.New("the event loop has no work left")

// Loop schedules the callbacks of one VM.
type Loop struct {
	// OnUncaught receives the value that a callback throws. If it is nil or itself throws, [Loop.Run] returns that exception.
	OnUncaught func(thrown goja.Value)
	// OnUnhandledRejection receives each promise that is rejected and has no handler once ticks and jobs have run.
	// If it is nil, the reason is reported as an uncaught exception.
	OnUnhandledRejection func(reason, promise goja.Value)
	// OnRejectionHandled is called when a rejected promise gets its first handler.
	OnRejectionHandled func(promise *goja.Promise)
	// OnOpen is called with each new handle, so that the caller can record its owner.
	OnOpen func(*Handle)

	vm       *engine.VM
	handles  map[*Handle]struct{}
	isClosed bool
	// runningRequests has the requests whose goroutine has started. The scheduler's mutex guards the map.
	runningRequests map[*request]struct{}
	*scheduler
}

// scheduler has the queues of a loop, which it shares with the loops of its VM's guests.
type scheduler struct {
	// postponeTicks, if not nil, reports whether a checkpoint must run promise jobs only.
	postponeTicks func() bool

	ticks             []func()
	timers            TimerQueue[*Handle]
	immediates        []*Handle
	rejections        []rejection
	unhandledPromises map[*goja.Promise]bool
	referencedCount   int
	sequenceNumber    uint64
	idleTime          time.Duration
	// externalCount is the number of open handles that are neither timers nor immediates.
	externalCount int
	skipsWaits    bool
	isIdle        atomic.Bool

	iterationCount uint64
	// newRequests have not started.
	newRequests []*request

	mutex       sync.Mutex
	postedTasks []postedTask
	// yieldedRequests are between two steps.
	yieldedRequests []*request
	wake            chan struct{}
}

var loopSlot = engine.NewRealmSlot[*Loop]()

// For returns the loop of vm. The first call creates it, and installs its promise rejection tracker.
// The loop of a guest is run by that of its host, and needs an OnUncaught that does not throw.
func For(vm *engine.VM) *Loop {
	return loopSlot.GetOrCreate(vm, func() *Loop { return newLoop(vm) })
}

func newLoop(vm *engine.VM) *Loop {
	l := &Loop{vm: vm, handles: map[*Handle]struct{}{}}
	if host := vm.Host(); host != nil {
		l.scheduler = For(host).scheduler
	} else {
		l.scheduler = &scheduler{unhandledPromises: map[*goja.Promise]bool{}, wake: make(chan struct{}, 1)}
	}
	vm.SetPromiseRejectionTracker(l.trackRejection)
	return l
}

// Run calls start, which may be nil, and runs the loop until done reports true. It calls done after every callback.
// If no referenced handle is left before then, it returns [ErrIdle], or nil if done is nil. Its other errors are
// those of [engine.Executor.Enter]. Run may be called again after any error.
func (l *Loop) Run(ctx context.Context, start func(), done func() bool) error {
	return l.runUntil(ctx, start, done, nil)
}

// RunInJob is [Loop.Run] for a caller that acts as an async function. Such a function resumes in a
// promise job, so once done reports true, ticks and unhandled rejections stay queued for the next call.
func (l *Loop) RunInJob(ctx context.Context, start func(), done func() bool) error {
	return l.runUntil(ctx, start, done, done)
}

func (l *Loop) runUntil(ctx context.Context, start func(), done, postponeTicks func() bool) error {
	outer := l.postponeTicks
	defer func() { l.postponeTicks = outer }()
	l.postponeTicks = postponeTicks
	isDone := func() bool { return ctx.Err() != nil || done != nil && done() }
	idle := false
	err := l.vm.Executor.Enter(ctx, func() {
		if start != nil {
			start()
		}
		l.runCheckpoint()
		for !isDone() {
			idle = !l.IsAlive()
			if idle {
				return
			}
			l.runIteration(ctx, isDone)
		}
	})
	if !l.vm.Executor.IsEntered() {
		// Node's thread pool keeps working while no JavaScript code runs.
		l.startRequests(0)
	}
	switch {
	case err != nil:
		return err
	case done != nil && done(), done == nil && idle:
		return nil
	case idle:
		return ErrIdle
	default:
		return &engine.Aborted{Cause: context.Cause(ctx)}
	}
}

// IsAlive reports whether a referenced handle is open.
func (l *Loop) IsAlive() bool {
	return l.referencedCount > 0
}

// IdleTime returns the total time that the loop has spent waiting for a timer or a posted callback.
func (l *Loop) IdleTime() time.Duration {
	return l.idleTime
}

// runIteration runs each phase of the loop once. It returns early when isDone reports true.
func (l *Loop) runIteration(ctx context.Context, isDone func() bool) {
	l.runTimers(isDone)
	if isDone() {
		return
	}
	if len(l.immediates) == 0 && l.IsAlive() && !l.hasPostedTasks() && !l.hasReadyRequests() {
		l.waitForEvent(ctx)
	}
	l.runPostedTasks(isDone)
	l.runImmediates(isDone)
	l.iterationCount++
	l.runRequests()
}

// waitForEvent waits for the next timer or posted callback.
func (l *Loop) waitForEvent(ctx context.Context) {
	var due <-chan time.Time
	clock := l.vm.Clock
	delay := time.Duration(math.MaxInt64)
	start := clock.Now()
	if l.timers.Len() > 0 {
		delay = l.timers.First().dueTime.Sub(start)
		if delay <= 0 {
			return
		}
		if l.skipsWaits && l.externalCount == 0 {
			clock.Skip(delay)
			l.idleTime += delay
			return
		}
		due = time.After(delay)
	}
	clock.Wait(delay, func() { l.blockUntil(ctx, due, l.wake) })
	l.idleTime += clock.Now().Sub(start)
}

// IsIdle reports whether the loop is blocked until a timer or a posted callback. Any goroutine may call it.
func (l *Loop) IsIdle() bool { return l.isIdle.Load() }

// blockUntil blocks until due or wake, either of which may be nil, is ready, or until ctx ends.
func (l *Loop) blockUntil(ctx context.Context, due <-chan time.Time, wake <-chan struct{}) {
	l.isIdle.Store(true)
	defer l.isIdle.Store(false)
	select {
	case <-due:
	case <-wake:
	case <-ctx.Done():
	}
}

// dispatchCallback runs callback in the async context of handle, and then the ticks and jobs that it has queued.
func (l *Loop) dispatchCallback(handle *Handle, callback func()) {
	handle.loop.callInContext(handle.asyncContext, callback)
	l.runCheckpoint()
}

// callInContext is [Loop.callAndReport] in asyncContext. As in Node, an exception is also reported in that context.
func (l *Loop) callInContext(asyncContext any, callback func()) {
	thrown, _ := l.vm.Executor.CallAcrossRuntimes(func() { l.vm.AsyncContext.Run(asyncContext, callback) })
	if thrown != nil {
		l.vm.AsyncContext.Run(asyncContext, func() { l.ReportUncaught(thrown) })
	}
}

// callAndReport calls callback, and reports what it throws as an uncaught exception.
func (l *Loop) callAndReport(callback func()) {
	// The error is the abort of a guest, which has been reported to its OnAbort.
	thrown, _ := l.vm.Executor.CallAcrossRuntimes(callback)
	if thrown != nil {
		l.ReportUncaught(thrown)
	}
}

// ReportUncaught passes thrown to OnUncaught, or throws it if that is nil.
func (l *Loop) ReportUncaught(thrown goja.Value) {
	if l.OnUncaught == nil {
		panic(thrown)
	}
	l.OnUncaught(thrown)
}

// Close waits for the work of submitted requests, closes every handle and drops all pending callbacks.
func (l *Loop) Close() {
	if !l.isClosed {
		l.finishRequests()
	}
	for _, handle := range l.ListHandles() {
		handle.Close()
	}
	l.isClosed = true
	if l.vm.Host() == nil {
		l.ticks = nil
		l.immediates = nil
		l.rejections = nil
	}
}
