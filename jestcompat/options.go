package jestcompat

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"time"

	"github.com/cloche/cloche/internal/engine"
	"github.com/cloche/cloche/jestcompat/internal/scheduler"
	"github.com/cloche/cloche/mocking"
	"github.com/cloche/cloche/sandbox"
)

// Isolation is the unit that gets a realm of its own.
type Isolation string

// The isolation modes.
const (
	// IsolateFile gives each test file a realm, as Jest and Vitest do.
	IsolateFile Isolation = "file"
	// IsolateTest gives each test a realm, in which the file and its hooks run again.
	IsolateTest Isolation = "test"
)

// Shard is one of Count parts of a suite. Index is between 1 and Count. The zero value is the whole suite.
type Shard struct{ Index, Count int }

// includesFile reports whether the shard runs the file at fileIndex. Files are assigned round-robin
// in order of project and path, which is the same on every machine.
func (s Shard) includesFile(fileIndex int) bool {
	return s.Count == 0 || fileIndex%s.Count == s.Index-1
}

// Options select the tests to run and configure the run. The zero value runs the tests of the
// working directory's project, in this process, and prints nothing. A field that has its zero
// value does not override the same setting in the project's configuration.
type Options struct {
	// Dir is the working directory. It defaults to that of the process.
	Dir string
	// Paths are test files, directories and patterns. A directory with its own
	// package.json or configuration is a project's root.
	Paths []string
	// Config is a configuration file to use instead of the one that would be found.
	Config string
	// Root is the project's directory, if that is not the one that contains Dir. Dir remains the tests' working directory.
	Root string
	// Settings override those of the configuration. The keys are Jest's or Vitest's, and the values must be JSON-serializable.
	// Vitest's exclude, a []string, is added to the configuration's.
	Settings map[string]any
	// Mode is Vite's mode. It defaults to "test".
	Mode string
	// Projects runs only the projects with these names, and IgnoreProjects excludes projects by name.
	// In Vitest's dialect a name may contain "*", and a name that starts with "!" is excluded.
	Projects, IgnoreProjects []string
	// NamePattern is a JavaScript regular expression that the full name of a test must match.
	NamePattern string
	// Select narrows the test files by path or by their dependencies.
	Select Selection
	// Shard runs only one part of the selected files.
	Shard Shard
	// PassWithNoTests makes a run without test files succeed, instead of returning [ErrNoTests].
	PassWithNoTests bool

	// Isolate defaults to [IsolateFile].
	Isolate Isolation
	// CheckIsolation runs both isolation modes, and fails each test whose status differs. It writes no snapshots.
	CheckIsolation bool
	// Environment replaces the project's test environment, such as "node" or "jsdom".
	Environment string
	// Globals makes Vitest's API global, and AllowOnly lets Vitest accept test.only under CI.
	Globals, AllowOnly bool
	// TestTimeout is the default timeout of a test, rounded up to milliseconds.
	TestTimeout time.Duration
	// Retry is the number of times that Vitest retries a failed test.
	Retry int
	// Bail stops the run after this number of failed tests.
	Bail int
	// MaxWorkers limits the files that run at once: a number, or a percentage of the cores such as "50%".
	MaxWorkers string
	// NoCache disables node_modules/.cache/cloche, which stores the durations of the last run so that slow files start first.
	NoCache bool
	// Randomize shuffles the tests of each file.
	Randomize bool
	// Seed determines the random order. If it is nil, each run has a new seed.
	Seed *int64
	// UpdateSnapshots replaces the snapshots that differ. CI writes none and fails if one is missing,
	// which is also the default where the project's runner would detect continuous integration.
	UpdateSnapshots, CI bool
	// Expand shows every unchanged line of a diff.
	Expand bool
	// DetectOpenHandles reports where the handles that a file leaves open were created.
	DetectOpenHandles bool
	Coverage          Coverage

	// Mocks replace modules in every realm. The keys are specifiers, relative to the
	// project's root. Files run in parallel, so the values must be safe for concurrent use.
	Mocks map[string]mocking.Exports
	// Extend is called with each test realm before any module is loaded, on that realm's goroutine.
	Extend func(*sandbox.Realm) error
	// Worker is the command line of a program that calls [ServeWorker]. With it, tests run in a
	// second process, so that none can crash this one. It cannot be combined with Mocks or Extend.
	Worker []string
	// MaxMemory limits the worker's live heap, in bytes. Zero means no limit.
	MaxMemory int64

	Console Console

	// supervisor, if set, belongs to a [Watcher] and may have started its worker already.
	supervisor *scheduler.Supervisor
	// arguments are those of the cloche test command, whose flags each runner parses by its own rules.
	arguments []string
	// keyOverrides holds the flags that both dialects share and that replace a configuration key. A nil value is unset.
	keyOverrides map[string]any
	// adjustBatch, if set, changes the batch before it runs.
	adjustBatch func(*scheduler.Batch)
}

// Coverage configures code coverage. A field that has its zero value does not override the project's setting.
type Coverage struct {
	Enabled *bool
	// Include lists globs of the files to instrument, relative to the project's root.
	Include []string
	// Reporters are the names of Istanbul's reporters, which write their files to Dir.
	Reporters []string
	Dir       string
}

// Console configures the report that is printed while the tests run.
type Console struct {
	// Output may be nil, which prints nothing.
	Output io.Writer
	// Color enables ANSI colors.
	Color bool
	// Columns is the width of Output, if that is a terminal. Unless it is zero, live progress is shown.
	Columns int
	// Verbose lists every test, and Silent omits what tests print.
	Verbose, Silent bool
}

// normalize validates the options, makes Dir a real absolute path, and gives Console.Output a default.
func (o *Options) normalize() (err error) {
	if err := engine.CheckGojaVersion(); err != nil {
		return err
	}
	o.Console.Output = cmp.Or(o.Console.Output, io.Discard)
	switch {
	case (o.Extend != nil || o.Mocks != nil) && o.Worker != nil:
		return errors.New("jestcompat: Mocks and Extend cannot be combined with Worker, whose realms are in another process")
	case o.Isolate != "" && o.Isolate != IsolateFile && o.Isolate != IsolateTest:
		return fmt.Errorf("the isolation mode must be %q or %q, not %q", IsolateFile, IsolateTest, o.Isolate)
	case o.Shard != Shard{} && (o.Shard.Index < 1 || o.Shard.Index > o.Shard.Count):
		return fmt.Errorf("jestcompat: Shard.Index is %d: it must be between 1 and Shard.Count, which is %d", o.Shard.Index, o.Shard.Count)
	}
	o.Dir, err = filepath.Abs(o.Dir)
	if err == nil {
		o.Dir, err = filepath.EvalSymlinks(o.Dir)
	}
	return err
}

// extendRealm applies Mocks and then Extend to realm.
func (o *Options) extendRealm(realm *sandbox.Realm) error {
	for specifier, exports := range o.Mocks {
		if err := mocking.For(realm).Mock(specifier, exports); err != nil {
			return fmt.Errorf("mocking %s from Go: %w", specifier, err)
		}
	}
	if o.Extend == nil {
		return nil
	}
	return o.Extend(realm)
}
