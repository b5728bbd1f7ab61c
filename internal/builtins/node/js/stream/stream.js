const { Buffer } = require('buffer');
const defineLazy = require('internal/lazy');
const Stream = require('./legacy.js');
const { addAbortSignal, getDefaultHighWaterMark, setDefaultHighWaterMark } = require('./lifecycle.js');
const { isDestroyed, isDisturbed, isErrored, isReadable, isWritable } = require('./predicates.js');

module.exports = Object.assign(Stream, {
  Stream, addAbortSignal, getDefaultHighWaterMark, setDefaultHighWaterMark,
  isDestroyed, isDisturbed, isErrored, isReadable, isWritable,
  _isArrayBufferView: ArrayBuffer.isView,
  _isUint8Array: (/** @type {unknown} */ value) => value instanceof Uint8Array,
  _uint8ArrayToBuffer: (/** @type {Uint8Array} */ view) => Buffer.from(view.buffer, view.byteOffset, view.byteLength),
});

for (const [name, load] of Object.entries({
  Readable: () => require('./readable.js'),
  Writable: () => require('./writable.js'),
  Duplex: () => require('./duplex.js'),
  Transform: () => require('./transform.js').Transform,
  PassThrough: () => require('./transform.js').PassThrough,
  duplexPair: () => require('./compose.js').duplexPair,
  compose: () => require('./compose.js').compose,
  pipeline: () => definePromisified(require('./pipeline.js').pipeline),
  finished: () => definePromisified(require('./finished.js')),
  destroy: () => require('./predicates.js').destroy,
})) defineLazy(Stream, [name], load);
Object.defineProperty(Stream, 'promises', { get: () => require('./promises.js'), enumerable: true, configurable: true });

/** @param {Function} original */
function definePromisified(original) {
  const get = () => /** @type {any} */ (require('./promises.js'))[original.name];
  return Object.defineProperty(original, Symbol.for('nodejs.util.promisify.custom'), { get, enumerable: true });
}
