const { Buffer } = require('buffer');
const { createError, invalidArgType, invalidArgValue, unsupported, validateFunction, validateInteger, validateObject, validateString } = require('internal/errors');
const { callAfterThreadPool } = require('internal/schedule');
const { kClone, kInternal, viewBytes } = require('internal/webidl');
const { toBytes } = require('./bytes.js');

/**
 * Returns the Buffer of a secret key, or the Go value of an asymmetric key.
 * @type {(key: KeyObject) => any}
 */
let getKeyMaterial;

class KeyObject {
  #type;
  #material;

  /** @param {symbol} key @param {string} type @param {any} material */
  constructor(key, type, material) {
    if (key !== kInternal) throw invalidArgValue('type', key);
    this.#type = type;
    this.#material = material;
  }

  get type() { return this.#type; }
  get symmetricKeySize() { return this.#type === 'secret' ? this.#material.length : undefined; }
  get asymmetricKeyType() { return this.#type === 'secret' ? undefined : native.getKeyDetails(this.#material)[0]; }
  get asymmetricKeyDetails() { return this.#type === 'secret' ? undefined : native.getKeyDetails(this.#material)[1]; }
  get [Symbol.toStringTag]() { return 'KeyObject'; }

  /** @param {any} [options] */
  export(options) {
    if (this.#type === 'secret') {
      return options?.format === 'jwk' ? { kty: 'oct', k: this.#material.toString('base64url') } : Buffer.from(this.#material);
    }
    const { format, type, cipher, passphrase } = validateObject(options, 'options');
    if (cipher !== undefined || passphrase !== undefined) throw unsupported('Exporting a key with a passphrase');
    if (format === 'jwk') return native.exportJWK(this.#material, this.#type === 'private');
    if (format !== 'pem' && format !== 'der') throw invalidArgValue('options.format', format);
    return native.exportKey(this.#material, this.#type === 'private', type, format === 'pem');
  }

  /** @param {KeyObject} other */
  equals(other) {
    if (!(other instanceof KeyObject)) throw invalidArgType('otherKeyObject', 'an instance of KeyObject', other);
    const [thisBytes, otherBytes] = [this, other].map((key) => Buffer.from(JSON.stringify(key.export({ format: 'jwk' }))));
    return native.timingSafeEqual(thisBytes, otherBytes);
  }

  /** @param {unknown} key @returns {KeyObject} */
  static from(key) {
    const object = toKeyObject(key);
    if (!object || object === key) throw invalidArgType('key', 'an instance of CryptoKey', key);
    return object;
  }

  [kClone]() { return new KeyObject(kInternal, this.#type, this.#material); }

  static {
    getKeyMaterial = (key) => key.#material;
  }
}

/** @param {any} key @returns {KeyObject | undefined} */
function toKeyObject(key) {
  if (key instanceof KeyObject) return key;
  return key?.[Symbol.toStringTag] === 'CryptoKey' ? require('internal/webcrypto').getKeyObject(key) : undefined;
}

/** @param {KeyObject} key @param {string} expected */
const createKeyTypeError = (key, expected) => createError('TypeError', 'ERR_CRYPTO_INVALID_KEY_OBJECT_TYPE', `Invalid key object type ${key.type}, expected ${expected}.`);

/** @param {unknown} key @param {string} [encoding] */
function readSecretKey(key, encoding) {
  const object = toKeyObject(key);
  if (object && object.type !== 'secret') throw createKeyTypeError(object, 'secret');
  return object ? getKeyMaterial(object) : toBytes(key, 'key', encoding);
}

/**
 * Converts a KeyObject, CryptoKey, PEM string or options object to the Go value of an asymmetric key.
 * @param {any} input @param {'private' | 'public'} keyType
 */
function readAsymmetricKey(input, keyType) {
  const { key, format = 'pem', encoding } = input?.key === undefined ? /** @type {any} */ ({ key: input }) : input;
  const object = toKeyObject(key);
  if (object) {
    if (object.type !== 'private' && object.type !== keyType) throw createKeyTypeError(object, keyType === 'private' ? keyType : 'private or public');
    return getKeyMaterial(object);
  }
  if (format !== 'jwk') return native.parseKey(toBytes(key, 'key', encoding), format === 'pem', keyType === 'private');
  validateObject(key, 'key.key');
  if (keyType === 'private') validateString(key.d, 'key.d');
  return native.parseJWK(key);
}

/** @param {unknown} key @param {string} [encoding] */
const createSecretKey = (key, encoding) => new KeyObject(kInternal, 'secret', Buffer.from(viewBytes(toBytes(key, 'key', encoding))));
/** @param {unknown} key */
const createPrivateKey = (key) => new KeyObject(kInternal, 'private', readAsymmetricKey(key, 'private'));
/** @param {unknown} key */
const createPublicKey = (key) => new KeyObject(kInternal, 'public', readAsymmetricKey(key, 'public'));

/** @param {string} type @param {any} options @param {Function} [callback] */
function generateMaterial(type, options, callback) {
  if (validateString(type, 'type') === 'rsa') {
    validateInteger(options?.modulusLength, 'options.modulusLength', 0, 16384);
    if ((options.publicExponent ?? 0x10001) !== 0x10001) throw unsupported('An RSA exponent other than 65537');
  }
  return native.generateKey(type, options, callback);
}

/** @param {object} material @param {any} options */
function createKeyPair(material, options) {
  const createKey = (/** @type {string} */ type) => {
    const key = new KeyObject(kInternal, type, material);
    const encoding = options?.[`${type}KeyEncoding`];
    return encoding ? key.export(encoding) : key;
  };
  return { publicKey: createKey('public'), privateKey: createKey('private') };
}

/** @param {string} type @param {object} [options] */
const generateKeyPairSync = (type, options) => createKeyPair(generateMaterial(type, options), options);

/** @param {string} type @param {any} options @param {Function} callback */
function generateKeyPair(type, options, callback = options) {
  validateFunction(callback, 'callback');
  generateMaterial(type, options, (/** @type {Error} */ error, /** @type {object} */ material) => {
    if (error) return callback(error);
    let pair;
    try {
      pair = createKeyPair(material, options);
    } catch (exportError) {
      return callback(exportError);
    }
    callback(null, pair.publicKey, pair.privateKey);
  });
}
Object.defineProperty(generateKeyPair, Symbol.for('nodejs.util.promisify.custom'), {
  value: (/** @type {string} */ type, /** @type {object} */ options) => new Promise((resolve, reject) => {
    generateKeyPair(type, options, (/** @type {any[]} */ ...[error, publicKey, privateKey]) => (error ? reject(error) : resolve({ publicKey, privateKey })));
  }),
});

/** @param {string} type @param {{ length: number }} options */
function generateKeySync(type, options) {
  const { length } = validateObject(options, 'options');
  if (type !== 'hmac' && type !== 'aes') throw invalidArgValue('type', type, 'must be a supported key type');
  if (type === 'aes' && ![128, 192, 256].includes(length)) throw invalidArgValue('options.length', length, 'must be one of: 128, 192, 256');
  return createSecretKey(native.randomFill(new Uint8Array(validateInteger(length, 'options.length', 8, 2 ** 31 - 1) >> 3)));
}

/** @param {string} type @param {{ length: number }} options @param {Function} callback */
function generateKey(type, options, callback) {
  callAfterThreadPool(validateFunction(callback, 'callback'), null, generateKeySync(type, options));
}

module.exports = {
  readSecretKey,
  readAsymmetricKey,
  api: { KeyObject, createSecretKey, createPrivateKey, createPublicKey, generateKeyPair, generateKeyPairSync, generateKey, generateKeySync },
};
