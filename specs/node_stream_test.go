package specs

import . "github.com/onsi/ginkgo/v2"

var _ = DescribeTable("stream", matchesNode, expectOutput(`import { Duplex, PassThrough, Readable, Transform, Writable, compose, duplexPair } from 'node:stream';
import { finished, pipeline } from 'node:stream/promises';
import { json, text } from 'node:stream/consumers';
const seen = [];
const recordEvents = (name, stream, ...events) => events.reduce((_, event) => stream.on(event, () => seen.push(name + ':' + event)), stream);`),
	Entry("pipes with backpressure, in Node's order of events", `
		const source = recordEvents('source', Readable.from(['a', 'b']), 'pause', 'resume', 'end', 'close');
		const sink = new Writable({ highWaterMark: 1, write(chunk, _, done) { seen.push(String(chunk)); setImmediate(done); } });
		await finished(source.pipe(recordEvents('sink', sink, 'drain', 'finish', 'unpipe', 'close')));
		log(seen.join(' '));`,
		`source:resume a source:pause sink:drain source:resume b source:pause source:end source:close sink:finish sink:unpipe sink:close`),
	Entry("reads by size, unshifts, and decodes across chunks", `
		const stream = new Readable({ read() {} });
		for (const chunk of ['abc', Buffer.of(0xe2, 0x82), Buffer.of(0xac), null]) stream.push(chunk);
		stream.unshift(stream.read(2).subarray(1));
		log(stream.readableLength, await stream.setEncoding('utf8').toArray());`,
		`5 [ 'bc€' ]`),
	Entry("batches corked writes, and finishes after _final", `
		const sink = new Writable({ writev(chunks, done) { seen.push(chunks.length); done(); }, final(done) { seen.push('final'); setImmediate(done); } });
		sink.cork(); sink.write('a', () => seen.push('written')); sink.end('b', () => seen.push('ended'));
		await finished(recordEvents('sink', sink, 'finish', 'close'));
		log(seen);`,
		`[ 2, 'final', 'written', 'ended', 'sink:finish', 'sink:close' ]`),
	Entry("waits for _construct", `
		log(await Duplex.from(new Transform({ construct: setImmediate, transform: (chunk, _, done) => done(null, chunk), flush: (done) => done(null, '!') }).end('a')).map(String).toArray());`,
		`[ 'a', '!' ]`),
	Entry("reports misuse and early closing", `
		log(await captureError(() => { const sink = new PassThrough().end(); sink.write('a'); return finished(sink); }));
		log(await captureError(() => finished(new PassThrough().destroy())), await captureError(() => new PassThrough().write(1)));`,
		`
ERR_STREAM_WRITE_AFTER_END: write after end
ERR_STREAM_PREMATURE_CLOSE: Premature close ERR_INVALID_ARG_TYPE: The "chunk" argument must be of type string or an instance of Buffer, TypedArray, or DataView. Received type number (1)`),
	Entry("destroys a whole pipeline when one stage fails or it is aborted", `
		const source = new Readable({ read() { this.push('x'.repeat(1024)); } });
		log(await captureError(() => pipeline(source, new PassThrough(), new Writable({ write: (_, __, done) => done(new Error('full')) }))), source.destroyed);
		log(await captureError(() => pipeline(new PassThrough(), new PassThrough(), { signal: AbortSignal.abort() })));
		log(await captureError(() => pipeline(async function* () { yield 'a'; throw new Error('source'); }, new PassThrough())));`,
		`
: full true
ABORT_ERR: The operation was aborted
: source`),
	Entry("accepts functions as pipeline stages", `
		log(await pipeline(Readable.from([1, 2, 3]), async function* (all) { for await (const n of all) yield n * 2; }, async (all) => { for await (const n of all) if (n > 2) return n; }));
		log(await text(compose(new PassThrough(), async function* (all) { for await (const chunk of all) yield String(chunk).toUpperCase(); }).end('abc')));`,
		`
4
ABC`),
	Entry("is destroyed by a break from for await", `
		const source = Readable.from([1, 2]);
		for await (const _ of source) break;
		log(source.destroyed);`,
		`true`),
	Entry("settles overlapping calls of its iterator in order", `
		const source = new PassThrough({ objectMode: true });
		const iterator = source[Symbol.asyncIterator]();
		const steps = Promise.allSettled([1, 2, 3, 4].map(() => iterator.next()));
		source.write('a'); source.write('b'); setImmediate(() => source.destroy('broken'));
		log((await steps).map(({ value, reason }) => reason ?? value.value ?? value.done));
		const kept = Readable.from([Promise.resolve(1), 2, 3]);
		for await (const _ of kept.iterator({ destroyOnReturn: false })) break;
		log(await kept.toArray());`,
		`
[ 'a', 'b', 'broken', true ]
[ 2, 3 ]`),
	Entry("has operators", `
		const numbers = () => Readable.from([1, 2, 3, 4]);
		log(await numbers().map(async (n) => n * 2, { concurrency: 2 }).filter((n) => n > 2).flatMap((n) => [n, n]).drop(1).take(3).toArray());
		log(await numbers().reduce((a, b) => a + b), await numbers().some((n) => n > 3), await numbers().every((n) => n > 3), await numbers().find((n) => n > 1));`,
		`
[ 4, 6, 6 ]
10 true false 2`),
	Entry("supports subclasses that call it without new", `
		function Old() { Transform.call(this); }
		Object.setPrototypeOf(Old.prototype, Transform.prototype);
		Old.prototype._transform = (chunk, _, done) => done(null, chunk);
		log(await json(new Old().end('[1]')), new Old() instanceof Writable, Readable() instanceof Readable);`,
		`[ 1 ] true true`),
	Entry("converts to and from web streams", `
		const [near, far] = duplexPair();
		await Readable.toWeb(Readable.from([Buffer.from('web')])).pipeThrough(new TransformStream()).pipeTo(new WritableStream({ write: (chunk) => { near.end(chunk); } }));
		log(await text(Readable.fromWeb(Readable.toWeb(far))));
		await pipeline(new Blob(['a']).stream(), Writable.fromWeb(Writable.toWeb(new Writable({ write(chunk, _, done) { log(String(chunk)); done(); } }))));`,
		`
web
a`),
	Entry("needs none of the globals that a DOM environment hides", `
		for (const name of ['TextDecoder', 'AbortController', 'AbortSignal']) delete globalThis[name];
		log(await text(Readable.from(['a']).map((letter) => letter + 'b')), await pipeline(Readable.from(['1']), json));`,
		`ab 1`),
)
