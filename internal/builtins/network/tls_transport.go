package network

import (
	"bytes"
	"net"
	"slices"
	"sync"
	"time"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/builtins"
	"github.com/cloche/cloche/internal/builtins/buffer"
	"github.com/cloche/cloche/internal/ecma"
)

// transportConn is the net.Conn under a TLS session. It exchanges records with a JavaScript transport, an object with the methods
// requestData() and send(bytes, callback). Read and Write block until the loop has run those methods.
type transportConn struct {
	// Conn is nil: crypto/tls calls only the methods defined below.
	net.Conn
	host      *builtins.Host
	stream    *Stream
	transport goja.Value

	mutex         sync.Mutex
	received      bytes.Buffer
	ended         bool
	dataAvailable chan struct{}
}

// feed(bytes) appends data that the transport has received. null signals the end of the stream.
func (c *transportConn) feed(_ *builtins.Host, call goja.FunctionCall) goja.Value {
	data, hasData := ecma.GetBytes(call.Argument(0))
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.received.Write(data)
	c.ended = c.ended || !hasData
	select {
	case c.dataAvailable <- struct{}{}:
	default:
	}
	return nil
}

func (c *transportConn) Read(p []byte) (int, error) {
	for {
		c.mutex.Lock()
		size, err := c.received.Read(p)
		ended := c.ended
		c.mutex.Unlock()
		if err == nil || ended {
			return size, err
		}
		c.stream.Handle.Post(func() { c.host.Invoke(c.transport, "requestData") })
		if err := c.waitFor(c.dataAvailable); err != nil {
			return 0, err
		}
	}
}

func (c *transportConn) Write(p []byte) (int, error) {
	data := slices.Clone(p)
	sent := make(chan struct{})
	done := sync.OnceFunc(func() { close(sent) })
	c.stream.Handle.Post(func() {
		c.host.Invoke(c.transport, "send", buffer.New(c.host, data), c.host.ToValue(done))
	})
	return len(p), c.waitFor(sent)
}

func (c *transportConn) waitFor(event <-chan struct{}) error {
	select {
	case <-event:
		return nil
	case <-c.stream.Context.Done():
		return net.ErrClosed
	}
}

func (*transportConn) SetWriteDeadline(time.Time) error { return nil }
