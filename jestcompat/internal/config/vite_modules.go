package config

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/internal/glob"
	"github.com/cloche/cloche/internal/vfs"
)

// readPackageRules reads the settings that decide which files Vitest transforms and which it loads with Node's loader.
func (r vitestReader) readPackageRules(modules *Modules) {
	directories := []string{"node_modules"}
	for _, item := range r.test.get("deps", "moduleDirectories").readElements() {
		directory := regexp.QuoteMeta(strings.Trim(item.readString(""), "/"))
		directories = append(directories, directory)
		modules.PackageDirectories = append(modules.PackageDirectories, item.compileRegexp("/"+directory+"/", ""))
	}
	prefix := "/(?:" + strings.Join(directories, "|") + ")/"
	compileRule := func(item configValue) *Regexp {
		switch {
		case item.isString():
			return item.compileRegexp(prefix+strings.ReplaceAll(regexp.QuoteMeta(item.readString("")), `\*`, ".*"), "")
		case item.isKind(ecma.KindRegExp):
			return item.readRegexp("")
		}
		return item.compileRegexp(prefix, "")
	}
	readRules := func(key, ssrKey string) RegexpList {
		items := slices.Concat(r.test.get("server", "deps", key).readElements(), r.test.get("deps", key).readElements(), r.vite.get("ssr", ssrKey).readElements())
		return mapSlice(slices.DeleteFunc(items, func(item configValue) bool { return !item.isTruthy() }), compileRule)
	}
	modules.Inline = readRules("inline", "noExternal")
	modules.External = readRules("external", "external")
	modules.Dedupe = r.vite.get("resolve", "dedupe").readStrings()
}

// readAssetRules reads the settings for assets and style sheets.
func (r vitestReader) readAssetRules(modules *Modules) {
	assets := &modules.Assets
	assets.Base = r.readBase()
	assets.Include = mapSlice(r.vite.get("assetsInclude").readElements(), r.readPathFilter)
	if publicDir := r.vite.get("publicDir"); publicDir.isTruthy() {
		assets.PublicDir = resolveRealPath(vfs.Abs(r.root, publicDir.readString("")))
	}
	css := r.test.get("css")
	assets.PlainClassNames = css.get("modules", "classNameStrategy").readString("") == "non-scoped"
	readPattern := func(item configValue) *Regexp { return item.readRegexp("") }
	switch {
	case css.isIgnored("css"):
	case css.isKind(ecma.KindObject):
		assets.ProcessedStyles = mapSlice(css.get("include").readElements(), readPattern)
		assets.UnprocessedStyles = mapSlice(css.get("exclude").readElements(), readPattern)
	case css.isTruthy():
		assets.ProcessedStyles = RegexpList{css.compileRegexp("", "")}
	}
	assets.HasStylePipeline = assets.ProcessedStyles != nil && r.hasStylePipeline()
}

// hasStylePipeline reports whether Vite would pass style sheets to Lightning CSS, or to a configuration of PostCSS.
func (r vitestReader) hasStylePipeline() bool {
	if r.vite.get("css", "postcss").isSet() || r.vite.get("css", "transformer").readString("") == "lightningcss" {
		return true
	}
	for dir := range vfs.Ancestors(r.root) {
		isInDir := func(name string) bool { return exists(filepath.Join(dir, name)) }
		if findConfigFile(dir, "postcss.config", ".postcssrc") != "" || slices.ContainsFunc([]string{".postcssrc", ".postcssrc.yaml", ".postcssrc.yml"}, isInDir) {
			return true
		}
		if pkg, err := readManifest(dir); err == nil && pkg.PostCSS != nil {
			return true
		}
	}
	return false
}

// readPathFilter compiles item, which is a RegExp, or a glob that is absolute or relative to the root.
func (r vitestReader) readPathFilter(item configValue) *Regexp {
	if !item.isString() {
		return item.readRegexp("")
	}
	pattern := item.readString("")
	if !strings.HasPrefix(pattern, "**") && !filepath.IsAbs(pattern) {
		pattern = glob.Quote(filepath.ToSlash(r.root)) + "/" + strings.TrimPrefix(pattern, "./")
	}
	compiled, err := glob.Compile(pattern, glob.Options{})
	if err != nil {
		item.addInvalidError("is invalid: %v", err)
		return nil
	}
	// A project is sent to the worker process as JSON, so it holds the equivalent regular expression.
	return item.compileRegexp(compiled.RegexpSource(), "")
}

// readBase returns Vite's base with a trailing slash. As in its development server, a relative base means "/".
func (r vitestReader) readBase() string {
	base := r.vite.get("base").readString("/")
	if !strings.HasPrefix(base, "/") {
		return "/"
	}
	return strings.TrimSuffix(base, "/") + "/"
}
