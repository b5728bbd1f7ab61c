// Package resolve maps a module specifier to a file, and reads the two files that configure that: package.json and tsconfig.json.
// It runs no JavaScript.
//
// [Resolver.Resolve] implements Node's algorithms for import and require. [Options] add the extensions of bundlers and test runners.
// A [Cache] holds the parsed [Package] and [TSConfig] values, for resolvers and for the compiler's options.
//
// https://nodejs.org/api/esm.html#resolution-algorithm-specification
// https://nodejs.org/api/modules.html#all-together
package resolve

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cloche/cloche/internal/fileurl"
	"github.com/cloche/cloche/internal/vfs"
)

// Options configure resolution. The zero value resolves as Node does.
type Options struct {
	// Conditions are the export conditions besides "import", "require" and "default".
	// Nil means Node's: "node", "node-addons" and "module-sync".
	Conditions []string
	// Probe resolves as bundlers do: import also tries extensions and index files,
	// and a specifier with a JavaScript extension may name a TypeScript file.
	Probe bool
	// Extensions are tried in order, and include the dot. Nil means Node's, plus TypeScript's if Probe is set.
	Extensions []string
	// Directories are the names of the directories that contain packages. Nil means "node_modules".
	Directories []string
	// Paths are searched for packages last, as NODE_PATH is.
	Paths []string
	// TSConfigPaths applies the "paths" and "baseUrl" of the importer's tsconfig.json.
	TSConfigPaths bool
	// IgnoreExports ignores the "exports" field, so a package resolves by its "main" field and its files.
	IgnoreExports bool
}

// NodeConditions are the default [Options.Conditions].
var NodeConditions = []string{"node", "node-addons", "module-sync"}

// NeedsPrefix reports whether builtin can be imported only with "node:", because its bare name resolves to a package.
func NeedsPrefix(builtin string) bool {
	return slices.Contains([]string{"sea", "sqlite", "test", "test/reporters"}, builtin)
}

// Resolver resolves specifiers in FS. FS, Cache and, for a specifier that starts with "#", IsBuiltin are required.
type Resolver struct {
	Options
	FS    vfs.FS
	Cache *Cache
	// IsBuiltin reports whether name is a built-in module, which is a valid target in an imports map.
	IsBuiltin func(name string) bool
}

// Request is a specifier to resolve. It must not be a built-in, or a URL with a scheme other than file:.
type Request struct {
	Specifier string
	// Dir is the importer's directory. Parent is its path, which selects its tsconfig.json and appears in errors.
	Dir, Parent string
	Require     bool
	// Conditions are all the active export conditions, including "import" or "require".
	Conditions []string
	// Extensions, if not nil, replace [Options.Extensions].
	Extensions []string
}

// Result is either the real Path of a file, with the query and fragment of its URL in Suffix, or the name of a Builtin.
type Result struct {
	Path, Suffix string
	Builtin      string
}

// IsPath reports whether a specifier is a relative or absolute path.
func IsPath(specifier string) bool {
	first, _, _ := strings.Cut(filepath.ToSlash(specifier), "/")
	return first == "." || first == ".." || strings.HasPrefix(specifier, "/") || filepath.IsAbs(specifier)
}

// resolution is the state of one call of [Resolver.Resolve]. Methods take it by value, so a change lasts only for the calls below.
type resolution struct {
	*Resolver
	Request
	extensions []string
	// isProbing enables trying extensions and index files.
	isProbing bool
}

// Resolve returns the file or built-in that request names. The error is an [*Error].
func (r *Resolver) Resolve(request Request) (Result, error) {
	s := resolution{Resolver: r, Request: request, extensions: r.selectExtensions(request), isProbing: request.Require || r.Probe}
	result, err := s.resolveSpecifier()
	if err != nil {
		return Result{}, s.addSuggestion(err)
	}
	if result.Builtin == "" {
		result.Path, err = r.FS.Realpath(result.Path)
		if err != nil {
			return Result{}, s.newNotFoundError(request.Specifier)
		}
	}
	return result, nil
}

// selectExtensions returns the extensions to probe for request.
func (r *Resolver) selectExtensions(request Request) []string {
	switch {
	case request.Extensions != nil:
		return request.Extensions
	case r.Extensions != nil:
		return r.Extensions
	case r.Probe:
		return []string{".js", ".mjs", ".cjs", ".ts", ".mts", ".cts", ".jsx", ".tsx", ".json"}
	}
	return []string{".js", ".json", ".node"}
}

// resolveSpecifier dispatches on the kind of specifier: file: URL, path or bare name.
func (r resolution) resolveSpecifier() (Result, error) {
	specifier := r.Specifier
	switch {
	case strings.HasPrefix(specifier, "file:"):
		path, err := fileurl.ToPath(specifier)
		if urlErr, ok := errors.AsType[*fileurl.Error](err); ok {
			return Result{}, &Error{Class: "TypeError", Code: urlErr.Code, Message: urlErr.Message}
		}
		_, suffix := splitSuffix(specifier)
		result, err := r.resolveFile(filepath.Clean(path), false)
		result.Suffix = suffix
		return result, err
	case IsPath(specifier):
		return r.resolvePath(r.Dir, specifier)
	}
	if r.TSConfigPaths {
		return r.resolveWithTSConfigPaths()
	}
	return r.resolveInPackages()
}

// resolveWithTSConfigPaths tries the candidates from the importer's tsconfig.json, and then packages.
// An invalid tsconfig.json is reported only if the module is not found.
func (r resolution) resolveWithTSConfigPaths() (Result, error) {
	candidates, tsconfigErr := r.Cache.listPathCandidates(r.FS, r.Parent, r.Specifier)
	probing := r
	probing.isProbing = true
	for _, candidate := range candidates {
		if result, err := probing.resolveFile(candidate, false); err == nil {
			return result, nil
		}
	}
	result, err := r.resolveInPackages()
	if resolveErr, ok := errors.AsType[*Error](err); ok && tsconfigErr != nil && IsNotFound(err) {
		resolveErr.Message += "\nNo tsconfig paths were tried: " + tsconfigErr.Error()
	}
	return result, err
}
