package workaround

import (
	"slices"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/internal/engine/private"
)

// FixInstanceOf lets a proxy of a class be the right operand of instanceof, where goja throws.
//
// Upstream: 558d5db.
func FixInstanceOf(realm *ecma.Realm) {
	wrapFunction(realm, realm.Intrinsic("Object").GetSymbol(goja.SymHasInstance), hasInstance)
}

func hasInstance(realm *ecma.Realm, original ecma.Native, call goja.FunctionCall) goja.Value {
	if !ecma.IsProxy(call.This) || !ecma.IsCallable(call.This) {
		return original(call)
	}
	object, ok := call.Argument(0).(*goja.Object)
	if !ok {
		return realm.ToValue(false)
	}
	prototype, ok := call.This.(*goja.Object).Get("prototype").(*goja.Object)
	if !ok {
		panic(realm.NewError("TypeError", "", "Function has non-object prototype in instanceof check"))
	}
	for object = object.Prototype(); object != nil && object != prototype; {
		object = object.Prototype()
	}
	return realm.ToValue(object != nil)
}

// fixProxy gives the apply and construct traps an array of their own. goja's shares
// its elements with the operand stack, and so changes once the trap has returned.
//
// Upstream: 91b1f96.
func fixProxy(realm *ecma.Realm, class *goja.Object) {
	wrapHandler := func(arguments []goja.Value) []goja.Value {
		if len(arguments) < 2 || !ecma.IsCallable(arguments[0]) || ecma.IsPrimitive(arguments[1]) {
			return arguments
		}
		return replaceArgument(arguments, 1, realm.NewDynamicObject(&copyingHandler{realm: realm, handler: arguments[1].(*goja.Object)}))
	}
	mapConstructorArguments(class, wrapHandler)
	wrapFunction(realm, class.Get("revocable"), func(_ *ecma.Realm, original ecma.Native, call goja.FunctionCall) goja.Value {
		call.Arguments = wrapHandler(call.Arguments)
		return original(call)
	})
}

// copyingHandler wraps the handler of a proxy of a function.
type copyingHandler struct {
	ecma.ReadOnlyObject
	realm   *ecma.Realm
	handler *goja.Object
	// forward calls the trap that was read last, since goja calls each trap as soon as it has read it.
	forward  goja.Value
	trapName string
	trap     goja.Value
}

var argumentListIndexes = map[string]int{"apply": 2, "construct": 1}

func (h *copyingHandler) Get(name string) goja.Value {
	trap := h.handler.Get(name)
	if !ecma.IsCallable(trap) {
		return trap
	}
	h.trapName = name
	h.trap = trap
	if h.forward == nil {
		h.forward = h.realm.ToValue(h.callTrap)
	}
	return h.forward
}

func (h *copyingHandler) callTrap(call goja.FunctionCall) goja.Value {
	if index, ok := argumentListIndexes[h.trapName]; ok {
		if storage := private.ArrayStorage(call.Arguments[index]); storage != nil {
			*storage = slices.Clone(*storage)
		}
	}
	return h.realm.Call(h.trap, h.handler, call.Arguments...)
}
