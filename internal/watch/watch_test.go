package watch

import (
	"context"
	"os"
	"path/filepath"
	"testing"
	"time"

	. "github.com/onsi/gomega"
)

func isJavaScriptFile(path string) bool { return filepath.Ext(path) == ".js" }

func newTestWatcher(t *testing.T) *Watcher {
	t.Helper()
	watcher, err := New()
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	t.Cleanup(func() { watcher.Close() })
	return watcher
}

func TestNextReportsChanges(t *testing.T) {
	for name, test := range map[string]struct {
		change         func() error
		expectedPath   string
		hasTrackedFile bool
	}{
		"write":               {func() error { return os.WriteFile("a.js", []byte("new"), 0o644) }, "a.js", true},
		"removal":             {func() error { return os.Remove("a.js") }, "a.js", true},
		"untracked directory": {func() error { return os.Mkdir("lib", 0o755) }, "lib", false},
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			directory := t.TempDir()
			t.Chdir(directory)
			g.Expect(os.WriteFile("a.js", []byte("old"), 0o644)).To(Succeed())
			watcher := newTestWatcher(t)
			g.Expect(watcher.SetDirectories(map[string]bool{directory: true}, isJavaScriptFile)).To(ConsistOf(directory))
			g.Expect(test.change()).To(Succeed())

			ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
			defer cancel()
			batch, ok := watcher.Next(ctx)
			g.Expect(ok).To(BeTrue())
			g.Expect(batch).To(Equal(Batch{Paths: []string{filepath.Join(directory, test.expectedPath)}, HasTrackedFile: test.hasTrackedFile}))
		})
	}
}

func TestSetDirectoriesReturnsOnlyNewExistingDirectories(t *testing.T) {
	g := NewWithT(t)
	first := t.TempDir()
	second := t.TempDir()
	watcher := newTestWatcher(t)
	g.Expect(watcher.SetDirectories(map[string]bool{first: true, filepath.Join(first, "missing"): true}, isJavaScriptFile)).To(ConsistOf(first))
	g.Expect(watcher.SetDirectories(map[string]bool{first: true, second: true}, isJavaScriptFile)).To(ConsistOf(second))
}

func TestNextReturnsFalseAfterClose(t *testing.T) {
	g := NewWithT(t)
	watcher := newTestWatcher(t)
	g.Expect(watcher.Close()).To(Succeed())
	_, ok := watcher.Next(t.Context())
	g.Expect(ok).To(BeFalse())
}
