const { nextTick } = require('internal/schedule');
const Stream = require('./legacy.js');
const { createNotImplementedError, defineStateAccessors, errorOrDestroy, inherit, initializeStream, lifecycleMethods } = require('./lifecycle.js');
const { pipe, unpipe } = require('./pipe.js');
const ReadableState = require('./readable-state.js');

/** @type {any} */
const Readable = /** @this {any} @returns {any} */ function Readable(/** @type {any} */ options) {
  if (!(this instanceof Readable)) return Reflect.construct(Readable, [options]);
  this._readableState = new ReadableState(options, this);
  initializeStream(this, options, ['read', 'destroy', 'construct']);
};
inherit(Readable, Stream);
module.exports = Readable;

/** Updates the flowing state after a 'readable' listener is removed. @param {any} stream */
function updateMode(stream) {
  const state = stream._readableState;
  state.readableListening = stream.listenerCount('readable') > 0;
  if (state.resumeScheduled && state.paused === false) state.flowing = true;
  else if (stream.listenerCount('data') > 0) stream.resume();
  else if (!state.readableListening) state.flowing = null;
}

const prototype = Object.assign(Readable.prototype, lifecycleMethods, /** @type {PrototypeMethods} */ ({
  pipe,
  unpipe,

  _read() { throw createNotImplementedError('_read'); },

  /** @param {unknown} chunk @param {string} [encoding] */
  push(chunk, encoding) { return this._readableState.add(chunk, encoding, false); },

  /** @param {unknown} chunk @param {string} [encoding] */
  unshift(chunk, encoding) { return this._readableState.add(chunk, encoding, true); },

  /** @param {any} [size] */
  read(size) { return this._readableState.read(size === undefined ? NaN : Number.parseInt(size, 10)); },

  /** @param {string} encoding */
  setEncoding(encoding) {
    this._readableState.setDecoder(encoding);
    return this;
  },

  isPaused() { return this._readableState.paused === true || this._readableState.flowing === false; },

  pause() {
    const state = this._readableState;
    if (state.destroyed) return this;
    if (state.flowing !== false) {
      state.flowing = false;
      this.emit('pause');
    }
    state.paused = true;
    return this;
  },

  resume() {
    const state = this._readableState;
    if (state.destroyed) return this;
    state.paused = false;
    if (state.flowing) return this;
    state.flowing = !state.readableListening;
    if (state.resumeScheduled) return this;
    state.resumeScheduled = true;
    nextTick(() => {
      if (!state.reading) this.read(0);
      state.resumeScheduled = false;
      this.emit('resume');
      state.flow();
      if (state.flowing && !state.reading) this.read(0);
    });
    return this;
  },

  /** @param {string | symbol} event @param {Function} listener */
  on(event, listener) {
    Stream.prototype.on.call(this, event, listener);
    const state = this._readableState;
    if (event === 'data') {
      state.dataListening = true;
      state.readableListening = this.listenerCount('readable') > 0;
      if (state.flowing !== false) this.resume();
    } else if (event === 'readable' && !state.endEmitted && !state.readableListening) {
      state.readableListening = state.needReadable = true;
      state.flowing = state.emittedReadable = false;
      if (state.length) state.scheduleReadable();
      else if (!state.reading) nextTick(() => this.read(0));
    }
    return this;
  },

  /** @param {string | symbol} event @param {Function} listener */
  removeListener(event, listener) {
    Stream.prototype.removeListener.call(this, event, listener);
    if (event === 'readable') nextTick(updateMode, this);
    else if (event === 'data') this._readableState.dataListening = this.listenerCount('data') > 0;
    return this;
  },

  /** @param {string | symbol} [event] */
  removeAllListeners(event) {
    Stream.prototype.removeAllListeners.apply(this, arguments);
    if (event === 'readable' || event === undefined) nextTick(updateMode, this);
    return this;
  },

  /** Uses a legacy stream as the data source. @param {any} source */
  wrap(source) {
    source.on('data', (/** @type {unknown} */ chunk) => { if (!this.push(chunk)) source.pause?.(); });
    source.on('end', () => this.push(null));
    source.on('error', (/** @type {unknown} */ error) => errorOrDestroy(this, error));
    source.on('close', () => this.destroy());
    this._read = () => source.resume?.();
    for (const [name, member] of Object.entries(source)) {
      if (this[name] === undefined && typeof member === 'function') this[name] = member.bind(source);
    }
    return this;
  },

  /** @param {{ destroyOnReturn?: boolean }} [options] */
  iterator(options) { return require('./iteration.js').iterate(this, options); },

  [Symbol.asyncIterator]() { return require('./iteration.js').iterate(this); },

  /** @param {unknown} stage @param {{ signal?: unknown }} [options] */
  compose(stage, options) {
    const composed = require('./compose.js').compose(this, stage);
    return options?.signal ? require('./lifecycle.js').addAbortSignal(options.signal, composed) : composed;
  },
}));
prototype.addListener = prototype.on;
prototype.off = prototype.removeListener;

for (const name of ['drop', 'every', 'filter', 'find', 'flatMap', 'forEach', 'map', 'reduce', 'some', 'take', 'toArray']) {
  const value = function (/** @type {unknown[]} */ ...args) { return /** @type {any} */ (require('./operators.js'))[name](this, ...args); };
  Object.defineProperty(prototype, name, { value, writable: true, configurable: true });
}

defineStateAccessors(prototype, '_readableState', /** @type {Record<string, (state: ReadableState) => unknown>} */ ({
  readable: (state) => state.readable !== false && !state.destroyed && !state.errorEmitted && !state.endEmitted,
  readableAborted: (state) => state.readable !== false && !!(state.destroyed || state.errored) && !state.endEmitted,
  readableBuffer: (state) => state.buffer.slice(state.bufferIndex),
  readableDidRead: (state) => state.dataEmitted,
  readableEncoding: (state) => state.encoding,
  readableEnded: (state) => state.endEmitted,
  readableFlowing: (state) => state.flowing,
  readableHighWaterMark: (state) => state.highWaterMark,
  readableLength: (state) => state.length,
  readableObjectMode: (state) => state.objectMode,
  closed: (state) => state.closed,
  destroyed: (state) => state.destroyed,
  errored: (state) => state.errored,
}), { readable: 'readable', readableFlowing: 'flowing', destroyed: 'destroyed' });

Object.assign(Readable, {
  ReadableState,
  /** @param {unknown} iterable @param {object} [options] */
  from: (iterable, options) => require('./iteration.js').from(Readable, iterable, options),
  /** @param {any} source @param {object} [options] */
  wrap: (source, options) => new Readable({ objectMode: source.readableObjectMode ?? source.objectMode ?? true, ...options }).wrap(source),
  /** @param {any} web @param {object} [options] */
  fromWeb: (web, options) => new Readable({ ...options, ...require('./web.js').createAdapterOptions({ readable: web }) }),
  /** @param {unknown} stream @param {object} [options] */
  toWeb: (stream, options) => require('./web.js').toReadableStream(stream, options),
});
