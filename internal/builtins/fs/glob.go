package fs

import (
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/builtins/errs"
	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/internal/glob"
)

func (r request) readPatterns(value goja.Value, name string) (patterns []string) {
	if !ecma.IsArray(value) {
		return []string{errs.ValidateString(r.VM, value, name)}
	}
	for _, element := range ecma.ListElements(value) {
		patterns = append(patterns, errs.ValidateString(r.VM, element, name))
	}
	return patterns
}

// globMatch is a matching file. name uses forward slashes, and is absolute only if the pattern is.
type globMatch struct {
	name string
	mode fs.FileMode
}

func globFiles(r request) task {
	cwd := r.Dir
	withFileTypes := r.readOption(1, "withFileTypes").ToBoolean()
	if option := r.readOption(1, "cwd"); !ecma.IsNullish(option) {
		cwd = r.Abs(r.readPathString(option, "options.cwd"))
	}
	resolvePath := func(name string) string {
		if filepath.IsAbs(name) {
			return name
		}
		return filepath.Join(cwd, name)
	}
	toResult := func(name string, mode fs.FileMode) goja.Value {
		if withFileTypes {
			return r.newDirent(r.ToValue(path.Base(name)), mode, filepath.Dir(resolvePath(name)))
		}
		return r.ToValue(filepath.FromSlash(name))
	}
	isExcluded := r.newExcludeFilter(toResult)
	patterns := r.readPatterns(r.Argument(0), "patterns")
	for _, pattern := range patterns {
		if slices.ContainsFunc([]string{"!(", "?(", "+(", "*(", "@("}, func(group string) bool { return strings.Contains(pattern, group) }) {
			panic(errs.Unsupported(r.VM, "The extended glob "+pattern))
		}
	}
	return func(w worker) outcome {
		var matches []globMatch
		seen := map[string]bool{}
		for _, pattern := range patterns {
			glob.WalkBasic(w, cwd, pattern, func(name string, mode fs.FileMode) {
				if !seen[name] {
					seen[name] = true
					matches = append(matches, globMatch{name, mode})
				}
			})
		}
		return func() goja.Value {
			var found []goja.Value
			for _, match := range matches {
				if !isExcluded(match.name, match.mode) {
					found = append(found, toResult(match.name, match.mode))
				}
			}
			return ecma.NewArray(r.Runtime, found)
		}
	}
}

// newExcludeFilter returns a function that reports whether the exclude option matches a path or one of its parent directories.
func (r request) newExcludeFilter(toResult func(string, fs.FileMode) goja.Value) func(string, fs.FileMode) bool {
	exclude := r.readOption(1, "exclude")
	cache := map[string]bool{}
	var patterns []string
	if !ecma.IsNullish(exclude) && !ecma.IsCallable(exclude) {
		patterns = r.readPatterns(exclude, "options.exclude")
	}
	var isExcluded func(string, fs.FileMode) bool
	isExcluded = func(name string, mode fs.FileMode) bool {
		result, cached := cache[name]
		if parent := path.Dir(name); !cached && parent != name {
			result = isExcluded(parent, fs.ModeDir) ||
				slices.ContainsFunc(patterns, func(pattern string) bool { return glob.MatchBasic(path.Clean(pattern), name) }) ||
				ecma.IsCallable(exclude) && r.Call(exclude, nil, toResult(name, mode)).ToBoolean()
			cache[name] = result
		}
		return result
	}
	return isExcluded
}
