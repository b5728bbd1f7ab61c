package specs

import (
	. "github.com/onsi/ginkgo/v2"
)

var _ = Describe("a test's module registry", func() {
	It("keeps Jest's factory through dontMock", func() {
		tree{
			"m.js": `module.exports = "real"`,
			"a.test.js": `test("t", () => {
				jest.doMock("./m", () => "made");
				jest.dontMock("./m");
				expect([require("./m"), jest.requireMock("./m")]).toEqual(["real", "made"]);
				jest.resetModules();
				jest.doMock("./m");
				expect(require("./m")).toBe("made");
			})`,
		}.runSuite().expectAllPassed(1)
	})

	It("ends isolateModules at resetModules, and clears the outer registry too", func() {
		tree{
			"m.js": `module.exports = {}`,
			"a.test.js": `test("t", () => {
				const before = require("./m");
				let isolated, after;
				jest.isolateModules(() => { isolated = require("./m"); jest.resetModules(); after = require("./m"); });
				expect(new Set([before, isolated, after]).size).toBe(3);
				expect(require("./m")).toBe(after);
				jest.isolateModules(() => expect(require("./m")).not.toBe(after));
			})`,
		}.runSuite().expectAllPassed(1)
	})

	It("is visible in Jest's require.cache, but cannot be changed through it", func() {
		tree{
			"m.js": `module.exports = {}`,
			"a.test.js": `test("t", () => {
				const first = require("./m"), path = require.resolve("./m");
				delete require.cache[path];
				expect(require("./m")).toBe(first);
				require.cache[path] = { exports: "inserted" };
				expect(require("./m")).toBe(first);
				expect(require.cache[path].exports).toBe(first);
				jest.resetModules();
				expect(path in require.cache).toBe(false);
			})`,
		}.runSuite().expectAllPassed(1)
	})

	It("resolves vi.dynamicImportSettled after top-level awaits, async factories and the imports that they start", func() {
		const pause = `await new Promise((resolve) => setTimeout(resolve, 5));`
		files := createVitestFile(`vi.mock("./mocked.mjs", async () => { ` + pause + ` steps.push("mock"); return {}; });
			test("t", async () => {
				globalThis.steps = [];
				import("./first.mjs");
				await vi.dynamicImportSettled();
				expect(steps).toEqual(["first", "second", "mock"]);
			})`)
		files["first.mjs"] = pause + `steps.push("first"); import("./second.mjs").catch(() => import("./mocked.mjs"));`
		files["second.mjs"] = pause + `steps.push("second"); throw new Error("late");`
		files["mocked.mjs"] = ``
		files.runSuite().expectAllPassed(1)
	})
})
