package cli

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/term"

	"github.com/cloche/cloche/jestcompat"
)

// testOutput holds the destinations of a run's reports.
type testOutput struct {
	console                               jestcompat.Console
	reporters                             []string
	writesJSON, writesJUnit, writesGitHub bool
	jsonFile, junitFile                   string
}

// consoleReporters lists Jest's and Vitest's terminal reporters. All of them select cloche's console reporter.
var consoleReporters = []string{"default", "agent", "basic", "dot", "minimal", "summary"}

// newTestOutput selects the reports and their destinations from line. If a JSON or JUnit report goes to stdout, the console goes to stderr.
func newTestOutput(line *jestcompat.CommandLine) (*testOutput, error) {
	flags := line.Reports
	o := &testOutput{
		console: line.Options.Console, reporters: flags.Reporters, writesJSON: flags.JSON, writesGitHub: os.Getenv("GITHUB_ACTIONS") == "true",
		jsonFile: flags.JSONFile, junitFile: flags.JUnitFile,
	}
	for _, name := range o.reporters {
		switch name {
		case "tree", "verbose":
			o.console.Verbose = true
		case "json":
			o.writesJSON = true
		case "junit":
			o.writesJUnit = true
		case "jest-junit":
			// Without --outputFile, the configuration determines where jest-junit writes.
			o.writesJUnit = o.writesJUnit || flags.File != ""
		case "github-actions":
			o.writesGitHub = true
		default:
			if !slices.Contains(consoleReporters, name) {
				return nil, fmt.Errorf("the reporter %q is not supported: expected default, verbose, json, junit or github-actions", name)
			}
		}
	}
	if o.writesJUnit && (!o.writesJSON || o.jsonFile != "") {
		o.junitFile = cmp.Or(o.junitFile, flags.File)
	} else {
		o.jsonFile = cmp.Or(o.jsonFile, flags.File)
	}
	isJSONOnStdout := o.writesJSON && o.jsonFile == ""
	isJUnitOnStdout := o.writesJUnit && o.junitFile == ""
	switch {
	case isJSONOnStdout && isJUnitOnStdout:
		return nil, errors.New("the JSON and JUnit reports cannot both go to stdout: pass --outputFile.json or --outputFile.junit")
	case isJSONOnStdout || isJUnitOnStdout:
		o.setConsoleOutput(os.Stderr, flags.Color)
	default:
		o.setConsoleOutput(os.Stdout, flags.Color)
	}
	return o, nil
}

// setConsoleOutput directs the console to file, and detects its width and colour support. colorFlag, if not nil, overrides the latter.
func (o *testOutput) setConsoleOutput(file *os.File, colorFlag *bool) {
	o.console.Output = file
	// A terminal may report a width of zero, as a container's does at first.
	columns, _, err := term.GetSize(int(file.Fd()))
	isTerminal := err == nil && os.Getenv("TERM") != "dumb"
	if isTerminal {
		o.console.Columns = columns
	}
	forceColor := os.Getenv("FORCE_COLOR")
	o.console.Color = forceColor != "0" && (forceColor != "" || isTerminal && os.Getenv("NO_COLOR") == "")
	if colorFlag != nil {
		o.console.Color = *colorFlag
	}
}

// finishRun writes the machine-readable reports, and returns the write errors or else the command's exit status.
func (o *testOutput) finishRun(report *jestcompat.Report) error {
	if err := o.writeReports(report); err != nil {
		return err
	}
	return getExitStatus(report)
}

// writeReports writes the reports that the flags or the configuration request. A failure of one does not prevent the others.
func (o *testOutput) writeReports(report *jestcompat.Report) (err error) {
	dir := getRealWorkingDir()
	if o.writesGitHub {
		err = jestcompat.WriteGitHub(o.console.Output, report, cmp.Or(os.Getenv("GITHUB_WORKSPACE"), dir))
	}
	configured := report.Reporting
	jsonPaths := listDestinations(o.writesJSON, o.jsonFile, configured.JSONFile, slices.Contains(o.reporters, "json"))
	junitPaths := listDestinations(o.writesJUnit, o.junitFile, configured.JUnitFile, true)
	// A configured report is omitted if it would share stdout with one that a flag requests.
	isStdoutUsed := slices.Contains(slices.Concat(jsonPaths, junitPaths), "")
	isJSONConfigured := configured.JSON || o.writesJSON && configured.JSONFile != configured.JUnitFile
	if isJSONConfigured && o.jsonFile == "" && (configured.JSONFile != "" || !isStdoutUsed) {
		jsonPaths = append(jsonPaths, configured.JSONFile)
	}
	if configured.JUnit && o.junitFile == "" && (configured.JUnitFile != "" || !isStdoutUsed) {
		junitPaths = append(junitPaths, configured.JUnitFile)
	}
	for _, path := range slices.Compact(jsonPaths) {
		err = errors.Join(err, writeReport(path, func(w io.Writer) error { return jestcompat.WriteJSON(w, report) }))
	}
	for _, path := range slices.Compact(junitPaths) {
		err = errors.Join(err, writeReport(path, func(w io.Writer) error { return jestcompat.WriteJUnit(w, report, dir) }))
	}
	return err
}

// getExitStatus returns the exitStatus for report, or nil if the run has succeeded.
func getExitStatus(report *jestcompat.Report) error {
	switch {
	case report.Interrupted:
		return exitStatus(exitInterrupted)
	case report.ExitCode != 0:
		return exitStatus(report.ExitCode)
	case !report.Success() && report.Reporting.FailureExitCode != nil:
		return exitStatus(*report.Reporting.FailureExitCode)
	case !report.Success():
		return exitStatus(exitFailure)
	}
	return nil
}

// listDestinations returns the path to which the flags send a report, if any, with "" for stdout.
// usesConfiguredFile makes configuredFile the default, as it is for a report that --reporter selects.
func listDestinations(isRequested bool, file, configuredFile string, usesConfiguredFile bool) []string {
	switch {
	case !isRequested && file == "":
		return nil
	case usesConfiguredFile:
		return []string{cmp.Or(file, configuredFile)}
	}
	return []string{file}
}

// getRealWorkingDir returns the real path of the working directory. On failure it returns "", so reports show absolute paths.
func getRealWorkingDir() string {
	dir, _ := os.Getwd()
	dir, _ = filepath.EvalSymlinks(dir)
	return dir
}

// writeReport calls write for the file at path, whose directory it creates, or for stdout if path is "".
func writeReport(path string, write func(io.Writer) error) error {
	if path == "" {
		return write(os.Stdout)
	}
	var text bytes.Buffer
	if err := errors.Join(write(&text), os.MkdirAll(filepath.Dir(path), 0o755)); err != nil {
		return err
	}
	return os.WriteFile(path, text.Bytes(), 0o644)
}
