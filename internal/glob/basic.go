package glob

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/cloche/cloche/internal/vfs"
)

// ValidateBasic returns an error if pattern has an unclosed bracket or brace, or ends with a backslash.
func ValidateBasic(pattern string) error {
	if !doublestar.ValidatePattern(pattern) {
		return doublestar.ErrBadPattern
	}
	return nil
}

// MatchBasic reports whether name matches pattern. Wildcards also match a leading dot.
func MatchBasic(pattern, name string) bool { return doublestar.MatchUnvalidated(pattern, name) }

// SplitBasic splits pattern at the last "/" that precedes its first wildcard. base is unescaped, and is "." if there is no such "/".
func SplitBasic(pattern string) (base, rest string) { return doublestar.SplitPattern(pattern) }

// WalkBasic calls visit for each file and directory that matches pattern, which is absolute or relative to dir. Wildcards match
// no leading dot, and follow no symbolic link. As in Node, an invalid pattern or an unreadable directory has no matches.
func WalkBasic(files vfs.FS, dir, pattern string, visit func(name string, mode fs.FileMode)) {
	base, rest := SplitBasic(pattern)
	onMatch := func(name string, entry fs.DirEntry) error {
		visit(path.Join(base, name), entry.Type())
		return nil
	}
	_ = doublestar.GlobWalk(subtree{files, vfs.Abs(dir, base)}, rest, onMatch, doublestar.WithNoFollow(), doublestar.WithNoHidden())
}

// subtree adapts the directory root of files to an [fs.FS].
type subtree struct {
	files vfs.FS
	root  string
}

func (s subtree) Open(name string) (fs.File, error) {
	return s.files.OpenFile(filepath.Join(s.root, name), os.O_RDONLY, 0)
}

func (s subtree) Stat(name string) (fs.FileInfo, error) {
	return s.files.Stat(filepath.Join(s.root, name))
}

func (s subtree) ReadDir(name string) ([]fs.DirEntry, error) {
	return s.files.ReadDir(filepath.Join(s.root, name))
}
