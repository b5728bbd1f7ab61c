package coverage

import (
	"slices"
	"testing"

	"pgregory.net/rapid"
)

const functionLength = 24

// drawRanges returns the range from start to end, followed by ranges that are nested in it.
func drawRanges(t *rapid.T, start, end, depth int) []Range {
	ranges := []Range{{Start: Boundary{Offset: start}, End: Boundary{Offset: end}, Count: rapid.IntRange(0, 3).Draw(t, "count")}}
	for depth > 0 && start < end && rapid.Bool().Draw(t, "hasChild") {
		childStart := rapid.IntRange(start, end-1).Draw(t, "start")
		start = rapid.IntRange(childStart+1, end).Draw(t, "end")
		ranges = append(ranges, drawRanges(t, childStart, start, depth-1)...)
	}
	return ranges
}

// expandCounts returns, for each offset, the count of the innermost range around it.
func expandCounts(ranges []Range) []int {
	counts := make([]int, functionLength)
	for _, r := range ranges {
		for offset := r.Start.Offset; offset < r.End.Offset; offset++ {
			counts[offset] = r.Count
		}
	}
	return counts
}

func TestMergedRangesHaveTheSumAtEachOffset(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		script, expected := &Script{}, make([]int, functionLength)
		for range rapid.IntRange(1, 4).Draw(t, "testFileCount") {
			ranges := drawRanges(t, 0, functionLength, 3)
			script.Functions = append(script.Functions, FunctionRanges{Ranges: ranges})
			for offset, count := range expandCounts(ranges) {
				expected[offset] += count
			}
		}
		if actual := expandCounts(script.mergeFunctions()[0].Ranges); !slices.Equal(actual, expected) {
			t.Fatalf("the merged counts are %v, expected %v", actual, expected)
		}
	})
}
