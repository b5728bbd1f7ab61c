const { invalidArgType, outOfRange, validateFunction, validateInteger } = require('internal/errors');
const { callAfterThreadPool } = require('internal/schedule');
const { viewBytes } = require('internal/webidl');
const { returnOrCallBack } = require('./bytes.js');

/** @param {number} size @param {Function} [callback] */
function randomBytes(size, callback) {
  const length = validateInteger(typeof size === 'number' ? Math.trunc(size) : size, 'size', 0, 2 ** 31 - 1);
  return returnOrCallBack(native.randomFill(require('buffer').Buffer.alloc(length)), callback);
}

/**
 * Returns the bytes of `buffer` to fill.
 * @param {any} buffer @param {number} [offset] @param {number} [size] in elements, like `offset`
 */
function getFillRange(buffer, offset = 0, size = undefined) {
  const bytes = viewBytes(buffer);
  if (!bytes) throw invalidArgType('buf', 'an instance of ArrayBuffer or ArrayBufferView', buffer);
  const elementSize = buffer.BYTES_PER_ELEMENT ?? 1;
  const length = bytes.length / elementSize;
  validateInteger(offset, 'offset', 0, length);
  const end = size === undefined ? length : offset + validateInteger(size, 'size', 0, length - offset);
  return bytes.subarray(offset * elementSize, end * elementSize);
}

/** @param {any} buffer @param {number} [offset] @param {number} [size] */
function randomFillSync(buffer, offset = 0, size = undefined) {
  native.randomFill(getFillRange(buffer, offset, size));
  return buffer;
}

/** @param {unknown} buffer @param {...any} rest */
function randomFill(buffer, ...rest) {
  const callback = validateFunction(rest.pop(), 'callback');
  const range = getFillRange(buffer, ...rest);
  callAfterThreadPool(() => {
    native.randomFill(range);
    callback(null, buffer);
  });
}

/** @param {any} min @param {any} [max] @param {Function} [callback] */
function randomInt(min, max, callback) {
  if (max === undefined || typeof max === 'function') [min, max, callback] = [0, min, max];
  if (validateInteger(max, 'max') <= validateInteger(min, 'min')) throw outOfRange('max', `greater than the value of "min" (${min})`, max);
  if (max - min >= 2 ** 48) throw outOfRange('max - min', `<= ${2 ** 48 - 1}`, max - min);
  return returnOrCallBack(min + native.randomInt(max - min), callback);
}

/** @param {any} array */
function getRandomValues(array) {
  const createDOMException = (/** @type {string} */ message, /** @type {string} */ name) => new (require('internal/domexception').DOMException)(message, name);
  if (!ArrayBuffer.isView(array) || !/int/i.test(/** @type {any} */ (array)[Symbol.toStringTag])) {
    throw createDOMException('The data argument must be an integer-type TypedArray', 'TypeMismatchError');
  }
  if (array.byteLength > 65536) throw createDOMException('The requested length exceeds 65,536 bytes', 'QuotaExceededError');
  return native.randomFill(array);
}

module.exports = { randomBytes, randomFill, randomFillSync, randomInt, getRandomValues, randomUUID: native.randomUUID, randomUUIDv7: native.randomUUIDv7 };
