package intrinsics

import (
	"math"
	"math/big"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/internal/engine/exact"
	"github.com/cloche/cloche/internal/engine/intl"
)

var stringPrototype = newPatch(longStringMethods, map[string]propertyOverride{
	"localeCompare":     overrideWithWrapper(localeCompare),
	"padEnd":            overrideWithWrapper(padString),
	"padStart":          overrideWithWrapper(padString),
	"repeat":            overrideWithWrapper(repeatString),
	"toLocaleLowerCase": overrideWithWrapper(changeCase(false)),
	"toLocaleUpperCase": overrideWithWrapper(changeCase(true)),
})

func (r *realm) checkStringLength(length float64) {
	if length > maxStringLength {
		r.throwError("RangeError", "Invalid string length")
	}
}

// coerceStringCall converts a string method's receiver and first argument, so that a guard and the method see the same values.
func (r *realm) coerceStringCall(call goja.FunctionCall) (goja.FunctionCall, goja.String, float64) {
	text := r.getReceiverString(call)
	number := call.Argument(0).ToNumber()
	return goja.FunctionCall{This: text, Arguments: []goja.Value{number, call.Argument(1)}}, text, number.ToFloat()
}

func (r *realm) getReceiverString(call goja.FunctionCall) goja.String {
	if ecma.IsNullish(call.This) {
		r.throwError("TypeError", "String.prototype method called on null or undefined")
	}
	return r.ToStringValue(call.This)
}

func padString(r *realm, original ecma.Native, call goja.FunctionCall) goja.Value {
	call, _, length := r.coerceStringCall(call)
	if filler, ok := call.Argument(1).(goja.String); !ok || filler.Length() > 0 {
		r.checkStringLength(length)
	}
	return original(call)
}

func repeatString(r *realm, original ecma.Native, call goja.FunctionCall) goja.Value {
	call, text, count := r.coerceStringCall(call)
	if count <= -1 || math.IsInf(count, 1) {
		r.throwError("RangeError", "Invalid count value: %s", call.Argument(0))
	}
	r.checkStringLength(float64(text.Length()) * math.Floor(count))
	return original(call)
}

func localeCompare(r *realm, _ ecma.Native, call goja.FunctionCall) goja.Value {
	a := r.getReceiverString(call).String()
	b := r.ToStringValue(call.Argument(0)).String()
	return r.ToValue(intl.CompareStrings(r.VM, a, b, call.Argument(1), call.Argument(2)))
}

func changeCase(upper bool) wrapper {
	return func(r *realm, original ecma.Native, call goja.FunctionCall) goja.Value {
		if goja.IsUndefined(call.Argument(0)) {
			return original(call)
		}
		return r.ToValue(intl.ChangeCase(r.VM, r.getReceiverString(call).String(), call.Argument(0), upper))
	}
}

var (
	numberPrototype = newPatch(map[string]propertyOverride{"toLocaleString": numberToLocaleString})
	bigIntPrototype = newPatch(map[string]propertyOverride{"toLocaleString": numberToLocaleString})
	bigZero         = new(big.Int)
)

// numberToLocaleString is a new function, since goja implements toLocaleString as toString.
func numberToLocaleString(r *realm, _ goja.Value) goja.Value {
	return r.NewFunction("toLocaleString", 0, func(call goja.FunctionCall) goja.Value {
		number := call.This
		if ecma.KindOf(number) == ecma.KindBoxed {
			number = r.ToValue(number.Export())
		}
		if !goja.IsNumber(number) && !goja.IsBigInt(number) {
			r.throwError("TypeError", "Number.prototype.toLocaleString requires that 'this' be a Number")
		}
		return r.ToValue(intl.FormatNumber(r.VM, number, call.Argument(0), call.Argument(1)))
	})
}

// Go's versions of these are often wrong in the last digit.
var mathObject = newPatch(map[string]propertyOverride{
	"acos": overrideUnaryFunction(exact.Acos), "asin": overrideUnaryFunction(exact.Asin), "atan": overrideUnaryFunction(exact.Atan), "atan2": overrideBinaryFunction(exact.Atan2),
	"cos": overrideUnaryFunction(exact.Cos), "sin": overrideUnaryFunction(exact.Sin), "tan": overrideUnaryFunction(exact.Tan),
	"cosh": overrideUnaryFunction(exact.Cosh), "sinh": overrideUnaryFunction(exact.Sinh), "tanh": overrideUnaryFunction(exact.Tanh),
	"exp": overrideUnaryFunction(exact.Exp), "log10": overrideUnaryFunction(exact.Log10), "log2": overrideUnaryFunction(exact.Log2),
	"pow": overrideBinaryFunction(exact.Pow),
})

func (r *realm) overrideMath(object goja.Value) goja.Value {
	mathObject.Apply(object.(*goja.Object))
	return object
}

func overrideUnaryFunction(function func(float64) float64) propertyOverride {
	return overrideWithWrapper(func(r *realm, _ ecma.Native, call goja.FunctionCall) goja.Value {
		return r.ToValue(function(call.Argument(0).ToFloat()))
	})
}

func overrideBinaryFunction(function func(float64, float64) float64) propertyOverride {
	return overrideWithWrapper(func(r *realm, _ ecma.Native, call goja.FunctionCall) goja.Value {
		return r.ToValue(function(call.Argument(0).ToFloat(), call.Argument(1).ToFloat()))
	})
}
