const { createError } = require('internal/errors');
const { defineInterface, kInternal, requireInternal, toDictionary } = require('internal/webidl');
const { Source } = require('./readable-source.js');
const { wrapSource } = require('./readable.js');
const { bindMethod, createInvalidStateError, promiseTry, toStrategy } = require('./support.js');
const { WritableStream, requireSink } = require('./writable.js');

/** Enumerable as in Node, so that deep equality compares the internal state. */
const kState = Symbol('kState');

/** The state of a transform stream. */
class Transformation {
  /** Pending while the readable side applies backpressure. @type {PromiseWithResolvers<void> | undefined} */
  #backpressure = Promise.withResolvers();
  /** The outcome of flush or cancel, of which only one runs. @type {Promise<void> | undefined} */
  #finished;
  #controller = new TransformStreamDefaultController(kInternal, this);

  /** @param {Record<string, any>} transformer @param {unknown} writableStrategy @param {unknown} readableStrategy */
  constructor(transformer, writableStrategy, readableStrategy) {
    const [start, transform, flush, cancel] = ['start', 'transform', 'flush', 'cancel'].map((name) => bindMethod(transformer, name, 'transformer'));
    const started = Promise.withResolvers();
    this.writable = new WritableStream({
      start: () => started.promise,
      write: (/** @type {unknown} */ chunk) => this.#write(chunk, transform),
      close: () => this.#finish(() => flush?.(this.#controller), this.source, () => this.source.close()),
      abort: (/** @type {unknown} */ reason) => this.#finish(() => cancel?.(reason), this.source, () => this.source.error(reason)),
    }, writableStrategy);
    this.sink = requireSink(this.writable, 'writable');
    this.source = new Source({
      start: () => started.promise,
      pull: () => this.#clearBackpressure(),
      cancel: (/** @type {unknown} */ reason) => this.#finish(() => cancel?.(reason), this.sink, () => this.errorWritable(reason)),
    }, toStrategy(readableStrategy, 0)).start();
    this.readable = wrapSource(this.source);
    started.resolve(start?.(this.#controller));
  }

  /** @param {unknown} chunk @param {Function} [transform] */
  async #write(chunk, transform) {
    if (this.#backpressure) await this.#backpressure.promise;
    if (this.sink.failed) throw this.sink.reason;
    try {
      await (transform ? transform(chunk, this.#controller) : this.enqueue(chunk));
    } catch (reason) {
      this.error(reason);
      throw reason;
    }
  }

  /** @param {() => unknown} algorithm @param {{ state: string, reason: unknown }} otherSide @param {() => void} endOtherSide @returns {Promise<void>} */
  #finish(algorithm, otherSide, endOtherSide) {
    return (this.#finished ??= promiseTry(algorithm).then(() => {
      if (otherSide.state === 'errored') throw otherSide.reason;
      endOtherSide();
    }, (reason) => {
      this.error(reason);
      throw reason;
    }));
  }

  #clearBackpressure() {
    this.#backpressure?.resolve();
    this.#backpressure = undefined;
  }

  /** @param {unknown} chunk */
  enqueue(chunk) {
    if (!this.source.open) throw createInvalidStateError('Unable to enqueue');
    try {
      this.source.enqueue(chunk);
    } catch (reason) {
      this.errorWritable(reason);
      throw reason;
    }
    if (!this.source.needsData) this.#backpressure ??= Promise.withResolvers();
  }

  /** @param {unknown} reason */
  error(reason) {
    this.source.error(reason);
    this.errorWritable(reason);
  }

  /** @param {unknown} reason */
  errorWritable(reason) {
    this.sink.error(reason);
    this.#clearBackpressure();
  }
}

class TransformStreamDefaultController {
  #state;

  /** @param {symbol} key @param {Transformation} state */
  constructor(key, state) {
    requireInternal(key);
    this.#state = state;
  }

  /** @returns {number | null} */
  get desiredSize() { return this.#state.source.desiredSize; }
  /** @param {unknown} [chunk] */
  enqueue(chunk = undefined) { this.#state.enqueue(chunk); }
  /** @param {unknown} [reason] */
  error(reason = undefined) { this.#state.error(reason); }

  terminate() {
    this.#state.source.close();
    this.#state.errorWritable(createInvalidStateError('TransformStream has been terminated'));
  }
}
defineInterface(TransformStreamDefaultController, []);

class TransformStream {
  /** @param {object} [transformer] @param {object} [writableStrategy] @param {object} [readableStrategy] */
  constructor(transformer = undefined, writableStrategy = undefined, readableStrategy = undefined) {
    const methods = toDictionary(transformer, 'transformer');
    for (const key of ['readableType', 'writableType']) {
      if (methods[key] !== undefined) throw createError('RangeError', 'ERR_INVALID_ARG_VALUE', `The property 'transformer.${key}' is invalid`);
    }
    this[kState] = new Transformation(methods, writableStrategy, readableStrategy);
  }

  get readable() { return this[kState].readable; }
  get writable() { return this[kState].writable; }
}
defineInterface(TransformStream, ['readable', 'writable']);

module.exports = { TransformStream, TransformStreamDefaultController };
