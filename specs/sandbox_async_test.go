package specs

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/http/httptest"
	"sync"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/cloche/cloche/sandbox"
	"github.com/cloche/cloche/vmmodules"
)

var _ = Describe("an asynchronous Go function", func() {
	It("runs concurrently with JavaScript and with its other calls, on copies of the arguments", SpecTimeout(time.Minute), func(ctx SpecContext) {
		var barrier sync.WaitGroup
		barrier.Add(2)
		_, module := importWithHost(ctx, `export const run = () => {
			const line = { sku: 'a' }, first = host.waitForPeer(line);
			line.sku = 'b';
			return Promise.all([first, host.waitForPeer(line)]);
		};`, map[string]any{"waitForPeer": sandbox.Async(func(line cartLine) string {
			barrier.Done()
			barrier.Wait()
			return line.SKU
		})})
		Expect(sandbox.Call[[]string](ctx, module, "run")).To(Equal([]string{"a", "b"}))
	})

	It("keeps the loop alive, and outlives a call that was not aborted", func(ctx SpecContext) {
		type key struct{}
		proceed := make(chan struct{})
		realm, module := importWithHost(ctx, `export let got; export const start = () => { host.work().then((value) => { got = value }) };`, map[string]any{
			"work": sandbox.Async(func(ctx context.Context) (any, error) {
				<-proceed
				return ctx.Value(key{}), ctx.Err()
			}),
		})
		callContext, cancel := context.WithCancel(context.WithValue(ctx, key{}, "mine"))
		Expect(module.Call(callContext, "start")).Error().NotTo(HaveOccurred())
		cancel()
		close(proceed)
		Expect(realm.Wait(ctx)).To(Succeed())
		Expect(sandbox.Get[string](ctx, module, "got")).To(Equal("mine"))
	})

	Describe("that waits for its context", func() {
		var realm *sandbox.Realm
		var module *sandbox.Module
		var started chan struct{}
		var ended chan error
		BeforeEach(func(ctx SpecContext) {
			started, ended = make(chan struct{}, 2), make(chan error, 2)
			realm, module = importWithHost(ctx, `export const start = () => { host.block() };
				export const two = async () => { const first = host.block(), second = host.block(); await first; await second };`,
				map[string]any{"block": sandbox.Async(func(ctx context.Context) error {
					started <- struct{}{}
					<-ctx.Done()
					ended <- context.Cause(ctx)
					return ctx.Err()
				})})
		})

		It("is canceled when the realm closes", func(ctx SpecContext) {
			Expect(module.Call(ctx, "start")).Error().NotTo(HaveOccurred())
			realm.Close()
			Eventually(ended, time.Minute).Should(Receive(MatchError(context.Canceled)))
		})

		It("is canceled when its call is aborted, and fails no later call", func(ctx SpecContext) {
			abortCause := errors.New("late")
			aborted, cancel := context.WithCancelCause(ctx)
			go func() {
				<-started
				<-started
				cancel(abortCause)
			}()
			Expect(module.Call(aborted, "two")).Error().To(MatchError(abortCause))
			Eventually(ended, time.Minute).Should(Receive(MatchError(abortCause)))
			Expect(realm.Wait(ctx)).To(Succeed())
		})
	})

	It("rejects for arguments of the wrong type, or that cannot leave the realm's goroutine", func(ctx SpecContext) {
		_, module := importWithHost(ctx, `export const run = () => Promise.all([host.take('1'), host.take(1, () => {}), host.take(1, null, { f() {} })].map((p) => p.catch(String)));`,
			map[string]any{"take": sandbox.Async(func(int, func(), any) {})})
		Expect(sandbox.Call[[]string](ctx, module, "run")).To(Equal([]string{
			"TypeError: Cannot pass argument 1 to Go: want int, got a string",
			"TypeError: Cannot pass argument 2 to Go: a function or goja value cannot leave the realm's goroutine",
			"TypeError: Cannot pass argument 3 to Go: at .f, a function or goja value cannot leave the realm's goroutine",
		}))
	})

	It("closes the realm, and not the process, when it panics", func(ctx SpecContext) {
		_, module := importWithHost(ctx, `export const { crash } = host;`, map[string]any{"crash": sandbox.Async(func() { panic("bug") })})
		Expect(module.Call(ctx, "crash")).Error().To(And(MatchError(ContainSubstring("Go panic: bug")), MatchError(sandbox.ErrClosed)))
	})
})

var _ = Describe("a Go function's error", func() {
	pathError := &fs.PathError{Op: "open", Path: "a", Err: errors.New("no")}
	returnError := func() error { return pathError }

	DescribeTable("matches errors.Is and errors.As when JavaScript", func(ctx SpecContext, body, text string) {
		realm, module := importWithHost(ctx, "export async function run() {\n"+body+"}", map[string]any{"now": returnError, "later": sandbox.Async(returnError)})
		Expect(realm.Runtime().Set("wrappedByGoja", returnError)).To(Succeed())
		_, err := module.Call(ctx, "run")
		Expect(err).To(MatchError(MatchRegexp(`^evaluate /main.mjs:2:\d+: ` + text + `$`)))
		Expect(errors.Is(err, pathError.Err)).To(BeTrue())
		found, _ := errors.AsType[*fs.PathError](err)
		Expect(found).To(BeIdenticalTo(pathError))
	},
		Entry("does not catch it", `host.now()`, "Error: open a: no"),
		Entry("awaits it", `await host.later()`, "Error: open a: no"),
		Entry("rethrows it later", `try { host.now() } catch (error) { await new Promise(setImmediate); throw error }`, "Error: open a: no"),
		Entry("uses it as a cause", `await host.later().catch((cause) => { throw new TypeError('a', { cause: new RangeError('b', { cause }) }) })`,
			"TypeError: a: RangeError: b: Error: open a: no"),
		Entry("uses it as a cause, and repeats its message", `try { host.now() } catch (cause) { throw new Error('a: ' + cause.message, { cause }) }`, "Error: a: open a: no"),
		Entry("puts it in an AggregateError", `throw new AggregateError([1, await host.later().catch((error) => error)], 'all')`, "AggregateError: all: 1: Error: open a: no"),
		Entry("creates a cycle of causes", `try { host.now() } catch (error) { throw error.cause = error }`, "Error: open a: no"),
		Entry("gets it from a function that goja wrapped", `wrappedByGoja()`, "GoError: open a: no"),
	)

	It("does not match another error with the same message", func(ctx SpecContext) {
		_, module := importWithHost(ctx, `export const run = () => { try { host.fail() } catch ({ message }) { throw new Error(message) } };`, map[string]any{"fail": returnError})
		_, err := module.Call(ctx, "run")
		Expect(err).To(MatchError(HaveSuffix("open a: no")))
		Expect(errors.Is(err, pathError)).To(BeFalse())
	})

	It("is an ordinary exception when it comes from another realm", func(ctx SpecContext) {
		_, other := importWithHost(ctx, `export const exit = () => process.exit(3);`, nil)
		_, module := importWithHost(ctx, `export const run = () => host.relay(), one = () => 1;`, map[string]any{"relay": func(ctx context.Context) error {
			_, err := other.Call(ctx, "exit")
			return err
		}})
		_, err := module.Call(ctx, "run")
		failure, _ := errors.AsType[*vmmodules.Error](err)
		Expect(failure).To(HaveField("Fault", vmmodules.FaultModule))
		Expect(sandbox.Call[int](ctx, module, "one")).To(Equal(1))
	})

	It("is the cause of a failed fetch", func(ctx SpecContext) {
		server := httptest.NewServer(nil)
		DeferCleanup(server.Close)
		_, module := importWithHost(ctx, fmt.Sprintf(`export const run = () => fetch(%q);`, server.URL), nil)
		Expect(module.Call(ctx, "run")).Error().To(And(
			MatchError(fs.ErrPermission), MatchError(ContainSubstring("fetch failed: Error: connect EACCES: no network access to 127.0.0.1 was granted")),
		))
	})
})
