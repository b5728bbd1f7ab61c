package runner

import (
	"github.com/cloche/cloche/jestcompat/internal/config"
	"github.com/cloche/cloche/jestcompat/internal/result"
)

// session runs a test file in one realm. It allocates the parts together, connects them, and calls them in
// order. No part refers to the session. It belongs to one goroutine and that goroutine's fibers.
type session struct {
	file     *fileInputs
	recorder *recorder
	progress *fileProgress
	watchdog *watchdog
	// settings starts as a copy of the project's. jest.setTimeout and vi.setConfig change it.
	settings config.Run

	realm     testRealm
	steps     stepRunner
	attempts  attemptSet
	errors    errorRouter
	collector collector
	tasks     taskFactory
	fixtures  fixtureRunner
	jest      jestInvoker
	vitest    vitestInvoker
	tracer    stateTracer
	executor  executor
	api       testAPI
	loader    fileLoader
}

func newSession(file *fileInputs, recorder *recorder, progress *fileProgress, watchdog *watchdog) *session {
	return &session{file: file, recorder: recorder, progress: progress, watchdog: watchdog, settings: file.project.config.Run}
}

// openRealm creates the realm and connects the parts, without running JavaScript. If it succeeds, the caller must call closeRealm.
// isReload reports that an earlier session has loaded the file, and so has taken the snapshots outside its tests.
func (s *session) openRealm(isReload bool) error {
	if err := s.realm.createSandbox(s.file, &s.settings); err != nil {
		return err
	}
	s.connectParts()
	s.watchdog.attachRealm(s.realm.host)
	s.errors.installHandlers()
	s.realm.installServices(realmCallbacks{
		onConsoleWrite: s.errors.reportLateLog,
		getOriginTest:  s.errors.getOriginAssertions,
		getRunningTest: s.attempts.getRunningAssertions,
	})
	if s.file.project.options.ListLoaded {
		s.realm.observeLoads(s.recorder.addLoadedPath)
	}
	s.realm.expect.BeginOutsideTests("", isReload)
	return nil
}

// connectParts gives each part its dependencies.
func (s *session) connectParts() {
	context, file := s.realm.realmContext, s.file
	s.steps = stepRunner{realmContext: context, realm: &s.realm, watchdog: s.watchdog, recorder: s.recorder, output: file.output}
	s.attempts = attemptSet{vm: context.host.VM, steps: &s.steps}
	s.errors = errorRouter{
		realmContext: context, inBand: file.project.options.InBand,
		realm: &s.realm, steps: &s.steps, attempts: &s.attempts, recorder: s.recorder,
	}
	root := newRootSuite(&s.settings)
	s.collector = collector{realmContext: context, root: root, currentSuite: root, steps: &s.steps, errors: &s.errors, exports: &s.api}
	s.tasks = taskFactory{realmContext: context, file: file, root: root, attempts: &s.attempts, recorder: s.recorder}
	s.fixtures = fixtureRunner{realmContext: context, steps: &s.steps, tasks: &s.tasks}
	s.jest = jestInvoker{realmContext: context, steps: &s.steps, errors: &s.errors}
	s.vitest = vitestInvoker{realmContext: context, steps: &s.steps, tasks: &s.tasks, fixtures: &s.fixtures}
	s.tracer = stateTracer{file: file, realm: &s.realm, steps: &s.steps, recorder: s.recorder}
	s.executor = executor{
		realmContext: context, progress: s.progress, recorder: s.recorder, output: file.output,
		realm: &s.realm, steps: &s.steps, attempts: &s.attempts, errors: &s.errors,
		invoker: &s.jest, vitest: &s.vitest, fixtures: &s.fixtures, tasks: &s.tasks, tracer: &s.tracer,
	}
	if context.rules.passesContext {
		s.executor.invoker = &s.vitest
	}
	s.api = testAPI{
		realmContext: context, project: file.project,
		realm: &s.realm, collector: &s.collector, executor: &s.executor, attempts: &s.attempts, errors: &s.errors,
	}
	s.loader = fileLoader{realmContext: context, file: file, realm: &s.realm, steps: &s.steps, collector: &s.collector, api: &s.api}
}

func (s *session) closeRealm() { s.realm.sandbox.Close() }

// hasEnded reports whether the session can run no more JavaScript.
func (s *session) hasEnded() bool { return s.steps.hasEnded() }

// getRealmFailure returns the failure that ended the realm, or nil.
func (s *session) getRealmFailure() *realmFailure { return s.steps.getRealmFailure() }

// collectTests loads the file, and returns its tests in order of declaration. If loading fails, it returns the failures.
func (s *session) collectTests() (tests []*node, failures []result.Failure, ok bool) {
	ec := &executionContext{position: loadingPosition}
	ok = s.loader.loadFiles(ec)
	if !ok {
		return nil, ec.takeFailures(), false
	}
	root := s.collector.getRoot()
	tests = root.assignIndexes()
	selector := testSelector{realmContext: s.realm.realmContext, root: root, passWithNoTests: s.file.project.config.Discovery.PassWithNoTests}
	selector.assignPresetStatuses(tests)
	s.recorder.failFile(loadingPosition, selector.validateTree()...)
	return tests, nil, true
}

// executeTests runs the tests that have no status yet, or under --isolate=test only the first of them.
func (s *session) executeTests() {
	root := s.collector.getRoot()
	root.shuffleSuites(s.file.project.options.Seed)
	root.scheduleTests(s.recorder.isPendingTest, s.file.getIsolation() == config.IsolateTest)
	s.executor.runFile(root)
}
