package config

import (
	"cmp"
	"context"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"
	"time"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/builtins"
	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/internal/engine"
	"github.com/cloche/cloche/internal/extension"
	"github.com/cloche/cloche/internal/fileurl"
	"github.com/cloche/cloche/internal/resolve"
	"github.com/cloche/cloche/internal/vfs"
	"github.com/cloche/cloche/jestcompat/internal/dialect"
	"github.com/cloche/cloche/jestcompat/internal/realms"
	"github.com/cloche/cloche/jestcompat/internal/settings"
	"github.com/cloche/cloche/sandbox"
	"github.com/cloche/cloche/vmmodules/loader"
)

// evaluationTimeout limits each wait for a configuration file or one of its hooks.
const evaluationTimeout = time.Minute

//go:embed js
var scripts embed.FS

var library = engine.NewLibrary("cloche:config", scripts)

// providedPackages are the packages that js/packages.js replaces. It must list the keys of that file's packages object.
var providedPackages = []string{
	"vite", "jest", "jest-config", "ts-jest", "ts-jest/presets", "vite-tsconfig-paths",
	"@vitejs/plugin-react", "@vitejs/plugin-react-oxc", "@vitejs/plugin-react-swc", "@vitejs/plugin-vue", "@preact/preset-vite",
	"@codecov/vite-plugin",
	"@tailwindcss/vite", "rollup-plugin-visualizer", "unplugin-dts/vite", "unplugin-swc", "vite-plugin-checker", "vite-plugin-dts",
	"vite-plugin-externalize-deps",
}

// evaluator evaluates the configuration files of one root in a realm. Its methods must be called inside the VM.
type evaluator struct {
	ctx     context.Context
	request Request
	// dir is the working directory that the project's runner would have.
	dir   string
	realm *sandbox.Realm
	host  *builtins.Host
	// currentFile is the file that was loaded last, to which an exception is attributed.
	currentFile string
	// ignored is the value of cloche.ignore.
	ignored []string
	errs    []error
	// dialect is the detected runner, and flags are the request's flags as parsed for it.
	dialect dialect.Dialect
	flags   []settings.Flag
	// reported holds the file and subject of each warning that has been printed.
	reported map[[2]string]bool
	output   io.Writer
}

// newEvaluator creates the realm for the configuration files of root. The caller must close it.
func newEvaluator(ctx context.Context, root string, request Request) (*evaluator, error) {
	e := &evaluator{ctx: ctx, request: request, dir: root, reported: map[[2]string]bool{}, output: cmp.Or(request.Output, io.Discard)}
	options := realms.NewOptions(root, realms.BuildEnv(map[string]string{"VITEST": "true"}))
	options.Stdout = request.Output
	options.Stderr = request.Output
	options.Loader.Resolution.Probe = true
	options.Loader.Profile = selectProfile
	options.Loader.Modules = map[string]func(*goja.Runtime) goja.Value{
		"vitest/config": func(*goja.Runtime) goja.Value { return e.createVitestConfigModule() },
	}
	for _, name := range providedPackages {
		options.Loader.Modules[name] = func(*goja.Runtime) goja.Value { return ecma.Get(e.loadScriptExport("packages.js", "packages"), name) }
	}
	realm, err := sandbox.New(options)
	if err != nil {
		return nil, err
	}
	e.realm = realm
	e.host = extension.For(realm).Host()
	return e, nil
}

// bundlerProfile compiles a configuration file as Vite's bundler does, so it may mix ES module and CommonJS syntax.
var bundlerProfile = &loader.Profile{Transpiled: true, Interop: loader.InteropVite}

// selectProfile returns bundlerProfile for the project's files, and nil for those of packages.
func selectProfile(path string) (*loader.Profile, error) {
	if fileurl.InPackage(path) {
		return nil, nil
	}
	return bundlerProfile, nil
}

// loadScriptExport returns an export of a file in js/.
func (e *evaluator) loadScriptExport(file, export string) goja.Value {
	return ecma.Get(e.host.LoadScript(library, "js/"+file, nil), export)
}

// callMergeHelper calls the function name of js/merge.js.
func (e *evaluator) callMergeHelper(name string, arguments ...goja.Value) goja.Value {
	return e.host.Call(e.loadScriptExport("merge.js", name), nil, arguments...)
}

func (e *evaluator) newEmptyConfig() configValue {
	return configValue{configSource: &configSource{evaluator: e}, value: e.host.NewObject()}
}

// loadFile evaluates a configuration file and returns its default export, resolved by [configValue.resolveExport]. It throws on failure.
func (e *evaluator) loadFile(file string) configValue {
	e.currentFile = file
	loaded := configValue{configSource: &configSource{e, file}}
	if filepath.Ext(file) == ".json" {
		// Like a tsconfig.json, a JSON configuration file may have comments.
		var text json.RawMessage
		if err := resolve.ReadJSONC(vfs.Disk(), file, &text); err != nil {
			panic(e.host.NewError("Error", "", "%v", err))
		}
		loaded.value = e.host.Invoke(e.host.Intrinsic("JSON"), "parse", e.host.ToValue(string(text)))
		return loaded
	}
	loaded.value = e.importDefault(file, file)
	loaded = loaded.resolveExport()
	if ecma.KindOf(loaded.value) == ecma.KindPrimitive {
		panic(e.host.NewTypeError("the file must export an object, or a function that returns one"))
	}
	return loaded
}

// importDefault imports specifier and returns its default export, unwrapping that of a transpiled ES module.
func (e *evaluator) importDefault(specifier, parent string) goja.Value {
	exported := ecma.Get(e.awaitPromise(extension.For(e.realm).Loader().Import(specifier, parent)), "default")
	if ecma.Get(exported, "__esModule").ToBoolean() {
		return ecma.Get(exported, "default")
	}
	return exported
}

// resolveExport calls v if it is a function, and awaits the result.
func (v configValue) resolveExport() configValue {
	v.value = v.awaitPromise(v.callMergeHelper("resolveConfig", v.value, v.getMode()))
	return v
}

func (e *evaluator) getMode() goja.Value { return e.host.ToValue(cmp.Or(e.request.Mode, "test")) }

// newConfigValue copies a JSON-serializable Go value into the realm.
func (e *evaluator) newConfigValue(value any) configValue {
	return configValue{configSource: &configSource{evaluator: e}, value: realms.CopyJSONValue(e.host, value)}
}

// awaitPromise runs the event loop until promise settles. It throws a rejection, and aborts the VM after evaluationTimeout.
func (e *evaluator) awaitPromise(promise goja.Value) goja.Value {
	ctx, cancel := context.WithTimeoutCause(e.ctx, evaluationTimeout, fmt.Errorf("evaluation did not finish within %v", evaluationTimeout))
	defer cancel()
	result, err := realms.AwaitResult(ctx, e.host, func() goja.Value { return promise })
	if thrown, ok := errors.AsType[*engine.Thrown](err); ok {
		panic(thrown.Value)
	}
	if err != nil {
		e.host.Executor.Abort(err)
	}
	return result
}

// loadPreset returns the Jest preset name, which is a package name or a path from root. It throws if there is none.
func (e *evaluator) loadPreset(name, root string) goja.Value {
	if name == "ts-jest" || strings.HasPrefix(name, "ts-jest/") {
		return e.host.Call(e.loadScriptExport("packages.js", "createTSJestPreset"), nil, e.host.ToValue(name))
	}
	if path := resolveModuleName(root, name); filepath.IsAbs(path) && !isDir(path) {
		return e.loadFile(path).value
	}
	for dir := range vfs.Ancestors(root) {
		for _, packageDir := range []string{resolveModuleName(root, name), filepath.Join(dir, "node_modules", name)} {
			if file := findConfigFile(packageDir, "jest-preset"); file != "" && filepath.IsAbs(packageDir) {
				return e.loadFile(file).value
			}
		}
	}
	panic(e.host.NewError("Error", "", "the preset %s was not found from %s", name, root))
}

// wrapEvaluationError formats err, which ended the evaluation, with the file that was being read.
func (e *evaluator) wrapEvaluationError(err error) error {
	return fmt.Errorf("reading %s: %s", e.currentFile, realms.DescribeError(e.realm, err))
}
