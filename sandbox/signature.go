package sandbox

import (
	"context"
	"fmt"
	"reflect"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/sandbox/internal/convert"
)

// signature is the type of a Go function, whose leading context and trailing error JavaScript code does not see.
type signature struct {
	reflect.Type
	// firstArgument is the index of the first parameter after the context.
	firstArgument int
	// valueCount is the number of results before the error.
	valueCount int
}

func newSignature(typ reflect.Type) signature {
	s := signature{Type: typ, valueCount: typ.NumOut()}
	if typ.NumIn() > 0 && typ.In(0) == reflect.TypeFor[context.Context]() {
		s.firstArgument++
	}
	if s.valueCount > 0 && typ.Out(s.valueCount-1) == reflect.TypeFor[error]() {
		s.valueCount--
	}
	return s
}

func (s signature) takesContext() bool { return s.firstArgument > 0 }
func (s signature) returnsError() bool { return s.valueCount < s.NumOut() }

// convertArguments copies the JavaScript arguments to Go, and leaves a slot for the context.
// As in JavaScript, a missing argument is allowed and an extra one is ignored.
func (s signature) convertArguments(converter *convert.Converter, values []goja.Value) []reflect.Value {
	fixedCount := s.NumIn()
	count := fixedCount
	if s.IsVariadic() {
		fixedCount--
		count = max(fixedCount, s.firstArgument+len(values))
	}
	arguments := make([]reflect.Value, count)
	for i := s.firstArgument; i < count; i++ {
		typ := s.In(min(i, s.NumIn()-1))
		if i >= fixedCount {
			typ = typ.Elem()
		}
		index := i - s.firstArgument
		value := goja.FunctionCall{Arguments: values}.Argument(index)
		if goja.IsUndefined(value) && typ != reflect.TypeFor[goja.Value]() {
			arguments[i] = reflect.Zero(typ)
		} else {
			arguments[i] = converter.ToGo(value, typ, func() string { return fmt.Sprintf("argument %d", index+1) })
		}
	}
	return arguments
}

// callFunction calls function with ctx and the result of convertArguments. Several result values become one slice.
func (s signature) callFunction(ctx context.Context, function reflect.Value, arguments []reflect.Value) (result reflect.Value, err error) {
	if s.takesContext() {
		arguments[0] = reflect.ValueOf(&ctx).Elem()
	}
	results := function.Call(arguments)
	if s.returnsError() {
		err, _ = reflect.TypeAssert[error](results[s.valueCount])
	}
	switch s.valueCount {
	case 0:
		return reflect.ValueOf(goja.Undefined()), err
	case 1:
		return results[0], err
	default:
		values := make([]any, s.valueCount)
		for i := range values {
			values[i] = results[i].Interface()
		}
		return reflect.ValueOf(values), err
	}
}

// splitArguments separates the Go arguments of a call into the context and the arguments for JavaScript, with variadic ones spread.
func (s signature) splitArguments(arguments []reflect.Value) (context.Context, []reflect.Value) {
	ctx := context.Background()
	if s.takesContext() {
		ctx = arguments[0].Interface().(context.Context)
	}
	arguments = arguments[s.firstArgument:]
	if s.IsVariadic() {
		rest := arguments[len(arguments)-1]
		arguments = arguments[:len(arguments)-1]
		for i := range rest.Len() {
			arguments = append(arguments, rest.Index(i))
		}
	}
	return ctx, arguments
}
