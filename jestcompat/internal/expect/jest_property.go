package expect

import (
	"strings"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/jestcompat/internal/dialect"
	"github.com/cloche/cloche/jestcompat/internal/expect/equality"
	"github.com/cloche/cloche/jestcompat/internal/jsvalue"
)

// splitPath splits a property path such as "a.b[0]". A leading, trailing or repeated dot denotes the empty name.
func splitPath(path string) (names []string) {
	for part := range strings.SplitSeq(path, ".") {
		if part == "" {
			names = append(names, "")
		}
		names = append(names, strings.FieldsFunc(part, func(r rune) bool { return r == '[' || r == ']' })...)
	}
	return names
}

func (c matcherCall) toHaveProperty() string {
	path := c.args.At(0)
	expected := c.args.At(1)
	hasValue := len(c.args) == 2
	hint := c.newHint()
	hint.Expected = "path"
	if hasValue {
		hint.SecondArgument = "value"
	}
	c.RequireReceived(!ecma.IsNullish(c.received), hint, mustNotBeNullish, c.received)
	c.RequireExpected(goja.IsString(path) || ecma.IsArray(path), hint, "path must be a string or array", path)
	steps := ecma.ListElements(path)
	if goja.IsString(path) {
		steps = nil
		for _, name := range splitPath(ecma.ToWTF8Text(path)) {
			steps = append(steps, c.NewString(name))
		}
	}
	c.RequireExpected(len(steps) > 0, hint, "path must not be an empty array", path)
	value, followed := c.resolvePath(steps)
	found := followed == len(steps)
	// Jest 27 treats a missing last property as undefined.
	if c.Has(dialect.MissingPropertyEqualsUndefined) && hasValue && goja.IsUndefined(expected) && followed == len(steps)-1 {
		value = expected
		found = true
	}
	if c.isSatisfied(found && (!hasValue || c.Equal(value, expected, equality.Iterables))) {
		return ""
	}
	message := c.FormatHint(hint) + "\n\nExpected path: "
	switch {
	case c.isNegated && hasValue:
		return message + c.FormatExpected(path) + "\n\nExpected value: not " + c.FormatExpected(expected) + c.formatIfDifferent("\nReceived value:     ", expected, value)
	case c.isNegated:
		return message + "not " + c.FormatExpected(path) + "\n\nReceived value: " + c.FormatReceived(value)
	case found:
		return message + c.FormatExpected(path) + "\n\n" + c.FormatDifference(expected, value, c.NewDiffOptions("Expected value", "Received value"))
	}
	var resolvedPath goja.Value = ecma.NewArray(c.Runtime, steps[:followed])
	if goja.IsString(path) && followed > 0 {
		resolvedPath = c.Invoke(resolvedPath, "join", c.ToValue("."))
	}
	message += c.FormatExpected(path) + "\nReceived path: " + c.FormatReceived(resolvedPath) + "\n\n"
	if hasValue {
		message += "Expected value: " + c.FormatExpected(expected) + "\n"
	}
	return message + "Received value: " + c.FormatReceived(value)
}

// resolvePath follows steps from the received value up to the first missing property. It returns the last value reached
// and the number of steps followed.
func (c matcherCall) resolvePath(steps []goja.Value) (value goja.Value, followed int) {
	value = c.received
	for i, step := range steps {
		key := jsvalue.ToKey(step)
		next := c.GetByKey(value, key)
		if last := i == len(steps)-1; ecma.IsNullish(next) && (!last || goja.IsUndefined(next) && (ecma.IsPrimitive(value) || !c.HasKey(value, key))) {
			return value, i
		}
		value = next
	}
	return value, len(steps)
}
