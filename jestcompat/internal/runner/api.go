package runner

import (
	"maps"
	"slices"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/internal/fileurl"
	"github.com/cloche/cloche/internal/loader"
	"github.com/cloche/cloche/jestcompat/internal/expect"
)

var vitestExports = slices.Compact(slices.Sorted(slices.Values(
	slices.Concat(vitestRules.globals, expect.VitestExports, []string{"bench", "inject"}))))

// testAPI is what a test file imports or finds as globals: the module @jest/globals or vitest, with the jest or vi object.
// It creates each export on first use.
type testAPI struct {
	realmContext
	project   *Project
	realm     *testRealm
	collector *collector
	executor  *executor
	attempts  *attemptSet
	errors    *errorRouter

	// exports is nil until installModule.
	exports *goja.Object
}

// installModule provides the dialect's module and its property of import.meta, for the test file at testPath.
func (a *testAPI) installModule(testPath string) {
	names := a.rules.globals
	if a.dialect.IsVitest() {
		names = vitestExports
	}
	a.exports = a.newLazyObject(names, a.createExport)
	a.realm.modules.Provide(a.rules.moduleName, func() goja.Value { return a.exports })
	a.realm.expect.PublishGlobals()
	moduleLoader := a.realm.loader
	if a.dialect.IsVitest() {
		moduleLoader.OnImportMeta(func(meta *goja.Object, entry *loader.Entry) {
			if entry.Path == testPath {
				ecma.Define(meta, "vitest", a.exports)
			}
		})
		return
	}
	a.installGlobal("jest")
	moduleLoader.Registry().SetMain(fileurl.FromPath(testPath))
	moduleLoader.OnImportMeta(func(meta *goja.Object, _ *loader.Entry) {
		a.host.DefineLazy(meta, "jest", true, func() goja.Value { return a.getExport("jest") })
	})
}

// installGlobals defines the dialect's globals other than jest, which Jest's setupFiles already see.
func (a *testAPI) installGlobals() {
	for _, name := range a.rules.globals {
		if name != "jest" {
			a.installGlobal(name)
		}
	}
}

// installGlobal makes the export name a global, unless the configuration disables globals.
func (a *testAPI) installGlobal(name string) {
	if a.settings.InjectGlobals {
		a.host.DefineLazy(a.host.GlobalObject(), name, true, func() goja.Value { return a.getExport(name) })
	}
}

func (a *testAPI) getExport(name string) goja.Value { return a.exports.Get(name) }

func (a *testAPI) createExport(name string) goja.Value {
	switch name {
	case "test", "describe":
		return a.collector.newDeclareFunction(modifiers{isSuite: name == "describe"})
	case "fit", "fdescribe":
		return ecma.Get(a.getExport(name[1:]), "only")
	case "xit", "xtest", "xdescribe":
		return ecma.Get(a.getExport(name[1:]), "skip")
	case "it":
		return a.getExport("test")
	case "suite":
		return a.getExport("describe")
	case "vitest":
		return a.getExport("vi")
	case "jest", "vi":
		return a.newUtilityObject()
	case "expect":
		return a.realm.expect.Function()
	case "beforeAll", "afterAll", "aroundAll", "beforeEach", "afterEach", "aroundEach":
		return a.collector.newHookFunction(hookKind(name), nil)
	case "onTestFinished", "onTestFailed":
		return a.newTestHookFunction(name, a.attempts.getRunning)
	case "inject":
		return a.host.NewFunction(name, 1, func(call goja.FunctionCall) goja.Value { return a.getProvidedValue(call.Argument(0).String()) })
	case "bench":
		return a.host.NewFunction(name, 2, func(goja.FunctionCall) goja.Value {
			panic(a.newError("bench() is not supported: cloche runs tests, not benchmarks."))
		})
	}
	return a.realm.expect.GetExport(name)
}

// newUtilityObject assembles the jest or vi object from the methods of the realm's services.
// A method that returns nil returns the object, for chaining.
func (a *testAPI) newUtilityObject() *goja.Object {
	var methods map[string]ecma.Native
	if a.dialect.IsVitest() {
		methods = a.listVitestMethods()
		maps.Copy(methods, a.realm.stubs.Methods())
	} else {
		methods = a.listJestMethods()
	}
	maps.Copy(methods, a.realm.spies.Methods())
	timerMethods := a.realm.timers.Methods()
	maps.Copy(methods, timerMethods)
	maps.Copy(methods, a.realm.modules.Methods())
	var object *goja.Object
	object = ecma.NewLazyObject(a.host.Runtime, methods, func(name string, method ecma.Native) goja.Value {
		isTimerMethod := timerMethods[name] != nil
		return a.host.NewFunction(name, 0, func(call goja.FunctionCall) goja.Value {
			if isTimerMethod {
				a.errors.checkTimerMethod(name)
			}
			returned := method(call)
			if returned == nil {
				return object
			}
			return returned
		})
	})
	return object
}

// listJestMethods returns the methods of the jest object that concern the runner itself.
func (a *testAPI) listJestMethods() map[string]ecma.Native {
	return map[string]ecma.Native{
		"setTimeout": func(call goja.FunctionCall) goja.Value {
			timeout := parseTimeout(a.dialect, call.Argument(0).ToNumber())
			// Jest reads the timeout once, when the tests start.
			if timeout != 0 && a.collector.isCollecting() {
				a.settings.TestTimeout = timeout
			}
			return nil
		},
		"retryTimes": func(call goja.FunctionCall) goja.Value {
			a.executor.setJestRetry(a.parseJestRetry(call.Argument(0), call.Argument(1)))
			return nil
		},
		"getSeed":               func(goja.FunctionCall) goja.Value { return a.host.ToValue(a.project.options.Seed) },
		"isEnvironmentTornDown": func(goja.FunctionCall) goja.Value { return a.host.ToValue(a.errors.isTornDown()) },
	}
}

// listVitestMethods returns the methods of the vi object that concern the runner itself.
func (a *testAPI) listVitestMethods() map[string]ecma.Native {
	return map[string]ecma.Native{
		"setConfig": func(call goja.FunctionCall) goja.Value {
			a.setConfig(call.Argument(0))
			return goja.Undefined()
		},
		"resetConfig": func(goja.FunctionCall) goja.Value {
			*a.settings = a.project.config.Run
			a.realm.timers.Defaults = a.settings.FakeTimers
			return goja.Undefined()
		},
		"defineHelper": func(call goja.FunctionCall) goja.Value { return call.Argument(0) },
	}
}

// setConfig implements vi.setConfig. It throws for a key of overrides that it cannot apply.
func (a *testAPI) setConfig(overrides goja.Value) {
	settings := a.settings
	for _, key := range overrides.ToObject(a.host.Runtime).Keys() {
		value := ecma.Get(overrides, key)
		switch key {
		case "testTimeout":
			settings.TestTimeout = parseTimeout(a.dialect, value)
		case "hookTimeout":
			settings.HookTimeout = parseTimeout(a.dialect, value)
		case "allowOnly":
			settings.AllowOnly = value.ToBoolean()
		case "clearMocks":
			settings.ClearMocks = value.ToBoolean()
		case "mockReset":
			settings.ResetMocks = value.ToBoolean()
		case "restoreMocks":
			settings.RestoreMocks = value.ToBoolean()
		case "unstubEnvs":
			settings.UnstubEnvs = value.ToBoolean()
		case "unstubGlobals":
			settings.UnstubGlobals = value.ToBoolean()
		case "maxConcurrency":
			settings.MaxConcurrency = max(1, int(value.ToInteger()))
		case "fakeTimers":
			a.realm.timers.Defaults, _ = value.Export().(map[string]any)
		case "sequence":
			a.setSequence(value)
		case "printConsoleTrace":
			// This changes only how logs are displayed.
		default:
			a.throwError("The setting %s is not supported by vi.setConfig.", key)
		}
	}
}

func (a *testAPI) setSequence(sequence goja.Value) {
	for _, key := range sequence.ToObject(a.host.Runtime).Keys() {
		if key != "hooks" {
			a.throwError("The setting sequence.%s is not supported by vi.setConfig.", key)
		}
		a.settings.HookOrder = ecma.Get(sequence, key).String()
	}
}
