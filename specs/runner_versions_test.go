package specs

import (
	"strconv"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

var _ = Describe("the versions of a runner", func() {
	runWithVersion := func(runner string, major int, source string) suiteReport {
		GinkgoHelper()
		files := createJestFile(`const m = jest;` + source)
		if runner == "vitest" {
			files = createVitestFile(`const m = vi;` + source)
		}
		files["package.json"] = `{"devDependencies": {"` + runner + `": "^` + strconv.Itoa(major) + `.0.0"}}`
		return files.runSuite()
	}

	DescribeTable("differ", func(runner string, passing, failing int, body, message string) {
		source := `let context; if (m.stubEnv) beforeEach((given) => { context = given }); test("t", async () => {` + body + `})`
		runWithVersion(runner, passing, source).expectAllPassed(1)
		runWithVersion(runner, failing, source).expectFailures(failureMap{"t": message})
	},
		Entry("in the history of a second spy", "vitest", 3, 4, `const o = { f() {} }; m.spyOn(o, "f"); o.f(); expect(m.spyOn(o, "f")).not.toHaveBeenCalled()`,
			"to not be called at all"),
		Entry("in the result of an async mock", "vitest", 1, 2, `const f = m.fn(async () => 1); await f(); expect(f).toHaveReturnedWith(1)`,
			"to return with: 1 at least once"),
		Entry("in the suite of a top-level test", "vitest", 1, 2, `expect(context.task.suite).toBeDefined()`,
			"expected undefined to be defined"),
		Entry("in an empty message", "vitest", 1, 2, `expect(() => { throw new Error("a") }).toThrow("")`,
			"to throw error matching /^$/"),
		Entry("in faking Vitest's timers twice", "vitest", 3, 4, `m.useFakeTimers(); setTimeout(() => {}); m.useFakeTimers(); expect(m.getTimerCount()).toBe(1)`,
			"expected +0 to be 1"),
		Entry("in faking Jest's timers twice", "jest", 27, 29, `m.useFakeTimers(); setTimeout(() => {}); m.useFakeTimers(); expect(m.getTimerCount()).toBe(1)`,
			"Expected: 1\nReceived: 0"),
		Entry("in a missing property", "jest", 27, 28, `expect({ a: {} }).toHaveProperty("a.b", undefined)`,
			`Received path: "a"`),
		Entry("in an error's cause", "jest", 28, 29, `expect(() => { throw new Error("a", { cause: new Error("x") }) }).toThrow(new Error("a"))`,
			"Received message and cause"),
		Entry("in comparing URLs", "jest", 29, 30, `expect(new URL("http://a/")).toEqual(new URL("http://b/"))`,
			`- "http://b/"`),
	)

	It("exports Jest 27's environment as the class itself", func() {
		tree{
			"package.json": `{"devDependencies": {"jest": "^27.0.0"}, "jest": {"testEnvironment": "./own.js", "testEnvironmentOptions": {"n": 1}}}`,
			"own.js":       `module.exports = class extends require("jest-environment-node") { constructor(c) { super(c); this.global.n = c.testEnvironmentOptions.n } }`,
			"a.test.js":    `test("t", () => expect(n).toBe(1))`,
		}.runSuite().expectAllPassed(1)
	})

	It("prints an untruncated object in a title before Vitest 5", func() {
		report := runWithVersion("vitest", 4, `test.each([{ first: "a text of some length", second: ["and", "a", "list"] }])("%o", () => {})`)
		Expect(report.collectTestNames()).To(ConsistOf("{ first: 'a text of some length', second: [ 'and', 'a', 'list' ] }"))
	})
})
