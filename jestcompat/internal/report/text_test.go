package report

import (
	"path/filepath"
	"testing"
	"time"
)

func TestTextFormatting(t *testing.T) {
	dir := t.TempDir()
	for _, test := range []struct{ actual, expected string }{
		{formatDuration(999 * time.Millisecond), "999 ms"},
		{formatDuration(1250 * time.Millisecond), "1.25 s"},
		{sanitizeText("\x1b[31mred\x1b[0m\r\n\ttab"), "red\n\ttab"},
		{sanitizeText("\x1b[2J\a\r"), `\x1b[2J\x07\x0d`},
		{toSingleLine("a\r\nb"), `a\nb`},
		{truncateToWidth("abcdefghij", 10), "abcdefghij"},
		{truncateToWidth("abcdefghij", 5), "ab…ij"},
		{truncateToWidth("一二三四五", 6), "一…五"},
		{makeRelative(dir, filepath.Join(dir, "src", "a.js")), "src/a.js"},
		{makeRelative(dir, dir+"-other"), dir + "-other"},
	} {
		if test.actual != test.expected {
			t.Errorf("got %q, expected %q", test.actual, test.expected)
		}
	}
}
