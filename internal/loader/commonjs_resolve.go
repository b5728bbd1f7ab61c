package loader

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/internal/fileurl"
	"github.com/cloche/cloche/internal/resolve"
	"github.com/cloche/cloche/vmmodules"
)

// maxRequireStackLength limits the requireStack of an error, since JavaScript code can make module.parent cyclic.
const maxRequireStackLength = 100

// resolveFilename is Module._resolveFilename(request, parent, isMain, options).
func (c *commonJS) resolveFilename(call goja.FunctionCall) goja.Value {
	specifier := call.Argument(0).String()
	parent := call.Argument(1)
	context := c.resolver.newContext(c.findEntry(parent), true)
	context.ResolveOnly = c.resolveOnly
	context.extensions = c.listExtensionsIfExtended()
	parentURLs := []string{context.ParentURL}
	if paths, ok := ecma.Get(call.Argument(3), "paths").(*goja.Object); ok {
		parentURLs = nil
		for _, path := range c.vm.CollectIterable(paths) {
			parentURLs = append(parentURLs, fileurl.FromPath(filepath.Join(c.environment.toAbsolute(path.String()), placeholderFile)))
		}
	}
	resolved, err := c.resolveFromFirst(specifier, parentURLs, context)
	if err != nil {
		panic(c.newResolutionException(err, parent))
	}
	c.lastFilename = c.toFilename(resolved.URL, specifier)
	c.lastResolved = resolved
	return c.vm.ToValue(c.lastFilename)
}

// resolveFromFirst resolves specifier against each of parentURLs in turn, until the result is other than "not found".
func (c *commonJS) resolveFromFirst(specifier string, parentURLs []string, context ResolveContext) (resolved Resolved, err error) {
	if len(parentURLs) == 0 {
		return Resolved{}, vmmodules.Errorf("Error", "MODULE_NOT_FOUND", "Cannot find module '%s'", specifier)
	}
	for _, parentURL := range parentURLs {
		context.ParentURL = parentURL
		resolved, err = c.hooks.resolveSpecifier(specifier, context)
		if err == nil || !IsNotFound(err) {
			break
		}
	}
	return resolved, err
}

// toFilename is the inverse of [filenameToURL]. A built-in module keeps the spelling of specifier.
func (c *commonJS) toFilename(url, specifier string) string {
	if url == builtinScheme+specifier {
		return specifier
	}
	return cmp.Or(c.resolver.cache.locateURL(url).path, url)
}

// listExtensionsIfExtended returns the extensions to try if JavaScript code has changed require.extensions, and otherwise nil.
func (c *commonJS) listExtensionsIfExtended() []string {
	extensions := ecma.Get(c.class, "_extensions").ToObject(c.vm.Runtime).Keys()
	if slices.Equal(extensions, defaultExtensions) {
		return nil
	}
	return slices.Concat(c.resolver.files.Extensions, extensions)
}

// newResolutionException returns the exception for err. For a module that was not found, it adds Node's requireStack.
func (c *commonJS) newResolutionException(err error, parent goja.Value) goja.Value {
	exception := c.host.ToException(err)
	if !IsNotFound(err) {
		return exception
	}
	var stack []string
	for ; !ecma.IsNullish(ecma.Get(parent, "filename")) && len(stack) < maxRequireStackLength; parent = ecma.Get(parent, "parent") {
		stack = append(stack, ecma.Get(parent, "filename").String())
	}
	object := exception.(*goja.Object)
	ecma.Define(object, "requireStack", ecma.NewArray(c.vm.Runtime, stack))
	if len(stack) > 0 {
		ecma.Must(object.Set("message", object.Get("message").String()+"\nRequire stack:\n- "+strings.Join(stack, "\n- ")))
	}
	return exception
}

// newRequireResolve creates require.resolve for module.
func (c *commonJS) newRequireResolve(module *goja.Object) goja.Value {
	vm := c.vm
	function := vm.NewFunction("resolve", 2, func(call goja.FunctionCall) goja.Value {
		previous := c.resolveOnly
		defer func() { c.resolveOnly = previous }()
		c.resolveOnly = true
		return vm.Invoke(c.class, "_resolveFilename", call.Argument(0), module, vm.ToValue(false), call.Argument(1))
	})
	vm.DefineMethod(function, "paths", 1, func(call goja.FunctionCall) goja.Value { return c.listLookupPaths(call.Argument(0).String(), module) })
	return function
}

// listLookupPaths is require.resolve.paths(specifier) in module.
func (c *commonJS) listLookupPaths(specifier string, module goja.Value) goja.Value {
	dir := filepath.Dir(c.environment.toAbsolute(toOptionalString(ecma.Get(module, "filename"))))
	switch {
	case c.environment.isBuiltinSpecifier(specifier):
		return goja.Null()
	case resolve.IsPath(specifier):
		return c.vm.NewArray(dir)
	}
	return ecma.NewArray(c.vm.Runtime, c.resolver.files.LookupPaths(dir))
}
