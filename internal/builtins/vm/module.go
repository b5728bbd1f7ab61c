package vm

import (
	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/builtins"
	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/internal/records"
)

// module is the Go state of a vm.Module instance.
type module struct {
	*scope
	record *records.Module
	object *goja.Object
}

var moduleSlot ecma.Slot[module]

// newModule creates the state for the arguments (instance, options), and returns the options that all module types share.
func newModule(h *builtins.Host, call goja.FunctionCall) (*module, records.Options) {
	options := call.Argument(1)
	m := &module{scope: getScope(h, ecma.Get(options, "context")), object: call.Argument(0).(*goja.Object)}
	moduleSlot.Set(m.object, m)
	return m, records.Options{Identifier: getString(options, "identifier"), HostDefined: m}
}

// newSourceTextModule(instance, options, source) compiles source as the record of instance.
func newSourceTextModule(h *builtins.Host, call goja.FunctionCall) goja.Value {
	m, settings := newModule(h, call)
	options := call.Argument(1)
	source := call.Argument(2).String()
	settings.LineOffset, settings.ColumnOffset = getInt(options, "lineOffset"), getInt(options, "columnOffset")
	settings.ImportDynamically = m.newDynamicLinker(ecma.Get(options, "importer"), m.object)
	if initialize := ecma.Get(options, "initializeImportMeta"); ecma.IsCallable(initialize) {
		settings.InitializeImportMeta = func(meta *goja.Object, _ *records.Module) {
			m.callInRealm(func() goja.Value { return h.Call(initialize, nil, m.toRealmValue(meta), m.object) })
		}
	}
	return m.callInScope(func() goja.Value {
		compiled, err := records.Compile(source, settings)
		m.throwIfError(err)
		m.record = records.NewCompiledModule(m.modules, compiled, settings)
		return nil
	})
}

// newSyntheticModule(instance, options, exportNames, evaluateCallback) creates the record of instance.
func newSyntheticModule(h *builtins.Host, call goja.FunctionCall) goja.Value {
	m, settings := newModule(h, call)
	if source := ecma.Get(call.Argument(1), "source"); !goja.IsUndefined(source) {
		settings.Source = m.toScopeValue(source)
	}
	names := ecma.ToTexts(h.CollectIterable(call.Argument(2)))
	callback := call.Argument(3)
	m.record = records.NewSyntheticModule(m.modules, names, func(*records.Module) (goja.Value, error) {
		var async bool
		result := m.callInRealm(func() goja.Value {
			result := h.Call(callback, m.object)
			async = ecma.KindOf(result) == ecma.KindPromise
			return result
		})
		if !async {
			return nil, nil
		}
		return m.vm.Invoke(m.vm.Intrinsic("Promise"), "resolve", result), nil
	}, settings)
	return nil
}

// newModuleMethod returns a native function (instance, ...arguments) that calls method inside the instance's scope.
func newModuleMethod(method func(m *module, arguments []goja.Value) goja.Value) builtins.Function {
	return func(_ *builtins.Host, call goja.FunctionCall) goja.Value {
		m := moduleSlot.Get(call.Argument(0))
		arguments := builtins.CloneArguments(call, 1)
		return m.callInScope(func() goja.Value { return method(m, arguments) })
	}
}

func (m *module) getStatus([]goja.Value) goja.Value    { return m.vm.ToValue(m.record.Status().String()) }
func (m *module) getNamespace([]goja.Value) goja.Value { return m.record.Namespace() }
func (m *module) getError([]goja.Value) goja.Value     { return m.modules.ToException(m.record.Err()) }

func (m *module) hasTopLevelAwait([]goja.Value) goja.Value {
	return m.vm.ToValue(m.record.HasTopLevelAwait())
}

func (m *module) hasAsyncGraph([]goja.Value) goja.Value {
	return m.vm.ToValue(m.record.HasAsyncGraph())
}

func (m *module) instantiate([]goja.Value) goja.Value {
	m.throwIfError(m.record.Instantiate())
	return nil
}

func (m *module) linkRequests(instances []goja.Value) goja.Value {
	records := make([]*records.Module, len(instances))
	for i, instance := range instances {
		records[i] = moduleSlot.Get(instance).record
	}
	m.throwIfError(m.record.LinkRequests(records...))
	return nil
}

func (m *module) setExport(arguments []goja.Value) goja.Value {
	m.throwIfError(m.record.SetExport(arguments[0].String(), m.toScopeValue(arguments[1])))
	return nil
}

func listModuleRequests(h *builtins.Host, call goja.FunctionCall) goja.Value {
	var objects []*goja.Object
	for _, request := range moduleSlot.Get(call.Argument(0)).record.Requests() {
		objects = append(objects, newRequestObject(h, &request))
	}
	return ecma.NewArray(h.Runtime, objects)
}

// newSettleCallback returns a callback, for use inside the scope, that settles a promise of the realm and then calls onSettled.
func (m *module) newSettleCallback(promise *ecma.Deferred, onSettled func()) func(error) {
	return func(err error) {
		var exception goja.Value
		if err != nil {
			exception = m.modules.ToException(err)
		}
		m.callInRealm(func() goja.Value {
			if err != nil {
				promise.Reject(m.toRealmValue(exception))
			} else {
				promise.Resolve(nil)
			}
			onSettled()
			return nil
		})
	}
}

// loadModule(instance, linker) loads the module's dependencies and returns a promise. linker is an async function that returns the
// instance for a request.
func loadModule(h *builtins.Host, call goja.FunctionCall) goja.Value {
	m := moduleSlot.Get(call.Argument(0))
	promise := h.NewDeferred()
	linker := m.newLinker(call.Argument(1),
		func(request *records.Request) goja.Value { return request.Referrer.HostDefined().(*module).object },
		func(instance goja.Value, _ *records.Request) *records.Module {
			return moduleSlot.Get(instance).record
		})
	m.callInScope(func() goja.Value {
		m.record.Load(linker, m.newSettleCallback(promise, func() {}))
		return nil
	})
	return promise.Promise
}

// evaluateModule(instance, options) evaluates the module under the [Limits] in options, and returns a promise.
func evaluateModule(h *builtins.Host, call goja.FunctionCall) goja.Value {
	m := moduleSlot.Get(call.Argument(0))
	promise := h.NewDeferred()
	limits := ReadLimits(h, call.Argument(1))
	if limits.IsZero() {
		m.callInScope(func() goja.Value {
			m.record.Start(m.newSettleCallback(promise, func() {}))
			m.runOwnJobs()
			return nil
		})
		return promise.Promise
	}
	evaluation := m.record.NewEvaluation()
	ctx, release := limits.Watch(m.vm, evaluation.Abort)
	m.callInScope(func() goja.Value {
		evaluation.Start(ctx, m.newSettleCallback(promise, release))
		m.runOwnJobs()
		return nil
	})
	return promise.Promise
}
