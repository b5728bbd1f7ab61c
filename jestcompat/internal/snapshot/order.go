package snapshot

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"unicode/utf16"
)

// collation is the order in which Jest and Vitest sort the ASCII characters from the hyphen on.
const collation = "./:;<=>?@[\\]^_`{|}~\x7f-0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"

// listSortedKeys returns the keys of entries in the natural order of a snapshot file, in which 9 precedes 10.
func listSortedKeys(entries map[string]string) []string {
	weights := make(map[string][]float64, len(entries))
	for key := range entries {
		weights[key] = computeSortKey(key)
	}
	return slices.SortedFunc(maps.Keys(entries), func(a, b string) int {
		return cmp.Or(slices.Compare(weights[a], weights[b]), strings.Compare(a, b))
	})
}

// computeSortKey returns one weight for each UTF-16 code unit of key. A number without a leading zero instead has two: the
// weight of the digit 1, and then its value.
func computeSortKey(key string) (weights []float64) {
	inNumber := false
	for _, unit := range utf16.Encode([]rune(key)) {
		digit := unit >= '0' && unit <= '9'
		inNumber = inNumber && digit
		if inNumber {
			weights[len(weights)-1] = weights[len(weights)-1]*10 + float64(unit-'0')
			continue
		}
		inNumber = digit && unit != '0'
		switch rank := strings.IndexRune(collation, rune(unit)); {
		case inNumber:
			weights = append(weights, float64('-'+strings.IndexByte(collation, '1')), float64(unit-'0'))
		case rank >= 0:
			weights = append(weights, float64('-'+rank))
		default:
			weights = append(weights, float64(unit))
		}
	}
	return weights
}
