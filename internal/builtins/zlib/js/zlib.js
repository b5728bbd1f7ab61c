const { Buffer } = require('buffer');
const { createUnsupportedFunction, invalidArgType, validateFunction } = require('internal/errors');
const defineLazy = require('internal/lazy');
const { callAfterThreadPool } = require('internal/schedule');
const { viewBytes } = require('internal/webidl');
const { Codec, getFlushMode } = require('./codec.js');

/** @type {Record<string, any>} */
const zlib = module.exports;

/** @param {unknown} input @param {string} name */
function toBytes(input, name) {
  const bytes = typeof input === 'string' ? Buffer.from(input) : viewBytes(input);
  if (!bytes) throw invalidArgType(name, 'of type string or an instance of Buffer, TypedArray, DataView, or ArrayBuffer', input);
  return bytes;
}

/** @type {[string, string, boolean][]} */
const codecs = [
  ['Deflate', 'deflate', true], ['Inflate', 'deflate', false], ['Gzip', 'gzip', true], ['Gunzip', 'gzip', false],
  ['DeflateRaw', 'deflate-raw', true], ['InflateRaw', 'deflate-raw', false], ['Unzip', 'unzip', false],
  ['BrotliCompress', 'brotli', true], ['BrotliDecompress', 'brotli', false],
];

for (const [name, format, compress] of codecs) {
  const method = name[0].toLowerCase() + name.slice(1);
  /** @param {unknown} input @param {any} [options] */
  const convert = (input, options) => {
    const bytes = toBytes(input, 'buffer');
    const buffer = new Codec(format, compress, options ?? {}).process(bytes, getFlushMode(format, options?.finishFlush, true));
    return options?.info ? { buffer, engine: { bytesWritten: bytes.length } } : buffer;
  };
  defineLazy(zlib, [name], () => require('./stream.js').createStreamClass(name, format, compress));
  zlib[`create${name}`] = (/** @type {unknown} */ options) => new zlib[name](options);
  zlib[`${method}Sync`] = convert;
  zlib[method] = (/** @type {unknown} */ input, /** @type {any} */ options, callback = options) => {
    validateFunction(callback, 'callback');
    const bytes = toBytes(input, 'buffer');
    const settings = options === callback ? undefined : { ...options };
    // Deliver the result through a second request, so that timers that expire during the conversion run before the callback.
    callAfterThreadPool(() => {
      try {
        callAfterThreadPool(callback, null, convert(bytes, settings));
      } catch (error) {
        callAfterThreadPool(callback, error);
      }
    });
  };
}

zlib.crc32 = (/** @type {unknown} */ data, value = 0) => native.crc32(toBytes(data, 'data'), value);

defineLazy(zlib, ['Compress', 'Decompress'].flatMap((direction) => [`Zstd${direction}`, `createZstd${direction}`, `zstd${direction}`, `zstd${direction}Sync`])
  .concat('ZipBuffer', 'ZipEntry', 'ZipFile', 'createZipArchive', 'createZipArchiveSync', 'zipFiles'),
  (/** @type {string} */ name) => createUnsupportedFunction(`zlib.${name}`));

const codes = {
  Z_OK: 0, Z_STREAM_END: 1, Z_NEED_DICT: 2, Z_ERRNO: -1, Z_STREAM_ERROR: -2, Z_DATA_ERROR: -3, Z_MEM_ERROR: -4, Z_BUF_ERROR: -5, Z_VERSION_ERROR: -6,
};
zlib.codes = Object.freeze({ ...codes, ...Object.fromEntries(Object.entries(codes).map(([name, code]) => [code, name])) });
zlib.constants = Object.freeze({
  __proto__: null,
  ...codes,
  Z_NO_FLUSH: 0, Z_PARTIAL_FLUSH: 1, Z_SYNC_FLUSH: 2, Z_FULL_FLUSH: 3, Z_FINISH: 4, Z_BLOCK: 5,
  Z_NO_COMPRESSION: 0, Z_BEST_SPEED: 1, Z_BEST_COMPRESSION: 9, Z_DEFAULT_COMPRESSION: -1,
  Z_FILTERED: 1, Z_HUFFMAN_ONLY: 2, Z_RLE: 3, Z_FIXED: 4, Z_DEFAULT_STRATEGY: 0,
  Z_MIN_WINDOWBITS: 8, Z_MAX_WINDOWBITS: 15, Z_DEFAULT_WINDOWBITS: 15, Z_MIN_CHUNK: 64, Z_MAX_CHUNK: Infinity, Z_DEFAULT_CHUNK: 16384,
  Z_MIN_MEMLEVEL: 1, Z_MAX_MEMLEVEL: 9, Z_DEFAULT_MEMLEVEL: 8, Z_MIN_LEVEL: -1, Z_MAX_LEVEL: 9, Z_DEFAULT_LEVEL: -1,
  BROTLI_OPERATION_PROCESS: 0, BROTLI_OPERATION_FLUSH: 1, BROTLI_OPERATION_FINISH: 2,
  BROTLI_PARAM_MODE: 0, BROTLI_PARAM_QUALITY: 1, BROTLI_PARAM_LGWIN: 2, BROTLI_PARAM_LGBLOCK: 3, BROTLI_PARAM_SIZE_HINT: 5,
  BROTLI_MODE_GENERIC: 0, BROTLI_MODE_TEXT: 1, BROTLI_MODE_FONT: 2, BROTLI_DEFAULT_MODE: 0,
  BROTLI_MIN_QUALITY: 0, BROTLI_MAX_QUALITY: 11, BROTLI_DEFAULT_QUALITY: 11,
  BROTLI_MIN_WINDOW_BITS: 10, BROTLI_MAX_WINDOW_BITS: 24, BROTLI_DEFAULT_WINDOW: 22,
});

// Older packages read zlib's own constants from the module.
for (const name in zlib.constants) {
  if (name[0] === 'Z') Object.defineProperty(zlib, name, { value: zlib.constants[name] });
}
