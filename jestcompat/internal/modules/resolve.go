package modules

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cloche/cloche/internal/fileurl"
	"github.com/cloche/cloche/internal/loader"
	"github.com/cloche/cloche/internal/resolve"
	"github.com/cloche/cloche/jestcompat/internal/config"
	"github.com/cloche/cloche/vmmodules"
)

// This file holds the resolve hooks of both dialects.

// resolveMappedName applies Jest's moduleNameMapper.
func (p *Project) resolveMappedName(specifier string, context loader.ResolveContext, next loader.ResolveFunc) (loader.Resolved, error) {
	for _, mapping := range p.Modules.NameMapper {
		groups := mapping.Pattern.FindGroups(specifier)
		if groups == nil {
			continue
		}
		var tried []string
		for _, target := range mapping.Targets {
			mapped := config.ExpandGroups(target, groups)
			tried = append(tried, mapped)
			resolved, err := next(mapped, context)
			if !loader.IsNotFound(err) {
				return resolved, err
			}
		}
		message := fmt.Sprintf("Could not locate module %s mapped as %s by the moduleNameMapper pattern %s", specifier, strings.Join(tried, ", "), mapping.Pattern)
		return loader.Resolved{}, vmmodules.Errorf("Error", "MODULE_NOT_FOUND", "%w", &resolve.Error{Code: "MODULE_NOT_FOUND", Message: message})
	}
	resolved, err := next(specifier, context)
	// require.resolve finds a package that exists only as a mock.
	if context.ResolveOnly && loader.IsNotFound(err) && p.findRootMock(specifier) != "" {
		return next(p.findRootMock(specifier), context)
	}
	return resolved, err
}

// resolveAlias applies Vite's aliases and dedupe, and resolves a leading slash against
// the root or publicDir as a fallback. It affects only the requests that Vite handles.
func (p *Project) resolveAlias(specifier string, context loader.ResolveContext, next loader.ResolveFunc) (loader.Resolved, error) {
	if len(p.Modules.Aliases)+len(p.Modules.Dedupe) == 0 && !strings.HasPrefix(specifier, "/") || !p.isHandledByVite(context) {
		return next(specifier, context)
	}
	specifier = p.applyAlias(specifier)
	if slices.ContainsFunc(p.Modules.Dedupe, func(name string) bool { return specifier == name || strings.HasPrefix(specifier, name+"/") }) {
		context.ParentURL = fileurl.FromPath(filepath.Join(p.Root, "package.json"))
	}
	resolved, err := next(specifier, context)
	if loader.IsNotFound(err) && strings.HasPrefix(specifier, "/") {
		if inRoot, err := next(filepath.Join(p.Root, specifier), context); err == nil {
			return inRoot, nil
		}
		if public, isFound := p.resolvePublicAsset(specifier, context, next); isFound {
			return public, nil
		}
	}
	return resolved, err
}

// applyAlias returns specifier rewritten by the first alias that matches, or unchanged.
func (p *Project) applyAlias(specifier string) string {
	for _, alias := range p.Modules.Aliases {
		if alias.Pattern != nil && alias.Pattern.Match(specifier) {
			return alias.Pattern.Replace(specifier, alias.Replacement)
		}
		if rest, ok := strings.CutPrefix(specifier, alias.Find); alias.Pattern == nil && ok && (rest == "" || rest[0] == '/' || strings.HasSuffix(alias.Find, "/")) {
			return alias.Replacement + rest
		}
	}
	return specifier
}

// isHandledByVite reports whether Vitest would resolve a request with Vite, which it does for an import in an inlined file.
func (p *Project) isHandledByVite(context loader.ResolveContext) bool {
	if context.Require {
		return false
	}
	path, err := fileurl.ToPath(context.ParentURL)
	return err != nil || p.isInlined(path)
}
