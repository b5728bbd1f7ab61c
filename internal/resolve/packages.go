package resolve

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/cloche/cloche/internal/vfs"
)

// resolveBare resolves a package name with an optional subpath, as imported from dir.
// It tries the enclosing package's own exports first, and then each of [Resolver.LookupPaths].
func (r resolution) resolveBare(dir, specifier string) (Result, error) {
	name, subpath := SplitPackage(specifier)
	if !r.isProbing && (name == "" || name[0] == '.' || name[0] == '@' && !strings.Contains(name, "/") || strings.ContainsAny(name, `%\`)) {
		return Result{}, newError("ERR_INVALID_MODULE_SPECIFIER", `Invalid module "%s" is not a valid package name imported from %s`, specifier, r.Parent)
	}
	scope, err := r.Cache.FindPackageScope(r.FS, dir)
	if err != nil {
		return Result{}, err
	}
	if scope != nil && scope.Name == name && scope.exports != nil && !r.IgnoreExports {
		return r.resolvePackageExport(scope, subpath)
	}
	for _, packagesDir := range r.LookupPaths(dir) {
		if !vfs.IsDir(r.FS, packagesDir) {
			continue
		}
		root := filepath.Join(packagesDir, name)
		manifest, err := r.Cache.ReadPackage(r.FS, root)
		switch {
		case err != nil:
			return Result{}, err
		case manifest != nil && manifest.exports != nil && !r.IgnoreExports:
			return r.resolvePackageExport(manifest, subpath)
		case r.isProbing:
			if result, err := r.resolvePath(packagesDir, "./"+specifier); !IsNotFound(err) {
				return result, err
			}
		case vfs.IsDir(r.FS, root):
			r.isProbing = subpath == "."
			return r.resolvePath(root, subpath)
		}
	}
	if r.Require {
		return Result{}, r.newNotFoundError(specifier)
	}
	return Result{}, newError("ERR_MODULE_NOT_FOUND", "Cannot find package '%s' imported from %s", name, r.Parent)
}

// SplitPackage splits "@scope/name/sub" into "@scope/name" and "./sub".
func SplitPackage(specifier string) (name, subpath string) {
	name, rest, found := strings.Cut(specifier, "/")
	if found && strings.HasPrefix(name, "@") {
		second, _, _ := strings.Cut(rest, "/")
		name += "/" + second
	}
	return name, "." + specifier[len(name):]
}

// resolveInPackages resolves a specifier that is not a path: through "imports" if it starts with "#", and otherwise as a package.
func (r resolution) resolveInPackages() (Result, error) {
	if strings.HasPrefix(r.Specifier, "#") {
		return r.resolvePackageImport()
	}
	return r.resolveBare(r.Dir, r.Specifier)
}

// LookupPaths returns, in search order, the directories in which a module in dir looks for packages.
func (r *Resolver) LookupPaths(dir string) []string {
	names := r.Directories
	if names == nil {
		names = []string{"node_modules"}
	}
	var paths []string
	for ancestor := range vfs.Ancestors(dir) {
		for _, name := range names {
			if filepath.Base(ancestor) != name {
				paths = append(paths, filepath.Join(ancestor, name))
			}
		}
	}
	return slices.Concat(paths, r.Paths)
}
