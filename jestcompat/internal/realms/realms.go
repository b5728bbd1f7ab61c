// Package realms holds what the realms for configuration files, the global setup and tests have in common:
// their options and environment variables, awaiting a result, and converting errors to a [result.Failure].
package realms

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"os"
	"strings"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/builtins"
	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/internal/loop"
	"github.com/cloche/cloche/sandbox"
)

// ErrNeverSettles reports that a promise is pending while the event loop has no work left.
var ErrNeverSettles = errors.New("it waits for a promise that nothing is left to settle")

// NewOptions returns the options of a realm that has every grant, with the working directory dir and the variables env.
func NewOptions(dir string, env map[string]string) sandbox.Options {
	return sandbox.Options{Grants: sandbox.GrantAll(), Dir: dir, Env: env}
}

// BuildEnv returns the process's environment variables, overridden by added. NODE_ENV defaults to "test".
func BuildEnv(added ...map[string]string) map[string]string {
	env := map[string]string{"NODE_ENV": "test"}
	for _, entry := range os.Environ() {
		name, value, _ := strings.Cut(entry, "=")
		env[name] = value
	}
	maps.Copy(env, MergeMaps(added...))
	return env
}

// AwaitResult calls start inside the VM, and runs the event loop until its result has settled. A rejection
// is returned as an [*engine.Thrown]. Other errors are [ErrNeverSettles] and those of [loop.Loop.Run].
func AwaitResult(ctx context.Context, host *builtins.Host, start func() goja.Value) (value goja.Value, err error) {
	settled := false
	var rejection error
	err = host.Loop.Run(ctx, func() {
		host.Await(start(), func(outcome goja.Value, fulfilled bool) {
			value = outcome
			settled = true
			if !fulfilled {
				rejection = host.NewThrown(outcome)
			}
		})
	}, func() bool { return settled })
	switch {
	case errors.Is(err, loop.ErrIdle):
		return nil, ErrNeverSettles
	case err != nil:
		return nil, err
	}
	return value, rejection
}

// GetDefaultExport returns the default export of a module, or exports if it has none.
// It unwraps two levels, for a transpiled ES module that was imported as CommonJS.
func GetDefaultExport(exports goja.Value) goja.Value {
	for range 2 {
		if inner := ecma.Get(exports, "default"); !ecma.IsNullish(inner) {
			exports = inner
		}
	}
	return exports
}

// CopyJSONValue returns a copy of value in the realm of host. It throws unless value is JSON-serializable, and must be called inside the VM.
func CopyJSONValue(host *builtins.Host, value any) goja.Value {
	text, err := json.Marshal(value)
	if err != nil {
		panic(host.NewTypeError("%v", err))
	}
	return host.Invoke(host.Intrinsic("JSON"), "parse", host.ToValue(string(text)))
}

// GetChangedEnv returns the variables that JavaScript has added to process.env or changed. It must be called inside the VM.
func GetChangedEnv(host *builtins.Host) map[string]string {
	changed := map[string]string{}
	if process := host.GetLoaded("process"); process != nil {
		env := ecma.Get(process, "env").ToObject(host.Runtime)
		for _, name := range env.Keys() {
			if old, existed := host.Env[name]; !existed || old != env.Get(name).String() {
				changed[name] = env.Get(name).String()
			}
		}
	}
	return changed
}

// MergeMaps returns a new map with the entries of layers. A later layer overrides an earlier one.
func MergeMaps[V any](layers ...map[string]V) map[string]V {
	merged := map[string]V{}
	for _, layer := range layers {
		maps.Copy(merged, layer)
	}
	return merged
}
