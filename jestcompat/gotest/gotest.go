package gotest

import (
	"path/filepath"
	"testing"

	"github.com/cloche/cloche/jestcompat"
)

// Run runs a Jest or Vitest suite, and adds to t a subtest for each file and, below that, for each test.
// The whole suite runs before the first subtest reports, so the flag -run of go test only hides
// tests. To skip them, use [jestcompat.Options.NamePattern].
func Run(t *testing.T, options jestcompat.Options) {
	t.Helper()
	report, err := jestcompat.Run(t.Context(), options)
	if err != nil {
		t.Fatal(err)
	}
	reportFailures(t, report.Failures)
	for _, file := range report.Files {
		t.Run(filepath.Base(file.Path), func(t *testing.T) {
			for _, log := range file.Logs {
				t.Log(log.Text)
			}
			reportFailures(t, file.Failures)
			for _, test := range file.Tests {
				t.Run(test.Name("/"), func(t *testing.T) {
					reportFailures(t, test.Failures)
					if test.Status == jestcompat.Skipped || test.Status == jestcompat.Todo {
						t.Skip(test.Status)
					}
				})
			}
		})
	}
}

func reportFailures(t *testing.T, failures []jestcompat.Failure) {
	t.Helper()
	for _, failure := range failures {
		t.Error("\n" + failure.String())
	}
}
