package config

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cloche/cloche/internal/glob"
	"github.com/cloche/cloche/internal/vfs"
)

func exists(path string) bool { return vfs.Exists(vfs.Disk(), path) }

func isDir(path string) bool { return vfs.IsDir(vfs.Disk(), path) }

// resolveRealPath resolves the symbolic links in path. It returns a path that does not exist unchanged.
func resolveRealPath(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	return path
}

// compileGlobs compiles globs with picomatch's default options.
func compileGlobs(globs []string) (glob.Set, error) { return glob.CompileSet(globs, glob.Options{}) }

// findConfigFile returns the first path in dir that is one of stems plus a configuration file's extension, or "".
func findConfigFile(dir string, stems ...string) string {
	for _, stem := range stems {
		for _, extension := range []string{".ts", ".mts", ".cts", ".js", ".mjs", ".cjs", ".json"} {
			if path := filepath.Join(dir, stem+extension); exists(path) {
				return path
			}
		}
	}
	return ""
}

// readText reads the file at path, without its byte order mark.
func readText(path string) ([]byte, error) {
	text, err := os.ReadFile(path)
	return bytes.TrimPrefix(text, []byte("\ufeff")), err
}

func isConfigFile(path string) bool {
	return slices.Contains([]string{".js", ".mjs", ".cjs", ".ts", ".mts", ".cts", ".json"}, filepath.Ext(path))
}

// resolveModuleName returns the absolute path for name if it is relative or names a file in root. It returns a package name unchanged.
func resolveModuleName(root, name string) string {
	path := vfs.Abs(root, name)
	if strings.HasPrefix(name, ".") || exists(path) && !isDir(path) {
		return path
	}
	return name
}
