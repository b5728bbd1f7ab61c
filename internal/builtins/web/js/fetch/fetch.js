const { unsupported } = require('internal/errors');
const { URL } = require('internal/url');
const { Body } = require('./body.js');
const { toHeaderList } = require('./headers.js');
const { toState } = require('./request.js');
const { NULL_BODY_STATUSES, REDIRECT_STATUSES, createImmutableResponse } = require('./response.js');

const MAX_REDIRECTS = 20;

/** @param {string} message */
const createFetchError = (message) => new TypeError('fetch failed', { cause: new Error(message) });

/** @param {any} signal may be a DOM environment's AbortSignal */
function throwIfAborted(signal) {
  if (signal?.aborted) throw signal.reason ?? require('internal/abort').AbortSignal.abort().reason;
}

/** @param {unknown} input @param {any} [init] */
async function fetch(input, init) {
  if (init?.dispatcher) throw unsupported("fetch's dispatcher option");
  const request = toState(input, init);
  throwIfAborted(request.signal);
  const fields = request.url.protocol.startsWith('http') ? await fetchOverNetwork(request) : fetchLocalURL(request.url);
  if (request.settings.integrity) fields.body = await verifyIntegrity(fields.body, request.settings.integrity);
  return createImmutableResponse({ type: 'basic', url: request.url.href.split('#')[0], ...fields });
}

/**
 * Sends `request` and follows redirects, which modify `request`.
 * @param {any} request @returns {Promise<any>}
 */
async function fetchOverNetwork(request) {
  const { Exchange } = require('./exchange.js');
  for (let redirectCount = 0; ; redirectCount++) {
    const exchange = new Exchange(request);
    const response = await exchange.response;
    const { status, headers } = response;
    const location = REDIRECT_STATUSES.includes(status) && request.settings.redirect !== 'manual' ? headers.get('location') : null;
    const hasNoBody = location !== null || request.method === 'HEAD' || NULL_BODY_STATUSES.includes(status);
    if (hasNoBody) exchange.close();
    throwIfAborted(request.signal);
    if (location === null) return { ...response, redirected: redirectCount > 0, body: hasNoBody ? null : new Body(undefined, exchange.stream()) };
    if (request.settings.redirect === 'error') throw createFetchError('unexpected redirect');
    if (redirectCount === MAX_REDIRECTS) throw createFetchError('redirect count exceeded');
    applyRedirect(request, status, location);
  }
}

/** https://fetch.spec.whatwg.org/#http-redirect-fetch @param {any} request @param {number} status @param {string} location */
function applyRedirect(request, status, location) {
  const url = URL.parse(require('buffer').Buffer.from(location, 'latin1').toString(), request.url);
  if (!url) throw createFetchError('Invalid URL');
  if (!/^https?:$/.test(url.protocol)) throw createFetchError('URL scheme must be a HTTP(S) scheme');
  if (url.username || url.password) throw createFetchError('URL cannot contain credentials');
  if (status !== 303 && request.body && !request.body.bytes) throw createFetchError('a streamed body cannot follow a redirect');
  const removedHeaders = url.origin === request.url.origin ? [] : ['authorization', 'proxy-authorization', 'cookie'];
  if (status === 303 ? request.method !== 'HEAD' : status < 303 && request.method === 'POST') {
    Object.assign(request, { method: 'GET', body: null });
    removedHeaders.push('content-encoding', 'content-language', 'content-location', 'content-type');
  }
  for (const name of removedHeaders) request.headers.delete(name);
  request.url = url;
}

/** Returns the response fields for a data: or blob: URL. @param {any} url @returns {any} */
function fetchLocalURL(url) {
  const createResult = (/** @type {Uint8Array} */ bytes, /** @type {string} */ type) => ({ statusText: 'OK', headers: toHeaderList({ 'content-type': type }), body: new Body(bytes) });
  if (url.protocol === 'blob:') {
    const { getBlobBytes, resolveObjectURL } = require('internal/blob');
    const blob = resolveObjectURL(url);
    if (!blob) throw createFetchError('invalid blob URL');
    return createResult(getBlobBytes(blob), blob.type);
  }
  if (url.protocol !== 'data:') throw createFetchError('unknown scheme');
  const [, type, base64, data] = /^data:\s*([^,]*?)(;\s*base64)?\s*,([^#]*)/i.exec(url.href) ?? [];
  let bytes;
  try {
    bytes = native.percentDecode(data.toString());
    if (base64) bytes = /** @type {any} */ (Uint8Array).fromBase64(require('internal/encoding').decodeUTF8(bytes));
  } catch {
    throw createFetchError('failed to fetch the data URL');
  }
  return createResult(bytes, type[0] === ';' ? `text/plain${type}` : type || 'text/plain;charset=US-ASCII');
}

/** https://w3c.github.io/webappsec-subresource-integrity/#does-response-match-metadatalist @param {any} body @param {string} integrity */
async function verifyIntegrity(body, integrity) {
  const bytes = (await body?.read()) ?? new Uint8Array();
  const expected = integrity.split(/\s+/).map((item) => item.split('?')[0]);
  const strongest = ['sha512', 'sha384', 'sha256'].find((name) => expected.some((item) => item.startsWith(`${name}-`)));
  if (strongest && !expected.includes(`${strongest}-${require('crypto').hash(strongest, bytes, 'base64')}`)) throw createFetchError('integrity mismatch');
  return new Body(bytes);
}

module.exports = { fetch };
