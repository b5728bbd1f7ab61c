const { createError, invalidArgType } = require('internal/errors');
const { defineInterface, toDictionary } = require('internal/webidl');

class TextEncoder {
  get encoding() { return 'utf-8'; }

  /** @returns {Uint8Array} */
  encode(input = '') { return native.encodeUTF8(`${input}`); }

  /** @param {string} source @param {Uint8Array} destination @returns {{ read: number, written: number }} */
  encodeInto(source, destination) {
    if (typeof source !== 'string') throw invalidArgType('src', 'of type string', source);
    if (!(destination instanceof Uint8Array)) throw invalidArgType('dest', 'an instance of Uint8Array', destination);
    return native.encodeInto(source, destination);
  }
}
defineInterface(TextEncoder, ['encoding']);

// The options, which Node keeps in enumerable properties that deep equality compares.
const kEncoding = Symbol('encoding');
const kFatal = Symbol('kFatal');
const kIgnoreBOM = Symbol('kIgnoreBOM');

class TextDecoder {
  /** @type {(input: unknown, stream: boolean) => string | undefined} */
  #decode;

  /** @param {string} [label] @param {object} [options] */
  constructor(label = 'utf-8', options = undefined) {
    const { fatal, ignoreBOM } = toDictionary(options, 'options');
    this[kEncoding] = native.getCanonicalName(`${label}`);
    if (!this[kEncoding]) throw createError('RangeError', 'ERR_ENCODING_NOT_SUPPORTED', `The "${label}" encoding is not supported`);
    this[kFatal] = !!fatal;
    this[kIgnoreBOM] = !!ignoreBOM;
    this.#decode = native.newDecoder(this[kEncoding], this[kFatal], this[kIgnoreBOM]);
  }

  get encoding() { return this[kEncoding]; }
  get fatal() { return this[kFatal]; }
  get ignoreBOM() { return this[kIgnoreBOM]; }

  /** @param {unknown} [input] @param {object} [options] */
  decode(input = undefined, options = undefined) {
    const text = this.#decode(input, options !== undefined && !!toDictionary(options, 'options').stream);
    if (text === undefined) throw invalidArgType('input', 'an instance of ArrayBuffer or ArrayBufferView', input);
    return text;
  }
}
defineInterface(TextDecoder, ['encoding', 'fatal', 'ignoreBOM']);

module.exports = { TextEncoder, TextDecoder, encodeUTF8: native.encodeUTF8, decodeUTF8: native.decodeUTF8 };
