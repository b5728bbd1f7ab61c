package jestcompat

import (
	"slices"
	"strings"
	"time"

	"github.com/cloche/cloche/jestcompat/internal/result"
	"github.com/cloche/cloche/vmmodules"
)

// Status is the outcome of a test or a file.
type Status string

// The statuses.
const (
	Passed  Status = "passed"
	Failed  Status = "failed"
	Skipped Status = "skipped"
	Todo    Status = "todo"
)

// Report is the result of a run.
type Report struct {
	Start    time.Time
	Duration time.Duration
	// Files are sorted by path.
	Files []*File
	// Failures belong to no file. They come from the global setup and teardown, coverage thresholds and obsolete snapshots.
	Failures []Failure
	// ExitCode is the exit code that the global setup or teardown set, or 0. A nonzero code comes with an entry in Failures.
	ExitCode int
	// Seed is that of the random order, or nil if the order was not random.
	Seed *int64
	// Unfinished is the number of files that are missing from Files, because of an interrupt, Bail or a failed global setup.
	Unfinished int
	// Interrupted reports that the run's context ended. Running then lists the files that were in progress.
	Interrupted bool
	Running     []Activity
	// Reporting holds the reports that the project's configuration requests. [Run] does not write them.
	Reporting Reporting

	// junitNames are the project's templates for [WriteJUnit].
	junitNames result.JUnitNames
}

// Success reports whether the run was not interrupted and nothing in it failed.
func (r *Report) Success() bool { return importRun(r).Success() }

// Count returns the number of tests that have status.
func (r *Report) Count(status Status) (count int) {
	for _, file := range r.Files {
		count += file.Count(status)
	}
	return count
}

// CountFiles returns the number of files that have status.
func (r *Report) CountFiles(status Status) int { return importRun(r).CountFiles(result.Status(status)) }

// Activity describes a file that is in progress.
type Activity struct {
	Path string
	// Name is that of the running test or hook, or "loading". It has been running for Elapsed.
	Name    string
	Elapsed time.Duration
}

// Reporting holds the settings of a project's configuration for reports that other tools read.
type Reporting struct {
	// JSON and JUnit are set if the configuration requests that report.
	JSON, JUnit bool
	// JSONFile and JUnitFile are the paths to write each report to. An empty path means standard output.
	JSONFile, JUnitFile string
	// FailureExitCode is the exit code of a run that fails. Nil means 1.
	FailureExitCode *int
}

// File is the result of one test file in one project.
type File struct {
	// Path is absolute.
	Path string
	// Project is the name of the file's project, if that has one.
	Project  string
	Start    time.Time
	Duration time.Duration
	// Tests are in order of declaration.
	Tests []Test
	// Failures belong to no test, such as an error while the file loads.
	Failures  []Failure
	Logs      []Log
	Snapshots SnapshotSummary
	// OpenHandles holds, with [Options.DetectOpenHandles], the kind and the creation site of each handle that the file left open.
	OpenHandles []Failure
}

// Status returns Failed if anything in the file failed, Skipped if all of its tests were skipped, and otherwise Passed.
func (f *File) Status() Status { return Status(importFile(f).Status()) }

// Count returns the number of the file's tests that have status.
func (f *File) Count(status Status) (count int) {
	for i := range f.Tests {
		if f.Tests[i].Status == status {
			count++
		}
	}
	return count
}

// Log is text that a test file printed.
type Log struct {
	// Test is the name of the test or hook that was running, with its titles joined by " > ". It is empty while the file loads.
	Test   string
	Stderr bool
	Text   string
}

// SnapshotSummary counts the snapshots of a test file.
type SnapshotSummary struct {
	Added, Matched, Unmatched, Updated int
	// Obsolete lists the keys that no test requested, and Removed reports that an update has deleted them.
	Obsolete []string
	Removed  bool
	// FileDeleted reports that the snapshot file held nothing else, and has been deleted.
	FileDeleted bool
}

// Test is the result of one test.
type Test struct {
	// Ancestors are the titles of the enclosing describe blocks, outermost first.
	Ancestors []string
	Title     string
	Status    Status
	// Duration is the sum over all Attempts, which counts the first run, the retries and the repeats.
	Duration time.Duration
	Attempts int
	Failures []Failure
}

// Name joins Ancestors and Title with separator.
func (t *Test) Name(separator string) string {
	return strings.Join(append(slices.Clip(t.Ancestors), t.Title), separator)
}

// Failure is one reason why a test, a file or a run failed. Every field but Message may be empty.
type Failure struct {
	// During names what was running, for a failure outside a test: "loading", or a hook and its suite.
	During  string
	Message string
	// Diff compares the expected and the received value, unless Message does.
	Diff string
	// Position is the location in the project's own code that CodeFrame shows.
	Position  vmmodules.Position
	CodeFrame string
	// Frames is the top of the stack, innermost first.
	Frames []Frame
	// Phase is that in which a module failed to load: "parse", "load", "link" or "evaluate".
	// ImportChain lists the imports that led to that module, from its importer to the test file.
	Phase       string
	ImportChain []vmmodules.Position
	// Causes holds an error's cause, or the errors of an AggregateError.
	Causes []Failure
}

// String formats every field but During as plain text.
func (f Failure) String() string { return importFailure(f).String() }

// Frame is one call in a stack trace.
type Frame struct {
	// Function is empty for an anonymous function and for top-level code.
	Function string
	vmmodules.Position
}

// String formats the frame as V8 does, without the leading "at".
func (f Frame) String() string { return importFrame(f).String() }
