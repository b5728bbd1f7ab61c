// Package records implements ECMAScript module records on a goja runtime. Package
// vmmodules is its public API, and documents the contract of the methods that it forwards.
//
// A [Host] connects modules to a runtime and its event loop. A [Module] is a source text
// module (source_text.go), a synthetic module (synthetic.go) or a view of an object's
// properties (object.go). It passes through three phases after parsing, each an algorithm
// of the standard: load.go fetches its graph through a [Linker], link.go resolves its
// imports, and evaluate.go runs it. Each export is a [Binding] that all importers share.
//
// The rest is not in the standard: abort.go stops an evaluation, relink.go points evaluated
// modules at new versions of their imports, and writable.go has the namespaces of transpiled code.
//
// Package vmmodules converts pointers to Host, Module, Binding, Task and Completion to its
// own types of the same names. An exported field of any of them would become public.
package records
