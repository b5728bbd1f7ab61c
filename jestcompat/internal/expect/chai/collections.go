package chai

import (
	"cmp"
	"slices"
	"strings"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/internal/lazyregexp"
	"github.com/cloche/cloche/jestcompat/internal/jsvalue"
)

// This file holds the members that examine the elements, keys and properties of a subject.

func (a *Assertion) assertEmpty() goja.Value {
	var count int
	switch kind := getLowercaseTag(a.Subject); {
	case kind == "array", kind == "string", kind == "map", kind == "set":
		value, _ := a.getSize()
		count = int(value.ToInteger())
	case kind == "weakmap", kind == "weakset":
		a.Fail(".empty was passed a weak collection")
	case kind == "function":
		a.Fail(strings.TrimSpace(".empty was passed a function " + ecma.Get(a.Subject, "name").String()))
	case ecma.IsPrimitive(a.Subject):
		a.Fail(".empty was passed non-string primitive " + a.Inspect(a.Subject))
	default:
		count = len(a.Subject.(*goja.Object).Keys())
	}
	a.Assert(count == 0, NewNotToMessage("be empty"))
	return nil
}

// formatFlag returns word followed by a space if flag is set, and otherwise "".
func (a *Assertion) formatFlag(flag Flag, word string) string {
	if a.HasFlag(flag) {
		return word + " "
	}
	return ""
}

func (a *Assertion) hasElement(list []goja.Value, item goja.Value) bool {
	return slices.ContainsFunc(list, func(element goja.Value) bool { return a.areEqual(element, item) })
}

func (a *Assertion) assertIncludes(args arguments) {
	var included bool
	item := args.At(0)
	switch kind := getLowercaseTag(a.Subject); {
	case kind == "weakset" && a.HasFlag(deep):
		a.Fail("unable to use .deep.include with WeakSet")
	case kind == "string":
		included = a.Invoke(a.Subject, "indexOf", item).ToInteger() >= 0
	case kind == "weakset", kind == "set" && !a.HasFlag(deep):
		included = a.Invoke(a.Subject, "has", item).ToBoolean()
	case kind == "map", kind == "set":
		values := a.CollectIterable(a.Invoke(a.Subject, "values"))
		included = a.hasElement(values, item) || slices.ContainsFunc(values, item.SameAs)
	case kind == "array":
		included = a.hasElement(ecma.ListElements(a.Subject), item)
	case ecma.IsPrimitive(item):
		a.Fail("the given combination of arguments (" + kind + " and " + getLowercaseTag(item) + ") is invalid for this assertion. " +
			"You can use an array, a map, an object, a set, a string, or a weakset instead of a " + getLowercaseTag(item))
	default:
		a.assertIncludesProperties(item.(*goja.Object))
		return
	}
	if !a.IsSatisfied(included) {
		a.ThrowAssertionError(NewToNotMessage(a.formatFlag(deep, "deep") + "include " + a.Inspect(args.At(0))))
	}
}

// assertIncludesProperties asserts that the subject has every property of sample or, if negated, lacks at least one.
func (a *Assertion) assertIncludesProperties(sample *goja.Object) {
	var first goja.Value
	for _, key := range a.ListStringKeys(sample) {
		failure := a.Catch(func() { a.Clone().assertProperty(arguments{a.KeyToValue(key), a.GetByKey(sample, key)}) })
		switch {
		case failure == nil && a.HasFlag(Negate):
			return
		case failure != nil && !a.HasFlag(Negate):
			panic(failure)
		case first == nil:
			first = failure
		}
	}
	if first != nil {
		panic(first)
	}
}

var (
	pathStep   = lazyregexp.New(`\[(\d+)\]|(?:\\.|[^.\[])+|\[(?:\\.|[^.\[])*`)
	pathEscape = lazyregexp.New(`\\([.\[\]])`)
)

// ResolvePath reads a property path such as "a.b[0]" from subject, and reports whether the last property exists.
func (l *Library) ResolvePath(subject goja.Value, path string) (value goja.Value, exists bool) {
	var keys []jsvalue.Key
	for _, step := range pathStep().FindAllStringSubmatch(path, -1) {
		keys = append(keys, jsvalue.Key{Name: cmp.Or(step[1], pathEscape().ReplaceAllString(step[0], "$1"))})
	}
	if len(keys) == 0 {
		l.ThrowError("TypeError", "The path of a nested property must not be empty")
	}
	return l.ResolveKeys(subject, keys)
}

// ResolveKeys is [Library.ResolvePath] for a path that is already split.
func (l *Library) ResolveKeys(subject goja.Value, keys []jsvalue.Key) (value goja.Value, exists bool) {
	value = subject
	for _, key := range keys {
		exists = l.HasKey(value, key)
		if !exists {
			return goja.Undefined(), false
		}
		value = l.GetByKey(value, key)
	}
	return value, exists
}

func (a *Assertion) assertProperty(args arguments) {
	name := args.At(0)
	switch kind := ecma.TypeOf(name); {
	case a.HasFlag(nested) && kind != "string":
		a.Fail("the argument to property must be a string when using nested syntax")
	case kind != "string" && kind != "number" && kind != "symbol":
		a.Fail("the argument to property must be a string, number, or symbol")
	case a.HasFlag(nested) && a.HasFlag(own):
		a.Fail(`The "nested" and "own" flags cannot be combined.`)
	case ecma.IsNullish(a.Subject):
		a.Fail("Target cannot be null or undefined.")
	}
	key := jsvalue.ToKey(name)
	value := a.GetByKey(a.Subject, key)
	exists := a.HasKey(a.Subject, key)
	if a.HasFlag(nested) {
		value, exists = a.ResolvePath(a.Subject, key.Name)
	} else if a.HasFlag(own) {
		exists = a.HasOwnKey(a.Subject, key)
	}
	failureMessage := func() FailureMessage {
		return NewToNotMessage("have " + a.formatFlag(deep, "deep") + a.formatFlag(own, "own") + a.formatFlag(nested, "nested") + "property " + a.Inspect(name))
	}
	if (len(args) == 1 || !a.HasFlag(Negate)) && !a.IsSatisfied(exists) {
		a.ThrowAssertionError(failureMessage())
	}
	if len(args) > 1 && !a.IsSatisfied(exists && a.areEqual(args[1], value)) {
		a.ThrowAssertionError(FailureMessage{Positive: failureMessage().Positive + " of #{exp}, but got #{act}", Negated: failureMessage().Negated + " of #{act}"}.WithValues(args[1], value))
	}
	a.Subject = value
}

func (a *Assertion) assertDescriptor(args arguments) {
	name := a.Inspect(args.At(0))
	expected := args.At(1)
	if goja.IsString(expected) {
		a.setMessage(expected)
		expected = goja.Undefined()
	}
	actual := a.Invoke(a.Intrinsic("Object"), "getOwnPropertyDescriptor", a.Subject, args.At(0))
	if actual.ToBoolean() && expected.ToBoolean() {
		subject := "expected the own property descriptor for " + name + " on #{this} to "
		a.Assert(a.areDeeplyEqual(expected, actual), FailureMessage{Positive: subject + "match #{exp}, got #{act}", Negated: subject + "not match #{exp}"}.WithValues(expected, actual))
	} else {
		a.Assert(actual.ToBoolean(), NewToNotMessage("have an own property descriptor for "+name))
	}
	a.Subject = actual
}

// collectKeys returns the keys of the subject, and the expected keys in args.
func (a *Assertion) collectKeys(args arguments) (actual, expected []goja.Value) {
	subject := ecma.ClassTag(a.Subject)
	first := ecma.ClassTag(args.At(0))
	expected = slices.Clone(args)
	if first == "Array" {
		expected = ecma.ListElements(args[0])
	}
	if subject == "Map" || subject == "Set" {
		return a.CollectIterable(a.Invoke(a.Subject, "keys")), expected
	}
	if (first == "Array" || first == "Object") && len(args) > 1 {
		a.Fail("when testing keys against an object or an array you must give a single Array|Object|String argument or multiple String arguments")
	}
	if first == "Object" {
		expected = ecma.ListElements(a.Invoke(a.Intrinsic("Object"), "keys", args[0]))
	}
	for i, key := range expected {
		expected[i] = a.KeyToValue(jsvalue.ToKey(key))
	}
	for _, key := range a.ListKeys(a.Subject.ToObject(a.Runtime)) {
		actual = append(actual, a.KeyToValue(key))
	}
	return actual, expected
}

func (a *Assertion) assertKeys(args arguments) {
	actual, expected := a.collectKeys(args)
	if len(expected) == 0 {
		a.Fail("keys required")
	}
	found := 0
	distinct := a.CollectIterable(a.Construct(a.Intrinsic("Set"), ecma.NewArray(a.Runtime, expected)))
	for _, key := range distinct {
		if a.hasElement(actual, key) {
			found++
		}
	}
	pass := found == len(distinct) && (a.HasFlag(contains) || found == len(actual))
	conjunction := "and "
	if a.HasFlag(anyKey) {
		pass = found > 0
		conjunction = "or "
	}
	if a.IsSatisfied(pass) {
		return
	}
	names := make([]string, len(expected))
	for i, key := range expected {
		names[i] = a.Inspect(key)
	}
	noun := "key "
	if last := len(names) - 1; last > 0 {
		noun = "keys "
		names[last] = conjunction + names[last]
	}
	sortKeys := func(keys []goja.Value) goja.Value {
		slices.SortFunc(keys, func(x, y goja.Value) int { return ecma.CompareCodeUnits(a.Inspect(x), a.Inspect(y)) })
		return ecma.NewArray(a.Runtime, keys)
	}
	verb := a.formatFlag(deep, "deeply") + cmp.Or(a.formatFlag(contains, "contain"), "have ")
	a.ThrowAssertionError(NewToNotMessage(verb+noun+strings.Join(names, ", ")).WithValues(sortKeys(expected), sortKeys(actual)))
}

func (a *Assertion) assertMembers(args arguments) {
	for _, list := range []goja.Value{a.Subject, args.At(0)} {
		builtinMembers["iterable"].Get(a.withSubject(list))
	}
	predicate := "have the same " + a.formatFlag(ordered, "ordered") + "members as #{exp}"
	if a.HasFlag(contains) {
		predicate = "be " + prependArticle(a.formatFlag(ordered, "ordered")+"superset") + " of #{exp}"
	}
	a.Assert(a.hasMembers(a.CollectIterable(a.Subject), a.CollectIterable(args.At(0))), NewToNotMessage(predicate).WithValues(args.At(0), nil))
}

func (a *Assertion) hasMembers(actual, expected []goja.Value) bool {
	if !a.HasFlag(contains) && len(actual) != len(expected) {
		return false
	}
	if a.HasFlag(ordered) {
		return slices.EqualFunc(actual[:min(len(actual), len(expected))], expected, a.areEqual)
	}
	for _, member := range expected {
		i := slices.IndexFunc(actual, func(candidate goja.Value) bool { return a.areEqual(member, candidate) })
		if i < 0 {
			return false
		}
		if !a.HasFlag(contains) {
			actual[i] = actual[0]
			actual = actual[1:]
		}
	}
	return true
}

func (a *Assertion) assertOneOf(args arguments) {
	a.withSubject(args.At(0)).assertType("array")
	options := ecma.ListElements(args.At(0))
	pass := a.hasElement(options, a.Subject)
	predicate := cmp.Or(a.formatFlag(deep, "deeply equal"), "be ")
	if a.HasFlag(contains) {
		predicate = a.formatFlag(deep, "deeply") + "contain "
		pass = slices.ContainsFunc(options, func(option goja.Value) bool {
			return a.Invoke(a.Subject, "indexOf", option).ToInteger() >= 0 || a.hasElement(ecma.ListElements(a.Subject), option)
		})
	}
	a.Assert(pass, NewToNotMessage(predicate+"one of #{exp}").WithValues(args.At(0), nil))
}

func (a *Assertion) assertContainsSubset(args arguments) {
	a.Assert(a.hasSubset(a.Subject, args.At(0), 0), NewToNotMessage("contain subset #{exp}").WithValues(args.At(0), nil))
}

func (a *Assertion) hasSubset(actual, expected goja.Value, depth int) bool {
	a.CheckDepth(depth)
	sample := ecma.AsObject(expected)
	switch {
	case sample == nil || ecma.AsObject(actual) == nil || actual == expected:
		return actual.StrictEquals(expected)
	case ecma.IsArray(sample):
		elements := ecma.ListElements(actual)
		return ecma.IsArray(actual) && !slices.ContainsFunc(ecma.ListElements(sample), func(item goja.Value) bool {
			return !slices.ContainsFunc(elements, func(element goja.Value) bool { return a.hasSubset(element, item, depth+1) })
		})
	case a.InheritsFrom(sample, "Date"):
		return a.EqualAsChai(actual, sample)
	}
	return !slices.ContainsFunc(a.ListStringKeys(sample), func(key jsvalue.Key) bool {
		expectedValue := a.GetByKey(sample, key)
		value := a.GetByKey(actual, key)
		if ecma.IsCallable(expectedValue) {
			return !a.Call(expectedValue, nil, value).ToBoolean()
		}
		return !a.hasSubset(value, expectedValue, depth+1)
	})
}
