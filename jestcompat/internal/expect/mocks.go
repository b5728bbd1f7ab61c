package expect

import (
	"slices"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/jestcompat/internal/expect/equality"
	"github.com/cloche/cloche/jestcompat/internal/jsvalue"
)

// mockHistory identifies one of the arrays in fn.mock. Matchers read it through JavaScript properties, so they also accept
// the mocks of other libraries.
type mockHistory struct {
	property string
	// successType is the type property of a successful entry. It is empty for calls, which have no type.
	successType string
}

var (
	calls       = mockHistory{property: "calls"}
	returns     = mockHistory{property: "results", successType: "return"}
	resolutions = mockHistory{property: "settledResults", successType: "fulfilled"}
)

// entrySelection determines which entries of a history a matcher examines.
type entrySelection int

const (
	anyEntry entrySelection = iota
	lastEntry
	// nthEntry is selected by the matcher's first argument, which is one-based.
	nthEntry
)

func isMock(value goja.Value) bool { return ecma.IsBool(ecma.Get(value, "_isMockFunction"), true) }

func (h mockHistory) readEntries(mock goja.Value) []goja.Value {
	return ecma.ListElements(ecma.Get(ecma.Get(mock, "mock"), h.property))
}

func (h mockHistory) isSuccess(entry goja.Value) bool {
	return h == calls || ecma.Get(entry, "type").String() == h.successType
}

// countSuccesses returns the number of entries that succeeded.
func (h mockHistory) countSuccesses(entries []goja.Value) (count int) {
	for _, entry := range entries {
		if h.isSuccess(entry) {
			count++
		}
	}
	return count
}

// matchesEntry reports whether entry has the expected arguments, or succeeded with the expected value.
func (h mockHistory) matchesEntry(c *equality.Comparer, entry goja.Value, expected jsvalue.Arguments) bool {
	rules := equality.Iterables
	if c.IsVitest() && h != calls {
		rules = getItemRules(c.Dialect)
	}
	equal := func(expectedValue, actualValue goja.Value) bool {
		// The operand order matters in Vitest, which compares the causes of errors only if the second has one.
		if c.IsVitest() {
			return c.Equal(actualValue, expectedValue, rules)
		}
		return c.Equal(expectedValue, actualValue, rules)
	}
	if h == calls {
		return slices.EqualFunc(expected, ecma.ListElements(entry), equal)
	}
	return h.isSuccess(entry) && equal(expected.At(0), ecma.Get(entry, "value"))
}

// findMatch reports whether one of the entries that s selects matches. It also returns the expected values among args, and
// the index of the selected entry, which is -1 for anyEntry.
func (h mockHistory) findMatch(c *equality.Comparer, entries []goja.Value, s entrySelection, args jsvalue.Arguments) (found bool, expected jsvalue.Arguments, index int) {
	expected = args
	index = -1
	switch s {
	case anyEntry:
		return slices.ContainsFunc(entries, func(entry goja.Value) bool { return h.matchesEntry(c, entry, args) }), args, -1
	case lastEntry:
		index = len(entries) - 1
	case nthEntry:
		expected = args.From(1)
		index = int(args.At(0).ToInteger()) - 1
		if args.At(0).ToFloat() != float64(index+1) {
			// No entry has a fractional index.
			return false, expected, index
		}
	}
	return index >= 0 && index < len(entries) && h.matchesEntry(c, entries[index], expected), expected, index
}
