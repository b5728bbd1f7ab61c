package specs

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

var _ = Describe("import-in-the-middle", func() {
	runSource := func(source string, files ...tree) []string {
		GinkgoHelper()
		return runInstrumented(`import Hook, { addHook, removeHook, createAddHookMessageChannel } from "import-in-the-middle"
			const logArguments = (_, ...rest) => console.log(...rest);`+source, files...)
	}

	It("wraps an export, keeps the others live, and restores it on unhook", func() {
		Expect(runSource(`const added = new Hook(["esm"], (exports) => { const { add } = exports; exports.add = (a, b) => "traced " + add(a, b) })
			const esm = await import("esm"); console.log(esm.add(1, 2), esm.count); added.unhook(); console.log(esm.add(1, 2), esm.count)`)).
			To(Equal([]string{"traced 3 1", "3 2"}))
	})

	It("names modules as the package does", func() {
		Expect(runSource(`Hook(["esm", "esm/extra", "os", "node:url", "/own.mjs"], logArguments); Hook(["cjs"], { internals: true }, logArguments)
			for (const name of ["esm", "esm/extra", "cjs", "cjs/lib/extra.js", "node:os", "node:url", "./own.mjs"]) await import(name)`, tree{"own.mjs": ``})).
			To(Equal([]string{
				"esm /node_modules/esm module", "esm/extra /node_modules/esm module", "cjs /node_modules/cjs commonjs",
				"cjs/lib/extra.js /node_modules/cjs commonjs", "os undefined builtin", "node:url undefined builtin", "/own.mjs undefined module",
			}))
	})

	It("is called for require of an ES module, and for CommonJS only when it is imported", func() {
		Expect(runSource(`Hook(["esm", "cjs"], (_, name) => console.log(name)); require("esm"); require("cjs"); console.log("then"); await import("cjs")`)).
			To(Equal([]string{"esm", "then", "cjs"}))
	})

	It("passes a namespace that accepts symbol keys, and uses the hook's result as the default export", func() {
		Expect(runSource(`Hook(["/a.mjs", "/b.cjs"], (exports) => {
				const mark = Symbol(); exports[mark] = 1
				console.log(exports[Symbol.toStringTag], Object.keys(exports).join(), exports[mark])
				return exports.default + "!"
			})
			console.log((await import("./a.mjs")).default, (await import("./b.cjs")).default)`,
			tree{"a.mjs": `export const x = 1; export default "a"`, "b.cjs": `module.exports = "b"`})).
			To(Equal([]string{"Module default,x 1", "Module default 1", "a! b!"}))
	})

	It("lets a shimmer unwrap by writing the original back", func() {
		Expect(runSource(`import { add } from "esm"; import { isProxy } from "util/types"; const original = add
			Hook(["esm"], (exports) => {
				const before = exports.add, wrapper = () => {}
				Object.defineProperty(exports, "add", { configurable: true, enumerable: true, writable: true, value: wrapper })
				console.log(isProxy(exports), exports.add === wrapper, add === wrapper)
				Object.defineProperty(exports, "add", { value: before })
			})
			console.log(add === original)`)).To(Equal([]string{"false true true", "true"}))
	})

	It("supports the legacy addHook", func() {
		Expect(runSource(`const each = (url, exports) => { if (url.includes("esm")) { console.log(url); exports.add = () => "no" } }
			addHook(each); const esm = await import("esm"); console.log(esm.add(1, 2)); removeHook(each); console.log(esm.add(1, 2))`)).
			To(Equal([]string{"file:///node_modules/esm/index.js", "no", "3"}))
	})

	It("accepts its loader however it is registered, and no other", func() {
		Expect(runSource(`import { register } from "module"; import * as inThread from "import-in-the-middle/register-hooks.mjs"
			const { registerOptions, waitForAllMessagesAcknowledged } = createAddHookMessageChannel()
			register("import-in-the-middle/hook.mjs", import.meta.url, registerOptions)
			register(import.meta.resolve("import-in-the-middle/hook.mjs"))
			register("./again.mjs", { parentURL: new URL("file:///loaders/") })
			inThread.register(); await waitForAllMessagesAcknowledged()
			for (const other of ["./loaders/other.mjs", "absent"]) try { register(other, import.meta.url) } catch (error) { console.log(error.code) }`, tree{
			"loaders/again.mjs": `export { load, resolve, initialize } from "import-in-the-middle/hook.mjs"`,
			"loaders/other.mjs": `export { resolve } from "import-in-the-middle/hook.mjs"; export const load = () => {}`,
		})).To(Equal([]string{"ERR_FEATURE_UNAVAILABLE_ON_PLATFORM", "ERR_MODULE_NOT_FOUND"}))
	})
})

var _ = Describe("require-in-the-middle", func() {
	runSource := func(source string, files ...tree) []string {
		GinkgoHelper()
		return runInstrumented(`const { Hook } = require("require-in-the-middle")
			const logArguments = (exports, ...rest) => { console.log(...rest); return exports };`+source, files...)
	}

	It("names modules as the package does, once each", func() {
		Expect(runSource(`new Hook(["cjs", "cjs/lib/extra", "os", "/own.cjs"], logArguments)
			for (const name of ["cjs", "cjs", "cjs/lib/extra.js", "node:os", "os", "./own.cjs"]) require(name)`, tree{"own.cjs": ``})).
			To(Equal([]string{"cjs /node_modules/cjs", "cjs/lib/extra /node_modules/cjs", "os undefined", "own /"}))
	})

	It("calls a hook for all modules at the next require of each, including process.getBuiltinModule", func() {
		Expect(runSource(`require("os"); Hook(null, { internals: true }, logArguments); console.log("made")
			require("./own.cjs"); require("cjs/lib/extra"); process.getBuiltinModule("os"); process.getBuiltinModule("absent")`, tree{"own.cjs": ``})).
			To(Equal([]string{"made", "cjs/lib/extra.js /node_modules/cjs", "os undefined"}))
	})

	It("passes the real exports, and on unhook reverts what was changed, added, deleted or returned", func() {
		Expect(runSource(`const real = require("cjs"), before = { ...real }
			const added = new Hook(["cjs"], (exports) => {
				console.log(exports === real); exports.add = () => {}; exports.mark = 1; delete exports.Client
				return { other: 1 }
			})
			console.log(require("cjs")); added.unhook()
			console.log(require("cjs") === real, require("util").isDeepStrictEqual(real, before))`)).To(Equal([]string{"true", "{ other: 1 }", "true true"}))
	})

	It("waits for the end of a cycle, and is called again for a module that was deleted from require.cache", func() {
		Expect(runSource(`new Hook(["/a.cjs"], (exports) => { console.log(exports.done); return exports })
			require("./a.cjs"); delete require.cache["/a.cjs"]; require("./a.cjs")`,
			tree{"a.cjs": `require("./b.cjs"); exports.done = true`, "b.cjs": `require("./a.cjs")`})).To(Equal([]string{"true", "true"}))
	})

	It("applies to an ES module that is required", func() {
		Expect(runSource(`new Hook(["esm"], (exports) => ({ ...exports, add: () => "no" })); console.log(require("esm").add())`)).To(Equal([]string{"no"}))
	})
})
