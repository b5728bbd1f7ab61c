package hotreload

import (
	"slices"

	"github.com/cloche/cloche/internal/builtins"
	"github.com/cloche/cloche/internal/loader"
)

// requestTracker counts the requests in flight, so that each keeps the module versions and resources that it started with.
type requestTracker struct {
	*programRealm
	updates *updateState
	// onOldRequestEnded is called when a request of an earlier generation ends.
	onOldRequestEnded func()

	latest *generation
	// draining lists the earlier generations that still have requests in flight, oldest first.
	draining []*generation
}

// generation is the set of requests that began between two updates.
type generation struct {
	number       int
	requestCount int
	// pin holds the module versions that later updates have replaced.
	pin loader.Pin
}

// trackedRequest is the value of requestKey in the async context of the code that handles a request.
type trackedRequest struct {
	tracker *requestTracker
	// generation is nil once the request has ended.
	generation *generation
}

type requestKey struct{}

func newRequestTracker(realm *programRealm, updates *updateState, onOldRequestEnded func()) *requestTracker {
	t := &requestTracker{programRealm: realm, updates: updates, onOldRequestEnded: onOldRequestEnded, latest: &generation{}}
	t.loader.Registry().UsePins(func() *loader.Pin {
		if request := t.currentRequest(); request != nil {
			return &request.generation.pin
		}
		return nil
	})
	return t
}

// beginRequest adds a request to the latest generation.
func (t *requestTracker) beginRequest() *trackedRequest {
	t.latest.requestCount++
	return &trackedRequest{tracker: t, generation: t.latest}
}

// currentRequest returns the request in the current async context, or nil if there is none or it has ended.
func (t *requestTracker) currentRequest() *trackedRequest {
	if request, _ := builtins.AsyncValue(t.host.VM, requestKey{}).(*trackedRequest); request.isInFlight() {
		return request
	}
	return nil
}

// currentGeneration returns the number of the first generation that the running code can serve.
// For the code that an uncommitted update evaluates, that is the next one.
func (t *requestTracker) currentGeneration() int {
	if t.updates.isUncommitted() && t.currentRequest() == nil {
		return t.latest.number + 1
	}
	return t.latest.number
}

// listPins returns the pins to which an update must add the versions that it replaces.
func (t *requestTracker) listPins() []*loader.Pin {
	pins := []*loader.Pin{&t.latest.pin}
	for _, earlier := range t.draining {
		pins = append(pins, &earlier.pin)
	}
	return pins
}

func (t *requestTracker) startGeneration() {
	if t.latest.requestCount > 0 {
		t.draining = append(t.draining, t.latest)
	}
	t.latest = &generation{number: t.latest.number + 1}
}

// isDrainedSince reports whether every generation from number up to, but excluding, the latest has no request in flight.
func (t *requestTracker) isDrainedSince(number int) bool {
	return len(t.draining) == 0 || t.draining[len(t.draining)-1].number < number
}

// isInFlight returns false for a nil receiver.
func (r *trackedRequest) isInFlight() bool { return r != nil && r.generation != nil }

// runInContext calls fn with r in the async context.
func (r *trackedRequest) runInContext(fn func()) {
	if r.tracker.currentRequest() == r {
		fn()
		return
	}
	vm := r.tracker.host.VM
	vm.AsyncContext.Run(builtins.WithAsyncValue(vm, requestKey{}, r), fn)
}

// end removes r from its generation. Later calls have no effect.
func (r *trackedRequest) end() {
	if r.generation == nil {
		return
	}
	t := r.tracker
	isOld := r.generation != t.latest
	r.generation.requestCount--
	r.generation = nil
	if isOld {
		t.draining = slices.DeleteFunc(t.draining, func(other *generation) bool { return other.requestCount == 0 })
		t.onOldRequestEnded()
	}
}
