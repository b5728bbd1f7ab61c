package records

import (
	"context"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/compile"
	"github.com/cloche/cloche/internal/ecma"
)

// Import fetches the requested module through linker, and loads, links and evaluates its
// graph. If ctx ends first, it fails as [Module.Evaluate] does.
func (h *Host) Import(ctx context.Context, request Request, linker Linker) (*Module, error) {
	var module *Module
	pending := &pendingRequests{linker: linker}
	err := h.runUntilDone(ctx, PhaseLoad, func() *Module { return module }, func(done func(*Failure)) {
		h.startImport(&request, pending.wrapLinker(), &module, done)
	})
	pending.cancelIfAborted(h, err)
	if err != nil {
		return nil, err
	}
	return module, nil
}

// startImport starts an import, and calls done when it ends. It sets *fetched as soon as the module is known.
func (h *Host) startImport(request *Request, linker Linker, fetched **Module, done func(*Failure)) {
	h.fetchModule(request, linker, func(module *Module, failure *Failure) {
		*fetched = module
		if failure != nil {
			done(failure)
		} else {
			module.advanceToPhase(request, linker, done)
		}
	})
}

// ImportDynamically is import(). It returns a promise of the namespace, or of the source object in the source phase.
//
// https://tc39.es/ecma262/#sec-ContinueDynamicImport
func (h *Host) ImportDynamically(request Request, linker Linker) *goja.Object {
	promise := h.vm.NewDeferred()
	request.Dynamic = true
	// The caller's position is needed only for an error, so the frames are resolved only then.
	const frameCount = 4
	stack := h.vm.CaptureCallStack(frameCount, nil)
	reject := func(failure *Failure) {
		request.position = findUserPosition(h.vm.Sources.ResolveFrames(stack))
		request.source = h.vm.Sources.Find(request.position.File)
		promise.Reject(h.exceptionOf(request.addToImportChain(failure)))
	}
	h.fetchModule(&request, linker, func(module *Module, failure *Failure) {
		if failure != nil {
			reject(failure)
			return
		}
		module.advanceToPhase(&request, linker, func(failure *Failure) {
			h.vm.Jobs.Enqueue(func() {
				if failure != nil {
					reject(failure)
				} else {
					promise.Resolve(module.getPhaseBinding(request.Phase).Value())
				}
			})
		})
	})
	return promise.Promise
}

// advanceToPhase loads, links and evaluates a fetched module, as far as the phase of request requires.
func (m *Module) advanceToPhase(request *Request, linker Linker, done func(*Failure)) {
	if request.Phase == compile.Source {
		done(m.checkSource(request.Specifier))
		return
	}
	m.load(linker, func(failure *Failure) {
		linkAndEvaluate := func() {
			if failure == nil {
				failure = m.instantiate()
			}
			switch {
			case failure != nil:
				done(failure)
			case request.Phase == compile.Defer:
				evaluateAll(m.gatherAsyncDependencies(), done)
			default:
				m.evaluateFor(request.Referrer, done)
			}
		}
		if request.Dynamic {
			m.host.vm.Jobs.Enqueue(m.host.vm.AsyncContext.Bind(linkAndEvaluate))
		} else {
			linkAndEvaluate()
		}
	})
}

// evaluateAll evaluates modules concurrently. It calls done once: with the first failure, or when all have completed.
func evaluateAll(modules []*Module, done func(*Failure)) {
	pending := len(modules) + 1
	settle := func(failure *Failure) {
		pending--
		if pending == 0 || pending > 0 && failure != nil {
			pending = 0
			done(failure)
		}
	}
	for _, module := range modules {
		module.evaluate(settle)
	}
	settle(nil)
}

// evaluateFor evaluates the module on behalf of importer, which may be nil. An importer that
// tolerates cycles continues immediately if waiting would deadlock.
func (m *Module) evaluateFor(importer *Module, done func(*Failure)) {
	if importer != nil && importer.isEvaluating() && importer.toleratesCycles() && m.status < Evaluated {
		if m.waitsFor(importer) {
			done(nil)
			return
		}
		importer.awaited = append(importer.awaited, m)
	}
	m.evaluate(done)
}

// toleratesCycles reports whether the module imports as transpiled code does: it
// accepts an unfinished module where the standard would wait.
func (m *Module) toleratesCycles() bool {
	_, isObject := m.record.(*objectModule)
	return isObject || m.isSequential()
}

// waitsFor reports whether the module's evaluation cannot end before that of other.
func (m *Module) waitsFor(other *Module) bool {
	return m.isEvaluating() && m.searchGraph(func(module *Module) (found, descend bool) { return module == other, module.isEvaluating() })
}

// Require loads, links and evaluates the module's graph synchronously, as require does for an ES module.
// It fails if the graph needs to wait or is part of a cycle that is being evaluated.
func (m *Module) Require(linker Linker) error {
	result := NewFailure("Error", "ERR_REQUIRE_ASYNC_MODULE",
		"require() cannot be used on %s, whose graph has a top-level await or must wait to load. Use import() instead.", m.Identifier())
	if m.isEvaluating() && m.toleratesCycles() {
		return nil
	}
	if m.status == Evaluating {
		return m.host.ToError(NewFailure("Error", "ERR_REQUIRE_CYCLE_MODULE", "Cannot require() ES Module %s in a cycle.", m.Identifier()))
	}
	returned := false
	m.load(linker, func(failure *Failure) {
		if failure == nil && !returned {
			failure = m.instantiate()
		}
		if failure != nil {
			result = failure
		} else if !returned && (m.status == Evaluated && m.toleratesCycles() || !m.HasAsyncGraph()) {
			m.evaluate(func(failure *Failure) { result = failure })
		}
	})
	returned = true
	return m.host.ToError(result)
}

// evaluateImportCall implements import() in compiled code. Its arguments are the referrer, the phase, the specifier and the options.
//
// https://tc39.es/ecma262/#sec-evaluate-import-call
func (h *Host) evaluateImportCall(call goja.FunctionCall) goja.Value {
	request := Request{Phase: compile.Phase(call.Argument(1).ToInteger())}
	linker := h.options.ImportDynamically
	switch referrer := call.Argument(0).Export().(type) {
	case *slots:
		request.Referrer = referrer.Module
		if referrer.options.ImportDynamically != nil {
			linker = referrer.options.ImportDynamically
		}
	case string:
		request.Script = referrer
		if h.scriptLinkers[referrer] != nil {
			linker = h.scriptLinkers[referrer]
		}
	}
	thrown := h.vm.Catch(func() {
		request.Specifier = h.vm.ToString(call.Argument(2))
		request.Attributes = h.readImportAttributes(call.Argument(3))
		if linker == nil {
			panic(h.vm.NewError("TypeError", "ERR_VM_DYNAMIC_IMPORT_CALLBACK_MISSING", "A dynamic import callback was not specified."))
		}
	})
	if thrown != nil {
		promise := h.vm.NewDeferred()
		promise.Reject(thrown)
		return promise.Promise
	}
	return h.ImportDynamically(request, linker)
}

// prepareEvalArgument rewrites the import() calls in the argument of a direct eval. Its arguments are the referrer, the callee and that argument.
func (h *Host) prepareEvalArgument(call goja.FunctionCall) goja.Value {
	callee := call.Argument(1)
	code := call.Argument(2)
	if goja.IsString(code) && callee == h.vm.Intrinsic("eval") {
		if prepared := compile.PrepareEval(call.Argument(0).String(), code.String()); prepared != code.String() {
			return h.vm.ToValue(prepared)
		}
	}
	return code
}

// readImportAttributes returns the attributes in the second argument of import(). It throws a TypeError if they are invalid.
func (h *Host) readImportAttributes(options goja.Value) map[string]string {
	if goja.IsUndefined(options) {
		return nil
	}
	if ecma.KindOf(options) == ecma.KindPrimitive {
		panic(h.vm.NewTypeError("The second argument of import() must be an object"))
	}
	with := ecma.Get(options, "with")
	if goja.IsUndefined(with) {
		return nil
	}
	object, ok := with.(*goja.Object)
	if !ok {
		panic(h.vm.NewTypeError("The 'with' option of import() must be an object"))
	}
	attributes := map[string]string{}
	for _, key := range object.Keys() {
		value := ecma.Get(object, key)
		if !goja.IsString(value) {
			panic(h.vm.NewTypeError("Import attribute values must be strings"))
		}
		attributes[key] = value.String()
	}
	return attributes
}
