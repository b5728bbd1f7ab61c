const { createError, createUnsupportedFunction } = require('internal/errors');
const net = require('net');
const { SecureContext } = require('./context.js');

const kState = Symbol('tls');

/**
 * A socket whose handle is a TLS session over another socket, the transport. Reads and writes are queued until the peer is verified.
 * @type {any}
 */
const TLSSocket = /** @this {any} @param {any} socket @param {any} options */ function (socket, options = {}) {
  const { allowHalfOpen = socket?.allowHalfOpen, highWaterMark, signal } = options;
  net.Socket.call(this, { allowHalfOpen, highWaterMark, signal });
  const transport = socket ?? new net.Socket();
  const context = options.secureContext ?? new SecureContext(options);
  if (!(context instanceof SecureContext)) throw createError('TypeError', 'ERR_TLS_INVALID_CONTEXT', 'context must be a SecureContext');
  this[kState] = { transport, options, context, session: undefined, held: [] };
  Object.assign(this, { encrypted: true, authorized: false, authorizationError: null, alpnProtocol: null, servername: options.servername || null });
  this.connecting = !!transport.connecting;
  transport.allowHalfOpen = true;
  transport.on('error', (/** @type {Error} */ error) => this.destroy(error));
  transport.on('lookup', (/** @type {unknown[]} */ ...args) => this.emit('lookup', ...args));
  if (socket && !socket.connecting) return startHandshake(this);
  transport.once('connect', () => {
    this.connecting = false;
    startHandshake(this);
    this.emit('connect');
    this.emit('ready');
  });
};
Object.setPrototypeOf(TLSSocket, net.Socket);

/** @param {any} socket */
function startHandshake(socket) {
  const state = socket[kState];
  const { transport, options } = state;
  const settings = { isServer: options.isServer, requestCert: options.requestCert, servername: socket.servername ?? '', protocols: Array.isArray(options.ALPNProtocols) ? options.ALPNProtocols : [] };
  const transportCallbacks = {
    requestData: () => transport.resume(),
    send: (/** @type {Uint8Array} */ data, /** @type {Function} */ sent) => (transport.writable ? transport.write(data, () => sent()) : sent()),
  };
  const handle = native.startTLS(state.context.context, settings, transportCallbacks, (/** @type {Error} */ error, /** @type {any} */ session) => {
    if (error) return socket.destroy(error);
    const verifyError = verifyPeer(socket, session);
    if (verifyError) return socket.destroy(verifyError);
    state.session = session;
    for (const action of state.held.splice(0)) action();
    socket.emit('secure');
    if (!options.isServer) socket.emit('secureConnect');
    if (!socket.isPaused()) socket.read(0);
  });
  socket._attach(handle);
  // Node wraps a transport that is not a socket in a subclass of Socket. http2-wrapper, which got uses, reads that class from
  // _parentWrap when it loads.
  if (!(transport instanceof net.Socket)) Object.defineProperty(socket._handle, '_parentWrap', { value: transport });
  transport.pause().on('data', (/** @type {Uint8Array} */ data) => {
    transport.pause();
    handle.feed(data);
  });
  for (const event of ['end', 'close']) transport.on(event, () => handle.feed(null));
}

/**
 * Sets `authorized` and `authorizationError`, and returns the error with which to reject the peer, if any.
 * @param {any} socket @param {any} session
 */
function verifyPeer(socket, session) {
  const { options } = socket[kState];
  socket.alpnProtocol = session.alpnProtocol || false;
  socket.servername = session.servername || false;
  if (options.isServer && !options.requestCert) return undefined;
  let { error } = session;
  if (!error && !options.isServer) {
    const checkIdentity = options.checkServerIdentity ?? require('tls').checkServerIdentity;
    error = checkIdentity(options.servername || options.host || socket[kState].transport._host || 'localhost', session.certificate);
  }
  socket.authorized = !error;
  socket.authorizationError = error ? (error.code ?? error.message) : null;
  return options.rejectUnauthorized === false ? undefined : error;
}

/**
 * Returns a wrapper that defers the net.Socket method `name` until the peer is verified.
 * @param {string} name
 */
const deferUntilSecure = (name) => /** @this {any} @param {...unknown} args */ function (...args) {
  const action = () => net.Socket.prototype[name].apply(this, args);
  if (this[kState].session) action();
  else this[kState].held.push(action);
};

/** @type {any} */
const methods = {
  __proto__: net.Socket.prototype,
  constructor: TLSSocket,
  _read: deferUntilSecure('_read'),
  _write: deferUntilSecure('_write'),
  _writev: deferUntilSecure('_writev'),

  /** @param {...unknown} args */
  connect(...args) {
    const [options, callback] = net._normalizeArgs(args);
    if (callback) this.once('connect', callback);
    this.connecting = true;
    this[kState].transport.connect(options);
    return this;
  },

  /** @param {Function} callback */
  _final(callback) {
    const { transport } = this[kState];
    deferUntilSecure('_final').call(this, () => (transport.writable ? transport.end(() => callback()) : callback()));
  },

  /** @param {unknown} error @param {Function} callback */
  _destroy(error, callback) {
    this[kState].transport.destroy();
    net.Socket.prototype._destroy.call(this, error, callback);
    // The handle is closed, so each queued write fails.
    for (const action of this[kState].held.splice(0)) action();
  },

  getProtocol() { return this[kState].session?.protocol ?? null; },
  getPeerCertificate() { return this[kState].session?.certificate ?? {}; },
  getSession() { return undefined; },
  isSessionReused() { return false; },

  getCipher() {
    const { session } = this[kState];
    return session && { name: session.cipher, standardName: session.cipher, version: session.protocol };
  },

  address() { return this[kState]?.transport.address?.() ?? {}; },
  _getpeername() { return this[kState]?.transport._getpeername?.() ?? {}; },
};
TLSSocket.prototype = methods;

for (const name of ['ref', 'unref', 'setNoDelay', 'setKeepAlive']) {
  methods[name] = /** @this {any} @param {...unknown} args */ function (...args) {
    this[kState].transport[name]?.(...args);
    return net.Socket.prototype[name].apply(this, args);
  };
}

for (const name of ['exportKeyingMaterial', 'getCertificate', 'getEphemeralKeyInfo', 'getFinished', 'getPeerFinished', 'getPeerX509Certificate', 'getX509Certificate', 'renegotiate', 'setServername', 'setSession']) {
  methods[name] = createUnsupportedFunction(`tls.TLSSocket.${name}`);
}

module.exports = { TLSSocket };
