package equality

import (
	"slices"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/jestcompat/internal/dialect"
	"github.com/cloche/cloche/jestcompat/internal/jsvalue"
)

// areIterables reports whether the rule for iterables applies. Either object may be nil.
func (c *Comparer) areIterables(x, y *goja.Object) bool {
	if x == nil || y == nil || ecma.IsArray(x) || ecma.IsArray(y) || !ecma.IsIterable(x) || !ecma.IsIterable(y) {
		return false
	}
	return !c.Has(dialect.ViewsCompareAsBuffers) || !ecma.IsView(x) && !ecma.IsView(y)
}

func (c *comparison) equalIterables(x, y *goja.Object, mode Mode) bool {
	if !haveSameProperty(x, y, "constructor") {
		return false
	}
	for _, pair := range c.iterables {
		if pair[0] == x {
			return pair[1] == y
		}
	}
	c.iterables = append(c.iterables, [2]*goja.Object{x, y})
	defer func() { c.iterables = c.iterables[:len(c.iterables)-1] }()

	if !c.Has(dialect.IterablesForwardTesters) {
		mode = Mode{Rules: Iterables}
	}
	if !goja.IsUndefined(ecma.Get(x, "size")) {
		tag := ecma.ClassTag(x)
		unordered := !jsvalue.IsImmutable(x, "ORDERED")
		switch {
		case !haveSameProperty(x, y, "size"):
			return false
		case tag == "Set", unordered && jsvalue.IsImmutable(x, "SET"):
			return c.equalSets(x, y, mode)
		case tag == "Map", unordered && jsvalue.IsImmutable(x, "KEYED"):
			return c.equalMaps(x, y, mode)
		}
	}
	if !c.equalSequences(x, y, mode) {
		return false
	}
	if jsvalue.IsImmutable(x, "LIST") || jsvalue.IsImmutable(x, "RECORD") ||
		jsvalue.IsImmutable(x, "ORDERED") && (jsvalue.IsImmutable(x, "KEYED") || jsvalue.IsImmutable(x, "SET")) {
		return true
	}
	if c.IsJest() {
		mode = Mode{}
	}
	left := c.listExtraKeys(x)
	right := c.listExtraKeys(y)
	return slices.Equal(left, right) && !slices.ContainsFunc(left, func(key jsvalue.Key) bool {
		return !c.equalWithNewStack(c.GetByKey(x, key), c.GetByKey(y, key), mode)
	})
}

// listExtraKeys lists the properties of an iterable that are compared along with its elements.
func (c *comparison) listExtraKeys(iterable *goja.Object) []jsvalue.Key {
	switch {
	case ecma.KindOf(iterable) == ecma.KindTypedArray:
		names := c.ListStringKeys(iterable)
		return names[min(ecma.GetLength(iterable), len(names)):]
	case c.Has(dialect.IterablesCompareSymbolKeys):
		return slices.DeleteFunc(c.ListKeysWithAllSymbols(iterable), func(key jsvalue.Key) bool { return key == jsvalue.ToKey(goja.SymIterator) })
	}
	return c.ListStringKeys(iterable)
}

func (c *comparison) equalSequences(x, y *goja.Object, mode Mode) bool {
	if ecma.IsView(x) && ecma.IsView(y) && haveSameBytes(x, y) {
		return true
	}
	others := c.GetIterator(y)
	for value := range c.IterateRemaining(c.GetIterator(x)) {
		if other := c.StepIterator(others); other == nil || !c.equalWithNewStack(value, other, mode) {
			return false
		}
	}
	return c.StepIterator(others) == nil
}

func (c *comparison) equalSets(x, y *goja.Object, mode Mode) bool {
	candidates := circularCursor{load: func() []goja.Value { return c.CollectIterable(y) }}
	for value := range c.IterateRemaining(c.GetIterator(x)) {
		if !c.Invoke(y, "has", value).ToBoolean() && !candidates.findNext(func(other goja.Value) bool { return c.equalWithNewStack(value, other, mode) }) {
			return false
		}
	}
	return true
}

func (c *comparison) equalMaps(x, y *goja.Object, mode Mode) bool {
	candidates := circularCursor{load: func() []goja.Value { return c.CollectIterable(y) }}
	for entry := range c.IterateRemaining(c.GetIterator(x)) {
		key := ecma.GetElement(entry, 0)
		value := ecma.GetElement(entry, 1)
		if c.Invoke(y, "has", key).ToBoolean() && c.equalWithNewStack(value, c.Invoke(y, "get", key), mode) {
			continue
		}
		if !candidates.findNext(func(other goja.Value) bool {
			return c.equalWithNewStack(key, ecma.GetElement(other, 0), mode) && c.equalWithNewStack(value, ecma.GetElement(other, 1), mode)
		}) {
			return false
		}
	}
	return true
}

// circularCursor starts each search of a list where the previous one ended, so that collections with the same order
// compare in linear time. It calls load on first use.
type circularCursor struct {
	load  func() []goja.Value
	items []goja.Value
	next  int
}

func (c *circularCursor) findNext(matches func(goja.Value) bool) bool {
	if c.items == nil {
		c.items = c.load()
	}
	for range c.items {
		item := c.items[c.next]
		c.next = (c.next + 1) % len(c.items)
		if matches(item) {
			return true
		}
	}
	return false
}
