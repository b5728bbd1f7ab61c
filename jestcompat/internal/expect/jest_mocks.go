package expect

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/jestcompat/internal/expect/equality"
	"github.com/cloche/cloche/jestcompat/internal/expect/explain"
	"github.com/cloche/cloche/jestcompat/internal/jsvalue"
)

// maxListedEntries is the maximum number of calls that a failure message lists.
const maxListedEntries = 3

// readEntries returns the history h of the received mock, or the calls of a Jasmine spy.
func (c matcherCall) readEntries(h mockHistory, hint explain.Hint) []goja.Value {
	if isMock(c.received) {
		return h.readEntries(c.received)
	}
	c.RequireReceived(h == calls, hint, "value must be a mock function", c.received)
	tracker := ecma.Get(c.received, "calls")
	c.RequireReceived(ecma.HasMethod(tracker, "all") && ecma.HasMethod(tracker, "count"), hint, "value must be a mock or spy function", c.received)
	entries := ecma.ListElements(c.Invoke(tracker, "all"))
	for i, entry := range entries {
		entries[i] = ecma.Get(entry, "args")
	}
	return entries
}

// formatMockHeading is formatHeading with the mock's name in place of "received".
func (c matcherCall) formatMockHeading(hint explain.Hint) string {
	hint.Received = "spy"
	if isMock(c.received) {
		hint.Received = c.Invoke(c.received, "getMockName").String()
	}
	return c.FormatHint(hint) + "\n\n"
}

func (c matcherCall) formatCount(count int) string { return c.Red(strconv.Itoa(count)) }

// newJestCountMatcher returns a matcher of the number of calls or returns. If exact, the number must equal the matcher's
// argument; otherwise it must be positive.
func newJestCountMatcher(h mockHistory, exact bool) jestMatcher {
	return func(c matcherCall) string {
		expected := c.args.At(0)
		hint := c.newHint()
		if exact {
			c.RequireExpected(ecma.IsCount(expected), hint, explain.MustBeCount, expected)
		} else {
			hint.Expected = ""
			c.RequireNoArgument(hint, expected)
		}
		entries := c.readEntries(h, hint)
		count := h.countSuccesses(entries)
		if c.isSatisfied(exact && count == int(expected.ToInteger()) || !exact && count > 0) {
			return ""
		}
		label := " number of calls: "
		if h == returns {
			label = " number of returns: "
		}
		message := c.formatMockHeading(hint) + "Expected" + label
		padding := ""
		switch {
		case exact && c.isNegated:
			message = message + "not " + c.FormatExpected(expected)
			padding = "    "
		case exact:
			message += c.FormatExpected(expected) + "\nReceived" + label + c.formatCount(count)
		case c.isNegated:
			message += c.Green("0") + "\nReceived" + label + c.formatCount(count) + "\n"
			for _, i := range findFirstIndices(entries, h.isSuccess) {
				message += "\n" + strconv.Itoa(i+1) + ": " + c.formatEntry(h, entries[i], nil)
			}
		default:
			message = message + ">= " + c.Green("1") + "\nReceived" + label + "   " + c.formatCount(count)
			padding = "   "
		}
		if count == len(entries) {
			return message
		}
		if c.isNegated {
			message += "\n"
		}
		return message + "\nReceived number of calls:   " + padding + c.formatCount(len(entries))
	}
}

func findFirstIndices(entries []goja.Value, predicate func(goja.Value) bool) (indices []int) {
	for i := 0; i < len(entries) && len(indices) < maxListedEntries; i++ {
		if predicate(entries[i]) {
			indices = append(indices, i)
		}
	}
	return indices
}

// newJestHistoryMatcher returns a matcher of a mock's arguments or return values.
func newJestHistoryMatcher(h mockHistory, s entrySelection) jestMatcher {
	return func(c matcherCall) string {
		hint := c.newHint()
		position := ""
		if h == calls {
			hint.Expected = "...expected"
		}
		if s == nthEntry {
			hint.SecondArgument = hint.Expected
			hint.Expected = "n"
			hint.ExpectedColor = explain.NoColor
		}
		entries := c.readEntries(h, hint)
		if n := c.args.At(0); s == nthEntry {
			if !ecma.IsCount(n) || !n.ToBoolean() {
				c.ThrowError("Error", c.FormatMatcherError(c.FormatHint(hint), "n must be a positive integer", explain.FormatWithType("n", n, c.Stringify(n))))
			}
			position = "n: " + n.String() + "\n"
		}
		found, expected, index := h.findMatch(c.Comparer, entries, s, c.args)
		if c.isSatisfied(found) {
			return ""
		}
		if h == returns {
			expected = jsvalue.Arguments{expected.At(0)}
		}
		message := c.formatMockHeading(hint) + position + c.formatHistory(h, entries, expected, index)
		if h == calls {
			return message + "\nNumber of calls: " + c.formatCount(len(entries))
		}
		message += "\nNumber of returns: " + c.formatCount(h.countSuccesses(entries))
		if h.countSuccesses(entries) != len(entries) {
			message += "\nNumber of calls:   " + c.formatCount(len(entries))
		}
		return message
	}
}

// selectEntries returns the indexes of the entries to list: the first few if index is negative, and otherwise index and
// its neighbors. Unless the assertion is negated, each neighbor is replaced by the nearest matching entry.
func (c matcherCall) selectEntries(h mockHistory, entries []goja.Value, expected jsvalue.Arguments, index int) (indices []int) {
	matches := func(entry goja.Value) bool { return h.matchesEntry(c.Comparer, entry, expected) }
	if index < 0 {
		return findFirstIndices(entries, func(entry goja.Value) bool { return !c.isNegated || matches(entry) })
	}
	addNeighbor := func(from, step int) {
		for i := from; i >= 0 && i < len(entries); i += step {
			if c.isNegated || matches(entries[i]) {
				from = i
				break
			}
		}
		if from >= 0 && from < len(entries) {
			indices = append(indices, from)
		}
	}
	addNeighbor(min(index, len(entries))-1, -1)
	if index < len(entries) {
		indices = append(indices, index)
		addNeighbor(index+1, 1)
	}
	return indices
}

func (c matcherCall) formatHistory(h mockHistory, entries []goja.Value, expected jsvalue.Arguments, index int) string {
	not, padding := c.getNegationPrefixes()
	expectedText := c.formatArguments(expected, func(_ int, value goja.Value) string { return c.FormatExpected(value) })
	message := "Expected: " + not + expectedText + "\n"
	indices := c.selectEntries(h, entries, expected, index)
	isDiffable := func(i int) bool {
		return h == calls && !c.isNegated && (index < 0 || i == index) && c.hasDiffableArgument(expected, ecma.ListElements(entries[i]))
	}
	switch isSingleEntry := len(entries) == 1 && index < 1; {
	case len(indices) == 0, isSingleEntry && c.isNegated && c.formatEntry(h, entries[0], expected) == expectedText:
		return message
	case isSingleEntry && isDiffable(0):
		return c.Green("- Expected") + "\n" + c.Red("+ Received") + "\n\n" + c.diffArguments(expected, ecma.ListElements(entries[0]), true) + "\n"
	case isSingleEntry:
		return message + "Received: " + padding + c.formatEntry(h, entries[0], expected) + "\n"
	}
	message += "Received\n"
	for _, i := range indices {
		marker := "  "
		if i == index {
			marker = "->"
		}
		message += fmt.Sprintf("%s%6d", marker, i+1)
		if isDiffable(i) {
			message += strings.ReplaceAll("\n"+c.diffArguments(expected, ecma.ListElements(entries[i]), false), "\n", "\n        ") + "\n"
		} else {
			message += ": " + padding + c.formatEntry(h, entries[i], expected) + "\n"
		}
	}
	return message
}

func (matcherCall) formatArguments(args []goja.Value, format func(int, goja.Value) string) string {
	texts := make([]string, len(args))
	for i, argument := range args {
		texts[i] = format(i, argument)
	}
	return cmp.Or(strings.Join(texts, ", "), "called with 0 arguments")
}

// formatEntry formats the arguments or the result of a call, and dims the values that equal expected.
func (c matcherCall) formatEntry(h mockHistory, entry goja.Value, expected jsvalue.Arguments) string {
	format := func(i int, value goja.Value) string {
		if i < len(expected) && c.Equal(expected[i], value, equality.Iterables) {
			return c.Dim(c.Stringify(value))
		}
		return c.FormatReceived(value)
	}
	switch {
	case h == calls:
		return c.formatArguments(ecma.ListElements(entry), format)
	case h.isSuccess(entry):
		return format(0, ecma.Get(entry, "value"))
	case ecma.Get(entry, "type").String() == "throw":
		return "function call threw an error"
	}
	return "function call has not returned yet"
}

func (c matcherCall) hasDiffableArgument(expected, received []goja.Value) bool {
	for i := range min(len(expected), len(received)) {
		if c.AreLineDiffable(expected[i], received[i]) && !equality.IsAsymmetric(expected[i]) {
			return true
		}
	}
	return false
}

// diffArguments formats a call with one argument per line. An expected argument that has no line diff is omitted unless
// includeExpected is set.
func (c matcherCall) diffArguments(expected, received []goja.Value, includeExpected bool) string {
	options := c.NewDiffOptions("Expected", "Received")
	options.OmitAnnotations = true
	var lines []string
	for i := range max(len(expected), len(received)) {
		both := i < len(expected) && i < len(received)
		if both && c.Equal(expected[i], received[i], equality.Iterables) {
			lines = append(lines, "  "+c.Dim(c.Stringify(received[i])))
			continue
		}
		if both && c.hasDiffableArgument(expected[i:i+1], received[i:i+1]) {
			if text, ok := c.DiffValues(expected[i], received[i], options); ok {
				lines = append(lines, text)
				continue
			}
		}
		if includeExpected && i < len(expected) {
			lines = append(lines, c.Green("- "+c.Stringify(expected[i])))
		}
		if both && !includeExpected {
			lines = append(lines, "  "+c.FormatReceived(received[i]))
		} else if i < len(received) {
			lines = append(lines, c.Red("+ "+c.Stringify(received[i])))
		}
	}
	return strings.Join(lines, ",\n") + ","
}
