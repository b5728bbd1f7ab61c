const buffers = require('buffer');

/** @typedef {AsyncIterable<any>} Source */

/** @param {Source} stream */
async function buffer(stream) {
  const chunks = [];
  for await (const chunk of stream) {
    if (ArrayBuffer.isView(chunk)) chunks.push(new Uint8Array(chunk.buffer, chunk.byteOffset, chunk.byteLength));
    else chunks.push(buffers.Buffer.from(chunk instanceof ArrayBuffer ? chunk : String(chunk)));
  }
  return buffers.Buffer.concat(chunks);
}

/** @param {Source} stream */
const bytes = async (stream) => new Uint8Array(await buffer(stream));
/** @param {Source} stream */
const arrayBuffer = async (stream) => (await bytes(stream)).buffer;
/** @param {Source} stream */
const blob = async (stream) => new buffers.Blob([await buffer(stream)]);
/** @param {Source} stream */
const text = async (stream) => new (require('internal/encoding').TextDecoder)().decode(await buffer(stream));
/** @param {Source} stream */
const json = async (stream) => JSON.parse(await text(stream));

module.exports = { arrayBuffer, blob, buffer, bytes, text, json };
