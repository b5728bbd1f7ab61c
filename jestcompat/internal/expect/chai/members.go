package chai

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/jestcompat/internal/jsvalue"
)

type arguments = jsvalue.Arguments

// builtinMembers holds Chai's own members. It is assigned in init because the members refer to it, which would otherwise
// be an initialization cycle.
var builtinMembers map[string]Member

// ExpandAliases converts a table whose keys are space-separated lists of aliases to one with an entry for each alias.
func ExpandAliases[T any](table map[string]T) map[string]T {
	expanded := map[string]T{}
	for names, entry := range table {
		for name := range strings.FieldsSeq(names) {
			expanded[name] = entry
		}
	}
	return expanded
}

func init() {
	builtinMembers = ExpandAliases(map[string]Member{
		"to be been is and has have with that which at of same but does still also": newFlagMember(0, 0),

		"not": newFlagMember(Negate, 0), "deep": newFlagMember(deep, 0), "nested": newFlagMember(nested, 0), "own": newFlagMember(own, 0),
		"ordered": newFlagMember(ordered, 0), "itself": newFlagMember(itself, 0),
		"any": newFlagMember(anyKey, allKeys), "all": newFlagMember(allKeys, anyKey),

		"ok":           newPredicateMember(goja.Value.ToBoolean, FailureMessage{Positive: "expected #{this} to be truthy", Negated: "expected #{this} to be falsy"}),
		"true":         newBooleanMember(true),
		"false":        newBooleanMember(false),
		"null":         newPredicateMember(goja.IsNull, NewNotToMessage("be null")),
		"undefined":    newPredicateMember(goja.IsUndefined, NewNotToMessage("be undefined")),
		"NaN":          newPredicateMember(goja.IsNaN, NewNotToMessage("be NaN")),
		"exist exists": newPredicateMember(func(value goja.Value) bool { return !ecma.IsNullish(value) }, NewToNotMessage("exist")),
		"numeric":      newPredicateMember(isNumeric, NewToNotMessage("be numeric")),
		"callable":     newPredicateMember(ecma.IsCallable, NewNotToMessage("be a callable function")),
		"iterable":     newPredicateMember(isIterable, NewToNotMessage("be an iterable")),
		"finite": newPredicateMember(func(value goja.Value) bool {
			return goja.IsNumber(value) && !goja.IsNaN(value) && !goja.IsInfinity(value)
		}, NewToNotMessage("be a finite number")),
		"arguments Arguments": newPredicateMember(func(value goja.Value) bool { return ecma.ClassTag(value) == "Arguments" }, NewToNotMessage("be arguments")),
		"extensible":          newIntegrityMember("isExtensible", "extensible"),
		"sealed":              newIntegrityMember("isSealed", "sealed"),
		"frozen":              newIntegrityMember("isFrozen", "frozen"),
		"empty":               {Get: (*Assertion).assertEmpty},

		"a an":                              newChainableMember(0, newMethodMember(1, (*Assertion).assertTypeName)),
		"include includes contain contains": newChainableMember(contains, newMethodMember(1, (*Assertion).assertIncludes)),
		"length lengthOf":                   newChainableMember(doLength, newMethodMember(1, (*Assertion).assertLength)),

		"equal equals eq":              newMethodMember(1, (*Assertion).assertEqual),
		"eql eqls":                     newMethodMember(1, (*Assertion).assertDeepEqual),
		"above gt greaterThan":         newBoundMember("above", ">", "above", "at most"),
		"least gte greaterThanOrEqual": newBoundMember("least", ">=", "at least", "below"),
		"below lt lessThan":            newBoundMember("below", "<", "below", "at least"),
		"most lte lessThanOrEqual":     newBoundMember("most", "<=", "at most", "above"),
		"within":                       newMethodMember(2, (*Assertion).assertWithin),
		"closeTo approximately":        newMethodMember(2, (*Assertion).assertCloseTo),
		"instanceof instanceOf":        newMethodMember(1, (*Assertion).assertInstanceOf),
		"match matches":                newMethodMember(1, (*Assertion).assertMatches),
		"string":                       newMethodMember(1, (*Assertion).assertSubstring),
		"respondTo respondsTo":         newMethodMember(1, (*Assertion).assertRespondsTo),
		"satisfy satisfies":            newMethodMember(1, (*Assertion).assertSatisfies),
		"throw throws Throw":           newMethodMember(2, (*Assertion).assertThrows),
		"oneOf":                        newMethodMember(1, (*Assertion).assertOneOf),
		"members":                      newMethodMember(1, (*Assertion).assertMembers),
		"containSubset":                newMethodMember(1, (*Assertion).assertContainsSubset),
		"key keys":                     newMethodMember(math.MaxInt, (*Assertion).assertKeys),
		"property":                     newMethodMember(2, (*Assertion).assertProperty),
		"ownProperty haveOwnProperty": newMethodMember(2, func(a *Assertion, args arguments) {
			a.Flags |= own
			a.assertProperty(args)
		}),
		"ownPropertyDescriptor haveOwnPropertyDescriptor": newMethodMember(2, (*Assertion).assertDescriptor),

		"change changes":     newChangeMember("change"),
		"increase increases": newChangeMember("increase"),
		"decrease decreases": newChangeMember("decrease"),
		"by":                 newMethodMember(1, (*Assertion).assertChangedBy),

		"_obj":   {Get: func(a *Assertion) goja.Value { return a.Subject }},
		"assert": newMethodMember(math.MaxInt, func(a *Assertion, args arguments) { a.Assert(args.At(0).ToBoolean(), a.parseAssertArguments(args)) }),
	})
}

// newFlagMember returns a property that sets the flags in on and clears those in off.
func newFlagMember(on, off Flag) Member {
	return Member{Get: func(a *Assertion) goja.Value {
		a.Flags = a.Flags&^off | on
		return nil
	}}
}

func newChainableMember(on Flag, member Member) Member {
	member.Get = newFlagMember(on, 0).Get
	return member
}

// newMethodMember returns a method that takes arity arguments and an optional message, and runs check.
func newMethodMember(arity int, check func(a *Assertion, args arguments)) Member {
	return Member{Call: func(a *Assertion, args arguments) goja.Value {
		a.setMessage(args.At(arity))
		check(a, args)
		return nil
	}}
}

func newPredicateMember(test func(goja.Value) bool, failureMessage FailureMessage) Member {
	return Member{Get: func(a *Assertion) goja.Value {
		a.Assert(test(a.Subject), failureMessage)
		return nil
	}}
}

func newBooleanMember(expectedValue bool) Member {
	const prefix = "expected #{this} to be "
	failureMessage := FailureMessage{Positive: prefix + strconv.FormatBool(expectedValue), Negated: prefix + strconv.FormatBool(!expectedValue)}
	return Member{Get: func(a *Assertion) goja.Value {
		a.Assert(ecma.IsBool(a.Subject, expectedValue), failureMessage.WithValues(a.ToValue(expectedValue != a.HasFlag(Negate)), nil))
		return nil
	}}
}

func newIntegrityMember(test, adjective string) Member {
	return Member{Get: func(a *Assertion) goja.Value {
		a.Assert(a.Invoke(a.Intrinsic("Object"), test, a.Subject).ToBoolean(), NewToNotMessage("be "+adjective))
		return nil
	}}
}

func getLowercaseTag(value goja.Value) string { return strings.ToLower(ecma.ClassTag(value)) }

func isNumeric(value goja.Value) bool {
	return getLowercaseTag(value) == "number" || getLowercaseTag(value) == "bigint"
}

func isIterable(value goja.Value) bool { return goja.IsString(value) || ecma.IsIterable(value) }

func prependArticle(noun string) string {
	if strings.IndexAny(noun, "aeiou") == 0 {
		return "an " + noun
	}
	return "a " + noun
}

// functionTypes maps a function type to the more specific types that also satisfy it.
var functionTypes = map[string][]string{
	"function":          {"asyncfunction", "generatorfunction", "asyncgeneratorfunction"},
	"asyncfunction":     {"asyncgeneratorfunction"},
	"generatorfunction": {"asyncgeneratorfunction"},
}

func (a *Assertion) assertTypeName(args arguments) {
	a.assertType(a.Invoke(args.At(0), "toLowerCase").String())
}

func (a *Assertion) assertType(expectedValue string) {
	actual := getLowercaseTag(a.Subject)
	a.Assert(actual == expectedValue || slices.Contains(functionTypes[expectedValue], actual), NewNotToMessage("be "+prependArticle(expectedValue)))
}

func (a *Assertion) assertEqual(args arguments) {
	if a.HasFlag(deep) {
		a.assertDeepEqual(args)
		return
	}
	a.Assert(a.Subject.StrictEquals(args.At(0)), NewToNotMessage("equal #{exp}").WithValues(args.At(0), nil))
}

func (a *Assertion) assertDeepEqual(args arguments) {
	a.Assert(a.areDeeplyEqual(args.At(0), a.Subject), NewToNotMessage("deeply equal #{exp}").WithValues(args.At(0), nil))
}

// areEqual compares x and y strictly, or deeply if the deep flag is set.
func (a *Assertion) areEqual(x, y goja.Value) bool {
	if a.HasFlag(deep) {
		return a.areDeeplyEqual(x, y)
	}
	return x.StrictEquals(y)
}

// areDeeplyEqual compares with chai.config.deepEqual if a test has set it, and otherwise with Chai's own algorithm.
func (a *Assertion) areDeeplyEqual(x, y goja.Value) bool {
	if a.config != nil {
		if comparator := ecma.Get(a.config, "deepEqual"); comparator.ToBoolean() {
			return a.Call(comparator, nil, x, y).ToBoolean()
		}
	}
	return a.EqualAsChai(x, y)
}

func (a *Assertion) assertInstanceOf(args arguments) {
	class := args.At(0)
	if !ecma.IsCallable(class) && (ecma.IsPrimitive(class) || class.(*goja.Object).GetSymbol(goja.SymHasInstance) == nil) {
		a.Fail("The instanceof assertion needs a constructor but " + getTypeName(class) + " was given.")
	}
	if !a.IsSatisfied(a.IsInstanceOf(a.Subject, class)) {
		a.ThrowAssertionError(NewToNotMessage("be an instance of " + ecma.ToText(a.OrDefault(ecma.Get(class, "name"), "an unnamed constructor"))))
	}
}

func getTypeName(value goja.Value) string {
	if ecma.IsNullish(value) {
		return value.String()
	}
	return ecma.ClassTag(value)
}

func (a *Assertion) assertMatches(args arguments) {
	a.Assert(a.Invoke(args.At(0), "exec", a.Subject).ToBoolean(), NewNotToMessage("match "+args.At(0).String()))
}

func (a *Assertion) assertSubstring(args arguments) {
	a.withSubject(a.Subject).assertType("string")
	a.Assert(a.IncludesSubstring(a.Subject, args.At(0).ToString()), NewToNotMessage("contain "+a.Inspect(args.At(0))))
}

func (a *Assertion) assertRespondsTo(args arguments) {
	holder := a.Subject
	if ecma.IsCallable(holder) && !a.HasFlag(itself) {
		holder = ecma.Get(holder, "prototype")
	}
	a.Assert(ecma.IsCallable(a.GetByKey(holder, jsvalue.ToKey(args.At(0)))), NewToNotMessage("respond to "+a.Inspect(args.At(0))))
}

func (a *Assertion) assertSatisfies(args arguments) {
	result := a.Call(args.At(0), nil, a.Subject)
	a.Assert(result.ToBoolean(), NewToNotMessage("satisfy "+a.InspectOrSummarize(args.At(0))).WithValues(a.ToValue(!a.HasFlag(Negate)), result))
}
