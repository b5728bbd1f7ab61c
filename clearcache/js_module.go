package clearcache

import (
	"errors"
	"math"
	"path/filepath"
	"strings"
	"time"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/builtins"
	"github.com/cloche/cloche/internal/builtins/errs"
	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/internal/extension"
	"github.com/cloche/cloche/internal/listeners"
	"github.com/cloche/cloche/internal/loader"
	"github.com/cloche/cloche/sandbox"
)

// Extension is a [sandbox.Extension] that adds module.clearCache and the module "cloche:clearcache" to realm.
// It also records event listeners, so that a [Report] can list them as holders.
func Extension(realm *sandbox.Realm) error {
	m := jsModule{realm: realm, host: extension.For(realm).Host()}
	listeners.Track(realm)
	extension.For(realm).ExtendBuiltin("module", func(exports *goja.Object) { m.host.DefineMethod(exports, "clearCache", 2, m.clearCache) })
	extension.For(realm).Loader().Provide("cloche:clearcache", func() goja.Value {
		exports := m.host.NewObject()
		m.host.DefineMethod(exports, "clear", 1, m.clear)
		m.host.DefineMethod(exports, "clearMatching", 1, m.clearMatching)
		return exports
	})
	return nil
}

// jsModule implements the JavaScript API of one realm.
type jsModule struct {
	realm *sandbox.Realm
	host  *builtins.Host
}

// clearCache implements module.clearCache(specifier, { parentURL, resolver, importAttributes }).
//
// https://github.com/nodejs/node/pull/61767
func (m jsModule) clearCache(call goja.FunctionCall) goja.Value {
	options := errs.ValidateObject(m.host.VM, call.Argument(1), "options")
	if attributes := ecma.Get(options, "importAttributes"); !goja.IsUndefined(attributes) {
		errs.ValidateObject(m.host.VM, attributes, "options.importAttributes")
	}
	specifier := m.readStringOrURL(call.Argument(0), "specifier")
	parent := m.readParentURL(ecma.Get(options, "parentURL"))
	filter, err := newSpecifierFilter(m.realm, specifier, parent, m.readIsRequire(ecma.Get(options, "resolver")))
	// A module that cannot be found is not in the cache.
	if loader.IsNotFound(err) {
		return nil
	}
	m.throwIfError(err)
	evictEntries(m.realm, filter, nil)
	return nil
}

// clear implements clear(specifier, { parentURL, resolver, importers, dependencies }). parentURL and resolver default to those of the calling module.
func (m jsModule) clear(call goja.FunctionCall) goja.Value {
	options := call.Argument(1)
	parent := ""
	isRequire := false
	if caller := loader.OwnerOf(m.host.Scopes.Caller()); caller != nil {
		parent = caller.URL
		isRequire = caller.Module() == nil
	}
	if value := ecma.Get(options, "parentURL"); !goja.IsUndefined(value) {
		parent = m.readParentURL(value)
	}
	if value := ecma.Get(options, "resolver"); !goja.IsUndefined(value) {
		isRequire = m.readIsRequire(value)
	}
	filter, err := newSpecifierFilter(m.realm, m.readStringOrURL(call.Argument(0), "specifier"), parent, isRequire)
	m.throwIfError(err)
	return m.toJSReport(evictEntries(m.realm, filter, m.readOptions(options)))
}

// clearMatching implements clearMatching(pattern, { importers, dependencies }). pattern is a glob for paths, or a RegExp for URLs.
func (m jsModule) clearMatching(call goja.FunctionCall) goja.Value {
	pattern := call.Argument(0)
	if ecma.KindOf(pattern) == ecma.KindRegExp {
		filter := func(entry *loader.Entry) bool {
			return m.host.Invoke(m.host.ToValue(entry.URL), "search", pattern).ToInteger() >= 0
		}
		return m.toJSReport(evictEntries(m.realm, filter, m.readOptions(call.Argument(1))))
	}
	filter, err := newGlobFilter(m.realm, errs.ValidateString(m.host.VM, pattern, "pattern"))
	m.throwIfError(err)
	return m.toJSReport(evictEntries(m.realm, filter, m.readOptions(call.Argument(1))))
}

func (m jsModule) throwIfError(err error) {
	if err != nil {
		panic(extension.For(m.realm).Loader().Host().ToException(err))
	}
}

func (m jsModule) readOptions(jsOptions goja.Value) (options []Option) {
	if m.readBoolOption(jsOptions, "importers") {
		options = append(options, WithImporters)
	}
	if m.readBoolOption(jsOptions, "dependencies") {
		options = append(options, WithDependencies)
	}
	return options
}

func (m jsModule) readBoolOption(options goja.Value, name string) bool {
	value := ecma.Get(options, name)
	return !goja.IsUndefined(value) && errs.ValidateBoolean(m.host.VM, value, "options."+name)
}

// readStringOrURL returns the argument called name, which must be a string or a URL object.
func (m jsModule) readStringOrURL(value goja.Value, name string) string {
	if href := ecma.Get(value, "href"); goja.IsString(href) {
		return href.String()
	}
	return errs.ValidateString(m.host.VM, value, name)
}

func (m jsModule) readParentURL(value goja.Value) string {
	parent := m.readStringOrURL(value, "options.parentURL")
	if !filepath.IsAbs(parent) && !strings.Contains(parent, ":") {
		panic(errs.InvalidArgValue(m.host.VM, "options.parentURL", value, "must be a URL or an absolute path"))
	}
	return parent
}

func (m jsModule) readIsRequire(resolver goja.Value) bool {
	if name := m.host.Describe(resolver); name != "import" && name != "require" {
		panic(errs.InvalidArgValue(m.host.VM, "options.resolver", resolver, "must be one of: 'import', 'require'"))
	}
	return resolver.String() == "require"
}

// toJSReport returns the object { cleared, released() } for report.
func (m jsModule) toJSReport(report *Report) goja.Value {
	object := m.host.NewRecord("cleared", ecma.NewArray(m.host.Runtime, report.Cleared))
	m.host.DefineMethod(object, "released", 0, func(call goja.FunctionCall) goja.Value {
		deadline := time.Now().Add(defaultReleaseTimeout)
		promise := m.host.NewDeferred()
		if timeout := ecma.Get(call.Argument(0), "timeout"); !goja.IsUndefined(timeout) {
			deadline = time.Now().Add(time.Duration(errs.ValidateInteger(m.host.VM, timeout, "options.timeout", 0, math.MaxInt32)) * time.Millisecond)
		}
		report.pollUntilReleased(func() bool { return time.Now().After(deadline) }, 0, func(err error) {
			if err == nil {
				promise.Resolve(nil)
			} else {
				promise.Reject(m.toException(err))
			}
		})
		return promise.Promise
	})
	return object
}

// toException converts an error from [Report.pollUntilReleased]. For a [HeldError] the exception has the property holders.
func (m jsModule) toException(err error) goja.Value {
	held, ok := errors.AsType[*HeldError](err)
	if !ok {
		return extension.For(m.realm).Loader().Host().ToException(err)
	}
	holders := make([]goja.Value, len(held.Holders))
	for i, holder := range held.Holders {
		holders[i] = m.host.NewRecord("url", holder.URL, "kind", string(holder.Kind), "detail", holder.Detail)
	}
	exception := m.host.NewError("Error", "ERR_MODULE_STILL_HELD", "%s", held)
	ecma.Define(exception, "holders", ecma.NewArray(m.host.Runtime, holders))
	return exception
}
