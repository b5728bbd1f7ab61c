package convert

import (
	"cmp"
	"encoding"
	"encoding/json"
	"math/big"
	"reflect"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/dop251/goja"
)

// strategy is how the values of a type are converted in one direction.
type strategy uint8

const (
	// byKind converts according to the type's reflect.Kind.
	byKind strategy = iota
	// byGoja is for goja's own types and function signatures, which need no conversion.
	byGoja
	// byJSON is for types that implement JSON or text marshaling.
	byJSON
	asMarshaler
	asError
	asBytes
	asDate
	asBigInt
)

// typeInfo holds the strategies for a type, and its fields if it is a struct.
type typeInfo struct {
	toJS, toGo strategy
	fields     []field
}

// field is a field of a struct, or of a struct that it embeds.
type field struct {
	name                        string
	index                       []int
	omitEmpty, omitZero, quoted bool
}

// typeInfos caches the *typeInfo of each reflect.Type.
var typeInfos sync.Map

func getTypeInfo(typ reflect.Type) *typeInfo {
	cached, ok := typeInfos.Load(typ)
	if !ok {
		cached, _ = typeInfos.LoadOrStore(typ, newTypeInfo(typ))
	}
	return cached.(*typeInfo)
}

func newTypeInfo(typ reflect.Type) *typeInfo {
	newSymmetric := func(f strategy) *typeInfo { return &typeInfo{toJS: f, toGo: f} }
	switch {
	case isGojaType(typ):
		return newSymmetric(byGoja)
	case typ == reflect.TypeFor[error]():
		return newSymmetric(asError)
	case typ == reflect.TypeFor[time.Time]():
		return newSymmetric(asDate)
	case typ == reflect.TypeFor[big.Int]():
		return newSymmetric(asBigInt)
	case typ == reflect.TypeFor[json.Number]():
		return newSymmetric(byJSON)
	}
	info := &typeInfo{}
	pointer := reflect.PointerTo(typ)
	if typ.Kind() == reflect.Slice && typ.Elem() == reflect.TypeFor[byte]() {
		info = newSymmetric(asBytes)
	} else if typ.Kind() == reflect.Struct {
		info.fields = listFields(typ)
	}
	switch {
	case implements[Marshaler](typ):
		info.toJS = asMarshaler
	case implements[json.Marshaler](pointer), implements[encoding.TextMarshaler](pointer):
		info.toJS = byJSON
	case implements[error](typ):
		info.toJS = asError
	}
	if implements[json.Unmarshaler](pointer) || implements[encoding.TextUnmarshaler](pointer) {
		info.toGo = byJSON
	}
	return info
}

func implements[I any](typ reflect.Type) bool { return typ.Implements(reflect.TypeFor[I]()) }

func isGojaType(typ reflect.Type) bool {
	switch {
	case typ.Kind() == reflect.Pointer:
		typ = typ.Elem()
	case typ.Kind() == reflect.Func && typ.NumIn() > 0:
		if first := typ.In(0); first == reflect.TypeFor[goja.FunctionCall]() || first == reflect.TypeFor[goja.ConstructorCall]() {
			return true
		}
	}
	return typ.PkgPath() == reflect.TypeFor[goja.Object]().PkgPath()
}

// listFields returns the fields of a struct in order, under their JSON names. Of
// several with one name, the least deeply embedded is used.
func listFields(typ reflect.Type) []field {
	all := appendFields(nil, nil, []reflect.Type{typ})
	return slices.DeleteFunc(slices.Clone(all), func(f field) bool {
		return slices.ContainsFunc(all, func(other field) bool { return other.name == f.name && len(other.index) < len(f.index) })
	})
}

// appendFields appends the fields of the last type in structs, each of which embeds the next. index is the path to that last struct.
func appendFields(fields []field, index []int, structs []reflect.Type) []field {
	for declared := range structs[len(structs)-1].Fields() {
		tag := declared.Tag.Get("json")
		fieldIndex := slices.Concat(index, declared.Index)
		inner := declared.Type
		if inner.Kind() == reflect.Pointer {
			inner = inner.Elem()
		}
		options := strings.Split(tag, ",")
		hasOption := func(option string) bool { return slices.Contains(options[1:], option) }
		switch name := options[0]; {
		case tag == "-":
		case declared.Anonymous && name == "" && inner.Kind() == reflect.Struct:
			if !slices.Contains(structs, inner) {
				fields = appendFields(fields, fieldIndex, append(structs, inner))
			}
		case declared.IsExported():
			fields = append(fields, field{
				name: cmp.Or(name, declared.Name), index: fieldIndex,
				omitEmpty: hasOption("omitempty"), omitZero: hasOption("omitzero"), quoted: hasOption("string") && isScalar(inner),
			})
		}
	}
	return fields
}

// isScalar reports whether a type is a boolean or a real number.
func isScalar(typ reflect.Type) bool {
	return reflect.Bool <= typ.Kind() && typ.Kind() <= reflect.Float64
}

// shouldOmit reports whether the field's omitzero or omitempty option excludes value.
func (f *field) shouldOmit(value reflect.Value) bool {
	if f.omitZero {
		if value.IsZero() {
			return true
		}
		if custom, ok := reflect.TypeAssert[interface{ IsZero() bool }](value); ok && custom.IsZero() {
			return true
		}
	}
	switch value.Kind() {
	case reflect.Array, reflect.Map, reflect.Slice:
		return f.omitEmpty && value.Len() == 0
	case reflect.Struct:
		return false
	default:
		return f.omitEmpty && value.IsZero()
	}
}
