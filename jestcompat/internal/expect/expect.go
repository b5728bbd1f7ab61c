// Package expect implements the expect function of Jest and Vitest, with its matchers.
//
// A realm has one [Expect], which creates JavaScript objects only on first use. The runner calls [Expect.BeginTest] and
// [Test.End] around each attempt of a test. All methods must be called inside the VM.
//
// The two runners have different matcher semantics and messages, so each has its own table: jestMatchers in
// jest_matchers.go, and vitestMatchers in vitest_matchers.go, which extends package chai. A matcher that only some Vitest
// versions have goes in versionedMatchers, and an asymmetric matcher in asymmetricKinds. Both dialects compare with
// package equality and format failures with package explain.
package expect

import (
	"time"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/builtins"
	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/internal/loop"
	"github.com/cloche/cloche/jestcompat/internal/dialect"
	"github.com/cloche/cloche/jestcompat/internal/expect/chai"
	"github.com/cloche/cloche/jestcompat/internal/expect/equality"
	"github.com/cloche/cloche/jestcompat/internal/expect/explain"
	"github.com/cloche/cloche/jestcompat/internal/jsvalue"
	"github.com/cloche/cloche/jestcompat/internal/snapshot"
)

// Options configure the expect of a realm.
type Options struct {
	Dialect dialect.Dialect
	// TestPath is the absolute path of the test file.
	TestPath string
	// Snapshots is the snapshot state of the test file, which all its realms share.
	Snapshots *snapshot.File
	// SnapshotFormat is the snapshotFormat setting, as decoded JSON.
	SnapshotFormat map[string]any
	// Color enables ANSI colors in messages and diffs.
	Color bool
	// Expand shows every unchanged line of a diff.
	Expand bool

	// RequireAssertions fails a test that makes no assertion.
	RequireAssertions bool
	// PollInterval and PollTimeout are the defaults of expect.poll. Zero selects Vitest's default.
	PollInterval, PollTimeout time.Duration
	// AdvanceTimers, if set, advances fake timers between two attempts of expect.poll. It must do nothing under real timers.
	AdvanceTimers func(time.Duration)
	// GetCurrentTest, if set, returns the running test among concurrent tests. If it returns nil, the most recently started
	// test is used.
	GetCurrentTest func() *Test
	// GetOriginTest, if set, returns the test that scheduled the running code, or nil. That test may have ended. Jest uses
	// its name for snapshots.
	GetOriginTest func() *Test
}

// Expect is the expect of one realm.
type Expect struct {
	explain.Formatter
	loop    *loop.Loop
	options Options

	function goja.Value
	// exports has the Vitest exports, the shared globals and the snapshot state that have been created.
	exports map[string]goja.Value
	// customMatchers holds the matchers of expect.extend, and serializers the snapshot serializer plugins.
	customMatchers map[string]*customMatcher
	serializers    []goja.Value
	// extraState holds the properties passed to expect.setState that are not stored in a [Test].
	extraState map[string]goja.Value

	// outsideTest is a placeholder for code that runs outside any test. latestTest is the most recently started test, or
	// outsideTest while none is running.
	latestTest, outsideTest *Test

	// snapshotsStopped is set by [Expect.StopSnapshots].
	snapshotsStopped bool
	// isDuplicateRun is set by [Expect.BeginOutsideTests].
	isDuplicateRun bool

	// jestMethods is used only in the Jest dialect, and chai only in the Vitest dialect.
	jestMethods jsvalue.MethodPool[*expectation]
	chai        *chai.Library
}

// New returns the expect of a realm.
func New(host *builtins.Host, options Options) *Expect {
	comparer := &equality.Comparer{Realm: &jsvalue.Realm{VM: host.VM, Dialect: options.Dialect}}
	e := &Expect{
		Formatter: explain.Formatter{Comparer: comparer, Color: options.Color, Expand: options.Expand},
		loop:      host.Loop, options: options,
	}
	e.outsideTest = e.newTest(TestInfo{ID: -1})
	e.latestTest = e.outsideTest
	if e.IsJest() {
		e.jestMethods = jsvalue.MethodPool[*expectation]{Realm: e.Realm, Run: (*expectation).callMatcher}
	} else {
		e.chai = chai.New(comparer, selectMatchers(comparer.Dialect)...)
		expectSlot.GetOrCreate(e.VM, func() *Expect { return e })
	}
	return e
}

// Function returns the expect function.
func (e *Expect) Function() goja.Value {
	if e.function == nil {
		e.function = e.newFunction(e.getCurrentTest)
	}
	return e.function
}

// VitestExports lists the exports of the vitest module that [Expect.GetExport] provides.
var VitestExports = []string{"assert", "assertType", "chai", "createExpect", "expectTypeOf", "should"}

// getOrCreateExport returns the entry of e.exports for name, which create returns on first use.
func (e *Expect) getOrCreateExport(name string, create func() goja.Value) goja.Value {
	if e.exports == nil {
		e.exports = map[string]goja.Value{}
	}
	if e.exports[name] == nil {
		e.exports[name] = create()
	}
	return e.exports[name]
}

// GetExport returns the export called name, which must be in [VitestExports]. It creates the value on first use.
func (e *Expect) GetExport(name string) goja.Value {
	return e.getOrCreateExport(name, func() goja.Value {
		switch name {
		case "assert":
			return e.chai.AssertInterface()
		case "chai":
			return e.chai.Module()
		case "expectTypeOf":
			return e.newExpectTypeOf()
		case "createExpect":
			return e.NewFunction(name, 1, func(goja.FunctionCall) goja.Value { return e.newFunction(e.getCurrentTest) })
		case "should":
			return e.NewFunction(name, 0, func(goja.FunctionCall) goja.Value { return e.Invoke(e.GetExport("chai"), name) })
		}
		// assertType is checked only statically, and does nothing at run time.
		return e.NewFunction(name, 1, func(goja.FunctionCall) goja.Value { return goja.Undefined() })
	})
}

// AddSerializer registers a snapshot serializer plugin. The most recently added plugin is tried first.
func (e *Expect) AddSerializer(plugin goja.Value) {
	e.serializers = append([]goja.Value{plugin}, e.serializers...)
}

// FormatErrorDiff returns the diff of the expected and actual properties of thrown, to be shown below its message. It
// returns "" if thrown does not request a diff, as with Jest's matchers, whose messages already contain one.
func (e *Expect) FormatErrorDiff(thrown goja.Value) string {
	show := ecma.Get(thrown, "showDiff")
	expected := ecma.Get(thrown, "expected")
	actual := ecma.Get(thrown, "actual")
	implied := e.IsVitest() && goja.IsUndefined(show) && !goja.IsUndefined(expected) && !goja.IsUndefined(actual)
	if !show.ToBoolean() && !implied {
		return ""
	}
	return ecma.WTF8ToUTF8(e.FormatDifference(expected, actual, e.NewDiffOptions("Expected", "Received")))
}
