package report

import (
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"slices"
	"time"

	"github.com/cloche/cloche/jestcompat/internal/result"
	"github.com/cloche/cloche/jestcompat/internal/snapshot"
)

// MergeJSON reads a report in Jest's JSON format from input, and adds it to run.
func MergeJSON(run *result.Run, input io.Reader) error {
	var report jsonRun
	if err := json.NewDecoder(input).Decode(&report); err != nil {
		return err
	}
	if report.TestResults == nil {
		return errors.New(`missing field "testResults": expected a report written by "cloche test --json"`)
	}
	start := time.UnixMilli(report.StartTime)
	end := run.Start.Add(run.Duration)
	if run.Start.IsZero() || start.Before(run.Start) {
		run.Start = start
	}
	shard := &result.Run{Interrupted: report.WasInterrupted}
	for _, file := range report.TestResults {
		shard.Files = append(shard.Files, convertFileFromJSON(file))
		if fileEnd := time.UnixMilli(file.EndTime); fileEnd.After(end) {
			end = fileEnd
		}
	}
	if report.RunExecError != nil {
		run.Failures = append(run.Failures, result.Failure{During: "a shard", Message: report.RunExecError.Message})
	} else if shard.Success() && !report.Success {
		run.Failures = append(run.Failures, result.Failure{During: "a shard", Message: "The report has \"success\": false, though none of its files failed."})
	}
	run.Duration = max(0, end.Sub(run.Start))
	run.Interrupted = run.Interrupted || report.WasInterrupted
	run.UnfinishedCount += max(0, report.NumTotalTestSuites-len(report.TestResults))
	run.Files = append(run.Files, shard.Files...)
	slices.SortStableFunc(run.Files, func(a, b *result.File) int { return cmp.Compare(a.Path, b.Path) })
	return nil
}

// convertFileFromJSON is the inverse of convertFileToJSON, except that each failure keeps only its text.
func convertFileFromJSON(reported jsonFile) *result.File {
	file := &result.File{
		Path: reported.Name, Project: reported.DisplayName, Start: time.UnixMilli(reported.StartTime),
		Duration: time.Duration(reported.EndTime-reported.StartTime) * time.Millisecond,
		Failures: convertMessages(reported.FileFailures),
	}
	for _, test := range reported.AssertionResults {
		converted := result.Test{Ancestors: test.AncestorTitles, Title: test.Title, Status: result.Status(test.Status), Failures: convertMessages(test.FailureMessages)}
		if !slices.Contains([]result.Status{result.Passed, result.Failed, result.Todo}, converted.Status) {
			converted.Status = result.Skipped
		}
		if test.Duration != nil {
			converted.Duration = time.Duration(*test.Duration) * time.Millisecond
			converted.Attempts = max(1, test.Invocations)
		}
		file.Tests = append(file.Tests, converted)
	}
	if reported.Status == string(result.Failed) && file.Status() != result.Failed {
		file.Failures = convertMessages([]string{reported.Message})
	}
	if counts := reported.Snapshot; counts != nil {
		file.Snapshots = snapshot.Summary{
			Added: counts.Added, Matched: counts.Matched, Unmatched: counts.Unmatched, Updated: counts.Updated,
			Removed: counts.DidUpdate, FileDeleted: counts.FilesRemoved > 0,
		}
		for _, obsolete := range counts.UncheckedKeysByFile {
			file.Snapshots.Obsolete = obsolete.Keys
		}
	}
	return file
}

func convertMessages(messages []string) (failures []result.Failure) {
	for _, message := range messages {
		failures = append(failures, result.Failure{Message: message})
	}
	return failures
}
