package coverage

import (
	"cmp"
	"slices"
)

// This file sums the ranges that several test files report for one function. Under [V8Ranges]
// each resulting range is a branch, so ranges must be split and joined exactly as the providers do.

// rangeTree is a range with its nested ranges.
type rangeTree struct {
	start, end Boundary
	// delta is the range's count minus that of its parent.
	delta    int
	children []*rangeTree
}

// buildRangeTree builds the tree of a function's ranges, which must be in pre-order.
func buildRangeTree(ranges []Range) *rangeTree {
	root := &rangeTree{start: ranges[0].Start, end: ranges[0].End, delta: ranges[0].Count}
	root.addChildRanges(ranges[1:], root.delta)
	return root
}

// addChildRanges adds the leading ranges that start inside t as descendants, and returns the rest. count is the absolute count of t.
func (t *rangeTree) addChildRanges(ranges []Range, count int) []Range {
	for len(ranges) > 0 && ranges[0].Start.Offset < t.end.Offset {
		child := &rangeTree{start: ranges[0].Start, end: ranges[0].End, delta: ranges[0].Count - count}
		t.children = append(t.children, child)
		ranges = child.addChildRanges(ranges[1:], ranges[0].Count)
	}
	return ranges
}

// appendRanges is the inverse of [buildRangeTree].
func (t *rangeTree) appendRanges(ranges []Range, parentCount int) []Range {
	count := parentCount + t.delta
	ranges = append(ranges, Range{Start: t.start, End: t.end, Count: count})
	for _, child := range t.children {
		ranges = child.appendRanges(ranges, count)
	}
	return ranges
}

func (t *rangeTree) hasSameRange(other *rangeTree) bool {
	return t.start.Offset == other.start.Offset && t.end.Offset == other.end.Offset
}

// splitAt ends t at a boundary inside it, and returns the part after that.
func (t *rangeTree) splitAt(boundary Boundary) *rangeTree {
	rest := &rangeTree{start: boundary, end: t.end, delta: t.delta}
	children := t.children
	t.end = boundary
	t.children = nil
	for _, child := range children {
		if child.start.Offset >= boundary.Offset {
			rest.children = append(rest.children, child)
			continue
		}
		t.children = append(t.children, child)
		if child.end.Offset > boundary.Offset {
			rest.children = append(rest.children, child.splitAt(boundary))
		}
	}
	return rest
}

// mergeRangeTrees sums trees, which must have the same range, and takes ownership of their nodes.
func mergeRangeTrees(trees []*rangeTree) *rangeTree {
	if len(trees) == 1 {
		return trees[0]
	}
	merged := &rangeTree{start: trees[0].start, end: trees[0].end}
	for _, tree := range trees {
		merged.delta += tree.delta
	}
	for {
		trees = slices.DeleteFunc(trees, func(tree *rangeTree) bool { return len(tree.children) == 0 })
		if len(trees) == 0 {
			return merged
		}
		// The longest of the children that start first decides the range of the next merged child.
		first := slices.MinFunc(trees, func(a, b *rangeTree) int {
			return cmp.Or(cmp.Compare(a.children[0].start.Offset, b.children[0].start.Offset), cmp.Compare(b.children[0].end.Offset, a.children[0].end.Offset))
		}).children[0]
		var parts []*rangeTree
		for _, tree := range trees {
			if part := tree.takeChildren(first.start, first.end); part != nil {
				parts = append(parts, part)
			}
		}
		merged.children = append(merged.children, mergeRangeTrees(parts))
	}
}

// takeChildren removes the parts of t's children between start and end, and returns them as one tree with that range, or nil if there are none.
func (t *rangeTree) takeChildren(start, end Boundary) *rangeTree {
	part := &rangeTree{start: start, end: end}
	for len(t.children) > 0 && t.children[0].start.Offset < max(end.Offset, start.Offset+1) {
		child := t.children[0]
		part.children = append(part.children, child)
		if child.end.Offset > end.Offset {
			t.children[0] = child.splitAt(end)
			break
		}
		t.children = t.children[1:]
	}
	switch {
	case len(part.children) == 0:
		return nil
	case len(part.children) == 1 && part.children[0].hasSameRange(part):
		return part.children[0]
	}
	return part
}

// normalize joins adjacent children that have the same count, and absorbs an only child that has the range of t.
func (t *rangeTree) normalize() {
	var joined []*rangeTree
	for _, child := range t.children {
		if last := len(joined) - 1; last >= 0 && joined[last].delta == child.delta && joined[last].end.Offset == child.start.Offset {
			joined[last].end = child.end
			joined[last].children = append(joined[last].children, child.children...)
		} else {
			joined = append(joined, child)
		}
	}
	for _, child := range joined {
		child.normalize()
	}
	t.children = joined
	if len(joined) == 1 && joined[0].hasSameRange(t) {
		t.delta += joined[0].delta
		t.children = joined[0].children
	}
}
