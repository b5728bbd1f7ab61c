package intrinsics

import (
	"slices"
	"strconv"
	"sync"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/ecma"
)

var arrayPrototype = newPatch(createArrayGuards(), map[string]propertyOverride{
	"concat":         overrideWithWrapper(concatArrays),
	"fill":           overrideWithWrapper(fillArray),
	"flat":           overrideWithWrapper(flattenArray),
	"slice":          overrideWithWrapper(sliceArray),
	"join":           overrideWithWrapper(joinArray),
	"shift":          overrideWithWrapper(shiftArray),
	"sort":           overrideWithWrapper(sortArray),
	"toSorted":       overrideWithWrapper(sortArrayCopy),
	"splice":         overrideWithWrapper(spliceArray),
	"toLocaleString": overrideWithWrapper(arrayToLocaleString),
	"unshift":        overrideWithWrapper(unshiftArray),
	"with":           overrideWithWrapper(replaceArrayElement),
})

func createArrayGuards() map[string]propertyOverride {
	guards := map[string]propertyOverride{}
	for _, name := range []string{
		"copyWithin", "entries", "includes", "indexOf", "keys", "lastIndexOf", "reverse", "toReversed", "toSpliced", "values",
	} {
		guards[name] = overrideWithWrapper(guardReceiverLength)
	}
	for _, name := range []string{
		"every", "filter", "find", "findIndex", "findLast", "findLastIndex", "flatMap", "forEach", "map", "reduce", "reduceRight", "some",
	} {
		guards[name] = overrideWithWrapper(guardReceiverLengthWithCallback)
	}
	return guards
}

func (r *realm) overrideArray(class goja.Value) goja.Value {
	r.wrapFunction(ecma.Get(class, "from"), func(r *realm, original ecma.Native, call goja.FunctionCall) goja.Value {
		r.checkLength(call.Argument(0))
		return original(call)
	})
	ecma.DefineHidden(class.(*goja.Object), "fromAsync", r.NewFunction("fromAsync", 1, func(call goja.FunctionCall) goja.Value {
		return r.Call(r.loadExport("js/from-async.js", "fromAsync"), call.This, call.Arguments...)
	}))
	return class
}

func joinArray(r *realm, original ecma.Native, call goja.FunctionCall) goja.Value {
	r.checkLength(call.This)
	if separator, ok := call.Argument(0).(goja.String); ok {
		r.checkStringLength(float64(separator.Length()) * float64(getArrayLength(call.This)-1))
	}
	return guardNesting(r, original, call)
}

// replaceArrayElement wraps Array.prototype.with, so that an index that is an object is converted only once.
// goja converts it again for the message of its RangeError.
func replaceArrayElement(r *realm, original ecma.Native, call goja.FunctionCall) goja.Value {
	if index, ok := call.Argument(0).(*goja.Object); ok {
		convert := sync.OnceValue(index.ToNumber)
		converted := r.CreateObject(nil)
		r.DefineMethod(converted, "valueOf", 0, func(goja.FunctionCall) goja.Value { return convert() })
		call.Arguments = []goja.Value{converted, call.Argument(1)}
	}
	return guardReceiverLength(r, original, call)
}

// flattenArray wraps flat. It checks the nesting depth first, since goja recurses without a limit.
func flattenArray(r *realm, original ecma.Native, call goja.FunctionCall) goja.Value {
	r.checkLength(call.This)
	if depth := call.Argument(0); goja.IsNumber(depth) && depth.ToFloat() > maxNesting {
		r.checkNesting(call.This)
	}
	return original(call)
}

func (r *realm) checkNesting(value goja.Value) {
	length := getArrayLength(value)
	if length == 0 {
		return
	}
	r.checkLength(value)
	r.enterNested()
	defer r.leaveNested()
	if array, ok := asPlainArray(value); ok {
		for _, element := range array.elements() {
			r.checkNesting(element)
		}
		return
	}
	for index := range length {
		r.checkNesting(ecma.Get(value, strconv.FormatInt(index, 10)))
	}
}

// arrayToLocaleString passes the locale and options on to the elements.
func arrayToLocaleString(r *realm, original ecma.Native, call goja.FunctionCall) goja.Value {
	r.checkLength(call.This)
	if len(call.Arguments) == 0 {
		return guardNesting(r, original, call)
	}
	r.enterNested()
	defer r.leaveNested()
	list := call.This.ToObject(r.Runtime)
	arguments := slices.Clone(call.Arguments)
	var joined goja.StringBuilder
	for index := range ecma.Get(list, "length").ToInteger() {
		if index > 0 {
			joined.WriteRune(',')
		}
		if element := list.Get(strconv.FormatInt(index, 10)); !ecma.IsNullish(element) {
			joined.WriteString(r.ToStringValue(r.Invoke(element, "toLocaleString", arguments...)))
		}
	}
	return joined.String()
}
