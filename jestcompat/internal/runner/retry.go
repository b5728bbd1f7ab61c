package runner

import (
	"time"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/jestcompat/internal/config"
	"github.com/cloche/cloche/jestcompat/internal/dialect"
)

// retryPolicy defines how often, when and for which errors a failed test runs again.
type retryPolicy struct {
	count int
	delay time.Duration
	// At most one of these is set: pattern by the configuration, or condition, a RegExp or a function, by a test's options.
	pattern   *config.Regexp
	condition goja.Value
	// deferred retries a test after the rest of its suite.
	deferred bool
	// logErrors prints the failures of each attempt that is retried.
	logErrors bool
}

// parseVitestRetry reads the retry option of a test or suite: a count, or an object.
func parseVitestRetry(option goja.Value) retryPolicy {
	if goja.IsNumber(option) {
		return retryPolicy{count: int(option.ToInteger())}
	}
	policy := retryPolicy{count: int(ecma.Get(option, "count").ToInteger()), delay: readMilliseconds(option, "delay")}
	if condition := ecma.Get(option, "condition"); condition.ToBoolean() {
		policy.condition = condition
	}
	return policy
}

// parseJestRetry reads the arguments of jest.retryTimes.
func (c *realmContext) parseJestRetry(count, options goja.Value) retryPolicy {
	if ecma.Get(options, "entireDescribe").ToBoolean() {
		c.throwError("The option entireDescribe of jest.retryTimes is not supported.")
	}
	policy := retryPolicy{count: int(count.ToInteger()), deferred: true, logErrors: ecma.Get(options, "logErrorsBeforeRetry").ToBoolean()}
	if c.dialect.Has(dialect.RetryTimingOptions) {
		policy.delay = readMilliseconds(options, "waitBeforeRetry")
		policy.deferred = !ecma.Get(options, "retryImmediately").ToBoolean()
	}
	return policy
}

func readMilliseconds(options goja.Value, name string) time.Duration {
	return time.Duration(ecma.Get(options, name).ToInteger()) * time.Millisecond
}

// matchesRetryCondition reports whether policy retries the last error of attempt.
func (e *executor) matchesRetryCondition(attempt *executionContext, policy retryPolicy) (matches bool) {
	if policy.pattern == nil && policy.condition == nil {
		return true
	}
	last := attempt.errors[len(attempt.errors)-1]
	e.steps.runInternalStep(attempt, func() {
		thrown := last.thrown
		if ecma.KindOf(thrown) == ecma.KindPrimitive {
			thrown = e.newError(last.failure.Message)
		}
		message := ecma.Get(thrown, "message")
		switch {
		case policy.pattern != nil:
			matches = policy.pattern.Match(message.String())
		case ecma.IsCallable(policy.condition):
			matches = e.host.Call(policy.condition, nil, thrown).ToBoolean()
		case ecma.KindOf(policy.condition) == ecma.KindRegExp:
			matches = e.host.Invoke(policy.condition, "test", message).ToBoolean()
		}
	})
	return matches
}

// logRetry prints the failures of an attempt that is about to be retried.
func (e *executor) logRetry(attempt *executionContext) {
	for _, err := range attempt.errors {
		e.output.writeText("Retrying after: "+err.failure.String()+"\n", true)
	}
}
