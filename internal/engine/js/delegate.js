/** @type {typeof globalThis} */
const { Reflect, Symbol, TypeError } = native;

/** An iterator that forwards calls through JavaScript frames, so that the call depth limit applies to a recursive `yield*`. */
class Delegation {
  #iterator;
  #next;

  /** @param {Iterator<unknown>} iterator */
  constructor(iterator) {
    this.#iterator = iterator;
    this.#next = iterator.next;
  }

  [Symbol.iterator]() { return this; }

  /** @param {unknown} value */
  next(value) { return this.#next.call(this.#iterator, value); }

  get return() { return this.#bindToIterator(this.#iterator.return); }

  get throw() { return this.#bindToIterator(this.#iterator.throw); }

  /** @param {Function | undefined} method */
  #bindToIterator(method) {
    return method && ((/** @type {unknown[]} */ ...values) => Reflect.apply(method, this.#iterator, values));
  }
}

/** @param {any} iterable */
exports.delegate = (iterable) => {
  const method = iterable?.[Symbol.iterator];
  if (typeof method !== 'function') throw new TypeError(`${typeof iterable} is not iterable`);
  return new Delegation(method.call(iterable));
};
