package result

import (
	"testing"

	"github.com/cloche/cloche/internal/engine"
)

func TestFileStatus(t *testing.T) {
	for _, test := range []struct {
		file     File
		expected Status
	}{
		{File{}, Passed},
		{File{Tests: []Test{{Status: Passed}, {Status: Skipped}}}, Passed},
		{File{Tests: []Test{{Status: Todo}, {Status: Skipped}}}, Passed},
		{File{Tests: []Test{{Status: Skipped}, {Status: Skipped}}}, Skipped},
		{File{Tests: []Test{{Status: Passed}, {Status: Failed}}}, Failed},
		{File{Tests: []Test{{Status: Skipped}}, Failures: []Failure{{}}}, Failed},
	} {
		if actual := test.file.Status(); actual != test.expected {
			t.Errorf("%+v: got %s, expected %s", test.file, actual, test.expected)
		}
	}
}

func TestFailureString(t *testing.T) {
	position := engine.Position{File: "/a.js", Line: 1, Column: 2}
	for _, test := range []struct {
		failure  Failure
		expected string
	}{
		{Failure{During: "loading", Message: "m"}, "m"},
		{Failure{Message: "m", Diff: "d", CodeFrame: "c"}, "m\n\nd\n\nc"},
		{Failure{Message: "m", Frames: []engine.Frame{{Function: "f", Position: position}}}, "m\n    at f (/a.js:1:2)"},
		{Failure{Message: "m", Phase: "parse", Position: position}, "m\n  Failed in the parse phase at /a.js:1:2"},
		{Failure{Message: "m", Phase: "load", ImportChain: []engine.Position{position}}, "m\n  Failed in the load phase\n    imported from /a.js:1:2"},
		{Failure{Message: "m", Causes: []Failure{{Message: "cause"}}}, "m\nCaused by: cause"},
	} {
		if actual := test.failure.String(); actual != test.expected {
			t.Errorf("got %q, expected %q", actual, test.expected)
		}
	}
}
