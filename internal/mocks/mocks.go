// Package mocks implements module mocks for package mocking and for the test runner.
//
// A [Registry] is a pair of loader hooks. The resolve hook redirects the requests for a [Target] to the URL of its
// [Replacement], and the load hook creates the modules of factories. A mock has a URL of its own, so the loader's
// registry holds it beside the real module. [Registry.Patch] uses no hook: it rebinds the exports of a loaded module.
package mocks

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/engine"
	"github.com/cloche/cloche/internal/extension"
	"github.com/cloche/cloche/internal/fileurl"
	"github.com/cloche/cloche/internal/loader"
	"github.com/cloche/cloche/internal/records"
	"github.com/cloche/cloche/internal/resolve"
)

const (
	// mockScheme begins the URL of a module that a factory creates: mock:SERIAL:TARGET_URL.
	mockScheme = "mock:"
	// actualScheme prefixes a URL in a specifier that bypasses mocks.
	actualScheme = "actual:"
	// virtualScheme begins the URL of a target that does not exist.
	virtualScheme = "virtual:"
)

// Registry holds the mocks of one realm.
type Registry struct {
	// AppliesTo, if not nil, reports whether mocks apply to a request. By default they apply to all.
	AppliesTo func(context loader.ResolveContext) bool
	// Fallback, if not nil, returns the replacement for a target that has none, or nil for the real module.
	Fallback func(target Target, context loader.ResolveContext) Replacement

	realm  extension.Realm
	loader *loader.Loader
	// byTargetURL holds the current mock of each target, under both its URL and its RequireURL.
	byTargetURL map[string]*mock
	// byMockURL holds the mocks whose URL has mockScheme.
	byMockURL  map[string]*mock
	lastSerial int
	// factoryModule is the module whose factory started last.
	factoryModule *records.Module
}

// Target identifies a module to mock.
type Target struct {
	Specifier string
	// From is the path of the file that Specifier is relative to, or "" for the working directory.
	From string
	// URL is the result of resolving Specifier, or a placeholder if the module does not exist.
	URL string
	// RequireURL, if not empty, is the result for require. It differs from URL for a package with conditional exports.
	RequireURL string
}

// Exists reports whether the target is a real module.
func (t Target) Exists() bool { return !strings.HasPrefix(t.URL, virtualScheme) }

// Path returns the path of the target's file, or "" if its URL is not a file URL.
func (t Target) Path() string {
	path, _ := fileurl.ToPath(t.URL)
	return path
}

type mock struct {
	target      Target
	replacement Replacement
	// url is the URL that requests for target resolve to.
	url string
}

var registrySlot = engine.NewRealmSlot[*Registry]()

// For returns the registry of realm. The first call registers the loader hooks.
func For(realm extension.Realm) *Registry {
	return registrySlot.GetOrCreate(realm.Host().VM, func() *Registry {
		r := &Registry{realm: realm, loader: realm.Loader(), byTargetURL: map[string]*mock{}, byMockURL: map[string]*mock{}}
		r.loader.Hooks().Register(loader.Hooks{Resolve: r.resolve, Load: r.load})
		return r
	})
}

// Find resolves specifier relative to the file from, for both import and require.
// If the error satisfies [loader.IsNotFound], the target is still valid for a virtual mock.
func (r *Registry) Find(specifier, from string) (Target, error) {
	target := Target{Specifier: specifier, From: from}
	importURL, importErr := r.loader.Resolve(specifier, from, false)
	requireURL, requireErr := r.loader.Resolve(specifier, from, true)
	switch {
	case importErr == nil:
		target.URL = importURL
		target.RequireURL = requireURL
	case requireErr == nil:
		target.URL = requireURL
	default:
		target.URL = r.formatVirtualURL(specifier, from)
		return target, importErr
	}
	return target, nil
}

// formatVirtualURL returns the URL of a module that does not exist. A path has the same URL with and without ".js".
func (r *Registry) formatVirtualURL(specifier, from string) string {
	if !resolve.IsPath(specifier) {
		return virtualScheme + specifier
	}
	if !filepath.IsAbs(specifier) {
		dir := filepath.Dir(from)
		if from == "" {
			dir = r.realm.Host().Dir
		}
		specifier = filepath.Join(dir, specifier)
	}
	return virtualScheme + strings.TrimSuffix(specifier, ".js")
}

// Set makes later requests for target resolve to replacement. It overrides any earlier replacement.
func (r *Registry) Set(target Target, replacement Replacement) {
	added := r.newMock(target, replacement)
	r.byTargetURL[target.URL] = added
	if target.RequireURL != "" {
		r.byTargetURL[target.RequireURL] = added
	}
}

// Replacement returns the replacement that was last set for target, or nil.
func (r *Registry) Replacement(target Target) Replacement {
	if current := r.byTargetURL[target.URL]; current != nil {
		return current.replacement
	}
	return nil
}

func (r *Registry) newMock(target Target, replacement Replacement) *mock {
	added := &mock{target: target, replacement: replacement}
	switch replacement := replacement.(type) {
	case actual:
		added.url = target.URL
	case File:
		added.url = fileurl.FromPath(string(replacement))
	default:
		// A new serial number means a new URL, and therefore a new instance.
		serial := 0
		if factory, ok := replacement.(Factory); !ok || !factory.KeepInstance {
			r.lastSerial++
			serial = r.lastSerial
		}
		added.url = mockScheme + strconv.Itoa(serial) + ":" + target.URL
		r.byMockURL[added.url] = added
	}
	return added
}

// IsMock reports whether entry is a module that a [Factory] or [Exports] created.
func IsMock(entry *loader.Entry) bool {
	return strings.HasPrefix(entry.URL, mockScheme)
}

// resolve is the resolve hook.
func (r *Registry) resolve(specifier string, context loader.ResolveContext, next loader.ResolveFunc) (loader.Resolved, error) {
	if url, ok := strings.CutPrefix(specifier, actualScheme); ok {
		return loader.Resolved{URL: url}, nil
	}
	resolved, err := next(specifier, context)
	hasMocks := len(r.byTargetURL) > 0 || r.Fallback != nil
	if context.ResolveOnly || !hasMocks || err != nil && !loader.IsNotFound(err) {
		return resolved, err
	}
	target := Target{Specifier: specifier, URL: resolved.URL}
	if err != nil {
		parentPath, _ := fileurl.ToPath(context.ParentURL)
		target.URL = r.formatVirtualURL(specifier, parentPath)
	}
	found := r.byTargetURL[target.URL]
	if found == nil && r.Fallback != nil {
		replacement := r.Fallback(target, context)
		if replacement != nil {
			found = r.newMock(target, replacement)
		}
	}
	// A File replacement that imports its own target receives the real module.
	if found == nil || found.url == target.URL || found.url == context.ParentURL || r.AppliesTo != nil && !r.AppliesTo(context) {
		return resolved, err
	}
	return loader.Resolved{URL: found.url}, nil
}

// load is the load hook.
func (r *Registry) load(url string, context loader.LoadContext, next loader.LoadFunc) (loader.Loaded, error) {
	if !strings.HasPrefix(url, mockScheme) {
		return next(url, context)
	}
	found := r.byMockURL[url]
	if found == nil {
		return loader.Loaded{}, fmt.Errorf("no mock has the URL %q", url)
	}
	factory := found.replacement.toFactory(r.realm)
	object := &records.Object{Await: factory.Await, Missing: factory.Missing, Evaluate: func(module *records.Module) (goja.Value, error) {
		r.factoryModule = module
		// With KeepInstance, another factory may have been set for url since the load.
		return r.byMockURL[url].replacement.toFactory(r.realm).Make(found.target), nil
	}}
	return loader.Loaded{Format: loader.FormatHost, Object: object, Namespace: factory.Namespace}, nil
}

// RequireActual returns the result of require for the real module. It must be called inside the VM.
func (r *Registry) RequireActual(target Target) goja.Value {
	return r.loader.Require(actualScheme+cmp.Or(target.RequireURL, target.URL), target.From)
}

// ImportActual returns the promise of import() for the real module. It must be called inside the VM.
// Inside a factory it does not deadlock if the real module imports the mock, directly or indirectly.
func (r *Registry) ImportActual(target Target) goja.Value {
	request := records.Request{Specifier: actualScheme + target.URL, Script: target.From, Referrer: r.factoryModule}
	return r.loader.Host().ImportDynamically(request, r.loader.Link)
}

// CreateSpecifier returns a specifier that resolves to replacement, regardless of the current mock of target.
func (r *Registry) CreateSpecifier(target Target, replacement Replacement) string {
	return actualScheme + r.newMock(target, replacement).url
}
