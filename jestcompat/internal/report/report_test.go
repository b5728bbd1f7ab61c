package report

import (
	"strings"
	"testing"
	"time"

	"github.com/cloche/cloche/internal/engine"
	"github.com/cloche/cloche/jestcompat/internal/result"
	"github.com/cloche/cloche/jestcompat/internal/snapshot"
)

// newRun returns a run in /project with a test of each status, and a file that failed to load.
func newRun() *result.Run {
	start := time.UnixMilli(1_000_000)
	failure := result.Failure{Message: "a < b\n100%", Position: engine.Position{File: "/project/a.js", Line: 3, Column: 4}}
	return &result.Run{Start: start, Duration: 1500 * time.Millisecond, UnfinishedCount: 1, Files: []*result.File{
		{
			Path: "/project/a.test.js", Project: "unit", Start: start, Duration: 1500 * time.Millisecond,
			Tests: []result.Test{
				{Ancestors: []string{"cart"}, Title: "adds", Status: result.Passed, Attempts: 2, Duration: 5 * time.Millisecond},
				{Title: "sorts, fast", Status: result.Failed, Attempts: 1, Failures: []result.Failure{failure}},
				{Title: "later", Status: result.Skipped},
				{Title: "someday", Status: result.Todo},
			},
			Logs:      []result.Log{{Test: "cart > adds", Stderr: true, Text: "::warning\n"}},
			Snapshots: snapshot.Summary{Matched: 2, Obsolete: []string{"old 1"}},
		},
		{Path: "/project/b.test.js", Start: start, Failures: []result.Failure{{During: "loading", Message: "SyntaxError"}}},
	}}
}

func TestConsole(t *testing.T) {
	const expected = `FAIL [unit] a.test.js (4 tests, 1.50 s)
  ✓ cart > adds (5 ms)
  ✕ sorts, fast
  ○ later
  ✎ someday

  stderr | cart > adds
  | ::warning

  ● sorts, fast

    a < b
    100%

FAIL b.test.js (0 tests, 0 ms)

  ● The file failed: loading

    SyntaxError


Files:     2 failed, 1 not finished, 3 total
Tests:     1 failed, 1 skipped, 1 todo, 1 passed, 4 total
Snapshots: 1 obsolete, 2 passed, 2 total
Time:      1.50 s
`
	var output strings.Builder
	console := Console{Output: &output, Dir: "/project", Verbose: true}
	run := newRun()
	for _, file := range run.Files {
		console.HandleEvent(result.Event{Kind: result.FileStarted})
		console.HandleEvent(result.Event{Kind: result.Progress, Running: []result.Activity{{Path: file.Path}}})
		console.HandleEvent(result.Event{Kind: result.FileFinished, File: file})
	}
	console.PrintSummary(run)
	if output.String() != expected {
		t.Errorf("got:\n%s\nexpected:\n%s", &output, expected)
	}
}

func TestConsoleErasesItsProgress(t *testing.T) {
	var output strings.Builder
	console := Console{Output: &output, Dir: "/project", Columns: 80, FileCount: 2}
	console.HandleEvent(result.Event{Kind: result.Progress, Running: []result.Activity{{Path: "/project/a.js", Name: "adds", Elapsed: 2 * time.Second}}})
	console.HandleEvent(result.Event{Kind: result.FileFinished, File: &result.File{Path: "/project/a.js"}})
	const expected = "RUNS a.js > adds (2.00 s)\n0 of 2 files\n\x1b[2A\x1b[JPASS a.js (0 tests, 0 ms)\n"
	if output.String() != expected {
		t.Errorf("got %q, expected %q", &output, expected)
	}
}

func TestWriteGitHub(t *testing.T) {
	var output strings.Builder
	if err := WriteGitHub(&output, newRun(), "/project"); err != nil {
		t.Fatal(err)
	}
	const expected = "::error title=sorts%2C fast,file=a.js,line=3,col=4::a < b%0A100%25\n" +
		"::error title=b.test.js%3A loading,file=b.test.js::SyntaxError\n"
	if output.String() != expected {
		t.Errorf("got %q, expected %q", &output, expected)
	}
}

func TestWriteJUnit(t *testing.T) {
	for _, test := range []struct {
		names    result.JUnitNames
		expected string
	}{
		{result.JUnitNames{}, `<testsuites name="cloche" tests="5" failures="1" errors="1" skipped="2" time="1.500">`},
		{result.JUnitNames{}, `<testcase classname="unit: a.test.js" name="cart &gt; adds" file="a.test.js" time="0.005">`},
		{result.JUnitNames{}, `<failure message="a &lt; b">`},
		{result.JUnitNames{}, `<error message="(loading) SyntaxError">`},
		{result.JUnitNames{Run: "all"}, `<testsuites name="all"`},
		{result.JUnitNames{Suite: "{displayName}/{title}"}, `<testsuite name="unit/cart"`},
		{result.JUnitNames{Class: "{filename}", Case: "{classname}: {title}"}, `classname="a.test.js" name="cart: adds"`},
	} {
		run := newRun()
		run.Reporting.JUnitNames = test.names
		var output strings.Builder
		if err := WriteJUnit(&output, run, "/project"); err != nil {
			t.Fatal(err)
		}
		if !strings.Contains(output.String(), test.expected) {
			t.Errorf("expected %s in:\n%s", test.expected, &output)
		}
	}
}

func TestMergeJSONPreservesAReport(t *testing.T) {
	var written, rewritten strings.Builder
	if err := WriteJSON(&written, newRun()); err != nil {
		t.Fatal(err)
	}
	var merged result.Run
	if err := MergeJSON(&merged, strings.NewReader(written.String())); err != nil {
		t.Fatal(err)
	}
	if err := WriteJSON(&rewritten, &merged); err != nil {
		t.Fatal(err)
	}
	if rewritten.String() != written.String() {
		t.Errorf("got:\n%s\nexpected:\n%s", &rewritten, &written)
	}
}

func TestMergeJSONKeepsAFailure(t *testing.T) {
	for _, report := range []string{
		`{"success": false, "testResults": []}`,
		`{"success": true, "testResults": [], "wasInterrupted": true}`,
		`{"success": true, "testResults": [], "runExecError": {"message": "setup"}}`,
		`{"success": true, "testResults": [{"status": "failed"}]}`,
	} {
		var merged result.Run
		if err := MergeJSON(&merged, strings.NewReader(report)); err != nil {
			t.Fatal(err)
		}
		if merged.Success() {
			t.Errorf("%s: the merged run succeeds", report)
		}
	}
}

func TestMergeJSONRejectsOtherInput(t *testing.T) {
	for input, expected := range map[string]string{
		`{"name": "app"}`:  `missing field "testResults"`,
		`{"testResults": `: "unexpected EOF",
	} {
		err := MergeJSON(&result.Run{}, strings.NewReader(input))
		if err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("%s: got the error %v, expected %q", input, err, expected)
		}
	}
}
