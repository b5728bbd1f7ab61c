package node

import (
	"bytes"
	"slices"
	"strings"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/builtins/inspect"
	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/internal/engine"
	"github.com/cloche/cloche/internal/membrane"
)

// equalityMode selects one of the deep comparisons of node:assert and util.isDeepStrictEqual.
type equalityMode string

// The values are the names that embedded JavaScript uses.
const (
	strictEquality equalityMode = "strict"
	// skipPrototypeEquality is strictEquality without the comparison of prototypes.
	skipPrototypeEquality equalityMode = "unprototyped"
	// looseEquality compares primitives with ==, and ignores prototypes and symbol keys.
	looseEquality equalityMode = "loose"
	// partialEquality requires only that actual contains everything in expected.
	partialEquality equalityMode = "partial"
)

// isDeepEqual reports whether actual and expected are deeply equal. Call it inside the VM.
func isDeepEqual(vm *engine.VM, mode equalityMode, actual, expected goja.Value) bool {
	c := comparison{vm: vm, mode: mode, inProgress: map[objectPair]bool{}}
	return c.equal(actual, expected)
}

type objectPair [2]*goja.Object

type comparison struct {
	vm   *engine.VM
	mode equalityMode
	// inProgress holds the pairs being compared. A pair that is reached again through a cycle counts as equal.
	inProgress map[objectPair]bool
}

const maxComparisonDepth = 10_000

func (c *comparison) equal(actual, expected goja.Value) bool {
	a, aIsObject := actual.(*goja.Object)
	b, bIsObject := expected.(*goja.Object)
	a = membrane.UnwrapForInspection(a)
	b = membrane.UnwrapForInspection(b)
	switch {
	case !aIsObject && !bIsObject:
		return actual.SameAs(expected) || c.mode == looseEquality && actual.Equals(expected)
	case !aIsObject || !bIsObject:
		return false
	case a == b, c.inProgress[objectPair{a, b}]:
		return true
	case len(c.inProgress) > maxComparisonDepth:
		panic(c.vm.NewStackOverflowError())
	case ecma.IsCallable(a), ecma.IsCallable(b), getApparentKind(a) != getApparentKind(b), ecma.ToStringTag(a) != ecma.ToStringTag(b):
		return false
	case c.mode == strictEquality && !c.haveSameClass(a, b):
		return false
	}
	c.inProgress[objectPair{a, b}] = true
	defer delete(c.inProgress, objectPair{a, b})
	return c.equalContents(a, b) && c.equalProperties(a, b)
}

// haveSameClass compares the constructors of two objects if a inherits one, and otherwise their prototypes.
func (c *comparison) haveSameClass(a, b *goja.Object) bool {
	if a.Prototype() == b.Prototype() {
		return true
	}
	class := ecma.Get(a, "constructor")
	inherited := !goja.IsUndefined(class) && !c.vm.HasOwn(a, c.vm.ToValue("constructor"))
	return inherited && class.SameAs(ecma.Get(b, "constructor"))
}

// getApparentKind returns the kind of object, treating a proxy as an array or a plain object.
func getApparentKind(object *goja.Object) ecma.Kind {
	switch kind := ecma.KindOf(object); {
	case kind != ecma.KindProxy:
		return kind
	case ecma.IsArray(object):
		return ecma.KindArray
	default:
		return ecma.KindObject
	}
}

// equalFields compares the named properties. In a partial comparison, those that b does not define are skipped.
func (c *comparison) equalFields(a, b *goja.Object, names ...string) bool {
	return !slices.ContainsFunc(names, func(name string) bool {
		expected := ecma.Get(b, name)
		optional := c.mode == partialEquality && (goja.IsUndefined(expected) || name == "message" && !expected.ToBoolean())
		return !optional && !c.equal(ecma.Get(a, name), expected)
	})
}

// equalContents compares the internal slots of two objects of the same kind.
func (c *comparison) equalContents(a, b *goja.Object) bool {
	switch kind := getApparentKind(a); kind {
	case ecma.KindArray:
		if c.mode == partialEquality {
			return c.hasSubsequence(ecma.ListElements(a), ecma.ListElements(b))
		}
		return c.equalFields(a, b, "length")
	case ecma.KindDate:
		return c.vm.CallPrototypeMethod("Date", "getTime", a).SameAs(c.vm.CallPrototypeMethod("Date", "getTime", b))
	case ecma.KindRegExp:
		return c.equalFields(a, b, "source", "flags", "lastIndex")
	case ecma.KindBoxed:
		_, first := c.vm.Unbox(a)
		_, second := c.vm.Unbox(b)
		return first.SameAs(second)
	case ecma.KindArrayBuffer, ecma.KindDataView, ecma.KindTypedArray:
		return c.equalBytes(a, b)
	case ecma.KindMap, ecma.KindSet:
		return c.equalEntries(a, b, kind)
	case ecma.KindWeakMap, ecma.KindWeakSet, ecma.KindPromise:
		return false
	}
	if c.vm.IsError(a) || c.vm.IsError(b) {
		return c.vm.IsError(a) == c.vm.IsError(b) && c.equalErrors(a, b)
	}
	// These classes store their state in private fields.
	switch ecma.ToStringTag(a) {
	case "URL":
		return c.equalFields(a, b, "href")
	case "KeyObject":
		return c.vm.Invoke(a, "equals", b).ToBoolean()
	case "CryptoKey":
		return c.equalFields(a, b, "type", "extractable", "algorithm", "usages") && c.equal(c.getKeyObject(a), c.getKeyObject(b))
	}
	return true
}

// keyObjectMethod names the method that returns the KeyObject of a CryptoKey, in the global symbol registry.
const keyObjectMethod = "cloche.keyObject"

// getKeyObject returns undefined for the CryptoKey of a polyfill.
func (c *comparison) getKeyObject(key *goja.Object) goja.Value {
	method := key.GetSymbol(c.vm.SymbolFor(keyObjectMethod))
	if method == nil {
		return goja.Undefined()
	}
	return c.vm.Call(method, key)
}

func (c *comparison) equalErrors(a, b *goja.Object) bool {
	cause := c.vm.ToValue("cause")
	actualHasCause := c.vm.HasOwn(a, cause)
	expectedHasCause := c.vm.HasOwn(b, cause)
	if actualHasCause != expectedHasCause && (c.mode != partialEquality || expectedHasCause) {
		return false
	}
	return c.equalFields(a, b, "message", "name", "cause", "errors")
}

func (c *comparison) equalBytes(a, b *goja.Object) bool {
	first, _ := ecma.GetBytes(a)
	second, _ := ecma.GetBytes(b)
	switch {
	case c.mode == looseEquality && strings.HasPrefix(ecma.ToStringTag(a), "Float"):
		return slices.EqualFunc(ecma.ListElements(a), ecma.ListElements(b), goja.Value.Equals)
	case bytes.Equal(first, second):
		return true
	case c.mode == partialEquality && ecma.KindOf(a) == ecma.KindTypedArray:
		return c.hasSubsequence(ecma.ListElements(a), ecma.ListElements(b))
	case c.mode == partialEquality:
		return c.hasSubsequence(ecma.ListElements(c.vm.NewUint8Array(first)), ecma.ListElements(c.vm.NewUint8Array(second)))
	}
	return false
}

// hasSubsequence reports whether the elements of expected occur in actual in the same order.
func (c *comparison) hasSubsequence(actual, expected []goja.Value) bool {
	for _, item := range actual {
		if len(expected) > 0 && c.equal(item, expected[0]) {
			expected = expected[1:]
		}
	}
	return len(expected) == 0
}

// equalEntries compares two Maps or Sets, matching each expected entry with a distinct actual entry.
func (c *comparison) equalEntries(a, b *goja.Object, kind ecma.Kind) bool {
	actualKeys, actualValues := c.vm.ListEntries(a)
	expectedKeys, expectedValues := c.vm.ListEntries(b)
	if len(actualKeys) < len(expectedKeys) || c.mode != partialEquality && len(actualKeys) != len(expectedKeys) {
		return false
	}
	// An entry whose key is in both collections, with equal values, is excluded from the quadratic search.
	findUnmatched := func(keys, values []goja.Value, other *goja.Object, equal func(own, others goja.Value) bool) (indexes []int) {
		for i, key := range keys {
			if kind == ecma.KindSet && !c.vm.CallPrototypeMethod("Set", "has", other, key).ToBoolean() ||
				kind == ecma.KindMap && (!c.vm.CallPrototypeMethod("Map", "has", other, key).ToBoolean() || !equal(values[i], c.vm.CallPrototypeMethod("Map", "get", other, key))) {
				indexes = append(indexes, i)
			}
		}
		return indexes
	}
	unmatchedExpected := findUnmatched(expectedKeys, expectedValues, a, func(own, others goja.Value) bool { return c.equal(others, own) })
	if len(unmatchedExpected) == 0 {
		return true
	}
	unmatchedActual := findUnmatched(actualKeys, actualValues, b, c.equal)
	for _, i := range unmatchedExpected {
		found := slices.IndexFunc(unmatchedActual, func(j int) bool {
			return c.equal(actualKeys[j], expectedKeys[i]) && (kind == ecma.KindSet || c.equal(actualValues[j], expectedValues[i]))
		})
		if found < 0 {
			return false
		}
		unmatchedActual = slices.Delete(unmatchedActual, found, found+1)
	}
	return true
}

func (c *comparison) listKeys(object *goja.Object) []string {
	kind := getApparentKind(object)
	if kind == ecma.KindTypedArray && ecma.Get(object, "length").ToInteger() > inspect.MaxScannedLength {
		return nil
	}
	if kind == ecma.KindTypedArray || kind == ecma.KindArray && c.mode == partialEquality {
		return slices.DeleteFunc(c.vm.ListEnumerableNames(object), ecma.IsArrayIndex)
	}
	return c.vm.ListEnumerableNames(object)
}

func (c *comparison) equalProperties(a, b *goja.Object) bool {
	if !equalKeyedValues(c, c.listKeys(a), c.listKeys(b), func(name string) bool { return c.equal(c.vm.GetByWTF8Name(a, name), c.vm.GetByWTF8Name(b, name)) }) {
		return false
	}
	return c.mode == looseEquality || equalKeyedValues(c, a.Symbols(), b.Symbols(), func(key *goja.Symbol) bool { return c.equal(a.GetSymbol(key), b.GetSymbol(key)) })
}

// equalKeyedValues reports whether equal holds for every expected key, and actual has those keys. Unless the comparison is partial,
// actual must have no other keys.
func equalKeyedValues[K comparable](c *comparison, actual, expected []K, equal func(K) bool) bool {
	if !slices.Equal(actual, expected) {
		present := make(map[K]bool, len(actual))
		for _, key := range actual {
			present[key] = true
		}
		if c.mode != partialEquality && len(actual) != len(expected) || slices.ContainsFunc(expected, func(key K) bool { return !present[key] }) {
			return false
		}
	}
	return !slices.ContainsFunc(expected, func(key K) bool { return !equal(key) })
}
