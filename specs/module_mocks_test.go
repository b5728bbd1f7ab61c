package specs

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

var _ = Describe("module mocks in Jest's dialect", func() {
	It("hoists mock over require, with the literal constants that its factory reads", func() {
		tree{
			"a.test.js": `const { total } = require("./cart"); const vat = 2; let mockBuilds = 0;
				jest.mock("./rates", () => ({ vat })).mock("./unused", () => ++mockBuilds);
				test("reaches an indirect importer", () => expect(total()).toBe(12));
				test("runs a factory once, on use", () => expect([mockBuilds, require("./unused"), jest.requireMock("./unused")]).toEqual([0, 1, 1]));
				test("gives the real module", () => expect(jest.requireActual("./rates").vat).toBe(0));
				test("rejects a missing module unless virtual", () => {
					expect(() => jest.doMock("./absent", () => 1)).toThrow("Cannot find module");
					jest.doMock("./absent", () => 1, { virtual: true });
					expect(require("./absent.js")).toBe(1);
				});`,
			"cart.js": `exports.total = () => 10 + require("./rates.js").vat`, "rates.js": `exports.vat = 0`, "unused.js": `throw 1`,
		}.runSuite().expectAllPassed(4)
	})

	It("hoists mock over the imports of a native ES module, whose namespaces can be spied on", func() {
		tree{
			"package.json": `{"type": "module", "jest": {"transform": {}}}`,
			"a.test.js": `import { jest as j } from "@jest/globals"; import * as mail from "./mail.js"; import { run } from "./app.js";
				j.mock("./db.js", () => ({ ...j.requireActual("./db.js"), query: () => "fake" }));
				test("mock", () => expect(run()).toBe("fake users sent"));
				test("spy", () => {
					const spy = j.spyOn(mail, "send").mockReturnValue("spied");
					expect(run()).toBe("fake users spied");
					spy.mockRestore();
					expect(run()).toBe("fake users sent");
				});
				test("a name that a factory lacks fails to link", async () => {
					j.unstable_mockModule("./mail.js", async () => ({}));
					await expect(import("./app.js?again")).rejects.toThrow(SyntaxError);
				});`,
			"app.js":  `import { query, table } from "./db.js"; import { send } from "./mail.js"; export const run = () => [query(), table, send()].join(" ")`,
			"db.js":   `export const table = "users", query = () => "real"`,
			"mail.js": `export const send = () => "sent"`,
		}.runSuite().expectAllPassed(3)
	})

	It("uses __mocks__ directories: automatically for a package, and after jest.mock for other modules", func() {
		tree{
			"a.test.js": `test("unasked", () => expect([require("mailer"), require("./src/contacts"), require("os").EOL]).toEqual(["mock of real", "real", "\n"]));`,
			"b.test.js": `jest.mock("./src/contacts"); jest.mock("os"); jest.unmock("mailer");
				test("asked", () => expect([require("mailer"), require("./src/contacts"), require("node:os")]).toEqual(["real", "manual", "mock os"]));`,
			"__mocks__/mailer.js": `module.exports = "mock of " + jest.requireActual("mailer")`, "__mocks__/os.js": `module.exports = "mock os"`,
			"node_modules/mailer/index.js": `module.exports = "real"`,
			"src/contacts.js":              `module.exports = "real"`, "src/__mocks__/contacts.js": `module.exports = "manual"`,
		}.runSuite().expectAllPassed(2)
	})

	It("mocks every module under automock, except those that are unmocked", func() {
		tree{
			"package.json": `{"jest": {"automock": true}}`,
			"a.test.js":    `import a from "./a"; import b from "./b"; jest.unmock("./b"); test("t", () => expect([a(), b(), a.mock.calls.length]).toEqual([undefined, "b", 1]))`,
			"a.js":         `export default () => "a"`, "b.js": `export default () => "b"`,
		}.runSuite().expectAllPassed(1)
	})

	It("resets and isolates the registry, and runs a module that threw again", func() {
		tree{
			"a.test.js": `test("reset", () => { const first = require("./count"); jest.resetModules(); expect(require("./count")).not.toBe(first) });
				test("isolate", async () => {
					const outer = require("./count");
					expect(() => jest.isolateModules(() => { expect(require("./count")).not.toBe(outer); throw new Error("inside") })).toThrow("inside");
					await jest.isolateModulesAsync(async () => expect((await import("./count")).state).not.toBe(outer.state));
					expect(require("./count")).toBe(outer);
				});
				test("retry", () => { expect(() => require("./flaky")).toThrow("once"); expect(require("./flaky").ok).toBe(true) });`,
			"count.ts": `export const state = {}`,
			"flaky.ts": `if (!globalThis.tried) { globalThis.tried = true; throw new Error("once") } export const ok = true`,
		}.runSuite().expectAllPassed(3)
	})

	It("gives transpiled code Babel's interop, the CommonJS variables, JSX and re-exported types", func() {
		tree{
			"package.json": `{"jest": {"moduleNameMapper": {"^@/(.*)$": ["<rootDir>/absent/$1", "<rootDir>/$1"]}}}`,
			"a.test.js": `import plain from "./plain"; import marked, * as ns from "./marked"; import { size, Shape } from "@/barrel"; import { n } from "./a.json"; import hybrid from "./hybrid";
				test("t", () => expect([plain.a, marked, ns === require("./marked"), size, Shape, n, hybrid, typeof __dirname, <b />]).toEqual([1, 2, true, 3, undefined, 4, 5, "string", "b"]))`,
			"plain.js": `exports.a = 1`, "marked.js": `exports.__esModule = true; exports.default = 2`, "a.json": `{"n": 4}`,
			"barrel.ts": `export { size, Shape } from "./types"`, "types.ts": `export const size = 3; export interface Shape {}`,
			"hybrid.js":                         `import { size } from "./types"; module.exports = size + 2`,
			"node_modules/react/jsx-runtime.js": `exports.jsx = (tag) => tag`,
		}.runSuite().expectAllPassed(1)
	})

	It("follows ts-jest: imports are not hoisted, and a module calls the spies on its own exported constants", func() {
		tree{
			"package.json": `{"jest": {"transform": {"\\.ts$": "ts-jest"}}}`,
			"a.test.ts": `process.env.EARLY = "set"; import * as lib from "./lib";
				test("t", () => { jest.spyOn(lib, "inner").mockReturnValue("spied"); expect([lib.seen, lib.outer()]).toEqual(["set", "spied"]) })`,
			"lib.ts": `export const seen = process.env.EARLY, inner = () => "real", outer = () => inner()`,
		}.runSuite().expectAllPassed(1)
	})

	It("reuses existing mocks in isolateModules", func() {
		tree{
			"a.test.js": `jest.mock("./api", () => ({ f: jest.fn() })); jest.mock("./manual"); const api = require("./api"), manual = require("./manual");
				test("t", () => { jest.isolateModules(() => { expect(require("./api")).toBe(api); expect(require("./manual")).toBe(manual) }) })`,
			"api.js": "", "manual.js": "", "__mocks__/manual.js": "",
		}.runSuite().expectAllPassed(1)
	})

	It("reads .swcrc, with its decorators", func() {
		tree{
			"package.json": `{"jest": {"transform": {"\\.ts$": "@swc/jest"}}}`,
			".swcrc":       `{"jsc": {"transform": {"useDefineForClassFields": false, "legacyDecorator": true, "decoratorMetadata": true}}} // comment`,
			"a.test.ts": `class A { constructor() { this.x = 1 } } class B extends A { x: any } const decorated = () => { @((c) => c) class C { constructor(a: A) {} } };
				test("fields", () => { decorated(); expect(new B().x).toBe(1) });
				test("metadata", () => { Reflect.metadata = jest.fn(() => () => {}); decorated(); expect(Reflect.metadata).toHaveBeenCalledWith("design:paramtypes", [A]) })`,
		}.runSuite().expectAllPassed(2)
	})

	It("reloads a file that a test has changed", func() {
		tree{
			"a.test.js": `test("t", () => { expect(require("./value")).toBe(1);
				require("fs").writeFileSync(require.resolve("./value"), "module.exports = 2"); jest.resetModules(); expect(require("./value")).toBe(2) })`,
			"value.js": `module.exports = 1`,
		}.runSuite().expectAllPassed(1)
	})

	It("runs a custom transformer, and reports its name when it fails", func() {
		report := tree{
			"package.json": `{"jest": {"transform": {"\\.txt$": ["<rootDir>/shout.js", {"mark": "!"}]}}}`,
			"shout.js": `exports.createTransformer = ({ mark }) => ({ process(text) {
				if (!text) throw new Error("nothing to shout");
				return { code: "module.exports = " + JSON.stringify(text.toUpperCase() + mark) } } })`,
			"a.test.js": `test("works", () => expect(require("./word.txt")).toBe("HEY!")); test("fails", () => { require("./empty.txt") })`,
			"word.txt":  "hey", "empty.txt": "",
		}.runSuite()
		Expect(report.collectStatuses()).To(Equal(statusMap{"works": "passed", "fails": "failed"}))
		Expect(report.getFailureMessage("fails")).To(MatchRegexp(`shout\.js failed on .*empty\.txt.*nothing to shout`))
	})
})

var _ = Describe("module mocks in Vitest's dialect", func() {
	const api = `import { expect, test, vi } from "vitest";`

	It("runs hoisted code, factories, imports and the body in that order", func() {
		tree{
			"a.test.js": api + `import { playAlarm } from "./alarm.js"; import * as radio from "./radio.js"; steps.push("body");
				const { play } = await vi.hoisted(async () => { globalThis.steps = ["hoisted"]; await 0; return { play: () => "music" } });
				vi.mock(import("./radio.js"), async () => { await 0; steps.push("factory"); return { play } });
				test("order", () => expect([...steps, playAlarm()]).toEqual(["hoisted", "factory", "alarm", "body", "music"]));
				test("a name that the factory lacks throws", () => expect(() => radio.stop).toThrow('No "stop" export'));`,
			"alarm.js": `import { play } from "./radio.js"; steps.push("alarm"); export const playAlarm = () => play()`,
			"radio.js": `throw 1`,
		}.runSuite().expectAllPassed(2)
	})

	DescribeTable("passes the original module to a factory in a cycle", func(first string) {
		tree{
			"a.test.js": api + `import "` + first + `"; import { cover } from "./book.js"; import { sign } from "./author.js";
				vi.mock("./author.js", async (original) => { await 0; return { ...(await original()), name: () => "pen" } });
				test("t", () => expect([cover(), sign()]).toEqual(["Tides by pen", "real wrote Tides"]));`,
			"book.js":   `import { name } from "./author.js"; export const title = "Tides", cover = () => title + " by " + name()`,
			"author.js": `import { title } from "./book.js"; export const name = () => "real", sign = () => name() + " wrote " + title`,
		}.runSuite().expectAllPassed(1)
	}, Entry(nil, "./book.js"), Entry(nil, "./author.js"))

	It("keeps bindings live under spy: true, and patches loaded importers with patchModule", func() {
		tree{
			"a.test.js": api + `import { add, count } from "./counter.js"; import { now } from "./barrel.js";
				vi.mock("./counter.js", { spy: true });
				test("spy", () => { add(2); expect([count, add.mock.calls]).toEqual([2, [[2]]]) });
				test("patch", () => { const undo = vi.patchModule("./clock.js", { now: () => "fixed" }); expect(now()).toBe("fixed"); undo(); expect(now()).toBe("real") });`,
			"counter.js": `export let count = 0; export function add(step) { count += step }`,
			"barrel.js":  `export * from "./clock.js"`, "clock.js": `export const now = () => "real"`,
		}.runSuite().expectAllPassed(2)
	})

	It("does not apply a spy on a re-export to the importers of the original", func() {
		tree{
			"a.test.js": api + `import * as barrel from "./barrel.js"; import { f as through } from "./barrel.js"; import { f } from "./a.js";
				test("t", () => { vi.spyOn(barrel, "f").mockReturnValue("spy"); expect([through(), f()]).toEqual(["spy", "real"]) })`,
			"barrel.js": `export * from "./a.js"`, "a.js": `export const f = () => "real"`,
		}.runSuite().expectAllPassed(1)
	})

	DescribeTable("fails a file", func(source, message string) {
		report := tree{"a.test.js": api + source + `; test("t", () => {})`, "a.js": "", "k.js": "export const k = 1"}.runSuite()
		Expect(report.TestResults[0].Message).To(ContainSubstring(message))
	},
		Entry("that mocks a missing file", `import "./gone.js"; vi.mock("./gone.js", () => ({}))`, "Cannot find module"),
		Entry("whose factory reads a later import", `import "./a.js"; import { k } from "./k.js"; vi.mock("./a.js", () => ({ k }))`, "Cannot access 'k' before initialization"),
	)

	It("externalizes packages: mocks do not apply to their imports, and resetModules keeps them", func() {
		tree{
			"a.test.js": api + `import outer from "outer"; import inner from "inner"; vi.mock("inner", () => ({ default: "mock" }));
				test("t", async () => { vi.resetModules(); expect([inner, outer.inner, (await import("outer")).default === outer]).toEqual(["mock", "real", true]) });`,
			"node_modules/outer/index.js": `import inner from "inner"; export default { inner }`,
			"node_modules/inner/index.js": `export default "real"`,
		}.runSuite().expectAllPassed(1)
	})

	It("fails the file whose factory never settles, and reports the module", func() {
		report := tree{"a.test.js": api + `import "./db.js"; vi.mock("./db.js", () => new Promise(() => {})); test("t", () => {})`, "db.js": ""}.runSuite()
		Expect(report.ExitCode).To(Equal(1))
		Expect(report.TestResults[0].Message).To(MatchRegexp(`mock.*db\.js can never settle`))
	})

	It("has Vite's assets, environment, aliases and defines", func() {
		tree{
			"vitest.config.js": `export default { define: { __VERSION__: '"1.0"' }, resolve: { alias: { "@": "/src" } } }`,
			"a.test.js": api + `import "@/a.css"; import classes from "@/a.module.css"; import logo from "@/logo.svg"; import text from "@/a.css?raw";
				test("t", () => {
					vi.stubEnv("VITE_KEY", "k");
					expect([classes.big, logo, text, __VERSION__]).toEqual([expect.stringMatching(/^_big_[0-9a-f]{6}$/), "/src/logo.svg", "a {}", "1.0"]);
					expect(import.meta.env).toMatchObject({ MODE: "test", DEV: true, VITE_KEY: "k" });
				});`,
			"src/a.css": "a {}", "src/a.module.css": "", "src/logo.svg": "",
		}.runSuite().expectAllPassed(1)
	})
})
