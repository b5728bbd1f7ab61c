package expect

import (
	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/jestcompat/internal/dialect"
	"github.com/cloche/cloche/jestcompat/internal/expect/chai"
	"github.com/cloche/cloche/jestcompat/internal/expect/equality"
	"github.com/cloche/cloche/jestcompat/internal/jsvalue"
)

// catchThrown returns the value that the subject throws or was rejected with, or nil.
func (a vitestAssertion) catchThrown() goja.Value {
	switch promise := getModifiers(a.Assertion).promise; {
	case promise == "rejects":
		return a.Subject
	case ecma.IsCallable(a.Subject):
		if thrown := a.Catch(func() { a.Call(a.Subject, nil) }); thrown != nil {
			return thrown
		}
	case promise == "":
		a.Fail("expected " + a.InspectOrSummarize(a.Subject) + " to be a function")
	case !a.HasFlag(chai.Negate):
		a.Fail("expected promise to throw an error, but it didn't")
	}
	return nil
}

func (a vitestAssertion) assertThrows(args jsvalue.Arguments) {
	a.AssertThrown(a.catchThrown(), args)
}

func (a vitestAssertion) toThrow(args jsvalue.Arguments) {
	expected := args.At(0)
	if goja.IsString(expected) && !expected.ToBoolean() && a.Has(dialect.ThrowMatchesEmptyMessage) {
		expected = a.Construct(a.Intrinsic("RegExp"), a.ToValue("^$"))
	}
	thrown := a.catchThrown()
	if goja.IsString(expected) || goja.IsUndefined(expected) || a.InheritsFrom(expected, "RegExp") {
		a.Clone().AssertThrown(thrown, jsvalue.Arguments{expected})
		return
	}
	if thrown == nil {
		if !a.HasFlag(chai.Negate) {
			a.Fail("expected function to throw an error, but it didn't")
		}
		return
	}
	newMessage := func(subject, predicate string) chai.FailureMessage {
		return chai.FailureMessage{Positive: "expected " + subject + " to " + predicate, Negated: "expected " + subject + " not to " + predicate}.WithValues(expected, thrown)
	}
	switch {
	case ecma.IsCallable(expected):
		a.Assert(a.IsInstanceOf(thrown, expected), newMessage("error", "be instance of "+ecma.ToText(ecma.Get(expected, "name"))))
	case a.IsError(expected):
		a.Assert(a.Equal(thrown, expected, equality.Iterables), newMessage("a thrown error", "be #{exp}"))
	case equality.IsAsymmetric(expected):
		mode := equality.Mode{Testers: a.Testers, Rules: equality.Iterables}
		a.Assert(thrown.ToBoolean() && a.MatchAsymmetric(expected, thrown, mode), newMessage("error", "match asymmetric matcher"))
	case !a.Has(dialect.ThrowComparesAnyValue) || goja.IsNull(expected):
		a.ThrowError("Error", `"toThrow" expects string, RegExp, function, Error instance or asymmetric matcher, got "`+ecma.TypeOf(expected)+`"`)
	default:
		a.Assert(a.Equal(thrown, expected, equality.Iterables), newMessage("a thrown value", "equal #{exp}"))
	}
}
