package vfs

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"
)

// AccessDenied is the cause of the error for a path that is outside the grants. It matches [fs.ErrPermission].
type AccessDenied string

func (e AccessDenied) Error() string { return string(e) }

// Is reports whether target is [fs.ErrPermission].
func (AccessDenied) Is(target error) bool { return target == fs.ErrPermission }

// None returns a file system that denies access to every path.
func None() FS { return &grantedFS{} }

// Grant returns the host's file system, restricted to the files and directories in read and write. Write access implies read access.
// Each path is checked after its symbolic links are resolved. The ancestors of a granted path allow Stat, but not ReadDir.
//
// The paths in read must exist. Grant does not protect against another process that replaces a directory with a link during a call.
func Grant(read, write []string) (FS, error) {
	g := &grantedFS{}
	for i, name := range slices.Concat(read, write) {
		absolutePath, err := filepath.Abs(name)
		if err == nil && i < len(read) {
			_, err = os.Stat(absolutePath)
		}
		if err != nil {
			return nil, fmt.Errorf("cannot grant %s: %w", name, err)
		}
		root, err := resolveSymlinks(absolutePath, true, func(path string) (string, error) {
			g.traversedPaths = append(g.traversedPaths, path)
			return os.Readlink(path)
		})
		if err != nil {
			return nil, fmt.Errorf("cannot grant %s: %w", name, err)
		}
		volume, _ := splitRoot(root)
		g.traversedPaths = append(g.traversedPaths, volume)
		g.readableRoots = append(g.readableRoots, root)
		if i >= len(read) {
			g.writableRoots = append(g.writableRoots, root)
		}
	}
	return g, nil
}

// grantedFS is the [FS] that [Grant] returns. Its roots are real paths.
type grantedFS struct {
	readableRoots, writableRoots []string
	// traversedPaths are the directories and symbolic links on the way to the roots, which allow statAccess.
	traversedPaths []string
	// pathMutex prevents a rename or a new link between the check of a path and its use.
	pathMutex sync.RWMutex
}

// accessMode is the set of permissions that a call requires for a path.
type accessMode uint8

const (
	statAccess accessMode = 1 << iota
	readAccess
	modifyAccess
	// noFollow applies the call to a symbolic link itself, not to its target.
	noFollow
)

// authorizePath returns name with its symbolic links resolved, or an error if the grants do not allow the required access.
func (g *grantedFS) authorizePath(name string, required accessMode) (string, error) {
	cause := AccessDenied("no file access was granted")
	if len(g.readableRoots) > 0 {
		target, err := resolveSymlinks(name, required&noFollow == 0, os.Readlink)
		switch {
		case err != nil:
			return "", err
		case required&modifyAccess != 0:
			if isGranted(g.writableRoots, target) {
				return target, nil
			}
			cause = "no write access was granted to this path"
		case isGranted(g.readableRoots, target), required&statAccess != 0 && slices.Contains(g.traversedPaths, target):
			return target, nil
		default:
			cause = "no read access was granted to this path"
		}
	}
	return "", &fs.PathError{Op: "access", Path: name, Err: cause}
}

// isGranted reports whether one of roots contains path.
func isGranted(roots []string, path string) bool {
	return slices.ContainsFunc(roots, func(root string) bool { return Contains(root, path) })
}

// queryPath is [grantedFS.withPath] for a call that returns a value.
func queryPath[T any](g *grantedFS, name string, required accessMode, call func(string) (T, error)) (result T, err error) {
	err = g.withPath(name, required, func(target string) (err error) {
		result, err = call(target)
		return err
	})
	return result, err
}

// withPath authorizes name, and passes the resolved path to call.
func (g *grantedFS) withPath(name string, required accessMode, call func(string) error) error {
	g.pathMutex.RLock()
	defer g.pathMutex.RUnlock()
	target, err := g.authorizePath(name, required)
	if err != nil {
		return err
	}
	return call(target)
}

// withPathsLocked is [grantedFS.withPath] for a call that can change what a path resolves to, and so must exclude all other calls.
func (g *grantedFS) withPathsLocked(call func(targets []string) error, names ...string) (err error) {
	g.pathMutex.Lock()
	defer g.pathMutex.Unlock()
	for i, name := range names {
		names[i], err = g.authorizePath(name, modifyAccess|noFollow)
		if err != nil {
			return err
		}
	}
	return call(names)
}

func (g *grantedFS) Stat(name string) (fs.FileInfo, error) {
	return queryPath(g, name, statAccess, os.Stat)
}
func (g *grantedFS) Lstat(name string) (fs.FileInfo, error) {
	return queryPath(g, name, statAccess|noFollow, os.Lstat)
}
func (g *grantedFS) ReadFile(name string) ([]byte, error) {
	return queryPath(g, name, readAccess, os.ReadFile)
}
func (g *grantedFS) ReadDir(name string) ([]fs.DirEntry, error) {
	return queryPath(g, name, readAccess, os.ReadDir)
}
func (g *grantedFS) Readlink(name string) (string, error) {
	return queryPath(g, name, statAccess|noFollow, os.Readlink)
}
func (g *grantedFS) Realpath(name string) (string, error) {
	return queryPath(g, name, statAccess, filepath.EvalSymlinks)
}
func (g *grantedFS) Remove(name string) error {
	return g.withPath(name, modifyAccess|noFollow, os.Remove)
}

func (g *grantedFS) Access(name string, mode uint32) error {
	required := statAccess
	if mode&writeModeBit != 0 {
		required = modifyAccess
	}
	return g.withPath(name, required, func(target string) error { return diskFS{}.Access(target, mode) })
}

func (g *grantedFS) OpenFile(name string, flag int, perm fs.FileMode) (File, error) {
	required := readAccess
	if isWriteFlag(flag) {
		required = modifyAccess
	}
	if exclusive := os.O_CREATE | os.O_EXCL; flag&exclusive == exclusive {
		required |= noFollow
	}
	return queryPath(g, name, required, func(target string) (File, error) { return diskFS{}.OpenFile(target, flag, perm) })
}

func (g *grantedFS) Mkdir(name string, perm fs.FileMode) error {
	return g.withPath(name, modifyAccess|noFollow, func(target string) error { return os.Mkdir(target, perm) })
}

func (g *grantedFS) Chmod(name string, mode fs.FileMode) error {
	return g.withPath(name, modifyAccess, func(target string) error { return os.Chmod(target, mode) })
}

func (g *grantedFS) Lchown(name string, uid, gid int) error {
	return g.withPath(name, modifyAccess|noFollow, func(target string) error { return os.Lchown(target, uid, gid) })
}

func (g *grantedFS) Chtimes(name string, atime, mtime time.Time) error {
	return g.withPath(name, modifyAccess, func(target string) error { return os.Chtimes(target, atime, mtime) })
}

func (g *grantedFS) Rename(oldname, newname string) error {
	return g.withPathsLocked(func(targets []string) error { return diskFS{}.Rename(targets[0], targets[1]) }, oldname, newname)
}

// Link requires write access to oldname too, because the file could be modified through newname.
func (g *grantedFS) Link(oldname, newname string) error {
	return g.withPathsLocked(func(targets []string) error { return os.Link(targets[0], targets[1]) }, oldname, newname)
}

// Symlink accepts any target, because access is checked when the link is followed.
func (g *grantedFS) Symlink(target, name string) error {
	return g.withPathsLocked(func(targets []string) error { return os.Symlink(target, targets[0]) }, name)
}
