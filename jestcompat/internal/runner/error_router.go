package runner

import (
	"slices"
	"time"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/builtins"
	"github.com/cloche/cloche/internal/builtins/process"
	"github.com/cloche/cloche/jestcompat/internal/dialect"
	"github.com/cloche/cloche/jestcompat/internal/expect"
	"github.com/cloche/cloche/jestcompat/internal/result"
)

// errorRouter handles the errors that no step catches: uncaught exceptions, unhandled rejections, and calls that are invalid
// once the tests have started or ended. It attributes each to a test, a hook or the file, as the dialect does.
type errorRouter struct {
	realmContext
	// inBand is [Options.InBand].
	inBand   bool
	realm    *testRealm
	steps    *stepRunner
	attempts *attemptSet
	recorder *recorder

	// rejections are the unhandled ones that Jest would not have reported yet.
	rejections []unhandledRejection
	// tornDown is set after the last test and hook.
	tornDown bool
	// rejectsLogs is set once any use of console fails the file.
	rejectsLogs bool
}

// errorOrigin is the test, or the hooks of a suite, that Jest attributes an uncaught error to.
type errorOrigin struct {
	// node is nil for code that belongs to neither.
	node     *node
	position result.RunPosition
	// assertions are those of the test's attempt, and nil for hooks.
	assertions *expect.Test
}

func (ec *executionContext) toOrigin() errorOrigin {
	return errorOrigin{ec.node, ec.position, ec.assertions}
}

// errorOriginKey is the key of the errorOrigin in the async context.
type errorOriginKey struct{}

type unhandledRejection struct {
	err     testError
	promise goja.Value
	origin  errorOrigin
}

// installHandlers intercepts the errors that would otherwise end the realm.
func (r *errorRouter) installHandlers() {
	if r.dialect.IsVitest() {
		r.installVitestHandlers()
	} else {
		r.installJestHandlers()
	}
}

func (r *errorRouter) installVitestHandlers() {
	r.host.Loop.OnUncaught = func(thrown goja.Value) {
		r.failUnlessHandled("uncaught exception", thrown, func() bool { return process.HandleUncaughtException(r.host, thrown) })
	}
	r.host.Loop.OnUnhandledRejection = func(reason, promise goja.Value) {
		r.failUnlessHandled("unhandled rejection", reason, func() bool { return process.EmitUnhandledRejection(r.host, reason, promise) })
	}
}

func (r *errorRouter) installJestHandlers() {
	eventLoop := r.host.Loop
	eventLoop.OnUncaught = func(thrown goja.Value) {
		r.failOrigin("uncaught exception", r.getOrigin(), r.newUncaughtError(thrown))
	}
	eventLoop.OnUnhandledRejection = func(reason, promise goja.Value) {
		if r.tornDown || !r.dialect.Has(dialect.RejectionsMayBeHandledLate) {
			r.failOrigin("unhandled rejection", r.getOrigin(), r.newUncaughtError(reason))
			return
		}
		r.rejections = append(r.rejections, unhandledRejection{r.newUncaughtError(reason), promise, r.getOrigin()})
	}
	eventLoop.OnRejectionHandled = func(promise *goja.Promise) {
		if len(r.rejections) == 0 {
			return
		}
		handled := r.host.ToValue(promise)
		// Node emits 'rejectionHandled' only after the promise jobs, in which the test may end.
		eventLoop.NextTick(func() {
			r.rejections = slices.DeleteFunc(r.rejections, func(rejection unhandledRejection) bool { return rejection.promise == handled })
		})
	}
}

// setOrigin makes ec the origin of the callbacks and promises that the running step creates.
func (r *errorRouter) setOrigin(ec *executionContext) {
	if r.dialect.Has(dialect.UncaughtErrorsFollowAsyncContext) {
		r.host.AsyncContext.Set(builtins.WithAsyncValue(r.host.VM, errorOriginKey{}, ec.toOrigin()))
	}
}

// getOrigin returns the origin of the running code. Its node is nil for code that the loading of the file started.
func (r *errorRouter) getOrigin() errorOrigin {
	if r.dialect.Has(dialect.UncaughtErrorsFollowAsyncContext) {
		origin, _ := builtins.AsyncValue(r.host.VM, errorOriginKey{}).(errorOrigin)
		return origin
	}
	return r.getOriginInProgress()
}

// getOriginAssertions returns the assertions of the test that started the running code, or nil.
func (r *errorRouter) getOriginAssertions() *expect.Test { return r.getOrigin().assertions }

// getOriginInProgress returns the test or the hooks that are in progress.
func (r *errorRouter) getOriginInProgress() errorOrigin {
	if attempt := r.attempts.getRunning(); attempt != nil {
		return attempt.toOrigin()
	}
	current := r.steps.getCurrentContext()
	if current.position.Phase == result.Testing {
		return errorOrigin{}
	}
	return current.toOrigin()
}

func (r *errorRouter) newUncaughtError(thrown goja.Value) testError {
	return testError{failure: r.realm.describeThrown(thrown, nil), thrown: thrown, alwaysFails: true}
}

// failUnlessHandled fails the file with thrown, unless emit reports that process has a listener which handles it.
// kind names the error in the report.
func (r *errorRouter) failUnlessHandled(kind string, thrown goja.Value, emit func() bool) {
	hasListener := false
	r.host.Catch(func() { hasListener = emit() })
	if hasListener && r.dialect.Has(dialect.ProcessListenersHandleErrors) || r.settings.IgnoreUnhandledErrors {
		return
	}
	r.failFile(kind, r.getOriginInProgress(), r.realm.describeThrown(thrown, nil))
}

// failOrigin fails the test that is origin, or the file if origin is not a test or the tests' results are final.
func (r *errorRouter) failOrigin(kind string, origin errorOrigin, err testError) {
	if origin.position.Phase != result.Testing || r.tornDown {
		r.failFile(kind, origin, err.failure)
		return
	}
	r.failTest(origin.node, err)
}

// failTest fails a test that is in progress or has ended.
func (r *errorRouter) failTest(test *node, err testError) {
	if attempt := r.attempts.findByTest(test); attempt != nil {
		attempt.addError(err)
		return
	}
	r.recorder.emitEvent(result.Event{Kind: result.TestFailedLate, TestIndex: test.index, Failures: []result.Failure{err.failure}})
}

func (r *errorRouter) failFile(kind string, origin errorOrigin, failure result.Failure) {
	failure.During = kind
	switch {
	case r.tornDown && origin.node != nil:
		failure.During += " from " + origin.position.Name + ", after the last test"
	case r.tornDown:
		failure.During += " after the last test"
	case origin.node != nil:
		failure.During += " during " + origin.position.Name
	}
	r.recorder.failFile(origin.position, failure)
}

// takeRejections removes and returns the unreported rejections for whose origin matches returns true.
func (r *errorRouter) takeRejections(matches func(errorOrigin) bool) (taken []unhandledRejection) {
	r.rejections = slices.DeleteFunc(r.rejections, func(rejection unhandledRejection) bool {
		if !matches(rejection.origin) {
			return false
		}
		taken = append(taken, rejection)
		return true
	})
	return taken
}

// reportContextRejections fails ec with the rejections that originate from it, and returns their number.
func (r *errorRouter) reportContextRejections(ec *executionContext) int {
	if r.settings.WaitForUnhandledRejections {
		r.steps.runLoopFor(ec, time.Millisecond)
	}
	taken := r.takeRejections(func(origin errorOrigin) bool { return origin.node == ec.node && origin.position == ec.position })
	for _, rejection := range taken {
		ec.addError(rejection.err)
	}
	return len(taken)
}

// reportSuiteRejections reports the rejections that originate from suite, which has ended. The root suite also takes those without an origin.
func (r *errorRouter) reportSuiteRejections(suite *node) {
	taken := r.takeRejections(func(origin errorOrigin) bool { return suite.isRoot() || origin.node.isWithin(suite) })
	for _, rejection := range taken {
		if rejection.origin.position.Phase != result.BeforeAll {
			r.failOrigin("unhandled rejection", rejection.origin, rejection.err)
			continue
		}
		rejection.origin.node.walkTree(func(test *node) {
			if test.scheduled && !test.isSuite {
				r.failTest(test, rejection.err)
			}
		})
	}
}
