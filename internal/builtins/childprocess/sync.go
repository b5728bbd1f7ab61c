package childprocess

import (
	"context"
	"io"
	"math"
	"sync"
	"syscall"
	"time"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/builtins"
	"github.com/cloche/cloche/internal/builtins/buffer"
	"github.com/cloche/cloche/internal/builtins/process"
	"github.com/cloche/cloche/internal/ecma"
)

// pollInterval is the interval at which spawnSync checks whether the realm has been aborted.
const pollInterval = 20 * time.Millisecond

// spawnSync(options, poll) runs a subprocess to completion. In addition to the options of startChild it reads input, timeout,
// maxBuffer and killSignal. poll is an empty JavaScript function, which it calls periodically because goja detects an abort only while
// JavaScript runs.
func spawnSync(h *builtins.Host, call goja.FunctionCall) goja.Value {
	options := call.Argument(0)
	c, err := startChild(h, options)
	if err != nil {
		return h.NewRecord("error", newSpawnError(h, err, "spawnSync", options), "status", nil, "signal", nil, "output", nil, "pid", 0)
	}
	defer c.closePipes()
	defer c.killTree()

	ctx, stop := context.WithCancelCause(context.Background())
	defer stop(nil)
	if timeout := ecma.Get(options, "timeout").ToInteger(); timeout > 0 {
		defer time.AfterFunc(time.Duration(timeout)*time.Millisecond, func() { stop(syscall.ETIMEDOUT) }).Stop()
	}
	input, _ := ecma.GetBytes(ecma.Get(options, "input"))
	outputs, finished := c.communicate(input, ecma.Get(options, "maxBuffer").ToInteger(), stop)
	ticker := time.NewTicker(pollInterval)
	defer ticker.Stop()
	h.Loop.CallExternal(func() {
		for stopped := ctx.Done(); finished != nil; {
			select {
			case <-finished:
				finished = nil
			case <-stopped:
				stopped = nil
				_ = c.process.Signal(syscall.Signal(ecma.Get(options, "killSignal").ToInteger())) // The process may have exited.
				c.closePipes()
			case <-ticker.C:
				h.Call(call.Argument(1), nil)
			}
		}
	})

	output := make([]goja.Value, len(outputs))
	for i, data := range outputs {
		output[i] = goja.Null()
		if data != nil {
			output[i] = buffer.New(h, data)
		}
	}
	status, signal := c.getExitStatus(h)
	result := h.NewRecord("status", status, "signal", signal, "output", ecma.NewArray(h.Runtime, output), "pid", c.process.Pid)
	if cause := context.Cause(ctx); cause != nil {
		ecma.Define(result, "error", newSpawnError(h, cause, "spawnSync", options))
	}
	return result
}

// communicate writes input to stdin and reads every output pipe, calling stop if one exceeds maxBuffer bytes. finished is closed when
// outputs is complete and the process has exited.
func (c *child) communicate(input []byte, maxBuffer int64, stop func(error)) (outputs [][]byte, finished chan struct{}) {
	outputs = make([][]byte, len(c.pipes))
	finished = make(chan struct{})
	var readers sync.WaitGroup
	for i, pipe := range c.pipes {
		switch {
		case pipe == nil:
		case i == process.Stdin:
			go func() {
				_, _ = pipe.Write(input) // The child may exit without reading its input.
				pipe.Close()
			}()
		default:
			readers.Go(func() {
				outputs[i], _ = io.ReadAll(io.LimitReader(pipe, min(maxBuffer, math.MaxInt64-1)+1))
				if int64(len(outputs[i])) > maxBuffer {
					stop(syscall.ENOBUFS)
				}
			})
		}
	}
	go func() {
		readers.Wait()
		<-c.exited
		close(finished)
	}()
	return outputs, finished
}
