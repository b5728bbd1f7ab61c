package cli

import (
	"bytes"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/cloche/cloche/jestcompat"
)

func newMergeReportsCommand() *cobra.Command {
	command := &cobra.Command{
		Use:     "merge-reports [flags] REPORT.json...",
		Short:   "Merge the JSON reports of a suite's shards",
		Example: "  cloche merge-reports 1.json 2.json\n  cloche merge-reports reports/*.json --outputFile.junit junit.xml",
		RunE:    runMergeReports,
	}
	useSettingsTable(command, jestcompat.MergeReportsFlags())
	return command
}

func runMergeReports(command *cobra.Command, arguments []string) error {
	line, err := jestcompat.MergeReportsFlags().Parse(arguments)
	if err != nil {
		return usageError{err}
	}
	if line.Help {
		return command.Help()
	}
	if err := requireArgument("a report to read")(command, line.Options.Paths); err != nil {
		return usageError{err}
	}
	output, err := newTestOutput(line)
	if err != nil {
		return usageError{err}
	}
	merged := &jestcompat.Report{}
	for _, path := range line.Options.Paths {
		text, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		if err := jestcompat.MergeJSON(merged, bytes.NewReader(text)); err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
	}
	output.console.Print(merged, getRealWorkingDir())
	return output.finishRun(merged)
}
