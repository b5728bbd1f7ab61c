package specs

import . "github.com/onsi/ginkgo/v2"

var _ = DescribeTable("web streams", matchesNode, expectOutput(`
const readAll = (stream) => Array.fromAsync(stream);`),
	Entry("transform, encode and tee", `
		const doubled = new TransformStream({ transform: (text, out) => out.enqueue(text + text), flush: (out) => out.enqueue('!') });
		const branches = ReadableStream.from(['a', 'é']).pipeThrough(doubled).pipeThrough(new TextEncoderStream()).pipeThrough(new TextDecoderStream()).tee();
		log(await Promise.all(branches.map(readAll)));`,
		`[ [ 'aa', 'éé', '!' ], [ 'aa', 'éé', '!' ] ]`),
	Entry("pull no further than their high-water mark", `
		let pulls = 0;
		const reader = new ReadableStream({ pull: (out) => out.enqueue(++pulls) }, { highWaterMark: 2 }).getReader();
		await new Promise(setImmediate); log(pulls, await reader.read());`,
		`2 { done: false, value: 1 }`),
	Entry("propagate errors along a pipe in both directions", `
		await new ReadableStream({ pull: (out) => out.enqueue(1), cancel: log }).pipeTo(new WritableStream({ write() { throw 'sink'; } })).catch(log);
		await new ReadableStream({ pull: (out) => out.error('source') }).pipeTo(new WritableStream({ abort: log })).catch(log);
		await new ReadableStream({ cancel: log }).pipeTo(new WritableStream(), { signal: AbortSignal.abort('signal') }).catch(log);`,
		`
sink
sink
source
source
signal
signal`),
	Entry("are locked during for await, and canceled by a break", `
		const stream = new ReadableStream({ pull: (out) => out.enqueue(1), cancel: () => log('canceled') });
		for await (const _ of stream) { log(await captureError(() => stream.getReader())); break; }
		log(stream.locked);`,
		`
ERR_INVALID_STATE: Invalid state: ReadableStream is locked
canceled
false`),
	Entry("write in order, and reject a write after close", `
		const writer = new WritableStream({ write: async (chunk) => log(chunk), close: () => log('close') }, { highWaterMark: 3 }).getWriter();
		writer.write(1); writer.write(2); log(writer.desiredSize); await writer.close(); log(await captureError(() => writer.write(3)));`,
		`
1
1
2
close
ERR_INVALID_STATE: Invalid state: WritableStream is closed`),
	Entry("fill a BYOB reader's buffer in whole elements", `
		const steps = [(c) => c.enqueue(Uint8Array.of(1, 0, 2)), (c) => c.byobRequest.respond(1), (c) => { c.close(); c.byobRequest.respond(0); }];
		const reader = new ReadableStream({ type: 'bytes', pull: (c) => steps.shift()(c) }).getReader({ mode: 'byob' });
		for (let i = 0; i < 3; i++) log(await reader.read(new Uint16Array(4)));`,
		`
{ done: false, value: Uint16Array(1) [ 1 ] }
{ done: false, value: Uint16Array(1) [ 2 ] }
{ done: true, value: Uint16Array(0) [] }`),
	Entry("compress and decompress", `
		for (const format of ['gzip', 'deflate', 'deflate-raw', 'brotli']) {
			log(await new Response(new Blob([format]).stream().pipeThrough(new CompressionStream(format)).pipeThrough(new DecompressionStream(format))).text());
		}`,
		`
gzip
deflate
deflate-raw
brotli`),
)
