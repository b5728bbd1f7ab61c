package resolve

import (
	"cmp"
	"errors"
	"io/fs"
	"net/url"
	"path/filepath"
	"strings"

	"github.com/cloche/cloche/internal/vfs"
)

// This file resolves a path to a file: exactly, or by trying extensions and index files.

// splitSuffix splits specifier before its query or fragment.
func splitSuffix(specifier string) (path, suffix string) {
	if index := strings.IndexAny(specifier, "?#"); index > 0 {
		return specifier[:index], specifier[index:]
	}
	return specifier, ""
}

// resolvePath resolves a relative or absolute specifier from dir.
// For import the specifier is a URL, so it may have percent escapes, a query and a fragment.
func (r resolution) resolvePath(dir, specifier string) (Result, error) {
	toAbsolute := func(path string) string {
		if filepath.IsAbs(path) {
			return filepath.Clean(path)
		}
		if strings.HasPrefix(path, "/") {
			return filepath.Join(filepath.VolumeName(dir), path)
		}
		return filepath.Join(dir, path)
	}
	if r.Require || !strings.ContainsAny(specifier, "%?#") {
		return r.resolveFile(toAbsolute(specifier), namesDirectory(specifier))
	}
	if r.Probe {
		if result, err := r.resolveFile(toAbsolute(specifier), false); err == nil {
			return result, nil
		}
	}
	path, suffix := splitSuffix(specifier)
	decoded, err := url.PathUnescape(path)
	if lower := strings.ToLower(path); err != nil || strings.Contains(lower, "%2f") || strings.Contains(lower, "%5c") {
		return Result{}, newError("ERR_INVALID_MODULE_SPECIFIER",
			`Invalid module "%s" must not include malformed escapes or encoded "/" or "\" characters imported from %s`, specifier, r.Parent)
	}
	result, err := r.resolveFile(toAbsolute(decoded), namesDirectory(decoded))
	result.Suffix = suffix
	return result, err
}

// namesDirectory reports whether specifier ends with a separator, "." or "..", and so cannot name a file.
func namesDirectory(specifier string) bool {
	last := specifier[strings.LastIndexAny(specifier, `/\`)+1:]
	return last == "" || last == "." || last == ".."
}

// resolveFile resolves an absolute path. When probing, it tries path as a file, unless isDirectoryOnly, and then as a directory.
func (r resolution) resolveFile(path string, isDirectoryOnly bool) (Result, error) {
	if !r.isProbing && isDirectoryOnly {
		return Result{}, r.newDirectoryError(path)
	}
	if !r.isProbing {
		return r.resolveExactFile(path)
	}
	if found := r.findWithExtension(path); found != "" && !isDirectoryOnly {
		return Result{Path: found}, nil
	}
	found, err := r.findDirectoryEntry(path)
	if found == "" && err == nil {
		err = r.newNotFoundError(path)
	}
	return Result{Path: found}, err
}

// resolveExactFile accepts only an existing file at path.
func (r resolution) resolveExactFile(path string) (Result, error) {
	switch info, err := r.FS.Stat(path); {
	case errors.Is(err, fs.ErrPermission):
		return Result{}, newError("ERR_ACCESS_DENIED", "Cannot read module '%s' imported from %s: %v", path, r.Parent, err)
	case err != nil:
		return Result{}, r.newNotFoundError(path)
	case info.IsDir():
		return Result{}, r.newDirectoryError(path)
	}
	return Result{Path: path}, nil
}

var typeScriptExtensions = map[string][]string{".js": {".ts", ".tsx"}, ".jsx": {".tsx"}, ".mjs": {".mts"}, ".cjs": {".cts"}}

// findWithExtension returns path if it is a file, or else the first file that is path with another or an added extension, or "".
func (r resolution) findWithExtension(path string) string {
	if vfs.IsFile(r.FS, path) {
		return path
	}
	if extension := filepath.Ext(path); r.Probe {
		if found := r.findFirstFile(strings.TrimSuffix(path, extension), typeScriptExtensions[extension]); found != "" {
			return found
		}
	}
	return r.findFirstFile(path, r.extensions)
}

// findFirstFile returns the first existing file that is stem plus one of extensions, or "".
func (r resolution) findFirstFile(stem string, extensions []string) string {
	for _, extension := range extensions {
		if vfs.IsFile(r.FS, stem+extension) {
			return stem + extension
		}
	}
	return ""
}

// findDirectoryEntry returns the file that the "main" field of dir's package.json names, or else dir's index file, or "".
func (r resolution) findDirectoryEntry(dir string) (string, error) {
	manifest, err := r.Cache.ReadPackage(r.FS, dir)
	if err != nil {
		return "", err
	}
	if manifest != nil && manifest.Main != "" {
		main := filepath.Join(dir, manifest.Main)
		if found := cmp.Or(r.findWithExtension(main), r.findFirstFile(filepath.Join(main, "index"), r.extensions)); found != "" {
			return found, nil
		}
	}
	return r.findFirstFile(filepath.Join(dir, "index"), r.extensions), nil
}
