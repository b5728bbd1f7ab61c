// Package report formats the results of a run. A [Console] prints the event stream to a terminal while the run is in
// progress. [WriteJSON], [WriteJUnit] and [WriteGitHub] format the finished [result.Run] for other tools, and [MergeJSON]
// reads the JSON format back.
package report

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/cloche/cloche/internal/spelling"
	"github.com/cloche/cloche/jestcompat/internal/result"
)

const (
	// maxLines and maxColumns limit one message, diff or log.
	maxLines   = 200
	maxColumns = 1000
	// maxDetailedFailures limits the failures of a run that are printed in full. Each later one gets a single line.
	maxDetailedFailures = 200
	// slowStepThreshold is the duration from which the live progress shows how long a test has been running.
	slowStepThreshold = time.Second
)

// style holds the parameters of an ANSI SGR escape sequence.
type style string

const (
	bold   style = "1"
	dim    style = "2"
	red    style = "1;31"
	green  style = "1;32"
	yellow style = "1;33"
)

// Console prints a run while it is in progress. It is not safe for concurrent use.
type Console struct {
	Output io.Writer
	// Dir is the directory that printed paths are relative to.
	Dir   string
	Color bool
	// Columns is the width of the terminal. Zero means that Output is not a terminal, and disables the live progress.
	Columns int
	// Verbose lists every test, and Silent omits what tests print.
	Verbose, Silent bool
	// FileCount is the number of files in the run, for the live progress.
	FileCount int

	finishedCount, failureCount int
	// progressHeight is the number of lines of live progress on the screen.
	progressHeight int
}

func (c *Console) applyStyle(color style, text string) string {
	if !c.Color || text == "" {
		return text
	}
	return "\x1b[" + string(color) + "m" + text + "\x1b[0m"
}

func (c *Console) formatPath(path string) string { return toSingleLine(makeRelative(c.Dir, path)) }

// writeOutput erases the live progress and writes text. It ignores a write error, which must not fail the run.
func (c *Console) writeOutput(text string) {
	if c.progressHeight > 0 {
		text = fmt.Sprintf("\x1b[%dA\x1b[J", c.progressHeight) + text
	}
	c.progressHeight = 0
	_, _ = io.WriteString(c.Output, text)
}

// HandleEvent prints a finished file, or updates the live progress. It ignores other events.
func (c *Console) HandleEvent(event result.Event) {
	switch event.Kind {
	case result.FileFinished:
		c.printFile(event.File)
	case result.Progress:
		c.printProgress(event.Running)
	}
}

// printProgress replaces the live progress with running, if Output is a terminal.
func (c *Console) printProgress(running []result.Activity) {
	if c.Columns == 0 {
		return
	}
	const maxRunningFiles = 10
	var text strings.Builder
	running = running[:min(len(running), maxRunningFiles)]
	for _, activity := range running {
		// progressHeight would be wrong if a line wrapped.
		text.WriteString(c.applyStyle(dim, truncateToWidth("RUNS "+c.formatActivity(activity), c.Columns-1)) + "\n")
	}
	text.WriteString(c.applyStyle(bold, truncateToWidth(fmt.Sprintf("%d of %d files", c.finishedCount, c.FileCount), c.Columns-1)) + "\n")
	c.writeOutput(text.String())
	c.progressHeight = len(running) + 1
}

func (c *Console) formatActivity(activity result.Activity) string {
	text := c.formatPath(activity.Path)
	if activity.Name != "" {
		text += " > " + toSingleLine(activity.Name)
	}
	if activity.Elapsed >= slowStepThreshold {
		text += " (" + formatDuration(activity.Elapsed) + ")"
	}
	return text
}

// printFile prints the status, logs and failures of a finished file.
func (c *Console) printFile(file *result.File) {
	c.finishedCount++
	var text strings.Builder
	label := map[result.Status]string{
		result.Passed: c.applyStyle(green, "PASS"), result.Failed: c.applyStyle(red, "FAIL"), result.Skipped: c.applyStyle(yellow, "SKIP"),
	}[file.Status()]
	if file.Project != "" {
		label += " [" + toSingleLine(file.Project) + "]"
	}
	fmt.Fprintf(&text, "%s %s %s\n", label, c.formatPath(file.Path), c.applyStyle(dim, "("+spelling.FormatCount(len(file.Tests), "test")+", "+formatDuration(file.Duration)+")"))
	if c.Verbose {
		c.writeTestList(&text, file)
	}
	if !c.Silent {
		for _, log := range file.Logs {
			heading := "stdout"
			if log.Stderr {
				heading = "stderr"
			}
			if log.Test != "" {
				heading += " | " + toSingleLine(log.Test)
			}
			fmt.Fprintf(&text, "\n  %s\n%s\n", c.applyStyle(dim, heading), c.formatBlock(strings.TrimSuffix(log.Text, "\n")))
		}
	}
	for _, failure := range file.Failures {
		c.writeFailures(&text, "The file failed: "+cmp.Or(failure.During, "running"), failure)
	}
	for i := range file.Tests {
		if test := &file.Tests[i]; len(test.Failures) > 0 {
			c.writeFailures(&text, test.FormatFullName(" > "), test.Failures...)
		}
	}
	for _, handle := range file.OpenHandles {
		fmt.Fprintf(&text, "\n  %s\n", c.applyStyle(yellow, "● Left open"))
		c.writeFailure(&text, handle)
	}
	if strings.Count(text.String(), "\n") > 1 {
		text.WriteString("\n")
	}
	c.writeOutput(text.String())
}

func (c *Console) writeTestList(text *strings.Builder, file *result.File) {
	symbols := map[result.Status]string{
		result.Passed: c.applyStyle(green, "✓"), result.Failed: c.applyStyle(red, "✕"), result.Skipped: c.applyStyle(yellow, "○"), result.Todo: c.applyStyle(yellow, "✎"),
	}
	for i := range file.Tests {
		test := &file.Tests[i]
		fmt.Fprintf(text, "  %s %s", symbols[test.Status], toSingleLine(test.FormatFullName(" > ")))
		if test.Duration >= time.Millisecond {
			text.WriteString(c.applyStyle(dim, " ("+formatDuration(test.Duration)+")"))
		}
		text.WriteString("\n")
	}
}

// writeFailures writes failures under the heading title, in full for the first maxDetailedFailures calls.
func (c *Console) writeFailures(text *strings.Builder, title string, failures ...result.Failure) {
	const maxFailuresPerTest = 10
	heading := "  " + c.applyStyle(red, "● "+toSingleLine(title))
	c.failureCount++
	if c.failureCount > maxDetailedFailures {
		summary, _, _ := strings.Cut(failures[0].Message, "\n")
		fmt.Fprintf(text, "%s: %s\n", heading, toSingleLine(summary))
		return
	}
	fmt.Fprintf(text, "\n%s\n", heading)
	for _, failure := range failures[:min(len(failures), maxFailuresPerTest)] {
		c.writeFailure(text, failure)
	}
	if len(failures) > maxFailuresPerTest {
		fmt.Fprintf(text, "\n    ... and %s\n", spelling.FormatCount(len(failures)-maxFailuresPerTest, "more failure"))
	}
}

func (c *Console) writeFailure(text *strings.Builder, failure result.Failure) {
	for _, part := range []string{failure.Message, failure.Diff, failure.CodeFrame} {
		if part != "" {
			fmt.Fprintf(text, "\n%s\n", c.formatBlock(strings.TrimRight(part, "\n")))
		}
	}
	if trace := failure.FormatTrace(c.formatPath); len(trace) > 0 {
		fmt.Fprintf(text, "\n%s\n", c.applyStyle(dim, c.formatBlock(strings.Join(trace, "\n"))))
	}
	for _, cause := range failure.Causes {
		cause.Message = "Caused by: " + cause.Message
		c.writeFailure(text, cause)
	}
}

// formatBlock indents text from a test and limits its size. It escapes control characters, and keeps colors only if c.Color is set.
func (c *Console) formatBlock(text string) string {
	lines := strings.Split(text, "\n")
	if hidden := len(lines) - maxLines; hidden > 0 {
		lines = slices.Concat(lines[:maxLines/2], []string{"... " + spelling.FormatCount(hidden, "more line") + " ..."}, lines[len(lines)-maxLines/2:])
	}
	for i, line := range lines {
		if runes := []rune(line); len(runes) > maxColumns {
			line = string(runes[:maxColumns]) + "… " + spelling.FormatCount(len(runes)-maxColumns, "more character")
		}
		line = controlPattern().ReplaceAllStringFunc(strings.TrimSuffix(line, "\r"), func(control string) string {
			if isColor := len(control) > 2; isColor && c.Color {
				return control
			}
			return escapeControl(control)
		})
		switch {
		case strings.HasPrefix(strings.TrimSpace(line), "::"):
			// GitHub Actions would interpret the line as a workflow command.
			line = "  | " + line
		case line != "":
			line = "    " + line
		}
		lines[i] = line
	}
	return strings.Join(lines, "\n")
}
