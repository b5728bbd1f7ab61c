package jestcompat

import (
	"context"
	"errors"
	"io"
	"slices"

	"github.com/cloche/cloche/internal/engine"
	"github.com/cloche/cloche/jestcompat/internal/scheduler"
)

// ErrNoTests is wrapped by the error of a run that finds no test file.
var ErrNoTests = errors.New("no test files found")

// Run runs the tests that options select. A failing test is not an error: Run returns one only if it cannot run
// the tests, as with an invalid configuration. If ctx ends, the report is Interrupted and lists what was running.
func Run(ctx context.Context, options Options) (*Report, error) {
	run, err := runTests(ctx, options)
	if err != nil {
		return nil, err
	}
	return exportRun(run), nil
}

// List returns the absolute paths of the test files that [Run] would run, sorted.
func List(ctx context.Context, options Options) ([]string, error) {
	if err := options.normalize(); err != nil {
		return nil, err
	}
	projects, err := options.loadProjects(ctx, false)
	if err != nil {
		return nil, err
	}
	batch, err := options.planBatch(ctx, projects)
	paths := []string{}
	for _, task := range batch.Tasks {
		paths = append(paths, task.Job.Path)
	}
	slices.Sort(paths)
	return slices.Compact(paths), err
}

// ServeWorker is the main function of the program that [Options.Worker] names. input and output must
// be the process's standard input and output. It may exit the process.
func ServeWorker(input io.Reader, output io.Writer) error {
	if err := engine.CheckGojaVersion(); err != nil {
		return err
	}
	return scheduler.ServeWorker(input, output)
}
