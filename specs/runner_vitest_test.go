package specs

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

var _ = Describe("the runner in Vitest's dialect", func() {
	It("has no globals by default", func() {
		tree{"a.test.mjs": `
			import { test, expect } from 'vitest';
			test('t', () => { expect(globalThis.describe).toBe(undefined); expect(process.env.VITEST).toBe('true') });
		`}.runSuite().expectAllPassed(1)
	})

	It("collects suites after the top level, and runs after hooks in reverse order", func() {
		createVitestFile(`
			const log = [], createLogger = (text) => () => { log.push(text) };
			describe('d', async () => {
				await 0;
				log.push('collect');
				aroundEach(async (run) => { log.push('('); await run(); log.push(')') });
				beforeAll(() => createLogger('all cleanup'));
				beforeEach((context) => { context.given = 1; return createLogger('cleanup') });
				afterEach(createLogger('after 1'));
				afterEach(({ task }) => { log.push('after 2 ' + task.result.state) });
				test('t', ({ given }) => { onTestFinished(createLogger('finished')); onTestFailed(createLogger('failed')); log.push('t ' + given) });
			});
			log.push('top');
			test('order', () => expect(log).toEqual([
				'top', 'collect', '(', 't 1', 'after 2 pass', 'after 1', 'cleanup', 'finished', ')', 'all cleanup']));
		`).runSuite().expectAllPassed(2)
	})

	It("follows the modifiers and options that skip tests", func() {
		Expect(createVitestFile(`
			test.skipIf(true)('skipIf', () => {});
			test.runIf(true)('runIf', () => {});
			test('option', { skip: true }, () => {});
			test('no function');
			test('dynamic', ({ skip }) => { skip(false); skip(); throw new Error('ran on') });
			describe.todo('todo', () => { test('in', () => {}) });
			test.fails('fails', () => { throw new Error('expected') });
		`).runSuite().collectStatuses()).To(Equal(statusMap{
			"skipIf": "pending", "runIf": "passed", "option": "pending", "no function": "todo", "dynamic": "pending",
			"todo in": "todo", "fails": "passed",
		}))
	})

	It("runs the innermost only, which allowOnly: false rejects", func() {
		project := createVitestFile(`
			describe.only('a', () => { test('out', () => {}); describe('b', () => { test.only('in', () => {}) }) });
			test('out', () => {});`)
		Expect(project.runSuite().collectStatuses()).To(Equal(statusMap{"a out": "pending", "a b in": "passed", "out": "pending"}))
		project["vitest.config.mjs"] = "export default { test: { globals: true, allowOnly: false } }"
		Expect(project.runSuite().TestResults[0].Message).To(ContainSubstring("Unexpected .only"))
	})

	It("sets up the requested fixtures in dependency order", func() {
		createVitestFile(`
			const log = [];
			const logged = (name) => async ({}, use) => { log.push('+' + name); await use(name); log.push('-' + name) };
			const extended = test.extend({
				size: 1,
				unused: logged('unused'),
				base: logged('base'),
				top: async ({ base /* , unused */, size }, use) => { await use(base + size) },
				always: [logged('always'), { auto: true }],
				once: [logged('once'), { scope: 'file' }],
			}).extend('built', ({ top }, { onCleanup }) => { onCleanup(() => log.push('-built')); return top + '!' });
			extended('first', ({ built, once }) => expect([built, once]).toEqual(['base1!', 'once']));
			describe('overridden', () => {
				extended.override({ size: 2 });
				extended.for([[5]])('second', ([row], { top: renamed, once }) => expect([row, renamed]).toEqual([5, 'base2']));
			});
			test('order', () => expect(log.join(' ')).toBe('+always +once +base -built -base -always +base +always -always -base'));
		`).runSuite().expectAllPassed(3)
	})

	DescribeTable("fails a test", func(source, message string) {
		report := createVitestFile(source + `; test('next', () => {})`).runSuite()
		Expect(report.collectStatuses()).To(HaveKeyWithValue("next", "passed"))
		Expect(report.getFailureMessage("t")).To(ContainSubstring(message))
	},
		Entry("that calls its context", `test('t', (done) => { done() })`, "done() callback is deprecated"),
		Entry("that exceeds its timeout", `test('t', { timeout: 20 }, () => new Promise((r) => setTimeout(r, 1e6)))`, "timed out in 20ms"),
		Entry("that exits", `test('t', () => { process.exit(2) })`, `process.exit unexpectedly called with "2"`),
		Entry("in one of its repeats", `let n = 0; test('t', { repeats: 2 }, () => { if (++n === 2) throw new Error('second') })`, "second"),
		Entry("in all its retries", `let n = 0; test('t', { retry: 2 }, () => { throw new Error('try ' + ++n) })`, "try 3"),
		Entry("whose fixture never calls use", `test.extend({ a: async ({}, use) => {} })('t', ({ a }) => {})`, `without calling "use"`),
		Entry("whose fixture fails to tear down", `test.extend({ a: async ({}, use) => { await use(1); throw new Error('stuck') } })('t', ({ a }) => {})`, "stuck"),
		Entry("whose fixtures depend on each other", `test.extend({ a: ({ b }, use) => use(), b: ({ a }, use) => use() })('t', ({ a }) => {})`, "Circular"),
	)

	It("skips the tests under a failed beforeAll, and fails the file", func() {
		report := createVitestFile(`describe('d', () => { beforeAll(() => { throw new Error('no setup') }); test('t', () => {}) })`).runSuite()
		Expect(report.collectStatuses()).To(Equal(statusMap{"d t": "pending"}))
		Expect(report.TestResults[0].Message).To(ContainSubstring("no setup"))
		Expect(report.ExitCode).To(Equal(1))
	})

	It("fails the file, not the test, for an error that has no listener", func() {
		report := createVitestFile(`
			const pause = () => new Promise((resolve) => setTimeout(resolve, 1));
			test('unheard', async () => { Promise.reject(new Error('first')); await pause() });
			test('heard', async () => { process.once('unhandledRejection', () => {}); Promise.reject(new Error('second')); await pause() });
		`).runSuite()
		Expect(report.collectStatuses()).To(HaveEach("passed"))
		Expect(report.TestResults[0].Message).To(And(ContainSubstring("first"), Not(ContainSubstring("Error: second"))))
		Expect(report.ExitCode).To(Equal(1))
	})

	It("runs the tests of nested concurrent suites together", func() {
		createVitestFile(`
			const { promise, resolve } = Promise.withResolvers();
			describe.concurrent('all', () => {
				describe('a', () => { test('waits', () => promise); test('too', () => promise) });
				describe('b', () => { test('wakes', () => resolve()) });
			});
		`).runSuite().expectAllPassed(3)
	})

	It("aborts a test's signal at its timeout", func() {
		report := createVitestFile(`
			let kept;
			test('slow', ({ signal }) => { kept = signal; return new Promise(() => {}) });
			test('aborted', () => expect(kept.aborted).toBe(true));
		`).runSuite()
		Expect(report.collectStatuses()).To(Equal(statusMap{"slow": "failed", "aborted": "passed"}))
		report.expectFailures(failureMap{"slow": "Test timed out in 5000ms"})
	})

	It("formats the titles of tables", func() {
		Expect(createVitestFile(`
			test.each([[1, 'a', { b: 2 }]])('%# %$ %i %s %o $1', () => {});
			test.each([{ a: { b: 'x' } }])('$a.b $a', () => {});
			test.for([[2, 3]])('%d and %d', (row, { ...context }) => expect([row, context.task.context.skip]).toEqual([[2, 3], context.skip]));
		`).runSuite().collectTestNames()).To(Equal([]string{"0 1 1 a { b: 2 } a", "x { b: 'x' }", "2 and 3"}))
	})
})
