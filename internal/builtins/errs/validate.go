package errs

import (
	"fmt"
	"math"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/internal/engine"
)

// MaxSafeInteger is Number.MAX_SAFE_INTEGER.
const MaxSafeInteger = 1<<53 - 1

func validateType(vm *engine.VM, value goja.Value, name, kind string) goja.Value {
	if ecma.TypeOf(value) != kind {
		panic(InvalidArgType(vm, name, "of type "+kind, value))
	}
	return value
}

// ValidateString returns value, or throws if it is not a string. In all validators, name is the parameter's name for the message.
func ValidateString(vm *engine.VM, value goja.Value, name string) string {
	return validateType(vm, value, name, "string").String()
}

// ValidateNumber returns value, or throws if it is not a number.
func ValidateNumber(vm *engine.VM, value goja.Value, name string) float64 {
	return validateType(vm, value, name, "number").ToFloat()
}

// ValidateBoolean returns value, or throws if it is not a boolean.
func ValidateBoolean(vm *engine.VM, value goja.Value, name string) bool {
	return validateType(vm, value, name, "boolean").ToBoolean()
}

// ValidateFunction returns value, or throws if it is not a function.
func ValidateFunction(vm *engine.VM, value goja.Value, name string) goja.Value {
	return validateType(vm, value, name, "function")
}

// ValidateObject returns value, or throws if it is a primitive, an array or a function.
func ValidateObject(vm *engine.VM, value goja.Value, name string) *goja.Object {
	object := ecma.AsObject(value)
	if object == nil || ecma.IsArray(value) {
		panic(InvalidArgType(vm, name, "of type object", value))
	}
	return object
}

// ValidateArray returns the elements of value, or throws if it is not an array.
func ValidateArray(vm *engine.VM, value goja.Value, name string) []goja.Value {
	if !ecma.IsArray(value) {
		panic(InvalidArgType(vm, name, "an instance of Array", value))
	}
	return ecma.ListElements(value)
}

// ValidateInteger returns value, or throws if it is not an integer between minimum and maximum inclusive.
func ValidateInteger(vm *engine.VM, value goja.Value, name string, minimum, maximum int64) int64 {
	number := ValidateNumber(vm, value, name)
	if number != math.Trunc(number) || math.IsInf(number, 0) {
		panic(OutOfRange(vm, name, "an integer", value))
	}
	if number < float64(minimum) || number > float64(maximum) {
		panic(OutOfRange(vm, name, fmt.Sprintf(">= %d && <= %d", minimum, maximum), value))
	}
	return int64(number)
}

// ValidateView returns the memory of value, or throws if it is not a typed array or a DataView.
func ValidateView(vm *engine.VM, value goja.Value, name string) []byte {
	data, ok := ecma.GetBytes(value)
	if !ok || ecma.KindOf(value) == ecma.KindArrayBuffer {
		panic(InvalidArgType(vm, name, "an instance of Buffer, TypedArray, or DataView", value))
	}
	return data
}

// ValidateAbortSignal throws if value is neither undefined nor an AbortSignal.
func ValidateAbortSignal(vm *engine.VM, value goja.Value, name string) {
	if object, ok := value.(*goja.Object); !goja.IsUndefined(value) && (!ok || object.Get("aborted") == nil) {
		panic(InvalidArgType(vm, name, "an instance of AbortSignal", value))
	}
}
