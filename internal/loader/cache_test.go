package loader

import (
	"testing"
	"testing/fstest"
	"time"

	. "github.com/onsi/gomega"

	"github.com/cloche/cloche/internal/vfs"
)

func TestReadFileAfterChange(t *testing.T) {
	past := time.Now().Add(-time.Hour)
	recent := time.Now().Add(time.Hour)
	for _, test := range []struct {
		name                   string
		oldModTime, newModTime time.Time
		newText                string
		frozen                 bool
		expected               string
	}{
		{"new modification time", past, past.Add(time.Minute), "new", false, "new"},
		{"new size", past, past, "longer", false, "longer"},
		{"same size and reliable time", past, past, "new", false, "old"},
		{"same size and unreliable time", recent, recent, "new", false, "new"},
		{"no modification time", time.Time{}, time.Time{}, "new", false, "new"},
		{"frozen", past, recent, "longer", true, "old"},
	} {
		t.Run(test.name, func(t *testing.T) {
			g := NewWithT(t)
			files := fstest.MapFS{"a.js": {Data: []byte("old"), ModTime: test.oldModTime}}
			cache := &Cache{}
			cache.SetFrozen(test.frozen)
			g.Expect(cache.readFile(vfs.FromFS(files), "/a.js", 100)).To(Equal("old"))
			files["a.js"] = &fstest.MapFile{Data: []byte(test.newText), ModTime: test.newModTime}
			g.Expect(cache.readFile(vfs.FromFS(files), "/a.js", 100)).To(Equal(test.expected))
		})
	}
}

func TestReadFileAppliesEachCallersLimit(t *testing.T) {
	g := NewWithT(t)
	files := vfs.FromFS(fstest.MapFS{"a.js": {Data: []byte("12345")}})
	cache := &Cache{}
	cache.SetFrozen(true)
	g.Expect(cache.readFile(files, "/a.js", 5)).To(Equal("12345"))
	g.Expect(cache.readFile(files, "/a.js", 4)).Error().To(MatchError(And(ContainSubstring("/a.js"), ContainSubstring("4"))))
}
