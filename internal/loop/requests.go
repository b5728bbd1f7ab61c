package loop

import (
	"maps"
	"slices"
	"time"
)

// Work is the blocking part of a request. It runs on its own goroutine, and must not use the VM. It calls yield between
// steps that Node submits to its thread pool separately, and returns the callback to run on the loop.
type Work func(yield func()) (callback func())

const (
	// threadPoolLatency is the time on the VM's clock after which Node's thread pool has certainly started a request.
	threadPoolLatency = time.Millisecond
	// stepTimeout is how long the loop waits for a step. Steps that are faster complete in order; slower ones overlap.
	stepTimeout = 20 * time.Millisecond
	// closeTimeout bounds how long [Loop.Close] waits for unfinished requests, which may be blocked on a pipe.
	closeTimeout = time.Second
)

// request is work that Node would run on its thread pool.
type request struct {
	handle      *Handle
	prepare     func() Work
	submittedAt time.Time
	// submitIteration is the loop's iterationCount when the request was submitted.
	submitIteration uint64
	// resume starts the next step, and yielded reports that a step has ended. Each buffers one signal.
	resume, yielded chan struct{}
	// closing is closed to run all remaining steps at once, and done when the work has returned.
	closing, done chan struct{}
}

// SubmitRequest queues a request as Node's thread pool would. It calls prepare, which must not run JavaScript code, when the request starts.
//
// A goroutine that started immediately would finish before the interpreter's next statement, which Node's thread pool does not, and so would
// hide a missing await. A request therefore starts when JavaScript yields to the loop or blocks, and takes one step in each iteration.
func (l *Loop) SubmitRequest(kind string, prepare func() Work) {
	handle := l.OpenHandle(kind, nil).MarkLocal()
	r := &request{handle: handle, prepare: prepare, submittedAt: l.vm.Clock.Now(), submitIteration: l.iterationCount}
	if !l.isClosed {
		l.newRequests = append(l.newRequests, r)
	}
}

// runRequests runs one step of each request that is ready for it.
func (l *Loop) runRequests() {
	l.mutex.Lock()
	yielded := l.yieldedRequests
	l.yieldedRequests = nil
	l.mutex.Unlock()
	for _, r := range yielded {
		select {
		case <-r.yielded: // A step that exceeded stepTimeout has left this signal.
		default:
		}
		sendSignal(r.resume)
		l.waitForStep(r)
	}
	l.startRequests(0)
}

// startRequests runs the first step of each request that was submitted at least minimumAge ago.
func (l *Loop) startRequests(minimumAge time.Duration) {
	for len(l.newRequests) > 0 && l.vm.Clock.Now().Sub(l.newRequests[0].submittedAt) >= minimumAge {
		r := takeFirst(&l.newRequests)
		r.startWork()
		l.waitForStep(r)
	}
}

func (l *Loop) waitForStep(r *request) {
	timeout := time.NewTimer(stepTimeout)
	defer timeout.Stop()
	l.vm.Clock.RunUnscaled(func() {
		select {
		case <-r.yielded:
		case <-r.done:
		case <-timeout.C:
		}
	})
}

func (l *Loop) hasReadyRequests() bool {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	return len(l.newRequests) > 0 || len(l.yieldedRequests) > 0
}

// finishRequests completes the work of this loop's requests, so that no file is left truncated or half removed.
func (l *Loop) finishRequests() {
	l.startRequests(0)
	l.mutex.Lock()
	running := slices.Collect(maps.Keys(l.runningRequests))
	l.mutex.Unlock()
	if len(running) == 0 {
		return
	}
	slices.SortFunc(running, func(a, b *request) int { return compareOpenOrder(a.handle, b.handle) })
	deadline := time.Now().Add(closeTimeout)
	for _, r := range running {
		close(r.closing)
		select {
		case <-r.done:
		case <-time.After(time.Until(deadline)):
		}
	}
}

func (r *request) startWork() {
	l := r.handle.loop
	work := r.prepare()
	r.resume = make(chan struct{}, 1)
	r.yielded = make(chan struct{}, 1)
	r.closing = make(chan struct{})
	r.done = make(chan struct{})
	l.mutex.Lock()
	if l.runningRequests == nil {
		l.runningRequests = map[*request]struct{}{}
	}
	l.runningRequests[r] = struct{}{}
	l.mutex.Unlock()
	go func() {
		r.postResult(r.runWork(work))
		l.mutex.Lock()
		delete(l.runningRequests, r)
		l.mutex.Unlock()
		close(r.done)
	}()
}

// runWork calls work. If that panics, as a user's fs.FS may, the returned callback repeats the panic on the loop, where the VM recovers it.
func (r *request) runWork(work Work) (callback func()) {
	defer func() {
		value := recover()
		if value != nil {
			callback = func() { panic(value) }
		}
	}()
	return work(r.yieldToLoop)
}

func (r *request) yieldToLoop() {
	l := r.handle.loop
	l.mutex.Lock()
	l.yieldedRequests = append(l.yieldedRequests, r)
	sendSignal(r.yielded)
	l.mutex.Unlock()
	sendSignal(l.wake)
	select {
	case <-r.resume:
	case <-r.closing:
	}
}

// postResult posts the callback, which runs after the immediates that were pending when the request was submitted.
func (r *request) postResult(callback func()) {
	r.handle.Post(func() {
		if r.handle.loop.iterationCount == r.submitIteration {
			r.postResult(callback)
			return
		}
		r.handle.Close()
		callback()
	})
}
