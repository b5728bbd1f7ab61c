// Package listeners records the listeners that modules add to EventEmitters and EventTargets. Package clearcache
// uses the records to report what retains a module, and package hotreload to remove a replaced module's listeners.
// The records hold only weak references.
package listeners

import (
	"maps"
	"slices"
	"weak"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/builtins"
	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/internal/engine"
	"github.com/cloche/cloche/internal/extension"
	"github.com/cloche/cloche/sandbox"
)

const (
	eventTargetMethod = "addEventListener"
	// minSweepThreshold is the number of records below which those of collected listeners are not deleted.
	minSweepThreshold = 64
)

// onceMethods maps an EventEmitter method to the one that calls it with a one-time wrapper.
var onceMethods = map[string]string{"addListener": "once", "prependListener": "prependOnceListener"}

// Tracker holds the listener records of one realm.
type Tracker struct {
	// OnAdd, if not nil, is called with each new record, after the listener has been added.
	OnAdd func(*Listener)

	host *builtins.Host
	// records is nil until [Track] is called.
	records map[listenerKey]*Listener
	// sweepThreshold is the size of records at which the next sweep runs.
	sweepThreshold int
}

type listenerKey struct {
	target, function weak.Pointer[goja.Object]
	// event is a string or a *goja.Symbol.
	event any
}

// Listener records that a module's function has been added to an EventEmitter or an EventTarget.
type Listener struct {
	// FunctionScope is the scope of the module that defines the function.
	FunctionScope weak.Pointer[engine.Scope]
	// CallerScopes lists the scopes of the modules that were on the stack when the listener was added, innermost first.
	CallerScopes []weak.Pointer[engine.Scope]
	// Owner is for use by [Tracker.OnAdd].
	Owner any

	listenerKey
	tracker *Tracker
	// addMethod is the name of the method that added the listener.
	addMethod  string
	useCapture bool
}

var trackerSlot = engine.NewRealmSlot[*Tracker]()

// For returns the tracker of realm. It records nothing until [Track] is called.
func For(realm *sandbox.Realm) *Tracker {
	host := extension.For(realm).Host()
	return trackerSlot.GetOrCreate(host.VM, func() *Tracker { return &Tracker{host: host} })
}

// Track starts to record the listeners that are added in realm, and returns its tracker. Later calls only return the tracker.
func Track(realm *sandbox.Realm) *Tracker {
	t := For(realm)
	if t.records != nil {
		return t
	}
	t.records = map[listenerKey]*Listener{}
	extension.For(realm).ExtendBuiltin("events", func(exports *goja.Object) {
		prototype := exports.Get("prototype").(*goja.Object)
		addListener := t.interceptMethod(prototype, "addListener")
		ecma.Must(prototype.Set("on", addListener))
		t.interceptMethod(prototype, "prependListener")
	})
	extension.For(realm).ExtendBuiltin("internal/event", func(exports *goja.Object) {
		t.interceptMethod(ecma.Get(exports.Get("EventTarget"), "prototype").(*goja.Object), eventTargetMethod)
	})
	return t
}

// interceptMethod replaces the method of prototype with a wrapper that records each listener, and returns the wrapper.
func (t *Tracker) interceptMethod(prototype *goja.Object, method string) goja.Value {
	original := prototype.Get(method)
	wrapper := t.host.NewFunction(method, 2, func(call goja.FunctionCall) goja.Value {
		result := t.host.Call(original, call.This, call.Arguments...)
		t.recordListener(method, call)
		return result
	})
	ecma.Must(prototype.Set(method, wrapper))
	return wrapper
}

// recordListener records the listener that a call of method has added, unless no module defines it.
func (t *Tracker) recordListener(method string, call goja.FunctionCall) {
	target, hasTarget := call.This.(*goja.Object)
	function, hasFunction := call.Argument(1).(*goja.Object)
	if !hasTarget || !hasFunction {
		return
	}
	scope := t.host.Scopes.Find(function)
	if scope == nil {
		scope = t.host.Scopes.Find(function.Get("handleEvent"))
	}
	// EventEmitter's once adds a wrapper, whose listener property is the module's function.
	if wrapped, ok := function.Get("listener").(*goja.Object); ok && scope == nil && method != eventTargetMethod {
		function = wrapped
		scope = t.host.Scopes.Find(wrapped)
		method = onceMethods[method]
	}
	if scope == nil {
		return
	}
	listener := &Listener{FunctionScope: scope.Weak(), CallerScopes: listCallerScopes(t.host.VM), tracker: t, addMethod: method}
	listener.listenerKey = listenerKey{target: weak.Make(target), function: weak.Make(function), event: call.Argument(0)}
	if _, isSymbol := listener.event.(*goja.Symbol); !isSymbol {
		listener.event = call.Argument(0).String()
	}
	listener.useCapture = call.Argument(2).StrictEquals(t.host.ToValue(true)) || ecma.Get(call.Argument(2), "capture").ToBoolean()
	if len(t.records) >= t.sweepThreshold {
		t.sweepCollected()
	}
	t.records[listener.listenerKey] = listener
	if t.OnAdd != nil {
		t.OnAdd(listener)
	}
}

// listCallerScopes returns the scopes of the modules on the stack, innermost first and without duplicates.
func listCallerScopes(vm *engine.VM) (scopes []weak.Pointer[engine.Scope]) {
	for scope := range vm.Scopes.Callers() {
		if !slices.Contains(scopes, scope.Weak()) {
			scopes = append(scopes, scope.Weak())
		}
	}
	return scopes
}

// sweepCollected deletes the records whose target or function has been garbage-collected.
func (t *Tracker) sweepCollected() {
	maps.DeleteFunc(t.records, func(key listenerKey, _ *Listener) bool {
		return key.target.Value() == nil || key.function.Value() == nil
	})
	t.sweepThreshold = max(minSweepThreshold, 2*len(t.records))
}

// ListListeners returns all records, in no particular order. It includes listeners that JavaScript code has since removed.
func (t *Tracker) ListListeners() []*Listener {
	t.sweepCollected()
	return slices.Collect(maps.Values(t.records))
}

// Target returns the EventEmitter or EventTarget, or nil once it has been garbage-collected.
func (l *Listener) Target() *goja.Object { return l.target.Value() }

// Function returns the listener function, or nil once it has been garbage-collected.
func (l *Listener) Function() *goja.Object { return l.function.Value() }

// Event returns the event name, which is a string or a symbol.
func (l *Listener) Event() goja.Value { return l.tracker.host.ToValue(l.event) }

// CountRegistrations returns how many times the function is currently registered for the event.
func (l *Listener) CountRegistrations() (count int) {
	host := l.tracker.host
	target := l.Target()
	function := l.Function()
	if target == nil || function == nil {
		return 0
	}
	for _, registered := range host.CollectIterable(host.Invoke(host.Require("events"), "getEventListeners", target, l.Event())) {
		if registered.SameAs(function) {
			count++
		}
	}
	return count
}

// Remove removes the record and every registration of the function, and reports whether there was any.
func (l *Listener) Remove() bool {
	host := l.tracker.host
	target := l.Target()
	function := l.Function()
	delete(l.tracker.records, l.listenerKey)
	count := l.CountRegistrations()
	for range count {
		if l.addMethod == eventTargetMethod {
			host.Invoke(target, "removeEventListener", l.Event(), function, host.ToValue(l.useCapture))
		} else {
			host.Invoke(target, "removeListener", l.Event(), function)
		}
	}
	return count > 0
}

// Replace removes the listener. If it was registered, Replace adds function with the same method, event and CallerScopes.
func (l *Listener) Replace(function *goja.Object) {
	host := l.tracker.host
	target := l.Target()
	wasRegistered := l.Remove()
	if !wasRegistered {
		return
	}
	host.Invoke(target, l.addMethod, l.Event(), function, host.ToValue(l.useCapture))
	if added := l.tracker.records[listenerKey{target: l.target, function: weak.Make(function), event: l.event}]; added != nil {
		added.CallerScopes = l.CallerScopes
	}
}
