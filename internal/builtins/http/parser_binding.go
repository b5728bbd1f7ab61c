package http

import (
	"slices"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/builtins"
	"github.com/cloche/cloche/internal/builtins/buffer"
	"github.com/cloche/cloche/internal/ecma"
)

// The property keys at which an HTTPParser stores its callbacks.
const (
	onMessageBegin    = "0"
	onHeaders         = "1"
	onHeadersComplete = "2"
	onBody            = "3"
	onMessageComplete = "4"
)

// parserCallbacks is the [MessageHandler] that calls the callbacks of a JavaScript HTTPParser.
type parserCallbacks struct {
	host       *builtins.Host
	target     *goja.Object
	isResponse bool
}

// newParseFunction(target, isResponse, maxHeaderSize) returns a function execute(bytes), which returns the number of bytes consumed or
// an error. Calling it without bytes signals the end of the input.
//
// The callbacks run in the async context of the newParseFunction call, so a response on a reused connection is handled in the context
// of its own request.
func newParseFunction(h *builtins.Host, call goja.FunctionCall) goja.Value {
	handler := &parserCallbacks{h, call.Argument(0).ToObject(h.Runtime), call.Argument(1).ToBoolean()}
	parser := &Parser{Handler: handler, Responses: handler.isResponse, MaxHeaderSize: int(call.Argument(2).ToInteger())}
	asyncContext := h.AsyncContext.Current()
	return h.ToValue(func(call goja.FunctionCall) goja.Value {
		var consumed int
		var err *ParseError
		data, hasData := ecma.GetBytes(call.Argument(0))
		h.AsyncContext.Run(asyncContext, func() {
			if hasData {
				consumed, err = parser.Execute(data)
			} else {
				err = parser.Finish()
			}
		})
		if err == nil {
			return h.ToValue(consumed)
		}
		object := h.NewError("Error", err.Code, "%s", err)
		ecma.Define(object, "reason", h.ToValue(err.Reason))
		ecma.Define(object, "bytesParsed", h.ToValue(consumed))
		return object
	})
}

// invoke calls the callback at index, if the HTTPParser has one.
func (c *parserCallbacks) invoke(index string, arguments ...goja.Value) goja.Value {
	if callback := c.target.Get(index); !ecma.IsNullish(callback) {
		return c.host.Call(callback, c.target, arguments...)
	}
	return goja.Undefined()
}

func (c *parserCallbacks) decodeLatin1(raw string) goja.Value {
	return buffer.Latin1.Decode(c.host.VM, []byte(raw))
}

func (c *parserCallbacks) decodeFields(fields []string) goja.Value {
	values := make([]any, len(fields))
	for i, field := range fields {
		values[i] = c.decodeLatin1(field)
	}
	return c.host.NewArray(values...)
}

func (c *parserCallbacks) Begin() { c.invoke(onMessageBegin) }

func (c *parserCallbacks) Head(head *Head) BodyAction {
	h := c.host
	method := h.ToValue(head.Method)
	target := c.decodeLatin1(head.Target)
	status := goja.Undefined()
	reason := goja.Undefined()
	if c.isResponse {
		method = goja.Undefined()
		target = goja.Undefined()
		status = h.ToValue(head.Status)
		reason = c.decodeLatin1(head.Reason)
	}
	return BodyAction(c.invoke(onHeadersComplete, h.ToValue(head.Major), h.ToValue(head.Minor), c.decodeFields(head.Headers),
		method, target, status, reason, h.ToValue(head.Upgrade), h.ToValue(head.KeepAlive)).ToInteger())
}

func (c *parserCallbacks) Body(data []byte) { c.invoke(onBody, buffer.New(c.host, slices.Clone(data))) }

func (c *parserCallbacks) End(trailers []string) {
	if len(trailers) > 0 {
		c.invoke(onHeaders, c.decodeFields(trailers), c.host.ToValue(""))
	}
	c.invoke(onMessageComplete)
}
