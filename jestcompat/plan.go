package jestcompat

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/cloche/cloche/jestcompat/internal/config"
	"github.com/cloche/cloche/jestcompat/internal/runner"
	"github.com/cloche/cloche/jestcompat/internal/scheduler"
)

// loadProjects reads the projects that the options select. With keepHooks, the caller must pass them to [config.Close].
func (o *Options) loadProjects(ctx context.Context, keepHooks bool) ([]*config.Project, error) {
	request := config.Request{
		Dir: o.Dir, Arguments: o.Paths, File: o.Config, Root: o.Root, Mode: o.Mode,
		Settings: maps.Clone(o.Settings), Flags: o.listFlags, KeepHooks: keepHooks, Output: o.Console.Output,
	}
	// listFlags passes this on as a flag, which adds to the configuration's list instead of replacing it.
	delete(request.Settings, "exclude")
	all, err := config.Load(ctx, request)
	if err != nil {
		return nil, err
	}
	projects, err := o.selectProjects(all)
	if err != nil {
		config.Close(all)
		return nil, err
	}
	for _, project := range projects {
		project.Run.Isolate = cmp.Or(config.Isolation(o.Isolate), project.Run.Isolate)
		if o.CheckIsolation {
			project.Run.Randomize = false
			project.Run.Bail = 0
		}
	}
	return projects, nil
}

// selectProjects applies Projects and IgnoreProjects, and returns the errors in the settings of the projects that remain.
func (o *Options) selectProjects(all []*config.Project) ([]*config.Project, error) {
	var included []string
	excluded := slices.Clone(o.IgnoreProjects)
	for _, pattern := range o.Projects {
		if name, isNegated := strings.CutPrefix(pattern, "!"); isNegated {
			excluded = append(excluded, name)
			continue
		}
		if !slices.ContainsFunc(all, func(project *config.Project) bool { return project.MatchesName(pattern) }) {
			return nil, fmt.Errorf("no project is named %q", pattern)
		}
		included = append(included, pattern)
	}
	projects := slices.DeleteFunc(slices.Clone(all), func(project *config.Project) bool {
		return included != nil && !slices.ContainsFunc(included, project.MatchesName) || slices.ContainsFunc(excluded, project.MatchesName)
	})
	if len(projects) == 0 {
		return nil, errors.New("every project is ignored")
	}
	var errs []error
	for _, project := range projects {
		errs = append(errs, project.Errors...)
	}
	return projects, config.JoinErrors(errs)
}

// planBatch returns a task for each selected test file of projects that belongs to the options' shard.
func (o *Options) planBatch(ctx context.Context, projects []*config.Project) (batch scheduler.Batch, err error) {
	batch.Projects = projects
	var searches []string
	foundCount, selectedCount := 0, 0
	for index, project := range projects {
		o.narrowCoverage(project)
		paths, err := project.FindTests()
		if err != nil {
			return batch, err
		}
		foundCount += len(paths)
		paths, err = o.Select.withProjectDefaults(project).filterTests(ctx, project, o.Dir, paths)
		if err != nil {
			return batch, err
		}
		for _, path := range paths {
			if o.Shard.includesFile(selectedCount) {
				batch.Tasks = append(batch.Tasks, scheduler.Task{ID: len(batch.Tasks), ProjectIndex: index, Job: runner.Job{Path: path}})
			}
			selectedCount++
		}
		searches = append(searches, project.DescribeSearch())
	}
	switch {
	case projects[0].Discovery.PassWithNoTests:
	case foundCount == 0:
		return batch, fmt.Errorf("%w\n%s", ErrNoTests, strings.Join(searches, "\n\n"))
	case selectedCount == 0 && o.Select.Related != nil:
		return batch, fmt.Errorf("%w that depend on %s", ErrNoTests, strings.Join(o.Select.Related, ", "))
	}
	batch.Options = o.newRunnerOptions(projects[0], len(batch.Tasks))
	return batch, nil
}

// newRunnerOptions returns the options for every file of a run of fileCount files.
func (o *Options) newRunnerOptions(rootProject *config.Project, fileCount int) runner.Options {
	options := runner.Options{
		Update:            rootProject.Snapshots.Update,
		Color:             o.Console.Color,
		Expand:            rootProject.Snapshots.ExpandDiffs,
		Seed:              int64(rand.Int32()),
		DetectOpenHandles: rootProject.Run.DetectOpenHandles,
		InBand:            (fileCount == 1 || rootProject.Run.MaxWorkers == 1) && !rootProject.Run.ForceExit,
		ListLoaded:        o.Select.loadedPaths != nil,
	}
	if rootProject.Run.Seed != nil {
		options.Seed = *rootProject.Run.Seed
	}
	if o.Mocks != nil || o.Extend != nil {
		options.Extend = o.extendRealm
	}
	return options
}
