package loader

import (
	"runtime"
	"slices"
	"sync"

	"github.com/cloche/cloche/internal/compile"
	"github.com/cloche/cloche/internal/resolve"
)

// compileImportsAhead fills the cache with the modules that compiled will probably import. The realm
// takes the imports first to last and the queue last to first, so they do not duplicate each other's work.
//
// The tasks use private entries and no hooks, so they touch no state of the realm.
// A wrong prediction only wastes time, and an error is reported when the realm requests the file.
func (c *compiler) compileImportsAhead(importer *Entry, compiled *compile.CompiledModule) {
	parent := &Entry{URL: importer.URL, Path: importer.Path, dir: importer.dir, profile: importer.profile}
	queue := &c.cache.backgroundQueue
	queue.addTask(func() {
		for _, specifier := range compiled.ListSpecifiers() {
			// A package that a file with hoisted mocks imports may be the test API, or be mocked to avoid loading it.
			if resolve.IsPath(specifier) || parent.profile.Hoisting == nil && !hasScheme(specifier) && !c.environment.isBareBuiltin(specifier) {
				queue.addTask(func() { c.compileImport(parent, specifier, compiled.Goal != compile.Module) })
			}
		}
	})
}

func (c *compiler) compileImport(parent *Entry, specifier string, require bool) {
	resolved, err := c.resolver.resolveFile(specifier, parent, c.resolver.newContext(parent, require))
	if err != nil || !resolved.Format.isCode() {
		return
	}
	loaded, err := c.reader.loadFile(resolved.URL, LoadContext{Format: resolved.Format})
	if err != nil {
		return
	}
	_, _ = c.compileSource(c.cache.newEntry(resolved.URL), loaded.Source, loaded.Format)
}

// taskQueue runs speculative tasks, newest first, on up to GOMAXPROCS-1 goroutines and at least one.
// The goroutines exit when it is empty.
type taskQueue struct {
	mutex       sync.Mutex
	tasks       []func()
	workerCount int
}

func (q *taskQueue) addTask(task func()) {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	q.tasks = append(q.tasks, task)
	if q.workerCount < max(1, runtime.GOMAXPROCS(0)-1) {
		q.workerCount++
		go q.runWorker()
	}
}

func (q *taskQueue) runWorker() {
	for task := q.popTask(); task != nil; task = q.popTask() {
		runIgnoringPanic(task)
	}
}

// popTask returns the newest task. If there is none it returns nil, and the calling worker must exit.
func (q *taskQueue) popTask() func() {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	last := len(q.tasks) - 1
	if last < 0 {
		q.workerCount--
		return nil
	}
	task := q.tasks[last]
	q.tasks = slices.Delete(q.tasks, last, last+1)
	return task
}

// runIgnoringPanic discards a panic in the compiler. It recurs in the realm that requests the file, which reports it.
func runIgnoringPanic(task func()) {
	defer func() { _ = recover() }()
	task()
}
