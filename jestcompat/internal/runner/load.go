package runner

import (
	"slices"
	"time"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/jestcompat/internal/dialect"
	"github.com/cloche/cloche/jestcompat/internal/realms"
)

// fileLoader sets up the test environment, and loads the setup files and the test file in the dialect's order.
// Each of its methods that returns a bool reports success, and leaves a failure in the execution context.
type fileLoader struct {
	realmContext
	file      *fileInputs
	realm     *testRealm
	steps     *stepRunner
	collector *collector
	api       *testAPI
}

// exportsHandler receives the namespace of a module that has loaded. It may return a promise.
type exportsHandler func(path string, namespace goja.Value) goja.Value

// loadFiles runs all that precedes the first hook or test, and ends the collection.
func (l *fileLoader) loadFiles(ec *executionContext) bool {
	serializers := slices.Clone(l.file.project.config.Snapshots.Serializers)
	slices.Reverse(serializers)
	phases := []func() bool{
		func() bool { return l.steps.awaitLoad(ec, l.realm.environment.SetUp) },
		func() bool { return l.steps.awaitLoad(ec, l.prepareRealm) },
		func() bool {
			return l.loadModules(ec, l.settings.SetupFiles, l.newSetupFunctionCaller(dialect.SetupFileFunctions))
		},
		func() bool { return l.steps.runInternalStep(ec, l.api.installGlobals) },
		func() bool { return l.loadModules(ec, serializers, l.addSerializer) },
		func() bool { return l.loadTestFile(ec) },
	}
	for _, runPhase := range phases {
		ok := runPhase()
		if !ok {
			return false
		}
	}
	l.collector.endCollection()
	return l.waitForMainProcess(ec)
}

// prepareRealm installs what the first setup file expects to find. It returns nil, and runs as a load step so that the load timeout applies.
func (l *fileLoader) prepareRealm() goja.Value {
	l.realm.installModules()
	l.api.installModule(l.file.path)
	for name, value := range l.settings.Globals {
		ecma.Define(l.host.GlobalObject(), name, realms.CopyJSONValue(l.host, value))
	}
	l.realm.timers.NumericIDs = l.realm.environment.HasBrowserTimers()
	if extend := l.file.project.options.Extend; extend != nil {
		if err := extend(l.realm.sandbox); err != nil {
			l.throwError("%v", err)
		}
	}
	if l.settings.FakeTimersGlobally {
		l.realm.timers.UseFakeTimers(goja.Undefined())
	}
	return nil
}

// loadTestFile loads setupFilesAfterEnv and the test file, and runs the bodies of all suites.
func (l *fileLoader) loadTestFile(ec *executionContext) bool {
	paths := append(slices.Clip(l.settings.SetupFilesAfterEnv), l.file.path)
	if !l.rules.defersSuiteBodies {
		return l.loadAsJest(ec, paths)
	}
	ok := l.loadModules(ec, paths, nil)
	if !ok {
		return false
	}
	return l.collector.collectDeferredSuites(ec, l.collector.getRoot())
}

// loadAsJest loads paths, of which the last is the test file. Jest requires CommonJS files
// synchronously, so no promise job runs between two of them, or before the collection ends.
func (l *fileLoader) loadAsJest(ec *executionContext, paths []string) bool {
	callSetupFunction := l.newSetupFunctionCaller(dialect.SetupFileAfterEnvFunctions)
	loadUntilAwait := func() (awaited goja.Value) {
		for awaited == nil && len(paths) > 0 {
			path := paths[0]
			paths = paths[1:]
			namespace := l.realm.modules.LoadSync(path)
			switch {
			case namespace == nil:
				awaited = l.realm.modules.Load(path)
			case len(paths) == 0:
				l.collector.endCollection()
			case callSetupFunction != nil:
				awaited = callSetupFunction(path, namespace)
			}
		}
		return awaited
	}
	ok := true
	for ok && len(paths) > 0 {
		ok = l.steps.awaitLoad(ec, loadUntilAwait)
	}
	return ok
}

// loadModules loads each of paths, and then awaits handle, which may be nil, with its exports.
func (l *fileLoader) loadModules(ec *executionContext, paths []string, handle exportsHandler) bool {
	for _, path := range paths {
		st := ec.newStep(loadStep, l.settings.LoadTimeout, nil)
		ok := l.waitForMainProcess(ec)
		if ok {
			ok = l.steps.awaitStep(st, func() goja.Value { return l.realm.modules.Load(path) })
		}
		if ok && handle != nil {
			ok = l.steps.awaitLoad(ec, func() goja.Value { return handle(path, st.value) })
		}
		if !ok {
			return false
		}
	}
	return true
}

// waitForMainProcess runs the event loop for the minimum time that a Vitest worker waits for
// a reply from its main process, which it does before it loads a module and before the first test.
func (l *fileLoader) waitForMainProcess(ec *executionContext) bool {
	if l.dialect.IsVitest() {
		l.steps.runPendingWork(ec, time.Millisecond)
	}
	return !l.steps.hasEnded() && len(ec.errors) == 0
}

func (l *fileLoader) addSerializer(_ string, namespace goja.Value) goja.Value {
	l.realm.expect.AddSerializer(realms.GetDefaultExport(namespace))
	return nil
}

// newSetupFunctionCaller returns a handler that calls module.exports if that is a function, or nil if the dialect lacks feature.
func (l *fileLoader) newSetupFunctionCaller(feature dialect.Feature) exportsHandler {
	if !l.dialect.Has(feature) {
		return nil
	}
	return func(path string, namespace goja.Value) goja.Value {
		if !ecma.IsCallable(ecma.Get(namespace, "default")) {
			return nil
		}
		// The default export of an ES module is not called.
		exports := l.realm.loader.Require(path, l.file.path)
		if !ecma.IsCallable(exports) {
			return nil
		}
		return l.host.Call(exports, nil)
	}
}
