package jestcompat

import (
	"github.com/cloche/cloche/internal/engine"
	"github.com/cloche/cloche/jestcompat/internal/result"
	"github.com/cloche/cloche/jestcompat/internal/snapshot"
	"github.com/cloche/cloche/vmmodules"
)

// This file converts between the public report and the types of package result, which the runner and the
// reporters share. Those also hold intermediate data, such as coverage counts, that is not part of the API.

// mapSlice returns the result of convert for each of items, or nil if items is nil.
func mapSlice[From, To any](items []From, convert func(From) To) []To {
	if items == nil {
		return nil
	}
	converted := make([]To, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}

func exportRun(run *result.Run) *Report {
	return &Report{
		Start:       run.Start,
		Duration:    run.Duration,
		Files:       mapSlice(run.Files, exportFile),
		Failures:    mapSlice(run.Failures, exportFailure),
		ExitCode:    run.ExitCode,
		Seed:        run.Seed,
		Unfinished:  run.UnfinishedCount,
		Interrupted: run.Interrupted,
		Running:     mapSlice(run.Running, func(activity result.Activity) Activity { return Activity(activity) }),
		Reporting: Reporting{
			JSON: run.Reporting.JSON, JSONFile: run.Reporting.JSONFile, JUnit: run.Reporting.JUnit, JUnitFile: run.Reporting.JUnitFile,
			FailureExitCode: run.Reporting.FailureExitCode,
		},
		junitNames: run.Reporting.JUnitNames,
	}
}

func importRun(run *Report) *result.Run {
	return &result.Run{
		Start:           run.Start,
		Duration:        run.Duration,
		Files:           mapSlice(run.Files, importFile),
		Failures:        mapSlice(run.Failures, importFailure),
		ExitCode:        run.ExitCode,
		Seed:            run.Seed,
		UnfinishedCount: run.Unfinished,
		Interrupted:     run.Interrupted,
		Running:         mapSlice(run.Running, func(activity Activity) result.Activity { return result.Activity(activity) }),
		Reporting: result.Reporting{
			JSON: run.Reporting.JSON, JSONFile: run.Reporting.JSONFile, JUnit: run.Reporting.JUnit, JUnitFile: run.Reporting.JUnitFile,
			FailureExitCode: run.Reporting.FailureExitCode, JUnitNames: run.junitNames,
		},
	}
}

func exportFile(file *result.File) *File {
	return &File{
		Path: file.Path, Project: file.Project, Start: file.Start, Duration: file.Duration,
		Tests:       mapSlice(file.Tests, exportTest),
		Failures:    mapSlice(file.Failures, exportFailure),
		Logs:        mapSlice(file.Logs, func(log result.Log) Log { return Log(log) }),
		Snapshots:   SnapshotSummary(file.Snapshots),
		OpenHandles: mapSlice(file.OpenHandles, exportFailure),
	}
}

func importFile(file *File) *result.File {
	return &result.File{
		Path: file.Path, Project: file.Project, Start: file.Start, Duration: file.Duration,
		Tests:       mapSlice(file.Tests, importTest),
		Failures:    mapSlice(file.Failures, importFailure),
		Logs:        mapSlice(file.Logs, func(log Log) result.Log { return result.Log(log) }),
		Snapshots:   snapshot.Summary(file.Snapshots),
		OpenHandles: mapSlice(file.OpenHandles, importFailure),
	}
}

func exportTest(test result.Test) Test {
	return Test{
		Ancestors: test.Ancestors, Title: test.Title, Status: Status(test.Status), Duration: test.Duration, Attempts: test.Attempts,
		Failures: mapSlice(test.Failures, exportFailure),
	}
}

func importTest(test Test) result.Test {
	return result.Test{
		Ancestors: test.Ancestors, Title: test.Title, Status: result.Status(test.Status), Duration: test.Duration, Attempts: test.Attempts,
		Failures: mapSlice(test.Failures, importFailure),
	}
}

func exportFailure(failure result.Failure) Failure {
	return Failure{
		During: failure.During, Message: failure.Message, Diff: failure.Diff, CodeFrame: failure.CodeFrame, Phase: failure.Phase,
		Position:    vmmodules.Position(failure.Position),
		Frames:      mapSlice(failure.Frames, exportFrame),
		ImportChain: mapSlice(failure.ImportChain, func(position engine.Position) vmmodules.Position { return vmmodules.Position(position) }),
		Causes:      mapSlice(failure.Causes, exportFailure),
	}
}

func importFailure(failure Failure) result.Failure {
	return result.Failure{
		During: failure.During, Message: failure.Message, Diff: failure.Diff, CodeFrame: failure.CodeFrame, Phase: failure.Phase,
		Position:    engine.Position(failure.Position),
		Frames:      mapSlice(failure.Frames, importFrame),
		ImportChain: mapSlice(failure.ImportChain, func(position vmmodules.Position) engine.Position { return engine.Position(position) }),
		Causes:      mapSlice(failure.Causes, importFailure),
	}
}

// exportFrame applies the frame's source map, to which a [Frame] has no reference.
func exportFrame(frame engine.Frame) Frame {
	return Frame{Function: frame.Function, Position: vmmodules.Position(frame.Original().Position)}
}

func importFrame(frame Frame) engine.Frame {
	return engine.Frame{Function: frame.Function, Position: engine.Position(frame.Position)}
}
