package result

import (
	"cmp"
	"slices"
	"time"
)

// EventKind identifies what an [Event] reports, and so which of its fields are set.
type EventKind uint8

// The events of a batch of files, which the scheduler emits.
const (
	// FileStarted reports that the file of Task has started.
	FileStarted EventKind = iota + 1
	// FileFinished carries the File of Task, to which all of that file's events have been applied.
	FileFinished
	// Progress lists every file that is Running. It belongs to no Task.
	Progress
)

// The events within one file, which the runner emits. [File.ApplyEvent] builds the file's result from them.
const (
	// PositionChanged reports that JavaScript is about to run at Position.
	PositionChanged EventKind = iota + Progress + 1
	// TestsCollected carries the file's Tests. Those that are yet to run have no Status.
	TestsCollected
	// AttemptFinished carries the Duration of one attempt at the test at TestIndex.
	AttemptFinished
	// TestFinished carries the Status and the Failures of the test at TestIndex.
	TestFinished
	// TestFailedLate adds Failures to the test at TestIndex, which is not in progress.
	TestFailedLate
	// FileFailed carries Failures at Position that belong to no test.
	FileFailed
	// FatalFailure carries the Failures at Position that ended a realm or a worker process.
	FatalFailure
	// HandlesLeftOpen carries, as Failures, the creation sites of the handles that a realm left open.
	HandlesLeftOpen
	// ModuleLoaded carries the Path of a project file that the test file loaded for the first time.
	ModuleLoaded
	// StateLeaked carries the StateChanges that a traced test did not undo.
	StateLeaked
)

// maxOpenHandles limits File.OpenHandles.
const maxOpenHandles = 20

// Event is one item of the stream that a run emits. The same type passes from the runner
// through the scheduler and the worker protocol to the reporters.
type Event struct {
	Kind EventKind
	// Task is the ID of the scheduler's task, which identifies the file.
	Task int `json:",omitempty"`

	File    *File      `json:",omitempty"`
	Running []Activity `json:",omitempty"`

	Position RunPosition `json:",omitzero"`
	Tests    []Test      `json:",omitempty"`
	// TestIndex is an index of File.Tests.
	TestIndex    int           `json:",omitempty"`
	Status       Status        `json:",omitempty"`
	Duration     time.Duration `json:",omitempty"`
	Failures     []Failure     `json:",omitempty"`
	Path         string        `json:",omitempty"`
	StateChanges []string      `json:",omitempty"`
}

// Phase is a part of the run of a file.
type Phase uint8

// The phases.
const (
	Loading Phase = iota
	BeforeAll
	Testing
	AfterAll
)

// RunPosition is a point in the run of a file. It is the same in every realm that runs the file.
type RunPosition struct {
	Phase Phase
	// Index is that of a test in the phase Testing, and that of a suite in BeforeAll and AfterAll.
	Index int
	// Name describes the position in reports.
	Name string
}

// ApplyEvent updates the file with one of its events. It ignores those that change no result.
func (f *File) ApplyEvent(event Event) {
	switch event.Kind {
	case TestsCollected:
		f.Tests = event.Tests
	case AttemptFinished:
		test := &f.Tests[event.TestIndex]
		test.Attempts++
		test.Duration += event.Duration
	case TestFinished:
		test := &f.Tests[event.TestIndex]
		test.Status = event.Status
		test.Failures = event.Failures
	case TestFailedLate:
		test := &f.Tests[event.TestIndex]
		test.Status = Failed
		test.Failures = append(test.Failures, event.Failures...)
	case FileFailed:
		f.addFailures(event.Position, event.Failures)
	case FatalFailure:
		f.addFatalFailures(event.Position, event.Failures)
	case HandlesLeftOpen:
		f.addOpenHandles(event.Failures)
	case ModuleLoaded:
		f.LoadedPaths = append(f.LoadedPaths, event.Path)
	case StateLeaked:
		f.StateChanges = event.StateChanges
	}
}

// addFailures adds failures that belong to no test. Several realms may report the same one, so it skips duplicates.
func (f *File) addFailures(position RunPosition, failures []Failure) {
	for _, failure := range failures {
		failure.During = cmp.Or(failure.During, position.Name)
		isDuplicate := func(other Failure) bool { return other.During == failure.During && other.Message == failure.Message }
		if !slices.ContainsFunc(f.Failures, isDuplicate) {
			f.Failures = append(f.Failures, failure)
		}
	}
}

// addFatalFailures fails the file or the test at position. It ignores the phase BeforeAll, where the effect depends
// on the dialect, and a test that has not been collected: the runner reports those again from the next realm.
func (f *File) addFatalFailures(position RunPosition, failures []Failure) {
	switch {
	case position.Phase == Loading || position.Phase == AfterAll:
		f.addFailures(position, failures)
	case position.Phase == Testing && position.Index < len(f.Tests):
		test := &f.Tests[position.Index]
		test.Status = Failed
		test.Attempts = 1
		test.Failures = failures
	}
}

// addOpenHandles adds one handle for each combination of kind and creation site, up to maxOpenHandles.
func (f *File) addOpenHandles(handles []Failure) {
	for _, handle := range handles {
		isDuplicate := func(other Failure) bool { return other.Message == handle.Message && other.Position == handle.Position }
		if len(f.OpenHandles) < maxOpenHandles && !slices.ContainsFunc(f.OpenHandles, isDuplicate) {
			f.OpenHandles = append(f.OpenHandles, handle)
		}
	}
}

// ApplyEvent updates the run with an event of its batch. It ignores those that change no result.
func (r *Run) ApplyEvent(event Event) {
	switch event.Kind {
	case FileFinished:
		r.Files = append(r.Files, event.File)
	case Progress:
		r.Running = event.Running
	}
}
