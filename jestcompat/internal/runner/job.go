package runner

import (
	"github.com/cloche/cloche/jestcompat/internal/config"
	"github.com/cloche/cloche/jestcompat/internal/result"
)

// Job requests one run of a test file.
type Job struct {
	Path string
	// FatalFailures are those of earlier runs of the file. The tests and hooks that caused them fail without running again.
	FatalFailures []FatalFailure `json:",omitempty"`
	// IsolationCheck is nil in a normal run. If it is set, the run writes no snapshots.
	IsolationCheck *IsolationCheckOptions `json:",omitempty"`
}

// IsolationCheckOptions configure one of the runs with which --check-isolation finds tests that depend on others.
type IsolationCheckOptions struct {
	Isolate config.Isolation
	// TestIndexes, unless nil, lists the tests to run, by their index in the file's result.
	TestIndexes []int
	// TraceState requests a [result.StateLeaked] event for the second to last of TestIndexes.
	TraceState bool
}

// FatalFailure is a failure that ended a realm or a worker process.
type FatalFailure struct {
	Position result.RunPosition
	Failure  result.Failure
}

// loadingPosition is the position of all that runs before the first hook or test.
var loadingPosition = result.RunPosition{Phase: result.Loading, Name: "loading"}

// fileProgress is what one session of a file passes on to the next, besides the results.
type fileProgress struct {
	fatalFailures []FatalFailure
	// enteredSuites holds the indexes of the suites whose beforeAll hooks a session has started.
	enteredSuites map[int]bool
	// serial makes concurrent tests run one at a time, to find out which of them ends the realm.
	serial bool
	// bailed is set once --bail has skipped the remaining tests.
	bailed bool
}

// findFatalFailure returns the failure that ended an earlier realm at position, or nil.
func (p *fileProgress) findFatalFailure(position result.RunPosition) *FatalFailure {
	for i := range p.fatalFailures {
		if fatal := &p.fatalFailures[i]; fatal.Position.Phase == position.Phase && fatal.Position.Index == position.Index {
			return fatal
		}
	}
	return nil
}
