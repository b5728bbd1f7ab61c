package node

import (
	"time"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/builtins"
	"github.com/cloche/cloche/internal/builtins/process"
)

func loadPerfHooks(h *builtins.Host) goja.Value {
	idle := h.NewFunction("idle", 0, func(goja.FunctionCall) goja.Value {
		return h.ToValue(float64(h.Loop.IdleTime()) / float64(time.Millisecond))
	})
	return h.LoadScript(perfHooksLibrary, "performance.js", h.NewRecord("timeOrigin", float64(process.StartTime(h).UnixMicro())/1000, "getIdleTime", idle))
}
