package spy

import (
	"cmp"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/jestcompat/internal/dialect"
	"github.com/cloche/cloche/jestcompat/internal/jsvalue"
)

// mockMethod implements a method of a mock function. A nil result means that the method returns the mock.
type mockMethod func(m *mock, call goja.FunctionCall) goja.Value

// newPrototype creates the prototype of all mocks, which inherits from Function.prototype.
func (r *Registry) newPrototype() *goja.Object {
	vm := r.vm
	prototype := vm.CreateObject(vm.Intrinsic("Object").Prototype())
	ecma.DefineHidden(prototype, "_isMockFunction", vm.ToValue(true))
	// One function is both getter and setter, because creating functions dominates the cost of a realm.
	defineAccessor := func(target jsvalue.Property, get func(*mock) goja.Value) {
		function := vm.ToValue(func(call goja.FunctionCall) goja.Value {
			if len(call.Arguments) > 0 {
				target.WithObject(call.This.ToObject(vm.Runtime)).Define(jsvalue.NewDataDescriptor(call.Arguments[0]))
			} else if m := r.findMock(call.This); m != nil {
				return get(m)
			}
			return goja.Undefined()
		})
		target.Define(jsvalue.Descriptor{Get: function, Set: function, Configurable: true})
	}
	defineAccessor(jsvalue.NewNamedProperty(vm, prototype, "mock"), (*mock).readHistory)
	r.forEachMethod(func(name string, run mockMethod) {
		bind := func(m *mock) goja.Value { return m.bindMethod(name, run) }
		defineAccessor(jsvalue.NewNamedProperty(vm, prototype, name), bind)
		if dispose := r.disposeSymbol(); name == "mockRestore" && dispose != nil {
			defineAccessor(jsvalue.NewProperty(vm, prototype, dispose), bind)
		}
	})
	return prototype
}

func (r *Registry) disposeSymbol() goja.Value {
	return r.vm.Intrinsic("Symbol").Get("dispose")
}

// bindMethod returns run bound to m, so that it works without a receiver, as in afterEach(spy.mockRestore). Repeated calls
// return the same function.
func (m *mock) bindMethod(name string, run mockMethod) goja.Value {
	function, ok := m.bound[name]
	if !ok {
		// Hooks treat a declared parameter as a done callback, so length must be 0.
		function = m.vm.NewFunction(name, 0, func(call goja.FunctionCall) goja.Value {
			if result := run(m, call); result != nil {
				return result
			}
			return m.function
		})
		if m.bound == nil {
			m.bound = map[string]goja.Value{}
		}
		m.bound[name] = function
	}
	return function
}

// forEachMethod calls add for each method that mocks have in the registry's dialect.
func (r *Registry) forEachMethod(add func(name string, run mockMethod)) {
	// addImplementationSetter adds the method name, which sets the default action, and its Once variant, which queues an action.
	addImplementationSetter := func(name string, create func(argument goja.Value) *action) {
		add(name, func(m *mock, call goja.FunctionCall) goja.Value {
			m.setImplementation(create(call.Argument(0)))
			return nil
		})
		add(name+"Once", func(m *mock, call goja.FunctionCall) goja.Value {
			m.onceQueue = append(m.onceQueue, create(call.Argument(0)))
			m.syncPrototype()
			return nil
		})
	}
	addShorthand := func(name string, create func(value goja.Value) ecma.Native) {
		addImplementationSetter(name, func(value goja.Value) *action { return &action{native: create(value), shorthand: name} })
	}
	addImplementationSetter("mockImplementation", newFunctionAction)
	addShorthand("mockReturnValue", newConstantFunction)
	addShorthand("mockResolvedValue", r.newResolver)
	addShorthand("mockRejectedValue", r.newRejecter)
	add("mockReturnThis", func(m *mock, _ goja.FunctionCall) goja.Value {
		m.setImplementation(&action{native: func(call goja.FunctionCall) goja.Value { return call.This }})
		return nil
	})
	add("getMockImplementation", func(m *mock, _ goja.FunctionCall) goja.Value { return m.getImplementation().toValue(r.vm) })
	add("withImplementation", (*mock).withImplementation)
	add("getMockName", func(m *mock, _ goja.FunctionCall) goja.Value { return r.vm.ToValue(m.displayName) })
	add("mockName", func(m *mock, call goja.FunctionCall) goja.Value {
		if name := call.Argument(0); name.ToBoolean() {
			m.displayName = name.String()
		}
		return nil
	})
	add("mockClear", func(m *mock, _ goja.FunctionCall) goja.Value {
		m.clearHistory()
		return nil
	})
	add("mockReset", func(m *mock, _ goja.FunctionCall) goja.Value {
		m.reset()
		return nil
	})
	add("mockRestore", func(m *mock, _ goja.FunctionCall) goja.Value {
		m.restore()
		if r.dialect.Has(dialect.MockRestoreReturnsMock) {
			return nil
		}
		return goja.Undefined()
	})
	if r.dialect.IsJest() && r.dialect.Has(dialect.ConditionalMocks) {
		add("whenCalledWith", (*mock).whenCalledWith)
	}
	if r.dialect.Has(dialect.MockThrow) {
		addImplementationSetter("mockThrow", func(value goja.Value) *action { return &action{native: newThrower(value)} })
	}
}

func (m *mock) setImplementation(defaultAction *action) {
	m.defaultAction = defaultAction
	m.syncPrototype()
}

func (m *mock) getImplementation() *action {
	if !m.dialect.Has(dialect.MockImplementationIncludesOnce) {
		return m.defaultAction
	}
	return m.peekAction()
}

func newConstantFunction(value goja.Value) ecma.Native {
	return func(goja.FunctionCall) goja.Value { return value }
}

func newThrower(value goja.Value) ecma.Native {
	return func(goja.FunctionCall) goja.Value { panic(value) }
}

func (r *Registry) newResolver(value goja.Value) ecma.Native {
	return func(goja.FunctionCall) goja.Value { return r.vm.Invoke(r.promiseClass(), "resolve", value) }
}

func (r *Registry) newRejecter(reason goja.Value) ecma.Native {
	return func(goja.FunctionCall) goja.Value { return r.vm.Invoke(r.promiseClass(), "reject", reason) }
}

// promiseClass is the global Promise, which libraries such as zone.js replace.
func (r *Registry) promiseClass() goja.Value {
	return cmp.Or[goja.Value](r.vm.GlobalObject().Get("Promise"), r.vm.Intrinsic("Promise"))
}

func (m *mock) withImplementation(call goja.FunctionCall) goja.Value {
	previous := m.behavior
	restoreBehavior := func(goja.FunctionCall) goja.Value {
		m.behavior = previous
		m.syncPrototype()
		if m.dialect.IsJest() {
			return goja.Undefined()
		}
		return m.function
	}
	m.behavior = behavior{}
	m.setImplementation(newFunctionAction(call.Argument(0)))
	result := m.vm.Call(call.Argument(1), nil)
	if ecma.IsThenable(result) {
		return m.vm.Invoke(result, "then", m.vm.ToValue(restoreBehavior))
	}
	return restoreBehavior(goja.FunctionCall{})
}
