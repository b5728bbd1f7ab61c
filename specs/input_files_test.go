package specs

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

var _ = Describe("package.json", func() {
	It("has case-sensitive keys in the loader", func() {
		Expect(tree{
			"main.js":                     `console.log(require("p"))`,
			"package.json":                `{"Type": "module"}`,
			"node_modules/p/package.json": `{"main": "a.js", "Main": "b.js", "Exports": "./b.js"}`,
			"node_modules/p/a.js":         `module.exports = "a"`,
			"node_modules/p/b.js":         `module.exports = "b"`,
		}.runAndGetOutput("main.js")).To(Equal([]string{"a"}))
	})

	It("has case-sensitive keys in the test runner", func() {
		tree{"package.json": `{"Cloche": {"dialect": "vitest"}}`, "a.test.js": `test("t", () => { jest.fn() })`}.runSuite().expectAllPassed(1)
	})
})

var _ = DescribeTable("a .env file in UTF-16 is rejected by name", func(arguments ...string) {
	files := createVitestFile(`test("t", () => {})`)
	files["load.js"] = "process.loadEnvFile()"
	files["empty.js"] = ""
	files[".env"] = "\xff\xfeA\x00=\x001\x00"
	result := runCloche(files.writeTempDir(), arguments...)
	Expect(result.ExitCode).NotTo(BeZero())
	Expect(result.Stderr).To(ContainSubstring(".env contains NUL bytes, as UTF-16 text does: save it as UTF-8"))
},
	Entry("by --env-file", "run", "--env-file", ".env", "empty.js"),
	Entry("by process.loadEnvFile", "run", "load.js"),
	Entry("in Vitest's dialect", "test"),
)
