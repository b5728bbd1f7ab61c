package modules

import (
	"strings"
	"sync"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/internal/fileurl"
	"github.com/cloche/cloche/internal/loader"
	"github.com/cloche/cloche/internal/mocks"
)

// createJestMethods returns the module methods of the jest object.
func (r *Registry) createJestMethods() map[string]ecma.Native {
	setAutomock := func(isEnabled bool) ecma.Native {
		return func(goja.FunctionCall) goja.Value {
			r.isAutomockEnabled = isEnabled
			return nil
		}
	}
	return map[string]ecma.Native{
		"mock": r.jestMock, "doMock": r.jestMock, "setMock": r.setMock, "unstable_mockModule": r.mockModule,
		"unmock": r.jestUnmock, "dontMock": r.jestUnmock, "deepUnmock": r.deepUnmock, "unstable_unmockModule": r.jestUnmock,
		"enableAutomock": setAutomock(true), "autoMockOn": setAutomock(true),
		"disableAutomock": setAutomock(false), "autoMockOff": setAutomock(false),
		"isolateModules": r.isolateModules, "isolateModulesAsync": r.isolateModulesAsync,
		"requireMock": r.requireMock,
		"requireActual": func(call goja.FunctionCall) goja.Value {
			return r.mocks.RequireActual(r.findTarget(call, false))
		},
		"createMockFromModule": func(call goja.FunctionCall) goja.Value { return r.generateMock(r.findTarget(call, false)) },
		"genMockFromModule":    func(call goja.FunctionCall) goja.Value { return r.generateMock(r.findTarget(call, false)) },
		"onGenerateMock": func(call goja.FunctionCall) goja.Value {
			r.onGenerateMock = append(r.onGenerateMock, call.Argument(0))
			return nil
		},
	}
}

// findMockTarget is [Registry.findTarget] for a call that mocks or unmocks. The module need not
// exist if it has a root mock, or if this call or an earlier one declared it virtual.
func (r *Registry) findMockTarget(call goja.FunctionCall) mocks.Target {
	target := r.findTarget(call, true)
	if ecma.Get(call.Argument(2), "virtual").ToBoolean() {
		if r.virtualURLs == nil {
			r.virtualURLs = map[string]bool{}
		}
		r.virtualURLs[target.URL] = true
	}
	if target.Exists() || r.virtualURLs[target.URL] || r.project.findRootMock(target.Specifier) != "" {
		return target
	}
	return r.findTarget(call, false)
}

func (r *Registry) jestUnmock(call goja.FunctionCall) goja.Value {
	r.mocks.Set(r.findMockTarget(call), mocks.Actual)
	return nil
}

// jestMock implements jest.mock and jest.doMock.
func (r *Registry) jestMock(call goja.FunctionCall) goja.Value {
	target := r.findMockTarget(call)
	factory := call.Argument(1)
	if ecma.IsCallable(factory) {
		r.setFactory(target, func(mocks.Target) goja.Value { return r.host.Call(factory, nil) })
	} else {
		r.mocks.Set(target, r.findReplacement(target))
	}
	return nil
}

// setFactory mocks target with the result of build, and keeps the factory for later calls without one.
func (r *Registry) setFactory(target mocks.Target, build func(mocks.Target) goja.Value) {
	if r.factories == nil {
		r.factories = map[string]mocks.Factory{}
	}
	r.factories[target.URL] = mocks.Factory{KeepInstance: true, Make: build}
	r.mocks.Set(target, r.factories[target.URL])
}

// findReplacement returns the mock that replaces target whenever it is mocked, even if it is not mocked now.
func (r *Registry) findReplacement(target mocks.Target) mocks.Replacement {
	if factory, ok := r.mocks.Replacement(target).(mocks.Factory); ok {
		return factory
	}
	if factory, ok := r.factories[target.URL]; ok {
		return factory
	}
	return r.selectJestAutomock(target)
}

func (r *Registry) deepUnmock(call goja.FunctionCall) goja.Value {
	if r.deeplyUnmocked == nil {
		r.deeplyUnmocked = map[string]bool{}
	}
	r.deeplyUnmocked[r.findMockTarget(call).URL] = true
	return r.jestUnmock(call)
}

func (r *Registry) setMock(call goja.FunctionCall) goja.Value {
	exports := call.Argument(1)
	r.setFactory(r.findMockTarget(call), func(mocks.Target) goja.Value { return exports })
	return nil
}

// mockModule implements jest.unstable_mockModule.
func (r *Registry) mockModule(call goja.FunctionCall) goja.Value {
	factory := call.Argument(1)
	if !ecma.IsCallable(factory) {
		panic(r.host.NewTypeError("`unstable_mockModule` must be passed a mock factory"))
	}
	r.mocks.Set(r.findMockTarget(call), mocks.Factory{
		KeepInstance: true, Await: true, Namespace: true,
		Make: func(mocks.Target) goja.Value { return r.host.Call(factory, nil) },
	})
	return nil
}

// selectJestAutomock returns the manual mock of target, or else a factory that generates one.
func (r *Registry) selectJestAutomock(target mocks.Target) mocks.Replacement {
	return r.selectManualMock(target, mocks.Factory{KeepInstance: true, Make: r.generateMock})
}

// loadAutomockSource returns the private instance of target that its automatic mocks are generated from. It loads the
// module once. While the module is loading, it returns an empty object, which ends an import cycle.
func (r *Registry) loadAutomockSource(target mocks.Target) goja.Value {
	if cached := r.automockSources[target.URL]; cached != nil {
		return cached
	}
	if r.automockSources == nil {
		r.automockSources = map[string]goja.Value{}
	}
	var loaded goja.Value
	r.automockSources[target.URL] = r.host.NewObject()
	defer func() { r.automockSources[target.URL] = loaded }()
	restoreRegistry := r.loader.Isolate(nil)
	defer restoreRegistry()
	loaded = r.mocks.RequireActual(target)
	return loaded
}

// generateMock creates an automatic mock of target, and passes it through the callbacks of jest.onGenerateMock.
func (r *Registry) generateMock(target mocks.Target) goja.Value {
	mock := r.spies.Automock(r.loadAutomockSource(target), false)
	for _, callback := range r.onGenerateMock {
		mock = r.host.Call(callback, nil, r.host.ToValue(target.Path()), mock)
	}
	return mock
}

func (r *Registry) requireMock(call goja.FunctionCall) goja.Value {
	target := r.findMockTarget(call)
	return r.loader.Require(r.mocks.CreateSpecifier(target, r.findReplacement(target)), target.From)
}

// findImplicitMock returns the mock that Jest applies without a call of jest.mock, or nil:
// a package's root mock, or, with automock enabled, the mock of any module.
func (r *Registry) findImplicitMock(target mocks.Target, context loader.ResolveContext) mocks.Replacement {
	if target.Exists() && !strings.HasPrefix(target.URL, "file:") {
		return nil
	}
	if path := r.project.findRootMock(target.Specifier); path != "" {
		return mocks.File(path)
	}
	if r.deeplyUnmocked[context.ParentURL] {
		r.deeplyUnmocked[target.URL] = true
		return nil
	}
	if !r.isAutomockEnabled || !target.Exists() || fileurl.InPackage(context.ParentURL) || r.project.Modules.Unmocked.Match(target.Path()) {
		return nil
	}
	return r.selectJestAutomock(target)
}

// beginIsolation switches to an empty module registry until restore is called. It throws if one is already active.
func (r *Registry) beginIsolation() (restore func()) {
	if r.endIsolation != nil {
		panic(r.host.NewError("Error", "", "isolateModules cannot be nested inside another isolateModules or isolateModulesAsync."))
	}
	// Existing mocks are visible in the isolated registry. Those created there are discarded with it.
	restoreLoader := r.loader.Isolate(func(entry *loader.Entry) bool {
		return mocks.IsMock(entry) || strings.Contains(entry.URL, "/"+mocksDirectory+"/")
	})
	r.endIsolation = sync.OnceFunc(func() {
		r.endIsolation = nil
		restoreLoader()
	})
	return r.endIsolation
}

func (r *Registry) isolateModules(call goja.FunctionCall) goja.Value {
	endIsolation := r.beginIsolation()
	defer endIsolation()
	r.host.Call(call.Argument(0), nil)
	return nil
}

func (r *Registry) isolateModulesAsync(call goja.FunctionCall) goja.Value {
	restore := func() {}
	completion := r.host.NewDeferred()
	thrown := r.host.Catch(func() {
		restore = r.beginIsolation()
		completion.Resolve(r.host.Call(call.Argument(0), nil))
	})
	if thrown != nil {
		completion.Reject(thrown)
	}
	return r.chainPromise(completion.Promise, func(result goja.Value, fulfilled bool) goja.Value {
		restore()
		if fulfilled {
			return goja.Undefined()
		}
		return result
	})
}
