package config

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/cloche/cloche/internal/vfs"
	"github.com/cloche/cloche/jestcompat/internal/dialect"
)

// pathMatcher reports whether an absolute path is selected.
type pathMatcher func(path string) bool

// listPathFilters returns the filters for a positional argument that resolves to the existing path. The runners
// also treat the argument as a pattern, so "cart" selects src/cart.test.js as well as the directory cart.
func listPathFilters(argument, path string) []string {
	if filepath.IsAbs(argument) || strings.Trim(filepath.ToSlash(argument), "./") == "" {
		return []string{path}
	}
	return []string{path, argument}
}

// compileFilters returns the matcher for [Discovery.Filters]. An existing absolute
// path selects that file or directory. Any other filter follows the runner's rules.
func (p *Project) compileFilters() pathMatcher {
	var matchers []pathMatcher
	for _, filter := range p.Discovery.Filters {
		switch {
		case filepath.IsAbs(filter) && exists(filter):
			matchers = append(matchers, func(path string) bool {
				return vfs.Contains(filter, path) || vfs.Contains(filter, resolveRealPath(path))
			})
		case p.Dialect.IsJest():
			matchers = append(matchers, p.compileJestFilter(filter))
		default:
			matchers = append(matchers, p.compileVitestFilter(filter))
		}
	}
	return func(path string) bool {
		return len(matchers) == 0 || slices.ContainsFunc(matchers, func(matches pathMatcher) bool { return matches(path) })
	}
}

// compileJestFilter treats filter as a case-insensitive regular expression. As in Jest, an invalid one selects every file.
func (p *Project) compileJestFilter(filter string) pathMatcher {
	matchesRelative := p.Dialect.Has(dialect.RelativePathFilters)
	if rest, ok := strings.CutPrefix(filter, "./"); ok && matchesRelative {
		filter = "^" + rest
	}
	pattern, err := CompileRegexp(filter, "i")
	return func(path string) bool {
		return err != nil || pattern.Match(filepath.ToSlash(path)) || matchesRelative && pattern.Match(vfs.RelSlash(p.Root, path))
	}
}

// compileVitestFilter treats filter as a case-insensitive substring of the path relative to the test
// directory. It tries filter both literally and resolved against the working directory.
func (p *Project) compileVitestFilter(filter string) pathMatcher {
	dir := p.Discovery.Dirs[0]
	literal := strings.ToLower(filepath.ToSlash(filter))
	resolved := strings.ToLower(vfs.RelSlash(dir, vfs.Abs(p.Dir, filter)))
	if strings.HasSuffix(literal, "/") {
		resolved += "/"
	}
	return func(path string) bool {
		relative := strings.ToLower(vfs.RelSlash(dir, path))
		return strings.Contains(relative, literal) || strings.Contains(relative, resolved)
	}
}
