package wasm

import (
	"context"
	"errors"
	"strconv"
	"strings"

	"github.com/dop251/goja"
	"github.com/tetratelabs/wazero/api"

	"github.com/cloche/cloche/internal/ecma"
)

// hostPanic wraps a panic from JavaScript code, so that it can be recovered from the error to which wazero converts it.
type hostPanic struct{ value any }

func (hostPanic) Error() string { return "panic in a JavaScript function called from WebAssembly" }

// runCode calls code, which runs WebAssembly. It rethrows an exception from an imported function, and throws a RuntimeError for a trap.
func (in *instance) runCode(code func(ctx context.Context) error) {
	var err error
	in.host.Executor.RunInterruptible(func(ctx context.Context) {
		in.host.Clock.RunUnscaled(func() { err = code(ctx) })
	})
	in.memory.detachIfGrown()
	if err == nil {
		return
	}
	if recovered, ok := errors.AsType[hostPanic](err); ok {
		panic(recovered.value)
	}
	message, _, _ := strings.Cut(strings.TrimPrefix(err.Error(), "wasm error: "), "\n")
	if message == "stack overflow" {
		panic(in.host.NewStackOverflowError())
	}
	in.throwError("RuntimeError", "%s", message)
}

// exportFunction returns a JavaScript function that calls the export called name.
func (in *instance) exportFunction(name string) goja.Value {
	definition := in.ExportedFunctionDefinitions()[name]
	parameters := definition.ParamTypes()
	results := definition.ResultTypes()
	// An api.Function is not reentrant, so a nested call, which finds idle nil, creates its own.
	var idle api.Function
	return in.host.NewFunction(strconv.Itoa(int(definition.Index())), len(parameters), func(call goja.FunctionCall) goja.Value {
		stack := make([]uint64, max(len(parameters), len(results)))
		for i, kind := range parameters {
			stack[i] = in.toWasmValue(kind, call.Argument(i))
		}
		function := idle
		idle = nil
		if function == nil {
			function = in.ExportedFunction(name)
		}
		in.runCode(func(ctx context.Context) error { return function.CallWithStack(ctx, stack) })
		idle = function
		switch values := in.toJSValues(results, stack); len(values) {
		case 0:
			return nil
		case 1:
			return values[0]
		default:
			return ecma.NewArray(in.host.Runtime, values)
		}
	})
}

// importFunction returns a host module that exports the JavaScript function with the signature of definition.
func (in *instance) importFunction(function goja.Value, definition api.FunctionDefinition) (api.Module, error) {
	parameters := definition.ParamTypes()
	results := definition.ResultTypes()
	call := api.GoFunc(func(_ context.Context, stack []uint64) {
		defer func() {
			value := recover()
			if value != nil {
				panic(hostPanic{value})
			}
		}()
		in.memory.detachIfGrown()
		// Catch lets goja unwind the JavaScript frames before the panic enters wazero.
		thrown := in.host.Catch(func() {
			var returned goja.Value
			in.host.Clock.RunScaled(func() { returned = in.host.Call(function, nil, in.toJSValues(parameters, stack)...) })
			values := []goja.Value{returned}
			if len(results) > 1 {
				values = in.host.CollectIterable(values[0])
				if len(values) != len(results) {
					panic(in.host.NewTypeError("multi-return length mismatch"))
				}
			}
			for i, kind := range results {
				stack[i] = in.toWasmValue(kind, values[i])
			}
		})
		if thrown != nil {
			panic(thrown)
		}
	})
	ctx := context.Background()
	compiled, err := in.getRuntime().NewHostModuleBuilder("script").NewFunctionBuilder().WithGoFunction(call, parameters, results).Export(importName).Compile(ctx)
	if err != nil {
		return nil, err
	}
	return in.linkModule(ctx, compiled)
}
