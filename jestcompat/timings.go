package jestcompat

import (
	"cmp"
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/cloche/cloche/internal/vfs"
	"github.com/cloche/cloche/jestcompat/internal/result"
	"github.com/cloche/cloche/jestcompat/internal/scheduler"
)

// slowFileThreshold is the minimum duration of a file that the timing cache records.
const slowFileThreshold = 500 * time.Millisecond

// timingCache holds the durations of a project's slow test files in their last run.
// It only orders a run, so an error in reading or writing it is ignored.
type timingCache struct {
	root string
	// durations is keyed by the path relative to root.
	durations map[string]time.Duration
}

func readTimingCache(root string) timingCache {
	cache := timingCache{root: root}
	if data, err := os.ReadFile(cache.getPath()); err == nil {
		_ = json.Unmarshal(data, &cache.durations)
	}
	return cache
}

func (c timingCache) getPath() string {
	return filepath.Join(c.root, "node_modules", ".cache", "cloche", "timings.json")
}

func (c timingCache) getKey(path string) string {
	relative, _ := filepath.Rel(c.root, path)
	return relative
}

// saveDurations writes the cache with the durations of files added. It does nothing if the project has no node_modules directory.
func (c timingCache) saveDurations(files []*result.File) {
	durations := map[string]time.Duration{}
	maps.Copy(durations, c.durations)
	for _, file := range files {
		durations[c.getKey(file.Path)] = file.Duration
	}
	maps.DeleteFunc(durations, func(key string, duration time.Duration) bool {
		return duration < slowFileThreshold || !vfs.Exists(vfs.Disk(), filepath.Join(c.root, key))
	})
	if maps.Equal(durations, c.durations) || !vfs.Exists(vfs.Disk(), filepath.Join(c.root, "node_modules")) {
		return
	}
	data, err := json.Marshal(durations)
	if err == nil {
		err = os.MkdirAll(filepath.Dir(c.getPath()), 0o777)
	}
	if err == nil {
		_ = os.WriteFile(c.getPath(), data, 0o666)
	}
}

// sortLongestFirst sorts tasks by recorded duration and then by file size, both descending, so that
// no core is idle while a long file finishes. Each task's ID must be a valid index of tasks.
func (c timingCache) sortLongestFirst(tasks []scheduler.Task) {
	durations := make([]time.Duration, len(tasks))
	sizes := make([]int64, len(tasks))
	for _, task := range tasks {
		durations[task.ID] = c.durations[c.getKey(task.Job.Path)]
		if info, err := os.Stat(task.Job.Path); err == nil {
			sizes[task.ID] = info.Size()
		}
	}
	slices.SortStableFunc(tasks, func(a, b scheduler.Task) int {
		return cmp.Or(cmp.Compare(durations[b.ID], durations[a.ID]), cmp.Compare(sizes[b.ID], sizes[a.ID]))
	})
}
