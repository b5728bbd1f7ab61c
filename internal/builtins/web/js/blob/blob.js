const { decodeUTF8, encodeUTF8 } = require('internal/encoding');
const { createError, invalidArgValue } = require('internal/errors');
const { concatBytes, defineInterface, isObject, kClone, requireArguments, toDictionary, toUSVString, viewBytes } = require('internal/webidl');

/**
 * Returns a Blob's memory, which must not be modified, or undefined for any other value.
 * @type {(value: any) => Uint8Array | undefined}
 */
let getBlobBytes;

/** @param {unknown} type */
const toMediaType = (type) => (/[^ -~]/.test(`${type}`) ? '' : `${type}`.toLowerCase());

// The state that Node keeps in enumerable properties, which deep equality compares and snapshots print. It excludes the bytes.
const kHandle = Symbol('kHandle');
const kLength = Symbol('kLength');
const kType = Symbol('kType');
const kFileState = Symbol('state');

/** Corresponds to Node's native handle, which has no enumerable properties. */
const handle = new (class Blob {})();

class Blob {
  /** @type {Uint8Array} */
  #bytes;
  [kHandle] = handle;
  [kLength] = 0;
  [kType] = '';

  /** @param {Iterable<unknown>} [sources] @param {object} [options] */
  constructor(sources = [], options = undefined) {
    if (!isObject(sources) || !(Symbol.iterator in sources)) {
      throw createError('TypeError', 'ERR_INVALID_ARG_TYPE', 'The "sources" argument must be a sequence.');
    }
    const { type = '', endings = 'transparent' } = toDictionary(options, 'options');
    if (endings !== 'transparent' && endings !== 'native') throw invalidArgValue('options.endings', endings);
    const toText = (/** @type {unknown} */ part) => (endings === 'native' ? `${part}`.replace(/\r?\n/g, require('os').EOL) : `${part}`);
    this.#bytes = concatBytes(Array.from(sources, (part) => getBlobBytes(part) ?? viewBytes(part) ?? encodeUTF8(toText(part))));
    this[kLength] = this.#bytes.length;
    this[kType] = toMediaType(type);
  }

  get size() { return this[kLength]; }
  get type() { return this[kType]; }

  slice(start = 0, end = this.#bytes.length, contentType = '') {
    const slice = new Blob([], { type: contentType });
    slice.#bytes = this.#bytes.subarray(start, end);
    slice[kLength] = slice.#bytes.length;
    // Node's slices have this own property, so a slice is never deeply equal to a constructed Blob.
    slice.constructor = Blob;
    return slice;
  }

  async arrayBuffer() { return this.#bytes.slice().buffer; }
  async bytes() { return this.#bytes.slice(); }
  async text() { return decodeUTF8(this.#bytes); }
  stream() { return require('internal/webstreams').createStreamFromBytes(this.#bytes); }
  textStream() { return this.stream().pipeThrough(new (require('stream/web').TextDecoderStream)()); }

  [kClone]() { return new Blob([this], { type: this[kType] }); }

  static {
    getBlobBytes = (value) => (isObject(value) && #bytes in value ? value.#bytes : undefined);
  }
}
defineInterface(Blob, ['size', 'type']);

class FileState {
  /** @param {string} name @param {number} lastModified */
  constructor(name, lastModified) {
    this.name = name;
    this.lastModified = lastModified;
  }
}

class File extends Blob {
  /** @param {Iterable<unknown>} fileBits @param {string} fileName @param {object} [options] */
  constructor(fileBits, fileName, options = undefined) {
    requireArguments(arguments.length, 'fileBits', 'fileName');
    super(fileBits, options);
    const { lastModified = Date.now() } = toDictionary(options, 'options');
    this[kFileState] = new FileState(toUSVString(fileName), +lastModified || 0);
  }

  get name() { return this[kFileState].name; }
  get lastModified() { return this[kFileState].lastModified; }

  [kClone]() { return new File([this], this[kFileState].name, { type: this.type, lastModified: this[kFileState].lastModified }); }
}
defineInterface(File, ['size', 'type', 'name', 'lastModified']);

/** The realm's blob: URLs. @type {Map<string, Blob>} */
const objectURLs = new Map();

/** @param {unknown} url */
const resolveObjectURL = (url) => objectURLs.get(`${url}`.split('#')[0]);

module.exports = { Blob, File, getBlobBytes, objectURLs, resolveObjectURL };
