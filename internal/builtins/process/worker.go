package process

import (
	"math"
	"os"
	"strconv"
	"sync"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/builtins"
	"github.com/cloche/cloche/internal/builtins/errs"
)

// ParentPIDVariable is the environment variable that passes a realm's virtual pid to a cloche subprocess.
const ParentPIDVariable = "CLOCHE_PARENT_PID"

// virtualPIDStride is Linux's pid limit, which exceeds that of macOS and the BSDs. A virtual pid is the real pid plus a multiple of
// it, so it collides with no real process and no other run of cloche.
const virtualPIDStride = 1 << 22

// Worker is the emulated process or thread in which a test runner runs a file. It is safe for concurrent use.
//
// A pid is assigned when JavaScript first reads it. It is the real pid if that is available, because other programs recognize only the
// real one, and otherwise a virtual pid.
type Worker struct {
	// ThreadID is nonzero for a worker thread, which shares the real pid.
	ThreadID int
	// FreshPID prevents reuse of the pid of a worker that has been closed.
	FreshPID bool

	// pid is zero until it is assigned. workerPIDs guards it.
	pid int
}

var workerPIDs = struct {
	sync.Mutex
	// running has an entry for every pid ever assigned, which is true while its worker is running.
	running map[int]bool
}{running: map[int]bool{}}

func (w *Worker) acquirePID() int {
	workerPIDs.Lock()
	defer workerPIDs.Unlock()
	if w.pid == 0 {
		w.pid = findFreePID(w.FreshPID)
		workerPIDs.running[w.pid] = true
	}
	return w.pid
}

// findFreePID returns the lowest pid without a running worker. If fresh is set, it prefers one that was never assigned.
func findFreePID(fresh bool) int {
	for pid := int64(os.Getpid()); pid <= math.MaxInt32; pid += virtualPIDStride {
		if running, assigned := workerPIDs.running[int(pid)]; !assigned || !running && !fresh {
			return int(pid)
		}
	}
	if fresh {
		return findFreePID(false)
	}
	return os.Getpid()
}

// Close releases the worker's pid.
func (w *Worker) Close() {
	workerPIDs.Lock()
	defer workerPIDs.Unlock()
	if w.pid != 0 {
		workerPIDs.running[w.pid] = false
	}
}

// lookupWorkerPID reports whether pid was assigned to a worker, and whether that worker is still running.
func lookupWorkerPID(pid int) (assigned, running bool) {
	workerPIDs.Lock()
	defer workerPIDs.Unlock()
	running, assigned = workerPIDs.running[pid]
	return assigned, running
}

// PID returns process.pid.
func PID(h *builtins.Host) int {
	if worker := getState(h).harness.Worker; worker != nil && worker.ThreadID == 0 {
		return worker.acquirePID()
	}
	return os.Getpid()
}

// ThreadID returns the threadId of node:worker_threads.
func ThreadID(h *builtins.Host) int {
	if worker := getState(h).harness.Worker; worker != nil {
		return worker.ThreadID
	}
	return 0
}

// getParentPID returns process.ppid. It ignores a ParentPIDVariable that was inherited from a more distant ancestor.
func getParentPID() int {
	parent := os.Getppid()
	if virtual, err := strconv.Atoi(os.Getenv(ParentPIDVariable)); err == nil && virtual%virtualPIDStride == parent {
		return virtual
	}
	return parent
}

// AppendParentPIDVariable adds ParentPIDVariable to env if program is cloche and the realm has a virtual pid.
func AppendParentPIDVariable(h *builtins.Host, env []string, program string) []string {
	if program != executablePath() || PID(h) == os.Getpid() {
		return env
	}
	return append(env, ParentPIDVariable+"="+strconv.Itoa(PID(h)))
}

// defineWorkerMembers overrides the properties of process that differ in a worker.
func (s *state) defineWorkerMembers(h *builtins.Host) {
	if s.harness.Worker.ThreadID != 0 {
		for _, name := range []string{"chdir", "abort"} {
			h.DefineMethod(s.object, name, 0, func(goja.FunctionCall) goja.Value {
				panic(errs.NewCoded(h.VM, "TypeError", "ERR_WORKER_UNSUPPORTED_OPERATION", "process.%s() is not supported in workers", name))
			})
		}
		return
	}
	h.DefineLazy(s.object, "pid", true, func() goja.Value { return h.ToValue(PID(h)) })
	// Jest and Vitest ignore the messages that tests send.
	h.DefineMethod(s.object, "send", 0, func(goja.FunctionCall) goja.Value { return h.ToValue(true) })
}
