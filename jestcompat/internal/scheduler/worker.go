package scheduler

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"runtime/debug"
	"runtime/metrics"
	"time"

	"github.com/cloche/cloche/jestcompat/internal/result"
)

const (
	// fatalErrorPrefix starts the line of standard error in which the Go runtime, or the worker, states why it exits.
	fatalErrorPrefix = "fatal error: "
	// shutdownTimeout is how long a worker has to close its realms once its input has ended.
	shutdownTimeout     = 300 * time.Millisecond
	memoryCheckInterval = 20 * time.Millisecond
)

// workerRequest is the one message from the supervisor to a worker.
type workerRequest struct {
	Batch Batch
	// MaxMemory limits the live heap, in bytes. Zero means no limit.
	MaxMemory int64
}

// workerReply is a message from a worker: an event, or the Error that kept it from running the batch.
type workerReply struct {
	result.Event
	Error string `json:",omitempty"`
}

// ServeWorker is the main function of a worker process. It returns when the batch is done. It exits
// the process if input ends first, or if the live heap exceeds the request's limit.
func ServeWorker(input io.Reader, output io.Writer) error {
	input = makePollable(input)
	var request workerRequest
	if err := json.NewDecoder(input).Decode(&request); err != nil {
		return fmt.Errorf("reading the supervisor's request: %w", err)
	}
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	go func() {
		// The end of the input, or an error, means that the supervisor has exited or has canceled the run.
		_, _ = io.Copy(io.Discard, input)
		cancel()
		time.Sleep(shutdownTimeout)
		os.Exit(1)
	}()
	if request.MaxMemory > 0 {
		go enforceMemoryLimit(request.MaxMemory)
	}
	encoder := json.NewEncoder(output)
	encoder.SetEscapeHTML(false)
	err := RunInProcess(ctx, request.Batch, func(event result.Event) {
		if err := encoder.Encode(workerReply{Event: event}); err != nil {
			cancel()
		}
	})
	if err != nil {
		return encoder.Encode(workerReply{Error: err.Error()})
	}
	return nil
}

// enforceMemoryLimit exits the process once the heap that survives a garbage collection exceeds limit bytes.
func enforceMemoryLimit(limit int64) {
	debug.SetMemoryLimit(limit + limit/4)
	liveHeap := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	for range time.Tick(memoryCheckInterval) {
		metrics.Read(liveHeap)
		if liveHeap[0].Value.Uint64() > uint64(limit) {
			fmt.Fprintf(os.Stderr, "%sit used more than the %d MB of --max-memory\n", fatalErrorPrefix, limit>>20)
			os.Exit(1)
		}
	}
}
