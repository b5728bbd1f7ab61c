// Package cli implements the cloche command.
//
// [Main] builds the command tree and converts errors to exit codes. Each subcommand has a file of its name, and
// program.go has the flags and realm options that run, dev and graph share. The flags of test and merge-reports
// come from the runner's settings table, through [jestcompat.FlagSet].
package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"runtime/debug"
	"strconv"
	"syscall"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/cloche/cloche/internal/engine"
	"github.com/cloche/cloche/internal/spelling"
)

const (
	exitFailure = 1
	exitUsage   = 2
	// exitSignalBase plus the number of a signal is the exit code that a shell reports for that signal.
	exitSignalBase  = 128
	exitInterrupted = exitSignalBase + int(syscall.SIGINT)
)

// exitStatus is an error that sets the exit code of a command that has already printed its output.
type exitStatus int

func (s exitStatus) Error() string { return "exit status " + strconv.Itoa(int(s)) }

// usageError marks an invalid command line that a command detects itself, after cobra's checks.
type usageError struct{ error }

// packedVersion is set with -ldflags in the binaries of the npm packages.
var packedVersion string

// getVersion returns the version of the npm package, or else that of the Go module.
func getVersion() string {
	if info, ok := debug.ReadBuildInfo(); ok && packedVersion == "" {
		return info.Main.Version
	}
	return cmp.Or(packedVersion, "unknown")
}

// requireArgument returns a validator that rejects a command line without arguments. description names the expected argument.
func requireArgument(description string) cobra.PositionalArgs {
	return func(command *cobra.Command, arguments []string) error {
		if len(arguments) == 0 {
			return fmt.Errorf("%s needs %s", command.Name(), description)
		}
		return nil
	}
}

// suggestFlag adds the most similar flag name to the error for an unknown long flag.
func suggestFlag(command *cobra.Command, err error) error {
	unknown, ok := errors.AsType[*pflag.NotExistError](err)
	if !ok || unknown.GetSpecifiedShortnames() != "" {
		return err
	}
	var names []string
	command.Flags().VisitAll(func(flag *pflag.Flag) { names = append(names, flag.Name) })
	if nearest := spelling.Nearest(unknown.GetSpecifiedName(), names); nearest != "" {
		return fmt.Errorf("%w (did you mean --%s?)", err, nearest)
	}
	return err
}

// checkGojaVersion is a variable so that a test can simulate an unsupported version.
var checkGojaVersion = engine.CheckGojaVersion

// Main runs the command line arguments, without the program name, and returns the exit code.
func Main(arguments []string) int {
	startGCTuner()
	root := &cobra.Command{
		Use:   "cloche",
		Short: "Run JavaScript programs and test suites in isolated realms",
		Long: "Run JavaScript programs and test suites in isolated realms.\n\n" +
			"The exit code is 0 for success, 1 for a failure, 2 for an invalid command line, and 130 after Ctrl-C.\n" +
			"cloche run exits with the program's exit code. NO_COLOR=1 disables colours.",
		Example:       "  cloche test\n  cloche dev server.ts\n  cloche run script.js\n  cloche graph server.ts --why lodash",
		Version:       getVersion(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.AddCommand(newRunCommand(), newDevCommand(), newTestCommand(), newTestWorkerCommand(), newMergeReportsCommand(), newGraphCommand())
	root.SetFlagErrorFunc(suggestFlag)
	root.SetArgs(insertImplicitRun(root, arguments))

	// cobra returns usage errors and command failures alike, and only the latter follow PersistentPreRunE.
	hasStarted := false
	root.PersistentPreRunE = func(*cobra.Command, []string) error {
		hasStarted = true
		return checkGojaVersion()
	}
	command, err := root.ExecuteContextC(context.Background())
	if status, ok := errors.AsType[exitStatus](err); ok || err == nil {
		return int(status)
	}
	fmt.Fprintln(os.Stderr, "cloche:", err)
	if hasStarted && !errors.As(err, new(usageError)) {
		return exitFailure
	}
	fmt.Fprintf(os.Stderr, "Run '%s --help' for usage.\n", command.CommandPath())
	return exitUsage
}
