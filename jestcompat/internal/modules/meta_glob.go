package modules

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/compile"
	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/internal/glob"
	"github.com/cloche/cloche/jestcompat/internal/config"
)

// globCall is one call of import.meta.glob. Vite expands the call at compile time. cloche expands it at run time,
// so that compiled code depends only on its source text. See https://vite.dev/guide/features#glob-import.
type globCall struct {
	*Registry
	// importer is the calling file. dir is the directory that relative patterns are resolved against.
	importer, dir string
	patterns      []string
	// importModule imports a specifier, and returns a promise.
	importModule func(specifier string) goja.Value

	eager, exhaustive, ignoreCase bool
	base, export, query           string
}

// createMetaGlob returns import.meta.glob for the file importer. The compiler rewrites an eager call to use a separate, awaited method.
func (r *Registry) createMetaGlob(importer string) goja.Value {
	parseCall := func(call goja.FunctionCall) *globCall {
		g := &globCall{Registry: r, importer: importer, dir: filepath.Dir(importer)}
		g.importModule = func(specifier string) goja.Value { return r.loader.Import(specifier, importer) }
		g.readArguments(call.Argument(0), call.Argument(1))
		return g
	}
	function := r.host.NewFunction("glob", 1, func(call goja.FunctionCall) goja.Value {
		g := parseCall(call)
		modules := r.host.NewObject()
		if g.eager {
			g.throwTypeError("with eager, the arguments must be literals")
		}
		for _, path := range g.listFiles() {
			ecma.Define(modules, g.formatKey(path), r.host.NewFunction("", 0, func(goja.FunctionCall) goja.Value { return g.importFile(path, g.selectExport) }))
		}
		return modules
	})
	r.host.DefineMethod(function, compile.AwaitedGlob, 1, func(call goja.FunctionCall) goja.Value {
		g := parseCall(call)
		ownImport := call.Argument(2)
		g.importModule = func(specifier string) goja.Value { return r.host.Call(ownImport, nil, r.host.ToValue(specifier)) }
		return g.importFilesInto(r.host.NewObject(), g.listFiles())
	})
	return function
}

func (g *globCall) throwTypeError(format string, arguments ...any) {
	panic(g.host.NewTypeError("import.meta.glob: %s", fmt.Sprintf(format, arguments...)))
}

func (g *globCall) readArguments(patterns, options goja.Value) {
	if ecma.KindOf(patterns) != ecma.KindArray {
		patterns = g.host.NewArray(patterns)
	}
	for _, pattern := range g.host.CollectIterable(patterns) {
		g.patterns = append(g.patterns, pattern.String())
	}
	if object, ok := options.(*goja.Object); ok {
		for _, name := range object.Keys() {
			g.readOption(name, object.Get(name))
		}
	}
	if strings.HasPrefix(g.base, "/") {
		g.dir = g.project.Root
	}
	g.dir = filepath.Join(g.dir, g.base)
}

func (g *globCall) readOption(name string, value goja.Value) {
	switch name {
	case "eager":
		g.eager = value.ToBoolean()
	case "exhaustive":
		g.exhaustive = value.ToBoolean()
	case "caseSensitive":
		g.ignoreCase = !value.ToBoolean()
	case "base":
		g.base = value.String()
	case "import":
		g.export = value.String()
	case "as":
		g.query = "?" + value.String()
		if g.query == "?raw" || g.query == "?url" {
			g.export = cmp.Or(g.export, "default")
		}
	case "query":
		query := g.host.Construct(ecma.Get(g.host.Require("url"), "URLSearchParams"), value).String()
		// A parameter without a value, such as raw, has no equals sign.
		g.query = "?" + strings.TrimSuffix(strings.ReplaceAll(query, "=&", "&"), "=")
	default:
		g.throwTypeError("unknown option %q", name)
	}
}

// splitPattern returns the absolute directory before the first wildcard of pattern, and the rest of pattern. It throws for a bare name.
func (g *globCall) splitPattern(pattern string) (dir, rest string) {
	base, rest := glob.Split(pattern)
	dir = g.project.applyAlias(base)
	switch {
	case strings.HasPrefix(pattern, "./"), strings.HasPrefix(pattern, "../"):
		return filepath.Join(g.dir, dir), rest
	case strings.HasPrefix(pattern, "/"), strings.HasPrefix(pattern, "**"):
		return filepath.Join(g.project.Root, dir), rest
	case !filepath.IsAbs(dir):
		g.throwTypeError("the pattern %q must start with './', '../', '/', '**' or an alias", pattern)
	}
	return filepath.Clean(dir), rest
}

// listFiles returns the sorted files that match a pattern and no negated pattern, except the importer.
func (g *globCall) listFiles() (paths []string) {
	options := config.ImportGlobOptions{Exhaustive: g.exhaustive, IgnoreCase: g.ignoreCase}
	excluded := map[string]bool{g.importer: true}
	for _, pattern := range g.patterns {
		pattern, isNegated := strings.CutPrefix(pattern, "!")
		matches, err := options.ListFiles(g.splitPattern(pattern))
		if err != nil {
			g.throwTypeError("the pattern %q: %v", pattern, err)
		}
		for _, path := range matches {
			if isNegated {
				excluded[path] = true
			} else {
				paths = append(paths, path)
			}
		}
	}
	slices.Sort(paths)
	return slices.DeleteFunc(slices.Compact(paths), func(path string) bool { return excluded[path] })
}

// formatKey returns the key for path in the result: relative to g.dir if base is set or all patterns are relative, and otherwise to the root.
func (g *globCall) formatKey(path string) string {
	if g.base != "" || !slices.ContainsFunc(g.patterns, func(pattern string) bool { return strings.IndexAny(pattern, ".!") != 0 }) {
		return formatRelativeSpecifier(g.dir, path)
	}
	key := formatRelativeSpecifier(g.project.Root, path)
	if strings.HasPrefix(key, "./") {
		return key[1:]
	}
	return key
}

// formatRelativeSpecifier returns path relative to dir, starting with "./" or "../".
func formatRelativeSpecifier(dir, path string) string {
	relative, err := filepath.Rel(dir, path)
	if err != nil {
		return filepath.ToSlash(path)
	}
	relative = filepath.ToSlash(relative)
	if strings.HasPrefix(relative, "../") {
		return relative
	}
	return "./" + relative
}

// importFile imports path, and returns a promise of the result of calling next with its namespace.
func (g *globCall) importFile(path string, next func(namespace goja.Value) goja.Value) goja.Value {
	specifier := formatRelativeSpecifier(filepath.Dir(g.importer), path) + g.query
	return g.chainPromise(g.importModule(specifier), func(result goja.Value, fulfilled bool) goja.Value {
		if fulfilled {
			return next(result)
		}
		return result
	})
}

// importFilesInto imports paths sequentially and adds them to modules. It returns modules, or a promise of it.
func (g *globCall) importFilesInto(modules *goja.Object, paths []string) goja.Value {
	if len(paths) == 0 {
		return modules
	}
	return g.importFile(paths[0], func(namespace goja.Value) goja.Value {
		ecma.Define(modules, g.formatKey(paths[0]), g.selectExport(namespace))
		return g.importFilesInto(modules, paths[1:])
	})
}

// selectExport returns the export that the option import names, or the whole namespace.
func (g *globCall) selectExport(namespace goja.Value) goja.Value {
	if g.export == "" || g.export == "*" {
		return namespace
	}
	return ecma.Get(namespace, g.export)
}
