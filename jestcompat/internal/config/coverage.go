package config

import (
	"math"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/internal/glob"
	"github.com/cloche/cloche/internal/vfs"
	"github.com/cloche/cloche/jestcompat/internal/coverage"
	"github.com/cloche/cloche/jestcompat/internal/dialect"
)

// ProviderSetting is the entry of cloche.ignore that allows checking thresholds against figures that may differ from the provider's.
const ProviderSetting = "coverageProvider"

// Coverage holds the settings for collecting, reporting and checking coverage. See [Project.CoverageFilter].
type Coverage struct {
	Enabled bool
	// Rules apply to the whole project. Package modules adds the rules that depend on each file's compiler.
	Rules coverage.Rules

	// Root is the root directory of the run. The globs in Include and Exclude are relative to GlobRoot.
	Root, GlobRoot   string
	Include, Exclude []string
	// CountsUntested also reports the files that no test loads.
	CountsUntested bool
	// Force and Ignore are Jest's forceCoverageMatch and coveragePathIgnorePatterns.
	Force  []string
	Ignore RegexpList
	// ImplicitExclude has the globs that Vitest adds to Exclude, for a project's tests, setup files and configuration.
	ImplicitExclude []string
	// Extensions, unless empty, and AllowExternal are Vitest's extension and allowExternal.
	Extensions    []string
	AllowExternal bool
	// OnlyChanged and ChangedSince are Vitest's coverage.changed: whether it is set, and its revision, if any.
	OnlyChanged  bool
	ChangedSince string

	Dir             string
	Reporters       []string
	ReportOnFailure bool
	Thresholds      []CoverageThreshold
	// AcceptsApproximation reports whether cloche.ignore lists [ProviderSetting].
	AcceptsApproximation bool
}

// CoverageThreshold is a threshold before its selector is matched against files. See [Project.ResolveThresholds].
type CoverageThreshold struct {
	// Selector is a path or glob. It is empty for a global threshold.
	Selector string
	Limits   coverage.Limits
	PerFile  bool
}

// readReporterNames reads a list whose entries are a name or a [name, options] pair. It returns fallback if v is unset.
func (v configValue) readReporterNames(fallback ...string) []string {
	if !v.isSet() {
		return fallback
	}
	return mapSlice(v.readElements(), func(item configValue) string { return item.get("0").orElse(item).readString("") })
}

// readLimits reads the limit for each of [coverage.Metrics] from a threshold object. A missing limit is zero.
func (v configValue) readLimits(runner dialect.Dialect) (limits coverage.Limits) {
	for i, metric := range coverage.Metrics {
		switch limit := v.get(metric); {
		case runner.IsVitest() && v.get("100").isTruthy():
			limits[i] = 100
		case !limit.isSet():
		case math.IsNaN(limit.value.ToFloat()):
			limit.addInvalidError("must be a number")
		case limit.value.ToFloat() > 0 || runner.Has(dialect.NegativeThresholds):
			limits[i] = limit.value.ToFloat()
		}
	}
	return limits
}

func (r jestReader) readCoverage() Coverage {
	c := Coverage{
		Enabled: r.get("collectCoverage").isTruthy(),
		Rules:   coverage.Rules{Dialect: r.dialect},
		Root:    r.root, GlobRoot: r.root,
		Force:  mapSlice(r.get("forceCoverageMatch").readStrings(), r.expandRootDirInGlob),
		Ignore: r.readRegexps("coveragePathIgnorePatterns"),
		Dir:    r.resolvePath(r.get("coverageDirectory").readString("")), Reporters: r.get("coverageReporters").readReporterNames("json", "text", "lcov"),
		ReportOnFailure: true, AcceptsApproximation: r.isIgnored(ProviderSetting),
	}
	for _, pattern := range r.get("collectCoverageFrom").readStrings() {
		c.Include = append(c.Include, strings.Replace(pattern, rootDirToken+"/", "", 1))
	}
	c.CountsUntested = len(c.Include) > 0
	if r.get("coverageProvider").readString("") == "v8" {
		c.Rules.Method = coverage.V8Ranges
	}
	if len(c.Reporters) == 0 {
		c.Reporters = []string{"text-summary"}
	}
	for _, key := range r.get("coverageThreshold").readKeys() {
		threshold := CoverageThreshold{Limits: r.get("coverageThreshold", key).readLimits(r.dialect)}
		if key != "global" {
			threshold.Selector = key
		}
		c.Thresholds = append(c.Thresholds, threshold)
	}
	return c
}

func (r vitestReader) readCoverage() Coverage {
	options := r.test.get("coverage")
	c := Coverage{
		Enabled: options.get("enabled").isTruthy(),
		Root:    r.root, GlobRoot: r.root,
		Include: options.get("include").readStrings(), Exclude: options.get("exclude").readStrings(listDefaultCoverageExcludes(r.dialect)...),
		CountsUntested: options.get("include").isSet(), ImplicitExclude: r.listImplicitCoverageExcludes(), AllowExternal: options.get("allowExternal").isTruthy(),
		Dir: vfs.Abs(r.root, options.get("reportsDirectory").readString("")), Reporters: options.get("reporter").readReporterNames("text", "html", "json"),
		ReportOnFailure: options.get("reportOnFailure").isTruthy(),
		Thresholds:      r.readThresholds(options.get("thresholds")), AcceptsApproximation: options.isIgnored(ProviderSetting),
	}
	if r.dialect.Has(dialect.CoverageAllFiles) {
		c.CountsUntested = options.get("all").readBool(true)
		c.Extensions = options.get("extension").readStrings(listDefaultCoverageExtensions(r.dialect)...)
	}
	if changed := options.get("changed"); changed.isTruthy() {
		c.OnlyChanged = true
		if changed.isString() {
			c.ChangedSince = changed.readString("")
		}
	}
	if !c.Enabled {
		return c
	}
	c.Rules = r.readCoverageRules(options)
	if vfs.Contains(resolveRealPath(c.Dir), r.root) {
		options.get("reportsDirectory").addInvalidError("cannot be %s: Vitest empties that directory, and it contains the project", c.Dir)
	}
	return c
}

// listImplicitCoverageExcludes returns the value of [Coverage.ImplicitExclude].
func (r vitestReader) listImplicitCoverageExcludes() []string {
	globs := []string{"**/node_modules/**"}
	for _, path := range r.readModuleList("setupFiles") {
		globs = append(globs, glob.Quote(filepath.ToSlash(path)))
	}
	switch {
	case r.dialect.Has(dialect.CoverageExcludesDefaultTests):
		globs = append(globs, vitestTestGlob, "**/dist/**", "**/cypress/**", "**/.{idea,git,cache,output,temp}/**", "**/{"+configuredTools+"}.config.*")
	case r.dialect.Has(dialect.CoverageExcludesTests):
		globs = append(globs, r.test.get("include").readStrings()...)
	}
	if !r.dialect.Has(dialect.CoverageAllFiles) {
		globs = append(globs, "{vite,vitest}.config.?(c|m)[jt]s")
		if r.vite.file != "" {
			globs = append(globs, glob.Quote(filepath.ToSlash(r.vite.file)))
		}
	}
	return slices.DeleteFunc(globs, isNegated)
}

// readCoverageRules returns the counting rules for the provider that options, the value of test.coverage, selects.
func (r vitestReader) readCoverageRules(options configValue) coverage.Rules {
	rules := coverage.Rules{Dialect: r.dialect, Compiler: r.findViteCompiler(), IgnoreClassMethods: options.get("ignoreClassMethods").readStrings()}
	if rules.Compiler == coverage.Oxc && !r.usesOxc() || rules.Compiler == coverage.Esbuild && !r.vite.get("esbuild").readBool(true) {
		rules.Approximation = "is compiled by a Vite plugin"
	}
	switch provider := options.get("provider"); {
	case provider.readString("") == "istanbul":
		rules.Method = coverage.Istanbul
	case provider.readString("") != "v8":
		provider.rejectUnsupported(provider.file, ProviderSetting, "the coverage provider "+provider.readString(""), "cloche does not run its module")
	case r.dialect.Has(dialect.V8CoverageByNodes), r.dialect.Has(dialect.V8CoverageByNodesOption) && options.get("experimentalAstAwareRemapping").isTruthy():
		rules.Method = coverage.V8Nodes
	default:
		rules.Method = coverage.V8Ranges
		rules.IgnoreEmptyLines = options.get("ignoreEmptyLines").readBool(r.dialect.Has(dialect.CoverageIgnoresEmptyLines))
	}
	return rules
}

// findViteCompiler returns the compiler for TypeScript and JSX in the version of Vite that Vitest loads.
func (r vitestReader) findViteCompiler() coverage.Compiler {
	if r.hasOxc() {
		return coverage.Oxc
	}
	return coverage.Esbuild
}

// readThresholds reads coverage.thresholds, in which each key that holds an object, other than perFile, is a glob.
func (r vitestReader) readThresholds(global configValue) []CoverageThreshold {
	var thresholds []CoverageThreshold
	addThreshold := func(selector string, entry configValue) {
		perFile := global.get("perFile")
		if r.dialect.Has(dialect.PerFileForEachThreshold) {
			perFile = entry.get("perFile")
		}
		hasOwnLimits := perFile.isKind(ecma.KindObject)
		thresholds = append(thresholds, CoverageThreshold{Selector: selector, Limits: entry.readLimits(r.dialect), PerFile: perFile.isTruthy() && !hasOwnLimits})
		if hasOwnLimits {
			thresholds = append(thresholds, CoverageThreshold{Selector: selector, Limits: perFile.readLimits(r.dialect), PerFile: true})
		}
	}
	addThreshold("", global)
	for _, key := range global.readKeys() {
		if entry := global.get(key); entry.isKind(ecma.KindObject) && key != "perFile" {
			addThreshold(key, entry)
		}
	}
	return thresholds
}

// inheritFromRoot replaces c with parent, the root configuration's coverage, and keeps only the per-project settings.
func (c *Coverage) inheritFromRoot(parent Coverage, runner dialect.Dialect) {
	parent.Force = c.Force
	parent.Ignore = c.Ignore
	parent.ImplicitExclude = slices.Concat(parent.ImplicitExclude, c.ImplicitExclude)
	if !runner.Has(dialect.CoverageGlobsFromRunRoot) {
		parent.GlobRoot = c.GlobRoot
	}
	*c = parent
}
