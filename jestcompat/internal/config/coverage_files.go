package config

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cloche/cloche/internal/fileurl"
	"github.com/cloche/cloche/internal/glob"
	"github.com/cloche/cloche/internal/vfs"
	"github.com/cloche/cloche/jestcompat/internal/coverage"
	"github.com/cloche/cloche/jestcompat/internal/dialect"
)

// This file decides which files coverage counts, and which of them each threshold applies to.

// CoverageFilter returns a predicate that reports whether the project's provider counts the loaded file at path.
func (p *Project) CoverageFilter() (func(path string) bool, error) {
	if p.Dialect.IsJest() {
		return p.compileJestCoverageFilter()
	}
	return p.compileVitestCoverageFilter()
}

func (p *Project) compileJestCoverageFilter() (func(path string) bool, error) {
	c := &p.Coverage
	discovery := &p.Discovery
	include, includeErr := compileGlobs(c.Include)
	force, forceErr := compileGlobs(c.Force)
	tests, testsErr := compileGlobs(discovery.Include)
	setupFiles := slices.Concat(p.Run.SetupFiles, p.Run.SetupFilesAfterEnv, p.Run.GlobalSetup, p.Run.GlobalTeardown)
	return func(path string) bool {
		name := filepath.ToSlash(path)
		switch {
		case filepath.Ext(path) == ".json" || !p.isInJestInstrumentedDirectory(path):
			return false
		case force.Match(name, name):
			return true
		case (tests.Match(name, name) || discovery.Regexps.Match(name)) && !discovery.Ignore.Match(name):
			return false
		case len(include) > 0 && !include.Match(name, vfs.RelSlash(c.GlobRoot, path)):
			return false
		}
		return !c.Ignore.Match(name) && !slices.Contains(setupFiles, path) && !strings.Contains(name, "/__mocks__/")
	}, errors.Join(includeErr, forceErr, testsErr)
}

// isInJestInstrumentedDirectory reports whether path is in the directory to which Jest's instrumenter restricts itself, whatever the settings.
func (p *Project) isInJestInstrumentedDirectory(path string) bool {
	if p.Coverage.Rules.Method == coverage.V8Ranges {
		return vfs.Contains(p.Coverage.GlobRoot, path)
	}
	dir := p.Root
	transforms := p.Modules.Transforms
	index := slices.IndexFunc(transforms, func(transform Transform) bool { return transform.Pattern.Match(path) })
	if index >= 0 && strings.Contains(transforms[index].Transformer, "babel-jest") {
		dir = p.Dir
	}
	return vfs.Contains(dir, path) && !fileurl.InPackage("/"+vfs.RelSlash(dir, path))
}

func (p *Project) compileVitestCoverageFilter() (func(path string) bool, error) {
	c := &p.Coverage
	included, includeNegations := splitNegations(c.Include)
	excluded, excludeNegations := splitNegations(slices.Concat(c.Exclude, c.ImplicitExclude))
	compile := compileGlobs
	switch {
	case p.Dialect.Has(dialect.CoverageAllFiles):
		compile = func(globs []string) (glob.Set, error) { return compileGlobs(addDirectoryGlobs(globs)) }
		excluded = append(excluded, includeNegations...)
		includeNegations = nil
	case p.Dialect.Has(dialect.CoverageGlobsMatchSubstrings):
		compile = func(globs []string) (glob.Set, error) { return glob.CompileSet(globs, glob.Options{Contains: true}) }
	default:
		included = addDirectoryGlobs(included)
	}
	include, includeErr := compile(included)
	negations, negationsErr := compile(includeNegations)
	exclude, excludeErr := compile(excluded)
	exceptions, exceptionsErr := compile(excludeNegations)
	return func(path string) bool {
		name := filepath.ToSlash(path)
		relative := vfs.RelSlash(c.GlobRoot, path)
		isExternal := !vfs.Contains(c.GlobRoot, path)
		matches := func(globs glob.Set) bool {
			if p.Dialect.Has(dialect.CoverageGlobsMatchSubstrings) || c.AllowExternal && p.Dialect.Has(dialect.CoverageAllFiles) {
				return globs.Match(name, name)
			}
			return globs.Match(name, relative) || isExternal && globs.Match(name, name)
		}
		hasExtension := len(c.Extensions) == 0 || slices.ContainsFunc(c.Extensions, func(extension string) bool { return strings.HasSuffix(path, extension) })
		// Since Vitest 4, a negated glob in include selects every file that it does not match.
		isIncluded := len(include) == 0 || matches(include) || len(negations) > 0 && !matches(negations)
		return hasExtension && (c.AllowExternal || !isExternal) && isIncluded && (!matches(exclude) || matches(exceptions))
	}, errors.Join(includeErr, negationsErr, excludeErr, exceptionsErr)
}

func isNegated(pattern string) bool {
	_, negated := glob.CutNegation(pattern)
	return negated
}

// splitNegations partitions globs, and removes the "!" from the negated ones.
func splitNegations(globs []string) (plain, negated []string) {
	for _, pattern := range globs {
		if positive, ok := glob.CutNegation(pattern); ok {
			negated = append(negated, positive)
		} else {
			plain = append(plain, pattern)
		}
	}
	return plain, negated
}

// addDirectoryGlobs returns globs plus, for each one, a glob for the contents of the directories that it matches.
func addDirectoryGlobs(globs []string) []string {
	all := slices.Clone(globs)
	for _, pattern := range globs {
		if !strings.HasSuffix(pattern, "**") || strings.HasSuffix(pattern, "]**") {
			all = append(all, strings.TrimSuffix(pattern, "/")+"/**")
		}
	}
	return all
}

// ListCoverageCandidates returns the files to count even if no test loads them. The caller must still apply [Project.CoverageFilter].
func (p *Project) ListCoverageCandidates() (paths []string, err error) {
	c := &p.Coverage
	if !c.CountsUntested {
		return nil, nil
	}
	dirs := p.Modules.Roots
	base := c.Root
	globs := c.Include
	if p.Dialect.IsVitest() {
		dirs = []string{c.GlobRoot}
		base = c.GlobRoot
		globs = nil
	}
	if p.Dialect.IsVitest() && !p.Dialect.Has(dialect.CoverageAllFiles) {
		// Vitest searches for these files with different rules than its filter uses.
		included, negated := splitNegations(c.Include)
		excluded, _ := splitNegations(c.Exclude)
		globs = addDirectoryGlobs(included)
		for _, pattern := range addDirectoryGlobs(slices.Concat(negated, excluded)) {
			globs = append(globs, "!"+pattern)
		}
	}
	include, err := compileGlobs(globs)
	if err != nil {
		return nil, err
	}
	visit := func(path string, isDir bool) bool {
		name := filepath.ToSlash(path)
		isModule := p.Dialect.IsVitest() || p.hasModuleExtension(path) && !p.Modules.Ignore.Match(name)
		if !isDir && isModule && (len(include) == 0 || include.Match(name, vfs.RelSlash(base, path))) {
			paths = append(paths, path)
		}
		return true
	}
	fileCrawler := crawler{visit: visit, skippedNames: dependencyDirectories, followFileLinks: p.Dialect.IsVitest()}
	for _, dir := range dirs {
		if err := fileCrawler.crawlDirectory(dir, nil); err != nil {
			return nil, err
		}
	}
	return paths, nil
}

// NarrowCoverageToFiles restricts coverage to paths, unless the configuration has its own globs. Jest does this for --findRelatedTests.
func (p *Project) NarrowCoverageToFiles(paths []string) {
	if c := &p.Coverage; len(c.Include) == 0 {
		c.Include = mapSlice(paths, func(path string) string { return glob.Quote(vfs.RelSlash(c.Root, path)) })
		c.CountsUntested = true
	}
}

// ResolveThresholds returns the configured thresholds, each with the subset of paths that it applies to.
// unmatched lists the selectors that match no file, if the runner fails the run for that.
func (p *Project) ResolveThresholds(paths []string) (thresholds []coverage.Threshold, unmatched []string, err error) {
	selected := map[string]bool{}
	for _, configured := range p.Coverage.Thresholds {
		threshold := coverage.Threshold{Name: configured.Selector, Limits: configured.Limits, PerFile: configured.PerFile}
		if configured.Selector == "" {
			continue
		}
		if err := p.selectThresholdPaths(&threshold, paths); err != nil {
			return nil, nil, err
		}
		if len(threshold.Paths) == 0 && p.Dialect.IsJest() {
			unmatched = append(unmatched, configured.Selector)
		}
		for _, path := range threshold.Paths {
			selected[path] = true
		}
		thresholds = append(thresholds, threshold)
	}
	remaining := slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return selected[path] })
	if p.Dialect.Has(dialect.GlobalThresholdOfRemainingFiles) && (len(remaining) > 0 || !p.Dialect.Has(dialect.GlobalThresholdFallsBackToAllFiles)) {
		paths = remaining
	}
	for _, configured := range p.Coverage.Thresholds {
		if configured.Selector == "" {
			thresholds = append(thresholds, coverage.Threshold{Name: "global", Limits: configured.Limits, PerFile: configured.PerFile, Paths: paths})
		}
	}
	return thresholds, unmatched, nil
}

// selectThresholdPaths sets threshold.Paths to the paths that threshold.Name selects.
func (p *Project) selectThresholdPaths(threshold *coverage.Threshold, paths []string) error {
	base := p.Coverage.Root
	selector := threshold.Name
	if p.Dialect.IsJest() {
		// Jest first tries the selector as a path prefix, whose files it sums, and then as a glob, whose files it checks individually.
		prefix := vfs.Abs(p.Dir, selector)
		if strings.HasSuffix(selector, "/") {
			prefix += string(filepath.Separator)
		}
		threshold.Paths = slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return !strings.HasPrefix(path, prefix) })
		if len(threshold.Paths) > 0 {
			return nil
		}
		base = p.Dir
		selector = normalizeGlob(p.Dir, selector)
		threshold.PerFile = true
	}
	selectorGlob, err := compileGlobs([]string{selector})
	// In both runners, a wildcard in a threshold's glob does not match a name that starts with a dot.
	namesDotFile := strings.Contains("/"+strings.TrimPrefix(selector, "./"), "/.")
	threshold.Paths = slices.DeleteFunc(slices.Clone(paths), func(path string) bool {
		relative := vfs.RelSlash(base, path)
		return !selectorGlob.Match(relative, relative) || !namesDotFile && strings.Contains("/"+relative, "/.")
	})
	return err
}
