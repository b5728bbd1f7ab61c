package specs

import (
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

var _ = DescribeTable("a mistyped flag", func(command, flag, message string) {
	result := runCloche(tree{}.writeTempDir(), command, flag)
	Expect(result.ExitCode).To(Equal(2))
	Expect(result.Stderr).To(HavePrefix("cloche: " + message + "\n"))
},
	Entry("gets a suggestion", "test", "--isolat=test", "unknown flag: --isolat (did you mean --isolate?)"),
	Entry("gets a suggestion from any subcommand", "dev", "--prot", "unknown flag: --prot (did you mean --port?)"),
	Entry("gets no suggestion if it is short", "test", "--xiz", "unknown flag: --xiz"),
	Entry("gets no suggestion if no flag is similar", "test", "--zzzzzzzz", "unknown flag: --zzzzzzzz"),
)

var _ = DescribeTable("a mistyped setting gets one suggestion", func(name, config, message string, exitCode int) {
	result := runCloche(tree{name: config}.writeTempDir(), "test", "--passWithNoTests")
	Expect(strings.Count(result.Stdout+result.Stderr, "did you mean")).To(Equal(1))
	Expect(result.Stdout + result.Stderr).To(ContainSubstring(message))
	Expect(result.ExitCode).To(Equal(exitCode))
},
	Entry("in cloche's key, where it is an error", "package.json", `{"cloche": {"isolat": "test"}}`, "cloche.isolat is not a setting (did you mean isolate?)", 1),
	Entry("in Jest's configuration", "jest.config.json", `{"$schema": "", "watchman": false, "moduleNameMapping": {}}`,
		"moduleNameMapping is not a setting, and is ignored (did you mean moduleNameMapper?)", 0),
	Entry("in Vite's configuration", "vitest.config.mjs", `export default { build: {}, tests: {} }`, "(did you mean test?)", 0),
	Entry("in Vitest's configuration, however many projects inherit it", "vitest.config.mjs",
		`export default { test: { environmentt: "jsdom", projects: [{ extends: true }, { extends: true }] } }`, "test.environmentt is not a setting", 0),
	Entry("in Vitest's coverage options", "vitest.config.mjs", `export default { test: { coverage: { threshold: {} } } }`, "(did you mean thresholds?)", 0),
)

var _ = Describe("the command", func() {
	DescribeTable("has examples in its help", func(name string) {
		Expect(runCloche(".", strings.Fields(name+" --help")...).Stdout).To(ContainSubstring("Examples:\n  cloche " + name))
	}, Entry(nil, ""), Entry(nil, "test"), Entry(nil, "run"), Entry(nil, "dev"), Entry(nil, "graph"), Entry(nil, "merge-reports"))

	DescribeTable("rejects an invalid command line", func(line, message string) {
		Expect(runCloche(".", strings.Fields(line)...)).To(And(HaveField("ExitCode", 2), HaveField("Stderr", ContainSubstring(message))))
	}, Entry(nil, "run", "run needs a file to run"), Entry(nil, "merge-reports a.json --reporter=tap", `"tap" is not supported`))

	It("accepts the Vitest arguments that do not affect test results", func() {
		files := createVitestFile(`test("a", () => {})`)
		files["run.test.mjs"] = `test("run", () => {})`
		files.runSuite("run", "--pool=forks", "--reporter=dot", "--coverage.provider", "v8").expectAllPassed(2)
		files.runSuite("run", "run").expectAllPassed(1)
	})

	DescribeTable("evaluates code on the command line as node does", func(expected string, arguments ...string) {
		Expect(runCloche(tree{"a.cjs": "exports.n = 1"}.writeTempDir(), arguments...)).To(Equal(commandResult{Stdout: expected + "\n"}))
	},
		Entry(nil, "1 [ 'x' ]", "-e", `console.log(require("./a.cjs").n, process.argv.slice(1))`, "x"),
		Entry(nil, "1", "--input-type=module", "--eval", `import { n } from "./a.cjs"; console.log(await n)`),
		Entry(nil, "2", "-p", `const { n } = require("./a.cjs"); n + 1`),
		Entry(nil, "ok", "--no-warnings", "-pe", `process.emitWarning("unheard"); "ok"`),
	)

	It("reads --env-file without overriding variables that are set", func() {
		GinkgoT().Setenv("C", "shell")
		dir := tree{"1.env": "\ufeffA=1\r\nB=1\r\nC=1", "2.env": "B='2'", "main.js": `console.log(process.env.A, process.env.B, process.env.C)`}.writeTempDir()
		Expect(runCloche(dir, "run", "--env-file=1.env", "--env-file=2.env", "--env-file-if-exists=3.env", "main.js").Stdout).To(Equal("1 2 shell\n"))
		Expect(runCloche(dir, "run", "--env-file=3.env", "main.js")).To(And(HaveField("ExitCode", 1), HaveField("Stderr", ContainSubstring("3.env"))))
	})
})
