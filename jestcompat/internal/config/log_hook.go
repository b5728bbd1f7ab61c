package config

import (
	"context"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/jestcompat/internal/realms"
	"github.com/cloche/cloche/jestcompat/internal/result"
)

// LogHook is Vitest's onConsoleLog, with the realm of the configuration that defines it.
// One goroutine at a time may use it.
type LogHook struct{ function configValue }

// newLogHook returns nil unless setting is a function and [Request.KeepHooks] is set.
func newLogHook(setting configValue) *LogHook {
	if !setting.isKind(ecma.KindFunction) || !setting.request.KeepHooks {
		return nil
	}
	return &LogHook{setting}
}

// Apply calls the hook with each of a file's logs. It removes those for which the hook
// returns false, and fails the file with the first error that the hook throws.
func (h *LogHook) Apply(ctx context.Context, file *result.File) {
	host := h.function.host
	ctx, cancel := context.WithTimeout(ctx, evaluationTimeout)
	defer cancel()
	var kept []result.Log
	err := host.Executor.Enter(ctx, func() {
		for _, log := range file.Logs {
			stream := "stdout"
			if log.Stderr {
				stream = "stderr"
			}
			returned := host.Call(h.function.value, goja.Undefined(), host.ToValue(log.Text), host.ToValue(stream))
			if !returned.StrictEquals(host.ToValue(false)) {
				kept = append(kept, log)
			}
		}
	})
	if err != nil {
		failure := realms.DescribeError(h.function.realm, err)
		failure.During = "onConsoleLog"
		file.Failures = append(file.Failures, failure)
		return
	}
	file.Logs = kept
}

// Close closes the realms that the hooks of projects keep open.
func Close(projects []*Project) {
	for _, project := range projects {
		if project.LogHook != nil {
			project.LogHook.function.realm.Close()
		}
	}
}
