package specs

import . "github.com/onsi/ginkgo/v2"

var _ = DescribeTable("timers and process", matchesNode, expectOutput(`import { setInterval as every, setTimeout as sleep } from 'node:timers/promises';
import { EventEmitter } from 'node:events';
import { promisify } from 'node:util';`),
	Entry("passes arguments, and clears by object or by id", `
		clearTimeout(+setTimeout(log, 1, 'never')); clearImmediate(setImmediate(log, 'never'));
		let count = 0;
		const timer = setInterval(function (word) { log(word, this === timer); if (++count === 2) clearInterval(timer); }, 1, 'tick');`,
		`
tick true
tick true`),
	Entry("refreshes a timer that has fired, and ignores one that is unreferenced", `
		let count = 0;
		const timer = setTimeout(() => { log(++count); if (count < 2) timer.refresh(); }, 1);
		log(setTimeout(log, 1e6).unref().hasRef());`,
		`
false
1
2`),
	Entry("has abortable promise APIs", `
		const controller = new AbortController();
		const long = sleep(1e6, 0, { signal: controller.signal });
		controller.abort();
		log(await captureError(() => long), await promisify(setTimeout)(1, 'value'));
		for await (const value of every(1, 'again')) { log(value); break; }`,
		`
ABORT_ERR: The operation was aborted value
again`),
	Entry("converts environment values to strings", `
		process.env.COUNT = 1; process.env.GONE = 'x'; delete process.env.GONE;
		log({ ...process.env }, process.env.MISSING, process instanceof EventEmitter, String(process));`,
		`{ COUNT: '1' } undefined true [object process]`),
	Entry("passes uncaught errors and rejections to listeners", `
		process.on('uncaughtException', (error, origin) => log(error.code ?? error, origin));
		queueMicrotask(() => { throw 'job'; });
		setTimeout(() => Promise.reject('reason'));`,
		`
job uncaughtException
ERR_UNHANDLED_REJECTION unhandledRejection`),
	Entry("delivers a signal that it sends to itself", `
		const timer = setTimeout(log, 1e6);
		process.once('SIGUSR2', (name) => { log(name); clearTimeout(timer); }).kill(process.pid, 'SIGUSR2');`,
		`SIGUSR2`),
	Entry("clears a timer that a reactive store has wrapped in proxies", `
		const reactive = (object) => new Proxy(object, { get: (target, key) => typeof target[key] === 'object' ? reactive(target[key]) : target[key] });
		const state = reactive({ timer: setTimeout(log, 1, 'never') });
		log(state.timer.hasRef());
		clearTimeout(state.timer);`,
		`true`),
)
