const { createError, createUnsupportedFunction, invalidArgType, validateString } = require('internal/errors');
const defineLazy = require('internal/lazy');
const { viewBytes } = require('internal/webidl');
const { encodeOutput, toBytes } = require('./bytes.js');

/** @type {Record<string, any>} */
const crypto = module.exports;

Object.assign(crypto, require('./random.js'), {
  getHashes: native.hashNames,
  getCiphers: native.cipherNames,
  getCurves: () => ['prime256v1', 'secp384r1', 'secp521r1'],
  getFips: () => 0,

  /** @param {string} algorithm @param {unknown} data @param {any} [options] an encoding, or an object with one */
  hash(algorithm, data, options) {
    const encoding = (typeof options === 'string' ? options : options?.outputEncoding) ?? 'hex';
    const state = native.newHash(validateString(algorithm, 'algorithm'), options?.outputLength);
    native.updateHash(state, typeof data === 'string' ? data : toBytes(data, 'input'));
    return encoding === 'hex' ? native.digest(state, true) : encodeOutput(native.digest(state), encoding);
  },

  /** @param {...unknown} inputs */
  timingSafeEqual(...inputs) {
    const [a, b] = [0, 1].map((i) => {
      const bytes = viewBytes(inputs[i]);
      if (!bytes) throw invalidArgType(`buf${i + 1}`, 'an instance of ArrayBuffer, Buffer, TypedArray, or DataView', inputs[i]);
      return bytes;
    });
    if (a.length !== b.length) throw createError('RangeError', 'ERR_CRYPTO_TIMING_SAFE_EQUAL_LENGTH', 'Input buffers must have the same byte length');
    return native.timingSafeEqual(a, b);
  },

  constants: {
    __proto__: null,
    RSA_PKCS1_PADDING: 1, RSA_NO_PADDING: 3, RSA_PKCS1_OAEP_PADDING: 4, RSA_PKCS1_PSS_PADDING: 6,
    RSA_PSS_SALTLEN_DIGEST: -1, RSA_PSS_SALTLEN_MAX_SIGN: -2, RSA_PSS_SALTLEN_AUTO: -2,
  },
});
crypto.pseudoRandomBytes = crypto.randomBytes;

for (const [file, classes] of Object.entries({ './hash.js': ['Hash', 'Hmac'], './cipher.js': ['Cipheriv', 'Decipheriv'], './sign.js': ['Sign', 'Verify'] })) {
  defineLazy(crypto, classes, (/** @type {string} */ name) => require(file)[name]);
  for (const name of classes) {
    /** @type {any} */
    let Class;
    crypto[`create${name}`] = (/** @type {unknown[]} */ ...args) => new (Class ??= require(file)[name])(...args);
  }
}

/** @param {string} names @param {(name: string) => unknown} load */
const defineLazyExports = (names, load) => defineLazy(crypto, names.split(' '), load);

defineLazyExports('pbkdf2 pbkdf2Sync scrypt scryptSync hkdf hkdfSync', (name) => /** @type {any} */ (require('./derive.js'))[name]);
defineLazyExports('sign verify publicEncrypt privateDecrypt diffieHellman', (name) => /** @type {any} */ (require('./sign.js'))[name]);
defineLazyExports('KeyObject createSecretKey createPrivateKey createPublicKey generateKeyPair generateKeyPairSync generateKey generateKeySync',
  (name) => /** @type {any} */ (require('./keys.js').api)[name]);
defineLazyExports('webcrypto', () => require('internal/webcrypto').crypto);
defineLazyExports('subtle', () => require('internal/webcrypto').crypto.subtle);
defineLazyExports('Certificate DiffieHellman DiffieHellmanGroup ECDH X509Certificate argon2 argon2Sync checkPrime checkPrimeSync createDiffieHellman '
  + 'createDiffieHellmanGroup createECDH decapsulate encapsulate generatePrime generatePrimeSync getCipherInfo getDiffieHellman '
  + 'createMac getMacs parsePKCS12 privateEncrypt publicDecrypt secureHeapUsed setEngine setFips', (name) => createUnsupportedFunction(`crypto.${name}`));
