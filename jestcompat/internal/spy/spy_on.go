package spy

import (
	"fmt"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/jestcompat/internal/dialect"
	"github.com/cloche/cloche/jestcompat/internal/jsvalue"
)

// patch is a change to a property, which can be undone once.
type patch struct {
	target  jsvalue.Property
	restore func()
	// handle is the result of replaceProperty, or nil for a spy.
	handle *goja.Object
}

func (p *patch) undo() {
	if restore := p.restore; restore != nil {
		p.restore = nil
		restore()
	}
}

func (r *Registry) newPatch(target jsvalue.Property, restore func()) *patch {
	p := &patch{target: target, restore: restore}
	r.patches = append(r.patches, p)
	return p
}

// selectAccessor returns the address of the getter or setter of descriptor. kind is "get" or "set".
func selectAccessor(descriptor *jsvalue.Descriptor, kind string) *goja.Value {
	if kind == "set" {
		return &descriptor.Set
	}
	return &descriptor.Get
}

// spyOnAccessor replaces the getter or the setter of target with a mock. Restoring it keeps a spy on the other one in place.
func (r *Registry) spyOnAccessor(target jsvalue.Property, descriptor jsvalue.Descriptor, kind string, create func(*patch) *mock) goja.Value {
	original := *selectAccessor(&descriptor, kind)
	wasData := descriptor.Value != nil
	restoreWhole := target.SaveDescriptor()
	_, owned := target.GetOwnDescriptor()
	m := create(r.newPatch(target, func() {
		current, ok := target.GetOwnDescriptor()
		if !owned || wasData || !ok || current.Value != nil {
			restoreWhole()
			return
		}
		*selectAccessor(&current, kind) = original
		target.Define(current)
	}))
	*selectAccessor(&descriptor, kind) = m.function
	descriptor.Value = nil
	target.Define(descriptor)
	return m.function
}

// asAccessor adds a getter to the descriptor of a module export or a global data property, because under Jest and Vitest
// the exports of a module and many globals are accessors.
func (r *Registry) asAccessor(target jsvalue.Property, descriptor jsvalue.Descriptor) jsvalue.Descriptor {
	if descriptor.Value != nil && (target.Object == r.vm.GlobalObject() || ecma.ClassTag(target.Object) == "Module") {
		descriptor.Get = r.vm.NewFunction("", 0, newConstantFunction(descriptor.Value))
	}
	return descriptor
}

func (r *Registry) parseJestTarget(method string, call goja.FunctionCall) jsvalue.Property {
	object, ok := call.Argument(0).(*goja.Object)
	if !ok {
		r.throwError("Error", "Cannot use %s on a primitive value; %s given", method, getTypeName(call.Argument(0)))
	}
	if ecma.IsNullish(call.Argument(1)) {
		r.throwError("Error", "No property name supplied")
	}
	return jsvalue.NewProperty(r.vm, object, call.Argument(1))
}

func (r *Registry) requireConfigurable(target jsvalue.Property) jsvalue.Descriptor {
	descriptor, owner := target.FindDescriptor()
	if owner == nil {
		r.throwError("Error", "Property `%s` does not exist in the provided object", target)
	}
	if !descriptor.Configurable {
		r.throwError("Error", "Property `%s` is not declared configurable", target)
	}
	return descriptor
}

// restoreByAssignment returns a function that undoes an assignment to target: it assigns original, or deletes the own
// property if the original was inherited.
func restoreByAssignment(target jsvalue.Property, original goja.Value) func() {
	if _, owned := target.GetOwnDescriptor(); owned {
		return func() { target.Set(original) }
	}
	return target.Delete
}

func (r *Registry) jestSpyOn(call goja.FunctionCall) goja.Value {
	target := r.parseJestTarget("spyOn", call)
	if kind := call.Argument(2); kind.ToBoolean() {
		return r.jestSpyOnAccessor(target, kind.String())
	}
	original := target.Get()
	switch {
	case !original.ToBoolean():
		r.throwError("Error", "Property `%s` does not exist in the provided object", target)
	case IsMock(original):
		return original
	case !ecma.IsCallable(original):
		advice := ""
		if getTypeName(original) != "object" {
			advice = fmt.Sprintf(" If you are trying to mock a property, use `jest.replaceProperty(object, '%s', value)` instead.", target)
		}
		r.throwError("TypeError", "Cannot spy on the `%s` property because it is not a function; %s given instead.%s", target, getTypeName(original), advice)
	}
	m := r.newMock(mockOptions{initial: original})
	if descriptor, _ := target.FindDescriptor(); descriptor.Get != nil {
		restore := target.SaveDescriptor()
		descriptor.Get = r.vm.ToValue(newConstantFunction(m.function))
		target.Define(descriptor)
		m.patch = r.newPatch(target, restore)
	} else {
		restore := restoreByAssignment(target, original)
		target.Set(m.function)
		m.patch = r.newPatch(target, restore)
	}
	return target.Get()
}

func (r *Registry) jestSpyOnAccessor(target jsvalue.Property, kind string) goja.Value {
	descriptor := r.asAccessor(target, r.requireConfigurable(target))
	original := *selectAccessor(&descriptor, kind)
	if original == nil || kind != "get" && kind != "set" {
		r.throwError("Error", "Property `%s` does not have access type %s", target, kind)
	}
	if IsMock(original) {
		return original
	}
	return r.spyOnAccessor(target, descriptor, kind, func(p *patch) *mock { return r.newMock(mockOptions{initial: original, patch: p}) })
}

func (r *Registry) replaceProperty(call goja.FunctionCall) goja.Value {
	target := r.parseJestTarget("replaceProperty", call)
	value := call.Argument(2)
	descriptor := r.requireConfigurable(target)
	const accessor = "Cannot replace the `%[1]s` property because it has a %[2]ster. Use `jest.spyOn(object, '%[1]s', '%[2]s').mockReturnValue(value)` instead."
	switch {
	case descriptor.Get != nil:
		r.throwError("Error", accessor, target, "get")
	case descriptor.Set != nil:
		r.throwError("Error", accessor, target, "set")
	case ecma.IsCallable(descriptor.Value):
		r.throwError("TypeError", "Cannot replace the `%[1]s` property because it is a function. Use `jest.spyOn(object, '%[1]s')` instead.", target)
	}
	for _, p := range r.patches {
		if p.handle != nil && p.restore != nil && p.target.Object == target.Object && p.target.Key.SameAs(target.Key) {
			target.Set(value)
			return p.handle
		}
	}
	restore := restoreByAssignment(target, descriptor.Value)
	target.Set(value)
	p := r.newPatch(target, restore)
	p.handle = r.vm.NewObject()
	r.vm.DefineMethod(p.handle, "replaceValue", 1, func(call goja.FunctionCall) goja.Value {
		target.Set(call.Argument(0))
		return p.handle
	})
	r.vm.DefineMethod(p.handle, "restore", 0, func(goja.FunctionCall) goja.Value {
		p.undo()
		return goja.Undefined()
	})
	return p.handle
}

func (r *Registry) vitestSpyOn(call goja.FunctionCall) goja.Value {
	if ecma.IsNullish(call.Argument(0)) {
		r.throwError("Error", "The vi.spyOn() function could not find an object to spy upon. The first argument must be defined.")
	}
	object, ok := call.Argument(0).(*goja.Object)
	if !ok {
		r.throwError("Error", "Vitest cannot spy on a primitive value.")
	}
	target := jsvalue.NewProperty(r.vm, object, call.Argument(1))
	descriptor, owner := target.FindDescriptor()
	if owner == nil {
		if !target.Exists() {
			r.throwError("Error", "The property \"%s\" is not defined on the %s.", target, getTypeName(object))
		}
		descriptor = jsvalue.Descriptor{Value: target.Get(), Writable: true, Configurable: true}
	}
	if kind := call.Argument(2); kind.ToBoolean() {
		descriptor = r.asAccessor(target, descriptor)
		original := *selectAccessor(&descriptor, kind.String())
		if original != nil && IsMock(original) {
			return r.reuseSpy(original)
		}
		return r.spyOnAccessor(target, descriptor, kind.String(), func(p *patch) *mock { return r.newVitestSpy(original, p) })
	}
	original := target.Get()
	switch {
	case IsMock(original):
		return r.reuseSpy(original)
	case goja.IsUndefined(original) && r.dialect.Has(dialect.SpyOnUndefinedProperty):
		original = nil
	case !ecma.IsCallable(original):
		r.throwError("Error", "vi.spyOn() can only spy on a function. Received %s.", getTypeName(original))
	}
	p := &patch{target: target, restore: target.SaveDescriptor()}
	m := r.newVitestSpy(original, p)
	if descriptor.Get != nil {
		descriptor.Get = r.vm.ToValue(newConstantFunction(m.function))
	} else {
		descriptor.Value = m.function
	}
	target.Define(descriptor)
	r.patches = append(r.patches, p)
	return m.function
}

// reuseSpy implements vi.spyOn for a function that is already a mock. Before Vitest 4 it clears the history.
func (r *Registry) reuseSpy(function goja.Value) goja.Value {
	if m := r.findMock(function); m != nil && !r.hasConstructibleMocks() {
		m.clearHistory()
	}
	return function
}

func (r *Registry) newVitestSpy(original goja.Value, p *patch) *mock {
	return r.newMock(mockOptions{name: ecma.FunctionName(original), template: original, original: original, patch: p})
}

// getTypeName is like the typeof operator, but returns "null" for null.
func getTypeName(value goja.Value) string {
	if goja.IsNull(value) {
		return "null"
	}
	return ecma.TypeOf(value)
}
