package clearcache

import (
	"context"
	"time"
	"weak"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/engine"
	"github.com/cloche/cloche/internal/extension"
)

// defaultReleaseTimeout limits the wait for release if the caller sets no deadline.
const defaultReleaseTimeout = time.Second

// Released waits until every cleared module has been garbage-collected. It returns a [*HeldError] if some
// are still alive when ctx is done, or after one second if ctx has no deadline. It runs the event loop
// meanwhile, so that timers and requests can finish, and returns early if the loop has no work.
func (r *Report) Released(ctx context.Context) error {
	deadline, ok := ctx.Deadline()
	if !ok {
		deadline = time.Now().Add(defaultReleaseTimeout)
	}
	var result error
	isFinished := false
	// The poll observes ctx itself, because an abort could interrupt a promise job, which would close the realm.
	_, err := r.realm.Await(context.WithoutCancel(ctx), func() goja.Value {
		promise := extension.For(r.realm).Host().NewDeferred()
		r.pollUntilReleased(func() bool { return ctx.Err() != nil || time.Now().After(deadline) }, 0, func(err error) {
			result = err
			isFinished = true
			promise.Resolve(nil)
		})
		return promise.Promise
	})
	if isFinished {
		return result
	}
	return err
}

// pollUntilReleased checks for holders after delay, and then with exponential backoff, until there is none, isExpired returns true,
// or the event loop has no other work. It then calls onDone. Each check runs from a timer, so no JavaScript frame keeps a module alive.
func (r *Report) pollUntilReleased(isExpired func() bool, delay time.Duration, onDone func(error)) {
	loop := extension.For(r.realm).Host().Loop
	timer := loop.SetTimer(delay, false, func() {
		holders, err := r.Holders()
		switch {
		case err != nil || len(holders) == 0:
			onDone(err)
		case isExpired() || delay > 0 && !loop.IsAlive():
			onDone(&HeldError{holders})
		default:
			const maxDelay = 100 * time.Millisecond
			r.pollUntilReleased(isExpired, min(2*delay+time.Millisecond, maxDelay), onDone)
		}
	})
	// The timer must not be reported as a holder of the module that is waiting.
	timer.Opener = weak.Pointer[engine.Scope]{}
}
