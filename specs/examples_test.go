package specs

import (
	"path/filepath"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

var _ = Describe("the examples", func() {
	It("each have a spec, here or in dev_test.go", func() {
		Expect(filepath.Glob("../examples/*")).To(HaveEach(MatchRegexp(`\b(dev-server|instrumented-service|mocking|yaml-loader)$`)))
	})

	It("mocking passes with its configured realm per test, and fails with a realm per file", func() {
		runSuiteIn("..", "examples/mocking").expectAllPassed(4)
		report := runSuiteIn("..", "examples/mocking", "--isolate=file")
		Expect(report.getFailureMessage("greets in English by default")).To(ContainSubstring("expected 'Bonjour, Camille!' to be 'Hello, Sam!'"))
	})

	DescribeTable("yaml-loader reads its settings", func(file, suffix string) {
		Expect(runCloche("../examples/yaml-loader", "run", file).Stdout).To(Equal("{ plant: 'basil', celsius: 21, watered: true }" + suffix + "\n"))
	}, Entry(nil, "with-extension.cjs", ""), Entry(nil, "with-hook.mjs", " true"))
})
