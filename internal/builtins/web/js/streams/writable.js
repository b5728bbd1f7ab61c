const { createError, invalidArgType } = require('internal/errors');
const { defineInterface, inspectAs, isObject, kInspect, kInternal, requireInternal, toDictionary } = require('internal/webidl');
const { Queue, bindMethod, createHandledDeferred, createInvalidStateError, createRejectedDeferred, promiseTry, toStrategy } = require('./support.js');

/** Enumerable as in Node, so that deep equality compares the internal state. */
const kState = Symbol('kState');

/** @typedef {PromiseWithResolvers<any>} Deferred */

/** The state of a writer, which locks a stream. */
class WriteLock {
  /** @type {Sink | undefined} */
  sink;
  ready = createHandledDeferred();
  closed = createHandledDeferred();

  /** @param {Sink} sink */
  constructor(sink) {
    if (sink.lock) throw createInvalidStateError('WritableStream is locked');
    this.sink = sink;
    sink.lock = this;
    if (sink.failed) this.ready.reject(sink.reason);
    else if (!sink.backpressure || sink.closing) this.ready.resolve(undefined);
    if (sink.state === 'closed') this.closed.resolve(undefined);
    else if (sink.state === 'errored') this.closed.reject(sink.reason);
  }

  /**
   * Rejects the `ready` or `closed` promise, replacing it in case it had already settled.
   * @param {'ready' | 'closed'} promiseName @param {unknown} reason
   */
  fail(promiseName, reason) {
    this[promiseName].reject(reason);
    this[promiseName] = createRejectedDeferred(reason);
  }

  release() {
    if (!this.sink) return;
    const error = createInvalidStateError('Writer has been released');
    this.fail('ready', error);
    this.fail('closed', error);
    this.sink.lock = undefined;
    this.sink = undefined;
  }
}

/** The state of a writable stream together with that of its controller. */
class Sink {
  /** @type {'writable' | 'erroring' | 'errored' | 'closed'} */
  state = 'writable';
  /** @type {unknown} */
  reason;
  /** @type {WriteLock | undefined} */
  lock;
  backpressure = false;
  ended = createHandledDeferred();
  /** @type {any} */
  #abortController;
  /** The chunks and their write promises. The first write may be in progress. */
  #queue = new Queue();
  /** @type {Deferred | undefined} */
  #closeRequest;
  /** @type {{ done: Deferred, reason: unknown, wasErroring: boolean } | undefined} */
  #abortRequest;
  /** Whether the underlying sink is starting, writing or closing. */
  #busy = true;
  #controller = new WritableStreamDefaultController(kInternal, this);

  /** @param {{ start?: Function, write?: Function, close?: Function, abort?: Function }} algorithms @param {import('./support.js').Strategy} strategy */
  constructor(algorithms, strategy) {
    this.algorithms = algorithms;
    this.strategy = strategy;
    this.#updateBackpressure();
    Promise.resolve(algorithms.start?.(this.#controller)).then(() => this.#advanceQueue(), (reason) => this.#onSinkError(reason));
  }

  get failed() { return this.state === 'erroring' || this.state === 'errored'; }
  get closing() { return this.#closeRequest !== undefined || this.state === 'closed'; }

  get desiredSize() {
    if (this.state === 'writable') return this.strategy.highWaterMark - this.#queue.size;
    return this.failed ? null : 0;
  }

  /** @param {unknown} chunk */
  write(chunk) {
    if (this.state === 'errored') return Promise.reject(this.reason);
    if (this.closing) return Promise.reject(createInvalidStateError('WritableStream is closed'));
    const done = Promise.withResolvers();
    try {
      const { size } = this.strategy;
      if (!this.failed) this.#queue.push({ chunk, done }, size ? +size(chunk) : 1);
    } catch (error) {
      this.error(error);
    }
    if (this.failed) return Promise.reject(this.reason);
    this.#updateBackpressure();
    if (!this.#busy) this.#advanceQueue();
    return done.promise;
  }

  close() {
    if (this.closing || this.state === 'errored') return Promise.reject(createInvalidStateError('WritableStream is closed'));
    const done = Promise.withResolvers();
    this.#closeRequest = done;
    if (this.state === 'writable') this.lock?.ready.resolve(undefined);
    if (!this.#busy) this.#advanceQueue();
    return done.promise;
  }

  /** @param {unknown} reason */
  abort(reason) {
    if (this.state === 'closed' || this.state === 'errored') return Promise.resolve();
    this.abortController.abort(reason);
    if (/** @type {string} */ (this.state) === 'errored') return Promise.resolve();
    const { done } = (this.#abortRequest ??= { done: Promise.withResolvers(), reason, wasErroring: this.state === 'erroring' });
    this.error(reason);
    return done.promise;
  }

  get abortController() { return (this.#abortController ??= new (require('internal/abort').AbortController)()); }

  /** @param {unknown} reason */
  error(reason) {
    if (this.state !== 'writable') return;
    this.state = 'erroring';
    this.reason = reason;
    this.lock?.fail('ready', reason);
    if (!this.#busy) this.#advanceQueue();
  }

  /** Handles a failed operation of the underlying sink. @param {unknown} reason */
  #onSinkError(reason) {
    this.error(reason);
    this.#advanceQueue();
  }

  /** Starts the next operation. Call it only when none is in progress. */
  #advanceQueue() {
    this.#busy = false;
    if (this.state === 'erroring') return this.#finishErroring();
    if (this.state !== 'writable') return;
    if (this.#queue.length > 0) this.#writeNext();
    else if (this.#closeRequest) this.#closeNow(this.#closeRequest);
  }

  #writeNext() {
    this.#busy = true;
    promiseTry(() => this.algorithms.write?.(this.#queue.peek().chunk, this.#controller)).then(() => {
      this.#queue.shift().done.resolve();
      this.#updateBackpressure();
      this.#advanceQueue();
    }, (reason) => {
      this.#queue.shift().done.reject(reason);
      this.#onSinkError(reason);
    });
  }

  /** @param {Deferred} request */
  #closeNow(request) {
    this.#busy = true;
    promiseTry(() => this.algorithms.close?.()).then(() => {
      request.resolve(undefined);
      this.#abortRequest?.done.resolve(undefined);
      this.state = 'closed';
      this.lock?.closed.resolve(undefined);
      this.ended.resolve(undefined);
    }, (reason) => {
      request.reject(reason);
      this.#abortRequest?.done.reject(reason);
      this.#abortRequest = undefined;
      this.#onSinkError(reason);
    });
  }

  #finishErroring() {
    this.state = 'errored';
    this.#queue.drain(({ done }) => done.reject(this.reason));
    const rejectPending = () => {
      for (const deferred of [this.#closeRequest, this.lock?.closed, this.ended]) deferred?.reject(this.reason);
    };
    const request = this.#abortRequest;
    if (request?.wasErroring) request.done.reject(this.reason);
    if (!request || request.wasErroring) return rejectPending();
    promiseTry(() => this.algorithms.abort?.(request.reason)).then(() => request.done.resolve(undefined), request.done.reject).then(rejectPending);
  }

  #updateBackpressure() {
    const backpressure = this.#queue.size >= this.strategy.highWaterMark;
    if (this.state !== 'writable' || this.closing || backpressure === this.backpressure) return;
    this.backpressure = backpressure;
    if (!this.lock) return;
    if (backpressure) this.lock.ready = createHandledDeferred();
    else this.lock.ready.resolve(undefined);
  }
}

class WritableStreamDefaultController {
  #sink;

  /** @param {symbol} key @param {Sink} sink */
  constructor(key, sink) {
    requireInternal(key);
    this.#sink = sink;
  }

  /** @returns {unknown} */
  get signal() { return this.#sink.abortController.signal; }
  /** @param {unknown} [reason] */
  error(reason = undefined) { this.#sink.error(reason); }
}
defineInterface(WritableStreamDefaultController, []);

/** @type {(stream: any, name: string) => Sink} */
let requireSink;

class WritableStream {
  /** @type {Sink} */
  #sink;

  /** @param {any} [underlying] @param {any} [strategy] */
  constructor(underlying = undefined, strategy = undefined) {
    const methods = toDictionary(underlying, 'sink');
    if (methods.type !== undefined) throw createError('RangeError', 'ERR_INVALID_ARG_VALUE', `The argument 'type' is invalid. Received '${methods.type}'`);
    const algorithms = Object.fromEntries(['start', 'write', 'close', 'abort'].map((name) => [name, bindMethod(methods, name, 'sink')]));
    this.#sink = new Sink(algorithms, toStrategy(strategy, 1));
    this[kState] = this.#sink;
  }

  get locked() { return this.#sink.lock !== undefined; }
  /** @param {unknown} [reason] */
  abort(reason = undefined) { return this.locked ? Promise.reject(createInvalidStateError('WritableStream is locked')) : this.#sink.abort(reason); }
  close() { return this.locked ? Promise.reject(createInvalidStateError('WritableStream is locked')) : this.#sink.close(); }
  getWriter() { return new WritableStreamDefaultWriter(this); }

  /** @param {number} depth @param {object} options */
  [kInspect](depth, options) { return inspectAs('WritableStream', { locked: this.locked, state: this.#sink.state }, depth, options); }

  // The symbols through which node:stream inspects a web stream.
  get [Symbol.for('nodejs.stream.errored')]() { return this.#sink.state === 'errored'; }
  get [Symbol.for('nodejs.stream.writable')]() { return this.#sink.state === 'writable'; }
  get [Symbol.for('nodejs.webstream.isClosedPromise')]() { return this.#sink.ended; }

  static {
    requireSink = (stream, name) => {
      if (!isObject(stream) || !(#sink in stream)) throw invalidArgType(name, 'an instance of WritableStream', stream);
      return stream.#sink;
    };
  }
}
defineInterface(WritableStream);

class WritableStreamDefaultWriter {
  /** @param {WritableStream} stream */
  constructor(stream) { this[kState] = new WriteLock(requireSink(stream, 'stream')); }

  #sink() {
    if (!this[kState].sink) throw createInvalidStateError('Writer is not bound to a WritableStream');
    return this[kState].sink;
  }

  get closed() { return this[kState].closed.promise; }
  get ready() { return this[kState].ready.promise; }
  get desiredSize() { return this.#sink().desiredSize; }
  /** @param {unknown} [chunk] */
  write(chunk = undefined) { return promiseTry(() => this.#sink().write(chunk)); }
  /** @param {unknown} [reason] */
  abort(reason = undefined) { return promiseTry(() => this.#sink().abort(reason)); }
  close() { return promiseTry(() => this.#sink().close()); }
  releaseLock() { this[kState].release(); }
}
defineInterface(WritableStreamDefaultWriter, ['desiredSize']);

module.exports = { WritableStream, WritableStreamDefaultController, WritableStreamDefaultWriter, WriteLock, requireSink };
