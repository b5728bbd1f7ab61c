package chai

import (
	"math"
	"slices"
	"strconv"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/ecma"
)

// getSize returns the length or size property of the subject, and the name of that property.
func (a *Assertion) getSize() (value goja.Value, name string) {
	if kind := getLowercaseTag(a.Subject); kind == "map" || kind == "set" {
		return ecma.Get(a.Subject, "size"), "size"
	}
	if !ecma.IsArray(a.Subject) {
		a.withSubject(a.Subject).assertProperty(arguments{a.ToValue("length")})
	}
	return a.GetByName(a.Subject, "length"), "length"
}

func (a *Assertion) assertLength(args arguments) {
	if value, name := a.getSize(); !a.IsSatisfied(value.Equals(args.At(0))) {
		a.ThrowAssertionError(FailureMessage{
			Positive: "expected #{this} to have a " + name + " of #{exp} but got #{act}",
			Negated:  "expected #{this} to not have a " + name + " of #{act}",
		}.WithValues(args.At(0), value))
	}
}

// getComparedValue returns the value to compare with limits: the subject, or after the member length its size and the name
// of the size property. It throws if the value and the limits have different types.
func (a *Assertion) getComparedValue(member string, limits ...goja.Value) (value goja.Value, name string) {
	value = a.Subject
	kind := "number"
	hasSameType := isNumeric
	switch {
	case a.HasFlag(doLength):
		value, name = a.getSize()
	case getLowercaseTag(value) == "date":
		kind = "date"
		hasSameType = func(value goja.Value) bool { return getLowercaseTag(value) == "date" }
	case !isNumeric(value):
		a.Fail("expected " + a.Inspect(value) + " to be a number or a date")
	}
	if slices.ContainsFunc(limits, func(limit goja.Value) bool { return !hasSameType(limit) }) {
		if len(limits) > 1 {
			a.Fail("the arguments to " + member + " must be " + kind + "s")
		}
		a.Fail("the argument to " + member + " must be a " + kind)
	}
	return value, name
}

func newBoundMember(member, operator, phrase, opposite string) Member {
	return newMethodMember(1, func(a *Assertion, args arguments) {
		limit := args.At(0)
		value, name := a.getComparedValue(member, limit)
		failureMessage := FailureMessage{Positive: "expected #{this} to be " + phrase + " #{exp}", Negated: "expected #{this} to be " + opposite + " #{exp}"}
		if name != "" {
			failureMessage = NewToNotMessage("have a " + name + " " + phrase + " #{exp}")
			failureMessage.Positive += " but got #{act}"
		}
		a.Assert(a.CompareWithOperator(value, operator, limit), failureMessage.WithValues(limit, value))
	})
}

func (a *Assertion) assertWithin(args arguments) {
	low := args.At(0)
	high := args.At(1)
	value, name := a.getComparedValue("within", low, high)
	verb := "be"
	limits := low.String() + ".." + high.String()
	if name != "" {
		verb = "have a " + name
	} else if getLowercaseTag(value) == "date" {
		limits = a.Inspect(low) + ".." + a.Inspect(high)
	}
	a.Assert(a.CompareWithOperator(value, ">=", low) && a.CompareWithOperator(value, "<=", high), NewToNotMessage(verb+" within "+limits))
}

func (a *Assertion) assertCloseTo(args arguments) {
	expected := args.At(0)
	delta := args.At(1)
	if ecma.IsNullish(delta) {
		a.Fail("A `delta` value is required for `closeTo`")
	}
	for _, number := range []goja.Value{a.Subject, delta, expected} {
		builtinMembers["numeric"].Get(a.withSubject(number))
	}
	// Rounding to 12 significant digits removes the floating-point error of the subtraction.
	distance, _ := strconv.ParseFloat(strconv.FormatFloat(math.Abs(a.toFloat(a.Subject)-a.toFloat(expected)), 'g', 12, 64), 64)
	a.Assert(distance <= a.toFloat(delta), NewNotToMessage("be close to "+expected.String()+" +/- "+delta.String()))
}

func (a *Assertion) toFloat(number goja.Value) float64 { return a.ToValue(number.String()).ToFloat() }
