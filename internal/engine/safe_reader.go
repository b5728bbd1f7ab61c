package engine

import (
	"cmp"
	"reflect"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/internal/engine/private"
)

// safeReader reads properties for error messages and stack traces. As in V8, it calls no getter and no proxy trap.
type safeReader struct {
	realm *ecma.Realm
}

var (
	proxyType         = reflect.TypeFor[goja.Proxy]()
	dynamicObjectType = reflect.TypeFor[goja.DynamicObject]()
)

// hasHandlerInChain reports whether object or one of its prototypes is a proxy or a dynamic object.
// Reading a property of those runs a handler, which may itself create an error.
func hasHandlerInChain(object *goja.Object) bool {
	for ; object != nil; object = object.Prototype() {
		if exported := object.ExportType(); exported == proxyType || exported != nil && exported.Implements(dynamicObjectType) {
			return true
		}
	}
	return false
}

// hasGetter reports whether the own or inherited property key of object has a getter. object must have no handler in its chain.
func (r *safeReader) hasGetter(object *goja.Object, key goja.Value) bool {
	return !goja.IsUndefined(r.realm.LookupGetter(object, key))
}

// lookupData returns the value of an own or inherited data property, or nil.
func (r *safeReader) lookupData(object *goja.Object, name string) goja.Value {
	if object == nil || hasHandlerInChain(object) || r.hasGetter(object, r.realm.ToValue(name)) {
		return nil
	}
	return object.Get(name)
}

// lookupName returns the name of a function, or "".
func (r *safeReader) lookupName(function goja.Value) string {
	object, _ := function.(*goja.Object)
	if object == nil {
		return ""
	}
	// This runs for each frame of each error.
	name := private.FindOwnValue(object, "name")
	if name == nil {
		name = r.lookupData(object, "name")
	}
	if goja.IsString(name) {
		return name.String()
	}
	return ""
}

// lookupTag returns the Symbol.toStringTag of object, or "".
func (r *safeReader) lookupTag(object *goja.Object) string {
	if object == nil || hasHandlerInChain(object) || r.hasGetter(object, goja.SymToStringTag) {
		return ""
	}
	if tag := object.GetSymbol(goja.SymToStringTag); goja.IsString(tag) {
		return tag.String()
	}
	return ""
}

// lookupClass returns the name of the class of object as V8 prints it, and its constructor, which may be nil.
func (r *safeReader) lookupClass(object *goja.Object) (name string, constructor goja.Value) {
	if ecma.IsProxy(object) {
		if proxy, ok := object.Export().(goja.Proxy); ok && r.lookupTag(proxy.Target()) == "Module" {
			return "Module", nil
		}
		return "Proxy", nil
	}
	class := r.getPrototypeClass(object.Prototype())
	if class.name != "" && class.name != "Object" {
		return class.name, class.constructor
	}
	return cmp.Or(r.lookupTag(object), "Object"), class.constructor
}

// lookupTypeName is lookupClass, except that the type name of a function is its own name.
func (r *safeReader) lookupTypeName(receiver *goja.Object) (name string, constructor goja.Value) {
	if !ecma.IsProxy(receiver) && receiver.ClassName() == "Function" {
		return cmp.Or(r.lookupName(receiver), "Function"), nil
	}
	return r.lookupClass(receiver)
}

// prototypeClass is the constructor that a prototype had when an error first needed it, and its name.
type prototypeClass struct {
	constructor goja.Value
	name        string
}

var prototypeClassSlot ecma.Slot[prototypeClass]

func (r *safeReader) getPrototypeClass(prototype *goja.Object) prototypeClass {
	if prototype == nil {
		return prototypeClass{}
	}
	class := prototypeClassSlot.Get(prototype)
	if class == nil {
		constructor := r.lookupData(prototype, "constructor")
		class = &prototypeClass{constructor, r.lookupName(constructor)}
		prototypeClassSlot.Set(prototype, class)
	}
	return *class
}

// printValue prints a value as V8 does in a TypeError.
func (r *safeReader) printValue(value goja.Value) string {
	object, isObject := value.(*goja.Object)
	switch kind := ecma.KindOf(value); {
	case !isObject:
		return r.realm.Describe(value)
	case kind == ecma.KindArray:
		return "[object Array]"
	case kind == ecma.KindFunction:
		return r.realm.FunctionSource(object)
	case kind == ecma.KindProxy:
		return "#<Object>"
	case kind == ecma.KindError:
		return formatErrorHeader(func(name string) goja.Value {
			if part := r.lookupData(object, name); goja.IsString(part) {
				return part
			}
			return goja.Undefined()
		})
	case object.Prototype() == nil:
		return "[object Object]"
	}
	name, _ := r.lookupClass(object)
	return "#<" + name + ">"
}

// printTypedValue prints a value as V8 does where it has no source text for it.
func (r *safeReader) printTypedValue(value goja.Value) string {
	switch {
	case goja.IsString(value):
		return `string "` + value.String() + `"`
	case goja.IsNull(value), goja.IsNumber(value), ecma.TypeOf(value) == "boolean":
		return ecma.TypeOf(value) + " " + value.String()
	}
	return ecma.TypeOf(value)
}
