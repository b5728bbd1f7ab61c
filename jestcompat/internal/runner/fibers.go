package runner

import (
	"iter"
	"slices"
)

// fiber is a coroutine that runs concurrent tests. Only one fiber runs at a
// time, and only the session's own goroutine runs the event loop while they wait.
type fiber struct {
	resume func() (struct{}, bool)
	yield  func(struct{}) bool
	// isReady reports whether the condition that the fiber waits for is met.
	isReady func() bool
}

// isInFiber reports whether the caller runs concurrently with other tests.
func (r *stepRunner) isInFiber() bool { return r.runningFiber != nil }

// waitUntil returns once condition returns true or the session has ended. Until then the event loop and the other fibers run.
func (r *stepRunner) waitUntil(condition func() bool) {
	isDone := func() bool { return condition() || r.hasEnded() }
	if running := r.runningFiber; running != nil {
		running.isReady = isDone
		running.yield(struct{}{})
		return
	}
	isReady := func(f *fiber) bool { return f.isReady() }
	for {
		if index := slices.IndexFunc(r.waitingFibers, isReady); index >= 0 {
			r.resumeFiber(index)
			continue
		}
		if isDone() {
			return
		}
		r.runLoop(nil, func() bool { return isDone() || slices.ContainsFunc(r.waitingFibers, isReady) })
	}
}

// yieldFiber lets the other fibers that are ready run first. Outside a fiber it does nothing.
func (r *stepRunner) yieldFiber() {
	if r.isInFiber() {
		r.waitUntil(returnTrue)
	}
}

// resumeFiber runs waitingFibers[index] until it waits or ends. It then goes to the back of the queue, so that fibers alternate.
func (r *stepRunner) resumeFiber(index int) {
	next := r.waitingFibers[index]
	r.waitingFibers = slices.Delete(r.waitingFibers, index, index+1)
	r.runningFiber = next
	_, isAlive := next.resume()
	r.runningFiber = nil
	if isAlive {
		r.waitingFibers = append(r.waitingFibers, next)
	}
}

// runInFibers calls work on each of count new fibers, and returns when all of those calls have.
func (r *stepRunner) runInFibers(count int, work func()) {
	runningCount := count
	for range count {
		f := &fiber{isReady: returnTrue}
		f.resume, _ = iter.Pull(func(yield func(struct{}) bool) {
			f.yield = yield
			work()
			runningCount--
		})
		r.waitingFibers = append(r.waitingFibers, f)
	}
	r.waitUntil(func() bool { return runningCount == 0 })
}
