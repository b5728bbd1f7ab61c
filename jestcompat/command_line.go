package jestcompat

import (
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/cloche/cloche/jestcompat/internal/config"
	"github.com/cloche/cloche/jestcompat/internal/dialect"
	"github.com/cloche/cloche/jestcompat/internal/settings"
)

// FlagSet is the flags of a command, in Jest's and Vitest's syntax. With it a program that
// supplies its own [Options.Mocks] or [Options.Extend] can accept the arguments that cloche does.
type FlagSet interface {
	// Parse reads the command's arguments. It returns an error for a flag or subcommand that is unknown or rejected.
	Parse(arguments []string) (*CommandLine, error)
	// FormatHelp returns the description of the flags, for --help.
	FormatHelp() string
	// ListNames returns the long flags, for a shell's completion.
	ListNames() []string
}

// TestFlags returns the flags of cloche test.
func TestFlags() FlagSet { return testFlagSet{} }

// MergeReportsFlags returns the flags of cloche merge-reports, which select only reports.
func MergeReportsFlags() FlagSet { return reportFlagSet{} }

// CommandLine is the result of parsing a command's arguments.
type CommandLine struct {
	Options Options
	Reports ReportFlags
	// Each of these replaces a single run of the tests. WatchAll is a variant of Watch, and implies it.
	Help, ListTests, Compare, Watch, WatchAll bool
	// RunnerArguments are the arguments without the flags that only cloche has, for [Compare].
	RunnerArguments []string
}

// ReportFlags are the flags that select reports and their destinations.
type ReportFlags struct {
	// Reporters replace the configured ones.
	Reporters []string
	JSON      bool
	// File is the path of whichever report is requested, unless JSONFile or JUnitFile names another.
	File, JSONFile, JUnitFile string
	// Color is nil if no flag sets it.
	Color *bool
}

type testFlagSet struct{}

// Parse reads arguments by the rules of the runner of the project that contains the working directory.
func (testFlagSet) Parse(arguments []string) (*CommandLine, error) {
	dir, err := os.Getwd()
	if err != nil {
		return nil, err
	}
	runner := detectRunner(arguments, dir)
	parsed, err := parseArguments(runner, arguments, dir)
	if err != nil {
		return nil, err
	}
	line := &CommandLine{Options: Options{Dir: dir, Paths: parsed.Positionals, arguments: arguments}}
	flags := collectFlags(parsed.Flags)
	subcommand := ""
	if runner == dialect.Vitest {
		subcommand, line.Options.Paths = cutSubcommand(parsed.Positionals)
	}
	line.readReportFlags(flags)
	if line.Help {
		return line, nil
	}
	line.RunnerArguments = listRunnerArguments(parsed)
	err = errors.Join(
		line.readExecutionFlags(flags), line.readSelectionFlags(flags), line.applySubcommand(subcommand, flags), line.checkFilters(runner),
	)
	if err != nil {
		return nil, err
	}
	return line, nil
}

func (testFlagSet) FormatHelp() string {
	return settings.DescribeFlags(settings.Command(), settings.Jest(), settings.Vitest())
}

func (testFlagSet) ListNames() []string {
	return settings.ListFlags(settings.Command(), settings.Jest(), settings.Vitest())
}

type reportFlagSet struct{}

// Parse returns the positional arguments as [Options.Paths].
func (reportFlagSet) Parse(arguments []string) (*CommandLine, error) {
	parsed, err := settings.Parse(arguments, "", settings.Reports())
	if err != nil {
		return nil, err
	}
	line := &CommandLine{Options: Options{Paths: parsed.Positionals}}
	line.readReportFlags(collectFlags(parsed.Flags))
	return line, nil
}

func (reportFlagSet) FormatHelp() string { return settings.DescribeFlags(settings.Reports()) }

func (reportFlagSet) ListNames() []string { return settings.ListFlags(settings.Reports()) }

// detectRunner returns the runner whose rules the arguments follow. Since the arguments
// also locate the project, they are first parsed by the rules of whichever runner accepts them.
func detectRunner(arguments []string, dir string) dialect.Runner {
	parsed, err := settings.Parse(arguments, dir, settings.Command(), settings.Jest(), settings.Vitest())
	if err != nil {
		// If this fails too, parseArguments reports the error by the runner's own rules.
		parsed, _ = settings.Parse(arguments, dir, settings.Command(), settings.Vitest(), settings.Jest())
	}
	subcommand, paths := cutSubcommand(parsed.Positionals)
	isRunnerFlag := func(flag settings.Flag) bool { return flag.Table != settings.Command() }
	if err == nil && subcommand == "" && !slices.ContainsFunc(parsed.Flags, isRunnerFlag) && !slices.ContainsFunc(paths, isLineFilter) {
		// Both runners read these arguments alike, and detection may have to read test files.
		return dialect.Jest
	}
	flags := collectFlags(parsed.Flags)
	return config.DetectRunner(config.Request{Dir: dir, Arguments: paths, File: flags.readString("config"), Root: flags.readString("root")})
}

// parseArguments parses arguments by the rules of runner. Of the other runner's flags it accepts those that have no effect.
func parseArguments(runner dialect.Runner, arguments []string, dir string) (settings.CommandLine, error) {
	own := settings.Jest()
	other := settings.Vitest()
	if runner == dialect.Vitest {
		own, other = other, own
	}
	parsed, err := settings.Parse(arguments, dir, settings.Command(), own, other)
	for _, flag := range parsed.Flags {
		if flag.Table == other && flag.Setting.Status != settings.NoEffect {
			err = errors.Join(err, fmt.Errorf("%s is a flag of %s, and the project uses %s", flag.Arguments[0], other.Title, own.Title))
		} else {
			err = errors.Join(err, flag.Check())
		}
	}
	return parsed, err
}

// listRunnerArguments returns the parsed arguments without the flags that only cloche has.
func listRunnerArguments(parsed settings.CommandLine) []string {
	arguments := slices.Clone(parsed.Positionals)
	for _, flag := range parsed.Flags {
		if flag.Table != settings.Command() || !slices.Contains([]string{"compare", "isolate", "checkIsolation", "maxMemory"}, flag.Setting.Name) {
			arguments = append(arguments, flag.Arguments...)
		}
	}
	return arguments
}

// cutSubcommand separates a leading subcommand of Vitest, or "", from the positional arguments.
func cutSubcommand(positionals []string) (subcommand string, rest []string) {
	if len(positionals) > 0 && settings.VitestSubcommands().FindFlag(positionals[0]) != nil {
		return positionals[0], positionals[1:]
	}
	return "", positionals
}
