package loader

import (
	"path/filepath"

	"github.com/cloche/cloche/internal/fileurl"
	"github.com/cloche/cloche/internal/records"
	"github.com/cloche/cloche/internal/resolve"
)

// linker supplies the module record for each import. It has no state of its own.
type linker struct {
	resolver *resolver
	hooks    *HookChain
	compiler *compiler
	registry *Registry
	factory  *factory
}

// linkRequest is the [records.Linker]: it resolves request, loads the entry if necessary, and returns its record.
func (l *linker) linkRequest(request *records.Request) (*records.Module, error) {
	parent, err := l.findImporter(request)
	if err != nil {
		return nil, err
	}
	context := l.resolver.newContext(parent, false)
	context.Attributes = request.Attributes
	context.request = request
	resolved, err := l.hooks.resolveSpecifier(request.Specifier, context)
	if err != nil {
		return nil, err
	}
	var entry *Entry
	if request.Dynamic {
		entry = l.registry.getPinnedOrCreate(resolved.URL, request.Attributes["type"])
	} else {
		entry = l.registry.getOrCreate(resolved.URL, request.Attributes["type"])
	}
	module, err := l.factory.getImportedRecord(entry, parent, LoadContext{
		Format: resolved.Format, Conditions: context.Conditions, Attributes: request.Attributes, isStatic: !request.Dynamic,
	})
	if err != nil {
		return nil, err
	}
	parent.addImport(entry)
	return module, nil
}

// fetchMain makes the file at the absolute path the main module, and returns its record. path may omit the extension.
func (l *linker) fetchMain(path string) (*records.Module, error) {
	found, err := l.resolver.files.Resolve(resolve.Request{Specifier: path, Require: true})
	if err != nil {
		return nil, convertResolutionError(err)
	}
	resolved, err := l.hooks.resolveSpecifier(fileurl.FromPath(found.Path), l.resolver.newContext(nil, false))
	if err != nil {
		return nil, err
	}
	l.registry.SetMain(resolved.URL)
	return l.factory.getImportedRecord(l.registry.Main(), nil, LoadContext{Format: resolved.Format, Conditions: l.resolver.importConditions})
}

// resolveOnly returns the URL of specifier for parent, which may be nil, and loads nothing.
func (l *linker) resolveOnly(specifier string, parent *Entry, require bool) (string, error) {
	context := l.resolver.newContext(parent, require)
	context.ResolveOnly = true
	resolved, err := l.hooks.resolveSpecifier(specifier, context)
	return resolved.URL, err
}

// findImporter returns the entry of the code that makes request, or nil.
func (l *linker) findImporter(request *records.Request) (*Entry, error) {
	if request.Referrer != nil {
		if entry := EntryOf(request.Referrer); entry != nil && !entry.isHostDefined() {
			return entry, nil
		}
	}
	return l.findScriptEntry(request.Script)
}

// findScriptEntry returns the entry of code that is known only by its filename. It returns nil unless that is an absolute path or a URL.
func (l *linker) findScriptEntry(filename string) (*Entry, error) {
	if !filepath.IsAbs(filename) && !hasScheme(filename) {
		return nil, nil
	}
	entry := l.registry.getOrCreate(filenameToURL(filename), "")
	return entry, l.compiler.assignProfile(entry)
}
