package expect

import (
	"fmt"
	"slices"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/jestcompat/internal/dialect"
	"github.com/cloche/cloche/jestcompat/internal/expect/explain"
)

// TestInfo describes a test to [Expect.BeginTest].
type TestInfo struct {
	// ID identifies the test within its file, and is the same in every realm. Beginning the same ID again is a retry, which
	// discards the snapshot assertions of the previous attempt.
	ID int
	// Name is the full name: the titles joined by " " in Jest and by " > " in Vitest, without the file.
	Name string
	// Failing marks test.failing and test.fails.
	Failing bool
	// GetTask, if set, returns Vitest's task object, for custom matchers.
	GetTask func() goja.Value
}

// Test is the assertion state of one attempt of a test.
type Test struct {
	expect *Expect
	info   TestInfo
	// running is false for Expect.outsideTest, and after End.
	running bool
	// In Jest all tests share one counter, which is reset whenever a test ends.
	*assertionCounter
	// failures holds the assertion errors that were recorded instead of thrown.
	failures        []goja.Value
	asyncAssertions []*asyncAssertion

	function goja.Value
	// defaultModifiers is shared by the test's unmodified Vitest assertions, to avoid an allocation for each.
	defaultModifiers assertionModifiers
}

// assertionCounter is the state behind expect.assertions and expect.hasAssertions.
type assertionCounter struct {
	assertionCount, passedCount int
	// expectedCount is the argument of expect.assertions, or nil. expectsAny is set by expect.hasAssertions. The stacks are
	// the call sites of those two functions.
	expectedCount                       goja.Value
	expectsAny                          bool
	expectedCountStack, expectsAnyStack []goja.StackFrame
}

func (e *Expect) newTest(info TestInfo) *Test {
	t := &Test{expect: e, info: info, assertionCounter: &assertionCounter{}}
	t.defaultModifiers.test = t
	return t
}

// getCurrentTest returns the running test.
func (e *Expect) getCurrentTest() *Test {
	if e.options.GetCurrentTest != nil {
		if t := e.options.GetCurrentTest(); t != nil {
			return t
		}
	}
	return e.latestTest
}

// BeginTest starts an attempt of a test. Call it before the beforeEach hooks.
func (e *Expect) BeginTest(info TestInfo) *Test {
	e.options.Snapshots.ResetTest(info.ID)
	t := e.newTest(info)
	if e.IsJest() {
		t.assertionCounter = e.outsideTest.assertionCounter
		e.outsideTest.info.Name = info.Name
	}
	t.running = true
	e.latestTest = t
	return t
}

// Function returns the expect of Vitest's test context, which is bound to this test.
func (t *Test) Function() goja.Value {
	if t.function == nil {
		t.function = t.expect.newFunction(func() *Test { return t })
	}
	return t.function
}

// AwaitPendingAssertions returns a promise that fulfills when the test's running asynchronous assertions have settled, or
// nil if there are none. The promise never rejects.
func (t *Test) AwaitPendingAssertions() goja.Value {
	var promises []goja.Value
	for _, assertion := range t.asyncAssertions {
		if assertion.promise != nil && !assertion.settled {
			promises = append(promises, assertion.promise)
		}
	}
	if promises == nil {
		return nil
	}
	e := t.expect
	return e.Invoke(e.Intrinsic("Promise"), "allSettled", ecma.NewArray(e.Runtime, promises))
}

// CheckAssertionCount returns the errors of expect.assertions and expect.hasAssertions. Jest checks after the afterEach
// hooks; Vitest checks before them, and only if the test function did not throw.
func (t *Test) CheckAssertionCount() (failures []goja.Value) {
	e := t.expect
	if t.expectedCount != nil && !t.expectedCount.StrictEquals(e.ToValue(t.assertionCount)) {
		message := fmt.Sprintf("expected number of assertions to be %s, but got %d", t.expectedCount, t.assertionCount)
		if e.IsJest() {
			message = e.FormatHint(explain.Hint{Matcher: ".assertions", Expected: t.expectedCount.String()}) +
				"\n\nExpected " + e.Green(explain.Pluralize("assertion", int(t.expectedCount.ToInteger()))) +
				" to be called but received " + e.Red(explain.Pluralize("assertion call", t.assertionCount)) + "."
		}
		failures = append(failures, e.newErrorWithStack(t.expectedCountStack, message))
	}
	if t.assertionCount == 0 && (t.expectsAny || e.options.RequireAssertions) {
		message := "expected any number of assertion, but got none"
		if e.IsJest() {
			message = e.FormatHint(explain.Hint{Matcher: ".hasAssertions"}) +
				"\n\nExpected " + e.Green("at least one assertion") + " to be called but " + e.Red("received none") + "."
		}
		failures = append(failures, e.newErrorWithStack(t.expectsAnyStack, message))
	}
	return failures
}

// recordFailure fails the test without stopping it. It throws failure if the test is not running.
func (t *Test) recordFailure(failure goja.Value) {
	if !t.running {
		panic(failure)
	}
	t.failures = append(t.failures, failure)
}

// HasFailures reports whether a failure has been recorded instead of thrown.
func (t *Test) HasFailures() bool {
	return len(t.failures) > 0 || slices.ContainsFunc(t.asyncAssertions, (*asyncAssertion).hasUnobservedFailure)
}

// End finishes the attempt. Call it after the hooks. It returns the failures that were not thrown: those of soft
// assertions, of Jest's snapshot matchers, and of assertions that were not awaited.
func (t *Test) End() []goja.Value {
	e := t.expect
	t.running = false
	if e.latestTest == t {
		e.latestTest = e.outsideTest
	}
	if e.IsJest() {
		*t.assertionCounter = assertionCounter{}
	}
	for _, assertion := range t.asyncAssertions {
		switch {
		case assertion.hasUnobservedFailure():
			t.failures = append(t.failures, assertion.failure)
		case !assertion.awaited && (assertion.promise == nil || e.Has(dialect.UnawaitedAssertionsFail)):
			t.failures = append(t.failures, e.newErrorWithStack(assertion.stack, assertion.errorMessage()))
		}
	}
	return t.failures
}

// newErrorWithStack returns an Error with message and a previously captured stack.
func (e *Expect) newErrorWithStack(stack []goja.StackFrame, message string) goja.Value {
	err := e.NewErrorWithMessage("Error", message)
	e.Stacks.SetFrames(err, stack)
	return err
}
