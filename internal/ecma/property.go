package ecma

import (
	"slices"
	"unicode/utf8"

	"github.com/dop251/goja"
)

// A parameter called name is a Go string, which is the fast path. One called key is a JavaScript string or symbol.
// The methods of [goja.Object] are for code that must distinguish an absent property, for which they return nil.

// OrUndefined returns value, or undefined if value is nil.
func OrUndefined(value goja.Value) goja.Value {
	if value == nil {
		return goja.Undefined()
	}
	return value
}

// Get returns value[name], or undefined if value is not an object.
func Get(value goja.Value, name string) goja.Value {
	if object, ok := value.(*goja.Object); ok {
		return OrUndefined(object.Get(name))
	}
	return goja.Undefined()
}

// GetByWTF8Name is [Get] for a name that may contain lone surrogates.
func (r *Realm) GetByWTF8Name(object *goja.Object, name string) goja.Value {
	if utf8.ValidString(name) {
		return Get(object, name)
	}
	return r.GetProperty(object, r.NewString(name))
}

// GetProperty returns object[key].
func (r *Realm) GetProperty(object *goja.Object, key goja.Value) goja.Value {
	return r.CallReflect("get", object, key)
}

// HasProperty is `key in object`.
func (r *Realm) HasProperty(object *goja.Object, key goja.Value) bool {
	return r.CallReflect("has", object, key).ToBoolean()
}

// HasOwn is Object.hasOwn.
func (r *Realm) HasOwn(value, key goja.Value) bool {
	if r.hasOwn == nil {
		r.hasOwn = r.Intrinsic("Object").Get("hasOwn")
	}
	return r.Call(r.hasOwn, nil, value, key).ToBoolean()
}

// HasMethod reports whether value is an object whose property name is callable.
func HasMethod(value goja.Value, name string) bool {
	object, ok := value.(*goja.Object)
	return ok && IsCallable(object.Get(name))
}

// DeleteProperty is `delete object[key]` in sloppy mode. It reports whether object allowed the deletion.
func (r *Realm) DeleteProperty(object *goja.Object, key goja.Value) bool {
	return r.CallReflect("deleteProperty", object, key).ToBoolean()
}

// ListOwnKeys is Reflect.ownKeys.
func (r *Realm) ListOwnKeys(object *goja.Object) []goja.Value {
	return ListElements(r.CallReflect("ownKeys", object))
}

// ListEnumerableNames is Object.keys. The names are in WTF-8.
func (r *Realm) ListEnumerableNames(object *goja.Object) []string {
	names := object.Keys()
	if !slices.ContainsFunc(names, mayHaveLostSurrogate) {
		return names
	}
	names = names[:0]
	for _, name := range ListElements(r.Invoke(r.Intrinsic("Object"), "keys", object)) {
		names = append(names, StringToWTF8(name))
	}
	return names
}

// GetOwnDescriptorObject is Reflect.getOwnPropertyDescriptor. It returns undefined if object has no own property key.
func (r *Realm) GetOwnDescriptorObject(object *goja.Object, key goja.Value) goja.Value {
	return r.CallReflect("getOwnPropertyDescriptor", object, key)
}

// GetOwnDescriptor returns the descriptor of the own property key of object, which is empty if there is none.
func (r *Realm) GetOwnDescriptor(object *goja.Object, key goja.Value) goja.PropertyDescriptor {
	fields, ok := r.GetOwnDescriptorObject(object, key).(*goja.Object)
	if !ok {
		return goja.PropertyDescriptor{}
	}
	readFlag := func(name string) goja.Flag { return goja.ToFlag(Get(fields, name).ToBoolean()) }
	descriptor := goja.PropertyDescriptor{Enumerable: readFlag("enumerable"), Configurable: readFlag("configurable"), Value: fields.Get("value")}
	if descriptor.Value != nil {
		descriptor.Writable = readFlag("writable")
	} else {
		descriptor.Getter = fields.Get("get")
		descriptor.Setter = fields.Get("set")
	}
	return descriptor
}

// GetOwnDescriptorByName is [Realm.GetOwnDescriptor] for a string key.
func (r *Realm) GetOwnDescriptorByName(object *goja.Object, name string) goja.PropertyDescriptor {
	return r.GetOwnDescriptor(object, r.ToValue(name))
}

// GetOwnValue returns the value of the own data property name of object. It returns undefined for an accessor, and calls no getter.
func (r *Realm) GetOwnValue(object *goja.Object, name string) goja.Value {
	return Get(r.GetOwnDescriptorObject(object, r.ToValue(name)), "value")
}

// LookupGetter returns the getter of the own or inherited property key of object, or undefined.
// It works even if JavaScript code has replaced the functions of Object and Reflect.
func (r *Realm) LookupGetter(object *goja.Object, key goja.Value) goja.Value {
	r.lookupKey[0] = key
	return r.lookupGetter(goja.FunctionCall{This: object, Arguments: r.lookupKey[:]})
}

// Define defines a writable, configurable and enumerable data property. It calls no setter.
func Define(object *goja.Object, name string, value goja.Value) {
	Must(object.DefineDataProperty(name, value, goja.FLAG_TRUE, goja.FLAG_TRUE, goja.FLAG_TRUE))
}

// DefineHidden is [Define] for a property that is not enumerable.
func DefineHidden(object *goja.Object, name string, value goja.Value) {
	Must(object.DefineDataProperty(name, value, goja.FLAG_TRUE, goja.FLAG_TRUE, goja.FLAG_FALSE))
}

// DefineOwnProperty applies descriptor to the property name, and reports whether object allowed it.
func DefineOwnProperty(object *goja.Object, name string, descriptor goja.PropertyDescriptor) bool {
	if descriptor.IsAccessor() {
		return object.DefineAccessorProperty(name, descriptor.Getter, descriptor.Setter, descriptor.Configurable, descriptor.Enumerable) == nil
	}
	return object.DefineDataProperty(name, descriptor.Value, descriptor.Writable, descriptor.Configurable, descriptor.Enumerable) == nil
}

// DefineProperty is Reflect.defineProperty. It reports whether object allowed it, and propagates the exception of a proxy trap.
func (r *Realm) DefineProperty(object *goja.Object, key goja.Value, descriptor goja.PropertyDescriptor) bool {
	fields := r.CreateObject(nil)
	addValue := func(name string, value goja.Value) {
		if value != nil {
			Define(fields, name, value)
		}
	}
	addFlag := func(name string, flag goja.Flag) {
		if flag != goja.FLAG_NOT_SET {
			Define(fields, name, r.ToValue(flag.Bool()))
		}
	}
	addValue("value", descriptor.Value)
	addValue("get", descriptor.Getter)
	addValue("set", descriptor.Setter)
	addFlag("writable", descriptor.Writable)
	addFlag("enumerable", descriptor.Enumerable)
	addFlag("configurable", descriptor.Configurable)
	return r.CallReflect("defineProperty", object, key, fields).ToBoolean()
}

// DefineLazy defines a property whose value create returns when the property is first read.
// It is an accessor until it is read or assigned, and a data property from then on.
func (r *Realm) DefineLazy(object *goja.Object, name string, enumerable bool, create func() goja.Value) {
	accessor := r.NewLazyAccessor(object, name, enumerable, create)
	Must(object.DefineAccessorProperty(name, accessor, accessor, goja.FLAG_TRUE, goja.ToFlag(enumerable)))
}

// NewLazyAccessor returns the function that is both the getter and the setter of a [Realm.DefineLazy] property.
// It is one function because functions are costly to create.
func (r *Realm) NewLazyAccessor(object *goja.Object, name string, enumerable bool, create func() goja.Value) *goja.Object {
	var value goja.Value
	var accessor *goja.Object
	defineValue := func(target *goja.Object, value goja.Value) {
		// A frozen object rejects this, and its accessor keeps returning the same value.
		_ = target.DefineDataProperty(name, value, goja.FLAG_TRUE, goja.FLAG_TRUE, goja.ToFlag(enumerable))
	}
	accessor = r.ToValue(func(call goja.FunctionCall) goja.Value {
		if len(call.Arguments) > 0 {
			defineValue(call.This.ToObject(r.Runtime), call.Arguments[0])
			return goja.Undefined()
		}
		if value == nil {
			value = create()
		}
		// The caller may be a spy that has replaced the accessor, which must stay installed.
		if Get(r.GetOwnDescriptorObject(object, r.ToValue(name)), "get") == accessor {
			defineValue(object, value)
		}
		return value
	}).(*goja.Object)
	return accessor
}

// NewRecord returns a plain object. namesAndValues alternates between a property's name and its Go or JavaScript value.
func (r *Realm) NewRecord(namesAndValues ...any) *goja.Object {
	object := r.NewObject()
	for i := 0; i < len(namesAndValues); i += 2 {
		Define(object, namesAndValues[i].(string), r.ToValue(namesAndValues[i+1]))
	}
	return object
}
