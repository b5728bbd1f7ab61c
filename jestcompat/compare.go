package jestcompat

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/cloche/cloche/jestcompat/internal/compare"
	"github.com/cloche/cloche/jestcompat/internal/result"
	"github.com/cloche/cloche/jestcompat/internal/scheduler"
	"github.com/cloche/cloche/jestcompat/internal/snapshot"
)

// Compare runs the tests as [Run] does, and again with the project's installed Jest or Vitest,
// which receives runnerArguments as its command line. Those must select the same tests as the options.
// It prints each difference and both durations to options.Console, and returns the number of differences.
// Neither side writes a snapshot or a report. An error means that nothing was compared.
func Compare(ctx context.Context, options Options, runnerArguments []string) (differenceCount int, err error) {
	if err := options.normalize(); err != nil {
		return 0, err
	}
	if options.UpdateSnapshots {
		return 0, compare.ErrUpdateSnapshots
	}
	if options.Shard != (Shard{}) {
		return 0, errors.New("--compare cannot be combined with --shard: each side assigns other files to a shard")
	}
	projects, err := options.loadProjects(ctx, false)
	if err != nil {
		return 0, err
	}
	project := projects[0]
	for _, other := range projects {
		if other.Dir != project.Dir {
			return 0, fmt.Errorf("--compare takes one root, but the arguments name %s and %s", project.Dir, other.Dir)
		}
	}
	installation, err := compare.FindInstallation(project)
	if err != nil {
		return 0, err
	}
	runnerArguments, err = installation.AdaptArguments(runnerArguments, options.Dir)
	if err != nil {
		return 0, err
	}
	// Tests can observe whether Jest uses colors.
	if options.Console.Color && project.Dialect.IsJest() {
		runnerArguments = append(runnerArguments, "--colors")
	}

	fmt.Fprintln(options.Console.Output, "Running cloche")
	cloche, err := runForComparison(ctx, options)
	if err != nil {
		return 0, err
	}
	fmt.Fprintln(options.Console.Output, "Running", installation.Name)
	runner, err := installation.Run(ctx, runnerArguments)
	if err != nil {
		return 0, err
	}
	if len(runner.Files)+len(cloche.Files) == 0 && !runner.Success && !cloche.Success {
		return 0, fmt.Errorf("neither side ran a test file, so nothing was compared\n\n%s: %s\n\ncloche: %s",
			runner.Name, strings.Join(runner.Errors, "\n"), strings.Join(cloche.Errors, "\n"))
	}
	differences := compare.FindDifferences(runner, cloche)
	options.Console.newReporter(options.Dir).PrintComparison(runner, cloche, differences)
	return len(differences), nil
}

// runForComparison runs cloche's side, and prints nothing.
func runForComparison(ctx context.Context, options Options) (*compare.Side, error) {
	options.Console = Console{Output: io.Discard, Color: options.Console.Color}
	options.NoCache = true
	options.adjustBatch = func(batch *scheduler.Batch) {
		batch.Options.Update = snapshot.UpdateNone
		for _, project := range batch.Projects {
			project.Run.Bail = 0
			project.Coverage.Reporters = nil
		}
	}
	run, err := runTests(ctx, options)
	// The runner may find test files where cloche finds none.
	if errors.Is(err, ErrNoTests) {
		return compare.ConvertRun(&result.Run{Failures: []result.Failure{{Message: err.Error()}}}), nil
	}
	if err != nil {
		return nil, err
	}
	return compare.ConvertRun(run), ctx.Err()
}
