// Package specs holds cloche's specs. They use only what users can: the public packages and the command.
//
//	go test ./specs                             runs the specs on all cores, except the long leak specs
//	go test ./specs -ginkgo.label-filter=leak   runs the long leak specs
//	go test ./specs -ginkgo.focus-file=NAME     runs some specs; with any Ginkgo flag, they run in one process
//	go generate ./specs                         checks the expected values against Node; see reference_test.go
package specs

import (
	"cmp"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

// longLeakSpec labels a spec that needs thousands of iterations to detect a small leak. It runs only if a label filter selects it.
var longLeakSpec = Label("leak")

// directoryVariable passes the package directory to parallel processes, which Ginkgo starts in the test binary's directory.
const directoryVariable = "CLOCHE_SPEC_DIRECTORY"

func TestCloche(t *testing.T) {
	if !hasGinkgoFlag() && testing.CoverMode() == "" {
		runInParallel(t)
		return
	}
	if directory := os.Getenv(directoryVariable); directory != "" {
		t.Chdir(directory)
	}
	suiteConfig, _ := GinkgoConfiguration()
	defaultFilter := "!leak"
	if isReferenceMode() {
		defaultFilter = referenceLabelFilter
	}
	suiteConfig.LabelFilter = cmp.Or(suiteConfig.LabelFilter, defaultFilter)
	RegisterFailHandler(Fail)
	RunSpecs(t, "cloche", suiteConfig)
}

func hasGinkgoFlag() (found bool) {
	flag.Visit(func(f *flag.Flag) { found = found || strings.HasPrefix(f.Name, "ginkgo.") })
	return found
}

// runInParallel runs this test binary under Ginkgo's command, because only that can distribute specs over processes.
func runInParallel(t *testing.T) {
	g := NewWithT(t)
	// go test reuses a result until a file or directory that this process has read changes. It does not see what child processes read.
	g.Expect(listRepositoryFiles(os.DirFS(".."))).NotTo(BeEmpty())
	executable, err := os.Executable()
	g.Expect(err).NotTo(HaveOccurred())
	directory, err := os.Getwd()
	g.Expect(err).NotTo(HaveOccurred())

	arguments := []string{"run", "github.com/onsi/ginkgo/v2/ginkgo", "-p", "--no-color", "--silence-skips"}
	if deadline, ok := t.Deadline(); ok {
		arguments = append(arguments, fmt.Sprint("--timeout=", time.Until(deadline)*9/10))
	}
	command := exec.CommandContext(t.Context(), "go", append(arguments, executable, "--", "-test.run=^TestCloche$")...)
	command.Env = append(command.Environ(), directoryVariable+"="+directory)
	command.Stdout = os.Stdout
	command.Stderr = os.Stderr
	g.Expect(command.Run()).To(Succeed())
}
