package config

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/cloche/cloche/internal/vfs"
)

// This file supports a root configuration that lists projects.

// inheritFromRoot copies from parent, the root project, the settings that the table's
// scopes cannot express: those that are relative to its root, and those whose values are combined.
func (p *Project) inheritFromRoot(parent *Project) {
	if p == parent {
		return
	}
	p.inheritWorkers(parent)
	p.Run.Randomize = p.Run.Randomize || parent.Run.Randomize
	p.Run.Verbose = parent.Run.Verbose
	p.Run.GlobalSetup = slices.Concat(parent.Run.GlobalSetup, p.Run.GlobalSetup)
	p.Run.GlobalTeardown = slices.Concat(p.Run.GlobalTeardown, parent.Run.GlobalTeardown)
	p.Coverage.inheritFromRoot(parent.Coverage, p.Dialect)
	p.Reporting = parent.Reporting
	p.LogHook = parent.LogHook
}

// expandGlobs returns the sorted files and directories that match globs, which are absolute or relative to root.
// It records an error for a glob without "*" that matches nothing.
func (v configValue) expandGlobs(root string, globs ...string) []string {
	var paths []string
	for _, pattern := range globs {
		pattern, negated := strings.CutPrefix(strings.TrimSuffix(pattern, "/"), "!")
		set, err := compileGlobs([]string{pattern})
		if err != nil {
			v.addInvalidError("is invalid: %v", err)
			continue
		}
		matches := func(path string) bool { return set.Match(filepath.ToSlash(path), vfs.RelSlash(root, path)) }
		switch {
		case negated:
			paths = slices.DeleteFunc(paths, matches)
		case exists(vfs.Abs(root, pattern)):
			paths = append(paths, vfs.Abs(root, pattern))
		case matches(root):
			paths = append(paths, root)
		default:
			previousCount := len(paths)
			err := walkProject(root, func(path string, _ bool) bool {
				if matches(path) {
					paths = append(paths, path)
				}
				return true
			})
			if err != nil || len(paths) == previousCount && !strings.Contains(pattern, "*") {
				v.addInvalidError("names %s, which cannot be found", pattern)
			}
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

// readListedProject returns the project that read returns, and moves the errors recorded
// during that call to [Project.Errors], so that they stop only a run that selects the project.
func (e *evaluator) readListedProject(read func() *Project) *Project {
	earlierCount := len(e.errs)
	project := read()
	project.Errors = slices.Clone(e.errs[earlierCount:])
	e.errs = e.errs[:earlierCount]
	return project
}
