package modules

import (
	"slices"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/internal/loader"
	"github.com/cloche/cloche/internal/mocks"
	"github.com/cloche/cloche/internal/records"
	"github.com/cloche/cloche/internal/resolve"
	"github.com/cloche/cloche/jestcompat/internal/dialect"
)

// createVitestMethods returns the module methods of the vi object.
func (r *Registry) createVitestMethods() map[string]ecma.Native {
	mock := func(call goja.FunctionCall) goja.Value {
		r.vitestMock(call)
		return goja.Undefined()
	}
	return map[string]ecma.Native{
		"mock": mock, "doMock": r.vitestDoMock, "unmock": r.vitestUnmock, "doUnmock": r.vitestUnmock,
		"hoisted": func(call goja.FunctionCall) goja.Value { return r.host.Call(call.Argument(0), nil) },
		"importActual": func(call goja.FunctionCall) goja.Value {
			result := r.host.NewDeferred()
			thrown := r.host.Catch(func() { result.Resolve(r.mocks.ImportActual(r.findTarget(call, false))) })
			if thrown != nil {
				result.Reject(thrown)
			}
			return result.Promise
		},
		"importMock": func(call goja.FunctionCall) goja.Value {
			target := r.findTarget(call, true)
			if _, hasFactory := r.mocks.Replacement(target).(mocks.Factory); hasFactory {
				return r.loader.Import(target.Specifier, target.From)
			}
			return r.loader.Import(r.mocks.CreateSpecifier(target, r.selectManualMock(target, r.createVitestAutomock(false))), target.From)
		},
		"dynamicImportSettled": func(goja.FunctionCall) goja.Value {
			settled := r.host.NewDeferred()
			r.waitForImports(r.findCallerFile(), func() { settled.Resolve(nil) })
			return settled.Promise
		},
	}
}

// waitForImports calls done in the first turn of the event loop in which no module is suspended at a top-level await, except caller
// and the current test file, which wait for it. Files are read synchronously, so nothing else can delay an import.
func (r *Registry) waitForImports(caller string, done func()) {
	r.host.Loop.SetTimer(0, false, func() {
		awaiting := r.loader.Registry().Filter(func(entry *loader.Entry) bool {
			return entry.Path != caller && entry.Path != r.currentFile &&
				slices.ContainsFunc(entry.Records(), func(record *records.Module) bool { return record.Status() == records.EvaluatingAsync })
		})
		if len(awaiting) == 0 {
			done()
			return
		}
		r.host.Await(r.mocks.ImportActual(mocks.Target{URL: awaiting[0].URL, From: caller}), func(goja.Value, bool) { r.waitForImports(caller, done) })
	})
}

// vitestMock implements vi.mock, and returns the mocked module.
func (r *Registry) vitestMock(call goja.FunctionCall) mocks.Target {
	target := r.findTarget(call, true)
	factoryOrOptions := call.Argument(1)
	switch {
	case !target.Exists() && resolve.IsPath(target.Specifier) && !r.project.Dialect.Has(dialect.MockOfMissingFile):
		// These versions cannot mock a file that does not exist, so importing it still fails.
	case ecma.IsCallable(factoryOrOptions):
		r.mocks.Set(target, r.createVitestFactory(target, factoryOrOptions))
	case ecma.Get(factoryOrOptions, "spy").ToBoolean():
		r.mocks.Set(target, r.createVitestAutomock(true))
	default:
		r.mocks.Set(target, r.selectManualMock(target, r.createVitestAutomock(false)))
	}
	return target
}

// vitestDoMock implements vi.doMock, which returns a disposable that removes the mock.
func (r *Registry) vitestDoMock(call goja.FunctionCall) goja.Value {
	target := r.vitestMock(call)
	disposable := r.host.NewObject()
	ecma.Must(disposable.SetSymbol(r.host.Intrinsic("Symbol").Get("dispose").(*goja.Symbol), func(goja.FunctionCall) goja.Value {
		r.mocks.Set(target, mocks.Actual)
		return goja.Undefined()
	}))
	return disposable
}

// createVitestFactory wraps the factory argument of vi.mock, which must return an object or a promise of one.
func (r *Registry) createVitestFactory(target mocks.Target, factory goja.Value) mocks.Factory {
	vm := r.host.VM
	validateExports := func(exports goja.Value, fulfilled bool) goja.Value {
		if kind := ecma.KindOf(exports); fulfilled && (kind == ecma.KindPrimitive || kind == ecma.KindArray || kind == ecma.KindFunction) {
			panic(vm.NewTypeError(`vi.mock(%q, factory) is not returning an object. Did you mean to return an object with a "default" key?`, target.Specifier))
		}
		return exports
	}
	return mocks.Factory{
		Await: true, Namespace: true,
		Make: func(mocks.Target) goja.Value {
			importOriginal := vm.NewFunction("importOriginal", 0, func(goja.FunctionCall) goja.Value { return r.mocks.ImportActual(target) })
			exports := vm.Call(factory, nil, importOriginal)
			if ecma.KindOf(exports) == ecma.KindPromise {
				return r.chainPromise(exports, validateExports)
			}
			return validateExports(exports, true)
		},
		Missing: func(name string) goja.Value {
			panic(vm.NewError("Error", "", `No %q export is defined on the %q mock. Did you forget to return it from "vi.mock"? `+
				`To mock only part of a module, spread the result of importOriginal, the factory's argument.`, name, target.Specifier))
		},
	}
}

// createVitestAutomock returns a factory that mocks every function of the real module. If spy is set, the functions keep their implementations.
func (r *Registry) createVitestAutomock(spy bool) mocks.Factory {
	return mocks.Factory{Await: true, Namespace: true, Make: func(target mocks.Target) goja.Value {
		return r.chainPromise(r.mocks.ImportActual(target), func(actual goja.Value, fulfilled bool) goja.Value {
			if !fulfilled {
				return actual
			}
			mock := r.spies.Automock(actual, spy).(*goja.Object)
			if spy {
				r.forwardLiveBindings(mock, actual.(*goja.Object))
			}
			return mock
		})
	}}
}

// forwardLiveBindings makes each non-function export of mock return the value in actual once that has been reassigned.
func (r *Registry) forwardLiveBindings(mock, actual *goja.Object) {
	for _, name := range actual.Keys() {
		original := ecma.Get(actual, name)
		spied := ecma.Get(mock, name)
		if ecma.IsCallable(original) {
			continue
		}
		getter := r.host.NewFunction(name, 0, func(goja.FunctionCall) goja.Value {
			if current := ecma.Get(actual, name); !current.SameAs(original) {
				return current
			}
			return spied
		})
		ecma.Must(mock.DefineAccessorProperty(name, getter, nil, goja.FLAG_TRUE, goja.FLAG_TRUE))
	}
}

func (r *Registry) vitestUnmock(call goja.FunctionCall) goja.Value {
	r.mocks.Set(r.findTarget(call, true), mocks.Actual)
	return nil
}
