package sandbox

import (
	"context"
	"errors"
	"fmt"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/builtins"
	"github.com/cloche/cloche/internal/builtins/inspect"
	"github.com/cloche/cloche/internal/builtins/process"
	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/internal/engine"
	internalloader "github.com/cloche/cloche/internal/loader"
	"github.com/cloche/cloche/vmmodules"
)

// ExitError is the cause of the error of a call during which JavaScript code called process.exit.
type ExitError struct{ Code int }

// Error returns a message that includes the exit code.
func (e *ExitError) Error() string { return fmt.Sprintf("process.exit called with code %d", e.Code) }

func newExitError(code int) error { return &ExitError{Code: code} }

// findOwnExit returns the [ExitError] if err is the realm's own exit, and otherwise nil.
// An exception whose cause is the exit of another realm does not count.
func findOwnExit(err error) *ExitError {
	if failure, ok := errors.AsType[*vmmodules.Error](err); ok && failure.Fault != vmmodules.FaultCaller {
		return nil
	}
	exit, _ := errors.AsType[*ExitError](err)
	return exit
}

// Node's exit codes.
const (
	exitCodeUncaught       = 1
	exitCodeUnsettledAwait = 13
)

// program gives a realm the life cycle of a Node process: uncaught errors, the events of process, and the exit code.
type program struct {
	host      *builtins.Host
	loader    *internalloader.Loader
	lifecycle *lifecycle
	bridge    *bridge

	// fatalException is the latest exception that no listener of process handled. It is not offered to them again.
	fatalException goja.Value
}

// runMain implements [Realm.Run].
func (p *program) runMain(ctx context.Context, path string) (exitCode int, err error) {
	startError := p.lifecycle.runOperation(ctx, func() error {
		_, err := p.loader.LoadMain(ctx, path)
		return err
	})
	return p.runToExit(ctx, startError)
}

// runToExit runs the rest of a program whose main module was imported with the result err, which may be nil.
func (p *program) runToExit(ctx context.Context, err error) (exitCode int, _ error) {
	if failure := findProgramFailure(err); failure != nil {
		if errors.Is(err, vmmodules.ErrNeverSettles) {
			exitCode = exitCodeUnsettledAwait
		} else {
			err = p.offerToListeners(ctx, failure, err)
		}
	}
	if err == nil {
		err = p.drainEventLoop(ctx)
	}
	if failure := findProgramFailure(err); failure != nil {
		exitCode = max(exitCode, exitCodeUncaught)
		err = p.printFailure(ctx, failure)
	}
	if err == nil {
		err = p.lifecycle.runFunction(ctx, func() { exitCode = process.EmitExit(p.host, exitCode) })
	}
	if exit := findOwnExit(err); exit != nil {
		return exit.Code, nil
	}
	// A listener of the exit event may have thrown.
	if failure := findProgramFailure(err); failure != nil {
		return exitCodeUncaught, p.printFailure(ctx, failure)
	}
	return exitCode, err
}

// drainEventLoop runs the event loop and emits beforeExit, until the listeners of that event schedule no more work.
func (p *program) drainEventLoop(ctx context.Context) error {
	for {
		if err := p.lifecycle.waitUntilIdle(ctx); err != nil {
			return err
		}
		if err := p.lifecycle.runFunction(ctx, func() { process.EmitBeforeExit(p.host) }); err != nil {
			return err
		}
		if !p.host.Loop.IsAlive() {
			return nil
		}
	}
}

// findProgramFailure returns err as a module error if the program itself is responsible for it, and otherwise nil.
func findProgramFailure(err error) *vmmodules.Error {
	failure, ok := errors.AsType[*vmmodules.Error](err)
	if !ok || failure.Fault == vmmodules.FaultCaller || errors.Is(err, ErrClosed) {
		return nil
	}
	return failure
}

// offerToListeners passes the failure of the main module to the uncaughtException listeners.
// It returns nil if one of them handles it, and otherwise startError.
func (p *program) offerToListeners(ctx context.Context, failure *vmmodules.Error, startError error) error {
	if p.isFatal(failure.Value()) {
		return startError
	}
	handled := false
	err := p.lifecycle.runFunction(ctx, func() { handled = process.HandleUncaughtException(p.host, p.loader.Host().ToException(failure)) })
	if err != nil || !handled {
		return startError
	}
	return nil
}

// isFatal reports whether thrown, which may be nil, is the exception that the listeners have already left unhandled.
func (p *program) isFatal(thrown goja.Value) bool {
	return thrown != nil && p.fatalException != nil && thrown.SameAs(p.fatalException)
}

// handleUncaughtException passes thrown to the listeners of process. If none handles it, it fails the running call.
func (p *program) handleUncaughtException(thrown goja.Value) {
	if !p.isFatal(thrown) {
		handled := process.HandleUncaughtException(p.host, thrown)
		if handled {
			return
		}
	}
	p.fatalException = thrown
	panic(thrown)
}

// handleUnhandledRejection passes a rejection to the listeners of process. If none handles it, it fails the running call.
func (p *program) handleUnhandledRejection(reason, promise goja.Value) {
	if p.bridge.isFromAbortedCall(reason) {
		return
	}
	handled := process.HandleRejection(p.host, reason, promise)
	if !handled {
		p.fatalException = process.ToRejectionError(p.host, reason)
		panic(p.fatalException)
	}
}

func (p *program) printFailure(ctx context.Context, failure *vmmodules.Error) error {
	return p.lifecycle.runFunction(ctx, func() { fmt.Fprintln(p.host.Stderr, formatFailure(p.host.VM, failure)) })
}

// formatFailure implements [Realm.Describe].
func formatFailure(vm *engine.VM, failure *vmmodules.Error) string {
	text := failure.Message
	if thrown := failure.Value(); thrown != nil && failure.Phase == vmmodules.PhaseEvaluate {
		text = inspect.FormatValue(vm, thrown)
		if ecma.KindOf(thrown) != ecma.KindError {
			text = "Uncaught " + text
		}
	}
	return text + "\n\n" + internalloader.FormatErrorContext(failure)
}
