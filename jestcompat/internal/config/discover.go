package config

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cloche/cloche/internal/glob"
	"github.com/cloche/cloche/internal/vfs"
	"github.com/cloche/cloche/jestcompat/internal/dialect"
)

// FindTests returns the sorted paths of the project's test files that match [Discovery.Filters].
func (p *Project) FindTests() ([]string, error) {
	find := p.findVitestTests
	if p.Dialect.IsJest() {
		find = p.findJestTests
	}
	tests, err := find()
	if err != nil {
		return nil, fmt.Errorf("cannot search for test files: %w", err)
	}
	passesFilters := p.compileFilters()
	tests = slices.DeleteFunc(tests, func(path string) bool { return !passesFilters(path) })
	slices.Sort(tests)
	return slices.Compact(tests), nil
}

// findJestTests matches globs and regular expressions against absolute paths.
func (p *Project) findJestTests() ([]string, error) {
	discovery := &p.Discovery
	include, err := compileGlobs(discovery.Include)
	if err != nil {
		return nil, err
	}
	var tests []string
	visit := func(path string, isDir bool) bool {
		name := filepath.ToSlash(path)
		if !isDir && p.hasModuleExtension(path) && (include.Match(name, name) || discovery.Regexps.Match(name)) && !discovery.Ignore.Match(name) {
			tests = append(tests, path)
		}
		return true
	}
	fileCrawler := crawler{visit: visit, skippedNames: dependencyDirectories, followFileLinks: discovery.FollowFileLinks}
	for _, dir := range discovery.Dirs {
		if err := fileCrawler.crawlDirectory(dir, nil); err != nil {
			return nil, err
		}
	}
	return tests, nil
}

func (p *Project) hasModuleExtension(path string) bool {
	return slices.ContainsFunc(p.Modules.Extensions, func(extension string) bool { return strings.HasSuffix(path, extension) })
}

// findVitestTests returns the files that test.include matches, and those of test.includeSource that contain tests.
func (p *Project) findVitestTests() ([]string, error) {
	tests, testsErr := p.globVitestFiles(p.Discovery.Include)
	sources, sourcesErr := p.globVitestFiles(p.Discovery.Sources)
	sources = slices.DeleteFunc(sources, func(path string) bool { return !hasInSourceTests(path) })
	return append(tests, sources...), errors.Join(testsErr, sourcesErr)
}

// globVitestFiles returns the files that match globs and not [Discovery.Exclude]. A negated glob excludes regardless of its position.
func (p *Project) globVitestFiles(globs []string) ([]string, error) {
	dir := p.Discovery.Dirs[0]
	var included, excluded, bases []string
	for _, pattern := range globs {
		pattern, negated := glob.CutNegation(pattern)
		pattern = normalizeGlob(dir, pattern)
		if negated {
			excluded = append(excluded, pattern)
		} else {
			included = append(included, pattern)
			base, _ := glob.Split(pattern)
			bases = append(bases, vfs.Abs(dir, base))
		}
	}
	for _, pattern := range p.Discovery.Exclude {
		if pattern, negated := glob.CutNegation(pattern); !negated || p.Dialect.Has(dialect.NegatedExcludeGlobsExclude) {
			excluded = append(excluded, normalizeGlob(dir, pattern))
		}
	}
	options := glob.Options{POSIX: true}
	include, includeErr := glob.CompileSet(included, options)
	exclude, excludeErr := glob.CompileSet(excluded, options)
	start := vfs.CommonAncestor(bases)
	if err := errors.Join(includeErr, excludeErr); err != nil || !isDir(start) {
		return nil, err
	}
	var files []string
	visit := func(path string, isDir bool) bool {
		name := filepath.ToSlash(path)
		relative := vfs.RelSlash(dir, path)
		if isDir {
			return slices.ContainsFunc(bases, func(base string) bool { return isNested(base, path) }) && !exclude.Match(name, relative)
		}
		if include.Match(name, relative) && !exclude.Match(name, relative) {
			files = append(files, path)
		}
		return true
	}
	err := crawler{visit: visit, followFileLinks: true, followDirectoryLinks: true}.crawlDirectory(start, nil)
	return files, err
}

// normalizeGlob returns pattern relative to dir, without redundant segments. Special characters in dir itself match literally.
func normalizeGlob(dir, pattern string) string {
	dir = filepath.ToSlash(dir)
	if rest, ok := strings.CutPrefix(pattern, dir+"/"); ok {
		pattern = rest
	}
	if !filepath.IsAbs(pattern) {
		pattern = glob.Quote(dir) + "/" + pattern
	}
	return vfs.RelSlash(glob.Quote(dir), pattern)
}

func hasInSourceTests(path string) bool {
	text, err := os.ReadFile(path)
	return err == nil && bytes.Contains(text, []byte("import.meta.vitest"))
}

// SelectEnvironment returns the environment for the test file at path, if its docblock specifies none.
func (p *Project) SelectEnvironment(path string) string {
	for _, rule := range p.Run.Environments {
		if set, err := compileGlobs([]string{rule.Glob}); err == nil && set.Match(filepath.ToSlash(path), vfs.RelSlash(p.Root, path)) {
			return rule.Name
		}
	}
	return p.Run.Environment
}

// DescribeSearch formats the directories and patterns that [Project.FindTests] uses, for the message that no tests were found.
func (p *Project) DescribeSearch() string {
	discovery := &p.Discovery
	var text strings.Builder
	writeLine := func(label string, items []string) {
		if len(items) > 0 {
			fmt.Fprintf(&text, "\n  %-9s %s", label, strings.Join(items, ", "))
		}
	}
	fmt.Fprintf(&text, "  %-9s %s", "dialect", p.Dialect.Runner)
	if p.File != "" {
		writeLine("settings", []string{p.File})
	}
	writeLine("looked in", discovery.Dirs)
	writeLine("for", slices.Concat(discovery.Include, discovery.Regexps.listSources()))
	writeLine("except", slices.Concat(discovery.Exclude, discovery.Ignore.listSources()))
	writeLine("filters", discovery.Filters)
	return text.String()
}

func (l RegexpList) listSources() []string {
	var sources []string
	for _, pattern := range l {
		sources = append(sources, pattern.String())
	}
	return sources
}
