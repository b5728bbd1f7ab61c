package specs

import . "github.com/onsi/ginkgo/v2"

var _ = DescribeTable("many listeners of one event", matchesNode, expectOutput(`import EventEmitter, { getEventListeners } from 'node:events';
let state = 1;
const random = (n) => (state = state * 48271 % 2147483647) % n;
const calls = [];
const listeners = Array.from({ length: 150 }, (_, id) => Object.assign(() => { calls.push(id); }, { id }));
const emitter = new EventEmitter().setMaxListeners(0);`),
	Entry("stay in the order of a plain list on an EventEmitter", `
		let model = [], mismatchCount = 0;
		for (let step = 0; step < 4000; step++) {
			const listener = listeners[random(150)], isGrowing = step % 1000 < 300;
			if (random(10) < (isGrowing ? 8 : 2)) {
				const method = ['on', 'once', 'prependListener', 'prependOnceListener'][random(4)];
				emitter[method]('a', listener);
				model[method.startsWith('prepend') ? 'unshift' : 'push']({ listener, once: /once/i.test(method) });
			} else {
				emitter.off('a', listener);
				const index = model.findLastIndex((entry) => entry.listener === listener);
				if (index >= 0) model.splice(index, 1);
			}
			if (step % 97 > 0) continue;
			emitter.emit('a');
			if (calls.splice(0).join() !== model.map((entry) => entry.listener.id).join()) mismatchCount++;
			model = model.filter((entry) => !entry.once);
		}
		log(mismatchCount, emitter.listenerCount('a') === model.length);`,
		`0 true`),
	Entry("are all called by an emit during which they change", `
		for (const count of [10, 62, 63, 64, 65, 150]) {
			emitter.removeAllListeners();
			for (const listener of listeners.slice(0, count)) emitter.on('a', listener);
			emitter.prependListener('a', log).off('a', log).prependListener('a', () => {
				for (const listener of listeners) emitter.on('a', listener).prependListener('a', listener);
				for (const listener of listeners) emitter.off('a', listener).off('a', listener).off('a', listener);
			});
			emitter.emit('a');
			log(calls.length, calls.splice(0).every((id, index) => id === index), emitter.listenerCount('a'));
		}`,
		`
10 true 1
62 true 1
63 true 1
64 true 1
65 true 1
150 true 1`),
	Entry("can be removed after a package has edited _events", `
		for (const listener of listeners.slice(2)) emitter.on('a', listener);
		emitter.off('a', listeners[2]);
		emitter._events.a.unshift(listeners[0]);
		emitter.off('a', listeners[0]);
		emitter._events.a[5] = listeners[1];
		emitter.off('a', listeners[1]);
		log(emitter.listeners('a').slice(0, 7).map(({ id }) => id).join());`,
		`3,4,5,6,7,9,10`),
	Entry("stay in the order of addition on an EventTarget, once for each value of capture", `
		const target = new EventTarget();
		let model = [], mismatchCount = 0;
		for (let step = 0; step < 2000; step++) {
			const listener = listeners[random(50)], capture = random(2) === 0, once = random(4) === 0;
			const index = model.findIndex((entry) => entry.listener === listener && entry.capture === capture);
			if (random(3) > 0) {
				target.addEventListener('a', listener, { capture, once });
				if (index < 0) model.push({ listener, capture, once });
			} else {
				target.removeEventListener('a', listener, { capture });
				if (index >= 0) model.splice(index, 1);
			}
			if (step % 97 > 0) continue;
			target.dispatchEvent(new Event('a'));
			if (calls.splice(0).join() !== model.map((entry) => entry.listener.id).join()) mismatchCount++;
			model = model.filter((entry) => !entry.once);
		}
		log(mismatchCount, getEventListeners(target, 'a').length === model.length);`,
		`0 true`),
)
