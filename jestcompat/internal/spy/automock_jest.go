package spy

import (
	"strings"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/jestcompat/internal/jsvalue"
)

// jestAutomocker implements Jest's automocking: functions become mocks that return undefined, arrays become empty,
// primitives and collections are kept, and objects of other built-in classes are omitted.
type jestAutomocker struct {
	*Registry
	copies map[*goja.Object]*goja.Object
}

func (r *Registry) automockAsJest(value goja.Value) goja.Value {
	automocker := jestAutomocker{r, map[*goja.Object]*goja.Object{}}
	if copied := automocker.copyValue(value, 0); copied != nil {
		return copied
	}
	return goja.Undefined()
}

// copyValue returns the automocked copy of value, or nil if value is omitted.
func (a jestAutomocker) copyValue(value goja.Value, depth int) goja.Value {
	object, ok := value.(*goja.Object)
	if !ok {
		return value
	}
	if copied := a.copies[object]; copied != nil {
		return copied
	}
	a.checkDepth(depth)
	var copied *goja.Object
	var m *mock
	switch tag := ecma.ClassTag(object); {
	case ecma.IsCallable(object):
		m = a.newFunctionMock(object)
		copied = m.function
	case tag == "Array":
		a.copies[object] = a.vm.NewArray()
		return a.copies[object]
	case tag == "Object", tag == "Module":
		copied = a.vm.NewObject()
	case tag == "RegExp":
		copied = a.vm.Construct(a.vm.Intrinsic("RegExp"))
	case tag == "Map", tag == "WeakMap", tag == "Set", ecma.KindOf(object) == ecma.KindBoxed:
		return object
	default:
		return nil
	}
	a.copies[object] = copied
	module := isModule(object)
	for member, descriptor := range a.iterateMembers(object) {
		if !goja.IsString(member.Key) || descriptor.Get != nil && !module {
			continue
		}
		if value := a.copyValue(member.Get(), depth+1); value != nil {
			member.WithObject(copied).TrySet(value)
		}
	}
	if m != nil {
		a.finishClass(m)
	}
	return copied
}

func (a jestAutomocker) newFunctionMock(function *goja.Object) *mock {
	name := ecma.FunctionName(function)
	for strings.HasPrefix(name, "bound ") {
		name = strings.TrimPrefix(name, "bound ")
	}
	m := a.newMock(mockOptions{name: name})
	if source := a.mocks[function]; source != nil {
		m.defaultAction = source.defaultAction
	}
	return m
}

// finishClass arranges for each instance of class to have its own mock of each method, which calls the prototype's mock.
func (a jestAutomocker) finishClass(class *mock) {
	prototype, ok := class.function.Get("prototype").(*goja.Object)
	if !ok {
		return
	}
	jsvalue.NewNamedProperty(a.vm, prototype, "constructor").TrySet(class.function)
	var methods []string
	for _, name := range prototype.Keys() {
		if name != "constructor" && ecma.IsCallable(prototype.Get(name)) {
			methods = append(methods, name)
		}
	}
	if len(methods) == 0 {
		return
	}
	registry := a.Registry
	class.initInstance = func(instance *goja.Object) {
		for _, name := range methods {
			inherited := ecma.Get(instance, name)
			ecma.Must(instance.Set(name, registry.newMock(mockOptions{name: ecma.FunctionName(inherited), original: inherited}).function))
		}
	}
}
