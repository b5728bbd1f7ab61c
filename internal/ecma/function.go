package ecma

import (
	"reflect"

	"github.com/dop251/goja"
)

// Native is the implementation of a function in Go. call.Arguments is valid only until it returns.
type Native = func(call goja.FunctionCall) goja.Value

var nativeType = reflect.TypeFor[Native]()

// Call calls function. A nil this means undefined.
func (r *Realm) Call(function, this goja.Value, arguments ...goja.Value) goja.Value {
	this = OrUndefined(this)
	// The exported form of a function calls it without the cost of a try frame.
	if object, ok := function.(*goja.Object); ok && object.ExportType() == nativeType {
		if call, ok := object.Export().(Native); ok && call != nil {
			return OrUndefined(call(goja.FunctionCall{This: this, Arguments: arguments}))
		}
	}
	callable, ok := goja.AssertFunction(function)
	if !ok {
		panic(r.NewTypeError("%s is not a function", r.Describe(OrUndefined(function))))
	}
	result, err := callable(this, arguments...)
	Must(err)
	return result
}

// Invoke is receiver[method](...arguments).
func (r *Realm) Invoke(receiver goja.Value, method string, arguments ...goja.Value) goja.Value {
	return r.Call(receiver.ToObject(r.Runtime).Get(method), receiver, arguments...)
}

// Construct is the new operator.
func (r *Realm) Construct(constructor goja.Value, arguments ...goja.Value) *goja.Object {
	object, err := r.New(constructor, arguments...)
	Must(err)
	return object
}

// NewFunction returns a function with the given name and length. native may return nil for undefined.
func (r *Realm) NewFunction(name string, length int, native Native) *goja.Object {
	function := r.ToValue(returnUndefinedForNil(native)).(*goja.Object)
	r.SetFunctionName(function, name)
	if length != 0 {
		Must(function.DefineDataProperty("length", r.ToValue(length), goja.FLAG_FALSE, goja.FLAG_TRUE, goja.FLAG_FALSE))
	}
	return function
}

// DefineMethod defines a [Realm.NewFunction] as an enumerable property of object.
func (r *Realm) DefineMethod(object *goja.Object, name string, length int, native Native) {
	Define(object, name, r.NewFunction(name, length, native))
}

// SetFunctionName defines the name property of function, with the standard's attributes.
func (r *Realm) SetFunctionName(function *goja.Object, name string) {
	Must(function.DefineDataProperty("name", r.ToValue(name), goja.FLAG_FALSE, goja.FLAG_TRUE, goja.FLAG_FALSE))
}

// FunctionName returns function.name, or "" if that is not a string.
func FunctionName(function goja.Value) string {
	if name := Get(function, "name"); goja.IsString(name) {
		return name.String()
	}
	return ""
}

// ConstructorName returns value.constructor.name, or "" if that is not a string.
func ConstructorName(value goja.Value) string { return FunctionName(Get(value, "constructor")) }

// FunctionClass returns "Function", "AsyncFunction", "GeneratorFunction" or "AsyncGeneratorFunction".
func FunctionClass(function *goja.Object) string {
	if prototype := function.Prototype(); prototype != nil {
		if tag := ToStringTag(prototype); tag == "AsyncFunction" || tag == "GeneratorFunction" || tag == "AsyncGeneratorFunction" {
			return tag
		}
	}
	return "Function"
}

// FunctionSource returns the result of Function.prototype.toString for function.
func (r *Realm) FunctionSource(function goja.Value) string {
	return r.Call(r.Intrinsic("Object").Prototype().Get("toString"), function).String()
}

// returnUndefinedForNil wraps native so that any built-in can call it. Some of goja's would treat a nil result as an array hole.
func returnUndefinedForNil(native Native) Native {
	return func(call goja.FunctionCall) goja.Value { return OrUndefined(native(call)) }
}
