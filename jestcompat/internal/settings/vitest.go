package settings

import "github.com/cloche/cloche/jestcompat/internal/dialect"

// acceptedNodeFlags are the values of execArgv that match cloche's behaviour or affect only the output.
var acceptedNodeFlags = []string{
	"--disable-warning=*", "--enable-source-maps", "--experimental-vm-modules", "--max-old-space-size=*", "--no-deprecation",
	"--no-experimental-webstorage", "--no-warnings", "--no-webstorage", "--trace-deprecation", "--trace-warnings",
}

const (
	noNodeFlags     = "tests do not run in a Node process"
	newRealmPerFile = "cloche always creates a new realm for each file, which Vitest also permits"
	noUIServer      = "it configures Vitest's user interface and its server"
)

// vitestSettings lists the keys of Vitest's InlineConfig and its flags, except for coverage and the flags of [Command].
func vitestSettings() []Setting {
	rows := []Setting{
		// Finding tests.
		key("root", String).applied("The project's root."),
		keyAndFlag("dir", Path).withScope(PerProjectRootFlag).applied("The directory to search for tests."),
		key("include", List).withDefault([]string{"**/*.{test,spec}.?(c|m)[jt]s?(x)"}).applied("Globs of the test files."),
		key("includeSource", List).applied("Globs of the source files that contain tests."),
		key("exclude", List).applied("Globs of files to exclude from the tests."),
		flag("cliExclude", List).withFlags("exclude").applied("Add a glob to the key `exclude`."),
		keyAndFlag("passWithNoTests", Bool).withScope(PerRun).applied("Succeed if there are no test files."),
		key("projects", List).requires(dialect.ProjectsSetting).applied("The projects to run."),
		keyAndFlag("workspace", Path).withScope(PerProjectRootFlag).applied("The projects to run, before Vitest 4."),
		key("name", String).applied("The project's name."),
		key("testNamePattern", String).withScope(PerRun).applied("Run only the tests whose full name matches."),
		key("changed", OptionalString).withScope(PerRun).applied("The same as the flag."),
		key("forceRerunTriggers", List).withScope(PerRun).applied("Globs of files that every test depends on, for `--changed`, `related` and watch mode."),
		flag("filesOnly", Bool).applied("Make `list` print the test files."),

		// Modules.
		flag("mode", String).applied("Vite's mode, which chooses the `.env` files. The default is `test`."),
		key("alias", Object).applied("Aliases that precede Vite's."),
		key("server.deps.inline", List).applied("The packages that are transformed and mocked like the project's own code."),
		key("server.deps.external", List).applied("The files that are loaded untransformed, as in Node."),
		key("deps.inline", List).requires(dialect.TopLevelDepsLists).applied("The same as `server.deps.inline`, before Vitest 4."),
		key("deps.external", List).requires(dialect.TopLevelDepsLists).applied("The same as `server.deps.external`, before Vitest 4."),
		key("deps.moduleDirectories", List).applied("Names of directories whose files are treated as packages, besides `node_modules`."),
		key("css", Bool).applied("Add imported style sheets to the document. Importing one that Vite would rewrite is an error: a CSS module, Sass, or CSS with `@import`, `url()` or PostCSS."),
		key("css.include", List).applied("The same as `css`, for the files that match."),
		key("css.exclude", List).applied("Files that `css.include` does not select."),
		key("css.modules.classNameStrategy", Choice).withChoices("stable", "scoped", "non-scoped").applied("How the classes of a CSS module are named."),

		// Running.
		keyAndFlag("environment", String, "env", "testEnvironment").withScope(PerProjectRootFlag).withDefault("node").
			applied("The environment of a file whose docblock specifies none."),
		flag("dom", Bool).withScope(PerProjectRootFlag).applied("The same as `--environment happy-dom`."),
		key("environmentOptions", Object).applied("The environments' options."),
		key("environmentMatchGlobs", List).requires(dialect.EnvironmentMatchGlobs).applied("Environments by glob, before Vitest 4."),
		keyAndFlag("globals", Bool).applied("Make the test API global."),
		key("env", Object).applied("Variables to add to `process.env`."),
		key("provide", Object).applied("The values that `inject` returns."),
		keyAndFlag("setupFiles", List).applied("Modules to load before each test file."),
		key("globalSetup", List).applied("Modules to run before and after all tests."),
		keyAndFlag("testTimeout", Count).withDefault(5000).applied("The default timeout of a test, in milliseconds."),
		keyAndFlag("hookTimeout", Count).withScope(PerProjectRootFlag).withDefault(10_000).applied("The default timeout of a hook, in milliseconds."),
		keyAndFlag("retry", Count).applied("The number of retries for a failed test."),
		keyAndFlag("retry.count", Count).applied("The same as `retry`."),
		keyAndFlag("retry.delay", Count).applied("The delay between attempts, in milliseconds."),
		keyAndFlag("retry.condition", String).applied("Retry only if the error's message matches this regular expression."),
		keyAndFlag("bail", OptionalCount, "b").withScope(PerRun).applied("Stop after this many failed tests."),
		keyAndFlag("maxConcurrency", Count).withScope(PerProjectRootFlag).withDefault(5).applied("The maximum number of concurrent tests in a file."),
		keyAndFlag("maxWorkers", String, "w").applied("The maximum number of concurrent files: a number, or a percentage of the cores."),
		keyAndFlag("fileParallelism", Bool).withDefault(true).applied("`false` runs one file at a time."),
		keyAndFlag("pool", Choice).withChoices("forks", "threads", "vmForks", "vmThreads").
			applied("Whether `process` behaves as in a child process or as in a worker thread. Every file runs in a realm."),
		key("isolate", Bool).withDefault(true).applied("It affects only the order of projects: " + newRealmPerFile + "."),
		keyAndFlag("sequence.shuffle", Bool, "randomize").applied("Run the tests of each file in a random order."),
		keyAndFlag("sequence.shuffle.tests", Bool).applied("The same as `sequence.shuffle`."),
		keyAndFlag("sequence.seed", Number, "seed").withScope(PerRun).applied("The seed of the random order."),
		keyAndFlag("sequence.concurrent", Bool).applied("Run the tests of each file concurrently."),
		keyAndFlag("sequence.hooks", Choice).withChoices("stack", "list", "parallel").applied("The order of hooks."),
		key("sequence.groupOrder", Number).applied("A project starts when those with a lower number have ended."),
		keyAndFlag("allowOnly", Bool).applied("Allow `test.only`. It is the default, except under CI."),
		keyAndFlag("expect.requireAssertions", Bool).withScope(PerProjectRootFlag).applied("Fail a test that makes no assertion."),
		keyAndFlag("expect.poll.interval", Count).withScope(PerProjectRootFlag).applied("The default interval of `expect.poll`, in milliseconds."),
		keyAndFlag("expect.poll.timeout", Count).withScope(PerProjectRootFlag).applied("The default timeout of `expect.poll`, in milliseconds."),
		keyAndFlag("dangerouslyIgnoreUnhandledErrors", Bool).withScope(PerRun).applied("Let a run with unhandled errors succeed."),
		keyAndFlag("clearMocks", Bool).applied("Clear every mock function before each test."),
		key("mockReset", Bool).applied("Reset every mock function before each test."),
		keyAndFlag("restoreMocks", Bool).applied("Restore every spy before each test."),
		key("unstubEnvs", Bool).applied("Undo `vi.stubEnv` before each test."),
		key("unstubGlobals", Bool).applied("Undo `vi.stubGlobal` before each test."),
		key("fakeTimers", Object).applied("The default options of fake timers."),
		keyAndFlag("detectAsyncLeaks", Bool, "detectOpenHandles").withScope(PerRun).applied("Report where the handles that a file leaves open were created."),

		// Snapshots and reports.
		keyAndFlag("update", Bool, "u", "updateSnapshot").withChoices("all", "new", "none").withScope(PerRun).
			applied("Write `all` snapshots, only `new` ones, or `none`. The default is `new`, and under CI `none`."),
		flag("ci", Bool).withScope(PerRun).applied("Use the default of `update` that applies under CI."),
		key("snapshotFormat", Object).withScope(PerRun).applied("The options of the snapshot printer."),
		key("snapshotSerializers", List).applied("Modules that print values in snapshots."),
		keyAndFlag("expandSnapshotDiff", Bool, "expand", "e").withScope(PerRun).applied("Show every unchanged line of a diff."),
		key("chaiConfig.truncateThreshold", Count).withDefault(40).applied("The maximum length of a value in a title of `test.each`, before Vitest 5."),
		key("taskTitleValueFormatTruncate", Count).withDefault(40).applied("The maximum length of a value in a title of `test.each`, since Vitest 5; 0 is unlimited."),
		key("reporters", List).withScope(PerRun).applied("See [reporters](testing.md#reporters)."),
		key("outputFile", String).withScope(PerRun).applied("The files for the reports."),
		key("onConsoleLog", Function).withScope(PerRun).applied("Called with each console message of a file, after the file ends. Returning `false` suppresses the message."),
		key("silent", Bool).withChoices("passed-only").withScope(PerRun).applied("Suppress the console output of tests; with `passed-only`, only in files that pass."),

		flag("threads", Bool).noEffect(noWorkerPool),
		keyAndFlag("minWorkers", String).noEffect(noWorkerPool),
		keyAndFlag("vmMemoryLimit", String).noEffect(noWorkerPool),
		keyAndFlag("teardownTimeout", Count).noEffect(noWorkerPool),
		flag("forceExit", Bool).clocheOnly().noEffect("the handles of a file are always closed when it ends"),
		flag("segfaultRetry", Count).noEffect(noWorkerPool),
		keyAndFlag("sharedViteServer", Bool).noEffect(noWorkerPool),
		keyAndFlag("sequence.shuffle.files", Bool).noEffect("cloche chooses the order of files, and any order is a valid shuffle"),
		keyAndFlag("sequence.setupFiles", String).noEffect("setup files load in the order listed, which `parallel` allows too"),
		key("mode", String).noEffect(readOnlyAsFlag),
		key("watch", Bool).noEffect(affectsOnlyWatchMode),
		key("watchExclude", List).noEffect(affectsOnlyWatchMode),
		key("watchTriggerPatterns", List).noEffect(affectsOnlyWatchMode),
		key("cache", Object).noEffect(noTransformCache),
		keyAndFlag("fsModuleCache", Bool).noEffect(noTransformCache),
		keyAndFlag("fsModuleCachePath", String).noEffect(noTransformCache),
		key("server.deps.cacheDir", String).noEffect(noTransformCache),
		key("deps.optimizer", Object).noEffect("it bundles packages to load them faster"),
		key("deps.web", Object).noEffect("packages may always import styles and assets"),
		flag("configLoader", String).noEffect("cloche evaluates the configuration itself"),
		key("benchmark", Object).noEffect("only the subcommand `bench` reads it"),
		flag("outputJson", String).noEffect("only the subcommand `bench` reads it"),
		flag("staticParse", Bool).noEffect("only `list` without `--filesOnly` reads it"),
		flag("staticParseConcurrency", Count).noEffect("only `list` without `--filesOnly` reads it"),
		keyAndFlag("browser.*", OptionalString).noEffect("only `browser.enabled` turns browser mode on"),
		keyAndFlag("typecheck.*", OptionalString).noEffect("only `typecheck.enabled` turns type checks on"),
		key("inspector", Object).noEffect("only `inspect` turns the debugger on"),
		keyAndFlag("experimental.*", OptionalString).noEffect("the other experimental settings affect only caches, selection by changed files, and the printed output"),
		key("ui", Bool).noEffect(noUIServer),
		key("uiBase", String).noEffect(noUIServer),
		keyAndFlag("open", Bool).noEffect(noUIServer),
		keyAndFlag("api", OptionalString).noEffect(noUIServer),
		keyAndFlag("api.*", OptionalString).noEffect(noUIServer),
		keyAndFlag("includeTaskLocation", Bool).noEffect(affectsOnlyLocations),
		keyAndFlag("attachmentsDir", String).noEffect(affectsOnlyOutput),
		key("chaiConfig.includeStack", Bool).noEffect(affectsOnlyOutput),
		key("chaiConfig.showDiff", Bool).noEffect(affectsOnlyOutput),
		keyAndFlag("diff", String).noEffect(affectsOnlyOutput),
		keyAndFlag("diff.*", OptionalString).noEffect(affectsOnlyOutput),
		keyAndFlag("disableConsoleIntercept", Bool).noEffect(affectsOnlyOutput),
		keyAndFlag("hideSkippedTests", Bool).noEffect(affectsOnlyOutput),
		keyAndFlag("logHeapUsage", Bool).noEffect(affectsOnlyOutput),
		keyAndFlag("printConsoleTrace", Bool).noEffect(affectsOnlyOutput),
		keyAndFlag("slowTestThreshold", Number).noEffect(affectsOnlyOutput),
		key("onStackTrace", Function).noEffect(affectsOnlyOutput),
		key("server.debug", Object).noEffect(affectsOnlyOutput),
		key("server.sourcemap", String).noEffect(affectsOnlyOutput),
		flag("clearScreen", Bool).noEffect(affectsOnlyOutput),

		keyAndFlag("browser.enabled", Bool).rejected(noBrowser),
		flag("browser", OptionalString).rejected(noBrowser),
		keyAndFlag("typecheck.enabled", Bool, "typecheck").rejected(noTypeChecker),
		flag("typecheck.only", Bool).rejected(noTypeChecker),
		keyAndFlag("inspect", OptionalString).withScope(PerRun).rejected(noDebugger),
		keyAndFlag("inspectBrk", OptionalString).withScope(PerRun).rejected(noDebugger),
		key("runner", String).rejected(noReplacedRunner),
		key("poolMatchGlobs", List).requires(dialect.PoolOptions).rejected(noReplacedRunner),
		keyAndFlag("experimental.viteModuleRunner", Bool).rejected(noReplacedRunner, "true"),
		keyAndFlag("execArgv", List).rejected(noNodeFlags, acceptedNodeFlags...),
		key("sequence.sequencer", Function).withScope(PerRun).rejected(noProjectTools),
		key("resolveSnapshotPath", Function).withScope(PerRun).rejected(noProjectTools),
		key("snapshotEnvironment", String).rejected(noProjectTools),
		key("onUnhandledError", Function).withScope(PerRun).rejected(noProjectTools),
		key("chaiConfig.deepEqual", Function).rejected(notImplemented),
		key("chaiConfig.useProxy", Bool).rejected(notImplemented, "true"),
		key("chaiConfig.proxyExcludedKeys", List).rejected(notImplemented),
		key("testTransformMode.web", List).rejected(noProjectTools),
		key("testTransformMode.ssr", List).rejected(noProjectTools),
		key("deps.interopDefault", Bool).rejected(notImplemented, "true"),
		key("deps.fallbackCJS", Bool).rejected(notImplemented),
		key("server.deps.fallbackCJS", Bool).rejected(notImplemented),
		key("server.deps.inlineFiles", List).rejected(notImplemented),
		key("server.deps.moduleDirectories", List).rejected(notImplemented),
		keyAndFlag("injectCjsGlobals", Bool).rejected(notImplemented, "true"),
		keyAndFlag("repeats", Count).requires(dialect.RepeatsSetting).rejected(notImplemented, "0"),
		key("tags", List).rejected(notImplemented),
		keyAndFlag("strictTags", Bool).applied("Fail a file that uses a tag which the configuration does not define."),
		flag("tagsFilter", String).rejected(notImplemented),
		flag("listTags", OptionalString).rejected(notImplemented),
		flag("lastFailed", Bool).rejected(notImplemented),
		flag("sinceLastRun", Bool).rejected(notImplemented),
		keyAndFlag("experimental.preParse", Bool).rejected(notImplemented),
		keyAndFlag("experimental.importDurations.failOnDanger", Bool).rejected(notImplemented),
		flag("mergeReports", OptionalString).rejected("`cloche merge-reports` merges JSON reports"),
		flag("clearCache", Bool).rejected(noTransformCache),
		flag("ui", Bool).rejected("cloche has no browser UI"),
		flag("standalone", Bool).rejected("cloche has no browser UI"),
	}
	rows = append(rows, poolSettings("forks", "singleFork", "maxForks", "minForks")...)
	rows = append(rows, poolSettings("vmForks", "singleFork", "maxForks", "minForks")...)
	rows = append(rows, poolSettings("threads", "singleThread", "maxThreads", "minThreads")...)
	return append(rows, poolSettings("vmThreads", "singleThread", "maxThreads", "minThreads")...)
}

// poolSettings returns the rows of one pool in poolOptions, whose keys are named after its kind of worker.
func poolSettings(pool, single, maximum, minimum string) []Setting {
	row := func(name string, valueType Type) Setting {
		return keyAndFlag("poolOptions."+pool+"."+name, valueType).requires(dialect.PoolOptions)
	}
	return []Setting{
		row(single, Bool).applied("Run one file at a time in this pool, before Vitest 4."),
		row(maximum, String).applied("The maximum number of concurrent files in this pool, before Vitest 4."),
		row(minimum, String).noEffect(noWorkerPool),
		row("memoryLimit", String).noEffect(noWorkerPool),
		row("useAtomics", Bool).noEffect(noWorkerPool),
		row("isolate", Bool).noEffect(newRealmPerFile),
		row("execArgv", List).rejected(noNodeFlags, acceptedNodeFlags...),
	}
}

func vitestSubcommands() []Setting {
	subcommand := func(name string) Setting { return flag(name, Bool) }
	return []Setting{
		subcommand("run").applied("Run once."),
		subcommand("watch").applied("The same as `--watch`."),
		subcommand("dev").applied("The same as `--watch`."),
		subcommand("related").applied("Run the tests that depend on the source files that follow. It succeeds if there are none."),
		subcommand("list").applied("With `--filesOnly`, the same as `--listTests`. Without it, an error."),
		subcommand("bench").rejected("cloche does not run benchmarks"),
		subcommand("typecheck").rejected(noTypeChecker),
		subcommand("init").rejected("cloche does not generate configuration files"),
		subcommand("doctor").rejected(noWorkerPool),
		subcommand("complete").rejected("`cloche completion` prints the completion for a shell"),
	}
}
