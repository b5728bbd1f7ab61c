package node

import (
	"testing"
)

func TestFindCallEnd(t *testing.T) {
	for _, test := range []struct {
		text, expected string
	}{
		{"(a); b()", "(a)"},
		{"ok(f(a), g()) // comment", "ok(f(a), g())"},
		{"(')', \"(\", `)`);", "(')', \"(\", `)`)"},
		{`('\')');`, `('\')')`},
		{"(a &&", "(a &&"},
	} {
		if actual := test.text[:findCallEnd(test.text)]; actual != test.expected {
			t.Errorf("call in %q = %q, expected %q", test.text, actual, test.expected)
		}
	}
}
