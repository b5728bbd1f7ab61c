package loop

import "github.com/dop251/goja"

// NextTick queues a callback to run before the next promise job or phase.
func (l *Loop) NextTick(callback func()) {
	asyncContext := l.vm.AsyncContext.Current()
	l.ticks = append(l.ticks, func() {
		if !l.isClosed {
			l.callInContext(asyncContext, callback)
		}
	})
}

// HasPendingTicks reports whether a tick, a promise job or the report of an unhandled rejection is queued.
func (l *Loop) HasPendingTicks() bool {
	return len(l.ticks) > 0 || l.vm.Jobs.HasPending() || len(l.rejections) > 0
}

// runCheckpoint runs ticks and promise jobs until neither is left, and then reports unhandled rejections.
func (l *Loop) runCheckpoint() {
	for l.HasPendingTicks() {
		if !l.areTicksPostponed() {
			for len(l.ticks) > 0 {
				takeFirst(&l.ticks)()
			}
		}
		l.callAndReport(l.vm.Jobs.Run)
		switch {
		case l.vm.Jobs.HasPending():
		case l.areTicksPostponed():
			return
		case len(l.ticks) == 0:
			l.reportRejections()
		}
	}
}

func (l *Loop) areTicksPostponed() bool { return l.postponeTicks != nil && l.postponeTicks() }

// takeFirst removes and returns the first element of queue, which must not be empty.
func takeFirst[T any](queue *[]T) T {
	var zero T
	first := (*queue)[0]
	(*queue)[0] = zero
	*queue = (*queue)[1:]
	return first
}

func (l *Loop) trackRejection(promise *goja.Promise, operation goja.PromiseRejectionOperation) {
	if operation == goja.PromiseRejectionHandle {
		delete(l.unhandledPromises, promise)
		if l.OnRejectionHandled != nil {
			l.OnRejectionHandled(promise)
		}
		return
	}
	l.unhandledPromises[promise] = true
	l.rejections = append(l.rejections, rejection{l, promise, l.vm.AsyncContext.Current()})
}

// rejection is a promise that was rejected while it had no handler.
type rejection struct {
	loop    *Loop
	promise *goja.Promise
	// asyncContext is the one in which the promise was rejected.
	asyncContext any
}

func (l *Loop) reportRejections() {
	for range len(l.rejections) {
		next := takeFirst(&l.rejections)
		if l.unhandledPromises[next.promise] {
			delete(l.unhandledPromises, next.promise)
			next.loop.reportRejection(next.promise, next.asyncContext)
		}
	}
}

func (l *Loop) reportRejection(promise *goja.Promise, asyncContext any) {
	switch {
	case l.isClosed:
	case l.OnUnhandledRejection == nil:
		l.ReportUncaught(promise.Result())
	default:
		l.callInContext(asyncContext, func() { l.OnUnhandledRejection(promise.Result(), l.vm.ToValue(promise)) })
	}
}
