package jestcompat

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/cloche/cloche/jestcompat/internal/config"
	"github.com/cloche/cloche/jestcompat/internal/coverage"
	"github.com/cloche/cloche/jestcompat/internal/report"
	"github.com/cloche/cloche/jestcompat/internal/result"
	"github.com/cloche/cloche/jestcompat/internal/runner"
	"github.com/cloche/cloche/jestcompat/internal/scheduler"
)

// interruptedTeardownTimeout limits the global teardown of a run that has been interrupted.
const interruptedTeardownTimeout = 300 * time.Millisecond

// testRun is one run in progress. It consumes the scheduler's events, and passes each to the result and the console.
type testRun struct {
	options *Options
	batch   scheduler.Batch
	// rootProject is the first of the batch. It supplies the settings that apply to the whole run.
	rootProject *config.Project
	console     *report.Console

	result   result.Run
	coverage coverage.Map
	// failureCount is what --bail counts: failed tests, and files with a failure outside their tests.
	failureCount int
}

// runTests implements [Run].
func runTests(ctx context.Context, options Options) (*result.Run, error) {
	start := time.Now()
	if err := options.normalize(); err != nil {
		return nil, err
	}
	runBatch := scheduler.RunFunc(scheduler.RunInProcess)
	if options.Worker != nil {
		supervisor := cmp.Or(options.supervisor, scheduler.NewSupervisor(options.Worker, options.MaxMemory))
		defer supervisor.Close()
		// The worker initializes while the configuration loads.
		if err := supervisor.PrestartWorker(); err != nil {
			return nil, err
		}
		runBatch = supervisor.Run
	}
	if options.CheckIsolation {
		runBatch = scheduler.WithIsolationCheck(runBatch)
	}
	projects, err := options.loadProjects(ctx, true)
	if err != nil {
		return nil, err
	}
	defer config.Close(projects)
	batch, err := options.planBatch(ctx, projects)
	if err != nil {
		return nil, err
	}
	if options.adjustBatch != nil {
		options.adjustBatch(&batch)
	}
	var timings timingCache
	if !options.NoCache {
		timings = readTimingCache(projects[0].Root)
	}
	timings.sortLongestFirst(batch.Tasks)

	run := newTestRun(&options, batch, start)
	if err := run.executeBatch(ctx, runBatch); err != nil {
		return nil, err
	}
	// The duration of a file that ran only some of its tests does not predict the next run.
	if !options.NoCache && run.rootProject.Run.NamePattern == nil {
		timings.saveDurations(run.result.Files)
	}
	run.result.Duration = time.Since(start)
	run.console.PrintSummary(&run.result)
	return &run.result, nil
}

func newTestRun(options *Options, batch scheduler.Batch, start time.Time) *testRun {
	rootProject := batch.Projects[0]
	console := options.Console.newReporter(options.Dir)
	console.Verbose = console.Verbose || rootProject.Run.Verbose
	console.Silent = console.Silent || rootProject.Run.Silent
	console.FileCount = len(batch.Tasks)
	run := &testRun{
		options: options, batch: batch, rootProject: rootProject, console: console,
		result: result.Run{Start: start, Reporting: rootProject.Reporting}, coverage: coverage.Map{},
	}
	if slices.ContainsFunc(batch.Projects, func(project *config.Project) bool { return project.Run.Randomize }) {
		run.result.Seed = new(batch.Options.Seed)
	}
	return run
}

// executeBatch runs the global setup, the files and the global teardown, and then the checks that need every file's result.
func (r *testRun) executeBatch(ctx context.Context, runBatch scheduler.RunFunc) (err error) {
	run := &r.result
	setup, isSetUp := runner.StartGlobalSetup(ctx, r.batch.ListProjectsWithTasks(), r.options.Console.Output)
	if isSetUp {
		err = r.runFiles(ctx, runBatch)
	}
	run.Failures, run.ExitCode = stopGlobalSetup(ctx, setup)
	if err != nil {
		return err
	}
	run.Interrupted = ctx.Err() != nil
	if !run.Interrupted {
		run.Running = nil
	}
	run.UnfinishedCount = len(r.batch.Tasks) - len(run.Files)
	slices.SortStableFunc(run.Files, func(a, b *result.File) int {
		return cmp.Or(cmp.Compare(a.Path, b.Path), cmp.Compare(a.Project, b.Project))
	})
	if !isSetUp || run.UnfinishedCount > 0 || run.Interrupted {
		return nil
	}
	r.addFailure("obsolete snapshots", r.checkObsoleteSnapshots())
	if r.rootProject.Coverage.Enabled {
		r.addFailure("coverage", r.reportCoverage(ctx))
	}
	return nil
}

// runFiles runs the batch until it is done, ctx ends or --bail stops it.
func (r *testRun) runFiles(ctx context.Context, runBatch scheduler.RunFunc) error {
	batchContext, cancel := context.WithCancel(ctx)
	defer cancel()
	return runBatch(batchContext, r.batch, func(event result.Event) {
		if event.Kind == result.FileFinished {
			r.processFile(ctx, event.File)
		}
		r.result.ApplyEvent(event)
		r.console.HandleEvent(event)
		if limit := r.rootProject.Run.Bail; limit > 0 && r.failureCount >= limit {
			cancel()
		}
	})
}

// processFile moves the coverage of a finished file to the run, removes the logs that the settings hide, and counts its failures.
func (r *testRun) processFile(ctx context.Context, file *result.File) {
	r.coverage.Add(file.Coverage...)
	file.Coverage = nil
	if hook := r.rootProject.LogHook; hook != nil && len(file.Logs) > 0 {
		hook.Apply(ctx, file)
	}
	if r.rootProject.Run.SilentIfPassed && file.Status() != result.Failed {
		file.Logs = nil
	}
	r.failureCount += file.CountTests(result.Failed) + min(1, len(file.Failures))
}

// addFailure fails the run with err, unless that is nil. during names the check.
func (r *testRun) addFailure(during string, err error) {
	if err != nil {
		r.result.Failures = append(r.result.Failures, result.Failure{During: during, Message: err.Error()})
	}
}

// stopGlobalSetup runs the global teardown, even if ctx has ended.
func stopGlobalSetup(ctx context.Context, setup *runner.GlobalSetup) (failures []result.Failure, exitCode int) {
	if ctx.Err() == nil {
		return setup.Stop(ctx)
	}
	teardownContext, cancel := context.WithTimeout(context.WithoutCancel(ctx), interruptedTeardownTimeout)
	defer cancel()
	return setup.Stop(teardownContext)
}
