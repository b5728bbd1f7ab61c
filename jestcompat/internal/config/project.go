// Package config finds a project's root, dialect, settings and test files as Jest or Vitest would. Neither needs to be installed.
//
// [Load] maps the arguments to roots (targets.go), detects each root's runner (detect.go), and evaluates its configuration
// in a realm (evaluate.go). The result is combined with the flags and validated against package settings (layers.go).
// Then jestReader or vitestReader converts it to a [Project], which is plain data that a worker process receives as JSON.
package config

import (
	"regexp"
	"strings"
	"time"

	"github.com/cloche/cloche/jestcompat/internal/dialect"
	"github.com/cloche/cloche/jestcompat/internal/result"
	"github.com/cloche/cloche/jestcompat/internal/snapshot"
)

// Project is the configuration of one suite, with the dialect's defaults applied.
// Paths are absolute. It is immutable once tests run, so any goroutine may read it.
type Project struct {
	// Name is Jest's displayName or Vitest's name; it may be empty.
	Name string
	// Root is the real path of Jest's rootDir or Vitest's root.
	Root string
	// Dir is the working directory of the tests, which is where the project's runner would be started.
	Dir string
	// File is the file that the settings came from, or "".
	File    string
	Dialect dialect.Dialect

	Modules   Modules
	Discovery Discovery
	Run       Run
	Snapshots Snapshots
	Coverage  Coverage
	Reporting result.Reporting
	// Errors are the configuration errors of a project that the root configuration lists. The project must not run if there are any.
	Errors []error `json:"-"`
	// LogHook is Vitest's onConsoleLog. It is nil without that setting or [Request.KeepHooks], and in a worker process.
	LogHook *LogHook `json:"-"`
}

// MatchesName reports whether name selects the project. For Vitest, case is ignored and "*" matches any text.
func (p *Project) MatchesName(name string) bool {
	if p.Dialect.IsJest() {
		return p.Name == name
	}
	return regexp.MustCompile("(?is)^" + strings.ReplaceAll(regexp.QuoteMeta(strings.ToValidUTF8(name, "")), `\*`, ".*") + "$").MatchString(p.Name)
}

// Modules holds the settings for resolving specifiers and compiling files.
type Modules struct {
	// Extensions is Jest's moduleFileExtensions or Vite's resolve.extensions. Each includes its dot.
	Extensions []string
	// Conditions is Jest's testEnvironmentOptions.customExportConditions, or Vite's
	// resolve.conditions and ssr.resolve.conditions. It is nil if they are unset.
	Conditions []string

	// NameMapper is Jest's moduleNameMapper; the first pattern that matches wins.
	NameMapper []NameMapping
	// Paths is Jest's modulePaths.
	Paths []string
	// Directories is Jest's moduleDirectories: directory names or absolute paths.
	Directories []string
	// Roots are the directories that contain tests and root __mocks__ directories. For Vitest it is only the project's root.
	Roots []string
	// Transforms is Jest's transform; the first pattern that matches wins. If TransformSet
	// is false, it holds the default, which is babel-jest for JavaScript and TypeScript.
	Transforms   []Transform
	TransformSet bool
	Babel        Babel
	// Ignore is Jest's modulePathIgnorePatterns.
	Ignore RegexpList
	// TransformIgnore is Jest's transformIgnorePatterns.
	TransformIgnore RegexpList
	// ESMExtensions is Jest's extensionsToTreatAsEsm, with dots.
	ESMExtensions []string
	// VMModules reports whether the project runs Jest with Node's --experimental-vm-modules.
	VMModules bool
	// Automock mocks every module except those that match Unmocked, which is Jest's unmockedModulePathPatterns.
	Automock bool
	Unmocked RegexpList
	// ResetModules makes the runner clear the module registry before each test.
	ResetModules bool

	// Aliases are Vitest's test.alias and then Vite's resolve.alias; the first that matches wins.
	Aliases []Alias
	// TSConfigPaths reports whether Vitest applies the "paths" and "baseUrl" of tsconfig.json.
	TSConfigPaths bool
	// UsesOxc reports whether the project's Vite compiles with Oxc instead of esbuild.
	UsesOxc bool
	// Inline matches the paths of the packages that Vitest treats as the project's own code.
	Inline RegexpList
	// External matches the paths that Vitest loads with Node's loader, unless Inline matches too.
	External RegexpList
	// PackageDirectories matches the paths outside node_modules that count as packages.
	PackageDirectories RegexpList
	// Dedupe names the packages that resolve from the root, whichever file imports them.
	Dedupe []string
	Assets Assets
	// Define maps a global name or dotted path to the JavaScript expression that replaces it.
	Define map[string]string
	JSX    JSX
}

// Assets holds Vitest's settings for importing files that are not code.
type Assets struct {
	// Base is the prefix of asset URLs, and ends with a slash.
	Base string
	// Include matches additional asset paths, whose extensions Vite does not know.
	Include RegexpList
	// PublicDir is the directory whose files are served from Base, or "" if it is disabled.
	PublicDir string
	// HasStylePipeline reports whether PostCSS or Lightning CSS would rewrite a processed style sheet.
	HasStylePipeline bool
	// ProcessedStyles matches the style sheets that Vitest would process, unless UnprocessedStyles matches too.
	ProcessedStyles, UnprocessedStyles RegexpList
	// PlainClassNames names the classes of a CSS module without a hash.
	PlainClassNames bool
}

// NameMapping is one entry of moduleNameMapper.
type NameMapping struct {
	Pattern *Regexp
	// Targets are tried in order. <rootDir> has been replaced; references such as $1 remain for [ExpandGroups].
	Targets []string
}

// Transform is one entry of Jest's transform.
type Transform struct {
	Pattern *Regexp
	// Transformer is a package such as "babel-jest", "ts-jest" or "@swc/jest", or an absolute path.
	Transformer string
	// Options are the transformer's options as decoded JSON, or nil.
	Options map[string]any
}

// Alias is one entry of Vite's resolve.alias.
type Alias struct {
	// Find matches a specifier that equals it or continues with a slash. It is empty if Pattern is set.
	Find        string
	Pattern     *Regexp
	Replacement string
}

// JSX holds the JSX options of a React plugin, or of Vite's esbuild and oxc settings. For an empty field, tsconfig.json applies.
type JSX struct {
	// Runtime is "automatic" or "classic".
	Runtime string
	// ImportSource applies to the automatic runtime; Factory and Fragment apply to the classic one.
	ImportSource, Factory, Fragment string
}

// Discovery holds the settings that select test files. See [Project.FindTests].
type Discovery struct {
	// Dirs are searched for files that Include or Regexps match.
	Dirs []string
	// FollowFileLinks is Jest's haste.enableSymlinks. Vitest follows every symbolic link.
	FollowFileLinks bool
	// Include and Exclude are globs. Jest's match absolute paths, and Vitest's may be relative to the directory searched.
	Include, Exclude []string
	Regexps          RegexpList
	// Sources are globs of the files that are tests if they contain import.meta.vitest.
	Sources []string
	// Ignore matches the absolute paths of files to exclude.
	Ignore RegexpList
	// Filters are the command line's paths and patterns; a test must match one, if there are any.
	Filters         []string
	PassWithNoTests bool
	// OnlyChanged selects only the tests that depend on uncommitted changes, or on changes since the revision ChangedSince.
	OnlyChanged  bool
	ChangedSince string
	// RerunTriggers matches the paths of additional files that every test depends on.
	RerunTriggers RegexpList
}

// Isolation is the unit that gets its own realm.
type Isolation string

// The isolation modes.
const (
	IsolateFile Isolation = "file"
	IsolateTest Isolation = "test"
)

// Run holds the settings for running a test file.
type Run struct {
	Isolate Isolation
	// Environment is "node", "jsdom", "happy-dom" or another that the project names; a docblock overrides it.
	Environment        string
	EnvironmentOptions map[string]any
	// Environments is Vitest's environmentMatchGlobs; see [Project.SelectEnvironment].
	Environments []EnvironmentRule
	// Jasmine reports whether Jest would run the tests with jest-jasmine2 instead of jest-circus.
	Jasmine bool
	// InjectGlobals makes the test API global.
	InjectGlobals bool
	// Globals is Jest's globals, as decoded JSON.
	Globals map[string]any
	// Env is added to process.env.
	Env map[string]string
	// TimeZone is the TZ that the project's own runner would start its workers with, or "" to inherit the process's.
	TimeZone string
	// TimeZoneFollowsEnv reports whether, under the project's own runner, a test that sets TZ changes the time zone.
	TimeZoneFollowsEnv bool

	// SetupFiles run before the test API exists (Jest only), and SetupFilesAfterEnv after.
	// They are absolute paths or package names.
	SetupFiles, SetupFilesAfterEnv []string
	GlobalSetup, GlobalTeardown    []string

	// A zero timeout is unlimited. LoadTimeout limits loading a test file, and is not scaled by ComputeFactor.
	TestTimeout, HookTimeout, LoadTimeout time.Duration
	// ComputeFactor is the number of seconds of interpreted JavaScript that count as one second of a timeout.
	ComputeFactor float64
	// SkipWaits advances the clock to the next timer, without sleeping, while only timers are pending.
	SkipWaits bool
	// Retry is the number of times that Vitest retries a failed test, each after RetryDelay.
	Retry      int
	RetryDelay time.Duration
	// RetryCondition limits retries to errors whose message it matches; nil retries every error.
	RetryCondition *Regexp
	MaxConcurrency int
	// MaxWorkers limits the number of concurrent files while one of this project's is running. Zero means the scheduler's default.
	MaxWorkers int
	// GroupOrder delays the project's files until those of all projects with a lower value have ended.
	GroupOrder int
	// SingleWorker runs the project's files one at a time, after the other projects with the same GroupOrder.
	SingleWorker bool
	// Threads reports whether the project's own runner runs its files in threads of one process.
	Threads bool
	// Bail stops the run after this many failures. Zero disables it.
	Bail      int
	Randomize bool
	// Seed is the seed of the random order, or nil if none is configured.
	Seed        *int64
	NamePattern *Regexp
	// Silent omits the tests' console output. SilentIfPassed omits it only for files that pass.
	Silent, SilentIfPassed bool
	Verbose                bool
	// DetectOpenHandles reports where the handles that a file leaves open were created.
	DetectOpenHandles bool

	// These apply before each test.
	ClearMocks, ResetMocks, RestoreMocks, UnstubEnvs, UnstubGlobals bool
	// FakeTimers holds the default options of useFakeTimers, as decoded JSON.
	FakeTimers map[string]any
	// FakeTimersGlobally is Jest's fakeTimers.enableGlobally.
	FakeTimersGlobally bool

	// TitleWidth is the length to which Vitest truncates a value in a title of test.each. Zero is unlimited.
	TitleWidth int
	// HookOrder is Vitest's sequence.hooks: "stack", "list" or "parallel".
	HookOrder string
	// Concurrent is Vitest's sequence.concurrent.
	Concurrent bool
	// ForceExit is Jest's forceExit, which discards what the tests leave pending.
	ForceExit bool
	// WaitForUnhandledRejections runs one turn of the event loop after each of Jest's tests and hooks.
	WaitForUnhandledRejections bool
	// RejectsTags makes any test tag an error, as Vitest's strictTags does when no tags are defined. It is false if cloche.ignore lists "tags".
	RejectsTags bool
	// AllowOnly permits test.only, which is otherwise an error.
	AllowOnly bool
	// RequireAssertions fails a test that makes no assertion.
	RequireAssertions bool
	// IgnoreUnhandledErrors is Vitest's dangerouslyIgnoreUnhandledErrors.
	IgnoreUnhandledErrors bool
	// Provided holds the values that Vitest's inject returns, as decoded JSON.
	Provided map[string]any
	// PollInterval and PollTimeout are the defaults of expect.poll. Zero means Vitest's default.
	PollInterval, PollTimeout time.Duration
}

// EnvironmentRule assigns the environment Name to the files that match Glob.
type EnvironmentRule struct{ Glob, Name string }

// Snapshots holds the settings for formatting and writing snapshots.
type Snapshots struct {
	// HasResolver is set if cloche.ignore drops a snapshotResolver, so the name of a snapshot file does not identify its test file.
	HasResolver bool
	// Serializers are absolute paths or package names.
	Serializers []string
	// Format is snapshotFormat, as decoded JSON.
	Format map[string]any
	Update snapshot.Update
	// ExpandDiffs shows every unchanged line of a diff.
	ExpandDiffs bool
}
