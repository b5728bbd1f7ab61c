package scheduler

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/cloche/cloche/jestcompat/internal/config"
	"github.com/cloche/cloche/jestcompat/internal/result"
	"github.com/cloche/cloche/jestcompat/internal/runner"
)

// WithIsolationCheck returns a [RunFunc] that runs each file with run in both isolation modes. It emits the results
// with one realm for each file. In those, each test whose status differs between the modes has failed, with
// a message that names the responsible earlier test.
func WithIsolationCheck(run RunFunc) RunFunc {
	return func(ctx context.Context, batch Batch, emit func(result.Event)) error {
		c := &isolationChecker{ctx: ctx, run: run, batch: batch, emit: emit}
		shared := c.runTasks(withIsolation(batch.Tasks, config.IsolateFile))
		isolated := c.runTasks(withIsolation(batch.Tasks, config.IsolateTest))
		if c.isStopped() {
			return c.err
		}
		var dependents []*dependentTest
		for index, task := range batch.Tasks {
			addIsolatedFailures(shared[index], isolated[index])
			dependents = append(dependents, findDependentTests(task, shared[index], isolated[index])...)
		}
		// Concurrent runs of one file would share its ports and directories.
		c.batch.MaxWorkers = 1
		c.bisectPredecessors(dependents)
		c.traceLeaks(dependents)
		if c.isStopped() {
			return c.err
		}
		for _, dependent := range dependents {
			dependent.failTest()
		}
		for index, task := range batch.Tasks {
			emit(result.Event{Kind: result.FileFinished, Task: task.ID, File: shared[index]})
		}
		return nil
	}
}

// isolationChecker is one call of the function that [WithIsolationCheck] returns.
type isolationChecker struct {
	ctx   context.Context
	run   RunFunc
	batch Batch
	emit  func(result.Event)
	// err is the first error of run.
	err error
}

func (c *isolationChecker) isStopped() bool { return c.err != nil || c.ctx.Err() != nil }

// runTasks returns the result of each of tasks, whose IDs it replaces. A result may be nil only if the checker has stopped.
func (c *isolationChecker) runTasks(tasks []Task) []*result.File {
	files := make([]*result.File, len(tasks))
	if c.isStopped() || len(tasks) == 0 {
		return files
	}
	batch := c.batch
	batch.Tasks = tasks
	for index := range tasks {
		tasks[index].ID = index
	}
	c.err = c.run(c.ctx, batch, func(event result.Event) {
		switch event.Kind {
		case result.FileFinished:
			files[event.Task] = event.File
		case result.Progress:
			c.emit(event)
		}
	})
	return files
}

// withIsolation returns copies of tasks that run in mode.
func withIsolation(tasks []Task, mode config.Isolation) []Task {
	tasks = slices.Clone(tasks)
	for index := range tasks {
		tasks[index].Job.IsolationCheck = &runner.IsolationCheckOptions{Isolate: mode}
	}
	return tasks
}

// addIsolatedFailures adds to shared the failures outside tests that occur only with a realm for each test.
func addIsolatedFailures(shared, isolated *result.File) {
	for _, failure := range isolated.Failures {
		if !slices.ContainsFunc(shared.Failures, func(other result.Failure) bool { return other.During == failure.During }) {
			failure.During += ", with a realm per test"
			shared.Failures = append(shared.Failures, failure)
		}
	}
}

// dependentTest is a test whose status differs between the isolation modes.
type dependentTest struct {
	task Task
	// file is the result with one realm for the file, and index the test's index in it.
	file  *result.File
	index int
	// isolated is the test's result in a realm of its own.
	isolated result.Test
	// predecessors holds the indexes of the tests that ran before it.
	predecessors []int
	// low and high bound the bisection. Run after its first low predecessors, the test has the same status as in isolated;
	// after its first high predecessors, the same status as in file.
	low, high int
	// reproduced is set once a run with the first high predecessors has confirmed that.
	reproduced bool
	// stateChanges describes what the last of those leaves changed.
	stateChanges []string
}

// findDependentTests compares the two results of task.
func findDependentTests(task Task, shared, isolated *result.File) (dependents []*dependentTest) {
	var predecessors []int
	for index, test := range shared.Tests[:min(len(shared.Tests), len(isolated.Tests))] {
		if test.Status != isolated.Tests[index].Status {
			dependents = append(dependents, &dependentTest{
				task: task, file: shared, index: index, isolated: isolated.Tests[index],
				predecessors: slices.Clip(predecessors), high: len(predecessors),
			})
		}
		if test.Attempts > 0 {
			predecessors = append(predecessors, index)
		}
	}
	return dependents
}

func (d *dependentTest) getMidpoint() int { return (d.low + d.high) / 2 }

// newTask returns a task that runs the first predecessorCount predecessors and then the test, in one realm.
func (d *dependentTest) newTask(predecessorCount int, traceState bool) Task {
	task := d.task
	testIndexes := append(slices.Clone(d.predecessors[:predecessorCount]), d.index)
	task.Job.IsolationCheck = &runner.IsolationCheckOptions{Isolate: config.IsolateFile, TestIndexes: testIndexes, TraceState: traceState}
	return task
}

// hasSharedStatus reports whether the test has the same status in rerun, which may be nil, as in d.file.
func (d *dependentTest) hasSharedStatus(rerun *result.File) bool {
	return rerun != nil && d.index < len(rerun.Tests) && rerun.Tests[d.index].Status == d.file.Tests[d.index].Status
}

// bisectPredecessors narrows the range from low to high of each of dependents to one predecessor.
func (c *isolationChecker) bisectPredecessors(dependents []*dependentTest) {
	for !c.isStopped() {
		unresolved := slices.DeleteFunc(slices.Clone(dependents), func(d *dependentTest) bool { return d.high-d.low <= 1 })
		if len(unresolved) == 0 {
			return
		}
		tasks := make([]Task, len(unresolved))
		for i, d := range unresolved {
			tasks[i] = d.newTask(d.getMidpoint(), false)
		}
		reruns := c.runTasks(tasks)
		for i, d := range unresolved {
			if d.hasSharedStatus(reruns[i]) {
				d.high = d.getMidpoint()
			} else {
				d.low = d.getMidpoint()
			}
		}
	}
}

// traceLeaks confirms the result of each bisection, and records the state that the responsible test leaves changed.
func (c *isolationChecker) traceLeaks(dependents []*dependentTest) {
	tasks := make([]Task, len(dependents))
	for i, d := range dependents {
		tasks[i] = d.newTask(d.high, true)
	}
	reruns := c.runTasks(tasks)
	for i, d := range dependents {
		if d.high > 0 && d.hasSharedStatus(reruns[i]) {
			d.reproduced = true
			d.stateChanges = reruns[i].StateChanges
		}
	}
}

var statusVerbs = map[result.Status]string{result.Passed: "passes", result.Failed: "fails", result.Skipped: "is skipped"}

// failTest fails the test in d.file, with an explanation followed by its failures in both modes.
func (d *dependentTest) failTest() {
	test := &d.file.Tests[d.index]
	message := fmt.Sprintf("This test %s alone but %s ", statusVerbs[d.isolated.Status], statusVerbs[test.Status])
	if d.reproduced {
		message += fmt.Sprintf("after %q.", d.file.Tests[d.predecessors[d.high-1]].FormatFullName(" > "))
	} else {
		message += "with the rest of its file. No earlier test explains that, so it may be flaky."
	}
	if len(d.stateChanges) > 0 {
		message += "\nThat test leaves these changed:\n  " + strings.Join(d.stateChanges, "\n  ")
	}
	test.Status = result.Failed
	test.Failures = slices.Concat([]result.Failure{{Message: message}}, test.Failures, d.isolated.Failures)
}
