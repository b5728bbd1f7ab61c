package loop

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"
	"weak"

	"github.com/cloche/cloche/internal/engine"
)

// Handle is a source of callbacks, such as a timer, an immediate, a socket or a request in progress.
// It keeps the loop alive while it is open and referenced.
type Handle struct {
	// Kind names the handle as Node does, such as "Timeout" or "TCPSocketWrap".
	Kind string
	// Owner is not used by the loop. [Loop.OnOpen] may set it.
	Owner any
	// Opener is the scope of the innermost module on the call stack when the handle was opened.
	Opener weak.Pointer[engine.Scope]
	// IsLocal reports whether the handle's data comes from the realm itself. Unless it is
	// set and reports true, the clock is synchronized to the wall clock before each posted callback.
	IsLocal func() bool

	loop         *Loop
	openSequence uint64
	asyncContext any
	release      func()
	isReferenced bool
	isClosed     bool
	// isExternal is set unless the handle is a timer or an immediate.
	isExternal bool

	// The fields below are used only by timers and immediates.
	callback      func()
	delay         time.Duration
	repeats       bool
	dueTime       time.Time
	timerSequence uint64
	QueueIndex
}

// postedTask is a callback that [Handle.Post] has queued.
type postedTask struct {
	handle   *Handle
	callback func()
}

// OpenHandle returns a referenced handle. release, which may be nil, frees the handle's resources.
// [Handle.Close] calls it once, possibly outside the VM, so it must not run JavaScript code.
func (l *Loop) OpenHandle(kind string, release func()) *Handle {
	l.externalCount++
	handle := l.registerHandle(&Handle{Kind: kind, release: release, isExternal: true})
	l.waitForWallClock()
	return handle
}

func (l *Loop) registerHandle(handle *Handle) *Handle {
	handle.loop = l
	handle.Opener = l.vm.Scopes.Caller().Weak()
	handle.asyncContext = l.vm.AsyncContext.Current()
	l.sequenceNumber++
	handle.openSequence = l.sequenceNumber
	l.handles[handle] = struct{}{}
	handle.SetRef(true)
	if l.OnOpen != nil {
		l.OnOpen(handle)
	}
	if l.isClosed {
		// The functions of a closed guest can still be called.
		handle.Close()
	}
	return handle
}

// ListHandles returns the open handles, oldest first.
func (l *Loop) ListHandles() []*Handle {
	return slices.SortedFunc(maps.Keys(l.handles), compareOpenOrder)
}

func compareOpenOrder(a, b *Handle) int { return cmp.Compare(a.openSequence, b.openSequence) }

// SetRef sets whether the handle keeps the loop alive.
func (h *Handle) SetRef(referenced bool) {
	if h.isClosed || referenced == h.isReferenced {
		return
	}
	h.isReferenced = referenced
	if referenced {
		h.loop.referencedCount++
	} else {
		h.loop.referencedCount--
	}
}

// HasRef reports whether the handle keeps the loop alive.
func (h *Handle) HasRef() bool { return h.isReferenced }

// IsClosed reports whether the handle has been closed.
func (h *Handle) IsClosed() bool { return h.isClosed }

// MarkLocal declares that the handle's data never contains an external timestamp. It returns h.
func (h *Handle) MarkLocal() *Handle {
	h.IsLocal = func() bool { return true }
	return h
}

// OnClose replaces the function that [Handle.Close] calls to free the handle's resources.
func (h *Handle) OnClose(release func()) { h.release = release }

// Close closes the handle, and cancels its pending callbacks. Further calls do nothing.
func (h *Handle) Close() {
	if h.isClosed {
		return
	}
	h.SetRef(false)
	h.isClosed = true
	h.callback = nil
	delete(h.loop.handles, h)
	h.loop.timers.Remove(h)
	if h.isExternal {
		h.loop.externalCount--
	}
	if h.release != nil {
		h.release()
	}
}

// Post queues a callback for the I/O phase. Any goroutine may call it, and it never blocks.
func (h *Handle) Post(callback func()) {
	h.loop.mutex.Lock()
	h.loop.postedTasks = append(h.loop.postedTasks, postedTask{h, callback})
	h.loop.mutex.Unlock()
	sendSignal(h.loop.wake)
}

// sendSignal sends on signal, which buffers one value, unless a value is already pending.
func sendSignal(signal chan<- struct{}) {
	select {
	case signal <- struct{}{}:
	default:
	}
}

// RunInGoroutine calls work on a new goroutine, and then runs the callback that it returns on the loop.
// work must not use the VM. Its ctx ends when the handle is closed.
func (l *Loop) RunInGoroutine(kind string, work func(ctx context.Context) (callback func())) *Handle {
	ctx, cancel := context.WithCancel(context.Background())
	handle := l.OpenHandle(kind, cancel)
	go func() {
		callback := work(ctx)
		handle.Post(func() {
			handle.Close()
			callback()
		})
	}()
	return handle
}

// runPostedTasks runs the callbacks that were posted before it started.
func (l *Loop) runPostedTasks(isDone func() bool) {
	l.mutex.Lock()
	count := len(l.postedTasks)
	l.mutex.Unlock()
	for ; count > 0 && !isDone(); count-- {
		next, ok := l.takePostedTask()
		if !ok || next.handle.isClosed {
			continue
		}
		if next.handle.IsLocal == nil || !next.handle.IsLocal() {
			l.vm.Clock.SyncToWallClock()
		}
		l.dispatchCallback(next.handle, next.callback)
	}
}

func (l *Loop) takePostedTask() (next postedTask, ok bool) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if len(l.postedTasks) == 0 {
		return postedTask{}, false
	}
	return takeFirst(&l.postedTasks), true
}

func (l *Loop) hasPostedTasks() bool {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	return len(l.postedTasks) > 0
}
