// The state of a `for await` or an async `yield*`, for code that awaits by yielding.

/** @type {typeof globalThis} */
const { Object, Promise, String, Symbol, TypeError } = native;

const missingThrowMessage = "The iterator does not provide a 'throw' method.";

/** @param {any} result */
function checkResult(result) {
  if (Object(result) !== result) throw new TypeError(`Iterator result ${String(result)} is not an object`);
  return result;
}

/**
 * https://tc39.es/ecma262/#sec-createasyncfromsynciterator
 * @param {any} iterator
 */
function createAsyncFromSyncIterator(iterator) {
  /**
   * @param {Function} method
   * @param {unknown[]} args
   * @param {boolean} closeOnRejection
   */
  async function callAndAwait(method, args, closeOnRejection) {
    const { done, value } = checkResult(method.apply(iterator, args));
    try {
      return { value: await value, done: Boolean(done) };
    } catch (reason) {
      if (closeOnRejection && !done) {
        try { iterator.return?.(); } catch { /* The rejection takes precedence. */ }
      }
      throw reason;
    }
  }
  function closeAndThrow() {
    const close = iterator.return;
    if (close != null) checkResult(close.call(iterator));
    throw new TypeError(missingThrowMessage);
  }
  const { next } = iterator;
  return {
    next: (/** @type {unknown[]} */ ...args) => callAndAwait(next, args, true),
    return(/** @type {unknown[]} */ ...args) {
      const method = iterator.return;
      return method == null ? Promise.resolve({ value: args[0], done: true }) : callAndAwait(method, args, false);
    },
    throw: (/** @type {unknown[]} */ ...args) => callAndAwait(iterator.throw ?? closeAndThrow, args, true),
  };
}

class Iteration {
  /** @type {unknown} */
  value;
  /** Whether the iterator must be closed if the loop exits now. */
  #isOpen = false;
  /** @type {Function | undefined} */
  #return;

  /** @param {any} iterable */
  constructor(iterable) {
    const asyncMethod = iterable?.[Symbol.asyncIterator];
    const method = asyncMethod ?? iterable?.[Symbol.iterator];
    if (typeof method !== 'function') throw new TypeError(`${typeof iterable} is not async iterable`);
    const iterator = checkResult(method.call(iterable));
    this.iterator = asyncMethod ? iterator : createAsyncFromSyncIterator(iterator);
    this.nextMethod = this.iterator.next;
  }

  next() {
    this.#isOpen = false;
    return this.nextMethod.call(this.iterator);
  }

  /**
   * Stores the value of an awaited result, and returns false if the iterator is done.
   * @param {IteratorResult<unknown>} result
   */
  step(result) {
    if (checkResult(result).done) return false;
    this.value = result.value;
    this.#isOpen = true;
    return true;
  }

  /** Returns whether `close` must be called. Later calls return false. */
  mustClose() {
    const wasOpen = this.#isOpen;
    this.#isOpen = false;
    this.#return = wasOpen ? this.iterator.return : undefined;
    return this.#return != null;
  }

  close() { return this.#return?.call(this.iterator); }

  /** @param {unknown} result */
  checkResult(result) { return checkResult(result); }
}

/** @param {unknown} iterable */
exports.asyncIteration = (iterable) => new Iteration(iterable);
exports.missingThrowMessage = missingThrowMessage;
