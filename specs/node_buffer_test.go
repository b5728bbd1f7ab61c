package specs

import . "github.com/onsi/ginkgo/v2"

var _ = DescribeTable("Buffer", matchesNode, expectOutput(`import { isUtf8, transcode } from 'node:buffer';
import { StringDecoder } from 'node:string_decoder';`),
	Entry("encodes and decodes", `
		for (const encoding of ['utf8', 'utf16le', 'latin1', 'ascii', 'hex', 'base64', 'base64url']) log(encoding, JSON.stringify(Buffer.from('é?>ü').toString(encoding)));
		log(Buffer.from('aG k_=x', 'base64'), Buffer.from('61zz62', 'hex'), Buffer.from([0xe2, 0x82, 65]).toString(), isUtf8(Buffer.from([0xff])), transcode(Buffer.from('é€'), 'utf8', 'latin1'));`,
		`
utf8 "é?>ü"
utf16le "꧃㸿볃"
latin1 "Ã©?>Ã¼"
ascii "C)?>C<"
hex "c3a93f3ec3bc"
base64 "w6k/PsO8"
base64url "w6k_PsO8"
<Buffer 68 69 3f> <Buffer 61> �A false <Buffer e9 3f>`),
	Entry("shares memory with slices and ArrayBuffers, and copies other sources", `
		const bytes = new Uint8Array([1, 2, 3]);
		const [shared, copied] = [Buffer.from(bytes.buffer, 1), Buffer.from(bytes)];
		shared.slice(-1)[0] = 9;
		log(bytes, copied, Buffer.from(new Uint16Array([258])), Buffer.from(JSON.parse(JSON.stringify(copied))), copied.map((x) => x * 2), copied instanceof Uint8Array);`,
		`Uint8Array(3) [ 1, 2, 9 ] <Buffer 01 02 03> <Buffer 02> <Buffer 01 02 03> <Buffer 02 04 06> true`),
	Entry("is a view of a larger ArrayBuffer where Node uses its pool", `
		const isView = (buffer) => buffer.buffer.byteLength > buffer.length && buffer.byteOffset % 8 === 0;
		log([Buffer.from('a'), Buffer.from([1]), Buffer.concat([Buffer.alloc(1)]), Buffer.allocUnsafe(32767)].every(isView));
		log([Buffer.alloc(1), Buffer.allocUnsafeSlow(1), Buffer.allocUnsafe(32768), Buffer.from('')].some(isView));`,
		`
true
false`),
	Entry("reads and writes numbers", `
		const data = Buffer.alloc(16);
		log(data.writeInt32BE(-5, 1), data.readInt32BE(1), data.writeDoubleLE(1.5, 8), data.readDoubleLE(8), data.readBigUInt64BE(), data.readIntLE(1, 3), data.swap16());`,
		`5 -5 16 1.5 72057593954041856n -1 <Buffer ff 00 ff ff 00 fb 00 00 00 00 00 00 00 00 3f f8>`),
	Entry("writes only whole characters", `
		const data = Buffer.alloc(4, '-');
		log(data.write('a€€'), data.write('€', 2), String(data));`,
		`4 0 a€`),
	Entry("searches, compares, fills and joins", `
		const data = Buffer.from('abcabc');
		log(data.indexOf('c', 3), data.lastIndexOf('b', -3), data.includes(100), data.compare(Buffer.from('b')), Buffer.concat([data, data], 7), Buffer.alloc(5).fill('ab', 1));`,
		`5 1 false -1 <Buffer 61 62 63 61 62 63 61> <Buffer 00 61 62 61 62>`),
	Entry("rejects invalid arguments with Node's errors", `
		for (const action of [() => Buffer.from(1), () => Buffer.alloc(1).readInt8(2), () => Buffer.alloc(1).writeUInt8(256),
		  () => Buffer.alloc(1).toString('x'), () => Buffer.concat(['a']), () => atob('*')]) log(await captureError(action));
		try { Buffer.alloc('1'); } catch (error) { log(String(error), error.stack.split('\n')[0] === String(error), error.name); }`,
		`
ERR_INVALID_ARG_TYPE: The first argument must be of type string or an instance of Buffer, ArrayBuffer, or Array or an Array-like Object. Received type number (1)
ERR_OUT_OF_RANGE: The value of "offset" is out of range. It must be >= 0 and <= 0. Received 2
ERR_OUT_OF_RANGE: The value of "value" is out of range. It must be >= 0 and <= 255. Received 256
ERR_UNKNOWN_ENCODING: Unknown encoding: x
ERR_INVALID_ARG_TYPE: The "list[0]" argument must be an instance of Buffer or Uint8Array. Received type string ('a')
5: Invalid character
TypeError [ERR_INVALID_ARG_TYPE]: The "size" argument must be of type number. Received type string ('1') true TypeError`),
	Entry("is decoded across chunks by StringDecoder", `
		for (const encoding of ['utf8', 'utf16le', 'base64']) {
		  const decoder = new StringDecoder(encoding);
		  const data = Buffer.from('é😀!', 'utf16le');
		  log(JSON.stringify([decoder.write(data.subarray(0, 1)), decoder.write(data.subarray(1, 4)), decoder.write(data.subarray(4, 7)), decoder.end()]));
		}`,
		`
["","�\u0000=","�\u0000�!",""]
["","é","😀",""]
["","6QA9","2ADe","IQ=="]`),
)
