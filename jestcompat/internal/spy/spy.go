// Package spy implements the mock functions of Jest and Vitest (fn, spyOn, replaceProperty and automocking), and Vitest's
// stubGlobal and stubEnv. A realm has one [Registry] and one [Stubs].
//
// A mock is a small JavaScript function whose state is in Go. Its methods are accessors on a prototype that all mocks of a
// realm share, and are bound on first read, so a mock costs little more than one function.
package spy

import (
	"slices"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/internal/engine"
	"github.com/cloche/cloche/jestcompat/internal/dialect"
)

// Registry holds the mocks of one realm.
type Registry struct {
	// Equals compares lists of arguments as toEqual does, for whenCalledWith and vi.when.
	Equals func(expected, actual goja.Value) bool
	// Format formats a value for an error message.
	Format func(goja.Value) string

	vm      *engine.VM
	dialect dialect.Dialect
	shared  *sharedState
	mocks   map[*goja.Object]*mock
	// created lists the mocks oldest first, and recording those that have a history.
	created, recording []*mock
	// patches are the property replacements that RestoreAll undoes.
	patches   []*patch
	callCount int
}

// NewRegistry returns an empty registry. It creates no JavaScript object until the first mock is created.
func NewRegistry(vm *engine.VM, dialect dialect.Dialect) *Registry {
	return &Registry{vm: vm, dialect: dialect}
}

// Methods returns the mocking methods of the jest or vi object. A nil result means that the method returns that object.
func (r *Registry) Methods() map[string]ecma.Native {
	newChainableMethod := func(action func()) ecma.Native {
		return func(goja.FunctionCall) goja.Value {
			action()
			return nil
		}
	}
	methods := map[string]ecma.Native{
		"fn":              func(call goja.FunctionCall) goja.Value { return r.NewMockFunction(call.Argument(0)) },
		"isMockFunction":  func(call goja.FunctionCall) goja.Value { return r.vm.ToValue(IsMock(call.Argument(0))) },
		"mocked":          func(call goja.FunctionCall) goja.Value { return call.Argument(0) },
		"clearAllMocks":   newChainableMethod(r.ClearAll),
		"resetAllMocks":   newChainableMethod(r.ResetAll),
		"restoreAllMocks": newChainableMethod(r.RestoreAll),
	}
	if r.dialect.IsJest() {
		methods["spyOn"] = r.jestSpyOn
		methods["replaceProperty"] = r.replaceProperty
		return methods
	}
	methods["spyOn"] = r.vitestSpyOn
	methods["mockObject"] = func(call goja.FunctionCall) goja.Value {
		return r.Automock(call.Argument(0), ecma.Get(call.Argument(1), "spy").ToBoolean())
	}
	if r.dialect.Has(dialect.ConditionalMocks) {
		methods["when"] = r.when
		methods["isWhenChain"] = func(call goja.FunctionCall) goja.Value { return r.vm.ToValue(isWhenChain(call.Argument(0))) }
	}
	return methods
}

// NewMockFunction implements jest.fn and vi.fn. implementation may be undefined.
func (r *Registry) NewMockFunction(implementation goja.Value) goja.Value {
	if !implementation.ToBoolean() {
		return r.newMock(mockOptions{}).function
	}
	if r.dialect.Has(dialect.MockRequiresFunction) && !ecma.IsCallable(implementation) {
		r.throwError("Error", "cannot spy on a non-function value")
	}
	if r.hasConstructibleMocks() && IsMock(implementation) {
		return implementation
	}
	options := mockOptions{template: implementation, initial: implementation}
	if r.dialect.Has(dialect.MocksNamedAfterImplementation) {
		options.name = ecma.Get(implementation, "name").String()
	}
	return r.newMock(options).function
}

// Automock returns a copy of value, usually a module's exports, in which every function is a mock. With
// keepImplementations the mocks call the original functions.
//
// Its duration is not scaled on the test's clock, because it is Go code and is no slower than Jest's or Vitest's.
func (r *Registry) Automock(value goja.Value, keepImplementations bool) (mocked goja.Value) {
	r.vm.Clock.RunUnscaled(func() {
		if r.dialect.IsJest() && !keepImplementations {
			mocked = r.automockAsJest(value)
		} else {
			mocked = r.automockAsVitest(value, keepImplementations)
		}
	})
	return mocked
}

// ClearAll empties the history of every mock.
func (r *Registry) ClearAll() {
	for _, m := range r.recording {
		m.clearHistory()
		m.isRecording = false
	}
	r.recording = nil
}

// ResetAll calls mockReset on every mock.
func (r *Registry) ResetAll() {
	for _, m := range r.created {
		m.reset()
	}
}

// RestoreAll restores every property that was spied on or replaced.
func (r *Registry) RestoreAll() {
	if r.dialect.Has(dialect.RestoreAllResetsMocks) {
		for _, m := range slices.Backward(r.created) {
			m.restore()
		}
	}
	patches := r.patches
	r.patches = nil
	for _, patch := range slices.Backward(patches) {
		patch.undo()
	}
}

// IsMock reports whether a value is a mock function, of this package or another library.
func IsMock(value goja.Value) bool {
	return ecma.IsCallable(value) && ecma.IsBool(ecma.Get(value, "_isMockFunction"), true)
}

// hasConstructibleMocks reports whether mocks construct their implementations, as they do since Vitest 4.
func (r *Registry) hasConstructibleMocks() bool {
	return r.dialect.Has(dialect.ConstructibleMocks)
}

// findMock returns the mock that a value is, inherits from or is a proxy of, or nil.
func (r *Registry) findMock(value goja.Value) *mock {
	object, _ := value.(*goja.Object)
	for object != nil {
		if m := r.mocks[object]; m != nil {
			return m
		}
		if ecma.KindOf(object) == ecma.KindProxy {
			object = object.Export().(goja.Proxy).Target()
		} else {
			object = object.Prototype()
		}
	}
	return nil
}

func (r *Registry) throwError(class, format string, arguments ...any) {
	panic(r.vm.NewError(class, "", format, arguments...))
}
