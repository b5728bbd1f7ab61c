// Package convert copies values between Go and JavaScript.
//
// Data has the structure that encoding/json gives it, but is not serialized, so bytes, times, big integers,
// NaN and functions are preserved. A copy shares no memory with its original: one Go value can serve many
// realms, and the arguments of a Go function can be used on any goroutine.
//
// type_info.go selects a strategy for each Go type, and to_javascript.go and to_go.go apply it.
package convert

import (
	"errors"
	"reflect"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/internal/engine"
)

// maxDepth limits the nesting of a value, which also detects a cycle.
const maxDepth = 1000

var errTooDeep = errors.New("the value is circular, or is nested more than 1,000 levels deep")

// Converter converts values for one VM. Its methods must be called inside that VM,
// and throw a TypeError for a value that cannot be converted.
type Converter struct {
	VM *engine.VM
	// WrapGoFunction returns a JavaScript function that calls function.
	WrapGoFunction func(function reflect.Value) goja.Value
	// WrapJSFunction returns a Go function of type typ that calls function. If it is nil, ToGo rejects
	// every value that would refer to the VM, so that any goroutine may use the result.
	WrapJSFunction func(function goja.Value, typ reflect.Type) (reflect.Value, error)
}

// Marshaler is implemented by a Go value that creates its own JavaScript counterpart.
type Marshaler interface {
	MarshalJS(vm *engine.VM) goja.Value
}

// ToJS returns a JavaScript copy of value.
func (c *Converter) ToJS(value reflect.Value) goja.Value {
	converted, failure := c.toJS(value, 0)
	if failure != nil {
		panic(c.VM.NewTypeError("%s", "Cannot pass a Go value to JavaScript"+failure.String()))
	}
	return converted
}

// ToGo returns a copy of value as the Go type typ. describe returns the name of the value for an error message.
func (c *Converter) ToGo(value goja.Value, typ reflect.Type, describe func() string) reflect.Value {
	target := reflect.New(typ).Elem()
	failure := c.toGo(value, target, 0)
	if failure != nil {
		panic(c.VM.NewTypeError("%s", "Cannot pass "+describe()+" to Go"+failure.String()))
	}
	return target
}

// SetPrimitive sets target to value if that is a string, number or boolean that matches
// its type, and reports whether it did. It does not use the VM.
func SetPrimitive(target reflect.Value, value goja.Value) bool {
	if ecma.KindOf(value) != ecma.KindPrimitive || getTypeInfo(target.Type()).toGo != byKind {
		return false
	}
	return fillPrimitive(value, target) == nil
}

// conversionError describes why a part of a value cannot be converted.
type conversionError struct {
	err error
	// path locates the part, such as ".items[2].cents".
	path string
}

// newConversionError returns nil if err is nil.
func newConversionError(err error) *conversionError {
	if err == nil {
		return nil
	}
	return &conversionError{err: err}
}

// withParentPath prepends segment to the error's path, except for errTooDeep, whose path would have maxDepth segments.
func (e *conversionError) withParentPath(segment string) *conversionError {
	if !errors.Is(e.err, errTooDeep) {
		e.path = segment + e.path
	}
	return e
}

func (e *conversionError) String() string {
	if e.path == "" {
		return ": " + e.err.Error()
	}
	return ": at " + e.path + ", " + e.err.Error()
}
