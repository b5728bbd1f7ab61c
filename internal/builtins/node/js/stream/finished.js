const errors = require('internal/errors');
const { nextTick } = require('internal/schedule');
const { canRead, canWrite, getStreamError, hasEnded, hasFinished, isNodeStream, isReadable, isReadableStream, isWritable, isWritableStream } = require('./predicates.js');

/** @typedef {{ readable?: boolean, writable?: boolean, error?: boolean, signal?: any }} Options */
/** @typedef {(error?: unknown) => void} Callback */

/**
 * Returns the event listeners that call `done` when a Node stream has completed.
 * @param {any} stream @param {Options} options @param {Callback} done
 */
function createListeners(stream, options, done) {
  const waitsForEnd = options.readable ?? canRead(stream);
  const waitsForFinish = options.writable ?? canWrite(stream);
  const state = stream._writableState ?? stream._readableState;
  // A stream that closes automatically is complete only after 'close'.
  const willClose = !!state?.autoDestroy && state.emitClose && state.closed === false && waitsForEnd === canRead(stream) && waitsForFinish === canWrite(stream);
  let ended = !waitsForEnd || hasEnded(stream);
  let finished = !waitsForFinish || hasFinished(stream);

  const finishIfComplete = () => { if (ended && finished && (!willClose || stream.destroyed)) done(); };
  function close() {
    const complete = (ended || !stream._readableState || hasEnded(stream)) && (finished || hasFinished(stream));
    done(getStreamError(stream) ?? (complete ? undefined : errors.createError('Error', 'ERR_STREAM_PREMATURE_CLOSE', 'Premature close')));
  }

  if (stream.closed === true || state?.closed) {
    nextTick(close);
  } else if (!willClose && (state?.errorEmitted || ((!waitsForEnd || isReadable(stream) === false) && (!waitsForFinish || (finished && !state?.pendingcb && !isWritable(stream)))))) {
    nextTick(() => done(getStreamError(stream) ?? undefined));
  }
  return {
    end() {
      ended = true;
      // A legacy stream does not emit 'finish'.
      finished ||= !stream._writableState && !stream.writable;
      finishIfComplete();
    },
    finish() {
      finished = true;
      finishIfComplete();
    },
    close,
    ...(options.error === false ? {} : { error: done }),
    ...(!willClose && typeof stream.aborted === 'boolean' ? { aborted: close } : {}),
  };
}

/**
 * Calls `callback` when `stream` ends, fails or closes prematurely. Returns a function that removes the listeners.
 * @param {any} stream @param {any} options @param {any} [callback]
 */
module.exports = function finished(stream, options, callback) {
  if (callback === undefined) [options, callback] = [{}, options];
  options = errors.validateObject(options ?? {}, 'options');
  const { signal } = options;
  errors.validateFunction(callback, 'callback');
  errors.validateAbortSignal(signal, 'options.signal');

  let settled = false;
  /** @type {Callback} */
  const done = (error) => {
    if (settled) return;
    settled = true;
    signal?.removeEventListener('abort', abort);
    callback.apply(stream, error === undefined ? [] : [error]);
  };
  /** @type {[string, Callback][]} */
  let listeners = [];
  if (isNodeStream(stream)) {
    listeners = Object.entries(createListeners(stream, options, done));
  } else if (isReadableStream(stream) || isWritableStream(stream)) {
    require('./web.js').closed(stream).then(() => nextTick(done), (/** @type {unknown} */ error) => nextTick(done, error));
  } else {
    throw errors.invalidArgType('stream', 'an instance of ReadableStream, WritableStream, or Stream', stream);
  }
  function cleanup() {
    settled = true;
    signal?.removeEventListener('abort', abort);
    for (const [event, listener] of listeners) stream.removeListener(event, listener);
  }
  function abort() {
    done(errors.createAbortError(signal.reason));
    cleanup();
  }
  for (const [event, listener] of listeners) stream.on(event, listener);
  if (signal?.aborted) nextTick(abort);
  else signal?.addEventListener('abort', abort);
  return cleanup;
};
