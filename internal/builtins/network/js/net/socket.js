const { createAbortError, createError, outOfRange, unsupported, validateFunction, validateNumber } = require('internal/errors');
const { createIdleTimer, nextTick, setImmediate } = require('internal/schedule');
const { Duplex } = require('stream');
const { normalizeArgs, validatePort } = require('./options.js');

const kState = Symbol('state');

/** A constructor function, because packages inherit from it with Socket.call(this). @type {any} */
const Socket = /** @this {any} @param {any} options */ function (options) {
  if (!(this instanceof Socket)) return new Socket(options);
  if (options?.fd !== undefined) throw unsupported('A net.Socket on a file descriptor');
  Duplex.call(this, { ...options, allowHalfOpen: !!options?.allowHalfOpen, emitClose: false, autoDestroy: true, decodeStrings: false, signal: undefined });
  this.connecting = false;
  this._hadError = false;
  this._handle = null;
  this.server = null;
  this._server = null;
  this[kState] = { handle: null, reading: false, referenced: true, bytesRead: 0, bytesSent: 0, timer: undefined, peer: undefined, local: undefined, tcp: {} };
  if (options?.handle) this._attach(options.handle);
  if (options?.noDelay) this.setNoDelay();
  if (options?.keepAlive) this.setKeepAlive(true, options.keepAliveInitialDelay);
  if (options?.signal) destroyOnAbort(this, options.signal);
  if (options?.pauseOnCreate) this.pause();
  else if (this._handle && options.readable !== false) this.read(0);
};
Object.setPrototypeOf(Socket, Duplex);

/** @param {any} socket @param {any} signal */
function destroyOnAbort(socket, signal) {
  const abort = () => socket.destroy(createAbortError(signal.reason));
  if (signal.aborted) return nextTick(abort);
  signal.addEventListener('abort', abort, { once: true });
  socket.once('close', () => signal.removeEventListener('abort', abort));
}

/** @param {any} socket @param {any} options */
function connectHandle(socket, options) {
  const state = socket[kState];
  const handle = native.connect(options, (/** @type {any} */ error) => {
    if (error?.syscall === 'getaddrinfo') socket.emit('lookup', error, undefined, undefined, options.host);
    if (error) return socket.destroy(error);
    const peer = handle.peerAddress();
    if (peer && !native.isIP(options.host)) socket.emit('lookup', null, peer.address, peer.family === 'IPv6' ? 6 : 4, options.host);
    if (socket.destroyed) return;
    for (const option in state.tcp) handle.configure(option, state.tcp[option]);
    socket.connecting = false;
    state.timer?.refresh();
    socket.emit('connect');
    socket.emit('ready');
    if (!socket.isPaused()) socket.read(0);
  });
  socket._attach(handle);
}

/**
 * Connects to the address that `options.lookup` returns. The network grant is checked against that address.
 * @param {any} socket @param {any} options
 */
function lookupAndConnect(socket, options) {
  validateFunction(options.lookup, 'options.lookup')(options.host, { family: options.family, hints: 0, all: true }, (/** @type {any[]} */ ...[error, result, version]) => {
    const { address, family } = Array.isArray(result) ? (result[0] ?? {}) : { address: result, family: version };
    socket.emit('lookup', error, address, family, options.host);
    if (!socket.connecting) return;
    if (error || !native.isIP(address)) nextTick(() => socket.destroy(error ?? createError('TypeError', 'ERR_INVALID_IP_ADDRESS', `Invalid IP address: ${address}`)));
    else connectHandle(socket, { ...options, host: address });
  });
}

/**
 * Calls `action` when the socket connects, or `callback` with an error if it closes first.
 * @param {any} socket @param {Function} callback @param {() => void} action
 */
function whenConnected(socket, callback, action) {
  const onClose = () => callback(createError('Error', 'ERR_SOCKET_CLOSED_BEFORE_CONNECTION', 'Socket closed before the connection was established'));
  socket.once('close', onClose).once('connect', () => {
    socket.off('close', onClose);
    action();
  });
}

/** @param {any} socket @param {unknown[]} parts chunks, each followed by its encoding @param {Function} callback */
function writeChunks(socket, parts, callback) {
  if (socket.connecting) return whenConnected(socket, callback, () => writeChunks(socket, parts, callback));
  if (!socket._handle) return callback(createError('Error', 'ERR_SOCKET_CLOSED', 'Socket is closed'));
  const state = socket[kState];
  state.timer?.refresh();
  const size = socket._handle.write((/** @type {unknown} */ error) => {
    state.onWritten = undefined;
    state.timer?.refresh();
    callback(error);
  }, ...parts);
  state.bytesSent += Math.abs(size);
  if (size >= 0) callback();
  else state.onWritten = callback;
}

/** @param {any} socket @param {string} option @param {unknown} value */
function setTCPOption(socket, option, value) {
  const { tcp } = socket[kState];
  if (tcp[option] !== value) socket._handle?.configure(option, value);
  tcp[option] = value;
  return socket;
}

/** @param {any} socket @param {boolean} referenced */
function setRef(socket, referenced) {
  socket[kState].referenced = referenced;
  socket._handle?.setRef(referenced);
  return socket;
}

/** @type {any} */
const methods = {
  __proto__: Duplex.prototype,
  constructor: Socket,

  /** @param {...any} args */
  connect(...args) {
    const [rawOptions, callback] = normalizeArgs(args);
    if (rawOptions.port === undefined && rawOptions.path == null) throw createError('TypeError', 'ERR_MISSING_ARGS', 'The "options" or "port" or "path" argument must be specified');
    if (!rawOptions.path) validatePort(rawOptions.port, 'Port');
    if (callback) this.once('connect', callback);
    if (this.destroyed) this._undestroy();
    this._handle?.close();
    this.connecting = true;
    Object.assign(this[kState], { reading: false, peer: undefined, local: undefined });
    const options = { ...rawOptions, host: rawOptions.host || 'localhost' };
    this._host = native.isIP(options.host) ? null : options.host;
    if (options.lookup && !options.path && this._host) lookupAndConnect(this, options);
    else connectHandle(this, options);
    return this;
  },

  /**
   * Takes ownership of `handle`. It is also stored in the private state, because mock sockets copy the `_handle` of a real socket and
   * must not read from it.
   * @param {any} handle
   */
  _attach(handle) {
    const state = this[kState];
    this._handle = state.handle = handle;
    if (!state.referenced) handle.setRef(false);
  },

  _read() {
    const state = this[kState];
    if (state.reading) return;
    if (this.connecting || !state.handle) return void this.once('connect', () => state.handle && this._read());
    state.reading = true;
    state.handle.read((/** @type {unknown} */ error, /** @type {Uint8Array | null} */ chunk) => {
      state.reading = false;
      state.timer?.refresh();
      if (error) return this.destroy(error);
      state.bytesRead += chunk?.length ?? 0;
      this.push(chunk);
      // Emit 'end' even if the socket has no consumer.
      if (chunk === null) this.read(0);
    });
  },

  /** @param {unknown} chunk @param {string} encoding @param {Function} callback */
  _write(chunk, encoding, callback) { writeChunks(this, [chunk, encoding], callback); },

  /** @param {{ chunk: unknown, encoding: string }[]} chunks @param {Function} callback */
  _writev(chunks, callback) {
    const parts = [];
    for (const { chunk, encoding } of chunks) parts.push(chunk, encoding);
    writeChunks(this, parts, callback);
  },

  /** @param {Function} callback */
  _final(callback) {
    if (this.connecting) this.once('connect', () => this._final(callback));
    else if (!this._handle || this._handle.shutdown(callback)) callback();
  },

  /** @param {unknown} error @param {Function} callback */
  _destroy(error, callback) {
    const state = this[kState];
    this.connecting = false;
    state.timer?.close();
    this._handle?.close();
    this._handle = state.handle = null;
    callback(error);
    state.onWritten?.(error ?? createError('Error', 'ECANCELED', 'write ECANCELED'));
    state.onWritten = undefined;
    setImmediate(() => this.emit('close', !!error));
    this._server?._connectionEnded();
  },

  destroySoon() {
    if (this.writable) this.end();
    if (this.writableFinished) this.destroy();
    else this.once('finish', () => this.destroy());
  },

  resetAndDestroy() {
    if (this.connecting) return this.once('connect', () => this.resetAndDestroy());
    return setTCPOption(this, 'reset', true).destroy();
  },

  /** @param {number} timeout @param {Function} [callback] */
  setTimeout(timeout, callback) {
    if (!(validateNumber(timeout, 'msecs') >= 0 && timeout < Infinity)) throw outOfRange('msecs', 'a non-negative finite number', timeout);
    if (this.destroyed) return this;
    const state = this[kState];
    this.timeout = timeout;
    state.timer?.close();
    state.timer = timeout > 0 ? createIdleTimer(timeout, () => this._onTimeout()) : undefined;
    if (callback !== undefined) this[timeout > 0 ? 'once' : 'off']('timeout', validateFunction(callback, 'callback'));
    return this;
  },

  _onTimeout() { this.emit('timeout'); },
  setNoDelay(enable = true) { return setTCPOption(this, 'noDelay', !!enable); },
  setKeepAlive(enable = false, initialDelay = 0) { return setTCPOption(this, 'keepAlive', enable ? initialDelay : -1); },
  ref() { return setRef(this, true); },
  unref() { return setRef(this, false); },
  address() { return (this[kState].local ??= this._handle?.localAddress()) ?? {}; },
  _getpeername() { return (this[kState].peer ??= this._handle?.peerAddress()) ?? {}; },

  get pending() { return !this._handle || this.connecting; },
  get bufferSize() { return this._handle ? this.writableLength : undefined; },
  get bytesRead() { return this[kState]?.bytesRead; },
  get bytesWritten() { return this[kState] && this[kState].bytesSent + (this[kState].onWritten ? 0 : this.writableLength); },
  get remoteAddress() { return this[kState] && this._getpeername().address; },
  get remoteFamily() { return this[kState] && this._getpeername().family; },
  get remotePort() { return this[kState] && this._getpeername().port; },
  get localAddress() { return this[kState] && this.address().address; },
  get localFamily() { return this[kState] && this.address().family; },
  get localPort() { return this[kState] && this.address().port; },

  get readyState() {
    if (this.connecting) return 'opening';
    if (this.readable) return this.writable ? 'open' : 'readOnly';
    return this.writable ? 'writeOnly' : 'closed';
  },
};
Socket.prototype = methods;

module.exports = { Socket };
