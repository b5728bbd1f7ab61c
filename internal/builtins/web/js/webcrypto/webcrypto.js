const { getRandomValues, randomUUID } = require('crypto');
const defineLazy = require('internal/lazy');
const { defineInterface, kInternal, requireInternal } = require('internal/webidl');

class Crypto {
  /** @param {symbol} [key] */
  constructor(key = undefined) { requireInternal(key); }

  get subtle() { return require('./subtle.js').subtle; }
  /** @param {ArrayBufferView} array */
  getRandomValues(array) { return getRandomValues(array); }
  randomUUID() { return randomUUID(); }
}
defineInterface(Crypto);

module.exports = { Crypto, crypto: new Crypto(kInternal) };
defineLazy(module.exports, ['CryptoKey', 'getKeyObject'], (/** @type {'CryptoKey' | 'getKeyObject'} */ name) => require('./key.js')[name]);
defineLazy(module.exports, ['SubtleCrypto'], () => require('./subtle.js').SubtleCrypto);
