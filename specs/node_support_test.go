package specs

import (
	"context"
	"os"
	"path/filepath"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/cloche/cloche/sandbox"
)

// builtinPrelude declares log, and captureError, which returns the code and message of an action's exception.
const builtinPrelude = `
const captureError = async (action) => { try { await action(); } catch (error) { return [error.code, error.message].join(': '); } };
const { log } = console;
`

// runInRealm runs the module at path in a new realm until its event loop is empty.
func runInRealm(options sandbox.Options, path string) commandResult {
	GinkgoHelper()
	if isReferenceMode() {
		return runRealmInNode(options, path)
	}
	var stdout, stderr strings.Builder
	options.Stdout = &stdout
	options.Stderr = &stderr
	realm, err := sandbox.New(options)
	Expect(err).NotTo(HaveOccurred())
	defer realm.Close()
	exitCode, err := realm.Run(context.Background(), path)
	Expect(err).NotTo(HaveOccurred(), stderr.String())
	return commandResult{Stdout: stdout.String(), Stderr: stderr.String(), ExitCode: exitCode}
}

// runInRealmAndGetOutput calls runInRealm, expects exit code 0, and returns stdout without leading and trailing newlines.
func runInRealmAndGetOutput(options sandbox.Options, path string) string {
	GinkgoHelper()
	result := runInRealm(options, path)
	Expect(result.ExitCode).To(BeZero(), result.Stderr)
	return strings.Trim(result.Stdout, "\n")
}

// expectOutput returns the body of a table whose entries are a module and its output.
// Each module runs after prelude, in an empty working directory.
func expectOutput(prelude string) func(source, expected string) {
	return func(source, expected string) {
		root := tree{"main.mjs": builtinPrelude + prelude + source}.writeTempDir()
		dir := filepath.Join(root, "work")
		Expect(os.Mkdir(dir, 0o755)).To(Succeed())
		options := sandbox.Options{Dir: dir, Grants: sandbox.Grants{Write: []string{root}}}
		Expect(runInRealmAndGetOutput(options, "../main.mjs")).To(Equal(strings.TrimPrefix(expected, "\n")))
	}
}
