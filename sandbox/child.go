package sandbox

import (
	"embed"
	"errors"
	"slices"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/builtins"
	"github.com/cloche/cloche/internal/builtins/process"
	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/internal/engine"
	"github.com/cloche/cloche/internal/membrane"
	"github.com/cloche/cloche/internal/resolve"
	"github.com/cloche/cloche/vmmodules/loader"
)

// This file is the Go side of cloche:realm, whose contract is in types/realm.d.ts.

//go:embed realm.js
var scriptFiles embed.FS

var scripts = engine.NewLibrary("cloche:realm", scriptFiles)

// childSlot links each JavaScript Realm object to its realm, whose VM is a guest of its parent's.
var childSlot ecma.Slot[Realm]

// childFactory creates the realms that a realm's code requests through cloche:realm.
type childFactory struct {
	// host and lifecycle are the parent's.
	host      *builtins.Host
	lifecycle *lifecycle

	// loaderOptions are the options that children inherit.
	loaderOptions loader.Options
	extensions    []Extension
}

func (f *childFactory) addExtension(extension Extension) {
	f.extensions = append(f.extensions, extension)
}

// createExports returns the exports of cloche:realm.
func (f *childFactory) createExports() goja.Value {
	return f.host.LoadScript(scripts, "realm.js", f.host.BindNatives(map[string]builtins.Function{
		"createRealm":     f.createChild,
		"explain":         explainError,
		"importModule":    importInChild,
		"getGlobalObject": bindToChild(func(child *Realm, _ []goja.Value) goja.Value { return child.host.GlobalObject() }),
		"requireBuiltin": bindToChild(func(child *Realm, arguments []goja.Value) goja.Value {
			return child.host.Require(arguments[0].String())
		}),
		"requireModule":  bindToChild(requireInChild),
		"provideModule":  bindToChild(provideToChild),
		"onImportMeta":   bindToChild(addImportMetaCallback),
		"removeModules":  bindToChild(removeChildModules),
		"isolateModules": bindToChild(isolateChildModules),
		"isClosed":       bindToChild(func(child *Realm, _ []goja.Value) goja.Value { return child.host.ToValue(child.lifecycle.isClosed()) }),
		"closeRealm":     bindToChild(closeChild),
	}))
}

// createChild is native.createRealm(realm, settings).
func (f *childFactory) createChild(parent *builtins.Host, call goja.FunctionCall) goja.Value {
	settings := call.Argument(1)
	onError := ecma.Get(settings, "onError")
	onExit := ecma.Get(settings, "onExit")
	var child *Realm
	vm := parent.NewGuest(engine.GuestOptions{OnAbort: func(cause error) {
		child.Close()
		if exit, ok := errors.AsType[*ExitError](cause); ok {
			parent.Loop.NextTick(func() { parent.Call(onExit, nil, parent.ToValue(exit.Code)) })
		}
	}})
	host := &builtins.Host{
		VM: vm, FS: parent.FS, Dir: parent.Abs(ecma.Get(settings, "cwd").String()),
		Env: readStringMap(ecma.Get(settings, "env")), Argv: readStrings(parent, ecma.Get(settings, "argv")),
		Stdout: parent.Stdout, Stderr: parent.Stderr, AllowHost: parent.AllowHost, AllowSubprocesses: parent.AllowSubprocesses,
	}
	child = newRealm(host, f.getLoaderOptions(readStrings(parent, ecma.Get(settings, "conditions"))))
	forwardUnhandledErrors(host, parent, onError)
	child.OnClose(func() { vm.Jobs.Discard() })
	f.lifecycle.addChild(&child.lifecycle)
	childSlot.Set(call.Argument(0).(*goja.Object), child)
	if err := child.runExtensions(f.extensions); err != nil {
		panic(parent.NewError("Error", "", "Cannot create the realm: %s", err))
	}
	return nil
}

// getLoaderOptions returns the loader options of a child that has the additional export conditions. All children share one cache.
func (f *childFactory) getLoaderOptions(conditions []string) loader.Options {
	if f.loaderOptions.Cache == nil {
		f.loaderOptions.Cache = &loader.Cache{}
	}
	options := f.loaderOptions
	if len(conditions) > 0 {
		if options.Resolution.Conditions == nil {
			options.Resolution.Conditions = resolve.NodeConditions
		}
		options.Resolution.Conditions = slices.Concat(options.Resolution.Conditions, conditions)
	}
	return options
}

// forwardUnhandledErrors calls onError, a function of parent, with each exception or rejection that the listeners in child do not handle.
func forwardUnhandledErrors(child, parent *builtins.Host, onError goja.Value) {
	// notifyListeners runs in the child, and returns the exception to forward, or nil.
	forward := func(notifyListeners func() goja.Value) {
		var exception goja.Value
		// The error is an abort, from a listener that has handled the exception by calling process.exit.
		thrown, _ := child.Executor.CallAcrossRuntimes(func() { exception = notifyListeners() })
		if thrown != nil {
			exception = thrown
		}
		if exception != nil {
			parent.Loop.NextTick(func() { parent.Call(onError, nil, membrane.TransferValue(exception, child.VM, parent.VM)) })
		}
	}
	child.Loop.OnUncaught = func(thrown goja.Value) {
		forward(func() goja.Value {
			handled := process.HandleUncaughtException(child, thrown)
			if handled {
				return nil
			}
			return thrown
		})
	}
	child.Loop.OnUnhandledRejection = func(reason, promise goja.Value) {
		forward(func() goja.Value {
			handled := process.HandleRejection(child, reason, promise)
			if handled {
				return nil
			}
			return process.ToRejectionError(child, reason)
		})
	}
}

func readStrings(host *builtins.Host, array goja.Value) (list []string) {
	for _, element := range host.CollectIterable(array) {
		list = append(list, host.ToString(element))
	}
	return list
}

// readStringMap returns the properties of value as strings. It omits those that are undefined.
func readStringMap(value goja.Value) map[string]string {
	properties := map[string]string{}
	if object, ok := value.(*goja.Object); ok {
		for _, name := range object.Keys() {
			if property := ecma.Get(object, name); !goja.IsUndefined(property) {
				properties[name] = property.String()
			}
		}
	}
	return properties
}
