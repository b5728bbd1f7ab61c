package errs

import (
	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/builtins"
	"github.com/cloche/cloche/internal/engine"
)

// Load returns the exports of internal/errors, which errors.d.ts declares.
func Load(h *builtins.Host) goja.Value { return h.BindNatives(natives) }

var natives = map[string]builtins.Function{
	"createError": func(h *builtins.Host, call goja.FunctionCall) goja.Value {
		return NewCoded(h.VM, readString(call, 0), readString(call, 1), "%s", readString(call, 2))
	},
	"invalidArgType": func(h *builtins.Host, call goja.FunctionCall) goja.Value {
		return InvalidArgType(h.VM, readString(call, 0), readString(call, 1), call.Argument(2))
	},
	"invalidArgValue": func(h *builtins.Host, call goja.FunctionCall) goja.Value {
		return InvalidArgValue(h.VM, readString(call, 0), call.Argument(1), readString(call, 2))
	},
	"outOfRange": func(h *builtins.Host, call goja.FunctionCall) goja.Value {
		return OutOfRange(h.VM, readString(call, 0), readString(call, 1), call.Argument(2))
	},
	"unsupported": func(h *builtins.Host, call goja.FunctionCall) goja.Value {
		return Unsupported(h.VM, readString(call, 0))
	},
	"createUnsupportedFunction": func(h *builtins.Host, call goja.FunctionCall) goja.Value {
		return NewUnsupportedFunction(h.VM, readString(call, 0))
	},
	"createAbortError": func(h *builtins.Host, call goja.FunctionCall) goja.Value {
		return NewAbortError(h.VM, call.Argument(0))
	},
	"describeReceived": func(h *builtins.Host, call goja.FunctionCall) goja.Value {
		return h.ToValue(describeReceived(h.VM, call.Argument(0)))
	},

	"validateString":   newValidatorFunction(ValidateString),
	"validateNumber":   newValidatorFunction(ValidateNumber),
	"validateBoolean":  newValidatorFunction(ValidateBoolean),
	"validateFunction": newValidatorFunction(ValidateFunction),
	"validateObject":   newValidatorFunction(ValidateObject),
	"validateArray":    newValidatorFunction(ValidateArray),
	"validateView":     newValidatorFunction(ValidateView),
	"validateAbortSignal": func(h *builtins.Host, call goja.FunctionCall) goja.Value {
		ValidateAbortSignal(h.VM, call.Argument(0), readString(call, 1))
		return call.Argument(0)
	},
	"validateInteger": func(h *builtins.Host, call goja.FunctionCall) goja.Value {
		bounds := [2]int64{-MaxSafeInteger, MaxSafeInteger}
		for i := range bounds {
			if bound := call.Argument(2 + i); !goja.IsUndefined(bound) {
				bounds[i] = bound.ToInteger()
			}
		}
		ValidateInteger(h.VM, call.Argument(0), readString(call, 1), bounds[0], bounds[1])
		return call.Argument(0)
	},
}

// readString returns an argument as a string, or "" if it was omitted.
func readString(call goja.FunctionCall, index int) string {
	if index >= len(call.Arguments) {
		return ""
	}
	return call.Arguments[index].String()
}

// newValidatorFunction exposes validate to JavaScript as a function (value, name) that returns value.
func newValidatorFunction[T any](validate func(*engine.VM, goja.Value, string) T) builtins.Function {
	return func(h *builtins.Host, call goja.FunctionCall) goja.Value {
		validate(h.VM, call.Argument(0), readString(call, 1))
		return call.Argument(0)
	}
}
