package process

import (
	"math/big"
	"os"
	"runtime"
	"time"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/builtins"
	"github.com/cloche/cloche/internal/builtins/errs"
	"github.com/cloche/cloche/internal/ecma"
)

var systemMethods = []builtins.Method{
	{Name: "uptime", Call: func(h *builtins.Host, _ goja.FunctionCall) goja.Value {
		return h.ToValue(h.Clock.Since(StartTime(h)).Seconds())
	}},
	{Name: "cpuUsage", Length: 1, Call: cpuUsage},
	{Name: "kill", Length: 2, Call: kill},
	{Name: "umask", Length: 1, Call: umask},
	{Name: "getuid", Call: newIntGetter(os.Getuid)},
	{Name: "geteuid", Call: newIntGetter(os.Geteuid)},
	{Name: "getgid", Call: newIntGetter(os.Getgid)},
	{Name: "getegid", Call: newIntGetter(os.Getegid)},
}

func newIntGetter(get func() int) builtins.Function {
	return func(h *builtins.Host, _ goja.FunctionCall) goja.Value { return h.ToValue(get()) }
}

// umask returns the conventional mask 0o022. The real mask is shared by all realms, and cannot be read without setting it.
func umask(h *builtins.Host, call goja.FunctionCall) goja.Value {
	if !goja.IsUndefined(call.Argument(0)) {
		panic(errs.Unsupported(h.VM, "Setting process.umask"))
	}
	return h.ToValue(0o022)
}

var clockOrigin = time.Now()

func newHrtime(h *builtins.Host) goja.Value {
	hrtime := h.NewFunction("hrtime", 1, func(call goja.FunctionCall) goja.Value {
		elapsed := h.Clock.Since(clockOrigin)
		if previous := call.Argument(0); !goja.IsUndefined(previous) {
			parts := errs.ValidateArray(h.VM, previous, "time")
			if len(parts) != 2 {
				panic(errs.OutOfRange(h.VM, "time", "2", h.ToValue(len(parts))))
			}
			elapsed -= time.Duration(parts[0].ToInteger())*time.Second + time.Duration(parts[1].ToInteger())
		}
		return h.NewArray(int64(elapsed/time.Second), int64(elapsed%time.Second))
	})
	h.DefineMethod(hrtime, "bigint", 0, func(goja.FunctionCall) goja.Value { return h.ToValue(big.NewInt(int64(h.Clock.Since(clockOrigin)))) })
	return hrtime
}

// newMemoryUsage returns process.memoryUsage, which measures the whole Go process because realms share one heap.
func newMemoryUsage(h *builtins.Host) goja.Value {
	readUsage := func() *goja.Object {
		var stats runtime.MemStats
		runtime.ReadMemStats(&stats)
		return h.NewRecord("rss", stats.Sys-stats.HeapReleased, "heapTotal", stats.HeapSys-stats.HeapReleased,
			"heapUsed", stats.HeapAlloc, "external", 0, "arrayBuffers", 0)
	}
	memoryUsage := h.NewFunction("memoryUsage", 0, func(goja.FunctionCall) goja.Value { return readUsage() })
	h.DefineMethod(memoryUsage, "rss", 0, func(goja.FunctionCall) goja.Value { return readUsage().Get("rss") })
	return memoryUsage
}

func cpuUsage(h *builtins.Host, call goja.FunctionCall) goja.Value {
	userTime, systemTime := getCPUTimes()
	previous := call.Argument(0)
	return h.NewRecord("user", userTime.Microseconds()-ecma.Get(previous, "user").ToInteger(),
		"system", systemTime.Microseconds()-ecma.Get(previous, "system").ToInteger())
}

// CPUTime returns the user and system CPU time of the Go process.
func CPUTime() time.Duration {
	userTime, systemTime := getCPUTimes()
	return userTime + systemTime
}
