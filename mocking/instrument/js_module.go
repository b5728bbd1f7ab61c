package instrument

import (
	"fmt"
	"slices"
	"time"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/builtins/errs"
	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/internal/extension"
	"github.com/cloche/cloche/internal/loader"
	"github.com/cloche/cloche/sandbox"
)

// providedModules maps the specifiers that [Extension] provides to their exports. types/instrument.d.ts declares the first.
var providedModules = map[string]func(*Instrumenter) goja.Value{
	"cloche:instrument":                       (*Instrumenter).createJSModule,
	"require-in-the-middle":                   (*Instrumenter).loadRequireInTheMiddle,
	"import-in-the-middle":                    (*Instrumenter).loadImportInTheMiddle,
	importLoaderSpecifier:                     func(in *Instrumenter) goja.Value { return in.loadScript("loader.js") },
	"import-in-the-middle/register-hooks.mjs": func(in *Instrumenter) goja.Value { return in.loadScript("register-hooks.js") },
}

// Extension is a [sandbox.Extension] that provides the module "cloche:instrument", and implementations of
// import-in-the-middle and require-in-the-middle that override any installed copies. Each is created on first use.
func Extension(realm *sandbox.Realm) error {
	for name, exports := range providedModules {
		extension.For(realm).Loader().Provide(name, func() goja.Value { return exports(For(realm)) })
	}
	extension.For(realm).ExtendBuiltin("module", func(exports *goja.Object) { For(realm).acceptImportLoader(exports) })
	return nil
}

func (in *Instrumenter) createJSModule() goja.Value {
	exports := in.host.NewObject()
	in.host.DefineMethod(exports, "hook", 2, in.jsHook)
	in.host.DefineMethod(exports, "onModuleEvent", 1, in.jsOnModuleEvent)
	return exports
}

// jsHook implements hook(match, patch).
func (in *Instrumenter) jsHook(call goja.FunctionCall) goja.Value {
	vm := in.host.VM
	match := in.readMatch(call.Argument(0))
	patch := errs.ValidateFunction(vm, call.Argument(1), "patch")
	matches, err := in.compileMatch(match)
	in.throwIfError(err)
	hook := &Hook{instrumenter: in, matches: matches, patch: func(module *Module) error {
		undo := vm.Call(patch, nil, module.toJSObject())
		if ecma.IsCallable(undo) {
			module.OnRemove(func() { vm.Call(undo, nil) })
		}
		return nil
	}}
	hook.install(match)
	return in.newRemovable(hook.uninstall)
}

// newRemovable returns an object whose remove and Symbol.dispose methods call remove.
// It has an unreferenced event loop handle, so that a hot reload removes it with the module that created it.
func (in *Instrumenter) newRemovable(remove func()) goja.Value {
	vm := in.host.VM
	loop := in.host.Loop
	object := vm.NewObject()
	handle := loop.OpenHandle("Instrumentation", func() { loop.NextTick(remove) })
	handle.SetRef(false)
	vm.DefineMethod(object, "remove", 0, func(goja.FunctionCall) goja.Value {
		remove()
		handle.Close()
		return nil
	})
	ecma.Must(object.SetSymbol(vm.Intrinsic("Symbol").Get("dispose").(*goja.Symbol), object.Get("remove")))
	return object
}

func (in *Instrumenter) throwIfError(err error) {
	if err != nil {
		panic(in.host.NewError("TypeError", "ERR_INVALID_ARG_VALUE", "Cannot instrument: %s", err))
	}
}

// validateOptions throws unless argument is an object with only knownKeys, because a misspelled key would otherwise be ignored.
func (in *Instrumenter) validateOptions(argument goja.Value, name string, knownKeys ...string) *goja.Object {
	object := errs.ValidateObject(in.host.VM, argument, name)
	for _, key := range object.Keys() {
		if !slices.Contains(knownKeys, key) {
			in.throwIfError(fmt.Errorf("%s has the unknown key %q; the keys are %q", name, key, knownKeys))
		}
	}
	return object
}

func (in *Instrumenter) readOptionalString(options *goja.Object, key string) string {
	if value := ecma.Get(options, key); !goja.IsUndefined(value) {
		return errs.ValidateString(in.host.VM, value, key)
	}
	return ""
}

func (in *Instrumenter) readMatch(argument goja.Value) Match {
	match := in.validateOptions(argument, "match", "package", "versions", "prerelease", "file", "builtin")
	return Match{
		Package: in.readOptionalString(match, "package"), Versions: in.readOptionalString(match, "versions"), Prerelease: ecma.Get(match, "prerelease").ToBoolean(),
		File: in.readOptionalString(match, "file"), Builtin: in.readOptionalString(match, "builtin"),
	}
}

// toJSObject returns the argument of a JavaScript patch function.
func (m *Module) toJSObject() *goja.Object {
	in := m.instrumenter
	vm := in.host.VM
	object := in.host.NewRecord("name", emptyToUndefined(m.Name), "version", emptyToUndefined(m.Version), "baseDir", emptyToUndefined(m.BaseDir),
		"file", emptyToUndefined(m.File), "url", m.URL, "format", string(m.Format), "exports", m.Exports())
	vm.DefineMethod(object, "wrap", 2, func(call goja.FunctionCall) goja.Value {
		in.throwIfError(m.Wrap(errs.ValidateString(vm, call.Argument(0), "path"), in.readCallbacks(call.Argument(1))))
		return nil
	})
	vm.DefineMethod(object, "replace", 2, func(call goja.FunctionCall) goja.Value {
		path := errs.ValidateString(vm, call.Argument(0), "path")
		replace := errs.ValidateFunction(vm, call.Argument(1), "replace")
		in.throwIfError(m.Replace(path, func(original goja.Value) goja.Value { return vm.Call(replace, nil, original) }))
		return nil
	})
	return object
}

func (in *Instrumenter) readCallbacks(argument goja.Value) Callbacks {
	vm := in.host.VM
	options := in.validateOptions(argument, "callbacks", "start", "end", "error", "callback", "channel")
	readCallback := func(key string) func(*Call) {
		function := ecma.Get(options, key)
		if goja.IsUndefined(function) {
			return nil
		}
		errs.ValidateFunction(vm, function, key)
		return func(call *Call) {
			vm.Call(function, options, call.toJSObject())
			if !call.isComplete {
				call.readArguments()
			}
		}
	}
	callbacks := Callbacks{Start: readCallback("start"), End: readCallback("end"), Error: readCallback("error"), Channel: in.readOptionalString(options, "channel")}
	if index := ecma.Get(options, "callback"); !goja.IsUndefined(index) {
		const maxIndex = 1 << 16
		callbacks.Callback = new(int(errs.ValidateInteger(vm, index, "callback", -maxIndex, maxIndex)))
	}
	return callbacks
}

// jsOnModuleEvent implements onModuleEvent(listener).
func (in *Instrumenter) jsOnModuleEvent(call goja.FunctionCall) goja.Value {
	host := in.host
	listener := errs.ValidateFunction(host.VM, call.Argument(0), "listener")
	hasFailed := false
	return in.newRemovable(in.loader.Events().Listen(func(event loader.Event) {
		err := host.Executor.CallUserCode(func() { host.Call(listener, nil, in.toJSEvent(event)) })
		if err != nil {
			in.reportError(fmt.Errorf("a listener for module events failed: %w", err), !hasFailed)
			hasFailed = true
		}
	}))
}

func (in *Instrumenter) toJSEvent(event loader.Event) *goja.Object {
	host := in.host
	toMilliseconds := func(duration time.Duration) float64 { return float64(duration) / float64(time.Millisecond) }
	object := host.NewRecord("step", string(event.Step), "url", emptyToUndefined(event.URL), "format", emptyToUndefined(string(event.Format)),
		"start", toMilliseconds(event.Start.Sub(time.Unix(0, 0))), "duration", toMilliseconds(event.Duration), "self", toMilliseconds(event.Self))
	setProperty := func(name string, value any) { ecma.Define(object, name, host.ToValue(value)) }
	if event.Step == loader.StepResolve {
		setProperty("specifier", event.Specifier)
		setProperty("parentURL", emptyToUndefined(event.ParentURL))
		setProperty("route", string(event.Route))
		setProperty("line", event.Line)
	}
	if event.Step == loader.StepLoad {
		setProperty("size", event.Size)
	}
	if event.Err != nil {
		setProperty("error", in.loader.Host().ToException(event.Err))
	}
	return object
}
