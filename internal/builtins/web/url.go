package web

import (
	"strings"

	"github.com/dop251/goja"
	whatwg "github.com/nlnwa/whatwg-url/url"

	"github.com/cloche/cloche/internal/builtins"
)

// urlParser also percent-encodes ^ in a path, which the URL Standard requires and the library does not do by default.
var urlParser = whatwg.NewParser(whatwg.WithPathPercentEncodeSet(whatwg.PathPercentEncodeSet.Set('^')), whatwg.WithPreParseHostFunc(rejectNestedBrackets))

// rejectNestedBrackets replaces a host such as "[[::1]]" with an invalid one, because the library would accept it by stripping every
// bracket.
func rejectNestedBrackets(_ *whatwg.Url, host string) string {
	if strings.HasPrefix(host, "[[") || strings.HasSuffix(host, "]]") {
		return "[]"
	}
	return host
}

var urlSetters = map[string]func(*whatwg.Url, string){
	"protocol": (*whatwg.Url).SetProtocol,
	"username": (*whatwg.Url).SetUsername,
	"password": (*whatwg.Url).SetPassword,
	"host":     (*whatwg.Url).SetHost,
	"hostname": (*whatwg.Url).SetHostname,
	"port":     (*whatwg.Url).SetPort,
	"pathname": (*whatwg.Url).SetPathname,
	"search":   (*whatwg.Url).SetSearch,
	"hash":     (*whatwg.Url).SetHash,
}

var urlNatives = map[string]builtins.Function{
	"parse": func(h *builtins.Host, call goja.FunctionCall) goja.Value {
		u, err := parseURL(call.Argument(0).String(), call.Argument(1))
		if err != nil {
			return goja.Null()
		}
		return listURLComponents(h, u)
	},
	"setComponent": func(h *builtins.Host, call goja.FunctionCall) goja.Value {
		u, err := urlParser.Parse(call.Argument(0).String())
		if err != nil {
			panic(h.NewError("TypeError", "ERR_INVALID_URL", "Invalid URL"))
		}
		urlSetters[call.Argument(1).String()](u, call.Argument(2).String())
		return listURLComponents(h, u)
	},
	"parseForm": func(h *builtins.Host, call goja.FunctionCall) goja.Value {
		return parseForm(h.VM, call.Argument(0).String())
	},
	"serializeForm": func(h *builtins.Host, call goja.FunctionCall) goja.Value {
		return h.ToValue(serializeForm(call.Argument(0)))
	},
}

func listURLComponents(h *builtins.Host, u *whatwg.Url) goja.Value {
	return h.NewArray(u.Href(false), serializeOrigin(u), u.Protocol(), u.Username(), u.Password(),
		u.Host(), u.Hostname(), u.Port(), u.Pathname(), u.Search(), u.Hash())
}

func parseURL(input string, base goja.Value) (*whatwg.Url, error) {
	if goja.IsUndefined(base) {
		return urlParser.Parse(input)
	}
	baseURL, err := urlParser.Parse(base.String())
	if err != nil {
		return nil, err
	}
	return baseURL.Parse(input)
}

// serializeOrigin returns the serialization of https://url.spec.whatwg.org/#origin.
func serializeOrigin(u *whatwg.Url) string {
	if u.Scheme() == "blob" {
		if inner, err := urlParser.Parse(u.Pathname()); err == nil && (inner.Scheme() == "http" || inner.Scheme() == "https") {
			return serializeOrigin(inner)
		}
	}
	if !u.IsSpecialScheme() || u.Scheme() == "file" {
		return "null"
	}
	return u.Protocol() + "//" + u.Host()
}
