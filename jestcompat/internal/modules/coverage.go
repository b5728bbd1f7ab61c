package modules

import (
	"cmp"
	"encoding/json"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/cloche/cloche/internal/compile"
	"github.com/cloche/cloche/internal/loader"
	"github.com/cloche/cloche/jestcompat/internal/coverage"
)

var (
	scriptExtensions = []string{".js", ".mjs", ".cjs", ".jsx", ".ts", ".mts", ".cts", ".tsx"}
	// componentExtensions are the extensions of code files that only a plugin or transformer can compile.
	componentExtensions = []string{".vue", ".svelte", ".marko", ".astro"}
	// reproducedTransformers are the transformers whose output a [coverage.Compiler] describes.
	reproducedTransformers = []string{"babel-jest", "ts-jest", "@swc/jest"}
)

// Covers reports whether coverage counts the file at path. Vitest does not count assets.
func (p *Project) Covers(path string) bool {
	return p.coverageFilter != nil && p.coverageFilter(path) && (p.Dialect.IsJest() || isCodeFile(path))
}

func isCodeFile(path string) bool {
	return slices.Contains(scriptExtensions, filepath.Ext(path)) || slices.Contains(componentExtensions, filepath.Ext(path))
}

// AddUntested adds to counts the file at path, which no test has loaded.
func (p *Project) AddUntested(counts coverage.Map, path string) error {
	profile, err := p.findProfile(path)
	if err != nil {
		return err
	}
	transform := selectTransform(path)
	if profile.Transform != nil && *profile.Transform != (compile.Transform{}) {
		transform = *profile.Transform
	}
	return counts.AddUntested(path, transform, p.findCoverageRules(path, profile))
}

// findCoverageRules returns the project's coverage rules, extended for the tool that its own runner would compile path with.
func (p *Project) findCoverageRules(path string, profile *loader.Profile) coverage.Rules {
	rules := p.Coverage.Rules
	if p.Dialect.IsVitest() {
		if slices.Contains(componentExtensions, filepath.Ext(path)) {
			rules.Approximation = "is compiled by a Vite plugin"
		}
		return rules
	}
	transform := p.findTransform(path)
	if transform == nil {
		return rules
	}
	var options struct {
		Target          string
		IsolatedModules bool
	}
	if profile.Transform != nil {
		// A file without options has an empty TSConfig, and keeps the zero values.
		_ = json.Unmarshal([]byte(profile.Transform.TSConfig), &struct{ CompilerOptions any }{&options})
	}
	rules.CommonJS = profile.AsCommonJS
	switch p.classifyTransformer(transform.Transformer) {
	case externalTransformer:
		// A transformer's output for an asset has no source map, so the provider also counts that output directly.
		if isCodeFile(path) {
			rules.Approximation = "is rewritten by the transformer " + transform.Transformer
		}
	case typeScriptTransformer:
		rules.Compiler = coverage.TypeScript
		rules.Target = parseTargetYear(options.Target)
		rules.InlinesConstEnums = !options.IsolatedModules && transform.Options["isolatedModules"] != true
	case swcTransformer:
		rules.Compiler = coverage.SWC
		rules.Target = parseTargetYear(options.Target)
	case babelTransformer:
		rules.Compiler = coverage.Babel
		if rules.Method == coverage.V8Ranges && p.Modules.Babel.LowersSyntax {
			rules.Approximation = "is compiled by @babel/preset-env for a target other than the current Node"
		}
	}
	isReproduced := slices.ContainsFunc(reproducedTransformers, func(name string) bool { return strings.Contains(transform.Transformer, name) })
	if rules.Compiler != coverage.NoCompiler && !isReproduced {
		rules.Approximation = "is compiled by " + transform.Transformer
	}
	return rules
}

// parseTargetYear returns the year of a target such as "ES2020", or zero for "ESNext".
func parseTargetYear(target string) int {
	edition, _ := strconv.Atoi(strings.TrimPrefix(strings.ToLower(target), "es"))
	return cmp.Or(map[int]int{3: 1999, 5: 2009, 6: 2015}[edition], edition)
}
