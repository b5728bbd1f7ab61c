package specs

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

var _ = Describe("the format of a file under Jest", func() {
	const withFlag = `"scripts": {"test": "NODE_OPTIONS=--experimental-vm-modules jest"}`

	It("is CommonJS in a package of type module without Node's flag", func() {
		tree{
			"package.json": `{"type": "module"}`,
			"lib.js":       `module.exports = [require("os"), (function () { return this === undefined })()]`,
			"a.test.js":    `const lib = require("./lib"); jest.mock("os", () => "mock"); test("t", () => expect(lib).toEqual(["mock", false]))`,
		}.runSuite().expectAllPassed(1)
	})

	It("is an ES module in such a package if an ES module imports it", func() {
		tree{
			"package.json": `{"type": "module", "jest": {"transform": {}}}`,
			"lib.js":       `globalThis.seen = typeof require`,
			"a.test.js":    `import "./lib.js"; test("t", () => expect(seen).toBe("undefined"))`,
		}.runSuite().expectAllPassed(1)
	})

	DescribeTable("is an ES module with the flag", func(settings, name string) {
		tree{
			"package.json": `{"type": "module", ` + withFlag + `, ` + settings + `}`,
			name:           `export {}; test("t", () => expect([typeof require, typeof __dirname]).toEqual(["undefined", "undefined"]))`,
		}.runSuite().expectAllPassed(1)
	},
		Entry("after Babel", `"babel": {"presets": ["@babel/preset-env"]}`, "a.test.js"),
		Entry("after SWC", `"jest": {"extensionsToTreatAsEsm": [".ts"], "transform": {"ts$": "@swc/jest"}}`, "a.test.ts"),
		Entry("after ts-jest", `"jest": {"preset": "ts-jest/presets/default-esm"}`, "a.test.ts"),
	)

	It("fails to link a missing export with the flag", func() {
		report := tree{
			"package.json": `{"type": "module", "babel": {"presets": ["@babel/preset-env"]}, ` + withFlag + `}`,
			"lib.js":       `export const a = 1`,
			"a.test.js":    `import { b } from "./lib.js"; test("t", () => expect(b).toBeUndefined())`,
		}.runSuite()
		Expect(report.ExitCode).NotTo(BeZero())
		Expect(report.Stderr).To(ContainSubstring("does not provide an export named 'b'"))
	})

	It("has no special export named module.exports in CommonJS output", func() {
		tree{
			"lib.js": `const a = { own: 1 }; export default a; export const b = 2; export { a as "module.exports" }`,
			"a.test.js": `import * as lib from "./lib";
				test("t", () => expect([lib.b, require("./lib").default, require("./lib")["module.exports"]]).toEqual([2, { own: 1 }, { own: 1 }]))`,
		}.runSuite().expectAllPassed(1)
	})

	It("lets only TypeScript's output assign to an import", func() {
		files := tree{
			"lib.ts": `export const a = 1`, "common.js": `exports.b = 1`,
			"a.test.js": `import { a } from "./lib"; test("babel", () => { a = 2 })`,
			"b.test.ts": `import { a } from "./lib"; import { b } from "./common"; import * as whole from "./lib";
				test("ts-jest", () => { a++; b = 3; whole = 4; expect([a, require("./lib").a, require("./common").b, whole]).toEqual([2, 2, 3, 4]) })`,
			"package.json": `{"jest": {"preset": "ts-jest"}}`,
		}
		report := files.runSuite()
		Expect(report.collectStatuses()).To(Equal(statusMap{"babel": "failed", "ts-jest": "passed"}))
		Expect(report.getFailureMessage("babel")).To(ContainSubstring("Assignment to constant variable"))
	})
})

var _ = Describe("a built-in module under test", func() {
	It("has no promises in Jest's automatic mock", func() {
		createJestFile(`test.each(["fs", "stream", "dns", "timers"])("%s", (name) => {
			expect(require(name).promises).toBe(require(name + "/promises"));
			expect(jest.createMockFromModule(name).promises).toBeUndefined();
		})`).runSuite().expectAllPassed(4)
	})

	It("keeps its named exports in Vitest's dialect when its default export is spied on", func() {
		createVitestFile(`import os, * as whole from "node:os"; import { hostname } from "node:os"; import { syncBuiltinESMExports } from "node:module";
			test("t", () => {
				vi.spyOn(os, "hostname").mockReturnValue("spy");
				expect([hostname(), whole.hostname()]).not.toContain("spy");
				syncBuiltinESMExports();
				expect(hostname()).toBe("spy");
				vi.spyOn(whole, "arch").mockReturnValue("spy");
				expect([whole.arch(), os.arch()]).toEqual(["spy", "spy"]);
			})`).runSuite().expectAllPassed(1)
	})
})
