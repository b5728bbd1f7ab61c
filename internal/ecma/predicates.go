package ecma

import (
	"math"
	"reflect"

	"github.com/dop251/goja"
)

// IsCallable reports whether typeof value is "function".
func IsCallable(value goja.Value) bool {
	_, ok := goja.AssertFunction(value)
	return ok
}

// IsNullish reports whether value is null, undefined or nil, which goja returns for an absent property.
func IsNullish(value goja.Value) bool {
	return value == nil || goja.IsUndefined(value) || goja.IsNull(value)
}

// IsPrimitive reports whether value is neither an object nor a function.
func IsPrimitive(value goja.Value) bool {
	_, ok := value.(*goja.Object)
	return !ok
}

// AsObject returns value if it is an object that is not callable, and otherwise nil.
func AsObject(value goja.Value) *goja.Object {
	if object, ok := value.(*goja.Object); ok && !IsCallable(object) {
		return object
	}
	return nil
}

// IsNumeric reports whether value is a number or a bigint.
func IsNumeric(value goja.Value) bool { return goja.IsNumber(value) || goja.IsBigInt(value) }

// IsBool reports whether value is the boolean expected.
func IsBool(value goja.Value, expected bool) bool {
	return TypeOf(value) == "boolean" && value.ToBoolean() == expected
}

// IsCount reports whether value is a safe integer that is not negative.
func IsCount(value goja.Value) bool {
	if !goja.IsNumber(value) {
		return false
	}
	number := value.ToFloat()
	return number >= 0 && number < 1<<53 && number == math.Trunc(number)
}

var proxyType = reflect.TypeFor[goja.Proxy]()

// IsProxy reports whether value is a proxy. It is faster than [KindOf].
func IsProxy(value goja.Value) bool {
	object, ok := value.(*goja.Object)
	return ok && object.ExportType() == proxyType
}

// UnwrapProxies returns the innermost target of object, or object itself if it is not a proxy. It returns nil for a revoked proxy.
func UnwrapProxies(object *goja.Object) *goja.Object {
	for object != nil && IsProxy(object) {
		object = object.Export().(goja.Proxy).Target()
	}
	return object
}

// IsArray is Array.isArray, except that it returns false for a revoked proxy instead of throwing.
func IsArray(value goja.Value) bool {
	object, _ := value.(*goja.Object)
	object = UnwrapProxies(object)
	return object != nil && object.ClassName() == "Array"
}

// IsView is ArrayBuffer.isView.
func IsView(value goja.Value) bool {
	kind := KindOf(value)
	return kind == KindTypedArray || kind == KindDataView
}

// IsIterable reports whether value is an object with a Symbol.iterator method.
func IsIterable(value goja.Value) bool {
	object, ok := value.(*goja.Object)
	return ok && IsCallable(object.GetSymbol(goja.SymIterator))
}

// IsThenable reports whether value is an object with a then method.
func IsThenable(value goja.Value) bool { return HasMethod(value, "then") }

// IsNamespace reports whether value is a module namespace, which is a proxy of an object with the tag "Module" and no prototype.
func IsNamespace(value goja.Value) bool {
	if !IsProxy(value) {
		return false
	}
	target := value.Export().(goja.Proxy).Target()
	return target != nil && KindOf(target) == KindObject && target.Prototype() == nil && ToStringTag(target) == "Module"
}

// maxPrototypeCount bounds the walk of a prototype chain, which a proxy can make endless.
const maxPrototypeCount = 5000

// InheritsFrom reports whether the prototype chain of value includes the prototype of the intrinsic class.
func (r *Realm) InheritsFrom(value goja.Value, class string) bool {
	object, ok := value.(*goja.Object)
	if !ok {
		return false
	}
	prototype := r.Intrinsic(class).Get("prototype")
	for range maxPrototypeCount {
		object = object.Prototype()
		if object == nil || object == prototype {
			return object != nil
		}
	}
	panic(r.NewStackOverflowError())
}

// IsError reports whether value was created by an error constructor, or inherits from Error.prototype.
func (r *Realm) IsError(value goja.Value) bool {
	object, ok := value.(*goja.Object)
	return ok && (object.ClassName() == "Error" || r.InheritsFrom(object, "Error"))
}
