package sandbox

import (
	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/builtins"
	nodevm "github.com/cloche/cloche/internal/builtins/vm"
	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/internal/engine"
	internalloader "github.com/cloche/cloche/internal/loader"
	"github.com/cloche/cloche/internal/membrane"
	"github.com/cloche/cloche/internal/records"
)

// bindToChild returns a native whose first argument is a JavaScript Realm. It runs
// method in that realm, with the remaining arguments passed through the membrane.
func bindToChild(method func(child *Realm, arguments []goja.Value) goja.Value) builtins.Function {
	return func(parent *builtins.Host, call goja.FunctionCall) goja.Value {
		child := childSlot.Get(call.Argument(0))
		arguments := builtins.CloneArguments(call, 1)
		return membrane.CallInVM(parent.VM, child.host.VM, func() goja.Value {
			for i, argument := range arguments {
				arguments[i] = membrane.TransferValue(argument, parent.VM, child.host.VM)
			}
			return method(child, arguments)
		})
	}
}

// importInChild is native.importModule(realm, specifier, options, callback). The callback gets true and the namespace, or false and the error.
func importInChild(parent *builtins.Host, call goja.FunctionCall) goja.Value {
	child := childSlot.Get(call.Argument(0))
	options := call.Argument(2)
	callback := call.Argument(3)
	vm := child.host.VM
	modules := child.loader.Host()
	limits := nodevm.ReadLimits(parent, options)
	task := modules.NewImport(records.Request{
		Specifier:  call.Argument(1).String(),
		Script:     ecma.Get(options, "parent").String(),
		Attributes: readStringMap(ecma.Get(options, "with")),
	}, child.loader.Link)
	ctx, stopWatching := limits.Watch(vm, task.Abort)
	done := func(err error) {
		var result goja.Value
		if err != nil {
			result = modules.ToException(err)
		} else {
			result = task.Module().Namespace()
		}
		membrane.CallInVM(vm, parent.VM, func() goja.Value {
			stopWatching()
			return parent.Call(callback, nil, parent.ToValue(err == nil), membrane.TransferValue(result, vm, parent.VM))
		})
	}
	return membrane.CallInVM(parent.VM, vm, func() goja.Value {
		task.Start(ctx, done)
		return nil
	})
}

// requireInChild is native.requireModule(realm, specifier, parentPath).
func requireInChild(child *Realm, arguments []goja.Value) goja.Value {
	return child.loader.Require(arguments[0].String(), arguments[1].String())
}

// provideToChild is native.provideModule(realm, name, exports).
func provideToChild(child *Realm, arguments []goja.Value) goja.Value {
	child.loader.Provide(arguments[0].String(), func() goja.Value { return arguments[1] })
	return nil
}

// addImportMetaCallback is native.onImportMeta(realm, callback).
func addImportMetaCallback(child *Realm, arguments []goja.Value) goja.Value {
	child.loader.OnImportMeta(func(meta *goja.Object, _ *internalloader.Entry) { child.host.Call(arguments[0], nil, meta) })
	return nil
}

// removeChildModules is native.removeModules(realm, shouldRemove).
func removeChildModules(child *Realm, arguments []goja.Value) goja.Value {
	// The predicate may load modules, so it runs before the registry is modified.
	shouldRemove := map[*internalloader.Entry]bool{}
	for _, entry := range child.loader.Registry().ListLoaded() {
		shouldRemove[entry] = child.host.Call(arguments[0], nil, child.host.ToValue(entry.URL)).ToBoolean()
	}
	child.loader.Evictor().Remove(func(entry *internalloader.Entry) bool { return shouldRemove[entry] })
	return nil
}

// isolateChildModules is native.isolateModules(realm). It returns the function that restores the registry.
func isolateChildModules(child *Realm, _ []goja.Value) goja.Value {
	restore := child.loader.Isolate(nil)
	return child.host.NewFunction("restore", 0, func(goja.FunctionCall) goja.Value {
		restore()
		return nil
	})
}

// closeChild is native.closeRealm(realm).
func closeChild(child *Realm, _ []goja.Value) goja.Value {
	child.Close()
	return nil
}

// explainError is explain(error). It describes a value that an import in this realm or in one of its children recently threw.
func explainError(host *builtins.Host, call goja.FunctionCall) goja.Value {
	thrown := call.Argument(0)
	failure := records.HostOf(host.Runtime).FindFailure(thrown)
	if original, owner := membrane.UnwrapObject(thrown); original != nil && failure == nil {
		failure = records.HostOf(owner.Runtime).FindFailure(original)
	}
	if failure == nil {
		return nil
	}
	newPosition := func(position engine.Position) *goja.Object {
		return host.NewRecord("file", position.File, "line", position.Line, "column", position.Column)
	}
	var chain []*goja.Object
	for _, position := range failure.ImportChain() {
		chain = append(chain, newPosition(position))
	}
	return host.NewRecord("phase", string(failure.Phase), "fault", string(failure.Fault), "code", failure.Code, "message", failure.Message,
		"position", newPosition(failure.Position), "codeFrame", failure.CodeFrame, "importChain", ecma.NewArray(host.Runtime, chain))
}
