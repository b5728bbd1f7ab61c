package engine

import (
	"embed"

	"github.com/dop251/goja"
	"github.com/dop251/goja/ast"

	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/internal/engine/syntax"
	"github.com/cloche/cloche/internal/engine/workaround"
)

// HelpersName is the global lexical binding through which rewritten code calls its helpers. It is not a property of
// globalThis. It is a valid identifier, because the text of an eval must refer to it, but one that no program uses.
const HelpersName = "ǃengine"

// GlobalObjectHelper is the name of the helper that is the global object.
const GlobalObjectHelper = "globalObject"

//go:embed js
var libraryFiles embed.FS

var engineLibrary = NewIntrinsicLibrary(hiddenPrefix+"engine", libraryFiles)

var helpersDeclaration = goja.MustCompile(hiddenPrefix+"helpers", "let "+HelpersName, true)

// BuildHelperReference builds a reference to the helper name, which is one of the engine's or has been passed to [HelperTable.Register].
func BuildHelperReference(at syntax.At, name string) ast.Expression {
	return at.Dot(at.Identifier(HelpersName), name)
}

func buildHelperCall(at syntax.At, name string, arguments ...ast.Expression) ast.Expression {
	return at.Call(BuildHelperReference(at, name), arguments...)
}

// HelperTable is the [goja.DynamicObject] that [HelpersName] refers to. It creates each helper on first use.
type HelperTable struct {
	ecma.ReadOnlyObject

	vm         *VM
	registered map[string]ecma.Native
	created    map[string]goja.Value

	// withBindings holds values from enterWith until takeWithBinding.
	withBindings []goja.Value
	// templates is for code that is in no [Scope].
	templates templateObjects
	// gojaPower is goja's ** as a function. It is nil until first needed.
	gojaPower goja.Value
	// restIntrinsics is nil until the first object rest is copied.
	restIntrinsics *restIntrinsics
}

func (h *HelperTable) install() {
	vm := h.vm
	h.registered = map[string]ecma.Native{}
	h.created = map[string]goja.Value{}
	_, err := vm.RunProgram(helpersDeclaration)
	ecma.Must(err)
	ecma.Must(vm.Set(HelpersName, vm.NewDynamicObject(h)))
	helpersPropertyPatch.Apply(vm.ToValue(0).ToObject(vm.Runtime).Prototype())
}

// Register provides a helper that the rewrites of another package call. It must precede the helper's first use.
func (h *HelperTable) Register(name string, native ecma.Native) {
	h.registered[name] = native
}

// Get returns the helper name.
func (h *HelperTable) Get(name string) goja.Value {
	helper, ok := h.created[name]
	if !ok {
		helper = h.createHelper(name)
		h.created[name] = helper
	}
	return helper
}

func (h *HelperTable) createHelper(name string) goja.Value {
	vm := h.vm
	if native := h.findNative(name); native != nil {
		return vm.ToValue(native)
	}
	switch name {
	case GlobalObjectHelper:
		return vm.GlobalObject()
	case "RegExp":
		// The first access to a global applies its overrides to the intrinsic.
		vm.GetOwnDescriptorObject(vm.GlobalObject(), vm.ToValue(name))
		return vm.Intrinsic(name)
	case "asyncIteration":
		return h.loadExport("js/async-iteration.js", name)
	case "delegate":
		return h.loadExport("js/delegate.js", name)
	}
	return h.loadExport("js/async-generator.js", name)
}

// findNative returns the implementation of the helper name, or nil if that is not a Go function.
func (h *HelperTable) findNative(name string) ecma.Native {
	if native, ok := h.registered[name]; ok {
		return native
	}
	switch name {
	case "enterWith":
		return h.enterWith
	case "hideAccessors":
		return h.hideAccessors
	case "newTarget":
		return h.filterNewTarget
	case "power":
		return h.computePower
	case "rewriteEval":
		return h.vm.Evaluator.rewriteDirectEval
	case "rewriteEvalArguments":
		return h.vm.Evaluator.rewriteDirectEvalArguments
	case "splitRest":
		return h.splitRest
	case "stack":
		return func(call goja.FunctionCall) goja.Value { return h.vm.Stacks.Normalize(call.Argument(0)) }
	case "template":
		return h.getTemplateObject
	case "toPrimitive":
		return toPrimitive
	case "withBinding":
		return h.takeWithBinding
	case PrefixHelper:
		return func(call goja.FunctionCall) goja.Value { return call.Argument(0) }
	}
	return workaround.NewHelper(&h.vm.Realm, name)
}

// loadExport returns the export name of an embedded file.
func (h *HelperTable) loadExport(file, name string) goja.Value {
	vm := h.vm
	native := vm.NewObject()
	for _, intrinsic := range []string{"Function", "Object", "Promise", "Reflect", "String", "Symbol", "TypeError"} {
		ecma.Define(native, intrinsic, vm.Intrinsic(intrinsic))
	}
	vm.DefineMethod(native, "hasAsyncSource", 1, h.hasAsyncSource)
	vm.DefineMethod(native, "compileFunction", 1, func(call goja.FunctionCall) goja.Value {
		return vm.Evaluator.compileFunction("async function*", call.Arguments)
	})
	return ecma.Get(engineLibrary.Load(vm, file, Imports{Native: native}), name)
}
