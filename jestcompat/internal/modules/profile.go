package modules

import (
	"maps"
	"path/filepath"
	"slices"

	"github.com/cloche/cloche/internal/compile"
	"github.com/cloche/cloche/internal/fileurl"
	"github.com/cloche/cloche/internal/loader"
	"github.com/cloche/cloche/internal/resolve"
	"github.com/cloche/cloche/internal/vfs"
	"github.com/cloche/cloche/jestcompat/internal/config"
)

var (
	vitestHoisting = &compile.Hoisting{Objects: []string{"vi", "vitest"}, Module: "vitest", Methods: []string{"mock", "unmock", "hoisted"}, Nested: true, Globs: true}

	// packageProfile is for code that the runner loads without transforming it.
	packageProfile = &loader.Profile{Interop: loader.InteropDynamic, WritableNamespace: true}
)

// findProfile returns the cached profile with which the file at path is compiled.
func (p *Project) findProfile(path string) (*loader.Profile, error) {
	if cached, ok := p.profiles.Load(path); ok {
		return cached.(*loader.Profile), nil
	}
	buildProfile := p.buildVitestProfile
	if p.Dialect.IsJest() {
		buildProfile = p.buildJestProfile
	}
	profile, err := buildProfile(path)
	if err != nil {
		return nil, err
	}
	if p.Covers(path) {
		profile = new(*profile)
		profile.Instrumenter = p.Instrumenter.WithRules(p.findCoverageRules(path, profile))
	}
	p.profiles.Store(path, profile)
	return profile, nil
}

// selectTransform returns the transform that the extension of path requires.
func selectTransform(path string) compile.Transform {
	extension := filepath.Ext(path)
	return compile.Transform{
		TypeScript: slices.Contains([]string{".ts", ".mts", ".cts", ".tsx"}, extension),
		JSX:        extension == ".jsx" || extension == ".tsx",
	}
}

// copyCompilerOptions returns a copy of the compiler options of a configuration, which may be nil.
func copyCompilerOptions(found *resolve.TSConfig) resolve.CompilerOptions {
	if found == nil {
		return resolve.CompilerOptions{}
	}
	return maps.Clone(found.CompilerOptions)
}

// findViteOptions returns the compiler options with which Vite compiles the file at path.
func (p *Project) findViteOptions(path string) (resolve.CompilerOptions, error) {
	usesOxc := p.Modules.UsesOxc
	find := p.cache.Manifests().FindTSConfig
	if usesOxc {
		find = p.cache.Manifests().FindIncludingTSConfig
	}
	found, err := find(vfs.Disk(), path)
	if err != nil {
		return nil, err
	}
	if found != nil && found.MissingBase != nil && !usesOxc {
		return nil, found.MissingBase
	}
	options := copyCompilerOptions(found)
	// Without a target, class fields are assigned. Oxc defines them where no configuration applies.
	if options["target"] == nil && options["useDefineForClassFields"] == nil {
		options["useDefineForClassFields"] = usesOxc && found == nil
	}
	return options, nil
}

// isInlined reports whether Vitest transforms the file at path with Vite, instead of loading it with Node's loader.
func (p *Project) isInlined(path string) bool {
	if p.Modules.External.Match(path) {
		return p.Modules.Inline.Match(path)
	}
	isPackage := fileurl.InPackage(path) || p.Modules.PackageDirectories.Match(path)
	return !isPackage || selectTransform(path) != compile.Transform{} || p.Modules.Inline.Match(path)
}

// buildVitestProfile returns the profile that reproduces Vite's output for path.
func (p *Project) buildVitestProfile(path string) (*loader.Profile, error) {
	if !p.isInlined(path) {
		return packageProfile, nil
	}
	transform := selectTransform(path)
	if transform != (compile.Transform{}) {
		options, err := p.findViteOptions(path)
		if err != nil {
			return nil, err
		}
		applyJSX(options, p.Modules.JSX)
		transform.TSConfig = options.JSON()
	}
	return &loader.Profile{
		Transform: &transform, ImportOrder: compile.Hoisted, Hoisting: vitestHoisting,
		Interop: loader.InteropVite, Transpiled: true, WritableNamespace: true,
	}, nil
}

// applyJSX overrides the JSX settings in options with those of jsx. If neither sets a runtime, it is the automatic one.
func applyJSX(options resolve.CompilerOptions, jsx config.JSX) {
	if jsx.Runtime == "classic" || jsx.Runtime == "" && jsx.Factory != "" {
		options["jsx"] = "react"
	} else if jsx.Runtime == "automatic" || options["jsx"] == nil {
		options["jsx"] = "react-jsx"
	}
	for name, value := range map[string]string{"jsxImportSource": jsx.ImportSource, "jsxFactory": jsx.Factory, "jsxFragmentFactory": jsx.Fragment} {
		if value != "" {
			options[name] = value
		}
	}
}
