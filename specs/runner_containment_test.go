package specs

import (
	"context"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"
	"github.com/onsi/gomega/gexec"
)

var _ = Describe("the runner's containment", func() {
	BeforeEach(func() {
		if runtime.GOOS == "windows" {
			Skip("these specs send signals")
		}
	})

	const (
		timeoutPattern   = "Exceeded timeout"
		overflowPattern  = "(?i)call stack|stack overflow"
		sizeLimitPattern = "Invalid (array|string) length|allocation failed|BigInt size"
		memoryPattern    = "(?i)memory|stack overflow|Invalid string length"
	)

	DescribeTable("fails only the responsible test", func(testArguments string, message string, arguments ...string) {
		report := tree{
			"a.test.js": `
				let ready;
				beforeAll(() => { ready = true });
				test('before', () => expect(ready).toBe(true));
				test('failing', ` + testArguments + `);
				test('after', () => expect(ready).toBe(true));`,
			"b.test.js": `let count = 0;
				test('other 1', () => new Promise((resolve) => setTimeout(resolve, 50, count++)));
				test('other 2', () => expect(count).toBe(1));`,
		}.runSuite(arguments...)
		Expect(report.collectTestNames()).To(HaveLen(5))
		Expect(report.collectStatuses()).To(Equal(statusMap{"before": "passed", "failing": "failed", "after": "passed", "other 1": "passed", "other 2": "passed"}))
		Expect(report.getFailureMessage("failing")).To(MatchRegexp(message))
	},
		Entry("for an infinite loop", `() => { for (;;); }, 10`, `(?s)Exceeded timeout of 10 ms.*a\.test\.js:5`),
		Entry("for an infinite loop after an await", `async () => { await 0; for (;;); }, 10`, "Exceeded timeout"),
		Entry("for an infinite chain of promises", `async () => { for (;;) await 0 }, 10`, "Exceeded timeout"),
		Entry("for exponential backtracking", `() => { /^(?=a)(a+)+$/.test('a'.repeat(60) + 'b') }, 10`, "(?i)timeout|regular expression"),
		Entry("for using too much memory", `() => { for (const kept = [];;) kept.push(new Uint8Array(1 << 20).fill(1)) }, 60000`,
			"more than the 100 MB of --max-memory", "--max-memory=100"),
		Entry("for a loop that leaves a job queued", `() => { Promise.resolve().then(() => {}); for (;;); }, 50`, timeoutPattern),
		Entry("for a loop inside toThrow", `() => { expect(() => { for (;;); }).toThrow() }, 50`, timeoutPattern),
		Entry("for a looping getter that a matcher reads", `() => { expect({ get a() { for (;;); } }).toEqual({ a: 1 }) }, 50`, timeoutPattern),
		Entry("for a looping comparator", `() => { [1, 2].sort(() => { for (;;); }) }, 50`, timeoutPattern),
		Entry("for a catastrophic pattern", `() => { /^(a+)+$/.test('a'.repeat(60) + 'b') }, 50`, "(?i)timeout|regular expression"),
		Entry("for indexOf on a huge array", `() => { new Array(2 ** 32 - 1).indexOf(1) }, 50`, sizeLimitPattern),
		Entry("for join on a huge array", `() => { new Array(2 ** 32 - 1).join() }, 50`, sizeLimitPattern),
		Entry("for forEach on a huge array", `() => { new Array(2 ** 32 - 1).forEach(() => {}) }, 50`, sizeLimitPattern),
		Entry("for fill on a huge array", `() => { new Array(2 ** 32 - 1).fill(0) }, 50`, sizeLimitPattern),
		Entry("for sort on a huge array", `() => { new Array(2 ** 32 - 1).sort() }, 50`, sizeLimitPattern),
		Entry("for spreading a huge array", `() => { [...new Array(2 ** 32 - 1)] }, 50`, sizeLimitPattern),
		Entry("for Array.from of a huge length", `() => { Array.from({ length: 2 ** 32 - 1 }) }, 50`, sizeLimitPattern),
		Entry("for a huge power", `() => { 3n ** (10n ** 9n) }, 50`, sizeLimitPattern),
		Entry("for a recursive getter", `() => { ({ get x() { return this.x } }).x }, 50`, overflowPattern),
		Entry("for recursion", `() => { (function f() { f() })() }, 50`, overflowPattern),
		Entry("for recursive delegation", `() => { (function* g() { yield* g() })().next() }, 50`, overflowPattern),
		Entry("for flattening a cycle", `() => { const a = []; a.push(a); a.flat(Infinity) }, 50`, overflowPattern),
		Entry("for an error that is its own message", `() => { const e = new Error(); e.message = e; '' + e }, 50`, overflowPattern),
		Entry("for an error that is its own name", `() => { const e = new Error(); e.name = e; e.stack }, 50`, overflowPattern),
		Entry("for deep JSON", `() => { JSON.parse('['.repeat(1e6)) }, 50`, overflowPattern),
		Entry("for joining deep data", `() => { let a = []; for (let i = 0; i < 2e4; i++) a = [a]; a.join() }, 50`, overflowPattern),
		Entry("for a recursive toJSON", `() => { JSON.stringify({ toJSON() { return { a: this } } }) }, 50`, "(?i)call stack|timeout"),
		Entry("for repeat", `() => { 'x'.repeat(2 ** 33) }, 50`, sizeLimitPattern),
		Entry("for padEnd", `() => { 'x'.padEnd(2 ** 33) }, 50`, sizeLimitPattern),
		Entry("for a huge buffer", `() => { new ArrayBuffer(2 ** 33) }, 50`, sizeLimitPattern),
		Entry("for a huge typed array", `() => { new Uint8Array(2 ** 40) }, 50`, sizeLimitPattern),
		Entry("for apply with a huge length", `() => { Math.max.apply(null, { length: 2 ** 31 }) }, 50`, overflowPattern),
		Entry("for process.exit", `() => { process.exit(3) }, 50`, "process.exit"),
		Entry("for a prototype cycle through a proxy", `() => { const o = {}; Object.setPrototypeOf(o, new Proxy(o, {})); o.x }, 60000`, overflowPattern),
		Entry("for a chain of proxies", `() => { let p = {}; for (let i = 0; i < 1e9; i++) { p = new Proxy(p, {}); if (i % 1e6 === 0) p.x } }, 60000`, memoryPattern, "--max-memory=200"),
		Entry("for doubling a string", `() => { let s = 'x'; for (let i = 0; i < 40; i++) s += s; s.indexOf('y') }, 60000`, memoryPattern, "--max-memory=200"),
		Entry("for allocating objects without limit", `() => { for (const kept = [];;) kept.push({}) }, 60000`, memoryPattern, "--max-memory=100"),
	)

	It("divides the time of interpreted JavaScript by computeFactor", func() {
		tree{
			"package.json": `{"cloche": {"computeFactor": 10000}}`,
			"a.test.js":    `test('t', async () => { for (let i = 0; i < 3e6; i++); await new Promise((resolve) => setTimeout(resolve)); }, 20)`,
		}.runSuite().expectAllPassed(1)
	})

	It("stops a test that polls the clock in an infinite loop", func() {
		report := tree{
			"package.json": `{"cloche": {"loadTimeout": 2000}}`,
			"a.test.js":    `test('polls', () => { while (Date.now()); }, 10); test('after', () => {})`,
		}.runSuite()
		Expect(report.collectStatuses()).To(Equal(statusMap{"polls": "failed", "after": "passed"}))
		Expect(report.getFailureMessage("polls")).To(ContainSubstring("Exceeded timeout of 10 ms"))
	})

	It("identifies the concurrent test that loops", func() {
		report := createVitestFile(`
			test.concurrent('waits', () => new Promise((resolve) => setImmediate(resolve)), 30);
			test.concurrent('loops', async () => { await 0; for (;;); }, 60);
		`).runSuite()
		Expect(report.collectStatuses()).To(Equal(statusMap{"waits": "passed", "loops": "failed"}))
		report.expectFailures(failureMap{"loops": "timed out in 60ms"})
	})

	It("fails the tests of a hook that loops, and a file that loops while it loads", func() {
		report := tree{
			"package.json": `{"cloche": {"loadTimeout": 2000}}`,
			"a.test.js":    `describe('d', () => { beforeAll(async () => { await 0; for (;;); }, 10); test('in', () => {}) }); test('out', () => {})`,
			"b.test.js":    `for (;;);`,
		}.runSuite()
		Expect(report.collectStatuses()).To(Equal(statusMap{"d in": "failed", "out": "passed"}))
		report.expectFailures(failureMap{"d in": "Exceeded timeout of 10 ms"})
		Expect(report.TestResults[1].Message).To(ContainSubstring("did not load within 2000 ms"))
	})

	It("closes the handles that a file leaves open, and reports where they were created", func() {
		report := createJestFile("test('t', () => {\n  setInterval(() => {}, 1000);\n})").runSuite("--detectOpenHandles")
		report.expectAllPassed(1)
		Expect(report.Stderr).To(MatchRegexp(`(?s)Left open.*Timeout.*a\.test\.js:2`))
	})

	It("runs 20,000 tests in one file", func() {
		createJestFile(`for (let i = 0; i < 20000; i++) test('t' + i, () => {})`).runSuite().expectAllPassed(20000)
	})

	Context("with a test that waits for a file", func() {
		var dir string
		var session *gexec.Session
		var worker *os.Process

		BeforeEach(func() {
			dir = tree{"package.json": "{}", "a.test.js": `
				const fs = require('fs');
				test('waiting', async () => {
					await new Promise((resolve) => setTimeout(resolve, 500));
					fs.writeFileSync('pid.tmp', String(process.pid)); fs.renameSync('pid.tmp', 'pid');
					while (!fs.existsSync('go')) await new Promise((resolve) => setTimeout(resolve, 5));
				}, 100000);
				test('later', () => {});`}.writeTempDir()
			var err error
			session, err = gexec.Start(newCommand(context.Background(), dir, "test", "--verbose"), nil, nil)
			Expect(err).NotTo(HaveOccurred())
			DeferCleanup(func() { session.Kill() })
			worker = waitForWorker(dir)
		})

		It("reports the running test on Ctrl-C, and leaves no process", func() {
			Eventually(session.Interrupt(), time.Minute).Should(gexec.Exit(130))
			Expect(session.Out).To(gbytes.Say(`while running a\.test\.js > waiting`))
			Expect(worker.Kill()).To(MatchError(os.ErrProcessDone))
		})

		It("runs the file again if its worker is killed once", func() {
			Expect(worker.Kill()).To(Succeed())
			Expect(os.WriteFile(filepath.Join(dir, "go"), nil, 0o600)).To(Succeed())
			Eventually(session, time.Minute).Should(gexec.Exit(0))
			Expect(session.Out).To(gbytes.Say(`2 passed, 2 total`))
		})

		It("fails the test if its worker is killed again", func() {
			Expect(worker.Kill()).To(Succeed())
			Expect(waitForWorker(dir).Kill()).To(Succeed())
			Eventually(session, time.Minute).Should(gexec.Exit(1))
			Expect(session.Out).To(gbytes.Say(`(?s)✕ waiting.*✓ later.*signal: killed`))
		})
	})
})

// waitForWorker waits until a test has written its pid to the file "pid" in dir, removes the file, and returns the process.
func waitForWorker(dir string) *os.Process {
	GinkgoHelper()
	path := filepath.Join(dir, "pid")
	Eventually(path, time.Minute).Should(BeARegularFile())
	text, err := os.ReadFile(path)
	Expect(err).NotTo(HaveOccurred())
	Expect(os.Remove(path)).To(Succeed())
	pid, err := strconv.Atoi(string(text))
	Expect(err).NotTo(HaveOccurred())
	process, err := os.FindProcess(pid)
	Expect(err).NotTo(HaveOccurred())
	return process
}
