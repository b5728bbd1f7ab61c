package loader

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"unique"

	"github.com/cloche/cloche/internal/fileurl"
	"github.com/cloche/cloche/internal/resolve"
	"github.com/cloche/cloche/vmmodules"
)

// resolver is the end of the resolve chain: Node's resolution, with its results cached.
// Its resolveFile method does not touch the VM, so other goroutines may call it.
type resolver struct {
	environment *Environment
	cache       *Cache
	provided    providedModules

	files resolve.Resolver
	// variant identifies the resolution options in cache keys, since loaders with different options may share a cache.
	variant                             unique.Handle[string]
	importConditions, requireConditions []string
}

func newResolver(environment *Environment, cache *Cache, provided providedModules, options resolve.Options) resolver {
	conditions := options.Conditions
	if conditions == nil {
		conditions = resolve.NodeConditions
	}
	return resolver{
		environment:       environment,
		cache:             cache,
		provided:          provided,
		files:             resolve.Resolver{Options: options, FS: environment.FS, Cache: &cache.manifests, IsBuiltin: environment.isBareBuiltin},
		variant:           unique.Make(fmt.Sprintf("%#v", options)),
		importConditions:  slices.Concat(conditions, []string{"import"}),
		requireConditions: slices.Concat(conditions, []string{"require"}),
	}
}

// newContext returns the context of a request by parent, which is nil for a request from Go.
func (r *resolver) newContext(parent *Entry, require bool) ResolveContext {
	context := ResolveContext{Conditions: r.importConditions, parent: parent}
	if require || profileOf(parent).AsCommonJS {
		context.Conditions = r.requireConditions
		context.Require = true
	}
	if parent != nil {
		context.ParentURL = parent.URL
	}
	return context
}

// resolveSpecifier is the [ResolveFunc] that runs after all hooks.
func (r *resolver) resolveSpecifier(specifier string, context ResolveContext) (Resolved, error) {
	if !strings.HasPrefix(specifier, ".") {
		switch {
		case r.provided[specifier] != nil:
			return Resolved{URL: hostScheme + specifier, Format: FormatHost}, nil
		case r.environment.isBareBuiltin(specifier):
			return Resolved{URL: builtinScheme + specifier, Format: FormatBuiltin}, nil
		case hasScheme(specifier):
			if normalized, ok := resolveURL(specifier, ""); ok && !strings.HasPrefix(specifier, builtinScheme) {
				specifier = normalized
			}
			if !strings.HasPrefix(specifier, fileScheme) {
				return Resolved{URL: specifier}, nil
			}
		}
	}
	parent := context.parent
	if parent == nil || parent.URL != context.ParentURL {
		parent = r.cache.newEntry(cmp.Or(context.ParentURL, fileurl.FromPath(filepath.Join(r.environment.workingDir(), placeholderFile))))
	}
	if parent.Path != "" || strings.HasPrefix(specifier, fileScheme) {
		return r.resolveFile(specifier, parent, context)
	}
	if absolute, ok := resolveURL(specifier, parent.URL); ok && resolve.IsPath(specifier) {
		return Resolved{URL: absolute}, nil
	}
	return Resolved{}, vmmodules.Errorf("TypeError", "ERR_UNSUPPORTED_RESOLVE_REQUEST",
		"Failed to resolve module specifier %q from %q: Invalid relative URL or base scheme is not hierarchical.", specifier, parent.URL)
}

// placeholderFile is the name of the importer of a request that has only a directory to resolve against.
const placeholderFile = "_"

// resolveFile resolves specifier in the file system, through the cache.
func (r *resolver) resolveFile(specifier string, parent *Entry, context ResolveContext) (Resolved, error) {
	key := r.newCacheKey(specifier, parent, context)
	if cached, ok := r.cache.resolutions.get(key); ok {
		return cached, nil
	}
	request := resolve.Request{
		Specifier: specifier, Dir: parent.dir, Parent: parent.Path,
		Require: context.Require, Conditions: context.Conditions, Extensions: context.extensions,
	}
	if context.ParentURL == "" {
		request.Parent = parent.dir
	}
	found, err := r.files.Resolve(request)
	if err != nil {
		return Resolved{}, convertResolutionError(err)
	}
	resolved := Resolved{URL: builtinScheme + found.Builtin, Format: FormatBuiltin}
	if found.Builtin == "" {
		format, err := detectFormat(&r.cache.manifests, r.environment.FS, found.Path)
		if err != nil {
			return Resolved{}, err
		}
		resolved = Resolved{URL: fileurl.FromPath(found.Path) + found.Suffix, Format: format}
		r.cache.locations.set(resolved.URL, location{path: found.Path, dir: filepath.Dir(found.Path), format: &format})
	}
	r.cache.resolutions.set(key, resolved)
	return resolved, nil
}

func (r *resolver) newCacheKey(specifier string, parent *Entry, context ResolveContext) resolutionKey {
	key := resolutionKey{variant: r.variant, dir: parent.dir, specifier: specifier, require: context.Require}
	defaultConditions := r.importConditions
	if context.Require {
		defaultConditions = r.requireConditions
	}
	if context.extensions != nil || !slices.Equal(context.Conditions, defaultConditions) {
		key.variant = unique.Make(fmt.Sprintf("%s%q%#v", r.variant.Value(), context.Conditions, context.extensions))
	}
	if r.files.TSConfigPaths && !resolve.IsPath(specifier) {
		// An unreadable tsconfig.json has no paths, so the error does not affect the key.
		key.tsconfig, _ = r.cache.manifests.FindTSConfig(r.environment.FS, parent.Path)
	}
	return key
}

// convertResolutionError gives an error of package resolve the class and code that JavaScript code sees.
func convertResolutionError(err error) error {
	if failure, ok := errors.AsType[*resolve.Error](err); ok {
		return vmmodules.Errorf(failure.Class, failure.Code, "%w", err)
	}
	return err
}

// IsNotFound reports whether err means that a specifier resolves to no module.
func IsNotFound(err error) bool {
	return resolve.IsNotFound(err)
}
