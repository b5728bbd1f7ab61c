package specs

import . "github.com/onsi/ginkgo/v2"

var _ = DescribeTable("EventEmitter", matchesNode, expectOutput(`import EventEmitter, { errorMonitor, getEventListeners, on, once } from 'node:events';
const emitter = new EventEmitter();`),
	Entry("calls the listeners that it had when the event was emitted", `
		const last = () => log('last');
		emitter.on('a', () => emitter.off('a', last)).once('a', log).on('a', last).prependListener('a', () => log('first'));
		emitter.emit('a', 1, 2); log(emitter.listenerCount('a'), emitter.emit('b'), emitter.removeAllListeners().eventNames());`,
		`
first
1 2
last
2 false []`),
	Entry("throws an error event that has no listener", `
		emitter.on(errorMonitor, log);
		log(await captureError(() => emitter.emit('error', 'text')));`,
		`
text
ERR_UNHANDLED_ERROR: Unhandled error. ('text')`),
	Entry("supports a subclass that does not call its constructor", `
		function Old() {}
		Object.setPrototypeOf(Old.prototype, EventEmitter.prototype);
		new Old().on('a', log).emit('a', new Old().listenerCount('a'));`,
		`0`),
	Entry("emits rejections as errors with captureRejections", `
		new EventEmitter({ captureRejections: true }).on('a', async () => { throw 'no'; }).on('error', log).emit('a');`,
		`no`),
	Entry("warns once about too many listeners", `
		process.on('warning', ({ name, count }) => log(name, count));
		emitter.setMaxListeners(1).on('a', log).on('a', log).on('a', log);`,
		`MaxListenersExceededWarning 2`),
	Entry("supports once() and on()", `
		process.nextTick(() => { emitter.emit('a', 1); emitter.emit('a', 2); emitter.emit('end'); });
		for await (const event of on(emitter, 'a', { close: ['end'] })) log(event);
		const controller = new AbortController();
		const waiting = once(emitter, 'a', { signal: controller.signal });
		controller.abort();
		log(await captureError(() => waiting), emitter.eventNames(), getEventListeners(controller.signal, 'abort'));`,
		`
[ 1 ]
[ 2 ]
ABORT_ERR: The operation was aborted [] []`),
)
