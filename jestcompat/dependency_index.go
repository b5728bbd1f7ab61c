package jestcompat

import (
	"context"
	"os"
	"slices"

	"github.com/cloche/cloche/jestcompat/internal/config"
	"github.com/cloche/cloche/jestcompat/internal/modules"
)

// dependencyIndex holds the import graphs of some projects. It is built while a [Watcher] is idle, so that an edit need not wait for the scan.
//
// Graphs from before an edit suffice to find the affected tests: the import path from a test to the first edited file contains only unchanged files.
type dependencyIndex struct {
	projects []*config.Project
	// graphs is set once done is closed, unless the scan has failed.
	graphs []*modules.ImportGraph
	done   chan struct{}
}

// newDependencyIndex starts the scan on another goroutine. The arguments must not change afterwards.
func newDependencyIndex(projects []*config.Project, loadedPaths map[string][]string) *dependencyIndex {
	d := &dependencyIndex{projects: projects, done: make(chan struct{})}
	go func() {
		defer close(d.done)
		graphs := make([]*modules.ImportGraph, len(projects))
		for i, project := range projects {
			tests, err := project.FindTests()
			if err == nil {
				graphs[i], err = modules.ScanImports(project, tests, loadedPaths)
			}
			if err != nil {
				return
			}
		}
		d.graphs = graphs
	}()
	return d
}

// findAffectedTests returns the selected tests that depend on the changed paths. It returns false
// for changes that may add or remove test files, or alter what a specifier resolves to.
func (d *dependencyIndex) findAffectedTests(ctx context.Context, selection Selection, changed []string) (tests []string, ok bool) {
	<-d.done
	if d.graphs == nil || slices.ContainsFunc(changed, d.isStructuralChange) {
		return nil, false
	}
	for i, graph := range d.graphs {
		found, affectsAll := graph.FindAffectedTests(changed)
		found, err := selection.filterTests(ctx, d.projects[i], "", found)
		if affectsAll || err != nil {
			return nil, false
		}
		tests = append(tests, found...)
	}
	slices.Sort(tests)
	return slices.Compact(tests), true
}

// isStructuralChange reports whether the change to path is more than an edit of a known file.
// A file that was created and deleted again, such as an editor's temporary file, is not such a change.
func (d *dependencyIndex) isStructuralChange(path string) bool {
	isKnown := slices.ContainsFunc(d.graphs, func(graph *modules.ImportGraph) bool { return graph.Has(path) })
	info, err := os.Stat(path)
	if err == nil {
		return !isKnown || !info.Mode().IsRegular()
	}
	// A deleted directory is known only through the files that it contained.
	return isKnown || slices.ContainsFunc(d.graphs, func(graph *modules.ImportGraph) bool {
		tests, _ := graph.FindAffectedTests([]string{path})
		return len(tests) > 0
	})
}
