package runner

import "github.com/cloche/cloche/jestcompat/internal/result"

// recorder is the start of a file's event stream. It applies each event to the file's result and passes it on.
// One goroutine at a time may use it.
type recorder struct {
	file     result.File
	listener func(result.Event)
	// loadedPaths holds the paths of the ModuleLoaded events so far.
	loadedPaths map[string]bool
}

func (r *recorder) emitEvent(event result.Event) {
	r.file.ApplyEvent(event)
	if r.listener != nil {
		r.listener(event)
	}
}

// failFile emits failures that belong to no test, if there are any.
func (r *recorder) failFile(position result.RunPosition, failures ...result.Failure) {
	if len(failures) > 0 {
		r.emitEvent(result.Event{Kind: result.FileFailed, Position: position, Failures: failures})
	}
}

// finishTest emits the final status of the test at index.
func (r *recorder) finishTest(index int, status result.Status, failures ...result.Failure) {
	r.emitEvent(result.Event{Kind: result.TestFinished, TestIndex: index, Status: status, Failures: failures})
}

// addLoadedPath emits a ModuleLoaded event, unless a realm of the file has loaded path before.
func (r *recorder) addLoadedPath(path string) {
	if r.loadedPaths[path] {
		return
	}
	if r.loadedPaths == nil {
		r.loadedPaths = map[string]bool{}
	}
	r.loadedPaths[path] = true
	r.emitEvent(result.Event{Kind: result.ModuleLoaded, Path: path})
}

// getTestResult returns the result of test so far.
func (r *recorder) getTestResult(test *node) result.Test { return r.file.Tests[test.index] }

// isPendingTest reports whether n is a test that has no status yet.
func (r *recorder) isPendingTest(n *node) bool {
	return !n.isSuite && r.file.Tests[n.index].Status == ""
}

func (r *recorder) countTests(status result.Status) int { return r.file.CountTests(status) }
