package runner

import (
	"slices"

	"github.com/cloche/cloche/internal/builtins"
	"github.com/cloche/cloche/internal/engine"
	"github.com/cloche/cloche/jestcompat/internal/expect"
)

// attemptSet holds the attempts at tests that are in progress. There are several only while concurrent tests run.
type attemptSet struct {
	vm    *engine.VM
	steps *stepRunner

	// attempts are in the order in which they started.
	attempts []*executionContext
}

// attemptKey is the key of a concurrent test's executionContext in the async context.
type attemptKey struct{}

// markAsyncContext makes the code that attempt starts identifiable after an await, among concurrent tests.
func (a *attemptSet) markAsyncContext(attempt *executionContext) {
	attempt.asyncContext = builtins.WithAsyncValue(a.vm, attemptKey{}, attempt)
}

func (a *attemptSet) addAttempt(attempt *executionContext) { a.attempts = append(a.attempts, attempt) }

func (a *attemptSet) removeAttempt(attempt *executionContext) {
	a.attempts = slices.DeleteFunc(a.attempts, func(other *executionContext) bool { return other == attempt })
}

// findByTest returns the attempt at test that is in progress, or nil.
func (a *attemptSet) findByTest(test *node) *executionContext {
	for _, attempt := range a.attempts {
		if attempt.node == test {
			return attempt
		}
	}
	return nil
}

// getRunning returns the attempt that the running JavaScript most likely belongs to, or nil if none is in progress.
func (a *attemptSet) getRunning() *executionContext {
	if len(a.attempts) == 0 {
		return nil
	}
	if attempt, ok := builtins.AsyncValue(a.vm, attemptKey{}).(*executionContext); ok && slices.Contains(a.attempts, attempt) {
		return attempt
	}
	if current := a.steps.getCurrentContext(); slices.Contains(a.attempts, current) {
		return current
	}
	return a.attempts[len(a.attempts)-1]
}

// getRunningAssertions returns the assertions of the attempt that getRunning returns, or nil.
func (a *attemptSet) getRunningAssertions() *expect.Test {
	if attempt := a.getRunning(); attempt != nil {
		return attempt.assertions
	}
	return nil
}
