const { createUnsupportedFunction, validateBoolean, validateInteger } = require('internal/errors');
const { normalizeArgs } = require('./options.js');
const { Server } = require('./server.js');
const { Socket } = require('./socket.js');

/** @param {...any} args */
function connect(...args) {
  const normalized = normalizeArgs(args);
  const socket = new Socket(normalized[0]);
  if (normalized[0].timeout) socket.setTimeout(normalized[0].timeout);
  return socket.connect(normalized);
}

// Go's dialer always tries both address families, so these settings are stored but have no effect.
let autoSelectFamily = true;
let attemptTimeout = 500;

module.exports = {
  Server,
  Socket,
  Stream: Socket,
  connect,
  createConnection: connect,
  createServer: (/** @type {unknown} */ options, /** @type {unknown} */ listener) => new Server(options, listener),
  isIP: native.isIP,
  isIPv4: (/** @type {unknown} */ text) => native.isIP(text) === 4,
  isIPv6: (/** @type {unknown} */ text) => native.isIP(text) === 6,
  getDefaultAutoSelectFamily: () => autoSelectFamily,
  setDefaultAutoSelectFamily(/** @type {unknown} */ value) { autoSelectFamily = validateBoolean(value, 'value'); },
  getDefaultAutoSelectFamilyAttemptTimeout: () => attemptTimeout,
  setDefaultAutoSelectFamilyAttemptTimeout(/** @type {unknown} */ value) { attemptTimeout = Math.max(validateInteger(value, 'value', 1), 10); },
  BlockList: createUnsupportedFunction('net.BlockList'),
  BoundSocket: createUnsupportedFunction('net.BoundSocket'),
  SocketAddress: createUnsupportedFunction('net.SocketAddress'),
  _normalizeArgs: normalizeArgs,
};
