const { createError, invalidArgType, invalidArgValue, validateAbortSignal, validateInteger, validateView } = require('internal/errors');
const { defineHidden, defineInterface, inspectAs, isObject, kInspect, kInternal, toDictionary } = require('internal/webidl');
const { Lock, Source } = require('./readable-source.js');
const { bindMethod, createHandledDeferred, createInvalidStateError, noop, promiseTry, toStrategy } = require('./support.js');

/** Enumerable as in Node, so that deep equality compares the internal state. */
const kState = Symbol('kState');

/** @typedef {InstanceType<typeof Source>} State */
/** @typedef {import('./readable-source.js').Algorithms} Algorithms */

/** Returns the state of a ReadableStream, or undefined for any other value. @type {(stream: any) => any} */
let getSource;

/** @param {unknown} stream @param {string} name */
function requireSource(stream, name) {
  const source = getSource(stream);
  if (!source) throw invalidArgType(name, 'an instance of ReadableStream', stream);
  return source;
}

/** @param {State} source */
const wrapSource = (source) => new ReadableStream(kInternal, source);

/** @param {Algorithms} algorithms */
const createByteSource = (algorithms, highWaterMark = 0) => new (require('./byte-source.js').ByteSource)(algorithms, { highWaterMark });

class ReadableStream {
  /** @type {State} */
  #source;

  /** @param {any} [underlying] @param {any} [strategy] */
  constructor(underlying = undefined, strategy = undefined) {
    this.#source = underlying === kInternal ? strategy : createSource(toDictionary(underlying, 'source'), strategy);
    this[kState] = this.#source;
  }

  get locked() { return this.#source.lock !== undefined; }

  /** @param {unknown} [reason] */
  cancel(reason = undefined) {
    return this.locked ? Promise.reject(createInvalidStateError('ReadableStream is locked')) : this.#source.cancel(reason);
  }

  /** @param {object} [options] */
  getReader(options = undefined) {
    const { mode } = toDictionary(options, 'options');
    if (mode !== undefined && `${mode}` !== 'byob') throw invalidArgValue('options.mode', mode);
    return mode === undefined ? new ReadableStreamDefaultReader(this) : new ReadableStreamBYOBReader(this);
  }

  /** @param {{ readable: unknown, writable: unknown }} transform @param {object} [options] */
  pipeThrough(transform, options = undefined) {
    const { readable, writable } = toDictionary(transform, 'transform');
    requireSource(readable, 'transform.readable');
    this.#pipe(writable, options).catch(noop);
    return readable;
  }

  /** @param {unknown} destination @param {object} [options] */
  pipeTo(destination, options = undefined) { return promiseTry(() => this.#pipe(destination, options)); }

  /** @param {unknown} destination @param {object} [options] */
  #pipe(destination, options) {
    const sink = require('./writable.js').requireSink(destination, 'destination');
    const settings = toDictionary(options, 'options');
    validateAbortSignal(settings.signal, 'options.signal');
    if (this.locked) throw createInvalidStateError('The ReadableStream is locked');
    if (sink.lock) throw createInvalidStateError('The WritableStream is locked');
    return require('./pipe.js').pipe(this.#source, sink, settings);
  }

  tee() { return tee(this.#source).map(wrapSource); }

  /** @param {object} [options] */
  values(options = undefined) { return new StreamIterator(new Lock(this.#source), !!toDictionary(options, 'options').preventCancel); }

  /** @param {any} iterable */
  static from(iterable) {
    const asynchronous = iterable?.[Symbol.asyncIterator];
    const method = asynchronous ?? iterable?.[Symbol.iterator];
    if (typeof method !== 'function') throw createError('TypeError', 'ERR_ARG_NOT_ITERABLE', `${iterable} must be iterable`);
    const iterator = method.call(iterable);
    const source = new Source({
      async pull() {
        const { done, value } = await iterator.next();
        const chunk = asynchronous || done ? value : await value;
        if (done) source.close();
        else if (source.open) source.enqueue(chunk);
      },
      cancel: (/** @type {unknown} */ reason) => iterator.return?.(reason),
    }, { highWaterMark: 0 });
    return wrapSource(source.start());
  }

  /** @param {number} depth @param {object} options */
  [kInspect](depth, options) {
    return inspectAs('ReadableStream', { locked: this.locked, state: this.#source.state, supportsBYOB: 'readInto' in this.#source }, depth, options);
  }

  // The symbols through which node:stream inspects a web stream.
  get [Symbol.for('nodejs.stream.disturbed')]() { return this.#source.disturbed; }
  get [Symbol.for('nodejs.stream.errored')]() { return this.#source.state === 'errored'; }
  get [Symbol.for('nodejs.stream.readable')]() { return this.#source.state === 'readable'; }
  get [Symbol.for('nodejs.webstream.isClosedPromise')]() {
    const source = this.#source;
    const ended = (source.ended ??= createHandledDeferred());
    if (source.state === 'closed') ended.resolve(undefined);
    else if (source.state === 'errored') ended.reject(source.reason);
    return ended;
  }

  static {
    getSource = (stream) => (isObject(stream) && #source in stream ? stream.#source : undefined);
  }
}
defineInterface(ReadableStream);
defineHidden(ReadableStream.prototype, Symbol.asyncIterator, ReadableStream.prototype.values);

/** @param {Record<string, any>} underlying @param {any} strategy */
function createSource(underlying, strategy) {
  const algorithms = { start: bindMethod(underlying, 'start', 'source'), pull: bindMethod(underlying, 'pull', 'source'), cancel: bindMethod(underlying, 'cancel', 'source') };
  const { type, autoAllocateChunkSize } = underlying;
  if (type === undefined) return new Source(algorithms, toStrategy(strategy, 1)).start();
  if (`${type}` !== 'bytes') throw invalidArgValue('source.type', type);
  if (strategy?.size !== undefined) throw createError('RangeError', 'ERR_INVALID_ARG_VALUE', "The property 'strategy.size' is invalid for a byte stream");
  if (autoAllocateChunkSize === 0) throw invalidArgValue('source.autoAllocateChunkSize', 0);
  const source = createByteSource(algorithms, toStrategy(strategy, 0).highWaterMark);
  source.autoAllocateChunkSize = autoAllocateChunkSize;
  return source.start();
}

/** @param {PromiseWithResolvers<any>['resolve']} resolve @param {(reason: unknown) => void} error @returns {import('./readable-source.js').ReadRequest} */
const createReadRequest = (resolve, error) => ({ chunk: (value) => resolve({ done: false, value }), close: (value) => resolve({ done: true, value }), error });

/** @type {(reader: Reader) => any} */
let getAttachedSource;

class Reader {
  /** @param {InstanceType<typeof Lock>} lock */
  constructor(lock) { this[kState] = lock; }

  get closed() { return this[kState].closed.promise; }
  /** @param {unknown} [reason] */
  cancel(reason = undefined) { return promiseTry(() => getAttachedSource(this).cancel(reason)); }
  releaseLock() { this[kState].release(); }

  static {
    getAttachedSource = (reader) => {
      if (!reader[kState].source) throw createInvalidStateError('The reader is not attached to a stream');
      return reader[kState].source;
    };
  }
}

class ReadableStreamDefaultReader extends Reader {
  /** @param {ReadableStream} stream */
  constructor(stream) { super(new Lock(requireSource(stream, 'stream'))); }

  read() { return new Promise((resolve, reject) => getAttachedSource(this).read(createReadRequest(resolve, reject))); }
}
defineInterface(ReadableStreamDefaultReader, []);

class ReadableStreamBYOBReader extends Reader {
  /** @param {ReadableStream} stream */
  constructor(stream) {
    const source = requireSource(stream, 'stream');
    if (!source.readInto) throw invalidArgValue('stream', stream, 'must be a byte stream');
    super(new Lock(source, true));
  }

  /** @param {any} view @param {object} [options] */
  read(view, options = undefined) {
    return new Promise((resolve, reject) => {
      const { min = 1 } = toDictionary(options, 'options');
      validateView(view, 'view');
      validateInteger(min, 'options.min', 1, (view.length ?? view.byteLength) || 1);
      getAttachedSource(this).readInto(view, min, createReadRequest(resolve, reject));
    });
  }
}
defineInterface(ReadableStreamBYOBReader, []);

class StreamIterator {
  #lock;
  #preventCancel;
  /** The result of the previous call, which the next call awaits. @type {Promise<unknown> | undefined} */
  #previous;

  /** @param {InstanceType<typeof Lock>} lock @param {boolean} preventCancel */
  constructor(lock, preventCancel) {
    this.#lock = lock;
    this.#preventCancel = preventCancel;
  }

  /** @param {() => Promise<unknown>} step */
  #enqueueStep(step) { return (this.#previous = this.#previous ? this.#previous.then(step, step) : step()); }

  next() {
    return this.#enqueueStep(() => new Promise((resolve, reject) => {
      const lock = this.#lock;
      if (!lock.source) return resolve({ value: undefined, done: true });
      lock.source.read({
        chunk: (value) => resolve({ value, done: false }),
        close() { lock.release(); resolve({ value: undefined, done: true }); },
        error(reason) { lock.release(); reject(reason); },
      });
    }));
  }

  /** @param {unknown} [value] */
  return(value) {
    return this.#enqueueStep(async () => {
      const canceled = this.#preventCancel ? undefined : this.#lock.source?.cancel(value);
      this.#lock.release();
      await canceled;
      return { value, done: true };
    });
  }

  [Symbol.asyncIterator]() { return this; }
}

/** https://streams.spec.whatwg.org/#readable-stream-tee @param {State} source @returns {State[]} */
function tee(source) {
  const lock = new Lock(source);
  const bytes = 'readInto' in source;
  const canceled = Promise.withResolvers();
  /** @type {unknown[]} */
  const reasons = [];
  let cancellations = 0;
  let reading = false;
  let readAgain = false;

  /** @type {import('./readable-source.js').ReadRequest} */
  const request = {
    // Delay by one job, so that an error, which is reported through a promise, precedes the chunk.
    chunk: (chunk) => void Promise.resolve().then(() => {
      readAgain = false;
      branches.forEach((branch, index) => branch.open && branch.enqueue(bytes && index ? chunk.slice() : chunk));
      reading = false;
      if (readAgain) pull();
    }),
    close() {
      for (const branch of branches) branch[bytes ? 'end' : 'close']();
      if (cancellations < 2) canceled.resolve(undefined);
    },
    error: noop,
  };
  function pull() {
    readAgain = reading;
    if (reading) return;
    reading = true;
    source.read(request);
  }
  /** @type {any[]} */
  const branches = [0, 1].map((index) => {
    /** @param {unknown} reason */
    function cancel(reason) {
      reasons[index] = reason;
      cancellations++;
      if (cancellations === 2) canceled.resolve(source.cancel(reasons));
      return canceled.promise;
    }
    return (bytes ? createByteSource({ pull, cancel }) : new Source({ pull, cancel }, { highWaterMark: 1 })).start();
  });
  lock.closed.promise.catch((reason) => {
    for (const branch of branches) branch.error(reason);
    if (cancellations < 2) canceled.resolve(undefined);
  });
  return branches;
}

/**
 * Creates a byte stream for a built-in. `pull` receives the ByteSource instead of a controller.
 * @param {{ pull(source: any): unknown, cancel?: Function }} algorithms
 */
function createByteStream({ pull, cancel }, highWaterMark = 0) {
  /** @type {any} */
  const source = createByteSource({ pull: () => pull(source), cancel }, highWaterMark);
  return wrapSource(source.start());
}

/** @param {Uint8Array} bytes */
const createStreamFromBytes = (bytes) => createByteStream({
  pull(source) {
    if (bytes.length > 0) source.enqueue(bytes.slice());
    source.end();
  },
});

module.exports = { ReadableStream, ReadableStreamDefaultReader, ReadableStreamBYOBReader, createByteStream, getSource, createStreamFromBytes, wrapSource };
