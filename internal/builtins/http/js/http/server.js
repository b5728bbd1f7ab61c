const { unsupported, validateInteger, validateObject } = require('internal/errors');
const { createIdleTimer } = require('internal/schedule');
const net = require('net');
const { Connection } = require('./connection.js');
const { IncomingMessage } = require('./incoming.js');
const { STATUS_CODES, ServerResponse } = require('./response.js');

const kConnections = Symbol('connections');
const kClasses = Symbol('classes');

/**
 * Adds HTTP handling to a net.Server or tls.Server.
 * @param {any} server @param {any} options @param {string} event the event that delivers a new socket @param {Function} [listener]
 */
function serveHTTP(server, options, event, listener) {
  if (options.insecureHTTPParser) throw unsupported('The insecureHTTPParser option');
  const readDuration = (/** @type {string} */ name, /** @type {number} */ defaultValue) => validateInteger(options[name] ?? defaultValue, name, 0);
  server.requestTimeout = readDuration('requestTimeout', 300_000);
  server.headersTimeout = readDuration('headersTimeout', Math.min(60_000, server.requestTimeout));
  server.keepAliveTimeout = readDuration('keepAliveTimeout', 5000);
  server.keepAliveTimeoutBuffer = readDuration('keepAliveTimeoutBuffer', 1000);
  server.connectionsCheckingInterval = readDuration('connectionsCheckingInterval', 30_000);
  Object.assign(server, {
    maxHeaderSize: options.maxHeaderSize,
    requireHostHeader: options.requireHostHeader ?? true,
    joinDuplicateHeaders: options.joinDuplicateHeaders,
    shouldUpgradeCallback: options.shouldUpgradeCallback ?? (() => server.listenerCount('upgrade') > 0),
    httpAllowHalfOpen: false,
    timeout: 0,
    maxHeadersCount: null,
    maxRequestsPerSocket: 0,
    [kConnections]: new Set(),
    [kClasses]: { IncomingMessage: options.IncomingMessage ?? IncomingMessage, ServerResponse: options.ServerResponse ?? ServerResponse },
  });
  if (listener) server.on('request', listener);
  server.on(event, _connectionListener);
  server.on('listening', () => {
    const timer = createIdleTimer(server.connectionsCheckingInterval, () => {
      timer.refresh();
      for (const connection of server[kConnections]) connection.checkDeadlines();
    });
    server.once('close', () => timer.close());
  });
}

/** @this {any} @param {unknown} socket */
function _connectionListener(socket) {
  /** @type {unknown} */
  const connection = new Connection(this, socket, this[kClasses] ?? { IncomingMessage, ServerResponse }, () => this[kConnections]?.delete(connection));
  this[kConnections]?.add(connection);
}

/** The methods that http.Server and https.Server share. @type {any} */
const serverMethods = {
  /** @param {Function} [callback] */
  close(callback) {
    this.closeIdleConnections();
    return net.Server.prototype.close.call(this, callback);
  },

  closeAllConnections() {
    for (const { socket } of this[kConnections]) socket.destroy();
  },

  closeIdleConnections() {
    for (const { socket, idle } of this[kConnections]) if (idle) socket.destroy();
  },

  /** @param {number} timeout @param {Function} [callback] */
  setTimeout(timeout, callback) {
    this.timeout = timeout;
    if (callback) this.on('timeout', callback);
    return this;
  },
};

/** @type {any} */
const Server = /** @this {any} @param {any} options @param {Function | undefined} listener */ function (options, listener) {
  if (!(this instanceof Server)) return new Server(options, listener);
  if (typeof options === 'function') [options, listener] = [undefined, options];
  const settings = validateObject(options ?? {}, 'options');
  net.Server.call(this, { ...settings, allowHalfOpen: true });
  serveHTTP(this, settings, 'connection', listener);
};
Object.setPrototypeOf(Server, net.Server);
Server.prototype = { __proto__: net.Server.prototype, constructor: Server, ...serverMethods };

module.exports = { STATUS_CODES, Server, ServerResponse, _connectionListener, serveHTTP, serverMethods };
