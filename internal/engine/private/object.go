package private

import (
	"maps"
	"reflect"
	"slices"
	"sync/atomic"
	"unsafe"

	"github.com/dop251/goja"
	"github.com/dop251/goja/unistring"
)

// objectImpl has the representation of goja's interface of that name, as every interface with methods does.
type objectImpl interface{ implementsObject() }

// interfaceWords is the representation of an interface value that has methods.
type interfaceWords struct{ methodTable, data unsafe.Pointer }

func getImpl(object *goja.Object) *interfaceWords {
	return (*interfaceWords)(unsafe.Pointer(objectSelf.in(unsafe.Pointer(object))))
}

// getImplType returns the type of the struct that implements object.
func getImplType(object *goja.Object) reflect.Type {
	return reflect.TypeOf(*objectSelf.in(unsafe.Pointer(object))).Elem()
}

// implLayout describes one type of struct that implements objects.
type implLayout struct {
	// className is empty unless the type is in classNames.
	className string
	// offsets has the offset of each declared field, by its index, or absentOffset.
	offsets []uintptr
}

const absentOffset = ^uintptr(0)

var (
	// classNames has the class of each type that identifies one. [Check] fills it.
	classNames map[reflect.Type]string
	// compactType is the type that implements {}, which in newer versions of goja has no privateElements.
	compactType reflect.Type
	// implLayouts is keyed by method table. It is copied on write, because it is read often and soon stops growing.
	implLayouts atomic.Pointer[map[unsafe.Pointer]*implLayout]
)

func getLayout(object *goja.Object) *implLayout {
	methodTable := getImpl(object).methodTable
	known := *implLayouts.Load()
	layout := known[methodTable]
	if layout == nil {
		layout = newLayout(getImplType(object))
		extended := maps.Clone(known)
		extended[methodTable] = layout
		implLayouts.Store(&extended)
	}
	return layout
}

func newLayout(implType reflect.Type) *implLayout {
	layout := &implLayout{className: classNames[implType], offsets: slices.Repeat([]uintptr{absentOffset}, len(declarations))}
	visitEmbedded(implType, 0, func(structType reflect.Type, offset uintptr) {
		for _, d := range declarations {
			if d.structType == structType {
				layout.offsets[d.index] = offset + d.offset
			}
		}
	})
	return layout
}

// of returns the address of the field in the struct that implements value.
// It returns nil if value is not an object, if its struct has no such field, or if the field's feature is disabled.
func (f *field[T]) of(value goja.Value) *T {
	object, ok := value.(*goja.Object)
	if !ok || object == nil || f.feature.err != nil {
		return nil
	}
	offset := getLayout(object).offsets[f.index]
	if offset == absentOffset {
		return nil
	}
	return (*T)(unsafe.Add(getImpl(object).data, offset))
}

// ClassName is [goja.Object.ClassName], except that it also identifies the classes that sampleSource lists.
func ClassName(object *goja.Object) string {
	if name := getLayout(object).className; name != "" {
		return name
	}
	return object.ClassName()
}

// FindOwnValue returns the value of the own data property name of object, without running JavaScript code.
// It is only a fast path: it may return nil for a property that exists, as it does for an accessor.
func FindOwnValue(object *goja.Object, name unistring.String) goja.Value {
	if values := objectValues.of(object); values != nil {
		return PropertyValue((*values)[name])
	}
	return nil
}

// PromiseHandled returns the flag that keeps the rejection of promise from being reported.
func PromiseHandled(promise *goja.Promise) *bool {
	return promiseHandled.in(unsafe.Pointer(promise))
}

// Constructor is the implementation of the new operator for a built-in class.
type Constructor = func(arguments []goja.Value, newTarget *goja.Object) *goja.Object

// NativeFunction returns the Go functions that implement calling and constructing a built-in function.
// They are nil for any other value, and for the functions that goja creates from a template: BigInt, Date, Number, Object and Function.prototype.
// Assigning to them preserves the function's identity, on which goja's fast paths depend.
func NativeFunction(function goja.Value) (call *func(goja.FunctionCall) goja.Value, construct *Constructor) {
	return nativeCall.of(function), nativeConstruct.of(function)
}

// ArrayStorage returns the slice in which an array stores its elements, with nil for a hole. The array's length may exceed the slice's.
// It returns nil for any other value, for a sparse array, and for an array with an element that is not a writable,
// enumerable and configurable data property. goja counts the elements, so the caller must not change their number.
func ArrayStorage(value goja.Value) *[]goja.Value {
	if count := arrayDescriptorCount.of(value); count == nil || *count != 0 {
		return nil
	}
	return arrayValues.of(value)
}

// cloneStruct returns a shallow copy of the struct at source.
func cloneStruct(structType reflect.Type, source unsafe.Pointer) unsafe.Pointer {
	clone := reflect.New(structType)
	clone.Elem().Set(reflect.NewAt(structType, source).Elem())
	return clone.UnsafePointer()
}
