package resolve

import (
	"errors"
	"path/filepath"

	"github.com/cloche/cloche/internal/vfs"
)

// Package holds the fields of a package.json that resolution uses. A string field is "" if the file has another type there.
type Package struct {
	// Dir is the directory that contains the package.json.
	Dir                       string
	Name, Version, Type, Main string

	// tsconfig is the file that a tsconfig.json inherits from when its "extends" names the package.
	tsconfig         string
	exports, imports *target
}

func (p *Package) filePath() string { return filepath.Join(p.Dir, "package.json") }

// ParsePackage reads the package.json in dir without caching it, and also decodes extraFields, which may be nil.
// If the file cannot be read, it returns the error of files.
func ParsePackage(files vfs.FS, dir string, extraFields JSONFields) (*Package, error) {
	manifest := &Package{Dir: dir}
	data, err := files.ReadFile(manifest.filePath())
	if err != nil {
		return nil, err
	}
	if err := manifest.decodeJSON(data, extraFields); err != nil {
		return nil, &invalidPackageError{manifest.filePath(), err}
	}
	return manifest, nil
}

func (p *Package) decodeJSON(data []byte, extraFields JSONFields) error {
	object, err := parseJSONObject(data)
	if err != nil {
		return err
	}
	// Published packages have values of any type in these fields, and Node ignores those that are not strings.
	p.Name = object.readString("name")
	p.Version = object.readString("version")
	p.Type = object.readString("type")
	p.Main = object.readString("main")
	p.tsconfig = object.readString("tsconfig")
	if err := object.decodeFields(JSONFields{"exports": &p.exports, "imports": &p.imports}); err != nil {
		return err
	}
	return object.decodeFields(extraFields)
}

// invalidPackageError reports a package.json that was read but cannot be decoded.
type invalidPackageError struct {
	path  string
	cause error
}

func (e *invalidPackageError) Error() string { return e.path + ": " + e.cause.Error() }

// ReadPackage returns the package.json in dir, or nil if there is none. As in Node, an unreadable file counts as missing.
func (c *Cache) ReadPackage(files vfs.FS, dir string) (*Package, error) {
	if cached, ok := c.packageByDir.Load(dir); ok {
		return cached.(*Package), nil
	}
	manifest, err := ParsePackage(files, dir, nil)
	if _, isInvalid := errors.AsType[*invalidPackageError](err); isInvalid {
		return nil, newError("ERR_INVALID_PACKAGE_CONFIG", "Invalid package config %v", err)
	}
	if manifest != nil {
		c.packageByDir.Store(dir, manifest)
	}
	return manifest, nil
}

// FindPackageScope returns the nearest package.json in dir or above it, or nil. As in Node, the search stops at a node_modules directory.
func (c *Cache) FindPackageScope(files vfs.FS, dir string) (*Package, error) {
	for ancestor := range vfs.Ancestors(dir) {
		if filepath.Base(ancestor) == "node_modules" {
			break
		}
		if manifest, err := c.ReadPackage(files, ancestor); manifest != nil || err != nil {
			return manifest, err
		}
	}
	return nil, nil
}
