package jestcompat

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
	"testing/fstest"
	"time"

	"github.com/cloche/cloche/jestcompat/internal/result"
	"github.com/cloche/cloche/jestcompat/internal/runner"
	"github.com/cloche/cloche/jestcompat/internal/scheduler"
)

func TestTimingCacheStartsSlowAndLargeFilesFirst(t *testing.T) {
	root := t.TempDir()
	err := os.CopyFS(root, fstest.MapFS{"node_modules/a": {}, "fast": {}, "large": {Data: []byte("text")}, "slow": {}, "slowest": {}})
	if err != nil {
		t.Fatal(err)
	}
	readTimingCache(root).saveDurations([]*result.File{
		{Path: filepath.Join(root, "fast"), Duration: slowFileThreshold - 1},
		{Path: filepath.Join(root, "slow"), Duration: slowFileThreshold},
		{Path: filepath.Join(root, "slowest"), Duration: time.Minute},
	})
	var tasks []scheduler.Task
	for index, name := range []string{"fast", "large", "slow", "slowest"} {
		tasks = append(tasks, scheduler.Task{ID: index, Job: runner.Job{Path: filepath.Join(root, name)}})
	}
	readTimingCache(root).sortLongestFirst(tasks)
	actual := mapSlice(tasks, func(task scheduler.Task) string { return filepath.Base(task.Job.Path) })
	if expected := []string{"slowest", "slow", "large", "fast"}; !slices.Equal(actual, expected) {
		t.Errorf("got %v, expected %v", actual, expected)
	}
}
