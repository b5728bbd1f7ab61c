package modules

import (
	"path/filepath"
	"slices"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/builtins"
	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/internal/extension"
	"github.com/cloche/cloche/internal/fileurl"
	"github.com/cloche/cloche/internal/loader"
	"github.com/cloche/cloche/internal/mocks"
	"github.com/cloche/cloche/internal/records"
	"github.com/cloche/cloche/jestcompat/internal/spy"
	"github.com/cloche/cloche/sandbox"
)

// Registry is the module system of one realm. Its methods must be called inside the VM.
type Registry struct {
	project *Project
	host    *builtins.Host
	loader  *loader.Loader
	mocks   *mocks.Registry
	spies   *spy.Registry
	// currentFile is the setup or test file that was loaded last.
	currentFile string

	// isAutomockEnabled is the state of Jest's enableAutomock.
	isAutomockEnabled bool
	// endIsolation is nil outside Jest's isolateModules.
	endIsolation   func()
	onGenerateMock []goja.Value
	// factories maps a URL to the last factory passed to jest.mock. An entry survives jest.unmock.
	factories map[string]mocks.Factory
	// virtualURLs holds the modules that were mocked with the option virtual, and so need not exist.
	virtualURLs map[string]bool
	// deeplyUnmocked holds the URLs of the modules whose imports are exempt from automock.
	deeplyUnmocked map[string]bool
	// automockSources maps a URL to the result of [Registry.loadAutomockSource].
	automockSources map[string]goja.Value
}

// Install adds the dialect's module mocks to realm, which must have been created with options from [Project.ConfigureRealm].
func (p *Project) Install(realm *sandbox.Realm, spies *spy.Registry) *Registry {
	r := &Registry{
		project: p, host: extension.For(realm).Host(), loader: extension.For(realm).Loader(), mocks: mocks.For(extension.For(realm)),
		spies: spies, isAutomockEnabled: p.Modules.Automock,
	}
	// A test can modify a source file only through these built-ins, so the cache stays frozen until one is loaded.
	for _, name := range []string{"fs", "fs/promises", "child_process"} {
		extension.For(realm).ExtendBuiltin(name, func(*goja.Object) { p.cache.SetFrozen(false) })
	}
	if p.Run.TimeZoneFollowsEnv {
		extension.For(realm).ExtendBuiltin("process", r.guardTimeZone)
	}
	if p.Dialect.IsJest() {
		r.mocks.Fallback = r.findImplicitMock
		r.loader.Hooks().Register(loader.Hooks{Load: r.loadInJestFormat})
	} else {
		r.mocks.AppliesTo = p.isHandledByVite
		r.installVite()
	}
	return r
}

// Provide makes the bare specifier name, such as "vitest", resolve to the result of exports.
func (r *Registry) Provide(name string, exports func() goja.Value) {
	r.loader.Provide(name, exports)
}

// Load imports a setup or test file by path or package name, bypassing mocks, and returns a promise.
func (r *Registry) Load(path string) goja.Value {
	target, err := r.selectFile(path)
	if err != nil {
		failed := r.host.NewDeferred()
		failed.Reject(r.loader.Host().ToException(err))
		return failed.Promise
	}
	return r.mocks.ImportActual(target)
}

// LoadSync evaluates a setup or test file that Jest runs as CommonJS, and returns its namespace. It rethrows the file's exception.
// It returns nil for an ES module, and for a file that is asynchronous or fails to link. Use [Registry.Load] for those.
func (r *Registry) LoadSync(path string) goja.Value {
	target, err := r.selectFile(path)
	if err != nil {
		return nil
	}
	request := records.Request{Specifier: r.mocks.CreateSpecifier(target, mocks.Actual), Script: target.From}
	module, err := r.loader.Link(&request)
	if err != nil || !r.runsAsCommonJS(target) {
		return nil
	}
	err = module.Require(r.loader.Link)
	switch {
	case err == nil:
		return module.Namespace()
	case module.Status() == records.Errored:
		panic(r.loader.Host().ToException(err))
	}
	return nil
}

// runsAsCommonJS reports whether a loaded file is CommonJS, or is compiled to that by the project's transformer.
func (r *Registry) runsAsCommonJS(target mocks.Target) bool {
	if entry := r.loader.Registry().Lookup(target.URL); entry != nil && entry.Format == loader.FormatCommonJS {
		return true
	}
	profile, err := r.project.findProfile(target.Path())
	return err == nil && profile.AsCommonJS
}

// selectFile resolves a setup or test file, and makes it r.currentFile.
func (r *Registry) selectFile(path string) (mocks.Target, error) {
	// The imports of a symbolic link are resolved from its real path.
	realPath, err := r.host.FS.Realpath(path)
	target := mocks.Target{URL: fileurl.FromPath(realPath)}
	if err != nil || !filepath.IsAbs(path) {
		target, err = r.mocks.Find(path, filepath.Join(r.project.Root, "package.json"))
		if err != nil {
			return target, err
		}
	}
	r.currentFile = target.Path()
	target.From = target.Path()
	return target, nil
}

// Reset implements resetModules. Jest removes every module. Vitest keeps mocks and the modules that it does not transform.
// As in Jest, it also ends an isolateModules call that is in progress.
func (r *Registry) Reset() {
	if r.endIsolation != nil {
		r.endIsolation()
	}
	r.loader.Evictor().Remove(func(entry *loader.Entry) bool {
		return r.project.Dialect.IsJest() || entry.Path != "" && r.project.isInlined(entry.Path)
	})
}

// Methods returns the module methods of the jest or vi object. A method returns nil to mean that object, for chaining.
func (r *Registry) Methods() map[string]ecma.Native {
	methods := r.createVitestMethods
	if r.project.Dialect.IsJest() {
		methods = r.createJestMethods
	}
	table := methods()
	table["patchModule"] = r.patchModule
	table["resetModules"] = func(goja.FunctionCall) goja.Value {
		r.Reset()
		return nil
	}
	return table
}

// findCallerFile returns the file of the calling code, from the stack, because all files share one jest or vi object.
func (r *Registry) findCallerFile() string {
	const depth = 4
	frames := r.host.CaptureCallStack(depth, nil)
	if index := slices.IndexFunc(frames, func(frame goja.StackFrame) bool { return filepath.IsAbs(frame.SrcName()) }); index >= 0 {
		return frames[index].SrcName()
	}
	return r.currentFile
}

// findTarget resolves the specifier in the first argument of call. It throws if there is no such module, unless allowsMissing is set.
func (r *Registry) findTarget(call goja.FunctionCall, allowsMissing bool) mocks.Target {
	if !goja.IsString(call.Argument(0)) {
		panic(r.host.NewTypeError("The module specifier must be a string, received %s", r.host.Describe(call.Argument(0))))
	}
	target, err := r.mocks.Find(call.Argument(0).String(), r.findCallerFile())
	if err != nil && !allowsMissing {
		host := r.loader.Host()
		panic(host.RethrowAtCaller(host.ToException(err)))
	}
	return target
}

// selectManualMock returns the manual mock of target, or automatic if it has none.
func (r *Registry) selectManualMock(target mocks.Target, automatic mocks.Factory) mocks.Replacement {
	if path := r.project.findManualMock(target); path != "" {
		return mocks.File(path)
	}
	return automatic
}

// patchModule replaces exports for importers that are already loaded, and returns a function that restores them.
func (r *Registry) patchModule(call goja.FunctionCall) goja.Value {
	undo, err := r.mocks.Patch(r.findTarget(call, false), call.Argument(1).ToObject(r.host.Runtime))
	if err != nil {
		panic(r.host.NewError("Error", "", "%v", err))
	}
	return r.host.NewFunction("undo", 0, func(goja.FunctionCall) goja.Value {
		undo()
		return nil
	})
}

// chainPromise awaits value and passes the outcome to next. The returned promise settles
// with the result of next, in the same state as value, or rejects with the exception of next.
func (r *Registry) chainPromise(value goja.Value, next func(result goja.Value, fulfilled bool) goja.Value) goja.Value {
	deferred := r.host.NewDeferred()
	r.host.Await(value, func(result goja.Value, fulfilled bool) {
		thrown := r.host.Catch(func() { result = next(result, fulfilled) })
		if thrown != nil {
			result = thrown
			fulfilled = false
		}
		if fulfilled {
			deferred.Resolve(result)
		} else {
			deferred.Reject(result)
		}
	})
	return deferred.Promise
}
