package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strconv"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/cloche/cloche/jestcompat"
)

// workerCommandName is the hidden subcommand that cloche test starts as its worker process.
const workerCommandName = "test-worker"

func newTestCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "test [flags] [PATH or PATTERN...]",
		Short: "Run a Jest or Vitest suite",
		Long: "Run a Jest or Vitest suite, with each file or each test in a realm of its own.\n" +
			"A directory with its own package.json or configuration is treated as the project's root.",
		Example: "  cloche test\n  cloche test cart -t 'adds item'\n  cloche test --isolate=test\n  cloche test --watch",
		RunE:    runTests,
	}
	useSettingsTable(command, jestcompat.TestFlags())
	return command
}

// useSettingsTable replaces cobra's flag parsing, help and completion for command with those of flags,
// because the syntax of those flags is Jest's and Vitest's, and not pflag's.
func useSettingsTable(command *cobra.Command, flags jestcompat.FlagSet) {
	command.DisableFlagParsing = true
	command.SetHelpFunc(func(*cobra.Command, []string) {
		fmt.Printf("%s\n\nUsage:\n  %s\n\nExamples:\n%s\n%s",
			cmp.Or(command.Long, command.Short), command.UseLine(), command.Example, flags.FormatHelp())
	})
	command.ValidArgsFunction = func(_ *cobra.Command, _ []string, prefix string) ([]cobra.Completion, cobra.ShellCompDirective) {
		var matches []cobra.Completion
		for _, flag := range flags.ListNames() {
			if prefix != "" && strings.HasPrefix(flag, prefix) {
				matches = append(matches, flag)
			}
		}
		return matches, cobra.ShellCompDirectiveDefault
	}
}

func runTests(command *cobra.Command, arguments []string) error {
	line, err := jestcompat.TestFlags().Parse(arguments)
	if err != nil {
		return usageError{err}
	}
	if line.Help {
		return command.Help()
	}
	output, err := newTestOutput(line)
	if err != nil {
		return usageError{err}
	}
	if err := applyBazelEnvironment(&line.Options, output); err != nil {
		return err
	}
	ctx, stop := signal.NotifyContext(command.Context(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	line.Options.Console = output.console
	if line.Compare && (line.ListTests || line.Watch) {
		return usageError{errors.New("--compare runs the tests once, so it cannot be combined with --listTests or watch mode")}
	}
	if line.ListTests {
		return listTests(ctx, line.Options, output.writesJSON)
	}
	executable, err := os.Executable()
	if err != nil {
		return err
	}
	line.Options.Worker = []string{executable, workerCommandName}
	if line.Compare {
		return runComparison(ctx, line.Options, line.RunnerArguments)
	}
	if line.Watch {
		return watchTests(ctx, line, output)
	}
	report, err := jestcompat.Run(ctx, line.Options)
	if err != nil && ctx.Err() != nil {
		fmt.Fprintln(os.Stderr, "cloche: interrupted while", err)
		return exitStatus(exitInterrupted)
	}
	if err != nil {
		return err
	}
	return output.finishRun(report)
}

func listTests(ctx context.Context, options jestcompat.Options, asJSON bool) error {
	options.Console.Output = os.Stderr
	paths, err := jestcompat.List(ctx, options)
	if err != nil {
		return err
	}
	if asJSON {
		return json.NewEncoder(os.Stdout).Encode(paths)
	}
	for _, path := range paths {
		fmt.Println(path)
	}
	return nil
}

// applyBazelEnvironment applies the variables that Bazel sets for a test to the options that no flag has set.
// See https://bazel.build/reference/test-encyclopedia.
func applyBazelEnvironment(options *jestcompat.Options, output *testOutput) error {
	options.NamePattern = cmp.Or(options.NamePattern, os.Getenv("TESTBRIDGE_TEST_ONLY"))
	output.junitFile = cmp.Or(output.junitFile, os.Getenv("XML_OUTPUT_FILE"))
	countText := os.Getenv("TEST_TOTAL_SHARDS")
	indexText := os.Getenv("TEST_SHARD_INDEX")
	if countText == "" || options.Shard.Count > 0 {
		return nil
	}
	count, countErr := strconv.Atoi(countText)
	index, indexErr := strconv.Atoi(indexText)
	if countErr != nil || indexErr != nil || index < 0 || index >= count {
		return fmt.Errorf("TEST_SHARD_INDEX is %q: expected a number from 0 to below TEST_TOTAL_SHARDS, which is %q", indexText, countText)
	}
	options.Shard = jestcompat.Shard{Index: index + 1, Count: count}
	if statusFile := os.Getenv("TEST_SHARD_STATUS_FILE"); statusFile != "" {
		return os.WriteFile(statusFile, nil, 0o644)
	}
	return nil
}

func newTestWorkerCommand() *cobra.Command {
	return &cobra.Command{
		Use:    workerCommandName,
		Hidden: true,
		Args:   cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			preferHugePages()
			return jestcompat.ServeWorker(os.Stdin, os.Stdout)
		},
	}
}
