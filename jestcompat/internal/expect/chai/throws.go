package chai

import (
	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/jestcompat/internal/dialect"
)

func (a *Assertion) assertThrows(args arguments) {
	if !ecma.IsCallable(a.Subject) {
		a.withSubject(a.Subject).assertType("function")
	}
	a.AssertThrown(a.Catch(func() { a.Call(a.Subject, nil) }), args)
}

// AssertThrown implements the member throw for a value that has already been caught. thrown is nil if nothing was thrown.
// args are an error or error class, and a substring or pattern of the message; both are optional.
func (a *Assertion) AssertThrown(thrown goja.Value, args arguments) {
	if thrown != nil && !thrown.ToBoolean() && a.Has(dialect.ThrowIgnoresFalsyValues) {
		thrown = nil
	}
	kind := args.At(0)
	message := args.At(1)
	if goja.IsString(kind) || ecma.ClassTag(kind) == "RegExp" {
		message = kind
		kind = goja.Undefined()
	}
	// failureMessage describes the first criterion that fails, or the last one if all pass.
	pass := thrown != nil
	failureMessage := func() FailureMessage {
		expected := "an error"
		if kind.ToBoolean() {
			expected = a.describeError(kind).String()
		}
		failureMessage := FailureMessage{Positive: "expected #{this} to throw " + expected, Negated: "expected #{this} to not throw an error but #{act} was thrown"}
		if thrown != nil {
			failureMessage.Actual = a.describeError(thrown)
		}
		return failureMessage
	}
	if pass && !thrown.ToBoolean() && (kind.ToBoolean() || !ecma.IsNullish(message)) {
		// Chai checks no further criteria for a falsy value, whether or not the assertion is negated.
		a.Subject = thrown
		return
	}
	if pass && kind.ToBoolean() {
		pass = a.matchesErrorOrClass(thrown, kind)
		failureMessage = func() FailureMessage {
			return NewToNotMessage("throw #{exp} but #{act} was thrown").WithValues(a.describeError(kind), a.describeError(thrown))
		}
	}
	if pass && !ecma.IsNullish(message) {
		text := thrown
		if !goja.IsString(text) {
			text = ecma.Get(thrown, "message")
		}
		verb := "including"
		if ecma.ClassTag(message) == "RegExp" {
			verb = "matching"
			pass = !goja.IsUndefined(text) && a.Invoke(message, "test", text).ToBoolean()
		} else {
			pass = goja.IsString(text) && goja.IsString(message) && a.IncludesSubstring(text, message)
		}
		failureMessage = func() FailureMessage {
			return FailureMessage{
				Positive: "expected #{this} to throw error " + verb + " #{exp} but got #{act}",
				Negated:  "expected #{this} to throw error not " + verb + " #{exp}",
			}.WithValues(message, a.OrDefault(text, ""))
		}
	}
	if !a.IsSatisfied(pass) {
		a.ThrowAssertionError(failureMessage())
	}
	a.Subject = thrown
	if thrown == nil {
		a.Subject = goja.Undefined()
	}
}

func (a *Assertion) matchesErrorOrClass(thrown, kind goja.Value) bool {
	if a.IsError(kind) {
		// Chai also compares the classes, which only a negated assertion can observe.
		return thrown == kind || a.HasFlag(Negate) && a.IsInstanceOf(thrown, ecma.Get(kind, "constructor"))
	}
	return ecma.IsCallable(kind) && (ecma.Get(thrown, "constructor") == kind || a.IsInstanceOf(thrown, kind))
}

// describeError returns the text with which a message refers to value, an error or an error class.
func (a *Assertion) describeError(value goja.Value) goja.Value {
	switch {
	case a.IsError(value):
		return a.ToValue(value.String())
	case ecma.IsCallable(value):
		return ecma.Get(value, "name")
	}
	return value
}
