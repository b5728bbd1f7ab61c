package expect

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/internal/engine"
	"github.com/cloche/cloche/jestcompat/internal/dialect"
	"github.com/cloche/cloche/jestcompat/internal/expect/equality"
	"github.com/cloche/cloche/jestcompat/internal/expect/explain"
	"github.com/cloche/cloche/jestcompat/internal/jsvalue"
)

// expectation is the object that Jest's expect returns, or its not, resolves or rejects property. It implements [goja.DynamicObject].
type expectation struct {
	ecma.ReadOnlyObject
	expect    *Expect
	object    *goja.Object
	received  goja.Value
	isNegated bool
	// promise is "resolves", "rejects" or empty.
	promise string
}

func (e *Expect) expectInJest(call goja.FunctionCall) goja.Value {
	if len(call.Arguments) > 1 {
		e.ThrowError("Error", "Expect takes at most one argument.")
	}
	return expectation{expect: e, received: call.Argument(0)}.newObject()
}

func (x expectation) newObject() goja.Value {
	x.object = x.expect.NewDynamicObject(&x)
	return x.object
}

func (x *expectation) Get(name string) goja.Value {
	switch {
	case !x.Has(name):
		return nil
	case name == "not":
		return expectation{expect: x.expect, received: x.received, promise: x.promise, isNegated: true}.newObject()
	case name == "resolves", name == "rejects":
		return expectation{expect: x.expect, received: x.received, promise: name}.newObject()
	}
	return x.expect.jestMethods.BindMethod(name, x, x.object)
}

func (x *expectation) Has(name string) bool {
	switch name {
	case "not":
		return !x.isNegated
	case "resolves", "rejects":
		return !x.isNegated && x.promise == ""
	}
	return x.expect.findBuiltinMatcher(name) != nil || x.expect.customMatchers[name] != nil
}

func (x *expectation) Keys() []string {
	names := slices.Concat([]string{"not", "resolves", "rejects"},
		slices.Collect(maps.Keys(jestMatchers)), slices.Collect(maps.Keys(jest29Aliases)), slices.Collect(maps.Keys(x.expect.customMatchers)))
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool { return !x.Has(name) })
}

// jestMatcher returns the failure message, or "" if the assertion passes.
type jestMatcher func(c matcherCall) string

// jest29Aliases maps the matcher aliases that Jest 30 removed to their canonical names.
var jest29Aliases = map[string]string{
	"lastCalledWith": "toHaveBeenLastCalledWith", "lastReturnedWith": "toHaveLastReturnedWith",
	"nthCalledWith": "toHaveBeenNthCalledWith", "nthReturnedWith": "toHaveNthReturnedWith",
	"toBeCalled": "toHaveBeenCalled", "toBeCalledTimes": "toHaveBeenCalledTimes", "toBeCalledWith": "toHaveBeenCalledWith",
	"toReturn": "toHaveReturned", "toReturnTimes": "toHaveReturnedTimes", "toReturnWith": "toHaveReturnedWith",
	"toThrowError": "toThrow",
}

func (e *Expect) findBuiltinMatcher(name string) jestMatcher {
	if matcher, ok := jestMatchers[name]; ok || !e.Has(dialect.JestMatcherAliases) {
		return matcher
	}
	return jestMatchers[jest29Aliases[name]]
}

// matcherCall is one call of a Jest matcher.
type matcherCall struct {
	*Expect
	name, promise string
	isNegated     bool
	received      goja.Value
	args          jsvalue.Arguments
	// site is the call site of an inline snapshot matcher after resolves or rejects, and otherwise nil.
	site *engine.Position
}

func (x *expectation) callMatcher(name string, args jsvalue.Arguments) goja.Value {
	c := matcherCall{Expect: x.expect, name: name, promise: x.promise, isNegated: x.isNegated, received: x.received, args: args}
	if c.promise != "" {
		return c.runAfterSettlement()
	}
	return c.runMatcher()
}

// runAfterSettlement implements resolves and rejects. It returns a promise that settles after the matcher has run.
func (c matcherCall) runAfterSettlement() goja.Value {
	promise := c.received
	hint := c.newHint()
	hint.Expected = ""
	rule := "value must be a promise"
	if c.promise == "rejects" || c.Has(dialect.ResolvesCallsFunctions) {
		rule += " or a function returning a promise"
		if ecma.IsCallable(promise) {
			promise = c.Call(promise, nil)
		}
	}
	c.RequireReceived(ecma.IsThenable(promise), hint, rule, c.received)
	c.args = slices.Clone(c.args)
	c.site = new(c.captureInlineCallSite(c.name))
	return c.chainPromise(promise, c.CaptureCallStack(0, nil), func(result goja.Value, fulfilled bool) goja.Value {
		if fulfilled == (c.promise == "resolves") {
			c.received = result
			return c.runMatcher()
		}
		outcome := "rejected instead of resolved\nRejected"
		if fulfilled {
			outcome = "resolved instead of rejected\nResolved"
		}
		panic(c.newJestError(c.FormatHint(hint) + "\n\nReceived promise " + outcome + " to value: " + c.FormatReceived(result)))
	})
}

func (c matcherCall) runMatcher() goja.Value {
	t := c.getCurrentTest()
	if custom := c.customMatchers[c.name]; custom != nil {
		return c.runCustomMatcher(t, custom.function)
	}
	message := c.findBuiltinMatcher(c.name)(c)
	t.assertionCount++
	if message == "" {
		t.passedCount++
		return goja.Undefined()
	}
	result := c.NewRecord("actual", c.received, "expected", c.args.At(0), "name", c.name, "pass", c.isNegated)
	// A test continues after a snapshot mismatch, so that one run reports all of them.
	c.reportFailure(t, message, result, strings.HasSuffix(c.name, "Snapshot") && !t.info.Failing)
	return goja.Undefined()
}

// reportFailure throws a JestAssertionError. If isSoft, it records the error on t instead, and the test continues.
func (c matcherCall) reportFailure(t *Test, message string, result *goja.Object, isSoft bool) {
	err := c.newJestError(message)
	ecma.Define(result, "message", c.NewString(message))
	ecma.Define(err, "matcherResult", result)
	if !isSoft {
		panic(err)
	}
	t.recordFailure(err)
}

func (c matcherCall) runCustomMatcher(t *Test, function goja.Value) goja.Value {
	context := c.newMatcherContext(t, c.isNegated, c.promise, equality.Mode{Testers: c.Testers})
	isSoft := false
	c.DefineMethod(context, "dontThrow", 0, func(goja.FunctionCall) goja.Value {
		isSoft = true
		return goja.Undefined()
	})
	return cmp.Or(c.callCustomMatcher(function, context, c.received, c.args, func(result goja.Value) {
		pass := ecma.Get(result, "pass")
		message := ecma.Get(result, "message")
		if ecma.TypeOf(pass) != "boolean" || message.ToBoolean() && !goja.IsString(message) && !ecma.IsCallable(message) {
			c.ThrowError("Error", "Unexpected return from a matcher function.\nMatcher functions should return an object in the following format:\n"+
				"  {message?: string | function, pass: boolean}\n'"+c.Stringify(result)+"' was returned")
		}
		t.assertionCount++
		if c.isSatisfied(pass.ToBoolean()) {
			t.passedCount++
			return
		}
		if ecma.IsCallable(message) {
			message = c.Call(message, nil)
		}
		if !message.ToBoolean() {
			message = c.ToValue(c.Red("No message was specified for this matcher."))
		}
		c.reportFailure(t, message.String(), c.CopyProperties(c.NewObject(), result.(*goja.Object)), isSoft)
	}), goja.Undefined())
}

var jestErrorClass = engine.NewEmbeddedScript("cloche:expect", "(class JestAssertionError extends Error {})")

func (e *Expect) newJestError(message string) *goja.Object {
	return e.Construct(jestErrorClass.Load(e.VM), e.NewString(message))
}

// isSatisfied reports whether the assertion passes, where pass is the result without negation.
func (c matcherCall) isSatisfied(pass bool) bool { return pass != c.isNegated }

func (c matcherCall) newHint() explain.Hint {
	return explain.Hint{Matcher: c.name, Received: "received", Expected: "expected", IsNegated: c.isNegated, Promise: c.promise}
}

// formatHeading returns the matcher hint and the blank line that start a failure message. comment may be empty.
func (c matcherCall) formatHeading(comment string) string {
	hint := c.newHint()
	hint.Comment = comment
	return c.FormatHint(hint) + "\n\n"
}

// getNegationPrefixes returns the "not " that precedes the expected value, and the padding that aligns the received value
// with it. Both are empty unless the assertion is negated.
func (c matcherCall) getNegationPrefixes() (not, padding string) {
	if c.isNegated {
		return "not ", "    "
	}
	return "", ""
}
