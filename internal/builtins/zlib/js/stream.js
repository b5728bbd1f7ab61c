const { Buffer } = require('buffer');
const { callAfterThreadPool } = require('internal/schedule');
const { Transform, finished } = require('stream');
const { Codec, getFlushMode } = require('./codec.js');

const kState = Symbol('state');
const kMode = Symbol('mode');

class ZlibBase extends Transform {
  bytesWritten = 0;

  /** @param {string} format @param {boolean} compress @param {any} options */
  constructor(format, compress, options = {}) {
    super({ ...options, flush: undefined, encoding: undefined, objectMode: false });
    /** @type {{ format: string, compress: boolean, options: any, waiting?: Function }} */
    this[kState] = { format, compress, options };
    this._handle = new Codec(format, compress, options);
  }

  /** @param {any} chunk @param {string} _encoding @param {Function} callback */
  _transform(chunk, _encoding, callback) {
    const { format, options } = this[kState];
    this.bytesWritten += chunk.length;
    this.#processInput(chunk, chunk[kMode] ?? getFlushMode(format, options.flush), callback);
  }

  /** @param {Function} callback */
  _flush(callback) {
    const { format, compress, options } = this[kState];
    // A decompressing stream that was never written to ends without an error.
    this.#processInput(new Uint8Array(), compress || this.bytesWritten > 0 ? getFlushMode(format, options.finishFlush, true) : 'stop', callback);
  }

  /**
   * As in Node, the output is pushed in a later iteration of the event loop.
   * @param {Uint8Array} input @param {string} mode @param {Function} callback
   */
  #processInput(input, mode, callback) {
    this._handle.state.write(input, mode);
    callAfterThreadPool(() => this.#pushOutput(callback));
  }

  /** @param {Function} callback */
  #pushOutput(callback) {
    while (!this.destroyed) {
      let chunk;
      try {
        chunk = this._handle.state.readChunk();
      } catch (error) {
        return callback(error);
      }
      if (!chunk) break;
      if (this.push(chunk) || this[kState].compress) continue;
      this[kState].waiting = callback;
      return;
    }
    callback();
  }

  /** @param {number} size */
  _read(size) {
    const { waiting } = this[kState];
    this[kState].waiting = undefined;
    if (waiting) this.#pushOutput(waiting);
    else super._read(size);
  }

  /** @param {unknown} error @param {Function} callback */
  _destroy(error, callback) {
    this._handle.close();
    callback(error);
  }

  /**
   * Node's internal synchronous method, which minizlib, and therefore tar, calls.
   * @param {Uint8Array} chunk @param {number} flush
   */
  _processChunk(chunk, flush) { return this._handle.process(chunk, getFlushMode(this[kState].format, flush)); }

  /** @param {any} [kind] @param {any} [callback] */
  flush(kind, callback) {
    if (typeof kind === 'function') [kind, callback] = [undefined, kind];
    if (!this.writableEnded) this.write(Object.assign(Buffer.alloc(0), { [kMode]: getFlushMode(this[kState].format, kind ?? 1) }), callback);
    else if (callback) finished(this, { readable: false }, () => callback());
  }

  reset() {
    const { format, compress, options } = this[kState];
    this._handle.close();
    this._handle = new Codec(format, compress, options);
  }

  /**
   * Only flushes. The level cannot change within a stream, and affects only the output size.
   * @param {number} _level @param {number} _strategy @param {Function} [callback]
   */
  params(_level, _strategy, callback) { this.flush(callback); }

  /** @param {Function} [callback] */
  close(callback) {
    if (callback) finished(this, callback);
    this.destroy();
  }
}

/**
 * Creates a ZlibBase subclass that can also be called without new.
 * @param {string} name @param {string} format @param {boolean} compress
 */
function createStreamClass(name, format, compress) {
  /** @param {object} [options] @returns {object} */
  function Class(options) { return Reflect.construct(ZlibBase, [format, compress, options ?? {}], new.target ?? Class); }
  Object.setPrototypeOf(Class, ZlibBase);
  Object.setPrototypeOf(Class.prototype, ZlibBase.prototype);
  return Object.defineProperty(Class, 'name', { value: name });
}

module.exports = { createStreamClass };
