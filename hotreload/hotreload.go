// Package hotreload runs a program, and replaces its modules when their files change.
//
//	app, err := hotreload.Start(hotreload.Options{Entry: "server.js", Realm: options})
//	defer app.Close()
//	err = http.ListenAndServe("127.0.0.1:3000", app) // serves `export default { fetch }`
//
// An update re-evaluates the changed modules and their importers, up to the modules that accept it through
// import.meta.hot. It is a transaction: if the new code fails to parse, link or evaluate, the previous version keeps
// running. Timers, listeners and sockets are closed with the module version that created them, servers keep their
// ports, and a request in flight finishes on the module versions that it started with.
package hotreload

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/cloche/cloche/internal/watch"
	"github.com/cloche/cloche/sandbox"
)

// Options configure an [App].
type Options struct {
	// Entry is the path of the main module, relative to the realm's working directory.
	Entry string
	// Realm configures each realm that the program runs in.
	Realm sandbox.Options
	// Preload, if not nil, is called for each new realm before Entry is loaded.
	Preload func(ctx context.Context, realm *sandbox.Realm) error
	// Manual disables file watching, so that only [App.Reload] starts an update.
	// The files of [sandbox.Options.FS] are never watched.
	Manual bool
	// OnUpdate, if not nil, is called after the first load, after each update, and when the program ends.
	// It blocks the program, so it must not call methods of the App.
	OnUpdate func(Update)
}

// Update is the result of the program's first load, or of a later update.
type Update struct {
	// Changed lists the paths of the changed files. It is empty for the first load.
	Changed []string
	// Evaluated lists the URLs of the modules that were replaced.
	Evaluated []string
	// Pruned lists the URLs of the modules that are no longer imported.
	Pruned   []string
	Duration time.Duration

	// Err is the reason that the update failed, or nil. For an error in a module it is a [*vmmodules.Error].
	Err error
	// Details is Err formatted for a terminal, with its code frame.
	Details string
	// Running reports whether some version of the program is running.
	Running bool
	// Ended reports that the realm has closed, for example by process.exit. The next change starts a new realm.
	Ended bool
	// Fetch is nil unless the entry has `export default { fetch }`.
	Fetch *Address
}

// Address holds the hostname and port properties of the entry's default export. Either may be empty.
type Address struct {
	Hostname, Port string
}

// ErrClosed is returned by the methods of a closed [App].
var ErrClosed = errors.New("hotreload: the app is closed")

// unresponsiveTimeout is how long a program may block its event loop after a change before it is stopped.
const unresponsiveTimeout = 5 * time.Second

// The causes with which an App stops a program.
var (
	errUnresponsive = fmt.Errorf("the program did not return to its event loop within %v of a file change", unresponsiveTimeout)
	errRestart      = errors.New("the program is restarting")
)

// App is a running program. Its realm runs on a dedicated goroutine, and its methods are safe for concurrent use.
type App struct {
	options Options
	ctx     context.Context
	cancel  context.CancelCauseFunc
	// watcher is nil if files are not watched.
	watcher        *watch.Watcher
	watchGoroutine sync.WaitGroup

	program atomic.Pointer[program]
	// programMutex is held while a batch is submitted to program, and while program is replaced.
	programMutex sync.Mutex
}

// Start begins to load the program, and returns without waiting for the result, which [App.Reload]
// and [Options.OnUpdate] report. A program that fails to load is retried when its files change.
func Start(options Options) (_ *App, err error) {
	a := &App{options: options}
	a.ctx, a.cancel = context.WithCancelCause(context.Background())
	if !options.Manual && options.Realm.FS == nil {
		a.watcher, err = watch.New()
		if err != nil {
			return nil, err
		}
	}
	if err := a.startProgram(); err != nil {
		a.Close()
		return nil, err
	}
	if a.watcher != nil {
		a.watchGoroutine.Go(a.watchFiles)
	}
	return a, nil
}

func (a *App) startProgram() error {
	p, err := newProgram(a, a.options.Realm)
	if err != nil {
		return err
	}
	a.program.Store(p)
	go p.run()
	return nil
}

// watchFiles submits each batch of file events until the App is closed.
func (a *App) watchFiles() {
	for batch, ok := a.watcher.Next(a.ctx); ok; batch, ok = a.watcher.Next(a.ctx) {
		_, err := a.submitBatch(batch, nil)
		if err != nil && a.ctx.Err() == nil {
			a.reportUpdate(Update{Err: err, Details: err.Error(), Ended: true})
		}
	}
}

// submitBatch passes batch to the program, and returns the program that handles it. If batch has a tracked file and
// the program has ended or is unresponsive, it starts a new program. onSettled, if not nil, receives the result.
func (a *App) submitBatch(batch watch.Batch, onSettled func(Update)) (*program, error) {
	a.programMutex.Lock()
	defer a.programMutex.Unlock()
	p := a.program.Load()
	received := make(chan struct{})
	p.inbox.Post(func() {
		close(received)
		p.handleBatch(batch, onSettled)
	})
	if !batch.HasTrackedFile {
		return p, nil
	}
	select {
	case <-received:
		return p, nil
	case <-p.ended:
	case <-time.After(unresponsiveTimeout):
		p.stop(errUnresponsive)
		<-p.ended
	}
	select {
	case <-received:
		return p, nil
	case <-a.ctx.Done():
		return nil, ErrClosed
	default:
	}
	if err := a.startProgram(); err != nil {
		return nil, err
	}
	p = a.program.Load()
	p.inbox.Post(func() { p.updates.callWhenSettled(onSettled) })
	return p, nil
}

func (a *App) reportUpdate(update Update) {
	if a.options.OnUpdate != nil {
		a.options.OnUpdate(update)
	}
}

// Reload compares the program with its files, and waits for the resulting update. The error is [Update.Err].
// If no file has changed, it is the error of the previous update.
func (a *App) Reload(ctx context.Context) (Update, error) {
	result := make(chan Update, 1)
	p, err := a.submitBatch(watch.Batch{HasTrackedFile: true, IsIncomplete: true}, func(update Update) { result <- update })
	if err != nil {
		return Update{}, err
	}
	select {
	case update := <-result:
		return update, update.Err
	case <-p.ended:
		return p.updates.last, p.updates.last.Err
	case <-ctx.Done():
		return Update{}, context.Cause(ctx)
	}
}

// Restart closes the program's realm, which ends its requests in flight, and begins to load the program in a new realm
// with the options realm. Use it for what an update cannot change, such as environment variables.
// If the options are invalid, it returns the error and the old realm keeps running.
func (a *App) Restart(realm sandbox.Options) error {
	a.programMutex.Lock()
	defer a.programMutex.Unlock()
	if a.ctx.Err() != nil {
		return ErrClosed
	}
	next, err := newProgram(a, realm)
	if err != nil {
		return err
	}
	a.options.Realm = realm
	previous := a.program.Swap(next)
	previous.stop(errRestart)
	<-previous.ended
	go next.run()
	return nil
}

// Do calls fn on the realm's goroutine, where it may run JavaScript code but must not wait for the event loop.
// An exception that fn does not catch is returned as the error.
func (a *App) Do(ctx context.Context, fn func(realm *sandbox.Realm)) error {
	p := a.program.Load()
	result := make(chan error, 1)
	p.inbox.Post(func() { result <- p.realm.Do(ctx, func() { fn(p.realm) }) })
	select {
	case err := <-result:
		return err
	case <-p.ended:
		return p.updates.last.Err
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// Close stops the program and the file watcher, and waits for both. Later calls have no effect.
func (a *App) Close() {
	a.cancel(ErrClosed)
	a.watchGoroutine.Wait()
	a.programMutex.Lock()
	defer a.programMutex.Unlock()
	if p := a.program.Load(); p != nil {
		<-p.ended
	}
	if a.watcher != nil {
		a.watcher.Close()
	}
}
