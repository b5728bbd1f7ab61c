package runner

import (
	"fmt"
	"strings"

	"github.com/cloche/cloche/internal/builtins/process"
	"github.com/cloche/cloche/internal/loader"
	"github.com/cloche/cloche/jestcompat/internal/result"
)

// This file is the part of the errorRouter that reports declarations after the tests have started,
// and logs, imports and timer calls after they have ended.

// reportLateDeclaration handles a declaration of subject after the tests have started. In Vitest it throws. In Jest it
// fails the running test or the file, which JavaScript cannot catch. Jasmine ignores such a declaration outside a test.
func (r *errorRouter) reportLateDeclaration(subject string) {
	if r.settings.Jasmine && r.attempts.getRunning() == nil {
		return
	}
	thrown := r.newError("Cannot add " + subject + " after tests have started running. " +
		"Tests, suites and hooks cannot be declared inside a test or hook, or after their file has loaded.")
	if r.dialect.IsVitest() {
		panic(thrown)
	}
	r.failOrigin("late declaration", r.getOriginInProgress(), r.newUncaughtError(thrown))
}

// markTornDown makes the tests' results final, so that later errors fail the file.
func (r *errorRouter) markTornDown() { r.tornDown = true }

func (r *errorRouter) isTornDown() bool { return r.tornDown }

// rejectLogs makes each later use of console fail the file, as it does in Jest unless that is silent.
func (r *errorRouter) rejectLogs() { r.rejectsLogs = !r.settings.Silent }

// reportLateLog is called with all text that console writes.
func (r *errorRouter) reportLateLog(text string) {
	if r.rejectsLogs {
		r.failIfInBand("Cannot log after tests are done. Attempted to log %q.", strings.TrimSpace(text))
	}
}

// rejectImports makes each later import or require fail the file.
func (r *errorRouter) rejectImports() {
	resolve := func(specifier string, context loader.ResolveContext, next loader.ResolveFunc) (loader.Resolved, error) {
		r.failIfInBand("Cannot load %q after the Jest environment has been torn down.", specifier)
		return next(specifier, context)
	}
	r.realm.loader.Hooks().Register(loader.Hooks{Resolve: resolve})
}

// checkTimerMethod is called before the fake timer method name runs.
func (r *errorRouter) checkTimerMethod(name string) {
	if r.tornDown && r.dialect.IsJest() {
		r.failIfInBand("Cannot call jest.%s after the Jest environment has been torn down.", name)
	}
}

// checkExitCode fails a file that has left process.exitCode set.
func (r *errorRouter) checkExitCode() {
	if code := process.ExitCode(r.host); code != 0 {
		r.failIfInBand("The file left process.exitCode set to %d.", code)
	}
}

// failIfInBand reports an error that Jest signals only by the exit code of the process, which fails
// a run only if the tests run in Jest's main process.
func (r *errorRouter) failIfInBand(format string, arguments ...any) {
	if r.inBand {
		r.recorder.failFile(result.RunPosition{Name: "after the last test"}, result.Failure{Message: fmt.Sprintf(format, arguments...)})
	}
}
