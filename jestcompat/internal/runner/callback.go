package runner

import (
	"cmp"
	"math"
	"time"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/jestcompat/internal/dialect"
)

// callback is a function that a test file has passed to the runner: the body of a test or suite, a hook or a fixture.
type callback struct {
	fn goja.Value
	// parameterCount is fn.length.
	parameterCount int
	// rowArguments are the leading arguments, from the row of a table.
	rowArguments []goja.Value
	// omitsContext passes no test context after rowArguments, as Vitest's each does.
	omitsContext bool
	// timeout is zero if the default applies.
	timeout time.Duration
	// callSite is an Error that was created where the function was declared.
	callSite *goja.Object
	// fixtures are those of the extended test function that declared it, or nil.
	fixtures *fixtureSet
}

// parseHook reads the arguments of the hook function name.
func (c *realmContext) parseHook(name string, call goja.FunctionCall) *callback {
	fn := call.Argument(0)
	if !ecma.IsCallable(fn) {
		panic(c.host.NewTypeError("Invalid first argument of %s. It must be a callback function.", name))
	}
	timeout := applyDefaultTimeout(c.dialect, parseTimeout(c.dialect, call.Argument(1)), c.settings.HookTimeout)
	return &callback{fn: fn, parameterCount: countParameters(fn), callSite: c.captureCallSite(), timeout: timeout}
}

func countParameters(fn goja.Value) int { return int(ecma.Get(fn, "length").ToInteger()) }

// parseTimeout converts a timeout in milliseconds. It returns zero if the default applies.
// The number 0 means the default in Jest, and no timeout in Vitest.
func parseTimeout(d dialect.Dialect, value goja.Value) time.Duration {
	if !goja.IsNumber(value) && (d.IsVitest() || !value.ToBoolean()) {
		return 0
	}
	milliseconds := value.ToFloat()
	switch {
	case math.IsNaN(milliseconds) && value.ToBoolean():
		// Jest passes any value, such as an options object, to setTimeout.
		return time.Millisecond
	case milliseconds > 0 && milliseconds < float64(noTimeout.Milliseconds()):
		return time.Duration(milliseconds * float64(time.Millisecond))
	case milliseconds > 0 || d.IsVitest():
		return noTimeout
	}
	return 0
}

// applyDefaultTimeout replaces a zero timeout by defaultTimeout in Vitest, which does so at declaration.
// In Jest it returns timeout, since the default is read when the tests start.
func applyDefaultTimeout(d dialect.Dialect, timeout, defaultTimeout time.Duration) time.Duration {
	if d.IsJest() {
		return timeout
	}
	return cmp.Or(timeout, defaultTimeout, noTimeout)
}
