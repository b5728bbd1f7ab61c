// Package watch debounces file system events, so that the events of one save form one batch.
//
// It watches directories instead of files, so a file stays watched when an editor
// replaces it by a rename, or deletes and recreates it.
package watch

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"
	"sync/atomic"
	"time"

	"github.com/fsnotify/fsnotify"
)

// A batch ends after a delay without events, which depends on the events so far.
const (
	// saveDelay is short because it is most of a reload's latency.
	saveDelay = time.Millisecond
	// burstDelay applies while several files are being rewritten, as by a branch switch.
	burstDelay = 40 * time.Millisecond
	// missingFileDelay lets an editor write a file that it has truncated or deleted.
	missingFileDelay = 200 * time.Millisecond
	// maxBatchDuration ends a batch whose events do not stop.
	maxBatchDuration = time.Second
)

// maxPathsPerSave counts the saved file, a temporary file and a backup.
const maxPathsPerSave = 3

// Watcher watches directories on disk. One goroutine may call Next while another calls SetDirectories.
type Watcher struct {
	notifier  *fsnotify.Watcher
	isTracked atomic.Pointer[func(path string) bool]
}

// Batch summarizes the events of one debounce period.
type Batch struct {
	// Paths lists, in sorted order, the tracked files that were written, and all paths that were created, removed or renamed.
	Paths []string
	// HasTrackedFile reports whether Paths includes a tracked file.
	HasTrackedFile bool
	// IsIncomplete reports that the operating system dropped events, so any file may have changed.
	IsIncomplete bool
}

// New returns a watcher without directories. The caller must close it.
func New() (*Watcher, error) {
	notifier, err := fsnotify.NewWatcher()
	if err != nil {
		return nil, fmt.Errorf("cannot watch files: %w", err)
	}
	return &Watcher{notifier: notifier}, nil
}

// Close releases the watcher, and makes Next return false.
func (w *Watcher) Close() error { return w.notifier.Close() }

// SetDirectories replaces the set of watched directories, and returns those that were not watched before. It skips
// a directory that does not exist. isTracked selects the files whose writes are reported, and is called by Next.
func (w *Watcher) SetDirectories(directories map[string]bool, isTracked func(path string) bool) (added []string, err error) {
	w.isTracked.Store(&isTracked)
	isWatched := map[string]bool{}
	for _, directory := range w.notifier.WatchList() {
		isWatched[directory] = true
		if !directories[directory] {
			// Remove fails only if the directory has been deleted meanwhile.
			_ = w.notifier.Remove(directory)
		}
	}
	for directory := range directories {
		if isWatched[directory] {
			continue
		}
		addErr := w.notifier.Add(directory)
		if addErr == nil {
			added = append(added, directory)
		} else if !errors.Is(addErr, fs.ErrNotExist) && !errors.Is(addErr, fsnotify.ErrClosed) {
			err = fmt.Errorf("cannot watch %s: %w", directory, addErr)
		}
	}
	return added, err
}

// Next waits for the next batch. ok is false once the watcher is closed or ctx is done.
func (w *Watcher) Next(ctx context.Context) (batch Batch, ok bool) {
	var debounceTimer, deadline <-chan time.Time
	isTrackedByPath := map[string]bool{}
	hasWaitedForMissingFile := false
	for {
		select {
		case <-ctx.Done():
			return Batch{}, false
		case _, isOpen := <-w.notifier.Errors:
			if !isOpen {
				return Batch{}, false
			}
			batch.IsIncomplete = true
			debounceTimer = time.After(burstDelay)
			continue
		case event, isOpen := <-w.notifier.Events:
			if !isOpen {
				return Batch{}, false
			}
			isTracked := (*w.isTracked.Load())(event.Name)
			if event.Op == fsnotify.Chmod || event.Has(fsnotify.Write) && !isTracked {
				continue
			}
			if deadline == nil {
				deadline = time.After(maxBatchDuration)
			}
			isAnotherTrackedFile := isTracked && batch.HasTrackedFile && !isTrackedByPath[event.Name]
			isTrackedByPath[event.Name] = isTracked
			batch.HasTrackedFile = batch.HasTrackedFile || isTracked
			hasWaitedForMissingFile = false
			delay := saveDelay
			if isAnotherTrackedFile || len(isTrackedByPath) > maxPathsPerSave {
				delay = burstDelay
			}
			debounceTimer = time.After(delay)
			continue
		case <-debounceTimer:
			if !hasWaitedForMissingFile && hasMissingFile(isTrackedByPath) {
				hasWaitedForMissingFile = true
				debounceTimer = time.After(missingFileDelay)
				continue
			}
		case <-deadline:
		}
		batch.Paths = slices.Sorted(maps.Keys(isTrackedByPath))
		return batch, true
	}
}

// hasMissingFile reports whether a tracked file is empty or does not exist.
func hasMissingFile(isTrackedByPath map[string]bool) bool {
	for path, isTracked := range isTrackedByPath {
		if !isTracked {
			continue
		}
		if info, err := os.Stat(path); err != nil || info.Size() == 0 {
			return true
		}
	}
	return false
}
