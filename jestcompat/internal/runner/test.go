package runner

import (
	"slices"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/jestcompat/internal/expect"
	"github.com/cloche/cloche/jestcompat/internal/result"
)

// runTest runs test with its repeats and retries, and emits its result. It reports whether
// the retries are deferred, in which case it must be called again after the rest of the suite.
func (e *executor) runTest(test *node, asyncContext any) (isDeferred bool) {
	policy := test.options.retry
	// This is 1 in the second call for a deferred test, and otherwise 0.
	earlierAttempts := e.recorder.getTestResult(test).Attempts
	retryCount := policy.count - earlierAttempts
	if test.setupErrors != nil {
		retryCount = 0
	}
	isDeferred = policy.deferred && earlierAttempts == 0 && retryCount > 0
	var failures []result.Failure
	status := result.Passed
	for repeat := 0; repeat <= test.options.repeats && status != result.Skipped; repeat++ {
		for retry := 0; ; retry++ {
			isRetry := retry > 0 || earlierAttempts > 0 && repeat == 0
			attempt := e.runTimedAttempt(test, asyncContext, isRetry)
			if attempt == nil {
				return false
			}
			if attempt.skipSignal != nil {
				status = result.Skipped
				break
			}
			shouldRetry := len(attempt.errors) > 0 && retry < retryCount && e.matchesRetryCondition(attempt, policy)
			if shouldRetry && policy.logErrors {
				e.logRetry(attempt)
			}
			if isDeferred || !shouldRetry {
				failures = append(failures, attempt.takeFailures()...)
				break
			}
		}
	}
	if len(failures) == 0 {
		e.recorder.finishTest(test.index, status)
		return false
	}
	e.recorder.finishTest(test.index, result.Failed, failures...)
	e.progress.bailed = e.rules.bailsWithinFile && e.settings.Bail > 0 && e.recorder.countTests(result.Failed) >= e.settings.Bail
	return isDeferred
}

// runTimedAttempt runs one attempt at test, after the delay of a retry, and emits its duration.
// It returns the attempt, or nil if the session has ended.
func (e *executor) runTimedAttempt(test *node, asyncContext any, isRetry bool) *executionContext {
	e.host.Loop.SyncClockBetweenTasks()
	start := e.steps.getElapsedTime()
	attempt := &executionContext{node: test, position: test.getTestPosition(), asyncContext: asyncContext, errors: slices.Clone(test.setupErrors)}
	if e.steps.isInFiber() && asyncContext == nil {
		e.attempts.markAsyncContext(attempt)
	}
	if delay := test.options.retry.delay; isRetry && delay > 0 {
		e.steps.runLoopFor(attempt, delay)
	}
	e.tracer.traceBeforeAttempt(attempt)
	e.runAttempt(attempt)
	if e.steps.hasEnded() {
		return nil
	}
	e.recorder.emitEvent(result.Event{Kind: result.AttemptFinished, TestIndex: test.index, Duration: e.steps.getElapsedTime() - start})
	return attempt
}

// runAttempt runs a test once, with its hooks and fixtures.
func (e *executor) runAttempt(attempt *executionContext) {
	e.attempts.addAttempt(attempt)
	defer e.attempts.removeAttempt(attempt)
	ok := e.steps.runInternalStep(attempt, func() { e.beginAttempt(attempt) })
	if !ok {
		return
	}
	aroundHooks := slices.Concat(attempt.node.listEachHooks(aroundEach)...)
	e.vitest.runInAroundHooks(attempt, aroundHooks, func() { e.runBetweenHooks(attempt) })
	e.fixtures.tearDownFixtures(attempt, 0)
	e.yieldToConcurrentTests()
	e.steps.runInternalStep(attempt, func() { e.endAttempt(attempt) })
	e.yieldToConcurrentTests()
}

// yieldToConcurrentTests lets the other concurrent tests that are ready run first. Jest advances
// them in lockstep by promise jobs, which is observable in the assertion count that they share.
func (e *executor) yieldToConcurrentTests() {
	if e.dialect.IsJest() {
		e.steps.yieldFiber()
	}
}

// skipsEachHooks reports whether test runs without beforeEach and afterEach hooks. In Jest, resetting mocks is such a hook.
func (e *executor) skipsEachHooks(test *node) bool {
	return test.options.concurrent && e.rules.batchesConcurrentTests
}

// beginAttempt prepares attempt, before its hooks. It must be called inside the VM.
func (e *executor) beginAttempt(attempt *executionContext) {
	test := attempt.node
	e.lastTest = test
	if !e.skipsEachHooks(test) {
		e.realm.resetForTest()
	}
	info := expect.TestInfo{ID: test.index, Name: test.getFullName(e.rules.titleSeparator), Failing: test.options.failing}
	if e.rules.passesContext {
		info.GetTask = func() goja.Value { return e.tasks.getTask(test) }
	}
	attempt.assertions = e.realm.expect.BeginTest(info)
}

// endAttempt records the errors of attempt's assertions, after its hooks. It must be called inside the VM.
func (e *executor) endAttempt(attempt *executionContext) {
	if e.rules.checksAssertionCountLast {
		e.recordErrors(attempt, attempt.assertions.CheckAssertionCount())
	}
	e.recordErrors(attempt, attempt.assertions.End())
	if attempt.node.options.failing && e.rules.failingCoversHooks && attempt.skipSignal == nil {
		e.invertResult(attempt)
	}
}

// runBetweenHooks runs the beforeEach hooks, the test's function, the afterEach hooks, and the hooks that the test has added.
func (e *executor) runBetweenHooks(attempt *executionContext) {
	test := attempt.node
	var beforeHooks, afterHooks [][]*callback
	if !e.skipsEachHooks(test) {
		beforeHooks = test.listEachHooks(beforeEach)
		afterHooks = test.listEachHooks(afterEach)
	}
	// The fixtures so far belong to the around-hooks, which have not ended.
	outerFixtureCount := attempt.fixtures.countTeardowns()
	continues := !attempt.isStopped()
	if continues {
		continues = e.runHookLists(attempt, beforeHooks, beforeEach)
	}
	if continues && !attempt.isStopped() {
		e.runBody(attempt)
		attempt.bodyFinished = true
	}
	slices.Reverse(afterHooks)
	continues = e.runHookLists(attempt, afterHooks, afterEach)
	if continues {
		e.runHooks(attempt, attempt.cleanups, afterEach)
	}
	e.fixtures.tearDownFixtures(attempt, outerFixtureCount)
	for _, hook := range slices.Backward(attempt.onFinished) {
		e.invokeCallback(attempt, hookStep, hook)
	}
	if attempt.hasFailed() {
		e.runHooks(attempt, attempt.onFailed, onTestFailed)
	}
}

// runHookLists calls runHooks with each of lists, until a call returns false. It reports whether all returned true.
func (e *executor) runHookLists(attempt *executionContext, lists [][]*callback, kind hookKind) bool {
	for _, hooks := range lists {
		continues := e.runHooks(attempt, hooks, kind)
		if !continues {
			return false
		}
	}
	return true
}

// runBody runs the test's own function.
func (e *executor) runBody(attempt *executionContext) {
	test := attempt.node
	_, passed := e.invokeCallback(attempt, testStep, &test.callback)
	if test.options.failing && !e.rules.failingCoversHooks {
		e.steps.runInternalStep(attempt, func() { e.invertResult(attempt) })
	}
	if !passed || e.rules.checksAssertionCountLast {
		return
	}
	passed = e.steps.awaitStep(attempt.newStep(testStep, test.timeout, test.callSite), attempt.assertions.AwaitPendingAssertions)
	if passed {
		e.steps.runInternalStep(attempt, func() { e.recordErrors(attempt, attempt.assertions.CheckAssertionCount()) })
	}
}

// invertResult makes a test that is expected to fail pass if it has failed, and fail if it has passed.
func (e *executor) invertResult(attempt *executionContext) {
	if len(attempt.errors) == 0 {
		e.steps.recordThrown(attempt, e.newError(e.rules.unexpectedPassMessage), attempt.node.callSite)
		return
	}
	attempt.dropExpectedErrors()
}

func (e *executor) recordErrors(attempt *executionContext, thrownValues []goja.Value) {
	for _, thrown := range thrownValues {
		e.steps.recordThrown(attempt, thrown, attempt.node.callSite)
	}
}
