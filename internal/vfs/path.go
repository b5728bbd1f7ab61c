package vfs

import (
	"iter"
	"path/filepath"
	"slices"
	"strings"
)

// Ancestors yields dir and each of its parent directories, up to the root.
func Ancestors(dir string) iter.Seq[string] {
	return func(yield func(string) bool) {
		previous := ""
		for dir != previous {
			if !yield(dir) {
				return
			}
			previous = dir
			dir = filepath.Dir(dir)
		}
	}
}

// Contains reports whether path is dir or a descendant of dir. Both must be clean.
// The comparison is lexical: it does not resolve symbolic links.
func Contains(dir, path string) bool {
	rest, hasPrefix := strings.CutPrefix(path, dir)
	return hasPrefix && (rest == "" || rest[0] == filepath.Separator || strings.HasSuffix(dir, separator))
}

// Abs returns path, cleaned, if it is absolute, and otherwise path joined to dir.
func Abs(dir, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}

// RelSlash returns path relative to dir, with "/" as the separator. If there is no relative path, it only converts the separators.
func RelSlash(dir, path string) string {
	if relative, err := filepath.Rel(dir, path); err == nil {
		path = relative
	}
	return filepath.ToSlash(path)
}

// CommonAncestor returns the deepest directory that [Contains] all of dirs, or "" if there is none or dirs is empty.
func CommonAncestor(dirs []string) string {
	if len(dirs) == 0 {
		return ""
	}
	for ancestor := range Ancestors(dirs[0]) {
		if !slices.ContainsFunc(dirs, func(dir string) bool { return !Contains(ancestor, dir) }) {
			return ancestor
		}
	}
	return ""
}

// Exists reports whether files has a file or directory at path. Like [IsFile] and [IsDir],
// it follows symbolic links, and returns false for a path that cannot be accessed.
func Exists(files FS, path string) bool {
	_, err := files.Stat(path)
	return err == nil
}

// IsFile reports whether path exists in files and is not a directory.
func IsFile(files FS, path string) bool {
	info, err := files.Stat(path)
	return err == nil && !info.IsDir()
}

// IsDir reports whether path is a directory in files.
func IsDir(files FS, path string) bool {
	info, err := files.Stat(path)
	return err == nil && info.IsDir()
}
