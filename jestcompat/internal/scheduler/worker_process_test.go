package scheduler

import (
	"errors"
	"testing"
)

func TestDescribeCrash(t *testing.T) {
	for _, test := range []struct{ stderr, expected string }{
		{"", "exit status 2"},
		{"some text\n", "exit status 2\nsome text"},
		{"runtime: goroutine stack exceeds limit\nfatal error: stack overflow\n\ngoroutine 1\n", "stack overflow"},
		{"panic: nil map\n\ngoroutine 1\n", "panic: nil map\n\ngoroutine 1\n"},
	} {
		if actual := describeCrash(errors.New("exit status 2"), test.stderr); actual != test.expected {
			t.Errorf("%q: got %q, expected %q", test.stderr, actual, test.expected)
		}
	}
}
