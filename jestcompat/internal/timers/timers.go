// Package timers implements the fake timers of Jest and Vitest, and Vitest's waitFor and waitUntil.
//
// A realm has one [Timers], whose [Timers.Methods] are added to the jest or vi object. useFakeTimers creates an
// installation (install.go), which replaces global functions with fakes (functions.go) that schedule their callbacks on a
// fake clock (clock.go).
package timers

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/builtins"
	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/jestcompat/internal/dialect"
)

// Timers are the fake timers of one realm.
type Timers struct {
	// Defaults is the fakeTimers setting of the configuration, as decoded JSON. It is not modified.
	Defaults map[string]any
	// NewMock wraps implementation in a mock function, which Jest's legacy timers require.
	NewMock func(implementation goja.Value) goja.Value
	// NumericIDs makes the timer functions return numbers, as in a browser.
	NumericIDs bool

	host    *builtins.Host
	dialect dialect.Dialect
	// installed is nil while neither timers nor Date are fake.
	installed *installation
	// lastInstallation is the most recent installation. legacyInstallation is reused, because its pending timers survive
	// useRealTimers. Both may be nil.
	lastInstallation, legacyInstallation *installation
	lastID                               int64
}

// firstID is the ID of the first fake timer. It is larger than the ID of any real timer.
const firstID = 1e12

// New returns the timers of a realm, which are real until [Timers.UseFakeTimers] is called.
func New(host *builtins.Host, dialect dialect.Dialect) *Timers {
	return &Timers{host: host, dialect: dialect, lastID: firstID - 1}
}

// IsFake reports whether timers are fake.
func (t *Timers) IsFake() bool { return t.installed != nil && !t.installed.dateOnly }

// UseFakeTimers installs a new fake clock. options, which may be undefined, overrides Defaults.
func (t *Timers) UseFakeTimers(options goja.Value) {
	if goja.IsString(options) && t.dialect.Has(dialect.TimersImplementationArgument) {
		options = t.host.NewRecord("legacyFakeTimers", options.String() == "legacy")
	} else if goja.IsString(options) {
		panic(t.host.NewTypeError("`%s.useFakeTimers()` takes an object of options, not the string '%s'", t.objectName(), options))
	}
	// Legacy timers have a separate clock, whose mocks are reinstalled on every call.
	if t.IsFake() && t.dialect.Has(dialect.UseFakeTimersKeepsClock) && !t.installed.legacy && !ecma.Get(options, "legacyFakeTimers").ToBoolean() {
		return
	}
	getOption := func(name string) goja.Value {
		if value := ecma.Get(options, name); !ecma.IsNullish(value) {
			return value
		}
		return t.host.ToValue(t.Defaults[name])
	}
	start := t.readRealTime()
	if t.installed != nil && t.dialect.IsVitest() {
		start = t.installed.now()
	}
	if now := getOption("now"); !ecma.IsNullish(now) {
		start = t.toEpochMilliseconds(now)
	}
	t.useRealTimers()
	if t.dialect.IsJest() {
		t.useJestFakes(start, getOption)
	} else {
		t.useVitestFakes(start, getOption)
	}
	t.lastInstallation = t.installed
}

func (t *Timers) useJestFakes(start float64, getOption func(string) goja.Value) {
	loopLimit := cmp.Or(getOption("timerLimit").ToInteger(), 100_000)
	if getOption("legacyFakeTimers").ToBoolean() {
		if t.legacyInstallation == nil {
			t.legacyInstallation = t.newInstallation(start, loopLimit)
			t.legacyInstallation.legacy = true
		}
		t.installed = t.legacyInstallation
		t.installed.install(legacyAPIs)
		return
	}
	in := t.newInstallation(start, loopLimit)
	in.install(excludeNames(allAPIs, t.toNames(getOption("doNotFake"))...))
	if advance := getOption("advanceTimers"); goja.IsNumber(advance) && advance.ToBoolean() {
		in.followRealTime(advance.ToInteger())
	} else if advance.ToBoolean() {
		in.followRealTime(0)
	}
}

func (t *Timers) useVitestFakes(start float64, getOption func(string) goja.Value) {
	in := t.newInstallation(start, cmp.Or(getOption("loopLimit").ToInteger(), 10_000))
	apis := t.toNames(getOption("toFake"))
	switch {
	case len(apis) > 0:
	case t.dialect.Has(dialect.FakesOnlyTimersAndDate):
		apis = basicAPIs
	default:
		apis = excludeNames(allAPIs, append(t.toNames(getOption("toNotFake")), "nextTick", "queueMicrotask")...)
	}
	in.fakesNodeBuiltins = getOption("fakeNodeBuiltins").ToBoolean()
	in.install(apis)
	if getOption("shouldAdvanceTime").ToBoolean() {
		in.followRealTime(getOption("advanceTimeDelta").ToInteger())
	}
}

// IsLegacyByDefault reports whether the configuration selects Jest's legacy timers.
func (t *Timers) IsLegacyByDefault() bool { return t.Defaults["legacyFakeTimers"] == true }

// usesLegacy reports whether the methods of jest refer to the legacy timers, even while timers are real.
func (t *Timers) usesLegacy() bool {
	if t.lastInstallation == nil {
		return t.IsLegacyByDefault()
	}
	return t.lastInstallation.legacy
}

// Dispose stops the fake timers, like the teardown of Jest's environment, so that no callback runs afterwards.
func (t *Timers) Dispose() {
	if t.legacyInstallation != nil {
		t.legacyInstallation.disposed = true
	}
	if t.installed != t.legacyInstallation {
		t.useRealTimers()
	}
}

// useRealTimers uninstalls the fakes without running their pending timers.
func (t *Timers) useRealTimers() {
	if t.installed != nil {
		t.installed.uninstall()
		t.installed = nil
	}
}

// Advance advances the fake clock by duration. It does nothing while timers are real.
func (t *Timers) Advance(duration time.Duration) {
	if t.IsFake() {
		t.installed.newAdvanceStepper(float64(duration) / float64(time.Millisecond)).runToCompletion()
	}
}

func (t *Timers) objectName() string {
	if t.dialect.IsJest() {
		return "jest"
	}
	return "vi"
}

func (t *Timers) toNames(list goja.Value) []string {
	if ecma.IsNullish(list) {
		return nil
	}
	return ecma.ToTexts(t.host.CollectIterable(list))
}

func excludeNames(names []string, excluded ...string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return slices.Contains(excluded, name) })
}

func (t *Timers) readRealTime() float64 { return float64(t.host.Clock.Read().UnixMilli()) }

// toEpochMilliseconds converts date, in any form that the dialect accepts, to milliseconds since the Unix epoch.
func (t *Timers) toEpochMilliseconds(date goja.Value) float64 {
	switch instant := ecma.Get(date, "epochMilliseconds"); {
	case !date.ToBoolean():
		return 0
	case goja.IsNumber(date):
		return math.Floor(date.ToFloat())
	case goja.IsNumber(instant):
		return instant.ToFloat()
	case ecma.HasMethod(date, "getTime"):
		return t.host.Invoke(date, "getTime").ToFloat()
	case t.dialect.IsVitest():
		return t.newDate(date).ToFloat()
	default:
		panic(t.host.NewTypeError("now should be milliseconds since UNIX epoch"))
	}
}

func (t *Timers) newDate(date any) goja.Value {
	return t.host.Construct(t.host.Intrinsic("Date"), t.host.ToValue(date))
}
