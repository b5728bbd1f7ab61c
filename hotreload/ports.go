package hotreload

import (
	"slices"
	"time"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/builtins"
	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/internal/extension"
	"github.com/cloche/cloche/internal/loader"
	"github.com/cloche/cloche/internal/loop"
)

// rebindTimeout is how long a port without a server stays open for a new version to listen on.
const rebindTimeout = 5 * time.Second

// portManager keeps listening sockets open between versions of a server. It owns each socket, and
// intercepts net.Server's listen to give the server a lease instead of the socket's handle.
type portManager struct {
	*programRealm
	updates   *updateState
	requests  *requestTracker
	resources *resourceTracker

	ports []*port
	// netModule is the exports of node:net, or nil until that is loaded.
	netModule *goja.Object
	// leaseKey is the property of a server that holds its lease.
	leaseKey *goja.Symbol
	// hasBoundPort is set if the update in progress has bound a new address.
	hasBoundPort bool
}

// port is a listening socket.
type port struct {
	address listenAddress
	handle  goja.Value
	// activeLease is nil while the port has no server.
	activeLease *lease
	// pendingLease, if not nil, becomes active when the update in progress commits.
	pendingLease *lease
	// waiters holds the connections and requests that arrived while activeLease was nil.
	waiters     []func(*lease)
	rebindTimer *loop.Handle
	isClosed    bool
}

// listenAddress is either a host and a port, or the path of a Unix socket.
type listenAddress struct {
	host, path string
	port       int64
}

// lease is one server's use of a port.
type lease struct {
	port         *port
	server       *goja.Object
	onConnection goja.Value
	// callers lists the project modules that were on the stack of listen, innermost first.
	callers []*loader.Entry
	// generation is the number of the request generation in which listen was called.
	generation int
	// shadowedMethods names the methods of server that [portManager.shadowCloseMethods] has replaced.
	shadowedMethods []string
	isEnded         bool
}

func newPortManager(realm *programRealm, updates *updateState, requests *requestTracker, resources *resourceTracker) *portManager {
	m := &portManager{programRealm: realm, updates: updates, requests: requests, resources: resources, leaseKey: goja.NewSymbol("port")}
	extension.For(m.realm).ExtendBuiltin("net", func(exports *goja.Object) {
		m.netModule = exports
		prototype := ecma.Get(exports.Get("Server"), "prototype").(*goja.Object)
		m.interceptMethod(prototype, "listen", m.interceptListen)
		// The inherited emit is read on each call, so that a later patch of EventEmitter applies to servers.
		m.host.DefineMethod(prototype, "emit", 1, func(call goja.FunctionCall) goja.Value {
			return m.interceptEmit(call, prototype.Prototype().Get("emit"))
		})
	})
	return m
}

// interceptListen replaces net.Server's listen, which is passed as listen. It reuses the port of an earlier version if it can.
func (m *portManager) interceptListen(call goja.FunctionCall, listen goja.Value) goja.Value {
	host := m.host
	normalized := host.Invoke(m.netModule, "_normalizeArgs", ecma.NewArray(host.Runtime, call.Arguments))
	options := ecma.Get(normalized, "0")
	server := call.This.ToObject(host.Runtime)
	hasOption := func(name string) bool { return !ecma.IsNullish(ecma.Get(options, name)) }
	if slices.ContainsFunc([]string{"fd", "handle", "_handle", "onConnection"}, hasOption) || server.Get("_handle").ToBoolean() {
		return host.Call(listen, server, call.Arguments...)
	}
	overrideOption := func(name string, value goja.Value) goja.Value {
		return host.Invoke(host.Intrinsic("Object"), "assign", host.NewRecord("port", goja.Undefined()), options, host.NewRecord(name, value))
	}
	l := m.newLease(server)
	address := readListenAddress(options)
	l.port = m.reclaimPort(address)
	if l.port == nil {
		l.port = m.bindPort(address, overrideOption("signal", goja.Undefined()), server, listen)
		if l.port == nil {
			return server
		}
	}
	ecma.Must(server.DefineDataPropertySymbol(m.leaseKey, host.ToValue(l), goja.FLAG_TRUE, goja.FLAG_TRUE, goja.FLAG_FALSE))
	arguments := []goja.Value{overrideOption("handle", m.newLeaseHandle(l))}
	if callback := ecma.Get(normalized, "1"); ecma.IsCallable(callback) {
		arguments = append(arguments, callback)
	}
	host.Call(listen, server, arguments...)
	l.port.pendingLease = l
	// A port that has had a server is transferred only when the update commits.
	mayRollBack := m.updates.isRunning && m.updates.isUncommitted()
	isNewPort := l.port.activeLease == nil && l.port.rebindTimer == nil
	if !mayRollBack || isNewPort {
		m.activatePendingLease(l.port)
	}
	return server
}

func readListenAddress(options goja.Value) listenAddress {
	if path := ecma.Get(options, "path"); path.ToBoolean() && ecma.IsNullish(ecma.Get(options, "port")) {
		return listenAddress{path: path.String()}
	}
	return listenAddress{host: ecma.Get(options, "host").String(), port: ecma.Get(options, "port").ToInteger()}
}

func (m *portManager) newLease(server *goja.Object) *lease {
	l := &lease{server: server, generation: m.requests.currentGeneration()}
	for scope := range m.host.Scopes.Callers() {
		if entry := loader.OwnerOf(scope); entry != nil && isProjectFile(entry) {
			l.callers = append(l.callers, entry)
		}
	}
	return l
}

// isOutdated reports whether entry has been replaced, or is in the plan of the update in progress.
func (m *portManager) isOutdated(entry *loader.Entry) bool {
	return entry.IsReplaced() || m.updates.current != nil && m.updates.current.plan.isStale[entry]
}

// reclaimPort returns the port at address if it has no server, or one of an earlier version. Otherwise it returns nil.
func (m *portManager) reclaimPort(address listenAddress) *port {
	isEphemeral := address.path == "" && address.port == 0
	for _, p := range m.ports {
		l := p.activeLease
		// A package that listens after an await has no project module on its stack, so its generation decides.
		isReclaimable := l == nil || slices.ContainsFunc(l.callers, m.isOutdated) ||
			len(l.callers) == 0 && !isEphemeral && l.generation < m.requests.currentGeneration()
		switch {
		case p.pendingLease != nil || !isReclaimable:
		case p.address == address:
			return p
		case address.port != 0 && address.port == p.address.port:
			// The same port number cannot be bound for another host while p is open.
			m.closePort(p)
			return nil
		}
	}
	return nil
}

// bindPort opens a port through a private net.Server. If that fails, it forwards the error event to server and returns nil.
func (m *portManager) bindPort(address listenAddress, options goja.Value, server *goja.Object, listen goja.Value) *port {
	host := m.host
	privateServer := host.Construct(m.netModule.Get("Server"))
	host.Call(listen, privateServer, options)
	p := &port{address: address, handle: privateServer.Get("_handle")}
	if !p.handle.ToBoolean() {
		host.Invoke(privateServer, "on", host.ToValue("error"), host.Invoke(server.Get("emit"), "bind", server, host.ToValue("error")))
		return nil
	}
	host.Invoke(p.handle, "onConnection", host.ToValue(func(call goja.FunctionCall) goja.Value {
		connection := call.Argument(0)
		p.waitForLease(func(l *lease) {
			if l == nil {
				host.Invoke(connection, "close")
			} else {
				host.Call(l.onConnection, nil, connection)
			}
		})
		return goja.Undefined()
	}))
	m.ports = append(m.ports, p)
	m.hasBoundPort = m.updates.current != nil
	return p
}

// waitForLease calls callback with the active lease as soon as p has one, or with nil if p closes first.
func (p *port) waitForLease(callback func(*lease)) {
	if p.activeLease != nil || p.isClosed {
		callback(p.activeLease)
	} else {
		p.waiters = append(p.waiters, callback)
	}
}

// newLeaseHandle returns the object that the server of l uses as its listening handle.
func (m *portManager) newLeaseHandle(l *lease) goja.Value {
	return m.host.BindNatives(map[string]builtins.Function{
		"onConnection": func(_ *builtins.Host, call goja.FunctionCall) goja.Value {
			l.onConnection = call.Argument(0)
			return nil
		},
		"localAddress": func(host *builtins.Host, _ goja.FunctionCall) goja.Value {
			return host.Invoke(l.port.handle, "localAddress")
		},
		"setRef": func(*builtins.Host, goja.FunctionCall) goja.Value { return nil },
		"close": func(*builtins.Host, goja.FunctionCall) goja.Value {
			switch l {
			case l.port.pendingLease:
				l.port.pendingLease = nil
			case l.port.activeLease:
				m.closePort(l.port)
			}
			return nil
		},
	})
}

// shadowCloseMethods lets dispose callbacks close their servers without dropping connections. Until the
// update ends, close only ends the server's lease, and the methods that close connections have no effect.
func (m *portManager) shadowCloseMethods() {
	for _, p := range m.ports {
		l := p.activeLease
		if l == nil {
			continue
		}
		for _, name := range []string{"close", "closeAllConnections", "closeIdleConnections"} {
			if !ecma.IsCallable(l.server.Get(name)) || slices.Contains(l.server.GetOwnPropertyNames(), name) {
				continue
			}
			l.shadowedMethods = append(l.shadowedMethods, name)
			ecma.DefineHidden(l.server, name, m.host.NewFunction(name, 0, func(call goja.FunctionCall) goja.Value {
				if name == "close" {
					m.endLease(l)
					if callback := call.Argument(0); ecma.IsCallable(callback) {
						m.host.Loop.NextTick(func() { m.host.Call(callback, nil) })
					}
				}
				return l.server
			}))
		}
	}
}

// reassignPorts decides which server has each port, after the current update has committed or rolled back.
func (m *portManager) reassignPorts() {
	for _, p := range slices.Clone(m.ports) {
		if l := p.activeLease; l != nil {
			for _, name := range l.shadowedMethods {
				ecma.Must(l.server.Delete(name))
			}
			l.shadowedMethods = nil
			if m.isOrphaned(l) {
				m.endLease(l)
			}
		}
		if p.pendingLease != nil && (m.isOrphaned(p.pendingLease) || m.updates.current.isRolledBack && p.activeLease != nil) {
			m.endLease(p.pendingLease)
		}
		switch {
		case p.pendingLease != nil:
			m.activatePendingLease(p)
		case p.activeLease == nil && m.hasBoundPort && !m.updates.current.isRolledBack:
			// The server has moved to another address.
			m.closePort(p)
		}
	}
	m.hasBoundPort = false
}

// isOrphaned reports whether the module that called listen has been replaced, or
// whether one of its callers has been replaced and the server has no handler left.
func (m *portManager) isOrphaned(l *lease) bool {
	event := "connection"
	if isHTTPServer(l.server) {
		event = "request"
	}
	return len(l.callers) > 0 && l.callers[0].IsReplaced() ||
		slices.ContainsFunc(l.callers, (*loader.Entry).IsReplaced) && !m.host.Invoke(l.server, "listenerCount", m.host.ToValue(event)).ToBoolean()
}

func (m *portManager) activatePendingLease(p *port) {
	pending := p.pendingLease
	if p.activeLease != nil {
		m.endLease(p.activeLease)
	}
	p.activeLease = pending
	p.pendingLease = nil
	m.resumeWaiters(p)
}

// endLease closes the server of l. Its port and its HTTP connections stay open for the next server.
func (m *portManager) endLease(l *lease) {
	host := m.host
	p := l.port
	l.isEnded = true
	switch l {
	case p.pendingLease:
		p.pendingLease = nil
	case p.activeLease:
		p.activeLease = nil
		m.startRebindTimer(p)
	}
	l.callers = nil
	l.onConnection = nil
	host.Call(ecma.Get(ecma.Get(m.netModule.Get("Server"), "prototype"), "close"), l.server)
	if isHTTPServer(l.server) {
		// An own emit bypasses a tracer's patch of the prototype, so the tracer sees a forwarded request only at the new server.
		inheritedEmit := l.server.Get("emit")
		ecma.DefineHidden(l.server, "emit", host.NewFunction("emit", 1, func(call goja.FunctionCall) goja.Value { return m.interceptEmit(call, inheritedEmit) }))
		ecma.Define(l.server, "shouldUpgradeCallback", host.ToValue(func(call goja.FunctionCall) goja.Value {
			if p.activeLease == nil || !isHTTPServer(p.activeLease.server) {
				return host.ToValue(true)
			}
			return host.Invoke(p.activeLease.server, "shouldUpgradeCallback", call.Arguments...)
		}))
	}
	m.resources.scheduleSweep()
}

// startRebindTimer closes p after rebindTimeout. The timer restarts if it expires during an update.
func (m *portManager) startRebindTimer(p *port) {
	m.resources.runWithoutOwner(func() {
		p.rebindTimer = m.host.Loop.SetTimer(rebindTimeout, false, func() {
			if m.updates.current != nil {
				m.startRebindTimer(p)
			} else {
				m.closePort(p)
			}
		})
	})
}

func (m *portManager) closePort(p *port) {
	m.host.Invoke(p.handle, "close")
	p.activeLease = nil
	p.isClosed = true
	m.ports = slices.DeleteFunc(m.ports, func(other *port) bool { return other == p })
	m.resumeWaiters(p)
}

// resumeWaiters cancels the rebind timer of p and schedules its waiters, after p has got a server or has closed.
func (m *portManager) resumeWaiters(p *port) {
	if p.rebindTimer != nil {
		p.rebindTimer.Close()
		p.rebindTimer = nil
	}
	waiters := p.waiters
	p.waiters = nil
	for _, callback := range waiters {
		m.inbox.Post(func() { p.waitForLease(callback) })
	}
}
