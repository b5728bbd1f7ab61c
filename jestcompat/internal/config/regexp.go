package config

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/dlclark/regexp2/v2"

	"github.com/cloche/cloche/internal/lazyregexp"
)

// Regexp is a JavaScript regular expression that is independent of any realm. It is safe for concurrent use.
type Regexp struct {
	compiled *regexp2.Regexp
	flags    string
}

// CompileRegexp compiles the source and flags of a RegExp.
func CompileRegexp(source, flags string) (*Regexp, error) {
	options := regexp2.ECMAScript
	if strings.Contains(flags, "i") {
		options |= regexp2.IgnoreCase
	}
	if strings.Contains(flags, "m") {
		options |= regexp2.Multiline
	}
	compiled, err := regexp2.Compile(source, options)
	if err != nil {
		return nil, fmt.Errorf("/%s/ is not a valid regular expression: %w", source, err)
	}
	return &Regexp{compiled: compiled, flags: flags}, nil
}

// String returns the source.
func (r *Regexp) String() string { return r.compiled.String() }

// MarshalText encodes the regular expression as its flags, a slash and its source.
func (r *Regexp) MarshalText() ([]byte, error) { return []byte(r.flags + "/" + r.String()), nil }

// UnmarshalText is the inverse of [Regexp.MarshalText].
func (r *Regexp) UnmarshalText(text []byte) error {
	flags, source, _ := strings.Cut(string(text), "/")
	pattern, err := CompileRegexp(source, flags)
	if err == nil {
		*r = *pattern
	}
	return err
}

// Match reports whether text contains a match.
func (r *Regexp) Match(text string) bool {
	matched, _ := r.compiled.MatchString(text)
	return matched
}

// FindGroups returns the first match in text followed by its capture groups, or nil if there is no match.
func (r *Regexp) FindGroups(text string) []string {
	match, _ := r.compiled.FindStringMatch(text)
	if match == nil {
		return nil
	}
	var groups []string
	for _, group := range match.Groups() {
		groups = append(groups, group.String())
	}
	return groups
}

// Replace implements String.prototype.replace: it replaces the first match in text, or all with the flag g.
func (r *Regexp) Replace(text, replacement string) string {
	count := 1
	if strings.Contains(r.flags, "g") {
		count = -1
	}
	replaced, err := r.compiled.Replace(text, replacement, -1, count)
	if err != nil {
		return text
	}
	return replaced
}

// RegexpList is a list of alternatives.
type RegexpList []*Regexp

// Match reports whether text contains a match of any element.
func (l RegexpList) Match(text string) bool {
	return slices.ContainsFunc(l, func(pattern *Regexp) bool { return pattern.Match(text) })
}

var groupReference = lazyregexp.New(`\$\d+`)

// ExpandGroups replaces $0, $1 and so on in a moduleNameMapper target with groups, the result of [Regexp.FindGroups].
func ExpandGroups(target string, groups []string) string {
	return groupReference().ReplaceAllStringFunc(target, func(reference string) string {
		if index, err := strconv.Atoi(reference[1:]); err == nil && index < len(groups) {
			return groups[index]
		}
		return ""
	})
}
