package equality

import (
	"slices"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/jestcompat/internal/jsvalue"
)

// EqualAsChai implements the deep equality of Chai's eql, which ignores equality testers and asymmetric matchers.
func (c *Comparer) EqualAsChai(a, b goja.Value) bool {
	return (&chaiComparison{Comparer: c}).equal(a, b)
}

// chaiComparison is the state of one call of [Comparer.EqualAsChai].
type chaiComparison struct {
	*Comparer
	// inProgress is the stack of pairs being compared. A pair that recurs is a cycle, and is assumed to be equal.
	inProgress [][2]*goja.Object
}

func (c *chaiComparison) equal(a, b goja.Value) bool {
	x := ecma.AsObject(a)
	y := ecma.AsObject(b)
	if x == nil || y == nil || x == y {
		return a.SameAs(b)
	}
	pair := [2]*goja.Object{x, y}
	tag := ecma.ClassTag(x)
	if slices.Contains(c.inProgress, pair) {
		return true
	}
	c.CheckDepth(len(c.inProgress))
	c.inProgress = append(c.inProgress, pair)
	defer func() { c.inProgress = c.inProgress[:len(c.inProgress)-1] }()
	return tag == ecma.ClassTag(y) && c.equalObjects(x, y, tag)
}

func (c *chaiComparison) equalObjects(x, y *goja.Object, tag string) bool {
	switch tag {
	case "String", "Number", "Boolean", "Date":
		return c.Invoke(x, "valueOf").SameAs(c.Invoke(y, "valueOf"))
	case "Promise", "Symbol", "WeakMap", "WeakSet":
		return false
	case "Error":
		return c.equalAt(x, y, []jsvalue.Key{{Name: "name"}, {Name: "message"}, {Name: "code"}})
	case "RegExp":
		return x.ToString().StrictEquals(y.ToString())
	case "ArrayBuffer":
		return haveSameBytes(x, y)
	case "DataView":
		return c.equalAt(x, y, []jsvalue.Key{{Name: "buffer"}})
	case "Array", "Arguments", "Generator":
		return slices.EqualFunc(c.ArrayFrom(x), c.ArrayFrom(y), c.equal)
	case "Map", "Set":
		return c.equalSorted(x, y)
	}
	if ecma.KindOf(x) == ecma.KindTypedArray {
		return haveSameBytes(x, y) || slices.EqualFunc(ecma.ListElements(x), ecma.ListElements(y), c.equal)
	}
	if equal, decided := c.equalTemporals(x, y, tag); decided {
		return equal
	}
	left := c.collectInheritedKeys(x)
	right := c.collectInheritedKeys(y)
	if len(left) != len(right) {
		return false
	}
	if len(left) == 0 {
		return c.equalSorted(x, y)
	}
	for key := range left {
		if !right[key] || !c.equal(c.GetByKey(x, key), c.GetByKey(y, key)) {
			return false
		}
	}
	return true
}

func (c *chaiComparison) equalAt(x, y goja.Value, keys []jsvalue.Key) bool {
	return !slices.ContainsFunc(keys, func(key jsvalue.Key) bool { return !c.equal(c.GetByKey(x, key), c.GetByKey(y, key)) })
}

// equalSorted compares the elements of x and y in the order of Array.prototype.sort. A non-iterable has no elements.
func (c *chaiComparison) equalSorted(x, y *goja.Object) bool {
	sortElements := func(object *goja.Object) []goja.Value {
		if !ecma.IsIterable(object) {
			return nil
		}
		return ecma.ListElements(c.Invoke(ecma.NewArray(c.Runtime, c.CollectIterable(object)), "sort"))
	}
	return slices.EqualFunc(sortElements(x), sortElements(y), c.equal)
}

// collectInheritedKeys returns the keys that for...in visits, and the object's own symbols.
func (c *chaiComparison) collectInheritedKeys(object *goja.Object) map[jsvalue.Key]bool {
	keys := map[jsvalue.Key]bool{}
	for holder := object; holder != nil; holder = holder.Prototype() {
		for _, key := range c.ListKeys(holder) {
			if holder == object || !key.IsSymbol() {
				keys[key] = true
			}
		}
	}
	return keys
}
