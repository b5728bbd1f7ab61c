package hotreload

import (
	"context"
	"errors"
	"slices"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/internal/loader"
	"github.com/cloche/cloche/internal/watch"
	"github.com/cloche/cloche/sandbox"
	"github.com/cloche/cloche/vmmodules"
)

// program is the run of an App in one realm. It starts transactions, which coordinate its parts:
//
//   - sourceTracker records the file contents and resolutions that the running version was loaded from.
//   - sourceWatcher keeps the App's watcher on the directories of those files.
//   - hotContexts implements import.meta.hot.
//   - requestTracker pins each request in flight to the module versions that it started with.
//   - resourceTracker closes timers, listeners and sockets with the module version that owns them.
//   - portManager keeps listening sockets open between versions of a server.
//
// Other goroutines may use only inbox, stop and ended, and updates.last once ended is closed.
type program struct {
	*programRealm
	app   *App
	ctx   context.Context
	stop  context.CancelCauseFunc
	ended chan struct{}

	updates     *updateState
	sources     *sourceTracker
	watcher     *sourceWatcher
	hotContexts *hotContexts
	requests    *requestTracker
	resources   *resourceTracker
	ports       *portManager

	// defaultExport is that of the entry's running version, or nil.
	defaultExport goja.Value
}

// updateState is the progress of a program's updates. The program and its transactions write it, and its parts read it.
type updateState struct {
	// current is the transaction in progress, or nil.
	current *transaction
	last    Update
	// waiters are called when current settles.
	waiters []func(Update)
	// isRunning is set once the first version of the program has been committed.
	isRunning bool
}

// isUncommitted reports whether a transaction is in progress that has neither committed nor rolled back.
func (u *updateState) isUncommitted() bool { return u.current != nil && !u.current.isFinished }

// isUpToDate reports whether the last update succeeded, and no other is in progress.
func (u *updateState) isUpToDate() bool { return u.current == nil && u.last.Err == nil }

// callWhenSettled calls onSettled, which may be nil, as soon as no update is in progress.
func (u *updateState) callWhenSettled(onSettled func(Update)) {
	switch {
	case onSettled == nil:
	case u.current != nil:
		u.waiters = append(u.waiters, onSettled)
	default:
		onSettled(u.last)
	}
}

func newProgram(app *App, options sandbox.Options) (*program, error) {
	p := &program{app: app, ended: make(chan struct{}), updates: &updateState{}}
	options.Extensions = slices.Concat([]sandbox.Extension{p.attachToRealm}, options.Extensions)
	if _, err := sandbox.New(options); err != nil {
		return nil, err
	}
	p.ctx, p.stop = context.WithCancelCause(app.ctx)
	return p, nil
}

// attachToRealm creates the program's parts. It is the realm's first extension, so it observes what the others load.
func (p *program) attachToRealm(realm *sandbox.Realm) error {
	p.programRealm = newProgramRealm(realm)
	p.requests = newRequestTracker(p.programRealm, p.updates, func() { p.resources.sweep(nil) })
	p.sources = newSourceTracker(p.programRealm, p.updates, p.requests, func() { p.watcher.scheduleSync() })
	p.watcher = newSourceWatcher(p.sources, p.app.watcher, func(batch watch.Batch) { p.handleBatch(batch, nil) })
	p.resources = newResourceTracker(p.programRealm, p.requests)
	p.hotContexts = newHotContexts(p.programRealm, p.updates, p.resources)
	p.ports = newPortManager(p.programRealm, p.updates, p.requests, p.resources)
	p.surviveUncaughtErrors()
	return nil
}

// run is the realm's goroutine. It returns when the program exits or is stopped.
func (p *program) run() {
	defer close(p.ended)
	defer p.stop(nil)
	err := p.runPreload()
	if err == nil {
		err = p.realm.Do(p.ctx, func() { p.beginUpdate(nil) })
	}
	if err == nil {
		// The inbox keeps the event loop alive, so Wait always returns an error.
		err = p.realm.Wait(p.ctx)
	}
	p.updates.last = Update{Err: err, Details: formatEndReason(err), Ended: true}
	p.realm.Close()
	if p.app.ctx.Err() != nil {
		p.updates.last.Err = ErrClosed
		return
	}
	if errors.Is(context.Cause(p.ctx), errRestart) {
		return
	}
	// A change to one of these files starts the next program.
	p.watcher.watchDirectories()
	p.app.reportUpdate(p.updates.last)
}

// formatEndReason returns [Update.Details] for the error that ended a program.
func formatEndReason(err error) string {
	if exit, ok := errors.AsType[*sandbox.ExitError](err); ok {
		return exit.Error()
	}
	if moduleError, ok := errors.AsType[*vmmodules.Error](err); ok {
		return moduleError.Message + "\n\n" + loader.FormatErrorContext(moduleError)
	}
	return err.Error()
}

func (p *program) runPreload() error {
	p.sources.trackFile(p.host.Abs(p.app.options.Entry))
	if p.app.options.Preload == nil {
		return nil
	}
	// A referenced inbox would keep the loop alive, and hide a top-level await that can never settle.
	p.inbox.SetRef(false)
	defer p.inbox.SetRef(true)
	p.updates.current = &transaction{program: p, isPreload: true}
	defer func() { p.updates.current = nil }()
	return p.app.options.Preload(p.ctx, p.realm)
}

// handleBatch starts an update if batch has changed a source, and supersedes any update in progress.
// onSettled, if not nil, receives the result of the update, or the current state if none is needed.
func (p *program) handleBatch(batch watch.Batch, onSettled func(Update)) {
	updates := p.updates
	if updates.current != nil && updates.current.isPreload {
		updates.callWhenSettled(func(Update) { p.handleBatch(batch, onSettled) })
		return
	}
	needsUpdate := p.sources.refresh(batch)
	if !needsUpdate && updates.current == nil {
		if onSettled != nil {
			onSettled(Update{Err: updates.last.Err, Details: updates.last.Details, Running: updates.isRunning, Fetch: updates.last.Fetch})
		}
		p.watcher.scheduleSync()
		return
	}
	if needsUpdate && updates.current != nil {
		updates.current.supersede()
	}
	if onSettled != nil {
		updates.waiters = append(updates.waiters, onSettled)
	}
	if needsUpdate {
		p.beginUpdate(nil)
	}
}

// settleUpdate ends the update in progress, and passes its result to the App and the waiters.
func (p *program) settleUpdate(update Update) {
	update.Running = p.updates.isRunning
	update.Fetch = p.readFetchAddress()
	p.updates.current = nil
	p.updates.last = update
	p.watcher.scheduleSync()
	p.app.reportUpdate(update)
	waiters := p.updates.waiters
	p.updates.waiters = nil
	for _, onSettled := range waiters {
		onSettled(update)
	}
}

// readDefaultExport returns the entry's default export, which for CommonJS is module.exports, or nil.
func (p *program) readDefaultExport() goja.Value {
	main := p.loader.Registry().Main()
	switch {
	case main == nil:
		return nil
	case main.Module() == nil:
		return p.loader.Instances().FindCommonJSExports(main)
	case main.Module().Binding("default") == nil:
		return nil
	}
	return main.Module().Binding("default").Value()
}

// readFetchAddress returns the address that the default export specifies, or nil if it has no fetch method.
func (p *program) readFetchAddress() (address *Address) {
	// A getter that throws counts as an absent property.
	p.host.Catch(func() {
		if !ecma.IsCallable(ecma.Get(p.defaultExport, "fetch")) {
			return
		}
		address = &Address{}
		if hostname := ecma.Get(p.defaultExport, "hostname"); goja.IsString(hostname) {
			address.Hostname = hostname.String()
		}
		if port := ecma.Get(p.defaultExport, "port"); goja.IsNumber(port) || goja.IsString(port) {
			address.Port = port.String()
		}
	})
	return address
}
