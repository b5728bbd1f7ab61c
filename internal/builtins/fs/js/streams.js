// File streams look up the functions of node:fs on each call, so that patches to that module apply to them.

const { Buffer } = require('buffer');
const { outOfRange, validateInteger } = require('internal/errors');
const fs = require('fs');
const { nextTick } = require('internal/schedule');
const { Readable, Writable, finished } = require('stream');

/** @typedef {(error?: unknown, size?: any) => void} Callback */

const kFs = Symbol('fs');
const kHandle = Symbol('handle');

/**
 * Initializes the properties that ReadStream and WriteStream share, and returns the options for the base class.
 * @param {any} stream @param {unknown} path @param {any} rawOptions @param {string} flags
 */
function initializeStream(stream, path, rawOptions, flags) {
  const options = typeof rawOptions === 'string' ? { encoding: rawOptions } : { ...rawOptions };
  stream[kFs] = options.fs ?? fs;
  stream.fd = options.fd?.fd ?? options.fd ?? null;
  if (options.fd == null) {
    Object.assign(stream, { path: path instanceof Buffer ? path : native.toPathString(path), flags: options.flags ?? flags, mode: options.mode ?? 0o666 });
  } else if (typeof options.fd === 'object') {
    stream[kHandle] = options.fd.once('close', () => stream.destroy());
  }
  stream.pos = options.start === undefined ? undefined : validateInteger(options.start, 'start', 0);
  stream.start = stream.pos;
  return { ...options, autoDestroy: options.autoClose ?? true };
}

/** @param {any} Class @param {Function} Base @param {object} methods */
function defineStreamClass(Class, Base, methods) {
  Object.setPrototypeOf(Class, Base);
  Object.setPrototypeOf(Class.prototype, Base.prototype);
  Object.assign(Class.prototype, sharedMethods, methods);
  Object.defineProperty(Class.prototype, 'pending', { get() { return this.fd === null; }, configurable: true });
}

/** @type {PrototypeMethods} */
const sharedMethods = {
  /** @param {Callback} callback */
  _construct(callback) {
    if (this.fd !== null) return callback();
    // Packages such as graceful-fs define an open method, which reports its result through events.
    if (this.open) {
      this.once('open', () => callback());
      this.destroy = (/** @type {unknown} */ error) => {
        delete this.destroy;
        if (this.fd === null) callback(error);
        return this.destroy(error);
      };
      return this.open();
    }
    return this[kFs].open(this.path, this.flags, this.mode, /** @type {Callback} */ (error, fd) => {
      if (error) return callback(error);
      this.fd = fd;
      callback();
      this.emit('open', fd);
      return this.emit('ready');
    });
  },

  /** @param {unknown} error @param {Callback} callback */
  _destroy(error, callback) {
    const { fd } = this;
    this.fd = null;
    const done = (/** @type {unknown} */ closeError) => callback(closeError || error);
    if (fd === null) done(null);
    else if (this[kHandle]) this[kHandle].close().then(done, done);
    else this[kFs].close(fd, done);
  },
};

/** @type {any} */
const ReadStream = /** @this {any} @returns {any} */ function ReadStream(/** @type {unknown} */ path, /** @type {any} */ rawOptions) {
  if (!(this instanceof ReadStream)) return Reflect.construct(ReadStream, arguments);
  const options = initializeStream(this, path, rawOptions, 'r');
  const { start = 0, end = Infinity } = options;
  if (end !== Infinity && start > validateInteger(end, 'end', 0)) throw outOfRange('start', `<= "end" (here: ${end})`, start);
  Object.assign(this, { end, bytesRead: 0 });
  Readable.call(this, options);
};

defineStreamClass(ReadStream, Readable, /** @type {PrototypeMethods} */ ({
  /** @param {number} requestedSize */
  _read(requestedSize) {
    const buffer = Buffer.alloc(Math.max(0, Math.min(requestedSize, this.end - (this.pos ?? this.bytesRead) + 1)));
    if (buffer.length === 0) return this.push(null);
    return this[kFs].read(this.fd, buffer, 0, buffer.length, this.pos, /** @type {Callback} */ (error, size) => {
      if (error) return this.destroy(error);
      this.bytesRead += size;
      if (this.pos !== undefined) this.pos += size;
      return this.push(size === 0 ? null : buffer.subarray(0, size));
    });
  },

  /** @param {Callback} [callback] */
  close(callback) {
    if (callback) finished(this, callback);
    this.destroy();
  },
}));

/** @type {any} */
const WriteStream = /** @this {any} @returns {any} */ function WriteStream(/** @type {unknown} */ path, /** @type {any} */ rawOptions) {
  if (!(this instanceof WriteStream)) return Reflect.construct(WriteStream, arguments);
  const options = initializeStream(this, path, rawOptions, 'w');
  Object.assign(this, { bytesWritten: 0, flush: !!options.flush });
  Writable.call(this, { ...options, defaultEncoding: options.encoding ?? options.defaultEncoding, decodeStrings: true });
};

defineStreamClass(WriteStream, Writable, /** @type {PrototypeMethods} */ ({
  /** @param {Uint8Array} chunk @param {string} encoding @param {Callback} callback */
  _write(chunk, encoding, callback) {
    this[kFs].write(this.fd, chunk, 0, chunk.length, this.pos, /** @type {Callback} */ (error, size) => {
      if (error) return callback(error);
      this.bytesWritten += size;
      if (this.pos !== undefined) this.pos += size;
      return size < chunk.length ? this._write(chunk.subarray(size), encoding, callback) : callback();
    });
  },

  /** @param {{ chunk: Uint8Array }[]} requests @param {Callback} callback */
  _writev(requests, callback) { this._write(Buffer.concat(requests.map(({ chunk }) => chunk)), 'buffer', callback); },

  /** @param {Callback} callback */
  _final(callback) { return this.flush ? this[kFs].fsync(this.fd, callback) : callback(); },

  /** @param {Callback} [callback] */
  close(callback) {
    if (callback && this.closed) nextTick(callback);
    else if (callback) this.once('close', callback);
    this.once('finish', () => this.destroy()).end();
  },

  destroySoon() { this.end(); },
}));

module.exports = {
  ReadStream,
  WriteStream,
  /** @param {unknown} path @param {unknown} [options] */
  createReadStream: (path, options) => new ReadStream(path, options),
  /** @param {unknown} path @param {unknown} [options] */
  createWriteStream: (path, options) => new WriteStream(path, options),
};
