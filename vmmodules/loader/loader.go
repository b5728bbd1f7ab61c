package loader

import (
	"context"
	"io/fs"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/compile"
	internal "github.com/cloche/cloche/internal/loader"
	"github.com/cloche/cloche/internal/records"
	"github.com/cloche/cloche/internal/vfs"
	"github.com/cloche/cloche/vmmodules"
)

// Loader loads modules into one runtime.
type Loader internal.Loader

// Environment is the file system and working directory of a loader.
type Environment struct {
	FS FileSystem
	// Dir returns the working directory, against which requests from Go resolve. Nil means the root.
	Dir func() string
}

// FileSystem is where a loader finds files. The zero value denies access to every file.
type FileSystem struct {
	files vfs.FS
}

// FromFS mounts files at the root, read-only.
func FromFS(files fs.FS) FileSystem { return FileSystem{vfs.FromFS(files)} }

// New returns a loader for a runtime that has neither a loader nor a [vmmodules.Host] yet.
func New(runtime *goja.Runtime, environment Environment, options Options) *Loader {
	files := environment.FS.files
	if files == nil {
		files = vfs.None()
	}
	loader := internal.New(runtime, internal.Environment{FS: files, Dir: environment.Dir}, options.toInternal())
	for name, createExports := range options.Modules {
		loader.Provide(name, func() goja.Value { return createExports(runtime) })
	}
	return (*Loader)(loader)
}

func (l *Loader) toInternal() *internal.Loader { return (*internal.Loader)(l) }

// Load imports specifier relative to the working directory, and runs the event loop
// until the module has been evaluated. Its error is a [*vmmodules.Error].
func (l *Loader) Load(ctx context.Context, specifier string) (*vmmodules.Module, error) {
	module, err := l.toInternal().Load(ctx, specifier)
	return (*vmmodules.Module)(module), err
}

// Resolve returns the URL of specifier for the file at parentPath, or for the working directory if that is "".
// It calls the resolve hooks, and loads nothing. require selects the algorithm of require instead of that of import.
func (l *Loader) Resolve(specifier, parentPath string, require bool) (string, error) {
	return l.toInternal().Resolve(specifier, parentPath, require)
}

// IsNotFound reports whether err means that a specifier resolves to no module.
func IsNotFound(err error) bool { return internal.IsNotFound(err) }

// Host returns the host of the loader's modules, with which a program can create its own.
func (l *Loader) Host() *vmmodules.Host { return (*vmmodules.Host)(l.toInternal().Host()) }

// Link is a [vmmodules.Linker] that answers request from the loader's registry, and loads the module if necessary.
// It must be called inside [vmmodules.Host.Run] or by a call that it was passed to as the linker.
func (l *Loader) Link(request *vmmodules.Request) (*vmmodules.Module, error) {
	module, err := l.toInternal().Link(&records.Request{
		Specifier:  request.Specifier,
		Attributes: request.Attributes,
		Phase:      compile.Phase(request.Phase),
		Dynamic:    request.Dynamic,
		Referrer:   (*records.Module)(request.Referrer),
		Script:     request.Script,
	})
	return (*vmmodules.Module)(module), err
}

// Register puts hooks at the head of the chain, until deregister is called.
func (l *Loader) Register(hooks Hooks) (deregister func()) {
	return l.toInternal().Hooks().Register(hooks.toInternal())
}

// Listen calls listener at the end of every step, on the runtime's goroutine, until stop is called.
// A loader without a listener does not read the clock.
func (l *Loader) Listen(listener func(Event)) (stop func()) {
	return l.toInternal().Events().Listen(func(event internal.Event) { listener(newEvent(event)) })
}
