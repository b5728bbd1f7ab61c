package jsvalue

import "github.com/dop251/goja"

// MethodPool reuses bound method functions across short-lived objects, to avoid creating a function for each object.
//
// A function is bound to an owner when it is read. After it has been called as a method of that owner, as in
// expect(x).toBe(y), it is free for the next owner. A function that JavaScript code stores instead stays bound.
type MethodPool[T any] struct {
	Realm *Realm
	// Run implements every method.
	Run func(owner T, name string, arguments Arguments) goja.Value
	// InitFunction, if set, is called with each newly created function.
	InitFunction func(name string, function *goja.Object)

	latest map[string]*boundMethod[T]
}

type boundMethod[T any] struct {
	function *goja.Object
	owner    T
	// receiver is the owner's JavaScript object, or nil while the function is free.
	receiver *goja.Object
}

// BindMethod returns the method called name, bound to owner, whose JavaScript object is receiver.
func (m *MethodPool[T]) BindMethod(name string, owner T, receiver *goja.Object) goja.Value {
	method := m.latest[name]
	if method == nil || method.receiver != nil {
		method = m.newBoundMethod(name)
	}
	method.owner = owner
	method.receiver = receiver
	return method.function
}

func (m *MethodPool[T]) newBoundMethod(name string) *boundMethod[T] {
	method := &boundMethod[T]{}
	method.function = m.Realm.NewFunction(name, 0, func(call goja.FunctionCall) goja.Value {
		if call.This == method.receiver {
			method.receiver = nil
		}
		return m.Run(method.owner, name, call.Arguments)
	})
	if m.InitFunction != nil {
		m.InitFunction(name, method.function)
	}
	if m.latest == nil {
		m.latest = map[string]*boundMethod[T]{}
	}
	m.latest[name] = method
	return method
}
