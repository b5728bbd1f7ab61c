package specs

import (
	"context"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"
	"github.com/onsi/gomega/gexec"
)

var _ = Describe("selecting tests by changed files", func() {
	var dir string
	BeforeEach(func() {
		dir = tree{
			"package.json":  `{"jest":{"moduleNameMapper":{"^@/(.*)$":"<rootDir>/src/$1"},"setupFiles":["./setup.js"]}}`,
			"setup.js":      `require('./src/everywhere');`,
			"src/shared.js": `module.exports = 1;`, "src/middle.ts": `export { default } from './shared';`, "src/everywhere.js": ``,
			"src/__mocks__/shared.js": ``, "src/locales/en.js": ``, "src/hidden.js": ``, "README.md": ``,
			"a.test.js": `test('alpha', () => expect(require('@/middle').default).toBe(1));`,
			"b.test.js": "test('beta', () => { const name = 'en'; require(`./src/locales/${name}`); });",
			"c.test.js": `test('gamma', () => { require(['.', 'src', 'hidden'].join('/')); });`,
		}.writeTempDir()
	})
	listTests := func(arguments ...string) (names []string) {
		GinkgoHelper()
		result := runCloche(dir, append([]string{"test", "--listTests"}, arguments...)...)
		Expect(result.ExitCode).To(BeZero(), result.Stderr)
		for line := range strings.Lines(result.Stdout) {
			names = append(names, filepath.Base(line)[:1])
		}
		return names
	}

	DescribeTable("--findRelatedTests", func(path string, tests ...string) {
		Expect(listTests("--findRelatedTests", path)).To(Equal(tests))
	},
		Entry("follows mapped names, TypeScript and re-exports", "src/shared.js", "a"),
		Entry("follows a manual mock", "src/__mocks__/shared.js", "a"),
		Entry("treats a computed specifier as its whole directory", "src/locales/en.js", "b"),
		Entry("selects a test file itself", "c.test.js", "c"),
		Entry("selects all tests for a dependency of a setup file", "src/everywhere.js", "a", "b", "c"),
		Entry("selects all tests for the configuration", "package.json", "a", "b", "c"),
	)

	It("fails if no test is related", func() {
		Expect(runCloche(dir, "test", "--findRelatedTests", "README.md")).To(And(HaveField("ExitCode", 1), HaveField("Stderr", ContainSubstring("README.md"))))
	})

	It("gets the files for --changed from git", func() {
		if _, err := exec.LookPath("git"); err != nil {
			Skip("git is not installed")
		}
		runGit := func(arguments ...string) {
			GinkgoHelper()
			output, err := exec.Command("git", append([]string{"-C", dir, "-c", "user.name=spec", "-c", "user.email=spec@example.com", "-c", "commit.gpgsign=false"}, arguments...)...).CombinedOutput()
			Expect(err).NotTo(HaveOccurred(), string(output))
		}
		runGit("init")
		Expect(listTests("--changed")).To(HaveLen(3))
		runGit("add", ".")
		runGit("commit", "-m", "first")
		Expect(runCloche(dir, "test", "--changed").ExitCode).To(BeZero())
		Expect(os.Remove(filepath.Join(dir, "src/shared.js"))).To(Succeed())
		Expect(listTests("--changed")).To(Equal([]string{"a"}))
		runGit("commit", "-am", "second")
		tree{"src/locales/fr.js": ``}.writeTo(dir)
		Expect(listTests("--onlyChanged")).To(Equal([]string{"b"}))
		Expect(listTests("--changed", "HEAD~1")).To(Equal([]string{"a", "b"}))
		Expect(runCloche(dir, "test", "--changed=absent")).To(And(HaveField("ExitCode", 1), HaveField("Stderr", ContainSubstring("absent"))))
	})

	It("reruns the tests that a change or a key selects under --watch", func() {
		cmd := newCommand(context.Background(), dir, "test", "--watch")
		keys, err := cmd.StdinPipe()
		Expect(err).NotTo(HaveOccurred())
		session, err := gexec.Start(cmd, GinkgoWriter, GinkgoWriter)
		Expect(err).NotTo(HaveOccurred())
		DeferCleanup(func() { session.Kill().Wait(waitTimeout) })
		stdoutOffset := 0
		waitForRun := func() (statuses []string) {
			GinkgoHelper()
			Eventually(session.Out, waitTimeout).Should(gbytes.Say("q to quit"))
			text, _, _ := strings.Cut(string(session.Out.Contents()[stdoutOffset:]), "q to quit")
			stdoutOffset += len(text) + len("q to quit")
			for _, match := range regexp.MustCompile(`(PASS|FAIL) +(\S+)\.test\.js`).FindAllStringSubmatch(text, -1) {
				statuses = append(statuses, match[1]+" "+match[2])
			}
			return statuses
		}
		// A rename causes one file system event, and therefore one run.
		replaceFile := func(name, text string) {
			GinkgoHelper()
			tree{".next": text}.writeTo(dir)
			Expect(os.Rename(filepath.Join(dir, ".next"), filepath.Join(dir, name))).To(Succeed())
		}
		pressKeys := func(text string) { Expect(io.WriteString(keys, text)).To(Equal(len(text))) }

		Expect(waitForRun()).To(ConsistOf("PASS a", "PASS b", "PASS c"))
		replaceFile("README.md", "no test depends on this")
		replaceFile("src/hidden.js", "// only a run shows who loads this")
		Expect(waitForRun()).To(ConsistOf("PASS c"))
		replaceFile("src/shared.js", "module.exports = 2;")
		Expect(waitForRun()).To(ContainElement("FAIL a"))
		Expect(string(session.Out.Contents())).To(MatchRegexp(`Expected: 1\s+Received: 2`))
		pressKeys("f")
		Expect(waitForRun()).To(And(ContainElement("FAIL a"), Not(ContainElement("PASS b"))))
		replaceFile("src/shared.js", "module.exports = 1;")
		Expect(waitForRun()).To(ConsistOf("PASS a"))
		replaceFile("d.test.js", "test('delta', () => {});")
		Expect(waitForRun()).To(ConsistOf("PASS d"))
		replaceFile("src/new.js", "")
		replaceFile("d.test.js", "test('delta', () => { if (false) require('./src/new'); });")
		Expect(waitForRun()).To(ConsistOf("PASS d"))
		replaceFile("src/new.js", "// the edit before this one made d depend on it")
		Expect(waitForRun()).To(ConsistOf("PASS d"))
		pressKeys("p[bx\x7fd].test\n")
		Expect(waitForRun()).To(ConsistOf("PASS b", "PASS d"))
		pressKeys("a")
		Expect(waitForRun()).To(HaveLen(4))
		pressKeys("q")
		Eventually(session, waitTimeout).Should(gexec.Exit(0))
	})
})
