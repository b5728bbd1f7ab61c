const { createError, validateFunction } = require('internal/errors');
const { toDictionary } = require('internal/webidl');

const noop = () => {};

/** @param {string} message */
const createInvalidStateError = (message) => createError('TypeError', 'ERR_INVALID_STATE', `Invalid state: ${message}`);

/** A queue of values with sizes. It is a linked list, because Array.prototype.shift takes linear time. */
class Queue {
  /** @type {any} */
  #head;
  /** @type {any} */
  #tail;
  length = 0;
  size = 0;

  /** @param {unknown} value */
  push(value, size = 0) {
    if (!(size >= 0 && size < Infinity)) throw createError('RangeError', 'ERR_INVALID_ARG_VALUE', `The argument 'size' is invalid. Received ${size}`);
    const node = { value, size, next: undefined };
    if (this.length === 0) this.#head = node;
    else this.#tail.next = node;
    this.length++;
    this.#tail = node;
    this.size += size;
  }

  peek() { return this.#head?.value; }

  /** @param {unknown} value @param {number} size */
  replaceFirst(value, size) {
    this.size += size - this.#head.size;
    Object.assign(this.#head, { value, size });
  }

  shift() {
    const { value, size, next } = this.#head;
    this.#head = next;
    this.length--;
    if (this.length === 0) this.#tail = undefined;
    this.size = this.length === 0 ? 0 : Math.max(this.size - size, 0);
    return value;
  }

  /** Empties the queue. @param {(value: any) => void} [visit] */
  drain(visit) {
    let node = this.#head;
    this.#head = this.#tail = undefined;
    this.length = this.size = 0;
    for (; node && visit; node = node.next) visit(node.value);
  }
}

/** @typedef {PromiseWithResolvers<any>} Deferred */

/** Returns a deferred promise whose rejection is marked as handled. @returns {Deferred} */
function createHandledDeferred() {
  const deferred = Promise.withResolvers();
  deferred.promise.catch(noop);
  return deferred;
}

/** @param {unknown} reason */
function createRejectedDeferred(reason) {
  const deferred = createHandledDeferred();
  deferred.reject(reason);
  return deferred;
}

/**
 * Calls `step` and returns its result as a promise, converting an exception to a rejection.
 * @param {() => any} step @returns {Promise<any>}
 */
function promiseTry(step) {
  try {
    return Promise.resolve(step());
  } catch (error) {
    return Promise.reject(error);
  }
}

/** Binds an optional method of an underlying source, sink or transformer. @param {any} object @param {string} name @param {string} objectName @returns {Function | undefined} */
function bindMethod(object, name, objectName) {
  const method = object[name];
  return method === undefined ? undefined : validateFunction(method, `${objectName}.${name}`).bind(object);
}

/** @typedef {{ highWaterMark: number, size?: (chunk: any) => number }} Strategy */

/** @param {unknown} strategy @param {number} defaultHighWaterMark @returns {Strategy} */
function toStrategy(strategy, defaultHighWaterMark) {
  const { highWaterMark = defaultHighWaterMark, size } = toDictionary(strategy, 'strategy');
  if (!(+highWaterMark >= 0)) throw createError('RangeError', 'ERR_INVALID_ARG_VALUE', `The property 'strategy.highWaterMark' is invalid. Received ${highWaterMark}`);
  return { highWaterMark: +highWaterMark, size: size === undefined ? size : validateFunction(size, 'strategy.size') };
}

module.exports = { Queue, promiseTry, createInvalidStateError, bindMethod, noop, createHandledDeferred, createRejectedDeferred, toStrategy };
