const { createError, invalidArgType, validateInteger, validateString } = require('internal/errors');
const { encodeOutput, toBytes } = require('./bytes.js');
const { LazyTransform } = require('./lazy-transform.js');

const kState = Symbol('state');

/** @param {any} hash */
function getState(hash) {
  if (!hash[kState]) throw createError('Error', 'ERR_CRYPTO_HASH_FINALIZED', 'Digest already called');
  return hash[kState];
}

class Digester extends LazyTransform {
  /** @param {object} state @param {object} [options] */
  constructor(state, options) {
    super(options);
    /** @type {object | undefined} */
    this[kState] = state;
  }

  /** @param {any} data @param {string} [encoding] */
  update(data, encoding) {
    if (typeof data !== 'string' && !ArrayBuffer.isView(data)) {
      throw invalidArgType('data', 'of type string or an instance of Buffer, TypedArray, or DataView', data);
    }
    native.updateHash(getState(this), encoding && encoding !== 'utf8' ? toBytes(data, 'data', encoding) : data);
    return this;
  }

  /** @param {string} [encoding] */
  digest(encoding) {
    const state = getState(this);
    this[kState] = undefined;
    return encoding === 'hex' ? native.digest(state, true) : encodeOutput(native.digest(state), encoding);
  }

  /** @param {any} chunk @param {string} encoding @param {Function} callback */
  _transform(chunk, encoding, callback) {
    this.update(chunk, encoding);
    callback();
  }

  /** @param {Function} callback */
  _flush(callback) { callback(null, native.digest(getState(this))); }
}

class Hash extends Digester {
  /** @param {string | Hash} algorithm @param {any} [options] */
  constructor(algorithm, options) {
    const length = options?.outputLength;
    if (length !== undefined) validateInteger(length, 'options.outputLength', 0, 2 ** 31 - 1);
    super(algorithm instanceof Hash ? native.copyHash(getState(algorithm), length) : native.newHash(validateString(algorithm, 'algorithm'), length), options);
  }

  /** @param {object} [options] */
  copy(options) { return new Hash(this, options); }
}

class Hmac extends Digester {
  /** @param {string} algorithm @param {unknown} key @param {any} [options] */
  constructor(algorithm, key, options) {
    super(native.newHash(validateString(algorithm, 'hmac'), undefined, require('./keys.js').readSecretKey(key, options?.encoding)), options);
  }
}

module.exports = { Hash, Hmac };
