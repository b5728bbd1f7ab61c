package runner

import (
	"os"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/builtins/process"
	"github.com/cloche/cloche/internal/engine"
	"github.com/cloche/cloche/internal/extension"
	"github.com/cloche/cloche/internal/fileurl"
	"github.com/cloche/cloche/internal/loader"
	"github.com/cloche/cloche/internal/loop"
	"github.com/cloche/cloche/jestcompat/internal/config"
	"github.com/cloche/cloche/jestcompat/internal/environment"
	"github.com/cloche/cloche/jestcompat/internal/expect"
	"github.com/cloche/cloche/jestcompat/internal/expect/equality"
	"github.com/cloche/cloche/jestcompat/internal/modules"
	"github.com/cloche/cloche/jestcompat/internal/pretty"
	"github.com/cloche/cloche/jestcompat/internal/realms"
	"github.com/cloche/cloche/jestcompat/internal/result"
	"github.com/cloche/cloche/jestcompat/internal/spy"
	"github.com/cloche/cloche/jestcompat/internal/timers"
	"github.com/cloche/cloche/mocking/instrument"
	"github.com/cloche/cloche/sandbox"
	"github.com/cloche/cloche/wasm"
)

// testRealm is a realm with the services that tests use. Each field is assigned once, and the other parts may read it.
type testRealm struct {
	realmContext
	file    *fileInputs
	sandbox *sandbox.Realm
	loader  *loader.Loader

	environment *environment.Environment
	expect      *expect.Expect
	spies       *spy.Registry
	stubs       *spy.Stubs
	timers      *timers.Timers
	// modules is nil until installModules, which must follow the environment's setup.
	modules *modules.Registry
}

// realmCallbacks are the functions through which a realm's services reach the other parts of the session.
type realmCallbacks struct {
	onConsoleWrite func(text string)
	// getOriginTest returns the assertions of the test that started the running code, and getRunningTest
	// those of the test in progress. Either may return nil.
	getOriginTest, getRunningTest func() *expect.Test
}

// createSandbox creates the realm of file. It runs no JavaScript.
func (r *testRealm) createSandbox(file *fileInputs, settings *config.Run) error {
	project := file.project
	options := realms.NewOptions(project.config.Dir, file.env)
	executable, _ := os.Executable()
	options.Argv = []string{executable, file.path}
	options.Stdout = outputWriter{buffer: file.output}
	options.Stderr = outputWriter{buffer: file.output, isStderr: true}
	project.modules.ConfigureRealm(&options, file.environment.name)
	if conditions, ok := file.environment.getExportConditions(); ok && project.config.Dialect.IsJest() {
		options.Loader.Resolution.Conditions = conditions
	}
	options.Extensions = append(options.Extensions, instrument.Extension, wasm.Extension)
	realm, err := sandbox.New(options)
	if err != nil {
		return err
	}
	host := extension.For(realm).Host()
	r.realmContext = realmContext{host: host, dialect: project.config.Dialect, rules: project.rules, settings: settings}
	r.file = file
	r.sandbox = realm
	r.loader = extension.For(realm).Loader()

	host.Clock.SetComputeScale(settings.ComputeFactor)
	// Go code that extends the realm may observe the wall clock.
	if settings.SkipWaits && project.options.Extend == nil {
		host.Loop.SkipWaits()
	}
	if file.coverage != nil {
		file.coverage.Attach(host.VM)
	}
	if project.options.DetectOpenHandles {
		host.Loop.OnOpen = func(handle *loop.Handle) { handle.Owner = host.Stacks.CurrentFrames() }
	}
	return nil
}

// installServices creates every service but the module registry. It runs no JavaScript.
func (r *testRealm) installServices(callbacks realmCallbacks) {
	file, project := r.file, r.file.project
	harness := process.Harness{DirectConsole: true, OnConsoleWrite: callbacks.onConsoleWrite, Worker: file.worker}
	if r.rules.exitThrows {
		harness.Exit = func(code goja.Value) { r.throwError("process.exit unexpectedly called with %q", code.String()) }
	}
	process.SetHarness(r.host, harness)
	r.spies = spy.NewRegistry(r.host.VM, r.dialect)
	r.environment = environment.New(r.host, environment.Options{
		Name: file.environment.name, Settings: file.environment.options, DocblockPragmas: file.environment.pragmas, Dialect: r.dialect,
		Root: project.config.Root, TestPath: file.path, Cache: &project.environments,
	})
	r.stubs = spy.NewStubs(r.host)
	r.timers = timers.New(r.host, r.dialect)
	r.timers.Defaults = r.settings.FakeTimers
	r.timers.NewMock = r.spies.NewMockFunction
	r.expect = expect.New(r.host, expect.Options{
		Dialect:           r.dialect,
		TestPath:          file.path,
		Snapshots:         file.snapshots,
		SnapshotFormat:    project.config.Snapshots.Format,
		Color:             project.options.Color,
		Expand:            project.options.Expand,
		RequireAssertions: r.settings.RequireAssertions,
		PollInterval:      r.settings.PollInterval,
		PollTimeout:       r.settings.PollTimeout,
		AdvanceTimers:     r.timers.Advance,
		GetOriginTest:     callbacks.getOriginTest,
		GetCurrentTest:    callbacks.getRunningTest,
	})
	r.spies.Equals = func(expected, actual goja.Value) bool { return r.expect.Equal(actual, expected, equality.Iterables) }
	r.spies.Format = func(value goja.Value) string { return pretty.FormatTitle(r.host.VM, r.dialect, value) }
}

// installModules creates the module registry. It must be called inside the VM.
func (r *testRealm) installModules() {
	r.modules = r.file.project.modules.Install(r.sandbox, r.spies)
}

// observeLoads calls onLoad with the path of each file outside node_modules that the realm loads.
func (r *testRealm) observeLoads(onLoad func(path string)) {
	r.loader.Hooks().Register(loader.Hooks{Load: func(url string, context loader.LoadContext, next loader.LoadFunc) (loader.Loaded, error) {
		if path, err := fileurl.ToPath(url); err == nil && !fileurl.InPackage(url) {
			onLoad(path)
		}
		return next(url, context)
	}})
}

// resetForTest resets the modules, mocks and stubs that the configuration resets before each test.
func (r *testRealm) resetForTest() {
	settings := r.settings
	if r.file.project.config.Modules.ResetModules {
		r.modules.Reset()
	}
	if settings.ClearMocks {
		r.spies.ClearAll()
	}
	if settings.ResetMocks {
		r.spies.ResetAll()
		// Legacy fake timers are mock functions, whose implementations have just been removed.
		if settings.FakeTimersGlobally && r.timers.IsLegacyByDefault() {
			r.timers.UseFakeTimers(goja.Undefined())
		}
	}
	if settings.RestoreMocks {
		r.spies.RestoreAll()
	}
	if settings.UnstubEnvs {
		r.stubs.UnstubEnvs()
	}
	if settings.UnstubGlobals {
		r.stubs.UnstubGlobals()
	}
}

// describeThrown converts a thrown value to a failure. If that has no stack, it gets the stack of callSite, which may be nil.
func (r *testRealm) describeThrown(thrown goja.Value, callSite *goja.Object) result.Failure {
	failure := realms.DescribeThrown(r.sandbox, thrown)
	if len(failure.Frames) == 0 && failure.CodeFrame == "" && callSite != nil {
		realms.AttachFrames(r.host.VM, &failure, r.host.Stacks.ParseFrames(callSite))
	}
	r.host.Catch(func() { failure.Diff = realms.TruncateText(r.expect.FormatErrorDiff(thrown)) })
	return failure
}

// listOpenHandles returns the kind and the creation site of each handle that would keep Node from exiting.
func (r *testRealm) listOpenHandles() (handles []result.Failure) {
	for _, handle := range r.host.Loop.ListHandles() {
		if !handle.HasRef() {
			continue
		}
		description := result.Failure{Message: handle.Kind}
		frames, _ := handle.Owner.([]engine.Frame)
		realms.AttachFrames(r.host.VM, &description, frames)
		handles = append(handles, description)
	}
	return handles
}
