package specs

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

// createDialectProject returns a project of one test file for a runner and major version, such as "jest" and "29".
// The file has the runner's globals, and its jest or vi object as mocks.
func createDialectProject(runner, version, source string) tree {
	project := tree{"package.json": `{"scripts": {"test": "` + runner + `"}, "devDependencies": {"` + runner + `": "^` + version + `.0.0"}}`}
	project["a.test.js"] = source + "\n"
	if runner == "jest" {
		project["a.test.js"] += "var mocks = jest;"
	} else {
		project["a.test.js"] += "import { expect, test, vi, vi as mocks } from 'vitest';"
	}
	return project
}

// expectTestsPass runs cloche test on project, and expects exit code 0.
func expectTestsPass(project tree) {
	GinkgoHelper()
	result := runCloche(project.writeTempDir(), "test")
	Expect(result.ExitCode).To(BeZero(), result.Stdout+result.Stderr)
}

// itPassesInEveryDialect declares a spec that runs the body of a test under each runner and version.
func itPassesInEveryDialect(text, body string) {
	GinkgoHelper()
	It(text, func() {
		for _, runnerAndVersion := range [][2]string{{"jest", "30"}, {"vitest", "2"}, {"vitest", "5"}} {
			expectBodyPasses(runnerAndVersion[0], runnerAndVersion[1], body)
		}
	})
}

func expectBodyPasses(runner, version, body string) {
	GinkgoHelper()
	By(runner + " " + version)
	expectTestsPass(createDialectProject(runner, version, `test('it', async () => { expect.hasAssertions(); `+body+` });`))
}

var _ = Describe("mock functions", func() {
	itPassesInEveryDialect("record calls, receivers and results", `
		const receiver = { fn: mocks.fn((x) => { if (x < 0) throw 'negative'; return x + 1; }) };
		receiver.fn(1);
		expect(() => receiver.fn(-1)).toThrow('negative');
		const { calls, contexts, results, lastCall, invocationCallOrder: [first, second] } = receiver.fn.mock;
		expect([calls, lastCall, second - first, receiver.fn.length]).toEqual([[[1], [-1]], [-1], 1, 1]);
		expect(contexts[0]).toBe(receiver);
		expect(results).toEqual([{ type: 'return', value: 2 }, { type: 'throw', value: 'negative' }]);`)

	itPassesInEveryDialect("use queued implementations first", `
		const fn = mocks.fn().mockReturnValue('always').mockResolvedValueOnce(1).mockRejectedValueOnce(2).mockImplementationOnce(() => 3);
		expect([await fn(), await fn().catch((reason) => -reason), fn(), fn()]).toEqual([1, -2, 3, 'always']);
		await fn.withImplementation(() => 'for now', async () => { await null; expect(fn()).toBe('for now'); });
		expect(fn()).toBe('always');`)

	itPassesInEveryDialect("have methods that work detached, through a proxy and when replaced", `
		const fn = mocks.fn(), { mockClear } = fn;
		fn();
		mockClear();
		new Proxy(fn, {}).mockReturnValue(1);
		expect([fn.mock.calls.length, fn()]).toEqual([0, 1]);
		fn.mockReset = 'mine';
		expect([fn.mockReset, typeof mocks.fn().mockReset]).toEqual(['mine', 'function']);`)

	itPassesInEveryDialect("can be constructed and extended", `
		const Base = mocks.fn(function (x) { this.x = x; });
		class Derived extends Base {}
		const instance = new Derived(1);
		expect([instance.x, instance instanceof Base, Base.mock.instances[0] === instance]).toEqual([1, true, true]);`)

	itPassesInEveryDialect("spy on inherited methods, accessors and globals, and restore them", `
		const object = Object.create({ method: () => 'real' }, { value: { get: () => 1, set(_) {}, configurable: true } });
		const realAtob = atob;
		mocks.spyOn(object, 'method');
		mocks.spyOn(object, 'value', 'get').mockReturnValue(2);
		const set = mocks.spyOn(object, 'value', 'set');
		mocks.spyOn(globalThis, 'atob');
		mocks.spyOn(globalThis, 'btoa').mockReturnValue('fake');
		object.value = 3;
		expect([object.method(), object.value, set.mock.calls, btoa('a')]).toEqual(['real', 2, [[3]], 'fake']);
		mocks.restoreAllMocks();
		expect([Object.hasOwn(object, 'method'), object.value, btoa('a'), atob === realAtob]).toEqual([false, 1, 'YQ==', true]);
		expect(() => mocks.spyOn(object, 'absent')).toThrow('absent');`)

	DescribeTable("follow their dialect", expectBodyPasses,
		Entry("Jest's mockReset removes the implementation", "jest", "29", `expect(jest.fn(() => 1).mockReset()()).toBeUndefined();`),
		Entry("Vitest 2's mockReset removes the implementation", "vitest", "2", `expect(vi.fn(() => 1).mockReset()()).toBeUndefined();`),
		Entry("Vitest 3's mockReset restores the original implementation", "vitest", "3", `expect(vi.fn(() => 1).mockReturnValue(2).mockReset()()).toBe(1);`),
		Entry("Vitest 3 resets all mocks on restoreAllMocks", "vitest", "3", `const fn = vi.fn().mockReturnValue(1); vi.restoreAllMocks(); expect(fn()).toBeUndefined();`),
		Entry("Vitest 4 restores only spies on restoreAllMocks", "vitest", "4", `const fn = vi.fn().mockReturnValue(1); vi.restoreAllMocks(); expect(fn()).toBe(1);`),
		Entry("Vitest 4 constructs classes", "vitest", "4", `
			expect(new (vi.fn(class { method() { return 1; } }))().method()).toBe(1);
			expect(() => new (vi.fn(() => ({})))()).toThrow('is not a constructor');`),
		Entry("Vitest records settledResults", "vitest", "5", `
			const fn = vi.fn(async () => 1);
			await fn();
			expect(fn.mock.settledResults).toEqual([{ type: 'fulfilled', value: 1 }]);`),
		Entry("Jest replaces properties", "jest", "30", `
			const object = { a: 1 };
			jest.replaceProperty(object, 'a', 2).replaceValue(3);
			jest.replaceProperty(object, 'a', 4);
			expect(object.a).toBe(4);
			jest.restoreAllMocks();
			expect(object.a).toBe(1);`),
		Entry("Jest selects a result by arguments", "jest", "30", `
			const fn = jest.fn(() => 'other');
			fn.whenCalledWith(expect.any(Number)).mockReturnValue('number');
			expect([fn(1), fn('a')]).toEqual(['number', 'other']);`),
		Entry("Vitest selects a result by arguments", "vitest", "5", `
			const fn = vi.fn(() => 'other');
			vi.when(fn).calledWith({ a: 1 }).thenReturn('later').thenReturnOnce('first');
			expect([fn({ a: 1 }), fn({ a: 1 }), fn()]).toEqual(['first', 'later', 'other']);`),
		Entry("Vitest mocks objects", "vitest", "5", `
			const createObject = () => ({ list: [1], nested: { method: () => 1 }, Class: class { method() { return 2; } } });
			const [mocked, spied] = [vi.mockObject(createObject()), vi.mockObject(createObject(), { spy: true })];
			expect([mocked.list, mocked.nested.method(), new mocked.Class().method()]).toEqual([[], undefined, undefined]);
			expect([spied.list, spied.nested.method(), new spied.Class().method()]).toEqual([[1], 1, 2]);
			expect(spied.Class.prototype.method).toHaveBeenCalledOnce();`),
		Entry("Vitest stubs globals and environment variables", "vitest", "5", `
			vi.stubGlobal('answer', 1).stubGlobal('answer', 2).stubGlobal('URL', 3).stubEnv('STUBBED', 'yes').stubEnv('PATH', undefined);
			expect([answer, URL, process.env.STUBBED, 'PATH' in process.env]).toEqual([2, 3, 'yes', false]);
			vi.unstubAllGlobals().unstubAllEnvs();
			expect(['answer' in globalThis, typeof URL, process.env.STUBBED, 'PATH' in process.env]).toEqual([false, 'function', undefined, true]);`),
	)
})
