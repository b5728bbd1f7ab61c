const crypto = require('crypto');
const { DOMException } = require('internal/domexception');
const { invalidArgType } = require('internal/errors');
const { concatBytes, viewBytes } = require('internal/webidl');
const { getKeyObject } = require('./key.js');

/** @typedef {(params: any, key: any, data: any, signature?: any) => any} Operation */
/**
 * @typedef {object} Algorithm
 * @property {string[]} usages
 * @property {string} [keyType] the node:crypto key type, or undefined for a secret key
 * @property {boolean} [hashed] whether the key's algorithm includes a hash
 * @property {Operation} [encrypt]
 * @property {Operation} [decrypt]
 * @property {Operation} [sign]
 * @property {Operation} [verify]
 * @property {Operation} [deriveBits] `data` is the length in bytes, or undefined for the full length
 */

/** @param {unknown} value @param {string} name */
function readBytes(value, name) {
  const view = viewBytes(value);
  if (!view) throw invalidArgType(name, 'an instance of ArrayBuffer, Buffer, TypedArray, or DataView', value);
  return view;
}

/**
 * Returns the element of `names` that matches `identifier` case-insensitively.
 * @param {any} identifier @param {string[]} names
 */
function normalizeName(identifier, names) {
  const requested = `${identifier?.name ?? identifier}`;
  const name = names.find((candidate) => candidate.toLowerCase() === requested.toLowerCase());
  if (!name) throw new DOMException(`Unrecognized algorithm name: ${requested}`, 'NotSupportedError');
  return name;
}

/** @param {unknown} identifier */
const normalizeHashName = (identifier) => normalizeName(identifier, ['SHA-1', 'SHA-256', 'SHA-384', 'SHA-512', 'SHA3-256', 'SHA3-384', 'SHA3-512']);

const CIPHER_USAGES = ['encrypt', 'decrypt', 'wrapKey', 'unwrapKey'];
const SIGNATURE_USAGES = ['sign', 'verify'];
const DERIVATION_USAGES = ['deriveKey', 'deriveBits'];

/** @param {string} mode @returns {Algorithm} */
function createAESAlgorithm(mode) {
  /** @param {Function} create @param {any} params @param {any} key */
  function createCipher(create, params, key) {
    const iv = mode === 'ctr' ? readBytes(params.counter, 'counter') : readBytes(params.iv, 'iv');
    const tagSize = mode === 'gcm' ? (params.tagLength ?? 128) / 8 : 0;
    const cipher = create(`aes-${key.algorithm.length}-${mode}`, key, iv, { authTagLength: tagSize });
    if (tagSize && params.additionalData) cipher.setAAD(readBytes(params.additionalData, 'additionalData'));
    return { cipher, tagSize };
  }
  return {
    usages: CIPHER_USAGES,
    encrypt(params, key, data) {
      const { cipher, tagSize } = createCipher(crypto.createCipheriv, params, key);
      return concatBytes([cipher.update(data), cipher.final(), ...(tagSize ? [cipher.getAuthTag()] : [])]);
    },
    decrypt(params, key, data) {
      const { cipher, tagSize } = createCipher(crypto.createDecipheriv, params, key);
      if (tagSize) cipher.setAuthTag(data.subarray(-tagSize));
      return concatBytes([cipher.update(data.subarray(0, data.length - tagSize)), cipher.final()]);
    },
  };
}

/** @param {string} keyType @param {(params: any, key: any) => { hash?: unknown, [option: string]: unknown }} options @returns {Algorithm} */
function createSignatureAlgorithm(keyType, options) {
  /** @param {'sign' | 'verify'} operation @returns {Operation} */
  const createOperation = (operation) => (params, key, data, signature) => {
    const { hash, ...rest } = options(params, key);
    return crypto[operation](keyType === 'ed25519' ? null : normalizeHashName(hash), data, { key, ...rest }, signature);
  };
  return { usages: SIGNATURE_USAGES, keyType, hashed: keyType === 'rsa', sign: createOperation('sign'), verify: createOperation('verify') };
}

/** @param {string} keyType @returns {Algorithm} */
const createAgreementAlgorithm = (keyType) => ({
  usages: DERIVATION_USAGES,
  keyType,
  deriveBits(params, key, size) {
    const secret = crypto.diffieHellman({ privateKey: key, publicKey: getKeyObject(params.public) });
    if (size > secret.length) throw new DOMException('derived bit length is too small', 'OperationError');
    return secret.subarray(0, size);
  },
});

/** @type {Operation} */
const computeHMAC = (_, key, data) => crypto.createHmac(key.algorithm.hash.name, key).update(data).digest();
/** @param {any} params @param {any} key */
const getOAEPOptions = (params, key) => ({ key, oaepHash: key.algorithm.hash.name, oaepLabel: params.label });

/** @type {Record<string, Algorithm>} */
const algorithms = {
  'AES-CBC': createAESAlgorithm('cbc'),
  'AES-CTR': createAESAlgorithm('ctr'),
  'AES-GCM': createAESAlgorithm('gcm'),
  HMAC: {
    usages: SIGNATURE_USAGES,
    hashed: true,
    sign: computeHMAC,
    verify(params, key, data, signature) {
      const expected = computeHMAC(params, key, data);
      return expected.length === signature.length && crypto.timingSafeEqual(expected, signature);
    },
  },
  PBKDF2: {
    usages: DERIVATION_USAGES,
    deriveBits: (params, key, size) => crypto.pbkdf2Sync(getKeyObject(key).export(), readBytes(params.salt, 'salt'), params.iterations, size, normalizeHashName(params.hash)),
  },
  HKDF: {
    usages: DERIVATION_USAGES,
    deriveBits: (params, key, size) => crypto.hkdfSync(normalizeHashName(params.hash), key, readBytes(params.salt, 'salt'), readBytes(params.info, 'info'), size),
  },
  'RSA-OAEP': {
    usages: CIPHER_USAGES,
    keyType: 'rsa',
    hashed: true,
    encrypt: (params, key, data) => crypto.publicEncrypt(getOAEPOptions(params, key), data),
    decrypt: (params, key, data) => crypto.privateDecrypt(getOAEPOptions(params, key), data),
  },
  'RSASSA-PKCS1-v1_5': createSignatureAlgorithm('rsa', (_, key) => ({ hash: key.algorithm.hash })),
  'RSA-PSS': createSignatureAlgorithm('rsa', ({ saltLength }, key) => ({ hash: key.algorithm.hash, padding: crypto.constants.RSA_PKCS1_PSS_PADDING, saltLength })),
  ECDSA: createSignatureAlgorithm('ec', ({ hash }) => ({ hash, dsaEncoding: 'ieee-p1363' })),
  Ed25519: createSignatureAlgorithm('ed25519', () => ({})),
  ECDH: createAgreementAlgorithm('ec'),
  X25519: createAgreementAlgorithm('x25519'),
};

module.exports = { algorithms, readBytes, normalizeHashName, normalizeName };
