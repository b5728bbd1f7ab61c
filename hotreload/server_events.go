package hotreload

import (
	"net/http"
	"slices"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/ecma"
)

func isHTTPServer(server *goja.Object) bool {
	return ecma.IsCallable(server.Get("closeIdleConnections"))
}

// interceptEmit replaces net.Server's emit, which is passed as emit. It forwards the requests on the connections of an
// ended lease to the port's current server, and tracks the requests and sockets of every other lease.
func (m *portManager) interceptEmit(call goja.FunctionCall, emit goja.Value) goja.Value {
	server := call.This.ToObject(m.host.Runtime)
	var l *lease
	if value := server.GetSymbol(m.leaseKey); value != nil {
		l = value.Export().(*lease)
	}
	event := m.host.Describe(call.Argument(0))
	isRequest := event == "request" || isExpectEvent(event)
	isUpgrade := event == "upgrade" || event == "connect"
	switch {
	case l == nil:
	case l.isEnded && (isRequest || isUpgrade):
		return m.forwardEvent(l.port, slices.Clone(call.Arguments))
	case isRequest && m.requests.currentRequest() == nil && ecma.IsCallable(ecma.Get(call.Argument(2), "writeHead")):
		return m.emitTrackedRequest(call, emit)
	case isUpgrade:
		m.resources.trackSocket(call.Argument(2), &resourceOwner{lease: l})
	case event == "connection" && !isHTTPServer(server):
		m.resources.trackSocket(call.Argument(1), &resourceOwner{lease: l})
	}
	return m.host.Call(emit, server, call.Arguments...)
}

// isExpectEvent reports whether an HTTP server emits event for a request with an Expect header.
func isExpectEvent(event string) bool { return event == "checkContinue" || event == "checkExpectation" }

// forwardEvent calls emit with arguments on the server of p, as soon as it has one.
func (m *portManager) forwardEvent(p *port, arguments []goja.Value) goja.Value {
	if p.activeLease != nil {
		return m.host.Invoke(p.activeLease.server, "emit", arguments...)
	}
	// If these have no listener, the connection answers the Expect header itself, and then emits 'request' if it continues.
	if isExpectEvent(arguments[0].String()) {
		return m.host.ToValue(false)
	}
	p.waitForLease(func(l *lease) {
		isHandled := l != nil && m.host.Invoke(l.server, "emit", arguments...).ToBoolean()
		if !isHandled {
			m.host.Invoke(ecma.Get(arguments[1], "socket"), "destroy")
		}
	})
	return m.host.ToValue(true)
}

// emitTrackedRequest emits a request in its own async context. The request is in flight until its response closes.
func (m *portManager) emitTrackedRequest(call goja.FunctionCall, emit goja.Value) (hasListeners goja.Value) {
	host := m.host
	tracked := m.requests.beginRequest()
	response := call.Argument(2)
	// The connection emits the events of the request and the response, outside the request's async context.
	for _, emitter := range call.Arguments[1:3] {
		originalEmit := ecma.Get(emitter, "emit")
		ecma.DefineHidden(emitter.ToObject(host.Runtime), "emit", host.ToValue(func(emitCall goja.FunctionCall) (result goja.Value) {
			if emitter == response && emitCall.Argument(0).StrictEquals(host.ToValue("close")) {
				defer tracked.end()
			}
			tracked.runInContext(func() { result = host.Call(originalEmit, emitCall.This, emitCall.Arguments...) })
			return result
		}))
	}
	thrown := host.Catch(func() {
		tracked.runInContext(func() { hasListeners = host.Call(emit, call.This, call.Arguments...) })
	})
	if thrown != nil {
		host.Loop.ReportUncaught(thrown)
		m.endFailedResponse(response)
		return host.ToValue(true)
	}
	return hasListeners
}

// endFailedResponse ends the response of a handler that has thrown. In Node the process would exit and close the connection.
func (m *portManager) endFailedResponse(response goja.Value) {
	switch {
	case ecma.Get(response, "writableEnded").ToBoolean():
	case ecma.Get(response, "headersSent").ToBoolean():
		m.host.Invoke(response, "destroy")
	default:
		m.host.Invoke(response, "writeHead", m.host.ToValue(http.StatusInternalServerError), m.host.NewRecord("content-length", 0))
		m.host.Invoke(response, "end")
	}
}
