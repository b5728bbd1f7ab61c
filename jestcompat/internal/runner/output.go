package runner

import (
	"fmt"
	"strings"
	"sync"

	"github.com/cloche/cloche/jestcompat/internal/result"
)

// maxOutputSize limits the bytes of a file's output that are kept.
const maxOutputSize = 256 << 10

// outputBuffer collects what a file prints. It is safe for concurrent use, since subprocesses write to it too.
// For that reason logs are not events: they reach the stream with the finished file.
type outputBuffer struct {
	mutex sync.Mutex
	// testName is the name of the running test or hook, or "".
	testName string
	logs     []result.Log
	// lastText accumulates the Text of the last element of logs.
	lastText              strings.Builder
	keptSize, droppedSize int
}

func (b *outputBuffer) setTestName(name string) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	b.testName = name
}

// writeText appends text to the last log if that has the same test and stream, and otherwise starts a new one.
func (b *outputBuffer) writeText(text string, isStderr bool) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	size := min(len(text), maxOutputSize-b.keptSize)
	b.keptSize += size
	b.droppedSize += len(text) - size
	if size == 0 {
		return
	}
	if count := len(b.logs); count == 0 || b.logs[count-1].Test != b.testName || b.logs[count-1].Stderr != isStderr {
		b.logs = append(b.logs, result.Log{Test: b.testName, Stderr: isStderr})
		b.lastText.Reset()
	}
	b.lastText.WriteString(text[:size])
	b.logs[len(b.logs)-1].Text = b.lastText.String()
}

// takeLogs removes and returns the logs, followed by a note if output was dropped.
func (b *outputBuffer) takeLogs() []result.Log {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	logs := b.logs
	b.logs = nil
	if b.droppedSize > 0 {
		logs = append(logs, result.Log{Stderr: true, Text: fmt.Sprintf("... %d more bytes of output are not shown\n", b.droppedSize)})
	}
	return logs
}

// outputWriter is a realm's stdout or stderr.
type outputWriter struct {
	buffer   *outputBuffer
	isStderr bool
}

func (w outputWriter) Write(data []byte) (int, error) {
	w.buffer.writeText(string(data), w.isStderr)
	return len(data), nil
}
