package config

import (
	"cmp"
	"path/filepath"
	"slices"

	"github.com/cloche/cloche/internal/vfs"
)

// This file decides which project roots the arguments of a request name.

// rootTarget is a project root, with the arguments that filter its tests. If selectsAll is set, it has no filters.
type rootTarget struct {
	root       string
	filters    []string
	selectsAll bool
}

// listTargets groups the request's arguments by project root. It returns at least one target.
func (r Request) listTargets() []*rootTarget {
	defaultRoot := cmp.Or(r.Root, findProjectRoot(r.Dir))
	var targets []*rootTarget
	addTarget := func(root string, filters ...string) {
		index := slices.IndexFunc(targets, func(t *rootTarget) bool { return t.root == root })
		if index < 0 {
			index = len(targets)
			targets = append(targets, &rootTarget{root: root})
		}
		t := targets[index]
		t.filters = append(t.filters, filters...)
		t.selectsAll = t.selectsAll || len(filters) == 0
		if t.selectsAll {
			t.filters = nil
		}
	}
	for _, argument := range r.Arguments {
		path := resolveRealPath(vfs.Abs(r.Dir, argument))
		filters := listPathFilters(argument, path)
		switch {
		case !exists(path):
			addTarget(cmp.Or(defaultRoot, r.Dir), argument)
		case r.Root != "":
			addTarget(defaultRoot, filters...)
		case r.File == "" && isProjectRoot(path):
			addTarget(path)
		case r.File != "" || defaultRoot != "" && vfs.Contains(defaultRoot, path):
			addTarget(cmp.Or(defaultRoot, r.Dir), filters...)
		case findProjectRoot(path) != "":
			addTarget(findProjectRoot(path), path)
		case vfs.Contains(r.Dir, path):
			addTarget(r.Dir, path)
		case isDir(path):
			addTarget(path)
		default:
			addTarget(filepath.Dir(path), path)
		}
	}
	if len(targets) == 0 {
		addTarget(cmp.Or(defaultRoot, r.Dir))
	}
	return targets
}

// findPackageDirectory returns the directory of the package.json for root. An explicit [Request.Root] may be a subdirectory of it.
func (r Request) findPackageDirectory(root string) string {
	if r.Root != "" {
		return cmp.Or(findProjectRoot(root), root)
	}
	return root
}

func isProjectRoot(dir string) bool {
	return exists(filepath.Join(dir, manifestName)) || findConfigFile(dir, "vitest.config", "jest.config", "vite.config") != ""
}

// findProjectRoot returns the nearest directory, from dir upwards, with a package.json or a configuration, or "".
func findProjectRoot(dir string) string {
	for dir := range vfs.Ancestors(dir) {
		if isProjectRoot(dir) {
			return dir
		}
	}
	return ""
}
