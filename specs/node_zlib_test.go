package specs

import . "github.com/onsi/ginkgo/v2"

var _ = DescribeTable("zlib", matchesNode, expectOutput(`
import zlib from 'node:zlib'; import { once } from 'node:events'; import { text } from 'node:stream/consumers'; import { promisify } from 'node:util';`),
	Entry("decompresses Node's output", `
		log(zlib.gunzipSync(Buffer.from('H4sIAAAAAAAAA0tMSgYAwkEkNQMAAAA=', 'base64')), zlib.crc32('abc'));`,
		`<Buffer 61 62 63> 891568578`),
	Entry("reads every gzip member, and ignores padding", `
		log(String(zlib.unzipSync(Buffer.concat([zlib.gzipSync('a'), await promisify(zlib.gzip)('b'), Buffer.alloc(3)]))));`,
		`ab`),
	Entry("reports the cause for invalid input", `
		log(await captureError(() => zlib.gunzipSync('this is not gzip')));
		log(await captureError(() => text(zlib.createInflate().end(zlib.deflateSync('abc').subarray(0, 4)))));
		log(await captureError(() => zlib.gunzipSync(zlib.gzipSync('abc'), { maxOutputLength: 2 })));`,
		`
Z_DATA_ERROR: incorrect header check
Z_BUF_ERROR: unexpected end of file
ERR_BUFFER_TOO_LARGE: Cannot create a Buffer larger than 2 bytes`),
	Entry("delivers flushed data before the end", `
		const gzip = zlib.createGzip(), gunzip = gzip.pipe(zlib.createGunzip());
		gzip.write('part'); gzip.flush(); log(String(await once(gunzip, 'data'))); gzip.end();`,
		`part`),
	Entry("applies backpressure while it inflates", `
		const stream = zlib.createGunzip().end(zlib.gzipSync(Buffer.alloc(1e7)));
		await once(stream, 'readable'); await new Promise(setImmediate);
		log(stream.readableLength < 1e6, (await text(stream)).length);`,
		`true 10000000`),
)
