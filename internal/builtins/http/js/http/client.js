const { createAbortError, createError, invalidArgType, unsupported, validateNumber } = require('internal/errors');
const { nextTick } = require('internal/schedule');
const agents = require('./agent.js');
const { createConnectionResetError, publishDiagnostic, validateHeaderName } = require('./common.js');
const { Exchange } = require('./exchange.js');
const { throwIfHeadersSent } = require('./outgoing-headers.js');
const { OutgoingMessage } = require('./outgoing.js');

const kError = Symbol('error');

/** Parses ([url][, options][, callback]). @param {any[]} args @returns {[any, Function | undefined]} */
function normalizeArgs(args) {
  const [first] = args;
  let base;
  if (typeof first === 'string' || first?.href) {
    const { URL, isURL } = require('internal/url');
    if (typeof first === 'string' || isURL(first)) base = require('url').urlToHttpOptions(typeof first === 'string' ? new URL(first) : first);
  }
  const options = args[base ? 1 : 0];
  return [{ ...base, ...(typeof options === 'object' && options) }, args.find((arg) => typeof arg === 'function')];
}

/** @param {any} options @param {any} defaultAgent */
function selectAgent({ agent, createConnection }, defaultAgent) {
  if (agent === false) return new defaultAgent.constructor();
  if (agent == null) return typeof createConnection === 'function' ? undefined : defaultAgent;
  if (typeof agent.addRequest !== 'function') throw invalidArgType('options.agent', 'one of Agent-like Object, undefined, or false', agent);
  return agent;
}

/** @param {unknown} host @param {string} name */
function validateHost(host, name) {
  if (host != null && typeof host !== 'string') throw invalidArgType(`options.${name}`, 'of type string or one of undefined or null', host);
  return host;
}

/** @param {any} request @param {any} options @param {number} defaultPort */
function setHeaders(request, { headers, host, port, auth, setHost, setDefaultHeaders = true }, defaultPort) {
  if (!setDefaultHeaders) request._removedConnection = request._removedContLen = request._removedTE = true;
  if (Array.isArray(headers)) return request._storeHeader(formatRequestLine(request), headers);
  for (const name of Object.keys(headers ?? {})) request.setHeader(name, headers[name]);
  if ((setHost ?? setDefaultHeaders) && !request.getHeader('host')) {
    const name = host[0] !== '[' && host.indexOf(':') !== host.lastIndexOf(':') ? `[${host}]` : host;
    request.setHeader('Host', +port === defaultPort ? name : `${name}:${port}`);
  }
  if (auth && !request.getHeader('authorization')) request.setHeader('Authorization', `Basic ${require('buffer').Buffer.from(auth).toString('base64')}`);
  if (request.getHeader('expect')) request._storeHeader(formatRequestLine(request));
}

/** @param {any} request */
const formatRequestLine = (request) => `${request.method} ${validatePath(request.path)} HTTP/1.1\r\n`;

/** @param {string} path */
function validatePath(path) {
  if (/[^!-\xff]/.test(path)) throw createError('TypeError', 'ERR_UNESCAPED_CHARACTERS', 'Request path contains unescaped characters');
  return path;
}

/** @param {any} request @param {any} options */
function connectWithoutAgent(request, options) {
  let settled = false;
  const onCreate = (/** @type {unknown} */ error, /** @type {unknown} */ socket) => {
    if (!settled) request.onSocket(socket, error);
    settled = true;
  };
  try {
    const socket = options.createConnection({ ...options, path: options.socketPath }, onCreate);
    if (socket) onCreate(null, socket);
  } catch (error) {
    onCreate(error, undefined);
  }
}

/** @type {any} */
const ClientRequest = /** @this {any} @param {...any} args */ function (...args) {
  OutgoingMessage.call(this);
  const [{ signal, ...options }, callback] = normalizeArgs(args);
  if (options.insecureHTTPParser) throw unsupported('The insecureHTTPParser option');
  const defaultAgent = options._defaultAgent || agents.globalAgent;
  const agent = selectAgent(options, defaultAgent);
  const protocol = options.protocol || defaultAgent.protocol;
  const expected = agent?.protocol || defaultAgent.protocol;
  if (protocol !== expected) throw createError('TypeError', 'ERR_INVALID_PROTOCOL', `Protocol "${protocol}" not supported. Expected "${expected}"`);
  const defaultPort = options.defaultPort || agent?.defaultPort;
  options.port ||= defaultPort || 80;
  options.host = validateHost(options.hostname, 'hostname') || validateHost(options.host, 'host') || 'localhost';
  if (options.method != null && typeof options.method !== 'string') throw invalidArgType('options.method', 'of type string', options.method);
  if (options.method) validateHeaderName(options.method, 'Method');

  this.agent = agent;
  this.socketPath = options.socketPath;
  this.method = options.method?.toUpperCase() || 'GET';
  this.path = validatePath(options.path || '/');
  this.host = options.host;
  this.protocol = protocol;
  this.maxHeaderSize = options.maxHeaderSize;
  this.joinDuplicateHeaders = options.joinDuplicateHeaders;
  this.res = null;
  this.aborted = false;
  this.upgradeOrConnect = false;
  this.reusedSocket = false;
  this.useChunkedEncodingByDefault = !['GET', 'HEAD', 'DELETE', 'OPTIONS', 'TRACE', 'CONNECT'].includes(this.method);
  this.shouldKeepAlive = !!agent && (agent.keepAlive || Number.isFinite(agent.maxSockets));
  if (options.timeout !== undefined) this.timeout = validateNumber(options.timeout, 'timeout');
  if (callback) this.once('response', callback);
  setHeaders(this, options, defaultPort);

  if (signal) {
    const abort = () => this.destroy(createAbortError(signal.reason));
    if (signal.aborted) abort();
    else signal.addEventListener('abort', abort, { once: true });
    this.once('close', () => signal.removeEventListener('abort', abort));
  }
  if (agent) agent.addRequest(this, options);
  else connectWithoutAgent(this, options);
  publishDiagnostic('client.request.created', { request: this });
};
Object.setPrototypeOf(ClientRequest, OutgoingMessage);

/**
 * Calls `action` with the request's socket once it is connected.
 * @param {any} request @param {(socket: any) => void} action
 */
function whenConnected(request, action) {
  const { socket } = request;
  if (!socket) request.once('socket', () => whenConnected(request, action));
  else if (socket.connecting) socket.once('connect', () => action(socket));
  else action(socket);
}

/** @type {any} */
const methods = {
  __proto__: OutgoingMessage.prototype,
  constructor: ClientRequest,

  _implicitHeader() {
    throwIfHeadersSent(this, 'render');
    this._storeHeader(formatRequestLine(this));
  },

  /** @param {any} socket @param {Error} [error] */
  onSocket(socket, error) {
    // The socket may emit an error before the next tick, when the exchange adds its listeners.
    const onEarlyError = (/** @type {Error} */ failure) => { error ??= failure; };
    socket?.on('error', onEarlyError);
    nextTick(() => {
      if (!error && !this.destroyed) {
        socket.removeListener('error', onEarlyError);
        new Exchange(this, socket).start();
        return;
      }
      this.destroyed = true;
      if (socket && !error && this.agent && !socket.destroyed && !socket.connecting) socket.removeListener('error', onEarlyError).emit('free');
      else socket?.destroy();
      const failure = this[kError] ?? error ?? (this.aborted ? undefined : createConnectionResetError('socket hang up'));
      if (failure) this._fail(failure);
      this._close();
    });
  },

  _finish() {
    OutgoingMessage.prototype._finish.call(this);
    publishDiagnostic('client.request.start', { request: this });
  },

  /** @param {Error} error */
  _fail(error) {
    publishDiagnostic('client.request.error', { request: this, error });
    this.emit('error', error);
  },

  abort() {
    if (!this.aborted) nextTick(() => this.emit('abort'));
    this.aborted = true;
    this.destroy();
  },

  /** @param {Error} [error] */
  destroy(error) {
    if (this.destroyed) return this;
    this.destroyed = true;
    this[kError] = error;
    this.res?._dump();
    this.socket?.destroy(error);
    return this;
  },

  /** @param {number} timeout @param {Function} [callback] */
  setTimeout(timeout, callback) {
    if (this.destroyed) return this;
    this.timeoutCb = validateNumber(timeout, 'msecs') > 0;
    if (callback) this.once('timeout', callback);
    whenConnected(this, (socket) => socket.setTimeout(timeout));
    return this;
  },

  /** @param {Function} [callback] */
  clearTimeout(callback) { this.setTimeout(0, callback); },
  /** @param {boolean} [enable] */
  setNoDelay(enable) { whenConnected(this, (socket) => socket.setNoDelay(enable)); },
  /** @param {boolean} [enable] @param {number} [delay] */
  setSocketKeepAlive(enable, delay) { whenConnected(this, (socket) => socket.setKeepAlive(enable, delay)); },
};
ClientRequest.prototype = methods;

module.exports = { ClientRequest, normalizeArgs };
