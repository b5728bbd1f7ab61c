// Package loader resolves and loads modules as Node does: ES modules, CommonJS, JSON,
// TypeScript and built-ins, from files, node_modules and data: URLs. Package
// vmmodules/loader is its public API.
//
// A [Loader] only assembles the following parts. Each owns its state, and has pointers to the parts that it calls.
//
//	linker        resolves an import, finds its entry and returns a record (link.go)
//	commonJS      Node's Module class, which implements require (commonjs.go)
//	HookChain     the resolve and load hooks, through which every request passes (hooks.go)
//	resolver      the end of the resolve chain (resolve.go)
//	sourceReader  the end of the load chain (load.go)
//	compiler      each file's Profile and compiled code (compile.go)
//	Registry      an Entry for each URL, with the import edges in both directions (registry.go)
//	factory       the module records of entries (factory.go, interop.go)
//	Instances     the exports of evaluated modules, and their watchers (instances.go)
//	Evictor       removes entries so that they can be collected (evict.go); a Swap replaces them (swap.go)
//	Packages      the package that contains each file (packages.go)
//	Events        timings of each step (events.go)
//
// A [Cache] shares resolutions, source texts and compiled code between loaders.
//
// A loader must be used on its runtime's goroutine. Methods that return a goja.Value run
// JavaScript code and report errors by throwing, so they must be called inside the VM.
package loader
