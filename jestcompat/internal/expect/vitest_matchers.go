package expect

import (
	"fmt"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/jestcompat/internal/dialect"
	"github.com/cloche/cloche/jestcompat/internal/expect/chai"
	"github.com/cloche/cloche/jestcompat/internal/expect/equality"
	"github.com/cloche/cloche/jestcompat/internal/expect/explain"
	"github.com/cloche/cloche/jestcompat/internal/jsvalue"
	"github.com/cloche/cloche/jestcompat/internal/pretty"
)

// vitestAssertion is a Chai assertion with the matchers that Vitest adds.
type vitestAssertion struct{ *chai.Assertion }

// newMatcherMember wraps matcher as a Chai method.
func newMatcherMember(matcher func(a vitestAssertion, args jsvalue.Arguments)) chai.Member {
	return chai.Member{Call: func(a *chai.Assertion, args jsvalue.Arguments) goja.Value {
		matcher(vitestAssertion{a}, args)
		return a.Object()
	}}
}

// newGetterMember returns a property that calls member with args when it is read, as in expect(spy).to.have.been.called.
func newGetterMember(member chai.Member, args ...int) chai.Member {
	return chai.Member{Get: func(a *chai.Assertion) goja.Value {
		return a.CallMember(member, ecma.ListElements(ecma.NewArray(a.Runtime, args)))
	}}
}

// vitestMatchers holds the matchers of every supported Vitest version. A key is a list of aliases.
var vitestMatchers = chai.ExpandAliases(map[string]chai.Member{
	"resolves": newPromiseModifier("resolves"),
	"rejects":  newPromiseModifier("rejects"),

	"toBe":           newMatcherMember(vitestAssertion.toBe),
	"toEqual":        newVitestEqualityMatcher(equality.Iterables, chai.NewToNotMessage("deeply equal #{exp}")),
	"toStrictEqual":  newVitestEqualityMatcher(equality.Strict, chai.NewToNotMessage("strictly equal #{exp}")),
	"toMatchObject":  newMatcherMember(vitestAssertion.toMatchObject),
	"toMatch":        newMatcherMember(vitestAssertion.toMatch),
	"toContain":      newMatcherMember(vitestAssertion.toContain),
	"toContainEqual": newMatcherMember(vitestAssertion.toContainEqual),
	"toHaveProperty": newMatcherMember(vitestAssertion.toHaveProperty),
	"toBeCloseTo":    newMatcherMember(vitestAssertion.toBeCloseTo),
	"toBeTypeOf":     newMatcherMember(vitestAssertion.toBeTypeOf),
	"toSatisfy":      newMatcherMember(vitestAssertion.toSatisfy),
	"toBeInstanceOf": newMatcherMember(func(a vitestAssertion, args jsvalue.Arguments) { a.CallBuiltin("instanceOf", args.At(0)) }),
	"toHaveLength":   newMatcherMember(func(a vitestAssertion, args jsvalue.Arguments) { a.CallBuiltin("length", args.At(0)) }),

	"toThrow toThrowError": newMatcherMember(vitestAssertion.toThrow),
	"throw throws Throw":   newMatcherMember(vitestAssertion.assertThrows),

	"toBeDefined":   newVitestPredicateMatcher(isDefined, chai.FailureMessage{Positive: "expected #{this} to be defined", Negated: "expected #{this} to be undefined"}),
	"toBeFalsy":     newVitestPredicateMatcher(isFalsy, chai.NewToNotMessage("be falsy")),
	"toBeTruthy":    newVitestPredicateMatcher(goja.Value.ToBoolean, chai.NewToNotMessage("be truthy")),
	"toBeNaN":       newVitestPredicateMatcher(goja.IsNaN, chai.NewNotToMessage("be NaN").WithValues(goja.NaN(), nil)),
	"toBeNull":      newVitestPredicateMatcher(goja.IsNull, chai.NewNotToMessage("be null").WithValues(goja.Null(), nil)),
	"toBeUndefined": newVitestPredicateMatcher(goja.IsUndefined, chai.NewNotToMessage("be undefined").WithValues(goja.Undefined(), nil)),

	"toBeGreaterThan":        newVitestRelationalMatcher(">", "greater than"),
	"toBeGreaterThanOrEqual": newVitestRelationalMatcher(">=", "greater than or equal to"),
	"toBeLessThan":           newVitestRelationalMatcher("<", "less than"),
	"toBeLessThanOrEqual":    newVitestRelationalMatcher("<=", "less than or equal to"),

	"toHaveBeenCalled toBeCalled":             newMatcherMember(vitestAssertion.toHaveBeenCalled),
	"toHaveBeenCalledOnce":                    newMatcherMember(vitestAssertion.toHaveBeenCalledOnce),
	"toHaveBeenCalledTimes toBeCalledTimes":   newMatcherMember(vitestAssertion.toHaveBeenCalledTimes),
	"toHaveBeenCalledWith toBeCalledWith":     newVitestHistoryMatcher(calls, anyEntry),
	"toHaveBeenLastCalledWith lastCalledWith": newVitestHistoryMatcher(calls, lastEntry),
	"toHaveBeenNthCalledWith nthCalledWith":   newVitestHistoryMatcher(calls, nthEntry),

	"toHaveReturned toReturn":                 newVitestCountMatcher(returns, false),
	"toHaveReturnedTimes toReturnTimes":       newVitestCountMatcher(returns, true),
	"toHaveReturnedWith toReturnWith":         newVitestHistoryMatcher(returns, anyEntry),
	"toHaveLastReturnedWith lastReturnedWith": newVitestHistoryMatcher(returns, lastEntry),
	"toHaveNthReturnedWith nthReturnedWith":   newVitestHistoryMatcher(returns, nthEntry),

	"toMatchSnapshot matchSnapshot":      newVitestSnapshotMatcher("toMatchSnapshot"),
	"toMatchInlineSnapshot":              newVitestSnapshotMatcher("toMatchInlineSnapshot"),
	"toThrowErrorMatchingSnapshot":       newVitestSnapshotMatcher("toThrowErrorMatchingSnapshot"),
	"toThrowErrorMatchingInlineSnapshot": newVitestSnapshotMatcher("toThrowErrorMatchingInlineSnapshot"),
	"toMatchFileSnapshot":                {Call: toMatchFileSnapshot},
})

// versionedMatchers are the matchers that only some versions of Vitest have.
var versionedMatchers = []struct {
	feature dialect.Feature
	members map[string]chai.Member
}{
	{dialect.ResolvedMatchers, chai.ExpandAliases(map[string]chai.Member{
		"toHaveResolved":         newVitestCountMatcher(resolutions, false),
		"toHaveResolvedTimes":    newVitestCountMatcher(resolutions, true),
		"toHaveResolvedWith":     newVitestHistoryMatcher(resolutions, anyEntry),
		"toHaveLastResolvedWith": newVitestHistoryMatcher(resolutions, lastEntry),
		"toHaveNthResolvedWith":  newVitestHistoryMatcher(resolutions, nthEntry),
	})},
	{dialect.Vitest3Matchers, chai.ExpandAliases(map[string]chai.Member{
		"toBeOneOf":                       newMatcherMember(vitestAssertion.toBeOneOf),
		"toHaveBeenCalledExactlyOnceWith": newMatcherMember(vitestAssertion.toHaveBeenCalledExactlyOnceWith),
		"toHaveBeenCalledBefore":          newVitestOrderMatcher("before"),
		"toHaveBeenCalledAfter":           newVitestOrderMatcher("after"),
	})},
	{dialect.NullableMatcher, chai.ExpandAliases(map[string]chai.Member{
		"toBeNullable": newVitestPredicateMatcher(ecma.IsNullish, chai.NewNotToMessage("be nullish").WithValues(goja.Null(), nil)),
	})},
	{dialect.SinonChaiMatchers, chai.ExpandAliases(map[string]chai.Member{
		"called":                newGetterMember(newMatcherMember(vitestAssertion.toHaveBeenCalled)),
		"calledOnce":            newGetterMember(newMatcherMember(vitestAssertion.toHaveBeenCalledOnce)),
		"calledTwice":           newGetterMember(newMatcherMember(vitestAssertion.toHaveBeenCalledTimes), 2),
		"calledThrice":          newGetterMember(newMatcherMember(vitestAssertion.toHaveBeenCalledTimes), 3),
		"callCount":             newMatcherMember(vitestAssertion.toHaveBeenCalledTimes),
		"calledOnceWith":        newMatcherMember(vitestAssertion.toHaveBeenCalledExactlyOnceWith),
		"calledWith":            newVitestHistoryMatcher(calls, anyEntry),
		"calledBefore":          newVitestOrderMatcher("before"),
		"calledAfter":           newVitestOrderMatcher("after"),
		"returnedTimes":         newVitestCountMatcher(returns, true),
		"returned returnedWith": newVitestHistoryMatcher(returns, anyEntry),
	})},
	{dialect.ConditionalMocks, chai.ExpandAliases(map[string]chai.Member{
		"toHaveBeenExhausted": newMatcherMember(vitestAssertion.toHaveBeenExhausted),
	})},
}

// selectMatchers returns the matcher tables of the Vitest version in d.
func selectMatchers(d dialect.Dialect) []map[string]chai.Member {
	tables := []map[string]chai.Member{vitestMatchers}
	for _, table := range versionedMatchers {
		if d.Has(table.feature) {
			tables = append(tables, table.members)
		}
	}
	return tables
}

// vitestKinds are the matchers that Vitest also has in asymmetric form.
var vitestKinds = map[string]*asymmetricKind{
	"toBeOneOf": newCustomAsymmetricKind("toBeOneOf", func(m asymmetricMatcher, other goja.Value) bool {
		return isOneOf(m.Comparer, other, ecma.GetElement(m.sample(), 0))
	}),
	"toSatisfy": newCustomAsymmetricKind("toSatisfy", func(m asymmetricMatcher, other goja.Value) bool {
		return m.Call(ecma.GetElement(m.sample(), 0), nil, other).ToBoolean()
	}),
}

func (a vitestAssertion) getExpect() *Expect { return getModifiers(a.Assertion).test.expect }

func newVitestEqualityMatcher(rules equality.Rule, failure chai.FailureMessage) chai.Member {
	return newMatcherMember(func(a vitestAssertion, args jsvalue.Arguments) {
		a.Assert(a.Equal(a.Subject, args.At(0), rules), failure.WithValues(args.At(0), nil))
	})
}

func newVitestPredicateMatcher(test func(goja.Value) bool, failure chai.FailureMessage) chai.Member {
	return newMatcherMember(func(a vitestAssertion, _ jsvalue.Arguments) { a.Assert(test(a.Subject), failure) })
}

func newVitestRelationalMatcher(operator, phrase string) chai.Member {
	return newMatcherMember(func(a vitestAssertion, args jsvalue.Arguments) {
		expected := args.At(0)
		a.requireNumeric("actual", a.Subject)
		a.requireNumeric("expected", expected)
		if !a.IsSatisfied(a.CompareWithOperator(a.Subject, operator, expected)) {
			start := "expected " + a.Subject.String() + " to be "
			end := phrase + " " + expected.String()
			a.ThrowAssertionError(chai.FailureMessage{Positive: start + end, Negated: start + "not " + end, Expected: expected, NoDiff: true})
		}
	})
}

func (a vitestAssertion) requireNumeric(name string, value goja.Value) {
	if !ecma.IsNumeric(value) {
		a.ThrowError("TypeError", name+` value must be number or bigint, received "`+ecma.TypeOf(value)+`"`)
	}
}

func (a vitestAssertion) toBe(args jsvalue.Arguments) {
	expected := args.At(0)
	if a.IsSatisfied(a.Subject.SameAs(expected)) {
		return
	}
	failure := chai.NewNotToMessage("be #{exp} // Object.is equality").WithValues(expected, nil)
	if alternative := findDeepEqualityMatcher(a.Comparer, a.Subject, expected); alternative != "" {
		failure.Positive += "\n\nIf it should pass with deep equality, replace \"toBe\" with \"" + alternative +
			"\"\n\nExpected: #{this}\nReceived: serializes to the same string\n"
	}
	a.ThrowAssertionError(failure)
}

func (a vitestAssertion) toMatchObject(args jsvalue.Arguments) {
	expected := args.At(0)
	if a.IsSatisfied(a.Equal(a.Subject, expected, equality.Iterables|equality.Subset)) {
		return
	}
	trimmed, omitted := a.TrimToSubset(a.Subject, expected)
	suffix := ""
	if omitted == 1 {
		suffix = "\n(1 matching property omitted from actual)"
	} else if omitted > 1 {
		suffix = fmt.Sprintf("\n(%d matching properties omitted from actual)", omitted)
	}
	a.ThrowAssertionError(chai.NewToNotMessage("match object #{exp}"+suffix).WithValues(expected, trimmed))
}

func (a vitestAssertion) toMatch(args jsvalue.Arguments) {
	expected := args.At(0)
	method := "match"
	if !goja.IsString(a.Subject) {
		a.ThrowError("TypeError", ".toMatch() expects to receive a string, but got "+ecma.TypeOf(a.Subject))
	}
	if goja.IsString(expected) {
		method = "includes"
	}
	a.Assert(a.Invoke(a.Subject, method, expected).ToBoolean(), chai.NewNotToMessage("match #{exp}").WithValues(expected, nil))
}

func (a vitestAssertion) toContain(args jsvalue.Arguments) {
	switch item := args.At(0); {
	case goja.IsString(a.Subject) && goja.IsString(item):
		a.Assert(a.IncludesSubstring(a.Subject, item), chai.NewNotToMessage("contain #{exp}").WithValues(item, nil))
	case goja.IsString(a.Subject), ecma.IsNullish(a.Subject), ecma.IsArray(a.Subject):
		a.CallBuiltin("include", item)
	case a.IsInstanceOfGlobal(a.Subject, "Node"):
		if !a.IsInstanceOfGlobal(item, "Node") {
			a.ThrowError("TypeError", "toContain() expected a DOM node as the argument, but got "+ecma.TypeOf(item))
		}
		a.Assert(a.Invoke(a.Subject, "contains", item).ToBoolean(), chai.NewNotToMessage("contain element #{exp}").WithValues(item, nil))
	default:
		list := a.Clone()
		list.Subject = ecma.NewArray(a.Runtime, a.ArrayFrom(a.Subject))
		list.CallBuiltin("include", item)
	}
}

// getItemRules returns the rules with which Vitest compares the items of a list, properties and returned values.
func getItemRules(d dialect.Dialect) equality.Rule {
	if !d.Has(dialect.ItemsCompareAsIterables) {
		return 0
	}
	return equality.Iterables
}

func (a vitestAssertion) toContainEqual(args jsvalue.Arguments) {
	a.Assert(containsEqual(a.Comparer, a.ArrayFrom(a.Subject), args.At(0), getItemRules(a.Dialect)), chai.NewToNotMessage("deep equally contain #{exp}").WithValues(args.At(0), nil))
}

func (a vitestAssertion) toHaveProperty(args jsvalue.Arguments) {
	if ecma.IsNullish(a.Subject) {
		a.ThrowError("TypeError", ".toHaveProperty() expects to receive a valid object, but got "+a.Subject.String())
	}
	var value goja.Value
	var exists bool
	path := args.At(0)
	expected := args.At(1)
	switch key := jsvalue.ToKey(path); {
	case ecma.IsArray(path):
		var keys []jsvalue.Key
		for _, step := range ecma.ListElements(path) {
			keys = append(keys, jsvalue.ToKey(step))
		}
		value, exists = a.ResolveKeys(a.Subject, keys)
		path = a.Invoke(path, "join", a.ToValue("."))
	case key.IsSymbol() || a.HasOwnKey(a.Subject, key):
		value, exists = a.ResolveKeys(a.Subject, []jsvalue.Key{key})
	case !goja.IsString(path):
		a.ThrowError("TypeError", ".toHaveProperty() expects a string or an array as the path, but got "+ecma.TypeOf(path))
	default:
		value, exists = a.ResolvePath(a.Subject, key.Name)
	}
	if a.IsSatisfied(exists && (len(args) == 1 || a.Equal(expected, value, getItemRules(a.Dialect)))) {
		return
	}
	predicate := `have property "` + ecma.ToText(path) + `"`
	if len(args) == 1 {
		a.ThrowAssertionError(chai.NewToNotMessage(predicate))
	}
	a.ThrowAssertionError(chai.NewToNotMessage(predicate+" with value "+pretty.FormatTitle(a.VM, a.Dialect, expected)).WithValues(expected, value))
}

func (a vitestAssertion) toBeCloseTo(args jsvalue.Arguments) {
	difference, tolerance := measureDistance(a.Subject, args.At(0), a.OrDefault(args.At(1), defaultPrecision))
	if !a.IsSatisfied(difference < tolerance) {
		failure := chai.NewToNotMessage("be close to #{exp}, received difference is " + a.ToValue(difference).String() + ", but expected " + a.ToValue(tolerance).String())
		failure.Expected = args.At(0)
		failure.NoDiff = true
		a.ThrowAssertionError(failure)
	}
}

func (a vitestAssertion) toBeTypeOf(args jsvalue.Arguments) {
	actual := a.ToValue(ecma.TypeOf(a.Subject))
	a.Assert(actual.StrictEquals(args.At(0)), chai.NewNotToMessage("be type of #{exp}").WithValues(args.At(0), actual))
}

func isOneOf(c *equality.Comparer, value, options goja.Value) bool {
	if !ecma.IsArray(options) && !c.InheritsFrom(options, "Set") {
		c.ThrowError("TypeError", "You must provide an array or set to expect(received).toBeOneOf(expected), not '"+ecma.TypeOf(options)+"'.")
	}
	list := c.CollectIterable(options)
	return len(list) == 0 || containsEqual(c, list, value, equality.Iterables)
}

func (a vitestAssertion) toBeOneOf(args jsvalue.Arguments) {
	if !a.IsSatisfied(isOneOf(a.Comparer, a.Subject, args.At(0))) {
		a.failWithHint("toBeOneOf", "be one of", a.getExpect().FormatExpected(args.At(0)))
	}
}

func (a vitestAssertion) toSatisfy(args jsvalue.Arguments) {
	if !a.IsSatisfied(a.Call(args.At(0), nil, a.Subject).ToBoolean()) {
		a.failWithHint("toSatisfy", "satisfy", a.OrDefault(args.At(1), a.getExpect().FormatExpected(args.At(0))).String())
	}
}

// failWithHint throws an AssertionError with a multiline message in Jest's format.
func (a vitestAssertion) failWithHint(matcher, predicate, expected string) {
	e := a.getExpect()
	not := a.HasFlag(chai.Negate)
	if not {
		predicate = "not " + predicate
	}
	a.Fail(e.FormatHint(explain.Hint{Matcher: matcher, Received: "received", IsNegated: not}) +
		"\n\nExpected value to " + predicate + ":\n" + expected + "\n\nReceived:\n" + e.FormatReceived(a.Subject))
}
