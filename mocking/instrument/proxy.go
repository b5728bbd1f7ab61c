package instrument

import (
	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/internal/engine"
)

// invocation is a function call, or a constructor call if newTarget is not nil.
type invocation struct {
	function, this goja.Value
	arguments      []goja.Value
	newTarget      goja.Value
}

func (i invocation) invoke(vm *engine.VM) goja.Value {
	if i.newTarget == nil {
		return vm.Call(i.function, i.this, i.arguments...)
	}
	return vm.CallReflect("construct", i.function, ecma.NewArray(vm.Runtime, i.arguments), i.newTarget)
}

// newProxy returns a Proxy of function that passes calls and constructor calls to intercept, and forwards everything else.
func (in *Instrumenter) newProxy(function *goja.Object, intercept func(invocation) goja.Value) *goja.Object {
	vm := in.host.VM
	// goja's Function.prototype.toString fails for a proxy of a proxy, so the target is always the original function.
	root := function
	if inner := in.proxyTargets.get(vm, function); inner != nil {
		root = inner
	}
	var proxy *goja.Object
	proxy = vm.ToValue(vm.NewProxy(root, &goja.ProxyTrapConfig{
		Apply: func(_ *goja.Object, this goja.Value, arguments []goja.Value) goja.Value {
			return intercept(invocation{function: function, this: this, arguments: arguments})
		},
		Construct: func(_ *goja.Object, arguments []goja.Value, newTarget *goja.Object) *goja.Object {
			if newTarget == proxy {
				newTarget = function
			}
			return intercept(invocation{function: function, this: goja.Undefined(), arguments: arguments, newTarget: newTarget}).ToObject(vm.Runtime)
		},
		Get: func(_ *goja.Object, name string, receiver goja.Value) goja.Value {
			if receiver != goja.Value(proxy) {
				return vm.CallReflect("get", root, vm.ToValue(name), receiver)
			}
			value := ecma.Get(root, name)
			// Dependency injectors and routers parse a function's source for its parameter names.
			if name == "toString" && ecma.IsCallable(value) && vm.GetOwnDescriptorByName(root, name).Value == nil {
				return vm.Invoke(value, "bind", root)
			}
			return value
		},
	})).(*goja.Object)
	in.proxyTargets.set(vm, proxy, root)
	return proxy
}
