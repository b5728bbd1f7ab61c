package spelling

import "testing"

func TestNearest(t *testing.T) {
	candidates := []string{"bail", "ci", "testTimeout", "hookTimeout"}
	for name, expected := range map[string]string{
		"testTimout":  "testTimeout",
		"HOOKTIMEOUT": "hookTimeout",
		"bial":        "bail",
		"xyz":         "",
		"coverage":    "",
		"":            "",
	} {
		if actual := Nearest(name, candidates); actual != expected {
			t.Errorf("Nearest(%q): got %q, expected %q", name, actual, expected)
		}
	}
}

func TestFormatCount(t *testing.T) {
	for count, expected := range []string{"0 files", "1 file", "2 files"} {
		if actual := FormatCount(count, "file"); actual != expected {
			t.Errorf("FormatCount(%d): got %q, expected %q", count, actual, expected)
		}
	}
}
