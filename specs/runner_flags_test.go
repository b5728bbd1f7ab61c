package specs

import (
	"path/filepath"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

var _ = Describe("flags that override settings", func() {
	formatTest := func(name string) string { return `test("` + name + `", () => {})` }
	createProject := func(config, text string) tree {
		return tree{config: text, "a.test.js": formatTest("a"), "b/b.test.js": formatTest("b"), "c/c.test.js": formatTest("c"), "d.check.js": formatTest("d")}
	}

	DescribeTable("select Jest's files", func(names []string, arguments ...string) {
		Expect(createProject("jest.config.js", `module.exports = { testPathIgnorePatterns: ["/c/"] }`).runSuite(arguments...).collectTestNames()).To(Equal(names))
	},
		Entry("replacing the configured value", []string{"a", "c"}, "--testPathIgnorePatterns=/b/"),
		Entry("with the arguments that follow", []string{"a"}, "--testPathIgnorePatterns", "/b/", "/c/"),
		Entry("up to the next flag", []string{"c"}, "--testPathIgnorePatterns", "/b/", "-i", "c.test"),
		Entry("by glob", []string{"d"}, "--testMatch", "**/*.check.js"),
		Entry("by root", []string{"b"}, "--rootDir", "b"),
	)

	DescribeTable("select Vitest's files", func(names []string, arguments ...string) {
		files := createProject("vitest.config.js", `export default { test: { globals: true, exclude: ["c/**"] } }`)
		files["c/vitest.config.js"] = `export default { test: { globals: true } }`
		Expect(files.runSuite(arguments...).collectTestNames()).To(Equal(names))
	},
		Entry("adding to the configured value", []string{"a"}, "--exclude", "b/**"),
		Entry("by directory", []string{"b"}, "--dir", "b"),
		Entry("by root", []string{"c"}, "--root", "c"),
		Entry("by a root with no configuration", []string{"b"}, "--root", "b", "--globals"),
	)

	It("exclude projects", func() {
		files := createProject("jest.config.js", `module.exports = { projects: ["b", "c"].map((name) => ({ displayName: name, rootDir: name })) }`)
		Expect(files.runSuite("--ignoreProjects", "b").collectTestNames()).To(Equal([]string{"c"}))
	})

	It("set Vite's mode", func() {
		tree{
			"vitest.config.js": `export default ({ mode }) => ({ test: { globals: true, env: { GIVEN: mode } } })`,
			".env.staging":     "VITE_A=staging", ".env.test": "VITE_A=test",
			"a.test.js": `test("t", () => expect(import.meta.env).toMatchObject({ MODE: "staging", GIVEN: "staging", VITE_A: "staging", NODE_ENV: "test" }))`,
		}.runSuite("--mode", "staging").expectAllPassed(1)
	})

	It("set the timeout of hooks", func() {
		report := createVitestFile(`beforeEach(() => new Promise((resolve) => setTimeout(resolve, 5000)));` + formatTest("t")).runSuite("--hookTimeout=50")
		Expect(report.getFailureMessage("t")).To(ContainSubstring("Hook timed out in 50ms"))
	})
})

var _ = Describe("the reporters of a configuration", func() {
	const source = `describe("cart", () => describe("add", () => test("one", () => {})))`
	It("write Vitest's files, and warn about those that are not run", func() {
		dir := tree{"package.json": "{}", "a.test.js": source, "vitest.config.js": `export default { test: { globals: true,
			reporters: ["default", "html", "json", ["junit", { suiteName: "all", outputFile: "out/j.xml" }]], outputFile: { json: "out/r.json" } } }`}.writeTempDir()
		result := runCloche(dir, "test")
		Expect(result.Stdout).To(ContainSubstring("the reporter html is not run"))
		Expect(readFile(dir, "out/r.json")).To(ContainSubstring(`"numPassedTests":1`))
		Expect(readFile(dir, "out/j.xml")).To(And(ContainSubstring(`<testsuites name="all"`), ContainSubstring(`classname="a.test.js" name="cart &gt; add &gt; one"`)))
	})

	It("use Vitest 5's default file, and leave stdout to --json", func() {
		dir := tree{"package.json": "{}", "a.test.js": source, "vitest.config.js": `export default { test: { globals: true, reporters: "json" } }`}.writeTempDir()
		runSuiteIn(dir).expectAllPassed(1)
		Expect(readFile(dir, ".vitest/json/output.json")).To(ContainSubstring(`"numPassedTests":1`))
	})

	It("write jest-junit's file, with its name templates", func() {
		dir := tree{"a.test.js": source, "package.json": `{"jest-junit": {"outputName": "j.xml"}, "jest": {"reporters": ["default",
			["jest-junit", {"outputDirectory": "<rootDir>/out", "classNameTemplate": "{filename}: {classname}", "ancestorSeparator": "/"}]]}}`}.writeTempDir()
		runSuiteIn(dir).expectAllPassed(1)
		Expect(readFile(dir, "out/j.xml")).To(And(
			ContainSubstring(`<testsuites name="jest tests"`), ContainSubstring(`<testsuite name="cart"`),
			ContainSubstring(`classname="a.test.js: cart/add" name="cart/add one"`),
		))
	})

	It("are overridden by flags", func() {
		dir := tree{"a.test.js": source, "package.json": `{"jest": {"reporters": [["jest-junit", {"outputName": "own.xml"}]]}}`}.writeTempDir()
		runSuiteIn(dir, "--reporters=default", "--reporters=jest-junit").expectAllPassed(1)
		Expect(filepath.Join(dir, "junit.xml")).To(BeAnExistingFile())
		Expect(filepath.Join(dir, "own.xml")).NotTo(BeAnExistingFile())
	})
})
