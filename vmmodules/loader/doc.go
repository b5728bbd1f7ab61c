// Package loader resolves and loads modules as Node does: ES modules, CommonJS,
// JSON, TypeScript and built-ins, from files, node_modules and data: URLs.
//
// Every request (import, import(), require and both resolve functions) passes through
// one chain of [Hooks], and ends in one registry, which has a module for each URL.
// A [Profile] relaxes Node's rules for a file that was written for a transpiler or a bundler.
// A [Cache] shares resolutions and compiled code between loaders.
//
// Most programs get a loader from package sandbox, which adds Node's built-in modules.
// [New] creates one for a plain runtime. A loader must be used on its runtime's goroutine.
package loader
