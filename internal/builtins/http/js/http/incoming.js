const { nextTick } = require('internal/schedule');
const { Readable, finished } = require('stream');
const { resumeSocket } = require('./common.js');

const kHeaders = Symbol('kHeaders');
const kTrailers = Symbol('kTrailers');
const kAbortController = Symbol('kAborter');
const kAbandoned = Symbol('kAbandoned');

/** @param {string[]} raw */
function groupHeaders(raw) {
  const result = Object.create(null);
  for (let i = 0; i < raw.length; i += 2) (result[raw[i].toLowerCase()] ??= []).push(raw[i + 1]);
  return result;
}

/** @type {any} */
const IncomingMessage = /** @this {any} @param {any} socket */ function (socket) {
  Readable.call(this, socket ? { highWaterMark: socket.readableHighWaterMark } : undefined);
  this.socket = socket;
  this.httpVersionMajor = null;
  this.httpVersionMinor = null;
  this.httpVersion = null;
  this.complete = false;
  this.rawHeaders = [];
  this.rawTrailers = [];
  this.joinDuplicateHeaders = false;
  this.aborted = false;
  this.upgrade = null;
  this.url = '';
  this.method = null;
  this.statusCode = null;
  this.statusMessage = null;
  this.client = socket;
  this._consuming = false;
  this._dumped = false;
};
Object.setPrototypeOf(IncomingMessage, Readable);

/** @type {any} */
const methods = {
  __proto__: Readable.prototype,
  constructor: IncomingMessage,

  get connection() { return this.socket; },
  set connection(socket) { this.socket = socket; },
  get headers() { return (this[kHeaders] ??= native.foldHeaders(this.rawHeaders ?? [], this.joinDuplicateHeaders)); },
  set headers(headers) { this[kHeaders] = headers; },
  get trailers() { return (this[kTrailers] ??= native.foldHeaders(this.rawTrailers ?? [], this.joinDuplicateHeaders)); },
  set trailers(trailers) { this[kTrailers] = trailers; },
  get headersDistinct() { return groupHeaders(this.rawHeaders); },
  get trailersDistinct() { return groupHeaders(this.rawTrailers); },

  get signal() {
    this[kAbortController] ??= new (require('internal/abort').AbortController)();
    if (this[kAbandoned]) this[kAbortController].abort();
    return this[kAbortController].signal;
  },

  /** Aborts `signal`, because the peer disconnected before the exchange completed. */
  _abandon() {
    this[kAbandoned] = true;
    this[kAbortController]?.abort();
  },

  /** @param {number} timeout @param {Function} [callback] */
  setTimeout(timeout, callback) {
    if (callback) this.on('timeout', callback);
    this.socket.setTimeout(timeout);
    return this;
  },

  _read() {
    this._consuming = true;
    if (!this.complete) resumeSocket(this.socket);
  },

  /** @param {unknown} error @param {Function} callback */
  _destroy(error, callback) {
    if (!this.readableEnded || !this.complete) {
      this.aborted = true;
      this.emit('aborted');
      this._abandon();
    }
    // As in Node, for backward compatibility, 'error' is emitted only if it has a listener.
    const done = (/** @type {unknown} */ failure) => nextTick(() => callback(this.listenerCount('error') > 0 ? failure : null));
    if (!this.aborted || !this.socket || this.socket.destroyed) return done(error);
    this.socket.destroy(error);
    const removeListeners = finished(this.socket, () => {
      removeListeners();
      done(error);
    });
  },

  /** Discards the rest of the body. */
  _dump() {
    if (this._dumped) return;
    this._dumped = true;
    this.removeAllListeners('data');
    this.resume().read(0);
    resumeSocket(this.socket);
  },

  /** @param {string[]} raw */
  _setTrailers(raw) {
    this.rawTrailers = raw;
    this[kTrailers] = undefined;
  },
};
IncomingMessage.prototype = methods;
for (const name of ['connection', 'headers', 'trailers', 'headersDistinct', 'trailersDistinct', 'signal']) Object.defineProperty(methods, name, { enumerable: false });

module.exports = { IncomingMessage };
