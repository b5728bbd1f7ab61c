package loader

import (
	"slices"
	"strings"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/internal/engine"
	"github.com/cloche/cloche/internal/records"
	"github.com/cloche/cloche/vmmodules"
)

// Instance is an evaluated ES module, CommonJS module or built-in module.
type Instance struct {
	Entry *Entry
	// Record is set for an ES module.
	Record *records.Module
	// Holder is set for the others. Its exports property is the value that require returns.
	Holder *goja.Object
}

// Watcher is notified of modules before their importers see them. Both functions must be set.
type Watcher struct {
	// Ready is called inside the VM when an ES module has been evaluated, and whenever require or import
	// is about to read the exports of an evaluated module. It may change them.
	// route is RouteImport or RouteRequire.
	Ready func(instance Instance, route Route)
	// Removed is called for each entry that leaves the registry. It must not run JavaScript code.
	Removed func(entry *Entry)
}

// Instances provides the exports of evaluated modules, and lets watchers change them before importers do.
type Instances struct {
	vm           *engine.VM
	host         *records.Host
	environment  *Environment
	registry     *Registry
	commonJS     *commonJS
	requireCache *requireCache
	events       *Events

	watchers []*Watcher
	// builtinHolders holds the [Instance.Holder] of each built-in by URL. Like the exports, it outlives the entry.
	builtinHolders map[string]*goja.Object
}

// Watch adds a watcher until stop is called.
func (in *Instances) Watch(watcher Watcher) (stop func()) {
	in.watchers = append(slices.Clip(in.watchers), &watcher)
	removeObserver := in.host.Observe(records.Observer{AfterEvaluate: func(module *records.Module, err error) {
		if entry := findOwningEntry(module); entry != nil && err == nil && entry.Format == FormatModule {
			watcher.Ready(in.getModuleInstance(entry), RouteImport)
		}
	}})
	return func() {
		in.watchers = withoutItem(in.watchers, &watcher)
		removeObserver()
	}
}

// Find returns the instance of entry. ok is false if entry has another format or its evaluation has not completed.
// It must be called inside the VM.
func (in *Instances) Find(entry *Entry) (instance Instance, ok bool) {
	switch {
	case entry.Format == FormatModule && entry.module.Status() == records.Evaluated:
		return in.getModuleInstance(entry), true
	case entry.Format == FormatCommonJS:
		module := in.requireCache.findModule(entry)
		return Instance{Entry: entry, Holder: module}, module != nil && ecma.Get(module, "loaded").ToBoolean()
	case entry.Format == FormatBuiltin && entry.hostExports != nil:
		return Instance{Entry: entry, Holder: in.getBuiltinHolder(entry)}, true
	}
	return Instance{}, false
}

// FindCommonJSExports returns the module.exports of entry, or nil if it is not in require.cache.
func (in *Instances) FindCommonJSExports(entry *Entry) goja.Value {
	if module := in.requireCache.findModule(entry); module != nil {
		return ecma.Get(module, "exports")
	}
	return nil
}

// RequireBuiltin returns a built-in module as require would without hooks: watchers are notified. name may have the prefix "node:".
func (in *Instances) RequireBuiltin(name string) goja.Value {
	entry := in.registry.getOrCreate(builtinScheme+strings.TrimPrefix(name, builtinScheme), "")
	if !entry.isLoaded() {
		entry.Format = FormatBuiltin
	}
	return in.notifyReady(entry, in.requireHostExports(entry), RouteRequire)
}

func (in *Instances) getModuleInstance(entry *Entry) Instance {
	if entry.assignsExports() {
		return Instance{Entry: entry, Holder: in.commonJS.getModuleVariable(entry)}
	}
	return Instance{Entry: entry, Record: entry.module}
}

func (in *Instances) getBuiltinHolder(entry *Entry) *goja.Object {
	if holder := in.builtinHolders[entry.URL]; holder != nil {
		return holder
	}
	holder := in.vm.NewObject()
	ecma.Define(holder, "exports", entry.hostExports)
	if in.builtinHolders == nil {
		in.builtinHolders = map[string]*goja.Object{}
	}
	in.builtinHolders[entry.URL] = holder
	return holder
}

// evaluateExports returns the value of require for a loaded entry, and evaluates the entry if necessary.
// view is the record that is being evaluated, or nil.
func (in *Instances) evaluateExports(entry *Entry, view *records.Module) (exports goja.Value, err error) {
	switch {
	case entry.hostExports != nil:
	case entry.Format == FormatBuiltin:
		name := strings.TrimPrefix(entry.URL, builtinScheme)
		entry.hostExports = in.events.timeEvaluation(entry, func() goja.Value { return in.environment.Builtins.Require(name) })
	case entry.Format == FormatHost:
		entry.hostExports, err = entry.loaded.Object.Evaluate(view)
	default:
		return in.commonJS.requireEntry(entry, nil), nil
	}
	return entry.hostExports, err
}

// importExports returns the exports of entry for view, which is being evaluated.
func (in *Instances) importExports(entry *Entry, view *records.Module, interop Interop) (goja.Value, error) {
	exports, err := in.evaluateExports(entry, view)
	if err != nil {
		return nil, err
	}
	// A transpiler compiles these imports to calls of require, so watchers of require see them too.
	if interop >= InteropBabel {
		exports = in.notifyReady(entry, exports, RouteRequire)
	}
	return in.notifyReady(entry, exports, RouteImport), nil
}

// requireHostExports returns the exports of a built-in or host module. It throws if they are a promise that has not been fulfilled.
func (in *Instances) requireHostExports(entry *Entry) goja.Value {
	exports, err := in.evaluateExports(entry, nil)
	if err != nil {
		panic(in.host.ToException(err))
	}
	if entry.Format != FormatHost || !entry.loaded.Object.Await || ecma.KindOf(exports) != ecma.KindPromise {
		return exports
	}
	promise := exports.Export().(*goja.Promise)
	if promise.State() != goja.PromiseStateFulfilled {
		panic(in.host.ToException(vmmodules.Errorf("Error", "ERR_REQUIRE_ASYNC_MODULE",
			"require() cannot be used on %s, which is created asynchronously. Use import() instead.", entry.URL)))
	}
	return promise.Result()
}

// notifyReady calls the watchers for entry, and returns exports or the value with which they have replaced it.
func (in *Instances) notifyReady(entry *Entry, exports goja.Value, route Route) goja.Value {
	if len(in.watchers) == 0 {
		return exports
	}
	instance, ok := in.Find(entry)
	if !ok {
		return exports
	}
	for _, watcher := range in.watchers {
		watcher.Ready(instance, route)
	}
	if instance.Holder == nil {
		return exports
	}
	return ecma.Get(instance.Holder, "exports")
}

func (in *Instances) notifyRemoved(entry *Entry) {
	for _, watcher := range in.watchers {
		watcher.Removed(entry)
	}
}
