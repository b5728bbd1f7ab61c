package config

import (
	"path/filepath"
	"strings"

	"github.com/cloche/cloche/internal/glob"
	"github.com/cloche/cloche/internal/vfs"
)

// ImportGlobOptions are the options of import.meta.glob that decide which files match.
type ImportGlobOptions struct {
	// Exhaustive lets wildcards match node_modules and the names that start with a dot.
	Exhaustive bool
	IgnoreCase bool
}

// ListFiles returns the files under dir that match the relative pattern.
func (o ImportGlobOptions) ListFiles(dir, pattern string) ([]string, error) {
	compiled, err := glob.Compile(pattern, glob.Options{POSIX: true, IgnoreCase: o.IgnoreCase})
	if err != nil || !isDir(dir) {
		return nil, err
	}
	var files []string
	visit := func(path string, isDir bool) bool {
		relative := vfs.RelSlash(dir, path)
		isHidden := glob.HasExtraDotSegments("/"+pattern, "/"+relative)
		if !o.Exhaustive && (isHidden || filepath.Base(path) == "node_modules") {
			return false
		}
		if !isDir && compiled.Match(relative) {
			files = append(files, path)
		}
		return strings.Contains(pattern, "**") || strings.Count(relative, "/") < strings.Count(pattern, "/")
	}
	err = crawler{visit: visit, followFileLinks: true, followDirectoryLinks: true}.crawlDirectory(dir, nil)
	return files, err
}
