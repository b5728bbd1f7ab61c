// Package sandbox runs JavaScript and TypeScript modules in realms. A realm is a goja
// runtime with an event loop, a loader that follows Node, and its own copy of every
// global and built-in module: a patch in one realm is not visible in another.
//
//	realm, err := sandbox.New(sandbox.Options{FS: os.DirFS("app")})
//	defer realm.Close()
//
//	users, err := realm.Import(ctx, "./users.js")
//	names, err := sandbox.Call[[]string](ctx, users, "list")
//
// A realm has no access to the disk, the network, the environment or subprocesses unless its
// [Options] grant it. Creating a realm takes microseconds, and realms that share a
// [loader.Cache] compile each file once.
//
// A realm must be used by one goroutine at a time, and its event loop runs only inside the
// methods that take a context. When that context ends, the running JavaScript code is aborted
// and the method returns a [*vmmodules.Error]. The realm stays usable, unless the abort
// interrupted a promise job: then it closes, as it does after a Go panic or process.exit.
//
// # Values
//
// Data is copied, in the structure that encoding/json gives it: a struct becomes a plain object
// whose keys follow its json tags. Unlike in JSON, a []byte is a Uint8Array, a time.Time is a Date,
// an error is an Error, and an integer too large for a number is a bigint. Conversion to Go
// does not coerce: a value that does not match its type causes a TypeError.
//
// Functions are converted too. A Go function may take a context as its first parameter, which is that
// of the running call, and return an error as its last result, which JavaScript code catches as an Error
// and which [errors.Is] still matches. The realm blocks while it runs, unless it is [Async].
// A goja.Value is passed unchanged.
package sandbox
