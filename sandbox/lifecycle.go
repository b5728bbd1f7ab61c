package sandbox

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/builtins"
	"github.com/cloche/cloche/internal/records"
)

// ErrClosed is the cause of the error of every call on a closed realm.
var ErrClosed = errors.New("the realm is closed")

// lifecycle accepts calls from Go while a realm is open, and closes the realm.
type lifecycle struct {
	host    *builtins.Host
	modules *records.Host

	// call is the outermost call in progress, or the zero value.
	call activeCall
	// closeError is nil while the realm is open, and then wraps ErrClosed.
	closeError     error
	closeCallbacks []func()
	// openChildren are the realms of cloche:realm, which close with this one.
	openChildren map[*lifecycle]struct{}
}

// runOperation calls operation unless the realm is closed. It closes the realm if
// the operation ends with process.exit or leaves the runtime in an inconsistent state.
func (l *lifecycle) runOperation(ctx context.Context, operation func() error) error {
	if l.closeError != nil {
		return l.closeError
	}
	if l.host.Executor.IsEntered() {
		return operation()
	}
	l.call = activeCall{ctx: ctx}
	defer func() { l.call = activeCall{} }()
	err := operation()
	if err == nil {
		return nil
	}
	l.call.cancelIfAborted()
	if findOwnExit(err) != nil || l.host.Executor.IsCorrupted() {
		l.closeRealm()
		l.closeError = fmt.Errorf("%w: %w", ErrClosed, err)
		return l.closeError
	}
	return err
}

// runFunction implements [Realm.Do].
func (l *lifecycle) runFunction(ctx context.Context, fn func()) error {
	return l.runOperation(ctx, func() error { return l.modules.Run(ctx, fn, func() bool { return true }) })
}

// awaitFunction implements [Realm.Await].
func (l *lifecycle) awaitFunction(ctx context.Context, fn func() goja.Value) (result goja.Value, err error) {
	err = l.runOperation(ctx, func() (err error) {
		result, err = l.modules.Await(ctx, fn)
		return err
	})
	return result, err
}

// waitUntilIdle implements [Realm.Wait].
func (l *lifecycle) waitUntilIdle(ctx context.Context) error {
	return l.runOperation(ctx, func() error { return l.modules.Run(ctx, nil, nil) })
}

func (l *lifecycle) isClosed() bool { return l.closeError != nil }

func (l *lifecycle) addCloseCallback(callback func()) {
	l.closeCallbacks = append(l.closeCallbacks, callback)
}

// addChild makes child close when this realm does.
func (l *lifecycle) addChild(child *lifecycle) {
	if l.openChildren == nil {
		l.openChildren = map[*lifecycle]struct{}{}
	}
	l.openChildren[child] = struct{}{}
	child.addCloseCallback(func() { delete(l.openChildren, child) })
}

// closeRealm implements [Realm.Close].
func (l *lifecycle) closeRealm() {
	if l.isClosed() {
		return
	}
	l.closeError = ErrClosed
	for child := range l.openChildren {
		child.closeRealm()
	}
	for _, callback := range l.closeCallbacks {
		callback()
	}
	l.host.Loop.Close()
}

// activeCall is a call from Go into a realm.
type activeCall struct {
	// ctx is nil in the zero value.
	ctx context.Context
	// asyncContext is the parent of the contexts of the [Async] functions that start during the call.
	// Like timers, they may outlive it, so asyncContext ends only if the call is aborted.
	asyncContext context.Context
	cancelAsync  context.CancelCauseFunc
}

func (c *activeCall) getContext() context.Context { return cmp.Or(c.ctx, context.Background()) }

func (c *activeCall) getAsyncContext() context.Context {
	if c.asyncContext == nil {
		c.asyncContext, c.cancelAsync = context.WithCancelCause(context.WithoutCancel(c.getContext()))
	}
	return c.asyncContext
}

// cancelIfAborted cancels the [Async] functions of a failed call, if the call's context has ended.
func (c *activeCall) cancelIfAborted() {
	if c.asyncContext != nil && c.ctx.Err() != nil {
		c.cancelAsync(context.Cause(c.ctx))
	}
}
