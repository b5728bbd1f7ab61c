// Package web implements the web platform's globals, such as URL, fetch and ReadableStream.
//
// Each API is an internal module whose exports become globals. To add one, add a row to [Modules].
// Put its scripts in js/NAME, with a library below, and any Go code in NAME.go. js/webidl has the helpers that all interfaces share.
package web

import (
	"embed"

	"github.com/cloche/cloche/internal/builtins"
)

//go:embed js
var scriptFiles embed.FS

var (
	abortLibrary        = builtins.NewLibrary("node:internal/abort", scriptFiles, "js/abort")
	blobLibrary         = builtins.NewLibrary("node:internal/blob", scriptFiles, "js/blob")
	domExceptionLibrary = builtins.NewLibrary("node:internal/domexception", scriptFiles, "js/domexception")
	encodingLibrary     = builtins.NewLibrary("node:internal/encoding", scriptFiles, "js/encoding")
	eventLibrary        = builtins.NewLibrary("node:internal/event", scriptFiles, "js/event")
	fetchLibrary        = builtins.NewLibrary("node:internal/fetch", scriptFiles, "js/fetch")
	formDataLibrary     = builtins.NewLibrary("node:internal/formdata", scriptFiles, "js/formdata")
	messagingLibrary    = builtins.NewLibrary("node:internal/messaging", scriptFiles, "js/messaging")
	navigatorLibrary    = builtins.NewLibrary("node:internal/navigator", scriptFiles, "js/navigator")
	urlLibrary          = builtins.NewLibrary("node:internal/url", scriptFiles, "js/url")
	webCryptoLibrary    = builtins.NewLibrary("node:internal/webcrypto", scriptFiles, "js/webcrypto")
	webidlLibrary       = builtins.NewLibrary("node:internal/webidl", scriptFiles, "js/webidl")
	webSocketLibrary    = builtins.NewLibrary("node:internal/websocket", scriptFiles, "js/websocket")
	streamsLibrary      = builtins.NewLibrary("node:internal/webstreams", scriptFiles, "js/streams")
)

// Modules returns the modules that provide the web globals.
func Modules() []builtins.Module {
	return []builtins.Module{
		{Name: "internal/abort", Load: builtins.NewScriptLoader(abortLibrary, "abort.js", nil), Globals: []string{"AbortController", "AbortSignal"}},
		{Name: "internal/blob", Load: builtins.NewScriptLoader(blobLibrary, "blob.js", nil), Globals: []string{"Blob", "File"}},
		{Name: "internal/clone", Load: loadClone, Globals: []string{"structuredClone"}},
		{Name: "internal/domexception", Load: builtins.NewScriptLoader(domExceptionLibrary, "domexception.js", nil), Globals: []string{"DOMException"}},
		{Name: "internal/encoding", Load: builtins.NewScriptLoader(encodingLibrary, "encoding.js", encodingNatives), Globals: []string{"TextEncoder", "TextDecoder"}},
		{Name: "internal/event", Load: builtins.NewScriptLoader(eventLibrary, "event.js", nil), Globals: []string{
			"Event", "CustomEvent", "EventTarget", "MessageEvent", "CloseEvent", "ErrorEvent",
		}},
		{Name: "internal/fetch", Load: builtins.NewScriptLoader(fetchLibrary, "index.js", fetchNatives), Globals: []string{
			"fetch", "Headers", "Request", "Response",
		}},
		{Name: "internal/formdata", Load: builtins.NewScriptLoader(formDataLibrary, "formdata.js", nil), Globals: []string{"FormData"}},
		{Name: "internal/messaging", Load: builtins.NewScriptLoader(messagingLibrary, "messaging.js", nil), Globals: []string{"MessageChannel", "MessagePort", "BroadcastChannel"}},
		{Name: "internal/navigator", Load: builtins.NewScriptLoader(navigatorLibrary, "navigator.js", nil), Globals: []string{"Navigator", "navigator"}},
		{Name: "internal/url", Load: builtins.NewScriptLoader(urlLibrary, "url.js", urlNatives), Globals: []string{"URL", "URLSearchParams"}},
		{Name: "internal/webcrypto", Load: builtins.NewScriptLoader(webCryptoLibrary, "webcrypto.js", nil), Globals: []string{
			"crypto", "Crypto", "CryptoKey", "SubtleCrypto",
		}},
		{Name: "internal/webidl", Load: builtins.NewScriptLoader(webidlLibrary, "webidl.js", webidlNatives)},
		{Name: "internal/websocket", Load: builtins.NewScriptLoader(webSocketLibrary, "websocket.js", webSocketNatives), Globals: []string{"WebSocket"}},
		{Name: "internal/webstreams", Load: builtins.NewScriptLoader(streamsLibrary, "readable.js", nil)},
		{Name: "stream/web", Load: builtins.NewScriptLoader(streamsLibrary, "streams.js", nil), Globals: []string{
			"ReadableStream", "ReadableStreamDefaultReader", "ReadableStreamBYOBReader", "ReadableStreamBYOBRequest",
			"ReadableByteStreamController", "ReadableStreamDefaultController", "TransformStream", "TransformStreamDefaultController",
			"WritableStream", "WritableStreamDefaultWriter", "WritableStreamDefaultController", "ByteLengthQueuingStrategy",
			"CountQueuingStrategy", "TextEncoderStream", "TextDecoderStream", "CompressionStream",
			"DecompressionStream",
		}},
	}
}
