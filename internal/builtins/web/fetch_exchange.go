package web

import (
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"io"
	"math"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/builtins"
	"github.com/cloche/cloche/internal/builtins/buffer"
	"github.com/cloche/cloche/internal/builtins/network"
	"github.com/cloche/cloche/internal/builtins/process"
	"github.com/cloche/cloche/internal/builtins/zlib"
	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/internal/engine"
	"github.com/cloche/cloche/internal/fileurl"
	"github.com/cloche/cloche/internal/loop"
	"github.com/cloche/cloche/internal/vfs"
)

const (
	bodyReadSize = 32 << 10
	// idleConnectionTimeout is below the five seconds after which a Node server closes an idle connection.
	idleConnectionTimeout = 4 * time.Second
	// maxContentCodings limits the number of compression layers in a response.
	maxContentCodings = 5
)

// connectionPool holds a realm's idle connections. Closing handle closes them.
type connectionPool struct {
	transport *http.Transport
	handle    *loop.Handle
}

var (
	verifyingPoolSlot = engine.NewRealmSlot[*connectionPool]()
	insecurePoolSlot  = engine.NewRealmSlot[*connectionPool]()
)

// getTransport returns the realm's HTTP transport for the current value of NODE_TLS_REJECT_UNAUTHORIZED.
func getTransport(h *builtins.Host) *http.Transport {
	setting, _ := process.LookupEnv(h, "NODE_TLS_REJECT_UNAUTHORIZED")
	isInsecure := setting == "0"
	slot := verifyingPoolSlot
	if isInsecure {
		slot = insecurePoolSlot
	}
	p := slot.GetOrCreate(h.VM, func() *connectionPool {
		access := network.GetAccess(h)
		return &connectionPool{transport: &http.Transport{
			DialContext: func(ctx context.Context, _, target string) (net.Conn, error) {
				return access.Dial(ctx, parseHostPort(target), nil)
			},
			TLSClientConfig:     &tls.Config{InsecureSkipVerify: isInsecure},
			DisableCompression:  true,
			IdleConnTimeout:     idleConnectionTimeout,
			MaxIdleConnsPerHost: math.MaxInt,
		}}
	})
	if p.handle == nil || p.handle.IsClosed() {
		p.handle = h.Loop.OpenHandle("FetchPool", p.transport.CloseIdleConnections)
		p.handle.SetRef(false)
	}
	return p.transport
}

func parseHostPort(target string) network.Address {
	host, port, _ := net.SplitHostPort(target)
	number, _ := strconv.Atoi(port)
	return network.Address{Host: host, Port: number}
}

// exchange is one request and its response, sent with Go's HTTP client.
type exchange struct {
	*network.Stream
	host *builtins.Host
	// upload receives a streaming request body.
	upload  *io.PipeWriter
	body    io.Reader
	address network.Address
}

// sendRequest(url, method, headers, body, callback) starts an exchange, and returns an object with the methods read, write and close.
// headers alternates names and values. body is a view, null, or for a streaming body its length, with -1 for unknown. callback
// receives an error, or null, the status, the status text and the headers.
func sendRequest(h *builtins.Host, call goja.FunctionCall) goja.Value {
	x := &exchange{host: h}
	transport := getTransport(h)
	callback := call.Argument(4)
	x.Stream = network.NewStream(h, "FetchRequest", nil)
	request := x.newRequest(call)
	x.Go(func() func() {
		response, err := transport.RoundTrip(request)
		if err != nil {
			return func() { x.reportError(callback, err) }
		}
		context.AfterFunc(x.Context, func() { response.Body.Close() })
		return func() { x.handleResponse(response, callback) }
	})
	return h.BindNatives(map[string]builtins.Function{
		"read":  x.read,
		"write": x.write,
		"close": func(*builtins.Host, goja.FunctionCall) goja.Value { x.Handle.Close(); return nil },
	})
}

func (x *exchange) newRequest(call goja.FunctionCall) *http.Request {
	// The URL is already serialized. net/url would escape it again, or reject it.
	scheme, rest, _ := strings.Cut(call.Argument(0).String(), "://")
	authority, target, _ := strings.Cut(rest, "/")
	location := &url.URL{Scheme: scheme, Host: authority, Opaque: "/" + target}
	if strings.HasPrefix(target, "/") {
		path, query, _ := strings.Cut("/"+target, "?")
		location.Opaque = ""
		location.Path = string(fileurl.PercentDecode(path))
		location.RawPath = path
		location.RawQuery = query
	}
	// Header names keep the caller's case, so a nil User-Agent is needed to suppress Go's default.
	request := &http.Request{Method: call.Argument(1).String(), URL: location, Header: http.Header{"User-Agent": nil}}
	for pair := range slices.Chunk(x.host.CollectIterable(call.Argument(2)), 2) {
		request.Header[pair[0].String()] = []string{string(buffer.Latin1.Encode(pair[1]))}
	}
	if data, ok := ecma.GetBytes(call.Argument(3)); ok && len(data) > 0 {
		request.ContentLength = int64(len(data))
		request.GetBody = func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(data)), nil }
		request.Body, _ = request.GetBody()
	} else if goja.IsNumber(call.Argument(3)) {
		request.Body, x.upload = io.Pipe()
		request.ContentLength = max(-1, call.Argument(3).ToInteger())
		context.AfterFunc(x.Context, func() { x.upload.CloseWithError(context.Canceled) })
	}
	x.address = parseHostPort(authority)
	if x.address.Host == "" {
		x.address = network.Address{Host: location.Hostname(), Port: map[string]int{"http": 80, "https": 443}[scheme]}
	}
	return request.WithContext(x.Context)
}

var contentCodings = map[string]string{"gzip": "gzip", "x-gzip": "gzip", "deflate": "deflate-any", "br": "brotli"}

func (x *exchange) handleResponse(response *http.Response, callback goja.Value) {
	h := x.host
	x.body = response.Body
	codings := strings.Split(strings.ToLower(strings.Join(response.Header.Values("Content-Encoding"), ",")), ",")
	if len(codings) > maxContentCodings {
		x.reportError(callback, errors.New("too many content encodings in the response"))
		return
	}
	for _, coding := range slices.Backward(codings) {
		format, ok := contentCodings[strings.TrimSpace(coding)]
		if !ok || response.ContentLength == 0 {
			x.body = response.Body
			break
		}
		x.body = zlib.NewReader(format, x.body, nil)
	}
	// net/http removes Transfer-Encoding and Connection from the headers.
	if len(response.TransferEncoding) > 0 {
		response.Header["Transfer-Encoding"] = response.TransferEncoding
	}
	if response.Close && response.ProtoAtLeast(1, 1) && response.Header["Connection"] == nil {
		response.Header.Set("Connection", "close")
	}
	var headers []any
	for name, values := range response.Header {
		for _, value := range values {
			headers = append(headers, strings.ToLower(name), buffer.Latin1.Decode(h.VM, []byte(value)))
		}
	}
	_, text, _ := strings.Cut(response.Status, " ")
	h.Call(callback, nil, goja.Null(), h.ToValue(response.StatusCode), h.ToValue(text), h.NewArray(headers...))
}

// read(callback) calls callback with an error, or with null, a chunk of the response body, and whether it is the last.
func (x *exchange) read(h *builtins.Host, call goja.FunctionCall) goja.Value {
	callback := call.Argument(0)
	x.Go(func() func() {
		readBuffer := readBuffers.Get().(*[bodyReadSize]byte)
		defer readBuffers.Put(readBuffer)
		size, err := x.body.Read(readBuffer[:])
		if size == 0 && err != nil && err != io.EOF {
			return func() { x.reportError(callback, err) }
		}
		data := slices.Clone(readBuffer[:size])
		return func() { h.Call(callback, nil, goja.Null(), h.NewUint8Array(data), h.ToValue(err == io.EOF)) }
	})
	return nil
}

var readBuffers = sync.Pool{New: func() any { return new([bodyReadSize]byte) }}

// write(bytes, callback) sends a chunk of the request body, or ends the body if bytes is null. callback receives whether the write
// succeeded.
func (x *exchange) write(h *builtins.Host, call goja.FunctionCall) goja.Value {
	data, ok := ecma.GetBytes(call.Argument(0))
	if !ok {
		x.upload.Close()
		return nil
	}
	data = slices.Clone(data)
	callback := call.Argument(1)
	x.Go(func() func() {
		_, err := x.upload.Write(data)
		return func() { h.Call(callback, nil, h.ToValue(err == nil)) }
	})
	return nil
}

// reportError calls callback with the error that undici uses as the cause of a failed fetch.
func (x *exchange) reportError(callback goja.Value, err error) {
	vm := x.host.VM
	var cause *goja.Object
	switch failed, _ := errors.AsType[*net.OpError](err); {
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		cause = vm.NewError("Error", "UND_ERR_SOCKET", "other side closed")
	case errors.As(err, new(*tls.CertificateVerificationError)), errors.As(err, new(tls.RecordHeaderError)):
		cause = network.NewTLSError(vm, err)
	case errors.As(err, new(vfs.AccessDenied)), failed != nil && failed.Op == "dial":
		cause = network.NewSystemError(vm, err, "connect", x.address)
	case failed != nil:
		cause = network.NewSystemError(vm, err, failed.Op, network.Address{})
	case x.body != nil:
		cause = zlib.NewError(vm, err)
	default:
		cause = vm.NewError("Error", "UND_ERR", "%s", err)
	}
	x.host.Call(callback, nil, cause)
}
