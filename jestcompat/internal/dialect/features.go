package dialect

// Feature is a behaviour that only some versions of the runners have. Code tests for one with
// [Dialect.Has] and never compares versions. A runner that a declaration omits never has the feature.
type Feature struct{ jest, vitest versionRange }

// Configuration.
var (
	// WorkspaceFile reads the projects from vitest.workspace.* if the configuration lists none.
	WorkspaceFile = Feature{vitest: before(4, 0)}
	// ProjectsSetting reads test.projects.
	ProjectsSetting = Feature{vitest: since(3, 2)}
	// ProjectsExtendByDefault makes true the default of an inline project's extends.
	ProjectsExtendByDefault = Feature{vitest: since(5, 0)}
	// NestedProjects lets the configuration file of a project list projects of its own.
	NestedProjects = Feature{vitest: since(5, 0)}
	// ConfigInAncestors also searches the ancestors of the root for the configuration file.
	ConfigInAncestors = Feature{vitest: before(5, 0)}
	// SingleConfigRequired rejects a directory that has several configurations.
	SingleConfigRequired = Feature{jest: since(28, 0)}
	// JSDOMByDefault makes jsdom the default test environment.
	JSDOMByDefault = Feature{jest: before(27, 0)}
	// JasmineByDefault makes jest-jasmine2 the default of testRunner.
	JasmineByDefault = Feature{jest: before(27, 0)}
	// LegacyTimersByDefault makes fake timers the legacy ones unless the configuration selects "modern".
	LegacyTimersByDefault = Feature{jest: before(27, 0)}
	// TopLevelTimersAndURL reads timers and testURL.
	TopLevelTimersAndURL = Feature{jest: before(28, 0)}
	// FakeTimersSetting reads fakeTimers.
	FakeTimersSetting = Feature{jest: since(28, 0), vitest: always}
	// ModuleExtensionsInTestMatch includes .mjs, .cjs, .mts and .cts in the default of testMatch.
	ModuleExtensionsInTestMatch = Feature{jest: since(30, 0)}
	// BuildOutputExcludedByDefault includes dist, cypress and the configurations of tools in the default of exclude.
	BuildOutputExcludedByDefault = Feature{vitest: before(4, 0)}
	// EnvironmentMatchGlobs reads environmentMatchGlobs.
	EnvironmentMatchGlobs = Feature{vitest: before(4, 0)}
	// TopLevelDepsLists reads deps.inline and deps.external.
	TopLevelDepsLists = Feature{vitest: before(4, 0)}
	// BaseURLFromConfig takes import.meta.env.BASE_URL from Vite's base.
	BaseURLFromConfig = Feature{vitest: before(4, 0)}
	// ClearMocksByDefault makes true the default of clearMocks.
	ClearMocksByDefault = Feature{vitest: since(5, 0)}
	// RepeatsSetting reads repeats from the configuration.
	RepeatsSetting = Feature{vitest: since(5, 0)}
	// ReportFilesByDefault writes a configured report that has no outputFile under .vitest, and not to stdout.
	ReportFilesByDefault = Feature{vitest: since(5, 0)}
	// FalseDisablesCI treats CI=false as not running under CI.
	FalseDisablesCI = Feature{jest: since(27, 0), vitest: before(4, 1)}
)

// Discovery, resolution and compilation.
var (
	// PackageExports follows the exports and imports of package.json.
	PackageExports = Feature{jest: since(28, 0), vitest: always}
	// RelativePathFilters matches a filename filter against the path from rootDir too, where "./" anchors it.
	RelativePathFilters = Feature{jest: since(30, 0)}
	// NegatedExcludeGlobsExclude reads "!glob" in exclude as "glob". Without it such an entry has no effect.
	NegatedExcludeGlobsExclude = Feature{vitest: before(3, 0)}
	// OxcByDefault installs a Vite that compiles with Oxc. It applies only if Vite is not installed.
	OxcByDefault = Feature{vitest: since(4, 1)}
	// MockOfMissingFile lets vi.mock supply a relative path at which there is no file.
	MockOfMissingFile = Feature{vitest: before(5, 0)}
)

// Declaring and running tests.
var (
	// ParallelHooksByDefault makes "parallel" the default of sequence.hooks.
	ParallelHooksByDefault = Feature{vitest: before(2, 0)}
	// UncaughtErrorsFollowAsyncContext attributes an uncaught error to the test or hook that scheduled its callback, not to the running test.
	UncaughtErrorsFollowAsyncContext = Feature{jest: since(30, 5)}
	// RejectionsMayBeHandledLate reports an unhandled rejection when its test, hook or suite ends, unless it has a handler by then.
	RejectionsMayBeHandledLate = Feature{jest: since(30, 0)}
	// ProcessListenersHandleErrors ignores an uncaught exception or unhandled rejection if process has a listener for that event.
	ProcessListenersHandleErrors = Feature{vitest: since(2, 0)}
	// RetryTimingOptions are waitBeforeRetry and retryImmediately of jest.retryTimes.
	RetryTimingOptions = Feature{jest: since(30, 0)}
	// SetupFileFunctions calls and awaits a function that a CommonJS module in setupFiles exports.
	SetupFileFunctions = Feature{jest: since(28, 0)}
	// SetupFileAfterEnvFunctions does the same for setupFilesAfterEnv.
	SetupFileAfterEnvFunctions = Feature{jest: since(30, 0)}
	// IgnoresReturnValues ignores the return value of a describe callback, and that of a function that takes done.
	IgnoresReturnValues = Feature{jest: before(27, 0)}
	// ConcurrentTablesAreSequential makes test.concurrent.each the same as test.each.
	ConcurrentTablesAreSequential = Feature{jest: since(27, 0).until(28, 0)}
	// OptionsAsThirdArgument accepts test(name, fn, options).
	OptionsAsThirdArgument = Feature{vitest: before(4, 0)}
	// SuiteHooksReceiveSuiteFirst passes the suite, not a context, as the first argument of beforeAll and afterAll.
	SuiteHooksReceiveSuiteFirst = Feature{vitest: before(5, 0)}
	// TopLevelTasksHaveSuite defines task.suite for a task outside any describe block.
	TopLevelTasksHaveSuite = Feature{vitest: before(2, 0)}
	// TestTags are the tags option of tests and suites, and the @module-tag comment.
	TestTags = Feature{vitest: since(4, 1)}
	// EscapedPercentTakesValue makes %% in a title consume an argument and show it.
	EscapedPercentTakesValue = Feature{vitest: since(5, 0)}
	// TitlesIgnoreToString inspects an object for %s in a title, even if it has a toString of its own.
	TitlesIgnoreToString = Feature{vitest: before(3, 0)}
	// TitleVariablesUnquoted shows a string for $name in a title without quotes.
	TitleVariablesUnquoted = Feature{vitest: since(5, 0)}
	// NamePatternMatchesFullName joins the titles with " > " instead of a space to match testNamePattern.
	NamePatternMatchesFullName = Feature{vitest: since(5, 0)}
)

// Workers.
var (
	// ThreadsPoolByDefault makes "threads" the default of pool, which is otherwise "forks".
	ThreadsPoolByDefault = Feature{vitest: before(2, 0)}
	// PoolOptions reads poolOptions, VITEST_MAX_FORKS and VITEST_MAX_THREADS, and not VITEST_MAX_WORKERS.
	PoolOptions = Feature{vitest: before(4, 0)}
	// ProjectWorkerLimit lets a project's maxWorkers and fileParallelism override those of the root configuration.
	ProjectWorkerLimit = Feature{vitest: since(4, 0)}
	// MaxWorkersFlagInProjects applies --maxWorkers to each project's configuration, and not only to the root's.
	MaxWorkersFlagInProjects = Feature{vitest: since(5, 0)}
	// ZeroBasedWorkerID counts VITEST_WORKER_ID from 0, not 1.
	ZeroBasedWorkerID = Feature{vitest: since(4, 0).until(5, 0)}
	// GroupOrder reads sequence.groupOrder.
	GroupOrder = Feature{vitest: since(3, 2)}
)

// Test environments.
var (
	// EnvironmentsTakeProjectConfig passes { globalConfig, projectConfig } to an environment's class, which its package exports by name.
	EnvironmentsTakeProjectConfig = Feature{jest: since(28, 0)}
	// JSDOMKeepsNodeClasses keeps Node's AbortSignal and URL under jsdom, and lets Node's classes and the window's accept each other.
	JSDOMKeepsNodeClasses = Feature{vitest: since(4, 0)}
	// JSDOMCancelsErrorEvents calls preventDefault on an error event that it reports as an uncaught exception.
	JSDOMCancelsErrorEvents = Feature{vitest: since(4, 0)}
	// GlobalsWriteThroughToWindow makes populateGlobal forward assignments to the window, and return the descriptors that it replaced.
	GlobalsWriteThroughToWindow = Feature{jest: always, vitest: since(5, 0)}
)

// Fake timers and timeouts.
var (
	// TimersImplementationArgument takes "legacy" or "modern" as the argument of useFakeTimers.
	TimersImplementationArgument = Feature{jest: before(28, 0)}
	// UseFakeTimersKeepsClock makes useFakeTimers do nothing while timers are already fake.
	UseFakeTimersKeepsClock = Feature{jest: before(28, 0), vitest: before(4, 0)}
	// FakesOnlyTimersAndDate omits performance, process.hrtime and the other clocks from the default of toFake.
	FakesOnlyTimersAndDate = Feature{vitest: before(3, 0)}
	// LateCompletionTimesOut fails a test or hook that succeeds after its timeout, even if the timeout's timer could not fire.
	LateCompletionTimesOut = Feature{vitest: since(3, 0)}
)

// Mock functions.
var (
	// MockResultsHoldSettledValues replaces a promise in mock.results with what it settles to.
	MockResultsHoldSettledValues = Feature{vitest: before(2, 0)}
	// SynchronousCallsSettle records a call that returns no promise in mock.settledResults.
	SynchronousCallsSettle = Feature{vitest: since(4, 0)}
	// MockResetDropsInitialImplementation makes a mock return undefined after mockReset; mockRestore reinstates the argument of vi.fn.
	MockResetDropsInitialImplementation = Feature{vitest: before(3, 0)}
	// MockImplementationIncludesOnce makes getMockImplementation return the next queued implementation.
	MockImplementationIncludesOnce = Feature{vitest: since(3, 0)}
	// MocksNamedAfterImplementation gives a mock the name of its implementation, and keeps its mockName after mockReset.
	MocksNamedAfterImplementation = Feature{vitest: before(4, 0)}
	// RestoreAllResetsMocks makes restoreAllMocks call mockRestore on every mock, not only undo spies.
	RestoreAllResetsMocks = Feature{vitest: before(4, 0)}
	// MockRestoreReturnsMock makes mockRestore chainable.
	MockRestoreReturnsMock = Feature{vitest: before(4, 0)}
	// InstanceMocksCallPrototypeMock makes a method of an automocked instance call the prototype's mock instead of sharing its history.
	InstanceMocksCallPrototypeMock = Feature{vitest: before(4, 0)}
	// ConstructibleMocks are the mocks that Vitest 4 rewrote, which construct their implementation when called with new.
	ConstructibleMocks = Feature{vitest: since(4, 0)}
	// MockRequiresFunction makes vi.fn throw for an implementation that is not a function.
	MockRequiresFunction = Feature{vitest: before(4, 0)}
	// SpyOnUndefinedProperty lets vi.spyOn replace a property whose value is undefined.
	SpyOnUndefinedProperty = Feature{vitest: before(4, 0)}
	// ConditionalMocks is whenCalledWith in Jest, and vi.when.
	ConditionalMocks = Feature{jest: since(30, 0), vitest: since(5, 0)}
	// MockThrow is mockThrow and mockThrowOnce.
	MockThrow = Feature{vitest: since(4, 1)}
)

// Matchers and equality.
var (
	// ArrayOfMatcher is expect.arrayOf.
	ArrayOfMatcher = Feature{jest: since(30, 0)}
	// SinonChaiMatchers are called, calledWith, returned and the like.
	SinonChaiMatchers = Feature{vitest: since(4, 1)}
	// NullableMatcher is toBeNullable.
	NullableMatcher = Feature{vitest: since(4, 0)}
	// Vitest3Matchers are toBeOneOf, expect.toSatisfy, toHaveBeenCalledExactlyOnceWith and the matchers of call order.
	Vitest3Matchers = Feature{vitest: since(3, 0)}
	// ResolvedMatchers are toHaveResolved and its variants.
	ResolvedMatchers = Feature{vitest: since(2, 0)}
	// SchemaMatcher is expect.schemaMatching.
	SchemaMatcher = Feature{vitest: since(4, 0)}
	// ObjectContainingRequiresObject makes expect.objectContaining match no primitive, function or array.
	ObjectContainingRequiresObject = Feature{jest: since(30, 0)}
	// AsymmetricMatchersReceiveTesters passes the testers of the enclosing comparison to asymmetricMatch.
	AsymmetricMatchersReceiveTesters = Feature{vitest: since(4, 0)}
	// AsymmetricMatchersOmitSubsetTester omits subsetEquality from those testers.
	AsymmetricMatchersOmitSubsetTester = Feature{vitest: since(5, 0)}
	// JestMatcherAliases are toBeCalled, toThrowError and the like.
	JestMatcherAliases = Feature{jest: before(30, 0)}
	// ResolvesCallsFunctions lets .resolves take a function that returns a promise.
	ResolvesCallsFunctions = Feature{jest: since(30, 0)}
	// ContainRequiresIterable makes toContain and toContainEqual reject an array-like object.
	ContainRequiresIterable = Feature{jest: since(30, 0)}
	// MissingPropertyEqualsUndefined lets toHaveProperty(path, undefined) pass when the last key of path is missing.
	MissingPropertyEqualsUndefined = Feature{jest: before(28, 0)}
	// ItemsCompareAsIterables applies iterableEquality in toContainEqual, toHaveProperty and the matchers of returned values.
	ItemsCompareAsIterables = Feature{vitest: since(5, 0)}
	// ThrowComparesClass makes toThrow(error) compare the classes of the errors.
	ThrowComparesClass = Feature{jest: since(30, 0)}
	// ThrowComparesCause makes toThrow(error) compare causes that are errors.
	ThrowComparesCause = Feature{jest: since(29, 0)}
	// ThrowComparesAnyCause extends ThrowComparesCause to any value, and to the own properties of errors that have a cause.
	ThrowComparesAnyCause = Feature{jest: since(30, 0)}
	// ThrowMatchesEmptyMessage makes toThrow("") match only an empty message.
	ThrowMatchesEmptyMessage = Feature{vitest: since(2, 0).until(5, 0)}
	// ThrowComparesAnyValue lets toThrow take a value of any type, which it compares with the thrown value.
	ThrowComparesAnyValue = Feature{vitest: since(4, 1)}
	// ThrowIgnoresFalsyValues treats a function that throws a falsy value as one that does not throw.
	ThrowIgnoresFalsyValues = Feature{vitest: before(2, 0)}
	// UnawaitedAssertionsFail fails a test that does not await an asynchronous assertion.
	UnawaitedAssertionsFail = Feature{vitest: since(5, 0)}
	// SubsetExcludesCollections makes toMatchObject compare a Map or a Set by equality, not as a list of properties.
	SubsetExcludesCollections = Feature{jest: since(30, 0), vitest: since(5, 0)}
	// ViewsCompareAsBuffers moves typed arrays and DataViews from iterableEquality to arrayBufferEquality.
	ViewsCompareAsBuffers = Feature{jest: since(30, 0)}
	// IterablesCompareSymbolKeys compares the symbol-keyed properties of iterables.
	IterablesCompareSymbolKeys = Feature{jest: since(30, 0)}
	// EqualityCountsDefinedKeys makes toEqual compare array lengths and the sets of keys with defined values.
	// Otherwise a missing property is compared as undefined.
	EqualityCountsDefinedKeys = Feature{jest: before(28, 0), vitest: always}
	// IterablesForwardTesters compares the elements of iterables with all the testers of the enclosing comparison.
	IterablesForwardTesters = Feature{jest: since(29, 0), vitest: always}
	// URLsCompareByHref compares two URLs by their href.
	URLsCompareByHref = Feature{jest: since(30, 0), vitest: always}
	// ErrorsCompareProperties compares the name, cause and own properties of errors as well as the message.
	ErrorsCompareProperties = Feature{vitest: since(3, 0)}
	// ErrorsComparePrototypes also requires equal errors to have the same prototype.
	ErrorsComparePrototypes = Feature{vitest: since(3, 0).until(4, 1)}
)

// Printing values.
var (
	// TransitionalReactElements prints the elements of React 19.
	TransitionalReactElements = Feature{jest: since(30, 0), vitest: always}
	// PrintsBufferBytes prints the bytes of an ArrayBuffer or a DataView.
	PrintsBufferBytes = Feature{jest: since(30, 0), vitest: always}
	// PrintsPromisesWithoutProperties prints every promise as "Promise {}".
	PrintsPromisesWithoutProperties = Feature{jest: since(30, 0)}
	// PrintsShadowRoots prints the shadow root of a DOM element.
	PrintsShadowRoots = Feature{vitest: since(4, 0)}
	// TitlesUseChaiInspect formats the values in test titles with Chai's inspect instead of pretty-format.
	TitlesUseChaiInspect = Feature{vitest: before(5, 0)}
	// MinifiedClassNames keeps class names when the option min is set.
	MinifiedClassNames = Feature{vitest: since(5, 0)}
	// PrintsOmittedCount follows the ellipsis at maxWidth with the number of omitted items.
	PrintsOmittedCount = Feature{vitest: since(5, 0)}
	// MaxWidthLimitsProperties applies maxWidth to the properties of an object.
	MaxWidthLimitsProperties = Feature{vitest: since(5, 0)}
	// IndentsAsymmetricMatchers indents the lines that toAsymmetricMatcher returns.
	IndentsAsymmetricMatchers = Feature{vitest: since(5, 0)}
)

// Snapshots.
var (
	// ObsoleteSnapshotsFailInCI fails a file that has obsolete snapshots when none may be written.
	ObsoleteSnapshotsFailInCI = Feature{vitest: since(4, 0)}
	// SnapshotsRejectedInFailingTests makes a snapshot matcher inside test.fails throw a TestSyntaxError.
	SnapshotsRejectedInFailingTests = Feature{vitest: since(5, 0)}
	// SnapshotsEscapeAndPrintPrototypes turns on escapeString and printBasicPrototype in the default snapshotFormat.
	SnapshotsEscapeAndPrintPrototypes = Feature{jest: before(29, 0)}
	// SnapshotKeysEscapeLineEnds writes a line end in a test's name as \r or \n in its snapshot keys.
	SnapshotKeysEscapeLineEnds = Feature{jest: since(30, 0)}
	// SnapshotHeaderShortLink links to the guide through goo.gl in the first line of a snapshot file.
	SnapshotHeaderShortLink = Feature{jest: before(30, 0)}
	// SnapshotHeaderLinkChecked makes a snapshot file outdated if its header has a different link than the runner writes.
	SnapshotHeaderLinkChecked = Feature{jest: since(30, 1)}
	// ErrorSnapshotsIncludeCauses appends the messages of an error's causes in toThrowErrorMatchingSnapshot.
	ErrorSnapshotsIncludeCauses = Feature{jest: since(30, 0)}
)

// Coverage.
var (
	// CoverageAllFiles has the setting coverage.all, which counts files that no test loads.
	CoverageAllFiles = Feature{vitest: since(1, 0).until(4, 0)}
	// CoverageExcludesDefaultTests excludes the files that the defaults of test.include and test.exclude match.
	CoverageExcludesDefaultTests = Feature{vitest: before(2, 0)}
	// CoverageExcludesTests excludes the files that test.include matches, regardless of coverage.exclude.
	CoverageExcludesTests = Feature{vitest: since(3, 0)}
	// CoverageGlobsMatchSubstrings lets coverage.include and coverage.exclude match any part of an absolute path.
	CoverageGlobsMatchSubstrings = Feature{vitest: since(4, 0).until(5, 0)}
	// CoverageGlobsFromRunRoot matches collectCoverageFrom against paths from the root of the run, not of each project.
	CoverageGlobsFromRunRoot = Feature{jest: since(30, 4), vitest: always}
	// CoverageOnlyOfSelectedProjects limits coverage to the roots of the projects that --project names.
	CoverageOnlyOfSelectedProjects = Feature{vitest: since(4, 0)}
	// CoverageOnlyOfChangedFiles counts only changed files, loaded or not, in a run that selects tests by changed files.
	CoverageOnlyOfChangedFiles = Feature{jest: always, vitest: since(4, 1)}
	// CoverageIgnoresEmptyLines makes true the default of coverage.ignoreEmptyLines.
	CoverageIgnoresEmptyLines = Feature{vitest: since(2, 0)}
	// CoverageOmitsUntestedTypes makes the v8 provider omit a file that no test loads and that compiles to nothing.
	CoverageOmitsUntestedTypes = Feature{vitest: before(2, 0)}
	// SourceMappedReexports means that Vite maps the code for an export of another module to that statement.
	SourceMappedReexports = Feature{vitest: since(3, 0)}
	// ParameterPropertiesAreFields means that Vite's esbuild declares a class field for each parameter property.
	ParameterPropertiesAreFields = Feature{vitest: since(3, 0)}
	// V8CoverageByNodes makes the v8 provider report statements and branches, not lines and V8's blocks.
	V8CoverageByNodes = Feature{vitest: since(4, 0)}
	// V8CoverageByNodesOption has the setting coverage.experimentalAstAwareRemapping, which enables V8CoverageByNodes.
	V8CoverageByNodesOption = Feature{vitest: since(3, 2)}
	// CoverageSkipsImportedMembers makes the v8 provider skip a declaration whose value is a member of an imported name.
	CoverageSkipsImportedMembers = Feature{vitest: since(5, 0)}
	// SourceMappedImplicitElse keeps the missing else of an if as a branch when Istanbul's counters go through a source map.
	SourceMappedImplicitElse = Feature{jest: since(30, 0), vitest: always}
	// IgnoredLinesAreOmitted makes the v8 provider omit an ignored line instead of counting it as covered.
	IgnoredLinesAreOmitted = Feature{vitest: since(1, 5)}
	// OnlyC8IgnoreComments makes the v8 provider disregard "v8 ignore" and "node:coverage" comments.
	OnlyC8IgnoreComments = Feature{jest: before(28, 0)}
	// IstanbulIgnoresLineRanges reads "istanbul ignore start" and "stop" under the istanbul provider.
	IstanbulIgnoresLineRanges = Feature{vitest: since(4, 1)}
	// NegativeThresholds treats a negative limit as the maximum number of uncovered items.
	NegativeThresholds = Feature{jest: always, vitest: since(3, 0)}
	// GlobalThresholdOfRemainingFiles applies the global threshold only to the files that no other threshold selects.
	GlobalThresholdOfRemainingFiles = Feature{jest: always, vitest: before(2, 0)}
	// GlobalThresholdFallsBackToAllFiles applies it to all files if none remains.
	GlobalThresholdFallsBackToAllFiles = Feature{jest: since(30, 4)}
	// PerFileForEachThreshold reads perFile, which may contain limits, from each threshold. Otherwise the global perFile applies to all.
	PerFileForEachThreshold = Feature{vitest: since(5, 0)}
)
