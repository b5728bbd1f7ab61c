package inspect_test

import (
	"testing"

	"github.com/cloche/cloche/internal/builtins/inspect"
)

// The expected values are the results of util.stripVTControlCharacters in Node 26.
func TestStripEscapeSequences(t *testing.T) {
	for _, test := range []struct {
		text, expected string
	}{
		{"a", "a"},
		{"\u001b[1;31ma\u001b[0m", "a"},
		{"\u001b]8;;https://example.com\u0007a\u001b]8;;\u0007", "a"},
	} {
		if actual := inspect.StripEscapeSequences(test.text); actual != test.expected {
			t.Errorf("StripEscapeSequences(%q) = %q, expected %q", test.text, actual, test.expected)
		}
	}
}

func TestDisplayWidth(t *testing.T) {
	for _, test := range []struct {
		text     string
		expected int
	}{
		{"", 0},
		{"abc", 3},
		{"日本", 4},
		{"😀", 2},
		{"e\u0301", 1},
		{"a\u200b\tb", 2},
		{"\x1b[31mred\x1b[39m", 3},
	} {
		if actual := inspect.DisplayWidth(test.text); actual != test.expected {
			t.Errorf("DisplayWidth(%q) = %d, expected %d", test.text, actual, test.expected)
		}
	}
}
