package spy

import (
	"cmp"
	"slices"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/internal/engine"
	"github.com/cloche/cloche/jestcompat/internal/dialect"
	"github.com/cloche/cloche/jestcompat/internal/jsvalue"
)

// mockOptions are the inputs of newMock. Every field is optional.
type mockOptions struct {
	// name is the function's name.
	name string
	// template provides the mock's length and, in Vitest, its static members.
	template goja.Value
	// initial is the initial implementation. original is called while the mock has no implementation.
	initial, original goja.Value
	// patch is the property replacement that installed the mock.
	patch *patch
	// parent is the prototype's mock method, if this mock is the copy for one instance.
	parent *mock
	// initInstance defines the mock methods of a new instance of an automocked class.
	initInstance func(instance *goja.Object)
}

// behavior holds the implementations that have been configured on a mock.
type behavior struct {
	defaultAction *action
	onceQueue     []*action
	// branches are those of whenCalledWith.
	branches []branch
}

// action is an implementation of a mock: a JavaScript function or a Go function.
type action struct {
	function goja.Value
	native   ecma.Native
	// shorthand is the name of the method that created a native action, such as mockReturnValue. Such an action cannot be
	// called with new.
	shorthand string
}

// mock is the state of one mock function.
type mock struct {
	*Registry
	mockOptions
	behavior
	function    *goja.Object
	displayName string
	history     *goja.Object
	isRecording bool
	bound       map[string]goja.Value
}

// mockFunctionFactory creates the JavaScript function of a mock, which can be called, constructed and extended like any
// other function.
var mockFunctionFactory = engine.NewEmbeddedScript("cloche:mock", `"use strict";
(invoke) => function mockConstructor(...args) { return invoke(mockConstructor, this, new.target, args, ...args); }`)

// sharedState holds the values that all mocks of a realm use. Built-in functions are captured before a test can spy on them.
type sharedState struct {
	prototype, objectPrototype *goja.Object
	invoke, push, then         goja.Value
	lastCall                   goja.Value
}

func (r *Registry) getSharedState() *sharedState {
	if r.shared == nil {
		prototypeOf := func(class string) *goja.Object { return r.vm.Intrinsic(class).Get("prototype").(*goja.Object) }
		r.mocks = map[*goja.Object]*mock{}
		r.shared = &sharedState{
			prototype:       r.newPrototype(),
			objectPrototype: prototypeOf("Object"),
			push:            prototypeOf("Array").Get("push"),
			then:            prototypeOf("Promise").Get("then"),
			invoke: r.vm.ToValue(func(call goja.FunctionCall) goja.Value {
				invocation := call.Arguments
				newTarget, _ := invocation[2].(*goja.Object)
				return r.mocks[invocation[0].(*goja.Object)].invoke(invocation[1], newTarget, invocation[3], slices.Clone(invocation[4:]))
			}),
			lastCall: r.vm.ToValue(func(call goja.FunctionCall) goja.Value { return getLastCall(call.This) }),
		}
	}
	return r.shared
}

func (r *Registry) newMock(options mockOptions) *mock {
	vm := r.vm
	shared := r.getSharedState()
	m := &mock{Registry: r, mockOptions: options, function: vm.Call(mockFunctionFactory.Load(vm), nil, shared.invoke).(*goja.Object)}
	r.mocks[m.function] = m
	r.created = append(r.created, m)
	ecma.Must(m.function.SetPrototype(shared.prototype))
	switch {
	case r.hasConstructibleMocks():
		m.name = cmp.Or(m.name, "Mock")
	case r.dialect.IsVitest():
		m.name = cmp.Or(m.name, "spy")
	}
	if m.name != "" {
		vm.SetFunctionName(m.function, m.name)
	}
	if m.template != nil {
		ecma.Must(m.function.DefineDataProperty("length", ecma.Get(m.template, "length"), goja.FLAG_FALSE, goja.FLAG_TRUE, goja.FLAG_FALSE))
		if r.dialect.IsVitest() {
			m.copyStatics()
		}
	}
	m.displayName = m.defaultDisplayName()
	m.defaultAction = newFunctionAction(m.initial)
	m.syncPrototype()
	return m
}

func (m *mock) defaultDisplayName() string {
	switch {
	case m.dialect.IsJest():
		return "jest.fn()"
	case m.patch != nil, !m.hasConstructibleMocks():
		return m.name
	default:
		return "vi.fn()"
	}
}

// copyStatics copies the static members of the template to the mock. It skips util.promisify.custom, which would bypass the mock.
func (m *mock) copyStatics() {
	end := m.shared.prototype.Prototype()
	for owner, _ := m.template.(*goja.Object); owner != nil && owner != end && owner != m.shared.prototype; owner = owner.Prototype() {
		for member := range jsvalue.IterateOwnProperties(m.vm, owner) {
			if own := member.WithObject(m.function); !own.Exists() && member.String() != "Symbol(nodejs.util.promisify.custom)" {
				if descriptor, ok := member.GetOwnDescriptor(); ok {
					own.Define(descriptor)
				}
			}
		}
	}
}

// newFunctionAction returns the action that calls function, or nil if function is nil or falsy.
func newFunctionAction(function goja.Value) *action {
	if function == nil || !function.ToBoolean() {
		return nil
	}
	return &action{function: function}
}

// peekAction returns the action of the next call without consuming it, or nil.
func (b *behavior) peekAction() *action {
	if len(b.onceQueue) > 0 && b.onceQueue[0] != nil {
		return b.onceQueue[0]
	}
	return b.defaultAction
}

func (b *behavior) takeAction() *action {
	next := b.peekAction()
	if len(b.onceQueue) > 0 {
		b.onceQueue = b.onceQueue[1:]
	}
	return next
}

// chooseAction consumes the action for a call, or returns nil if there is none.
func (m *mock) chooseAction(arguments goja.Value) *action {
	if len(m.onceQueue) == 0 {
		if chosen := m.chooseBranch(arguments); chosen != nil {
			return chosen
		}
	}
	chosen := m.takeAction()
	if chosen == nil && m.parent != nil {
		chosen = m.parent.takeAction()
	}
	if chosen == nil {
		return newFunctionAction(m.original)
	}
	return chosen
}

// invoke handles a call of the mock. newTarget is nil unless it is called with new, and list is arguments as a JavaScript array.
func (m *mock) invoke(this goja.Value, newTarget *goja.Object, list goja.Value, arguments []goja.Value) goja.Value {
	constructs := newTarget != nil && (m.hasConstructibleMocks() || m.original != nil && m.patch == nil && m.peekAction() == nil)
	if constructs {
		this = goja.Undefined()
	}
	record := m.recordCall(this, list)
	result := goja.Undefined()
	thrown := m.vm.Try(func() {
		if constructs {
			result = m.construct(m.chooseAction(list), newTarget, arguments)
			record.recordInstance(result)
			return
		}
		if m.initInstance != nil && m.isInstance(this) {
			m.initInstance(this.(*goja.Object))
		}
		if chosen := m.chooseAction(list); chosen != nil {
			result = chosen.call(m.vm, this, arguments)
		}
	})
	if thrown != nil {
		record.recordThrow(thrown.Value())
		panic(thrown)
	}
	record.recordReturn(result)
	return result
}

func (m *mock) isInstance(value goja.Value) bool {
	return !ecma.IsPrimitive(value) && m.vm.InstanceOf(value, m.function)
}

func (a *action) call(vm *engine.VM, this goja.Value, arguments []goja.Value) goja.Value {
	if a.native != nil {
		return a.native(goja.FunctionCall{This: this, Arguments: arguments})
	}
	return vm.Call(a.function, this, arguments...)
}

// toValue returns the action as a JavaScript function, or undefined if a is nil.
func (a *action) toValue(vm *engine.VM) goja.Value {
	if a == nil {
		return goja.Undefined()
	}
	if a.function == nil {
		a.function = vm.NewFunction("", 0, a.native)
	}
	return a.function
}

func (m *mock) construct(chosen *action, newTarget *goja.Object, arguments []goja.Value) goja.Value {
	m.inheritFrom(chosen)
	var instance *goja.Object
	if chosen == nil || chosen.native != nil {
		if chosen != nil && chosen.shorthand != "" {
			m.throwError("TypeError", "Cannot use `%s` when called with `new`. Use `mockImplementation` with a `class` keyword instead.", chosen.shorthand)
		}
		prototype, _ := newTarget.Get("prototype").(*goja.Object)
		instance = m.vm.CreateObject(prototype)
		if chosen != nil {
			chosen.call(m.vm, instance, arguments)
		}
	} else {
		constructor, ok := goja.AssertConstructor(chosen.function)
		if !ok {
			m.throwError("TypeError", "%s is not a constructor", m.vm.Describe(chosen.function))
		}
		var err error
		instance, err = constructor(newTarget, arguments...)
		ecma.Must(err)
	}
	if m.initInstance != nil {
		m.initInstance(instance)
	}
	return instance
}

// syncPrototype makes the mock's prototype inherit from that of its next implementation, so that instances have the
// methods of that class.
func (m *mock) syncPrototype() {
	switch {
	case m.hasConstructibleMocks():
		m.inheritFrom(cmp.Or(m.peekAction(), newFunctionAction(m.original)))
	case m.dialect.IsVitest():
		m.inheritFrom(newFunctionAction(m.template))
	}
}

func (m *mock) inheritFrom(implementation *action) {
	if m.initInstance != nil {
		return
	}
	parent := m.shared.objectPrototype
	if implementation != nil {
		if prototype, ok := ecma.Get(implementation.function, "prototype").(*goja.Object); ok {
			parent = prototype
		}
	}
	if own, ok := m.function.Get("prototype").(*goja.Object); ok && own != parent && own.Prototype() != parent {
		ecma.Must(own.SetPrototype(parent))
	}
}

func (m *mock) reset() {
	m.clearHistory()
	for _, branch := range m.branches {
		branch.mock.reset()
	}
	m.behavior = behavior{}
	switch {
	case m.dialect.Has(dialect.MockResetDropsInitialImplementation):
		m.defaultAction = &action{native: newConstantFunction(goja.Undefined())}
	case m.dialect.IsVitest():
		m.defaultAction = newFunctionAction(m.initial)
	}
	if !m.dialect.Has(dialect.MocksNamedAfterImplementation) {
		m.displayName = m.defaultDisplayName()
	}
	m.syncPrototype()
}

func (m *mock) restore() {
	m.reset()
	if m.dialect.Has(dialect.MockResetDropsInitialImplementation) {
		m.defaultAction = newFunctionAction(m.initial)
	}
	if m.patch != nil {
		m.patch.undo()
	}
}
