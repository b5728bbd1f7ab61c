package vm

import (
	"maps"
	"slices"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/builtins"
	"github.com/cloche/cloche/internal/compile"
	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/internal/loader"
	"github.com/cloche/cloche/internal/records"
	"github.com/cloche/cloche/vmmodules"
)

var phaseNames = []string{compile.Evaluation: "evaluation", compile.Defer: "defer", compile.Source: "source"}

// newRequestObject converts request to an element of module.moduleRequests.
func newRequestObject(h *builtins.Host, request *records.Request) *goja.Object {
	attributes := h.CreateObject(nil)
	for _, key := range slices.Sorted(maps.Keys(request.Attributes)) {
		ecma.Define(attributes, key, h.ToValue(request.Attributes[key]))
	}
	return h.NewRecord("specifier", request.Specifier, "attributes", attributes, "phase", phaseNames[request.Phase])
}

// newLinker returns a linker that calls callback, an async function of the realm, with a request and its referrer. toModule converts
// the callback's result, and runs inside the scope.
func (s *scope) newLinker(callback goja.Value, getReferrer func(*records.Request) goja.Value, toModule func(goja.Value, *records.Request) *records.Module) records.Linker {
	return func(request *records.Request) (*records.Module, error) {
		complete := request.DeferUnref()
		settle := func(result goja.Value, fulfilled bool) {
			s.callInScope(func() goja.Value {
				if fulfilled {
					s.throwIfError(complete(toModule(result, request), nil))
				} else {
					s.throwIfError(complete(nil, s.vm.NewThrown(s.toScopeValue(result))))
				}
				return nil
			})
		}
		s.callInRealm(func() goja.Value {
			s.realm.Await(s.realm.Call(callback, nil, newRequestObject(s.realm, request), getReferrer(request)), settle)
			return nil
		})
		return nil, nil
	}
}

// newDynamicLinker returns the linker for import(). importer comes from createImporter in module.js; if it is undefined, the scope's
// importer is used.
func (s *scope) newDynamicLinker(importer, referrer goja.Value) records.Linker {
	if goja.IsUndefined(importer) {
		importer = s.importer
	}
	if goja.IsUndefined(importer) {
		return func(*records.Request) (*records.Module, error) {
			return nil, vmmodules.Errorf("TypeError", "ERR_VM_DYNAMIC_IMPORT_CALLBACK_MISSING", "A dynamic import callback was not specified.")
		}
	}
	return s.newLinker(importer, func(*records.Request) goja.Value { return referrer }, s.newImportedModule)
}

// newImportedModule converts the { module, value } result of an importer to the module that import() resolves to.
func (s *scope) newImportedModule(result goja.Value, request *records.Request) *records.Module {
	if m := moduleSlot.Get(ecma.Get(result, "module")); m != nil && m.scope == s && request.Phase != compile.Evaluation {
		return m.record
	}
	value := s.toScopeValue(ecma.Get(result, "value"))
	options := records.Options{Identifier: request.Specifier}
	if ecma.Get(result, "module") == goja.Undefined() {
		options.Source = value
	}
	return records.NewObjectModule(s.modules, records.Object{
		Evaluate:    func(*records.Module) (goja.Value, error) { return value, nil },
		IsNamespace: func(goja.Value) bool { return true },
	}, options)
}

// importWithRealmLoader(request, filename) imports a module through the realm's loader, and returns a promise.
func importWithRealmLoader(h *builtins.Host, call goja.FunctionCall) goja.Value {
	requestObject := call.Argument(0)
	request := records.Request{
		Specifier: getString(requestObject, "specifier"), Attributes: map[string]string{}, Script: call.Argument(1).String(),
		Phase: compile.Phase(slices.Index(phaseNames, getString(requestObject, "phase"))),
	}
	attributes := ecma.Get(requestObject, "attributes").(*goja.Object)
	for _, key := range attributes.Keys() {
		request.Attributes[key] = getString(attributes, key)
	}
	realmLoader := loader.For(h.Runtime)
	return realmLoader.Host().ImportDynamically(request, realmLoader.Link)
}

// newDefaultLinker returns a linker that uses the realm's loader, for a script that runs in the realm itself.
func newDefaultLinker(h *builtins.Host, filename string) records.Linker {
	return func(request *records.Request) (*records.Module, error) {
		if request.Referrer == nil {
			request.Script = filename
		}
		return loader.For(h.Runtime).Link(request)
	}
}
