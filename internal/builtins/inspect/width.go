package inspect

import (
	"strings"
	"unicode"

	"golang.org/x/text/width"

	"github.com/cloche/cloche/internal/lazyregexp"
)

var escapeSequencePattern = lazyregexp.New(`(?s)\x1b\].*?(?:\x07|\x1b\\|\x{9c})|[\x1b\x{9b}][\[\]()#;?]*(?:\d{1,4}(?:[;:]\d{0,4})*)?[\dA-PR-TZcf-nq-uy=><~]`)

// StripEscapeSequences removes ANSI escape sequences from text.
func StripEscapeSequences(text string) string {
	if !strings.ContainsAny(text, "\x1b\u009b") {
		return text
	}
	return escapeSequencePattern().ReplaceAllString(text, "")
}

// DisplayWidth returns the number of terminal columns that text occupies.
func DisplayWidth(text string) (columns int) {
	for _, r := range StripEscapeSequences(text) {
		switch {
		case r >= ' ' && r <= '~':
			columns++
		case unicode.In(r, unicode.Cc, unicode.Cf, unicode.Mn, unicode.Me):
		case width.LookupRune(r).Kind() == width.EastAsianWide, width.LookupRune(r).Kind() == width.EastAsianFullwidth:
			columns += 2
		default:
			columns++
		}
	}
	return columns
}
