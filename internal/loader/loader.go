package loader

import (
	"cmp"
	"context"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/compile"
	"github.com/cloche/cloche/internal/engine"
	"github.com/cloche/cloche/internal/records"
	"github.com/cloche/cloche/internal/resolve"
	"github.com/cloche/cloche/vmmodules"
)

// Options configure how modules are found and compiled. The zero value follows Node.
// Package vmmodules/loader documents the fields.
type Options struct {
	Resolution           resolve.Options
	Hooks                []Hooks
	Profile              ProfileFunc
	Cache                *Cache
	CompileAhead         bool
	ReadOnlyRequireCache bool
	MaxModules           int
	MaxSourceSize        int64
}

const defaultMaxModules = 1_000_000

// Loader loads modules into one runtime. It holds its parts by value, so that a realm allocates them at once.
//
// Package vmmodules/loader converts a *Loader to its own type, so an exported field would become public.
type Loader struct {
	host        *records.Host
	environment Environment
	cache       *Cache
	provided    providedModules

	resolver     resolver
	reader       sourceReader
	hooks        HookChain
	compiler     compiler
	registry     Registry
	factory      factory
	linker       linker
	importMeta   importMetaInitializer
	commonJS     commonJS
	requireCache requireCache
	instances    Instances
	evictor      Evictor
	packages     Packages
	events       Events
}

var loaderSlot = engine.NewRealmSlot[*Loader]()

// New returns the loader of a runtime that has neither a loader nor a [records.Host] yet.
func New(runtime *goja.Runtime, environment Environment, options Options) *Loader {
	vm := engine.For(runtime)
	l := newLoader(vm, NewHost(runtime), environment, options)
	l.host.SetOptions(records.HostOptions{ImportDynamically: l.Link, InitializeImportMeta: l.importMeta.fillImportMeta})
	loaderSlot.Set(vm, l)
	return l
}

// NewHost prepares a runtime for modules. The host's errors are of type [*vmmodules.Error].
func NewHost(runtime *goja.Runtime) *records.Host {
	return (*records.Host)(vmmodules.NewHost(runtime, vmmodules.HostOptions{}))
}

// For returns the loader that [New] created for runtime.
func For(runtime *goja.Runtime) *Loader {
	return loaderSlot.GetOrCreate(engine.For(runtime), func() *Loader { panic("loader: the runtime has no loader") })
}

// NewIsolatedLoader returns another loader for the same runtime and environment, with its own
// registry, hooks and options. It is for a tool's modules, which the program's mocks and
// resolution settings must not affect. An import() in those modules still goes to l.
func (l *Loader) NewIsolatedLoader(options Options) *Loader {
	return newLoader(l.registry.vm, l.host, l.environment, options)
}

func newLoader(vm *engine.VM, host *records.Host, environment Environment, options Options) *Loader {
	cache := options.Cache
	if cache == nil {
		cache = &Cache{}
	}
	maxSourceSize := min(cmp.Or(options.MaxSourceSize, compile.MaxSourceSize), compile.MaxSourceSize)

	l := &Loader{host: host, environment: environment, cache: cache, provided: providedModules{}}
	l.events = Events{vm: vm, host: host}
	l.registry = Registry{vm: vm, cache: cache, entries: map[entryKey]*Entry{}, maxSize: cmp.Or(options.MaxModules, defaultMaxModules)}
	l.requireCache = requireCache{vm: vm, readOnly: options.ReadOnlyRequireCache}
	l.resolver = newResolver(&l.environment, cache, l.provided, options.Resolution)
	l.reader = sourceReader{environment: &l.environment, cache: cache, provided: l.provided, maxSourceSize: maxSourceSize}
	l.packages = Packages{environment: &l.environment, cache: cache, resolver: &l.resolver}
	l.hooks = HookChain{resolver: &l.resolver, reader: &l.reader, registry: &l.registry, events: &l.events}
	l.compiler = compiler{
		environment: &l.environment, cache: cache, resolver: &l.resolver, reader: &l.reader, events: &l.events,
		findProfile: options.Profile, maxSourceSize: maxSourceSize, compilesAhead: options.CompileAhead,
	}
	l.instances = Instances{
		vm: vm, host: host, environment: &l.environment,
		registry: &l.registry, commonJS: &l.commonJS, requireCache: &l.requireCache, events: &l.events,
	}
	l.factory = factory{
		vm: vm, host: host, resolver: &l.resolver, hooks: &l.hooks, compiler: &l.compiler,
		registry: &l.registry, instances: &l.instances, commonJS: &l.commonJS,
	}
	l.linker = linker{resolver: &l.resolver, hooks: &l.hooks, compiler: &l.compiler, registry: &l.registry, factory: &l.factory}
	l.importMeta = importMetaInitializer{vm: vm, host: host, registry: &l.registry, linker: &l.linker}
	l.commonJS = commonJS{
		vm: vm, host: host, environment: &l.environment, resolver: &l.resolver, hooks: &l.hooks, compiler: &l.compiler,
		registry: &l.registry, factory: &l.factory, linker: &l.linker, instances: &l.instances, events: &l.events, cache: &l.requireCache,
	}
	l.evictor = Evictor{
		vm: vm, host: host, cache: cache,
		registry: &l.registry, requireCache: &l.requireCache, instances: &l.instances, packages: &l.packages,
	}
	l.hooks.registerInitialHooks(options.Hooks)
	return l
}

// SetEnvironment replaces the loader's environment. It must be called before the first request.
func (l *Loader) SetEnvironment(environment Environment) {
	l.environment = environment
	l.resolver.files.FS = environment.FS
}

// SetProfileFunc replaces [Options.Profile]. It must be called before the first request.
func (l *Loader) SetProfileFunc(findProfile ProfileFunc) { l.compiler.findProfile = findProfile }

// Host returns the host of the loader's modules.
func (l *Loader) Host() *records.Host { return l.host }

// Cache returns the loader's cache, which other loaders may share.
func (l *Loader) Cache() *Cache { return l.cache }

// Hooks returns the loader's chain of hooks.
func (l *Loader) Hooks() *HookChain { return &l.hooks }

// Registry returns the loader's module registry.
func (l *Loader) Registry() *Registry { return &l.registry }

// Instances returns the loader's evaluated modules.
func (l *Loader) Instances() *Instances { return &l.instances }

// Evictor returns the part of the loader that removes modules.
func (l *Loader) Evictor() *Evictor { return &l.evictor }

// Packages returns the loader's index of packages.
func (l *Loader) Packages() *Packages { return &l.packages }

// Events returns the loader's source of timing events.
func (l *Loader) Events() *Events { return &l.events }

// Provide serves the bare specifier name from Go, with priority over any package. createExports is
// called once, on first use. The properties of its result are the named exports, and unless
// one of them is named default, the result itself is the default export.
func (l *Loader) Provide(name string, createExports func() goja.Value) {
	l.provided.addModule(name, createExports)
}

// AddTranslator makes modules of a format that the loader does not implement, such as [FormatWasm], importable.
func (l *Loader) AddTranslator(format Format, translate Translator) {
	l.factory.addTranslator(format, translate)
}

// OnImportMeta adds a function that may add fields to each module's import.meta.
func (l *Loader) OnImportMeta(initialize func(meta *goja.Object, entry *Entry)) {
	l.importMeta.addCallback(initialize)
}

// Link is the loader's [records.Linker].
func (l *Loader) Link(request *records.Request) (*records.Module, error) {
	return l.linker.linkRequest(request)
}

// Load imports specifier relative to the working directory, and runs the event loop until the module has been evaluated.
func (l *Loader) Load(ctx context.Context, specifier string) (*records.Module, error) {
	return l.host.Import(ctx, records.Request{Specifier: specifier}, l.Link)
}

// LoadMain is [Loader.Load] for a program's entry point. path may omit the file's extension.
func (l *Loader) LoadMain(ctx context.Context, path string) (*records.Module, error) {
	path = l.environment.toAbsolute(path)
	return l.host.Import(ctx, records.Request{Specifier: path}, func(request *records.Request) (*records.Module, error) {
		if request.Referrer != nil {
			return l.Link(request)
		}
		module, err := l.linker.fetchMain(path)
		// Node evaluates an ES module in a promise job, so its jobs run before its process.nextTick callbacks.
		request.Dynamic = err == nil && l.registry.Main().Format == FormatModule
		return module, err
	})
}

// FetchMain makes the file at path the entry point, as [Loader.LoadMain] does, and returns its record without loading its imports.
func (l *Loader) FetchMain(path string) (*records.Module, error) {
	return l.linker.fetchMain(l.environment.toAbsolute(path))
}

// Import is import() in the file at parentPath, or in the working directory if that is "". It returns a promise.
func (l *Loader) Import(specifier, parentPath string) goja.Value {
	return l.host.ImportDynamically(records.Request{Specifier: specifier, Script: parentPath}, l.Link)
}

// Require is require in the file at parentPath, or in the working directory if that is "".
func (l *Loader) Require(specifier, parentPath string) goja.Value {
	return l.commonJS.requireFrom(specifier, parentPath)
}

// Resolve returns the URL of specifier for the file at parentPath. It calls the resolve hooks, and loads nothing.
// require selects the algorithm of require instead of that of import.
func (l *Loader) Resolve(specifier, parentPath string, require bool) (string, error) {
	parent, err := l.linker.findScriptEntry(parentPath)
	if err != nil {
		return "", err
	}
	return l.linker.resolveOnly(specifier, parent, require)
}

// Isolate gives the loader a new registry and require.cache until restore is called. They start with the
// entries for which isShared returns true, or none if it is nil. Built-ins and provided modules keep their values.
func (l *Loader) Isolate(isShared func(*Entry) bool) (restore func()) {
	l.commonJS.createClassOnce()
	shared, restoreRegistry := l.registry.isolateEntries(isShared)
	restoreCache := l.requireCache.isolateModules(shared)
	return func() {
		restoreRegistry()
		restoreCache()
	}
}

// BeginSwap starts to replace the entries in old, and records them in pins.
func (l *Loader) BeginSwap(old []*Entry, pins []*Pin) *Swap {
	swap := &Swap{resolver: &l.resolver, registry: &l.registry, factory: &l.factory, linker: &l.linker, commonJS: &l.commonJS, evictor: &l.evictor}
	swap.detachOldVersions(old, pins)
	return swap
}

// NewNodeModule returns the exports of node:module. It must be called only once for a loader.
func (l *Loader) NewNodeModule() *goja.Object {
	api := &nodeModule{
		vm: l.registry.vm, host: l.host, environment: &l.environment,
		resolver: &l.resolver, hooks: &l.hooks, commonJS: &l.commonJS, instances: &l.instances,
	}
	return api.createExports()
}
