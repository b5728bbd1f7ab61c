const { invalidArgType } = require('internal/errors');
const { defineInterface, isObject, kClone, kInternal, requireInternal } = require('internal/webidl');

/** @type {(key: any) => any} */
let getKeyObject;

class CryptoKey {
  #object;
  #algorithm;
  #extractable;
  #usages;

  /** @param {symbol} key @param {any} object a KeyObject @param {any} algorithm @param {boolean} extractable @param {string[]} usages */
  constructor(key, object, algorithm, extractable, usages) {
    requireInternal(key);
    this.#object = object;
    this.#algorithm = algorithm;
    this.#extractable = extractable;
    this.#usages = usages;
  }

  get type() { return this.#object.type; }
  get extractable() { return this.#extractable; }
  get algorithm() { return this.#algorithm; }
  get usages() { return this.#usages; }

  /** For the deep equality of node:assert. */
  [Symbol.for('cloche.keyObject')]() { return this.#object; }

  [kClone]() { return new CryptoKey(kInternal, this.#object, { ...this.#algorithm }, this.#extractable, [...this.#usages]); }

  static {
    getKeyObject = (key) => {
      if (!isObject(key) || !(#object in key)) throw invalidArgType('key', 'an instance of CryptoKey', key);
      return key.#object;
    };
  }
}
defineInterface(CryptoKey, ['type', 'extractable', 'algorithm', 'usages']);

module.exports = { CryptoKey, getKeyObject };
