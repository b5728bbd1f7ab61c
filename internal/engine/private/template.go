package private

import (
	"maps"
	"reflect"
	"slices"
	"strings"
	"unsafe"

	"github.com/dop251/goja"
	"github.com/dop251/goja/unistring"
)

// Factory creates a property for a runtime, in the form that [NewDataProperty] and [NewAccessorProperty] return.
type Factory = func(*goja.Runtime) goja.Value

// readStandardGlobals sets these.
var (
	// standardGlobals are the factories of goja's own globals.
	standardGlobals map[unistring.String]Factory
	// blankProperty points to a writable, configurable property that is not enumerable. [Check] clears its value, so that it refers to no runtime.
	blankProperty reflect.Value
)

// readStandardGlobals sets standardGlobals and blankProperty, and returns the struct type of a property.
func readStandardGlobals(runtime *goja.Runtime) reflect.Type {
	standardGlobals = *templateFactories.in(*objectTemplate.of(runtime.GlobalObject()))
	blankProperty = reflect.ValueOf(standardGlobals["isNaN"](runtime))
	return blankProperty.Type().Elem()
}

// Intrinsic returns a standard class or namespace of runtime, whatever has been assigned to the global of that name.
func Intrinsic(runtime *goja.Runtime, name string) *goja.Object {
	return PropertyValue(standardGlobals[unistring.String(name)](runtime)).(*goja.Object)
}

// goja stores a property with default attributes as its value, and any other as a pointer to a struct that implements goja.Value.

// PropertyValue returns the value of a property in goja's representation, such as a [Factory] creates. It returns nil for an accessor.
func PropertyValue(property goja.Value) goja.Value {
	if reflect.TypeOf(property) != blankProperty.Type() {
		return property
	}
	return *propertyValue.in(reflect.ValueOf(property).UnsafePointer())
}

// NewDataProperty returns a writable, configurable property that is not enumerable.
func NewDataProperty(value goja.Value) goja.Value {
	property := newBlankProperty()
	*propertyValue.in(reflect.ValueOf(property).UnsafePointer()) = value
	return property
}

// NewAccessorProperty returns a configurable accessor property that is not enumerable.
func NewAccessorProperty(runtime *goja.Runtime, getter, setter *goja.Object) goja.Value {
	property := newBlankProperty()
	// As an element of a temporary array, the property can be redefined through the public API. That cannot fail, since it is configurable.
	_ = runtime.NewArray(property).DefineAccessorProperty("0", getter, setter, goja.FLAG_TRUE, goja.FLAG_FALSE)
	return property
}

func newBlankProperty() goja.Value {
	property := reflect.New(blankProperty.Type().Elem())
	property.Elem().Set(blankProperty.Elem())
	return property.Interface().(goja.Value)
}

// Template is the table from which goja creates the properties of a large built-in object on first use. Runtimes may share one.
type Template struct{ pointer unsafe.Pointer }

// DeriveTemplate returns a modified copy of the template of object. Each function in changes receives the
// factory of its property, or nil if there is none, and returns the new factory, or nil to remove the property.
// A new property whose name starts with "%" can be read, but is not among the object's keys.
func DeriveTemplate(object *goja.Object, changes map[string]func(original Factory) Factory) Template {
	template := cloneStruct(templateFactories.structType, *objectTemplate.of(object))
	factories := maps.Clone(*templateFactories.in(template))
	names := slices.Clone(*templateNames.in(template))
	for _, key := range slices.Sorted(maps.Keys(changes)) {
		name := unistring.String(key)
		original := factories[name]
		factories[name] = changes[key](original)
		if factories[name] == nil {
			delete(factories, name)
			names = slices.DeleteFunc(names, func(other unistring.String) bool { return other == name })
		} else if original == nil && !strings.HasPrefix(key, "%") {
			names = append(names, name)
		}
	}
	*templateFactories.in(template) = factories
	*templateNames.in(template) = slices.Clip(names)
	return Template{template}
}

// Apply replaces the template of object, which must be the one that t was derived from.
// No changed property may have been read yet, and no property added, deleted or enumerated.
func (t Template) Apply(object *goja.Object) {
	*objectTemplate.of(object) = t.pointer
}
