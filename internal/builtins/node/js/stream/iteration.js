// Conversions between readable streams and async iterators.

const { Buffer } = require('buffer');
const { createError, invalidArgType } = require('internal/errors');
const { nextTick } = require('internal/schedule');
const finished = require('./finished.js');
const { destroy, isIterable } = require('./predicates.js');

/** @typedef {IteratorResult<unknown, unknown>} Step */

/** Not an async generator, which would allocate several promises for each buffered chunk instead of one. */
class StreamIterator {
  #destroyOnReturn;
  /**
   * Undefined while the stream is open, null after it ends normally, and otherwise its error.
   * @type {unknown}
   */
  #outcome;
  /** The calls of next that are not yet resolved. @type {PromiseWithResolvers<Step>[]} */
  #pendingRequests = [];
  /** Defined once the listeners are added. @type {(() => void) | undefined} */
  #removeListeners;
  #done = false;

  /** @param {any} stream @param {{ destroyOnReturn?: boolean }} [options] */
  constructor(stream, options) {
    this.stream = stream;
    this.#destroyOnReturn = options?.destroyOnReturn !== false;
  }

  #addListeners() {
    this.stream.on('readable', this.#resolveRequests);
    this.#removeListeners = finished(this.stream, { writable: false }, (/** @type {unknown} */ error) => {
      this.#outcome = error ?? null;
      this.#resolveRequests();
    });
  }

  /**
   * Returns the next iterator result, or undefined if no data is available yet.
   * @returns {Step | Promise<Step> | undefined}
   */
  #readStep() {
    const value = this.#done || this.stream.destroyed ? null : this.stream.read();
    if (typeof value?.then === 'function') return value.then((/** @type {unknown} */ settled) => ({ value: settled, done: false }), this.throw.bind(this));
    if (value !== null) return { value, done: false };
    if (this.#done || this.#outcome === null) return this.return(undefined);
    return this.#outcome ? this.throw(this.#outcome) : undefined;
  }

  #resolveRequests = () => {
    for (let request = this.#pendingRequests.shift(); request; request = this.#pendingRequests.shift()) {
      const step = this.#readStep();
      if (!step) return void this.#pendingRequests.unshift(request);
      request.resolve(step);
    }
  };

  /** @returns {Promise<Step>} */
  next() {
    if (!this.#removeListeners && !this.#done) this.#addListeners();
    const step = this.#pendingRequests.length === 0 && this.#readStep();
    if (step) return Promise.resolve(step);
    this.#pendingRequests.push(Promise.withResolvers());
    return this.#pendingRequests[this.#pendingRequests.length - 1].promise;
  }

  #finish() {
    if (this.#done) return;
    this.#done = true;
    const { stream } = this;
    if (this.#removeListeners && (this.#outcome || this.#destroyOnReturn) && (this.#outcome === undefined || stream._readableState.autoDestroy)) {
      destroy(stream);
    } else {
      stream.off('readable', this.#resolveRequests);
      this.#removeListeners?.();
    }
    this.#resolveRequests();
  }

  /** @param {unknown} value @returns {Promise<Step>} */
  return(value) {
    this.#finish();
    return Promise.resolve({ value, done: true });
  }

  /** @param {unknown} error @returns {Promise<Step>} */
  throw(error) {
    this.#finish();
    return Promise.reject(error);
  }

  [Symbol.asyncIterator]() { return this; }
}

/** @param {any} stream @param {{ destroyOnReturn?: boolean }} [options] */
exports.iterate = (stream, options) => new StreamIterator(stream, options);

/**
 * Implements Readable.from. `Class` is Readable or Duplex.
 * @param {any} Class @param {any} iterable @param {object} [options]
 */
exports.from = function from(Class, iterable, options) {
  if (typeof iterable === 'string' || iterable instanceof Buffer) {
    return new Class({ objectMode: true, ...options, read() { this.push(iterable); this.push(null); } });
  }
  if (!isIterable(iterable)) throw invalidArgType('iterable', 'an instance of Iterable', iterable);
  const isAsync = !!iterable[Symbol.asyncIterator];
  const iterator = isAsync ? iterable[Symbol.asyncIterator]() : iterable[Symbol.iterator]();
  const stream = new Class({ objectMode: true, highWaterMark: 1, ...options });
  let pulling = false;

  const fail = (/** @type {unknown} */ error) => stream.destroy(error);

  /**
   * Pushes an iterator result, and returns whether to continue synchronously.
   * @param {IteratorResult<any>} step
   */
  function pushStep({ value, done }) {
    if (!done && typeof value?.then === 'function') return resumeAfter(value.then((/** @type {unknown} */ settled) => ({ value: settled })));
    if (!done && value === null) throw createError('TypeError', 'ERR_STREAM_NULL_VALUES', 'May not write null values to stream');
    pulling = stream.push(done ? null : value);
    return pulling;
  }

  /** @param {Promise<IteratorResult<unknown>>} step */
  function resumeAfter(step) {
    Promise.resolve(step).then(pull, fail);
    return false;
  }

  /** @param {IteratorResult<unknown>} [awaited] */
  function pull(awaited) {
    pulling = true;
    try {
      for (let more = !awaited || pushStep(awaited); more;) more = isAsync ? resumeAfter(iterator.next()) : pushStep(iterator.next());
    } catch (error) {
      fail(error);
    }
  }

  /** @param {unknown} error */
  async function closeIterator(error) {
    if (error && iterator.throw && (await iterator.throw(error)).done) return;
    await iterator.return?.();
  }

  stream._read = () => { if (!pulling) pull(); };
  /** @param {unknown} error @param {Function} callback */
  stream._destroy = (error, callback) => {
    closeIterator(error).then(() => nextTick(callback, error), (thrown) => nextTick(callback, thrown || error));
  };
  return stream;
};
