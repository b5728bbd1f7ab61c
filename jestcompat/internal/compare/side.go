// Package compare runs a project's installed Jest or Vitest, and finds where its results differ from cloche's.
//
// [FindInstallation] locates the runner and Node. [Installation.Run] starts it with a reporter from js/, and returns
// a [Side]. [ConvertRun] returns the Side of cloche, and [FindDifferences] pairs the files and tests of the two.
package compare

import (
	"slices"
	"time"

	"github.com/cloche/cloche/jestcompat/internal/result"
)

// Side is what one of the two runners reported. The reporters in js/ write its Files and Errors as JSON.
type Side struct {
	// Name is "cloche", or the runner and its version.
	Name  string
	Files []File
	// Errors are those that belong to no file.
	Errors   []string
	Success  bool
	Duration time.Duration
}

// File is the result of one test file in one project.
type File struct {
	Path, Project string
	// Errors are those that belong to no test.
	Errors []string
	Tests  []Test
}

// Test is the result of one test.
type Test struct {
	// Titles are those of the enclosing describe blocks, outermost first, and then the test's own.
	Titles []string
	Status result.Status
	Errors []string
}

// ConvertRun converts the result of cloche's own run to a Side.
func ConvertRun(run *result.Run) *Side {
	side := &Side{Name: "cloche", Errors: formatFailures(run.Failures), Success: run.Success(), Duration: run.Duration}
	for _, file := range run.Files {
		converted := File{Path: file.Path, Project: file.Project, Errors: formatFailures(file.Failures)}
		for _, test := range file.Tests {
			titles := append(slices.Clip(test.Ancestors), test.Title)
			converted.Tests = append(converted.Tests, Test{Titles: titles, Status: test.Status, Errors: formatFailures(test.Failures)})
		}
		side.Files = append(side.Files, converted)
	}
	return side
}

func formatFailures(failures []result.Failure) (messages []string) {
	for _, failure := range failures {
		messages = append(messages, failure.String())
	}
	return messages
}

// CountTests returns the number of tests with each status.
func (s *Side) CountTests() map[result.Status]int {
	counts := map[result.Status]int{}
	for _, file := range s.Files {
		for _, test := range file.Tests {
			counts[test.Status]++
		}
	}
	return counts
}

// CountLoadFailures returns the number of files that failed before they declared a test.
func (s *Side) CountLoadFailures() (count int) {
	for _, file := range s.Files {
		if file.hasLoadFailure() {
			count++
		}
	}
	return count
}

func (f File) hasLoadFailure() bool { return len(f.Errors) > 0 && len(f.Tests) == 0 }

func (f File) hasFailed() bool {
	return len(f.Errors) > 0 || slices.ContainsFunc(f.Tests, func(test Test) bool { return test.Status == result.Failed })
}
