package scheduler

import (
	"cmp"
	"context"
	"maps"
	"os"
	"slices"

	"github.com/cloche/cloche/jestcompat/internal/config"
	"github.com/cloche/cloche/jestcompat/internal/result"
	"github.com/cloche/cloche/jestcompat/internal/runner"
)

// RunFunc runs batch until it is done or ctx ends. It calls emit on one goroutine at a time.
type RunFunc func(ctx context.Context, batch Batch, emit func(result.Event)) error

// Task is one run of one file.
type Task struct {
	// ID is unique within the batch, and is the Task of the file's events.
	ID int
	// ProjectIndex is an index of [Batch.Projects].
	ProjectIndex int
	Job          runner.Job
}

// Batch is a list of tasks. They run in stages, and within a stage they start in order.
type Batch struct {
	Projects []*config.Project
	Options  runner.Options
	Tasks    []Task
	// MaxWorkers, unless it is zero, limits the number of concurrent files further than the projects' settings do.
	MaxWorkers int
	// EmitsFileEvents requests the events within each file. Without it, only FileStarted, FileFinished and Progress are emitted.
	EmitsFileEvents bool
	// StopsWhenStuck starts no more tasks once a realm has ignored an interrupt, so that the process can be replaced.
	StopsWhenStuck bool
}

// ListProjectsWithTasks returns those of Projects that have a task.
func (b *Batch) ListProjectsWithTasks() (projects []*config.Project) {
	for index, project := range b.Projects {
		if slices.ContainsFunc(b.Tasks, func(task Task) bool { return task.ProjectIndex == index }) {
			projects = append(projects, project)
		}
	}
	return projects
}

// getTimeZone returns the value of TZ that task needs. A process has only one time zone.
func (b *Batch) getTimeZone(task Task) string {
	return cmp.Or(b.Projects[task.ProjectIndex].Run.TimeZone, os.Getenv("TZ"))
}

// stageKey is equal for the tasks that may run concurrently.
type stageKey struct {
	groupOrder int
	// singleWorker is 1 for a project that runs after the others of its group, and otherwise 0.
	singleWorker int
}

func compareStageKeys(a, b stageKey) int {
	return cmp.Or(cmp.Compare(a.groupOrder, b.groupOrder), cmp.Compare(a.singleWorker, b.singleWorker))
}

// splitIntoStages partitions the tasks, and keeps their order within each stage. A stage starts when the previous one has ended.
func (b *Batch) splitIntoStages() [][]Task {
	tasksByKey := map[stageKey][]Task{}
	for _, task := range b.Tasks {
		run := &b.Projects[task.ProjectIndex].Run
		key := stageKey{groupOrder: run.GroupOrder}
		if run.SingleWorker {
			key.singleWorker = 1
		}
		tasksByKey[key] = append(tasksByKey[key], task)
	}
	var stages [][]Task
	for _, key := range slices.SortedFunc(maps.Keys(tasksByKey), compareStageKeys) {
		stages = append(stages, tasksByKey[key])
	}
	return stages
}

// getWorkerLimit returns the lowest limit that applies to a task of stage, or zero if there is none.
func (b *Batch) getWorkerLimit(stage []Task) int {
	limit := b.MaxWorkers
	for _, task := range stage {
		run := &b.Projects[task.ProjectIndex].Run
		if run.SingleWorker {
			return 1
		}
		if run.MaxWorkers > 0 && (limit == 0 || run.MaxWorkers < limit) {
			limit = run.MaxWorkers
		}
	}
	return limit
}

// selectWorkerTasks returns the tasks that one worker process can run next, and their time zone. It stops
// after the first stage that has a task in another zone, since later stages must wait for that task.
func (b *Batch) selectWorkerTasks() (tasks []Task, timeZone string) {
	stages := b.splitIntoStages()
	timeZone = b.getTimeZone(stages[0][0])
	for _, stage := range stages {
		inZone := slices.DeleteFunc(slices.Clone(stage), func(task Task) bool { return b.getTimeZone(task) != timeZone })
		tasks = append(tasks, inZone...)
		if len(inZone) < len(stage) {
			break
		}
	}
	return tasks, timeZone
}
