package specs

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

var _ = Describe("a wrapped function", func() {
	library := tree{"lib.mjs": `
		export function method(a, b) { return [this?.tag, a, b].join() }
		method.extra = 1
		export class Shape { static #sides = 4; static get sides() { return this.#sides }; #area = 6; constructor() { this.made = new.target.name }; area() { return this.#area } }
		export const fail = () => { throw new Error("thrown") }
		export const same = (value) => value
		export async function later(value) { await new Promise((resolve) => setTimeout(resolve)); if (value instanceof Error) throw value; return value }
		export function read(error, done) { if (!done) return Promise.resolve("promised"); setTimeout(() => done(error, "data")) }
		export const now = (done) => { done(null, 1); done(null, 2); return 3 }`}
	runSource := func(source string) []string {
		GinkgoHelper()
		return runInstrumented(`import * as lib from "./lib.mjs"
			const wrap = (path, callbacks) => hook({ file: "lib.mjs" }, (m) => m.wrap(path, callbacks))
			const log = { start: () => console.log("start"), error: (call) => console.log("error", call.error.message), end: (call) => console.log("end", call.result) };`+source, library)
	}

	It("keeps its name, length, this, properties and source, under several hooks", func() {
		Expect(runSource(`const source = String(lib.method); wrap("method", {}); wrap("method", {}); lib.method.added = 2
			console.log(lib.method.name, lib.method.length, lib.method.call({ tag: "t" }, 1, 2), JSON.stringify({ ...lib.method }))
			console.log(String(lib.method) === source, typeof Function.prototype.toString.call(lib.method))`)).
			To(Equal([]string{`method 2 t,1,2 {"extra":1,"added":2}`, "true string"}))
	})

	It("supports new, subclasses and private members", func() {
		Expect(runSource(`let calls = 0; const start = () => calls++
			wrap("Shape", { start }); wrap("Shape", {}); wrap("Shape.prototype.area", { start })
			class Square extends lib.Shape {}
			console.log(new lib.Shape().made, new Square().made, new Square() instanceof lib.Shape, new Square().area(), lib.Shape.sides, calls)
			try { lib.Shape() } catch (error) { console.log(error.name) }`)).To(Equal([]string{"Shape Square true 6 4 5", "TypeError"}))
	})

	It("reports a result and an exception, and lets start change the arguments", func() {
		Expect(runSource(`wrap("fail", log); wrap("same", { ...log, start(call) { call.arguments[0] *= 2 } })
			console.log(lib.same(2)); try { lib.fail() } catch (error) { console.log("caught", error.message) }`)).
			To(Equal([]string{"end 4", "4", "start", "error thrown", "end undefined", "caught thrown"}))
	})

	It("ends when its promise settles, before the caller resumes", func() {
		Expect(runSource(`wrap("later", log); const pending = lib.later(1); console.log("returned"); console.log(await pending)
			await lib.later(new Error("no")).catch(() => console.log("caught"))`)).
			To(Equal([]string{"start", "returned", "end 1", "1", "start", "error no", "end undefined", "caught"}))
	})

	It("returns the same promise, calls no thenable's then, and leaves an ignored rejection unhandled", func() {
		Expect(runSource(`wrap("same", {}); wrap("later", {}); process.on("unhandledRejection", (error) => console.log("unhandled", error.message))
			const promise = new Promise(() => {}); console.log(lib.same(promise) === promise)
			lib.same({ then() { console.log("started") } })
			lib.same(Promise.reject(new Error("early"))); lib.later(new Error("late")); lib.later(new Error("handled")).catch(() => {})`)).
			To(Equal([]string{"true", "unhandled early", "unhandled late"}))
	})

	It("ends at the first call of its callback, or else when its promise settles", func() {
		Expect(runSource(`wrap("read", { ...log, callback: 1 }); wrap("now", { ...log, callback: -1 })
			console.log(await new Promise((resolve) => lib.read(null, (_, data) => resolve(data))))
			await new Promise((resolve) => lib.read(new Error("no"), resolve)); await lib.read(); lib.now((_, n) => console.log(n))`)).
			To(Equal([]string{"start", "end data", "data", "start", "error no", "end undefined", "start", "end promised", "start", "end 1", "1", "2"}))
	})

	It("runs in the async context that start sets, which does not affect the caller", func() {
		Expect(runSource(`import { AsyncLocalStorage } from "async_hooks"; const storage = new AsyncLocalStorage()
			wrap("read", { callback: 1, start: () => storage.enterWith("call"), end: () => console.log("end", storage.getStore()) })
			storage.run("caller", () => { lib.read(null, () => console.log("callback", storage.getStore())); console.log("after", storage.getStore()) })`)).
			To(Equal([]string{"after caller", "end call", "callback caller"}))
	})

	It("can be called by its own callbacks, and calls none through a saved reference after the hook is removed", func() {
		Expect(runSource(`const added = wrap("same", { start: () => console.log(lib.same("inner")) }), { same } = lib
			console.log(same("outer")); added.remove(); console.log(same("after"))`)).To(Equal([]string{"inner", "outer", "after"}))
	})

	It("publishes on a tracing channel in Node's order, inside its bound stores", func() {
		Expect(runSource(`import { tracingChannel } from "diagnostics_channel"; import { AsyncLocalStorage } from "async_hooks"
			const channel = tracingChannel("lib"), storage = new AsyncLocalStorage(), seen = []
			for (const path of ["same", "fail", "later"]) wrap(path, { channel: "lib" })
			wrap("read", { channel: "lib", callback: -1 }); lib.same("nobody listens")
			channel.start.bindStore(storage, (call) => call.path)
			for (const event of ["start", "end", "asyncStart", "asyncEnd", "error"]) {
				channel[event].subscribe((call) => seen.push(event + (call.result ?? call.error?.message ?? "") + (storage.getStore() === call.path ? "" : "!")))
			}
			const printState = () => console.log(seen.splice(0).join(" "))
			lib.same(1); printState(); try { lib.fail() } catch {}; printState(); await lib.later(2); printState(); await lib.later(new Error("X")).catch(printState)
			await new Promise((resolve) => lib.read(null, resolve)); printState()`)).
			To(Equal([]string{
				"start end1", "start errorthrown endthrown", "start end asyncStart2 asyncEnd2",
				"start end errorX asyncStartX asyncEndX", "start end asyncStartdata asyncEnddata",
			}))
	})
})
