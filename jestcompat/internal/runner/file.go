package runner

import (
	"context"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"github.com/cloche/cloche/internal/builtins/process"
	"github.com/cloche/cloche/jestcompat/internal/config"
	"github.com/cloche/cloche/jestcompat/internal/coverage"
	"github.com/cloche/cloche/jestcompat/internal/result"
	"github.com/cloche/cloche/jestcompat/internal/snapshot"
)

// File is one run of a test file. It holds the state that outlives the file's realms.
type File struct {
	inputs   fileInputs
	recorder recorder
	progress fileProgress
	// collected is set once a session has registered the file's tests.
	collected bool
	// halted is set once no further session could make progress.
	halted bool

	// watchdog is that of the latest session.
	watchdog atomic.Pointer[watchdog]
	stuck    atomic.Bool
}

// fileInputs is what every realm of a file is created from. No field is assigned once the first session has started.
type fileInputs struct {
	project *Project
	path    string
	// isolationCheck is nil in a normal run.
	isolationCheck *IsolationCheckOptions
	worker         *process.Worker
	// env holds the environment variables.
	env         map[string]string
	environment environmentSettings
	output      *outputBuffer
	snapshots   *snapshot.File
	// coverage is nil unless coverage is enabled.
	coverage *coverage.Recorder
}

// getIsolation returns the isolation mode that the file runs in.
func (in *fileInputs) getIsolation() config.Isolation {
	if in.isolationCheck != nil {
		return in.isolationCheck.Isolate
	}
	return in.project.config.Run.Isolate
}

// NewFile prepares to run job. Unless listener is nil, it receives each of the file's events, on one
// goroutine at a time. It must not keep an event's slices after it returns.
func (p *Project) NewFile(job Job, id WorkerID, listener func(result.Event)) *File {
	worker, env := p.newWorker(id)
	for name, value := range p.env {
		if _, isSet := env[name]; !isSet {
			env[name] = value
		}
	}
	return &File{
		inputs:   fileInputs{project: p, path: job.Path, isolationCheck: job.IsolationCheck, worker: worker, env: env, output: &outputBuffer{}},
		recorder: recorder{file: result.File{Path: job.Path, Project: p.config.Name}, listener: listener},
		progress: fileProgress{fatalFailures: slices.Clone(job.FatalFailures), enteredSuites: map[int]bool{}},
	}
}

// Run runs the file and returns its result. If ctx ends first, the remaining tests are skipped.
func (f *File) Run(ctx context.Context) *result.File {
	defer f.inputs.worker.Close()
	start := time.Now()
	f.readInputs()
	f.replayFatalFailures()
	for f.canContinue(ctx) && (!f.collected || f.recorder.countTests("") > 0) {
		f.runSession(ctx)
	}
	f.skipPendingTests()
	summary := f.saveSnapshots(f.canContinue(ctx))
	f.inputs.project.modules.Cache().EvictFile(f.inputs.path)

	// This is a copy, since a pointer into f would keep the last realm alive for as long as the report.
	file := new(f.recorder.file)
	file.Logs = f.inputs.output.takeLogs()
	file.Snapshots = summary
	if f.inputs.coverage != nil {
		file.Coverage = f.inputs.coverage.Files()
	}
	file.Start = start
	file.Duration = time.Since(start)
	return file
}

// Activity returns what the file is running, and whether its event loop is waiting. Any goroutine may call it.
func (f *File) Activity() (activity result.Activity, isWaiting bool) {
	activity.Path = f.inputs.path
	if watchdog := f.watchdog.Load(); watchdog != nil {
		activity.Name, activity.Elapsed, isWaiting = watchdog.getActivity()
	}
	return activity, isWaiting
}

// IsStuck reports whether a realm of the file ignored an interrupt, and so may occupy a core until the process ends.
func (f *File) IsStuck() bool { return f.stuck.Load() }

func (f *File) canContinue(ctx context.Context) bool {
	return !f.halted && !f.progress.bailed && ctx.Err() == nil
}

// readInputs completes f.inputs from the file's docblock and its snapshot file. An error in either halts the file.
func (f *File) readInputs() {
	in, project := &f.inputs, f.inputs.project
	var err error
	in.environment, err = readEnvironmentSettings(project.config, in.path)
	if err != nil {
		f.haltWithFailures(result.Failure{Message: err.Error()})
	}
	if instrumenter := project.modules.Instrumenter; instrumenter != nil {
		in.coverage = instrumenter.NewRecorder()
	}
	in.snapshots = snapshot.Open(snapshot.Options{Dialect: project.config.Dialect, TestPath: in.path, Update: project.options.Update})
	if err := in.snapshots.CheckHeader(); err != nil {
		f.haltWithFailures(result.Failure{Message: err.Error()})
	}
}

// haltWithFailures fails the file in the loading phase, and prevents further sessions.
func (f *File) haltWithFailures(failures ...result.Failure) {
	f.recorder.failFile(loadingPosition, failures...)
	f.halted = true
}

// runSession runs one session on a new goroutine, which it abandons if that ignores an interrupt.
func (f *File) runSession(ctx context.Context) {
	project := f.inputs.project
	watchdog := newWatchdog(ctx, &project.config.Run)
	f.watchdog.Store(watchdog)
	session := newSession(&f.inputs, &f.recorder, &f.progress, watchdog)
	done := make(chan struct{})
	go func() {
		defer close(done)
		growStack(0)
		f.runTests(session)
	}()
	var failure *realmFailure
	if stuck := watchdog.superviseSession(done); stuck != nil {
		f.stuck.Store(true)
		failure = stuck.toRealmFailure(project.rules.describeStuckStep(stuck.step))
	} else {
		failure = session.getRealmFailure()
	}
	if failure != nil && ctx.Err() == nil {
		f.recoverFromRealmFailure(failure)
	}
}

// growStack grows a new goroutine's stack at once to the size that loading modules needs.
// Reaching that size by repeated doubling would copy deep stacks.
//
//go:noinline
func growStack(index int) byte {
	var frame [48 << 10]byte
	return frame[index]
}

// runTests runs the phases of session in order.
func (f *File) runTests(session *session) {
	if err := session.openRealm(f.collected); err != nil {
		f.haltWithFailures(result.Failure{Message: err.Error()})
		return
	}
	defer session.closeRealm()
	tests, failures, ok := session.collectTests()
	switch {
	case ok && f.collected:
		f.checkSameTests(tests)
	case ok:
		f.registerTests(tests)
	case session.hasEnded():
		return
	default:
		f.haltWithFailures(failures...)
	}
	if !f.halted {
		session.executeTests()
		session.tearDown()
	}
}

// recoverFromRealmFailure prepares the next session to continue after the position at which failure ended a realm.
func (f *File) recoverFromRealmFailure(failure *realmFailure) {
	switch {
	case failure.ambiguous && !f.progress.serial:
		f.progress.serial = true
	case f.progress.findFatalFailure(failure.Position) != nil:
		f.halted = true
	default:
		f.progress.fatalFailures = append(f.progress.fatalFailures, failure.FatalFailure)
		f.emitFatalFailure(failure.FatalFailure)
	}
}

func (f *File) emitFatalFailure(fatal FatalFailure) {
	f.recorder.emitEvent(result.Event{Kind: result.FatalFailure, Position: fatal.Position, Failures: []result.Failure{fatal.Failure}})
	if fatal.Position.Phase == result.Loading {
		f.halted = true
	}
}

// replayFatalFailures emits the fatal failures of earlier runs. Those of tests take effect only once the tests are registered.
func (f *File) replayFatalFailures() {
	for _, fatal := range f.progress.fatalFailures {
		f.emitFatalFailure(fatal)
	}
}

// registerTests emits the tests that the first session has collected.
func (f *File) registerTests(tests []*node) {
	f.collected = true
	check := f.inputs.isolationCheck
	results := make([]result.Test, len(tests))
	for index, test := range tests {
		status := test.presetStatus
		if status == "" && check != nil && check.TestIndexes != nil && !slices.Contains(check.TestIndexes, index) {
			status = result.Skipped
		}
		if test.options.failing {
			// Such a test passes by throwing, possibly before its snapshot assertions.
			f.inputs.snapshots.KeepSnapshots(test.getFullName(f.inputs.project.rules.titleSeparator))
		}
		results[index] = result.Test{Ancestors: test.parent.titles, Title: test.title, Status: status}
	}
	f.recorder.emitEvent(result.Event{Kind: result.TestsCollected, Tests: results})
	f.replayFatalFailures()
}

// checkSameTests halts the file unless a later session has collected the tests that the first one did.
func (f *File) checkSameTests(tests []*node) {
	registered := f.recorder.file.Tests
	if len(tests) != len(registered) {
		f.haltWithFailures(result.Failure{Message: fmt.Sprintf(
			"The file declared %d tests in one realm and %d in the next. It must declare the same tests every time it loads.",
			len(registered), len(tests))})
		return
	}
	if name := findMovedTest(registered, tests, f.inputs.project.rules.titleSeparator); name != "" {
		f.haltWithFailures(result.Failure{Message: fmt.Sprintf(
			"The test %q is not where it was in the file's first realm. The file must declare its tests in the same order every time it loads.", name)})
	}
}

// findMovedTest returns the full name of one of tests that has another index in registered, or "".
// A name that registered lacks is not an error: tests are identified by index, since a title may contain the time or a random number.
func findMovedTest(registered []result.Test, tests []*node, separator string) string {
	var registeredNames map[string]bool
	for index, test := range tests {
		if first := &registered[index]; first.Title == test.title && slices.Equal(first.Ancestors, test.parent.titles) {
			continue
		}
		if registeredNames == nil {
			registeredNames = map[string]bool{}
			for _, other := range registered {
				registeredNames[other.FormatFullName(separator)] = true
			}
		}
		if name := test.getFullName(separator); registeredNames[name] {
			return name
		}
	}
	return ""
}

func (f *File) skipPendingTests() {
	for index, test := range f.recorder.file.Tests {
		if test.Status == "" {
			f.recorder.finishTest(index, result.Skipped)
		}
	}
}

// saveSnapshots writes the file's snapshots. isComplete reports that the file ran to its end.
// If it is false, no snapshot is treated as obsolete.
func (f *File) saveSnapshots(isComplete bool) snapshot.Summary {
	if f.inputs.isolationCheck != nil {
		return snapshot.Summary{}
	}
	project, file := f.inputs.project, &f.recorder.file
	for _, test := range file.Tests {
		if test.Status != result.Passed {
			f.inputs.snapshots.KeepSnapshots(test.FormatFullName(project.rules.titleSeparator))
		}
	}
	isJest := project.config.Dialect.IsJest()
	// With a name pattern, Jest still fails for an obsolete snapshot, but an update removes none.
	onlyReportsObsolete := isJest && project.options.Update != snapshot.UpdateAll
	findsObsolete := isComplete && file.Status() == result.Passed && (project.config.Run.NamePattern == nil || onlyReportsObsolete)
	summary, err := f.inputs.snapshots.Save(findsObsolete)
	if err != nil {
		f.recorder.failFile(result.RunPosition{Name: "saving snapshots"}, result.Failure{Message: err.Error()})
	}
	if summary.Unmatched > 0 && isJest && file.Status() == result.Passed {
		// Jest fails the run even if the assertion's error was caught or ignored.
		message := fmt.Sprintf("Snapshots that do not match, though no test failed: %d.", summary.Unmatched)
		f.recorder.failFile(result.RunPosition{Name: "comparing snapshots"}, result.Failure{Message: message})
	}
	return summary
}
