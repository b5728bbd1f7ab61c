package engine

import (
	"fmt"
	"sort"
	"strings"
	"sync"
	"sync/atomic"
	"unicode/utf16"
)

// Position is a location in the text that the user wrote. Lines and columns start
// at 1, and columns count UTF-16 code units, as in V8. Line 0 means unknown.
type Position struct {
	File         string
	Line, Column int
}

func (p Position) String() string {
	if p.Line == 0 {
		return p.File
	}
	return fmt.Sprintf("%s:%d:%d", p.File, p.Line, p.Column)
}

// Source relates the text that goja parses to the text that the user wrote.
// It must not change once it is in use, and is then safe for concurrent use.
type Source struct {
	// Name is the file name in stack traces.
	Name string
	// Referrer identifies the code to the handler of the import() calls in code that it compiles at run time.
	Referrer string
	// Text is JavaScript: the user's own, or what it was transformed to.
	Text string
	// PrefixLength is the length of the wrapper code that precedes Text on its first line when it is parsed.
	PrefixLength int
	// LineOffset and ColumnOffset shift positions, as the node:vm options do.
	LineOffset, ColumnOffset int
	// Original and Map are set when Text is a transformation. Map takes and
	// returns a line and column as in Position.
	Original string
	Map      func(line, column int) (originalLine, originalColumn int)

	syntax         sourceTree
	lineStartsOnce sync.Once
	lineStarts     []int
	mapURLOnce     sync.Once
	mapURL         string
	// parsedMap is the source map that a VM last read for the text. Another VM that reads the same bytes reuses it.
	parsedMap atomic.Pointer[sourceMap]
}

// PositionAt returns the position of a byte offset in Text.
func (s *Source) PositionAt(offset int) Position {
	starts := s.getLineStarts()
	offset = max(0, min(offset, len(s.Text)))
	line := sort.SearchInts(starts, offset+1)
	column := 1
	for _, r := range s.Text[starts[line-1]:offset] {
		column += utf16.RuneLen(r)
	}
	if s.Map != nil {
		line, column = s.Map(line, column)
	}
	if line == 1 {
		column += s.ColumnOffset
	}
	return Position{File: s.Name, Line: line + s.LineOffset, Column: column}
}

// convertParsedPosition returns the offset in Text of a line and byte column of the wrapped text.
func (s *Source) convertParsedPosition(line, column int) int {
	if line == 1 {
		column -= s.PrefixLength
	}
	return s.LineStart(line) + column - 1
}

// LineStart returns the offset in Text at which a line starts.
func (s *Source) LineStart(line int) int {
	starts := s.getLineStarts()
	return starts[max(1, min(line, len(starts)))-1]
}

func (s *Source) getLineStarts() []int {
	s.lineStartsOnce.Do(func() { s.lineStarts = findLineStarts(s.Text) })
	return s.lineStarts
}

func findLineStarts(text string) []int {
	starts := []int{0}
	for i, r := range text {
		switch {
		case r == '\n', r == '\r' && !strings.HasPrefix(text[i+1:], "\n"):
			starts = append(starts, i+1)
		case r == '\u2028', r == '\u2029':
			starts = append(starts, i+len("\u2028"))
		}
	}
	return starts
}

// CodeFrame returns the lines around position, with a caret under its column.
func (s *Source) CodeFrame(position Position) string {
	column := position.Column
	if position.Line-s.LineOffset == 1 {
		column -= s.ColumnOffset
	}
	return formatCodeFrame(s.userText(), position.Line-s.LineOffset, column, s.LineOffset)
}

// userText returns the text that positions refer to.
func (s *Source) userText() string {
	if s.Map != nil {
		return s.Original
	}
	return s.Text
}
