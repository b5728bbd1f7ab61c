package expect

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/jestcompat/internal/expect/chai"
	"github.com/cloche/cloche/jestcompat/internal/jsvalue"
)

func (a vitestAssertion) requireMock(value goja.Value) {
	if !isMock(value) {
		a.ThrowError("TypeError", a.Inspect(value)+" is not a spy or a call to a spy!")
	}
}

// readEntries returns the history h of the subject. It throws if the subject is not a mock.
func (a vitestAssertion) readEntries(h mockHistory) []goja.Value {
	a.requireMock(a.Subject)
	return h.readEntries(a.Subject)
}

func (a vitestAssertion) getMockName() string { return a.Invoke(a.Subject, "getMockName").String() }

// newMockMessage returns the message `expected "<mock name>" to <predicate>`, with its negation.
func (a vitestAssertion) newMockMessage(predicate string) chai.FailureMessage {
	subject := `expected "` + a.getMockName() + `" to `
	return chai.FailureMessage{Positive: subject + predicate, Negated: subject + "not " + predicate}
}

func formatOrdinal(number int) string {
	suffix := "th"
	if last := number % 10; last >= 1 && last <= 3 && number%100/10 != 1 {
		suffix = []string{"st", "nd", "rd"}[last-1]
	}
	return strconv.Itoa(number) + suffix
}

// throwWithHistory throws failure with entries appended, each as a diff if failure.Expected is set.
func (a vitestAssertion) throwWithHistory(failure chai.FailureMessage, h mockHistory, entries []goja.Value) {
	const maxEntries = 100
	e := a.getExpect()
	message := a.RenderMessage(failure)
	options := e.NewDiffOptions("Expected", "Received")
	options.OmitAnnotations = true
	for i, entry := range entries[:min(len(entries), maxEntries)] {
		noun := "call"
		if h != calls {
			noun = "call return"
			entry = ecma.Get(entry, "value")
		}
		var text string
		if failure.Expected == nil {
			text = "    " + strings.ReplaceAll(e.Stringify(entry), "\n", "\n    ")
		} else {
			expected, actual := e.ReplaceAsymmetricMatches(failure.Expected, entry)
			text, _ = e.DiffValues(expected, actual, options)
		}
		if i == 0 {
			message += "\n\nReceived:\n"
		}
		message += "\n" + e.Bold("  "+formatOrdinal(i+1)+" "+a.getMockName()+" "+noun+":") + "\n\n" + text + "\n"
	}
	panic(a.NewAssertionError(fmt.Sprintf("%s\n\nNumber of calls: %d\n", message, len(calls.readEntries(a.Subject))), goja.Undefined()))
}

func (a vitestAssertion) toHaveBeenCalled(jsvalue.Arguments) {
	switch entries := a.readEntries(calls); {
	case a.IsSatisfied(len(entries) > 0):
	case len(entries) == 0:
		a.ThrowAssertionError(a.newMockMessage("be called at least once"))
	default:
		a.throwWithHistory(a.newMockMessage(fmt.Sprintf("be called at all, but actually been called %d times", len(entries))), calls, entries)
	}
}

func (a vitestAssertion) assertCalled(times goja.Value, phrase string) {
	if count := len(a.readEntries(calls)); !a.IsSatisfied(times.StrictEquals(a.ToValue(count))) {
		failure := a.newMockMessage("be called "+phrase).WithValues(times, a.ToValue(count))
		failure.Positive = fmt.Sprintf("%s, but got %d times", failure.Positive, count)
		failure.NoDiff = true
		a.ThrowAssertionError(failure)
	}
}

func (a vitestAssertion) toHaveBeenCalledOnce(jsvalue.Arguments) {
	a.assertCalled(a.ToValue(1), "once")
}

func (a vitestAssertion) toHaveBeenCalledTimes(args jsvalue.Arguments) {
	a.assertCalled(args.At(0), "#{exp} times")
}

func (a vitestAssertion) toHaveBeenCalledExactlyOnceWith(args jsvalue.Arguments) {
	if entries := a.readEntries(calls); !a.IsSatisfied(len(entries) == 1 && calls.matchesEntry(a.Comparer, entries[0], args)) {
		a.throwWithHistory(a.newMockMessage("be called once with arguments: #{exp}").WithValues(ecma.NewArray(a.Runtime, args), nil), calls, entries)
	}
}

// newVitestCountMatcher returns a matcher of the number of calls that returned or resolved. If exact, the number must
// equal the matcher's argument; otherwise it must be positive.
func newVitestCountMatcher(h mockHistory, exact bool) chai.Member {
	return newMatcherMember(func(a vitestAssertion, args jsvalue.Arguments) {
		count := h.countSuccesses(a.readEntries(h))
		if a.IsSatisfied(exact && args.At(0).StrictEquals(a.ToValue(count)) || !exact && count > 0) {
			return
		}
		predicate := "be successfully called"
		if h == resolutions {
			predicate = "be successfully resolved"
		}
		if exact {
			predicate += " " + ecma.ToText(args.At(0)) + " times"
		} else if !a.HasFlag(chai.Negate) {
			predicate += " at least once"
		}
		a.ThrowAssertionError(a.newMockMessage(predicate))
	})
}

// newVitestHistoryMatcher returns a matcher of a mock's arguments, return values or resolved values.
func newVitestHistoryMatcher(h mockHistory, s entrySelection) chai.Member {
	verb := map[mockHistory]string{calls: "have been called with", returns: "return", resolutions: "resolve"}[h]
	return newMatcherMember(func(a vitestAssertion, args jsvalue.Arguments) {
		entries := a.readEntries(h)
		found, expectedArgs, index := h.findMatch(a.Comparer, entries, s, args)
		if a.IsSatisfied(found) {
			return
		}
		expected := expectedArgs.At(0)
		actual := ecma.Get(jsvalue.Arguments(entries).At(index), "value")
		if h == calls {
			expected = ecma.NewArray(a.Runtime, expectedArgs)
			actual = jsvalue.Arguments(entries).At(index)
		}
		position := "last"
		switch {
		case s == anyEntry && h == calls:
			a.throwWithHistory(a.newMockMessage("be called with arguments: #{exp}").WithValues(expected, nil), h, entries)
		case s == anyEntry:
			failure := a.newMockMessage(verb+" with: #{exp}").WithValues(expected, nil)
			failure.Positive += " at least once"
			a.throwWithHistory(failure, h, entries)
		case s == nthEntry && h == calls:
			position = formatOrdinal(index + 1)
		case s == nthEntry:
			position = formatOrdinal(index+1) + " call"
		}
		subject := "expected " + position + ` "` + a.getMockName() + `" call to `
		failure := chai.FailureMessage{Positive: subject + verb + " #{exp}", Negated: subject + "not " + verb + " #{exp}"}.WithValues(expected, actual)
		if h == calls && index >= len(entries) {
			failure.Positive = fmt.Sprintf("%s, but called only %d times", failure.Positive, len(entries))
			failure.NoDiff = true
		}
		a.ThrowAssertionError(failure)
	})
}

// newVitestOrderMatcher returns a matcher of the order of two mocks' first calls. relation is "before" or "after".
func newVitestOrderMatcher(relation string) chai.Member {
	order := mockHistory{property: "invocationCallOrder"}
	return newMatcherMember(func(a vitestAssertion, args jsvalue.Arguments) {
		other := args.At(0)
		first := a.readEntries(order)
		a.requireMock(other)
		second := order.readEntries(other)
		if relation == "after" {
			first, second = second, first
		}
		pass := !a.OrDefault(args.At(1), true).ToBoolean()
		if len(first) > 0 {
			pass = len(second) > 0 && a.CompareWithOperator(first[0], "<", second[0])
		}
		if !a.IsSatisfied(pass) {
			a.ThrowAssertionError(a.newMockMessage("have been called " + relation + ` "` + a.Invoke(other, "getMockName").String() + `"`))
		}
	})
}

func (a vitestAssertion) toHaveBeenExhausted(jsvalue.Arguments) {
	if !ecma.HasMethod(a.Subject, "_getDiagnostics") {
		a.ThrowError("TypeError", a.Inspect(a.Subject)+" is not a `vi.when` instance")
	}
	diagnostics := a.Invoke(a.Subject, "_getDiagnostics")
	a.Assert(ecma.Get(diagnostics, "isExhausted").ToBoolean(), chai.FailureMessage{
		Positive: "expected all behaviors to have been exhausted, but some remain:\n\n" + ecma.Get(diagnostics, "pendingBehaviors").String(),
		Negated:  "expected at least one behavior to remain un-exhausted, but all were",
	})
}
