package expect

import (
	"strings"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/jestcompat/internal/dialect"
	"github.com/cloche/cloche/jestcompat/internal/expect/equality"
	"github.com/cloche/cloche/jestcompat/internal/expect/explain"
	"github.com/cloche/cloche/jestcompat/internal/pretty"
)

const didNotThrow = "Received function did not throw"

// catchThrown calls the received function and returns the thrown value, or nil. After resolves or rejects, a received
// error counts as thrown.
func (c matcherCall) catchThrown(hint explain.Hint) goja.Value {
	switch {
	case c.promise != "" && (c.IsError(c.received) || ecma.ClassTag(c.received) == "DOMException"):
		return c.received
	case ecma.IsCallable(c.received):
		if thrown := c.Catch(func() { c.Call(c.received, nil) }); thrown != nil {
			return thrown
		}
	default:
		c.RequireReceived(c.promise != "", hint, "value must be a function", c.received)
	}
	return nil
}

// getMessage returns the message property of thrown if it is a string, and otherwise thrown converted to a string.
func (c matcherCall) getMessage(thrown goja.Value) goja.Value {
	if message := ecma.Get(thrown, "message"); goja.IsString(message) {
		return message
	}
	return c.NewString(ecma.ToWTF8Text(thrown))
}

func (c matcherCall) toThrow() string {
	expected := c.args.At(0)
	hint := c.newHint()
	if goja.IsUndefined(expected) {
		hint.Expected = ""
	}
	thrown := c.catchThrown(hint)
	not, padding := c.getNegationPrefixes()
	// Each case sets pass, and a function that formats the expected and thrown values on failure.
	var pass bool
	var describe func() string
	describeAs := func(label string) func() string {
		return func() string {
			return label + ": " + not + c.FormatExpected(expected) + "\n" + c.formatThrown(thrown, "Received", len(label)+len(padding), false)
		}
	}
	switch {
	case goja.IsUndefined(expected):
		pass = thrown != nil
		describe = func() string { return strings.TrimPrefix(c.formatThrown(thrown, "Error", 0, true), "\n") }
	case ecma.IsCallable(expected):
		pass = thrown != nil && c.IsInstanceOf(thrown, expected)
		describe = func() string {
			return c.formatConstructors(expected, thrown) + "\n" + strings.TrimPrefix(c.formatThrown(thrown, "Received", 0, false), "\n")
		}
	case goja.IsString(expected):
		pass = thrown != nil && c.IncludesSubstring(c.getMessage(thrown), expected)
		describe = describeAs("Expected substring")
	case ecma.HasMethod(expected, "test"):
		pass = thrown != nil && c.Invoke(expected, "test", c.getMessage(thrown)).ToBoolean()
		describe = describeAs("Expected pattern")
	case equality.IsAsymmetric(expected):
		pass = thrown != nil && c.MatchAsymmetric(expected, thrown, equality.Mode{})
		describe = func() string {
			return "Expected asymmetric matcher: " + not + c.FormatExpected(expected) + "\n\n" + strings.TrimPrefix(c.formatThrown(thrown, "Received", 0, true), "\n")
		}
	default:
		c.RequireExpected(!ecma.IsPrimitive(expected), hint, "value must be a string or regular expression or class or error", expected)
		pass = thrown != nil && c.matchesError(thrown, expected)
		describe = func() string { return c.formatErrorMismatch(thrown, expected) }
	}
	if c.isSatisfied(pass) {
		return ""
	}
	return c.FormatHint(hint) + "\n\n" + describe()
}

// formatThrown formats thrown, which may be nil, with labels padded to at least width.
func (c matcherCall) formatThrown(thrown goja.Value, labelPrefix string, width int, includeName bool) string {
	formatLine := func(label string, value goja.Value) string {
		return explain.NewLabelPadder(label, strings.Repeat(" ", width))(label) + c.FormatReceived(value) + "\n"
	}
	message := ecma.Get(thrown, "message")
	switch {
	case thrown == nil:
		return "\n" + didNotThrow
	case !goja.IsString(message) && includeName:
		return formatLine("Thrown value", thrown)
	case !goja.IsString(message):
		return formatLine("Received value", thrown)
	}
	width = max(width, len(labelPrefix+" message"))
	text := formatLine(labelPrefix+" message", message) + c.formatOrigin(thrown)
	if includeName && c.IsError(thrown) {
		return formatLine(labelPrefix+" name", ecma.Get(thrown, "name")) + text
	}
	return text
}

// formatOrigin returns the position at which thrown was created. It is not formatted as a stack frame, because it would be
// mistaken for the assertion's own stack.
func (c matcherCall) formatOrigin(thrown goja.Value) string {
	if frames := c.Stacks.ParseFrames(thrown); len(frames) > 0 {
		return "\n" + c.Dim("Thrown at "+frames[0].String())
	}
	return ""
}

// matchesError reports whether thrown has the message and cause of expected and, since Jest 30, its class.
func (c matcherCall) matchesError(thrown, expected goja.Value) bool {
	if !c.getMessage(thrown).StrictEquals(ecma.Get(expected, "message")) || !c.summarizeError(thrown).StrictEquals(c.summarizeError(expected)) {
		return false
	}
	return !c.Has(dialect.ThrowComparesClass) || !c.IsError(thrown) || !c.IsError(expected) || ecma.ConstructorName(expected) == "Error" ||
		c.IsInstanceOf(thrown, ecma.Get(expected, "constructor"))
}

// summarizeError returns the message of err, or a serialization that includes its causes if the dialect compares them.
func (c matcherCall) summarizeError(err goja.Value) goja.Value {
	cause := ecma.Get(err, "cause")
	if !cause.ToBoolean() || !c.Has(dialect.ThrowComparesCause) || !c.Has(dialect.ThrowComparesAnyCause) && !c.IsError(cause) {
		return ecma.Get(err, "message")
	}
	options := pretty.DefaultOptions().Minified()
	options.SpacingInner = ""
	return c.NewString(pretty.Format(c.Realm, c.copyComparedProperties(err, map[goja.Value]bool{}), options))
}

// copyComparedProperties copies the properties of err and its causes that toThrow compares: the messages and, since Jest
// 30, all own properties.
func (c matcherCall) copyComparedProperties(err goja.Value, seen map[goja.Value]bool) goja.Value {
	object := ecma.AsObject(err)
	if object == nil {
		return err
	}
	copied := c.NewObject()
	if seen[object] {
		return copied
	}
	seen[object] = true
	c.CheckDepth(len(seen))
	for _, name := range object.GetOwnPropertyNames() {
		switch {
		case name == "cause" && (c.Has(dialect.ThrowComparesAnyCause) || c.IsError(object.Get(name))):
			ecma.Define(copied, name, c.copyComparedProperties(ecma.Get(object, name), seen))
		case name == "message", c.Has(dialect.ThrowComparesAnyCause) && name != "stack" && name != "fileName" && name != "lineNumber":
			ecma.Define(copied, name, ecma.Get(object, name))
		}
	}
	return copied
}

func (c matcherCall) formatErrorMismatch(thrown, expected goja.Value) string {
	getLabel := func(side string, err goja.Value) string {
		if goja.IsUndefined(ecma.Get(err, "cause")) {
			return side + " message"
		}
		return side + " message and cause"
	}
	not, _ := c.getNegationPrefixes()
	heading := getLabel("Expected", expected) + ": " + not + c.FormatExpected(c.summarizeError(expected)) + "\n"
	switch {
	case !goja.IsString(ecma.Get(thrown, "message")):
		return heading + c.formatThrown(thrown, "Received", len("Expected message"), false)
	case c.isNegated:
		return heading + c.formatOrigin(thrown)
	case c.summarizeError(expected).StrictEquals(c.summarizeError(thrown)):
		return c.formatConstructors(ecma.Get(expected, "constructor"), thrown) + c.formatOrigin(thrown)
	}
	return c.FormatDifference(c.summarizeError(expected), c.summarizeError(thrown), c.NewDiffOptions(getLabel("Expected", expected), getLabel("Received", thrown))) + "\n" + c.formatOrigin(thrown)
}
