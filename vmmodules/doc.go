// Package vmmodules implements ECMAScript module records on a goja runtime. It does
// not read files: a [Linker] supplies every module, and package loader has one that
// follows Node.
//
//	host := vmmodules.NewHost(goja.New(), vmmodules.HostOptions{})
//	main, err := vmmodules.NewSourceTextModule(host, source, vmmodules.Options{Identifier: "main.js"})
//	err = main.Link(ctx, linker)
//	err = main.Evaluate(ctx)
//	value, err := main.Export("default")
//
// A module goes through four phases: it is parsed, the modules that it requests
// are loaded, the graph is linked, and it is evaluated. Each failure is an
// [*Error] that names its phase.
//
// Methods that take a context run the event loop until they complete, and abort the
// running JavaScript code when the context ends. The others never wait. They may run
// JavaScript code, so call them inside [Host.Run] or in a Go function that JavaScript called.
//
// All importers of an export share one [Binding]. [Binding.Rebind] overrides its
// value reversibly, which is how mocks and spies are implemented.
//
// A host and its modules must be used by one goroutine at a time. Any goroutine may
// create a module or use a [Completion].
package vmmodules
