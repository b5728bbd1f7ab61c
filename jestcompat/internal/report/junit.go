package report

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"io"
	"path/filepath"
	"strings"
	"time"

	"github.com/cloche/cloche/jestcompat/internal/result"
)

type junitCounts struct {
	Name     string `xml:"name,attr"`
	Tests    int    `xml:"tests,attr"`
	Failures int    `xml:"failures,attr"`
	Errors   int    `xml:"errors,attr"`
	Skipped  int    `xml:"skipped,attr"`
	Time     string `xml:"time,attr"`
}

type junitRun struct {
	XMLName xml.Name `xml:"testsuites"`
	junitCounts
	Suites []junitSuite `xml:"testsuite"`
}

type junitSuite struct {
	junitCounts
	Timestamp string      `xml:"timestamp,attr"`
	Cases     []junitCase `xml:"testcase"`
	Stdout    string      `xml:"system-out,omitempty"`
	Stderr    string      `xml:"system-err,omitempty"`
}

type junitCase struct {
	ClassName string        `xml:"classname,attr"`
	Name      string        `xml:"name,attr"`
	File      string        `xml:"file,attr"`
	Time      string        `xml:"time,attr"`
	Failure   *junitFailure `xml:"failure"`
	Error     *junitFailure `xml:"error"`
	Skipped   *struct{}     `xml:"skipped"`
}

type junitFailure struct {
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

// WriteJUnit writes run as JUnit XML, with paths relative to dir. A failure that belongs to no test becomes a test case with an error.
func WriteJUnit(output io.Writer, run *result.Run, dir string) error {
	report := junitRun{junitCounts: junitCounts{Name: cmp.Or(run.Reporting.JUnitNames.Run, "cloche"), Time: formatSeconds(run.Duration)}}
	files := run.Files
	if len(run.Failures) > 0 {
		files = append([]*result.File{{Path: "the run", Start: run.Start, Failures: run.Failures}}, files...)
	}
	for _, file := range files {
		suite := convertFileToJUnit(file, makeRelative(dir, file.Path), run.Reporting.JUnitNames)
		report.Tests += suite.Tests
		report.Failures += suite.Failures
		report.Errors += suite.Errors
		report.Skipped += suite.Skipped
		report.Suites = append(report.Suites, suite)
	}
	text, err := xml.MarshalIndent(report, "", "  ")
	if err == nil {
		_, err = fmt.Fprintf(output, "%s%s\n", xml.Header, text)
	}
	return err
}

// convertFileToJUnit returns the test suite for file, whose relative path is path.
func convertFileToJUnit(file *result.File, path string, names result.JUnitNames) junitSuite {
	suite := junitSuite{Timestamp: file.Start.UTC().Format("2006-01-02T15:04:05"), junitCounts: junitCounts{
		Name: path, Tests: len(file.Tests) + len(file.Failures), Failures: file.CountTests(result.Failed), Errors: len(file.Failures),
		Skipped: file.CountTests(result.Skipped) + file.CountTests(result.Todo), Time: formatSeconds(file.Duration),
	}}
	if file.Project != "" {
		suite.Name = file.Project + ": " + path
	}
	// In a suite's name, {title} is that of the first test's outermost describe block.
	outermost := path
	if len(file.Tests) > 0 && len(file.Tests[0].Ancestors) > 0 {
		outermost = file.Tests[0].Ancestors[0]
	}
	expandTemplate := func(template, fallback string, test *result.Test) string {
		if template == "" {
			return sanitizeText(fallback)
		}
		return sanitizeText(strings.NewReplacer(
			"{classname}", strings.Join(test.Ancestors, cmp.Or(names.Separator, " > ")), "{title}", test.Title, "{suitename}", outermost,
			"{filepath}", path, "{filename}", filepath.Base(path), "{absolute}", file.Path, "{displayName}", file.Project,
		).Replace(template))
	}
	suite.Name = expandTemplate(names.Suite, suite.Name, &result.Test{Title: outermost})
	for _, failure := range file.Failures {
		suite.Cases = append(suite.Cases, junitCase{
			ClassName: suite.Name, Name: sanitizeText(cmp.Or(failure.During, path)), File: path, Time: formatSeconds(0), Error: newJUnitFailure(failure),
		})
	}
	for i := range file.Tests {
		test := &file.Tests[i]
		converted := junitCase{
			ClassName: expandTemplate(names.Class, suite.Name, test), Name: expandTemplate(names.Case, test.FormatFullName(" > "), test), File: path, Time: formatSeconds(test.Duration),
		}
		if test.Status == result.Failed {
			converted.Failure = newJUnitFailure(test.Failures...)
		} else if test.Status != result.Passed {
			converted.Skipped = &struct{}{}
		}
		suite.Cases = append(suite.Cases, converted)
	}
	var stdout, stderr strings.Builder
	for _, log := range file.Logs {
		if log.Stderr {
			stderr.WriteString(log.Text)
		} else {
			stdout.WriteString(log.Text)
		}
	}
	suite.Stdout = sanitizeText(stdout.String())
	suite.Stderr = sanitizeText(stderr.String())
	return suite
}

func newJUnitFailure(failures ...result.Failure) *junitFailure {
	text := sanitizeText(strings.Join(formatFailures(failures), "\n\n"))
	summary, _, _ := strings.Cut(text, "\n")
	return &junitFailure{Message: summary, Text: text}
}

func formatSeconds(elapsed time.Duration) string { return fmt.Sprintf("%.3f", elapsed.Seconds()) }
