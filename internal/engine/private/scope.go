package private

import (
	"iter"
	"reflect"
	"unsafe"

	"github.com/dop251/goja"
)

// Scopes associates owners with the scopes of one runtime, which goja calls stashes.
//
// An owner is stored in a marker: a scope without variables, allocated together with the owner.
// The chain of an owned function ends in its marker, the boundary and the global scope, so a marker is a scope whose parent is the boundary.
type Scopes struct {
	runtime  *goja.Runtime
	boundary unsafe.Pointer

	// callProbe calls probe from JavaScript code in the global scope, and probe calls pending.
	callProbe goja.Callable
	probe     goja.Value
	pending   func()
}

// markerType is the struct of a stash followed by its owner. [Check] sets it and ownerOffset.
var (
	markerType  reflect.Type
	ownerOffset uintptr
)

func defineMarkerType() {
	markerType = reflect.StructOf([]reflect.StructField{{Name: "Stash", Type: stashOuter.structType}, {Name: "Owner", Type: reflect.TypeFor[any]()}})
	ownerOffset = markerType.Field(1).Offset
}

func getOwner(marker unsafe.Pointer) *any { return (*any)(unsafe.Add(marker, ownerOffset)) }

// NewScopes returns the scopes of runtime. It must be called once for each runtime.
func NewScopes(runtime *goja.Runtime) *Scopes {
	return &Scopes{runtime: runtime}
}

// SetOwner inserts a marker around function, if it is a JavaScript function that was created in the global scope.
// That function, and every function that it creates, then keeps owner alive.
func (s *Scopes) SetOwner(function goja.Value, owner any) {
	enclosing := functionStash.of(function)
	if enclosing == nil || *stashOuter.in(*enclosing) != nil {
		return
	}
	if s.boundary == nil {
		s.boundary = reflect.New(stashOuter.structType).UnsafePointer()
		*stashOuter.in(s.boundary) = *enclosing
	}
	marker := reflect.New(markerType).UnsafePointer()
	*stashOuter.in(marker) = s.boundary
	*getOwner(marker) = owner
	*enclosing = marker
}

func (s *Scopes) findOwner(stash unsafe.Pointer) any {
	for stash != nil && s.boundary != nil {
		outer := *stashOuter.in(stash)
		if outer == s.boundary {
			return *getOwner(stash)
		}
		stash = outer
	}
	return nil
}

// FunctionOwner returns the owner of the scope in which a JavaScript function was created, or nil.
func (s *Scopes) FunctionOwner(function goja.Value) any {
	if stash := functionStash.of(function); stash != nil {
		return s.findOwner(*stash)
	}
	return nil
}

func (s *Scopes) getFrameOwner(index int) any {
	return s.findOwner(*frameStash.in(getFrame(s.runtime, index)))
}

// CallSiteOwner returns the owner of the JavaScript code whose call expression invoked the running Go function, or nil.
func (s *Scopes) CallSiteOwner() any {
	return s.getFrameOwner(CallDepth(s.runtime) - 1)
}

// FrameOwners yields the owner of each call frame that has one, innermost first.
func (s *Scopes) FrameOwners() iter.Seq[any] {
	return func(yield func(any) bool) {
		depth := CallDepth(s.runtime)
		if depth == 0 {
			return
		}
		// goja saves no frame when it calls a Go constructor or accessor, so one more call is made to save the running scope.
		var owner any
		s.runInGlobalScope(func() { owner = s.getFrameOwner(depth) })
		for index := depth - 1; ; index-- {
			if owner != nil && !yield(owner) || index < 0 {
				return
			}
			owner = s.getFrameOwner(index)
		}
	}
}

// The name keeps the frame out of stack traces.
var probeProgram = goja.MustCompile("cloche:engine:probe", "probe => { probe() }", true)

// runInGlobalScope calls fn in a new call frame, unless the runtime has been interrupted or its stack is full.
// The call depth must not be 0, since goja would then run its promise jobs.
func (s *Scopes) runInGlobalScope(fn func()) {
	if s.callProbe == nil {
		function, err := s.runtime.RunProgram(probeProgram)
		if err != nil {
			return
		}
		s.callProbe, _ = goja.AssertFunction(function)
		s.probe = s.runtime.ToValue(func(goja.FunctionCall) goja.Value {
			s.pending()
			return goja.Undefined()
		})
	}
	s.pending = fn
	// An interrupt stays pending, and stops the caller's JavaScript code.
	_, _ = s.callProbe(goja.Undefined(), s.probe)
	s.pending = nil
}
