// A realm has one thread, so a shared buffer is an ArrayBuffer under another
// prototype, and every operation is atomic as it is.

/** @type {{ sleep: (milliseconds: number) => void }} */
const { sleep } = native;
const { defineHidden, defineToStringTag } = require('./define.js');

const RealArrayBuffer = ArrayBuffer;
const sharedBuffers = new WeakSet();

/** @param {any} buffer */
function getBytes(buffer) {
  if (!sharedBuffers.has(buffer)) throw new TypeError('Receiver is not a SharedArrayBuffer');
  return new Uint8Array(buffer);
}

class SharedArrayBuffer {
  /**
   * @param {number} length
   * @param {{ maxByteLength?: number }} [options]
   */
  constructor(length, options = undefined) {
    if (options?.maxByteLength !== undefined) throw new TypeError('Growable SharedArrayBuffers (the option maxByteLength) are not supported');
    /** @type {any} */
    const buffer = Reflect.construct(RealArrayBuffer, [length], new.target);
    sharedBuffers.add(buffer);
    return buffer;
  }

  get byteLength() { return getBytes(this).length; }
  get maxByteLength() { return getBytes(this).length; }

  get growable() {
    getBytes(this);
    return false;
  }

  /** @type {(start?: number, end?: number) => SharedArrayBuffer} */
  slice(start, end) {
    const bytes = getBytes(this).subarray(start, end);
    const copy = new SharedArrayBuffer(bytes.length);
    getBytes(copy).set(bytes);
    return copy;
  }
}
exports.SharedArrayBuffer = defineToStringTag(SharedArrayBuffer);

/** @type {(array: any, index: number) => number} */
function checkAccess(array, index) {
  if (!ArrayBuffer.isView(array) || !/^(Big)?(Int|Uint)\d+Array$/.test(/** @type {any} */ (array)[Symbol.toStringTag])) {
    throw new TypeError(`${Object.prototype.toString.call(array)} is not an integer typed array.`);
  }
  const validIndex = Math.trunc(index) || 0;
  if (validIndex < 0 || validIndex >= /** @type {any} */ (array).length) throw new RangeError('Invalid atomic access index');
  return validIndex;
}

/** @type {(array: any, value: any) => any} */
const toElementType = (array, value) => new array.constructor([value])[0];

/** @param {(old: any, operand: any, replacement: any) => unknown} combine */
const createUpdateMethod = (combine) => (/** @type {any} */ array, /** @type {number} */ index, /** @type {any} */ operand, /** @type {any} */ replacement) => {
  const validIndex = checkAccess(array, index);
  const old = array[validIndex];
  array[validIndex] = combine(old, toElementType(array, operand), replacement);
  return old;
};

const Atomics = {};
defineHidden(Atomics, {
  add: createUpdateMethod((old, operand) => old + operand),
  and: createUpdateMethod((old, operand) => old & operand),
  compareExchange: createUpdateMethod((old, expected, replacement) => (old === expected ? replacement : old)),
  exchange: createUpdateMethod((_, operand) => operand),
  or: createUpdateMethod((old, operand) => old | operand),
  sub: createUpdateMethod((old, operand) => old - operand),
  xor: createUpdateMethod((old, operand) => old ^ operand),
  /** @param {number} size */
  isLockFree: (size) => [1, 2, 4, 8].includes(size),
  /** @type {(array: any, index: number) => unknown} */
  load: (array, index) => array[checkAccess(array, index)],
  /** @type {(array: any, index: number, value: unknown) => unknown} */
  store: (array, index, value) => (array[checkAccess(array, index)] = value),
  /** @type {(array: any, index: number) => number} */
  notify(array, index) {
    checkAccess(array, index);
    return 0;
  },
  /** @type {(array: any, index: number, expected: unknown, timeout?: number) => string} */
  wait(array, index, expected, timeout = Infinity) {
    if (array[checkAccess(array, index)] !== toElementType(array, expected)) return 'not-equal';
    if (!(timeout < Infinity)) throw new TypeError('Atomics.wait without a timeout is not supported: no other thread could end it');
    for (let remaining = timeout; remaining > 0; remaining -= 10) sleep(remaining);
    return 'timed-out';
  },
  pause() {},
  [Symbol.toStringTag]: 'Atomics',
});
exports.Atomics = Atomics;
