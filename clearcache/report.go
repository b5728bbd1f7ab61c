package clearcache

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"weak"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/builtins/inspect"
	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/internal/engine"
	"github.com/cloche/cloche/internal/extension"
	"github.com/cloche/cloche/internal/listeners"
	"github.com/cloche/cloche/internal/loader"
	"github.com/cloche/cloche/sandbox"
)

// Report lists the cleared modules, and checks whether they have been garbage-collected. It keeps no module alive.
// Like its realm, it must be used by one goroutine at a time.
type Report struct {
	// Cleared lists the URLs of the modules, in the order of their first request.
	Cleared []string

	realm   *sandbox.Realm
	modules []clearedModule
}

// clearedModule holds weak references to the parts of one cleared module.
type clearedModule struct {
	url string
	// entry is reachable from the module's record, its namespace and each of its functions.
	entry weak.Pointer[loader.Entry]
	// exports is a CommonJS module's module.exports, which can outlive entry.
	exports weak.Pointer[goja.Object]
	// importers lists the modules that are linked to this one, or that may have stored the result of require.
	importers []weak.Pointer[loader.Entry]
}

// HolderKind classifies what keeps a module alive.
type HolderKind string

// The kinds of holder. Reference is reported for a live module that has no holder of another kind.
const (
	Importer HolderKind = "importer"
	Timer    HolderKind = "timer"
	Listener HolderKind = "listener"
	Socket   HolderKind = "socket"
	// Handle is any other work on the event loop, such as a file watcher or a subprocess.
	Handle    HolderKind = "handle"
	Reference HolderKind = "reference"
)

// Holder is one reason why a cleared module is alive.
type Holder struct {
	// URL identifies the cleared module.
	URL  string
	Kind HolderKind
	// Detail is an importer's URL, a listener's event and emitter, or Node's name for a handle.
	Detail string
}

func (h Holder) String() string {
	switch h.Kind {
	case Importer:
		return fmt.Sprintf("%s is held by its importer %s", h.URL, h.Detail)
	case Reference:
		return h.URL + " is held by a reference from JavaScript or Go code to its namespace, its exports or one of its functions"
	}
	return fmt.Sprintf("%s is held by a %s (%s)", h.URL, h.Kind, h.Detail)
}

// HeldError reports that cleared modules are still alive.
type HeldError struct {
	Holders []Holder
}

func (e *HeldError) Error() string {
	var text strings.Builder
	text.WriteString("not every cleared module has been released:")
	for _, holder := range e.Holders {
		text.WriteString("\n  " + holder.String())
	}
	return text.String()
}

// newReport starts to observe entries, which are the members of cleared in registry order. It omits those that were never loaded.
func newReport(realm *sandbox.Realm, entries []*loader.Entry, cleared entrySet) *Report {
	l := extension.For(realm).Loader()
	report := &Report{realm: realm}
	for _, entry := range entries {
		if entry.Format == "" {
			continue
		}
		module := clearedModule{url: entry.URL, entry: weak.Make(entry)}
		for _, importer := range entry.Importers() {
			if importer.ImportsStatically(entry) || importer.Module() == nil {
				module.importers = append(module.importers, weak.Make(importer))
			}
		}
		if exports, ok := l.Instances().FindCommonJSExports(entry).(*goja.Object); ok && !ecma.IsCallable(exports) && !reexportsRetainedModule(realm, entry, exports, cleared) {
			module.exports = weak.Make(exports)
		}
		report.Cleared = append(report.Cleared, entry.URL)
		report.modules = append(report.modules, module)
	}
	return report
}

// reexportsRetainedModule reports whether exports, the module.exports of entry, are those of a dependency that is not cleared.
func reexportsRetainedModule(realm *sandbox.Realm, entry *loader.Entry, exports goja.Value, cleared entrySet) bool {
	return slices.ContainsFunc(entry.Imports(), func(imported *loader.Entry) bool {
		loaded := extension.For(realm).Host().GetLoaded(strings.TrimPrefix(imported.URL, "node:"))
		return !cleared[imported] && cmp.Or(loaded, extension.For(realm).Loader().Instances().FindCommonJSExports(imported)) == exports
	})
}

func (m clearedModule) isAlive() bool { return m.entry.Value() != nil || m.exports.Value() != nil }

// Holders runs the garbage collector, and returns the holders of each module that survives. The result is empty
// if all have been released. Holders of the kind Listener are detected only in a realm with [Extension].
func (r *Report) Holders() (holders []Holder, err error) {
	// An empty eviction frees the compiled code that the previous one retained for a reload.
	err = r.realm.Do(context.Background(), func() { extension.For(r.realm).Loader().Evictor().Evict(nil) })
	if err != nil {
		return nil, err
	}
	// The second collection frees what the cleanups of the first have released, such as the values of weak maps.
	for range 2 {
		if slices.ContainsFunc(r.modules, clearedModule.isAlive) {
			runtime.GC()
			runtime.Gosched()
		}
	}
	err = r.realm.Do(context.Background(), func() {
		resourceHolders := r.collectResourceHolders()
		unreported := map[weak.Pointer[loader.Entry]]bool{}
		for _, module := range r.modules {
			unreported[module.entry] = true
		}
		for _, module := range r.modules {
			holders = append(holders, module.listHolders(resourceHolders, unreported)...)
			delete(unreported, module.entry)
		}
	})
	return holders, err
}

// collectResourceHolders returns the open handles and registered listeners of each evicted module.
func (r *Report) collectResourceHolders() map[*loader.Entry][]Holder {
	host := extension.For(r.realm).Host()
	resourceHolders := map[*loader.Entry][]Holder{}
	addHolder := func(scope *engine.Scope, kind HolderKind, detail string) {
		entry := loader.OwnerOf(scope)
		if holder := (Holder{entry.URL, kind, detail}); !slices.Contains(resourceHolders[entry], holder) {
			resourceHolders[entry] = append(resourceHolders[entry], holder)
		}
	}
	isCleared := func(scope *engine.Scope) bool {
		return loader.OwnerOf(scope) != nil && loader.OwnerOf(scope).IsEvicted()
	}
	for _, handle := range host.Loop.ListHandles() {
		if scope := handle.Opener.Value(); isCleared(scope) {
			addHolder(scope, classifyHandle(handle.Kind), handle.Kind)
		}
	}
	for _, listener := range listeners.For(r.realm).ListListeners() {
		if scope := listener.FunctionScope.Value(); isCleared(scope) && listener.CountRegistrations() > 0 {
			addHolder(scope, Listener, inspect.FormatValue(host.VM, listener.Event())+" on "+ecma.Get(ecma.Get(listener.Target(), "constructor"), "name").String())
		}
	}
	return resourceHolders
}

func classifyHandle(handleKind string) HolderKind {
	switch {
	case handleKind == "Timeout", handleKind == "Immediate":
		return Timer
	case strings.HasPrefix(handleKind, "TCP"), strings.HasPrefix(handleKind, "TLS"), strings.HasPrefix(handleKind, "Pipe"):
		return Socket
	}
	return Handle
}

// listHolders returns the holders of m, or nil if it has been collected. An importer in unreported, which comes later
// in the report, counts only if it has a handle or a listener. Otherwise the members of a cycle would only name each other.
func (m clearedModule) listHolders(resourceHolders map[*loader.Entry][]Holder, unreported map[weak.Pointer[loader.Entry]]bool) []Holder {
	if !m.isAlive() {
		return nil
	}
	holders := resourceHolders[m.entry.Value()]
	slices.SortFunc(holders, func(a, b Holder) int { return cmp.Compare(a.String(), b.String()) })
	for _, importer := range m.importers {
		if entry := importer.Value(); entry != nil && (!unreported[importer] || len(resourceHolders[entry]) > 0) {
			holders = append(holders, Holder{m.url, Importer, entry.URL})
		}
	}
	if len(holders) == 0 {
		return []Holder{{URL: m.url, Kind: Reference}}
	}
	return holders
}
