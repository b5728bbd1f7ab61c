const { TextDecoder, encodeUTF8 } = require('internal/encoding');
const { invalidArgType, invalidArgValue } = require('internal/errors');
const { defineInterface, viewBytes } = require('internal/webidl');
const { TransformStream } = require('./transform.js');

/** The standard's GenericTransformStream. */
class CodecStream {
  #stream;

  /** @param {(chunk: any, last: boolean) => { length: number }} convert receives no chunk in its last call */
  constructor(convert) {
    const enqueueOutput = (/** @type {any} */ controller, /** @type {{ length: number }} */ output) => output.length > 0 && controller.enqueue(output);
    this.#stream = new TransformStream({
      transform: (/** @type {unknown} */ chunk, /** @type {unknown} */ controller) => enqueueOutput(controller, convert(chunk, false)),
      flush: (/** @type {unknown} */ controller) => enqueueOutput(controller, convert(undefined, true)),
    });
  }

  get readable() { return this.#stream.readable; }
  get writable() { return this.#stream.writable; }
}
defineInterface(CodecStream);

class TextEncoderStream extends CodecStream {
  constructor() {
    let leadSurrogate = '';
    super((chunk, isLast) => {
      const text = isLast ? leadSurrogate : `${leadSurrogate}${chunk}`;
      leadSurrogate = !isLast && (text.charCodeAt(text.length - 1) & 0xfc00) === 0xd800 ? text.slice(-1) : '';
      return encodeUTF8(leadSurrogate ? text.slice(0, -1) : text);
    });
  }

  get encoding() { return 'utf-8'; }
}
defineInterface(TextEncoderStream, ['encoding', 'readable', 'writable']);

class TextDecoderStream extends CodecStream {
  #decoder;

  /** @param {string} [label] @param {object} [options] */
  constructor(label = 'utf-8', options = undefined) {
    const decoder = new TextDecoder(label, options);
    super((chunk, isLast) => decoder.decode(chunk, { stream: !isLast }));
    this.#decoder = decoder;
  }

  get encoding() { return this.#decoder.encoding; }
  get fatal() { return this.#decoder.fatal; }
  get ignoreBOM() { return this.#decoder.ignoreBOM; }
}
defineInterface(TextDecoderStream, ['encoding', 'fatal', 'ignoreBOM', 'readable', 'writable']);

/** @param {string} format @param {boolean} compress */
function createCodecConverter(format, compress) {
  if (!['gzip', 'deflate', 'deflate-raw', 'brotli'].includes(`${format}`)) throw invalidArgValue('format', format);
  const codec = new (require('internal/zlib').Codec)(`${format}`, compress, {});
  return (/** @type {unknown} */ chunk, /** @type {boolean} */ isLast) => {
    const bytes = isLast ? new Uint8Array() : viewBytes(chunk);
    if (!bytes) throw invalidArgType('chunk', 'an instance of ArrayBuffer or ArrayBufferView', chunk);
    try {
      return new Uint8Array(codec.process(bytes, isLast ? 'finish' : 'none'));
    } catch (cause) {
      throw Object.assign(new TypeError(cause.message, { cause }), { code: cause.code });
    }
  };
}

class CompressionStream extends CodecStream {
  /** @param {string} format */
  constructor(format) { super(createCodecConverter(format, true)); }
}
defineInterface(CompressionStream, ['readable', 'writable']);

class DecompressionStream extends CodecStream {
  /** @param {string} format */
  constructor(format) { super(createCodecConverter(format, false)); }
}
defineInterface(DecompressionStream, ['readable', 'writable']);

module.exports = { TextEncoderStream, TextDecoderStream, CompressionStream, DecompressionStream };
