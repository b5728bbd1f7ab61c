package hotreload

import (
	"cmp"
	"errors"
	"slices"
	"time"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/internal/loader"
	"github.com/cloche/cloche/internal/records"
)

var errSuperseded = errors.New("this version of the module was superseded by a later change")

// transaction is one attempt to replace a set of modules. It loads and links the new versions, calls the dispose
// callbacks of the old ones, evaluates the new ones, and then commits or rolls back. Each step after linking may
// wait for a promise, so the steps are chained by callbacks.
type transaction struct {
	*program
	plan      updatePlan
	swap      *loader.Swap
	startTime time.Time
	result    Update
	// newModules lists the new versions to evaluate, in order.
	newModules []*records.Module
	// invalidatedURLs holds the modules that have called invalidate since startTime.
	// Each may do so once, or two modules could invalidate each other indefinitely.
	invalidatedURLs map[string]bool
	// invalidatedEntries lists the modules whose call of invalidate started this transaction.
	invalidatedEntries []*loader.Entry
	// isPreload marks the placeholder that is current while [Options.Preload] runs.
	isPreload bool
	// isFinished is set by both commit and rollback.
	isFinished, isRolledBack bool
}

// beginUpdate starts a transaction for all pending changes. previous is nil, or
// the transaction during which modules called invalidate, whose result this one continues.
func (p *program) beginUpdate(previous *transaction) {
	t := &transaction{program: p, startTime: time.Now(), invalidatedURLs: map[string]bool{}}
	if previous != nil {
		t = previous.newContinuation()
		t.invalidatedEntries = p.hotContexts.takeInvalidated()
	}
	changedPaths, changedEntries := p.sources.listChanges()
	if p.updates.isRunning && previous == nil {
		t.result.Changed = changedPaths
	}
	t.plan = newUpdatePlan(p.hotContexts, append(changedEntries, p.hotContexts.listDisposed()...), t.invalidatedEntries)
	t.start()
}

// newContinuation returns a transaction that belongs to the same [Update] as t.
func (t *transaction) newContinuation() *transaction {
	return &transaction{program: t.program, startTime: t.startTime, result: t.result, invalidatedURLs: t.invalidatedURLs}
}

func (t *transaction) start() {
	t.swap = t.loader.BeginSwap(t.plan.entries, t.requests.listPins())
	t.updates.current = t
	t.watcher.scheduleSync()
	var linkErr error
	callErr := t.host.Executor.CallUserCode(func() { linkErr = t.linkNewVersions() })
	if err := cmp.Or(callErr, linkErr); err != nil {
		t.handleFailure(err)
		return
	}
	if t.updates.isRunning {
		t.hotContexts.emitEvent("vite:beforeUpdate", t.createUpdatePayload())
	}
	importersFirst := slices.Clone(t.plan.entries)
	slices.Reverse(importersFirst)
	disposeCalls := t.hotContexts.collectDisposeCalls(importersFirst)
	if len(disposeCalls) > 0 {
		t.ports.shadowCloseMethods()
	}
	t.callSequentially(disposeCalls, func() { t.evaluateModules(t.newModules) })
}

// linkNewVersions loads and links the new versions without evaluating any, and sets t.newModules.
// It skips the versions that are loaded through the static imports of others.
func (t *transaction) linkNewVersions() error {
	// The modules in evaluateLast follow the others. Those in linkOnly are evaluated when their importers request them.
	var evaluateLast, linkOnly []*records.Module
	if !t.updates.isRunning {
		main, err := t.loader.FetchMain(t.app.options.Entry)
		if err != nil {
			return err
		}
		main.Load(t.loader.Link, func(loadErr error) { err = loadErr })
		if err != nil {
			return err
		}
		evaluateLast = append(evaluateLast, main)
	}
	for _, old := range t.plan.entries {
		var destination *[]*records.Module
		switch {
		case t.isUpdateRoot(old):
			destination = &t.newModules
		case !t.isRequestedDynamically(old):
			continue
		case t.sources.isLazy[old.URL]:
			destination = &evaluateLast
		default:
			destination = &linkOnly
		}
		module, err := t.swap.Load(old)
		if err != nil {
			return err
		}
		*destination = append(*destination, module)
	}
	t.newModules = append(t.newModules, evaluateLast...)
	return t.swap.Link(slices.Concat(t.newModules, linkOnly))
}

// isUpdateRoot reports whether old is needed by Go code, or by an importer that the update does not replace.
func (t *transaction) isUpdateRoot(old *loader.Entry) bool {
	return t.sources.isRoot[old.URL] || slices.ContainsFunc(old.Importers(), func(importer *loader.Entry) bool {
		return !t.plan.isStale[importer] && (importer.ImportsStatically(old) || t.sources.isLoadable(old) && !old.HasFailed())
	})
}

// isRequestedDynamically reports whether an importer with unchanged text will request old again, by require or import().
func (t *transaction) isRequestedDynamically(old *loader.Entry) bool {
	return t.sources.isLoadable(old) && !old.HasFailed() && slices.ContainsFunc(old.Importers(), func(importer *loader.Entry) bool {
		return !importer.ImportsStatically(old) && !slices.Contains(t.result.Changed, importer.Path)
	})
}

// callSequentially makes each call after the result of the previous one has settled, and then calls onDone.
// It stops without calling onDone if t is superseded meanwhile.
func (t *transaction) callSequentially(calls []cleanupCall, onDone func()) {
	if len(calls) == 0 {
		onDone()
		return
	}
	t.host.Await(cmp.Or(calls[0](), goja.Undefined()), func(result goja.Value, isFulfilled bool) {
		if !isFulfilled {
			t.printUncaught(result)
		}
		if t.updates.current == t {
			t.callSequentially(calls[1:], onDone)
		}
	})
}

// evaluateModules evaluates modules in order, and then commits.
func (t *transaction) evaluateModules(modules []*records.Module) {
	if len(modules) == 0 {
		t.commit()
		return
	}
	hasContinued := false
	evaluateRest := func() {
		if !hasContinued && !t.isFinished {
			hasContinued = true
			t.evaluateModules(modules[1:])
		}
	}
	evaluateFirst := func() {
		if t.isFinished {
			return
		}
		modules[0].Start(func(err error) {
			switch {
			case t.isFinished:
				t.handleLateEvaluation(err)
			case err != nil:
				t.handleFailure(err)
			default:
				evaluateRest()
			}
		})
		// If the old version never left its top-level await, the new one probably will not either, so do not wait for it.
		if slices.ContainsFunc(t.plan.entries, isAwaiting) {
			t.inbox.Post(evaluateRest)
		}
	}
	// As in Node, an ES module is evaluated in a promise job, so that its jobs run before its nextTick callbacks.
	if loader.EntryOf(modules[0]).Module() != nil {
		t.host.Jobs.Enqueue(evaluateFirst)
	} else {
		evaluateFirst()
	}
}

// isAwaiting reports whether entry is suspended by a top-level await.
func isAwaiting(entry *loader.Entry) bool {
	return entry.Module() != nil && entry.Module().Status() == records.EvaluatingAsync
}

// handleLateEvaluation receives the result of a module that completes its evaluation after t has finished.
func (t *transaction) handleLateEvaluation(err error) {
	switch {
	case t.isRolledBack || errors.Is(err, errSuperseded):
	case err != nil:
		t.printUncaught(t.loader.Host().ToException(err))
	case t.updates.current == nil:
		t.defaultExport = t.readDefaultExport()
		t.settleUpdate(Update{Err: t.updates.last.Err, Details: t.updates.last.Details})
	}
}

// commit installs the new versions, calls the accept callbacks, and prunes the modules that are no longer imported.
func (t *transaction) commit() {
	isFirstLoad := !t.updates.isRunning
	if !t.sources.isRestoring {
		t.sources.markApplied()
	}
	acceptCalls := t.hotContexts.collectAcceptCalls(t)
	t.installNewVersions()
	for _, call := range acceptCalls {
		call()
	}
	if !isFirstLoad {
		t.hotContexts.emitEvent("vite:afterUpdate", t.createUpdatePayload())
	}
	t.pruneUnused(func() {
		t.sources.isRestoring = false
		if t.hotContexts.hasInvalidated() {
			t.beginUpdate(t)
		} else {
			t.publishResult()
		}
	})
}

func (t *transaction) publishResult() {
	t.result.Duration = time.Since(t.startTime)
	t.settleUpdate(t.result)
}

// installNewVersions atomically replaces the old versions in the registry, and releases their resources.
func (t *transaction) installNewVersions() {
	t.swap.Commit(t.requests.listPins(), func(importer, imported *loader.Entry) bool {
		// The new version inherits the edges of lazy imports, so that they keep their state until it requests them.
		return t.sources.isLazy[imported.URL] && !importer.ImportsStatically(imported)
	})
	for _, old := range t.plan.entries {
		if t.swap.Successor(old) != nil {
			t.result.Evaluated = append(t.result.Evaluated, old.URL)
		}
	}
	t.defaultExport = t.readDefaultExport()
	t.isFinished = true
	t.updates.isRunning = true
	t.releaseResources(t.plan.entries)
}

// releaseResources aborts the top-level awaits of the entries that have just left the registry, and closes their resources.
func (t *transaction) releaseResources(removed []*loader.Entry) {
	for _, entry := range removed {
		if isAwaiting(entry) {
			entry.Module().Abort(errSuperseded)
		}
	}
	t.requests.startGeneration()
	t.resources.sweep(t.swap)
	t.ports.reassignPorts()
}

// pruneUnused removes the project modules that are no longer imported, and then calls onDone.
func (t *transaction) pruneUnused(onDone func()) {
	registry := t.loader.Registry()
	isUsed := findReachable(registry.Filter(func(entry *loader.Entry) bool {
		return t.sources.isRoot[entry.URL] || !isProjectFile(entry) || entry.Format == ""
	}))
	unused := registry.Filter(func(entry *loader.Entry) bool { return !isUsed[entry] })
	withoutSuccessor := slices.DeleteFunc(slices.Clone(t.plan.entries), func(old *loader.Entry) bool { return t.swap.Successor(old) != nil })
	pruned := slices.Concat(withoutSuccessor, unused)
	if len(pruned) > 0 {
		var urls []string
		for _, entry := range pruned {
			urls = append(urls, entry.URL)
		}
		t.result.Pruned = append(t.result.Pruned, urls...)
		t.hotContexts.emitEvent("vite:beforePrune", t.host.NewRecord("type", "prune", "paths", ecma.NewArray(t.host.Runtime, urls)))
	}
	t.callSequentially(t.hotContexts.collectDisposeCalls(unused), func() {
		t.callSequentially(t.hotContexts.collectPruneCalls(pruned), func() {
			if len(unused) > 0 {
				t.swap.Prune(unused)
				t.releaseResources(unused)
			}
			t.hotContexts.deleteEvicted(pruned)
			onDone()
		})
	})
}

// createUpdatePayload returns the argument of Vite's beforeUpdate and afterUpdate events.
func (t *transaction) createUpdatePayload() goja.Value {
	updates := make([]any, len(t.plan.entries))
	for i, entry := range t.plan.entries {
		updates[i] = t.host.NewRecord("type", "js-update", "path", entry.URL, "acceptedPath", entry.URL, "timestamp", t.startTime.UnixMilli())
	}
	return t.host.NewRecord("type", "update", "updates", t.host.NewArray(updates...))
}
