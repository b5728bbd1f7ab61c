package jestcompat

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/cloche/cloche/jestcompat/internal/config"
	"github.com/cloche/cloche/jestcompat/internal/coverage"
	"github.com/cloche/cloche/jestcompat/internal/dialect"
	"github.com/cloche/cloche/jestcompat/internal/modules"
	"github.com/cloche/cloche/jestcompat/internal/result"
)

// narrowCoverage applies the options that select tests and thereby, under the project's runner, the files that coverage includes.
func (o *Options) narrowCoverage(project *config.Project) {
	if len(o.Projects) > 0 && project.Dialect.Has(dialect.CoverageOnlyOfSelectedProjects) {
		project.Coverage.GlobRoot = project.Root
	}
	if o.Select.Related != nil && project.Dialect.IsJest() {
		project.NarrowCoverageToFiles(o.Select.resolveRelated(o.Dir))
	}
}

// reportCoverage writes the coverage reports. It returns an error if a threshold is not met or a report cannot be written.
func (r *testRun) reportCoverage(ctx context.Context) error {
	settings := &r.rootProject.Coverage
	if !settings.ReportOnFailure && r.result.CountFiles(result.Failed) > 0 {
		return nil
	}
	completionErr := r.completeCoverage(ctx)
	r.coverage.ResolveScripts()
	output := r.options.Console.Output
	fmt.Fprintln(output)
	thresholdErr := r.checkCoverageThresholds()
	report := coverage.Report{Root: r.rootProject.Dir, Dir: settings.Dir, Reporters: settings.Reporters, Output: output}
	writeErr := report.Write(r.coverage)
	return errors.Join(thresholdErr, completionErr, writeErr)
}

// completeCoverage adds the files that are included although no test has loaded them, and removes those that a selection by changes excludes.
func (r *testRun) completeCoverage(ctx context.Context) error {
	isSelected, err := r.newChangedFileFilter(ctx)
	if err != nil {
		return err
	}
	configured := r.batch.Projects
	rootDialect := r.rootProject.Dialect
	if rootDialect.IsJest() {
		configured = r.batch.ListProjectsWithTasks()
	}
	projects := make([]*modules.Project, len(configured))
	for i := range configured {
		projects[i], err = modules.NewProject(configured[i])
		if err != nil {
			return err
		}
	}
	for _, project := range projects {
		paths, err := project.ListCoverageCandidates()
		if err != nil {
			return err
		}
		for _, path := range paths {
			// Vitest's projects share one list of excludes, to which each adds its tests.
			isExcludedByOther := func(other *modules.Project) bool {
				return rootDialect.IsVitest() && other.Coverage.GlobRoot == project.Coverage.GlobRoot && !other.Covers(path)
			}
			if r.coverage[path] != nil || !project.Covers(path) || !isSelected(path) || slices.ContainsFunc(projects, isExcludedByOther) {
				continue
			}
			if err := project.AddUntested(r.coverage, path); err != nil {
				fmt.Fprintf(r.options.Console.Output, "Coverage leaves out %s: %v\n", path, err)
			}
		}
	}
	if rootDialect.Has(dialect.CoverageOnlyOfChangedFiles) {
		maps.DeleteFunc(r.coverage, func(path string, _ *coverage.File) bool { return !isSelected(path) })
	}
	return nil
}

// newChangedFileFilter returns a predicate for the files that have changed or, under Jest, that a changed test imports.
// The predicate accepts every file unless the run or its coverage is limited to changes.
func (r *testRun) newChangedFileFilter(ctx context.Context) (func(path string) bool, error) {
	settings := &r.rootProject.Coverage
	since := cmp.Or(settings.ChangedSince, r.options.Select.ChangedSince)
	if !r.options.Select.Changed && !settings.OnlyChanged && since == "" {
		return func(string) bool { return true }, nil
	}
	changed, err := listChangedFiles(ctx, settings.Root, since)
	if err != nil {
		return nil, err
	}
	var graphs []*modules.ImportGraph
	for index, project := range r.batch.Projects {
		var tests []string
		for _, task := range r.batch.Tasks {
			if task.ProjectIndex == index && project.Dialect.IsJest() && slices.Contains(changed, task.Job.Path) {
				tests = append(tests, task.Job.Path)
			}
		}
		if len(tests) == 0 {
			continue
		}
		graph, err := modules.ScanImports(project, tests, nil)
		if err != nil {
			return nil, err
		}
		graphs = append(graphs, graph)
	}
	return func(path string) bool {
		return slices.Contains(changed, path) || slices.ContainsFunc(graphs, func(graph *modules.ImportGraph) bool { return graph.IsImportedByTest(path) })
	}, nil
}

// checkCoverageThresholds returns an error for each threshold that is not met, or whose result under the project's runner is unknown.
func (r *testRun) checkCoverageThresholds() error {
	project := r.rootProject
	thresholds, unmatched, err := project.ResolveThresholds(slices.Sorted(maps.Keys(r.coverage)))
	errs := []error{err}
	for _, selector := range unmatched {
		errs = append(errs, fmt.Errorf("Coverage data for %q was not found", selector))
	}
	for _, threshold := range thresholds {
		failures, approximation := r.coverage.CheckThreshold(threshold)
		if r.options.Shard.Count > 1 && threshold.Limits != (coverage.Limits{}) {
			approximation = "--shard assigns other test files to each shard"
		}
		if approximation != "" && !project.Coverage.AcceptsApproximation {
			failures = []string{fmt.Sprintf(
				"The %q coverage threshold is not supported, because its result could differ from the provider's: %s. "+
					"To check it on cloche's own figures, add \"cloche\": {\"ignore\": [%q]} to package.json",
				threshold.Name, approximation, config.ProviderSetting)}
		}
		for _, failure := range failures {
			errs = append(errs, errors.New(failure))
		}
	}
	return errors.Join(errs...)
}
