package engine

import "github.com/cloche/cloche/internal/engine/private"

// JobQueue runs the promise jobs of a VM. goja would run them only when its call stack is empty,
// and drop them on an interrupt, so they are moved from goja's queue to one that the engine owns.
type JobQueue struct {
	vm *VM
	// runtimeQueue is goja's queue.
	runtimeQueue *[]func()
	// ready is shared with the VM's host, unless [GuestOptions.OwnJobs] is set.
	ready       *readyJobs
	isDiscarded bool
}

// readyJobs has the jobs that have been taken from goja. Those from nextIndex on have not started.
type readyJobs struct {
	jobs      []func()
	nextIndex int
	// hasUnfinishedJob is set while a job runs, and stays set if an abort interrupts it.
	hasUnfinishedJob bool
}

func newJobQueue(vm *VM, ownsJobs bool) JobQueue {
	q := JobQueue{vm: vm}
	if CheckGojaVersion() == nil {
		q.runtimeQueue = private.JobQueue(vm.Runtime)
	} else {
		q.runtimeQueue = new([]func())
	}
	if vm.host != nil && !ownsJobs {
		q.ready = vm.host.Jobs.ready
	} else {
		q.ready = &readyJobs{}
	}
	return q
}

// Enqueue adds job after those that are already queued.
func (q *JobQueue) Enqueue(job func()) {
	*q.runtimeQueue = append(*q.runtimeQueue, func() { q.vm.Executor.ensureEntered(job) })
}

// HasPending reports whether any job is queued.
func (q *JobQueue) HasPending() bool {
	return q.ready.nextIndex < len(q.ready.jobs) || len(*q.runtimeQueue) > 0
}

// Run runs jobs until the queue is empty. They run above the trampoline of
// [Executor.Enter], so a job can catch a stack overflow, and a Go function can be a promise handler.
func (q *JobQueue) Run() {
	outerContext := q.vm.AsyncContext.Current()
	hadUnfinishedJob := q.ready.hasUnfinishedJob
	thrown := q.vm.Catch(q.drainJobs)
	q.vm.AsyncContext.Set(outerContext)
	if thrown != nil {
		// A job that throws has finished. Only an abort leaves one unfinished.
		q.ready.hasUnfinishedJob = hadUnfinishedJob
		panic(thrown)
	}
}

func (q *JobQueue) drainJobs() {
	ready := q.ready
	hadUnfinishedJob := ready.hasUnfinishedJob
	for q.HasPending() {
		if ready.nextIndex == len(ready.jobs) {
			ready.jobs = ready.jobs[:0]
			ready.nextIndex = 0
			q.takeRuntimeJobs()
		}
		job := ready.jobs[ready.nextIndex]
		ready.jobs[ready.nextIndex] = nil
		ready.nextIndex++
		ready.hasUnfinishedJob = true
		job()
		ready.hasUnfinishedJob = hadUnfinishedJob
	}
}

// Discard keeps the jobs of a guest, and those of its own guests, from ever running.
func (q *JobQueue) Discard() {
	q.isDiscarded = true
}

// wasInterrupted reports whether an abort has interrupted a job. Code that awaits that job will never resume.
func (q *JobQueue) wasInterrupted() bool {
	return q.ready.hasUnfinishedJob
}

// takeRuntimeJobs moves the jobs of goja's queue to the ready list. They are bound to the current async
// context, which goja propagates to reactions, but not to the job that calls the then method of a thenable.
func (q *JobQueue) takeRuntimeJobs() {
	vm := q.vm
	for _, job := range *q.runtimeQueue {
		if vm.AsyncContext.isTracking() {
			job = vm.AsyncContext.Bind(job)
		}
		if vm.Executor.hasAbortScopes() {
			job = vm.Executor.wrapScopedJob(job)
		}
		if vm.host != nil {
			job = q.wrapGuestJob(job)
		}
		q.ready.jobs = append(q.ready.jobs, job)
	}
	clear(*q.runtimeQueue)
	*q.runtimeQueue = (*q.runtimeQueue)[:0]
}

// wrapGuestJob returns a function through which the host can run job.
func (q *JobQueue) wrapGuestJob(job func()) func() {
	vm := q.vm
	return func() {
		for guest := vm; guest.host != nil; guest = guest.host {
			if guest.Jobs.isDiscarded {
				return
			}
		}
		// An abort has been reported to GuestOptions.OnAbort.
		_, _ = vm.Executor.CallAcrossRuntimes(func() {
			thrown := vm.Catch(job)
			if thrown != nil {
				vm.NewDeferred().Reject(thrown)
			}
		})
	}
}
