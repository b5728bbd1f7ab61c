package cli

import (
	"encoding/json"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/cloche/cloche/internal/fileurl"
	"github.com/cloche/cloche/sandbox"
	"github.com/cloche/cloche/vmmodules/loader"
)

// evalFileName is the name that code from the command line has, as a virtual file in the working directory.
const evalFileName = "[eval]"

// evalFlags are Node's flags for code on the command line: --eval, --print and --input-type.
type evalFlags struct {
	code, inputType       string
	printsResult, hasCode bool
}

func (f *evalFlags) registerFlags(command *cobra.Command) {
	flags := command.Flags()
	flags.FuncP("eval", "e", "run `CODE` instead of a file", func(code string) error {
		f.code = code
		f.hasCode = true
		return nil
	})
	flags.BoolVarP(&f.printsResult, "print", "p", false, "like --eval, and print the result")
	flags.StringVar(&f.inputType, "input-type", "", "parse that code as `FORMAT`: module or commonjs")
}

func (f *evalFlags) validateArguments(command *cobra.Command, arguments []string) error {
	if !slices.Contains([]string{"", "module", "commonjs"}, f.inputType) {
		return fmt.Errorf("--input-type is %q: expected module or commonjs", f.inputType)
	}
	if f.hasCode {
		return nil
	}
	return requireArgument("a file to run")(command, arguments)
}

// resolveArguments returns the file to run, followed by its arguments. For code on the command line, that file is evalFileName.
// --print without --eval takes the code from the first argument.
func (f *evalFlags) resolveArguments(arguments []string) []string {
	if f.printsResult && !f.hasCode {
		f.code = arguments[0]
		f.hasCode = true
		arguments = arguments[1:]
	}
	if f.hasCode {
		return append([]string{evalFileName}, arguments...)
	}
	return arguments
}

// provideModule adds loader hooks for the code to options, and returns the URL of its module.
// As in Node, the virtual file is not in process.argv.
func (f *evalFlags) provideModule(options *sandbox.Options) string {
	url := fileurl.FromPath(options.Argv[1])
	source := f.code
	if f.printsResult {
		quoted, _ := json.Marshal(source)
		source = fmt.Sprintf("console.log(eval(%s))", quoted)
	}
	options.Argv = slices.Delete(options.Argv, 1, 2)
	options.Loader.Hooks = append(options.Loader.Hooks, loader.Hooks{
		Resolve: func(specifier string, context loader.ResolveContext, next loader.ResolveFunc) (loader.Resolved, error) {
			if specifier == url {
				return loader.Resolved{URL: url}, nil
			}
			return next(specifier, context)
		},
		Load: func(requestedURL string, context loader.LoadContext, next loader.LoadFunc) (loader.Loaded, error) {
			if requestedURL == url {
				return loader.Loaded{Format: loader.Format(f.inputType), Source: source}, nil
			}
			return next(requestedURL, context)
		},
	})
	return url
}
