package hotreload

import (
	"context"
	"embed"
	"errors"
	"io"
	"maps"
	"net/http"
	"slices"
	"time"

	"github.com/dop251/goja"
	"golang.org/x/text/encoding/charmap"

	"github.com/cloche/cloche/internal/builtins"
	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/internal/engine"
)

//go:embed fetch.js
var scriptFiles embed.FS

var library = engine.NewLibrary("cloche:hotreload", scriptFiles)

const (
	requestChunkSize = 32 << 10
	// flushDelay is how long a chunk is buffered, so that a short body is sent whole, with a Content-Length.
	flushDelay = 2 * time.Millisecond
	// maxPendingParts is the number of parts that fetch.js can send without waiting: the head, a chunk and the end.
	maxPendingParts = 3
)

// exchange connects the goroutine of one HTTP request to the entry's fetch method on the realm's goroutine.
type exchange struct {
	*programRealm
	program *program
	request *http.Request
	parts   chan responsePart

	// The remaining fields belong to the realm's goroutine.
	tracked   *trackedRequest
	onAbort   goja.Value
	isAborted bool
}

// responsePart is the head of a response, a chunk of its body, or its end.
type responsePart struct {
	// status is set for the head, and for a failure.
	status int
	header http.Header

	chunk     []byte
	onWritten func()

	isEnd, isFailure bool
}

// ServeHTTP passes request to the entry's `export default { fetch }`, after waiting for the first load.
// It responds with status 503 if there is no such export, and with 500 if fetch throws.
func (a *App) ServeHTTP(writer http.ResponseWriter, request *http.Request) {
	p := a.program.Load()
	x := &exchange{programRealm: p.programRealm, program: p, request: request, parts: make(chan responsePart, maxPendingParts)}
	controller := http.NewResponseController(writer)
	// fetch may respond while it reads the body. The call fails only for writers that always allow that.
	_ = controller.EnableFullDuplex()
	p.inbox.Post(func() {
		if p.updates.isRunning {
			x.callFetch()
		} else {
			p.updates.callWhenSettled(func(Update) { x.callFetch() })
		}
	})
	var flushTimer <-chan time.Time
	isHeadSent := false
	for {
		select {
		case <-flushTimer:
			_ = controller.Flush() // A disconnect also cancels the request's context.
		case <-request.Context().Done():
			p.inbox.Post(x.abort)
			return
		case <-p.ended:
			failResponse(writer, request, isHeadSent, http.StatusServiceUnavailable)
			return
		case part := <-x.parts:
			if part.isFailure {
				failResponse(writer, request, isHeadSent, part.status)
			}
			if part.isEnd {
				return
			}
			part.writeTo(writer)
			isHeadSent = true
			flushTimer = time.After(flushDelay)
		}
	}
}

func (p responsePart) writeTo(writer http.ResponseWriter) {
	if p.header == nil {
		_, _ = writer.Write(p.chunk) // A disconnect also cancels the request's context.
		p.onWritten()
		return
	}
	maps.Copy(writer.Header(), p.header)
	// A nil value disables net/http's content sniffing, which could serve a user's text as HTML.
	if _, hasType := writer.Header()["Content-Type"]; !hasType {
		writer.Header()["Content-Type"] = nil
	}
	writer.WriteHeader(p.status)
}

// failResponse responds with status. If the head is already sent, it aborts
// the connection instead, so that the client does not treat the body as complete.
func failResponse(writer http.ResponseWriter, request *http.Request, isHeadSent bool, status int) {
	if !isHeadSent {
		http.Error(writer, http.StatusText(status), status)
	} else if request.Context().Value(http.ServerContextKey) != nil {
		// Only an http.Server recovers this panic.
		panic(http.ErrAbortHandler)
	}
}

func (x *exchange) callFetch() {
	if x.isAborted || x.program.readFetchAddress() == nil {
		x.parts <- responsePart{isEnd: true, isFailure: true, status: http.StatusServiceUnavailable}
		return
	}
	x.tracked = x.program.requests.beginRequest()
	x.tracked.runInContext(func() {
		promise := x.host.Invoke(x.host.LoadScript(library, "fetch.js", nil), "handleRequest", x.program.defaultExport, x.toJSObject())
		x.host.Await(promise, func(result goja.Value, isFulfilled bool) {
			if !isFulfilled && !x.isAborted {
				x.printUncaught(result)
			}
			x.parts <- responsePart{isEnd: true, isFailure: !isFulfilled, status: http.StatusInternalServerError}
			x.tracked.end()
		})
	})
}

// abort aborts the Request's signal after the client has disconnected.
func (x *exchange) abort() {
	x.isAborted = true
	if x.onAbort != nil {
		x.tracked.runInContext(func() { x.callProtected(x.onAbort) })
		x.tracked.end()
	}
}

// toJSObject returns an object of the type Exchange in fetch.js.
func (x *exchange) toJSObject() goja.Value {
	request := x.request
	scheme := "http://"
	if request.TLS != nil {
		scheme = "https://"
	}
	headers := []any{x.host.NewArray("host", request.Host)}
	for name, values := range request.Header {
		for _, value := range values {
			text, _ := charmap.ISO8859_1.NewDecoder().String(value)
			headers = append(headers, x.host.NewArray(name, text))
		}
	}
	hasBody := request.ContentLength != 0 && request.Method != http.MethodGet && request.Method != http.MethodHead
	object := x.host.NewRecord("url", scheme+request.Host+request.URL.RequestURI(), "method", request.Method,
		"headers", x.host.NewArray(headers...), "hasBody", hasBody)
	ecma.Must(object.SetPrototype(x.host.BindNatives(map[string]builtins.Function{
		"readChunk": x.readChunk, "writeHead": x.writeHead, "writeChunk": x.writeChunk, "onAbort": x.setOnAbort,
	})))
	return object
}

func (x *exchange) setOnAbort(_ *builtins.Host, call goja.FunctionCall) goja.Value {
	x.onAbort = call.Argument(0)
	return nil
}

func (x *exchange) readChunk(host *builtins.Host, call goja.FunctionCall) goja.Value {
	callback := call.Argument(0)
	host.Loop.RunInGoroutine("HTTPRequestBody", func(context.Context) func() {
		chunk := make([]byte, requestChunkSize)
		size, err := io.ReadAtLeast(x.request.Body, chunk, 1)
		return func() {
			switch {
			case size > 0:
				host.Call(callback, nil, host.NewUint8Array(slices.Clone(chunk[:size])))
			case errors.Is(err, io.EOF):
				host.Call(callback, nil, goja.Null())
			default:
				host.Call(callback, nil, goja.Null(), host.ToValue(err.Error()))
			}
		}
	})
	return nil
}

func (x *exchange) writeHead(host *builtins.Host, call goja.FunctionCall) goja.Value {
	header := http.Header{}
	for field := range slices.Chunk(host.CollectIterable(call.Argument(1)), 2) {
		// Encoding cannot fail, because a Headers object holds only Latin-1 text.
		value, _ := charmap.ISO8859_1.NewEncoder().String(field[1].String())
		header.Add(field[0].String(), value)
	}
	x.parts <- responsePart{status: int(call.Argument(0).ToInteger()), header: header}
	return nil
}

func (x *exchange) writeChunk(host *builtins.Host, call goja.FunctionCall) goja.Value {
	chunk, _ := ecma.GetBytes(call.Argument(0))
	callback := call.Argument(1)
	x.parts <- responsePart{chunk: slices.Clone(chunk), onWritten: func() { x.inbox.Post(func() { host.Call(callback, nil) }) }}
	return nil
}
