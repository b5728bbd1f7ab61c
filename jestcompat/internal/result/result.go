// Package result defines the event stream of a run and the results that are built from it.
//
// The runner emits an [Event] for each change in the state of a file, and [File.ApplyEvent] builds the file's result from
// those. The scheduler adds the events of the batch, from which [Run.ApplyEvent] builds the result of the run.
// All types are plain data, since they pass from the worker process to the supervisor as JSON.
package result

import (
	"slices"
	"strings"
	"time"

	"github.com/cloche/cloche/internal/engine"
	"github.com/cloche/cloche/jestcompat/internal/coverage"
	"github.com/cloche/cloche/jestcompat/internal/snapshot"
)

// Status is the outcome of a test or a file. It is empty for a test that has yet to run.
type Status string

// The statuses.
const (
	Passed  Status = "passed"
	Failed  Status = "failed"
	Skipped Status = "skipped"
	Todo    Status = "todo"
)

// Failure is one reason why a test, a file or a run failed.
type Failure struct {
	// During names what was running, for a failure outside a test: "loading", or a hook and its suite.
	During  string `json:",omitempty"`
	Message string
	// Diff compares the expected and the received value, unless Message does.
	Diff string `json:",omitempty"`
	// Position is the location in the project's own code that CodeFrame shows.
	Position  engine.Position `json:",omitzero"`
	CodeFrame string          `json:",omitempty"`
	Frames    []engine.Frame  `json:",omitempty"`
	// Phase is that in which a module failed to load: parse, load, link or evaluate.
	// ImportChain lists the imports that led to it, from its importer to the test file.
	Phase       string            `json:",omitempty"`
	ImportChain []engine.Position `json:",omitempty"`
	// Causes are an error's cause, or the errors of an AggregateError.
	Causes []Failure `json:",omitempty"`
}

// String formats every field but During as plain text.
func (f Failure) String() string {
	parts := slices.DeleteFunc([]string{f.Message, f.Diff, f.CodeFrame}, func(part string) bool { return part == "" })
	var text strings.Builder
	text.WriteString(strings.Join(parts, "\n\n"))
	for _, line := range f.FormatTrace(func(path string) string { return path }) {
		text.WriteString("\n  " + line)
	}
	for _, cause := range f.Causes {
		text.WriteString("\nCaused by: " + cause.String())
	}
	return text.String()
}

// FormatTrace returns the lines of the stack and of the import chain, with formatPath applied to each path.
func (f Failure) FormatTrace(formatPath func(path string) string) (lines []string) {
	formatPosition := func(position engine.Position) string {
		position.File = formatPath(position.File)
		return position.String()
	}
	for _, frame := range f.Frames {
		frame.File = formatPath(frame.File)
		lines = append(lines, "  at "+frame.String())
	}
	if f.Phase != "" {
		lines = append(lines, strings.TrimSuffix("Failed in the "+f.Phase+" phase at "+formatPosition(f.Position), " at "))
	}
	for _, position := range f.ImportChain {
		lines = append(lines, "  imported from "+formatPosition(position))
	}
	return lines
}

// Test is the result of one test.
type Test struct {
	// Ancestors are the titles of the enclosing describe blocks, outermost first.
	Ancestors []string `json:",omitempty"`
	Title     string
	Status    Status
	Duration  time.Duration `json:",omitempty"`
	// Attempts counts the first run, the retries and the repeats.
	Attempts int       `json:",omitempty"`
	Failures []Failure `json:",omitempty"`
}

// FormatFullName joins Ancestors and Title with separator.
func (t *Test) FormatFullName(separator string) string {
	return strings.Join(append(slices.Clip(t.Ancestors), t.Title), separator)
}

// Log is text that a test file printed.
type Log struct {
	// Test is the name of the test that was running, or "".
	Test   string `json:",omitempty"`
	Stderr bool   `json:",omitempty"`
	Text   string
}

// File is the result of one test file.
type File struct {
	// Path is absolute. Project is the name of the file's project, if that has one.
	Path     string
	Project  string `json:",omitempty"`
	Start    time.Time
	Duration time.Duration
	// Tests are in order of declaration.
	Tests []Test
	// Failures are those that belong to no test.
	Failures  []Failure        `json:",omitempty"`
	Logs      []Log            `json:",omitempty"`
	Snapshots snapshot.Summary `json:",omitzero"`
	// Coverage holds the file's counts, until they are added to the run's.
	Coverage []coverage.File `json:",omitempty"`
	// OpenHandles holds the kind and creation site of each handle that the file left open, if that was requested.
	OpenHandles []Failure `json:",omitempty"`
	// LoadedPaths lists the files outside node_modules that the test file loaded, if that was requested.
	LoadedPaths []string `json:",omitempty"`
	// StateChanges describes the state that a traced test left changed.
	StateChanges []string `json:",omitempty"`
}

// CountTests returns the number of the file's tests that have status.
func (f *File) CountTests(status Status) (count int) {
	for i := range f.Tests {
		if f.Tests[i].Status == status {
			count++
		}
	}
	return count
}

// Status returns Failed if anything in the file failed, Skipped if all of its tests were skipped, and otherwise Passed.
func (f *File) Status() Status {
	switch {
	case len(f.Failures) > 0 || f.CountTests(Failed) > 0:
		return Failed
	case len(f.Tests) > 0 && f.CountTests(Skipped) == len(f.Tests):
		return Skipped
	}
	return Passed
}

// Activity describes a file that is in progress.
type Activity struct {
	Path string
	// Name is that of the running test or hook, or "loading". It has been running for Elapsed.
	Name    string
	Elapsed time.Duration
}

// Run is the result of a whole run.
type Run struct {
	Start    time.Time
	Duration time.Duration
	// Files are sorted by path once the run has ended.
	Files []*File
	// Failures belong to no file. They come from the global setup and teardown, coverage and obsolete snapshots.
	Failures []Failure
	// ExitCode is the exit code that the global setup or teardown set, or 0. A nonzero code comes with an entry in Failures.
	ExitCode int
	// Seed is that of the random order, or nil if the order was not random.
	Seed *int64
	// UnfinishedCount is the number of files that are missing from Files.
	UnfinishedCount int
	// Interrupted reports that the run's context ended. Running then lists the files that were in progress.
	Interrupted bool
	Running     []Activity
	// Reporting comes from the configuration. The caller writes those reports.
	Reporting Reporting
}

// CountTests returns the number of the run's tests that have status.
func (r *Run) CountTests(status Status) (count int) {
	for _, file := range r.Files {
		count += file.CountTests(status)
	}
	return count
}

// CountFiles returns the number of the run's files that have status.
func (r *Run) CountFiles(status Status) (count int) {
	for _, file := range r.Files {
		if file.Status() == status {
			count++
		}
	}
	return count
}

// Success reports whether the run finished and nothing in it failed.
func (r *Run) Success() bool {
	return !r.Interrupted && len(r.Failures) == 0 && r.CountFiles(Failed) == 0
}
