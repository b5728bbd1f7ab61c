package web

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"io/fs"
	"math"
	"net"
	"net/http"
	"slices"
	"sync"
	"unicode/utf8"

	"github.com/coder/websocket"
	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/builtins"
	"github.com/cloche/cloche/internal/builtins/buffer"
	"github.com/cloche/cloche/internal/builtins/network"
	"github.com/cloche/cloche/internal/builtins/process"
	"github.com/cloche/cloche/internal/ecma"
)

var webSocketNatives = map[string]builtins.Function{"connect": connectWebSocket}

// maxMessageSize limits the decompressed size of a received message.
const maxMessageSize = 128 << 20

// webSocket is a client connection, whose protocol github.com/coder/websocket implements. JavaScript has at most one read, and one
// write or close, in progress.
type webSocket struct {
	*network.Stream
	host *builtins.Host
	conn *websocket.Conn
	// waitForClose is set by close. It waits for the closing handshake, and returns the error that a read would have returned.
	waitForClose func() error
}

// connectWebSocket(url, host, port, protocols, headers, callback) starts the handshake, and returns the socket's methods. headers
// alternates names and values. callback receives an error, or null, the protocol and the extensions.
func connectWebSocket(h *builtins.Host, call goja.FunctionCall) goja.Value {
	s := &webSocket{Stream: network.NewStream(h, "WebSocket", nil), host: h}
	url := call.Argument(0).String()
	callback := call.Argument(5)
	address := network.Address{Host: call.Argument(1).String(), Port: int(call.Argument(2).ToInteger())}
	options := &websocket.DialOptions{
		HTTPClient: s.newHTTPClient(address), HTTPHeader: http.Header{"User-Agent": {"node"}}, Subprotocols: ecma.ToTexts(ecma.ListElements(call.Argument(3))),
		// As in Node, the server may compress, and the client never does.
		CompressionMode: websocket.CompressionContextTakeover, CompressionThreshold: math.MaxInt,
	}
	for pair := range slices.Chunk(ecma.ListElements(call.Argument(4)), 2) {
		options.HTTPHeader.Set(pair[0].String(), string(buffer.Latin1.Encode(pair[1])))
	}
	s.Go(func() func() {
		conn, response, err := websocket.Dial(s.Context, url, options) //nolint:bodyclose // The library owns the body.
		if err != nil {
			return func() { h.Call(callback, nil, s.newHandshakeError(err, address)) }
		}
		conn.SetReadLimit(maxMessageSize)
		context.AfterFunc(s.Context, func() { _ = conn.CloseNow() })
		return func() {
			s.conn = conn
			h.Call(callback, nil, goja.Null(), h.ToValue(conn.Subprotocol()), h.ToValue(response.Header.Get("Sec-WebSocket-Extensions")))
		}
	})
	return h.BindNatives(map[string]builtins.Function{
		"read":    s.read,
		"write":   s.write,
		"close":   s.close,
		"destroy": func(*builtins.Host, goja.FunctionCall) goja.Value { s.Handle.Close(); return nil },
	})
}

// newHTTPClient returns a client that connects only to address, subject to the realm's grant. Its connections are closed with the
// socket.
func (s *webSocket) newHTTPClient(address network.Address) *http.Client {
	access := network.GetAccess(s.host)
	verify, _ := process.LookupEnv(s.host, "NODE_TLS_REJECT_UNAUTHORIZED")
	return &http.Client{
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		Transport: &http.Transport{
			DialContext: func(context.Context, string, string) (net.Conn, error) {
				conn, err := access.Dial(s.Context, address, nil)
				if err == nil {
					context.AfterFunc(s.Context, func() { conn.Close() })
				}
				return conn, err
			},
			TLSClientConfig:    &tls.Config{InsecureSkipVerify: verify == "0"},
			DisableCompression: true,
		},
	}
}

// newHandshakeError returns the error for a handshake that failed.
func (s *webSocket) newHandshakeError(err error, address network.Address) goja.Value {
	switch {
	case errors.As(err, new(*tls.CertificateVerificationError)), errors.As(err, new(tls.RecordHeaderError)):
		return network.NewTLSError(s.host.VM, err)
	case errors.As(err, new(*net.OpError)), errors.Is(err, fs.ErrPermission):
		return network.NewSystemError(s.host.VM, err, "connect", address)
	default:
		return s.host.WrapGoError(err)
	}
}

// read(onMessage, onEnd) calls onMessage with a string or an ArrayBuffer, or passes onEnd to [webSocket.reportEnd] if the connection
// has ended.
func (s *webSocket) read(h *builtins.Host, call goja.FunctionCall) goja.Value {
	onMessage := call.Argument(0)
	onEnd := call.Argument(1)
	s.Go(func() func() {
		kind, data, err := s.conn.Read(s.Context)
		switch {
		case errors.Is(err, net.ErrClosed):
			return func() { s.endAfterCloseHandshake(onEnd, err) }
		case err != nil:
			return func() { s.reportEnd(onEnd, err) }
		case kind == websocket.MessageBinary:
			return func() { h.Call(onMessage, nil, h.ToValue(h.NewArrayBuffer(data))) }
		case utf8.Valid(data):
			text := string(data)
			return func() { h.Call(onMessage, nil, h.ToValue(text)) }
		default:
			_ = s.conn.Close(websocket.StatusInvalidFramePayloadData, "")
			return func() { s.reportEnd(onEnd, errors.New("Received invalid UTF-8 in text frame.")) }
		}
	})
	return nil
}

// reportEnd calls callback with null and the code and reason of the server's close frame, or with an error if there was no close
// frame.
func (s *webSocket) reportEnd(callback goja.Value, err error) {
	h := s.host
	if frame, ok := errors.AsType[websocket.CloseError](err); ok {
		h.Call(callback, nil, goja.Null(), h.ToValue(int(frame.Code)), h.ToValue(frame.Reason))
	} else {
		h.Call(callback, nil, h.WrapGoError(err))
	}
}

// endAfterCloseHandshake is reportEnd for a read that failed on a closed connection, in which case close may have consumed the
// server's close frame.
func (s *webSocket) endAfterCloseHandshake(callback goja.Value, err error) {
	waitForClose := s.waitForClose
	s.Go(func() func() {
		if waitForClose != nil {
			err = waitForClose()
		}
		return func() { s.reportEnd(callback, err) }
	})
}

// write(messages, callback) sends messages, which alternates an isText flag and bytes that JavaScript no longer modifies. The next
// read reports a failure.
func (s *webSocket) write(h *builtins.Host, call goja.FunctionCall) goja.Value {
	type message struct {
		kind websocket.MessageType
		data []byte
	}
	var messages []message
	for pair := range slices.Chunk(ecma.ListElements(call.Argument(0)), 2) {
		next := message{kind: websocket.MessageBinary}
		next.data, _ = ecma.GetBytes(pair[1])
		if pair[0].ToBoolean() {
			next.kind = websocket.MessageText
		}
		messages = append(messages, next)
	}
	callback := call.Argument(1)
	s.Go(func() func() {
		for _, next := range messages {
			if s.conn.Write(s.Context, next.kind, next.data) != nil {
				break
			}
		}
		return func() { h.Call(callback, nil) }
	})
	return nil
}

// close(code, reason) starts the closing handshake. A read reports its result.
func (s *webSocket) close(_ *builtins.Host, call goja.FunctionCall) goja.Value {
	code := websocket.StatusCode(call.Argument(0).ToInteger())
	reason := call.Argument(1).String()
	waitForClose := sync.OnceValue(func() error {
		// Conn.Close returns the server's close frame only if its code differs.
		return cmp.Or(s.conn.Close(code, reason), error(websocket.CloseError{Code: code, Reason: reason}))
	})
	s.waitForClose = waitForClose
	go func() { _ = waitForClose() }()
	return nil
}
