package node

import (
	"slices"
	"strings"

	"github.com/cloche/cloche/internal/glob"
)

// matchesGlob matches a slash-separated path. As in a shell, a wildcard does not match a name's leading dot.
func matchesGlob(name, pattern string) bool {
	if !glob.MatchBasic(pattern, name) {
		return false
	}
	for segment := range strings.SplitSeq(name, "/") {
		if strings.HasPrefix(segment, ".") && !matchesDotSegmentExplicitly(pattern, segment) {
			return false
		}
	}
	return true
}

func matchesDotSegmentExplicitly(pattern, segment string) bool {
	return slices.ContainsFunc(strings.Split(pattern, "/"), func(part string) bool {
		return glob.MatchBasic(part, segment) && !strings.ContainsAny(part[:1], "*?[")
	})
}
