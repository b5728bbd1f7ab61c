package config

import (
	"github.com/dop251/goja"

	"github.com/cloche/cloche/jestcompat/internal/dialect"
)

// This file holds the defaults that depend on Vitest's version, which configuration files also import from vitest/config.

const (
	// vitestTestGlob is the default of test.include.
	vitestTestGlob = "**/*.{test,spec}.?(c|m)[jt]s?(x)"
	// configuredTools are the tools whose configuration files Vitest 1 excludes by default.
	configuredTools = "karma,rollup,webpack,vite,vitest,jest,ava,babel,nyc,cypress,tsup,build"
)

// listDefaultCoverageExcludes returns the default of coverage.exclude.
func listDefaultCoverageExcludes(runner dialect.Dialect) []string {
	if !runner.Has(dialect.CoverageAllFiles) {
		return nil
	}
	tools := configuredTools
	testSuffixes := "test,spec"
	if !runner.Has(dialect.CoverageExcludesDefaultTests) {
		tools += ",eslint,prettier"
		testSuffixes += ",bench,benchmark"
	}
	return []string{
		"coverage/**", "dist/**", "**/node_modules/**", "**/[.]**", "**/*.d.ts", "**/{" + tools + "}.config.*", "**/vitest.{workspace,projects}.[jt]s?(on)",
		"cypress/**", "test?(s)/**", "packages/*/test?(s)/**", "**/__tests__/**",
		"test?(-*).?(c|m)[jt]s?(x)", "**/*{.,-}{" + testSuffixes + "}?(-d).?(c|m)[jt]s?(x)",
	}
}

// listDefaultExcludes returns the default of test.exclude.
func listDefaultExcludes(runner dialect.Dialect) []string {
	if !runner.Has(dialect.BuildOutputExcludedByDefault) {
		return []string{"**/node_modules/**", "**/.git/**"}
	}
	return []string{
		"**/node_modules/**", "**/dist/**", "**/cypress/**", "**/.{idea,git,cache,output,temp}/**", "**/{" + configuredTools + ",eslint,prettier}.config.*",
	}
}

// listDefaultCoverageExtensions returns the default of coverage.extension, or nil for a version without that setting.
func listDefaultCoverageExtensions(runner dialect.Dialect) []string {
	if !runner.Has(dialect.CoverageAllFiles) {
		return nil
	}
	return []string{".js", ".cjs", ".mjs", ".ts", ".mts", ".tsx", ".jsx", ".vue", ".svelte", ".marko", ".astro"}
}

// createVitestConfigModule returns the exports of vitest/config for the evaluator's dialect.
func (e *evaluator) createVitestConfigModule() goja.Value {
	defaults := e.newConfigValue(map[string]any{
		"include":            []string{vitestTestGlob},
		"exclude":            listDefaultExcludes(e.dialect),
		"coverageExclude":    listDefaultCoverageExcludes(e.dialect),
		"coverageExtensions": listDefaultCoverageExtensions(e.dialect),
		"listsFakedAPIs":     e.dialect.Has(dialect.FakesOnlyTimersAndDate),
	})
	return e.host.Call(e.loadScriptExport("packages.js", "createVitestConfigModule"), nil, defaults.value)
}
