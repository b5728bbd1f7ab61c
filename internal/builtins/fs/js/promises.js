// FileHandle, and the functions of fs/promises that accept or return one.

const { Buffer } = require('buffer');
const { createAbortError } = require('internal/errors');
const EventEmitter = require('events');

class FileHandle extends EventEmitter {
  #fd;
  /** The operations in progress, which close awaits. @type {Set<Promise<unknown>>} */
  #pending = new Set();

  /** @param {number} fd */
  constructor(fd) {
    super();
    this.#fd = fd;
    // As in Node, close needs no receiver, and the bound function makes a handle deeply equal only to itself.
    this.close = this.close.bind(this);
  }

  get fd() { return this.#fd; }

  /** @param {string} operation @param {...unknown} args @returns {Promise<any>} */
  async #callOperation(operation, ...args) {
    if (this.#fd === -1) throw Object.assign(new Error('file closed'), { code: 'EBADF', syscall: operation });
    const result = native[operation](this.#fd, ...args);
    this.#pending.add(result);
    try {
      return await result;
    } finally {
      this.#pending.delete(result);
    }
  }

  /** @param {unknown} data @param {unknown} [options] */
  appendFile(data, options) { return this.writeFile(data, options); }
  /** @param {unknown} mode */
  chmod(mode) { return this.#callOperation('fchmod', mode); }
  /** @param {number} uid @param {number} gid */
  chown(uid, gid) { return this.#callOperation('fchown', uid, gid); }
  datasync() { return this.#callOperation('fdatasync'); }
  sync() { return this.#callOperation('fsync'); }
  /** @param {unknown} [options] */
  readFile(options) { return this.#callOperation('readFile', options); }
  /** @param {unknown} [options] */
  stat(options) { return this.#callOperation('fstat', options); }
  /** @param {number} [length] */
  truncate(length) { return this.#callOperation('ftruncate', length); }
  /** @param {unknown} atime @param {unknown} mtime */
  utimes(atime, mtime) { return this.#callOperation('futimes', atime, mtime); }

  /** @param {any} [buffer] @param {...unknown} rest */
  async read(buffer, ...rest) {
    if (!ArrayBuffer.isView(buffer)) [buffer, rest] = [buffer?.buffer ?? Buffer.alloc(16384), [buffer]];
    return { __proto__: null, bytesRead: await this.#callOperation('read', buffer, ...rest), buffer };
  }

  /** @param {unknown} buffer @param {...unknown} rest */
  async write(buffer, ...rest) { return { __proto__: null, bytesWritten: await this.#callOperation('write', buffer, ...rest), buffer }; }
  /** @param {unknown[]} buffers @param {number} [position] */
  async readv(buffers, position) { return { __proto__: null, bytesRead: await this.#callOperation('readv', buffers, position), buffers }; }
  /** @param {unknown[]} buffers @param {number} [position] */
  async writev(buffers, position) { return { __proto__: null, bytesWritten: await this.#callOperation('writev', buffers, position), buffers }; }

  /** @param {any} data @param {unknown} [options] */
  async writeFile(data, options) {
    if (!isChunkIterable(data)) await this.#callOperation('writeFile', data, options);
    else for await (const chunk of data) await this.#callOperation('writeFile', chunk, options);
  }

  /** @param {object} [options] */
  createReadStream(options) { return require('./streams.js').createReadStream(undefined, { ...options, fd: this }); }
  /** @param {object} [options] */
  createWriteStream(options) { return require('./streams.js').createWriteStream(undefined, { ...options, fd: this }); }
  /** @param {object} [options] */
  readLines(options) { return require('readline').createInterface({ input: this.createReadStream(options), crlfDelay: Infinity }); }
  readableWebStream({ autoClose = false } = {}) { return require('stream').Readable.toWeb(this.createReadStream({ autoClose })); }

  async close() {
    if (this.#fd === -1) return;
    const fd = this.#fd;
    this.#fd = -1;
    this.emit('close');
    if (this.#pending.size > 0) await Promise.allSettled(this.#pending);
    await native.close(fd);
  }

  [Symbol.asyncDispose]() { return this.close(); }
}

/** @param {any} data */
const isChunkIterable = (data) => typeof data === 'object' && !ArrayBuffer.isView(data) && !!(data?.[Symbol.asyncIterator] ?? data?.[Symbol.iterator]);

/** @param {unknown} path @param {unknown} [flags] @param {unknown} [mode] */
const open = async (path, flags, mode) => new FileHandle(await native.open(path, flags, mode));

/** @param {'writeFile' | 'appendFile'} operation @param {unknown} file @param {unknown} data @param {any} options */
async function writeOrAppend(operation, file, data, options) {
  if (file instanceof FileHandle) return file.writeFile(data, options);
  if (!isChunkIterable(data)) return native[operation](file, data, options);
  if (options?.signal?.aborted) throw createAbortError(options.signal.reason);
  const handle = await open(file, options?.flag ?? operation[0], options?.mode);
  return handle.writeFile(data, options).finally(() => handle.close());
}

const removeOptions = { recursive: true, force: true };

const promises = {
  open,
  /** @param {unknown} file @param {unknown} [options] */
  readFile: (file, options) => file instanceof FileHandle ? file.readFile(options) : native.readFile(file, options),
  /** @param {unknown} file @param {unknown} data @param {unknown} [options] */
  writeFile: (file, data, options) => writeOrAppend('writeFile', file, data, options),
  /** @param {unknown} file @param {unknown} data @param {unknown} [options] */
  appendFile: (file, data, options) => writeOrAppend('appendFile', file, data, options),
  /** @param {unknown} pattern @param {unknown} [options] */
  async *glob(pattern, options) { yield* await native.glob(pattern, options); },
  /** @param {unknown} prefix @param {unknown} [options] */
  async mkdtempDisposable(prefix, options) {
    const path = await native.mkdtemp(prefix, options);
    const absolute = native.realpathSync(path);
    const remove = () => native.rm(absolute, removeOptions);
    return { path, remove, [Symbol.asyncDispose]: remove };
  },
};

/** @param {unknown} prefix @param {unknown} [options] */
function mkdtempDisposableSync(prefix, options) {
  const path = native.mkdtempSync(prefix, options);
  const absolute = native.realpathSync(path);
  const remove = () => native.rmSync(absolute, removeOptions);
  return { path, remove, [Symbol.dispose]: remove };
}

/** @param {unknown} path @param {object} [options] */
const openAsBlob = async (path, options) => new (require('buffer').Blob)([await native.readFile(path)], options);

/** @param {string} operation @param {string} countKey @param {string} data */
const promisifyTransfer = (operation, countKey, data) => (/** @type {unknown[]} */ ...args) => new Promise((resolve, reject) => {
  require('fs')[operation](...args, (/** @type {unknown[]} */ ...[error, size, buffer]) => error ? reject(error) : resolve({ [countKey]: size, [data]: buffer }));
});

/** The util.promisify.custom forms of the functions whose callbacks do not have the signature (error, value). */
const promisified = {
  exists: (/** @type {unknown} */ path) => new Promise((resolve) => { require('fs').exists(path, resolve); }),
  read: promisifyTransfer('read', 'bytesRead', 'buffer'),
  readv: promisifyTransfer('readv', 'bytesRead', 'buffers'),
  write: promisifyTransfer('write', 'bytesWritten', 'buffer'),
  writev: promisifyTransfer('writev', 'bytesWritten', 'buffers'),
};

module.exports = { mkdtempDisposableSync, openAsBlob, promises, promisified };
