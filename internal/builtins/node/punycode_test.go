package node

import (
	"testing"
)

// The expected values are the results of punycode.encode in Node 26.
func TestPunycode(t *testing.T) {
	for _, test := range []struct {
		text, encoded string
	}{
		{"", ""},
		{"abc", "abc-"},
		{"mañana", "maana-pta"},
		{"☃-⌘", "--dqo34k"},
		{"a.ü", "a.-yka"},
		{"日本語", "wgv71a119e"},
	} {
		if actual, err := encodePunycode(test.text); err != nil || actual != test.encoded {
			t.Errorf("encodePunycode(%q) = %q, %v, expected %q", test.text, actual, err, test.encoded)
		}
		if actual, err := decodePunycode(test.encoded); err != nil || actual != test.text {
			t.Errorf("decodePunycode(%q) = %q, %v, expected %q", test.encoded, actual, err, test.text)
		}
	}
}
