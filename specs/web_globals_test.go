package specs

import . "github.com/onsi/ginkgo/v2"

var _ = DescribeTable("the web globals", matchesNode, expectOutput(`
import { once } from 'node:events';`),
	Entry("decode a character that is split between chunks, and drop a BOM", `
		const decoder = new TextDecoder();
		log([[0xef, 0xbb], [0xbf, 0xe2, 0x82], [0xac]].map((bytes) => decoder.decode(Uint8Array.from(bytes), { stream: true })));`,
		`[ '', '', '€' ]`),
	Entry("decode other encodings, and reject invalid data with the fatal option", `
		log(new TextDecoder('latin1').decode(Uint8Array.of(0x80, 0xe9)), new TextDecoder('utf-16le').decode(Uint8Array.of(0xff, 0xfe, 65, 0)));
		log(await captureError(() => new TextDecoder('utf8', { fatal: true }).decode(Uint8Array.of(255))));
		log(await captureError(() => new TextDecoder('morse')));`,
		`
€é A
ERR_ENCODING_INVALID_ENCODED_DATA: The encoded data was not valid for encoding utf-8
ERR_ENCODING_NOT_SUPPORTED: The "morse" encoding is not supported`),
	Entry("encode whole characters only", `
		log(new TextEncoder().encodeInto('a😀é', new Uint8Array(6)), new TextEncoder().encode('\ud800'));`,
		`{ read: 3, written: 5 } Uint8Array(3) [ 239, 191, 189 ]`),
	Entry("dispatch to listeners in order until one stops the event", `
		const target = new EventTarget();
		target.addEventListener('a', (event) => { log(event.detail, event.target === target); event.preventDefault(); }, { once: true });
		target.addEventListener('a', { handleEvent: (event) => event.stopImmediatePropagation() });
		target.addEventListener('a', () => log('never'));
		log(target.dispatchEvent(new CustomEvent('a', { detail: 1, cancelable: true })), target.dispatchEvent(new Event('a')));`,
		`
1 true
false true`),
	Entry("report a listener's exception as uncaught", `
		process.on('uncaughtException', (error) => log('uncaught', error));
		const target = new EventTarget();
		target.addEventListener('a', () => { throw 1; }); target.addEventListener('a', () => log('next'));
		target.dispatchEvent(new Event('a'));`,
		`
next
uncaught 1`),
	Entry("abort dependent signals with the first reason", `
		const [a, b] = [new AbortController(), new AbortController()];
		const [observed, unobserved] = [0, 1].map(() => AbortSignal.any([a.signal, b.signal]));
		observed.onabort = () => log('observed', observed.reason);
		b.abort('b'); a.abort('a'); log(unobserved.reason, AbortSignal.abort().reason.name, AbortSignal.abort().reason.code);`,
		`
observed b
b AbortError 20`),
	Entry("abort a signal at its timeout without keeping the program alive", `
		AbortSignal.timeout(1e7);
		const alive = setInterval(() => {}, 1000), signal = AbortSignal.timeout(1);
		await once(signal, 'abort'); clearInterval(alive); log(signal.reason.name, signal.reason instanceof DOMException);`,
		`TimeoutError true`),
	Entry("clone cycles, collections, views and errors", `
		const value = { map: new Map([[1, new Set([/a/g])]]), view: Uint16Array.of(1, 2).subarray(1), holes: [1, , 3], date: new Date(0) };
		value.self = value;
		const copy = structuredClone(value); log(copy.self === copy, copy.map, copy.view.byteOffset, copy.holes, copy.date);
		const error = structuredClone(new RangeError('m', { cause: 1 })); log(error.name, error.message, error.cause);`,
		`
true Map(1) { 1 => Set(1) { /a/g } } 2 [ 1, <1 empty item>, 3 ] 1970-01-01T00:00:00.000Z
RangeError m 1`),
	Entry("transfer buffers, and reject values that cannot be cloned", `
		const buffer = new ArrayBuffer(2);
		log(structuredClone(buffer, { transfer: [buffer] }).byteLength, buffer.byteLength);
		for (const value of [Symbol('a'), new WeakMap(), new URL('a:b')]) log(await captureError(() => structuredClone(value)));`,
		`
2 0
25: Symbol(a) could not be cloned.
25: #<WeakMap> could not be cloned.
25: Cannot clone object of unsupported type.`),
	Entry("hold bytes in blobs, files and forms", `
		const file = new File(['é', Uint8Array.of(65), new Blob(['z'])], 'n', { type: 'Text/X', lastModified: 3 });
		const form = new FormData(); form.append('a', 1); form.append('a', new Blob([])); form.set('f', file);
		log(file, await file.slice(-2).text(), form.getAll('a')[1].name, form.get('f') === file, [...form.keys()]);`,
		`File { size: 4, type: 'text/x', name: 'n', lastModified: 3 } Az blob true [ 'a', 'a', 'f' ]`),
	Entry("deliver copies of messages in order, and then close", `
		const { port1, port2 } = new MessageChannel(), message = { a: 1 };
		port1.postMessage(message); message.a = 2; port1.postMessage(message); port1.close();
		port2.on('message', log).on('close', () => log('closed'));`,
		`
{ a: 1 }
{ a: 2 }
closed`),
	Entry("broadcast to the other channels with the same name", `
		const [a, b] = [new BroadcastChannel('x'), new BroadcastChannel('x')];
		a.onmessage = () => log('never'); a.postMessage([1]);
		b.onmessage = ({ data }) => { log(data); a.close(); b.close(); };`,
		`[ 1 ]`),
	Entry("set an event's timeStamp from performance.now", `
		performance.now();
		await new Promise((resolve) => setTimeout(resolve, 20));
		const [before, { timeStamp }, after] = [performance.now(), new Event('a'), performance.now()];
		log(before <= timeStamp, timeStamp <= after);`,
		`true true`),
	Entry("clone an object's internal slots, ignoring valueOf and Symbol.toStringTag", `
		const bytes = Object.defineProperty(Uint8Array.of(1), Symbol.toStringTag, { value: 'Bytes' });
		log(structuredClone([Object.assign(new Number(1), { valueOf: () => 2 }), bytes]));`,
		`[ [Number: 1], Uint8Array(1) [ 1 ] ]`),
)
