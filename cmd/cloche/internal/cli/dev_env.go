package cli

import (
	"context"
	"maps"
	"path/filepath"
	"slices"

	"github.com/cloche/cloche/internal/watch"
)

// newEnvFileWatcher returns a watcher for the --env-file files and their symbolic link targets, or nil if there are none.
func (d *devSession) newEnvFileWatcher() (*watch.Watcher, error) {
	files := map[string]bool{}
	directories := map[string]bool{}
	addFile := func(path string) {
		files[path] = true
		directories[filepath.Dir(path)] = true
	}
	for _, name := range slices.Concat(d.envFiles, d.optionalEnvFiles) {
		path, err := filepath.Abs(name)
		if err != nil {
			return nil, err
		}
		addFile(path)
		if target, err := filepath.EvalSymlinks(path); err == nil {
			addFile(target)
		}
	}
	if len(files) == 0 {
		return nil, nil
	}
	watcher, err := watch.New()
	if err != nil {
		return nil, err
	}
	if _, err := watcher.SetDirectories(directories, func(path string) bool { return files[path] }); err != nil {
		printStatus("%v", err)
	}
	return watcher, nil
}

// restartOnEnvChange restarts the program whenever its environment variables change, until watcher is closed.
// An update is not enough, because any module, including a package, may have stored a variable's value.
func (d *devSession) restartOnEnvChange(ctx context.Context, watcher *watch.Watcher, arguments []string) {
	for batch, ok := watcher.Next(ctx); ok; batch, ok = watcher.Next(ctx) {
		if !batch.HasTrackedFile && !batch.IsIncomplete {
			continue
		}
		options, err := d.buildRealmOptions(arguments)
		if err == nil && !maps.Equal(options.Env, *d.env.Load()) {
			printStatus("the environment has changed; restarting")
			d.env.Store(&options.Env)
			err = d.app.Restart(options)
		}
		if err != nil {
			printStatus("the program keeps its environment: %v", err)
		}
	}
}
