package hotreload

import (
	"errors"
	"fmt"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/builtins"
	"github.com/cloche/cloche/internal/builtins/process"
	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/internal/extension"
	"github.com/cloche/cloche/internal/loader"
	"github.com/cloche/cloche/internal/loop"
	"github.com/cloche/cloche/sandbox"
	"github.com/cloche/cloche/vmmodules"
)

// programRealm is the realm that the parts of a program share. It has no mutable state.
type programRealm struct {
	realm *sandbox.Realm
	// host is not embedded, because the compiler would generate goja.Runtime's methods again for every part.
	host   *builtins.Host
	loader *loader.Loader
	// inbox runs functions on the realm's goroutine, and keeps the event loop alive.
	inbox *loop.Handle
}

func newProgramRealm(realm *sandbox.Realm) *programRealm {
	host := extension.For(realm).Host()
	return &programRealm{realm: realm, host: host, loader: extension.For(realm).Loader(), inbox: host.Loop.OpenHandle("HotReload", nil)}
}

// surviveUncaughtErrors prints uncaught exceptions and unhandled rejections instead of ending the program,
// so that a bug in one request does not stop a development server.
func (r *programRealm) surviveUncaughtErrors() {
	r.host.Loop.OnUncaught = func(thrown goja.Value) {
		isHandled := process.HandleUncaughtException(r.host, thrown)
		if !isHandled {
			r.printUncaught(thrown)
		}
	}
	r.host.Loop.OnUnhandledRejection = func(reason, promise goja.Value) {
		isHandled := process.HandleRejection(r.host, reason, promise)
		if !isHandled {
			r.printUncaught(process.ToRejectionError(r.host, reason))
		}
	}
}

// toModuleError converts any error to a module error, with a position and a code frame if they are known.
func (r *programRealm) toModuleError(err error) *vmmodules.Error {
	host := r.loader.Host()
	moduleError, _ := errors.AsType[*vmmodules.Error](host.ToError(host.FindFailure(host.ToException(err))))
	return moduleError
}

func (r *programRealm) printUncaught(thrown goja.Value) {
	fmt.Fprintln(r.host.Stderr, r.realm.Describe(r.toModuleError(r.host.NewThrown(thrown))))
}

// callProtected calls a JavaScript callback whose exception must not fail an update.
// If callback throws, it prints the exception and returns nil.
func (r *programRealm) callProtected(callback goja.Value, arguments ...goja.Value) (result goja.Value) {
	thrown := r.host.Catch(func() { result = r.host.Call(callback, nil, arguments...) })
	if thrown != nil {
		r.printUncaught(thrown)
	}
	return result
}

// interceptMethod replaces the method name of object with replacement, which receives the original method.
func (r *programRealm) interceptMethod(object goja.Value, name string, replacement func(call goja.FunctionCall, original goja.Value) goja.Value) {
	original := ecma.Get(object, name)
	r.host.DefineMethod(object.(*goja.Object), name, 0, func(call goja.FunctionCall) goja.Value { return replacement(call, original) })
}
