package node

import (
	"strings"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/builtins"
	"github.com/cloche/cloche/internal/builtins/errs"
	"github.com/cloche/cloche/internal/builtins/process"
	"github.com/cloche/cloche/internal/ecma"
)

// stubModule is a Node built-in that cloche does not implement, or implements only in part. It can be imported, because many packages
// import modules that they never use. Each function in the space-separated unsupportedExports throws ERR_NOT_SUPPORTED. newExports,
// which may be nil, creates the exports that are implemented.
type stubModule struct {
	name, unsupportedExports string
	newExports               func(h *builtins.Host) *goja.Object
}

var stubModules = []stubModule{
	{"_tls_common", "SecureContext createSecureContext", nil},
	{"_tls_wrap", "TLSSocket Server connect createServer", nil},
	{"cluster", "Worker disconnect fork on once setupMaster setupPrimary", func(h *builtins.Host) *goja.Object {
		return h.NewRecord("isPrimary", true, "isMaster", true, "isWorker", false, "workers", h.NewObject(), "settings", h.NewObject())
	}},
	{"dgram", "Socket createSocket", nil},
	{"domain", "Domain create createDomain", func(h *builtins.Host) *goja.Object { return h.NewRecord("active", nil) }},
	{"ffi", "DynamicLibrary dlopen", nil},
	{"http2", "Http2ServerRequest Http2ServerResponse connect createSecureServer createServer getDefaultSettings " +
		"getPackedSettings getUnpackedSettings performServerHandshake", func(h *builtins.Host) *goja.Object {
		return h.NewRecord("constants", h.NewRecord("HTTP2_HEADER_AUTHORITY", ":authority", "HTTP2_HEADER_METHOD", ":method",
			"HTTP2_HEADER_PATH", ":path", "HTTP2_HEADER_SCHEME", ":scheme", "HTTP2_HEADER_STATUS", ":status"))
	}},
	{"inspector", "Session close open waitForDebugger", newInspectorExports},
	{"inspector/promises", "Session close open waitForDebugger", newInspectorExports},
	{"repl", "REPLServer Recoverable start writer", nil},
	{"sea", "getAsset getAssetAsBlob getAssetKeys getRawAsset", func(h *builtins.Host) *goja.Object { return h.NewRecord("isSea", newConstantFunction(h, false)) }},
	{"sqlite", "DatabaseSync StatementSync backup", nil},
	{"test", "after afterEach before beforeEach describe it mock only run skip suite test todo", func(h *builtins.Host) *goja.Object {
		return errs.NewUnsupportedFunction(h.VM, "node:test")
	}},
	{"test/reporters", "dot junit lcov spec tap", nil},
	{"trace_events", "createTracing getEnabledCategories", nil},
	{"v8", "DefaultDeserializer DefaultSerializer Deserializer GCProfiler Serializer cachedDataVersionTag " +
		"getHeapCodeStatistics getHeapSnapshot getHeapSpaceStatistics getHeapStatistics queryObjects " +
		"setFlagsFromString setHeapSnapshotNearHeapLimit stopCoverage takeCoverage writeHeapSnapshot", func(h *builtins.Host) *goja.Object {
		exports := h.NewRecord("startupSnapshot", h.NewRecord("isBuildingSnapshot", newConstantFunction(h, false)))
		for _, name := range []string{"serialize", "deserialize"} {
			h.DefineLazy(exports, name, true, func() goja.Value { return ecma.Get(h.Require("internal/serdes"), name) })
		}
		return exports
	}},
	{"wasi", "WASI", nil},
	{"worker_threads", "Worker getEnvironmentData isMarkedAsUntransferable markAsUntransferable " +
		"moveMessagePortToContext postMessageToThread setEnvironmentData", newWorkerThreadsExports},
}

func newConstantFunction(h *builtins.Host, value any) goja.Value {
	return h.ToValue(func(goja.FunctionCall) goja.Value { return h.ToValue(value) })
}

func newInspectorExports(h *builtins.Host) *goja.Object {
	return h.NewRecord("url", newConstantFunction(h, goja.Undefined()))
}

func newWorkerThreadsExports(h *builtins.Host) *goja.Object {
	threadID := process.ThreadID(h)
	exports := h.NewRecord("isMainThread", threadID == 0, "isInternalThread", false, "threadId", threadID, "parentPort", nil, "workerData", nil,
		"resourceLimits", h.NewObject(), "SHARE_ENV", h.SymbolFor("nodejs.worker_threads.SHARE_ENV"))
	for _, name := range []string{"BroadcastChannel", "MessageChannel", "MessagePort", "receiveMessageOnPort"} {
		h.DefineLazy(exports, name, true, func() goja.Value { return ecma.Get(h.Require("internal/messaging"), name) })
	}
	if threadID != 0 {
		// Jest and Vitest ignore the messages that tests post, so the other port has no listener.
		h.DefineLazy(exports, "parentPort", true, func() goja.Value { return ecma.Get(h.Construct(exports.Get("MessageChannel")), "port1") })
	}
	h.DefineMethod(exports, "markAsUncloneable", 1, func(call goja.FunctionCall) goja.Value { return markAsUncloneable(h, call.Argument(0)) })
	return exports
}

// markAsUncloneable makes structuredClone throw for value, by defining the method that it calls on platform objects.
func markAsUncloneable(h *builtins.Host, value goja.Value) goja.Value {
	if object, ok := value.(*goja.Object); ok {
		throwCloneError := h.ToValue(func(goja.FunctionCall) goja.Value {
			panic(errs.NewDOMException(h, "DataCloneError", "Cannot clone object of unsupported type."))
		})
		key := ecma.Get(h.Require("internal/webidl"), "kClone").(*goja.Symbol)
		ecma.Must(object.DefineDataPropertySymbol(key, throwCloneError, goja.FLAG_TRUE, goja.FLAG_TRUE, goja.FLAG_FALSE))
	}
	return nil
}

// listStubModules returns a module for each row of stubModules.
func listStubModules() []builtins.Module {
	modules := make([]builtins.Module, len(stubModules))
	for i, stub := range stubModules {
		modules[i] = builtins.Module{Name: stub.name, Load: stub.load}
	}
	return modules
}

func (m stubModule) load(h *builtins.Host) goja.Value {
	exports := h.NewObject()
	if m.newExports != nil {
		exports = m.newExports(h)
	}
	for member := range strings.FieldsSeq(m.unsupportedExports) {
		ecma.Define(exports, member, errs.NewUnsupportedFunction(h.VM, "node:"+m.name+"."+member))
	}
	return exports
}
