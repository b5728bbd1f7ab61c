package convert

import (
	"encoding/json"
	"fmt"
	"math/big"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/ecma"
)

// maxSafeInteger is Number.MAX_SAFE_INTEGER. A larger integer is converted to a bigint, so that it stays exact.
const maxSafeInteger = 1<<53 - 1

func (c *Converter) toJS(value reflect.Value, depth int) (goja.Value, *conversionError) {
	if value.Kind() == reflect.Interface {
		value = value.Elem()
	}
	if kind := value.Kind(); kind == reflect.Invalid || (kind == reflect.Pointer || kind == reflect.Func) && value.IsNil() {
		return goja.Null(), nil
	}
	if depth > maxDepth {
		return nil, newConversionError(errTooDeep)
	}
	vm := c.VM
	info := getTypeInfo(value.Type())
	switch info.toJS {
	case byGoja:
		return vm.ToValue(value.Interface()), nil
	case byJSON:
		text, err := json.Marshal(addressOf(value))
		if err != nil {
			return nil, newConversionError(err)
		}
		return vm.Invoke(vm.Intrinsic("JSON"), "parse", vm.ToValue(string(text))), nil
	case asMarshaler:
		return value.Interface().(Marshaler).MarshalJS(vm), nil
	case asError:
		return vm.WrapGoError(value.Interface().(error)), nil
	case asBytes:
		return vm.NewUint8Array(append([]byte{}, value.Bytes()...)), nil
	case asDate:
		return vm.Construct(vm.Intrinsic("Date"), vm.ToValue(value.Interface().(time.Time).UnixMilli())), nil
	case asBigInt:
		return vm.ToValue(addressOf(value)), nil
	}
	switch value.Kind() {
	case reflect.Pointer:
		return c.toJS(value.Elem(), depth+1)
	case reflect.Slice, reflect.Array:
		return c.listToJS(value, depth+1)
	case reflect.Map:
		return c.mapToJS(value, depth+1)
	case reflect.Struct:
		return c.structToJS(value, info.fields, depth+1)
	case reflect.Func:
		return c.WrapGoFunction(value), nil
	default:
		return c.primitiveToJS(value)
	}
}

// addressOf returns a pointer to value, or to a copy of it, so that methods with pointer receivers can be called.
func addressOf(value reflect.Value) any {
	if value.CanAddr() {
		return value.Addr().Interface()
	}
	pointer := reflect.New(value.Type())
	pointer.Elem().Set(value)
	return pointer.Interface()
}

func (c *Converter) primitiveToJS(value reflect.Value) (goja.Value, *conversionError) {
	switch vm := c.VM; {
	case value.Kind() == reflect.String:
		return vm.ToValue(value.String()), nil
	case value.Kind() == reflect.Bool:
		return vm.ToValue(value.Bool()), nil
	case value.CanInt() && (value.Int() > maxSafeInteger || value.Int() < -maxSafeInteger):
		return vm.ToValue(big.NewInt(value.Int())), nil
	case value.CanInt():
		return vm.ToValue(value.Int()), nil
	case value.CanUint() && value.Uint() > maxSafeInteger:
		return vm.ToValue(new(big.Int).SetUint64(value.Uint())), nil
	case value.CanUint():
		return vm.ToValue(value.Uint()), nil
	case value.CanFloat():
		return vm.ToValue(value.Float()), nil
	default:
		return nil, newConversionError(fmt.Errorf("cannot convert Go type %s to a JavaScript value", value.Type()))
	}
}

func (c *Converter) listToJS(value reflect.Value, depth int) (goja.Value, *conversionError) {
	elements := make([]any, value.Len())
	for i := range elements {
		element, failure := c.toJS(value.Index(i), depth)
		if failure != nil {
			return nil, failure.withParentPath(fmt.Sprintf("[%d]", i))
		}
		elements[i] = element
	}
	return c.VM.NewArray(elements...), nil
}

// mapToJS creates the properties in the order of their names.
func (c *Converter) mapToJS(value reflect.Value, depth int) (goja.Value, *conversionError) {
	type entry struct {
		name  string
		value reflect.Value
	}
	entries := make([]entry, 0, value.Len())
	for key, element := range value.Seq2() {
		name, failure := c.toJS(key, depth)
		if failure != nil {
			return nil, failure
		}
		if _, isObject := name.(*goja.Object); isObject {
			return nil, newConversionError(fmt.Errorf("cannot convert a map key of type %s to a property name", key.Type()))
		}
		entries = append(entries, entry{name.String(), element})
	}
	slices.SortFunc(entries, func(a, b entry) int { return strings.Compare(a.name, b.name) })
	object := c.VM.NewObject()
	for _, entry := range entries {
		property, failure := c.toJS(entry.value, depth)
		if failure != nil {
			return nil, failure.withParentPath("." + entry.name)
		}
		ecma.Define(object, entry.name, property)
	}
	return object, nil
}

func (c *Converter) structToJS(value reflect.Value, fields []field, depth int) (goja.Value, *conversionError) {
	object := c.VM.NewObject()
	for i := range fields {
		field := &fields[i]
		member, nilPointerError := value.FieldByIndexErr(field.index)
		if nilPointerError != nil || field.shouldOmit(member) {
			continue
		}
		property, failure := c.toJS(member, depth)
		if failure != nil {
			return nil, failure.withParentPath("." + field.name)
		}
		if field.quoted && !goja.IsNull(property) {
			property = c.VM.ToValue(property.String())
		}
		ecma.Define(object, field.name, property)
	}
	return object, nil
}
