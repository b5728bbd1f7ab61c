package modules

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cloche/cloche/internal/compile"
	"github.com/cloche/cloche/internal/fileurl"
	"github.com/cloche/cloche/internal/loader"
	"github.com/cloche/cloche/internal/resolve"
	"github.com/cloche/cloche/internal/vfs"
	"github.com/cloche/cloche/jestcompat/internal/config"
)

var (
	hoistedJestMethods = []string{"mock", "unmock", "deepUnmock", "enableAutomock", "disableAutomock"}
	jestHoisting       = &compile.Hoisting{Objects: []string{"jest"}, Module: "@jest/globals", Methods: hoistedJestMethods}
	babelHoisting      = &compile.Hoisting{Objects: []string{"jest"}, Module: "@jest/globals", Methods: hoistedJestMethods, Constants: true}
	// Without a transformer Jest hoists nothing, so jest.mock has no effect on an ES module's imports. cloche hoists it anyway.
	jestModuleHoisting = &compile.Hoisting{Objects: []string{"jest"}, Module: "@jest/globals", Methods: hoistedJestMethods, Constants: true, ModulesOnly: true}
)

// findTransform returns the entry of Jest's transform that applies to a file, or nil.
func (p *Project) findTransform(path string) *config.Transform {
	index := slices.IndexFunc(p.Modules.Transforms, func(transform config.Transform) bool { return transform.Pattern.Match(path) })
	if index < 0 || p.Modules.TransformIgnore.Match(path) {
		return nil
	}
	return &p.Modules.Transforms[index]
}

// newNativeProfile returns the profile of a file that keeps its own module format.
func newNativeProfile(hoisting *compile.Hoisting) *loader.Profile {
	return &loader.Profile{Interop: loader.InteropDynamic, WritableNamespace: true, Hoisting: hoisting, NoAttributes: true}
}

// buildJestProfile returns the profile that reproduces the output of the Jest transformer for path.
func (p *Project) buildJestProfile(path string) (*loader.Profile, error) {
	transform := p.findTransform(path)
	if transform == nil && fileurl.InPackage(path) {
		return packageProfile, nil
	}
	if transform == nil {
		return newNativeProfile(jestModuleHoisting), nil
	}
	compilation := selectTransform(path)
	profile := &loader.Profile{
		Transform: &compilation, ImportOrder: compile.Hoisted, Hoisting: jestHoisting,
		Interop: loader.InteropBabel, Transpiled: true, AsCommonJS: true, WritableNamespace: true,
	}
	var options resolve.CompilerOptions
	var err error
	kind := p.classifyTransformer(transform.Transformer)
	switch kind {
	case externalTransformer:
		profile.Transform = &compile.Transform{}
		profile.Hoisting = nil
		return profile, nil
	case typeScriptTransformer:
		options, err = p.applyTSJest(profile, transform.Options)
	case swcTransformer:
		options, err = p.applySWC(profile, path, transform.Options)
	case babelTransformer:
		if !compilation.TypeScript && !p.Modules.Babel.Configured && p.isESModule(path) {
			// Without a configuration, Babel keeps the module syntax.
			return newNativeProfile(babelHoisting), nil
		}
		options = p.applyBabel(profile, path)
	}
	if err != nil {
		return nil, err
	}
	applyJSX(options, config.JSX{})
	compilation.TSConfig = options.JSON()
	compilation.JSXIfNeeded = !compilation.TypeScript

	usesESM := transform.Options["useESM"] == true
	isKnownModule := p.Modules.VMModules && p.isESModule(path) && (kind != typeScriptTransformer || usesESM)
	if isKnownModule || filepath.Ext(path) == ".mjs" || usesESM && slices.Contains(p.Modules.ESMExtensions, filepath.Ext(path)) {
		profile = newNativeProfile(profile.Hoisting)
		profile.Transform = &compilation
		profile.NoCommonJSVariables = isKnownModule
		// TypeScript drops a re-export of types, so under ts-jest a missing export cannot fail the link.
		if !isKnownModule || kind == typeScriptTransformer && compilation.TypeScript {
			profile.Transpiled = true
			profile.ImportOrder = compile.Hoisted
		}
	}
	return profile, nil
}

// isESModule reports whether Jest treats the file at path as an ES module, when it runs with --experimental-vm-modules.
func (p *Project) isESModule(path string) bool {
	extension := filepath.Ext(path)
	if extension != ".js" {
		return extension == ".mjs" || slices.Contains(p.Modules.ESMExtensions, extension)
	}
	scope, _ := p.cache.Manifests().FindPackageScope(vfs.Disk(), filepath.Dir(path))
	return scope != nil && scope.Type == "module"
}

// loadInJestFormat is the load hook that overrides the "type" of a file's package where Jest does.
func (r *Registry) loadInJestFormat(url string, context loader.LoadContext, next loader.LoadFunc) (loader.Loaded, error) {
	loaded, err := next(url, context)
	modules := &r.project.Modules
	extension := filepath.Ext(url)
	switch {
	case modules.VMModules:
		language, isCommonJS := strings.CutPrefix(string(loaded.Format), string(loader.FormatCommonJS))
		if isCommonJS && slices.Contains(modules.ESMExtensions, extension) {
			loaded.Format = loader.FormatModule + loader.Format(language)
		}
	case loaded.Format == loader.FormatModule && extension == ".js" && (context.Require || url == fileurl.FromPath(r.currentFile)):
		// Jest runs the file as CommonJS. But module syntax indicates a suite that is written for
		// --experimental-vm-modules, so a file that has it stays an ES module, and so do its imports.
		loaded.Format = ""
	}
	return loaded, err
}

// applyTSJest configures profile to match TypeScript's CommonJS output, and returns the compiler options that ts-jest would use.
func (p *Project) applyTSJest(profile *loader.Profile, settings map[string]any) (resolve.CompilerOptions, error) {
	found, err := p.readTSJestConfig(settings["tsconfig"])
	if err != nil {
		return nil, err
	}
	diagnostics, _ := settings["diagnostics"].(map[string]any)
	if found != nil && found.MissingBase != nil && settings["diagnostics"] != false && diagnostics["warnOnly"] != true {
		return nil, found.MissingBase
	}
	options := copyCompilerOptions(found)
	if inline, ok := settings["tsconfig"].(map[string]any); ok {
		maps.Copy(options, inline)
	}
	if options["target"] == nil {
		options["target"] = "es2015"
	}
	delete(options, "verbatimModuleSyntax")
	profile.ImportOrder = compile.InPlace
	profile.ReadOwnExports = true
	profile.WritableImports = true
	// ts-jest enables esModuleInterop whenever it has to change the module kind.
	if module, _ := options["module"].(string); strings.EqualFold(module, "commonjs") && options["esModuleInterop"] != true || options["esModuleInterop"] == false {
		profile.Interop = loader.InteropNone
	}
	return options, nil
}

// readTSJestConfig returns the configuration that ts-jest uses for all files: the one that setting names, or else the one nearest to the root.
func (p *Project) readTSJestConfig(setting any) (*resolve.TSConfig, error) {
	path, ok := setting.(string)
	if !ok {
		return p.cache.Manifests().FindNearestTSConfig(vfs.Disk(), p.Root)
	}
	path = strings.Replace(path, "<rootDir>", p.Root, 1)
	return p.cache.Manifests().ReadTSConfig(vfs.Disk(), vfs.Abs(p.Root, path))
}

// hasLegacyDecorators reports whether the tsconfig.json of path enables experimentalDecorators.
// Babel and SWC do not read tsconfig.json, so an invalid one is not an error.
func (p *Project) hasLegacyDecorators(path string) bool {
	found, _ := p.cache.Manifests().FindTSConfig(vfs.Disk(), path)
	return found != nil && found.CompilerOptions["experimentalDecorators"] == true
}

// applyBabel configures profile to match babel-jest, and returns the compiler options that match the project's Babel configuration.
func (p *Project) applyBabel(profile *loader.Profile, path string) resolve.CompilerOptions {
	settings := &p.Modules.Babel
	compilation := profile.Transform
	profile.Hoisting = babelHoisting
	compilation.Strict = settings.Strict && !fileurl.InPackage(path)
	compilation.DropBareFields = compilation.TypeScript && !settings.KeepsBareFields
	// A defined field would shadow the accessor that a decorator adds to the prototype.
	decorators := p.hasLegacyDecorators(path)
	options := resolve.CompilerOptions{"experimentalDecorators": decorators, "useDefineForClassFields": !decorators && !settings.AssignsFields}
	applyJSX(options, settings.JSX)
	return options
}

// applySWC configures profile to match @swc/jest, and returns the compiler options for settings, or for .swcrc if settings is empty.
func (p *Project) applySWC(profile *loader.Profile, path string, settings map[string]any) (resolve.CompilerOptions, error) {
	swcrc := filepath.Join(p.Root, ".swcrc")
	if len(settings) == 0 && vfs.Exists(vfs.Disk(), swcrc) {
		// Decode into a new map, because the caller's is shared.
		settings = nil
		if err := resolve.ReadJSONC(vfs.Disk(), swcrc, &settings); err != nil {
			return nil, err
		}
	}
	profile.Transform.Strict = !fileurl.InPackage(path)
	jsc, _ := settings["jsc"].(map[string]any)
	transform, _ := jsc["transform"].(map[string]any)
	react, _ := transform["react"].(map[string]any)
	readReactOption := func(name string) string {
		value, _ := react[name].(string)
		return value
	}
	options := resolve.CompilerOptions{
		"experimentalDecorators":  transform["legacyDecorator"] == true || p.hasLegacyDecorators(path),
		"emitDecoratorMetadata":   transform["decoratorMetadata"] == true,
		"useDefineForClassFields": transform["useDefineForClassFields"] != false && jsc["loose"] != true,
	}
	applyJSX(options, config.JSX{
		Runtime: readReactOption("runtime"), ImportSource: readReactOption("importSource"),
		Factory: readReactOption("pragma"), Fragment: readReactOption("pragmaFrag"),
	})
	return options, nil
}
