// Package http implements node:http and node:https.
//
// The classes are JavaScript, because packages subclass and patch them and run them over their own sockets.
// [Parser] and header validation are Go.
package http

import (
	"cmp"
	"embed"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/dop251/goja"
	"golang.org/x/net/http/httpguts"

	"github.com/cloche/cloche/internal/builtins"
	"github.com/cloche/cloche/internal/ecma"
)

//go:embed js
var scriptFiles embed.FS

var (
	httpLibrary = builtins.NewLibrary("node:http", scriptFiles, "js/http")
	// The name ends in a colon because agent-base, on which proxy agents are built,
	// detects a secure request by searching the stack trace for "node:https:".
	httpsLibrary = builtins.NewLibrary("node:https:", scriptFiles, "js/https")
)

// NewLoader returns the loader of a file in js/http. Besides node:http, Node exposes several of them as modules such as _http_agent.
func NewLoader(file string) builtins.Loader {
	return builtins.NewScriptLoader(httpLibrary, file, natives)
}

// LoadHTTPS returns the exports of node:https.
func LoadHTTPS(h *builtins.Host) goja.Value { return h.LoadScript(httpsLibrary, "https.js", nil) }

var natives = map[string]builtins.Function{
	"newParser":       newParseFunction,
	"foldHeaders":     foldHeaders,
	"listStatusCodes": listStatusCodes,
	"listMethods": func(h *builtins.Host, _ goja.FunctionCall) goja.Value {
		return ecma.NewArray(h.Runtime, RequestMethods)
	},
	"isDiagnosticsLoaded": func(h *builtins.Host, _ goja.FunctionCall) goja.Value {
		return h.ToValue(h.GetLoaded("diagnostics_channel") != nil)
	},
	"formatDate": func(h *builtins.Host, _ goja.FunctionCall) goja.Value {
		return h.ToValue(h.Clock.Now().UTC().Format(http.TimeFormat))
	},
	"isToken": func(h *builtins.Host, call goja.FunctionCall) goja.Value {
		return h.ToValue(goja.IsString(call.Argument(0)) && httpguts.ValidHeaderFieldName(call.Argument(0).String()))
	},
	"hasInvalidCharacter": func(h *builtins.Host, call goja.FunctionCall) goja.Value {
		return h.ToValue(strings.ContainsFunc(call.Argument(0).String(), func(r rune) bool { return r < ' ' && r != '\t' || r == 0x7f || r > 0xff }))
	},
}

// nodeStatusTexts holds the reason phrases that differ between Node and net/http.
var nodeStatusTexts = map[int]string{
	413: "Payload Too Large", 414: "URI Too Long", 416: "Range Not Satisfiable", 418: "I'm a Teapot", 509: "Bandwidth Limit Exceeded",
}

func listStatusCodes(h *builtins.Host, _ goja.FunctionCall) goja.Value {
	codes := h.NewObject()
	for code := 100; code < 600; code++ {
		if text := cmp.Or(nodeStatusTexts[code], http.StatusText(code)); text != "" {
			ecma.Define(codes, strconv.Itoa(code), h.ToValue(text))
		}
	}
	return codes
}

// singletonHeaders are the headers whose duplicates Node discards.
var singletonHeaders = []string{
	"age", "authorization", "content-length", "content-type", "etag", "expires", "from", "host", "if-modified-since",
	"if-unmodified-since", "last-modified", "location", "max-forwards", "proxy-authorization", "referer", "retry-after", "server", "user-agent",
}

// foldHeaders(rawHeaders, joinDuplicates) returns the headers object of a message.
func foldHeaders(h *builtins.Host, call goja.FunctionCall) goja.Value {
	raw := call.Argument(0)
	folded := h.NewObject()
	seen := map[string]goja.Value{}
	for i, count := 0, ecma.GetLength(raw); i+1 < count; i += 2 {
		name := strings.ToLower(ecma.GetElement(raw, i).String())
		value := ecma.GetElement(raw, i+1)
		switch previous := seen[name]; {
		case name == "set-cookie" && previous == nil:
			value = h.NewArray(value)
		case name == "set-cookie":
			h.Invoke(previous, "push", value)
			continue
		case previous == nil:
		case name == "cookie":
			value = h.ToValue(previous.String() + "; " + value.String())
		case call.Argument(1).ToBoolean() || !slices.Contains(singletonHeaders, name):
			value = h.ToValue(previous.String() + ", " + value.String())
		default:
			continue
		}
		seen[name] = value
		ecma.Define(folded, name, value)
	}
	return folded
}
