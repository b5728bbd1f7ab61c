package engine_test

import (
	"strconv"
	"testing"

	"github.com/cloche/cloche/internal/engine"
)

func TestPositionAt(t *testing.T) {
	for _, c := range []struct {
		name     string
		source   *engine.Source
		offset   int
		expected string
	}{
		{"start", &engine.Source{Text: "ab"}, 0, ":1:1"},
		{"after LF", &engine.Source{Text: "a\nbc"}, 3, ":2:2"},
		{"after CRLF", &engine.Source{Text: "a\r\nb"}, 3, ":2:1"},
		{"after CR", &engine.Source{Text: "a\rb"}, 2, ":2:1"},
		{"after a line separator", &engine.Source{Text: "a\u2028b"}, 4, ":2:1"},
		{"columns count code units", &engine.Source{Text: "é😀x"}, 6, ":1:4"},
		{"past the end", &engine.Source{Text: "ab"}, 99, ":1:3"},
		{"offsets on the first line", &engine.Source{Text: "ab", LineOffset: 10, ColumnOffset: 5}, 1, ":11:7"},
		{"offsets on a later line", &engine.Source{Text: "a\nb", LineOffset: 10, ColumnOffset: 5}, 2, ":12:1"},
	} {
		t.Run(c.name, func(t *testing.T) {
			expectEqual(t, "the position", c.source.PositionAt(c.offset).String(), c.expected)
		})
	}
}

func TestCodeFrame(t *testing.T) {
	for _, c := range []struct {
		name, text   string
		line, column int
		expected     string
	}{
		{"two lines of context", "a\nb\nc\nd\ne\nf\ng\n", 4, 1, "  2 | b\n  3 | c\n> 4 | d\n    | ^\n  5 | e\n  6 | f"},
		{"no empty last line", "abc\n", 1, 3, "> 1 | abc\n    |   ^"},
		{"tabs before the caret", "\ta b", 1, 4, "> 1 | \ta b\n    | \t  ^"},
		{"no such line", "a", 3, 1, ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			source := &engine.Source{Text: c.text}
			actual := source.CodeFrame(engine.Position{Line: c.line, Column: c.column})
			expectEqual(t, "the code frame", strconv.Quote(actual), strconv.Quote(c.expected))
		})
	}
}
