package sandbox

import (
	"context"
	"errors"
	"fmt"
	"reflect"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/builtins"
	"github.com/cloche/cloche/internal/engine"
	"github.com/cloche/cloche/sandbox/internal/convert"
	"github.com/cloche/cloche/vmmodules"
)

// bridge copies values between Go and one realm, and lets each side call the other's functions.
type bridge struct {
	host      *builtins.Host
	lifecycle *lifecycle

	// hasAbortedCallError is true once an [Async] function has failed after its call was aborted.
	hasAbortedCallError bool
}

func (b *bridge) newConverter() *convert.Converter {
	return &convert.Converter{VM: b.host.VM, WrapGoFunction: b.wrapGoFunction, WrapJSFunction: b.wrapJSFunction}
}

// newExports returns an object whose properties are copies of values. It must be called inside the VM.
func (b *bridge) newExports(values map[string]any) *goja.Object {
	return b.newConverter().ToJS(reflect.ValueOf(values)).(*goja.Object)
}

// copyToGo sets target to a copy of value. On an error, target is unchanged,
// and describe returns the name of the value for the message.
func (b *bridge) copyToGo(ctx context.Context, target reflect.Value, value goja.Value, describe func() string) error {
	isSet := convert.SetPrimitive(target, value)
	if isSet {
		return nil
	}
	var copied reflect.Value
	err := b.lifecycle.runFunction(ctx, func() { copied = b.newConverter().ToGo(value, target.Type(), describe) })
	if err == nil {
		target.Set(copied)
	}
	return err
}

// callJSFunction calls function with copies of arguments. It must be called inside the VM.
func (b *bridge) callJSFunction(function goja.Value, arguments []reflect.Value) goja.Value {
	converter := b.newConverter()
	values := make([]goja.Value, len(arguments))
	for i, argument := range arguments {
		values[i] = converter.ToJS(argument)
	}
	return b.host.Call(function, nil, values...)
}

// wrapGoFunction returns a JavaScript function that calls function synchronously.
func (b *bridge) wrapGoFunction(function reflect.Value) goja.Value {
	signature := newSignature(function.Type())
	converter := b.newConverter()
	return b.host.NewFunction("", 0, func(call goja.FunctionCall) goja.Value {
		var result reflect.Value
		var err error
		arguments := signature.convertArguments(converter, call.Arguments)
		b.host.Loop.CallExternal(func() { result, err = signature.callFunction(b.lifecycle.call.getContext(), function, arguments) })
		if err != nil {
			panic(b.toException(err))
		}
		return converter.ToJS(result)
	})
}

// toException returns the value that JavaScript code catches for a Go function's error.
// If the function only propagated an exception of this realm, that is the original value.
func (b *bridge) toException(err error) goja.Value {
	if interrupted, ok := errors.AsType[*goja.InterruptedError](err); ok {
		panic(interrupted)
	}
	switch err := err.(type) { //nolint:errorlint // An error that wraps one of these adds context, which must not be lost.
	case *goja.Exception:
		return err.Value()
	case *vmmodules.Error:
		if thrown, ok := errors.AsType[*engine.Thrown](err); ok && thrown.BelongsTo(b.host.VM) {
			return thrown.Value
		}
	}
	return b.host.WrapGoError(err)
}

// wrapJSFunction returns a Go function of type typ that calls function and awaits its result.
func (b *bridge) wrapJSFunction(function goja.Value, typ reflect.Type) (reflect.Value, error) {
	signature := newSignature(typ)
	if signature.valueCount > 1 {
		return reflect.Value{}, fmt.Errorf("cannot convert a function to %s: expected at most one result besides an error", typ)
	}
	return reflect.MakeFunc(typ, func(goArguments []reflect.Value) []reflect.Value {
		ctx, arguments := signature.splitArguments(goArguments)
		value, err := b.lifecycle.awaitFunction(ctx, func() goja.Value { return b.callJSFunction(function, arguments) })
		var results []reflect.Value
		if signature.valueCount > 0 {
			results = append(results, reflect.New(typ.Out(0)).Elem())
			if err == nil {
				err = b.copyToGo(ctx, results[0], value, func() string { return "a function's result" })
			}
		}
		switch {
		case signature.returnsError():
			return append(results, reflect.ValueOf(&err).Elem())
		case err == nil:
			return results
		case b.host.Executor.IsEntered():
			panic(b.toException(err))
		default:
			panic(err)
		}
	}), nil
}
