package coverage

import (
	"cmp"
	"slices"
)

// This file derives, from the values of V8's counters, the nested ranges that V8 reports.

// openEnd is the end offset of a continuation: the code after a statement that control may not
// flow out of. A continuation extends to the next block, or to the end of the enclosing block.
const openEnd = -1

// v8Block is a range of offsets, and the slot that counts its executions.
type v8Block struct{ start, end, slot int }

// v8Function is the range of a function, and the blocks directly in it.
type v8Function struct {
	v8Block
	// name is empty if V8 neither finds nor infers one.
	name   string
	blocks []v8Block
}

// countedRange is a range of offsets with its execution count.
type countedRange struct{ start, end, count int }

// compareRanges orders ranges by start offset, and an outer range before the ranges inside it.
func compareRanges(a, b countedRange) int {
	return cmp.Or(cmp.Compare(a.start, b.start), cmp.Compare(b.end, a.end))
}

// computeRanges returns the range of f, followed by the ranges in it whose count differs from that of their enclosing range.
func (f *v8Function) computeRanges(slots []int) []countedRange {
	functionRange := countedRange{f.start, f.end, slots[f.slot]}
	if functionRange.count == 0 {
		return []countedRange{functionRange}
	}
	var ranges []countedRange
	for _, block := range f.blocks {
		if block.start < f.end {
			ranges = append(ranges, countedRange{block.start, block.end, slots[block.slot]})
		}
	}
	slices.SortStableFunc(ranges, compareRanges)
	// Of a continuation and a block that start at the same offset, only the block is kept.
	ranges = slices.CompactFunc(ranges, func(a, b countedRange) bool { return a.start == b.start && min(a.end, b.end) == openEnd })
	ranges = filterRanges(functionRange, ranges, func(current, next *countedRange, parent countedRange) bool {
		switch {
		case current.end != openEnd:
		case next != nil:
			current.end = next.start
		case parent == functionRange:
			// The closing brace has the count of the function.
			current.end = parent.end - 1
		default:
			current.end = parent.end
		}
		return true
	})
	ranges = filterRanges(functionRange, ranges, joinWithNext)
	slices.SortStableFunc(ranges, compareRanges)
	ranges = filterRanges(functionRange, ranges, func(current, next *countedRange, parent countedRange) bool {
		if next != nil && compareRanges(*current, *next) == 0 {
			next.count = max(next.count, current.count)
			return false
		}
		return current.count != parent.count
	})
	ranges = filterRanges(functionRange, ranges, joinWithNext)
	ranges = slices.DeleteFunc(ranges, func(r countedRange) bool { return r.start == r.end })
	return slices.Insert(ranges, 0, functionRange)
}

// joinWithNext extends next over current if they are adjacent and have the same count, and reports whether current remains.
func joinWithNext(current, next *countedRange, _ countedRange) bool {
	if next == nil || next.start != current.end || next.count != current.count {
		return true
	}
	next.start = current.start
	return false
}

// filterRanges returns the ranges for which keep returns true. keep may change current and
// next, which is the range after current, or nil if that is outside their parent.
func filterRanges(functionRange countedRange, ranges []countedRange, keep func(current, next *countedRange, parent countedRange) bool) []countedRange {
	kept := ranges[:0]
	parents := []countedRange{functionRange}
	for index := range ranges {
		current := &ranges[index]
		for len(parents) > 1 && parents[len(parents)-1].end <= current.start {
			parents = parents[:len(parents)-1]
		}
		parent := parents[len(parents)-1]
		var next *countedRange
		if index+1 < len(ranges) && ranges[index+1].start < parent.end {
			next = &ranges[index+1]
		}
		isKept := keep(current, next, parent)
		if isKept {
			parents = append(parents, *current)
			kept = append(kept, *current)
		}
	}
	return kept
}

// reportedFunction is a function as V8 reports it.
type reportedFunction struct {
	name   string
	ranges []countedRange
}

// reportFunctions returns the functions as V8 reports them, omitting one that did not run if its
// enclosing function did not run either. functions must be sorted as by [compareRanges].
func reportFunctions(functions []*v8Function, slots []int) (reported []reportedFunction) {
	var parents []countedRange
	for _, function := range functions {
		for len(parents) > 0 && parents[len(parents)-1].end <= function.start {
			parents = parents[:len(parents)-1]
		}
		if slots[function.slot] > 0 || len(parents) == 0 || parents[len(parents)-1].count > 0 {
			ranges := function.computeRanges(slots)
			parents = append(parents, ranges[0])
			reported = append(reported, reportedFunction{function.name, ranges})
		}
	}
	return reported
}

// countLookup requests that the execution count at offset be stored in slot.
type countLookup struct{ offset, slot int }

// resolveLookups stores in slots the count of the innermost range that contains each of lookups, which must be sorted by offset.
func resolveLookups(lookups []countLookup, functions []reportedFunction, slots []int) {
	var ranges, open []countedRange
	for _, function := range functions {
		ranges = append(ranges, function.ranges...)
	}
	slices.SortStableFunc(ranges, compareRanges)
	for _, query := range lookups {
		for len(ranges) > 0 && ranges[0].start <= query.offset {
			open = append(open, ranges[0])
			ranges = ranges[1:]
		}
		for len(open) > 0 && open[len(open)-1].end <= query.offset {
			open = open[:len(open)-1]
		}
		if len(open) > 0 {
			slots[query.slot] = open[len(open)-1].count
		}
	}
}
