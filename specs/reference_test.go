package specs

// Expected values that are Node's, or those of Jest 30 or Vitest 5 on Node, are checked by one command:
//
//	go generate ./specs
//
// It needs Node 26 and npm on PATH, and installs the packages in testdata/reference on first use. It runs the suite in
// reference mode, in which the helpers execute each program in the real tool instead of cloche. A spec with an inline
// expected value then fails if that value is not the real tool's, and a spec with a recording in testdata rewrites it.

//go:generate sh -c "cd testdata/reference && { npm ls >/dev/null 2>&1 || npm install --include=dev --ignore-scripts --no-package-lock; }"
//go:generate env CLOCHE_SPEC_NODE=node go test -count=1 -run=^TestCloche$ .

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/cloche/cloche/sandbox"
)

var (
	// matchesNode labels specs whose expected values are the real tool's. Reference mode runs only these.
	matchesNode = Label("node")
	// differsFromNode excludes an entry of a matchesNode table from reference mode. A comment beside it says what the real tool does.
	differsFromNode = Label("not-node")
)

const referenceLabelFilter = "node && !not-node"

// nodeTimeout limits a Node process. The real Jest needs about a minute for testdata/builtin-classes.
const nodeTimeout = 5 * time.Minute

// nodePath is the Node executable in reference mode, and otherwise empty.
var nodePath = os.Getenv("CLOCHE_SPEC_NODE")

// hasRunNode reports whether the current spec has started Node.
var hasRunNode bool

func isReferenceMode() bool { return nodePath != "" }

// Without this check, a spec whose helper has no reference mode would confirm cloche's result with cloche.
var _ = BeforeEach(func() {
	if isReferenceMode() {
		hasRunNode = false
		DeferCleanup(func() { Expect(hasRunNode).To(BeTrue(), "the spec is labelled matchesNode, but did not run Node") })
	}
})

// getReferencePath returns the absolute path of name in testdata/reference.
func getReferencePath(name string) string {
	GinkgoHelper()
	path, err := filepath.Abs(filepath.Join("testdata", "reference", name))
	Expect(err).NotTo(HaveOccurred())
	return path
}

// runNode runs Node in dir with only the given environment variables, until it exits.
func runNode(dir string, environment []string, arguments ...string) commandResult {
	GinkgoHelper()
	hasRunNode = true
	ctx, cancel := context.WithTimeout(context.Background(), nodeTimeout)
	defer cancel()
	cmd := exec.CommandContext(ctx, nodePath, append([]string{"--no-warnings", "--experimental-vm-modules"}, arguments...)...)
	cmd.Dir = dir
	cmd.Env = append([]string{}, environment...)
	return runToCompletion(cmd)
}

// runRealmInNode runs the module at path in Node, with the files and working directory of a realm that has options.
// Paths in the output are those that the realm would print.
func runRealmInNode(options sandbox.Options, path string, nodeFlags ...string) commandResult {
	GinkgoHelper()
	arguments := slices.Concat(nodeFlags, []string{path})
	if options.FS == nil {
		return runNode(options.Dir, nil, arguments...)
	}
	root := copyToTempDir(options.FS)
	result := runNode(root, nil, arguments...)
	pathReplacer := strings.NewReplacer("file://"+root, "", root, "")
	result.Stdout = pathReplacer.Replace(result.Stdout)
	result.Stderr = pathReplacer.Replace(result.Stderr)
	return result
}

// runRealRunner runs the project in dir with the Jest or Vitest that testdata/reference pins.
func (d dialect) runRealRunner(dir string, environment []string, arguments ...string) commandResult {
	GinkgoHelper()
	Expect(d).To(BeElementOf(jest30, vitest5), "testdata/reference has no other version")
	Expect(os.Symlink(getReferencePath("node_modules"), filepath.Join(dir, "node_modules"))).To(Succeed())
	command := []string{getReferencePath("node_modules/jest/bin/jest.js")}
	if d.runner == "vitest" {
		command = []string{getReferencePath("node_modules/vitest/vitest.mjs"), "run"}
	}
	return runNode(dir, append(environment, "NO_COLOR=1"), append(command, arguments...)...)
}

// writeRecording replaces the file name in testdata.
func writeRecording(name, text string) {
	GinkgoHelper()
	Expect(os.WriteFile(filepath.Join("testdata", name), []byte(text), 0o644)).To(Succeed())
}
