package cli

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"
)

// redirectStderr replaces os.Stderr with a temporary file until the end of the test.
func redirectStderr(t *testing.T) *os.File {
	t.Helper()
	file, err := os.Create(filepath.Join(t.TempDir(), "stderr"))
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	original := os.Stderr
	os.Stderr = file
	t.Cleanup(func() {
		os.Stderr = original
		file.Close()
	})
	return file
}

func TestCommandRejectsAnUnsupportedGojaVersion(t *testing.T) {
	original := checkGojaVersion
	checkGojaVersion = func() error { return errors.New("unsupported version") }
	t.Cleanup(func() { checkGojaVersion = original })
	for _, command := range []string{"run", "test", "dev", "graph"} {
		t.Run(command, func(t *testing.T) {
			g := NewWithT(t)
			t.Chdir(t.TempDir())
			stderr := redirectStderr(t)
			g.Expect(Main([]string{command, "main.js"})).To(Equal(1))
			g.Expect(os.ReadFile(stderr.Name())).To(BeEquivalentTo("cloche: unsupported version\n"))
		})
	}
}
