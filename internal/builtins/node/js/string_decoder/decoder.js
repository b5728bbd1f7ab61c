const { invalidArgType } = require('internal/errors');

const kDecode = Symbol('decode');

/** A constructor function, so that ES5 subclasses can call it. @type {any} */
const StringDecoder = function StringDecoder(/** @type {string} */ name) {
  const encoding = native.normalizeEncoding(name);
  Object.assign(this, { encoding, [kDecode]: native.newDecoder(encoding) });
};

Object.assign(StringDecoder.prototype, /** @type {PrototypeMethods} */ ({
  /** @param {unknown} chunk */
  write(chunk) {
    if (typeof chunk === 'string') return chunk;
    if (!ArrayBuffer.isView(chunk)) throw invalidArgType('buf', 'an instance of Buffer, TypedArray, or DataView', chunk);
    return this[kDecode](chunk);
  },

  /** @param {unknown} [chunk] */
  end(chunk) { return (chunk === undefined ? '' : this.write(chunk)) + this[kDecode](null); },
}));

module.exports = { StringDecoder };
