package scheduler

import (
	"context"
	"errors"
	"os"
	"slices"
	"time"

	"github.com/cloche/cloche/jestcompat/internal/result"
	"github.com/cloche/cloche/jestcompat/internal/runner"
)

// Supervisor runs batches in worker processes, and recovers from their crashes.
//
// A worker normally emits only whole files, which adds no cost to a run without a crash. After a crash, each file
// that was in progress runs again alone, with all of its events. If that worker crashes too, the last position
// identifies the failing test. The file then runs again, and that test fails without running.
type Supervisor struct {
	commandLine []string
	maxMemory   int64
	// idleWorker has been started in advance, or is nil.
	idleWorker *workerProcess
}

// NewSupervisor returns a supervisor that starts workers with commandLine, which must call [ServeWorker].
// maxMemory limits each worker's live heap, in bytes; zero means no limit.
func NewSupervisor(commandLine []string, maxMemory int64) *Supervisor {
	return &Supervisor{commandLine: commandLine, maxMemory: maxMemory}
}

// PrestartWorker starts the next worker, unless one is idle, so that it initializes before it is needed.
func (s *Supervisor) PrestartWorker() (err error) {
	if s.idleWorker == nil {
		s.idleWorker, err = startWorker(s.commandLine, "")
	}
	return err
}

// Close ends the idle worker, if there is one. The supervisor may be used again.
func (s *Supervisor) Close() {
	if s.idleWorker != nil {
		s.idleWorker.killAndWait()
		s.idleWorker = nil
	}
}

// Run is a [RunFunc].
func (s *Supervisor) Run(ctx context.Context, batch Batch, emit func(result.Event)) error {
	batch.StopsWhenStuck = true
	for len(batch.Tasks) > 0 && ctx.Err() == nil {
		progress, err := s.runWorker(ctx, batch, emit)
		_, crashed := errors.AsType[*crashError](err)
		if err != nil && (!crashed || len(progress.started) == 0) {
			return err
		}
		var remaining []Task
		for _, task := range batch.Tasks {
			switch {
			case !progress.started[task.ID]:
				remaining = append(remaining, task)
			case !progress.finished[task.ID]:
				if err := s.rerunCrashedFile(ctx, batch, task, emit); err != nil {
					return err
				}
			}
		}
		batch.Tasks = remaining
	}
	return nil
}

// rerunCrashedFile runs task alone until it finishes, and records each crash as a fatal failure for the next run.
// A second crash at the same position fails the whole file.
func (s *Supervisor) rerunCrashedFile(ctx context.Context, batch Batch, task Task, emit func(result.Event)) error {
	batch.EmitsFileEvents = true
	for ctx.Err() == nil {
		batch.Tasks = []Task{task}
		progress, err := s.runWorker(ctx, batch, emit)
		crash, crashed := errors.AsType[*crashError](err)
		if !crashed {
			return err
		}
		if progress.finished[task.ID] {
			return nil
		}
		failure := result.Failure{Message: "Error: This ended the process that ran it: " + crash.cause}
		if slices.ContainsFunc(task.Job.FatalFailures, func(earlier runner.FatalFailure) bool { return earlier.Position == progress.position }) {
			file := &result.File{Path: task.Job.Path, Project: batch.Projects[task.ProjectIndex].Name, Start: time.Now(), Failures: []result.Failure{failure}}
			emit(result.Event{Kind: result.FileFinished, Task: task.ID, File: file})
			return nil
		}
		task.Job.FatalFailures = append(slices.Clip(task.Job.FatalFailures), runner.FatalFailure{Position: progress.position, Failure: failure})
	}
	return nil
}

// workerProgress is what one worker reported before it exited.
type workerProgress struct {
	// started and finished are sets of task IDs.
	started, finished map[int]bool
	// position is that of the last PositionChanged event.
	position result.RunPosition
}

// runWorker runs as many tasks of batch as one worker can.
func (s *Supervisor) runWorker(ctx context.Context, batch Batch, emit func(result.Event)) (workerProgress, error) {
	tasks, timeZone := batch.selectWorkerTasks()
	batch.Tasks = tasks
	worker, err := s.takeWorker(timeZone)
	if err != nil {
		return workerProgress{}, err
	}
	progress := workerProgress{started: map[int]bool{}, finished: map[int]bool{}}
	err = worker.runBatch(ctx, workerRequest{batch, s.maxMemory}, func(event result.Event) {
		switch event.Kind {
		case result.FileStarted:
			progress.started[event.Task] = true
		case result.FileFinished:
			progress.finished[event.Task] = true
		case result.PositionChanged:
			progress.position = event.Position
		}
		emit(event)
	})
	return progress, err
}

// takeWorker returns the idle worker if it is in timeZone, and otherwise starts a new one.
func (s *Supervisor) takeWorker(timeZone string) (*workerProcess, error) {
	if s.idleWorker == nil || timeZone != os.Getenv("TZ") {
		return startWorker(s.commandLine, timeZone)
	}
	worker := s.idleWorker
	s.idleWorker = nil
	return worker, nil
}
