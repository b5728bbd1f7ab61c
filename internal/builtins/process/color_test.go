package process_test

import (
	"testing"

	"github.com/cloche/cloche/internal/builtins/process"
)

// The expected values are the results of getColorDepth in Node 26.
func TestColorDepth(t *testing.T) {
	for _, test := range []struct {
		env      map[string]string
		expected int
	}{
		{map[string]string{"FORCE_COLOR": ""}, 4},
		{map[string]string{"FORCE_COLOR": "0"}, 1},
		{map[string]string{"FORCE_COLOR": "2"}, 8},
		{map[string]string{"FORCE_COLOR": "3"}, 24},
		{map[string]string{"NO_COLOR": "1", "TERM": "xterm-256color"}, 1},
		{map[string]string{"TERM": "dumb"}, 1},
		{map[string]string{"TERM": "xterm"}, 4},
		{map[string]string{"TERM": "xterm-256color"}, 8},
		{map[string]string{"COLORTERM": "truecolor"}, 24},
	} {
		lookup := func(name string) (string, bool) {
			value, ok := test.env[name]
			return value, ok
		}
		if actual := process.ColorDepth(lookup); actual != test.expected {
			t.Errorf("ColorDepth(%v) = %d, expected %d", test.env, actual, test.expected)
		}
	}
}
