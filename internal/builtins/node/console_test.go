package node

import (
	"strings"
	"testing"
	"time"
)

func TestFormatDuration(t *testing.T) {
	for _, test := range []struct {
		elapsed  time.Duration
		expected string
	}{
		{1500 * time.Microsecond, "1.5ms"},
		{time.Second, "1.000s"},
		{61500 * time.Millisecond, "1:01.500 (m:ss.mmm)"},
		{time.Hour + 2*time.Minute + 3*time.Second, "1:02:03.000 (h:mm:ss.mmm)"},
	} {
		if actual := formatDuration(test.elapsed); actual != test.expected {
			t.Errorf("formatDuration(%v) = %q, expected %q", test.elapsed, actual, test.expected)
		}
	}
}

func TestRenderTableAlignsWideAndEmptyCells(t *testing.T) {
	actual := renderTable([]*tableColumn{{"i", map[int]string{0: "0", 1: "1"}}, {"a", map[int]string{1: "日本"}}})
	expected := strings.Join([]string{
		"┌───┬──────┐",
		"│ i │ a    │",
		"├───┼──────┤",
		"│ 0 │      │",
		"│ 1 │ 日本 │",
		"└───┴──────┘",
	}, "\n")
	if actual != expected {
		t.Errorf("actual:\n%s\nexpected:\n%s", actual, expected)
	}
}
