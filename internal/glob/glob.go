// Package glob is the only place where cloche matches glob patterns. Patterns and paths use "/" as the separator.
//
// Users write patterns in two syntaxes, which give different meanings to the same text:
//
//   - [Compile] and [CompileSet] take the syntax of picomatch, which Jest, Vitest and Vite use. It has extended groups such as
//     +(spec|test), which no Go library implements, so picomatch.go translates it to a regular expression.
//   - The functions in basic.go take only *, **, ?, [class] and {a,b}, and treat every other character as a literal.
//     That is the syntax of cloche's own APIs, node:fs, node:path and tsconfig.json. The library doublestar implements it.
package glob

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dlclark/regexp2/v2"

	"github.com/cloche/cloche/internal/lazyregexp"
)

// Options are the options of picomatch that differ between its callers. Its option dot is always on.
type Options struct {
	// POSIX makes [!a] a negated class. Without it, only [^a] is one.
	POSIX bool
	// IgnoreCase is the option nocase.
	IgnoreCase bool
	// Contains lets a pattern match any substring of a path.
	Contains bool
}

// Pattern is a compiled pattern in picomatch's syntax. It is safe for concurrent use.
type Pattern struct {
	compiled *regexp2.Regexp
}

// Compile compiles one pattern. It does not interpret a leading "!" as a negation; [CompileSet] does.
func Compile(pattern string, options Options) (*Pattern, error) {
	flags := regexp2.ECMAScript
	if options.IgnoreCase {
		flags |= regexp2.IgnoreCase
	}
	compiled, err := regexp2.Compile(translate(pattern, options), flags)
	if err != nil {
		return nil, fmt.Errorf("%q is not a valid glob", pattern)
	}
	return &Pattern{compiled}, nil
}

// Match reports whether path matches the pattern.
func (p *Pattern) Match(path string) bool {
	// The only possible error is a timeout, and none is set.
	isMatch, _ := p.compiled.MatchString(path)
	return isMatch
}

// RegexpSource returns the source of the equivalent JavaScript regular expression.
func (p *Pattern) RegexpSource() string { return p.compiled.String() }

// Set is a list of patterns in which, as in Jest, a later pattern overrides an earlier one.
type Set []setEntry

type setEntry struct {
	pattern               *Pattern
	isAbsolute, isNegated bool
}

// CompileSet compiles patterns, each of which may be negated with "!". A trailing "/" is ignored.
func CompileSet(patterns []string, options Options) (Set, error) {
	var set Set
	for _, pattern := range patterns {
		positive, isNegated := CutNegation(pattern)
		compiled, err := Compile(strings.TrimSuffix(positive, "/"), options)
		if err != nil {
			return nil, err
		}
		set = append(set, setEntry{pattern: compiled, isAbsolute: filepath.IsAbs(positive), isNegated: isNegated})
	}
	return set, nil
}

// Match reports whether the set selects a file. Absolute patterns are matched against absolutePath, and the others against
// relativePath. A set of only negated patterns selects every file that none of them matches. An empty set selects nothing.
func (s Set) Match(absolutePath, relativePath string) bool {
	isSelected := len(s) > 0 && !slices.ContainsFunc(s, func(entry setEntry) bool { return !entry.isNegated })
	for _, entry := range s {
		path := relativePath
		if entry.isAbsolute {
			path = absolutePath
		}
		// Only a pattern that would change the result needs to be matched.
		if isSelected == entry.isNegated && entry.pattern.Match(path) {
			isSelected = !entry.isNegated
		}
	}
	return isSelected
}

// CutNegation removes the "!" that negates pattern, and reports whether there was one. It keeps the "!" of a group such as !(a).
func CutNegation(pattern string) (positive string, isNegated bool) {
	if strings.HasPrefix(pattern, "!(") {
		return pattern, false
	}
	return strings.CutPrefix(pattern, "!")
}

var (
	specialCharacter   = lazyregexp.New(`[\\*?+@!()\[\]{}|,]`)
	literalDirectories = lazyregexp.New(`^(?:(?:\\.|[^\\*?()\[{|])*/)?`)
	escapedCharacter   = lazyregexp.New(`\\(.)`)
)

// Quote returns a pattern that matches only path.
func Quote(path string) string { return specialCharacter().ReplaceAllString(path, `\$0`) }

// Split splits pattern after the last "/" that precedes its first wildcard. base is unescaped, and is empty or ends with "/".
func Split(pattern string) (base, rest string) {
	literal := literalDirectories().FindString(pattern)
	return escapedCharacter().ReplaceAllString(literal, "$1"), pattern[len(literal):]
}

// HasExtraDotSegments reports whether more segments of path than of pattern start with a dot, not counting the first of each.
// Callers whose wildcards must not match hidden files use it to reject a path.
func HasExtraDotSegments(pattern, path string) bool {
	return strings.Count(path, "/.") > strings.Count(pattern, "/.")
}
