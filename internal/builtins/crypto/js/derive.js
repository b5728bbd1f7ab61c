const { createError, validateFunction, validateInteger, validateString } = require('internal/errors');
const { toBytes } = require('./bytes.js');

/** @type {Record<string, any>} */
const api = module.exports;

const MAX_INT = 2 ** 31 - 1;

/** @param {any[]} args @param {Function} [callback] */
const pbkdf2 = ([password, salt, iterations, keylen, digest], callback) => native.pbkdf2(
  toBytes(password, 'password'), toBytes(salt, 'salt'), validateInteger(iterations, 'iterations', 1, MAX_INT),
  validateInteger(keylen, 'keylen', 0, MAX_INT), validateString(digest, 'digest'), callback);

/** @param {any[]} args @param {Function} [callback] */
const hkdf = ([digest, key, salt, info, length], callback) => native.hkdf(
  validateString(digest, 'digest'), require('./keys.js').readSecretKey(key), toBytes(salt, 'salt'), toBytes(info, 'info'),
  validateInteger(length, 'length', 0, MAX_INT), callback);

/** @param {any[]} args @param {Function} [callback] */
function scrypt([password, salt, keylen, options = {}], callback) {
  const N = validateInteger(options.N ?? options.cost ?? 0, 'N', 0) || 16384;
  const r = validateInteger(options.r ?? options.blockSize ?? 0, 'r', 0) || 8;
  const p = validateInteger(options.p ?? options.parallelization ?? 0, 'p', 0) || 1;
  const tooLarge = 128 * r * (N + p + 2) > (options.maxmem || 32 << 20);
  if (tooLarge || N < 2 || N & (N - 1)) {
    throw createError('RangeError', 'ERR_CRYPTO_INVALID_SCRYPT_PARAMS', `Invalid scrypt params${tooLarge ? ': memory limit exceeded' : ''}`);
  }
  return native.scrypt(toBytes(password, 'password'), toBytes(salt, 'salt'), validateInteger(keylen, 'keylen', 0, MAX_INT), N, r, p, callback);
}

for (const [name, derive] of Object.entries({ pbkdf2, scrypt, hkdf })) {
  api[name] = (/** @type {any[]} */ ...args) => derive(args.slice(0, -1), validateFunction(args.at(-1), 'callback'));
  api[`${name}Sync`] = (/** @type {any[]} */ ...args) => derive(args);
}
