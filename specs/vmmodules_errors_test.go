package specs

import (
	"context"
	"errors"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/cloche/cloche/vmmodules"
)

var _ = Describe("vmmodules errors", func() {
	DescribeTable("have a phase, fault, position, code frame and import chain", func(ctx context.Context, source string, phase vmmodules.Phase, fault vmmodules.Fault, position, message string) {
		g := tree{"main": `import "middle"`, "middle": "\nimport 'leaf'", "leaf": source, "tools": `export function trowel() {}`}.newBareGraph()
		failure := expectModuleError(g.importModule(ctx, "main"))
		Expect(failure).To(And(HaveField("Phase", phase), HaveField("Fault", fault), HaveField("Message", ContainSubstring(message))))
		Expect(failure.Position.String()).To(Equal(position))
		Expect(failure.CodeFrame).To(ContainSubstring("> 1 | " + source))
		Expect(formatImportChain(failure)).To(Equal("[middle:2:8 main:1:8]"))
	},
		Entry("for a syntax error", `"é😀"; let = = 1`, vmmodules.PhaseParse, vmmodules.FaultModule, "leaf:1:14", "SyntaxError"),
		Entry("for a missing module", `import "gone"`, vmmodules.PhaseLoad, vmmodules.FaultLoader, "leaf:1:8", "no module gone"),
		Entry("for a missing export", `import { towel } from "tools"`, vmmodules.PhaseLink, vmmodules.FaultModule, "leaf:1:10", "Did you mean 'trowel'?"),
		Entry("for an exception", `throw new RangeError("rot")`, vmmodules.PhaseEvaluate, vmmodules.FaultModule, "leaf:1:7", "RangeError: rot"),
		Entry("for a rejection", `await 0; throw new Error("late")`, vmmodules.PhaseEvaluate, vmmodules.FaultModule, "leaf:1:16", "Error: late"),
		Entry("for an await that can never settle", `0; await new Promise(() => {})`, vmmodules.PhaseEvaluate, vmmodules.FaultModule, "leaf:1:4", "await in leaf can never settle"),
	)

	It("keep the thrown value for every later evaluation and importer", func(ctx context.Context) {
		g := tree{"bad": `log("ran"); throw globalThis.thrown = { code: "ROT" }`, "main": `log(await import("bad").catch((error) => error === thrown))`}.newBareGraph()
		first := expectModuleError(g.importModule(ctx, "bad"))
		Expect(first.Code).To(Equal("ROT"))
		Expect(first.Value()).To(BeIdenticalTo(g.runtime.Get("thrown")))
		Expect(g.getModule("bad").Evaluate(ctx)).To(BeIdenticalTo(g.getModule("bad").Err()))
		Expect(g.importModule(ctx, "main")).To(Succeed())
		Expect(g.log).To(Equal([]string{"ran", "true"}))
	})

	It("wrap a linker's panic", func(ctx context.Context) {
		g := tree{"main": `import "dep"`, "dep": ``}.newBareGraph()
		linkerError := errors.New("broken")
		err := g.getModule("main").Link(ctx, func(*vmmodules.Request) (*vmmodules.Module, error) { panic(linkerError) })
		Expect(err).To(MatchError(linkerError))
		Expect(expectModuleError(err).Fault).To(Equal(vmmodules.FaultLoader))
		Expect(g.importModule(ctx, "main")).To(Succeed())
	})

	It("have FaultCaller for a call in the wrong state", func(ctx context.Context) {
		g := tree{"main": `wait()`, "slow": `await 0`}.newBareGraph()
		Expect(expectModuleError(g.getModule("main").Evaluate(ctx))).To(And(HaveField("Fault", vmmodules.FaultCaller), HaveField("Code", "ERR_VM_MODULE_STATUS")))
		var nested error
		Expect(g.runtime.Set("wait", func() { nested = g.importModule(ctx, "slow") })).To(Succeed())
		Expect(g.importModule(ctx, "main")).To(Succeed())
		Expect(nested).To(MatchError(vmmodules.ErrWouldBlock))
	})
})

var _ = Describe("vmmodules abort", func() {
	abortCause := errors.New("enough")

	DescribeTable("stops a module, and stores the cause in it and its importers", func(source string) {
		g := tree{"main": `import "leaf"; log("main")`, "leaf": source, "other": `log("other")`}.newBareGraph()
		err := g.importModule(g.newStoppableContext(abortCause), "main")
		Expect(err).To(MatchError(abortCause))
		Expect(expectModuleError(err)).To(And(HaveField("Fault", vmmodules.FaultCaller), HaveField("Code", "ERR_SCRIPT_EXECUTION_INTERRUPTED")))
		for _, name := range []string{"main", "leaf"} {
			Expect(g.getModule(name).Status()).To(Equal(vmmodules.Errored))
			Expect(g.getModule(name).Evaluate(context.Background())).To(MatchError(abortCause))
		}
		Expect(g.importModule(context.Background(), "other")).To(Succeed())
		Expect(g.log).To(Equal([]string{"other"}))
	},
		Entry("in a loop", `try { stop(); for (;;); } finally { log("finally") }`),
		Entry("after an await", `await 0; stop(); for (;;);`),
		Entry("in an infinite chain of awaits", `stop(); for (;;) await 0;`),
	)

	It("reports the position at which a deadline expired", func() {
		g := tree{"main": "function spin() {\n  stop(); for (;;);\n}\nspin()"}.newBareGraph()
		failure := expectModuleError(g.importModule(g.newStoppableContext(context.DeadlineExceeded), "main"))
		Expect(failure.Code).To(Equal("ERR_SCRIPT_EXECUTION_TIMEOUT"))
		Expect(failure.Position.Line).To(Equal(2))
		Expect(failure.Stack[0]).To(HavePrefix("spin (main:2"))
	})

	It("cancels a load, which can be retried", func() {
		g := tree{"main": `import "dep"`, "dep": ``}.newBareGraph()
		ctx, cancel := context.WithCancel(context.Background())
		err := g.getModule("main").Link(ctx, func(request *vmmodules.Request) (*vmmodules.Module, error) {
			request.Defer()
			cancel()
			return nil, nil
		})
		Expect(err).To(MatchError(context.Canceled))
		Expect(expectModuleError(err).Phase).To(Equal(vmmodules.PhaseLoad))
		Expect(g.getModule("main").Status()).To(Equal(vmmodules.Unlinked))
		Expect(g.importModule(context.Background(), "main")).To(Succeed())
	})

	DescribeTable("stops one task and leaves the others running", func(ctx context.Context, source string) {
		g := tree{"stuck": source, "other": `for (let i = 0; i < 10; i++) await 0; log("other")`}.newBareGraph()
		Expect(g.getModule("other").Link(ctx, g.linkRequest)).To(Succeed())
		Expect(g.getModule("stuck").Link(ctx, g.linkRequest)).To(Succeed())
		timeoutContext, cancel := context.WithTimeout(ctx, 20*time.Millisecond)
		defer cancel()
		var stuck, other error
		Expect(g.host.Run(ctx, func() {
			g.getModule("other").NewEvaluation().Start(ctx, func(err error) { other = err })
			g.getModule("stuck").NewEvaluation().Start(timeoutContext, func(err error) { stuck = err })
		}, func() bool { return stuck != nil && len(g.log) > 0 })).To(Succeed())
		Expect(stuck).To(MatchError(context.DeadlineExceeded))
		Expect(other).NotTo(HaveOccurred())
		Expect(g.log).To(Equal([]string{"other"}))
	},
		Entry("in a loop", `for (;;);`),
		Entry("in a function that it awaits", `await (async () => { await 0; await 0; for (;;); })()`),
		Entry("in an infinite chain of jobs", `await (async () => { for (;;) await 0; })()`),
		Entry("on a promise that never settles", `await new Promise(() => {})`),
	)
})
