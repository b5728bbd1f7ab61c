package specs

import (
	"context"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing/fstest"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gexec"
)

// waitTimeout limits a wait for an event that must happen. It is long enough for a busy machine.
const waitTimeout = time.Minute

// commandTimeout limits a process that a spec runs to completion.
const commandTimeout = 2 * time.Minute

// binaryPath is the path of the command, built once for the suite.
var binaryPath string

var _ = SynchronizedBeforeSuite(func() []byte {
	path, err := gexec.Build("github.com/cloche/cloche/cmd/cloche")
	Expect(err).NotTo(HaveOccurred())
	return []byte(path)
}, func(path []byte) {
	binaryPath = string(path)
})

var _ = SynchronizedAfterSuite(func() {}, gexec.CleanupBuildArtifacts)

// tree is a project: the text of each file by its slash-separated path.
type tree map[string]string

// toFS returns the tree as an in-memory file system.
func (t tree) toFS() fstest.MapFS {
	files := fstest.MapFS{}
	for name, text := range t {
		files[name] = &fstest.MapFile{Data: []byte(text)}
	}
	return files
}

// writeTempDir writes the tree to a directory that is removed after the spec, and returns its real path.
func (t tree) writeTempDir() string {
	GinkgoHelper()
	return copyToTempDir(t.toFS())
}

func copyToTempDir(files fs.FS) string {
	GinkgoHelper()
	dir, err := filepath.EvalSymlinks(GinkgoT().TempDir())
	Expect(err).NotTo(HaveOccurred())
	Expect(os.CopyFS(dir, files)).To(Succeed())
	return dir
}

// writeTo writes the files into dir, overwriting existing ones.
func (t tree) writeTo(dir string) {
	GinkgoHelper()
	for name, text := range t {
		Expect(os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o755)).To(Succeed())
		Expect(os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644)).To(Succeed())
	}
}

func readFile(dir, name string) string {
	GinkgoHelper()
	data, err := os.ReadFile(filepath.Join(dir, name))
	Expect(err).NotTo(HaveOccurred())
	return string(data)
}

// measureLiveHeap returns the bytes of heap that are reachable. It collects twice, so that objects with finalizers are freed too.
func measureLiveHeap() int64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

// commandResult is the output and exit code of a finished process.
type commandResult struct {
	Stdout, Stderr string
	ExitCode       int
}

// newCommand returns a cloche command that runs in dir, with the variables that indicate CI cleared.
func newCommand(ctx context.Context, dir string, arguments ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, binaryPath, arguments...)
	cmd.Dir = dir
	cmd.Env = append(cmd.Environ(), "NO_COLOR=1", "CI=", "GITHUB_ACTIONS=", "XDG_CACHE_HOME="+GinkgoT().TempDir())
	return cmd
}

// runCloche runs cloche in dir until it exits.
func runCloche(dir string, arguments ...string) commandResult {
	GinkgoHelper()
	ctx, cancel := context.WithTimeout(context.Background(), commandTimeout)
	defer cancel()
	return runToCompletion(newCommand(ctx, dir, arguments...))
}

func runToCompletion(cmd *exec.Cmd) commandResult {
	GinkgoHelper()
	var stdout, stderr strings.Builder
	cmd.Stdout = &stdout
	cmd.Stderr = &stderr
	err := cmd.Run()
	if cmd.ProcessState == nil {
		Fail(err.Error())
	}
	return commandResult{Stdout: stdout.String(), Stderr: stderr.String(), ExitCode: cmd.ProcessState.ExitCode()}
}

// runAndGetOutput runs the file entry with cloche run, expects exit code 0, and returns the lines of stdout.
func (t tree) runAndGetOutput(entry string) []string {
	GinkgoHelper()
	var result commandResult
	if isReferenceMode() {
		result = runNode(t.writeTempDir(), os.Environ(), entry)
	} else {
		result = runCloche(t.writeTempDir(), "run", entry)
	}
	Expect(result.ExitCode).To(BeZero(), result.Stderr)
	return strings.Split(strings.TrimSuffix(result.Stdout, "\n"), "\n")
}

// runSourceAndGetOutput is runAndGetOutput for a single ES module.
func runSourceAndGetOutput(source string) []string {
	GinkgoHelper()
	return tree{"main.mjs": source}.runAndGetOutput("main.mjs")
}
