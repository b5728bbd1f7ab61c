package engine

import (
	"cmp"
	"context"
	"slices"
	"sync"
)

// entry is one call from Go into a VM that has not returned.
type entry struct {
	vm *VM
	// isJob is set for the entry of a promise job, which inherits the abort scope of the code that created the job.
	isJob bool

	// The stack's mutex guards the fields below.

	// cause is set once the entry must unwind.
	cause      error
	abortScope *AbortScope
	// ctx is created by the entry's first [Executor.RunInterruptible].
	ctx    context.Context
	cancel context.CancelFunc
}

// entryStack has the entries of a VM and its guests, outermost first. Only the VM's
// goroutine pushes and pops, so it reads entries without the mutex. Any goroutine may abort an entry.
type entryStack struct {
	mutex   sync.Mutex
	entries []*entry

	// openScopeCount is the number of abort scopes that have not been released.
	openScopeCount int
	panicked       bool
}

// innermost returns nil if the stack is empty.
func (s *entryStack) innermost() *entry {
	if len(s.entries) == 0 {
		return nil
	}
	return s.entries[len(s.entries)-1]
}

func (s *entryStack) outermost() *entry { return s.entries[0] }

// findCallInto returns the entry through which another VM called vm, which is running.
func (s *entryStack) findCallInto(vm *VM) *entry {
	first := len(s.entries) - 1
	for first > 0 && s.entries[first-1].vm == vm {
		first--
	}
	return s.entries[first]
}

func (s *entryStack) push(current *entry) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.entries = append(s.entries, current)
	s.interruptLocked()
}

// pop removes the innermost entry. If an outer one has been aborted, it interrupts and returns the VM that runs next.
func (s *entryStack) pop() (interruptedVM *VM) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.innermost().vm.ClearInterrupt()
	s.entries = slices.Delete(s.entries, len(s.entries)-1, len(s.entries))
	return s.interruptLocked()
}

// abort interrupts target, unless it has returned. Any goroutine may call it.
func (s *entryStack) abort(target *entry, cause error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	target.cause = cmp.Or(target.cause, cause)
	s.interruptLocked()
}

// abortCause returns the cause of the outermost aborted entry, or nil.
func (s *entryStack) abortCause() error {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.abortCauseLocked()
}

func (s *entryStack) abortCauseLocked() error {
	for _, open := range s.entries {
		if open.cause != nil {
			return open.cause
		}
	}
	return nil
}

// interruptLocked interrupts and returns the running VM if any entry has been aborted, and otherwise returns nil.
func (s *entryStack) interruptLocked() *VM {
	cause := s.abortCauseLocked()
	if cause == nil {
		return nil
	}
	running := s.innermost()
	running.vm.Interrupt(cause)
	if running.cancel != nil {
		running.cancel()
	}
	return running.vm
}

// getInnermostContext returns a context that ends when the innermost entry is interrupted.
func (s *entryStack) getInnermostContext() context.Context {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	current := s.innermost()
	if current.ctx == nil {
		current.ctx, current.cancel = context.WithCancel(context.Background())
		s.interruptLocked()
	}
	return current.ctx
}

func (s *entryStack) recordPanic()      { s.panicked = true }
func (s *entryStack) hasPanicked() bool { return s.panicked }

func (s *entryStack) countOpenScopes(delta int) { s.openScopeCount += delta }
func (s *entryStack) hasOpenScopes() bool       { return s.openScopeCount > 0 }

// findAbortScope returns the innermost open abort scope of vm, without looking past the entry of a job, or nil.
func (s *entryStack) findAbortScope(vm *VM) *AbortScope {
	if !s.hasOpenScopes() {
		return nil
	}
	for _, open := range slices.Backward(s.entries) {
		if open.abortScope != nil && open.abortScope.isOpenIn(vm) {
			return open.abortScope
		}
		if open.isJob {
			break
		}
	}
	return nil
}

// joinScope puts the innermost entry in scope, and reports whether the entry must unwind.
func (s *entryStack) joinScope(scope *AbortScope) (isInterrupted bool) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	current := s.innermost()
	current.abortScope = scope
	current.cause = cmp.Or(current.cause, scope.cause)
	return s.interruptLocked() != nil
}

// abortScope aborts the entries that are in scope, and those that join it later. Any goroutine may call it.
func (s *entryStack) abortScope(scope *AbortScope, cause error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	scope.cause = cmp.Or(scope.cause, cause)
	for _, open := range s.entries {
		if open.abortScope == scope {
			open.cause = cmp.Or(open.cause, scope.cause)
		}
	}
	s.interruptLocked()
}
