package specs

import (
	. "github.com/onsi/ginkgo/v2"
)

var _ = Describe("fake timers", func() {
	DescribeTable("do not run after Jest's teardown", func(options, timer string) {
		createJestFile(`test('t', () => {
			jest.useFakeTimers(` + options + `);
			` + timer + `(() => { throw new Error('ran after teardown'); }, 500);
		});`).runSuite().expectAllPassed(1)
	},
		Entry("as legacy immediates", `{ legacyFakeTimers: true }`, "setImmediate"),
		Entry("with advanceTimers", `{ advanceTimers: true }`, "setTimeout"),
	)

	It("survive resetMocks where the configuration enables the legacy ones", func() {
		tree{
			"jest.config.json": `{"resetMocks": true, "fakeTimers": {"enableGlobally": true, "legacyFakeTimers": true}}`,
			"a.test.js": `test.each([1, 2])('%d', () => {
				const callback = jest.fn();
				setTimeout(callback, 10);
				jest.runAllTimers();
				expect(callback).toHaveBeenCalledTimes(1);
			});`,
		}.runSuite().expectAllPassed(2)
	})

	itPassesInEveryDialect("run timers in time order, and advance the date", `
		mocks.useFakeTimers({ now: 1000 });
		const log = [], createLogger = (name) => () => log.push(name + Date.now());
		const beat = setInterval(createLogger('beat'), 20);
		setTimeout(createLogger('late'), 40);
		setTimeout(createLogger('zero'));
		setImmediate(createLogger('immediate'));
		clearTimeout(setTimeout(createLogger('never'), 1));
		mocks.advanceTimersByTime(45);
		clearInterval(beat);
		expect(log).toEqual(['immediate1000', 'zero1000', 'beat1020', 'late1040', 'beat1040']);
		expect([+new Date(), mocks.getTimerCount()]).toEqual([1045, 0]);`)

	itPassesInEveryDialect("run promise jobs between timers only in the async methods", `
		mocks.useFakeTimers();
		let steps = 0;
		(async () => { for (; steps < 9; steps++) await new Promise((resolve) => setTimeout(resolve, 10)); })();
		mocks.advanceTimersByTime(100);
		expect(steps).toBe(0);
		await mocks.advanceTimersByTimeAsync(20);
		expect(steps).toBe(3);
		await mocks.advanceTimersToNextTimerAsync();
		expect(steps).toBe(4);
		await mocks.runAllTimersAsync();
		expect(steps).toBe(9);`)

	itPassesInEveryDialect("keep timers' delays when the date is set", `
		mocks.useFakeTimers();
		const callback = mocks.fn();
		setTimeout(callback, 10);
		mocks.setSystemTime(new Date(5000));
		mocks.runOnlyPendingTimers();
		expect([callback.mock.calls.length, Date.now()]).toEqual([1, 5010]);`)

	itPassesInEveryDialect("abort an infinite loop of timers, and continue after a timer that throws", `
		mocks.useFakeTimers({ timerLimit: 5, loopLimit: 5 });
		const after = mocks.fn();
		setTimeout(() => { throw new Error('first'); }, 1);
		setInterval(after, 2);
		expect(() => mocks.advanceTimersByTime(2)).toThrow('first');
		expect(after).toHaveBeenCalledTimes(1);
		expect(() => mocks.runAllTimers()).toThrow('Aborting after running 5 timers');`)

	itPassesInEveryDialect("are detectable by Testing Library, and restore the real timers", `
		const real = [setTimeout, Date], before = new Date();
		mocks.useFakeTimers();
		expect([Object.hasOwn(setTimeout, 'clock'), before instanceof Date]).toEqual([true, true]);
		const during = new Date();
		mocks.useRealTimers();
		expect([setTimeout === real[0], Date === real[1], during instanceof Date]).toEqual([true, true, true]);`)

	DescribeTable("follow their dialect", expectBodyPasses,
		Entry("Jest fakes ticks and every clock", "jest", "30", `
			jest.useFakeTimers({ now: 0, doNotFake: ['queueMicrotask'] });
			const tick = jest.fn();
			process.nextTick(tick, 'argument');
			await new Promise(queueMicrotask);
			expect(tick).not.toHaveBeenCalled();
			jest.advanceTimersByTime(1500.5);
			expect(tick).toHaveBeenCalledWith('argument');
			expect([performance.now(), process.hrtime(), process.hrtime.bigint()]).toEqual([1500.5, [1, 500500000], 1500500000n]);
			expect(new Intl.DateTimeFormat('en', { timeZone: 'UTC' }).format()).toBe('1/1/1970');`),
		Entry("Jest leaves built-in modules on real time", "jest", "30", `
			jest.useFakeTimers();
			const chunks = await require('stream').Readable.from(['a', 'b']).toArray();
			await require('timers/promises').setTimeout(1);
			expect(chunks).toEqual(['a', 'b']);`),
		Entry("Jest advances with real time under advanceTimers", "jest", "29", `
			jest.useFakeTimers({ advanceTimers: 1, now: 0 });
			expect(await new Promise((resolve) => setTimeout(() => resolve(Date.now()), 3))).toBe(3);`),
		Entry("Jest's legacy timers are mocks", "jest", "29", `
			jest.useFakeTimers({ legacyFakeTimers: true });
			const callback = jest.fn();
			setTimeout(callback, 1000);
			expect(setTimeout).toHaveBeenCalledWith(callback, 1000);
			jest.runAllTimers();
			expect(callback).toHaveBeenCalled();`),
		Entry("Jest's legacy timers keep pending timers when they are installed again", "jest", "30", `
			jest.useFakeTimers({ legacyFakeTimers: true });
			const callback = jest.fn();
			setTimeout(callback, 1000);
			jest.useRealTimers();
			jest.useFakeTimers({ legacyFakeTimers: true });
			jest.runAllTimers();
			expect(callback).toHaveBeenCalledTimes(1);`),
		Entry("Jest's legacy timers lack the methods of the modern ones", "jest", "30", `
			jest.useFakeTimers({ legacyFakeTimers: true });
			jest.useRealTimers();
			for (const name of ['getRealSystemTime', 'setSystemTime', 'advanceTimersToNextFrame', 'setTimerTickMode']) {
				expect(() => jest[name]()).toThrow('is not available when using legacy fake timers');
			}
			for (const name of ['runAllTimers', 'runOnlyPendingTimers', 'advanceTimersByTime', 'advanceTimersToNextTimer']) {
				await expect(jest[name + 'Async'](1)).rejects.toThrow('is not available when using legacy fake timers');
			}
			jest.useFakeTimers();
			await jest.runAllTimersAsync();`),
		Entry("Vitest does not fake ticks, and fakes the timers modules only with fakeNodeBuiltins", "vitest", "5", `
			const promises = await import('node:timers/promises');
			vi.useFakeTimers();
			await new Promise(process.nextTick);
			await promises.setTimeout(1);
			vi.useFakeTimers({ fakeNodeBuiltins: true });
			const slept = promises.setTimeout(1e6, 'awake');
			vi.runAllTimers();
			expect(await slept).toBe('awake');`),
		Entry("Vitest sets the date without faking timers", "vitest", "5", `
			vi.setSystemTime('2001-02-03');
			await new Promise((resolve) => setTimeout(resolve, 1));
			expect([new Date().toISOString(), vi.isFakeTimers()]).toEqual(['2001-02-03T00:00:00.000Z', false]);
			expect(() => vi.runAllTimers()).toThrow('not mocked');`),
		Entry("Vitest's waitUntil and waitFor advance fake time", "vitest", "5", `
			vi.useFakeTimers();
			let ready = false;
			setTimeout(() => { ready = 'yes'; }, 3);
			expect(await vi.waitUntil(() => ready, { interval: 1, timeout: 60000 })).toBe('yes');
			await expect(vi.waitFor(() => { throw new Error('last reason'); }, 1)).rejects.toThrow('last reason');
			await expect(vi.waitUntil(() => false, 1)).rejects.toThrow('Timed out in waitUntil!');`),
	)
})
