package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/cloche/cloche/hotreload"
	"github.com/cloche/cloche/internal/extension"
	"github.com/cloche/cloche/internal/resolve"
	"github.com/cloche/cloche/internal/spelling"
	"github.com/cloche/cloche/internal/vfs"
	"github.com/cloche/cloche/sandbox"
)

// shutdownTimeout is how long the program's own signal listeners have to exit.
const shutdownTimeout = 2 * time.Second

var signalNames = map[syscall.Signal]string{syscall.SIGINT: "SIGINT", syscall.SIGTERM: "SIGTERM"}

// devSession is the state of cloche dev.
type devSession struct {
	programFlags
	server fetchServer

	app *hotreload.App
	// env holds the environment variables that the program was last started with.
	env atomic.Pointer[map[string]string]
}

func newDevCommand() *cobra.Command {
	var d devSession
	command := &cobra.Command{
		Use:     "dev [flags] FILE [ARGUMENT...]",
		Short:   "Run a program, and reload its modules as they change",
		Example: "  cloche dev server.ts\n  cloche dev --port 8080 app.js\n  cloche dev --bundler --env-file .env src/server.ts",
		Args:    requireArgument("a file to run"),
		RunE: func(command *cobra.Command, arguments []string) error {
			return d.runUntilSignal(command.Context(), arguments)
		},
	}
	d.registerFlags(command)
	command.Flags().StringVar(&d.server.hostFlag, "host", "", "serve an exported fetch on `HOST` (default: its hostname, or "+defaultHost+")")
	command.Flags().StringVar(&d.server.portFlag, "port", "", "serve an exported fetch on `PORT` (default: its port, $PORT, or "+defaultPort+")")
	return command
}

// runUntilSignal starts the program, and prints its updates until SIGINT or SIGTERM.
func (d *devSession) runUntilSignal(ctx context.Context, arguments []string) error {
	options, err := d.buildRealmOptions(arguments)
	if err != nil {
		return err
	}
	resolver := resolve.Resolver{FS: vfs.Disk(), Cache: &resolve.Cache{}}
	entry, err := resolver.Resolve(resolve.Request{Specifier: options.Argv[1], Require: true})
	if err != nil {
		return err
	}
	envWatcher, err := d.newEnvFileWatcher()
	if err != nil {
		return err
	}
	d.env.Store(&options.Env)
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	updates := make(chan hotreload.Update)
	done := make(chan struct{})
	d.app, err = hotreload.Start(hotreload.Options{Entry: entry.Path, Realm: options, Preload: d.preloadModules, OnUpdate: func(update hotreload.Update) {
		select {
		case updates <- update:
		case <-done:
		}
	}})
	if err != nil {
		return err
	}
	defer d.app.Close()
	defer close(done)
	if envWatcher != nil {
		defer envWatcher.Close()
		go d.restartOnEnvChange(ctx, envWatcher, arguments)
	}
	for {
		select {
		case update := <-updates:
			if update.Running {
				d.server.listenAt(d.server.selectAddress(update.Fetch, *d.env.Load()), d.app)
			}
			printUpdate(update)
		case received := <-signals:
			signal.Stop(signals)
			return d.shutDown(ctx, received.(syscall.Signal), updates)
		}
	}
}

// shutDown emits the received signal on the program's process object. If that has
// a listener, it waits up to shutdownTimeout for the program to exit with its own code.
func (d *devSession) shutDown(ctx context.Context, received syscall.Signal, updates <-chan hotreload.Update) error {
	ctx, cancel := context.WithTimeout(ctx, shutdownTimeout)
	defer cancel()
	go func() {
		hasListeners := false
		err := d.app.Do(ctx, func(realm *sandbox.Realm) {
			host := extension.For(realm).Host()
			name := host.ToValue(signalNames[received])
			hasListeners = host.Invoke(host.Require("process"), "emit", name, name).ToBoolean()
		})
		if err != nil || !hasListeners {
			cancel()
		}
	}()
	for {
		select {
		case <-ctx.Done():
			return exitStatus(exitSignalBase + int(received))
		case update := <-updates:
			if exit, ok := errors.AsType[*sandbox.ExitError](update.Err); ok {
				return exitStatus(exit.Code)
			}
		}
	}
}

// printStatus writes one status line of cloche dev to stderr.
func printStatus(format string, arguments ...any) {
	fmt.Fprintf(os.Stderr, "[cloche] "+format+"\n", arguments...)
}

func printUpdate(update hotreload.Update) {
	changed := summarizePaths(update.Changed)
	switch {
	case update.Ended:
		printStatus("the program has ended; a change starts it again\n%s\n", update.Details)
	case update.Err != nil && update.Running:
		printStatus("%s failed to load; the last good version is still running\n%s\n", cmp.Or(changed, "the update"), update.Details)
	case update.Err != nil:
		printStatus("the program failed to start; waiting for a change\n%s\n", update.Details)
	case len(update.Evaluated) > 0:
		printStatus("reloaded %s (%s, %.1f ms)", changed, spelling.FormatCount(len(update.Evaluated), "module"), update.Duration.Seconds()*1000)
	default:
		printStatus("up to date; watching for changes")
	}
}

// summarizePaths returns the first of paths, relative to the working directory if it is inside that, and the number of the others.
func summarizePaths(paths []string) string {
	if len(paths) == 0 {
		return ""
	}
	summary := paths[0]
	if dir, err := os.Getwd(); err == nil {
		summary = strings.TrimPrefix(summary, dir+string(filepath.Separator))
	}
	if len(paths) > 1 {
		summary += " and " + spelling.FormatCount(len(paths)-1, "other file")
	}
	return summary
}
