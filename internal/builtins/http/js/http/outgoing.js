const { Buffer } = require('buffer');
const { createError, invalidArgType } = require('internal/errors');
const { nextTick } = require('internal/schedule');
const { Stream, getDefaultHighWaterMark } = require('stream');
const { validateHeaderName, validateHeaderValue } = require('./common.js');
const { headerMethods, kOutHeaders, serializeHead } = require('./outgoing-headers.js');

const kState = Symbol('state');

/** @type {any} */
const OutgoingMessage = /** @this {any} */ function () {
  Stream.call(this);
  // Writes that are buffered until a socket is assigned.
  this.outputData = [];
  this.outputSize = 0;
  this.writable = true;
  this.destroyed = false;
  this._last = false;
  this.chunkedEncoding = false;
  this.shouldKeepAlive = true;
  this.useChunkedEncodingByDefault = true;
  this.sendDate = false;
  this.strictContentLength = false;
  this._contentLength = null;
  this._hasBody = true;
  this._trailer = '';
  this.finished = false;
  this._headerSent = false;
  this._closed = false;
  this._header = null;
  this.socket = null;
  this[kOutHeaders] = null;
  this[kState] = { corked: 0, needDrain: false, bodyBytes: 0, errored: null };
};
Object.setPrototypeOf(OutgoingMessage, Stream);

/** @param {any} message @param {Error} error @param {Function} [callback] */
function rejectWrite(message, error, callback) {
  nextTick(() => {
    callback?.(error);
    if (!message.destroyed && !message._closed) message.emit('error', error);
  });
  return false;
}

/** @param {unknown} chunk @param {string} [encoding] */
function getChunkSize(chunk, encoding) {
  if (typeof chunk === 'string') return Buffer.byteLength(chunk, encoding);
  if (chunk instanceof Uint8Array) return chunk.length;
  if (chunk === null) throw createError('TypeError', 'ERR_STREAM_NULL_VALUES', 'May not write null values to stream');
  throw invalidArgType('chunk', 'of type string or an instance of Buffer or Uint8Array', chunk);
}

/** @param {any} message @param {number} size @param {boolean} isLast */
function addBodyBytes(message, size, isLast) {
  message[kState].bodyBytes += size;
  const total = message[kState].bodyBytes;
  const expected = message._contentLength;
  if (!message.strictContentLength || !message._hasBody || message.chunkedEncoding || expected === null) return;
  if (total > expected || (isLast && total < expected)) {
    throw createError('Error', 'ERR_HTTP_CONTENT_LENGTH_MISMATCH', `Response body's content-length of ${total} byte(s) does not match the content-length of ${expected} byte(s) set in header`);
  }
}

/** @param {any} message @param {unknown} chunk @param {number} size @param {string | undefined} encoding @param {Function} [callback] */
function sendBody(message, chunk, size, encoding, callback) {
  if (!message.chunkedEncoding || size === 0) return message._send(chunk, encoding, callback);
  message._send(`${size.toString(16)}\r\n`, 'latin1');
  message._send(chunk, encoding);
  return message._send('\r\n', 'latin1', callback);
}

/** @type {any} */
const methods = {
  __proto__: Stream.prototype,
  constructor: OutgoingMessage,
  ...headerMethods,

  get connection() { return this.socket; },
  set connection(socket) { this.socket = socket; },
  get headersSent() { return !!this._header; },
  get errored() { return this[kState]?.errored; },
  get closed() { return this._closed; },
  get writableEnded() { return this.finished; },
  get writableFinished() { return this.finished && this.outputSize === 0 && !this.socket?.writableLength; },
  get writableObjectMode() { return false; },
  get writableLength() { return this.outputSize + (this.socket?.writableLength ?? 0); },
  get writableHighWaterMark() { return this.socket?.writableHighWaterMark ?? getDefaultHighWaterMark(false); },
  get writableCorked() { return this[kState]?.corked; },
  get writableNeedDrain() { return !this.destroyed && !this.finished && !!this[kState]?.needDrain; },

  /** @param {number} timeout @param {Function} [callback] */
  setTimeout(timeout, callback) {
    if (callback) this.on('timeout', callback);
    if (this.socket) this.socket.setTimeout(timeout);
    else this.once('socket', (/** @type {any} */ socket) => socket.setTimeout(timeout));
    return this;
  },

  /** @param {Error} [error] */
  destroy(error) {
    if (this.destroyed) return this;
    this.destroyed = true;
    this[kState].errored = error;
    if (this.socket) this.socket.destroy(error);
    else this.once('socket', (/** @type {any} */ socket) => socket.destroy(error));
    return this;
  },

  cork() {
    this[kState].corked++;
    this.socket?.cork();
  },

  uncork() {
    if (this[kState].corked === 0) return;
    this[kState].corked--;
    this.socket?.uncork();
  },

  flushHeaders() {
    if (!this._header) this._implicitHeader();
    this._send('', 'latin1');
  },

  /** @param {unknown} chunk @param {any} [encoding] @param {Function} [callback] */
  write(chunk, encoding, callback) {
    if (typeof encoding === 'function') [encoding, callback] = [undefined, encoding];
    const size = getChunkSize(chunk, encoding);
    if (this.finished) return rejectWrite(this, createError('Error', 'ERR_STREAM_WRITE_AFTER_END', 'write after end'), callback);
    if (this.destroyed) return rejectWrite(this, createError('Error', 'ERR_STREAM_DESTROYED', 'Cannot call write after a stream was destroyed'), callback);
    if (!this._header) this._implicitHeader();
    addBodyBytes(this, size, false);
    if (!this._hasBody) {
      if (callback) nextTick(callback);
      return true;
    }
    // Coalesce the writes of one tick into one packet.
    const { socket } = this;
    if (socket?.cork && !socket.writableCorked) {
      socket.cork();
      nextTick(() => socket.uncork());
    }
    const accepted = sendBody(this, chunk, size, encoding, callback);
    this[kState].needDrain ||= !accepted;
    return accepted;
  },

  /** @param {any} [chunk] @param {any} [encoding] @param {Function} [callback] */
  end(chunk, encoding, callback) {
    if (typeof chunk === 'function') [chunk, encoding, callback] = [undefined, undefined, chunk];
    else if (typeof encoding === 'function') [encoding, callback] = [undefined, encoding];
    if (this.finished) {
      if (chunk) rejectWrite(this, createError('Error', 'ERR_STREAM_WRITE_AFTER_END', 'write after end'), callback);
      else if (callback && !this.writableFinished) this.once('finish', callback);
      else callback?.(createError('Error', 'ERR_STREAM_ALREADY_FINISHED', 'Cannot call end after a stream was finished'));
      return this;
    }
    const size = chunk ? getChunkSize(chunk, encoding) : 0;
    if (!this._header) {
      this._contentLength = size;
      this._implicitHeader();
    }
    addBodyBytes(this, size, true);
    if (typeof callback === 'function') this.once('finish', callback);
    const { socket } = this;
    // Mock sockets call back synchronously, but 'finish' must be emitted after end returns.
    const finish = () => (this.finished ? socket?._hadError || this.emit('finish') : nextTick(finish));
    if (this._hasBody && this.chunkedEncoding) {
      socket?.cork?.();
      if (size > 0) sendBody(this, chunk, size, encoding);
      this._send(`0\r\n${this._trailer}\r\n`, 'latin1', finish);
      socket?.uncork?.();
    } else {
      this._send(this._hasBody && size > 0 ? chunk : '', encoding, finish);
    }
    while (this[kState].corked > 0) this.uncork();
    this.finished = true;
    if (this.outputData.length === 0 && socket?._httpMessage === this) this._finish();
    return this;
  },

  pipe() { this.emit('error', createError('Error', 'ERR_STREAM_CANNOT_PIPE', 'Cannot pipe, not readable')); },

  _implicitHeader() { throw createError('Error', 'ERR_METHOD_NOT_IMPLEMENTED', 'The _implicitHeader() method is not implemented'); },

  /** @param {string} firstLine @param {unknown} [headers] */
  _storeHeader(firstLine, headers) {
    const { head, expects } = serializeHead(this, firstLine, headers);
    this._header = head;
    this._headerSent = false;
    if (expects) this._send('', 'latin1');
  },

  /**
   * Writes `data`, preceded by the head if that has not been sent.
   * @param {any} data @param {string} [encoding] @param {Function} [callback]
   */
  _send(data, encoding, callback) {
    if (this._headerSent || this._header === null) return this._writeRaw(data, encoding, callback);
    this._headerSent = true;
    const { _header: head, socket } = this;
    if (data === '' || (encoding === 'latin1' && typeof data === 'string')) return this._writeRaw(head + data, 'latin1', callback);
    // An ASCII head has the same bytes in UTF-8, so it can be concatenated with the data.
    if (typeof data === 'string' && (!encoding || encoding === 'utf8') && Buffer.byteLength(head) === head.length) return this._writeRaw(head + data, 'utf8', callback);
    socket?.cork?.();
    this._writeRaw(head, 'latin1');
    const accepted = this._writeRaw(data, encoding, callback);
    socket?.uncork?.();
    return accepted;
  },

  /** @param {any} data @param {string} [encoding] @param {Function} [callback] */
  _writeRaw(data, encoding, callback) {
    const { socket } = this;
    if (socket?.destroyed) return false;
    if (socket?._httpMessage === this && socket.writable) {
      if (this.outputData.length > 0) this._flushOutput(socket);
      return socket.write(data, encoding, callback);
    }
    this.outputData.push({ data, encoding, callback });
    this.outputSize += data.length;
    return this.outputSize < this.writableHighWaterMark;
  },

  /** @param {any} socket */
  _flushOutput(socket) {
    let accepted = true;
    const pending = this.outputData.splice(0);
    this.outputSize = 0;
    socket.cork?.();
    for (const { data, encoding, callback } of pending) accepted = socket.write(data, encoding, callback);
    socket.uncork?.();
    return accepted;
  },

  /** Writes the buffered output to the newly assigned socket. */
  _flush() {
    if (!this.socket?.writable) return;
    for (let i = 0; i < this[kState].corked; i++) this.socket.cork();
    const accepted = this.outputData.length === 0 || this._flushOutput(this.socket);
    if (this.finished) this._finish();
    else if (accepted) this._drain();
  },

  _finish() { this.emit('prefinish'); },

  _drain() {
    if (!this.writableNeedDrain) return;
    this[kState].needDrain = false;
    this.emit('drain');
  },

  _close() {
    if (this._closed) return;
    this.destroyed = this._closed = true;
    this.emit('close');
  },

  /** @param {Error} error */
  [Symbol.for('nodejs.rejection')](error) { this.destroy(error); },
};
OutgoingMessage.prototype = methods;

module.exports = { OutgoingMessage, validateHeaderName, validateHeaderValue };
