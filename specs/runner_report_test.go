package specs

import (
	"context"
	"encoding/xml"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

var _ = Describe("the runner's reports", func() {
	mixedResults := tree{
		"package.json": "{}",
		"a.test.js":    "describe('sum', () => {\n  test('adds', () => {\n    console.log('adding');\n    expect({ total: 3 }).toEqual({ total: 4 });\n  });\n});",
		"b.test.js":    `test('fine', () => {}); test.skip('not now', () => {}); test.todo('some day')`,
	}

	It("print a failure with its diff, code frame and output, and a summary", func() {
		result := runCloche(mixedResults.writeTempDir(), "test")
		Expect(result.ExitCode).To(Equal(1))
		for _, part := range []string{
			"FAIL a.test.js", "PASS b.test.js", "stdout | sum > adds\n    adding", "● sum > adds", `-   "total": 4`, `+   "total": 3`,
			"> 4 |     expect({ total: 3 })", "a.test.js:4:", "1 failed, 1 passed, 2 total", "1 failed, 1 skipped, 1 todo, 1 passed, 4 total",
		} {
			Expect(result.Stdout).To(ContainSubstring(part))
		}
		Expect(result.Stdout).NotTo(ContainSubstring("\x1b"))
		Expect(runCloche(mixedResults.writeTempDir(), "test", "--silent").Stdout).NotTo(ContainSubstring("stdout |"))
	})

	DescribeTable("fail only the file that imports a broken module, with the phase, position and import chain", func(broken, phase string) {
		report := tree{
			"a.test.mjs": "import { test } from 'vitest';\nimport './middle.mjs';",
			"b.test.mjs": `import { test } from 'vitest'; test('t', () => {})`,
			"middle.mjs": "\n\nimport './broken.mjs';",
			"broken.mjs": "\n" + broken,
		}.runSuite()
		Expect(report.collectStatuses()).To(Equal(statusMap{"t": "passed"}))
		Expect(report.Stderr).To(MatchRegexp(`Failed in the ` + phase + ` phase at broken.mjs:2:\d+\s+imported from middle.mjs:3:\d+\s+imported from a.test.mjs:2`))
		Expect(report.ExitCode).To(Equal(1))
	},
		Entry("that is missing", `import './absent.mjs'`, "load"),
		Entry("with a syntax error", `let let = 1`, "parse"),
		Entry("that throws", `throw new Error('boom')`, "evaluate"),
	)

	It("truncate a huge log and a huge message", func() {
		result := runCloche(tree{"package.json": "{}", "a.test.js": `test('t', () => {
			for (let i = 0; i < 100; i++) console.log('line\n'.repeat(10000));
			throw new Error('x'.repeat(5e6));
		})`}.writeTempDir(), "test")
		Expect(len(result.Stdout)).To(BeNumerically("<", 20_000))
		Expect(result.Stdout).To(ContainSubstring("not shown"))
	})

	It("write JSON to a file, and the terminal report to stdout", func() {
		dir := mixedResults.writeTempDir()
		Expect(runCloche(dir, "test", "--json", "--outputFile=out/report.json").Stdout).To(ContainSubstring("FAIL a.test.js"))
		Expect(os.ReadFile(filepath.Join(dir, "out", "report.json"))).To(And(
			ContainSubstring(`"numFailedTests":1`), ContainSubstring(`"numPendingTests":1`), ContainSubstring(`"ancestorTitles":["sum"]`)))
	})

	specialCharacters := tree{"package.json": "{}", "a.test.js": `test('<a> & "b",\n::c\x1b[2J', () => { throw new Error(']]>\n::warning::100%\0') })`}

	It("escape names and messages in JUnit", func() {
		var parsed struct {
			Failures int `xml:"failures,attr"`
			Case     struct {
				Name    string `xml:"name,attr"`
				Failure string `xml:"failure"`
			} `xml:"testsuite>testcase"`
		}
		Expect(xml.Unmarshal([]byte(runCloche(specialCharacters.writeTempDir(), "test", "--reporter=junit").Stdout), &parsed)).To(Succeed())
		Expect(parsed.Failures).To(Equal(1))
		Expect(parsed.Case.Name).To(Equal("<a> & \"b\",\n::c\\x1b[2J"))
		Expect(parsed.Case.Failure).To(HavePrefix("Error: ]]>\n::warning::100%\\x00"))
	})

	It("escape names and messages in GitHub's annotations and logs", func() {
		output := runCloche(specialCharacters.writeTempDir(), "test", "--reporter=github-actions").Stdout
		Expect(output).To(MatchRegexp(`(?m)^::error title=<a> & "b"%2C%0A%3A%3Ac\\x1b\[2J,file=a.test.js,line=1,col=\d+::Error: ]]>%0A::warning::100%25`))
		Expect(output).NotTo(MatchRegexp(`(?m)^\s*::warning|\x1b`))
	})
})

var _ = Describe("the runner's flags", func() {
	createNumberedFiles := func(files int, source string) tree {
		project := tree{"package.json": "{}"}
		for i := range files {
			project[fmt.Sprintf("f%d.test.js", i)] = strings.ReplaceAll(source, "N", strconv.Itoa(i))
		}
		return project
	}

	It("filters by name", func() {
		Expect(createJestFile(`describe('Cart', () => { test('adds', () => {}); test('removes', () => {}) })`).runSuite("-t", "cart a.d").collectStatuses()).
			To(Equal(statusMap{"Cart adds": "passed", "Cart removes": "pending"}))
	})

	It("stops at --bail", func() {
		report := createNumberedFiles(8, `test('tN', async () => { if (N >= 2) await new Promise(() => new MessageChannel().port1.onmessage = () => {}); throw new Error('broken') }, 1e7)`).
			runSuite("--bail", "2", "--run-in-band")
		Expect(report.collectStatuses()).To(Equal(statusMap{"t0": "failed", "t1": "failed"}))
		report.expectFailures(failureMap{"t0": "Error: broken", "t1": "Error: broken"})
		Expect(report.Stderr).To(ContainSubstring("6 not finished"))
	})

	It("sets the timeout", func() {
		Expect(createJestFile(`test('t', (done) => {})`).runSuite("--testTimeout=123").getFailureMessage("t")).To(ContainSubstring("123 ms"))
	})

	It("shuffles by the seed", func() {
		project := createJestFile(`for (let i = 0; i < 20; i++) test('t' + i, () => { process.stdout.write('<' + i + '>') })`)
		getTestOrder := func(arguments ...string) []string {
			return slices.DeleteFunc(strings.Fields(project.runSuite(arguments...).Stderr), func(word string) bool { return word[0] != '<' })
		}
		first := getTestOrder("--randomize", "--seed=1")
		Expect(first).To(And(ConsistOf(getTestOrder()), Not(Equal(getTestOrder())), Equal(getTestOrder("--randomize", "--seed=1")), Not(Equal(getTestOrder("--randomize", "--seed=2")))))
	})

	It("shards a suite, also as Bazel asks, and merges the reports", func() {
		dir := createNumberedFiles(5, `test('tN', () => expect(N).not.toBe(3))`).writeTempDir()
		Expect(runCloche(dir, "test", "--shard=1/2", "--outputFile=1.json").ExitCode).To(BeZero())
		bazel := newCommand(context.Background(), dir, "test", "--outputFile=2.json")
		bazel.Env = append(bazel.Env, "TEST_TOTAL_SHARDS=2", "TEST_SHARD_INDEX=1", "TEST_SHARD_STATUS_FILE=status", "XML_OUTPUT_FILE=test.xml")
		Expect(bazel.Run()).To(MatchError("exit status 1"))
		Expect(filepath.Join(dir, "status")).To(BeARegularFile())
		Expect(filepath.Join(dir, "test.xml")).To(BeARegularFile())

		merged := runCloche(dir, "merge-reports", "1.json", "2.json")
		Expect(merged.Stdout).To(And(ContainSubstring("● t3"), ContainSubstring("Expected: not 3"), ContainSubstring("1 failed, 4 passed, 5 total")))
		Expect(merged.ExitCode).To(Equal(1))
		Expect(runCloche(dir, "merge-reports", "package.json").Stderr).To(ContainSubstring(`package.json: missing field "testResults"`))
	})

	DescribeTable("rejects an invalid value", func(flag string) {
		result := runCloche(createNumberedFiles(1, passingTest).writeTempDir(), "test", flag)
		Expect(result.ExitCode).To(Equal(2))
		Expect(result.Stderr).To(ContainSubstring(flag[strings.Index(flag, "=")+1:]))
	}, Entry(nil, "--shard=3/2"), Entry(nil, "--isolate=suite"), Entry(nil, "--reporter=tap"), Entry(nil, "--bail=soon"))
})
