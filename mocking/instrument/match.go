package instrument

import (
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/cloche/cloche/internal/fileurl"
	"github.com/cloche/cloche/internal/glob"
	"github.com/cloche/cloche/internal/loader"
	"github.com/cloche/cloche/internal/resolve"
)

// Match selects modules: a package's entry point, files in a package, a file of the application, or a built-in.
type Match struct {
	// Package is a package name, optionally with a subpath, as in "react-dom/server".
	// Without File, it matches the modules that this specifier resolves to for import and for require.
	Package string
	// Versions is an npm version range. Empty means any version. A package without a valid version matches only "" and "*".
	Versions string
	// Prerelease makes Versions also match prereleases that the range does not mention.
	Prerelease bool
	// File is a path or a glob within the package. Without Package, it is a path relative to the working directory.
	File string
	// Builtin is the name of a built-in module, with or without "node:". It cannot be combined with another field.
	Builtin string
}

// moduleMatcher reports whether a hook applies to instance when that is requested by route.
type moduleMatcher = func(instance loader.Instance, route loader.Route) bool

// compileMatch validates match, and returns its matcher.
func (in *Instrumenter) compileMatch(match Match) (moduleMatcher, error) {
	switch {
	case match.Builtin != "":
		if match != (Match{Builtin: match.Builtin}) {
			return nil, errors.New("a match for a built-in takes no package, versions or file")
		}
		name := strings.TrimPrefix(match.Builtin, builtinScheme)
		if !in.host.HasBuiltin(name) {
			return nil, fmt.Errorf("there is no built-in module %q", match.Builtin)
		}
		url := builtinScheme + name
		return func(instance loader.Instance, _ loader.Route) bool { return instance.Entry.URL == url }, nil
	case match.Package != "":
		return in.compilePackageMatch(match)
	case match.File == "":
		return nil, errors.New("a match needs a package, a file or a built-in")
	case match.Versions != "":
		return nil, errors.New("a match with versions needs a package")
	}
	url, err := in.loader.Resolve(in.host.Abs(match.File), "", true)
	if err != nil {
		return nil, err
	}
	file, err := fileurl.ToPath(url)
	return func(instance loader.Instance, _ loader.Route) bool { return instance.Entry.Path == file }, err
}

const builtinScheme = "node:"

func (in *Instrumenter) compilePackageMatch(match Match) (moduleMatcher, error) {
	name, subpath := resolve.SplitPackage(match.Package)
	pattern := path.Clean(match.File)
	switch {
	case resolve.IsPath(match.Package) || strings.HasPrefix(name, builtinScheme):
		return nil, fmt.Errorf("%q is not the name of a package; match it as a file or a built-in", match.Package)
	case match.File != "" && subpath != ".":
		return nil, fmt.Errorf("a match takes a file or the subpath of %q, not both", match.Package)
	case glob.ValidateBasic(pattern) != nil:
		return nil, fmt.Errorf("%q is not a valid file pattern", match.File)
	}
	inRange, err := parseVersionRange(match)
	return func(instance loader.Instance, _ loader.Route) bool {
		entry := instance.Entry
		p := in.loader.Packages().Find(entry.Path)
		switch {
		case p == nil || p.Name != name:
			return false
		case match.File == "":
			return in.loader.Packages().Exposes(subpath, entry) && inRange(p.Version)
		}
		file := getPathInPackage(p, entry)
		return (file == pattern || glob.MatchBasic(pattern, file)) && inRange(p.Version)
	}, err
}

// getPathInPackage returns the slash-separated path of entry relative to the directory of p.
func getPathInPackage(p *loader.Package, entry *loader.Entry) string {
	return strings.TrimPrefix(filepath.ToSlash(entry.Path[len(p.Dir):]), "/")
}

// parseVersionRange returns a function that reports whether a version is in match.Versions.
func parseVersionRange(match Match) (contains func(version string) bool, err error) {
	if match.Versions == "" {
		return func(string) bool { return true }, nil
	}
	constraints, err := semver.NewConstraint(match.Versions)
	if err != nil {
		return nil, fmt.Errorf("%q is not a valid range of versions: %w", match.Versions, err)
	}
	constraints.IncludePrerelease = match.Prerelease
	return func(text string) bool {
		version, err := semver.NewVersion(text)
		if err != nil {
			return match.Versions == "*"
		}
		return constraints.Check(version)
	}, nil
}
