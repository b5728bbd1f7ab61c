package childprocess

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/builtins"
	"github.com/cloche/cloche/internal/builtins/process"
	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/internal/vfs"
)

// child is a subprocess and its pipes.
type child struct {
	process *os.Process
	// pipes holds the parent's end of each descriptor that is a pipe, and nil for the others.
	pipes []io.ReadWriteCloser
	// exited is closed once state is set.
	exited chan struct{}
	state  *os.ProcessState
}

// startChild starts a subprocess with the options { file, args, cwd, env, detached, stdio }. Each element of stdio is "ignore",
// "pipe", or the descriptor of one of the realm's standard streams. A standard stream that is not an operating system file is replaced
// by a pipe.
func startChild(h *builtins.Host, options goja.Value) (*child, error) {
	if !h.AllowSubprocesses {
		return nil, vfs.AccessDenied("subprocesses were not granted")
	}
	// An empty environment must not be nil, or the child would inherit the Go process's environment.
	readStrings := func(name string) []string { return ecma.ToTexts(ecma.ListElements(ecma.Get(options, name))) }
	attributes := &os.ProcAttr{Dir: h.Abs(ecma.Get(options, "cwd").String()), Env: readStrings("env"), Sys: newSystemAttributes(ecma.Get(options, "detached").ToBoolean())}
	path, err := lookPath(ecma.Get(options, "file").String(), attributes)
	if err != nil {
		return nil, err
	}
	attributes.Env = process.AppendParentPIDVariable(h, attributes.Env, path)

	c := &child{exited: make(chan struct{})}
	for index, kind := range readStrings("stdio") {
		file, inherited := getInheritedFile(h, kind)
		var pipe io.ReadWriteCloser
		if !inherited {
			file, pipe, err = openDescriptor(index, kind)
			if err != nil {
				c.closePipes()
				return nil, err
			}
			defer file.Close()
		}
		attributes.Files = append(attributes.Files, file)
		c.pipes = append(c.pipes, pipe)
	}
	arguments := readStrings("args")
	h.Loop.CallBlocking(func() { c.process, err = os.StartProcess(path, arguments, attributes) })
	if err != nil {
		c.closePipes()
		return nil, err
	}
	go func() {
		c.state, _ = c.process.Wait()
		close(c.exited)
	}()
	return c, nil
}

// getInheritedFile returns the operating system file behind a standard stream, if kind is the descriptor of one.
func getInheritedFile(h *builtins.Host, kind string) (file *os.File, ok bool) {
	descriptor, err := strconv.Atoi(kind)
	if err != nil {
		return nil, false
	}
	return process.GetStdioFile(h, descriptor)
}

// openDescriptor opens the null device or a pipe for the child's descriptor index. parentEnd is nil for the null device.
func openDescriptor(index int, kind string) (childEnd *os.File, parentEnd io.ReadWriteCloser, err error) {
	switch {
	case kind == "ignore", kind == "0":
		childEnd, err = os.OpenFile(os.DevNull, os.O_RDWR, 0)
		return childEnd, nil, err
	case index == process.Stdin:
		return os.Pipe()
	case index <= process.Stderr:
		parentEnd, childEnd, err = os.Pipe()
		return childEnd, parentEnd, err
	default:
		return openDuplexPipe()
	}
}

// lookPath resolves file with the PATH in attributes.Env. exec.LookPath alone would use the Go process's PATH.
func lookPath(file string, attributes *os.ProcAttr) (string, error) {
	directories := []string{"/usr/bin", "/bin"}
	for _, variable := range attributes.Env {
		if name, value, _ := strings.Cut(variable, "="); name == "PATH" || runtime.GOOS == "windows" && strings.EqualFold(name, "PATH") {
			directories = filepath.SplitList(value)
		}
	}
	if filepath.Base(file) != file {
		directories = []string{""}
	}
	lookupErr := fs.ErrNotExist
	for _, dir := range directories {
		candidate := filepath.Join(dir, file)
		if !filepath.IsAbs(candidate) {
			candidate = filepath.Join(attributes.Dir, candidate)
		}
		path, err := exec.LookPath(candidate)
		if err == nil {
			return path, nil
		}
		if errors.Is(err, fs.ErrPermission) {
			lookupErr = fs.ErrPermission
		}
	}
	return "", lookupErr
}

func (c *child) closePipes() {
	for _, pipe := range c.pipes {
		if pipe != nil {
			pipe.Close()
		}
	}
}

// killTree kills the child if it is still running. On Linux it also kills its descendants.
func (c *child) killTree() {
	select {
	case <-c.exited:
	default:
		descendants := listDescendants(c.process.Pid)
		_ = c.process.Kill() // Kill fails only if the process has already exited.
		for _, pid := range descendants {
			if descendant, err := os.FindProcess(pid); err == nil {
				_ = descendant.Kill()
				_ = descendant.Release()
			}
		}
	}
}

// listDescendants reads the descendants of pid from /proc. It returns nil on other systems.
func listDescendants(pid int) (pids []int) {
	childrenFiles, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/children", pid))
	for _, childrenFile := range childrenFiles {
		text, _ := os.ReadFile(childrenFile)
		for field := range strings.FieldsSeq(string(text)) {
			if descendant, err := strconv.Atoi(field); err == nil {
				pids = append(pids, descendant)
				pids = append(pids, listDescendants(descendant)...)
			}
		}
	}
	return pids
}

// getExitStatus returns the exit code and the name of the terminating signal. Exactly one of them is null.
func (c *child) getExitStatus(h *builtins.Host) (code, signal goja.Value) {
	if c.state == nil || c.state.Exited() {
		return h.ToValue(c.state.ExitCode()), goja.Null()
	}
	exitSignal := c.state.Sys().(syscall.WaitStatus).Signal()
	for _, name := range slices.Sorted(maps.Keys(process.Signals())) {
		if process.Signals()[name] == exitSignal {
			return goja.Null(), h.ToValue(name)
		}
	}
	return goja.Null(), h.ToValue(exitSignal.String())
}
