package engine

import (
	"iter"
	"weak"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/internal/engine/private"
)

// Scope encloses one instance of a module's code. Every function of that instance keeps the scope, and so its owner, alive.
type Scope struct {
	Owner any

	templates templateObjects
	weak      weak.Pointer[Scope]
}

// Weak returns a pointer that does not keep s alive. s may be nil.
func (s *Scope) Weak() weak.Pointer[Scope] {
	if s == nil {
		return weak.Pointer[Scope]{}
	}
	if s.weak == (weak.Pointer[Scope]{}) {
		s.weak = weak.Make(s)
	}
	return s.weak
}

// ScopeTracker finds the [Scope] of a function or of a call in progress.
type ScopeTracker struct {
	chains *private.Scopes
}

func newScopeTracker(runtime *goja.Runtime) ScopeTracker {
	return ScopeTracker{chains: private.NewScopes(runtime)}
}

// Enclose puts a new scope around function, which a program has just returned.
// The scope has no variables, so JavaScript code cannot observe it.
func (t *ScopeTracker) Enclose(function goja.Value, owner any) *Scope {
	scope := &Scope{Owner: owner}
	t.chains.SetOwner(function, scope)
	return scope
}

var boundScopeSlot ecma.Slot[Scope]

// Find returns the scope in which function, or the target that it binds, was created, or nil.
func (t *ScopeTracker) Find(function goja.Value) *Scope {
	if scope, ok := t.chains.FunctionOwner(function).(*Scope); ok {
		return scope
	}
	return boundScopeSlot.Get(function)
}

// Inherit gives the bound function the scope of its target.
func (t *ScopeTracker) Inherit(bound *goja.Object, target goja.Value) {
	if scope := t.Find(target); scope != nil {
		boundScopeSlot.Set(bound, scope)
	}
}

// Callers yields the scope of each call in progress that has one, innermost first.
func (t *ScopeTracker) Callers() iter.Seq[*Scope] {
	return func(yield func(*Scope) bool) {
		for owner := range t.chains.FrameOwners() {
			if !yield(owner.(*Scope)) {
				return
			}
		}
	}
}

// Caller returns the first of [ScopeTracker.Callers], or nil.
func (t *ScopeTracker) Caller() *Scope {
	for scope := range t.Callers() {
		return scope
	}
	return nil
}

// findCallSiteScope returns the scope of the frame that called the running Go function, or nil.
func (t *ScopeTracker) findCallSiteScope() *Scope {
	scope, _ := t.chains.CallSiteOwner().(*Scope)
	return scope
}

// ReleasePoppedFrames clears the frames that goja has popped, which would keep the scopes of finished calls alive.
func (t *ScopeTracker) ReleasePoppedFrames() {
	t.chains.ReleasePoppedFrames()
}
