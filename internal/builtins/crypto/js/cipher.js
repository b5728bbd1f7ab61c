const { Buffer } = require('buffer');
const { createError, validateString } = require('internal/errors');
const { viewBytes } = require('internal/webidl');
const { toBytes } = require('./bytes.js');
const { readSecretKey } = require('./keys.js');
const { LazyTransform } = require('./lazy-transform.js');

/** @param {string} operation */
const createInvalidStateError = (operation) => createError('Error', 'ERR_CRYPTO_INVALID_STATE', `Invalid state for operation ${operation}`);

class Cipher extends LazyTransform {
  #state;
  #decrypt;
  #tagLength;
  #padded = true;
  #finished = false;
  /** @type {any[]} */
  #aad = [];
  /** @type {any} */
  #tag;
  /** @type {any} */
  #decoder;

  /** @param {boolean} decrypt @param {string} name @param {unknown} key @param {unknown} iv @param {any} [options] */
  constructor(decrypt, name, key, iv, options) {
    super(options);
    this.#state = native.newCipher(validateString(name, 'cipher'), readSecretKey(key, options?.encoding), iv === null ? iv : toBytes(iv, 'iv'), decrypt);
    this.#decrypt = decrypt;
    this.#tagLength = options?.authTagLength ?? 16;
    if (this.#state.tag && ![4, 8, 12, 13, 14, 15, 16].includes(this.#tagLength)) throw createInvalidTagError(this.#tagLength);
  }

  /** @param {unknown} data @param {string} [inputEncoding] @param {string} [outputEncoding] */
  update(data, inputEncoding, outputEncoding) {
    if (this.#finished) throw new Error('Trying to add data in unsupported state');
    return this.#encodeOutput(this.#state.update(toBytes(data, 'data', inputEncoding), this.#padded), outputEncoding, 'write');
  }

  /** @param {string} [outputEncoding] */
  final(outputEncoding) {
    if (this.#finished) throw createInvalidStateError('final');
    this.#finished = true;
    this.#tag = this.#state.tag?.(Buffer.concat(this.#aad), this.#tag).subarray(0, this.#tagLength);
    return this.#encodeOutput(this.#state.final(this.#padded), outputEncoding, 'end');
  }

  /** @param {Uint8Array} output @param {string | undefined} encoding @param {'write' | 'end'} decoderMethod */
  #encodeOutput(output, encoding, decoderMethod) {
    if (!encoding || encoding === 'buffer') return output;
    this.#decoder ??= new (require('string_decoder').StringDecoder)(encoding);
    return this.#decoder[decoderMethod](output);
  }

  setAutoPadding(padded = true) {
    this.#padded = !!padded;
    return this;
  }

  /** @param {unknown} data @param {any} [options] */
  setAAD(data, options) {
    if (!this.#state.tag || this.#finished) throw createInvalidStateError('setAAD');
    this.#aad.push(viewBytes(toBytes(data, 'aadbuf', options?.encoding)).slice());
    return this;
  }

  getAuthTag() {
    if (this.#decrypt || !this.#tag) throw createInvalidStateError('getAuthTag');
    return Buffer.from(this.#tag);
  }

  /** @param {unknown} tag @param {string} [encoding] */
  setAuthTag(tag, encoding) {
    if (!this.#decrypt || !this.#state.tag || this.#finished) throw createInvalidStateError('setAuthTag');
    const bytes = viewBytes(toBytes(tag, 'buffer', encoding)).slice();
    if (bytes.length !== this.#tagLength) throw createInvalidTagError(bytes.length);
    this.#tag = bytes;
    return this;
  }

  /** @param {unknown} chunk @param {string} encoding @param {Function} callback */
  _transform(chunk, encoding, callback) { callback(null, this.update(chunk, encoding)); }

  /** @param {Function} callback */
  _flush(callback) {
    try {
      this.push(this.final());
    } catch (error) {
      return callback(error);
    }
    callback();
  }
}

/** @param {number} length */
const createInvalidTagError = (length) => createError('TypeError', 'ERR_CRYPTO_INVALID_AUTH_TAG', `Invalid authentication tag length: ${length}`);

class Cipheriv extends Cipher {
  /** @param {[string, unknown, unknown, object?]} args */
  constructor(...args) { super(false, ...args); }
}

class Decipheriv extends Cipher {
  /** @param {[string, unknown, unknown, object?]} args */
  constructor(...args) { super(true, ...args); }
}

module.exports = { Cipheriv, Decipheriv };
