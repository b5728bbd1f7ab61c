package runner

import (
	"math"
	"time"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/engine"
	"github.com/cloche/cloche/internal/loop"
	"github.com/cloche/cloche/jestcompat/internal/result"
)

const (
	// noTimeout is the timeout of a step that has none. It is the longest delay of Node's timers.
	noTimeout = math.MaxInt32 * time.Millisecond
	// internalStepTimeout limits the runner's own work in the VM, which can call a test's getters.
	internalStepTimeout = 10 * time.Second
)

// stepKind selects how a step's duration is measured, and names the step in the message of its timeout.
type stepKind string

const (
	testStep stepKind = "test"
	hookStep stepKind = "hook"
	loadStep stepKind = "load"
)

// step is one call into JavaScript that the runner starts and waits for.
type step struct {
	// The watchdog reads these fields, so they must not change once the step has begun.
	kind         stepKind
	position     result.RunPosition
	timeout      time.Duration
	takesDone    bool
	usageAtStart engine.ClockUsage
	cpuAtStart   time.Duration

	context *executionContext
	// callSite is an Error that was created where the step's function was declared, or nil.
	callSite *goja.Object
	// timer is nil unless the step has had to wait.
	timer   *loop.Handle
	settled bool
	failed  bool
	// value is the result of a step that succeeded.
	value goja.Value
}

// newStep returns a step of ec that has not begun. A timeout of zero or less means none, and callSite may be nil.
func (ec *executionContext) newStep(kind stepKind, timeout time.Duration, callSite *goja.Object) *step {
	if timeout <= 0 {
		timeout = noTimeout
	}
	return &step{kind: kind, position: ec.position, timeout: timeout, context: ec, callSite: callSite}
}

func (st *step) isPending() bool { return !st.settled }

// interruptedStep is the step that an interrupt is attributed to: the one with the least time left.
type interruptedStep struct {
	step *step
	// ambiguous is set if other steps were in progress too, so that the attribution may be wrong.
	ambiguous bool
}

// realmFailure is the failure that ended a realm.
type realmFailure struct {
	FatalFailure
	// ambiguous is set if Position may be that of the wrong test.
	ambiguous bool
}

func (i *interruptedStep) toRealmFailure(failure result.Failure) *realmFailure {
	return &realmFailure{FatalFailure{i.step.position, failure}, i.ambiguous}
}
