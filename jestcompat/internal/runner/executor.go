package runner

import (
	"cmp"
	"slices"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/jestcompat/internal/result"
)

// executor runs the scheduled nodes of a collected tree. It decides the order of suites, hooks, tests and retries
// (this file and test.go), and emits each test's result. Its invoker determines how a single function is called.
type executor struct {
	realmContext
	progress *fileProgress
	recorder *recorder
	output   *outputBuffer
	realm    *testRealm
	steps    *stepRunner
	attempts *attemptSet
	errors   *errorRouter
	invoker  invoker
	// vitest, fixtures and tasks serve features that the other dialects cannot declare.
	vitest   *vitestInvoker
	fixtures *fixtureRunner
	tasks    *taskFactory
	tracer   *stateTracer

	// jestRetry holds the arguments of the last call of jest.retryTimes.
	jestRetry retryPolicy
	// lastTest is the test that was last started or skipped, or nil.
	lastTest *node
}

// setJestRetry sets the retry policy of the suites whose tests have not started yet.
func (e *executor) setJestRetry(policy retryPolicy) { e.jestRetry = policy }

// runFile runs the scheduled tests under root, if there are any.
func (e *executor) runFile(root *node) {
	if root.scheduled {
		e.runSuite(root, nil)
	}
}

// runSuite runs the scheduled tests of suite between its hooks, starting in asyncContext.
func (e *executor) runSuite(suite *node, asyncContext any) {
	ec := &executionContext{node: suite, position: suite.getHookPosition(result.BeforeAll, beforeAll), asyncContext: asyncContext}
	if suite.isRoot() {
		e.fixtures.setFileContext(ec)
	}
	fatal := e.progress.findFatalFailure(ec.position)
	if fatal != nil {
		continues := e.failSuiteSetup(ec, []result.Failure{fatal.Failure})
		if !continues {
			return
		}
	}
	entered := e.vitest.runInAroundHooks(ec, suite.hooks[aroundAll], func() {
		if fatal == nil {
			e.runBeforeAllHooks(ec)
		}
		continues := true
		if len(ec.errors) > 0 {
			continues = e.failSuiteSetup(ec, ec.takeFailures())
		}
		if continues {
			e.runChildren(suite, ec.asyncContext)
		}
		e.runAfterAllHooks(ec)
	})
	e.fixtures.tearDownFixtures(ec, 0)
	if entered {
		e.recorder.failFile(ec.position, ec.takeFailures()...)
	} else {
		e.failSuiteSetup(ec, ec.takeFailures())
	}
	e.errors.reportSuiteRejections(suite)
}

func (e *executor) runBeforeAllHooks(ec *executionContext) {
	suite := ec.node
	e.beginSuiteHooks(e.progress.enteredSuites[suite.index])
	e.progress.enteredSuites[suite.index] = true
	e.runHooks(ec, suite.hooks[beforeAll], beforeAll)
}

// runAfterAllHooks moves ec to the phase AfterAll, and runs its suite's hooks unless they ended an earlier realm.
func (e *executor) runAfterAllHooks(ec *executionContext) {
	suite := ec.node
	ec.position = suite.getHookPosition(result.AfterAll, afterAll)
	if e.progress.findFatalFailure(ec.position) == nil {
		e.beginSuiteHooks(suite.hasDescendant(e.recorder.isPendingTest))
		e.runHooks(ec, suite.hooks[afterAll], afterAll)
		e.runHooks(ec, ec.cleanups, afterAll)
	}
	if e.settings.Jasmine && !suite.isRoot() {
		// Jasmine reports no error of a describe block's afterAll hooks.
		ec.dropExpectedErrors()
	}
}

// beginSuiteHooks gives the snapshots of beforeAll and afterAll hooks the keys that they have with one realm for the file.
// If there are several realms, the first stores the snapshots of beforeAll and the last those of afterAll.
// In the others isDuplicate is true.
func (e *executor) beginSuiteHooks(isDuplicate bool) {
	name := ""
	if e.lastTest != nil {
		name = e.lastTest.getFullName(e.rules.titleSeparator)
	}
	e.realm.expect.BeginOutsideTests(name, isDuplicate)
}

// failSuiteSetup applies the failures of a suite's setup to its tests. It reports whether
// the tests must still be visited, so that their hooks run and they fail.
func (e *executor) failSuiteSetup(ec *executionContext, failures []result.Failure) (continues bool) {
	if e.steps.hasEnded() {
		return false
	}
	if !e.rules.setupFailureFailsTests {
		e.recorder.failFile(ec.position, failures...)
	}
	ec.node.walkTree(func(test *node) {
		switch {
		case test.isSuite:
		case e.rules.setupFailureFailsTests:
			for _, failure := range failures {
				test.setupErrors = append(test.setupErrors, testError{failure: failure})
			}
		case test.scheduled:
			e.recorder.finishTest(test.index, result.Skipped)
		}
	})
	return e.rules.setupFailureFailsTests
}

// runChildren runs the tests and nested suites of suite, and then the retries that were deferred.
func (e *executor) runChildren(suite *node, asyncContext any) {
	if e.dialect.IsJest() {
		// Jest reads the arguments of retryTimes once for each suite, after its beforeAll hooks.
		for _, child := range suite.children {
			child.options.retry = e.jestRetry
		}
	}
	var deferredRetries []*node
	runChild := func(child *node) {
		switch {
		case e.progress.bailed || e.steps.hasEnded():
		case !child.scheduled:
			e.recordSkippedNode(child)
		case child.isSuite:
			e.runSuite(child, asyncContext)
		default:
			isDeferred := e.runTest(child, asyncContext)
			if isDeferred {
				deferredRetries = append(deferredRetries, child)
			}
		}
	}
	for _, group := range groupConcurrentNodes(suite.children, e.rules.batchesConcurrentTests) {
		e.runGroup(group, runChild)
	}
	for _, test := range deferredRetries {
		e.runTest(test, asyncContext)
	}
}

// recordSkippedNode updates lastTest for a node that this session does not run.
func (e *executor) recordSkippedNode(skipped *node) {
	skipped.walkTree(func(n *node) {
		if !n.isSuite {
			e.lastTest = n
		}
	})
}

// groupConcurrentNodes divides siblings into the groups that run together, in order. A node that is not concurrent or not
// scheduled is alone in its group. A scheduled node that is not concurrent ends the concurrent group before it, unless isBatched.
func groupConcurrentNodes(siblings []*node, isBatched bool) (groups [][]*node) {
	concurrentIndex := -1
	for _, n := range siblings {
		switch {
		case !n.scheduled:
			groups = append(groups, []*node{n})
		case n.options.concurrent && concurrentIndex >= 0:
			groups[concurrentIndex] = append(groups[concurrentIndex], n)
		case n.options.concurrent:
			concurrentIndex = len(groups)
			groups = append(groups, []*node{n})
		default:
			groups = append(groups, []*node{n})
			if !isBatched {
				concurrentIndex = -1
			}
		}
	}
	return groups
}

// runGroup calls run for each node of group, with at most maxConcurrency calls in progress.
func (e *executor) runGroup(group []*node, run func(*node)) {
	fiberCount := min(len(group), e.settings.MaxConcurrency)
	if fiberCount == 1 || e.progress.serial {
		for _, n := range group {
			run(n)
		}
		return
	}
	queue := group
	e.steps.runInFibers(fiberCount, func() {
		for len(queue) > 0 {
			next := queue[0]
			queue = queue[1:]
			run(next)
		}
	})
}

// runHooks runs one suite's hooks of one kind, and reports whether further hooks of that kind may run.
func (e *executor) runHooks(ec *executionContext, hooks []*callback, kind hookKind) (continues bool) {
	isBefore := kind == beforeAll || kind == beforeEach
	addCleanup := func(hook *callback, returned goja.Value) {
		if isBefore && e.rules.passesContext && ecma.IsCallable(returned) {
			ec.cleanups = append(ec.cleanups, &callback{fn: returned, omitsContext: true, timeout: hook.timeout, callSite: hook.callSite})
		}
	}
	if e.settings.HookOrder == "parallel" && len(hooks) > 1 {
		steps, ok := e.vitest.invokeInParallel(ec, hooks)
		for index, st := range steps {
			addCleanup(hooks[index], st.value)
		}
		return ok
	}
	if !isBefore && e.settings.HookOrder == "stack" {
		hooks = slices.Clone(hooks)
		slices.Reverse(hooks)
	}
	continuesAfterFailure := e.rules.runsHooksAfterFailure && kind != beforeEach || kind == onTestFailed
	for _, hook := range hooks {
		returned, ok := e.invokeCallback(ec, hookStep, hook)
		addCleanup(hook, returned)
		if !ok && !continuesAfterFailure {
			return false
		}
	}
	return true
}

// invokeCallback runs a test's function or a hook to its end. It returns the result, and whether the call succeeded.
func (e *executor) invokeCallback(ec *executionContext, kind stepKind, c *callback) (goja.Value, bool) {
	if ec.node.isSuite {
		e.host.Loop.SyncClockBetweenTasks()
	}
	st := ec.newStep(kind, cmp.Or(c.timeout, e.settings.TestTimeout), c.callSite)
	ok := e.invoker.invokeCallback(st, c)
	return st.value, ok
}
