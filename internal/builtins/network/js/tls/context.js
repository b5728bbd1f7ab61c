const { createError, unsupported } = require('internal/errors');
const net = require('net');

/** @param {any} pem a string, a Buffer, or an array of them */
const joinPEM = (pem) => [pem ?? []].flat().map((part) => require('buffer').Buffer.from(part.pem ?? part).toString()).join('\n');

class SecureContext {
  /** @param {any} [options] */
  constructor(options) {
    const { DEFAULT_MIN_VERSION, DEFAULT_MAX_VERSION } = require('tls');
    const { cert, key, ca, minVersion = DEFAULT_MIN_VERSION, maxVersion = DEFAULT_MAX_VERSION } = options ?? {};
    for (const name of ['pfx', 'crl', 'SNICallback', 'ALPNCallback', 'pskCallback']) {
      if (options?.[name]) throw unsupported(`The TLS option ${name}`);
    }
    this.context = native.newContext(joinPEM(cert), joinPEM(key), joinPEM(ca), minVersion, maxVersion);
  }
}

/**
 * RFC 6125, section 6.4: a wildcard matches exactly the leftmost label, and not directly under a top-level domain.
 * @param {string} host @param {string} pattern
 */
function matchesHostPattern(host, pattern) {
  const [hostLabels, patternLabels] = [host, pattern].map((name) => name.toLowerCase().replace(/\.$/, '').split('.'));
  return hostLabels.length === patternLabels.length && patternLabels.every((label, i) => label !== '' && (label === hostLabels[i] || (label === '*' && i === 0 && patternLabels.length > 2)));
}

/** @param {string} host @param {any} cert @returns {Error | undefined} */
function checkServerIdentity(host, cert) {
  /** @param {string} kind @returns {string[]} */
  const listAltNames = (kind) => (cert.subjectaltname ?? '').split(', ').filter((/** @type {string} */ name) => name.startsWith(kind)).map((/** @type {string} */ name) => name.slice(kind.length));
  const names = listAltNames('DNS:');
  let reason;
  if (net.isIP(host)) {
    const addresses = listAltNames('IP Address:');
    if (!addresses.includes(host)) reason = `IP: ${host} is not in the cert's list: ${addresses.join(', ')}`;
  } else if (names.length > 0) {
    if (!names.some((name) => matchesHostPattern(host, name))) reason = `Host: ${host}. is not in the cert's altnames: ${cert.subjectaltname}`;
  } else if (!matchesHostPattern(host, cert.subject?.CN ?? '')) {
    reason = `Host: ${host}. is not cert's CN: ${cert.subject?.CN}`;
  }
  if (!reason) return undefined;
  return Object.assign(createError('Error', 'ERR_TLS_CERT_ALTNAME_INVALID', `Hostname/IP does not match certificate's altnames: ${reason}`), { reason, host, cert });
}

module.exports = { SecureContext, checkServerIdentity };
