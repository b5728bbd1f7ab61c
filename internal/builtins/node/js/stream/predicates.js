// Predicates for any kind of stream: node:stream's, a package's own implementation, a legacy stream or a web stream.

const { createAbortError } = require('internal/errors');
const { nextTick } = require('internal/schedule');

/** @typedef {(stream: any) => boolean} Test */

/** @type {Test} */
const canRead = (stream) => typeof stream?.pipe === 'function' && typeof stream.on === 'function' &&
  (!stream._writableState || (!!stream._readableState && stream._readableState.readable !== false));

/** @type {Test} */
const canWrite = (stream) => typeof stream?.write === 'function' && typeof stream.on === 'function' &&
  (!stream._readableState || stream._writableState?.writable !== false);

/** @type {Test} */
const isNodeStream = (stream) => !!(stream?._readableState || stream?._writableState) || canRead(stream) || canWrite(stream);

/** @type {Test} */
const isReadableStream = (stream) => typeof stream?.getReader === 'function' && !isNodeStream(stream);

/** @type {Test} */
const isWritableStream = (stream) => typeof stream?.getWriter === 'function' && !isNodeStream(stream);

/** @type {Test} */
const isTransformStream = (stream) => isReadableStream(stream?.readable) && isWritableStream(stream.writable);

/** @type {Test} */
const isIterable = (value) => typeof (value?.[Symbol.asyncIterator] ?? value?.[Symbol.iterator]) === 'function';

/** @param {any} stream */
const getStreamError = (stream) => stream._writableState?.errored || stream._readableState?.errored || null;

/** Whether all data has been read, even if 'end' has not been emitted yet. @type {Test} */
const hasEnded = (stream) => !stream._readableState?.errored &&
  !!(stream._readableState?.endEmitted || (stream._readableState?.ended && stream._readableState.length === 0));

/** Whether all data has been written, even if 'finish' has not been emitted yet. @type {Test} */
const hasFinished = (stream) => stream.writableFinished === true ||
  (!stream._writableState?.errored && !!(stream._writableState?.finished || (stream._writableState?.ended && stream._writableState.length === 0)));

/**
 * Reads a state flag that web streams expose through one of Node's symbols.
 * @param {any} stream @param {string} flag
 */
const getWebStreamFlag = (stream, flag) => stream?.[Symbol.for(`nodejs.stream.${flag}`)];

/** @param {any} stream */
const isDestroyed = (stream) => isNodeStream(stream) ? !!(stream.destroyed || (stream._writableState ?? stream._readableState)?.destroyed) : null;

/** @param {any} stream */
const isReadable = (stream) => getWebStreamFlag(stream, 'readable') ??
  (typeof stream?.readable === 'boolean' ? stream.readable && canRead(stream) && !isDestroyed(stream) && !stream._readableState?.endEmitted : null);

/** @param {any} stream */
const isWritable = (stream) => getWebStreamFlag(stream, 'writable') ??
  (typeof stream?.writable === 'boolean' ? stream.writable && canWrite(stream) && !isDestroyed(stream) && !stream.writableEnded : null);

/** @type {Test} */
const isDisturbed = (stream) => !!(getWebStreamFlag(stream, 'disturbed') ?? (stream?.readableDidRead || stream?.readableAborted));

/** @type {Test} */
const isErrored = (stream) => !!stream && !!(getWebStreamFlag(stream, 'errored') ?? getStreamError(stream));

/**
 * Destroys a stream of any kind. If it is incomplete and `error` is omitted, the error is an AbortError.
 * @param {any} stream @param {unknown} [error]
 */
function destroy(stream, error) {
  if (!stream || isDestroyed(stream)) return;
  if (!error && (isReadable(stream) || isWritable(stream))) error = createAbortError();
  // Detach a server request's socket, so that it stays open for the response.
  if (stream.socket && stream.method && stream.url && !canWrite(stream)) stream.socket = null;
  if (typeof stream.destroy === 'function') stream.destroy(error);
  else if (typeof stream.close === 'function') stream.close();
  else nextTick(() => stream.emit('close'));
}

module.exports = {
  canRead, canWrite, destroy, getStreamError, hasEnded, hasFinished, isDestroyed, isDisturbed, isErrored, isIterable, isNodeStream,
  isReadable, isReadableStream, isTransformStream, isWritable, isWritableStream,
};
