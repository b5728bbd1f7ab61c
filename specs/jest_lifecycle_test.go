package specs

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

var _ = Describe("the life cycle of a Jest file", func() {
	const (
		jasmineManifest = `{"devDependencies": {"jest": "26.6.3"}, "jest": {"testEnvironment": "node"}}`
		circusManifest  = `{"devDependencies": {"jest": "26.6.3"}, "jest": {"testEnvironment": "node", "testRunner": "jest-circus/runner"}}`
		lateTest        = `test("early", () => {}); Promise.resolve().then(() => test("late", () => {}));`
	)

	DescribeTable("fails on a declaration in a promise job", func(files tree) {
		report := files.runSuite()
		Expect(report.ExitCode).To(Equal(1))
		Expect(report.collectStatuses()).To(Equal(statusMap{"early": "passed"}))
		Expect(report.TestResults[0].Message).To(ContainSubstring("after tests have started running"))
	},
		Entry("of CommonJS", createJestFile(lateTest)),
		Entry("of a file that is compiled to CommonJS", tree{"a.test.ts": `import "node:path";` + lateTest}),
		Entry("that describe has queued", createJestFile(`test("early", () => {}); describe("d", () => { Promise.resolve().then(() => afterAll(() => {})); });`)),
		Entry("of a setup file", tree{
			"jest.config.json": `{"setupFilesAfterEnv": ["./setup.js"]}`,
			"setup.js":         `Promise.resolve().then(() => beforeEach(() => {}));`,
			"a.test.js":        `test("early", () => {});`,
		}),
		Entry("in Jest 26 with jest-circus", tree{"package.json": circusManifest, "a.test.js": lateTest}),
	)

	It("ignores such a declaration under Jasmine", func() {
		tree{"package.json": jasmineManifest, "a.test.js": lateTest}.runSuite().expectAllPassed(1)
	})

	It("accepts a declaration after a top-level await", func() {
		const source = `import "node:path"; await new Promise((resolve) => setTimeout(resolve, 1)); test("t", () => {});`
		tree{"a.test.mjs": source, "b.test.ts": source}.runSuite().expectAllPassed(2)
	})

	It("runs no promise job between a setup file and the test file", func() {
		tree{
			"jest.config.json": `{"setupFilesAfterEnv": ["./setup.js"]}`,
			"setup.js":         `Promise.resolve().then(() => { globalThis.isReady = true; });`,
			"a.test.js":        `const atLoad = globalThis.isReady; test("t", () => expect([atLoad, isReady]).toEqual([undefined, true]));`,
		}.runSuite().expectAllPassed(1)
	})

	It("ignores an error of a describe block's afterAll only under Jasmine", func() {
		const hook = `afterAll(() => { throw new Error("teardown failed"); }); test("t", () => {});`
		const nested = `describe("d", () => {` + hook + `});`
		tree{"package.json": jasmineManifest, "a.test.js": nested}.runSuite().expectAllPassed(1)
		for _, files := range []tree{{"package.json": jasmineManifest, "a.test.js": hook}, {"package.json": circusManifest, "a.test.js": nested}} {
			report := files.runSuite()
			Expect(report.ExitCode).To(Equal(1))
			Expect(report.TestResults[0].Message).To(ContainSubstring("teardown failed"))
		}
	})

	It("fails on a snapshot that differs in an afterAll under Jasmine", func() {
		report := tree{
			"package.json": jasmineManifest,
			"a.test.js":    `describe("d", () => { afterAll(() => { expect(1).toMatchInlineSnapshot("2"); }); test("t", () => {}); });`,
		}.runSuite()
		Expect(report.ExitCode).To(Equal(1))
		Expect(report.TestResults[0].Message).To(ContainSubstring("Snapshots that do not match"))
	})

	Describe("with concurrent tests", func() {
		DescribeTable("shares one assertion count", func(body string) {
			report := createJestFile(`test.concurrent.each(["a", "b"])("%s", async () => { expect.assertions(1); ` + body + ` });`).runSuite()
			Expect(report.collectStatuses()).To(Equal(statusMap{"a": "failed", "b": "passed"}))
			Expect(report.getFailureMessage("a")).To(ContainSubstring("received two assertion calls"))
		},
			Entry("if they do not wait", `expect(1).toBe(1);`),
			Entry("if they wait", `expect(1).toBe(1); await new Promise((resolve) => setTimeout(resolve, 10));`),
		)

		It("completes the finished ones before it starts the next", func() {
			createJestFile(`test.concurrent.each([0, 0, 10])("%#", async (delay) => {
				expect.hasAssertions();
				if (delay) await new Promise((resolve) => setTimeout(resolve, delay));
				expect(1).toBe(1);
			});`).runSuite("--maxConcurrency=2").expectAllPassed(3)
		})

		It("runs those of a table one by one in Jest 27", func() {
			tree{
				"package.json": `{"devDependencies": {"jest": "27.5.1"}}`,
				"a.test.js":    `test.concurrent.each(["a", "b"])("%s", async () => { expect.assertions(1); expect(1).toBe(1); });`,
			}.runSuite().expectAllPassed(2)
		})

		It("does not clear mocks for them", func() {
			createJestFile(`const mock = jest.fn(); mock(); test.concurrent("t", async () => expect(mock).toHaveBeenCalled());`).
				runSuite("--clearMocks").expectAllPassed(1)
		})
	})
})

var _ = Describe("unmocking in Jest", func() {
	It("requires a module that exists, is virtual or has a root mock", func() {
		tree{
			"__mocks__/uninstalled.js": "",
			"a.test.js": `test.each(["unmock", "dontMock", "deepUnmock", "unstable_unmockModule"])("%s", (method) => {
				expect(() => jest[method]("./missing")).toThrow("Cannot find module './missing'");
				expect(() => jest[method]("missing")).toThrow(/Cannot find \w+ 'missing'/);
				jest[method]("uninstalled");
			});
			test("virtual", () => {
				jest.doMock("generated", () => 1, { virtual: true });
				jest.dontMock("generated");
				jest.doMock("generated", () => 2);
				expect(require("generated")).toBe(2);
			});`,
		}.runSuite().expectAllPassed(5)
	})
})
