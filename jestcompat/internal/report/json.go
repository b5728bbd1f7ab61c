package report

import (
	"encoding/json"
	"io"
	"strings"

	"github.com/cloche/cloche/jestcompat/internal/result"
)

// The types of this file define the format of Jest's --json. Users store shard reports in it, so it must stay readable.

type jsonRun struct {
	NumFailedTestSuites       int           `json:"numFailedTestSuites"`
	NumFailedTests            int           `json:"numFailedTests"`
	NumPassedTestSuites       int           `json:"numPassedTestSuites"`
	NumPassedTests            int           `json:"numPassedTests"`
	NumPendingTestSuites      int           `json:"numPendingTestSuites"`
	NumPendingTests           int           `json:"numPendingTests"`
	NumRuntimeErrorTestSuites int           `json:"numRuntimeErrorTestSuites"`
	NumTodoTests              int           `json:"numTodoTests"`
	NumTotalTestSuites        int           `json:"numTotalTestSuites"`
	NumTotalTests             int           `json:"numTotalTests"`
	OpenHandles               []jsonError   `json:"openHandles"`
	RunExecError              *jsonError    `json:"runExecError,omitempty"`
	Snapshot                  jsonSnapshots `json:"snapshot"`
	StartTime                 int64         `json:"startTime"`
	Success                   bool          `json:"success"`
	TestResults               []jsonFile    `json:"testResults"`
	WasInterrupted            bool          `json:"wasInterrupted"`
}

type jsonError struct {
	Message string `json:"message"`
}

type jsonSnapshots struct {
	Added               int            `json:"added"`
	DidUpdate           bool           `json:"didUpdate"`
	Failure             bool           `json:"failure"`
	FilesAdded          int            `json:"filesAdded"`
	FilesRemoved        int            `json:"filesRemoved"`
	FilesUnmatched      int            `json:"filesUnmatched"`
	FilesUpdated        int            `json:"filesUpdated"`
	Matched             int            `json:"matched"`
	Total               int            `json:"total"`
	Unchecked           int            `json:"unchecked"`
	UncheckedKeysByFile []jsonObsolete `json:"uncheckedKeysByFile"`
	Unmatched           int            `json:"unmatched"`
	Updated             int            `json:"updated"`
}

type jsonObsolete struct {
	FilePath string   `json:"filePath"`
	Keys     []string `json:"keys"`
}

type jsonFile struct {
	AssertionResults []jsonTest `json:"assertionResults"`
	EndTime          int64      `json:"endTime"`
	Message          string     `json:"message"`
	Name             string     `json:"name"`
	StartTime        int64      `json:"startTime"`
	Status           string     `json:"status"`
	Summary          string     `json:"summary"`
	// The remaining fields are cloche's own, so that merging reports loses nothing.
	DisplayName  string         `json:"displayName,omitempty"`
	FileFailures []string       `json:"fileFailureMessages,omitempty"`
	Snapshot     *jsonSnapshots `json:"snapshot,omitempty"`
}

type jsonTest struct {
	AncestorTitles  []string    `json:"ancestorTitles"`
	Duration        *int64      `json:"duration"`
	FailureDetails  []jsonError `json:"failureDetails"`
	FailureMessages []string    `json:"failureMessages"`
	FullName        string      `json:"fullName"`
	Invocations     int         `json:"invocations"`
	Location        *struct{}   `json:"location"`
	RetryReasons    []string    `json:"retryReasons"`
	Status          string      `json:"status"`
	Title           string      `json:"title"`
}

// jestSkippedStatus is Jest's status for a skipped test.
const jestSkippedStatus = "pending"

// WriteJSON writes run in the format of Jest's --json.
func WriteJSON(output io.Writer, run *result.Run) error {
	report := jsonRun{
		NumFailedTestSuites:  run.CountFiles(result.Failed),
		NumFailedTests:       run.CountTests(result.Failed),
		NumPassedTestSuites:  run.CountFiles(result.Passed),
		NumPassedTests:       run.CountTests(result.Passed),
		NumPendingTestSuites: run.CountFiles(result.Skipped),
		NumPendingTests:      run.CountTests(result.Skipped),
		NumTodoTests:         run.CountTests(result.Todo),
		NumTotalTestSuites:   len(run.Files) + run.UnfinishedCount,
		NumTotalTests:        countTests(run),
		OpenHandles:          []jsonError{},
		Snapshot:             sumSnapshots(run.Files...),
		StartTime:            run.Start.UnixMilli(),
		Success:              run.Success(),
		TestResults:          []jsonFile{},
		WasInterrupted:       run.Interrupted,
	}
	if len(run.Failures) > 0 {
		report.RunExecError = &jsonError{strings.Join(formatFailures(run.Failures), "\n\n")}
	}
	for _, file := range run.Files {
		report.TestResults = append(report.TestResults, convertFileToJSON(file))
		if len(file.Failures) > 0 {
			report.NumRuntimeErrorTestSuites++
		}
		for _, handle := range formatFailures(file.OpenHandles) {
			report.OpenHandles = append(report.OpenHandles, jsonError{handle})
		}
	}
	encoder := json.NewEncoder(output)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(report)
}

func convertFileToJSON(file *result.File) jsonFile {
	converted := jsonFile{
		AssertionResults: make([]jsonTest, len(file.Tests)),
		EndTime:          file.Start.Add(file.Duration).UnixMilli(),
		Name:             file.Path,
		StartTime:        file.Start.UnixMilli(),
		Status:           string(file.Status()),
		DisplayName:      file.Project,
		FileFailures:     formatFailures(file.Failures),
	}
	if snapshots := sumSnapshots(file); snapshots.Total+snapshots.Unchecked > 0 {
		converted.Snapshot = &snapshots
	}
	var message strings.Builder
	for _, failure := range converted.FileFailures {
		message.WriteString("● Test suite failed to run\n\n" + failure + "\n\n")
	}
	for i := range file.Tests {
		test := convertTestToJSON(&file.Tests[i])
		for _, failure := range test.FailureMessages {
			message.WriteString("● " + file.Tests[i].FormatFullName(" › ") + "\n\n" + failure + "\n\n")
		}
		converted.AssertionResults[i] = test
	}
	converted.Message = message.String()
	return converted
}

func convertTestToJSON(test *result.Test) jsonTest {
	converted := jsonTest{
		AncestorTitles:  append([]string{}, test.Ancestors...),
		FailureDetails:  []jsonError{},
		FailureMessages: formatFailures(test.Failures),
		FullName:        test.FormatFullName(" "),
		Invocations:     max(1, test.Attempts),
		RetryReasons:    []string{},
		Status:          string(test.Status),
		Title:           test.Title,
	}
	if test.Status == result.Skipped {
		converted.Status = jestSkippedStatus
	}
	if test.Attempts > 0 {
		converted.Duration = new(test.Duration.Milliseconds())
	}
	for _, failure := range test.Failures {
		converted.FailureDetails = append(converted.FailureDetails, jsonError{failure.Message})
	}
	return converted
}

// formatFailures returns the text of each of failures, prefixed with its During if that is set.
func formatFailures(failures []result.Failure) []string {
	texts := make([]string, len(failures))
	for i, failure := range failures {
		texts[i] = failure.String()
		if failure.During != "" {
			texts[i] = "(" + failure.During + ") " + texts[i]
		}
	}
	return texts
}

// sumSnapshots adds up the snapshot counts of files.
func sumSnapshots(files ...*result.File) jsonSnapshots {
	total := jsonSnapshots{UncheckedKeysByFile: []jsonObsolete{}}
	for _, file := range files {
		summary := file.Snapshots
		total.Added += summary.Added
		total.Matched += summary.Matched
		total.Unmatched += summary.Unmatched
		total.Updated += summary.Updated
		total.Unchecked += len(summary.Obsolete)
		total.FilesAdded += min(1, summary.Added)
		total.FilesUnmatched += min(1, summary.Unmatched)
		total.FilesUpdated += min(1, summary.Updated)
		total.DidUpdate = total.DidUpdate || summary.Removed || summary.Updated > 0
		if summary.FileDeleted {
			total.FilesRemoved++
		}
		if len(summary.Obsolete) > 0 {
			total.UncheckedKeysByFile = append(total.UncheckedKeysByFile, jsonObsolete{file.Path, summary.Obsolete})
		}
	}
	total.Total = total.Added + total.Matched + total.Unmatched + total.Updated
	total.Failure = total.Unmatched > 0
	return total
}
