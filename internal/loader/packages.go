package loader

import (
	"path/filepath"
	"strings"

	"github.com/cloche/cloche/internal/fileurl"
	"github.com/cloche/cloche/internal/resolve"
	"github.com/cloche/cloche/internal/vfs"
)

// Package is one copy of a package. Other packages must not modify its fields.
type Package struct {
	// Name is the name of its directory in node_modules, or else the name in its package.json.
	Name string
	// Version is empty if package.json has none.
	Version string
	Dir     string
	// Installed is true for a package in node_modules, and false for an application or its workspaces.
	Installed bool

	// entryPoints caches the resolution of each subpath.
	entryPoints map[string]entryPoint
}

// entryPoint holds the URLs to which a subpath of a package resolves. Either may be empty.
type entryPoint struct{ importURL, requireURL string }

// Packages finds the package that contains a file, and caches the results.
type Packages struct {
	environment *Environment
	cache       *Cache
	resolver    *resolver

	// byDirectory has a nil value for a directory that is in no package.
	byDirectory map[string]*Package
}

const nodeModulesSegment = string(filepath.Separator) + "node_modules" + string(filepath.Separator)

// Find returns the package that contains the file at path, or nil.
func (p *Packages) Find(path string) *Package {
	dir, _ := filepath.Split(path)
	found, isCached := p.byDirectory[dir]
	if isCached || dir == "" {
		return found
	}
	if p.byDirectory == nil {
		p.byDirectory = map[string]*Package{}
	}
	found = p.readPackage(dir)
	p.byDirectory[dir] = found
	return found
}

// readPackage returns the package that contains dir, which ends with a separator. It
// ignores an invalid package.json, since resolution reports that.
func (p *Packages) readPackage(dir string) *Package {
	if index := strings.LastIndex(dir, nodeModulesSegment); index >= 0 && index+len(nodeModulesSegment) < len(dir) {
		nameStart := index + len(nodeModulesSegment)
		name, _ := resolve.SplitPackage(filepath.ToSlash(dir[nameStart:]))
		found := &Package{Name: name, Dir: dir[:nameStart+len(name)], Installed: true}
		if manifest, _ := p.cache.manifests.ReadPackage(p.environment.FS, found.Dir); manifest != nil {
			found.Version = manifest.Version
		}
		return found
	}
	// A package.json without a name, as in a dist directory, only sets the module type of its files.
	for ancestor := range vfs.Ancestors(filepath.Clean(dir)) {
		if manifest, _ := p.cache.manifests.ReadPackage(p.environment.FS, ancestor); manifest != nil && manifest.Name != "" {
			return &Package{Name: manifest.Name, Version: manifest.Version, Dir: ancestor}
		}
	}
	return nil
}

// Exposes reports whether subpath of the entry's package, such as "." or "./server",
// resolves to entry for import or for require. It does not call hooks.
func (p *Packages) Exposes(subpath string, entry *Entry) bool {
	owner := p.Find(entry.Path)
	if owner == nil {
		return false
	}
	urls, isCached := owner.entryPoints[subpath]
	if !isCached {
		if owner.entryPoints == nil {
			owner.entryPoints = map[string]entryPoint{}
		}
		urls = entryPoint{importURL: p.resolveSubpath(owner, subpath, false), requireURL: p.resolveSubpath(owner, subpath, true)}
		owner.entryPoints[subpath] = urls
	}
	return entry.URL == urls.importURL || entry.URL == urls.requireURL
}

// resolveSubpath returns the URL of subpath in owner, or "" if it does not resolve.
func (p *Packages) resolveSubpath(owner *Package, subpath string, require bool) string {
	parent := p.cache.newEntry(fileurl.FromPath(filepath.Join(owner.Dir, "package.json")))
	byName, _ := p.resolver.resolveFile(owner.Name+subpath[1:], parent, p.resolver.newContext(parent, require))
	if strings.HasPrefix(byName.URL, strings.TrimSuffix(parent.URL, "package.json")) {
		return byName.URL
	}
	// A workspace without an exports map cannot import itself by name.
	byPath, _ := p.resolver.resolveFile(subpath, parent, p.resolver.newContext(parent, true))
	return byPath.URL
}

// evictFile makes the next [Packages.Find] for a file in the directory of path read package.json again.
func (p *Packages) evictFile(path string) {
	dir, _ := filepath.Split(path)
	delete(p.byDirectory, dir)
}

func (p *Packages) evictAll() { p.byDirectory = nil }
