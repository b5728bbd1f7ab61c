package hotreload

import (
	"slices"
	"weak"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/internal/engine"
	"github.com/cloche/cloche/internal/extension"
	"github.com/cloche/cloche/internal/listeners"
	"github.com/cloche/cloche/internal/loader"
	"github.com/cloche/cloche/internal/loop"
)

// resourceTracker closes timers, listeners, sockets, subprocesses and instrumentation hooks with the module version that created them.
type resourceTracker struct {
	*programRealm
	requests *requestTracker

	listeners    *listeners.Tracker
	socketOwners map[*goja.Object]*resourceOwner
	// callbackOwner owns what an accept callback creates, although the callback belongs to a replaced version.
	callbackOwner *loader.Entry
	isSweepQueued bool
}

// resourceOwner determines when a resource is closed: once module is replaced or lease has ended, and no request can be using it.
type resourceOwner struct {
	// module may be nil.
	module *loader.Entry
	// lease is nil except for a connection that a server has accepted.
	lease *lease
	// request, if not nil, created the resource.
	request *trackedRequest
	// isShared marks a resource that other requests may use. It stays open until the requests of generation and later have drained.
	isShared   bool
	generation int
}

func newResourceTracker(realm *programRealm, requests *requestTracker) *resourceTracker {
	r := &resourceTracker{programRealm: realm, requests: requests, listeners: listeners.Track(realm.realm), socketOwners: map[*goja.Object]*resourceOwner{}}
	r.host.Loop.OnOpen = r.trackHandle
	r.listeners.OnAdd = func(listener *listeners.Listener) {
		owner := r.assignOwner(isSocket(listener.Target()))
		// The listener's record must not keep the module alive. It has weak references to its modules.
		owner.module = nil
		listener.Owner = owner
	}
	extension.For(r.realm).ExtendBuiltin("net", func(exports *goja.Object) {
		r.interceptMethod(ecma.Get(exports.Get("Socket"), "prototype"), "connect", func(call goja.FunctionCall, connect goja.Value) goja.Value {
			result := r.host.Call(connect, call.This, call.Arguments...)
			r.trackSocket(call.This, r.assignOwner(true))
			return result
		})
	})
	// All callers of watchFile for one path share a timer, which must outlive the first caller. Only their listeners are removed.
	extension.For(r.realm).ExtendBuiltin("fs", func(exports *goja.Object) {
		r.interceptMethod(exports, "watchFile", func(call goja.FunctionCall, watchFile goja.Value) (watcher goja.Value) {
			r.runWithoutOwner(func() { watcher = r.host.Call(watchFile, call.This, call.Arguments...) })
			return watcher
		})
	})
	return r
}

func isSocket(emitter *goja.Object) bool {
	return ecma.IsCallable(emitter.Get("setNoDelay"))
}

// assignOwner returns the owner for a resource that the running code creates: the innermost module on the stack that has
// not been replaced. If the stack has only replaced modules, the resource is closed once the old requests have ended.
func (r *resourceTracker) assignOwner(isShared bool) *resourceOwner {
	owner := &resourceOwner{request: r.requests.currentRequest(), isShared: isShared, generation: r.requests.currentGeneration()}
	for scope := range r.host.Scopes.Callers() {
		if entry := loader.OwnerOf(scope); entry != nil {
			owner.module = entry
			if !entry.IsReplaced() {
				return owner
			}
		}
	}
	if r.callbackOwner != nil {
		owner.module = r.callbackOwner
	} else if owner.module != nil && owner.request == nil {
		// The code may be handling a request whose async context was lost, so it waits for every draining generation.
		owner.isShared = true
		owner.generation = 0
		r.scheduleSweep()
	}
	return owner
}

// runAsOwner calls fn, and assigns to entry the resources that replaced modules create meanwhile.
func (r *resourceTracker) runAsOwner(entry *loader.Entry, fn func()) {
	defer func() { r.callbackOwner = nil }()
	r.callbackOwner = entry
	fn()
}

// runWithoutOwner calls fn, and assigns no owner to the handles that it opens.
func (r *resourceTracker) runWithoutOwner(fn func()) {
	defer func() { r.host.Loop.OnOpen = r.trackHandle }()
	r.host.Loop.OnOpen = nil
	fn()
}

// trackHandle assigns an owner to each kind of handle that can stay open indefinitely. Others, such as a file read, close themselves.
func (r *resourceTracker) trackHandle(handle *loop.Handle) {
	switch handle.Kind {
	case "Timeout", "Immediate":
		owner := r.assignOwner(false)
		if r.isExpired(owner) {
			handle.Close()
		} else if handle.Kind == "Timeout" {
			handle.Owner = owner
		}
	case "ProcessWrap", "WebSocket":
		handle.Owner = r.assignOwner(true)
	case "Instrumentation":
		handle.Owner = r.assignOwner(false)
	}
}

// trackSocket records the owner of a net.Socket until that closes.
func (r *resourceTracker) trackSocket(value goja.Value, owner *resourceOwner) {
	socket, ok := value.(*goja.Object)
	if !ok || owner.module == nil && owner.lease == nil {
		return
	}
	r.socketOwners[socket] = owner
	r.host.Invoke(socket, "once", r.host.ToValue("close"), r.host.ToValue(func(goja.FunctionCall) goja.Value {
		delete(r.socketOwners, socket)
		return goja.Undefined()
	}))
}

// isExpired reports whether a resource with owner should be closed now.
func (r *resourceTracker) isExpired(owner *resourceOwner) bool {
	hasOwnerEnded := owner.module != nil && owner.module.IsReplaced() || owner.lease != nil && owner.lease.isEnded
	return hasOwnerEnded && !r.isInUse(owner)
}

// isInUse reports whether a request in flight may be using a resource with owner.
func (r *resourceTracker) isInUse(owner *resourceOwner) bool {
	return owner.request.isInFlight() || owner.isShared && !r.requests.isDrainedSince(owner.generation)
}

func (r *resourceTracker) scheduleSweep() {
	if r.isSweepQueued {
		return
	}
	r.isSweepQueued = true
	r.inbox.Post(func() {
		r.isSweepQueued = false
		r.sweep(nil)
	})
}

// sweep closes every expired resource. swap is that of the update that has just finished, or nil.
func (r *resourceTracker) sweep(swap *loader.Swap) {
	// Listeners are removed first, so that old code does not observe its socket closing and reconnect.
	for _, listener := range r.listeners.ListListeners() {
		thrown := r.host.Catch(func() { r.sweepListener(listener, swap) })
		if thrown != nil {
			r.printUncaught(thrown)
		}
	}
	for _, handle := range r.host.Loop.ListHandles() {
		if owner, ok := handle.Owner.(*resourceOwner); ok && r.isExpired(owner) {
			handle.Close()
		}
	}
	for socket, owner := range r.socketOwners {
		if !r.isExpired(owner) {
			continue
		}
		delete(r.socketOwners, socket)
		// An HTTP agent may be reusing the socket for another module's request.
		if ecma.IsNullish(socket.Get("_httpMessage")) {
			r.host.Invoke(socket, "destroy")
		}
	}
}

// isReplacedScope reports whether scope belongs to a replaced module. A scope that has been garbage-collected does.
func isReplacedScope(scope weak.Pointer[engine.Scope]) bool {
	live := scope.Value()
	return live == nil || loader.OwnerOf(live) != nil && loader.OwnerOf(live).IsReplaced()
}

// sweepListener removes listener if a replaced module defines its function or has added it.
func (r *resourceTracker) sweepListener(listener *listeners.Listener, swap *loader.Swap) {
	owner, _ := listener.Owner.(*resourceOwner)
	isAddedByReplaced := len(listener.CallerScopes) > 0 && isReplacedScope(listener.CallerScopes[0])
	if owner == nil || !isReplacedScope(listener.FunctionScope) && !isAddedByReplaced || r.isInUse(owner) {
		return
	}
	// If an unchanged module added an imported function, the listener follows that import to its new version.
	if swap != nil && !slices.ContainsFunc(listener.CallerScopes, isReplacedScope) {
		if successor := findSuccessorExport(listener.Function(), loader.OwnerOf(listener.FunctionScope.Value()), swap); successor != nil {
			listener.Replace(successor)
			return
		}
	}
	listener.Remove()
}

// findSuccessorExport returns the function that the new version of old exports under the same name as old exported function, or nil.
func findSuccessorExport(function *goja.Object, old *loader.Entry, swap *loader.Swap) *goja.Object {
	if old == nil || old.Module() == nil || old.HasFailed() {
		return nil
	}
	successor := swap.Successor(old)
	if successor == nil || successor.Module() == nil {
		return nil
	}
	for _, name := range old.Module().ExportNames() {
		binding := successor.Module().Binding(name)
		if binding == nil || old.Module().Binding(name).Value() != function {
			continue
		}
		if exported, ok := binding.Value().(*goja.Object); ok && ecma.IsCallable(exported) {
			return exported
		}
	}
	return nil
}
