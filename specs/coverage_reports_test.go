package specs

import (
	"os"
	"path/filepath"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

var _ = Describe("a coverage report", func() {
	const userContent = "<!doctype html>\n<title>Coverage: plans and prices</title>\n"
	createProject := func(d dialect, files tree) string {
		files["src/a.js"] = "module.exports = 1;\n"
		files["a.test.js"] = `test('a', () => { require('./src/a'); });`
		return d.createProject(files)
	}

	DescribeTable("does not overwrite a file that is not a report", func(directory, reporter, name string) {
		dir := createProject(jest30, tree{name: userContent})
		output := runTestCommand(dir, 1, "--coverage", "--coverageDirectory="+directory, "--coverageReporters="+reporter)
		Expect(output).To(ContainSubstring(filepath.Join(dir, name) + " exists and is not a coverage report"))
		Expect(readFile(dir, name)).To(Equal(userContent))
	},
		Entry("an index page in the root", ".", "html", "index.html"),
		Entry("a page beside its source", "src", "html", "src/a.js.html"),
		Entry("lcov", ".", "lcovonly", "lcov.info"),
		Entry("JSON", "data", "json", "data/coverage-final.json"),
		Entry("a summary", "data", "json-summary", "data/coverage-summary.json"),
	)

	DescribeTable("does not overwrite the target of a symbolic link", func(link, target string) {
		dir := createProject(jest30, tree{"site/index.html": userContent})
		Expect(os.MkdirAll(filepath.Dir(filepath.Join(dir, link)), 0o777)).To(Succeed())
		Expect(os.Symlink(filepath.Join(dir, target), filepath.Join(dir, link))).To(Succeed())
		Expect(runTestCommand(dir, 1, "--coverage", "--coverageReporters=html")).To(ContainSubstring("is not a coverage report"))
		Expect(readFile(dir, "site/index.html")).To(Equal(userContent))
	}, Entry("to a directory", "coverage", "site"), Entry("to a file", "coverage/index.html", "site/index.html"))

	It("replaces Istanbul's reports and its own", func() {
		dir := createProject(jest30, tree{
			"coverage/lcov-report/index.html": "\n<!doctype html>\n<html lang=\"en\">\n\n<head>\n    <title>Code coverage report for All files</title>",
			"coverage/lcov.info":              "TN:\nSF:old.js\n",
			"coverage/coverage-final.json":    `{"/old.js": {"path":"/old.js","statementMap":{}}}`,
			"coverage/coverage-summary.json":  `{"total": {"lines":{"total":0,"covered":0}}}`,
		})
		for range 2 {
			runTestCommand(dir, 0, "--coverage", "--coverageReporters=lcov", "--coverageReporters=json", "--coverageReporters=json-summary")
		}
		Expect(readFile(dir, "coverage/lcov-report/index.html")).To(ContainSubstring("a.js.html"))
	})

	DescribeTable("is rejected under Vitest in a directory that contains the root", func(directory string) {
		dir := createProject(vitest5, tree{
			"index.html":        userContent,
			"vitest.config.mjs": `export default { test: { globals: true, coverage: { enabled: true, reportsDirectory: '` + directory + `' } } };`,
		})
		Expect(runTestCommand(dir, 1)).To(SatisfyAll(ContainSubstring("coverage.reportsDirectory cannot be"), Not(ContainSubstring("a.test.js"))))
		Expect(readFile(dir, "index.html")).To(Equal(userContent))
	}, Entry("the root", "."), Entry("its parent", ".."))
})
