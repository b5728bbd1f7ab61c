const { Buffer, kMaxLength } = require('buffer');
const { createError, validateInteger } = require('internal/errors');

const BROTLI_PARAM_QUALITY = 1;

class Codec {
  /** @param {string} format @param {boolean} compress @param {any} options */
  constructor(format, compress, { level = -1, params, dictionary, maxOutputLength = kMaxLength }) {
    const compressionLevel = format === 'brotli'
      ? validateInteger(params?.[BROTLI_PARAM_QUALITY] ?? 11, 'options.params[BROTLI_PARAM_QUALITY]', 0, 11)
      : validateInteger(level, 'options.level', -1, 9);
    this.limit = validateInteger(maxOutputLength, 'options.maxOutputLength', 1, kMaxLength);
    this.state = native.open(format, compress, compressionLevel, dictionary);
  }

  /** Processes `input`, and returns all available output. @param {Uint8Array} input @param {string} mode */
  process(input, mode) {
    const chunks = [];
    this.state.write(input, mode);
    let size = 0;
    for (let chunk = this.state.readChunk(); chunk; chunk = this.state.readChunk()) {
      chunks.push(chunk);
      size += chunk.length;
      if (size <= this.limit) continue;
      this.close();
      throw createError('RangeError', 'ERR_BUFFER_TOO_LARGE', `Cannot create a Buffer larger than ${this.limit} bytes`);
    }
    return chunks.length === 1 ? chunks[0] : Buffer.concat(chunks);
  }

  close() { this.state.close(); }
}

/**
 * Converts one of zlib's or Brotli's flush constants to the mode of codec.write in zlib.go.
 * @param {string} format @param {number | undefined} flush @param {boolean} [isLast]
 */
function getFlushMode(format, flush, isLast) {
  if (flush === (format === 'brotli' ? 2 : 4)) return 'finish';
  if (isLast) return flush === undefined ? 'finish' : 'stop';
  return flush ? 'flush' : 'none';
}

module.exports = { Codec, getFlushMode };
