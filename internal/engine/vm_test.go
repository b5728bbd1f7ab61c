package engine_test

import (
	"testing"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/internal/engine"
	"github.com/cloche/cloche/internal/engine/intrinsics"
)

var nameSlot = engine.NewRealmSlot[string]()

func TestRealmSlotHasOneValueForEachVM(t *testing.T) {
	first := engine.New()
	second := engine.New()
	nameSlot.Set(first, "first")
	_, isSet := nameSlot.Lookup(second)
	expectEqual(t, "the presence of a value in the second VM", isSet, false)
	expectEqual(t, "the created value", nameSlot.GetOrCreate(second, func() string { return "second" }), "second")
	expectEqual(t, "the existing value", nameSlot.GetOrCreate(first, func() string { return "other" }), "first")
}

// Each script is the first code of its VM, and reaches an override that is installed on first use by only one route.
// The function constructors must compile through the engine, since goja rejects the flag v.
func TestDeferredOverrides(t *testing.T) {
	for _, c := range []struct{ script, expected string }{
		{`(() => {}).constructor("return /a/v").name`, "anonymous"},
		{`(async () => {}).constructor("return /a/v").name`, "anonymous"},
		{`(class { static async f() {} }).f.constructor("return /a/v").name`, "anonymous"},
		{`({ *f() {} }).f.constructor("return /a/v").name`, "anonymous"},
		{`eval("(function* () {})").constructor("return /a/v").name`, "anonymous"},
		{`Function("return async () => {}")().constructor("return /a/v").name`, "anonymous"},
		{`(0, eval)("/a/v").test("a")`, "true"},
		{`Symbol.asyncDispose.description`, "Symbol.asyncDispose"},
		{`typeof Object.getOwnPropertySymbols(Array.prototype)[0].constructor.dispose`, "symbol"},
		{`Date.prototype.constructor === Date && Date.name`, "Date"},
		{`JSON.parse("1.0", (key, value, context) => context.source)`, "1.0"},
		{`const all = Int8Array.of(1, 2, 3, 4); all.subarray(0, 3).copyWithin(2, 0); all.join()`, "1,2,1,4"},
	} {
		t.Run(c.script, func(t *testing.T) {
			vm := engine.New()
			intrinsics.Install(vm)
			expectEqual(t, "the result", evaluateScript(t, vm, c.script), c.expected)
		})
	}
}

func TestOverridesApplyToARuntimeThatIsInUse(t *testing.T) {
	runtime := goja.New()
	_, err := runtime.RunString(`var symbols = Symbol, evaluate = eval, generator = function* () {}`)
	ecma.Must(err)
	actual := evaluateScript(t, engine.For(runtime), `[typeof symbols.dispose, evaluate("(async function* () {})").constructor.name, generator.constructor("/a/v").name].join()`)
	expectEqual(t, "the result", actual, "symbol,AsyncGeneratorFunction,anonymous")
}

func evaluateScript(t *testing.T, vm *engine.VM, script string) (result string) {
	t.Helper()
	err := vm.Executor.Enter(t.Context(), func() { result = engine.NewEmbeddedScript("test.js", script).Load(vm).String() })
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func TestSymbolForIgnoresAReplacedFunction(t *testing.T) {
	vm := engine.New()
	evaluateScript(t, vm, `var symbolFor = Symbol.for; Symbol.for = () => 1`)
	ecma.Define(vm.GlobalObject(), "registered", vm.SymbolFor("key"))
	expectEqual(t, "the result", evaluateScript(t, vm, `registered === symbolFor("key")`), "true")
}
