package vfs

import (
	"io/fs"
	"path/filepath"
	"strings"
	"syscall"
)

const (
	separator = string(filepath.Separator)
	// maxLinks is Linux's limit on the symbolic links in one path.
	maxLinks = 40
)

// resolveSymlinks resolves the symbolic links in name, including its last element only if followLast is set. Unlike Realpath, it
// accepts a path that does not exist, so a dangling link is authorized by its target. readlink must fail for anything but a link.
func resolveSymlinks(name string, followLast bool, readlink func(string) (string, error)) (string, error) {
	resolved, pending := splitRoot(name)
	for linkCount := 0; len(pending) > 0; {
		next := filepath.Join(resolved, pending[0])
		pending = pending[1:]
		if len(pending) == 0 && !followLast {
			return next, nil
		}
		target, err := readlink(next)
		if err != nil {
			resolved = next
			continue
		}
		linkCount++
		if linkCount > maxLinks {
			return "", &fs.PathError{Op: "resolve", Path: name, Err: syscall.ELOOP}
		}
		target = filepath.FromSlash(target)
		root, elements := splitRoot(target)
		if filepath.IsAbs(target) || strings.HasPrefix(target, separator) {
			resolved = root
		}
		pending = append(elements, pending...)
	}
	return resolved, nil
}

// splitRoot splits name into the root of its volume and its non-empty elements.
func splitRoot(name string) (root string, elements []string) {
	volume := filepath.VolumeName(name)
	return volume + separator, strings.FieldsFunc(name[len(volume):], func(r rune) bool { return r == filepath.Separator })
}
