package vmmodules

import (
	"context"
	"time"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/records"
)

// HostOptions are the defaults for all the code of a runtime. The zero value is valid.
type HostOptions struct {
	// ImportDynamically serves import() in scripts, and in modules whose [Options] have no linker for it.
	// If neither is set, import() rejects.
	ImportDynamically Linker
	// InitializeImportMeta fills import.meta when a module first reads it, unless the module's [Options] override it.
	InitializeImportMeta func(meta *goja.Object, module *Module)
}

// Host connects modules to a runtime and its event loop.
type Host records.Host

// NewHost prepares a runtime for modules. Call it once for each runtime: it sets the
// runtime's call depth limit and replaces its promise rejection tracker.
//
// If cloche does not support the program's version of goja, every call that compiles or runs code returns an error.
func NewHost(runtime *goja.Runtime, options HostOptions) *Host {
	host := records.NewHost(runtime, errorConverter{})
	host.SetOptions(records.HostOptions{
		ImportDynamically:    options.ImportDynamically.toInternal(),
		InitializeImportMeta: adaptMetaInitializer(options.InitializeImportMeta),
	})
	return (*Host)(host)
}

func (h *Host) toInternal() *records.Host { return (*records.Host)(h) }

// Import fetches the requested module through linker, and loads, links and evaluates its graph.
// If ctx ends first, it fails as [Module.Evaluate] does.
func (h *Host) Import(ctx context.Context, request Request, linker Linker) (*Module, error) {
	module, err := h.toInternal().Import(ctx, request.toInternal(), linker.toInternal())
	return (*Module)(module), err
}

// Run calls start, which may be nil and may run JavaScript code, and then runs the event
// loop until done returns true. If done is nil, it runs the loop until no work is left.
//
// The loop cannot run inside a Go function that JavaScript called. There, Run returns
// [ErrWouldBlock] unless done returns true immediately after start.
func (h *Host) Run(ctx context.Context, start func(), done func() bool) error {
	return h.toInternal().Run(ctx, start, done)
}

// Observer is notified of each module's linking and evaluation. Any function may be nil.
type Observer struct {
	// AfterLink is called for each module that has been linked, or for the one whose error fails its graph.
	// Linking takes two passes over a graph, and duration is the module's share of both.
	AfterLink func(module *Module, start time.Time, duration time.Duration, err error)
	// BeforeEvaluate is called immediately before a module's own code starts.
	BeforeEvaluate func(module *Module)
	// AfterEvaluate is called when that code ends, with its error if any, before any importer continues.
	AfterEvaluate func(module *Module, err error)
}

// Observe adds an observer until remove is called.
func (h *Host) Observe(observer Observer) (remove func()) {
	var adapted records.Observer
	if observer.AfterLink != nil {
		adapted.AfterLink = func(module *records.Module, start time.Time, duration time.Duration, err error) {
			observer.AfterLink((*Module)(module), start, duration, err)
		}
	}
	if observer.BeforeEvaluate != nil {
		adapted.BeforeEvaluate = func(module *records.Module) { observer.BeforeEvaluate((*Module)(module)) }
	}
	if observer.AfterEvaluate != nil {
		adapted.AfterEvaluate = func(module *records.Module, err error) { observer.AfterEvaluate((*Module)(module), err) }
	}
	return h.toInternal().Observe(adapted)
}

func adaptMetaInitializer(initialize func(*goja.Object, *Module)) func(*goja.Object, *records.Module) {
	if initialize == nil {
		return nil
	}
	return func(meta *goja.Object, module *records.Module) { initialize(meta, (*Module)(module)) }
}
