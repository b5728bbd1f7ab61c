const Stream = require('./legacy.js');
const { createNotImplementedError, createStreamError, defineStateAccessors, errorOrDestroy, inherit, initializeStream, lifecycleMethods, validateEncoding } = require('./lifecycle.js');
const WritableState = require('./writable-state.js');

/** @type {any} */
const Writable = /** @this {any} @returns {any} */ function Writable(/** @type {any} */ options) {
  if (!(this instanceof Writable)) return Reflect.construct(Writable, [options]);
  this._writableState = new WritableState(options, this);
  initializeStream(this, options, ['write', 'writev', 'final', 'destroy', 'construct']);
};
inherit(Writable, Stream);
module.exports = Writable;

// Duplex inherits only from Readable, but must also be an instance of Writable.
Object.defineProperty(Writable, Symbol.hasInstance, {
  /** @param {any} value */
  value(value) {
    return Function.prototype[Symbol.hasInstance].call(this, value) || (this === Writable && value?._writableState instanceof WritableState);
  },
});

Object.assign(Writable.prototype, lifecycleMethods, /** @type {PrototypeMethods} */ ({
  _writev: null,

  /** @param {unknown} chunk @param {string} encoding @param {Function} callback */
  _write(chunk, encoding, callback) {
    if (!this._writev) throw createNotImplementedError('_write');
    this._writev([{ chunk, encoding }], callback);
  },

  pipe() { errorOrDestroy(this, createStreamError('ERR_STREAM_CANNOT_PIPE', 'Cannot pipe, not readable')); },

  /** @param {unknown} chunk @param {string | Function} [encoding] @param {Function} [callback] */
  write(chunk, encoding, callback) {
    const state = this._writableState;
    return (typeof encoding === 'function' ? state.write(chunk, undefined, encoding) : state.write(chunk, encoding, callback)) === true;
  },

  /** @param {unknown} [chunk] @param {unknown} [encoding] @param {unknown} [callback] */
  end(chunk, encoding, callback) {
    if (typeof chunk === 'function') [chunk, callback] = [null, chunk];
    else if (typeof encoding === 'function') [encoding, callback] = [undefined, encoding];
    const state = this._writableState;
    const result = chunk != null && state.write(chunk, encoding);
    if (state.corked) {
      state.corked = 1;
      this.uncork();
    }
    state.end(typeof result === 'boolean' ? undefined : result, callback);
    return this;
  },

  cork() { this._writableState.corked++; },

  uncork() {
    const state = this._writableState;
    if (!state.corked) return;
    state.corked--;
    if (state.corked === 0) state.flush();
  },

  /** @param {string} encoding */
  setDefaultEncoding(encoding) {
    this._writableState.defaultEncoding = validateEncoding(encoding).toLowerCase();
    return this;
  },
}));

defineStateAccessors(Writable.prototype, '_writableState', /** @type {Record<string, (state: WritableState) => unknown>} */ ({
  writable: (state) => state.writable !== false && !(state.ending || state.ended || state.destroyed || state.errored),
  writableAborted: (state) => state.writable !== false && !!(state.destroyed || state.errored) && !state.finished,
  writableBuffer: (state) => state.getBuffer(),
  writableCorked: (state) => state.corked,
  writableEnded: (state) => state.ending,
  writableFinished: (state) => state.finished,
  writableHighWaterMark: (state) => state.highWaterMark,
  writableLength: (state) => state.length,
  writableNeedDrain: (state) => state.needDrain && !state.destroyed && !state.ending,
  writableObjectMode: (state) => state.objectMode,
  closed: (state) => state.closed,
  destroyed: (state) => state.destroyed,
  errored: (state) => state.errored,
}), { writable: 'writable', destroyed: 'destroyed' });

Object.assign(Writable, {
  WritableState,
  /** @param {any} web @param {object} [options] */
  fromWeb: (web, options) => new Writable({ ...options, ...require('./web.js').createAdapterOptions({ writable: web }) }),
  /** @param {unknown} stream */
  toWeb: (stream) => require('./web.js').toWritableStream(stream),
});
