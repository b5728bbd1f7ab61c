package hotreload

import (
	"maps"
	"slices"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/builtins/errs"
	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/internal/loader"
)

// hotContexts implements import.meta.hot for all the modules of a program.
//
// https://vite.dev/guide/api-hmr
type hotContexts struct {
	*programRealm
	updates   *updateState
	resources *resourceTracker

	byEntry map[*loader.Entry]*hotContext
	// dataByURL holds each import.meta.hot.data, which all versions of a module share.
	dataByURL map[string]goja.Value
	// invalidated lists the modules that called invalidate during the current update.
	invalidated []*loader.Entry
}

// hotContext holds the callbacks that one version of a module has registered.
type hotContext struct {
	acceptances []acceptance
	// onDispose and onPrune may be nil.
	onDispose, onPrune goja.Value
	// isDisposed is set once onDispose has run. The version must then be replaced, even if the update fails.
	isDisposed bool
	listeners  map[string][]goja.Value
}

// acceptance is one call of accept or acceptExports.
type acceptance struct {
	// dependencyURLs is nil if the module accepts itself.
	dependencyURLs []string
	// exportNames is nil except for acceptExports.
	exportNames []string
	// isArray is set if the dependencies were passed as an array. callback then receives an array.
	isArray  bool
	callback goja.Value
}

// cleanupCall calls a dispose or prune callback, and returns its result, which may be a promise or nil.
type cleanupCall func() goja.Value

func newHotContexts(realm *programRealm, updates *updateState, resources *resourceTracker) *hotContexts {
	h := &hotContexts{
		programRealm: realm, updates: updates, resources: resources,
		byEntry: map[*loader.Entry]*hotContext{}, dataByURL: map[string]goja.Value{},
	}
	h.loader.OnImportMeta(func(meta *goja.Object, entry *loader.Entry) {
		h.host.DefineLazy(meta, "hot", true, func() goja.Value { return h.newHotObject(entry) })
	})
	return h
}

// newHotObject creates import.meta.hot for entry.
func (h *hotContexts) newHotObject(entry *loader.Entry) goja.Value {
	vm := h.host.VM
	context := &hotContext{listeners: map[string][]goja.Value{}}
	if !entry.IsEvicted() {
		h.byEntry[entry] = context
	}
	if h.dataByURL[entry.URL] == nil {
		h.dataByURL[entry.URL] = vm.NewObject()
	}
	object := vm.NewObject()
	ecma.Must(object.DefineDataProperty("data", h.dataByURL[entry.URL], goja.FLAG_FALSE, goja.FLAG_FALSE, goja.FLAG_TRUE))
	defineMethod := func(name string, body func(first, second goja.Value)) {
		vm.DefineMethod(object, name, 0, func(call goja.FunctionCall) goja.Value {
			body(call.Argument(0), call.Argument(1))
			return nil
		})
	}
	defineMethod("accept", func(first, second goja.Value) {
		context.acceptances = append(context.acceptances, h.parseAcceptance(entry, first, second))
	})
	defineMethod("acceptExports", func(names, callback goja.Value) {
		context.acceptances = append(context.acceptances, acceptance{exportNames: h.readStrings(names, "exportNames"), callback: callback})
	})
	defineMethod("dispose", func(callback, _ goja.Value) { context.onDispose = errs.ValidateFunction(vm, callback, "callback") })
	defineMethod("prune", func(callback, _ goja.Value) { context.onPrune = errs.ValidateFunction(vm, callback, "callback") })
	defineMethod("invalidate", func(message, _ goja.Value) { h.invalidateModule(entry, message) })
	defineMethod("on", func(event, listener goja.Value) {
		context.listeners[event.String()] = append(context.listeners[event.String()], errs.ValidateFunction(vm, listener, "listener"))
	})
	defineMethod("off", func(event, listener goja.Value) {
		context.listeners[event.String()] = slices.DeleteFunc(slices.Clone(context.listeners[event.String()]), listener.SameAs)
	})
	defineMethod("send", func(_, _ goja.Value) {
		panic(errs.Unsupported(vm, "import.meta.hot.send, which needs a Vite server,"))
	})
	return object
}

// parseAcceptance reads the arguments of accept([callback]) or accept(deps, [callback]), as called by entry.
func (h *hotContexts) parseAcceptance(entry *loader.Entry, first, second goja.Value) acceptance {
	if goja.IsUndefined(first) || ecma.IsCallable(first) {
		return acceptance{callback: first}
	}
	accepted := acceptance{dependencyURLs: []string{}, isArray: !goja.IsString(first), callback: second}
	for _, specifier := range h.readStrings(first, "deps") {
		url, err := h.loader.Resolve(specifier, entry.URL, false)
		if err != nil {
			panic(h.loader.Host().ToException(err))
		}
		accepted.dependencyURLs = append(accepted.dependencyURLs, url)
	}
	return accepted
}

// readStrings reads the argument called name, which must be a string or an array of strings. The result is never nil.
func (h *hotContexts) readStrings(value goja.Value, name string) []string {
	if goja.IsString(value) {
		return []string{value.String()}
	}
	result := []string{}
	for _, element := range errs.ValidateArray(h.host.VM, value, name) {
		result = append(result, errs.ValidateString(h.host.VM, element, name))
	}
	return result
}

// invalidateModule propagates the current update to the importers of entry.
// As in Vite, it has no effect unless the module has accepted that update itself.
func (h *hotContexts) invalidateModule(entry *loader.Entry, message goja.Value) {
	t := h.updates.current
	isSelfAccepted := func(old *loader.Entry) bool { return old.URL == entry.URL && h.acceptsSelf(old) }
	if t == nil || t.invalidatedURLs[entry.URL] || !slices.ContainsFunc(t.plan.entries, isSelfAccepted) {
		return
	}
	if successor := h.loader.Registry().Lookup(entry.URL); successor != nil {
		t.invalidatedURLs[entry.URL] = true
		h.invalidated = append(h.invalidated, successor)
		h.emitEvent("vite:invalidate", h.host.NewRecord("path", entry.URL, "message", message))
	}
}

func (h *hotContexts) hasInvalidated() bool { return len(h.invalidated) > 0 }

// takeInvalidated returns h.invalidated and resets it.
func (h *hotContexts) takeInvalidated() []*loader.Entry {
	entries := h.invalidated
	h.invalidated = nil
	return entries
}

func (h *hotContexts) listAcceptances(entry *loader.Entry) []acceptance {
	if context := h.byEntry[entry]; context != nil {
		return context.acceptances
	}
	return nil
}

// acceptsSelf reports whether an update of entry stops there, and leaves its importers unchanged.
// That is never so for a module that threw, because its importers have not been evaluated.
func (h *hotContexts) acceptsSelf(entry *loader.Entry) bool {
	return !entry.HasFailed() && slices.ContainsFunc(h.listAcceptances(entry), func(accepted acceptance) bool {
		if accepted.exportNames == nil {
			return accepted.dependencyURLs == nil
		}
		return !slices.ContainsFunc(entry.Module().ExportNames(), func(name string) bool { return !slices.Contains(accepted.exportNames, name) })
	})
}

// acceptsDependency reports whether importer accepts the updates of dependency.
func (h *hotContexts) acceptsDependency(importer, dependency *loader.Entry) bool {
	return slices.ContainsFunc(h.listAcceptances(importer), func(accepted acceptance) bool {
		return slices.Contains(accepted.dependencyURLs, dependency.URL)
	})
}

// collectAcceptCalls returns a function for each accept callback that t triggers.
// It must be called before t.swap commits, which removes the edges of the old versions.
func (h *hotContexts) collectAcceptCalls(t *transaction) (calls []func()) {
	updatedByURL := map[string]*loader.Entry{}
	var acceptingImporters []*loader.Entry
	addUpdated := func(old, current *loader.Entry) {
		updatedByURL[old.URL] = current
		for _, importer := range old.Importers() {
			if !t.plan.isStale[importer] && h.acceptsDependency(importer, old) && !slices.Contains(acceptingImporters, importer) {
				acceptingImporters = append(acceptingImporters, importer)
			}
		}
	}
	addCall := func(accepted acceptance, owner *loader.Entry, getArgument func() goja.Value) {
		if ecma.IsCallable(accepted.callback) {
			calls = append(calls, func() { h.resources.runAsOwner(owner, func() { h.callProtected(accepted.callback, getArgument()) }) })
		}
	}
	for _, entry := range t.invalidatedEntries {
		addUpdated(entry, entry)
	}
	for _, old := range t.plan.entries {
		successor := t.swap.Successor(old)
		if successor == nil {
			continue
		}
		if !h.acceptsSelf(old) {
			addUpdated(old, successor)
			continue
		}
		for _, accepted := range h.listAcceptances(old) {
			if accepted.dependencyURLs == nil {
				addCall(accepted, successor, successor.Namespace)
			}
		}
	}
	for _, importer := range acceptingImporters {
		for _, accepted := range h.listAcceptances(importer) {
			if slices.ContainsFunc(accepted.dependencyURLs, func(url string) bool { return updatedByURL[url] != nil }) {
				addCall(accepted, importer, func() goja.Value { return h.createAcceptArgument(accepted, updatedByURL) })
			}
		}
	}
	return calls
}

// createAcceptArgument returns the namespaces of the accepted dependencies, with undefined for each that was not updated.
func (h *hotContexts) createAcceptArgument(accepted acceptance, updatedByURL map[string]*loader.Entry) goja.Value {
	namespaces := make([]goja.Value, len(accepted.dependencyURLs))
	for i, url := range accepted.dependencyURLs {
		namespaces[i] = goja.Undefined()
		if updatedByURL[url] != nil {
			namespaces[i] = updatedByURL[url].Namespace()
		}
	}
	if accepted.isArray {
		return ecma.NewArray(h.host.Runtime, namespaces)
	}
	return namespaces[0]
}

// findDisposeCall returns the call of entry's dispose callback, or nil if it has none or that has already run.
func (h *hotContexts) findDisposeCall(entry *loader.Entry) cleanupCall {
	context := h.byEntry[entry]
	if context == nil || context.onDispose == nil || context.isDisposed {
		return nil
	}
	return func() goja.Value {
		context.isDisposed = true
		return h.callProtected(context.onDispose, h.dataByURL[entry.URL])
	}
}

func (h *hotContexts) collectDisposeCalls(entries []*loader.Entry) (calls []cleanupCall) {
	for _, entry := range entries {
		if call := h.findDisposeCall(entry); call != nil {
			calls = append(calls, call)
		}
	}
	return calls
}

func (h *hotContexts) collectPruneCalls(entries []*loader.Entry) (calls []cleanupCall) {
	for _, entry := range entries {
		if context := h.byEntry[entry]; context != nil && context.onPrune != nil {
			calls = append(calls, func() goja.Value { return h.callProtected(context.onPrune, h.dataByURL[entry.URL]) })
		}
	}
	return calls
}

// listDisposed returns the modules whose dispose callback has run, and that are still in the registry.
func (h *hotContexts) listDisposed() []*loader.Entry {
	return h.loader.Registry().Filter(func(entry *loader.Entry) bool { return h.byEntry[entry] != nil && h.byEntry[entry].isDisposed })
}

// deleteEvicted deletes the contexts of all evicted versions, and the data of the modules in pruned.
func (h *hotContexts) deleteEvicted(pruned []*loader.Entry) {
	maps.DeleteFunc(h.byEntry, func(entry *loader.Entry, _ *hotContext) bool { return entry.IsEvicted() })
	h.invalidated = slices.DeleteFunc(h.invalidated, (*loader.Entry).IsEvicted)
	for _, entry := range pruned {
		delete(h.dataByURL, entry.URL)
	}
}

// emitEvent calls the listeners that current versions have added with import.meta.hot.on.
func (h *hotContexts) emitEvent(event string, payload goja.Value) {
	var listeners []goja.Value
	for entry, context := range h.byEntry {
		if !entry.IsEvicted() {
			listeners = append(listeners, context.listeners[event]...)
		}
	}
	for _, listener := range listeners {
		h.callProtected(listener, payload)
	}
}
