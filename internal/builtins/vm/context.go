package vm

import (
	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/builtins"
	"github.com/cloche/cloche/internal/builtins/errs"
	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/internal/engine"
	"github.com/cloche/cloche/internal/engine/intrinsics"
	"github.com/cloche/cloche/internal/loader"
	"github.com/cloche/cloche/internal/loop"
	"github.com/cloche/cloche/internal/membrane"
	"github.com/cloche/cloche/internal/records"
)

// scope is the environment in which node:vm runs code: a context, or the realm itself.
type scope struct {
	realm   *builtins.Host
	vm      *engine.VM
	modules *records.Host
	// hasOwnJobQueue corresponds to microtaskMode: "afterEvaluate".
	hasOwnJobQueue bool
	// importer is the default importModuleDynamically callback for code in this scope.
	importer goja.Value
}

// scopeSlot associates each contextified object with its scope.
var scopeSlot ecma.Slot[scope]

var mainScopeSlot = engine.NewRealmSlot[*scope]()

// getScope returns the scope of a contextified object, or the realm's scope if context is undefined.
func getScope(h *builtins.Host, context goja.Value) *scope {
	if s := scopeSlot.Get(context); s != nil {
		return s
	}
	return mainScopeSlot.GetOrCreate(h.VM, func() *scope {
		return &scope{realm: h, vm: h.VM, modules: records.HostOf(h.Runtime), importer: goja.Undefined()}
	})
}

// callInScope calls fn in the scope's VM from the realm, and converts its result or exception. callInRealm does the reverse.
func (s *scope) callInScope(fn func() goja.Value) goja.Value {
	return membrane.CallInVM(s.realm.VM, s.vm, fn)
}
func (s *scope) callInRealm(fn func() goja.Value) goja.Value {
	return membrane.CallInVM(s.vm, s.realm.VM, fn)
}

// toScopeValue converts a value of the realm for use in the scope. toRealmValue does the reverse.
func (s *scope) toScopeValue(value goja.Value) goja.Value {
	return membrane.TransferValue(value, s.realm.VM, s.vm)
}
func (s *scope) toRealmValue(value goja.Value) goja.Value {
	return membrane.TransferValue(value, s.vm, s.realm.VM)
}

// throwIfError throws an error from package vmmodules or compile as a JavaScript exception. Call it inside the scope.
func (s *scope) throwIfError(err error) {
	if err != nil {
		panic(s.modules.ToException(err))
	}
}

func (s *scope) runOwnJobs() {
	if s.hasOwnJobQueue {
		s.vm.Jobs.Run()
	}
}

// createContext(object, options) contextifies object and returns it. If object is undefined, it returns the new context's global
// object.
func createContext(h *builtins.Host, call goja.FunctionCall) goja.Value {
	options := call.Argument(1)
	s := &scope{realm: h, hasOwnJobQueue: ecma.Get(options, "hasOwnJobQueue").ToBoolean(), importer: ecma.Get(options, "importer")}
	s.vm = h.NewGuest(engine.GuestOptions{OwnJobs: s.hasOwnJobQueue})
	intrinsics.Install(s.vm)
	s.forwardErrorsToRealm()
	s.modules = loader.NewHost(s.vm.Runtime)
	s.modules.SetOptions(records.HostOptions{ImportDynamically: s.newDynamicLinker(goja.Undefined(), goja.Undefined())})

	global := s.vm.GlobalObject()
	getSetupFunction := func(name string) goja.Value {
		return ecma.Get(library.Load(s.vm, "setup.js", engine.Imports{}), name)
	}
	s.vm.DefineLazy(global, "console", false, func() goja.Value { return s.vm.Call(getSetupFunction("createSilentConsole"), nil) })
	if ecma.Get(options, "wasm").ToBoolean() && h.HasProperty(h.GlobalObject(), h.ToValue("WebAssembly")) {
		s.vm.DefineLazy(global, "WebAssembly", false, func() goja.Value {
			return s.callInRealm(func() goja.Value { return h.GlobalObject().Get("WebAssembly") })
		})
	}
	if !ecma.Get(options, "strings").ToBoolean() {
		s.callInScope(func() goja.Value { return s.vm.Call(getSetupFunction("disableCodeGeneration"), nil) })
	}

	object, hasObject := call.Argument(0).(*goja.Object)
	if hasObject {
		membrane.Contextify(s.vm, object)
	} else {
		object = s.toRealmValue(global).(*goja.Object)
	}
	if !scopeSlot.Set(object, s) {
		panic(errs.InvalidArgValue(h.VM, "contextObject", object, "cannot be contextified"))
	}
	return object
}

// forwardErrorsToRealm passes the context's uncaught exceptions and unhandled rejections to the realm's loop.
func (s *scope) forwardErrorsToRealm() {
	inner := loop.For(s.vm)
	outer := s.realm.Loop
	inner.OnUncaught = func(thrown goja.Value) { outer.NextTick(func() { panic(s.toRealmValue(thrown)) }) }
	inner.OnUnhandledRejection = func(reason, promise goja.Value) {
		outer.NextTick(func() { outer.OnUnhandledRejection(s.toRealmValue(reason), s.toRealmValue(promise)) })
	}
}
