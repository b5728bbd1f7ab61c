package specs

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

var _ = Describe("import.meta.glob", func() {
	createProject := func(tests string) tree {
		return tree{
			"package.json":     `{"type": "module"}`,
			"vitest.config.js": `export default { resolve: { alias: { "@": import.meta.dirname + "/src" } }, test: { globals: true } }`,
			"test/a.test.js":   tests,
			"src/a.ts":         `export default "a" as string`, "src/b.ts": `export default "b"`, "src/data.json": `{"n":1}`,
			"src/pages/[id].ts": `export default "id"`, "src/.hidden.ts": ``, "src/node_modules/x.ts": ``,
		}
	}

	It("returns Vite's keys, in order", func() {
		createProject(`test.each([
				[import.meta.glob("../src/**/*.ts"), ["../src/a.ts", "../src/b.ts", "../src/pages/[id].ts"]],
				[import.meta.glob("../src/**/{x,.hidden}.ts", { exhaustive: true }), ["../src/.hidden.ts", "../src/node_modules/x.ts"]],
				[import.meta.glob(["!**/a.ts", "../src/*.{ts,json}", "../src/b.ts"]), ["../src/b.ts", "../src/data.json"]],
				[import.meta.glob(["../src/b*", "/src/a*"]), ["/src/a.ts", "/src/b.ts"]],
				[import.meta.glob("@/a*"), ["/src/a.ts"]],
				[import.meta.glob("./a*", { base: "/src" }), ["./a.ts"]],
				[import.meta.glob("../src/A*", { caseSensitive: false }), ["../src/a.ts"]],
				[import.meta.glob(["./*.js", "./absent/*"]), []],
			])("%#", (modules, keys) => expect(Object.keys(modules)).toEqual(keys));`).runSuite().expectAllPassed(8)
	})

	It("imports lazily or eagerly, with mocks and queries", func() {
		createProject(`import * as a from "../src/a";
			vi.mock("../src/b", () => ({ default: "mock" }));
			test("lazy", async () => expect((await import.meta.glob("../src/pages/*")["../src/pages/[id].ts"]()).default).toBe("id"));
			test("the same instance", () => expect(import.meta.glob("../src/a.ts", { eager: true })["../src/a.ts"]).toBe(a));
			test("eager", () => expect(Object.values(import.meta.glob("../src/*", { eager: true, import: "default" }))).toEqual(["a", "mock", { n: 1 }]));
			test("raw", async () => expect(await import.meta.glob("/src/*.json", { query: "?raw", import: "default" })["/src/data.json"]()).toBe('{"n":1}'));
		`).runSuite().expectAllPassed(4)
	})

	It("waits for eager modules, before the file's imports", func() {
		files := createProject(`import "../last.js";
			import { all } from "../cycle/index.js";
			vi.mock("../src/b", async () => ({ default: await "mock" }));
			test("await", () => expect(import.meta.glob("../waits.js", { eager: true })["../waits.js"].value).toBe(1));
			test("factory", () => expect(import.meta.glob("../src/b.ts", { eager: true, import: "default" })).toEqual({ "../src/b.ts": "mock" }));
			test("order", () => expect(order).toEqual(["waits", "last"]));
			test("cycle", () => expect(all["./part.js"].count()).toBe(1));`)
		files["waits.js"] = `export const value = await new Promise((resolve) => setTimeout(resolve, 1, 1)); globalThis.order = ["waits"];`
		files["last.js"] = `order.push("last")`
		files["cycle/index.js"] = `export const all = import.meta.glob("./*.js", { eager: true })`
		files["cycle/part.js"] = `import { all } from "./index.js"; export const count = () => Object.keys(all).length`
		files.runSuite().expectAllPassed(4)
	})

	DescribeTable("rejects", func(call, message string) {
		Expect(createProject(`test("t", () => { import.meta.glob(` + call + `) })`).runSuite().getFailureMessage("t")).To(ContainSubstring("import.meta.glob: " + message))
	},
		Entry("a bare pattern", `"src/*"`, `the pattern "src/*" must start with`),
		Entry("an unknown option", `"./*", { eagre: true }`, `unknown option "eagre"`),
		Entry("an eager pattern that is computed", `String("../src/*"), { eager: true }`, `with eager, the arguments must be literals`),
	)
})
