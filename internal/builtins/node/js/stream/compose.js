// stream.compose, stream.duplexPair and Duplex.from.

const errors = require('internal/errors');
const { nextTick } = require('internal/schedule');
const Duplex = require('./duplex.js');
const finished = require('./finished.js');
const { from } = require('./iteration.js');
const { createInvalidReturnError, fromWeb, runPipeline } = require('./pipeline.js');
const { canRead, canWrite, destroy, isIterable, isNodeStream } = require('./predicates.js');
const { PassThrough } = require('./transform.js');

/** @typedef {(error?: unknown) => void} Callback */

/**
 * Returns a duplex that writes to `input` and reads from `output`, either of which may be undefined.
 * @param {any} input @param {any} output @param {Promise<unknown>} [completion] delays 'finish'
 */
function joinStreams(input, output, completion) {
  const duplex = new Duplex({
    writable: !!input,
    readable: !!output,
    writableObjectMode: input?.writableObjectMode,
    readableObjectMode: output?.readableObjectMode,
    /** @param {unknown} chunk @param {string} encoding @param {Callback} callback */
    write(chunk, encoding, callback) {
      if (input.write(chunk, encoding)) callback();
      else input.once('drain', callback);
    },
    /** @param {Callback} callback */
    final(callback) {
      finished(input.end(), { readable: false }, (/** @type {unknown} */ error) => error || !completion ? callback(error) : completion.then(() => callback(), callback));
    },
    read() { output.resume(); },
    /** @param {unknown} error @param {Callback} callback */
    destroy(error, callback) {
      destroy(input, error);
      destroy(output, error);
      callback(error);
    },
  });
  /** @type {Callback} */
  const fail = (error) => { if (error) duplex.destroy(error); };
  completion?.catch(fail);
  if (input) finished(input, { readable: false }, fail);
  if (output) {
    finished(output, { writable: false }, fail);
    output.pause().on('data', (/** @type {unknown} */ chunk) => { if (!duplex.push(chunk)) output.pause(); }).on('end', () => duplex.push(null));
  }
  return duplex;
}

/** @param {Function} body takes an async iterable, and returns another or a promise @param {string} name */
function fromFunction(body, name) {
  const input = new PassThrough({ objectMode: true, highWaterMark: 1 });
  const controller = new (require('internal/abort').AbortController)();
  input.on('error', () => controller.abort());
  const result = body(input[Symbol.asyncIterator](), { signal: controller.signal });
  if (isIterable(result)) return joinStreams(input, from(Duplex, result, { writable: false }));
  if (typeof result?.then === 'function') return joinStreams(input, undefined, Promise.resolve(result));
  throw createInvalidReturnError('Iterable, AsyncIterable or AsyncFunction', name, result);
}

/** Implements Duplex.from. @param {any} input @param {string} name @returns {any} */
function toDuplex(input, name) {
  const body = fromWeb(input);
  if (canRead(body) && canWrite(body)) return body;
  if (isNodeStream(body)) return canRead(body) ? joinStreams(undefined, body) : joinStreams(body, undefined);
  if (typeof body === 'function') return fromFunction(body, name);
  if (isIterable(body)) return from(Duplex, body, { writable: false });
  if (typeof body?.stream === 'function') return toDuplex(body.stream(), name);
  if (typeof body?.then === 'function') {
    return toDuplex((async function* () {
      const value = await body;
      if (value != null) yield value;
    })(), name);
  }
  if (typeof body?.writable === 'object' || typeof body?.readable === 'object') {
    return joinStreams(body.writable && toDuplex(body.writable, name), body.readable && toDuplex(body.readable, name));
  }
  throw errors.invalidArgType(name, 'an instance of Blob, ReadableStream, WritableStream, Stream, Iterable, AsyncIterable, Function, or Promise', body);
}

/** @param {...any} input */
function compose(...input) {
  if (input.length === 0) throw errors.createError('TypeError', 'ERR_MISSING_ARGS', 'The "streams" argument must be specified');
  if (input.length === 1) return toDuplex(input[0], 'body');
  const stages = input.map((stage, index) => isNodeStream(stage) ? stage : toDuplex(stage, `streams[${index}]`));
  stages.forEach((stage, index) => {
    if (index < stages.length - 1 && !canRead(stage)) throw errors.invalidArgValue(`streams[${index}]`, input[index], 'must be readable');
    if (index > 0 && !canWrite(stage)) throw errors.invalidArgValue(`streams[${index}]`, input[index], 'must be writable');
  });
  const [head, tail] = [stages[0], stages[stages.length - 1]];
  const completion = new Promise((resolve, reject) => { runPipeline(stages, (error) => error ? reject(error) : resolve(undefined)); });
  return joinStreams(canWrite(head) ? head : undefined, canRead(tail) ? tail : undefined, completion);
}

/**
 * Returns two duplex streams, each of which reads what is written to the other.
 * @param {object} [options]
 */
function duplexPair(options) {
  /**
   * For each side, the callback of the write that is waiting for that side to read.
   * @type {(Callback | undefined)[]}
   */
  const pendingCallbacks = [];
  /** @type {any[]} */
  const sides = [0, 1].map((index) => new Duplex({
    ...options,
    read() {
      const callback = pendingCallbacks[index];
      pendingCallbacks[index] = undefined;
      callback?.();
    },
    /** @param {any} chunk @param {string} _encoding @param {Callback} callback */
    write(chunk, _encoding, callback) {
      if (chunk.length === 0) return nextTick(callback);
      pendingCallbacks[1 - index] = callback;
      return sides[1 - index].push(chunk);
    },
    /** @param {Callback} callback */
    final(callback) { sides[1 - index].on('end', callback).push(null); },
  }));
  return sides;
}

module.exports = { compose, toDuplex, duplexPair };
