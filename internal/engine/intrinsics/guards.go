package intrinsics

import (
	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/internal/membrane"
)

// Above these limits goja would exhaust memory or the Go stack, which cannot be
// recovered, or loop for minutes without checking for an abort.
const (
	maxStringLength = 1<<29 - 24 // as in V8
	maxArrayLength  = 1 << 26
	maxByteLength   = 1 << 31
	maxArguments    = 1 << 22
	maxNesting      = 10_000
)

// guardNesting limits the recursion of a built-in that can call itself without running JavaScript code.
func guardNesting(r *realm, original ecma.Native, call goja.FunctionCall) goja.Value {
	r.enterNested()
	defer r.leaveNested()
	return original(call)
}

func (r *realm) enterNested() {
	if r.nestingDepth >= maxNesting {
		panic(r.NewStackOverflowError())
	}
	r.nestingDepth++
}

func (r *realm) leaveNested() { r.nestingDepth-- }

// getOwnLength returns the length of an array or array-like object, without running JavaScript code.
// It is 0 for a proxy and for a length that is inherited or computed.
func (r *realm) getOwnLength(value goja.Value) int64 {
	object, ok := value.(*goja.Object)
	if !ok {
		return 0
	}
	if object.ClassName() == "Array" {
		return getArrayLength(object)
	}
	if object.ClassName() != "Object" || ecma.KindOf(object) != ecma.KindObject {
		return 0
	}
	if length := r.GetOwnValue(object, "length"); goja.IsNumber(length) {
		return length.ToInteger()
	}
	return 0
}

func (r *realm) checkLength(list goja.Value) {
	r.checkArrayLength(r.getOwnLength(list))
}

func (r *realm) checkArrayLength(length int64) {
	if length > maxArrayLength {
		r.throwError("RangeError", "Invalid array length: cloche goes through at most %d elements, and this has %d", maxArrayLength, length)
	}
}

// guardArgumentCount limits the length of the argument list that a function such as apply receives at index.
func guardArgumentCount(index int) wrapper {
	return func(r *realm, original ecma.Native, call goja.FunctionCall) goja.Value {
		if r.getOwnLength(call.Argument(index)) > maxArguments {
			panic(r.NewStackOverflowError())
		}
		return original(call)
	}
}

var functionPrototype = newPatch(map[string]propertyOverride{"apply": overrideWithWrapper(guardArgumentCount(1)), "bind": overrideWithWrapper(bindFunction), "toString": overrideWithWrapper(getFunctionSource)})

// bindFunction records the module instance to which the bound function belongs.
func bindFunction(r *realm, original ecma.Native, call goja.FunctionCall) goja.Value {
	bound := original(call).(*goja.Object)
	r.Scopes.Inherit(bound, call.This)
	return bound
}

// getFunctionSource wraps Function.prototype.toString, so that a function of another context shows its own source.
func getFunctionSource(r *realm, original ecma.Native, call goja.FunctionCall) goja.Value {
	function, owner := membrane.UnwrapObject(call.This)
	if function == nil {
		// goja panics for a revoked proxy, and throws for a proxy of a proxy.
		if ecma.KindOf(call.This) == ecma.KindProxy {
			return r.getProxySource(call.This)
		}
		return original(call)
	}
	return membrane.CallInVM(r.VM, owner, func() goja.Value { return owner.Call(owner.Intrinsic("Object").Prototype().Get("toString"), function) })
}

func (r *realm) getProxySource(proxy goja.Value) goja.Value {
	if !ecma.IsCallable(proxy) {
		r.throwError("TypeError", "Function.prototype.toString requires that 'this' be a Function")
	}
	return r.ToValue("function () { [native code] }")
}

func (r *realm) overrideReflect(namespace goja.Value) goja.Value {
	r.wrapFunction(ecma.Get(namespace, "apply"), guardArgumentCount(2))
	r.wrapFunction(ecma.Get(namespace, "construct"), guardArgumentCount(1))
	return namespace
}

var typedArrayClasses = []string{
	"Int8Array", "Uint8Array", "Uint8ClampedArray", "Int16Array", "Uint16Array", "Int32Array", "Uint32Array",
	"Float16Array", "Float32Array", "Float64Array", "BigInt64Array", "BigUint64Array",
}

// createAllocationGuards returns overrides that limit the size that ArrayBuffer and the typed arrays allocate.
func createAllocationGuards() map[string]propertyOverride {
	guards := map[string]propertyOverride{}
	for _, name := range typedArrayClasses {
		guards[name] = func(r *realm, _ goja.Value) goja.Value {
			class := r.Intrinsic(name)
			r.guardAllocation(class, ecma.Get(class, "BYTES_PER_ELEMENT").ToFloat())
			return class
		}
	}
	guards["ArrayBuffer"] = (*realm).overrideArrayBuffer
	return guards
}

func (r *realm) guardAllocation(class goja.Value, elementSize float64) {
	wrapConstructor(class, func(original constructor, arguments []goja.Value, newTarget *goja.Object) *goja.Object {
		if len(arguments) > 0 {
			if _, isObject := arguments[0].(*goja.Object); isObject {
				r.checkLength(arguments[0])
			} else if (goja.IsNumber(arguments[0]) || goja.IsString(arguments[0])) && arguments[0].ToFloat()*elementSize > maxByteLength {
				// The specification reads the prototype before it allocates.
				if newTarget != nil {
					newTarget.Get("prototype")
				}
				r.throwError("RangeError", "Array buffer allocation failed")
			}
		}
		return original(arguments, newTarget)
	})
}

// overrideArrayBuffer also adds the getters of resizable buffers, which packages read without checking that they exist.
func (r *realm) overrideArrayBuffer(class goja.Value) goja.Value {
	r.guardAllocation(class, 1)
	wrapConstructor(class, func(original constructor, arguments []goja.Value, newTarget *goja.Object) *goja.Object {
		buffer := original(arguments, newTarget)
		if len(arguments) > 1 {
			r.applyMaxByteLength(buffer, ecma.Get(arguments[1], "maxByteLength"))
		}
		return buffer
	})
	prototype := ecma.Get(class, "prototype").(*goja.Object)
	byteLength := r.getGetter(prototype, "byteLength")
	r.defineGetter(prototype, "maxByteLength", func(call goja.FunctionCall) goja.Value { return r.Call(byteLength, call.This) })
	r.defineGetter(prototype, "resizable", func(call goja.FunctionCall) goja.Value {
		r.Call(byteLength, call.This)
		return r.ToValue(false)
	})
	return class
}

// applyMaxByteLength makes a buffer report that it is resizable, and gives it a resize method that throws.
// The prototype has no such method, so that feature detection finds none.
func (r *realm) applyMaxByteLength(buffer *goja.Object, option goja.Value) {
	if goja.IsUndefined(option) {
		return
	}
	maxLength := option.ToInteger()
	if data, _ := ecma.GetBytes(buffer); maxLength < int64(len(data)) || maxLength >= 1<<53 {
		r.throwError("RangeError", "Invalid array buffer max length")
	}
	r.defineGetter(buffer, "maxByteLength", func(goja.FunctionCall) goja.Value { return r.ToValue(maxLength) })
	r.defineGetter(buffer, "resizable", func(goja.FunctionCall) goja.Value { return r.ToValue(true) })
	ecma.DefineHidden(buffer, "resize", r.NewFunction("resize", 1, func(goja.FunctionCall) goja.Value {
		panic(r.NewTypeError("ArrayBuffer.prototype.resize is not supported"))
	}))
}

func (r *realm) getGetter(object *goja.Object, name string) goja.Value {
	return r.LookupGetter(object, r.ToValue(name))
}

func (r *realm) defineGetter(object *goja.Object, name string, get ecma.Native) {
	ecma.Must(object.DefineAccessorProperty(name, r.NewFunction("get "+name, 0, get), nil, goja.FLAG_TRUE, goja.FLAG_FALSE))
}
