package private

import (
	"fmt"
	"reflect"
	"strings"
	"unsafe"
)

// feature is a group of fields that are usable only together.
type feature struct {
	name string
	// err is the reason why the feature is disabled, or nil.
	err error
}

// disable records the first error that is not nil.
func (f *feature) disable(err error) {
	if f.err == nil {
		f.err = err
	}
}

// declaration is a row of the table in fields.go.
type declaration struct {
	feature                             *feature
	structName, name, typeName, purpose string
	// index is the position in declarations.
	index int

	// resolve sets these.
	structType, fieldType reflect.Type
	offset                uintptr
}

var declarations []*declaration

// field is a declaration whose memory can be accessed as a T.
type field[T any] struct{ declaration }

func declare[T any](feature *feature, structName, name, typeName, purpose string) *field[T] {
	f := &field[T]{declaration{feature: feature, structName: structName, name: name, typeName: typeName, purpose: purpose, index: len(declarations)}}
	declarations = append(declarations, &f.declaration)
	return f
}

// in returns the address of the field in the struct at base.
func (f *field[T]) in(base unsafe.Pointer) *T { return (*T)(unsafe.Add(base, f.offset)) }

// resolve finds the field's offset, and adds the struct that the field points to, or is a slice of, to structs.
func (d *declaration) resolve(structs map[string]reflect.Type) error {
	d.structType = nil
	structType := structs[d.structName]
	if structType == nil {
		return fmt.Errorf("struct %s was not found", d.structName)
	}
	for name := range strings.SplitSeq(d.name, "|") {
		found, offset, ok := findField(structType, name)
		if !ok || found.String() != d.typeName {
			continue
		}
		d.structType = structType
		d.fieldType = found
		d.offset = offset
		if kind := found.Kind(); kind == reflect.Pointer || kind == reflect.Slice {
			structs[found.Elem().Name()] = found.Elem()
		}
		return nil
	}
	return fmt.Errorf("struct %s has no field %s of type %s", d.structName, d.name, d.typeName)
}

// findField returns the type and offset of a field of structType or of a struct that it embeds by value.
func findField(structType reflect.Type, name string) (fieldType reflect.Type, offset uintptr, ok bool) {
	found, ok := structType.FieldByName(name)
	if !ok {
		return nil, 0, false
	}
	for _, index := range found.Index {
		if structType.Kind() != reflect.Struct {
			return nil, 0, false
		}
		step := structType.Field(index)
		offset += step.Offset
		structType = step.Type
	}
	return found.Type, offset, true
}

// visitEmbedded calls visit for structType, which is at offset, and for every struct that it embeds by value.
func visitEmbedded(structType reflect.Type, offset uintptr, visit func(structType reflect.Type, offset uintptr)) {
	visit(structType, offset)
	for embedded := range structType.Fields() {
		if embedded.Anonymous && embedded.Type.Kind() == reflect.Struct {
			visitEmbedded(embedded.Type, offset+embedded.Offset, visit)
		}
	}
}

// opaqueSlice is the header of a slice whose element type is unexported. Only its length, capacity and address are valid.
type opaqueSlice = []struct{}
