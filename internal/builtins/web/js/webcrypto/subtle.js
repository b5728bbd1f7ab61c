const { Buffer } = require('buffer');
const crypto = require('crypto');
const { DOMException } = require('internal/domexception');
const { decodeUTF8, encodeUTF8 } = require('internal/encoding');
const { waitForThreadPool } = require('internal/schedule');
const { defineInterface, kInternal, requireInternal } = require('internal/webidl');
const { algorithms, normalizeHashName, normalizeName, readBytes } = require('./algorithms.js');
const { CryptoKey, getKeyObject } = require('./key.js');

const PUBLIC_USAGES = ['encrypt', 'verify', 'wrapKey'];

/** @param {any} identifier */
const normalizeAlgorithm = (identifier) => ({ ...(typeof identifier === 'object' && identifier), name: normalizeName(identifier, Object.keys(algorithms)) });
/** @param {unknown} source */
const toArrayBuffer = (source) => readBytes(source, 'data').slice().buffer;

/**
 * Calls `work`, and converts an error from node:crypto to a DOMException with `name` and `message`.
 * @template T @param {string} name @param {string} message @param {() => T} work
 */
function convertErrors(name, message, work) {
  try {
    return work();
  } catch (cause) {
    throw cause instanceof DOMException || cause.code === 'ERR_INVALID_ARG_TYPE' ? cause : new DOMException(message, { name, cause });
  }
}

/** @param {'encrypt' | 'decrypt' | 'sign' | 'verify' | 'deriveBits'} operation @param {string} usage @param {unknown} identifier @param {any} key @param {unknown} data @param {unknown} [signature] */
function runOperation(operation, usage, identifier, key, data, signature) {
  const params = normalizeAlgorithm(identifier);
  const run = algorithms[params.name][operation];
  getKeyObject(key);
  if (!run || key.algorithm.name !== params.name || !key.usages.includes(usage)) {
    throw new DOMException('The requested operation is not valid for the provided key', 'InvalidAccessError');
  }
  const result = convertErrors('OperationError', 'The operation failed for an operation-specific reason', () => run(params, key, data, signature));
  return operation === 'verify' ? result : toArrayBuffer(result);
}

/** @param {any} params @param {any} object a KeyObject @param {unknown} extractable @param {string[]} usages */
function toCryptoKey(params, object, extractable, usages) {
  const { name } = params;
  const { keyType, hashed } = algorithms[name];
  if (object.asymmetricKeyType !== keyType) throw new DOMException('Invalid key type', 'DataError');
  if (usages.some((usage) => !isValidUsage(name, object.type, usage))) throw new DOMException(`Unsupported key usage for a ${name} key`, 'SyntaxError');
  if (usages.length === 0 && object.type !== 'public') throw new DOMException('Usages cannot be empty when creating a key.', 'SyntaxError');
  /** @type {Record<string, unknown>} */
  const algorithm = { name };
  if (keyType === 'rsa') {
    const { modulusLength, publicExponent } = object.asymmetricKeyDetails;
    const digits = publicExponent.toString(16);
    Object.assign(algorithm, { modulusLength, publicExponent: new Uint8Array(Buffer.from(digits.length % 2 ? `0${digits}` : digits, 'hex')) });
  } else if (keyType === 'ec') {
    algorithm.namedCurve = object.export({ format: 'jwk' }).crv;
    if (algorithm.namedCurve !== params.namedCurve) throw new DOMException('Named curve mismatch', 'DataError');
  } else if (name === 'HMAC' || name.startsWith('AES')) {
    const size = object.symmetricKeySize;
    if (name === 'HMAC' ? size === 0 : ![16, 24, 32].includes(size)) throw new DOMException('Invalid key length', 'DataError');
    algorithm.length = size * 8;
  }
  if (hashed) algorithm.hash = { name: normalizeHashName(params.hash) };
  return new CryptoKey(kInternal, object, algorithm, !!extractable, [...new Set(usages)]);
}

/** @param {string} name @param {string} type @param {string} usage */
const isValidUsage = (name, type, usage) => algorithms[name].usages.includes(usage) && (type === 'secret' || PUBLIC_USAGES.includes(usage) === (type === 'public'));

/** Returns the length in bits of a secret key to generate or derive. @param {any} params */
const getKeyLength = (params) => params.length ?? (params.name === 'HMAC' ? (/384|512/.test(normalizeHashName(params.hash)) ? 1024 : 512) : undefined);

/** @param {any} params @param {string} format @param {any} data */
function readKey(params, format, data) {
  if (format === 'spki') return crypto.createPublicKey({ key: readBytes(data, 'keyData'), format: 'der' });
  if (format === 'pkcs8') return crypto.createPrivateKey({ key: readBytes(data, 'keyData'), format: 'der' });
  if (format === 'jwk' && data.kty === 'oct') return crypto.createSecretKey(data.k, 'base64url');
  if (format === 'jwk') return (data.d === undefined ? crypto.createPublicKey : crypto.createPrivateKey)({ key: data, format });
  if (format !== 'raw') throw new DOMException(`The key format ${format} is not supported`, 'NotSupportedError');
  const raw = readBytes(data, 'keyData');
  const { keyType } = algorithms[params.name];
  if (!keyType) return crypto.createSecretKey(raw);
  const encodeRange = (/** @type {number} */ from, /** @type {number} */ to) => raw.subarray(from, to).toBase64({ alphabet: 'base64url' });
  const middle = (raw.length + 1) / 2;
  return readKey(params, 'jwk', keyType === 'ec'
    ? { kty: 'EC', crv: params.namedCurve, x: encodeRange(1, middle), y: encodeRange(middle, raw.length) }
    : { kty: 'OKP', crv: params.name, x: encodeRange(0, raw.length) });
}

/** @param {string} format @param {unknown} data @param {unknown} identifier @param {unknown} extractable @param {string[]} usages */
function importKey(format, data, identifier, extractable, usages) {
  const params = normalizeAlgorithm(identifier);
  return toCryptoKey(params, convertErrors('DataError', 'Invalid keyData', () => readKey(params, format, data)), extractable, [...usages]);
}

/** @param {any} algorithm the algorithm of a CryptoKey */
function getJWKAlgorithm({ name, hash, length }) {
  const bits = hash?.name.slice(4);
  if (name.startsWith('AES')) return `A${length}${name.slice(4)}`;
  if (name === 'RSA-OAEP') return bits === '1' ? name : `${name}-${bits}`;
  return /** @type {Record<string, string>} */ ({ HMAC: `HS${bits}`, 'RSASSA-PKCS1-v1_5': `RS${bits}`, 'RSA-PSS': `PS${bits}`, Ed25519: name })[name];
}

/** @param {string} format @param {any} key */
function exportKey(format, key) {
  const object = getKeyObject(key);
  if (!key.extractable) throw new DOMException('key is not extractable', 'InvalidAccessError');
  const jwk = object.export({ format: 'jwk' });
  if (format === 'jwk') {
    const alg = getJWKAlgorithm(key.algorithm);
    return { key_ops: [...key.usages], ext: true, ...(alg && { alg }), ...jwk };
  }
  if (format === 'raw' && key.type === 'secret') return toArrayBuffer(object.export());
  if (format === 'raw' && key.type === 'public' && jwk.x) {
    const decode = (/** @type {string} */ text) => Buffer.from(text, 'base64url');
    return toArrayBuffer(jwk.y ? Uint8Array.of(4, ...decode(jwk.x), ...decode(jwk.y)) : decode(jwk.x));
  }
  if (key.type === { spki: 'public', pkcs8: 'private' }[format]) return toArrayBuffer(object.export({ format: 'der', type: format }));
  throw new DOMException(`Unable to export ${key.algorithm.name} ${key.type} key using ${format} format`, 'NotSupportedError');
}

/** @param {string} usage @param {unknown} identifier @param {unknown} key @param {number | null} [length] */
function deriveBits(usage, identifier, key, length) {
  if (length != null && length % 8) throw new DOMException('length must be a multiple of 8', 'OperationError');
  return runOperation('deriveBits', usage, identifier, key, length == null ? undefined : length / 8);
}

/**
 * Calls `compute` synchronously, so that later changes to the input have no effect, and resolves when Node's thread pool would.
 * @template T @param {() => T} compute
 */
async function runJob(compute) {
  const result = compute();
  await waitForThreadPool();
  return result;
}

class SubtleCrypto {
  /** @param {symbol} [key] */
  constructor(key = undefined) { requireInternal(key); }

  /** @param {unknown} algorithm @param {unknown} data */
  async digest(algorithm, data) { return runJob(() => toArrayBuffer(crypto.hash(normalizeHashName(algorithm), readBytes(data, 'data'), 'buffer'))); }
  /** @param {unknown} algorithm @param {unknown} key @param {unknown} data */
  async encrypt(algorithm, key, data) { return runJob(() => runOperation('encrypt', 'encrypt', algorithm, key, readBytes(data, 'data'))); }
  /** @param {unknown} algorithm @param {unknown} key @param {unknown} data */
  async decrypt(algorithm, key, data) { return runJob(() => runOperation('decrypt', 'decrypt', algorithm, key, readBytes(data, 'data'))); }
  /** @param {unknown} algorithm @param {unknown} key @param {unknown} data */
  async sign(algorithm, key, data) { return runJob(() => runOperation('sign', 'sign', algorithm, key, readBytes(data, 'data'))); }
  /** @param {unknown} algorithm @param {unknown} key @param {unknown} signature @param {unknown} data */
  async verify(algorithm, key, signature, data) { return runJob(() => runOperation('verify', 'verify', algorithm, key, readBytes(data, 'data'), readBytes(signature, 'signature'))); }
  /** @param {unknown} algorithm @param {unknown} key @param {number | null} [length] */
  async deriveBits(algorithm, key, length = null) { return runJob(() => deriveBits('deriveBits', algorithm, key, length)); }
  /** @param {Parameters<typeof importKey>} args */
  async importKey(...args) { return importKey(...args); }
  /** @param {string} format @param {unknown} key */
  async exportKey(format, key) { return exportKey(format, key); }

  /** @param {unknown} algorithm @param {unknown} key @param {unknown} derived @param {boolean} extractable @param {string[]} usages */
  async deriveKey(algorithm, key, derived, extractable, usages) {
    const bits = await runJob(() => deriveBits('deriveKey', algorithm, key, getKeyLength(normalizeAlgorithm(derived))));
    return importKey('raw', bits, derived, extractable, usages);
  }

  /** @param {unknown} algorithm @param {boolean} extractable @param {string[]} usages */
  async generateKey(algorithm, extractable, usages) {
    const params = normalizeAlgorithm(algorithm);
    const { keyType } = algorithms[params.name];
    await waitForThreadPool();
    if (!keyType) return importKey('raw', crypto.randomBytes(getKeyLength(params) / 8), params, extractable, usages);
    const publicExponent = params.publicExponent && parseInt(readBytes(params.publicExponent, 'publicExponent').toHex(), 16);
    const pair = crypto.generateKeyPairSync(keyType, { ...params, publicExponent });
    return {
      publicKey: toCryptoKey(params, pair.publicKey, true, usages.filter((usage) => PUBLIC_USAGES.includes(usage))),
      privateKey: toCryptoKey(params, pair.privateKey, extractable, usages.filter((usage) => !PUBLIC_USAGES.includes(usage))),
    };
  }

  /** @param {string} format @param {unknown} key @param {unknown} wrappingKey @param {unknown} algorithm */
  async wrapKey(format, key, wrappingKey, algorithm) {
    const exported = exportKey(format, key);
    return runJob(() => runOperation('encrypt', 'wrapKey', algorithm, wrappingKey, format === 'jwk' ? encodeUTF8(JSON.stringify(exported)) : readBytes(exported, 'key')));
  }

  /** @param {string} format @param {unknown} wrapped @param {unknown} unwrappingKey @param {unknown} algorithm @param {unknown} keyAlgorithm @param {boolean} extractable @param {string[]} usages */
  async unwrapKey(format, wrapped, unwrappingKey, algorithm, keyAlgorithm, extractable, usages) {
    const data = await runJob(() => runOperation('decrypt', 'unwrapKey', algorithm, unwrappingKey, readBytes(wrapped, 'wrappedKey')));
    return importKey(format, format === 'jwk' ? JSON.parse(decodeUTF8(data)) : data, keyAlgorithm, extractable, usages);
  }
}
defineInterface(SubtleCrypto);

module.exports = { SubtleCrypto, subtle: new SubtleCrypto(kInternal) };
