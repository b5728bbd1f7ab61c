package sandbox

import (
	"cmp"
	"context"
	"io"
	"io/fs"
	"strings"

	"github.com/dop251/goja"
	"github.com/google/uuid"

	"github.com/cloche/cloche/internal/builtins"
	"github.com/cloche/cloche/internal/engine"
	"github.com/cloche/cloche/internal/engine/intrinsics"
	"github.com/cloche/cloche/internal/extension"
	internalloader "github.com/cloche/cloche/internal/loader"
	"github.com/cloche/cloche/internal/loop"
	"github.com/cloche/cloche/vmmodules"
	"github.com/cloche/cloche/vmmodules/loader"
)

// Options configure a realm. The zero value grants nothing.
type Options struct {
	// FS is mounted read-only at the root. It cannot be combined with disk grants.
	FS     fs.FS
	Grants Grants
	// Dir is the working directory. It defaults to the root, or with disk grants, to that of the process.
	Dir string
	// Env is the initial content of process.env. The realm never modifies the map.
	Env map[string]string
	// Argv is process.argv.
	Argv []string
	// If these are nil, input is empty and output is discarded.
	Stdin          io.Reader
	Stdout, Stderr io.Writer

	// CallDepth is the stack depth at which a call throws a RangeError. Zero means 10,000.
	CallDepth int
	// Loader configures how modules are found and compiled.
	Loader loader.Options
	// Extensions run in order. If one fails, [New] returns its error.
	Extensions []Extension
}

// Extension adds a feature to a new realm before any other code runs in it. It may run JavaScript code.
type Extension func(realm *Realm) error

// Realm is an isolated JavaScript environment, with its own globals, built-in modules, module registry and event loop.
type Realm struct {
	host   *builtins.Host
	loader *internalloader.Loader
	// id is generated on first use.
	id uuid.UUID

	lifecycle lifecycle
	bridge    bridge
	program   program
	extenders builtinExtenders
	children  childFactory
}

var realmSlot = engine.NewRealmSlot[*Realm]()

// New creates a realm. The caller must close it.
func New(options Options) (*Realm, error) {
	if err := engine.CheckGojaVersion(); err != nil {
		return nil, err
	}
	files, dir, err := options.openFileSystem()
	if err != nil {
		return nil, err
	}
	vm := engine.New()
	vm.Executor.SetCallDepth(cmp.Or(options.CallDepth, engine.DefaultCallDepth))
	realm := newRealm(&builtins.Host{
		VM: vm, FS: files, Dir: dir, Env: options.Env, Argv: options.Argv, Stdin: options.Stdin,
		Stdout: cmp.Or(options.Stdout, io.Discard), Stderr: cmp.Or(options.Stderr, io.Discard),
		AllowHost: options.Grants.allowsHost, AllowSubprocesses: options.Grants.Subprocesses,
	}, options.Loader)
	realm.host.Loop.OnUncaught = realm.program.handleUncaughtException
	realm.host.Loop.OnUnhandledRejection = realm.program.handleUnhandledRejection
	if err := realm.runExtensions(options.Extensions); err != nil {
		return nil, err
	}
	return realm, nil
}

// newRealm creates a realm from host, which has a new VM and the realm's grants, and fills in the host's other fields.
func newRealm(host *builtins.Host, options loader.Options) *Realm {
	intrinsics.Install(host.VM)
	catalog := getBuiltinCatalog()
	host.Loop = loop.For(host.VM)
	host.Modules = catalog.byName
	host.Stdin = cmp.Or(host.Stdin, io.Reader(strings.NewReader("")))
	host.NewExitError = newExitError
	host.Attach()
	host.Sources.FollowSourceMaps(host.FS)
	catalog.globals.Apply(host.GlobalObject())

	// The public constructor converts the options. Its environment has neither a writable file system nor built-in modules.
	realmLoader := (*internalloader.Loader)(loader.New(host.Runtime, loader.Environment{}, options))
	realmLoader.SetEnvironment(internalloader.Environment{FS: host.FS, Dir: func() string { return host.Dir }, Builtins: host})

	r := &Realm{host: host, loader: realmLoader}
	r.lifecycle = lifecycle{host: host, modules: realmLoader.Host()}
	r.bridge = bridge{host: host, lifecycle: &r.lifecycle}
	r.program = program{host: host, loader: realmLoader, lifecycle: &r.lifecycle, bridge: &r.bridge}
	r.children = childFactory{
		host: host, lifecycle: &r.lifecycle,
		loaderOptions: loader.Options{Resolution: options.Resolution, Modules: options.Modules, Cache: options.Cache},
	}
	realmLoader.Provide("cloche:realm", r.children.createExports)
	realmSlot.Set(host.VM, r)
	extension.Attach(host.VM, extensionView{r})
	return r
}

// runExtensions runs extensions in order. If one fails, it closes the realm and returns the error.
func (r *Realm) runExtensions(extensions []Extension) error {
	for _, extend := range extensions {
		var extensionError error
		callError := r.Do(context.Background(), func() { extensionError = extend(r) })
		if err := cmp.Or(callError, extensionError); err != nil {
			r.Close()
			return err
		}
	}
	return nil
}

// ID returns an identifier that is unique to the realm.
func (r *Realm) ID() uuid.UUID {
	if r.id == uuid.Nil {
		r.id = uuid.New()
	}
	return r.id
}

// Runtime returns the realm's runtime. Run JavaScript code in it only inside [Realm.Do] or a Go function that JavaScript called.
func (r *Realm) Runtime() *goja.Runtime { return r.host.Runtime }

// Dir returns the realm's working directory.
func (r *Realm) Dir() string { return r.host.Dir }

// Loader returns the realm's loader.
func (r *Realm) Loader() *loader.Loader { return (*loader.Loader)(r.loader) }

// Provide makes exports a module that JavaScript code imports or requires by the bare specifier name.
// The values are copied on first use, as the package documentation describes.
func (r *Realm) Provide(name string, exports map[string]any) {
	r.loader.Provide(name, func() goja.Value { return r.bridge.newExports(exports) })
}

// Import loads, links and evaluates the module at specifier, relative to the working directory.
// It runs the event loop until the top-level awaits of the module's graph have completed.
func (r *Realm) Import(ctx context.Context, specifier string) (*Module, error) {
	module := &Module{realm: r}
	err := r.lifecycle.runOperation(ctx, func() (err error) {
		module.record, err = r.loader.Load(ctx, specifier)
		return err
	})
	if err != nil {
		return nil, err
	}
	return module, nil
}

// Run runs the file at path as Node runs a program, until no work is left, and returns its
// exit code. An uncaught exception is printed to the realm's Stderr. The error is only for
// failures that a program cannot handle: an abort, a Go panic, or a closed realm.
func (r *Realm) Run(ctx context.Context, path string) (exitCode int, err error) {
	return r.program.runMain(ctx, path)
}

// Do calls fn, which may run JavaScript code, and then runs the promise jobs that it has queued.
// An exception that fn does not catch is returned as the error.
func (r *Realm) Do(ctx context.Context, fn func()) error { return r.lifecycle.runFunction(ctx, fn) }

// Await calls fn, which may run JavaScript code, and returns its result. If that is a
// promise, Await runs the event loop until it settles, and returns its value or its rejection.
func (r *Realm) Await(ctx context.Context, fn func() goja.Value) (goja.Value, error) {
	return r.lifecycle.awaitFunction(ctx, fn)
}

// Wait runs the event loop until no timer, socket or other work is left.
func (r *Realm) Wait(ctx context.Context) error { return r.lifecycle.waitUntilIdle(ctx) }

// Describe formats failure for a terminal: the thrown value, its position, and the import chain.
// It may run JavaScript code, such as a getter of the thrown value.
func (r *Realm) Describe(failure *vmmodules.Error) string { return formatFailure(r.host.VM, failure) }

// ExtendChildren adds an extension to each realm that this realm's code creates with cloche:realm.
// Those realms inherit its files, grants, resolution and host modules, but not its hooks or other extensions.
func (r *Realm) ExtendChildren(extension Extension) { r.children.addExtension(extension) }

// OnClose adds a function for [Realm.Close] to call. fn must not run JavaScript code.
func (r *Realm) OnClose(fn func()) { r.lifecycle.addCloseCallback(fn) }

// Close ends every timer, socket and subprocess that the realm has started. Later calls do nothing.
func (r *Realm) Close() { r.lifecycle.closeRealm() }
