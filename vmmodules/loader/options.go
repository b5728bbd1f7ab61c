package loader

import (
	"github.com/dop251/goja"

	internal "github.com/cloche/cloche/internal/loader"
	"github.com/cloche/cloche/internal/resolve"
)

// Options configure how modules are found and compiled. The zero value follows Node.
type Options struct {
	Resolution Resolution
	// Hooks run from last to first, before the loader's own resolution and loading.
	Hooks []Hooks
	// Modules serves bare specifiers from Go, with priority over any package. Each function is called once,
	// on first use. The properties of its result are the named exports, and unless one of them is
	// named default, the result itself is the default export.
	Modules map[string]func(*goja.Runtime) goja.Value
	// Profile, if set, returns the profile of the file at path, or nil if the file follows Node.
	Profile func(path string) (*Profile, error)
	// Cache, if set, is shared with other loaders of the same file system.
	Cache *Cache
	// CompileAhead compiles a module's imports speculatively on other goroutines, which may
	// outlive the loader. The file system and Profile must then be safe for concurrent use.
	CompileAhead bool
	// ReadOnlyRequireCache makes require.cache ignore assignment and deletion, as it does in Jest.
	ReadOnlyRequireCache bool

	// MaxModules is the maximum number of modules in the registry. Zero means 1,000,000.
	MaxModules int
	// MaxSourceSize is the maximum length of a source in bytes. Zero means 256 MiB, which is also the upper bound.
	MaxSourceSize int64
}

func (o Options) toInternal() internal.Options {
	options := internal.Options{
		Resolution:           resolve.Options(o.Resolution),
		Cache:                (*internal.Cache)(o.Cache),
		CompileAhead:         o.CompileAhead,
		ReadOnlyRequireCache: o.ReadOnlyRequireCache,
		MaxModules:           o.MaxModules,
		MaxSourceSize:        o.MaxSourceSize,
	}
	for _, hooks := range o.Hooks {
		options.Hooks = append(options.Hooks, hooks.toInternal())
	}
	if findProfile := o.Profile; findProfile != nil {
		options.Profile = func(path string) (*internal.Profile, error) {
			profile, err := findProfile(path)
			return profile.toInternal(), err
		}
	}
	return options
}

// Resolution describes how resolution deviates from Node's. The zero value does not.
type Resolution struct {
	// Conditions are the export conditions in addition to "import", "require" and "default".
	// Nil means Node's: "node", "node-addons" and "module-sync".
	Conditions []string
	// Probe resolves as bundlers do: import tries extensions and index files, and
	// a JavaScript extension also matches the corresponding TypeScript one.
	Probe bool
	// Extensions are tried in order, and include the dot. Nil means Node's, and with Probe also TypeScript's.
	Extensions []string
	// Directories are the names of the directories that contain packages. Nil means "node_modules".
	Directories []string
	// Paths are searched for packages last, like NODE_PATH.
	Paths []string
	// TSConfigPaths applies the paths and baseUrl of the importer's tsconfig.json.
	TSConfigPaths bool
	// IgnoreExports resolves packages by their main field and their files, ignoring their exports field.
	IgnoreExports bool
}

// Cache shares resolutions and compiled code between the loaders of one file system.
// The zero value is ready to use, and safe for concurrent use.
//
// A file is read and compiled again after it has changed. Successful resolutions, package.json
// and tsconfig.json are cached until [Cache.ForgetResolutions]. Failures are never cached.
type Cache internal.Cache

// ForgetResolutions makes later requests see files that have been added, moved or reconfigured.
func (c *Cache) ForgetResolutions() { (*internal.Cache)(c).ForgetResolutions() }

// SetFrozen declares whether the files are known not to change. While they are, a cached file is used without checking its modification time.
func (c *Cache) SetFrozen(frozen bool) { (*internal.Cache)(c).SetFrozen(frozen) }

// Profile describes how a file deviates from Node. The zero value does not.
type Profile struct {
	// Interop is how the file imports CommonJS.
	Interop Interop
	// Transpiled treats the file as a transpiler's output. Its syntax alone determines its format;
	// it may use require and __dirname together with import; it needs no import attributes; and
	// a missing import fails only when it is used.
	Transpiled bool
	// NoAttributes lets the file import JSON without a type attribute.
	NoAttributes bool
	// AsCommonJS resolves the file's imports as require would, and evaluates the file again after it has failed.
	AsCommonJS bool
	// WritableNamespace makes a write to the file's namespace rebind the export.
	WritableNamespace bool
}

func (p *Profile) toInternal() *internal.Profile {
	if p == nil {
		return nil
	}
	return &internal.Profile{
		Interop:           internal.Interop(p.Interop),
		Transpiled:        p.Transpiled,
		NoAttributes:      p.NoAttributes,
		AsCommonJS:        p.AsCommonJS,
		WritableNamespace: p.WritableNamespace,
	}
}

// Interop determines the exports that an importer sees of a CommonJS module.
type Interop uint8

const (
	// InteropNode exports module.exports as the default, and a snapshot of the names that static analysis finds.
	InteropNode Interop = iota
	// InteropDynamic is InteropNode with all the names that the module has after it has run.
	InteropDynamic
	// InteropVite exports live names. The default is the default property if the module has both
	// that and __esModule, and otherwise module.exports. The names of a built-in module are not live.
	InteropVite
	// InteropBabel exports live names, and treats a module that has __esModule as a namespace.
	InteropBabel
	// InteropNone treats every module as a namespace, as TypeScript does without esModuleInterop.
	InteropNone
)
