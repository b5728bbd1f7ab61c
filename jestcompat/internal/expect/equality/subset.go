package equality

import (
	"slices"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/jestcompat/internal/dialect"
	"github.com/cloche/cloche/jestcompat/internal/jsvalue"
)

// isPattern reports whether the Subset rule treats object, which may be nil, as a set of expected properties.
func (c *Comparer) isPattern(object *goja.Object) bool {
	if object == nil || ecma.IsArray(object) || c.IsRunnerError(object) || c.InheritsFrom(object, "Date") {
		return false
	}
	return !c.Has(dialect.SubsetExcludesCollections) || !c.InheritsFrom(object, "Map") && !c.InheritsFrom(object, "Set")
}

// hasNonRootProperty reports whether value has key as an own or inherited property, excluding Object.prototype.
func (c *Comparer) hasNonRootProperty(value goja.Value, key jsvalue.Key) bool {
	root := c.Intrinsic("Object").Get("prototype")
	for object := ecma.AsObject(value); object != nil && object != root; object = object.Prototype() {
		if c.HasOwnKey(object, key) {
			return true
		}
	}
	return false
}

func (c *comparison) hasSubset(value goja.Value, pattern *goja.Object, mode Mode) bool {
	if slices.Contains(c.subsets, pattern) {
		return c.equalWithNewStack(value, pattern, mode.without(Subset))
	}
	c.subsets = append(c.subsets, pattern)
	defer func() { c.subsets = c.subsets[:len(c.subsets)-1] }()
	for _, key := range c.ListKeys(pattern) {
		if key.IsSymbol() && c.IsVitest() {
			break
		}
		if !c.hasNonRootProperty(value, key) || !c.equalWithNewStack(c.GetByKey(value, key), c.GetByKey(pattern, key), mode) {
			return false
		}
	}
	return true
}

// TrimToSubset returns a copy of value with only the properties that pattern has, so that a diff shows no others. It also
// returns the number of omitted properties.
func (c *Comparer) TrimToSubset(value, pattern goja.Value) (trimmed goja.Value, omitted int) {
	t := trimmer{Comparer: c, copies: map[goja.Value]goja.Value{}}
	return t.trimValue(value, pattern, 0), t.omitted
}

type trimmer struct {
	*Comparer
	copies  map[goja.Value]goja.Value
	omitted int
}

func (t *trimmer) trimValue(value, pattern goja.Value, depth int) goja.Value {
	t.CheckDepth(depth)
	object := ecma.AsObject(value)
	switch {
	case object == nil, ecma.AsObject(pattern) == nil, t.InheritsFrom(object, "Date"):
		return value
	case t.copies[object] != nil:
		return t.copies[object]
	case ecma.IsArray(object) != ecma.IsArray(pattern), ecma.IsArray(object) && ecma.GetLength(object) != ecma.GetLength(pattern):
		return value
	case !ecma.IsArray(object) && t.Equal(object, pattern, Iterables|Subset):
		return pattern
	}
	kept := t.NewObject()
	if ecma.IsArray(object) {
		kept = t.NewArray()
	} else if class := ecma.Get(object, "constructor"); t.IsVitest() && ecma.IsCallable(class) {
		ecma.DefineHidden(kept, "constructor", class)
	}
	t.copies[object] = kept
	defer delete(t.copies, object)
	for _, key := range t.ListKeys(object) {
		part := t.GetByKey(object, key)
		if t.hasNonRootProperty(pattern, key) {
			t.DefineByKey(kept, key, t.trimValue(part, t.GetByKey(pattern, key), depth+1))
			continue
		}
		t.omitted++
		if inner := ecma.AsObject(part); inner != nil && !ecma.IsArray(inner) {
			t.omitted += len(t.ListKeys(inner))
		}
	}
	if len(t.ListKeys(kept)) == 0 {
		return value
	}
	return kept
}
