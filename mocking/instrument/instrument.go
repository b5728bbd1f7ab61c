// Package instrument reversibly patches the exports of modules, for tracing and monitoring.
//
//	hook, err := instrument.For(realm).Hook(ctx, instrument.Match{Package: "pg", Versions: "^8"},
//		func(module *instrument.Module) error {
//			return module.Wrap("Client.prototype.query", instrument.Callbacks{Start: begin, End: finish})
//		})
//	err = hook.Remove(ctx)
//
// A patch rebinds the module's own bindings, so there is no wrapper module and the other exports
// stay live. Several hooks can patch one export, and can be removed in any order.
//
// [Extension] provides the same API to JavaScript code as the module "cloche:instrument", and implements
// import-in-the-middle and require-in-the-middle. Package otelbridge turns wrapped calls into OpenTelemetry spans.
package instrument

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"weak"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/builtins"
	"github.com/cloche/cloche/internal/builtins/process"
	"github.com/cloche/cloche/internal/engine"
	"github.com/cloche/cloche/internal/extension"
	"github.com/cloche/cloche/internal/loader"
	"github.com/cloche/cloche/sandbox"
)

// Instrumenter holds the hooks of one realm.
type Instrumenter struct {
	// OnError, if not nil, receives every failure of a patch or a callback. By default, the
	// first failure of each is emitted as a process warning. The application continues in both cases.
	OnError func(error)

	realm  *sandbox.Realm
	host   *builtins.Host
	loader *loader.Loader
	hooks  []*Hook
	// unwatch unsubscribes from the loader. It is nil while there are no hooks.
	unwatch func()

	// properties holds the patched properties of each object, by name.
	properties weakMap[map[string]*property]
	// assignments maps each function that a hook has assigned, and its proxy, to the assignment.
	assignments weakMap[*assignment]
	// proxyTargets maps each result of newProxy to the original function.
	proxyTargets weakMap[*goja.Object]
}

var instrumenterSlot = engine.NewRealmSlot[*Instrumenter]()

// For returns the instrumenter of realm.
func For(realm *sandbox.Realm) *Instrumenter {
	host := extension.For(realm).Host()
	return instrumenterSlot.GetOrCreate(host.VM, func() *Instrumenter {
		return &Instrumenter{realm: realm, host: host, loader: extension.For(realm).Loader()}
	})
}

// Hook is an installed patch function, with the modules that it has patched.
type Hook struct {
	instrumenter *Instrumenter
	matches      moduleMatcher
	patch        func(module *Module) error
	isRemoved    bool

	patched map[instanceKey]*Module
	// evicted holds weak references, by URL, to patched modules that have left the registry.
	// They stay patched for their remaining users until a new version is patched.
	evicted map[string]weak.Pointer[Module]
}

// instanceKey identifies a module instance by its entry. A built-in outlives its entries, so it is identified by name.
type instanceKey struct {
	entry   *loader.Entry
	builtin string
}

func newInstanceKey(entry *loader.Entry) instanceKey {
	if name := entry.BuiltinName(); name != "" {
		return instanceKey{builtin: name}
	}
	return instanceKey{entry: entry}
}

// Hook calls patch for every instance of a module that match selects: after its evaluation
// and before that of its importers, or immediately if it is already loaded.
//
// patch is called inside the VM. If it returns an error, throws or panics, its changes are undone and the failure
// is passed to [Instrumenter.OnError]. Hook itself returns an error if match is invalid or patch is nil.
func (in *Instrumenter) Hook(ctx context.Context, match Match, patch func(module *Module) error) (*Hook, error) {
	matches, err := in.compileMatch(match)
	if err != nil {
		return nil, err
	}
	if patch == nil {
		return nil, errors.New("the patch function is nil")
	}
	hook := &Hook{instrumenter: in, matches: matches, patch: patch}
	if err := in.realm.Do(ctx, func() { hook.install(match) }); err != nil {
		return nil, err
	}
	return hook, nil
}

func (h *Hook) install(match Match) {
	h.register()
	h.patchLoadedModules()
	if match.Builtin != "" {
		// Globals and other built-ins bypass the loader, so load the module now to have it patched.
		h.instrumenter.loader.Instances().RequireBuiltin(match.Builtin)
	}
}

// register applies h to the modules that are loaded from now on.
func (h *Hook) register() {
	in := h.instrumenter
	h.patched = map[instanceKey]*Module{}
	h.evicted = map[string]weak.Pointer[Module]{}
	in.hooks = append(slices.Clip(in.hooks), h)
	if in.unwatch == nil {
		in.unwatch = in.loader.Instances().Watch(loader.Watcher{Ready: in.handleInstanceReady, Removed: in.handleEntryRemoved})
	}
}

// patchLoadedModules applies h to the modules that are already loaded.
func (h *Hook) patchLoadedModules() {
	for _, entry := range h.instrumenter.loader.Registry().ListLoaded() {
		if instance, ok := h.instrumenter.loader.Instances().Find(entry); ok {
			h.patchIfMatching(instance, loader.RouteRequire)
			if len(entry.Records()) > 0 {
				h.patchIfMatching(instance, loader.RouteImport)
			}
		}
	}
}

func (in *Instrumenter) handleInstanceReady(instance loader.Instance, route loader.Route) {
	for _, hook := range in.hooks {
		hook.patchIfMatching(instance, route)
	}
}

// patchIfMatching patches instance if h matches it, and has not patched it yet.
func (h *Hook) patchIfMatching(instance loader.Instance, route loader.Route) {
	if h.isRemoved || !h.matches(instance, route) {
		return
	}
	key := newInstanceKey(instance.Entry)
	earlier := h.patched[key]
	if earlier != nil && earlier.instance.Record == instance.Record && earlier.instance.Holder == instance.Holder {
		return
	}
	// Two versions of a module may re-export the same binding, which must not be patched twice.
	earlier.undoPatch()
	h.undoEvicted(instance.Entry.URL)

	module := h.instrumenter.newModule(instance)
	h.patched[key] = module
	var patchErr error
	callErr := h.instrumenter.host.Executor.CallUserCode(func() { patchErr = h.patch(module) })
	if err := cmp.Or(callErr, patchErr); err != nil {
		module.undoPatch()
		h.instrumenter.reportError(fmt.Errorf("the patch of %s failed and was undone: %w", module, err), true)
	}
}

// handleEntryRemoved moves the patches of entry to each hook's evicted modules.
func (in *Instrumenter) handleEntryRemoved(entry *loader.Entry) {
	key := instanceKey{entry: entry}
	for _, hook := range in.hooks {
		if module := hook.patched[key]; module != nil {
			delete(hook.patched, key)
			url := entry.URL
			hook.evicted[url] = weak.Make(module)
			// A reload evaluates the new version before it removes the old one, and a rollback restores the old one.
			// So only the next tick shows whether a patched version has replaced entry.
			in.host.Loop.NextTick(func() {
				if hook.patched[instanceKey{entry: in.loader.Registry().Lookup(url)}] != nil {
					hook.undoEvicted(url)
				}
			})
		}
	}
}

func (h *Hook) undoEvicted(url string) {
	h.evicted[url].Value().undoPatch()
	delete(h.evicted, url)
}

// Remove undoes the hook's patches for all importers, and keeps those of other hooks. A wrapper that
// JavaScript code still references only forwards its calls. Later calls of Remove have no effect.
func (h *Hook) Remove(ctx context.Context) error {
	return h.instrumenter.realm.Do(ctx, h.uninstall)
}

func (h *Hook) uninstall() {
	if h.isRemoved {
		return
	}
	in := h.instrumenter
	h.isRemoved = true
	in.hooks = slices.DeleteFunc(slices.Clone(in.hooks), func(other *Hook) bool { return other == h })
	for _, module := range h.patched {
		module.undoPatch()
	}
	for _, module := range h.evicted {
		module.Value().undoPatch()
	}
	clear(h.patched)
	clear(h.evicted)
	if len(in.hooks) == 0 && in.unwatch != nil {
		in.unwatch()
		in.unwatch = nil
	}
}

// reportError passes err to OnError. If that is nil, it emits a warning if isFirst marks the first failure of a callback.
func (in *Instrumenter) reportError(err error, isFirst bool) {
	switch {
	case in.OnError != nil:
		in.OnError(err)
	case isFirst:
		message := err.Error()
		if thrown, ok := errors.AsType[*engine.Thrown](err); ok && len(thrown.Frames) > 0 {
			message += "\n    at " + thrown.Frames[0].String()
		}
		process.EmitWarning(in.host, "InstrumentationWarning", "", strings.ToUpper(message[:1])+message[1:])
	}
}
