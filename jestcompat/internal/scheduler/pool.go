package scheduler

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"runtime"
	"slices"
	"time"

	"github.com/cloche/cloche/jestcompat/internal/result"
	"github.com/cloche/cloche/jestcompat/internal/runner"
)

const (
	// A core counts as free once minIdleSamples consecutive samples, one per sampleInterval, find fewer busy files than cores.
	sampleInterval = 5 * time.Millisecond
	minIdleSamples = 3
	// maxFilesPerCore limits the number of files in progress, and so the memory.
	maxFilesPerCore = 4

	progressInterval = 100 * time.Millisecond
)

// pool is a batch in progress in this process. Only the goroutine of [RunInProcess] calls its methods.
type pool struct {
	batch    Batch
	projects []*runner.Project
	emit     func(result.Event)
	// queue holds the tasks of the current stage that have not started.
	queue []Task
	// stopped is set once no more tasks may start in this process.
	stopped bool
	// slots holds the files in progress, of which there are runningCount. A free slot is nil.
	slots        []*runner.File
	runningCount int
	// messages carries the events from the files' goroutines.
	messages chan message
}

// message is an event from the goroutine of the file in slot.
type message struct {
	event result.Event
	slot  int
	// emitted is closed once the event has been passed on. It is nil for FileFinished, whose sender does not wait.
	emitted chan struct{}
}

// RunInProcess is the [RunFunc] that runs files in this process. It emits no FileFinished for a file that ctx interrupts.
func RunInProcess(ctx context.Context, batch Batch, emit func(result.Event)) error {
	p := &pool{batch: batch, emit: emit, messages: make(chan message)}
	for _, task := range batch.Tasks {
		if timeZone := batch.getTimeZone(task); timeZone != os.Getenv("TZ") {
			return fmt.Errorf("the project sets TZ to %s, which must then be set for the whole process", timeZone)
		}
	}
	for _, settings := range batch.Projects {
		project, err := runner.NewProject(settings, batch.Options)
		if err != nil {
			return err
		}
		p.projects = append(p.projects, project)
	}
	for _, stage := range batch.splitIntoStages() {
		p.runStage(ctx, stage)
	}
	return nil
}

// runStage returns when tasks have ended. Without a worker limit, each file that is executing code counts
// as one core, and a file that is waiting counts as none.
func (p *pool) runStage(ctx context.Context, tasks []Task) {
	limit := p.batch.getWorkerLimit(tasks)
	coreCount := cmp.Or(limit, runtime.GOMAXPROCS(0))
	p.queue = tasks
	p.slots = make([]*runner.File, min(len(tasks), cmp.Or(limit, maxFilesPerCore*coreCount)))
	sampleTicker := time.NewTicker(sampleInterval)
	defer sampleTicker.Stop()
	progressTicker := time.NewTicker(progressInterval)
	defer progressTicker.Stop()
	idleSamples := 0
	for {
		if ctx.Err() != nil || p.stopped {
			p.queue = nil
		}
		for len(p.queue) > 0 && (p.runningCount < coreCount || idleSamples >= minIdleSamples && p.runningCount < len(p.slots)) {
			p.startNextTask(ctx)
			idleSamples = 0
		}
		if p.runningCount == 0 {
			return
		}
		if len(p.queue) == 0 || coreCount >= len(p.slots) {
			sampleTicker.Stop()
		}
		select {
		case received := <-p.messages:
			p.handleMessage(ctx, received)
		case <-progressTicker.C:
			running, _ := p.sampleActivity()
			p.emit(result.Event{Kind: result.Progress, Running: running})
		case <-sampleTicker.C:
			if _, busyCount := p.sampleActivity(); busyCount < coreCount {
				idleSamples++
			} else {
				idleSamples = 0
			}
		}
	}
}

// startNextTask runs the first task of the queue on a new goroutine, in a free slot.
func (p *pool) startNextTask(ctx context.Context) {
	task := p.queue[0]
	p.queue = p.queue[1:]
	slot := slices.Index(p.slots, nil)
	var listener func(result.Event)
	if p.batch.EmitsFileEvents {
		// The file waits for each event to be emitted, so that none is lost if it crashes the process next.
		listener = func(event result.Event) {
			event.Task = task.ID
			emitted := make(chan struct{})
			p.messages <- message{event, slot, emitted}
			<-emitted
		}
	}
	file := p.projects[task.ProjectIndex].NewFile(task.Job, runner.WorkerID{Slot: slot + 1, Task: task.ID}, listener)
	p.slots[slot] = file
	p.runningCount++
	p.emit(result.Event{Kind: result.FileStarted, Task: task.ID})
	go func() {
		finished := file.Run(ctx)
		p.messages <- message{event: result.Event{Kind: result.FileFinished, Task: task.ID, File: finished}, slot: slot}
	}()
}

func (p *pool) handleMessage(ctx context.Context, received message) {
	if ctx.Err() == nil {
		p.emit(received.event)
	}
	if received.event.Kind != result.FileFinished {
		close(received.emitted)
		return
	}
	if p.batch.StopsWhenStuck && p.slots[received.slot].IsStuck() {
		p.stopped = true
	}
	p.slots[received.slot] = nil
	p.runningCount--
}

// sampleActivity returns the activity of each file in progress, and the number of them that are not waiting.
func (p *pool) sampleActivity() (running []result.Activity, busyCount int) {
	for _, file := range p.slots {
		if file == nil {
			continue
		}
		activity, isWaiting := file.Activity()
		running = append(running, activity)
		if !isWaiting {
			busyCount++
		}
	}
	return running, busyCount
}
