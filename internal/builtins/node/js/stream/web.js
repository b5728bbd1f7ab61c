// Adapters between Node streams and web streams.

const errors = require('internal/errors');
const { nextTick } = require('internal/schedule');
const finished = require('./finished.js');
const { canRead, canWrite, destroy, isReadableStream, isWritableStream } = require('./predicates.js');

/** @typedef {(error?: unknown) => void} Callback */

/**
 * Calls `callback` outside the promise job, so that its exceptions are uncaught exceptions and not rejections.
 * @param {Promise<unknown>} promise @param {Callback} callback
 */
function forwardToCallback(promise, callback) {
  promise.then(() => nextTick(callback), (error) => nextTick(callback, error ?? errors.createAbortError()));
}

/**
 * Returns the constructor options of a Node stream that wraps the web streams in `pair`.
 * @param {{ readable?: any, writable?: any }} pair
 */
exports.createAdapterOptions = function createAdapterOptions(pair) {
  if ('readable' in pair && !isReadableStream(pair.readable)) throw errors.invalidArgType('readableStream', 'an instance of ReadableStream', pair.readable);
  if ('writable' in pair && !isWritableStream(pair.writable)) throw errors.invalidArgType('writableStream', 'an instance of WritableStream', pair.writable);
  const reader = pair.readable?.getReader();
  const writer = pair.writable?.getWriter();
  return /** @type {PrototypeMethods} */ ({
    /** @param {Callback} callback */
    construct(callback) {
      for (const end of [reader, writer]) end?.closed.catch((/** @type {unknown} */ error) => this.destroy(error));
      callback();
    },
    read() {
      reader.read().then((/** @type {any} */ { done, value }) => this.push(done ? null : value), (/** @type {unknown} */ error) => this.destroy(error));
    },
    /** @param {unknown} chunk @param {string} _encoding @param {Callback} callback */
    write(chunk, _encoding, callback) { forwardToCallback(writer.write(chunk), callback); },
    /** @param {Callback} callback */
    final(callback) { forwardToCallback(writer.close(), callback); },
    /** @param {unknown} error @param {Callback} callback */
    destroy(error, callback) { forwardToCallback(Promise.allSettled([reader?.cancel(error), writer?.abort(error)]), () => callback(error)); },
  });
};

/** @param {any} error */
const toAbortError = (error) => error.code === 'ERR_STREAM_PREMATURE_CLOSE' ? errors.createAbortError(error) : error;

/** @param {any} stream @param {number} highWaterMark @param {boolean} objectMode */
const createStrategy = (stream, highWaterMark, objectMode) => objectMode || stream.readableEncoding
  ? { highWaterMark }
  : { highWaterMark, size: (/** @type {any} */ chunk) => chunk.byteLength ?? chunk.length };

/** @param {any} stream @param {{ strategy?: object }} [options] */
exports.toReadableStream = function toReadableStream(stream, options) {
  if (!canRead(stream)) throw errors.invalidArgType('streamReadable', 'an stream.Readable', stream);
  let cancelled = false;
  return new (require('stream/web').ReadableStream)({
    /** @param {any} controller */
    start(controller) {
      stream.pause();
      finished(stream, { writable: false }, (/** @type {unknown} */ error) => {
        if (error) controller.error(toAbortError(error));
        else if (!cancelled) controller.close();
      });
      stream.on('data', (/** @type {unknown} */ chunk) => {
        if (cancelled) return;
        controller.enqueue(chunk instanceof Uint8Array && !stream.readableObjectMode ? new Uint8Array(chunk) : chunk);
        if (controller.desiredSize <= 0) stream.pause();
      });
    },
    pull() { stream.resume(); },
    /** @param {unknown} reason */
    cancel(reason) {
      cancelled = true;
      destroy(stream, reason);
    },
  }, options?.strategy ?? createStrategy(stream, stream.readableHighWaterMark, stream.readableObjectMode));
};

/** @param {any} stream */
exports.toWritableStream = function toWritableStream(stream) {
  if (!canWrite(stream)) throw errors.invalidArgType('streamWritable', 'an stream.Writable', stream);
  const done = require('./promises.js').finished(stream, /** @type {any} */ ({ readable: false }));
  return new (require('stream/web').WritableStream)({
    /** @param {any} controller */
    start(controller) { done.catch((error) => controller.error(toAbortError(error))); },
    /** @param {unknown} chunk */
    write: (chunk) => stream.write(chunk) ? undefined : require('events').once(stream, 'drain'),
    close() {
      stream.end();
      return done;
    },
    /** @param {unknown} reason */
    abort(reason) { destroy(stream, reason); },
  }, createStrategy(stream, stream.writableHighWaterMark, stream.writableObjectMode));
};

/**
 * Returns a promise that settles when the web stream closes, without locking the stream.
 * @param {any} stream
 */
exports.closed = function closed(stream) {
  const closing = stream[Symbol.for('nodejs.webstream.isClosedPromise')];
  if (!closing) throw errors.unsupported('stream.finished on this web stream');
  return closing.promise;
};
