// Package node lists Node's built-in modules, and implements those that are small or mostly JavaScript.
//
// To add a module, add a row to [Modules]. Put its scripts in js/NAME, with a library below, and its Go code in NAME.go.
// Large subjects, such as fs and crypto, are sibling packages that export a loader for their row.
// Modules that are not implemented are in stubs.go.
package node

import (
	"embed"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/builtins"
	"github.com/cloche/cloche/internal/builtins/buffer"
	"github.com/cloche/cloche/internal/builtins/childprocess"
	"github.com/cloche/cloche/internal/builtins/crypto"
	"github.com/cloche/cloche/internal/builtins/errs"
	"github.com/cloche/cloche/internal/builtins/fs"
	"github.com/cloche/cloche/internal/builtins/http"
	"github.com/cloche/cloche/internal/builtins/network"
	"github.com/cloche/cloche/internal/builtins/process"
	"github.com/cloche/cloche/internal/builtins/vm"
	"github.com/cloche/cloche/internal/builtins/zlib"
)

//go:embed js
var scriptFiles embed.FS

var (
	assertLibrary        = builtins.NewLibrary("cloche:node/assert", scriptFiles, "js/assert")
	asyncHooksLibrary    = builtins.NewLibrary("cloche:node/async_hooks", scriptFiles, "js/async_hooks")
	consoleLibrary       = builtins.NewLibrary("cloche:node/console", scriptFiles, "js/console")
	diagnosticsLibrary   = builtins.NewLibrary("cloche:node/diagnostics_channel", scriptFiles, "js/diagnostics_channel")
	eventsLibrary        = builtins.NewLibrary("cloche:node/events", scriptFiles, "js/events")
	perfHooksLibrary     = builtins.NewLibrary("cloche:node/perf_hooks", scriptFiles, "js/perf_hooks")
	querystringLibrary   = builtins.NewLibrary("node:querystring", scriptFiles, "js/querystring")
	readlineLibrary      = builtins.NewLibrary("cloche:node/readline", scriptFiles, "js/readline")
	serdesLibrary        = builtins.NewLibrary("node:internal/serdes", scriptFiles, "js/serdes")
	streamLibrary        = builtins.NewLibrary("cloche:node/stream", scriptFiles, "js/stream")
	stringDecoderLibrary = builtins.NewLibrary("cloche:node/string_decoder", scriptFiles, "js/string_decoder")
	timersLibrary        = builtins.NewLibrary("cloche:node/timers", scriptFiles, "js/timers")
	ttyLibrary           = builtins.NewLibrary("cloche:node/tty", scriptFiles, "js/tty")
	urlLibrary           = builtins.NewLibrary("node:url", scriptFiles, "js/url")
	utilLibrary          = builtins.NewLibrary("cloche:node/util", scriptFiles, "js/util")
)

// Modules returns every Node built-in except node:module, which needs the realm's loader, and node:stream/web, which is in package web.
func Modules() []builtins.Module {
	return append([]builtins.Module{
		{Name: "_http_agent", Load: http.NewLoader("agent.js")},
		{Name: "_http_client", Load: http.NewLoader("client.js")},
		{Name: "_http_common", Load: http.NewLoader("common.js")},
		{Name: "_http_incoming", Load: http.NewLoader("incoming.js")},
		{Name: "_http_outgoing", Load: http.NewLoader("outgoing.js")},
		{Name: "_http_server", Load: http.NewLoader("server.js")},
		{Name: "assert", Load: builtins.NewScriptLoader(assertLibrary, "assert.js", assertNatives)},
		{Name: "assert/strict", Load: builtins.NewExportLoader("assert", "strict")},
		{Name: "async_hooks", Load: builtins.NewScriptLoader(asyncHooksLibrary, "async-hooks.js", asyncHooksNatives)},
		{Name: "buffer", Load: buffer.Load, Globals: []string{"Buffer", "atob", "btoa"}},
		{Name: "child_process", Load: childprocess.Load},
		{Name: "console", Load: loadConsole, Global: "console"},
		{Name: "constants", Load: loadConstants},
		{Name: "crypto", Load: crypto.Load},
		{Name: "diagnostics_channel", Load: builtins.NewScriptLoader(diagnosticsLibrary, "channel.js", nil)},
		{Name: "dns", Load: network.LoadDNS},
		{Name: "dns/promises", Load: builtins.NewExportLoader("dns", "promises")},
		{Name: "events", Load: builtins.NewScriptLoader(eventsLibrary, "events.js", eventsNatives)},
		{Name: "fs", Load: fs.Load},
		{Name: "fs/promises", Load: fs.LoadPromises},
		{Name: "http", Load: http.NewLoader("http.js")},
		{Name: "https", Load: http.LoadHTTPS},
		{Name: "net", Load: network.LoadNet},
		{Name: "os", Load: loadOS},
		{Name: "path", Load: loadPath},
		{Name: "path/posix", Load: posixStyle.load},
		{Name: "path/win32", Load: win32Style.load},
		{Name: "perf_hooks", Load: loadPerfHooks, Globals: []string{
			"performance", "Performance", "PerformanceEntry", "PerformanceMark", "PerformanceMeasure", "PerformanceObserver",
		}},
		{Name: "process", Load: process.Load, Global: "process"},
		{Name: "punycode", Load: loadPunycode},
		{Name: "querystring", Load: builtins.NewScriptLoader(querystringLibrary, "querystring.js", querystringNatives)},
		{Name: "readline", Load: builtins.NewScriptLoader(readlineLibrary, "readline.js", readlineNatives)},
		{Name: "readline/promises", Load: builtins.NewExportLoader("readline", "promises")},
		{Name: "stream", Load: builtins.NewScriptLoader(streamLibrary, "stream.js", nil)},
		{Name: "stream/consumers", Load: builtins.NewScriptLoader(streamLibrary, "consumers.js", nil)},
		{Name: "stream/promises", Load: builtins.NewScriptLoader(streamLibrary, "promises.js", nil)},
		{Name: "string_decoder", Load: builtins.NewScriptLoader(stringDecoderLibrary, "decoder.js", stringDecoderNatives)},
		{Name: "sys", Load: builtins.NewAliasLoader("util")},
		{Name: "timers", Load: loadTimers, Globals: []string{
			"setTimeout", "clearTimeout", "setInterval", "clearInterval", "setImmediate", "clearImmediate",
		}},
		{Name: "timers/promises", Load: loadTimersPromises},
		{Name: "tls", Load: network.LoadTLS},
		{Name: "tty", Load: loadTTY},
		{Name: "url", Load: builtins.NewScriptLoader(urlLibrary, "url.js", urlNatives)},
		{Name: "util", Load: loadUtil},
		{Name: "util/types", Load: loadUtilTypes},
		{Name: "vm", Load: vm.Load},
		{Name: "zlib", Load: zlib.Load},

		{Name: "internal/diff", Load: builtins.NewNativeLoader(assertNatives)},
		{Name: "internal/errors", Load: errs.Load},
		{Name: "internal/global", Load: func(h *builtins.Host) goja.Value { return h.GlobalObject() }, Global: "global"},
		{Name: "internal/lazy", Load: loadLazy},
		{Name: "internal/microtask", Load: loadQueueMicrotask, Global: "queueMicrotask"},
		{Name: "internal/schedule", Load: builtins.NewNativeLoader(scheduleNatives)},
		{Name: "internal/serdes", Load: builtins.NewScriptLoader(serdesLibrary, "serdes.js", nil)},
		{Name: "internal/zlib", Load: zlib.LoadCodec},
	}, listStubModules()...)
}
