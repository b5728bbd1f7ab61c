const { defineInterface, kInternal, requireInternal } = require('internal/webidl');
const { Queue, createHandledDeferred, createInvalidStateError, createRejectedDeferred, noop, promiseTry } = require('./support.js');

/** @typedef {{ chunk(value: any): void, close(value?: any): void, error(reason: any): void }} ReadRequest */
/** @typedef {{ start?: Function, pull?: Function, cancel?: Function }} Algorithms */

/** The state of a reader, which locks a stream. */
class Lock {
  /** @type {Source | undefined} */
  source;
  requests = new Queue();
  closed = createHandledDeferred();

  /** @param {Source} source */
  constructor(source, byob = false) {
    if (source.lock) throw createInvalidStateError('ReadableStream is locked');
    this.source = source;
    this.byob = byob;
    source.lock = this;
    if (source.state === 'closed') this.closed.resolve(undefined);
    else if (source.state === 'errored') this.closed.reject(source.reason);
  }

  release() {
    const { source } = this;
    if (!source) return;
    const error = createInvalidStateError('Reader released');
    if (source.state === 'readable') this.closed.reject(error);
    else this.closed = createRejectedDeferred(error);
    source.onReleased();
    source.lock = undefined;
    this.source = undefined;
    this.requests.drain((request) => request.error(createInvalidStateError('Releasing reader')));
  }
}

/** The state of a readable stream together with that of its default controller. */
class Source {
  /** @type {'readable' | 'closed' | 'errored'} */
  state = 'readable';
  /** @type {unknown} */
  reason;
  disturbed = false;
  /** @type {Lock | undefined} */
  lock;
  /**
   * Settles when the stream closes or errors, for stream.finished.
   * @type {PromiseWithResolvers<void> | undefined}
   */
  ended;
  queue = new Queue();
  /** @type {any} */
  controller;
  closeRequested = false;
  #started = false;
  #pulling = false;
  #pullAgain = false;

  /** Enumerable as in Node, so that a readable stream is deeply equal only to itself. */
  onPulled = () => {
    this.#pulling = false;
    if (this.#pullAgain) this.pullIfNeeded();
  };

  /** @param {Algorithms} algorithms @param {import('./support.js').Strategy} strategy */
  constructor(algorithms, strategy) {
    this.algorithms = algorithms;
    this.strategy = strategy;
  }

  /** @param {unknown} controller */
  start(controller = new ReadableStreamDefaultController(kInternal, this)) {
    this.controller = controller;
    Promise.resolve(this.algorithms.start?.(controller)).then(() => {
      this.#started = true;
      this.pullIfNeeded();
    }, (reason) => this.error(reason));
    return this;
  }

  get open() { return this.state === 'readable' && !this.closeRequested; }
  get waiting() { return this.lock !== undefined && this.lock.requests.length > 0; }
  get needsData() { return this.open && this.#started && (this.waiting || this.queue.size < this.strategy.highWaterMark); }

  get desiredSize() {
    if (this.state === 'readable') return this.strategy.highWaterMark - this.queue.size;
    return this.state === 'closed' ? 0 : null;
  }

  pullIfNeeded() {
    const { pull } = this.algorithms;
    if (!pull || !this.needsData) return;
    this.#pullAgain = this.#pulling;
    if (this.#pulling) return;
    this.#pulling = true;
    promiseTry(() => pull(this.controller)).then(this.onPulled, (reason) => this.error(reason));
  }

  /** @param {any} chunk */
  enqueue(chunk) {
    if (!this.open) throw createInvalidStateError('Controller is already closed');
    if (this.waiting) {
      this.lock?.requests.shift().chunk(chunk);
    } else {
      try {
        const { size } = this.strategy;
        this.queue.push(chunk, size ? +size(chunk) : 1);
      } catch (error) {
        this.error(error);
        throw error;
      }
    }
    this.pullIfNeeded();
  }

  /** Closes the stream once its queue has been read. */
  close() {
    if (!this.open) return;
    this.closeRequested = true;
    if (this.queue.length === 0) this.finish();
  }

  finish() {
    this.state = 'closed';
    this.algorithms = {};
    this.ended?.resolve();
    this.lock?.closed.resolve(undefined);
    if (!this.lock?.byob) this.lock?.requests.drain((request) => request.close());
  }

  /** @param {unknown} reason */
  error(reason) {
    if (this.state !== 'readable') return;
    this.state = 'errored';
    this.reason = reason;
    this.algorithms = {};
    this.resetQueue();
    this.ended?.reject(reason);
    this.lock?.closed.reject(reason);
    this.lock?.requests.drain((request) => request.error(reason));
  }

  /** @param {unknown} reason @returns {Promise<void>} */
  cancel(reason) {
    this.disturbed = true;
    if (this.state !== 'readable') return this.state === 'closed' ? Promise.resolve() : Promise.reject(this.reason);
    const { cancel } = this.algorithms;
    this.finish();
    this.lock?.requests.drain((request) => request.close());
    this.resetQueue();
    return promiseTry(() => cancel?.(reason)).then(noop);
  }

  /** @param {ReadRequest} request */
  read(request) {
    this.disturbed = true;
    if (this.state === 'closed') return request.close();
    if (this.state === 'errored') return request.error(this.reason);
    if (this.queue.length === 0) return this.wait(request);
    const chunk = this.queue.shift();
    this.onDequeued();
    request.chunk(chunk);
  }

  /** @param {ReadRequest} request */
  wait(request) {
    this.lock?.requests.push(request);
    this.pullIfNeeded();
  }

  /** Closes the stream or pulls, after a chunk is removed from the queue. */
  onDequeued() {
    if (this.closeRequested && this.queue.length === 0) this.finish();
    else this.pullIfNeeded();
  }

  resetQueue() { this.queue.drain(); }
  onReleased() {}
}

class ReadableStreamDefaultController {
  #source;

  /** @param {symbol} key @param {Source} source */
  constructor(key, source) {
    requireInternal(key);
    this.#source = source;
  }

  get desiredSize() { return this.#source.desiredSize; }
  /** @param {unknown} [chunk] */
  enqueue(chunk = undefined) { this.#source.enqueue(chunk); }
  /** @param {unknown} [reason] */
  error(reason = undefined) { this.#source.error(reason); }

  close() {
    if (!this.#source.open) throw createInvalidStateError('Controller is already closed');
    this.#source.close();
  }
}
defineInterface(ReadableStreamDefaultController, []);

module.exports = { Lock, ReadableStreamDefaultController, Source };
