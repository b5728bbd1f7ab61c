package chai

import (
	"math"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/jestcompat/internal/jsvalue"
)

// newChangeMember returns the member change, increase or decrease. It calls the subject, and compares a property or a
// getter function's result before and after the call.
func newChangeMember(verb string) Member {
	return newMethodMember(2, func(a *Assertion, args arguments) {
		observed := args.At(0)
		name := args.At(1)
		a.withSubject(a.Subject).assertType("function")
		readValue := func() goja.Value { return a.Call(observed, nil) }
		if ecma.IsNullish(name) {
			a.withSubject(observed).assertType("function")
		} else {
			a.withSubject(observed).assertProperty(arguments{name})
			readValue = func() goja.Value { return a.GetByKey(observed, jsvalue.ToKey(name)) }
		}
		before := readValue()
		if verb != "change" {
			a.withSubject(before).assertType("number")
		}
		a.Call(a.Subject, nil)
		after := readValue()
		label := "." + ecma.ToText(name)
		if ecma.IsNullish(name) {
			label = ecma.ToText(before)
		}
		a.setFlag("change", a.NewRecord("verb", verb, "label", label, "before", before, "after", after))
		pass := !after.StrictEquals(before)
		if verb != "change" {
			pass = computeDelta(verb, before, after) > 0
		}
		a.Assert(pass, FailureMessage{Positive: "expected " + label + " to " + verb, Negated: "expected " + label + " to not " + verb})
	})
}

// computeDelta returns the change from before to after in the direction of verb, or its absolute value for "change".
func computeDelta(verb string, before, after goja.Value) float64 {
	switch delta := after.ToFloat() - before.ToFloat(); verb {
	case "increase":
		return delta
	case "decrease":
		return -delta
	default:
		return math.Abs(delta)
	}
}

func (a *Assertion) assertChangedBy(args arguments) {
	change := a.customFlags["change"]
	verb := ecma.Get(change, "verb").String()
	subject := "expected " + ecma.Get(change, "label").String()
	tail := verb + " by " + args.At(0).String()
	a.Assert(computeDelta(verb, ecma.Get(change, "before"), ecma.Get(change, "after")) == math.Abs(args.At(0).ToFloat()),
		FailureMessage{Positive: subject + " to " + tail, Negated: subject + " to not " + tail})
}
