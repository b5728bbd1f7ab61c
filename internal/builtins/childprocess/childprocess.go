// Package childprocess implements node:child_process. Go starts the processes and owns their pipes; the scripts parse options and implement
// ChildProcess, exec and the IPC channel. Starting a process requires [builtins.Host.AllowSubprocesses].
package childprocess

import (
	"embed"
	"errors"
	"strings"
	"syscall"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/builtins"
	"github.com/cloche/cloche/internal/builtins/errs"
	"github.com/cloche/cloche/internal/builtins/network"
	"github.com/cloche/cloche/internal/builtins/process"
	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/internal/vfs"
)

//go:embed js
var scriptFiles embed.FS

var library = builtins.NewLibrary("node:child_process", scriptFiles, "js")

var natives = map[string]builtins.Function{"spawn": spawn, "spawnSync": spawnSync, "getSignalNumber": getSignalNumber}

// Load returns the exports of node:child_process.
func Load(h *builtins.Host) goja.Value {
	return h.LoadScript(library, "child-process.js", h.BindNatives(natives))
}

// ChannelVariable is the environment variable that holds the descriptor of a forked program's IPC channel.
const ChannelVariable = "NODE_CHANNEL_FD"

// AdoptChannel connects process.send and the 'message' event of a forked program to the IPC channel at descriptor. Call it inside the
// VM.
func AdoptChannel(h *builtins.Host, descriptor int) {
	handle := network.NewStream(h, "PipeWrap", openChannel(descriptor)).NewHandleObject(nil)
	h.Invoke(h.LoadScript(library, "channel.js", h.BindNatives(natives)), "adoptChannel", handle)
}

// spawn(options, onExit) starts a subprocess and returns { pid, pipes, kill, setRef }, or throws. onExit receives the exit code and
// the signal.
func spawn(h *builtins.Host, call goja.FunctionCall) goja.Value {
	c, err := startChild(h, call.Argument(0))
	if err != nil {
		panic(newSpawnError(h, err, "spawn", call.Argument(0)))
	}
	pipes := make([]goja.Value, len(c.pipes))
	for i, pipe := range c.pipes {
		pipes[i] = goja.Null()
		if pipe != nil {
			pipes[i] = network.NewStream(h, "PipeWrap", pipe).NewHandleObject(nil)
		}
	}
	// A subprocess that is both detached and unreferenced is not killed when the realm closes.
	detached := ecma.Get(call.Argument(0), "detached").ToBoolean()
	outlivesRealm := false
	onExit := call.Argument(1)
	handle := h.Loop.OpenHandle("ProcessWrap", func() {
		if !outlivesRealm {
			c.killTree()
		}
	})
	go func() {
		<-c.exited
		handle.Post(func() {
			handle.Close()
			code, signal := c.getExitStatus(h)
			h.Call(onExit, nil, code, signal)
		})
	}()
	return h.NewRecord("pid", c.process.Pid, "pipes", ecma.NewArray(h.Runtime, pipes),
		"kill", func(signal int) bool { return c.process.Signal(syscall.Signal(signal)) == nil },
		"setRef", func(referenced bool) {
			handle.SetRef(referenced)
			outlivesRealm = detached && !referenced
		})
}

// getSignalNumber(nameOrNumber) throws ERR_UNKNOWN_SIGNAL for a name that the platform does not define.
func getSignalNumber(h *builtins.Host, call goja.FunctionCall) goja.Value {
	if goja.IsNumber(call.Argument(0)) {
		return call.Argument(0)
	}
	signal, ok := process.Signals()[strings.ToUpper(call.Argument(0).String())]
	if !ok {
		panic(process.NewUnknownSignalError(h, call.Argument(0)))
	}
	return h.ToValue(int(signal))
}

// newSpawnError converts err to Node's error for a failed spawn, with path and spawnargs properties.
func newSpawnError(h *builtins.Host, err error, syscall string, options goja.Value) *goja.Object {
	file := ecma.Get(options, "file")
	errno := errs.ToErrno(err)
	syscall += " " + file.String()
	message := syscall + " " + errno.Code
	if errors.As(err, new(vfs.AccessDenied)) {
		message += ": " + errno.Message
	}
	object := errno.NewError(h.VM, syscall, message)
	ecma.Define(object, "path", file)
	ecma.Define(object, "spawnargs", ecma.NewArray(h.Runtime, h.CollectIterable(ecma.Get(options, "args"))[1:]))
	return object
}
