package specs

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

var jest30Point5 = dialect{"jest", "30.5.0"}

const sleepSource = "const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));\n"

// runSource runs one test file, in which sleep is defined.
func (d dialect) runSource(source string, arguments ...string) suiteReport {
	GinkgoHelper()
	return runSuiteIn(d.createProject(tree{"a.test.js": sleepSource + source}), arguments...)
}

var _ = Describe("an error that no test catches", func() {
	const timerSource = `
		test('owner', () => { setTimeout(() => { throw new Error('late'); }, 100); });
		test('unrelated', () => sleep(300));`
	const rejectionSource = `
		let pending;
		test('rejects', () => { Promise.reject(new Error('late')); });
		test('waits', () => sleep(10));
		test('leaves', () => { pending = Promise.reject(new Error('handled')); });
		test('handles', async () => { await sleep(10); pending.catch(() => {}); });
		describe('suite', () => {
			beforeAll(() => { Promise.reject(new Error('hook')); });
			test('first', () => sleep(5));
			test('second', () => {});
		});`

	DescribeTable("fails the tests that Jest fails", func(d dialect, source string, expected failureMap) {
		d.runSource(source).expectFailures(expected)
	},
		Entry("from a timer, attributed by async context", jest30Point5, timerSource, failureMap{"owner": "Error: late"}),
		Entry("from a timer, attributed to the running test in Jest 29", jest29, timerSource, failureMap{"unrelated": "Error: late"}),
		Entry("from rejections, attributed by async context", jest30Point5, rejectionSource,
			failureMap{"rejects": "Error: late", "suite first": "Error: hook", "suite second": "Error: hook"}),
		Entry("from rejections, attributed to the running test in Jest 29", jest29, rejectionSource,
			failureMap{"waits": "Error: late", "handles": "Error: handled", "suite first": "Error: hook"}),
		Entry("in test.failing", jest30Point5,
			`test.failing('a', async () => { setTimeout(() => { throw new Error('late'); }); await sleep(10); throw 1; });`, failureMap{"a": "Error: late"}),
		Entry("process.exit in test.failing", jest30Point5, `test.failing('a', () => { process.exit(0); });`, failureMap{"a": "process.exit called"}),
		Entry("a nested test, even inside try", jest30Point5, `test('a', () => { try { test('b', () => {}); } catch {} });`, failureMap{"a": `Cannot add "b"`}),
	)

	It("may be a rejection that its test handles, with waitForUnhandledRejections", func() {
		const source = `test('a', async () => { const pending = Promise.reject(new Error('late')); await sleep(5); await pending.catch(() => {}); });`
		Expect(jest30Point5.runSource(source).getFailureMessage("a")).To(ContainSubstring("late"))
		jest30Point5.runSource(source, "--waitForUnhandledRejections").expectAllPassed(1)
	})

	It("does not include a log after the last test, with --forceExit", func() {
		jest30Point5.runSource(`test('a', () => { setTimeout(() => console.log('late'), 20); });`, "--forceExit").expectAllPassed(1)
	})

	DescribeTable("fails the file, and no test", func(d dialect, body, message string, arguments ...string) {
		report := d.runSource(`test('a', async () => {`+body+`});`, arguments...)
		Expect(report.collectStatuses()).To(Equal(statusMap{"a": "passed"}))
		Expect(report.ExitCode).To(Equal(1))
		Expect(report.TestResults[0].Message).To(ContainSubstring(message))
	},
		Entry("from a timer after Jest's last test", jest30Point5, `setTimeout(() => expect(1).toBe(2), 500);`, "Expected: 2"),
		Entry("from a timer after Vitest's last test", vitest5, `setTimeout(() => expect(1).toBe(2));`, "expected 1 to be 2"),
		Entry("from a tick after Vitest's last test", vitest5, `process.nextTick(() => { throw new Error('late'); });`, "late"),
		Entry("from a rejection after Jest's last test", jest29, `sleep(20).then(() => { throw new Error('late'); });`, "late"),
		Entry("from a rejection that only an uncaughtException listener could see", vitest5,
			`process.on('uncaughtException', () => {}); Promise.reject(new Error('late')); await sleep(5);`, "late"),
		Entry("from a log after Jest's last test", jest30Point5, `setTimeout(() => console.log('late'), 20);`, "Cannot log after tests are done"),
		Entry("from a require after Jest's last test", jest30Point5, `setTimeout(() => require('./setup.js'), 20);`, "has been torn down"),
		Entry("from a timer method after Jest's last test", jest30Point5, `setTimeout(() => jest.clearAllTimers());`, "Cannot call jest.clearAllTimers"),
		Entry("from process.exitCode in Jest", jest30Point5, `process.exitCode = 3;`, "process.exitCode set to 3"),
	)

	DescribeTable("does not fail the run", func(d dialect, body string) {
		files := tree{"a.test.js": `test('a', () => {` + body + `});`, "b.test.js": `test('b', () => {});`}
		runSuiteIn(d.createProject(files), "--maxWorkers=2").expectAllPassed(2)
	},
		Entry("from a timer that is due after the worker ends", vitest5, `setTimeout(() => { throw new Error('late'); }, 60_000);`),
		Entry("from a log or exit code in a Jest worker", jest30Point5, `process.exitCode = 3; setTimeout(() => console.log('late'));`),
		Entry("from process.exit(0) after Jest's last test", jest30Point5, `setTimeout(() => process.exit(0), 10);`),
		Entry("with an interval left running", jest30Point5, `setInterval(() => {}, 1);`),
	)
})

var _ = Describe("global setup and teardown", func() {
	runWithGlobalHooks := func(setup, teardown string) commandResult {
		files := tree{
			"a.test.js":      `test('a', () => {});`,
			"jest.config.js": `module.exports = { globalSetup: './up.js', globalTeardown: './down.js' };`,
			"up.js":          `module.exports = async () => {` + setup + `};`,
			"down.js":        `module.exports = async () => { console.log('tearing down');` + teardown + `};`,
		}
		return runCloche(jest30.createProject(files), "test")
	}

	DescribeTable("determine the exit code", func(setup, teardown string, exitCode int, message string) {
		result := runWithGlobalHooks(setup, teardown)
		Expect(result.ExitCode).To(Equal(exitCode), result.Stdout)
		Expect(result.Stdout).To(ContainSubstring(message))
	},
		Entry("by process.exitCode in the setup", `process.exitCode = 4;`, ``, 4, "set process.exitCode to 4"),
		Entry("by process.exitCode in the teardown", ``, `process.exitCode = 5;`, 5, "set process.exitCode to 5"),
		Entry("by an exit listener", `process.on('exit', () => { process.exitCode = 6; });`, ``, 6, "set process.exitCode to 6"),
		Entry("by process.exit in the setup", `process.exit(7);`, ``, 7, "process.exit called with code 7"),
		Entry("by process.exit in the teardown", ``, `process.exit(8);`, 8, "process.exit called with code 8"),
		Entry("by process.exit(0) in the teardown", ``, `process.exit(0);`, 0, "1 passed"),
		Entry("by an error after the teardown", ``, `setTimeout(() => { throw new Error('late'); }, 10);`, 1, "late"),
	)

	It("do not include Jest's teardown after a failed setup", func() {
		Expect(runWithGlobalHooks(`throw new Error('no database');`, ``).Stdout).To(And(ContainSubstring("no database"), Not(ContainSubstring("tearing down"))))
	})
})
