package specs

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/dop251/goja"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/cloche/cloche/vmmodules"
)

var _ = Describe("vmmodules stages", func() {
	It("takes a module through each status", func(ctx context.Context) {
		g := tree{"main": `import "slow"; log(status())`, "slow": `await 0; log(status())`}.newBareGraph()
		main := g.getModule("main")
		Expect(g.runtime.Set("status", func() string { return main.Status().String() })).To(Succeed())
		Expect(main.Status()).To(Equal(vmmodules.Unlinked))
		Expect(main.Namespace()).To(BeNil())
		Expect(main.Link(ctx, func(request *vmmodules.Request) (*vmmodules.Module, error) {
			g.log = append(g.log, main.Status().String())
			return g.linkRequest(request)
		})).To(Succeed())
		Expect(main.Status()).To(Equal(vmmodules.Linked))
		Expect([]bool{main.HasTopLevelAwait(), main.HasAsyncGraph()}).To(Equal([]bool{false, true}))
		Expect(main.Evaluate(ctx)).To(Succeed())
		Expect(main.Evaluate(ctx)).To(Succeed())
		Expect(main.Status()).To(Equal(vmmodules.Evaluated))
		Expect(g.log).To(Equal([]string{"linking", "evaluating-async", "evaluating-async"}))
	})

	It("lists each request once, with its attributes, phase and position", func() {
		g := tree{"main": "import 'a'; export * from 'a';\nimport 'a' with { type: 'json' };\nimport defer * as b from 'b'; import source c from 'c'; import('d')"}.newBareGraph()
		var requests []string
		for _, request := range g.getModule("main").Requests() {
			requests = append(requests, fmt.Sprint(request.Specifier, request.Attributes, request.Phase))
		}
		Expect(requests).To(Equal([]string{"amap[] 0", "amap[type:json] 0", "bmap[] 1", "cmap[] 2"}))

		// The error for a request that has no module is at that request.
		for index, expected := range []string{"main:1:8", "main:2:8", "main:3:26", "main:3:52"} {
			modules := slices.Repeat([]*vmmodules.Module{g.getModule("main")}, len(requests))
			modules[index] = nil
			Expect(expectModuleError(g.getModule("main").LinkRequests(modules...)).Position.String()).To(Equal(expected))
		}
	})

	It("links from a list, and evaluates a graph without awaits before Start returns", func(ctx context.Context) {
		g := tree{"main": `import { n } from "dep"; log(n)`, "dep": `export const n = 1`}.newBareGraph()
		main := g.getModule("main")
		Expect(expectModuleError(main.Instantiate()).Code).To(Equal("ERR_VM_MODULE_LINK_FAILURE"))
		Expect(expectModuleError(main.LinkRequests()).Code).To(Equal("ERR_MODULE_LINK_MISMATCH"))
		Expect(expectModuleError(main.LinkRequests(g.sources.newBareGraph().getModule("dep"))).Code).To(Equal("ERR_VM_MODULE_DIFFERENT_CONTEXT"))
		Expect(main.LinkRequests(g.getModule("dep"))).To(Succeed())
		Expect(g.host.Run(ctx, func() {
			Expect(main.Instantiate()).To(Succeed())
			main.Start(func(err error) { g.log = append(g.log, fmt.Sprint("done ", err)) })
			g.log = append(g.log, "returned")
		}, nil)).To(Succeed())
		Expect(g.log).To(Equal([]string{"1", "done <nil>", "returned"}))
	})

	It("loads all modules before it links, and links all before it evaluates", func(ctx context.Context) {
		g := tree{"main": `import "runs"; import { no } from "runs"; import "absent"`, "runs": `log("ran")`}.newBareGraph()
		Expect(expectModuleError(g.importModule(ctx, "main")).Phase).To(Equal(vmmodules.PhaseLoad))
		g.sources["absent"] = ""
		Expect(expectModuleError(g.importModule(ctx, "main")).Phase).To(Equal(vmmodules.PhaseLink))
		Expect(g.log).To(BeEmpty())
		Expect(g.requestedSpecifiers).To(Equal([]string{"main", "runs", "absent", "main", "absent"}))
	})

	It("instantiates one compiled module in many runtimes", func(ctx context.Context) {
		compiled, err := vmmodules.Compile(`export const count = globalThis.count = (globalThis.count ?? 0) + 1`, vmmodules.Options{})
		Expect(err).NotTo(HaveOccurred())
		for range 2 {
			module := vmmodules.NewCompiledModule(tree{}.newBareGraph().host, compiled, vmmodules.Options{})
			Expect(module.Link(ctx, nil)).To(Succeed())
			Expect(module.Evaluate(ctx)).To(Succeed())
			Expect(module.Export("count")).To(BeEquivalentTo(1))
		}
	})

	It("initializes import.meta once, when it is first read", func(ctx context.Context) {
		g := tree{}.newBareGraph()
		module, err := vmmodules.NewSourceTextModule(g.host, `log("start"); log(import.meta.name + import.meta.name)`, vmmodules.Options{
			Identifier: "m",
			InitializeImportMeta: func(meta *goja.Object, module *vmmodules.Module) {
				g.log = append(g.log, "fill")
				Expect(meta.Set("name", module.Identifier())).To(Succeed())
			},
		})
		Expect(err).NotTo(HaveOccurred())
		Expect(module.Link(ctx, nil)).To(Succeed())
		Expect(module.Evaluate(ctx)).To(Succeed())
		Expect(g.log).To(Equal([]string{"start", "fill", "mm"}))
	})

	It("sets synthetic exports at any time", func(ctx context.Context) {
		g := tree{"main": `import { hour } from "clock"; log(hour); export { hour }`}.newBareGraph()
		g.modules["clock"] = vmmodules.NewSyntheticModule(g.host, []string{"hour"}, func(module *vmmodules.Module) (goja.Value, error) {
			return nil, module.SetExport("hour", 9)
		}, vmmodules.Options{})
		Expect(g.importModule(ctx, "main")).To(Succeed())
		Expect(g.modules["clock"].SetExport("hour", 10)).To(Succeed())
		Expect(g.log).To(Equal([]string{"9"}))
		Expect(g.getMainExport("hour")).To(BeEquivalentTo(10))
		Expect(g.modules["clock"].SetExport("minute", 0)).To(MatchError(ContainSubstring("Export 'minute' is not defined")))
	})

	It("notifies observers of each evaluation, before importers continue", func(ctx context.Context) {
		g := tree{"main": `import "slow"; throw new Error("broken")`, "slow": `await 0; log("slow ends")`, "later": ``}.newBareGraph()
		remove := g.host.Observe(vmmodules.Observer{
			BeforeEvaluate: func(module *vmmodules.Module) { g.log = append(g.log, "before "+module.Identifier()) },
			AfterEvaluate: func(module *vmmodules.Module, err error) {
				g.log = append(g.log, fmt.Sprint("after ", module.Identifier(), " ", err != nil))
			},
		})
		Expect(g.importModule(ctx, "main")).To(MatchError(ContainSubstring("Error: broken")))
		remove()
		Expect(g.importModule(ctx, "later")).To(Succeed())
		Expect(g.log).To(Equal([]string{"before slow", "slow ends", "after slow false", "before main", "after main true"}))
	})

	It("rebinds an export for every importer, and undoes that in any order", func(ctx context.Context) {
		g := tree{"main": `export * from "dep"`, "dep": `export let word = "a"`}.newBareGraph()
		Expect(g.importModule(ctx, "main")).To(Succeed())
		appendSuffix := func(text string) func() {
			return g.getModule("dep").Binding("word").Rebind(func(below func() goja.Value) goja.Value { return g.runtime.ToValue(below().String() + text) })
		}
		first, second := appendSuffix("b"), appendSuffix("c")
		Expect(g.getMainExport("word")).To(Equal("abc"))
		first()
		Expect(g.getMainExport("word")).To(Equal("ac"))
		second()
		Expect(g.getMainExport("word")).To(Equal("a"))
	})

	It("returns the host's object for a source import, and neither loads nor evaluates that module's graph", func(ctx context.Context) {
		g := tree{"main": `import source s from "dep"; log(s); log(await import.source("dep"))`, "plain": `import source s from "main"`}.newBareGraph()
		var err error
		g.modules["dep"], err = vmmodules.NewSourceTextModule(g.host, `import "absent"`, vmmodules.Options{Source: g.runtime.ToValue("source")})
		Expect(err).NotTo(HaveOccurred())
		Expect(g.importModule(ctx, "main")).To(Succeed())
		Expect(g.log).To(Equal([]string{"source", "source"}))
		Expect(g.importModule(ctx, "plain")).To(MatchError(ContainSubstring("SyntaxError: The requested module 'main' has no source phase")))
	})

	Describe("a deferred completion", func() {
		It("can be called once, from any goroutine", func(ctx context.Context) {
			g := tree{"main": `import n from "dep"; log(n)`, "dep": `export default 1`}.newBareGraph()
			dep := g.getModule("dep")
			results := make(chan error, 2)
			Expect(g.getModule("main").Link(ctx, func(request *vmmodules.Request) (*vmmodules.Module, error) {
				completion := request.Defer()
				go func() {
					results <- completion.Complete(dep)
					results <- completion.Fail(errors.New("too late"))
				}()
				return nil, nil
			})).To(Succeed())
			Expect(<-results).To(Succeed())
			Expect(<-results).To(MatchError(vmmodules.ErrCompleted))
			Expect(g.getModule("main").Evaluate(ctx)).To(Succeed())
			Expect(g.log).To(Equal([]string{"1"}))
		})

		It("may fail the load", func(ctx context.Context) {
			g := tree{"main": `import "dep"`}.newBareGraph()
			loadError := errors.New("offline")
			err := g.getModule("main").Link(ctx, func(request *vmmodules.Request) (*vmmodules.Module, error) {
				completion := request.Defer()
				go func() {
					defer GinkgoRecover()
					Expect(completion.Fail(loadError)).To(Succeed())
				}()
				return nil, nil
			})
			Expect(err).To(MatchError(loadError))
			Expect(expectModuleError(err).Fault).To(Equal(vmmodules.FaultLoader))
			Expect(g.getModule("main").Status()).To(Equal(vmmodules.Unlinked))
		})

		It("completes two overlapping loads, on a loop that the host drives", func(ctx context.Context) {
			g := tree{"a": `import "shared"`, "b": `import "shared"`, "shared": `import "slow"`, "slow": ``}.newBareGraph()
			var slow []*vmmodules.Completion
			var results []error
			Expect(g.host.Run(ctx, func() {
				for _, name := range []string{"a", "b"} {
					g.getModule(name).Load(func(request *vmmodules.Request) (*vmmodules.Module, error) {
						if request.Specifier == "slow" {
							slow = append(slow, request.Defer())
						}
						return g.linkRequest(request)
					}, func(err error) { results = append(results, err) })
				}
			}, func() bool { return true })).To(Succeed())
			Expect(results).To(BeEmpty())
			Expect(slow).To(HaveLen(1))
			Expect(slow[0].Complete(g.getModule("slow"))).To(Succeed())
			Expect(g.host.Run(ctx, nil, nil)).To(Succeed())
			Expect(results).To(Equal([]error{nil, nil}))
		})
	})
})
