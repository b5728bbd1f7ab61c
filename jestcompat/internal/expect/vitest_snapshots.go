package expect

import (
	"path/filepath"
	"strings"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/jestcompat/internal/dialect"
	"github.com/cloche/cloche/jestcompat/internal/expect/chai"
	"github.com/cloche/cloche/jestcompat/internal/jsvalue"
)

// requireSnapshotTest returns the test that owns the snapshot. It throws if matcher cannot be used in this assertion.
func (a vitestAssertion) requireSnapshotTest(matcher string) *Test {
	t := getModifiers(a.Assertion).test
	if a.HasFlag(chai.Negate) {
		a.ThrowError("Error", matcher+` cannot be used with "not"`)
	}
	if t == t.expect.outsideTest {
		a.ThrowError("Error", "'"+matcher+"' cannot be used without test context")
	}
	if t.info.Failing && t.expect.Has(dialect.SnapshotsRejectedInFailingTests) {
		err := a.NewError("Error", "", "'%s' cannot be used with 'test.fails'", matcher)
		ecma.Define(err, "name", a.ToValue("TestSyntaxError"))
		ecma.Define(err, testSyntaxErrorFlag, a.ToValue(true))
		panic(err)
	}
	return t
}

// testSyntaxErrorFlag is the property that marks Vitest's TestSyntaxError.
const testSyntaxErrorFlag = "__vitest_test_syntax_error__"

// IsTestSyntaxError reports whether thrown is a misuse of the test API, which test.fails does not accept as the expected failure.
func IsTestSyntaxError(thrown goja.Value) bool {
	return ecma.Get(thrown, testSyntaxErrorFlag).ToBoolean()
}

// newVitestSnapshotMatcher returns the snapshot matcher called matcher. Depending on the name, it accepts property
// matchers, an inline snapshot and a hint, in that order.
func newVitestSnapshotMatcher(matcher string) chai.Member {
	inline := strings.Contains(matcher, "Inline")
	throwing := strings.Contains(matcher, "Throw")
	return newMatcherMember(func(a vitestAssertion, args jsvalue.Arguments) {
		e := a.getExpect()
		m := getModifiers(a.Assertion)
		call := snapshotCall{test: a.requireSnapshotTest(matcher), value: a.Subject}
		if first := args.At(0); !goja.IsString(first) && (!inline || !throwing) {
			args = args.From(1)
			if ecma.AsObject(first) != nil {
				call.properties = first
			}
		}
		if inline {
			call.inline = e.newInlineSnapshot(matcher, args.At(0), m.site)
			args = args.From(1)
		}
		call.name = e.getSnapshotName(call.test, args.At(0))
		switch {
		case throwing && ecma.IsCallable(a.Subject):
			call.value = a.Catch(func() { a.Call(a.Subject, nil) })
			if call.value == nil {
				a.ThrowError("Error", "snapshot function didn't throw")
			}
		case throwing && m.promise == "":
			a.ThrowError("Error", "expected must be a function, received "+ecma.TypeOf(a.Subject))
		}
		if call.properties != nil && ecma.AsObject(call.value) == nil {
			a.ThrowError("Error", "Received value must be an object when the matcher has properties")
		}
		a.assertSnapshot(call)
	})
}

func (a vitestAssertion) assertSnapshot(call snapshotCall) {
	e := a.getExpect()
	switch outcome := e.matchSnapshot(call); {
	case outcome.Pass:
	case outcome.rejected:
		panic(e.newMismatchError(a.PrefixMessage("Snapshot properties mismatched"), call.properties, call.value))
	case !outcome.Found:
		a.ThrowError("Error", a.PrefixMessage("Snapshot `"+outcome.Key+"` mismatched: it is missing, and this run does not write snapshots"))
	default:
		panic(e.newMismatchError(a.PrefixMessage("Snapshot `"+outcome.Key+"` mismatched"), e.NewString(outcome.Expected), e.NewString(outcome.text)))
	}
}

func toMatchFileSnapshot(link *chai.Assertion, args jsvalue.Arguments) goja.Value {
	const matcher = "toMatchFileSnapshot"
	a := vitestAssertion{link}
	e := a.getExpect()
	m := getModifiers(link)
	t := a.requireSnapshotTest(matcher)
	if !goja.IsString(args.At(0)) {
		a.ThrowError("TypeError", matcher+" expects a file path as a string, but got "+ecma.TypeOf(args.At(0)))
	}
	call := snapshotCall{test: t, value: a.Subject, name: e.getSnapshotName(t, args.At(1)), rawPath: filepath.Clean(args.At(0).String())}
	if !filepath.IsAbs(call.rawPath) {
		call.rawPath = filepath.Join(filepath.Dir(e.options.TestPath), call.rawPath)
	}
	return m.startAsyncAssertion(describeCall(link, matcher, args), goja.Undefined(), func(goja.Value, bool) goja.Value {
		a.assertSnapshot(call)
		return nil
	})
}
