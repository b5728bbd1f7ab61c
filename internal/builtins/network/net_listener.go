package network

import (
	"cmp"
	"context"
	"net"
	"time"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/builtins"
	"github.com/cloche/cloche/internal/loop"
)

// acceptRetryDelay is the delay after a failed accept, for example when the process has run out of descriptors.
const acceptRetryDelay = 50 * time.Millisecond

// openListener(options) binds synchronously, and returns a server's _handle. Calling its onConnection method again transfers the port
// to another server without dropping a connection.
func openListener(h *builtins.Host, call goja.FunctionCall) goja.Value {
	address := readAddress(h, call.Argument(0))
	access := GetAccess(h)
	listener, err := access.Listen(address)
	if err != nil {
		address.Host = cmp.Or(address.Host, "::")
		panic(NewSystemError(h.VM, err, "listen", address))
	}
	ctx, cancel := context.WithCancel(context.Background())
	handle := h.Loop.OpenHandle("TCPServerWrap", func() {
		cancel()
		listener.Close()
	})
	handle.IsLocal = access.IsLocal
	var callback goja.Value
	go acceptConnections(ctx, listener, handle, func(conn net.Conn) {
		h.Call(callback, nil, NewStream(h, "TCPSocketWrap", conn).NewHandleObject(nil))
	})
	return h.BindNatives(map[string]builtins.Function{
		"onConnection": func(_ *builtins.Host, call goja.FunctionCall) goja.Value { callback = call.Argument(0); return nil },
		"localAddress": func(*builtins.Host, goja.FunctionCall) goja.Value { return newAddressObject(h, listener.Addr()) },
		"close":        func(*builtins.Host, goja.FunctionCall) goja.Value { handle.Close(); return nil },
		"setRef": func(_ *builtins.Host, call goja.FunctionCall) goja.Value {
			handle.SetRef(call.Argument(0).ToBoolean())
			return nil
		},
	})
}

// acceptConnections calls deliver on the loop for each connection. When ctx is canceled it closes the connections that are not yet
// delivered.
func acceptConnections(ctx context.Context, listener net.Listener, handle *loop.Handle, deliver func(net.Conn)) {
	for ctx.Err() == nil {
		conn, err := listener.Accept()
		if err != nil {
			select {
			case <-ctx.Done():
			case <-time.After(acceptRetryDelay):
			}
			continue
		}
		cancelClose := context.AfterFunc(ctx, func() { conn.Close() })
		handle.Post(func() {
			cancelClose()
			deliver(conn)
		})
	}
}
