package network

import (
	"context"
	"errors"
	"io"
	"maps"
	"net"
	"slices"
	"syscall"
	"time"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/builtins"
	"github.com/cloche/cloche/internal/builtins/buffer"
	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/internal/loop"
)

// The read buffer starts small, because most connections are idle, and grows once a read fills it.
const (
	initialReadSize = 4 << 10
	maxReadSize     = 64 << 10
)

// Stream is the Go side of a net.Socket: a connection, a pipe or a TLS session. JavaScript has at most one read and one write in
// progress.
type Stream struct {
	Handle *loop.Handle
	// Context is canceled when the stream is closed.
	Context context.Context

	host       *builtins.Host
	conn       io.ReadWriteCloser
	readBuffer []byte
	// As in Node, a stream keeps the loop alive only while it is referenced and has an operation in progress.
	referenced   bool
	pendingCount int
}

// NewStream returns a stream with a loop handle of the given kind. conn may be nil if the stream connects later.
func NewStream(h *builtins.Host, kind string, conn io.ReadWriteCloser) *Stream {
	ctx, cancel := context.WithCancel(context.Background())
	s := &Stream{Context: ctx, host: h, conn: conn, referenced: true}
	if conn == nil {
		s.conn = unconnected{}
	}
	s.Handle = h.Loop.OpenHandle(kind, func() {
		cancel()
		s.conn.Close()
	})
	s.Handle.SetRef(false)
	// A pipe connects to another process, which the peer tracker does not observe.
	if kind != "PipeWrap" {
		s.Handle.IsLocal = GetAccess(h).IsLocal
	}
	return s
}

// unconnected is the connection of a stream that has not connected yet.
type unconnected struct{}

func (unconnected) Read([]byte) (int, error)  { return 0, syscall.ENOTCONN }
func (unconnected) Write([]byte) (int, error) { return 0, syscall.ENOTCONN }
func (unconnected) Close() error              { return nil }

// Go runs work on a new goroutine. It then calls the function that work returns on the loop, unless the stream has been closed.
func (s *Stream) Go(work func() (then func())) {
	s.addPending(1)
	go func() {
		then := work()
		s.Handle.Post(func() {
			s.addPending(-1)
			then()
		})
	}()
}

// addPending adds delta to the number of operations in progress, and updates the handle's reference.
func (s *Stream) addPending(delta int) {
	s.pendingCount += delta
	s.Handle.SetRef(s.referenced && s.pendingCount > 0)
}

// connect dials address, and calls callback with an error or null.
func (s *Stream) connect(address Address, local net.Addr, callback goja.Value) {
	access := GetAccess(s.host)
	s.Go(func() func() {
		conn, err := access.Dial(s.Context, address, local)
		if err != nil {
			return func() { s.host.Call(callback, nil, NewSystemError(s.host.VM, err, "connect", address)) }
		}
		cancelClose := context.AfterFunc(s.Context, func() { conn.Close() })
		return func() {
			cancelClose()
			s.conn = conn
			s.host.Call(callback, nil, goja.Null())
		}
	})
}

// NewHandleObject returns a socket's _handle, with the stream's methods and those in extra, which may be nil.
func (s *Stream) NewHandleObject(extra map[string]builtins.Function) *goja.Object {
	methods := map[string]builtins.Function{
		"read":         s.read,
		"write":        s.write,
		"shutdown":     s.shutdown,
		"setRef":       s.setRef,
		"configure":    s.configure,
		"localAddress": s.newAddressGetter(net.Conn.LocalAddr),
		"peerAddress":  s.newAddressGetter(net.Conn.RemoteAddr),
		"close":        func(*builtins.Host, goja.FunctionCall) goja.Value { s.Handle.Close(); return nil },
	}
	maps.Copy(methods, extra)
	return s.host.BindNatives(methods)
}

// read(callback) calls callback with an error, or with null and a Buffer, which is null at the end of the stream.
func (s *Stream) read(h *builtins.Host, call goja.FunctionCall) goja.Value {
	callback := call.Argument(0)
	conn := s.conn
	readBuffer := s.readBuffer
	s.readBuffer = nil
	if readBuffer == nil {
		readBuffer = make([]byte, initialReadSize)
	}
	s.Go(func() func() {
		size, err := io.ReadAtLeast(conn, readBuffer, 1)
		data := slices.Clone(readBuffer[:size])
		return func() {
			s.readBuffer = readBuffer
			if size == initialReadSize && size == len(readBuffer) {
				s.readBuffer = make([]byte, maxReadSize)
			}
			switch {
			case len(data) > 0:
				h.Call(callback, nil, goja.Null(), buffer.New(h, data))
			case errors.Is(err, io.EOF):
				h.Call(callback, nil, goja.Null(), goja.Null())
			default:
				h.Call(callback, nil, NewSystemError(h.VM, err, "read", Address{}))
			}
		}
	})
	return nil
}

// write(callback, chunk, encoding, ...) returns the number of bytes if they were written synchronously. Otherwise it returns that
// number negated, and calls callback on completion.
func (s *Stream) write(h *builtins.Host, call goja.FunctionCall) goja.Value {
	var data []byte
	for i := 1; i < len(call.Arguments); i += 2 {
		chunk, ok := ecma.GetBytes(call.Arguments[i])
		if !ok {
			chunk = buffer.ReadEncoding(h.VM, call.Argument(i+1)).Encode(call.Arguments[i])
		}
		data = append(data, chunk...)
	}
	conn := s.conn
	rest := data[tryWrite(s.conn, data):]
	if len(rest) == 0 {
		return h.ToValue(len(data))
	}
	s.runWithCallback(call.Argument(0), "write", func() error {
		_, err := conn.Write(rest)
		return err
	})
	return h.ToValue(-len(data))
}

// shutdown(callback) closes the write side; a unidirectional pipe is closed entirely. It returns true if it completed synchronously,
// and otherwise calls callback.
func (s *Stream) shutdown(h *builtins.Host, call goja.FunctionCall) goja.Value {
	closeWrite := s.conn.Close
	if duplex, ok := s.conn.(interface{ CloseWrite() error }); ok {
		closeWrite = duplex.CloseWrite
	}
	// Errors are ignored: if the peer has disconnected, the next read reports it.
	if _, isSystemConn := s.conn.(syscall.Conn); isSystemConn {
		_ = closeWrite()
		return h.ToValue(true)
	}
	s.runWithCallback(call.Argument(0), "shutdown", func() error {
		_ = closeWrite()
		return nil
	})
	return nil
}

// runWithCallback runs work on a new goroutine, and calls callback with its error, if any.
func (s *Stream) runWithCallback(callback goja.Value, operation string, work func() error) {
	s.Go(func() func() {
		if err := work(); err != nil {
			return func() { s.host.Call(callback, nil, NewSystemError(s.host.VM, err, operation, Address{})) }
		}
		return func() { s.host.Call(callback, nil) }
	})
}

func (s *Stream) setRef(_ *builtins.Host, call goja.FunctionCall) goja.Value {
	s.referenced = call.Argument(0).ToBoolean()
	s.addPending(0)
	return nil
}

// configure(option, value) sets a TCP option. That fails only on a broken connection, which the next read reports.
func (s *Stream) configure(_ *builtins.Host, call goja.FunctionCall) goja.Value {
	tcp, ok := s.conn.(*net.TCPConn)
	if !ok {
		return nil
	}
	switch value := call.Argument(1); call.Argument(0).String() {
	case "noDelay":
		_ = tcp.SetNoDelay(value.ToBoolean())
	case "keepAlive":
		idle := time.Duration(value.ToInteger()) * time.Millisecond
		_ = tcp.SetKeepAliveConfig(net.KeepAliveConfig{Enable: idle >= 0, Idle: idle})
	case "reset":
		_ = tcp.SetLinger(0)
	}
	return nil
}

func (s *Stream) newAddressGetter(getAddress func(net.Conn) net.Addr) builtins.Function {
	return func(h *builtins.Host, _ goja.FunctionCall) goja.Value {
		if tcp, ok := s.conn.(*net.TCPConn); ok {
			return newAddressObject(h, getAddress(tcp))
		}
		return nil
	}
}

// newAddressObject returns { address, family, port } for TCP, and the path for a Unix socket.
func newAddressObject(h *builtins.Host, address net.Addr) goja.Value {
	tcp, ok := address.(*net.TCPAddr)
	if !ok {
		return h.ToValue(address.String())
	}
	family := "IPv6"
	if len(tcp.IP) == net.IPv4len {
		family = "IPv4"
	}
	return h.NewRecord("address", tcp.AddrPort().Addr().String(), "family", family, "port", tcp.Port)
}
