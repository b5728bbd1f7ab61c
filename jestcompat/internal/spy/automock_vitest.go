package spy

import (
	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/jestcompat/internal/dialect"
	"github.com/cloche/cloche/jestcompat/internal/jsvalue"
)

// vitestAutomocker implements Vitest's automocking: functions become mocks, arrays become empty, and objects of built-in
// classes are kept. With keepImplementations, plain objects are kept too, and their methods are spied on in place.
type vitestAutomocker struct {
	*Registry
	keepImplementations bool
	copies              map[*goja.Object]*goja.Object
}

func (r *Registry) automockAsVitest(value goja.Value, keepImplementations bool) goja.Value {
	return vitestAutomocker{r, keepImplementations, map[*goja.Object]*goja.Object{}}.copyValue(value, 0)
}

func (a vitestAutomocker) copyValue(value goja.Value, depth int) goja.Value {
	object, ok := value.(*goja.Object)
	if !ok || IsMock(object) {
		return value
	}
	if copied := a.copies[object]; copied != nil {
		return copied
	}
	a.checkDepth(depth)
	if ecma.IsCallable(object) {
		return a.copyFunction(object, depth)
	}
	switch tag := ecma.ClassTag(object); {
	case tag == "Array":
		return a.copyArray(object, depth)
	case tag == "Object" && a.keepImplementations:
		return a.copyMembers(object, object, depth)
	case tag == "Object", tag == "Module":
		return a.copyMembers(a.vm.NewObject(), object, depth)
	default:
		return object
	}
}

func (a vitestAutomocker) copyArray(array *goja.Object, depth int) goja.Value {
	copied := a.vm.NewArray()
	a.copies[array] = copied
	if a.keepImplementations {
		for _, element := range a.vm.CollectIterable(array) {
			a.vm.Call(a.shared.push, copied, a.copyValue(element, depth+1))
		}
	}
	return copied
}

func (a vitestAutomocker) copyFunction(function *goja.Object, depth int) goja.Value {
	prototype, _ := function.Get("prototype").(*goja.Object)
	methods := a.listMethods(prototype)
	options := mockOptions{name: ecma.FunctionName(function)}
	if a.keepImplementations {
		options.template = function
		options.original = function
	}
	if len(methods) > 0 {
		// A non-nil initInstance stops newMock from changing the parent of the prototype. The real one is set below.
		options.initInstance = func(*goja.Object) {}
	}
	m := a.newMock(options)
	a.copyMembers(m.function, function, depth)
	if prototype == nil || a.keepImplementations && len(methods) == 0 {
		return m.function
	}
	shared := a.copies[prototype]
	if shared == nil {
		shared = prototype
		if !a.keepImplementations {
			shared = a.vm.NewObject()
		}
		a.copyMembers(shared, prototype, depth)
	}
	ecma.Must(m.function.Set("prototype", shared))
	registry := a.Registry
	m.initInstance = func(instance *goja.Object) {
		for _, method := range methods {
			registry.mockInstanceMethod(method.WithObject(instance), method.WithObject(shared).Get())
		}
	}
	return m.function
}

// listMethods lists the methods that a prototype, which may be nil, declares itself.
func (a vitestAutomocker) listMethods(prototype *goja.Object) (methods []jsvalue.Property) {
	if prototype == nil {
		return nil
	}
	for member := range jsvalue.IterateOwnProperties(a.vm, prototype) {
		if descriptor, _ := member.GetOwnDescriptor(); ecma.IsCallable(descriptor.Value) && member.String() != "constructor" {
			methods = append(methods, member)
		}
	}
	return methods
}

// mockInstanceMethod sets target, a method of an instance, to its own mock of inherited, unless a subclass overrides it.
func (r *Registry) mockInstanceMethod(target jsvalue.Property, inherited goja.Value) {
	parent := r.findMock(inherited)
	if parent == nil || target.Get() != inherited {
		return
	}
	options := mockOptions{name: parent.name, parent: parent, original: parent.original}
	if r.dialect.Has(dialect.InstanceMocksCallPrototypeMock) {
		options.parent = nil
		options.original = inherited
	}
	target.TrySet(r.newMock(options).function)
}

// copyMembers sets the automocked members of source on destination, and returns destination.
func (a vitestAutomocker) copyMembers(destination, source *goja.Object, depth int) *goja.Object {
	a.copies[source] = destination
	module := isModule(source)
	isFunction := ecma.IsCallable(source)
	for member, descriptor := range a.iterateMembers(source) {
		target := member.WithObject(destination)
		switch {
		case isFunction && member.String() == "prototype":
		case descriptor.Get != nil && !module:
			a.copyAccessor(target, descriptor)
		default:
			original := member.Get()
			if copied := a.copyValue(original, depth+1); destination != source || copied != original {
				target.TrySet(copied)
			}
		}
	}
	return destination
}

func (a vitestAutomocker) copyAccessor(target jsvalue.Property, descriptor jsvalue.Descriptor) {
	if a.keepImplementations {
		return
	}
	if a.hasConstructibleMocks() {
		descriptor.Get = a.vm.NewFunction("", 0, newConstantFunction(goja.Undefined()))
		if descriptor.Set != nil {
			descriptor.Set = a.vm.NewFunction("", 1, newConstantFunction(goja.Undefined()))
		}
	}
	a.vm.Catch(func() { target.Define(descriptor) })
}
