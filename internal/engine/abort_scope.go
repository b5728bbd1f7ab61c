package engine

import "errors"

// AbortScope aborts one part of the code in a VM and leaves the rest running. That part is what
// [AbortScope.Run] calls, and the promise jobs that this creates in the VM, through any number of awaits.
type AbortScope struct {
	executor   *Executor
	entries    *entryStack
	onAbort    func(*Aborted)
	isReleased bool
	// cause is guarded by the mutex of entries.
	cause error
}

// NewAbortScope returns a scope, which must be aborted or released. onAbort is
// called inside the VM each time that a call or a job of the scope has been aborted.
func (e *Executor) NewAbortScope(onAbort func(*Aborted)) *AbortScope {
	e.vm.AsyncContext.startTracking()
	e.entries.countOpenScopes(+1)
	return &AbortScope{executor: e, entries: e.entries, onAbort: onAbort}
}

// CurrentAbortScope returns the scope of the running code, or nil.
func (e *Executor) CurrentAbortScope() *AbortScope {
	return e.entries.findAbortScope(e.vm)
}

// hasAbortScopes reports whether a job may belong to an abort scope.
func (e *Executor) hasAbortScopes() bool { return e.entries.hasOpenScopes() }

// wrapScopedJob gives job an entry of its own, since its abort scope is known only once it starts.
func (e *Executor) wrapScopedJob(job func()) func() {
	return func() { e.runScopedEntry(&entry{isJob: true}, job) }
}

// runScopedEntry calls fn in the entry current, and reports an abort to the scope that the entry has joined.
func (e *Executor) runScopedEntry(current *entry, fn func()) {
	thrown, err := e.catchInEntry(current, fn)
	if aborted, ok := errors.AsType[*Aborted](err); ok && current.abortScope != nil {
		current.abortScope.onAbort(aborted)
	}
	if thrown != nil {
		panic(thrown)
	}
}

// Run calls fn in the scope, unless the scope has been aborted. If s is nil or released, it just calls fn.
func (s *AbortScope) Run(fn func()) {
	if s == nil || s.isReleased {
		fn()
		return
	}
	s.executor.runScopedEntry(&entry{}, func() {
		s.joinInnermostEntry()
		fn()
	})
}

// Abort unwinds the scope's running code, and keeps its pending jobs from running. Any goroutine may call it.
func (s *AbortScope) Abort(cause error) {
	s.entries.abortScope(s, cause)
}

// Release ends the scope. Its pending jobs then run like any other.
func (s *AbortScope) Release() {
	if !s.isReleased {
		s.isReleased = true
		s.entries.countOpenScopes(-1)
	}
}

func (s *AbortScope) isOpenIn(vm *VM) bool { return s.executor == &vm.Executor && !s.isReleased }

// joinInnermostEntry puts the innermost entry in the scope, and unwinds it if the scope has been aborted.
func (s *AbortScope) joinInnermostEntry() {
	isInterrupted := s.entries.joinScope(s)
	if isInterrupted {
		s.executor.unwind()
	}
}

// joinStartingJob puts the job that is starting in the scope.
func (s *AbortScope) joinStartingJob() {
	if current := s.entries.innermost(); !s.isReleased && current != nil && current.isJob {
		s.joinInnermostEntry()
	}
}
