package instrument

import (
	"cmp"
	"embed"
	"path/filepath"
	"strings"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/builtins"
	"github.com/cloche/cloche/internal/builtins/errs"
	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/internal/engine"
	"github.com/cloche/cloche/internal/loader"
	"github.com/cloche/cloche/internal/resolve"
)

// This file has the code that the implementations of import-in-the-middle and require-in-the-middle share.

//go:embed js
var scriptFiles embed.FS

var library = engine.NewLibrary("cloche:instrument", scriptFiles)

// loadScript returns the exports of an embedded file in the directory js.
func (in *Instrumenter) loadScript(file string) goja.Value {
	return in.host.LoadScript(library, "js/"+file, in.host.BindNatives(map[string]builtins.Function{
		"hookImports":  func(_ *builtins.Host, call goja.FunctionCall) goja.Value { return in.hookImports(call) },
		"hookRequires": func(_ *builtins.Host, call goja.FunctionCall) goja.Value { return in.hookRequires(call) },
	}))
}

// moduleList is the selection of modules that is passed to the Hook constructor of either package.
type moduleList struct {
	loader *loader.Loader
	// names holds built-in names, package names with an optional subpath, and absolute paths.
	names []string
	// matchesAll is set if no list was passed.
	matchesAll bool
	// includesInternals is the option internals: a package name also matches the files other than its entry point.
	includesInternals bool
}

// newModuleList reads the arguments modules and options of the Hook constructor.
func (in *Instrumenter) newModuleList(call goja.FunctionCall) moduleList {
	vm := in.host.VM
	names := call.Argument(0)
	list := moduleList{loader: in.loader, matchesAll: ecma.IsNullish(names), includesInternals: ecma.Get(call.Argument(1), "internals").ToBoolean()}
	if !list.matchesAll {
		for _, name := range errs.ValidateArray(vm, names, "modules") {
			list.names = append(list.names, errs.ValidateString(vm, name, "modules[]"))
		}
	}
	return list
}

// findListedName returns the name and base directory under which l.names matches entry. name is "" if it does not.
func (l moduleList) findListedName(entry *loader.Entry) (name, baseDir string) {
	p := l.loader.Packages().Find(entry.Path)
	for _, listed := range l.names {
		if listed == entry.Path || listed == entry.BuiltinName() || entry.Path == "" && listed == entry.URL {
			return listed, ""
		}
		if p == nil || !strings.HasPrefix(listed, p.Name) {
			continue
		}
		switch packageName, subpath := resolve.SplitPackage(listed); {
		case packageName != p.Name:
		case l.loader.Packages().Exposes(subpath, entry):
			return listed, p.Dir
		case subpath == "." && l.includesInternals:
			name = cmp.Or(name, formatInternalName(p, entry))
			baseDir = p.Dir
		case subpath[1:] == "/"+strings.TrimSuffix(strings.TrimSuffix(getPathInPackage(p, entry), ".js"), "/index"):
			return listed, p.Dir
		}
	}
	return name, baseDir
}

// formatInternalName returns the name that both packages report for a file of p other than its entry point.
func formatInternalName(p *loader.Package, entry *loader.Entry) string {
	return p.Name + string(filepath.Separator) + filepath.FromSlash(getPathInPackage(p, entry))
}
