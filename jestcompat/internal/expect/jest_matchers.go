package expect

import (
	"slices"
	"strings"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/jestcompat/internal/dialect"
	"github.com/cloche/cloche/jestcompat/internal/expect/equality"
	"github.com/cloche/cloche/jestcompat/internal/expect/explain"
	"github.com/cloche/cloche/jestcompat/internal/jsvalue"
)

// jestMatchers holds Jest's built-in matchers, by name.
var jestMatchers = map[string]jestMatcher{
	"toBe":           matcherCall.toBe,
	"toEqual":        func(c matcherCall) string { return c.matchEqual(equality.Iterables) },
	"toStrictEqual":  func(c matcherCall) string { return c.matchEqual(equality.Strict) },
	"toMatchObject":  matcherCall.toMatchObject,
	"toBeCloseTo":    matcherCall.toBeCloseTo,
	"toBeInstanceOf": matcherCall.toBeInstanceOf,
	"toContain":      matcherCall.toContain,
	"toContainEqual": matcherCall.toContainEqual,
	"toHaveLength":   matcherCall.toHaveLength,
	"toHaveProperty": matcherCall.toHaveProperty,
	"toMatch":        matcherCall.toMatch,
	"toThrow":        matcherCall.toThrow,

	"toBeDefined":   newJestPredicateMatcher(isDefined),
	"toBeFalsy":     newJestPredicateMatcher(isFalsy),
	"toBeNaN":       newJestPredicateMatcher(goja.IsNaN),
	"toBeNull":      newJestPredicateMatcher(goja.IsNull),
	"toBeTruthy":    newJestPredicateMatcher(goja.Value.ToBoolean),
	"toBeUndefined": newJestPredicateMatcher(goja.IsUndefined),

	"toBeGreaterThan":        newJestRelationalMatcher(">"),
	"toBeGreaterThanOrEqual": newJestRelationalMatcher(">="),
	"toBeLessThan":           newJestRelationalMatcher("<"),
	"toBeLessThanOrEqual":    newJestRelationalMatcher("<="),

	"toHaveBeenCalled":         newJestCountMatcher(calls, false),
	"toHaveBeenCalledTimes":    newJestCountMatcher(calls, true),
	"toHaveBeenCalledWith":     newJestHistoryMatcher(calls, anyEntry),
	"toHaveBeenLastCalledWith": newJestHistoryMatcher(calls, lastEntry),
	"toHaveBeenNthCalledWith":  newJestHistoryMatcher(calls, nthEntry),
	"toHaveReturned":           newJestCountMatcher(returns, false),
	"toHaveReturnedTimes":      newJestCountMatcher(returns, true),
	"toHaveReturnedWith":       newJestHistoryMatcher(returns, anyEntry),
	"toHaveLastReturnedWith":   newJestHistoryMatcher(returns, lastEntry),
	"toHaveNthReturnedWith":    newJestHistoryMatcher(returns, nthEntry),

	"toMatchSnapshot":                    newJestSnapshotMatcher(false, false),
	"toMatchInlineSnapshot":              newJestSnapshotMatcher(true, false),
	"toThrowErrorMatchingSnapshot":       newJestSnapshotMatcher(false, true),
	"toThrowErrorMatchingInlineSnapshot": newJestSnapshotMatcher(true, true),
}

func isDefined(value goja.Value) bool { return !goja.IsUndefined(value) }
func isFalsy(value goja.Value) bool   { return !value.ToBoolean() }

func newJestPredicateMatcher(test func(goja.Value) bool) jestMatcher {
	return func(c matcherCall) string {
		hint := c.newHint()
		hint.Expected = ""
		c.RequireNoArgument(hint, c.args.At(0))
		if c.isSatisfied(test(c.received)) {
			return ""
		}
		return c.FormatHint(hint) + "\n\nReceived: " + c.FormatReceived(c.received)
	}
}

func newJestRelationalMatcher(operator string) jestMatcher {
	return func(c matcherCall) string {
		expected := c.args.At(0)
		c.RequireReceived(ecma.IsNumeric(c.received), c.newHint(), explain.MustBeNumeric, c.received)
		c.RequireExpected(ecma.IsNumeric(expected), c.newHint(), explain.MustBeNumeric, expected)
		if c.isSatisfied(c.CompareWithOperator(c.received, operator, expected)) {
			return ""
		}
		not, padding := c.getNegationPrefixes()
		return c.formatHeading("") + "Expected: " + not + operator + " " + c.FormatExpected(expected) +
			"\nReceived: " + padding + strings.Repeat(" ", len(operator)+1) + c.FormatReceived(c.received)
	}
}

func (c matcherCall) formatMismatch(expected, received goja.Value) string {
	return c.FormatDifference(expected, received, c.NewDiffOptions("Expected", "Received"))
}

// findDeepEqualityMatcher returns the name of the strictest deep equality matcher under which a equals b, or "".
func findDeepEqualityMatcher(c *equality.Comparer, a, b goja.Value) string {
	switch {
	case c.Equal(a, b, equality.Strict):
		return "toStrictEqual"
	case c.Equal(a, b, equality.Iterables):
		return "toEqual"
	}
	return ""
}

func (c matcherCall) toBe() string {
	expected := c.args.At(0)
	if c.isSatisfied(c.received.SameAs(expected)) {
		return ""
	}
	message := c.formatHeading("Object.is equality")
	if c.isNegated {
		return message + "Expected: not " + c.FormatExpected(expected)
	}
	if kind := jsvalue.GetTypeName(expected); kind != "map" && kind != "set" {
		if alternative := findDeepEqualityMatcher(c.Comparer, c.received, expected); alternative != "" {
			message += c.Dim(`If it should pass with deep equality, replace "toBe" with "`+alternative+`"`) + "\n\n"
		}
	}
	return message + c.formatMismatch(expected, c.received)
}

// formatIfDifferent returns label followed by received, or "" if received and expected print identically.
func (c matcherCall) formatIfDifferent(label string, expected, received goja.Value) string {
	if c.Stringify(expected) == c.Stringify(received) {
		return ""
	}
	return label + c.FormatReceived(received)
}

func (c matcherCall) matchEqual(rules equality.Rule) string {
	expected := c.args.At(0)
	switch {
	case c.isSatisfied(c.Equal(c.received, expected, rules)):
		return ""
	case c.isNegated:
		return c.formatHeading("deep equality") + "Expected: not " + c.FormatExpected(expected) + "\n" + c.formatIfDifferent("Received:     ", expected, c.received)
	}
	return c.formatHeading("deep equality") + c.formatMismatch(expected, c.received)
}

func (c matcherCall) toMatchObject() string {
	const rule = "value must be a non-null object"
	expected := c.args.At(0)
	c.RequireReceived(ecma.AsObject(c.received) != nil, c.newHint(), rule, c.received)
	c.RequireExpected(ecma.AsObject(expected) != nil, c.newHint(), rule, expected)
	switch {
	case c.isSatisfied(c.Equal(c.received, expected, equality.Iterables|equality.Subset)):
		return ""
	case c.isNegated:
		return c.formatHeading("") + "Expected: not " + c.FormatExpected(expected) + c.formatIfDifferent("\nReceived:     ", expected, c.received)
	}
	trimmed, _ := c.TrimToSubset(c.received, expected)
	return c.formatHeading("") + c.formatMismatch(expected, trimmed)
}

func (c matcherCall) toBeCloseTo() string {
	expected := c.args.At(0)
	precision := c.OrDefault(c.args.At(1), defaultPrecision)
	hint := c.newHint()
	if len(c.args) == 2 {
		hint.SecondArgument = "precision"
		hint.SecondArgumentColor = explain.NoColor
	}
	c.RequireExpected(goja.IsNumber(expected), hint, "value must be a number", expected)
	c.RequireReceived(goja.IsNumber(c.received), hint, "value must be a number", c.received)
	difference, tolerance := measureDistance(c.received, expected, precision)
	if c.isSatisfied(difference < tolerance) {
		return ""
	}
	not, padding := c.getNegationPrefixes()
	message := c.FormatHint(hint) + "\n\nExpected: " + not + c.FormatExpected(expected) + "\n"
	if difference == 0 {
		return message
	}
	differenceText := c.Stringify(c.ToValue(difference))
	limit := c.ToValue(tolerance)
	if digits := precision.ToInteger(); strings.Contains(differenceText, "e") {
		limit = c.Invoke(limit, "toExponential", c.ToValue(0))
	} else if digits >= 0 && digits < 20 {
		limit = c.Invoke(limit, "toFixed", c.ToValue(digits+1))
	}
	return message + "Received: " + padding + c.FormatReceived(c.received) + "\n\nExpected precision:    " + padding + c.Stringify(precision) +
		"\nExpected difference: " + not + "< " + c.Green(limit.String()) + "\nReceived difference:   " + padding + c.Red(differenceText)
}

func (c matcherCall) toBeInstanceOf() string {
	class := c.args.At(0)
	c.RequireExpected(ecma.IsCallable(class), c.newHint(), "value must be a function", class)
	if c.isSatisfied(c.IsInstanceOf(c.received, class)) {
		return ""
	}
	message := c.formatHeading("") + c.formatConstructors(class, c.received)
	switch {
	case c.isNegated:
	case ecma.IsPrimitive(c.received) || c.received.(*goja.Object).Prototype() == nil:
		message += "\nReceived value has no prototype\nReceived value: " + c.FormatReceived(c.received)
	case !ecma.HasMethod(c.received, "constructor"):
		message += "\nReceived value: " + c.FormatReceived(c.received)
	}
	return message
}

// formatConstructors returns the lines that name the expected class and the constructor of value.
func (c matcherCall) formatConstructors(class, value goja.Value) string {
	formatLine := func(label, prefix string, function goja.Value, colorize explain.Colorizer) string {
		switch name := ecma.Get(function, "name"); {
		case !goja.IsString(name):
			return label + " name is not a string"
		case !name.ToBoolean():
			return label + " name is an empty string"
		default:
			return label + ": " + prefix + colorize(name.String())
		}
	}
	not, padding := c.getNegationPrefixes()
	lines := formatLine("Expected constructor", not, class, c.Green) + "\n"
	actual := ecma.Get(value, "constructor")
	if !ecma.IsCallable(actual) || c.isNegated && actual == class {
		return lines
	}
	lines += formatLine("Received constructor", padding, actual, c.Red)
	if name := ecma.Get(class, "name"); c.isNegated && name.ToBoolean() {
		if actual.(*goja.Object).Prototype() != class {
			lines += " extends …"
		}
		lines += " extends " + c.Green(name.String())
	}
	return lines + "\n"
}

// formatPair returns two aligned lines: the expected value, and the already formatted received value.
func (c matcherCall) formatPair(expectedLabel string, expected goja.Value, receivedLabel, received string) string {
	label := explain.NewLabelPadder(expectedLabel, receivedLabel)
	not, padding := c.getNegationPrefixes()
	return label(expectedLabel) + not + c.FormatExpected(expected) + "\n" + label(receivedLabel) + padding + received
}

const mustNotBeNullish = "value must not be null nor undefined"

func (c matcherCall) toContain() string {
	expected := c.args.At(0)
	hint := c.newHint()
	hint.Comment = "indexOf"
	c.RequireReceived(!ecma.IsNullish(c.received), hint, mustNotBeNullish, c.received)
	if goja.IsString(c.received) {
		if !goja.IsString(expected) {
			hint.Received = c.received.String()
			hint.Expected = ecma.ToText(expected)
			c.ThrowError("TypeError", c.FormatMatcherError(c.FormatHint(hint), c.Green("expected")+" value must be a string if "+c.Red("received")+" value is a string",
				explain.FormatWithType("Expected", expected, c.FormatExpected(expected))+"\n"+explain.FormatWithType("Received", c.received, c.FormatReceived(c.received))))
		}
		if c.isSatisfied(c.IncludesSubstring(c.received, expected)) {
			return ""
		}
		return c.formatHeading("indexOf") + c.formatPair("Expected substring", expected, "Received string", c.FormatReceived(c.received))
	}
	items := c.listItems()
	if c.isSatisfied(slices.ContainsFunc(items, expected.StrictEquals)) {
		return ""
	}
	message := c.formatHeading("indexOf") + c.formatPair("Expected value", expected, "Received "+jsvalue.GetTypeName(c.received), c.FormatReceived(c.received))
	if !c.isNegated && containsEqual(c.Comparer, items, expected, equality.Iterables) {
		message += "\n\n" + c.Dim(explain.SuggestContainEqual)
	}
	return message
}

// listItems returns the elements of the received collection, which must be iterable since Jest 30.
func (c matcherCall) listItems() []goja.Value {
	if c.Has(dialect.ContainRequiresIterable) {
		c.RequireReceived(goja.IsString(c.received) || ecma.IsIterable(c.received), c.newHint(), "value must be iterable", c.received)
	}
	return c.ArrayFrom(c.received)
}

func containsEqual(c *equality.Comparer, items []goja.Value, expected goja.Value, rules equality.Rule) bool {
	return slices.ContainsFunc(items, func(item goja.Value) bool { return c.Equal(item, expected, rules) })
}

func (c matcherCall) toContainEqual() string {
	expected := c.args.At(0)
	hint := c.newHint()
	hint.Comment = "deep equality"
	c.RequireReceived(!ecma.IsNullish(c.received), hint, mustNotBeNullish, c.received)
	if c.isSatisfied(containsEqual(c.Comparer, c.listItems(), expected, equality.Iterables)) {
		return ""
	}
	return c.formatHeading(hint.Comment) + c.formatPair("Expected value", expected, "Received "+jsvalue.GetTypeName(c.received), c.FormatReceived(c.received))
}

func (c matcherCall) toHaveLength() string {
	expected := c.args.At(0)
	length := goja.Undefined()
	if !ecma.IsNullish(c.received) {
		length = c.GetByName(c.received, "length")
	}
	c.RequireReceived(goja.IsNumber(length), c.newHint(), "value must have a length property whose value must be a number", c.received)
	c.RequireExpected(ecma.IsCount(expected), c.newHint(), explain.MustBeCount, expected)
	if c.isSatisfied(length.StrictEquals(expected)) {
		return ""
	}
	subject := "Received " + jsvalue.GetTypeName(c.received)
	if c.isNegated {
		return c.formatHeading("") + c.formatPair("Expected length", expected, subject, c.FormatReceived(c.received))
	}
	label := explain.NewLabelPadder("Expected length", subject)
	return c.formatHeading("") + label("Expected length") + c.FormatExpected(expected) + "\n" + label("Received length") + c.FormatReceived(length) +
		"\n" + label(subject) + c.FormatReceived(c.received)
}

func (c matcherCall) toMatch() string {
	expected := c.args.At(0)
	c.RequireReceived(goja.IsString(c.received), c.newHint(), "value must be a string", c.received)
	c.RequireExpected(goja.IsString(expected) || ecma.HasMethod(expected, "test"), c.newHint(), "value must be a string or regular expression", expected)
	var pass bool
	label := "Expected substring"
	if goja.IsString(expected) {
		pass = c.IncludesSubstring(c.received, expected)
	} else {
		pass = c.Invoke(c.Construct(c.Intrinsic("RegExp"), expected), "test", c.received).ToBoolean()
		label = "Expected pattern"
	}
	if c.isSatisfied(pass) {
		return ""
	}
	return c.formatHeading("") + c.formatPair(label, expected, "Received string", c.FormatReceived(c.received))
}
