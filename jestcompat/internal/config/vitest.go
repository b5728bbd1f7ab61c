package config

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/internal/vfs"
	"github.com/cloche/cloche/jestcompat/internal/dialect"
	"github.com/cloche/cloche/jestcompat/internal/settings"
)

// vitestReader converts one Vite configuration to a [Project]. test is its "test" key, which holds Vitest's settings.
type vitestReader struct {
	vite, test configValue
	root       string
	dialect    dialect.Dialect
}

// loadViteConfig evaluates a configuration file, or the one in dir if file is "". Without one it returns an empty configuration.
func (e *evaluator) loadViteConfig(dir, file string) configValue {
	file = cmp.Or(file, findViteConfig(dir))
	if file == "" {
		return e.newEmptyConfig()
	}
	return e.loadFile(file)
}

func findViteConfig(dir string) string { return findConfigFile(dir, "vitest.config", "vite.config") }

// readVitestFile reads the projects of a Vitest configuration file, or of the one in dir if file is "".
func (e *evaluator) readVitestFile(dir, file string) []*Project {
	if e.dialect.Has(dialect.ConfigInAncestors) {
		for ancestor := range vfs.Ancestors(dir) {
			file = cmp.Or(file, findViteConfig(ancestor))
		}
	}
	options := e.loadViteConfig(dir, file)
	reader := newVitestReader(options, dir, rootConfig)
	root := reader.readProject()
	root.Reporting = reader.readReporting()
	root.LogHook = newLogHook(reader.test.get("onConsoleLog"))
	entries := reader.findProjectEntries(dir)
	if !entries.isSet() {
		return []*Project{root}
	}
	projects := reader.readProjectEntries(options, entries)
	for _, project := range projects {
		project.inheritFromRoot(root)
	}
	return projects
}

// findProjectEntries returns the list of projects, from the configuration or from a workspace file in dir.
func (r vitestReader) findProjectEntries(dir string) configValue {
	workspace := r.test.get("workspace")
	if workspace.isSet() && !r.dialect.Has(dialect.WorkspaceFile) {
		workspace.addInvalidError("was removed in Vitest 4; use test.projects")
	}
	entries := r.test.get("projects").orElse(workspace)
	if entries.isString() {
		return r.test.loadFile(vfs.Abs(r.root, entries.readString("")))
	}
	if file := findConfigFile(dir, "vitest.workspace", "vitest.projects"); !entries.isSet() && file != "" && r.dialect.Has(dialect.WorkspaceFile) {
		return r.test.loadFile(file)
	}
	return entries
}

// readProjectEntries reads the projects in entries, which are inline configurations and globs.
// options is the root configuration as its file exports it, which an inline project may extend.
func (r vitestReader) readProjectEntries(options, entries configValue) []*Project {
	e := r.test.evaluator
	var projects []*Project
	var globs []string
	for _, entry := range entries.readElements() {
		if entry.isString() {
			globs = append(globs, entry.readString(""))
			continue
		}
		entry = entry.resolveExport()
		if extends := entry.get("extends"); extends.isString() {
			entry.value = e.callMergeHelper("extendProject", e.loadFile(vfs.Abs(r.root, extends.readString(""))).value, entry.value)
		} else if extends.readBool(r.dialect.Has(dialect.ProjectsExtendByDefault)) {
			entry.value = e.callMergeHelper("extendProject", options.value, entry.value)
		}
		projects = append(projects, e.readListedProject(func() *Project { return newVitestReader(entry, r.root, &r.test).readProject() }))
	}
	for _, path := range entries.expandGlobs(r.root, globs...) {
		dir := path
		file := ""
		if !isDir(path) {
			dir = filepath.Dir(path)
			file = path
		}
		if file != "" && !isConfigFile(file) {
			continue
		}
		projects = append(projects, e.readListedProject(func() *Project { return r.readProjectFile(dir, file) }))
	}
	return projects
}

// readProjectFile reads a listed project from its configuration file, or from the one in dir if file is "".
func (r vitestReader) readProjectFile(dir, file string) *Project {
	reader := newVitestReader(r.test.loadViteConfig(dir, file), dir, &r.test)
	if nested := reader.test.get("projects"); nested.isSet() && reader.vite.file != r.vite.file && r.dialect.Has(dialect.NestedProjects) {
		nested.rejectUnsupported(nested.file, "projects", "the setting "+nested.name+" in a project's configuration", "cloche does not run nested projects")
	}
	project := reader.readProject()
	if pkg, err := readManifest(dir); err == nil {
		project.Name = cmp.Or(project.Name, pkg.Name, filepath.Base(dir))
	}
	return project
}

// newVitestReader applies the plugins, flags and defaults to a configuration. See [configValue.applyTable] for parent.
func newVitestReader(vite configValue, dir string, parent *configValue) vitestReader {
	plugins := vite
	plugins.value = vite.awaitPromise(vite.callMergeHelper("applyPlugins", vite.value, vite.getMode()))
	for _, name := range plugins.get("unsupported").readStrings() {
		vite.rejectUnsupported(vite.file, name, "the Vite plugin "+name, "it resolves, loads or transforms modules")
	}
	vite.value = plugins.get("config").value
	vite = vite.applyTable(settings.Vite(), rootConfig)
	test := vite.get("test").applyOverrides(parent).applyTable(settings.Vitest(), parent)
	return vitestReader{vite, test, resolveRealPath(vfs.Abs(dir, test.get("root").orElse(vite.get("root")).readString("."))), vite.dialect}
}

func (r vitestReader) readProject() *Project {
	name := r.test.get("name")
	return &Project{
		Name: name.get("label").orElse(name).readString(""), Root: r.root, File: r.vite.file, Dialect: r.dialect,
		Modules: r.readModules(), Discovery: r.readDiscovery(), Run: r.readRun(), Coverage: r.readCoverage(),
		Snapshots: Snapshots{
			Serializers: r.readModuleList("snapshotSerializers"),
			Format:      r.test.get("snapshotFormat").readSnapshotFormat(),
			Update:      r.readUpdate(),
			ExpandDiffs: r.test.get("expandSnapshotDiff").isTruthy(),
		},
	}
}

func (r vitestReader) readDiscovery() Discovery {
	discovery := Discovery{
		Dirs:            []string{vfs.Abs(r.root, r.test.get("dir").readString("."))},
		Include:         r.test.get("include").readStrings(),
		Exclude:         slices.Concat(r.test.get("exclude").readStrings(listDefaultExcludes(r.dialect)...), r.test.get("cliExclude").readStrings()),
		Sources:         r.test.get("includeSource").readStrings(),
		PassWithNoTests: r.test.get("passWithNoTests").isTruthy(),
		OnlyChanged:     r.test.get("changed").isTruthy(),
		RerunTriggers:   mapSlice(r.test.get("forceRerunTriggers").readElements(), r.readPathFilter),
	}
	if changed := r.test.get("changed"); changed.isString() {
		discovery.ChangedSince = changed.readString("")
	}
	return discovery
}

func (r vitestReader) readModules() Modules {
	resolve := r.vite.get("resolve")
	modules := Modules{
		Extensions:    resolve.get("extensions").readStrings(),
		Roots:         []string{r.root},
		Directories:   []string{"node_modules"},
		Aliases:       slices.Concat(r.readAliases(r.test.get("alias")), r.readAliases(resolve.get("alias"))),
		TSConfigPaths: resolve.get("tsconfigPaths").isTruthy(),
		JSX:           r.readJSX(),
		UsesOxc:       r.usesOxc(),
		Define:        map[string]string{},
	}
	for _, conditions := range []configValue{resolve, r.vite.get("ssr", "resolve"), r.vite.get("environments", "ssr", "resolve")} {
		modules.Conditions = append(modules.Conditions, conditions.get("conditions").readStrings()...)
	}
	r.readPackageRules(&modules)
	r.readAssetRules(&modules)
	for _, name := range r.vite.get("define").readKeys() {
		if value := r.vite.get("define", name); value.isString() {
			modules.Define[name] = value.readString("")
		} else {
			modules.Define[name] = value.formatJSON()
		}
	}
	return modules
}

// readAliases reads an alias setting, which is an object or an array of {find, replacement}.
func (r vitestReader) readAliases(setting configValue) []Alias {
	withReplacement := func(find Alias, replacement configValue) Alias {
		find.Replacement = replacement.readString("")
		// In Vite, a path with a leading slash may be relative to the root.
		top, _, _ := strings.Cut(strings.TrimPrefix(find.Replacement, "/"), "/")
		if strings.HasPrefix(find.Replacement, "/") && !exists("/"+top) && exists(filepath.Join(r.root, top)) {
			find.Replacement = r.root + find.Replacement
		}
		return find
	}
	if !setting.isKind(ecma.KindArray) {
		return mapSlice(setting.readKeys(), func(find string) Alias { return withReplacement(Alias{Find: find}, setting.get(find)) })
	}
	return mapSlice(setting.readElements(), func(entry configValue) Alias {
		if resolver := entry.get("customResolver"); resolver.isTruthy() {
			entry.rejectUnsupported(entry.file, "customResolver", "the setting "+resolver.name, "cloche resolves with its own resolver")
		}
		if find := entry.get("find"); find.isString() {
			return withReplacement(Alias{Find: find.readString("")}, entry.get("replacement"))
		}
		return withReplacement(Alias{Pattern: entry.get("find").readRegexp("")}, entry.get("replacement"))
	})
}

func (r vitestReader) readJSX() JSX {
	esbuild := r.vite.get("esbuild")
	oxc := r.vite.get("oxc", "jsx")
	runtime := map[string]string{"automatic": "automatic", "transform": "classic"}[esbuild.get("jsx").readString("")]
	return JSX{
		Runtime:      oxc.get("runtime").readString(runtime),
		ImportSource: oxc.get("importSource").orElse(esbuild.get("jsxImportSource")).readString(""),
		Factory:      oxc.get("pragma").orElse(esbuild.get("jsxFactory")).readString(""),
		Fragment:     oxc.get("pragmaFrag").orElse(esbuild.get("jsxFragment")).readString(""),
	}
}

func (r vitestReader) readRun() Run {
	test := r.test
	sequence := r.test.get("sequence")
	run := readCommonRun(test)
	run.Environment = NormalizeEnvironmentName(test.get("environment").readString(""))
	if test.get("dom").isTruthy() {
		run.Environment = "happy-dom"
	}
	run.EnvironmentOptions = test.get("environmentOptions").readJSONObject()
	for _, entry := range test.get("environmentMatchGlobs").readElements() {
		run.Environments = append(run.Environments, EnvironmentRule{entry.get("0").readString(""), entry.get("1").readString("")})
	}
	run.InjectGlobals = test.get("globals").isTruthy()
	run.Env = r.readEnv()
	run.SetupFilesAfterEnv = r.readModuleList("setupFiles")
	run.GlobalSetup = r.readModuleList("globalSetup")
	run.HookTimeout = test.get("hookTimeout").readMilliseconds()
	readRetry(test.get("retry"), &run)
	r.readWorkers(&run)
	// Setting TZ in a worker thread does not change the time zone of its process.
	if !run.Threads {
		run.TimeZoneFollowsEnv = true
		run.TimeZone = run.Env["TZ"]
	}
	if shuffle := sequence.get("shuffle"); shuffle.isKind(ecma.KindObject) {
		run.Randomize = shuffle.get("tests").isTruthy()
	} else {
		run.Randomize = shuffle.isTruthy()
	}
	run.Seed = sequence.get("seed").readSeed()
	run.DetectOpenHandles = test.get("detectAsyncLeaks").isTruthy()
	run.NamePattern = test.get("testNamePattern").readRegexp("")
	run.Verbose = slices.ContainsFunc(readReporters(test), func(r reporter) bool { return r.name == "verbose" || r.name == "tree" })
	run.ClearMocks = test.get("clearMocks").readBool(r.dialect.Has(dialect.ClearMocksByDefault))
	run.ResetMocks = test.get("mockReset").isTruthy()
	run.UnstubEnvs = test.get("unstubEnvs").isTruthy()
	run.UnstubGlobals = test.get("unstubGlobals").isTruthy()
	run.HookOrder = sequence.get("hooks").readString("stack")
	if !sequence.get("hooks").isSet() && r.dialect.Has(dialect.ParallelHooksByDefault) {
		run.HookOrder = "parallel"
	}
	run.TitleWidth = test.get("taskTitleValueFormatTruncate").readCount()
	if r.dialect.Has(dialect.TitlesUseChaiInspect) {
		run.TitleWidth = test.get("chaiConfig", "truncateThreshold").readCount()
	}
	run.Concurrent = sequence.get("concurrent").isTruthy()
	run.AllowOnly = test.get("allowOnly").readBool(!isCI(r.dialect))
	run.RejectsTags = r.dialect.Has(dialect.TestTags) && test.get("strictTags").readBool(true) && !slices.Contains(test.ignored, "tags")
	run.RequireAssertions = test.get("expect", "requireAssertions").isTruthy()
	run.PollInterval = test.get("expect", "poll", "interval").readMilliseconds()
	run.PollTimeout = test.get("expect", "poll", "timeout").readMilliseconds()
	run.IgnoreUnhandledErrors = test.get("dangerouslyIgnoreUnhandledErrors").isTruthy()
	run.Provided = test.get("provide").readJSONObject()
	return run
}

// readEnv returns the variables to add to process.env: Vite's own, then those of .env files, then test.env.
func (r vitestReader) readEnv() map[string]string {
	env := map[string]string{}
	if base := r.readBase(); base != "/" {
		env["BASE_URL"] = base
	}
	if mode := r.test.request.Mode; mode != "" {
		env["MODE"] = mode
	}
	for _, variables := range []configValue{r.loadEnvFiles(), r.test.get("env")} {
		for _, name := range variables.readKeys() {
			if value := variables.get(name); value.isSet() {
				env[name] = value.value.String()
			}
		}
	}
	return env
}

// readRetry reads test.retry, which is a count or an object, into run.
func readRetry(retry configValue, run *Run) {
	if !retry.isKind(ecma.KindObject) {
		run.Retry = retry.readCount()
		return
	}
	run.Retry = retry.get("count").readCount()
	run.RetryDelay = retry.get("delay").readMilliseconds()
	if condition := retry.get("condition"); condition.isKind(ecma.KindRegExp) || condition.isString() {
		run.RetryCondition = condition.readRegexp("")
	} else if condition.isTruthy() {
		condition.addInvalidError("must be a RegExp; a function can only be given in a test's own options")
	}
}

// loadEnvFiles returns the variables that Vite reads from .env files.
func (r vitestReader) loadEnvFiles() configValue {
	variables := r.vite.newEmptyConfig()
	dir := r.vite.get("envDir")
	if dir.isSet() && !dir.isTruthy() {
		return variables
	}
	path := vfs.Abs(r.root, dir.readString("."))
	mode := r.vite.getMode()
	if slices.ContainsFunc([]string{".env", ".env." + mode.String()}, func(name string) bool {
		return exists(filepath.Join(path, name)) || exists(filepath.Join(path, name+".local"))
	}) {
		host := r.vite.host
		variables.value = host.Call(r.vite.loadScriptExport("packages.js", "loadEnv"), nil, mode, host.ToValue(path), r.vite.get("envPrefix").value)
	}
	return variables
}

func (r vitestReader) readModuleList(key string) []string {
	return mapSlice(r.test.get(key).readStrings(), func(name string) string { return resolveModuleName(r.root, name) })
}
