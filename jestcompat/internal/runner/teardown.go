package runner

import (
	"time"

	"github.com/cloche/cloche/jestcompat/internal/result"
)

// These are the durations, on the realm's clock, for which the callbacks that a file leaves pending may still fail it.
const (
	// vitestLateWorkWindow represents the messages that a Vitest worker exchanges before it is terminated.
	vitestLateWorkWindow = 5 * time.Millisecond
	// jestLateWorkWindow represents the start of a Jest worker's next file.
	jestLateWorkWindow = 100 * time.Millisecond
	// inBandLateWorkWindow is the delay after which Jest, in band, warns that it has not exited.
	inBandLateWorkWindow = time.Second
)

// tearDown ends the test environment, and reports the errors of the callbacks that the tests have left pending.
func (s *session) tearDown() {
	ec := &executionContext{position: s.collector.getRoot().getHookPosition(result.AfterAll, afterAll)}
	if s.realm.dialect.IsJest() {
		s.tearDownAsJest(ec)
	} else {
		s.tearDownAsVitest(ec)
	}
	s.recorder.failFile(ec.position, ec.takeFailures()...)
}

func (s *session) tearDownAsVitest(ec *executionContext) {
	s.beginTeardown()
	s.steps.runPendingWork(ec, vitestLateWorkWindow)
	s.steps.awaitLoad(ec, s.realm.environment.TearDown)
	s.steps.runPendingTicks(ec)
	s.reportOpenHandles()
}

func (s *session) tearDownAsJest(ec *executionContext) {
	s.steps.runPendingTicks(ec)
	s.errors.reportSuiteRejections(s.collector.getRoot())
	s.beginTeardown()
	s.realm.expect.StopSnapshots()
	s.steps.runInternalStep(ec, s.realm.timers.Dispose)
	s.steps.awaitLoad(ec, s.realm.environment.TearDown)
	s.reportOpenHandles()
	if s.hasEnded() {
		return
	}
	s.errors.rejectLogs()
	hasWindow := false
	s.steps.runInternalStep(ec, func() { hasWindow = s.realm.environment.HasWindow() })
	switch {
	case hasWindow:
		// Jest closes the window, which cancels its timers and disables its setTimeout.
		s.steps.runPendingTicks(ec)
	case s.file.project.options.InBand:
		s.errors.rejectImports()
		s.steps.runPendingWork(ec, inBandLateWorkWindow)
	default:
		s.steps.runPendingWork(ec, jestLateWorkWindow)
	}
	s.errors.checkExitCode()
}

// beginTeardown marks the point after the last test and hook, from which the tests' results are final.
func (s *session) beginTeardown() {
	s.errors.markTornDown()
	s.steps.allowExit()
}

func (s *session) reportOpenHandles() {
	if s.file.project.options.DetectOpenHandles {
		s.recorder.emitEvent(result.Event{Kind: result.HandlesLeftOpen, Failures: s.realm.listOpenHandles()})
	}
}
