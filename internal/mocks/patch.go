package mocks

import (
	"fmt"
	"slices"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/ecma"
)

// Patch replaces the exports of the loaded module target with the properties of exports, for all importers, until undo
// is called. If one export cannot be replaced, none is. It must be called inside the VM.
func (r *Registry) Patch(target Target, exports *goja.Object) (undo func(), err error) {
	entry := r.loader.Registry().Lookup(target.URL)
	if entry == nil {
		entry = r.loader.Registry().Lookup(target.RequireURL)
	}
	if entry == nil {
		return nil, fmt.Errorf("cannot patch %s: it has not been loaded", target.Specifier)
	}
	var undoStack []func()
	undo = func() {
		for _, undoStep := range slices.Backward(undoStack) {
			undoStep()
		}
		undoStack = nil
	}
	var commonJSExports *goja.Object
	if entry.Module() == nil {
		commonJSExports, _ = r.loader.Require(actualScheme+entry.URL, "").(*goja.Object)
	}
	for _, name := range exports.Keys() {
		value := exports.Get(name)
		previousDepth := len(undoStack)
		for _, record := range entry.Records() {
			if binding := record.Binding(name); binding != nil {
				undoStack = append(undoStack, binding.Rebind(func(func() goja.Value) goja.Value { return value }))
			}
		}
		restore := r.patchProperty(commonJSExports, name, value)
		if restore != nil {
			undoStack = append(undoStack, restore)
		}
		if len(undoStack) == previousDepth {
			undo()
			return nil, fmt.Errorf("cannot patch %s: it has no export named '%s' that can be replaced", target.Specifier, name)
		}
	}
	return undo, nil
}

// patchProperty sets an existing property of a module.exports object, for the callers of require that read it on each use.
// It returns nil if object is nil, or if the property is missing or cannot be redefined.
func (r *Registry) patchProperty(object *goja.Object, name string, value goja.Value) (restore func()) {
	if object == nil {
		return nil
	}
	original := r.realm.Host().GetOwnDescriptorByName(object, name)
	if original.Empty() {
		return nil
	}
	isDefined := ecma.DefineOwnProperty(object, name, goja.PropertyDescriptor{Value: value})
	if !isDefined {
		return nil
	}
	return func() { ecma.DefineOwnProperty(object, name, original) }
}
