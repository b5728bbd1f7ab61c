const { invalidArgType } = require('internal/errors');
const { callAfterThreadPool } = require('internal/schedule');

/**
 * Converts a string, ArrayBuffer or view to a view.
 * @param {any} value @param {string} name @param {string} [encoding] @returns {any}
 */
function toBytes(value, name, encoding) {
  if (typeof value === 'string') return require('buffer').Buffer.from(value, encoding === 'buffer' ? undefined : encoding);
  if (ArrayBuffer.isView(value)) return value;
  if (value instanceof ArrayBuffer) return new Uint8Array(value);
  throw invalidArgType(name, 'of type string or an instance of ArrayBuffer, Buffer, TypedArray, or DataView', value);
}

/** @param {any} buffer @param {string} [encoding] */
const encodeOutput = (buffer, encoding) => (encoding && encoding !== 'buffer' ? buffer.toString(encoding) : buffer);

/**
 * Returns `result`, or passes it to `callback` asynchronously if there is one.
 * @param {unknown} result @param {Function} [callback]
 */
const returnOrCallBack = (result, callback) => (callback === undefined ? result : callAfterThreadPool(callback, null, result));

module.exports = { toBytes, encodeOutput, returnOrCallBack };
