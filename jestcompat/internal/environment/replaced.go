package environment

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/internal/engine"
	"github.com/cloche/cloche/internal/fileurl"
	"github.com/cloche/cloche/internal/loader"
	"github.com/cloche/cloche/internal/records"
)

// This file replaces the modules that are slowest to evaluate when a DOM loads. Each only builds a lookup table.

// replacedModule is a kind of module whose exports Go supplies.
type replacedModule struct {
	// scheme prefixes the module's URL, so the registry holds the replacement beside the original.
	scheme string
	// matches reports whether a request for specifier, which resolved to url, gets the replacement.
	matches func(specifier, url string, context loader.ResolveContext) bool
	// createExports returns the exports that replace those of the module at url.
	createExports func(e *Environment, url string) goja.Value
	// isNamespace makes the exports the module's namespace, as [loader.Loaded.Namespace] does.
	isNamespace bool
}

var replacedModules = []replacedModule{
	{scheme: "deferred:", matches: isDeferredPackage, createExports: (*Environment).createDeferredExports},
	{scheme: "entity-table:", matches: isEntityTable, createExports: (*Environment).createEntityExports, isNamespace: true},
}

// resolveReplaced is the resolve hook that prefixes the URL of each of replacedModules with its scheme.
func resolveReplaced(specifier string, context loader.ResolveContext, next loader.ResolveFunc) (loader.Resolved, error) {
	resolved, err := next(specifier, context)
	if err != nil || context.ResolveOnly {
		return resolved, err
	}
	for _, module := range replacedModules {
		if module.matches(specifier, resolved.URL, context) {
			return loader.Resolved{URL: module.scheme + resolved.URL}, nil
		}
	}
	return resolved, nil
}

// loadReplaced is the load hook for the URLs that resolveReplaced returns, and for the table of host name characters.
func (e *Environment) loadReplaced(url string, context loader.LoadContext, next loader.LoadFunc) (loader.Loaded, error) {
	for _, module := range replacedModules {
		if originalURL, ok := strings.CutPrefix(url, module.scheme); ok {
			loaded := newHostModule(func() goja.Value { return module.createExports(e, originalURL) })
			loaded.Namespace = module.isNamespace
			return loaded, nil
		}
	}
	loaded, err := next(url, context)
	if err != nil || !strings.HasSuffix(url, hostNameTablePath) {
		return loaded, err
	}
	return e.loadLazyJSONArray(url, loaded.Source)
}

// newHostModule returns a module that calls createExports when it is evaluated.
func newHostModule(createExports func() goja.Value) loader.Loaded {
	evaluate := func(*records.Module) (goja.Value, error) { return createExports(), nil }
	return loader.Loaded{Format: loader.FormatHost, Object: &records.Object{Evaluate: evaluate}}
}

// deferredPackages build a table that few tests use, and have no other side effect. They take up to half of jsdom's load time.
var deferredPackages = []string{"iconv-lite", "mime-types", "psl", "tldts"}

func isDeferredPackage(specifier, _ string, context loader.ResolveContext) bool {
	return context.Require && slices.Contains(deferredPackages, specifier) && fileurl.InPackage(context.ParentURL)
}

// createDeferredExports returns a proxy that requires the module at url on first use.
func (e *Environment) createDeferredExports(url string) goja.Value {
	requireOriginal := func() *goja.Object { return e.loader.Require(url, "").ToObject(e.host.Runtime) }
	return e.host.NewDynamicObject(ecma.ForwardingObject(requireOriginal))
}

// isEntityTable matches the table with which both DOMs decode HTML entities. The package
// entities unpacks it one character at a time, which takes up to a quarter of a realm's setup.
func isEntityTable(_, url string, context loader.ResolveContext) bool {
	return strings.HasSuffix(url, "/generated/decode-data-html.js") && strings.Contains(context.ParentURL, "/node_modules/entities/")
}

// createEntityExports evaluates the module at url in the first realm of a run.
// If it exports only Uint16Arrays, later realms get copies of them and do not evaluate it.
func (e *Environment) createEntityExports(url string) goja.Value {
	vm := e.host.VM
	uint16Array := vm.Intrinsic("Uint16Array")
	if cached, ok := e.Cache.entityTables.Load(url); ok {
		exports := vm.NewObject()
		ecma.DefineHidden(exports, "__esModule", vm.ToValue(true))
		for name, data := range cached.(map[string][]byte) {
			ecma.Define(exports, name, vm.Construct(uint16Array, vm.ToValue(vm.NewArrayBuffer(slices.Clone(data)))))
		}
		return exports
	}
	exports := e.loader.Require(url, "").ToObject(vm.Runtime)
	bytesByName := map[string][]byte{}
	for _, name := range exports.Keys() {
		if value := exports.Get(name); vm.InstanceOf(value, uint16Array) {
			data, _ := ecma.GetBytes(value)
			bytesByName[name] = slices.Clone(data)
		} else if name != "__esModule" {
			return exports
		}
	}
	e.Cache.entityTables.Store(url, bytesByName)
	return exports
}

// hostNameTablePath is a JSON array of thousands of rows, of which parsing a URL reads a few.
const hostNameTablePath = "/node_modules/tr46/lib/mappingTable.json"

// loadLazyJSONArray returns a module that exports the JSON array in source as a [lazyJSONArray].
func (e *Environment) loadLazyJSONArray(url, source string) (loader.Loaded, error) {
	cached, ok := e.Cache.jsonArrays.Load(url)
	if !ok {
		var elements []json.RawMessage
		if err := json.Unmarshal([]byte(source), &elements); err != nil {
			return loader.Loaded{}, err
		}
		cached, _ = e.Cache.jsonArrays.LoadOrStore(url, elements)
	}
	array := &lazyJSONArray{vm: e.host.VM, elements: cached.([]json.RawMessage), parsed: map[int]goja.Value{}}
	return newHostModule(func() goja.Value { return e.host.NewDynamicArray(array) }), nil
}

// lazyJSONArray is a read-only [goja.DynamicArray] that parses each element when it is first read.
type lazyJSONArray struct {
	vm       *engine.VM
	elements []json.RawMessage
	parsed   map[int]goja.Value
}

func (a *lazyJSONArray) Len() int                 { return len(a.elements) }
func (a *lazyJSONArray) SetLen(int) bool          { return false }
func (a *lazyJSONArray) Set(int, goja.Value) bool { return false }

func (a *lazyJSONArray) Get(index int) goja.Value {
	if index >= 0 && index < len(a.elements) && a.parsed[index] == nil {
		a.parsed[index] = a.vm.Invoke(a.vm.Intrinsic("JSON"), "parse", a.vm.ToValue(string(a.elements[index])))
	}
	return a.parsed[index]
}
