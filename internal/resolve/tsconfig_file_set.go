package resolve

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/cloche/cloche/internal/glob"
)

// fileSet selects the source files of the configuration in dir. Its lists hold absolute paths or patterns, and are nil if unset.
type fileSet struct {
	dir                     string
	files, include, exclude []string
	// outDir has at most one element, and is the default of exclude.
	outDir []string
}

// contains reports whether path is listed in files, or matches include and not exclude.
func (s fileSet) contains(path string) bool {
	if slices.Contains(s.files, path) {
		return true
	}
	include, exclude := s.include, s.exclude
	if include == nil && s.files == nil {
		include = []string{s.dir}
	}
	if exclude == nil {
		exclude = s.outDir
	}
	path = filepath.ToSlash(path)
	return slices.ContainsFunc(include, func(pattern string) bool { return matchInclude(filepath.ToSlash(pattern), path) }) &&
		!slices.ContainsFunc(exclude, func(pattern string) bool { return matchWildcards(filepath.ToSlash(pattern)+"/**", path) })
}

// matchInclude matches path against an entry of "include". An entry without a wildcard in its last segment
// may name a directory. Wildcards do not match names that start with a dot.
func matchInclude(pattern, path string) bool {
	if glob.HasExtraDotSegments(pattern, path) {
		return false
	}
	if !strings.ContainsAny(filepath.Base(pattern), "*?") {
		pattern += "/**"
	}
	return matchWildcards(pattern, path)
}

var bracketEscaper = strings.NewReplacer("[", `\[`, "]", `\]`, "{", `\{`, "}", `\}`)

// matchWildcards matches path against a pattern in which only *, ** and ? are special.
func matchWildcards(pattern, path string) bool {
	return glob.MatchBasic(bracketEscaper.Replace(pattern), path)
}
