package jestcompat

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cloche/cloche/internal/watch"
	"github.com/cloche/cloche/jestcompat/internal/config"
	"github.com/cloche/cloche/jestcompat/internal/scheduler"
)

// Watcher watches a project's files between runs, and finds the tests that a change affects.
// One goroutine may wait in Next while another calls the other methods.
type Watcher struct {
	files *watch.Watcher
	// roots are the directories that are watched recursively.
	roots []string
	// loadedPaths maps each test file to the files that it loaded when it last ran.
	loadedPaths map[string][]string
	// projects is nil while the configuration cannot be read.
	projects []*config.Project
	// index is nil unless it describes the files as they were after the last change.
	index *dependencyIndex
	// layoutIsCurrent is set after a change that only edited known files, so that the next run need not look for projects and directories.
	layoutIsCurrent bool
	// supervisor holds a started worker for the next run. It is nil unless the runs use a worker.
	supervisor *scheduler.Supervisor
}

// NewWatcher returns a watcher that starts to watch with its first run. The caller must close it.
func NewWatcher() (*Watcher, error) {
	files, err := watch.New()
	if err != nil {
		return nil, err
	}
	return &Watcher{files: files, loadedPaths: map[string][]string{}}, nil
}

// Close stops watching, and ends the idle worker.
func (w *Watcher) Close() error {
	if w.supervisor != nil {
		w.supervisor.Close()
	}
	return w.files.Close()
}

// Run is like [Run], and also records the files that each test file loads, which covers imports with computed specifiers.
// Every run must have the same Worker and MaxMemory.
func (w *Watcher) Run(ctx context.Context, options Options) (*Report, error) {
	if !w.layoutIsCurrent {
		if err := w.reloadProjects(ctx, options); err != nil {
			return nil, err
		}
	}
	defer w.prepareForChange()
	if w.supervisor == nil && options.Worker != nil {
		w.supervisor = scheduler.NewSupervisor(options.Worker, options.MaxMemory)
	}
	options.Select.loadedPaths = w.loadedPaths
	options.supervisor = w.supervisor
	run, err := runTests(ctx, options)
	if err != nil {
		return nil, err
	}
	for _, file := range run.Files {
		// A module that the test itself has written must not trigger it again.
		w.loadedPaths[file.Path] = slices.DeleteFunc(file.LoadedPaths, func(path string) bool {
			info, err := os.Stat(path)
			return err != nil || info.ModTime().After(run.Start)
		})
	}
	return exportRun(run), w.updateWatchedDirectories()
}

// reloadProjects reads the configuration again, and watches the projects' roots. If the configuration
// is invalid, it keeps watching the previous roots, so that the edit which fixes it is noticed.
func (w *Watcher) reloadProjects(ctx context.Context, options Options) error {
	w.projects = nil
	w.index = nil
	options.Console.Output = io.Discard
	if err := options.normalize(); err != nil {
		return err
	}
	projects, err := options.loadProjects(ctx, false)
	if err == nil {
		w.projects = projects
		w.roots = nil
		for _, project := range projects {
			w.roots = append(w.roots, project.Dir, project.Root)
			w.roots = append(w.roots, project.Discovery.Dirs...)
		}
	} else if w.roots == nil {
		w.roots = []string{options.Dir}
	}
	return w.updateWatchedDirectories()
}

// updateWatchedDirectories watches every directory under the roots, and the directory of each loaded file.
func (w *Watcher) updateWatchedDirectories() error {
	dirs := map[string]bool{}
	for _, root := range w.roots {
		// A directory that cannot be read holds no tests.
		_ = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
			if err != nil || !entry.IsDir() {
				return nil //nolint:nilerr // See above.
			}
			if dirs[path] || path != root && isIgnored(path) {
				return filepath.SkipDir
			}
			dirs[path] = true
			return nil
		})
	}
	for _, paths := range w.loadedPaths {
		for _, path := range paths {
			dirs[filepath.Dir(path)] = true
		}
	}
	_, err := w.files.SetDirectories(dirs, func(path string) bool { return !isIgnored(path) })
	return err
}

// isIgnored reports whether the file or directory at path belongs to a tool, or is written by the runs themselves.
func isIgnored(path string) bool {
	name := filepath.Base(path)
	return name == "node_modules" || name == "__snapshots__" || strings.HasPrefix(name, ".") && name != ".babelrc"
}

// Next waits until files have changed, and returns their paths; nil means that any file may have changed.
// It returns false once the watcher is closed or ctx ends.
func (w *Watcher) Next(ctx context.Context) (changed []string, ok bool) {
	for {
		batch, ok := w.files.Next(ctx)
		if !ok || batch.IsIncomplete {
			return nil, ok
		}
		changed = slices.DeleteFunc(batch.Paths, isIgnored)
		if len(changed) > 0 {
			return changed, true
		}
	}
}

// FindAffectedTests returns the test files that options select and that depend on the changed paths.
// options must find the same test files as those of the last run did.
func (w *Watcher) FindAffectedTests(ctx context.Context, options Options, changed []string) (tests []string, err error) {
	selection := Selection{Files: options.Select.Files, Pattern: options.Select.Pattern}
	if w.index != nil {
		tests, w.layoutIsCurrent = w.index.findAffectedTests(ctx, selection, changed)
	}
	if !w.layoutIsCurrent {
		// One of the paths may be a new directory.
		if err := w.reloadProjects(ctx, options); err != nil {
			return nil, err
		}
		selection.Related = changed
		selection.loadedPaths = w.loadedPaths
		options.Select = selection
		options.Console.Output = io.Discard
		tests, err = List(ctx, options)
		if errors.Is(err, ErrNoTests) {
			err = nil
		}
	}
	w.index = nil
	if err == nil && len(tests) == 0 {
		w.prepareForChange()
	}
	return tests, err
}

// prepareForChange starts the next worker and the scan of the imports, while the watcher is idle.
func (w *Watcher) prepareForChange() {
	if w.supervisor != nil {
		// If this fails, the next run tries again and returns the error.
		_ = w.supervisor.PrestartWorker()
	}
	w.layoutIsCurrent = false
	if w.projects != nil {
		w.index = newDependencyIndex(w.projects, maps.Clone(w.loadedPaths))
	}
}
