package convert

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"math/big"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/ecma"
)

var errBoundToRealm = errors.New("a function or goja value cannot leave the realm's goroutine")

// toGo sets target, which must be zero, to a copy of value. It does not coerce: value must match the type exactly.
func (c *Converter) toGo(value goja.Value, target reflect.Value, depth int) *conversionError {
	if depth > maxDepth {
		return newConversionError(errTooDeep)
	}
	info := getTypeInfo(target.Type())
	kind := ecma.KindOf(value)
	switch {
	case info.toGo == byGoja && c.WrapJSFunction == nil:
		return newConversionError(errBoundToRealm)
	case info.toGo == byGoja:
		return newConversionError(c.VM.ExportTo(value, target.Addr().Interface()))
	case ecma.IsNullish(value) && slices.Contains(nilableKinds, target.Kind()):
		return nil
	case target.Kind() == reflect.Pointer:
		target.Set(reflect.New(target.Type().Elem()))
		return c.toGo(value, target.Elem(), depth+1)
	case info.toGo == asError:
		target.Set(reflect.ValueOf(c.VM.NewThrown(value)))
		return nil
	case kind == ecma.KindPromise, ecma.IsNullish(value):
		return newMismatchError(value, target)
	case info.toGo == asBytes:
		if data, ok := ecma.GetBytes(value); ok {
			target.SetBytes(append([]byte{}, data...))
			return nil
		}
	case info.toGo == asDate && kind == ecma.KindDate:
		return setExported(value.Export(), value, target)
	case info.toGo == asBigInt && toBigInt(value) != nil:
		return setExported(*toBigInt(value), value, target)
	case info.toGo != byKind:
		text := c.VM.Invoke(c.VM.Intrinsic("JSON"), "stringify", value)
		return newConversionError(json.Unmarshal([]byte(text.String()), target.Addr().Interface()))
	}
	switch object, _ := value.(*goja.Object); {
	case target.Kind() == reflect.Interface:
		return c.fillInterface(value, kind, target, depth)
	case object == nil:
		return fillPrimitive(value, target)
	default:
		return c.fillFromObject(object, kind, target, depth+1)
	}
}

var nilableKinds = []reflect.Kind{reflect.Pointer, reflect.Interface, reflect.Slice, reflect.Map, reflect.Func}

// setExported sets target to exported, the result of exporting value, if their types are equal.
func setExported(exported any, value goja.Value, target reflect.Value) *conversionError {
	if reflect.TypeOf(exported) != target.Type() {
		return newMismatchError(value, target)
	}
	target.Set(reflect.ValueOf(exported))
	return nil
}

func newMismatchError(value goja.Value, target reflect.Value) *conversionError {
	actual := "a " + ecma.TypeOf(value)
	switch kind := ecma.KindOf(value); {
	case kind == ecma.KindDate && value.Export() == nil:
		actual = "an invalid Date"
	case kind != ecma.KindPrimitive && ecma.ConstructorName(value) != "":
		actual = "an instance of " + ecma.ConstructorName(value)
	case kind != ecma.KindPrimitive:
		actual = "an object"
	case ecma.IsNullish(value), goja.IsNumber(value), goja.IsBigInt(value):
		actual = value.String()
	}
	return newConversionError(fmt.Errorf("want %s, got %s", target.Type(), actual))
}

// toBigInt returns a bigint or an integral number as a big.Int, and nil for any other value.
func toBigInt(value goja.Value) *big.Int {
	if goja.IsBigInt(value) {
		return value.Export().(*big.Int)
	}
	if !goja.IsNumber(value) || math.IsInf(value.ToFloat(), 0) || value.ToFloat() != math.Trunc(value.ToFloat()) {
		return nil
	}
	integer, _ := big.NewFloat(value.ToFloat()).Int(nil)
	return integer
}

func fillPrimitive(value goja.Value, target reflect.Value) *conversionError {
	switch exported := value.ExportType(); {
	case target.Kind() == reflect.String && goja.IsString(value):
		target.SetString(value.String())
	case target.Kind() == reflect.Bool && exported == reflect.TypeFor[bool]():
		target.SetBool(value.ToBoolean())
	case target.CanFloat() && goja.IsNumber(value) && !target.OverflowFloat(value.ToFloat()):
		target.SetFloat(value.ToFloat())
	case target.CanInt() && exported == reflect.TypeFor[int64]() && !target.OverflowInt(value.ToInteger()):
		target.SetInt(value.ToInteger())
	default:
		return fillInteger(value, target)
	}
	return nil
}

func fillInteger(value goja.Value, target reflect.Value) *conversionError {
	switch integer := toBigInt(value); {
	case integer != nil && target.CanInt() && integer.IsInt64() && !target.OverflowInt(integer.Int64()):
		target.SetInt(integer.Int64())
	case integer != nil && target.CanUint() && integer.IsUint64() && !target.OverflowUint(integer.Uint64()):
		target.SetUint(integer.Uint64())
	default:
		return newMismatchError(value, target)
	}
	return nil
}

// fillInterface sets target, which must be an empty interface, to the Go type that corresponds to value.
func (c *Converter) fillInterface(value goja.Value, kind ecma.Kind, target reflect.Value, depth int) *conversionError {
	var typ reflect.Type
	switch {
	case target.NumMethod() > 0, ecma.TypeOf(value) == "symbol":
		return newMismatchError(value, target)
	case goja.IsNumber(value):
		typ = reflect.TypeFor[float64]()
	case kind == ecma.KindPrimitive:
		target.Set(reflect.ValueOf(value.Export()))
		return nil
	case kind == ecma.KindDate:
		typ = reflect.TypeFor[time.Time]()
	case kind == ecma.KindError:
		typ = reflect.TypeFor[error]()
	case kind == ecma.KindFunction:
		typ = reflect.TypeFor[goja.Value]()
	case kind == ecma.KindArrayBuffer, kind == ecma.KindDataView, kind == ecma.KindTypedArray && c.VM.IsUint8Array(value):
		typ = reflect.TypeFor[[]byte]()
	case isList(value, kind):
		typ = reflect.TypeFor[[]any]()
	case kind != ecma.KindMap && ecma.HasMethod(value, "toJSON"):
		return c.toGo(c.VM.Invoke(value, "toJSON"), target, depth+1)
	default:
		typ = reflect.TypeFor[map[string]any]()
	}
	concrete := reflect.New(typ).Elem()
	failure := c.toGo(value, concrete, depth)
	target.Set(concrete)
	return failure
}

func isList(value goja.Value, kind ecma.Kind) bool {
	return kind == ecma.KindSet || kind == ecma.KindTypedArray || ecma.IsArray(value)
}

func (c *Converter) fillFromObject(object *goja.Object, kind ecma.Kind, target reflect.Value, depth int) *conversionError {
	list := isList(object, kind)
	record := !list && (kind == ecma.KindObject || kind == ecma.KindProxy || kind == ecma.KindError)
	switch targetKind := target.Kind(); {
	case list && (targetKind == reflect.Slice || targetKind == reflect.Array):
		return c.fillList(object, kind, target, depth)
	case targetKind == reflect.Func && ecma.IsCallable(object):
		return c.fillFunc(object, target)
	case record && ecma.HasMethod(object, "toJSON"):
		return c.toGo(c.VM.Invoke(object, "toJSON"), target, depth)
	case targetKind == reflect.Map && (record || kind == ecma.KindMap):
		return c.fillMap(object, kind, target, depth)
	case targetKind == reflect.Struct && record:
		return c.fillStruct(object, target, depth)
	default:
		return newMismatchError(object, target)
	}
}

func (c *Converter) fillFunc(function goja.Value, target reflect.Value) *conversionError {
	if c.WrapJSFunction == nil {
		return newConversionError(errBoundToRealm)
	}
	callback, err := c.WrapJSFunction(function, target.Type())
	if err == nil {
		target.Set(callback)
	}
	return newConversionError(err)
}

func (c *Converter) fillList(list *goja.Object, kind ecma.Kind, target reflect.Value, depth int) *conversionError {
	if kind == ecma.KindSet {
		list = ecma.NewArray(c.VM.Runtime, c.VM.CollectIterable(list))
	}
	length := ecma.GetLength(list)
	if target.Kind() == reflect.Slice {
		target.Set(reflect.MakeSlice(target.Type(), length, length))
	} else if length != target.Len() {
		return newConversionError(fmt.Errorf("want %s, got %d elements", target.Type(), length))
	}
	for i := range length {
		failure := c.toGo(ecma.GetElement(list, i), target.Index(i), depth)
		if failure != nil {
			return failure.withParentPath(fmt.Sprintf("[%d]", i))
		}
	}
	return nil
}

// fillMap omits undefined values, as JSON does.
func (c *Converter) fillMap(object *goja.Object, kind ecma.Kind, target reflect.Value, depth int) *conversionError {
	var keys, values []goja.Value
	if kind == ecma.KindMap {
		keys, values = c.VM.ListEntries(object)
	} else {
		for _, name := range object.Keys() {
			keys = append(keys, c.VM.ToValue(name))
			values = append(values, ecma.Get(object, name))
		}
	}
	target.Set(reflect.MakeMapWithSize(target.Type(), len(keys)))
	key := reflect.New(target.Type().Key()).Elem()
	element := reflect.New(target.Type().Elem()).Elem()
	quoted := isScalar(key.Type()) && getTypeInfo(key.Type()).toGo == byKind
	for i, value := range values {
		if goja.IsUndefined(value) {
			continue
		}
		key.SetZero()
		element.SetZero()
		failure := c.fillQuoted(keys[i], key, quoted, depth)
		if failure == nil && !key.Comparable() {
			failure = newMismatchError(keys[i], key)
		}
		if failure == nil {
			failure = c.toGo(value, element, depth)
		}
		if failure != nil {
			return failure.withParentPath("." + c.VM.Describe(keys[i]))
		}
		target.SetMapIndex(key, element)
	}
	return nil
}

// fillQuoted is toGo, but if quoted is true, it also accepts a number or boolean that is written as a string.
func (c *Converter) fillQuoted(value goja.Value, target reflect.Value, quoted bool, depth int) *conversionError {
	if quoted && goja.IsString(value) {
		return newConversionError(json.Unmarshal([]byte(value.String()), target.Addr().Interface()))
	}
	return c.toGo(value, target, depth)
}

// fillStruct matches names as encoding/json does: exactly, or else ignoring case. A field whose property is
// absent or null stays zero. A function is bound to object, so it is called as a method.
func (c *Converter) fillStruct(object *goja.Object, target reflect.Value, depth int) *conversionError {
	var names []string
	fields := getTypeInfo(target.Type()).fields
	for i := range fields {
		structField := &fields[i]
		value := object.Get(structField.name)
		if value == nil || goja.IsUndefined(value) {
			if names == nil {
				names = c.listPropertyNames(object)
			}
			if index := slices.IndexFunc(names, func(name string) bool { return matchesIgnoringCase(name, structField, fields) }); index >= 0 {
				value = object.Get(names[index])
			}
		}
		if ecma.IsNullish(value) {
			continue
		}
		member, failure := allocateField(target, structField.index)
		if member.Kind() == reflect.Func && ecma.IsCallable(value) {
			value = c.VM.CallPrototypeMethod("Function", "bind", value, object)
		}
		if failure == nil {
			failure = c.fillQuoted(value, member, structField.quoted, depth)
		}
		if failure != nil {
			return failure.withParentPath("." + structField.name)
		}
	}
	return nil
}

// listPropertyNames returns the names of the object's own properties, and of the methods and getters of its classes.
func (c *Converter) listPropertyNames(object *goja.Object) []string {
	names := object.Keys()
	root := c.VM.Intrinsic("Object").Get("prototype")
	for class, depth := object.Prototype(), 0; class != nil && class != root && depth < maxDepth; class, depth = class.Prototype(), depth+1 {
		names = append(names, class.GetOwnPropertyNames()...)
	}
	return names
}

// matchesIgnoringCase reports whether name is that of structField in a different case, and is not the exact name of any of fields.
func matchesIgnoringCase(name string, structField *field, fields []field) bool {
	return strings.EqualFold(name, structField.name) && !slices.ContainsFunc(fields, func(f field) bool { return f.name == name })
}

// allocateField returns the field of value at index. It allocates each embedded struct on the path whose pointer is nil.
func allocateField(value reflect.Value, index []int) (reflect.Value, *conversionError) {
	for _, i := range index {
		if value.Kind() == reflect.Pointer && value.IsNil() {
			if !value.CanSet() {
				return value, newConversionError(fmt.Errorf("cannot allocate the embedded %s, because it is not exported", value.Type()))
			}
			value.Set(reflect.New(value.Type().Elem()))
		}
		value = reflect.Indirect(value).Field(i)
	}
	return value, nil
}
