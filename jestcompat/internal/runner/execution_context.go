package runner

import (
	"slices"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/jestcompat/internal/expect"
	"github.com/cloche/cloche/jestcompat/internal/result"
)

// executionContext is the unit of work that a sequence of steps belongs to: the loading or teardown of the file, the hooks of a suite,
// or one attempt at a test. It is the data that the parts of a session pass to each other.
type executionContext struct {
	// node is nil for loading and teardown.
	node     *node
	position result.RunPosition
	// asyncContext is the async context in which the steps start. Around-hooks replace it.
	asyncContext any
	errors       []testError
	// object is Vitest's test context, or the this value of Jest's callbacks. It is created on first use.
	object *goja.Object
	// cleanups are the functions that before-hooks have returned.
	cleanups []*callback
	fixtures activeFixtures

	// The remaining fields are only for an attempt at a test.

	assertions           *expect.Test
	onFinished, onFailed []*callback
	// bodyFinished is set once the test's own function has ended.
	bodyFinished bool
	// skipSignal is the error that context.skip has thrown, or nil.
	skipSignal goja.Value
	// abortController is nil until context.signal is read.
	abortController *goja.Object
}

// testError is a failure of an execution context.
type testError struct {
	failure result.Failure
	// thrown is nil unless the failure is a JavaScript exception.
	thrown goja.Value
	// alwaysFails makes it fail even a test that is expected to fail.
	alwaysFails bool
}

func (ec *executionContext) addError(err testError) { ec.errors = append(ec.errors, err) }

// dropExpectedErrors removes the errors that do not fail a test which is expected to fail.
func (ec *executionContext) dropExpectedErrors() {
	ec.errors = slices.DeleteFunc(ec.errors, func(err testError) bool { return !err.alwaysFails })
}

// takeFailures removes the errors so far, and returns their failures.
func (ec *executionContext) takeFailures() []result.Failure {
	failures := make([]result.Failure, len(ec.errors))
	for i, err := range ec.errors {
		failures[i] = err.failure
	}
	ec.errors = nil
	return failures
}

// isStopped reports whether an error or context.skip prevents the test's function from running.
func (ec *executionContext) isStopped() bool { return len(ec.errors) > 0 || ec.skipSignal != nil }

// hasFailed reports whether there is an error, or an assertion has failed without throwing.
func (ec *executionContext) hasFailed() bool {
	return len(ec.errors) > 0 || ec.assertions != nil && ec.assertions.HasFailures()
}
