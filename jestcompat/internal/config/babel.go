package config

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/cloche/cloche/internal/lazyregexp"
	"github.com/cloche/cloche/internal/resolve"
	"github.com/cloche/cloche/internal/vfs"
)

// Babel summarizes the Babel configuration that babel-jest would use.
type Babel struct {
	// Configured reports whether the project has a Babel configuration.
	Configured bool
	// RequiresBabelJest reports whether babel-jest is installed and must run, because cloche's compiler does not reproduce a preset or plugin.
	RequiresBabelJest bool
	// Strict reports whether Babel compiles every file to CommonJS, which adds "use strict".
	Strict bool
	// KeepsBareFields reports whether a TypeScript class field without an initializer is emitted, not dropped as a type declaration.
	KeepsBareFields bool
	// AssignsFields reports whether TypeScript class fields are initialized by assignment, not by defineProperty.
	AssignsFields bool
	// LowersSyntax reports whether preset-env is used with targets other than the current Node.
	LowersSyntax bool
	JSX          JSX
}

var (
	// babelNameAffix matches the optional parts of a preset's or plugin's name.
	babelNameAffix = lazyregexp.New(`^(?:.*/node_modules/|module:)?(?:@babel/(?:preset-|plugin-)?|babel-(?:preset|plugin)-)?|/(?:lib|dist)/index\.c?js$`)
	// reproducedBabelPlugin matches the presets and plugins that only lower standard syntax, or whose effect no test can observe.
	reproducedBabelPlugin = lazyregexp.New(`^(?:env|modules|react|typescript|react-app|next/babel|airbnb|gatsby|current-node-syntax|jest|istanbul|lodash|` +
		`dynamic-import-node|annotate-pure-calls|dev-expression|(?:syntax|proposal)-.*|transform-.*)$`)
	// unreproducedBabelPlugin matches the exceptions to reproducedBabelPlugin.
	unreproducedBabelPlugin = lazyregexp.New(`flow|define|inline|metadata|vite|remove-console|rename|rewrite|imports$|pipeline|do-expr|export-default|function-bind`)
)

// readBabel reads the Babel configuration files in the root, and the options of each babel-jest entry in transforms.
func (r jestReader) readBabel(transforms []Transform) (babel Babel) {
	if !slices.ContainsFunc(transforms, func(transform Transform) bool { return transform.Transformer == "babel-jest" }) {
		return babel
	}
	var sources []configValue
	for _, transform := range transforms {
		if transform.Transformer == "babel-jest" && len(transform.Options) > 0 {
			sources = append(sources, r.newConfigValue(transform.Options))
		}
	}
	isSloppy := false
	runtime := "classic"
	if isBabel8Package(r.root, "@babel/preset-react") {
		runtime = "automatic"
	}
	babel.KeepsBareFields = isBabel8Package(r.root, "@babel/preset-typescript")
	// Evaluation throws if a configuration requires a package that is not installed. cloche's compiler is then the only option.
	thrown := r.host.Catch(func() {
		for _, source := range append(sources, r.loadBabelFiles()...) {
			babel.Configured = true
			source.value = r.host.Call(r.loadScriptExport("babel.js", "resolveConfig"), nil, source.value)
			isSloppy = isSloppy || source.get("sourceType").readString("module") != "module"
			assumesAssignment := source.get("assumptions", "setPublicClassFields").isTruthy()
			hasTargets := source.get("targets").isSet()
			source.value = r.host.Call(r.loadScriptExport("babel.js", "listPlugins"), nil, source.value)
			for _, plugin := range source.readElements() {
				name := plugin.get("name").readString("")
				options := plugin.get("options")
				babel.addPlugin(name, options, runtime)
				babel.addFieldSemantics(shortenBabelName(name), options, assumesAssignment, hasTargets)
			}
		}
	})
	babel.Configured = babel.Configured || thrown != nil
	babel.Strict = babel.Strict && !isSloppy
	_, babelJest := findInstalledPackage(r.root, "babel-jest")
	babel.RequiresBabelJest = babel.RequiresBabelJest && babelJest != nil
	return babel
}

// loadBabelFiles returns the "babel" key of package.json, babel.config.* and .babelrc*, where they exist.
func (r jestReader) loadBabelFiles() (sources []configValue) {
	defer func(outer string) { r.currentFile = outer }(r.currentFile)
	if pkg, err := readManifest(r.root); err == nil && pkg.Babel != nil {
		sources = append(sources, r.newConfigValue(pkg.Babel))
	}
	for _, file := range []string{findConfigFile(r.root, "babel.config"), cmp.Or(findConfigFile(r.root, ".babelrc"), filepath.Join(r.root, ".babelrc"))} {
		var data any
		switch {
		case !exists(file):
		case !slices.Contains([]string{".json", ".babelrc"}, filepath.Ext(file)):
			sources = append(sources, configValue{configSource: &configSource{r.evaluator, file}, value: r.importDefault(file, file)})
		default:
			// A file that fails to parse is JSON5, and is treated as empty.
			_ = resolve.ReadJSONC(vfs.Disk(), file, &data)
			sources = append(sources, r.newConfigValue(data))
		}
	}
	return sources
}

// isBabel8Package reports whether the package name is installed at version 8 or later, which has different defaults.
func isBabel8Package(root, name string) bool {
	_, installed := findInstalledPackage(root, name)
	if installed == nil {
		return false
	}
	version, err := semver.NewVersion(installed.Version)
	return err == nil && version.Major() >= 8
}

func shortenBabelName(name string) string {
	return babelNameAffix().ReplaceAllString(filepath.ToSlash(name), "")
}

// addFieldSemantics records how the preset or plugin name compiles class fields.
// assumesAssignment and hasTargets describe the configuration that lists it.
func (b *Babel) addFieldSemantics(name string, options configValue, assumesAssignment, hasTargets bool) {
	isLoose := assumesAssignment || options.get("loose").isTruthy()
	switch name {
	case "typescript", "transform-typescript":
		b.KeepsBareFields = b.KeepsBareFields || options.get("allowDeclareFields").isTruthy()
	case "proposal-class-properties", "transform-class-properties":
		// Plugins run before presets, so this one sees the fields that the TypeScript preset would drop.
		b.KeepsBareFields = true
		b.AssignsFields = b.AssignsFields || isLoose
	case "env":
		// Without targets the preset compiles class fields. Any configured target is assumed to support them.
		b.AssignsFields = b.AssignsFields || isLoose && !hasTargets && !options.get("targets").isSet()
	}
}

// addPlugin records the effects of the preset or plugin name. runtime is the default JSX runtime.
func (b *Babel) addPlugin(name string, options configValue, runtime string) {
	shortName := shortenBabelName(name)
	b.Strict = b.Strict || shortName == "env" || shortName == "transform-modules-commonjs"
	b.LowersSyntax = b.LowersSyntax || shortName == "env" && !options.get("targets", "node").isSet()
	if shortName == "react" || strings.HasPrefix(shortName, "transform-react-jsx") && !strings.Contains(shortName, "-jsx-s") {
		b.JSX = JSX{
			Runtime: options.get("runtime").readString(runtime), ImportSource: options.get("importSource").readString(""),
			Factory: options.get("pragma").readString(""), Fragment: options.get("pragmaFrag").readString(""),
		}
	}
	if (!reproducedBabelPlugin().MatchString(shortName) || unreproducedBabelPlugin().MatchString(shortName)) && !slices.Contains(options.ignored, name) {
		b.RequiresBabelJest = true
	}
}
