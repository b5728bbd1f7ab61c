package jestcompat

import (
	"cmp"
	"io"

	"github.com/cloche/cloche/jestcompat/internal/report"
	"github.com/cloche/cloche/jestcompat/internal/result"
)

// WriteJSON writes run in the format of Jest's --json.
func WriteJSON(output io.Writer, run *Report) error { return report.WriteJSON(output, importRun(run)) }

// MergeJSON reads a report that [WriteJSON] wrote from input, and adds it to run, which may be the zero Report.
// If it returns an error, run is unchanged.
func MergeJSON(run *Report, input io.Reader) error {
	merged := importRun(run)
	if err := report.MergeJSON(merged, input); err != nil {
		return err
	}
	*run = *exportRun(merged)
	return nil
}

// WriteJUnit writes run as JUnit XML, with paths relative to dir.
func WriteJUnit(output io.Writer, run *Report, dir string) error {
	return report.WriteJUnit(output, importRun(run), dir)
}

// WriteGitHub writes the failures of run as annotations for GitHub Actions, with paths relative to dir.
func WriteGitHub(output io.Writer, run *Report, dir string) error {
	return report.WriteGitHub(output, importRun(run), dir)
}

// Print prints a finished run as [Run] would have, with paths relative to dir.
func (c Console) Print(run *Report, dir string) {
	console := c.newReporter(dir)
	imported := importRun(run)
	for _, file := range imported.Files {
		console.HandleEvent(result.Event{Kind: result.FileFinished, File: file})
	}
	console.PrintSummary(imported)
}

// newReporter returns the reporter that c configures, with paths relative to dir.
func (c Console) newReporter(dir string) *report.Console {
	return &report.Console{Output: cmp.Or(c.Output, io.Discard), Dir: dir, Color: c.Color, Columns: c.Columns, Verbose: c.Verbose, Silent: c.Silent}
}
