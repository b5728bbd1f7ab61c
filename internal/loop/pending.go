package loop

import "time"

// requestKinds are the kinds of handle that close after one callback.
var requestKinds = map[string]bool{"CryptoJob": true, "FSReqCallback": true, "GetAddrInfoReqWrap": true, "ThreadPoolRequest": true}

// HasWorkDueBy reports whether a callback is certain to run: a tick, an immediate, the result of a
// request in progress, or a timer that is due by deadline. Unreferenced handles do not count,
// nor do sockets and processes, which may never produce an event.
func (l *Loop) HasWorkDueBy(deadline time.Time) bool {
	if l.HasPendingTicks() || l.IsAlive() && l.hasPostedTasks() {
		return true
	}
	for handle := range l.handles {
		if handle.isReferenced && (requestKinds[handle.Kind] || !handle.isExternal && !handle.dueTime.After(deadline)) {
			return true
		}
	}
	return false
}
