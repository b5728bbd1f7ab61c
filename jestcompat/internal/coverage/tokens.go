package coverage

import (
	"slices"
	"sort"
	"unicode/utf16"

	"github.com/cloche/cloche/internal/compile"
)

// point is a source position: a line and a UTF-16 column, numbered as in [Span].
type point [2]int

func (p point) line() int   { return p[0] }
func (p point) column() int { return p[1] }

func (p point) compare(other point) int { return slices.Compare(p[:], other[:]) }

// advanceBy returns the point after text, which starts at p.
func (p point) advanceBy(text string) point {
	for _, character := range text {
		if character == '\n' {
			p = point{p.line() + 1, 0}
		} else {
			p[1] += utf16.RuneLen(character)
		}
	}
	return p
}

// tokenList is a text with its tokens.
type tokenList struct {
	text   string
	tokens []compile.Token
	// starts has the point at which each token starts.
	starts []point
}

func newTokenList(text string) *tokenList {
	list := &tokenList{text: text, tokens: compile.Tokenize(text)}
	position := point{1, 0}
	offset := 0
	for _, token := range list.tokens {
		position = position.advanceBy(text[offset:token.Start])
		offset = token.Start
		list.starts = append(list.starts, position)
	}
	return list
}

// findToken returns the index of the first token that starts at or after offset.
func (t *tokenList) findToken(offset int) int {
	return sort.Search(len(t.tokens), func(i int) bool { return t.tokens[i].Start >= offset })
}

// tokenText returns "" for an index out of range.
func (t *tokenList) tokenText(index int) string {
	if index < 0 || index >= len(t.tokens) {
		return ""
	}
	return t.text[t.tokens[index].Start:t.tokens[index].End]
}

// tokenStart returns the length of the text for an index past the last token.
func (t *tokenList) tokenStart(index int) int {
	if index >= len(t.tokens) {
		return len(t.text)
	}
	return t.tokens[index].Start
}

// findClosingBracket returns the index of the bracket that closes the one at index.
func (t *tokenList) findClosingBracket(index int) int {
	closing := index + 1
	for closing < len(t.tokens) && t.tokens[closing].Depth > t.tokens[index].Depth {
		closing++
	}
	return closing
}

// pointAt converts a byte offset, clamped to the text, to a position.
func (t *tokenList) pointAt(offset int) point {
	offset = max(0, min(offset, len(t.text)))
	index := t.findToken(offset+1) - 1
	if index < 0 {
		return point{1, 0}.advanceBy(t.text[:offset])
	}
	return t.starts[index].advanceBy(t.text[t.tokens[index].Start:offset])
}
