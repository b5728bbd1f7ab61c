const { createError, describeReceived, invalidArgType } = require('internal/errors');

/**
 * Parses (options), (path) or (port[, host]), each with an optional callback.
 * @param {any[]} args @returns {[any, Function | null]}
 */
function normalizeArgs(args) {
  const [first, second] = args;
  // Packages that wrap Socket.prototype.connect forward the normalized array.
  if (Array.isArray(first)) return normalizeArgs(first);
  const callback = typeof args.at(-1) === 'function' ? args.at(-1) : null;
  if (typeof first === 'object' && first !== null) return [first, callback];
  if (typeof first === 'string' && !(Number(first) >= 0)) return [{ path: first }, callback];
  if (args.length === 0 || first === callback) return [{}, callback];
  return [typeof second === 'string' ? { port: first, host: second } : { port: first }, callback];
}

/** @param {unknown} port @param {string} name */
function validatePort(port, name) {
  if (typeof port !== 'number' && typeof port !== 'string') throw invalidArgType('options.port', 'one of type number or string', port);
  if (`${port}`.trim() === '' || (+port & 0xffff) !== +port) {
    throw createError('RangeError', 'ERR_SOCKET_BAD_PORT', `${name} should be >= 0 and < 65536. Received ${describeReceived(port)}.`);
  }
}

module.exports = { normalizeArgs, validatePort };
