package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/cloche/cloche/clearcache"
	"github.com/cloche/cloche/internal/builtins/childprocess"
	"github.com/cloche/cloche/internal/builtins/process"
	"github.com/cloche/cloche/internal/extension"
	"github.com/cloche/cloche/internal/fileurl"
	"github.com/cloche/cloche/internal/resolve"
	"github.com/cloche/cloche/mocking/instrument"
	"github.com/cloche/cloche/sandbox"
	"github.com/cloche/cloche/vmmodules/loader"
	"github.com/cloche/cloche/wasm"
)

// programFlags are the flags of the commands that run a program.
type programFlags struct {
	imports, requires, conditions []string
	envFiles, optionalEnvFiles    []string
	bundler, noWarnings           bool
}

func (f *programFlags) registerFlags(command *cobra.Command) {
	flags := command.Flags()
	// The arguments after the file belong to the program.
	flags.SetInterspersed(false)
	flags.StringArrayVar(&f.imports, "import", nil, "import `MODULE` before the program")
	flags.StringArrayVarP(&f.requires, "require", "r", nil, "require `MODULE` before the program")
	flags.StringArrayVarP(&f.conditions, "conditions", "C", nil, "add an export condition `NAME`")
	flags.StringArrayVar(&f.envFiles, "env-file", nil, "read environment variables from `FILE`, unless they are already set")
	flags.StringArrayVar(&f.optionalEnvFiles, "env-file-if-exists", nil, "like --env-file, but `FILE` may be missing")
	flags.BoolVar(&f.bundler, "bundler", false, "load the project as tsx and bundlers do: optional extensions, .js for .ts, tsconfig paths")
	flags.BoolVar(&f.noWarnings, "no-warnings", false, "print no process warnings")
	// These flags enable Node features that are always enabled in cloche.
	for _, name := range []string{"experimental-vm-modules", "experimental-strip-types", "experimental-transform-types"} {
		flags.Bool(name, false, "")
		flags.Lookup(name).Hidden = true
	}
}

// buildRealmOptions returns the options of a realm with Node's permissions. arguments is the program's file, followed by its arguments.
func (f *programFlags) buildRealmOptions(arguments []string) (sandbox.Options, error) {
	executable, err := os.Executable()
	if err != nil {
		return sandbox.Options{}, err
	}
	file, err := filepath.Abs(arguments[0])
	if err != nil {
		return sandbox.Options{}, err
	}
	env, err := f.readEnvironment()
	if err != nil {
		return sandbox.Options{}, err
	}
	options := sandbox.Options{
		Grants: sandbox.GrantAll(), Env: env, Argv: slices.Concat([]string{executable, file}, arguments[1:]),
		Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr,
		Extensions: []sandbox.Extension{instrument.Extension, clearcache.Extension, wasm.Extension},
	}
	// These variables configure a forked child process, and are not part of its process.env.
	delete(options.Env, process.ParentPIDVariable)
	if descriptor, err := strconv.Atoi(options.Env[childprocess.ChannelVariable]); err == nil {
		delete(options.Env, childprocess.ChannelVariable)
		options.Extensions = append(options.Extensions, func(realm *sandbox.Realm) error {
			childprocess.AdoptChannel(extension.For(realm).Host(), descriptor)
			return nil
		})
	}
	options.Loader.Resolution.Conditions = slices.Concat(resolve.NodeConditions, f.conditions)
	options.Loader.Resolution.Paths = filepath.SplitList(os.Getenv("NODE_PATH"))
	options.Loader.CompileAhead = true
	if f.bundler {
		options.Loader.Resolution.Probe = true
		options.Loader.Resolution.TSConfigPaths = true
		options.Loader.Profile = selectBundlerProfile
	}
	return options, nil
}

var bundlerProfile = &loader.Profile{Transpiled: true, Interop: loader.InteropVite}

// selectBundlerProfile applies a bundler's import rules to project files, and Node's to packages.
func selectBundlerProfile(path string) (*loader.Profile, error) {
	if fileurl.InPackage(path) {
		return nil, nil
	}
	return bundlerProfile, nil
}

// readEnvironment merges the --env-file files, in order, and then the process's own variables. A later value overrides an earlier one.
func (f *programFlags) readEnvironment() (map[string]string, error) {
	env := map[string]string{}
	for i, path := range slices.Concat(f.envFiles, f.optionalEnvFiles) {
		text, err := os.ReadFile(path)
		isOptional := i >= len(f.envFiles)
		if err != nil && (!isOptional || !errors.Is(err, fs.ErrNotExist)) {
			return nil, fmt.Errorf("--env-file: %w", err)
		}
		variables, err := process.ParseEnvFile(path, string(text))
		if err != nil {
			return nil, fmt.Errorf("--env-file: %w", err)
		}
		maps.Copy(env, variables)
	}
	for _, variable := range os.Environ() {
		name, value, _ := strings.Cut(variable, "=")
		env[name] = value
	}
	if f.noWarnings {
		env["NODE_NO_WARNINGS"] = "1"
	}
	return env, nil
}

// preloadModules loads the --require modules, and then the --import modules.
func (f *programFlags) preloadModules(ctx context.Context, realm *sandbox.Realm) error {
	for _, specifier := range f.requires {
		err := realm.Do(ctx, func() { extension.For(realm).Loader().Require(specifier, "") })
		if err != nil {
			return err
		}
	}
	for _, specifier := range f.imports {
		if _, err := realm.Import(ctx, specifier); err != nil {
			return err
		}
	}
	return nil
}
