package specs

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

var _ = Describe("the order of callbacks around hooks", func() {
	DescribeTable("is the runner's", func(d dialect, expected string) {
		d.runSource(`
			const log = [];
			const schedule = (name) => {
				log.push(name);
				process.nextTick(() => log.push('tick:' + name));
				Promise.resolve().then(() => log.push('job:' + name));
			};
			schedule('top');
			describe('suite', () => {
				beforeEach(() => schedule('hook'));
				test('waits', async () => { await sleep(5); schedule('test'); });
			});
			test('checks', () => expect(log.join(' ')).toBe('` + expected + `'));`).expectAllPassed(2)
	},
		Entry("Jest", jest30Point5, "top job:top hook job:hook tick:top tick:hook test job:test"),
		Entry("Vitest", vitest5, "top job:top tick:top hook job:hook tick:hook test job:test"),
	)

	It("starts the hooks of one suite together with sequence.hooks parallel", func() {
		tree{
			"vitest.config.mjs": `export default { test: { globals: true, sequence: { hooks: 'parallel' } } };`,
			"a.test.mjs": `
				const log = [];
				beforeEach(async () => { log.push('a'); await 0; log.push('a2'); });
				beforeEach(() => { log.push('b'); });
				describe('suite', () => {
					beforeEach(() => { log.push('c'); });
					test('checks', () => expect(log).toEqual(['a', 'b', 'a2', 'c']));
				});`,
		}.runSuite().expectAllPassed(1)
	})

	It("awaits a function that a CommonJS setup file exports", func() {
		tree{
			"jest.config.js": `module.exports = { setupFiles: ['./first.js', './second.js'], setupFilesAfterEnv: ['./third.js'] };`,
			"first.js":       `module.exports = async () => { await new Promise((resolve) => setTimeout(resolve)); globalThis.log = ['first']; };`,
			"second.js":      `export default () => { log.push('second'); };`,
			"third.js":       `module.exports = () => { log.push('third'); };`,
			"a.test.js":      `test('checks', () => expect(log).toEqual(['first', 'third']));`,
		}.runSuite().expectAllPassed(1)
	})
})

var _ = Describe("retries", func() {
	const flakySource = `const flaky = (message) => { let count = 0; return () => { if (count++ === 0) throw new Error(message); }; };`

	It("follow Vitest's retry object, which a test's own option replaces entirely", func() {
		report := tree{
			"vitest.config.mjs": `export default { test: { globals: true, retry: { count: 2, delay: 50, condition: /RESET/ } } };`,
			"a.test.mjs": flakySource + `
				const start = Date.now();
				test('matches', flaky('RESET'));
				test('was delayed', () => expect(Date.now() - start).toBeGreaterThanOrEqual(49));
				test('differs', flaky('wrong total'));
				test('own count', { retry: 1 }, flaky('wrong total'));
				test('own condition', { retry: { count: 1, condition: (error) => error.message === 'x' } }, flaky('RESET'));`,
		}.runSuite()
		report.expectFailures(failureMap{"differs": "Error: wrong total", "own condition": "Error: RESET"})
	})

	It("use the value that jest.retryTimes has when a suite starts", func() {
		report := jest30.runSource(flakySource + `
			test('sets', () => { jest.retryTimes(1, { logErrorsBeforeRetry: true }); });
			test('same suite', flaky('first'));
			describe('later', () => { test('suite', flaky('second')); });`)
		report.expectFailures(failureMap{"same suite": "Error: first"})
		Expect(report.Stderr).To(ContainSubstring("Retrying after: Error: second"))
	})
})

var _ = Describe("options", func() {
	It("are inherited from a Vitest suite by its tests", func() {
		vitest5.runSource(`describe('suite', { fails: true }, () => { test('throws', () => { throw new Error('expected'); }); });`).expectAllPassed(1)
	})

	It("are rejected by name where vi.setConfig cannot apply them", func() {
		report := vitest5.runSource(`test('a', () => { vi.setConfig({ sequence: { concurrent: true } }); });`)
		Expect(report.getFailureMessage("a")).To(ContainSubstring("sequence.concurrent is not supported"))
	})

	DescribeTable("include no tag that the configuration does not define", func(source string) {
		Expect(vitest5.runSource(source).TestResults[0].Message).To(ContainSubstring(`The tag "slow" is not defined`))
		vitest5.runSource(source, "--strictTags=false").expectAllPassed(1)
	},
		Entry("on a test", `test('a', { tags: ['slow'] }, () => {});`),
		Entry("in a comment", "// @module-tag slow\ntest('a', () => {});"),
	)

	It("include any tag once cloche.ignore lists tags", func() {
		tree{
			"package.json":      `{"cloche": {"ignore": ["tags"]}}`,
			"vitest.config.mjs": `export default { test: { globals: true, tags: [{ name: 'slow' }] } };`,
			"a.test.mjs":        `test('a', { tags: ['slow'] }, () => {});`,
		}.runSuite().expectAllPassed(1)
	})

	It("in a docblock are passed to a Jest environment, whose export conditions apply", func() {
		tree{
			"environment.js": `
				module.exports = class extends require('jest-environment-node').TestEnvironment {
					constructor(config, context) {
						super(config, context);
						this.customExportConditions = [context.docblockPragmas.condition];
					}
				};`,
			"node_modules/library/package.json": `{"exports": {"custom": "./custom.js", "default": "./default.js"}}`,
			"node_modules/library/custom.js":    `module.exports = 'custom';`,
			"node_modules/library/default.js":   `module.exports = 'default';`,
			"a.test.js": `/**
				* @jest-environment ./environment.js
				* @condition custom
				*/
				test('a', () => expect(require('library')).toBe('custom'));`,
			"b.test.js": `/**
				* @jest-environment-options {"customExportConditions":
				*   ["custom"]}
				*/
				test('b', () => expect(require('library')).toBe('custom'));`,
		}.runSuite().expectAllPassed(2)
	})

	It("fail a Vitest test that deletes the configured time zone", func() {
		report := tree{
			"vitest.config.mjs": `export default { test: { globals: true, env: { TZ: 'Pacific/Chatham' } } };`,
			"a.test.mjs":        `test('a', () => { delete process.env.TZ; });`,
		}.runSuite()
		Expect(report.getFailureMessage("a")).To(ContainSubstring("cannot change the time zone by deleting TZ"))
	})

	It("of a skipped Jest table need no function", func() {
		report := jest30.runSource(`test.skip.each([1])('a %i', Promise.resolve()); test('b', () => {});`)
		Expect(report.collectStatuses()).To(Equal(statusMap{"a 1": "pending", "b": "passed"}))
	})

	It("of Jest 26 include returning a promise from a function that takes done", func() {
		dialect{"jest", "26.6.3"}.runSource(`describe('suite', () => 1); test('a', async (done) => { await sleep(1); done(); });`, "--env=node").expectAllPassed(1)
	})
})
