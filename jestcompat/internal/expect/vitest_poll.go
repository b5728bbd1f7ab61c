package expect

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/internal/loop"
	"github.com/cloche/cloche/jestcompat/internal/expect/chai"
	"github.com/cloche/cloche/jestcompat/internal/jsvalue"
)

// The defaults of expect.poll.
const (
	defaultPollInterval = 50 * time.Millisecond
	defaultPollTimeout  = time.Second
)

// newPollInterceptor returns the interceptor of expect.poll(read, options).
func (e *Expect) newPollInterceptor(t *Test, read, options goja.Value) chai.Interceptor {
	if !t.running {
		e.ThrowError("Error", "expect.poll() must be called inside a test")
	}
	readDuration := func(name string, fallbacks ...time.Duration) time.Duration {
		if value := ecma.Get(options, name); !goja.IsUndefined(value) {
			return time.Duration(min(value.ToInteger(), math.MaxInt32)) * time.Millisecond
		}
		return cmp.Or(fallbacks...)
	}
	interval := readDuration("interval", e.options.PollInterval, defaultPollInterval)
	timeout := readDuration("timeout", e.options.PollTimeout, defaultPollTimeout)
	return func(a *chai.Assertion, name string, member chai.Member, args jsvalue.Arguments) goja.Value {
		if strings.HasSuffix(name, "Snapshot") || strings.HasPrefix(name, "toThrow") || strings.HasPrefix(strings.ToLower(name), "throw") {
			e.ThrowError("SyntaxError", "expect.poll() is not supported in combination with ."+name+"(). Use vi.waitFor() if your assertion condition is unstable.")
		}
		p := &poller{Expect: e, assertion: a, read: read, member: member, args: slices.Clone(args), interval: interval}
		return t.trackAsyncAssertion(describeCall(a, name, args), true, func(stack []goja.StackFrame) goja.Value { return p.start(timeout, stack) })
	}
}

// poller repeats an assertion until it passes or times out.
type poller struct {
	*Expect
	assertion *chai.Assertion
	read      goja.Value
	member    chai.Member
	args      jsvalue.Arguments
	interval  time.Duration

	deferred                 *ecma.Deferred
	timeoutTimer, retryTimer *loop.Handle
	// context is the argument of read. Its signal belongs to controller, which aborts at the timeout.
	context, controller goja.Value
	failure             goja.Value
	timedOut            bool
}

func (p *poller) start(timeout time.Duration, stack []goja.StackFrame) goja.Value {
	p.deferred = p.NewDeferred()
	p.context = p.NewObject()
	p.DefineLazy(p.context.(*goja.Object), "signal", true, func() goja.Value {
		p.controller = p.Construct(p.Get("AbortController"))
		return ecma.Get(p.controller, "signal")
	})
	p.timeoutTimer = p.loop.SetTimer(timeout, false, func() {
		p.timedOut = true
		if p.retryTimer != nil {
			p.retryTimer.Close()
		}
		if p.controller != nil {
			p.Invoke(p.controller, "abort")
		}
		if p.failure == nil {
			p.failure = p.NewError("Error", "", "expect.poll() function didn't resolve in time.")
		}
		if err, ok := p.failure.(*goja.Object); ok && ecma.IsNullish(err.Get("cause")) {
			// Setting the cause of a frozen error fails, which is ignored.
			_ = err.Set("cause", p.newErrorWithStack(stack, "Matcher did not succeed in time."))
		}
		p.deferred.Reject(p.attachStack(p.failure, stack))
	})
	p.runAttempt()
	return p.deferred.Promise
}

func (p *poller) runAttempt() {
	value := p.chainPromise(goja.Undefined(), nil, func(goja.Value, bool) goja.Value { return p.Call(p.read, nil, p.context) })
	checked := p.chainPromise(value, nil, func(subject goja.Value, fulfilled bool) goja.Value {
		if !fulfilled {
			panic(subject)
		}
		a := p.assertion.Clone()
		a.Subject = subject
		a.Interceptor = nil
		return a.CallMember(p.member, p.args)
	})
	p.Await(checked, func(result goja.Value, passed bool) {
		switch {
		case p.timedOut:
		case passed:
			p.timeoutTimer.Close()
			p.deferred.Resolve(result)
		default:
			p.failure = result
			p.retryTimer = p.loop.SetTimer(p.interval, false, func() {
				if advance := p.options.AdvanceTimers; advance != nil {
					advance(p.interval)
				}
				p.runAttempt()
			})
		}
	})
}
