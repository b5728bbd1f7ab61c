const { nextTick } = require('internal/schedule');
const Duplex = require('./duplex.js');
const { createNotImplementedError, inherit } = require('./lifecycle.js');

/** The callback of a write that is waiting for the output to be read. */
const kPendingCallback = Symbol('held');

/** @type {any} */
const Transform = /** @this {any} @returns {any} */ function Transform(/** @type {any} */ options) {
  const stream = this;
  if (!(this instanceof Transform)) return Reflect.construct(Transform, [options]);
  // A readable highWaterMark of 0 also disables buffering on the writable side.
  const unbuffered = (options?.highWaterMark ?? options?.readableHighWaterMark) === 0;
  Duplex.call(stream, unbuffered ? { writableHighWaterMark: 0, ...options, highWaterMark: null, readableHighWaterMark: 0 } : options);
  stream._readableState.sync = false;
  stream[kPendingCallback] = null;
  if (typeof options?.transform === 'function') stream._transform = options.transform;
  if (typeof options?.flush === 'function') stream._flush = options.flush;
  stream.on('prefinish', flushAfterOwnFinal);
};
inherit(Transform, Duplex);

/** @this {any} @param {(error?: unknown) => void} callback */
function flush(callback) {
  /** @param {unknown} [error] @param {unknown} [lastChunk] */
  const done = (error, lastChunk) => {
    if (error) return callback(error);
    if (lastChunk != null) this.push(lastChunk);
    this.push(null);
    return callback();
  };
  if (typeof this._flush === 'function' && !this.destroyed) this._flush(done);
  else done();
}

/** @this {any} */
function flushAfterOwnFinal() {
  if (this._final !== flush) flush.call(this, (error) => { if (error) this.destroy(error); });
}

Object.assign(Transform.prototype, /** @type {PrototypeMethods} */ ({
  _final: flush,

  _transform() { throw createNotImplementedError('_transform'); },

  /** @param {unknown} chunk @param {string} encoding @param {Function} callback */
  _write(chunk, encoding, callback) {
    const output = this._readableState;
    const previousLength = output.length;
    this._transform(chunk, encoding, (/** @type {unknown} */ error, /** @type {unknown} */ result) => {
      if (error) return void callback(error);
      if (result != null) this.push(result);
      if (output.ended) nextTick(callback);
      else if (this._writableState.ended || output.length === previousLength || output.length < output.highWaterMark) callback();
      else this[kPendingCallback] = callback;
    });
  },

  _read() {
    const callback = this[kPendingCallback];
    this[kPendingCallback] = null;
    callback?.();
  },
}));

/** @type {any} */
const PassThrough = /** @this {any} @returns {any} */ function PassThrough(/** @type {any} */ options) {
  if (!(this instanceof PassThrough)) return Reflect.construct(PassThrough, [options]);
  Transform.call(this, options);
};
inherit(PassThrough, Transform);

/** @param {unknown} chunk @param {string} _encoding @param {Function} callback */
PassThrough.prototype._transform = (chunk, _encoding, callback) => callback(null, chunk);

module.exports = { Transform, PassThrough };
