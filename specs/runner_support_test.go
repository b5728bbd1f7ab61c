package specs

import (
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

// suiteReport is the result of cloche test --json, with the parsed report.
type suiteReport struct {
	commandResult
	Success     bool
	TestResults []struct {
		Name, Status, Message string
		AssertionResults      []struct {
			FullName, Status string
			FailureMessages  []string
			Invocations      int
		}
	}
}

// statusMap is the status of each test by its full name.
type statusMap = map[string]string

// runSuiteIn runs cloche test --json in dir.
func runSuiteIn(dir string, arguments ...string) suiteReport {
	GinkgoHelper()
	report := suiteReport{commandResult: runCloche(dir, append([]string{"test", "--json"}, arguments...)...)}
	Expect(json.Unmarshal([]byte(report.Stdout), &report)).To(Succeed(), report.Stderr)
	for index := range report.TestResults {
		file := &report.TestResults[index]
		file.Message = removeCodeFrames(file.Message)
	}
	return report
}

var codeFrameLine = regexp.MustCompile(`(?m)^ *>? *\d* \|( .*)?$`)

// removeCodeFrames removes the source lines that a failure message quotes. They contain the test's own string literals,
// so an expected text could otherwise match in the message of any failure.
func removeCodeFrames(message string) string { return codeFrameLine.ReplaceAllString(message, "") }

// runSuite runs cloche test --json on the tree, to which it adds a package.json if there is none.
func (t tree) runSuite(arguments ...string) suiteReport {
	GinkgoHelper()
	files := tree{"package.json": "{}"}
	maps.Copy(files, t)
	return runSuiteIn(files.writeTempDir(), arguments...)
}

// createJestFile returns a project of one Jest test file.
func createJestFile(source string) tree { return tree{"a.test.js": source} }

// createVitestFile returns a project of one Vitest test file, which has the API as globals.
func createVitestFile(source string) tree {
	return tree{"a.test.mjs": source, "vitest.config.mjs": "export default { test: { globals: true } }"}
}

func (r suiteReport) collectStatuses() statusMap {
	statuses := statusMap{}
	for _, file := range r.TestResults {
		for _, test := range file.AssertionResults {
			statuses[test.FullName] = test.Status
		}
	}
	return statuses
}

func (r suiteReport) collectTestNames() (names []string) {
	for _, file := range r.TestResults {
		for _, test := range file.AssertionResults {
			names = append(names, test.FullName)
		}
	}
	return names
}

// getFailureMessage returns the failure messages of the test with the full name, without code frames.
func (r suiteReport) getFailureMessage(name string) (text string) {
	for _, file := range r.TestResults {
		for _, test := range file.AssertionResults {
			if test.FullName == name {
				text += strings.Join(test.FailureMessages, "\n")
			}
		}
	}
	return removeCodeFrames(text)
}

// expectAllPassed expects exit code 0 and count tests, all passed.
func (r suiteReport) expectAllPassed(count int) {
	GinkgoHelper()
	Expect(r.ExitCode).To(BeZero(), r.Stderr)
	Expect(r.collectTestNames()).To(HaveLen(count))
	Expect(r.collectStatuses()).To(HaveEach("passed"))
}

// failureMap is a substring of the failure message of each failed test, by its full name.
type failureMap = map[string]string

// expectFailures expects that exactly the tests in expected have failed, each with its message.
func (r suiteReport) expectFailures(expected failureMap) {
	GinkgoHelper()
	failed := r.collectStatuses()
	maps.DeleteFunc(failed, func(_, status string) bool { return status != "failed" })
	Expect(slices.Sorted(maps.Keys(failed))).To(Equal(slices.Sorted(maps.Keys(expected))), r.Stderr)
	for name, message := range expected {
		Expect(r.getFailureMessage(name)).To(ContainSubstring(message), "in the test %q", name)
	}
	Expect(r.ExitCode).NotTo(BeZero())
}

// runTestCommand runs cloche test in dir, expects exitCode, and returns stdout followed by stderr.
func runTestCommand(dir string, exitCode int, arguments ...string) string {
	GinkgoHelper()
	result := runCloche(dir, append([]string{"test"}, arguments...)...)
	Expect(result.ExitCode).To(Equal(exitCode), result.Stdout+result.Stderr)
	return result.Stdout + result.Stderr
}

// expectTestCommandResult runs cloche test in dir. The run must pass if failureMessage is empty, and otherwise fail and print it.
func expectTestCommandResult(dir, failureMessage string, arguments ...string) {
	GinkgoHelper()
	if failureMessage == "" {
		runTestCommand(dir, 0, arguments...)
	} else {
		Expect(removeCodeFrames(runTestCommand(dir, 1, arguments...))).To(ContainSubstring(failureMessage))
	}
}
