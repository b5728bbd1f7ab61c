// Package spelling has helpers for the wording of messages: "did you mean" suggestions and plurals.
package spelling

import (
	"strconv"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Nearest returns the candidate with the smallest case-insensitive edit distance from name, or "" if none is similar enough.
func Nearest(name string, candidates []string) (nearest string) {
	name = strings.ToLower(name)
	nearestDistance := max(2, len(name)/3) + 1
	for _, candidate := range candidates {
		lower := strings.ToLower(candidate)
		distance := levenshtein.ComputeDistance(name, lower)
		// Any two short names have a small edit distance, so they must also have the same first letter.
		if distance < min(nearestDistance, len(name)) && (2*distance <= len(name) || strings.HasPrefix(lower, name[:1])) {
			nearest = candidate
			nearestDistance = distance
		}
	}
	return nearest
}

// FormatCount returns count followed by noun, which takes an "s" unless count is 1.
func FormatCount(count int, noun string) string {
	if count != 1 {
		noun += "s"
	}
	return strconv.Itoa(count) + " " + noun
}
