package sandbox

import (
	"context"
	"reflect"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/internal/records"
	"github.com/cloche/cloche/vmmodules"
)

// Module is a module that has been evaluated in a realm.
type Module struct {
	realm  *Realm
	record *records.Module
}

// Record returns the module's record.
func (m *Module) Record() *vmmodules.Module { return (*vmmodules.Module)(m.record) }

// Get returns the current value of the export called name, without converting it. The function [Get] returns a Go value.
func (m *Module) Get(name string) (value goja.Value, err error) {
	err = m.realm.lifecycle.runOperation(context.Background(), func() (err error) {
		value, err = m.record.Export(name)
		return err
	})
	return value, err
}

// Call calls the exported function called name with copies of arguments, awaits its result,
// and returns that without converting it. The function [Call] returns a Go value.
func (m *Module) Call(ctx context.Context, name string, arguments ...any) (goja.Value, error) {
	function, err := m.Get(name)
	if err != nil {
		return nil, err
	}
	values := make([]reflect.Value, len(arguments))
	for i, argument := range arguments {
		values[i] = reflect.ValueOf(argument)
	}
	return m.realm.Await(ctx, func() goja.Value {
		if !ecma.IsCallable(function) {
			panic(m.realm.host.NewTypeError("The export '%s' of %s is not a function", name, m.record.Identifier()))
		}
		return m.realm.bridge.callJSFunction(function, values)
	})
}

// Get returns a copy of the export called name as a T, or an error that names the part of it that does not match T.
//
// T may be or contain a function type, such as func(context.Context, Order) (Quote, error).
// Calling such a function is like [Call]. The context and either result may be omitted.
// Without the error result, a failure is a panic, or an exception inside a call from JavaScript.
func Get[T any](ctx context.Context, module *Module, name string) (result T, err error) {
	value, err := module.Get(name)
	if err != nil {
		return result, err
	}
	err = module.realm.bridge.copyToGo(ctx, reflect.ValueOf(&result).Elem(), value, func() string { return "the export '" + name + "'" })
	return result, err
}

// Call calls the exported function called name with copies of arguments, awaits its result, and returns a copy of that as a T.
func Call[T any](ctx context.Context, module *Module, name string, arguments ...any) (result T, err error) {
	value, err := module.Call(ctx, name, arguments...)
	if err != nil {
		return result, err
	}
	err = module.realm.bridge.copyToGo(ctx, reflect.ValueOf(&result).Elem(), value, func() string { return "the result of '" + name + "'" })
	return result, err
}
