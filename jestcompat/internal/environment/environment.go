// Package environment sets up a test file's environment: jsdom, happy-dom or a custom one.
//
// The DOM is loaded from the project's node_modules and runs in the test's runtime, so its objects need no membrane.
// It has a separate loader, which the tests' mocks, name mappers and export conditions do not affect.
//
// js/jest.js and js/vitest.js implement each runner's environments, using the functions of native.go.
package environment

import (
	"embed"
	"slices"
	"strings"
	"sync"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/builtins"
	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/internal/engine"
	"github.com/cloche/cloche/internal/loader"
	"github.com/cloche/cloche/internal/resolve"
	"github.com/cloche/cloche/jestcompat/internal/dialect"
)

//go:embed js
var scriptFiles embed.FS

var scripts = engine.NewLibrary("cloche:environment", scriptFiles)

// Cache holds the compiled code and tables that the realms of one run share. The zero value is ready to use, and safe for concurrent use.
type Cache struct {
	modules loader.Cache
	// wrappedSources maps a URL to its [wrappedSource].
	wrappedSources sync.Map
	// jsonArrays maps a URL to the elements of a [lazyJSONArray].
	jsonArrays sync.Map
	// entityTables maps a URL to the bytes of each export; see [Environment.createEntityExports].
	entityTables sync.Map
}

// Options select and configure the environment of a realm.
type Options struct {
	// Name is "node", "jsdom", "happy-dom", or the path or package name of a custom environment.
	Name string
	// Settings is testEnvironmentOptions or environmentOptions, as decoded JSON.
	Settings map[string]any
	// DocblockPragmas holds the values of each pragma in the docblock of a Jest test file.
	DocblockPragmas map[string][]string
	Dialect         dialect.Dialect
	// Root is the project's root directory.
	Root     string
	TestPath string
	Cache    *Cache
}

// Environment is the test environment of one realm. Its methods must be called inside the VM.
type Environment struct {
	Options
	host   *builtins.Host
	loader *loader.Loader
	// teardown is the function that a custom environment registered with onTeardown, or nil.
	teardown goja.Value
}

// New returns the environment of the realm of host. It runs no JavaScript.
func New(host *builtins.Host, options Options) *Environment {
	return &Environment{Options: options, host: host}
}

// SetUp installs the environment's globals. It returns a promise, or nil if there is nothing to wait for.
func (e *Environment) SetUp() goja.Value {
	if e.Name == "node" {
		return nil
	}
	vm := e.host.VM
	hooks := []loader.Hooks{{Resolve: resolveVMModule}, {Resolve: resolveReplaced, Load: e.loadReplaced}}
	if e.Dialect.IsJest() {
		hooks = append(hooks, loader.Hooks{Load: e.loadWithNodeGlobals})
	}
	e.Cache.modules.SetFrozen(true)
	e.loader = loader.For(vm.Runtime).NewIsolatedLoader(loader.Options{
		Cache: &e.Cache.modules, Resolution: resolve.Options{Probe: true}, Hooks: hooks,
		// Compiling ahead uses a file's original source, so its result would not match the wrapped source.
		CompileAhead: !e.Dialect.IsJest(),
	})
	native := e.newNative()
	loadScript := func(file string) goja.Value { return e.host.LoadScript(scripts, file, native) }
	dialectFile := "js/" + string(e.Dialect.Runner) + ".js"
	for name, export := range providedModules {
		e.loader.Provide(name, func() goja.Value { return ecma.Get(loadScript(dialectFile), export) })
	}
	e.loader.Provide(contextsModule, func() goja.Value { return ecma.Get(loadScript("js/contexts.js"), "vm") })
	return vm.Invoke(loadScript(dialectFile), "setUp")
}

// HasWindow reports whether the environment has installed a DOM.
func (e *Environment) HasWindow() bool {
	return e.Name != "node" && e.host.GlobalObject().Get("document") != nil
}

// HasBrowserTimers reports whether the global setTimeout is a window's, which returns a number.
func (e *Environment) HasBrowserTimers() bool {
	return e.Dialect.IsJest() && e.Name != "happy-dom" && e.HasWindow()
}

// TearDown runs the teardown of a custom environment. It returns a promise, or nil if there is nothing to wait for.
func (e *Environment) TearDown() goja.Value {
	if !ecma.IsCallable(e.teardown) {
		return nil
	}
	return e.host.Call(e.teardown, nil)
}

// setExportConditions makes the test's modules resolve with conditions instead of the project's.
func (e *Environment) setExportConditions(conditions []string) {
	forImport := slices.Concat(conditions, []string{"import"})
	forRequire := slices.Concat(conditions, []string{"require"})
	loader.For(e.host.Runtime).Hooks().Register(loader.Hooks{
		Resolve: func(specifier string, context loader.ResolveContext, next loader.ResolveFunc) (loader.Resolved, error) {
			context.Conditions = forImport
			if context.Require {
				context.Conditions = forRequire
			}
			return next(specifier, context)
		},
	})
}

// contextsModule replaces node:vm. nodeGlobalsModule exports the globals as they were before the window was installed.
const (
	contextsModule    = "cloche-environment-contexts"
	nodeGlobalsModule = "cloche-environment-outside"
)

// providedModules maps each package that a custom environment may import to the export of js/jest.js or js/vitest.js that replaces it.
var providedModules = map[string]string{
	nodeGlobalsModule:        "originalGlobals",
	"jest-environment-jsdom": "jsdomPackage",
	"jest-environment-node":  "nodePackage",
	"vitest/environments":    "environments",
	"vitest/runtime":         "environments",
}

// resolveVMModule is the resolve hook that redirects node:vm to contextsModule.
func resolveVMModule(specifier string, context loader.ResolveContext, next loader.ResolveFunc) (loader.Resolved, error) {
	if strings.TrimPrefix(specifier, "node:") == "vm" {
		specifier = contextsModule
	}
	return next(specifier, context)
}
