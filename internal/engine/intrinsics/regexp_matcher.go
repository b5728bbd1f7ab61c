package intrinsics

import (
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"

	"github.com/dlclark/regexp2/v2"

	"github.com/cloche/cloche/internal/lazyregexp"
)

// matcher is a second compilation of a RegExp's pattern. Unlike goja's own, it
// accepts a subject that is already decoded, and reports the positions of groups. It is immutable.
type matcher struct {
	compiled *regexp2.Regexp
	unicode  bool
}

type matcherKey struct {
	source                                                      string
	ignoreCase, multiline, dotAll, unicode, unicodeSets, sticky bool
}

var matchers patternCache[matcherKey, matcher]

// getMatcher returns nil if the pattern does not compile.
func getMatcher(key matcherKey) *matcher {
	if cached := matchers.get(key); cached != nil {
		return cached
	}
	// The source may be a slice of a far longer string.
	key.source = strings.Clone(key.source)
	compiled, err := compileMatcher(key)
	if err != nil {
		return nil
	}
	created := &matcher{compiled, key.unicode}
	matchers.add(key, created, len(key.source))
	return created
}

func compileMatcher(key matcherKey) (*regexp2.Regexp, error) {
	options := regexp2.ECMAScript
	for option, enabled := range map[regexp2.RegexOptions]bool{
		regexp2.IgnoreCase: key.ignoreCase, regexp2.Multiline: key.multiline, regexp2.Singleline: key.dotAll, regexp2.Unicode: key.unicode,
	} {
		if enabled {
			options |= option
		}
	}
	flags := ""
	if key.unicodeSets {
		flags = "v"
	} else if key.unicode {
		flags = "u"
	}
	pattern, _, err := lowerPattern(key.source, flags)
	if err != nil {
		return nil, err
	}
	if key.unicode {
		pattern = joinEscapedPairs(pattern)
	}
	if key.sticky {
		// regexp2 reads \G as a letter where the u flag is off.
		pattern = `(?u:\G)(?:` + pattern + `)`
	}
	return regexp2.Compile(pattern, options)
}

// escapedPairs matches an escaped surrogate pair, or else any escape.
var escapedPairs = lazyregexp.New(`\\u([dD][89abAB][[:xdigit:]]{2})\\u([dD][c-fC-F][[:xdigit:]]{2})|\\.`)

// joinEscapedPairs replaces each escaped surrogate pair with its code point, as the u flag requires.
func joinEscapedPairs(pattern string) string {
	return escapedPairs().ReplaceAllStringFunc(pattern, func(escape string) string {
		digits := escapedPairs().FindStringSubmatch(escape)
		if digits[1] == "" {
			return escape
		}
		high, _ := strconv.ParseInt(digits[1], 16, 32)
		low, _ := strconv.ParseInt(digits[2], 16, 32)
		return string(utf16.DecodeRune(rune(high), rune(low)))
	})
}

// span is where a group matched, in code units; start is -1 if it did not participate.
type span struct {
	name       string
	start, end int
}

// findSpans returns the groups of the first match at or after the code unit from, or of the
// last one if last is set. They are nil if there is no match. The error is a timeout or a stack overflow.
func (m *matcher) findSpans(text decodedText, from int, last bool) (spans []span, err error) {
	// A search that starts inside a surrogate pair includes the pair.
	from, _ = text.findRune(from)
	err = m.compiled.FindRunesMatches(text.runes, from, func(found regexp2.MatchView) bool {
		spans = slices.Grow(spans[:0], found.GroupCount())
		for group := range found.GroupCount() {
			s := span{name: m.compiled.GroupNameFromNumber(group), start: -1}
			if start, length, ok := found.GroupRange(group); ok {
				s.start = text.getUnitOffset(start)
				s.end = text.getUnitOffset(start + length)
			}
			spans = append(spans, s)
		}
		return last
	})
	return spans, err
}
