// Package equality implements the deep equality of Jest's and Vitest's matchers, and that of Chai.
//
// A realm has one [Comparer]. A [Mode] selects the user's equality testers and the built-in rules. The rules are
// implemented in Go, and are wrapped as tester functions only when JavaScript code needs them (testers.go).
package equality

import (
	"bytes"
	"slices"
	"strings"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/jestcompat/internal/dialect"
	"github.com/cloche/cloche/jestcompat/internal/jsvalue"
)

// Rule is a bit set of the rules that a comparison adds to plain recursive equality.
type Rule uint8

// The rules. All but Undefined correspond to one of Jest's equality testers.
const (
	// Iterables compares maps, sets and other iterables by what they yield.
	Iterables Rule = 1 << iota
	// Subset ignores the properties that the second value lacks.
	Subset
	// Types distinguishes objects of different classes.
	Types
	// Sparse distinguishes a hole in an array from undefined.
	Sparse
	// Buffers compares the bytes of ArrayBuffers.
	Buffers
	// Undefined distinguishes a missing property from one whose value is undefined.
	Undefined

	// Strict holds the rules of toStrictEqual.
	Strict = Iterables | Types | Sparse | Buffers | Undefined
)

// Mode selects the testers and rules of a comparison.
type Mode struct {
	// Testers are JavaScript equality testers, which take precedence over Rules.
	Testers []goja.Value
	Rules   Rule
}

func (m Mode) without(rules Rule) Mode {
	m.Rules &^= rules
	return m
}

// Comparer compares the values of a realm.
type Comparer struct {
	*jsvalue.Realm
	// Testers are those of expect.addEqualityTesters.
	Testers []goja.Value

	// ruleTesters caches the results of GetTester, and context is the `this` value of a tester.
	ruleTesters map[Rule]goja.Value
	context     *goja.Object
}

// Equal compares with the realm's testers and the given rules.
func (c *Comparer) Equal(a, b goja.Value, rules Rule) bool {
	return c.EqualInMode(a, b, Mode{Testers: c.Testers, Rules: rules})
}

// EqualInMode compares a and b with only the testers and rules in mode.
func (c *Comparer) EqualInMode(a, b goja.Value, mode Mode) bool {
	state := comparison{Comparer: c}
	return state.equal(a, b, mode)
}

// comparison is the state of one call of [Comparer.EqualInMode].
type comparison struct {
	*Comparer
	// objects, iterables and subsets are the stacks of enclosing values, for cycle detection.
	objects, iterables [][2]*goja.Object
	subsets            []*goja.Object
	depth              int
}

// IsAsymmetric reports whether value is an asymmetric matcher.
func IsAsymmetric(value goja.Value) bool { return ecma.HasMethod(value, "asymmetricMatch") }

func (c *comparison) equal(a, b goja.Value, mode Mode) bool {
	if first := IsAsymmetric(a); first != IsAsymmetric(b) {
		matcher := b
		value := a
		if first {
			matcher = a
			value = b
		}
		// A mock that responds to every method name also has asymmetricMatch, but returns undefined.
		if result := c.callAsymmetricMatch(matcher, value, mode); !goja.IsUndefined(result) {
			return result.ToBoolean()
		}
	}
	if equal, decided := c.runTesters(a, b, mode); decided {
		return equal
	}
	x := ecma.AsObject(a)
	y := ecma.AsObject(b)
	if y == nil {
		return a.SameAs(b)
	}
	c.depth++
	c.CheckDepth(c.depth)
	equal := c.equalToObject(a, x, y, mode)
	c.depth--
	return equal
}

// equalToObject compares a with the object y. x is a as an object, or nil if a is not an object.
func (c *comparison) equalToObject(a goja.Value, x, y *goja.Object, mode Mode) bool {
	if x == y {
		return true
	}
	if mode.Rules&Iterables != 0 && c.areIterables(x, y) {
		return c.equalIterables(x, y, mode)
	}
	if mode.Rules&Subset != 0 && c.isPattern(y) {
		return c.hasSubset(a, y, mode)
	}
	if x == nil || mode.Rules&Types != 0 && !c.haveSameClass(x, y) {
		return false
	}
	if mode.Rules&Buffers != 0 && c.areBuffers(x, y) {
		return haveSameBytes(x, y)
	}
	areErrors := c.IsRunnerError(x) && c.IsRunnerError(y)
	if areErrors {
		if !c.Has(dialect.ErrorsCompareProperties) {
			return haveSameProperty(x, y, "message")
		}
	}
	tag := ecma.ClassTag(x)
	if tag != ecma.ClassTag(y) {
		return false
	}
	if equal, decided := c.equalByTag(x, y, tag); decided {
		return equal
	}
	if tag == "Array" && mode.Rules&Sparse != 0 {
		mode.Rules = mode.Rules&^Sparse | Undefined
	}
	if tag == "Array" && (c.Has(dialect.EqualityCountsDefinedKeys) || mode.Rules&Undefined != 0) && !haveSameProperty(x, y, "length") {
		return false
	}
	for _, pair := range slices.Backward(c.objects) {
		if pair[0] == x || pair[1] == y {
			return pair == [2]*goja.Object{x, y}
		}
	}
	c.objects = append(c.objects, [2]*goja.Object{x, y})
	equal := areErrors && c.equalErrors(x, y, mode) || !areErrors && c.equalProperties(x, y, mode)
	c.objects = c.objects[:len(c.objects)-1]
	return equal
}

// equalWithNewStack compares a and b as an equality tester does: with an empty objects stack, and without the Undefined rule.
func (c *comparison) equalWithNewStack(a, b goja.Value, mode Mode) bool {
	outer := c.objects
	c.objects = outer[len(outer):]
	equal := c.equal(a, b, mode.without(Undefined))
	c.objects = outer
	return equal
}

func haveSameProperty(x, y *goja.Object, name string) bool {
	return ecma.Get(x, name).StrictEquals(ecma.Get(y, name))
}

func (c *Comparer) haveSameClass(x, y *goja.Object) bool {
	return haveSameProperty(x, y, "constructor") || c.IsJest() && ecma.IsArray(x) && ecma.IsArray(y)
}

func (c *Comparer) areBuffers(x, y *goja.Object) bool {
	switch kind := ecma.KindOf(x); {
	case c.Has(dialect.ViewsCompareAsBuffers) && ecma.IsView(x):
		return ecma.IsView(y)
	case kind == ecma.KindArrayBuffer && ecma.ClassTag(x) == "ArrayBuffer", kind == ecma.KindDataView && c.IsVitest():
		return kind == ecma.KindOf(y)
	}
	return false
}

func haveSameBytes(x, y *goja.Object) bool {
	left, _ := ecma.GetBytes(x)
	right, _ := ecma.GetBytes(y)
	return bytes.Equal(left, right)
}

// equalByTag compares objects whose value is in internal slots rather than properties. decided is false for any other object.
func (c *comparison) equalByTag(x, y *goja.Object, tag string) (equal, decided bool) {
	switch tag {
	case "Array":
		return false, false
	case "Boolean", "Number", "String":
		return c.Invoke(x, "valueOf").SameAs(c.Invoke(y, "valueOf")), true
	case "Date":
		left := x.ToNumber()
		right := y.ToNumber()
		return left.StrictEquals(right) || c.IsVitest() && left.SameAs(right), true
	case "RegExp":
		return haveSameProperty(x, y, "source") && haveSameProperty(x, y, "flags"), true
	case "URL":
		return haveSameProperty(x, y, "href"), c.Has(dialect.URLsCompareByHref)
	}
	if c.IsVitest() {
		if equal, decided := c.equalTemporals(x, y, tag); decided {
			return equal, true
		}
	}
	if isNode(x) && isNode(y) {
		return c.Invoke(x, "isEqualNode", y).ToBoolean(), true
	}
	return false, false
}

func (c *Comparer) equalTemporals(x, y *goja.Object, tag string) (equal, decided bool) {
	switch {
	case !strings.HasPrefix(tag, "Temporal."):
		return false, false
	case ecma.HasMethod(x, "equals"):
		return c.Invoke(x, "equals", y).ToBoolean(), true
	}
	return x.String() == y.String(), true
}

func isNode(object *goja.Object) bool {
	return goja.IsNumber(object.Get("nodeType")) && goja.IsString(object.Get("nodeName")) && ecma.HasMethod(object, "isEqualNode")
}

// equalErrors compares errors as Vitest does from version 3.
func (c *comparison) equalErrors(x, y *goja.Object, mode Mode) bool {
	if c.Has(dialect.ErrorsComparePrototypes) && x.Prototype() != y.Prototype() || !haveSameProperty(x, y, "name") || !haveSameProperty(x, y, "message") {
		return false
	}
	if cause := ecma.Get(y, "cause"); !goja.IsUndefined(cause) && !c.equal(ecma.Get(x, "cause"), cause, mode) {
		return false
	}
	if c.IsInstanceOfGlobal(x, "AggregateError") && c.IsInstanceOfGlobal(y, "AggregateError") && !c.equal(ecma.Get(x, "errors"), ecma.Get(y, "errors"), mode) {
		return false
	}
	return c.equal(c.CopyProperties(c.NewObject(), x), c.CopyProperties(c.NewObject(), y), mode)
}

func (c *comparison) equalProperties(x, y *goja.Object, mode Mode) bool {
	left := c.ListKeys(x)
	right := c.ListKeys(y)
	strict := mode.Rules&Undefined != 0
	aligned := slices.Equal(left, right)
	if strict && len(left) != len(right) {
		return false
	}
	shared := 0
	for _, key := range left {
		a := c.GetByKey(x, key)
		if !aligned && !c.HasOwnKey(y, key) {
			if strict || !c.equalsAbsent(a, y, key, mode) {
				return false
			}
			continue
		}
		shared++
		b := c.GetByKey(y, key)
		if !strict && c.Has(dialect.EqualityCountsDefinedKeys) && !haveSameDefinedKey(key, a, b) || !c.equal(a, b, mode) {
			return false
		}
	}
	if aligned {
		return true
	}
	for _, key := range right {
		if c.HasOwnKey(x, key) {
			shared--
		} else if strict || !c.equalsAbsent(c.GetByKey(y, key), x, key, mode) {
			return false
		}
	}
	// shared is not 0 if a key is enumerable on only one of the objects.
	return shared == 0
}

// haveSameDefinedKey reports whether a key with the values a and b is defined on both sides or on neither.
// A symbol whose value is undefined makes objects unequal, because the runners include it in the key count, but then treat it as missing.
func haveSameDefinedKey(key jsvalue.Key, a, b goja.Value) bool {
	if goja.IsUndefined(a) || goja.IsUndefined(b) {
		return a.SameAs(b) && !key.IsSymbol()
	}
	return true
}

// equalsAbsent reports whether a property with key and value is acceptable although other has no such own property.
func (c *comparison) equalsAbsent(value goja.Value, other *goja.Object, key jsvalue.Key, mode Mode) bool {
	if c.Has(dialect.EqualityCountsDefinedKeys) {
		return goja.IsUndefined(value) && !key.IsSymbol()
	}
	return (goja.IsUndefined(value) || IsAsymmetric(value)) && c.equal(value, c.GetByKey(other, key), mode)
}
