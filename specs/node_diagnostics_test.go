package specs

import . "github.com/onsi/ginkgo/v2"

var _ = DescribeTable("async context and diagnostics", matchesNode, expectOutput(`import { AsyncLocalStorage, AsyncResource } from 'node:async_hooks';
import { tracingChannel } from 'node:diagnostics_channel';
import { stat } from 'node:fs/promises';
const storage = new AsyncLocalStorage();`),
	Entry("keeps each task's store across awaits, timers and I/O", `
		const task = async () => { await stat('.'); await new Promise(setImmediate); return storage.getStore(); };
		log(await Promise.all([1, 2].map((id) => storage.run(id, task))), storage.getStore(), new AsyncLocalStorage({ defaultValue: 0 }).getStore());`,
		`[ 1, 2 ] undefined 0`),
	Entry("restores a captured context", `
		const [bound, snapshot] = storage.run('a', () => [AsyncResource.bind(() => storage.getStore()), AsyncLocalStorage.snapshot()]);
		storage.run('b', () => log(bound(), snapshot(() => storage.getStore()), storage.exit(() => storage.getStore()), storage.getStore()));`,
		`a a undefined b`),
	Entry("traces promises and callbacks inside a bound store", `
		const channel = tracingChannel('work');
		const seen = [];
		channel.start.bindStore(storage, () => '*');
		channel.subscribe(Object.fromEntries(['start', 'end', 'asyncStart', 'asyncEnd', 'error'].map((name) => [name, () => seen.push(name + storage.getStore())])));
		await channel.tracePromise(async () => { throw 1; }).catch(() => {});
		channel.traceCallback((done) => done(null, 1), 0, {}, null, () => seen.push('callback'));
		log(seen.join(' '));`,
		`start* end* error* asyncStart* asyncEnd* start* asyncStart* callback asyncEnd* end*`),
	Entry("measures between marks, and notifies observers", `
		new PerformanceObserver((list) => log(list.getEntries().map(({ name, duration }) => [name, duration]))).observe({ entryTypes: ['measure'] });
		performance.mark('a', { startTime: 1 }); performance.mark('b', { startTime: 4 }); performance.measure('m', 'a', 'b');
		log(performance.getEntriesByType('mark').length, await captureError(() => performance.measure('m', 'c')));`,
		`
2 12: The "c" performance mark has not been set
[ [ 'm', 3 ] ]`),
	Entry("records the requests that a fetch library reports", `
		performance.markResourceTiming({ startTime: 1, endTime: 3 }, 'http://localhost/', 'fetch', globalThis, '');
		log(performance.getEntriesByType('resource').map(({ name, duration }) => [name, duration]));`,
		`[ [ 'http://localhost/', 2 ] ]`),
)
