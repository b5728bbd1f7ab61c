package specs

import (
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

// dialect is a runner and its version, as package.json declares them.
type dialect struct{ runner, version string }

var (
	jest29  = dialect{"jest", "29.7.0"}
	jest30  = dialect{"jest", "30.0.0"}
	vitest2 = dialect{"vitest", "2.1.0"}
	vitest4 = dialect{"vitest", "4.0.0"}
	vitest5 = dialect{"vitest", "5.0.0"}
)

// createProject writes files with the dialect's package.json and configuration, and returns the directory.
// Vitest's API is global in the project, and the global fn creates a mock function in both runners.
func (d dialect) createProject(files tree) string {
	GinkgoHelper()
	all := tree{"package.json": fmt.Sprintf(`{"devDependencies": {%q: %q}}`, d.runner, d.version)}
	if d.runner == "jest" {
		all["jest.config.js"] = `module.exports = { setupFilesAfterEnv: ['./setup.js'] };`
		all["setup.js"] = `globalThis.fn = jest.fn;`
	} else {
		all["vitest.config.mjs"] = `export default { test: { globals: true, setupFiles: ['./setup.js'] } };`
		all["setup.js"] = `globalThis.fn = vi.fn;`
	}
	maps.Copy(all, files)
	return all.writeTempDir()
}

// collectFailureMessages runs each body as an async test. It returns their failure messages, which are empty for those that pass.
func (d dialect) collectFailureMessages(prelude string, bodies []string) []string {
	GinkgoHelper()
	source := prelude + "\n"
	for i, body := range bodies {
		source += fmt.Sprintf("test('%d', async () => {\n%s\n});\n", i, body)
	}
	dir := d.createProject(tree{"a.test.js": source})
	var result commandResult
	if isReferenceMode() {
		reporterFlags := []string{"--reporter=json", "--outputFile=report.json"}
		if d.runner == "jest" {
			reporterFlags = []string{"--reporters=" + getReferencePath("jest-reporter.cjs")}
		}
		result = d.runRealRunner(dir, nil, reporterFlags...)
	} else {
		result = runCloche(dir, "test", "--json", "--outputFile=report.json")
	}
	Expect(filepath.Join(dir, "report.json")).To(BeARegularFile(), result.Stdout+result.Stderr)
	var report struct {
		TestResults []struct {
			AssertionResults []struct{ FailureMessages []string }
		}
	}
	Expect(json.Unmarshal([]byte(readFile(dir, "report.json")), &report)).To(Succeed())
	Expect(report.TestResults[0].AssertionResults).To(HaveLen(len(bodies)), result.Stdout+result.Stderr)
	var messages []string
	for _, test := range report.TestResults[0].AssertionResults {
		messages = append(messages, removeCodeFrames(strings.Join(test.FailureMessages, "\n")))
	}
	return messages
}

// expectStatuses runs each line of list as a test after prelude, and checks its result:
//
//	"+ BODY"                             must pass
//	"- BODY // TEXT"                     must fail with a message that contains TEXT
//	"- BODY // JEST_TEXT | VITEST_TEXT"  must fail with the text of the dialect's runner
func (d dialect) expectStatuses(prelude, list string) {
	GinkgoHelper()
	var bodies, expectedMessages []string
	for line := range strings.Lines(strings.TrimSpace(list)) {
		mark, test, _ := strings.Cut(strings.TrimSpace(line), " ")
		if mark == "" {
			continue
		}
		body, expected, mustFail := strings.Cut(test, " // ")
		Expect(mark).To(Equal(map[bool]string{false: "+", true: "-"}[mustFail]), "a test needs an expected message exactly if it must fail: %s", line)
		if jestText, vitestText, differs := strings.Cut(expected, " | "); differs {
			expected = map[string]string{"jest": jestText, "vitest": vitestText}[d.runner]
		}
		bodies = append(bodies, body)
		expectedMessages = append(expectedMessages, expected)
	}
	var mismatches []string
	for index, message := range d.collectFailureMessages(prelude, bodies) {
		expected := expectedMessages[index]
		if (message == "") != (expected == "") || !strings.Contains(message, expected) {
			mismatches = append(mismatches, fmt.Sprintf("%s\nexpected %q, got %.200q", bodies[index], expected, message))
		}
	}
	Expect(mismatches).To(BeEmpty(), "in %v", d)
}

// expectFailureMessages checks that each test fails with a message that contains the given text.
func (d dialect) expectFailureMessages(prelude string, messages map[string]string) {
	GinkgoHelper()
	bodies := slices.Sorted(maps.Keys(messages))
	for i, message := range d.collectFailureMessages(prelude, bodies) {
		Expect(message).To(ContainSubstring(messages[bodies[i]]), bodies[i])
	}
}
