package runner

import (
	"fmt"

	"github.com/cloche/cloche/jestcompat/internal/dialect"
	"github.com/cloche/cloche/jestcompat/internal/result"
)

// dialectRules is one row of the table of differences between Jest and Vitest that hold for all their versions.
type dialectRules struct {
	// titleSeparator joins the titles of a test's full name.
	titleSeparator string
	// moduleName is the module that exports the test API, and globals lists the exports that may also be globals.
	moduleName string
	globals    []string
	// testProperties are the modifiers and methods of test, and describeProperties those of describe.
	testProperties, describeProperties []string
	// env holds the environment variables that the runner sets.
	env map[string]string

	// defersSuiteBodies runs the bodies of describe blocks after the file has loaded, and awaits them.
	defersSuiteBodies bool
	// passesContext passes a test context to tests and hooks, and lets a before-hook return its
	// own teardown. Otherwise a function with a parameter receives a done callback.
	passesContext bool
	// runsHooksAfterFailure runs the remaining beforeAll, afterEach and afterAll hooks after one has failed.
	runsHooksAfterFailure bool
	// setupFailureFailsTests fails the tests under a failed beforeAll hook. Otherwise they are skipped, and the file fails.
	setupFailureFailsTests bool
	// failingCoversHooks lets a failed hook satisfy a test that is expected to fail.
	failingCoversHooks bool
	// checksAssertionCountLast checks expect.assertions after the afterEach hooks, not before them.
	checksAssertionCountLast bool
	// batchesConcurrentTests starts all of a suite's concurrent tests with the first, and without beforeEach and afterEach hooks.
	batchesConcurrentTests bool
	// bailsWithinFile lets --bail stop a file between its tests. Otherwise the file runs to its end.
	bailsWithinFile bool
	// exitThrows makes process.exit throw an error that JavaScript can catch.
	exitThrows bool

	unexpectedPassMessage, emptyFileMessage string
	// formatCallbackTimeout returns the message for a test or hook that has timed out.
	formatCallbackTimeout func(st *step) string
	// formatTitle returns the title of one row of a table.
	formatTitle func(c *realmContext, template string, row tableRow) string
}

var jestRules = dialectRules{
	titleSeparator: " ",
	moduleName:     "@jest/globals",
	globals: []string{
		"afterAll", "afterEach", "beforeAll", "beforeEach", "describe", "expect", "fdescribe", "fit", "it", "jest",
		"test", "xdescribe", "xit", "xtest",
	},
	testProperties:     []string{"concurrent", "each", "failing", "only", "skip", "todo"},
	describeProperties: []string{"each", "only", "skip"},

	runsHooksAfterFailure:    true,
	setupFailureFailsTests:   true,
	checksAssertionCountLast: true,
	batchesConcurrentTests:   true,

	unexpectedPassMessage: "Failing test passed even though it was supposed to fail. Remove `.failing` to remove error.",
	emptyFileMessage:      "Your test suite must contain at least one test.",
	formatCallbackTimeout: formatJestTimeout,
	formatTitle:           formatJestTitle,
}

var vitestRules = dialectRules{
	titleSeparator: " > ",
	moduleName:     "vitest",
	globals: []string{
		"afterAll", "afterEach", "aroundAll", "aroundEach", "assert", "assertType", "beforeAll", "beforeEach", "chai",
		"describe", "expect", "expectTypeOf", "it", "onTestFailed", "onTestFinished", "suite", "test", "vi", "vitest",
	},
	testProperties: []string{
		"afterAll", "afterEach", "aroundAll", "aroundEach", "beforeAll", "beforeEach", "concurrent", "describe", "each", "extend",
		"fails", "for", "only", "override", "runIf", "scoped", "sequential", "skip", "skipIf", "suite", "todo",
	},
	describeProperties: []string{"concurrent", "each", "for", "only", "runIf", "sequential", "shuffle", "skip", "skipIf", "todo"},
	env:                map[string]string{"VITEST": "true", "TEST": "true", "MODE": "test", "BASE_URL": "/", "DEV": "1", "PROD": "", "SSR": "1"},

	defersSuiteBodies:  true,
	passesContext:      true,
	failingCoversHooks: true,
	bailsWithinFile:    true,
	exitThrows:         true,

	unexpectedPassMessage: "Expect test to fail",
	emptyFileMessage:      "No test suite found in file",
	formatCallbackTimeout: formatVitestTimeout,
	formatTitle:           formatVitestTitle,
}

func getDialectRules(d dialect.Dialect) *dialectRules {
	if d.IsJest() {
		return &jestRules
	}
	return &vitestRules
}

func formatJestTimeout(st *step) string {
	detail := ""
	if st.takesDone {
		detail = " while waiting for `done()` to be called"
	}
	return fmt.Sprintf("Exceeded timeout of %d ms for a %s%s.", st.timeout.Milliseconds(), st.kind, detail)
}

func formatVitestTimeout(st *step) string {
	subject := "Hook"
	if st.kind == testStep {
		subject = "Test"
	}
	return fmt.Sprintf("%s timed out in %dms.", subject, st.timeout.Milliseconds())
}

// formatTimeout returns the message for a step that has timed out.
func (r *dialectRules) formatTimeout(st *step) string {
	if st.kind == loadStep {
		return fmt.Sprintf("The file did not load within %d ms (cloche.loadTimeout).", st.timeout.Milliseconds())
	}
	return r.formatCallbackTimeout(st)
}

// describeStuckStep returns the failure of a step that has timed out and ignored the interrupt.
func (r *dialectRules) describeStuckStep(st *step) result.Failure {
	return result.Failure{Message: "Error: " + r.formatTimeout(st) +
		"\nIt was inside a built-in operation that cannot be interrupted, such as a regular expression that backtracks without end."}
}
