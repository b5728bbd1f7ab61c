package specs

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

var _ = Describe("the runner in Jest's dialect", func() {
	It("collects first, and then runs hooks from the outside in", func() {
		createJestFile(`
			const log = [], createLogger = (text) => () => { log.push(text) };
			describe('outer', () => {
				beforeAll(createLogger('open')); afterAll(createLogger('close'));
				beforeEach(function () { this.shared = 1; log.push('before') });
				afterEach(createLogger('after 1')); afterEach(createLogger('after 2'));
				describe('inner', () => {
					log.push('collect');
					beforeEach((done) => { setTimeout(() => { log.push('inner before'); done() }, 1) });
					afterEach(createLogger('inner after'));
					test('one', function () { log.push('one ' + this.shared) });
				});
			});
			test('order', () => expect(log).toEqual([
				'collect', 'open', 'before', 'inner before', 'one 1', 'inner after', 'after 1', 'after 2', 'close']));
		`).runSuite().expectAllPassed(2)
	})

	It("follows only, skip and todo, and runs no hook for what is skipped", func() {
		Expect(createJestFile(`
			test('plain', () => {});
			test.todo('later');
			describe.only('focus', () => { test('in', () => {}); xit('out', () => {}) });
			describe.only('narrow', () => { fit('in', () => {}); test('out', () => {}) });
			describe('rest', () => { afterAll(() => { throw new Error('ran') }); test('out', () => {}) });
			describe.skip('skipped', () => { test.only('out', () => {}); test.todo('todo') });
		`).runSuite().collectStatuses()).To(Equal(statusMap{
			"plain": "pending", "later": "todo", "focus in": "passed", "focus out": "pending", "narrow in": "passed",
			"narrow out": "pending", "rest out": "pending", "skipped out": "pending", "skipped todo": "pending",
		}))
	})

	DescribeTable("fails a test", func(source, message string) {
		report := createJestFile(source + `; test('next', () => {})`).runSuite()
		Expect(report.collectStatuses()).To(HaveKeyWithValue("next", "passed"))
		Expect(report.getFailureMessage("t")).To(ContainSubstring(message))
		Expect(report.ExitCode).To(Equal(1))
	},
		Entry("that rejects with undefined", `test('t', () => Promise.reject())`, "thrown: undefined"),
		Entry("that returns a value", `test('t', () => 1)`, "can only return Promise or undefined"),
		Entry("that passes an error to done", `test('t', (done) => { done('no') })`, "Failed: 'no'"),
		Entry("that calls done twice", `test('t', (done) => { done(); done() })`, "called multiple times"),
		Entry("that throws after done", `test('t', (done) => { done(); throw new Error('late') })`, "late"),
		Entry("that takes done and returns a promise", `test('t', async (done) => { done() })`, "cannot both take"),
		Entry("that never calls done", `test('t', (done) => {})`, "while waiting for `done()`"),
		Entry("that exceeds its timeout", `test('t', () => new Promise((r) => setTimeout(r, 1e6)), 20)`, "Exceeded timeout of 20 ms"),
		Entry("that exceeds jest.setTimeout", `jest.setTimeout(900); test('t', () => new Promise(() => {}))`, "of 900 ms"),
		Entry("that throws in a timer", `test('t', (done) => { setTimeout(() => { throw new Error('tick') }) })`, "tick"),
		Entry("that leaves an unhandled rejection", `test('t', () => { Promise.reject(new Error('stray')) })`, "stray"),
		Entry("that exits, even in a try", `test('t', () => { try { process.exit(3) } catch {} })`, "process.exit called with code 3"),
		Entry("that exits after an await", `test('t', async () => { await 0; process.exit(0) })`, "process.exit called with code 0"),
		Entry("that declares a test", `test('t', () => { test('inner', () => {}) })`, "cannot be declared inside a test"),
		Entry("that passes under test.failing", `test.failing('t', () => {})`, "supposed to fail"),
		Entry("whose generator throws", `test('t', function* () { yield Promise.reject(new Error('yielded')) })`, "yielded"),
		Entry("whose table is empty", `test.each([])('t', () => {})`, "empty Array"),
		Entry("that throws a proxy whose traps throw", `test('t', () => { throw new Proxy({}, { get() { throw 1 } }) })`, "thrown"),
		Entry("with the cause of its error", `test('t', () => { throw new Error('top', { cause: new Error('root') }) })`, "Caused by: Error: root"),
	)

	It("lets a test handle what its hook rejected", func() {
		createJestFile(`
			let promise;
			beforeEach(() => { promise = Promise.reject(new Error('expected')) });
			test('handles it', () => promise.catch(() => {}));
		`).runSuite().expectAllPassed(1)
	})

	It("waits for a timer that is not referenced", func() {
		createJestFile(`test('t', (done) => { setTimeout(done, 5).unref() })`).runSuite().expectAllPassed(1)
	})

	It("fails the tests under a failed beforeAll, and the file for a failed afterAll", func() {
		report := createJestFile(`
			describe('a', () => { beforeAll(() => { throw new Error('no setup') }); test('1', () => {}); test('2', () => {}) });
			describe('b', () => { afterAll(() => { throw new Error('no teardown') }); test('1', () => {}) });
		`).runSuite()
		Expect(report.collectStatuses()).To(Equal(statusMap{"a 1": "failed", "a 2": "failed", "b 1": "passed"}))
		report.expectFailures(failureMap{"a 1": "Error: no setup", "a 2": "Error: no setup"})
		Expect(report.TestResults[0].Message).To(ContainSubstring("(b > afterAll) Error: no teardown"))
	})

	It("runs the remaining hooks after a failed beforeAll, except beforeEach", func() {
		report := createJestFile(`
			const log = [];
			describe('a', () => {
				beforeAll(() => { throw new Error('no setup') });
				describe('b', () => {
					for (const hook of ['beforeAll', 'beforeEach', 'afterEach', 'afterAll']) globalThis[hook](() => { log.push(hook) });
					test('t', () => { log.push('test') });
				});
			});
			test('order', () => expect(log).toEqual(['beforeAll', 'afterEach', 'afterAll']));
		`).runSuite()
		Expect(report.collectStatuses()).To(Equal(statusMap{"a b t": "failed", "order": "passed"}))
		report.expectFailures(failureMap{"a b t": "Error: no setup"})
	})

	DescribeTable("fails a file", func(source, message string) {
		report := createJestFile(source).runSuite()
		Expect(report.TestResults[0].Message).To(ContainSubstring(message))
		Expect(report.ExitCode).To(Equal(1))
	},
		Entry("without tests", ``, "at least one test"),
		Entry("with an async describe", `describe('d', async () => { test('t', () => {}) })`, "Returning a Promise"),
		Entry("with a test that has no function", `test('t')`, "Missing second argument"),
		Entry("with a hook in a suite that has no tests", `describe('d', () => { beforeEach(() => {}) }); test('t', () => {})`, "containing no tests"),
		Entry("whose top-level await never settles", `export {}; await new Promise(() => {})`, "settle"),
	)

	It("retries after the rest of the suite, or immediately", func() {
		for option, order := range map[string]string{"{}": "aba", "{ retryImmediately: true }": "aab"} {
			report := createJestFile(`
				jest.retryTimes(2, ` + option + `);
				let log = '';
				describe('d', () => {
					test('a', () => { log += 'a'; expect(log.length).toBeGreaterThan(1) });
					test('b', () => { log += 'b' });
				});
				test('order', () => expect(log).toBe('` + order + `'));
			`).runSuite()
			report.expectAllPassed(3)
			Expect(report.TestResults[0].AssertionResults[0].Invocations).To(Equal(2))
		}
	})

	It("runs concurrent tests together", func() {
		createJestFile(`
			const { promise, resolve } = Promise.withResolvers();
			test.concurrent('waits', async () => { expect(await promise).toBe(1) });
			test.concurrent('wakes', async () => { resolve(1) });
		`).runSuite().expectAllPassed(2)
	})

	It("formats the titles of tables", func() {
		Expect(createJestFile("" +
			"test.each([[1, 'a%s', { b: [2] }]])('%# %$ %i %s %p 100%%', (n, s, o, done) => { done() });" +
			"test.each([{ a: { b: 'x' }, ab: [1] }])('$a.b $ab $# $none', () => {});" +
			"test.each([1.5, null])('%j', () => {});" +
			"describe.each`\n a | b\n ${1} | ${'two'}\n`('$a and $b', ({ a }) => { test('t' + a, () => {}) });" +
			"describe(class Named {}, () => { test(7, () => {}) });",
		).runSuite().collectTestNames()).To(Equal([]string{
			`0 1 1 a%s {"b": [Array]} 100%`, "x [1] 0 $none", "1.5", "null", "1 and two t1", "Named 7",
		}))
	})

	It("has import.meta.jest", func() {
		tree{"a.test.mjs": `test('t', () => expect(import.meta.jest.fn(() => 1)()).toBe(1))`}.runSuite().expectAllPassed(1)
	})

	It("does not write console output through process.stdout", func() {
		createJestFile(`test('t', () => {
			const write = jest.spyOn(process.stdout, 'write');
			console.log('text');
			expect(write).not.toHaveBeenCalled();
			expect([process.env.NODE_ENV, process.env.JEST_WORKER_ID]).toEqual(['test', '1']);
		})`).runSuite().expectAllPassed(1)
	})
})
