package engine

import (
	"fmt"
	"strings"
	"unicode/utf16"

	"github.com/dlclark/regexp2/v2"

	"github.com/cloche/cloche/internal/lazyregexp"
)

const (
	surrogateEscape = `\\u[dD][89a-fA-F][0-9a-fA-F]{2}`
	astral          = `[\x{10000}-\x{10FFFF}]`
	// patternAtom matches a group's name, a class, an escape or an astral character.
	patternAtom = `\(\?<[^=!>]*>|\[(?:[^\]\\]|\\.)*\]|` + surrogateEscape + `|\\k<[^>]*>|\\[^\x{10000}-\x{10FFFF}]|\\?` + astral
	// The marks of [MarkSurrogates] are taken from these Unicode blocks, whose characters have no case.
	privateUse, ideographs, blockSize = 0xE000, 0x4E00, 0x1900
	// markLength exceeds the size of the sets whose members regexp2 searches for as UTF-8.
	markLength = 130
)

var (
	surrogates   = lazyregexp.New(surrogateEscape)
	patternAtoms = lazyregexp.New("(?s)" + patternAtom)
)

// HasSurrogates reports whether a pattern needs [MarkSurrogates].
func HasSurrogates(source, flags string) bool {
	mayHaveSurrogates := strings.Contains(source, `\ud`) || strings.Contains(source, `\uD`) || strings.ContainsFunc(source, func(r rune) bool { return r > 0xFFFF })
	return mayHaveSurrogates && !strings.ContainsAny(flags, "uv") && surrogates().MatchString(escapeAstral(source))
}

// MarkSurrogates rewrites a pattern without the u flag so that regexp2 distinguishes its surrogates. regexp2 keys its
// tables of sets and strings by their UTF-8, in which all surrogates are equal, so it confuses [\uDC00-\uDFFF] with an earlier
// [\uD800-\uDBFF]. Each becomes a set with a mark: a unique range of other characters, which a lookahead excludes again.
func MarkSurrogates(source string) string {
	marked := map[string]string{}
	mark := func(class string) string {
		if marked[class] == "" {
			marked[class] = markClass(class, len(marked))
		}
		return marked[class]
	}
	return patternAtoms().ReplaceAllStringFunc(source, func(atom string) string {
		escaped := escapeAstral(atom)
		switch {
		case atom[0] == '(' || strings.HasPrefix(atom, `\k`) || !surrogates().MatchString(escaped):
			return atom
		case atom[0] == '[':
			return mark(escaped)
		}
		return surrogates().ReplaceAllStringFunc(strings.Replace(escaped, `\\u`, `\u`, 1), func(unit string) string { return mark("[" + unit + "]") })
	})
}

func markClass(class string, index int) string {
	body, negated := strings.CutPrefix(class[1:len(class)-1], "^")
	// A range goes first, so that a dash that starts the body stays a dash.
	members, err := regexp2.Compile(`[\x00-\x00`+body+"]", regexp2.ECMAScript)
	if err != nil {
		return class
	}
	for _, block := range []int{privateUse, ideographs} {
		runes := make([]rune, markLength)
		for i := range runes {
			runes[i] = rune(block + index%(blockSize-markLength) + i)
		}
		if overlaps, _ := members.MatchRunes(runes); overlaps {
			continue
		}
		mark := fmt.Sprintf(`\u%X-\u%X`, runes[0], runes[markLength-1])
		if negated {
			return "(?:[^" + mark + body + "]|(?=[" + mark + "])[^])"
		}
		return "(?:(?![" + mark + "])[" + mark + body + "])"
	}
	return class
}

func escapeAstral(text string) string {
	var escaped strings.Builder
	for _, r := range text {
		if high, low := utf16.EncodeRune(r); r > 0xFFFF {
			fmt.Fprintf(&escaped, `\u%X\u%X`, high, low)
		} else {
			escaped.WriteRune(r)
		}
	}
	return escaped.String()
}
