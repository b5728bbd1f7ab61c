package hotreload

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"time"

	"github.com/cloche/cloche/internal/fileurl"
	"github.com/cloche/cloche/internal/loop"
	"github.com/cloche/cloche/internal/vfs"
	"github.com/cloche/cloche/internal/watch"
)

// pollInterval is how often a failed update checks for its missing modules, whose directories may not exist to be watched.
const pollInterval = 250 * time.Millisecond

// sourceWatcher keeps an App's watcher on the directories of the project files that a sourceTracker has.
type sourceWatcher struct {
	*programRealm
	sources *sourceTracker
	// watcher is nil if files are not watched. Configuration files are tracked even then.
	watcher *watch.Watcher
	// handleBatch receives the possible changes that watcher cannot report.
	handleBatch func(watch.Batch)

	// directories holds those of the project files, with their ancestors up to the package root.
	directories  map[string]bool
	isSyncQueued bool
	pollTimer    *loop.Handle
	// lastError is the message of the last error from watcher, so that it is printed once.
	lastError string
}

func newSourceWatcher(sources *sourceTracker, watcher *watch.Watcher, handleBatch func(watch.Batch)) *sourceWatcher {
	return &sourceWatcher{programRealm: sources.programRealm, sources: sources, watcher: watcher, handleBatch: handleBatch, directories: map[string]bool{}}
}

// scheduleSync updates the watched directories in a later turn of the event loop, so that waiting requests are served first.
func (w *sourceWatcher) scheduleSync() {
	if w.isSyncQueued {
		return
	}
	w.isSyncQueued = true
	w.inbox.Post(w.syncWithSources)
}

func (w *sourceWatcher) syncWithSources() {
	w.isSyncQueued = false
	updates := w.sources.updates
	if updates.isUpToDate() {
		w.sources.syncWithRegistry()
	}
	added := w.watchDirectories()
	if len(added) > 0 {
		// A file may have changed after it was read and before its directory was watched.
		w.handleBatch(watch.Batch{Paths: added})
	}
	if w.pollTimer == nil && w.watcher != nil && updates.last.Err != nil && w.sources.hasMissingModule() {
		w.pollTimer = w.host.Loop.SetTimer(pollInterval, false, func() {
			w.pollTimer = nil
			w.handleBatch(watch.Batch{Paths: w.sources.listMissingFiles()})
		})
	}
}

// watchDirectories passes the project's directories to the watcher, and returns those that it was not watching yet.
func (w *sourceWatcher) watchDirectories() (added []string) {
	for _, path := range slices.Collect(maps.Keys(w.sources.files)) {
		if !fileurl.InPackage(path) {
			w.addDirectory(filepath.Dir(path))
		}
	}
	if w.watcher == nil {
		return nil
	}
	// The watcher's goroutine reads this copy.
	isTracked := make(map[string]bool, len(w.sources.files))
	for path := range w.sources.files {
		isTracked[path] = true
	}
	added, err := w.watcher.SetDirectories(w.directories, func(path string) bool { return isTracked[path] || isLockFile(path) })
	if err != nil && err.Error() != w.lastError {
		w.lastError = err.Error()
		fmt.Fprintln(w.host.Stderr, "hotreload:", err)
	}
	return added
}

// addDirectory adds directory and its ancestors, up to the package root or the working directory, and tracks their configuration files.
func (w *sourceWatcher) addDirectory(directory string) {
	for ancestor := range vfs.Ancestors(directory) {
		if w.directories[ancestor] {
			return
		}
		w.directories[ancestor] = true
		packageJSON := w.sources.trackFile(filepath.Join(ancestor, "package.json"))
		packageJSON.isConfig = true
		tsconfig := w.sources.trackFile(filepath.Join(ancestor, "tsconfig.json"))
		tsconfig.isConfig = true
		if packageJSON.latestSource.exists || ancestor == w.host.Dir {
			return
		}
	}
}
