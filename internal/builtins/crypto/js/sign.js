const { Buffer } = require('buffer');
const { unsupported, validateString } = require('internal/errors');
const { viewBytes } = require('internal/webidl');
const { Writable } = require('stream');
const { encodeOutput, returnOrCallBack, toBytes } = require('./bytes.js');
const { readAsymmetricKey } = require('./keys.js');

const RSA_PKCS1_OAEP_PADDING = 4;

/** @param {string | null} algorithm @param {unknown} data @param {unknown} key @param {Function} [callback] */
function sign(algorithm, data, key, callback) {
  return returnOrCallBack(native.sign(readAsymmetricKey(key, 'private'), algorithm, toBytes(data, 'data'), key), callback);
}

/** @param {string | null} algorithm @param {unknown} data @param {unknown} key @param {unknown} signature @param {Function} [callback] */
function verify(algorithm, data, key, signature, callback) {
  return returnOrCallBack(native.verify(readAsymmetricKey(key, 'public'), algorithm, toBytes(data, 'data'), key, toBytes(signature, 'signature')), callback);
}

const kAlgorithm = Symbol('algorithm');
const kChunks = Symbol('chunks');

class Message extends Writable {
  /** @param {string} algorithm @param {object} [options] */
  constructor(algorithm, options) {
    super(options);
    native.newHash(validateString(algorithm, 'algorithm'));
    this[kAlgorithm] = algorithm;
    /** @type {Uint8Array[]} */
    this[kChunks] = [];
  }

  /** @param {unknown} data @param {string} [encoding] */
  update(data, encoding) {
    this[kChunks].push(Buffer.from(viewBytes(toBytes(data, 'data', encoding))));
    return this;
  }

  /** @param {unknown} chunk @param {string} encoding @param {Function} callback */
  _write(chunk, encoding, callback) {
    this.update(chunk, encoding);
    callback();
  }
}

class Sign extends Message {
  /** @param {unknown} key @param {string} [encoding] */
  sign(key, encoding) { return encodeOutput(sign(this[kAlgorithm], Buffer.concat(this[kChunks]), key), encoding); }
}

class Verify extends Message {
  /** @param {unknown} key @param {unknown} signature @param {string} [encoding] */
  verify(key, signature, encoding) { return verify(this[kAlgorithm], Buffer.concat(this[kChunks]), key, toBytes(signature, 'signature', encoding)); }
}

/** @param {any} key @param {unknown} data @param {'private' | 'public'} keyType */
function cryptOAEP(key, data, keyType) {
  const { padding = RSA_PKCS1_OAEP_PADDING, oaepHash = 'sha1', oaepLabel = '', encoding } = key;
  if (padding !== RSA_PKCS1_OAEP_PADDING) throw unsupported('RSA encryption with a padding other than OAEP');
  return native.cryptOAEP(readAsymmetricKey(key, keyType), oaepHash, toBytes(data, 'buffer', encoding), toBytes(oaepLabel, 'key.oaepLabel', encoding), keyType === 'private');
}

module.exports = {
  Sign, Verify, sign, verify,
  publicEncrypt: (/** @type {unknown} */ key, /** @type {unknown} */ data) => cryptOAEP(key, data, 'public'),
  privateDecrypt: (/** @type {unknown} */ key, /** @type {unknown} */ data) => cryptOAEP(key, data, 'private'),
  diffieHellman: (/** @type {any} */ { privateKey, publicKey }, /** @type {Function} */ callback) =>
    returnOrCallBack(native.diffieHellman(readAsymmetricKey(privateKey, 'private'), readAsymmetricKey(publicKey, 'public')), callback),
};
