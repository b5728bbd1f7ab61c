package specs

import (
	"context"
	"errors"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/cloche/cloche/sandbox"
)

var _ = Describe("a realm", func() {
	var realm *sandbox.Realm
	var module *sandbox.Module
	var started chan struct{}
	BeforeEach(func(ctx SpecContext) {
		started = make(chan struct{})
		realm = tree{"main.mjs": `import { double, start, crash } from "host";
			export const later = (n) => new Promise((resolve) => setTimeout(resolve, 1, double(n)));
			export const reject = async () => { throw new RangeError("no") };
			export const spin = () => { start(); for (;;); };
			export const spinLater = async () => { await 0; spin() };
			export const wait = () => new Promise((resolve) => { start(); setTimeout(resolve, 1e6) });
			export const exit = () => process.exit(3);
			export { crash };`}.newRealm(sandbox.Options{})
		realm.Provide("host", map[string]any{
			"double": func(n int) int { return 2 * n }, "start": func() { close(started) }, "crash": func() { panic(errors.New("bug")) },
		})
		var err error
		module, err = realm.Import(ctx, "./main.mjs")
		Expect(err).NotTo(HaveOccurred())
	})
	// callAndCancel calls the export name, cancels the call after it has started, and returns its error.
	callAndCancel := func(parent context.Context, name string) error {
		ctx, cancel := context.WithCancel(parent)
		go func() {
			<-started
			cancel()
		}()
		_, err := module.Call(ctx, name)
		return err
	}

	It("calls Go and awaits the result of an export", func(ctx SpecContext) {
		Expect(module.Call(ctx, "later", 21)).To(BeEquivalentTo(42))
		Expect(module.Call(ctx, "reject")).Error().To(MatchError("evaluate /main.mjs:3:46: RangeError: no"))
		Expect(module.Call(ctx, "latr")).Error().To(MatchError(ContainSubstring("Did you mean 'later'?")))
	})

	DescribeTable("survives the abort of", func(ctx SpecContext, name string) {
		Expect(callAndCancel(ctx, name)).To(MatchError(context.Canceled))
		Expect(module.Call(ctx, "later", 1)).To(BeEquivalentTo(2))
	}, Entry("a synchronous loop", "spin", SpecTimeout(time.Minute)), Entry("a wait", "wait", SpecTimeout(time.Minute)))

	It("closes when a promise job is interrupted, and returns ErrClosed", func(ctx SpecContext) {
		Expect(callAndCancel(ctx, "spinLater")).To(And(MatchError(context.Canceled), MatchError(sandbox.ErrClosed)))
		Expect(module.Call(ctx, "later", 1)).Error().To(MatchError(sandbox.ErrClosed))
	})

	It("turns a Go panic into an error, and closes", func(ctx SpecContext) {
		Expect(module.Call(ctx, "crash")).Error().To(And(MatchError(ContainSubstring("Go panic: bug")), MatchError(sandbox.ErrClosed)))
	})

	It("ends on process.exit without ending the process", func(ctx SpecContext) {
		_, err := module.Call(ctx, "exit")
		exitError, _ := errors.AsType[*sandbox.ExitError](err)
		Expect(exitError).To(HaveField("Code", 3))
	})
})

var _ = Describe("a program", matchesNode, func() {
	const order = `const createLogger = (what) => () => console.log(what);
		process.on("exit", createLogger("exit")).once("beforeExit", createLogger("beforeExit"));
		setTimeout(() => { createLogger("timer")(); setImmediate(createLogger("immediate")); process.nextTick(createLogger("tick in timer")) }, 1);
		setTimeout(createLogger("never"), 1e6).unref();
		Promise.resolve().then(createLogger("job")); process.nextTick(createLogger("tick"));`

	DescribeTable("has Node's order of ticks, jobs, timers and immediates", func(name, first string) {
		output := runInRealmAndGetOutput(sandbox.Options{FS: tree{name: order}.toFS()}, name)
		Expect(output).To(Equal(first + "timer\ntick in timer\nimmediate\nbeforeExit\nexit"))
	}, Entry(nil, "main.cjs", "tick\njob\n"), Entry(nil, "main.mjs", "job\ntick\n"))

	DescribeTable("exits as on Node", func(source, expectedOutput string, expectedCode int) {
		result := runInRealm(sandbox.Options{FS: tree{"main.mjs": source}.toFS()}, "main.mjs")
		Expect(result.Stdout + result.Stderr).To(ContainSubstring(expectedOutput))
		Expect(result.ExitCode).To(Equal(expectedCode))
	},
		Entry("with exitCode", `process.exitCode = 4; console.log("done")`, "done", 4),
		Entry("with process.exit, skipping finally", `try { process.on("exit", (code) => console.log("exit", code)); process.exit(5) } finally { throw 1 }`, "exit 5", 5),
		// Node names the frame Timeout._onTimeout.
		Entry("on an exception in a timer", differsFromNode, `setTimeout(() => { throw new Error("late") })`, "Error: late\n    at /main.mjs:1:26", 1),
		// Node prints the value without "Uncaught".
		Entry("on a thrown value that is not an Error", differsFromNode, `throw { a: 1 }`, "Uncaught { a: 1 }", 1),
		// Node reports no phase.
		Entry("on an exception in a microtask", differsFromNode, `queueMicrotask(() => { throw new Error("soon") })`, "evaluate phase", 1),
		Entry("on an unhandled rejection", `Promise.reject(new Error("lost"))`, "Error: lost", 1),
		Entry("not on a rejection that is handled in time", `const p = Promise.reject(1); await 0; p.catch(() => console.log("caught"))`, "caught", 0),
		Entry("not on an exception that has a listener", `process.on("uncaughtException", (e) => console.log("took", e.message)); throw new Error("it")`, "took it", 0),
		Entry("on an exception in an exit listener", `process.on("exit", () => { throw new Error("last") })`, "Error: last", 1),
	)
})
