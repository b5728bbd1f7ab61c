package hotreload

import (
	"slices"

	"github.com/cloche/cloche/internal/loader"
)

// handleFailure rolls t back. If an old version has been disposed, it starts
// another transaction, which evaluates that version's sources again.
func (t *transaction) handleFailure(err error) {
	moduleError := t.toModuleError(err)
	details := t.realm.Describe(moduleError)
	t.rollBack()
	if t.sources.isRestoring {
		t.sources.isRestoring = false
		t.result.Details += "\n\nThe last good version failed to start again:\n" + details
		t.publishResult()
		return
	}
	t.result.Err = moduleError
	t.result.Details = details
	errorRecord := t.host.NewRecord("message", moduleError.Message, "stack", details, "frame", moduleError.CodeFrame)
	t.hotContexts.emitEvent("vite:error", t.host.NewRecord("type", "error", "err", errorRecord))
	disposed := t.hotContexts.listDisposed()
	if len(disposed) == 0 {
		t.publishResult()
		return
	}
	t.sources.isRestoring = true
	restoration := t.newContinuation()
	restoration.plan = newUpdatePlan(t.hotContexts, disposed, nil)
	restoration.start()
}

// rollBack discards the new versions, and returns the old ones to the registry.
func (t *transaction) rollBack() {
	t.isFinished = true
	t.isRolledBack = true
	for _, module := range t.newModules {
		module.Abort(errSuperseded)
	}
	discarded := t.listDiscarded()
	for _, entry := range discarded {
		if dispose := t.hotContexts.findDisposeCall(entry); dispose != nil {
			dispose()
		}
	}
	t.swap.Rollback(discarded)
	t.releaseResources(discarded)
	t.hotContexts.deleteEvicted(nil)
	// The invalidation has not reached these importers, so the next update must replace them.
	for _, entry := range t.invalidatedEntries {
		for _, importer := range entry.Importers() {
			t.sources.staleImporters[importer.URL] = true
		}
	}
}

// listDiscarded returns the entries added during t that a rollback removes: new versions, project files that t
// loaded, failed modules, and the added importers of these. Other packages and lazy imports stay loaded.
func (t *transaction) listDiscarded() []*loader.Entry {
	added := t.swap.ListAdded()
	isKept := map[*loader.Entry]bool{}
	for _, entry := range added {
		isKept[entry] = true
	}
	var discardEntry func(entry *loader.Entry)
	discardEntry = func(entry *loader.Entry) {
		if !isKept[entry] {
			return
		}
		delete(isKept, entry)
		for _, importer := range entry.Importers() {
			discardEntry(importer)
		}
	}
	for _, entry := range added {
		if isProjectFile(entry) && !t.sources.isLazy[entry.URL] || entry.HasFailed() {
			discardEntry(entry)
		}
	}
	for _, old := range t.plan.entries {
		if successor := t.swap.Successor(old); successor != nil {
			discardEntry(successor)
		}
	}
	return slices.DeleteFunc(added, func(entry *loader.Entry) bool { return isKept[entry] })
}

// supersede ends a transaction that is waiting for a promise, so that one for a later change can start.
func (t *transaction) supersede() {
	switch {
	case t.isFinished:
	case t.updates.isRunning:
		t.rollBack()
	default:
		// The first load has no version to roll back to, and may do all its work inside a top-level await.
		t.installNewVersions()
	}
	t.updates.current = nil
	t.sources.isRestoring = false
}
