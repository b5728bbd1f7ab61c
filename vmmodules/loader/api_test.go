package loader_test

import (
	"reflect"
	"testing"
	"testing/fstest"

	"github.com/dop251/goja"
	. "github.com/onsi/gomega"

	internal "github.com/cloche/cloche/internal/loader"
	"github.com/cloche/cloche/vmmodules"
	"github.com/cloche/cloche/vmmodules/loader"
)

// The package converts between its constants and the internal ones without a table.
func TestConstantsMatchInternalOnes(t *testing.T) {
	for public, expected := range map[any]any{
		loader.FormatModule: internal.FormatModule, loader.FormatCommonJS: internal.FormatCommonJS, loader.FormatTypeScript: internal.FormatTypeScript,
		loader.FormatModuleTypeScript: internal.FormatModuleTypeScript, loader.FormatCommonJSTypeScript: internal.FormatCommonJSTypeScript,
		loader.FormatJSON: internal.FormatJSON, loader.FormatText: internal.FormatText, loader.FormatBytes: internal.FormatBytes,
		loader.FormatWasm: internal.FormatWasm, loader.FormatBuiltin: internal.FormatBuiltin, loader.FormatHost: internal.FormatHost,
		loader.StepResolve: internal.StepResolve, loader.StepLoad: internal.StepLoad, loader.StepCompile: internal.StepCompile,
		loader.StepLink: internal.StepLink, loader.StepEvaluate: internal.StepEvaluate,
		loader.RouteImport: internal.RouteImport, loader.RouteDynamicImport: internal.RouteDynamicImport,
		loader.RouteRequire: internal.RouteRequire, loader.RouteResolve: internal.RouteResolve,
		loader.InteropNode: internal.InteropNode, loader.InteropDynamic: internal.InteropDynamic, loader.InteropVite: internal.InteropVite,
		loader.InteropBabel: internal.InteropBabel, loader.InteropNone: internal.InteropNone,
	} {
		NewWithT(t).Expect(public).To(BeEquivalentTo(expected))
	}
}

// A type that is defined as an internal struct inherits its exported fields, and the methods of its embedded fields.
func TestOpaqueTypesInheritNothing(t *testing.T) {
	for typ, methodCount := range map[reflect.Type]int{reflect.TypeFor[loader.Loader](): 6, reflect.TypeFor[loader.Cache](): 2} {
		g := NewWithT(t)
		g.Expect(reflect.VisibleFields(typ)).NotTo(ContainElement(Satisfy(reflect.StructField.IsExported)), typ.Name())
		g.Expect(reflect.PointerTo(typ).NumMethod()).To(Equal(methodCount), typ.Name())
	}
}

func TestLinkServesTheProgramsOwnModule(t *testing.T) {
	g := NewWithT(t)
	runtime := goja.New()
	files := fstest.MapFS{"data.json": {Data: []byte(`42`)}}
	modules := loader.New(runtime, loader.Environment{FS: loader.FromFS(files)}, loader.Options{})
	main, err := vmmodules.NewSourceTextModule(modules.Host(), `export { default } from "./data.json" with { type: "json" }`, vmmodules.Options{})
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(main.Link(t.Context(), modules.Link)).To(Succeed())
	g.Expect(main.Evaluate(t.Context())).To(Succeed())
	g.Expect(main.Export("default")).To(Equal(runtime.ToValue(42)))
}

func TestLinkReportsTheLineOfAnImport(t *testing.T) {
	g := NewWithT(t)
	files := fstest.MapFS{"main.mjs": {Data: []byte("\n\nimport './empty.mjs'")}, "empty.mjs": {}}
	modules := loader.New(goja.New(), loader.Environment{FS: loader.FromFS(files)}, loader.Options{})
	lineBySpecifier := map[string]int{}
	modules.Listen(func(event loader.Event) { lineBySpecifier[event.Specifier] = event.Line })
	_, err := modules.Host().Import(t.Context(), vmmodules.Request{Specifier: "./main.mjs"}, modules.Link)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(lineBySpecifier).To(HaveKeyWithValue("./empty.mjs", 3))
}

func TestHostModulePassesThroughHooks(t *testing.T) {
	g := NewWithT(t)
	runtime := goja.New()
	modules := loader.New(runtime, loader.Environment{}, loader.Options{
		Modules: map[string]func(*goja.Runtime) goja.Value{"answer": func(runtime *goja.Runtime) goja.Value { return runtime.ToValue(42) }},
		Hooks: []loader.Hooks{{Load: func(url string, context loader.LoadContext, next loader.LoadFunc) (loader.Loaded, error) {
			if url == "custom:empty" {
				return loader.Loaded{Format: loader.FormatHost}, nil
			}
			return next(url, context)
		}}},
	})
	module, err := modules.Load(t.Context(), "answer")
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(module.Export("default")).To(Equal(runtime.ToValue(42)))

	g.Expect(modules.Load(t.Context(), "custom:empty")).Error().To(MatchError(ContainSubstring(`returned format "host" for custom:empty`)))
	g.Expect(modules.Load(t.Context(), "./absent.mjs")).Error().To(HaveField("Code", "ERR_ACCESS_DENIED"))
}
