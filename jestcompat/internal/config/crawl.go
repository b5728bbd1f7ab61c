package config

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/cloche/cloche/internal/vfs"
)

// crawler walks a directory tree. Like the runners, it skips entries that are unreadable or have been deleted.
type crawler struct {
	// visit is called for each entry. For a directory, it returns whether to descend into it.
	visit func(path string, isDir bool) bool
	// skippedNames are the names of directories that are not visited.
	skippedNames []string
	// A followed symbolic link is visited under the link's path. A link that is not followed is skipped.
	followFileLinks, followDirectoryLinks bool
}

// dependencyDirectories contain installed packages or version control data.
var dependencyDirectories = []string{"node_modules", ".git", ".hg", ".sl"}

// walkProject visits the entries under dir, except dependencyDirectories and symbolic links to directories.
func walkProject(dir string, visit func(path string, isDir bool) bool) error {
	return crawler{visit: visit, skippedNames: dependencyDirectories, followFileLinks: true}.crawlDirectory(dir, nil)
}

// crawlDirectory visits the entries under dir. linkTargets are the real paths of the links that were followed to reach dir.
func (c crawler) crawlDirectory(dir string, linkTargets []string) error {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		err := c.visitEntry(filepath.Join(dir, entry.Name()), entry.Type(), linkTargets)
		if err != nil && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, fs.ErrPermission) {
			return err
		}
	}
	return nil
}

func (c crawler) visitEntry(path string, mode fs.FileMode, linkTargets []string) error {
	switch {
	case mode.IsRegular():
		c.visit(path, false)
	case mode.IsDir():
		if slices.Contains(c.skippedNames, filepath.Base(path)) {
			return nil
		}
		shouldEnter := c.visit(path, true)
		if shouldEnter {
			return c.crawlDirectory(path, linkTargets)
		}
	case mode&fs.ModeSymlink != 0:
		return c.visitLink(path, linkTargets)
	}
	return nil
}

func (c crawler) visitLink(path string, linkTargets []string) error {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		// The link is dangling or circular.
	case !info.IsDir() && c.followFileLinks:
		return c.visitEntry(path, info.Mode(), linkTargets)
	case info.IsDir() && c.followDirectoryLinks:
		// As in Vitest, a cycle is followed once.
		target := resolveRealPath(path)
		if !slices.ContainsFunc(linkTargets, func(outer string) bool { return isNested(outer, target) }) {
			return c.visitEntry(path, info.Mode(), append(slices.Clip(linkTargets), target))
		}
	}
	return nil
}

// isNested reports whether one of two directories is or contains the other.
func isNested(first, second string) bool {
	return vfs.Contains(first, second) || vfs.Contains(second, first)
}
