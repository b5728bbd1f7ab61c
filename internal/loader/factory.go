package loader

import (
	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/compile"
	"github.com/cloche/cloche/internal/engine"
	"github.com/cloche/cloche/internal/records"
)

// Translator converts the content of url to the source text of an ES module, and
// returns the value that `import source` binds for it. It may throw.
type Translator func(url, content string) (text string, sourceObject goja.Value)

// factory loads entries, and creates the module records through which they are imported.
type factory struct {
	vm        *engine.VM
	host      *records.Host
	resolver  *resolver
	hooks     *HookChain
	compiler  *compiler
	registry  *Registry
	instances *Instances
	commonJS  *commonJS

	translators map[Format]Translator
}

func (f *factory) addTranslator(format Format, translate Translator) {
	if f.translators == nil {
		f.translators = map[Format]Translator{}
	}
	f.translators[format] = translate
}

// getImportedRecord loads entry, and returns the record through which importer sees it. importer is nil for a request from Go.
func (f *factory) getImportedRecord(entry, importer *Entry, context LoadContext) (*records.Module, error) {
	profile := profileOf(importer)
	context.Require = profile.AsCommonJS
	if err := f.loadEntry(entry, context); err != nil {
		return nil, err
	}
	if !profile.Transpiled && !profile.NoAttributes {
		if err := checkAttributes(entry, context); err != nil {
			return nil, err
		}
	}
	if entry.module != nil && !entry.assignsExports() {
		return f.getOwnRecord(entry), nil
	}
	view := entry.views[profile.Interop]
	// Like require, a transpiled import evaluates a failed module again.
	if view != nil && (!profile.AsCommonJS || view.Status() != records.Errored) {
		return view, nil
	}
	view, err := f.newView(entry, profile.Interop)
	if err != nil {
		return nil, err
	}
	entry.views[profile.Interop] = view
	return view, nil
}

// getOwnRecord returns the record of an ES module. It replaces a failed record if the profile evaluates such a module again.
func (f *factory) getOwnRecord(entry *Entry) *records.Module {
	if entry.module.Status() == records.Errored && profileOf(entry).AsCommonJS && entry.compiled != nil {
		entry.module = f.newSourceTextRecord(entry)
		entry.moduleVariable = nil
		entry.requireVariable = nil
	}
	return entry.module
}

// loadEntry runs the load hooks for entry and compiles the result, unless it is loaded.
func (f *factory) loadEntry(entry *Entry, context LoadContext) error {
	if entry.isLoaded() {
		return nil
	}
	loaded, err := f.hooks.loadURL(entry.URL, context)
	if err != nil {
		return err
	}
	if translate := f.translators[loaded.Format]; translate != nil {
		loaded.Source, entry.sourceObject = translate(entry.URL, loaded.Source)
		loaded.Format = FormatModule
	}
	switch format := loaded.Format; {
	case format.isContent():
		entry.Format = format
		entry.module = f.newContentRecord(entry, loaded)
	case format == FormatBuiltin, format == FormatHost, format == FormatJSON:
		entry.Format = format
		entry.loaded = &loaded
	case format.isCode():
		compiled, err := f.compiler.compileEntry(entry, loaded.Source, format)
		if err != nil {
			return err
		}
		f.setCompiled(entry, compiled)
		if compiled.Goal != compile.Module {
			entry.loaded = &loaded
		}
	default:
		return newUnsupportedFormatError(entry, format)
	}
	return nil
}

// setCompiled gives entry its code, which determines its format.
func (f *factory) setCompiled(entry *Entry, compiled *compile.CompiledModule) {
	entry.compiled = compiled
	entry.Format = FormatCommonJS
	if compiled.Goal == compile.Module {
		entry.Format = FormatModule
		entry.module = f.newSourceTextRecord(entry)
	}
}

func (f *factory) newSourceTextRecord(entry *Entry) *records.Module {
	profile := entry.profile
	options := records.Options{
		Identifier:        entry.filename(),
		HostDefined:       entry,
		Source:            entry.sourceObject,
		Lenient:           profile.Transpiled,
		WritableNamespace: profile.WritableNamespace,
		ExportsObject:     profile.AsCommonJS,
		WritableImports:   profile.WritableImports,
	}
	if profile.hasCommonJSVariables() {
		options.GetCommonJSVariable = func(name string) goja.Value { return f.commonJS.getVariable(entry, name) }
	}
	return records.NewCompiledModule(f.host, entry.compiled, options)
}

// newContentRecord returns a module whose default export is the text or the bytes of loaded.
func (f *factory) newContentRecord(entry *Entry, loaded Loaded) *records.Module {
	return records.NewSyntheticModule(f.host, []string{"default"}, func(module *records.Module) (goja.Value, error) {
		if loaded.Format == FormatBytes {
			return nil, module.SetExport("default", f.vm.NewUint8Array([]byte(loaded.Source)))
		}
		return nil, module.SetExport("default", compile.DecodeSource(loaded.Source))
	}, records.Options{Identifier: entry.filename(), HostDefined: entry})
}
