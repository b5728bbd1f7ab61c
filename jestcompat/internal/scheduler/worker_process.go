package scheduler

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"strings"
	"time"

	"github.com/cloche/cloche/jestcompat/internal/result"
)

// maxStderrSize limits what is kept of a worker's standard error. A Go traceback starts with the cause of the crash.
const maxStderrSize = 8 << 10

// workerProcess is the supervisor's handle of a worker that has been started. It runs at most one batch.
type workerProcess struct {
	command *exec.Cmd
	stdin   io.WriteCloser
	stdout  io.Reader
	stderr  prefixBuffer
}

// crashError reports a worker that exited before it finished its batch.
type crashError struct{ cause string }

func (e *crashError) Error() string { return "the worker process ended: " + e.cause }

// startWorker starts commandLine with TZ set to timeZone, unless that is "".
func startWorker(commandLine []string, timeZone string) (*workerProcess, error) {
	w := &workerProcess{command: exec.Command(commandLine[0], commandLine[1:]...)}
	if timeZone != "" {
		w.command.Env = append(w.command.Environ(), "TZ="+timeZone)
	}
	w.command.Stderr = &w.stderr
	w.command.WaitDelay = shutdownTimeout
	SetProcessGroup(w.command)
	var stdinErr, stdoutErr error
	w.stdin, stdinErr = w.command.StdinPipe()
	w.stdout, stdoutErr = w.command.StdoutPipe()
	err := errors.Join(stdinErr, stdoutErr)
	if err == nil {
		err = w.command.Start()
	}
	if err != nil {
		return nil, fmt.Errorf("starting the worker process: %w", err)
	}
	return w, nil
}

// runBatch sends request, passes the worker's events to emit, and waits for it to exit. The error may be a [*crashError].
func (w *workerProcess) runBatch(ctx context.Context, request workerRequest, emit func(result.Event)) error {
	stopWatching := context.AfterFunc(ctx, func() {
		w.stdin.Close()
		time.AfterFunc(2*shutdownTimeout, w.kill)
	})
	defer stopWatching()
	encoded, err := json.Marshal(request)
	if err != nil {
		w.killAndWait()
		return err
	}
	// A write fails only if the worker has exited, which Wait reports.
	_, _ = w.stdin.Write(encoded)
	batchErr := w.readReplies(emit)
	w.stdin.Close()
	exitErr := w.command.Wait()
	KillProcessGroup(w.command)
	if batchErr != nil || exitErr == nil || ctx.Err() != nil {
		return batchErr
	}
	return &crashError{describeCrash(exitErr, w.stderr.String())}
}

// readReplies passes events to emit until the worker's output ends, and returns the error that the worker has sent, if any.
func (w *workerProcess) readReplies(emit func(result.Event)) (batchErr error) {
	decoder := json.NewDecoder(w.stdout)
	for {
		var reply workerReply
		if err := decoder.Decode(&reply); err != nil {
			return batchErr
		}
		if reply.Error != "" {
			batchErr = errors.New(reply.Error)
		} else {
			emit(reply.Event)
		}
	}
}

// killAndWait ends a worker that has received no batch.
func (w *workerProcess) killAndWait() {
	w.kill()
	// The error only reports the signal.
	_ = w.command.Wait()
}

// kill ignores the error, which occurs only for a process that has already exited.
func (w *workerProcess) kill() { _ = w.command.Process.Kill() }

// describeCrash returns the cause of a crash: the message of a fatal error, the traceback of a panic, or else the exit status and stderr.
func describeCrash(exitErr error, stderr string) string {
	for line := range strings.Lines(stderr) {
		if cause, ok := strings.CutPrefix(line, fatalErrorPrefix); ok {
			return strings.TrimSpace(cause)
		}
		if strings.HasPrefix(line, "panic: ") {
			return stderr
		}
	}
	return strings.TrimSpace(exitErr.Error() + "\n" + stderr)
}

// prefixBuffer keeps the first maxStderrSize bytes that are written to it.
type prefixBuffer struct{ text strings.Builder }

func (b *prefixBuffer) Write(data []byte) (int, error) {
	b.text.Write(data[:min(len(data), maxStderrSize-b.text.Len())])
	return len(data), nil
}

func (b *prefixBuffer) String() string { return b.text.String() }
