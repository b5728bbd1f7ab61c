package cli

import (
	"context"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/cloche/cloche/internal/builtins/process"
	"github.com/cloche/cloche/internal/extension"
	"github.com/cloche/cloche/sandbox"
)

func newRunCommand() *cobra.Command {
	var flags programFlags
	var eval evalFlags
	command := &cobra.Command{
		Use:     "run [flags] FILE [ARGUMENT...]",
		Short:   "Run a JavaScript or TypeScript program, as Node would",
		Example: "  cloche run server.ts --port 8080\n  cloche run --import ./tracing.js app.js\n  cloche run -p 'process.version'",
		Args:    eval.validateArguments,
		RunE: func(command *cobra.Command, arguments []string) error {
			arguments = eval.resolveArguments(arguments)
			options, err := flags.buildRealmOptions(arguments)
			if err != nil {
				return err
			}
			if eval.hasCode {
				url := eval.provideModule(&options)
				flags.imports = append(flags.imports, url)
				return flags.runProgram(command.Context(), options, "")
			}
			return flags.runProgram(command.Context(), options, arguments[0])
		},
	}
	flags.registerFlags(command)
	eval.registerFlags(command)
	return command
}

// runProgram runs the preloaded modules and then file, unless that is "", and returns the program's exit status.
func (f *programFlags) runProgram(ctx context.Context, options sandbox.Options, file string) error {
	realm, err := sandbox.New(options)
	if err != nil {
		return err
	}
	defer realm.Close()
	process.ReceiveSignals(extension.For(realm).Host())
	var code int
	err = f.preloadModules(ctx, realm)
	if err == nil && file != "" {
		code, err = realm.Run(ctx, file)
	} else {
		code, err = extension.For(realm).FinishProgram(ctx, err)
	}
	if err != nil {
		return err
	}
	return exitStatus(code)
}

// insertImplicitRun prepends "run" to arguments that name no subcommand, but do name a file or pass code.
// That makes the command a substitute for node, which programs start through process.execPath.
func insertImplicitRun(root *cobra.Command, arguments []string) []string {
	isProgram := func(argument string) bool {
		flag, _, _ := strings.Cut(argument, "=")
		info, err := os.Stat(argument)
		return err == nil && !info.IsDir() || slices.Contains([]string{"-e", "--eval", "-p", "--print", "-pe"}, flag)
	}
	if command, _, _ := root.Find(arguments); command == root && slices.ContainsFunc(arguments, isProgram) {
		return append([]string{"run"}, arguments...)
	}
	return arguments
}
