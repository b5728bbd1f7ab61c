const EventEmitter = require('events');
const { createError, invalidArgValue, unsupported, validateObject } = require('internal/errors');
const { nextTick } = require('internal/schedule');
const { normalizeArgs, validatePort } = require('./options.js');
const { Socket } = require('./socket.js');

/** @type {any} */
const Server = /** @this {any} @param {any} options @param {Function | undefined} listener */ function (options, listener) {
  if (!(this instanceof Server)) return new Server(options, listener);
  if (typeof options === 'function') [options, listener] = [undefined, options];
  const { allowHalfOpen = false, pauseOnConnect = false, noDelay = false, keepAlive = false, keepAliveInitialDelay = 0, highWaterMark } = validateObject(options ?? {}, 'options');
  EventEmitter.call(this);
  Object.assign(this, { _connections: 0, _handle: null, _unref: false, allowHalfOpen, pauseOnConnect, noDelay, keepAlive, keepAliveInitialDelay, highWaterMark });
  if (listener) this.on('connection', listener);
};
Object.setPrototypeOf(Server, EventEmitter);

/** @param {any} server @param {any} handle */
function onConnection(server, handle) {
  if (server._connections >= server.maxConnections) {
    const { address: remoteAddress, port: remotePort, family: remoteFamily } = handle.peerAddress() ?? {};
    handle.close();
    return server.emit('drop', { remoteAddress, remotePort, remoteFamily });
  }
  const { allowHalfOpen, pauseOnConnect, noDelay, keepAlive, keepAliveInitialDelay, highWaterMark } = server;
  const socket = new Socket({ handle, allowHalfOpen, pauseOnCreate: pauseOnConnect, noDelay, keepAlive, keepAliveInitialDelay, highWaterMark });
  server._connections++;
  socket._server = server;
  socket.server = server;
  server.emit('connection', socket);
}

/** @param {any} server */
function closeIfDrained(server) {
  if (!server._handle && server._connections === 0) nextTick(() => server.emit('close'));
}

/** @type {any} */
const methods = {
  __proto__: EventEmitter.prototype,
  constructor: Server,

  /** @param {...any} args */
  listen(...args) {
    const [options, callback] = normalizeArgs(args);
    if (this._handle) throw createError('Error', 'ERR_SERVER_ALREADY_LISTEN', 'Listen method has been called more than once without closing.');
    if (options.fd !== undefined) throw unsupported('Listening on a file descriptor');
    const existing = [options._handle, options.handle, options].find((handle) => handle?.onConnection);
    if (options === args[0] && !existing && !options.path && !('port' in options)) throw invalidArgValue('options', options, 'must have the property "port" or "path"');
    if (options.port != null) validatePort(options.port, 'options.port');
    if (callback) this.once('listening', callback);
    try {
      this._handle = existing ?? native.listen(options.port == null ? options : { ...options, path: undefined });
    } catch (error) {
      nextTick(() => this.emit('error', error));
      return this;
    }
    this._handle.onConnection((/** @type {unknown} */ handle) => onConnection(this, handle));
    this._handle.setRef(!this._unref);
    if (options.signal?.aborted) nextTick(() => this.close());
    options.signal?.addEventListener('abort', () => this.close(), { once: true });
    nextTick(() => this._handle && this.emit('listening'));
    return this;
  },

  /** @param {Function} [callback] */
  close(callback) {
    if (typeof callback === 'function') {
      this.once('close', this._handle ? callback : () => callback(createError('Error', 'ERR_SERVER_NOT_RUNNING', 'Server is not running.')));
    }
    this._handle?.close();
    this._handle = null;
    closeIfDrained(this);
    return this;
  },

  _connectionEnded() {
    this._connections--;
    closeIfDrained(this);
  },

  address() { return this._handle?.localAddress() ?? null; },
  get listening() { return !!this._handle; },

  /** @param {Function} callback */
  getConnections(callback) {
    nextTick(callback, null, this._connections);
    return this;
  },

  ref() {
    this._unref = false;
    this._handle?.setRef(true);
    return this;
  },

  unref() {
    this._unref = true;
    this._handle?.setRef(false);
    return this;
  },

  async [Symbol.asyncDispose]() {
    if (this._handle) await new Promise((resolve) => this.close(resolve));
  },
};
Server.prototype = methods;

module.exports = { Server };
