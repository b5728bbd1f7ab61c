const { Transform } = require('stream');

/**
 * A Transform that initializes its state on first use, because most hashes and ciphers are never used as streams.
 * @type {any}
 */
const LazyTransform = /** @this {any} @param {object} [options] */ function (options) {
  this._options = options;
};
Object.setPrototypeOf(LazyTransform, Transform);
Object.setPrototypeOf(LazyTransform.prototype, Transform.prototype);

for (const key of ['_readableState', '_writableState']) {
  Object.defineProperty(LazyTransform.prototype, key, {
    enumerable: true,
    configurable: true,
    get() {
      Transform.call(this, { ...this._options, decodeStrings: false });
      return this[key];
    },
    set(value) { Object.defineProperty(this, key, { value, writable: true, enumerable: true, configurable: true }); },
  });
}

module.exports = { LazyTransform };
