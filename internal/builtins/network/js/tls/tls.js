const { createError, createUnsupportedFunction } = require('internal/errors');
const net = require('net');
const { SecureContext, checkServerIdentity } = require('./context.js');
const { TLSSocket } = require('./socket.js');

const kContext = Symbol('context');

/** @param {...any} args */
function connect(...args) {
  const [addressOptions, callback] = net._normalizeArgs(args);
  const options = { ...addressOptions, ...args.slice(1).find((arg) => typeof arg === 'object') };
  options.rejectUnauthorized ??= require('process').env.NODE_TLS_REJECT_UNAUTHORIZED !== '0';
  const socket = new TLSSocket(options.socket, options);
  if (callback) socket.once('secureConnect', callback);
  if (options.timeout) socket.setTimeout(options.timeout);
  return options.socket ? socket : socket.connect(options);
}

/** @type {any} */
const Server = /** @this {any} @param {any} options @param {Function | undefined} listener */ function (options, listener) {
  if (!(this instanceof Server)) return new Server(options, listener);
  if (typeof options === 'function') [options, listener] = [undefined, options];
  const { requestCert, rejectUnauthorized, ALPNProtocols, handshakeTimeout = 120_000 } = options ?? {};
  this.setSecureContext(options);
  net.Server.call(this, options, (/** @type {unknown} */ transport) => {
    const socket = new TLSSocket(transport, { isServer: true, secureContext: this[kContext], requestCert, rejectUnauthorized, ALPNProtocols });
    const onError = (/** @type {Error} */ error) => this.emit('tlsClientError', error, socket);
    const onTimeout = () => socket.destroy(createError('Error', 'ERR_TLS_HANDSHAKE_TIMEOUT', 'TLS handshake timeout'));
    socket.server = this;
    socket.setTimeout(handshakeTimeout, onTimeout).on('error', onError).once('secure', () => {
      socket.setTimeout(0, onTimeout).off('error', onError);
      this.emit('secureConnection', socket);
    });
  });
  if (listener) this.on('secureConnection', listener);
};
Object.setPrototypeOf(Server, net.Server);
Server.prototype = {
  __proto__: net.Server.prototype,
  constructor: Server,
  /** @this {any} @param {object} [options] */
  setSecureContext(options) { this[kContext] = new SecureContext(options); },
  addContext: createUnsupportedFunction('tls.Server.addContext'),
};

module.exports = {
  DEFAULT_MIN_VERSION: 'TLSv1.2',
  DEFAULT_MAX_VERSION: 'TLSv1.3',
  SecureContext, Server, TLSSocket, checkServerIdentity, connect,
  createSecureContext: (/** @type {unknown} */ options) => new SecureContext(options),
  createServer: (/** @type {unknown} */ options, /** @type {unknown} */ listener) => new Server(options, listener),
  getCiphers: createUnsupportedFunction('tls.getCiphers'),
  getCACertificates: createUnsupportedFunction('tls.getCACertificates'),
  setDefaultCACertificates: createUnsupportedFunction('tls.setDefaultCACertificates'),
};
