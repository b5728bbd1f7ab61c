package specs

import (
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/cloche/cloche/sandbox"
	"github.com/cloche/cloche/vmmodules/loader"
)

var _ = Describe("CommonJS", func() {
	It("has the wrapper's variables, require.main, and partial exports in a cycle", matchesNode, func() {
		Expect(tree{
			"main.js": `exports.early = 1; const b = require("./b"); exports.late = 2;
				console.log(this === exports, require.main === module, module.id, require("path").basename(__filename), b.saw, b.isMain, module.children.length);`,
			"b.js": `exports.saw = Object.keys(require("./main")).join(); exports.isMain = require.main === module; return; exports.saw = "unreached";`,
		}.runAndGetOutput("main.js")).To(Equal([]string{"true true . main.js early false 1"}))
	})

	It("reloads a module that is deleted from require.cache, returns one that is inserted, and retries one that threw", matchesNode, func() {
		Expect(tree{
			"main.js": `const file = require.resolve("./count"); const first = require("./count");
				delete require.cache[file]; console.log(first, require("./count"), require("./count"));
				require.cache[file] = { exports: "inserted" }; console.log(require("./count"));
				try { require("./flaky") } catch (error) { console.log(error, require.resolve("./flaky") in require.cache, require("./flaky")) }`,
			"count.js": `module.exports = globalThis.count = (globalThis.count ?? 0) + 1`,
			"flaky.js": `if (!globalThis.tried) { globalThis.tried = true; throw 1 } module.exports = "second try"`,
		}.runAndGetOutput("main.js")).To(Equal([]string{"1 2 2", "inserted", "1 false second try"}))
	})

	It("reports a missing module with its code and require stack", matchesNode, func() {
		Expect(tree{
			"main.js": `try { require("./a") } catch (e) { console.log(e.code, e.requireStack.map((f) => require("path").basename(f)).join(), e.message.includes("Require stack")) }`,
			"a.js":    `require("absent")`,
		}.runAndGetOutput("main.js")).To(Equal([]string{"MODULE_NOT_FOUND a.js,main.js true"}))
	})

	It("requires ES modules, unless they have a top-level await or close a cycle", matchesNode, func() {
		Expect(tree{
			"main.cjs": `const named = require("./named.mjs"); named.ring();
				console.log(named.rings, Object.keys(require("./default.mjs")).join(), require("./replaced.mjs"));
				for (const file of ["./awaits.mjs", "./cycle.mjs"]) try { require(file) } catch (e) { console.log(e.code) }`,
			"named.mjs":    `export let rings = 0; export const ring = () => rings++;`,
			"default.mjs":  `export default 1;`,
			"replaced.mjs": `const value = "whole"; export { value as "module.exports" };`,
			"awaits.mjs":   `await 0;`,
			"cycle.mjs":    `import "./back.cjs";`,
			"back.cjs":     `require("./cycle.mjs");`,
		}.runAndGetOutput("main.cjs")).To(Equal([]string{"1 __esModule,default whole", "ERR_REQUIRE_ASYNC_MODULE", "ERR_REQUIRE_CYCLE_MODULE"}))
	})

	DescribeTable("has the named exports that static analysis finds", matchesNode, func(ctx SpecContext, source, names string) {
		files := tree{
			"main.mjs": `import * as ns from "./lib.cjs"; export default Object.keys(ns).filter((name) => !["default", "module.exports"].includes(name)).join()`,
			"lib.cjs":  source, "other.cjs": `exports.other = 1`,
		}
		Expect(files.evaluateMain(ctx)).To(Equal(names))
	},
		// Node's lexer also takes the comparison of exports.f for an assignment.
		Entry("assignments", differsFromNode, `exports.a = 1; module.exports.b = 2; exports["c d"] = 3; exports["e" + ""] = 4; if (exports.f == 1) {} // exports.g = 1`, "a,b,c d"),
		Entry("an object literal, up to its first complex value", `const a = 1; module.exports = { a, "b": a, ...require("./other.cjs"), c: 1, d: a }`, "a,b,other"),
		Entry("plain getters", `const m = {}; Object.defineProperty(exports, "a", { enumerable: true, get: function () { return m.a; } });
			Object.defineProperty(exports, "b", { get() { return 1 + 1 } }); Object.defineProperty(exports, "c", { value: 1 })`, "a,c"),
		Entry("a re-exported module", `module.exports = require("./other.cjs")`, "other"),
		Entry("TypeScript's export *", `const __exportStar = Object.assign; __exportStar(require("./other.cjs"), exports)`, "other"),
		// Node also requires the guards for "default" and "__esModule" that Babel emits.
		Entry("Babel's export *", differsFromNode, `var _o = require("./other.cjs"); Object.keys(_o).forEach(function (key) { exports[key] = _o[key]; })`, "other"),
		Entry("nothing in strings or regular expressions", "'exports.a = 1'; `${/exports.b = 1/}exports.c = 1`", ""),
	)

	It("exports computed names with InteropDynamic", func(ctx SpecContext) {
		files := tree{"main.mjs": `import { computed } from "./lib.cjs"; export default computed`, "lib.cjs": `exports["comp" + "uted"] = "seen"`}
		Expect(files.newRealm(sandbox.Options{}).Import(ctx, "./main.mjs")).Error().To(MatchError(ContainSubstring("does not provide an export named 'computed'")))
		dynamic := func(string) (*loader.Profile, error) { return &loader.Profile{Interop: loader.InteropDynamic}, nil }
		Expect(importDefault(ctx, files.newRealm(sandbox.Options{Loader: loader.Options{Profile: dynamic}}), "./main.mjs")).To(Equal("seen"))
	})

	It("calls a patch of each step of require", matchesNode, func() {
		Expect(tree{
			"main.js": `const Module = require("module"), steps = [];
				const traceCalls = (object, name) => { const inner = object[name]; object[name] = function (...args) { steps.push(name); return inner.apply(this, args) } };
				traceCalls(Module.prototype, "require"); traceCalls(Module, "_load"); traceCalls(Module, "_resolveFilename");
				traceCalls(Module.prototype, "load"); traceCalls(Module._extensions, ".js"); traceCalls(Module.prototype, "_compile");
				require("./a"); console.log(steps.join());
				Module._extensions[".shout"] = (module, file) => module._compile("module.exports = " + JSON.stringify(require("fs").readFileSync(file, "utf8").toUpperCase()), file);
				console.log(require("./word"));`,
			"a.js": "", "word.shout": "hey",
		}.runAndGetOutput("main.js")).To(Equal([]string{"require,_load,_resolveFilename,load,.js,_compile", "HEY"}))
	})

	DescribeTable("is distinguished from an ES module by its syntax when no package.json sets the type", matchesNode, func(ctx SpecContext, source, format string) {
		files := tree{"file.js": "globalThis.format = this === undefined ? 'module' : 'commonjs';\n" + source, "main.mjs": `import "./file.js"; export default format`}
		Expect(files.evaluateMain(ctx)).To(Equal(format))
	},
		Entry(nil, `export {}`, "module"),
		Entry(nil, `import.meta`, "module"),
		Entry(nil, `String(await 1)`, "module"),
		Entry(nil, `const require = 1`, "module"),
		Entry(nil, `var require; import("path")`, "commonjs"),
		Entry(nil, "({ import: 1, export: /export {}/ }); `import x from 'y'`", "commonjs"),
	)

	It("rejects a native addon with its path", func(ctx SpecContext) {
		realm := tree{"main.cjs": `require("./addon")`, "addon.node": ""}.newRealm(sandbox.Options{})
		Expect(realm.Import(ctx, "./main.cjs")).Error().To(MatchError(ContainSubstring("Native addons are not supported: /addon.node")))
	})
})

// FuzzCommonJSExports checks that scanning a CommonJS module for export names never panics. A link error prevents its evaluation.
func FuzzCommonJSExports(f *testing.F) {
	f.Add(`module.exports = { a, "b": c, ...require("./lib.cjs") }`)
	f.Add(`Object.defineProperty(exports, "\u0061", { get: function () { return m["a"] } }); Object.keys(m).forEach(() => exports)`)
	f.Fuzz(func(t *testing.T, source string) {
		files := tree{"main.mjs": `import "./lib.cjs"; import { absent } from "./main.mjs"`, "lib.cjs": source}
		realm, err := sandbox.New(sandbox.Options{FS: files.toFS()})
		if err != nil {
			t.Fatal(err)
		}
		defer realm.Close()
		if _, err := realm.Import(t.Context(), "./main.mjs"); err == nil || strings.Contains(err.Error(), "Go panic") {
			t.Fatalf("expected a syntax or link error, got %v", err)
		}
	})
}
