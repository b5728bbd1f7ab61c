package jestcompat

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cloche/cloche/jestcompat/internal/config"
	"github.com/cloche/cloche/jestcompat/internal/modules"
)

// Selection narrows a run to some of the test files that it finds. The zero value selects all of them.
// A selection that leaves no file is not an error, unless it is by Related.
type Selection struct {
	// Files, unless nil, lists the absolute paths of the test files to run.
	Files []string
	// Pattern is a JavaScript regular expression that a test file's path from the root must match, ignoring case.
	Pattern string
	// Related, unless nil, selects the test files that depend on any of these files or directories.
	Related []string
	// Changed selects the test files that depend on a file with uncommitted changes in git.
	Changed bool
	// ChangedSince is like Changed, for the changes since the merge base of HEAD and this revision.
	ChangedSince string

	// loadedPaths maps each test file to the files that it loaded when it last ran. It is nil outside a [Watcher].
	loadedPaths map[string][]string
}

// withProjectDefaults returns s with the configured onlyChanged and changedSince of project, unless s
// itself selects by changes or belongs to a [Watcher]. In Jest, path filters also override those settings.
func (s Selection) withProjectDefaults(project *config.Project) Selection {
	if !s.Changed && s.ChangedSince == "" && s.Related == nil && s.loadedPaths == nil && (project.Discovery.Filters == nil || project.Dialect.IsVitest()) {
		s.Changed = project.Discovery.OnlyChanged
		s.ChangedSince = project.Discovery.ChangedSince
	}
	return s
}

// filterTests returns the elements of tests that s selects. tests lists the test files of project.
// It may modify tests. dir is the working directory.
func (s Selection) filterTests(ctx context.Context, project *config.Project, dir string, tests []string) ([]string, error) {
	if s.Files != nil {
		tests = slices.DeleteFunc(tests, func(test string) bool { return !slices.Contains(s.Files, test) })
	}
	if s.Pattern != "" {
		pattern, err := config.CompileRegexp(s.Pattern, "i")
		if err != nil {
			return nil, err
		}
		tests = slices.DeleteFunc(tests, func(test string) bool {
			return !pattern.Match(filepath.ToSlash(strings.TrimPrefix(test, project.Root)))
		})
	}
	usesGit := s.Changed || s.ChangedSince != ""
	if s.Related == nil && !usesGit {
		return tests, nil
	}
	var changed []string
	if usesGit {
		var err error
		changed, err = listChangedFiles(ctx, project.Root, s.ChangedSince)
		if err != nil {
			return nil, err
		}
	}
	changed = append(changed, s.resolveRelated(dir)...)
	graph, err := modules.ScanImports(project, tests, s.loadedPaths)
	if err != nil {
		return nil, err
	}
	tests, _ = graph.FindAffectedTests(changed)
	return tests, nil
}

// resolveRelated returns the real paths of s.Related. dir is the working directory.
func (s Selection) resolveRelated(dir string) (paths []string) {
	for _, path := range s.Related {
		if !filepath.IsAbs(path) {
			path = filepath.Join(dir, path)
		}
		if resolved, err := filepath.EvalSymlinks(path); err == nil {
			path = resolved
		}
		paths = append(paths, filepath.Clean(path))
	}
	return paths
}
