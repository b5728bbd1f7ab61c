const errors = require('internal/errors');
const { nextTick } = require('internal/schedule');
const finished = require('./finished.js');
const { canRead, canWrite, destroy, isIterable, isNodeStream, isReadableStream, isTransformStream, isWritableStream } = require('./predicates.js');

/** @typedef {(error: any, value?: unknown) => void} Callback */

/** One call of pipeline. It connects the stages, and destroys all of them if one fails. */
class Pipeline {
  /** @type {any} */
  #error;
  /** @type {unknown} */
  #value;
  #pending = 0;
  /** The streams that have not completed. @type {Set<any>} */
  #openStreams = new Set();
  /** Created for the first function stage, which receives its signal. @type {any} */
  #controller;
  #callback;

  /** @param {Callback} callback */
  constructor(callback) { this.#callback = callback; }

  /** @param {any} error */
  fail(error) {
    // An error causes premature-close errors in other streams, which may be reported first. Prefer the original error.
    if (!this.#error || this.#error.code === 'ERR_STREAM_PREMATURE_CLOSE') this.#error = error;
    const openStreams = [...this.#openStreams];
    this.#openStreams.clear();
    for (const stream of openStreams) destroy(stream, this.#error);
    this.#controller?.abort();
  }

  /**
   * Increments the pending count, and returns the callback that decrements it.
   * @returns {(error?: unknown) => void}
   */
  #addPending() {
    this.#pending++;
    return (error) => {
      if (error) this.fail(error);
      this.#pending--;
      if (this.#pending === 0) nextTick(this.#callback, this.#error, this.#value);
    };
  }

  /** @param {any} stream @param {boolean} readable @param {boolean} writable @param {boolean} last */
  #watchStream(stream, readable, writable, last, ignoresAbort = false) {
    const done = this.#addPending();
    this.#openStreams.add(stream);
    const cleanup = finished(stream, { readable, writable }, (/** @type {any} */ error) => {
      // A function stage that stops iterating destroys its source, which is not an error.
      if (ignoresAbort && error?.code === 'ABORT_ERR') error = undefined;
      if (!error) this.#openStreams.delete(stream);
      // Remove the error listener, so that it does not suppress errors for a later consumer of the last stream.
      if (!error && last && canRead(stream)) cleanup();
      done(error);
    });
  }

  /** @param {any[]} stages @param {boolean} end whether to end the last stream */
  connect(stages, end) {
    /** The output of the previous stage: a stream or an iterable. @type {any} */
    let output;
    stages.forEach((rawStage, index) => {
      const [first, last] = [index === 0, index === stages.length - 1];
      const stage = fromWeb(rawStage);
      if (typeof stage === 'function') {
        this.#controller ??= new (require('internal/abort').AbortController)();
        const context = { signal: this.#controller.signal };
        output = first ? stage(context) : stage(toIterable(output), context);
        if (last) output = this.#consumeResult(output);
        else if (!isIterable(output)) throw createInvalidReturnError('AsyncIterable', first ? 'source' : `transform[${index - 1}]`, output);
      } else if (first) {
        output = isNodeStream(stage) || isIterable(stage) ? stage : require('./compose.js').toDuplex(stage, 'body');
        if (isNodeStream(output)) this.#watchStream(output, true, false, false, typeof stages[1] === 'function');
      } else {
        const sink = canWrite(stage) ? stage : require('./compose.js').toDuplex(stage, 'body');
        if (sink.closed || sink.destroyed) throw errors.createError('Error', 'ERR_STREAM_UNABLE_TO_PIPE', 'Cannot pipe to a closed or destroyed stream');
        const ends = !last || (end && !sink._isStdio);
        if (ends) this.#watchStream(sink, !last, true, last);
        this.#pipeStage(output, sink, ends);
        output = sink;
      }
    });
    return output;
  }

  /** @param {any} source @param {any} sink @param {boolean} ends */
  #pipeStage(source, sink, ends) {
    if (!canRead(source)) {
      source = require('./readable.js').from(source);
      this.#watchStream(source, true, false, false);
    }
    source.pipe(sink, { end: ends });
    if (ends) return;
    const fail = (/** @type {unknown} */ error) => this.fail(error);
    sink.on('error', fail);
    finished(source, { writable: false }, () => sink.removeListener('error', fail));
  }

  /** Waits for the result of the final function stage, and returns it as a stream. @param {any} result */
  #consumeResult(result) {
    const stream = new (require('./transform.js').PassThrough)({ objectMode: true });
    if (typeof result?.then === 'function') {
      const done = this.#addPending();
      result.then((/** @type {unknown} */ value) => {
        this.#value = value;
        stream.end(value);
        done();
        for (const rest of this.#openStreams) destroy(rest);
      }, done);
    } else if (isIterable(result)) {
      this.#watchStream(stream, false, true, true);
      this.#pipeStage(result, stream, true);
    } else {
      throw createInvalidReturnError('AsyncIterable or Promise', 'destination', result);
    }
    return stream;
  }
}

/** @param {string} expected @param {string} name @param {unknown} value */
function createInvalidReturnError(expected, name, value) {
  return errors.createError('TypeError', 'ERR_INVALID_RETURN_VALUE', `Expected ${expected} to be returned from the "${name}" function but got ${errors.describeReceived(value)}.`);
}

/** @param {any} stage */
function fromWeb(stage) {
  if (isTransformStream(stage)) return require('./duplex.js').fromWeb(stage, { objectMode: true, allowHalfOpen: true });
  if (isWritableStream(stage)) return require('./writable.js').fromWeb(stage, { objectMode: true });
  return isReadableStream(stage) ? require('./readable.js').fromWeb(stage, { objectMode: true }) : stage;
}

/** @param {any} source */
function toIterable(source) {
  return isIterable(source) ? source : require('./readable.js').wrap(source);
}

/** @param {any[]} stages @param {Callback} callback @param {{ signal?: any, end?: boolean }} options */
function runPipeline(stages, callback, { signal, end } = {}) {
  if (stages.length === 1 && Array.isArray(stages[0])) [stages] = stages;
  if (stages.length < 2) throw errors.createError('TypeError', 'ERR_MISSING_ARGS', 'The "streams" argument must be specified');
  errors.validateAbortSignal(signal, 'options.signal');
  const abort = () => instance.fail(errors.createAbortError(signal.reason));
  const instance = new Pipeline((error, value) => {
    signal?.removeEventListener('abort', abort);
    callback(error, value);
  });
  const last = instance.connect(stages, end !== false);
  if (signal?.aborted) nextTick(abort);
  else signal?.addEventListener('abort', abort);
  return last;
}

/** @param {...any} stages */
function pipeline(...stages) {
  const callback = errors.validateFunction(stages.pop(), 'streams[stream.length - 1]');
  return runPipeline(stages, callback);
}

module.exports = { fromWeb, createInvalidReturnError, pipeline, runPipeline };
