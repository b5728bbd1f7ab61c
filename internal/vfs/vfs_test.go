//go:build unix

package vfs

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"testing"
	"testing/fstest"
)

// operations maps a name to a call that returns only its error.
var operations = map[string]func(files FS, path string) error{
	"stat":   func(files FS, path string) error { return discardResult(files.Stat(path)) },
	"lstat":  func(files FS, path string) error { return discardResult(files.Lstat(path)) },
	"read":   func(files FS, path string) error { return discardResult(files.ReadFile(path)) },
	"list":   func(files FS, path string) error { return discardResult(files.ReadDir(path)) },
	"remove": FS.Remove,
	"write": func(files FS, path string) error {
		file, err := files.OpenFile(path, os.O_WRONLY|os.O_CREATE, 0o666)
		if err != nil {
			return err
		}
		return file.Close()
	},
}

func discardResult[T any](_ T, err error) error { return err }

type accessTest struct {
	operation, path string
	expected        error
}

func runAccessTests(t *testing.T, files FS, root string, tests []accessTest) {
	t.Helper()
	for _, test := range tests {
		if err := operations[test.operation](files, filepath.Join(root, test.path)); !errors.Is(err, test.expected) {
			t.Errorf("%s %s: got the error %v, expected %v", test.operation, test.path, err, test.expected)
		}
	}
}

func newLink(target string) *fstest.MapFile {
	return &fstest.MapFile{Data: []byte(target), Mode: fs.ModeSymlink}
}

func TestGrant(t *testing.T) {
	root := t.TempDir()
	err := os.CopyFS(root, fstest.MapFS{
		"in/a":         {},
		"input/a":      {},
		"out/link":     newLink("../input/a"),
		"out/dangling": newLink("../input/new"),
		"out/cycle":    newLink("cycle"),
	})
	if err != nil {
		t.Fatal(err)
	}
	files, err := Grant([]string{filepath.Join(root, "in")}, []string{filepath.Join(root, "out")})
	if err != nil {
		t.Fatal(err)
	}
	const (
		noRead  = AccessDenied("no read access was granted to this path")
		noWrite = AccessDenied("no write access was granted to this path")
	)
	runAccessTests(t, files, root, []accessTest{
		{"read", "in/a", nil},
		{"read", "in/missing", fs.ErrNotExist},
		{"write", "in/a", noWrite},
		{"remove", "in/a", noWrite},
		{"write", "out/new", nil},
		{"read", "out/new", nil},
		{"stat", "input/a", noRead},
		{"stat", ".", nil},
		{"list", ".", noRead},
		{"read", "out/link", noRead},
		{"lstat", "out/link", nil},
		{"write", "out/dangling", noWrite},
		{"read", "out/cycle", syscall.ELOOP},
		{"remove", "out/link", nil},
	})
	runAccessTests(t, None(), root, []accessTest{
		{"stat", "in/a", AccessDenied("no file access was granted")},
		{"write", "out/new", fs.ErrPermission},
	})
}

func TestGrantRequiresReadablePathsToExist(t *testing.T) {
	if _, err := Grant([]string{filepath.Join(t.TempDir(), "missing")}, nil); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("got the error %v, expected %v", err, fs.ErrNotExist)
	}
}

func TestFromFS(t *testing.T) {
	files := FromFS(fstest.MapFS{
		"dir/a":    {},
		"absolute": newLink("/dir/a"),
		"upward":   newLink("../../dir"),
		"dangling": newLink("missing"),
	})
	runAccessTests(t, files, "/", []accessTest{
		{"read", "dir/a", nil},
		{"read", "absolute", nil},
		{"read", "upward/a", nil},
		{"stat", "dangling", fs.ErrNotExist},
		{"lstat", "dangling", nil},
		{"read", "dir", syscall.EISDIR},
		{"list", "dir/a", syscall.ENOTDIR},
		{"write", "dir/a", syscall.EROFS},
		{"remove", "dir/a", syscall.EROFS},
	})
}
