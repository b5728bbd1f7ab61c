package config

import (
	"cmp"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/internal/glob"
	"github.com/cloche/cloche/internal/lazyregexp"
	"github.com/cloche/cloche/internal/vfs"
	"github.com/cloche/cloche/jestcompat/internal/dialect"
	"github.com/cloche/cloche/jestcompat/internal/realms"
	"github.com/cloche/cloche/jestcompat/internal/settings"
)

const rootDirToken = "<rootDir>"

// jestReader converts one Jest configuration to a [Project]. root is the real path of its rootDir.
type jestReader struct {
	configValue
	root string
}

// jestConfigExtensions are the extensions of jest.config.*, in Jest's order of priority.
var jestConfigExtensions = []string{".js", ".ts", ".mjs", ".mts", ".cjs", ".cts", ".json"}

// findJestConfig returns the path of the configuration file in dir. The fallback is dir's package.json, which need not exist.
func (e *evaluator) findJestConfig(dir string) string {
	var files []string
	for _, extension := range jestConfigExtensions {
		if file := filepath.Join(dir, "jest.config"+extension); exists(file) {
			files = append(files, file)
		}
	}
	if pkg, err := readManifest(dir); len(files) == 0 || err == nil && pkg.Jest != nil {
		files = append(files, filepath.Join(dir, manifestName))
	}
	if len(files) > 1 && e.dialect.Has(dialect.SingleConfigRequired) {
		e.addError(fmt.Errorf("%s each contain a Jest configuration: remove one, or select one with --config", strings.Join(files, " and ")))
	}
	return files[0]
}

// readJestFile reads the projects of a Jest configuration file, or of the one in dir if file is "". See [configValue.applyTable] for parent.
func (e *evaluator) readJestFile(dir, file string, parent *configValue) []*Project {
	if file == "" {
		file = e.findJestConfig(dir)
	}
	if filepath.Base(file) != manifestName {
		return readJestConfig(e.loadFile(file), dir, parent)
	}
	if !exists(file) {
		return readJestConfig(e.newEmptyConfig(), dir, parent)
	}
	options := e.loadFile(file).get("jest")
	if options.isString() {
		file = vfs.Abs(dir, options.readString(""))
		return e.readJestFile(filepath.Dir(file), file, parent)
	}
	return readJestConfig(options, dir, parent)
}

// readJestConfig returns the project of options, or, if that is the root configuration and lists projects, those projects.
func readJestConfig(options configValue, dir string, parent *configValue) []*Project {
	options = options.applyOverrides(parent)
	reader := jestReader{options, resolveRealPath(vfs.Abs(dir, options.get("rootDir").readString(".")))}
	reader.applyPreset()
	reader.configValue = reader.applyTable(settings.Jest(), parent)
	root := reader.readProject()
	if parent != rootConfig {
		return []*Project{root}
	}
	root.Reporting = reader.readReporting()
	if len(reader.get("projects").readElements()) == 0 {
		return []*Project{root}
	}
	var projects []*Project
	addProject := func(read func() []*Project) {
		projects = append(projects, reader.readListedProject(func() *Project { return read()[0] }))
	}
	for _, entry := range reader.get("projects").readElements() {
		if !entry.isString() {
			addProject(func() []*Project {
				return readJestConfig(reader.resolveInlineRootDir(entry), reader.root, &reader.configValue)
			})
			continue
		}
		for _, path := range entry.expandGlobs(reader.root, reader.expandRootDirInGlob(entry.readString(""))) {
			switch {
			case path == reader.root || path == reader.file:
				projects = append(projects, root)
			case isDir(path):
				addProject(func() []*Project { return reader.readJestFile(path, "", &reader.configValue) })
			case isConfigFile(path):
				addProject(func() []*Project { return reader.readJestFile(filepath.Dir(path), path, &reader.configValue) })
			}
		}
	}
	for _, project := range projects {
		project.inheritFromRoot(root)
	}
	return projects
}

// resolveInlineRootDir makes the rootDir of entry, an inline project, absolute.
func (r jestReader) resolveInlineRootDir(entry configValue) configValue {
	if rootDir := entry.get("rootDir"); rootDir.isSet() {
		return entry.withValue("rootDir", r.host.ToValue(r.resolvePath(rootDir.readString(""))))
	}
	return entry
}

// applyPreset merges the configuration over its preset, if it has one.
func (r *jestReader) applyPreset() {
	if name := r.get("preset").readString(""); name != "" {
		r.value = r.callMergeHelper("applyPreset", r.loadPreset(r.expandRootDir(name), r.root), r.value)
	}
}

func (r jestReader) readProject() *Project {
	name := r.get("displayName")
	project := &Project{
		Name: name.get("name").orElse(name).readString(""), Root: r.root, File: r.file, Dialect: r.dialect,
		Modules: r.readModules(), Run: r.readRun(), Coverage: r.readCoverage(),
		Snapshots: Snapshots{
			Serializers: r.readModuleList("snapshotSerializers"),
			Format:      r.get("snapshotFormat").readSnapshotFormat(),
			Update:      chooseUpdateMode(r.get("updateSnapshot").isTruthy(), r.get("ci").readBool(isCI(r.dialect))),
			HasResolver: slices.Contains(r.ignored, "snapshotResolver"),
			ExpandDiffs: r.get("expand").isTruthy(),
		},
	}
	project.Discovery = r.readDiscovery(project)
	return project
}

func (r jestReader) readDiscovery(project *Project) Discovery {
	discovery := Discovery{
		Dirs:            project.Modules.Roots,
		Regexps:         r.readRegexps("testRegex"),
		Ignore:          slices.Concat(r.readRegexps("testPathIgnorePatterns"), r.readRegexps("modulePathIgnorePatterns")),
		PassWithNoTests: r.get("passWithNoTests").isTruthy(),
	}
	if !r.get("all").isTruthy() {
		discovery.OnlyChanged = r.get("onlyChanged").isTruthy()
		discovery.ChangedSince = r.get("changedSince").readString("")
	}
	if len(discovery.Regexps) > 0 && r.get("testMatch").isSet() {
		r.get("testMatch").addInvalidError("cannot be used together with testRegex")
	}
	var defaults []string
	if len(discovery.Regexps) == 0 {
		extension := "?([mc])[jt]s?(x)"
		if !r.dialect.Has(dialect.ModuleExtensionsInTestMatch) {
			extension = "[jt]s?(x)"
		}
		defaults = []string{"**/__tests__/**/*." + extension, "**/?(*.)+(spec|test)." + extension}
	}
	discovery.Include = mapSlice(r.get("testMatch").readStrings(defaults...), func(pattern string) string {
		// In testMatch, Jest replaces <rootDir> only at the start, so not after a "!".
		if !strings.HasPrefix(pattern, rootDirToken) {
			return pattern
		}
		return r.expandRootDirInGlob(pattern)
	})
	discovery.FollowFileLinks = r.get("haste", "enableSymlinks").isTruthy()
	return discovery
}

func (r jestReader) readModules() Modules {
	extensions := r.get("moduleFileExtensions").readStrings()
	modules := Modules{
		Extensions:      mapSlice(extensions, func(extension string) string { return "." + extension }),
		Conditions:      r.get("testEnvironmentOptions", "customExportConditions").readStrings(),
		Paths:           mapSlice(r.get("modulePaths").readStrings(), r.resolvePath),
		Directories:     mapSlice(r.get("moduleDirectories").readStrings(), r.expandRootDir),
		Roots:           mapSlice(r.get("roots").readStrings(), func(root string) string { return resolveRealPath(r.resolvePath(root)) }),
		TransformSet:    r.get("transform").isSet(),
		Ignore:          r.readRegexps("modulePathIgnorePatterns"),
		TransformIgnore: r.readRegexps("transformIgnorePatterns"),
		ESMExtensions:   r.get("extensionsToTreatAsEsm").readStrings(),
		Automock:        r.get("automock").isTruthy(),
		Unmocked:        r.readRegexps("unmockedModulePathPatterns"),
		ResetModules:    r.get("resetModules").isTruthy(),
	}
	for _, source := range r.get("moduleNameMapper").readKeys() {
		targets := r.get("moduleNameMapper", source)
		modules.NameMapper = append(modules.NameMapper, NameMapping{targets.compileRegexp(source, ""), mapSlice(targets.readStrings(), r.expandRootDir)})
	}
	modules.Transforms = r.readTransforms()
	modules.Babel = r.readBabel(modules.Transforms)
	modules.VMModules = usesVMModules(r.root)
	return modules
}

// readTransforms reads the setting transform, and appends the default entry where Jest does.
func (r jestReader) readTransforms() []Transform {
	var transforms []Transform
	for _, source := range r.get("transform").readKeys() {
		entry := r.get("transform", source)
		transform := Transform{Pattern: entry.compileRegexp(r.expandRootDirInRegexp(source), "")}
		if entry.isKind(ecma.KindArray) {
			transform.Options = entry.get("1").readJSONObject()
			entry = entry.get("0")
		}
		transform.Transformer = normalizeTransformerName(r.resolveModule(entry.readString("")))
		if transform.Transformer == "ts-jest" {
			transform.Options = realms.MergeMaps(r.get("globals", "ts-jest").readJSONObject(), transform.Options)
		}
		transforms = append(transforms, transform)
	}
	// Jest keeps its default transform for JavaScript unless the setting is empty or has its own entry for JavaScript.
	handlesJS := slices.ContainsFunc(transforms, func(t Transform) bool {
		return t.Pattern != nil && (t.Pattern.Match("a.js") || t.Pattern.Match("a.jsx"))
	})
	if !r.get("transform").isSet() || len(transforms) > 0 && !handlesJS {
		transforms = append(transforms, Transform{Pattern: r.compileRegexp(`\.[jt]sx?$`, ""), Transformer: "babel-jest"})
	}
	return transforms
}

var builtinTransformerPath = lazyregexp.New(`(?:^|/node_modules/)(babel-jest|ts-jest|@swc/jest)(?:/|$)`)

// normalizeTransformerName returns the package name of babel-jest, ts-jest or @swc/jest, given as a name or a path. Other names are unchanged.
func normalizeTransformerName(name string) string {
	if match := builtinTransformerPath().FindStringSubmatch(filepath.ToSlash(name)); match != nil {
		return match[1]
	}
	return name
}

func (r jestReader) readRun() Run {
	run := readCommonRun(r.configValue)
	environment := "node"
	if r.dialect.Has(dialect.JSDOMByDefault) {
		environment = "jsdom"
	}
	run.Environment = NormalizeEnvironmentName(r.resolveModule(r.get("testEnvironment").readString(environment)))
	run.EnvironmentOptions = r.get("testEnvironmentOptions").readJSONObject()
	if url := r.get("testURL").readString(""); url != "" {
		run.EnvironmentOptions = realms.MergeMaps(run.EnvironmentOptions, map[string]any{"url": url})
	}
	timers := r.get("timers").readString("real")
	if timers == "legacy" || timers != "modern" && r.dialect.Has(dialect.LegacyTimersByDefault) {
		run.FakeTimers = map[string]any{"legacyFakeTimers": true}
	}
	run.FakeTimersGlobally = r.get("fakeTimers", "enableGlobally").isTruthy() || timers != "real"
	run.Jasmine = r.dialect.Has(dialect.JasmineByDefault) && !strings.Contains(r.get("testRunner").readString(""), "jest-circus")
	run.InjectGlobals = r.get("injectGlobals").isTruthy()
	run.Globals = r.get("globals").readJSONObject()
	run.SetupFiles = r.readModuleList("setupFiles")
	run.SetupFilesAfterEnv = r.readModuleList("setupFilesAfterEnv")
	run.GlobalSetup = r.readModuleList("globalSetup")
	run.GlobalTeardown = r.readModuleList("globalTeardown")
	// Jest treats a timeout of zero as unset, not as unlimited.
	run.TestTimeout = cmp.Or(run.TestTimeout, r.newConfigValue(settings.Jest().FindKey("testTimeout").Default).readMilliseconds())
	run.HookTimeout = run.TestTimeout
	run.Randomize = r.get("randomize").isTruthy()
	run.Seed = r.get("seed").readSeed()
	run.NamePattern = r.get("testNamePattern").readRegexp("i")
	run.WaitForUnhandledRejections = r.get("waitForUnhandledRejections").isTruthy()
	run.ForceExit = r.get("forceExit").isTruthy()
	run.Verbose = r.get("verbose").isTruthy()
	run.DetectOpenHandles = r.get("detectOpenHandles").isTruthy()
	run.ClearMocks = r.get("clearMocks").isTruthy()
	run.ResetMocks = r.get("resetMocks").isTruthy()
	run.AllowOnly = true
	return run
}

var builtinEnvironmentPath = lazyregexp.New(`(?:^|/node_modules/)(?:jest-environment-(node|jsdom)|@(happy-dom)/jest-environment)(?:/|$)`)

// NormalizeEnvironmentName returns "node", "jsdom" or "happy-dom" for the package name or path of those environments. Other names are unchanged.
func NormalizeEnvironmentName(name string) string {
	if match := builtinEnvironmentPath().FindStringSubmatch(filepath.ToSlash(name)); match != nil {
		return match[1] + match[2]
	}
	return name
}

// expandRootDir replaces a leading <rootDir> in text.
func (r jestReader) expandRootDir(text string) string {
	rest, ok := strings.CutPrefix(text, rootDirToken)
	if !ok {
		return text
	}
	return filepath.Join(r.root, rest)
}

func (r jestReader) resolvePath(text string) string { return vfs.Abs(r.root, r.expandRootDir(text)) }

func (r jestReader) resolveModule(text string) string {
	return resolveModuleName(r.root, r.expandRootDir(text))
}

func (r jestReader) readModuleList(key string) []string {
	return mapSlice(r.get(key).readStrings(), r.resolveModule)
}

// expandRootDirInRegexp replaces each <rootDir> in source with the escaped root.
func (r jestReader) expandRootDirInRegexp(source string) string {
	return strings.ReplaceAll(source, rootDirToken, regexp.QuoteMeta(filepath.ToSlash(r.root)))
}

// readRegexps reads the list at key, whose elements are RegExps or their sources. It skips empty strings.
func (r jestReader) readRegexps(key string) RegexpList {
	var patterns RegexpList
	for _, item := range r.get(key).readElements() {
		if !item.isString() {
			patterns = append(patterns, item.readRegexp(""))
		} else if source := item.readString(""); source != "" {
			patterns = append(patterns, item.compileRegexp(r.expandRootDirInRegexp(source), ""))
		}
	}
	return patterns
}

// expandRootDirInGlob replaces the first <rootDir> in pattern with the escaped root, and resolves each "../" that follows it.
func (r jestReader) expandRootDirInGlob(pattern string) string {
	before, rest, ok := strings.Cut(pattern, rootDirToken)
	if !ok {
		return pattern
	}
	root := r.root
	rest = strings.TrimPrefix(rest, "/")
	for strings.HasPrefix(rest, "../") {
		root = filepath.Dir(root)
		rest = rest[len("../"):]
	}
	return strings.TrimSuffix(before+glob.Quote(filepath.ToSlash(root))+"/"+strings.TrimPrefix(rest, "./"), "/")
}
