package sandbox

import (
	"context"
	"errors"
	"fmt"
	"reflect"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/internal/engine"
	"github.com/cloche/cloche/sandbox/internal/convert"
)

// Async marks a Go function as blocking. JavaScript code that calls it immediately gets a
// promise, and the function runs on its own goroutine, which keeps the event loop alive.
//
//	realm.Provide("db", map[string]any{"findUser": sandbox.Async(store.FindUser)})
//
// The function gets copies of its arguments and must not use the realm, so it cannot take a callback or
// a goja.Value. If its first parameter is a context, that has the values of the Go call during which it was
// called. The context ends when that call is aborted or the realm closes; neither waits for the function.
//
// The result may be passed to any number of realms. Async panics if function is not a non-nil function.
func Async(function any) any {
	value := reflect.ValueOf(function)
	if value.Kind() != reflect.Func || value.IsNil() {
		panic(fmt.Sprintf("sandbox: Async needs a function, not %#v", function))
	}
	return asyncFunction{value, newSignature(value.Type())}
}

// asyncFunction is the result of [Async]. It belongs to no realm.
type asyncFunction struct {
	function  reflect.Value
	signature signature
}

var _ convert.Marshaler = asyncFunction{}

// MarshalJS implements [convert.Marshaler].
func (f asyncFunction) MarshalJS(vm *engine.VM) goja.Value {
	bridge := &realmSlot.Get(vm).bridge
	return vm.NewFunction("", 0, func(call goja.FunctionCall) goja.Value {
		promise := vm.NewDeferred()
		thrown := vm.Catch(func() { bridge.startAsyncCall(f, call.Arguments, promise) })
		if thrown != nil {
			promise.Reject(thrown)
		}
		return promise.Promise
	})
}

// startAsyncCall calls f on a new goroutine, and settles promise with its result. It throws if values cannot be converted.
func (b *bridge) startAsyncCall(f asyncFunction, values []goja.Value, promise *ecma.Deferred) {
	vm := b.host.VM
	// A converter without WrapJSFunction rejects the values that only the realm's goroutine may use.
	arguments := f.signature.convertArguments(&convert.Converter{VM: vm}, values)
	callContext := b.lifecycle.call.getAsyncContext()
	// The error is created now, so that its stack trace shows the caller.
	exception := vm.NewError("Error", "", "")
	b.host.Loop.RunInGoroutine("GoFunction", func(loopContext context.Context) (settle func()) {
		ctx, cancel := context.WithCancel(callContext)
		defer cancel()
		stopWatching := context.AfterFunc(loopContext, cancel)
		defer stopWatching()
		defer func() {
			if panicValue := recover(); panicValue != nil {
				settle = func() { panic(panicValue) }
			}
		}()
		result, err := f.signature.callFunction(ctx, f.function, arguments)
		if err != nil {
			return func() { b.rejectWithError(promise, exception, err, callContext.Err() != nil) }
		}
		return func() { b.resolveWithCopy(promise, result) }
	})
}

func (b *bridge) resolveWithCopy(promise *ecma.Deferred, result reflect.Value) {
	thrown := b.host.Catch(func() { promise.Resolve(b.newConverter().ToJS(result)) })
	if thrown != nil {
		promise.Reject(thrown)
	}
}

// rejectWithError gives exception the message and identity of err, and rejects promise with it.
func (b *bridge) rejectWithError(promise *ecma.Deferred, exception *goja.Object, err error, isCallAborted bool) {
	if isCallAborted {
		err = abortedCallError{err}
		b.hasAbortedCallError = true
	}
	ecma.DefineHidden(exception, "message", b.host.ToValue(err.Error()))
	promise.Reject(engine.AttachGoError(exception, err))
}

// abortedCallError wraps the error of an [Async] function whose call was aborted.
type abortedCallError struct{ error }

func (e abortedCallError) Unwrap() error { return e.error }

// isFromAbortedCall reports whether a rejection's reason comes from a call that has already failed. It must not fail a later call.
func (b *bridge) isFromAbortedCall(reason goja.Value) bool {
	return b.hasAbortedCallError && errors.As(b.host.NewThrown(reason), new(abortedCallError))
}
