const { createError, invalidArgType, invalidArgValue, validateString } = require('internal/errors');
const { validateHeaderName, validateHeaderValue } = require('./common.js');

/** Maps each lowercase header name to [name, value]. */
const kOutHeaders = Symbol('kOutHeaders');

/** @param {any} message @param {string} verb */
function throwIfHeadersSent(message, verb) {
  if (message._header) throw createError('Error', 'ERR_HTTP_HEADERS_SENT', `Cannot ${verb} headers after they are sent to the client`);
}

/**
 * Converts an object, an array of pairs or a flat array to an array of pairs.
 * @param {any} headers @returns {[string, any][]}
 */
function toPairs(headers) {
  if (!Array.isArray(headers)) return Object.entries(headers ?? {});
  if (Array.isArray(headers[0])) return headers;
  if (headers.length % 2 !== 0) throw invalidArgValue('headers', headers);
  return Array.from({ length: headers.length / 2 }, (_, i) => [headers[2 * i], headers[2 * i + 1]]);
}

/** @param {any} message @returns {[string, any][]} */
const listStoredHeaders = (message) => Object.values(message[kOutHeaders] ?? {});

/**
 * Serializes a message's head. It also sets `chunkedEncoding`, and `_last` if the connection must close after the message.
 * @param {any} message @param {string} head the start line @param {any} [headers] sent instead of the stored headers
 */
function serializeHead(message, head, headers) {
  const usesStored = headers == null || headers === message[kOutHeaders];
  /** @type {Record<string, boolean | undefined>} */
  const hasHeader = {};
  for (const pair of usesStored ? listStoredHeaders(message) : toPairs(headers)) {
    const name = pair[0];
    let value = pair[1];
    if (!usesStored) {
      validateHeaderName(name);
      validateHeaderValue(name, value);
    }
    const key = name.toLowerCase();
    if (key === 'cookie' && Array.isArray(value)) value = value.join('; ');
    if (Array.isArray(value)) for (const item of value) head += `${name}: ${item}\r\n`;
    else head += `${name}: ${value}\r\n`;
    hasHeader[key] = true;
    if (key === 'content-length') message._contentLength = +value;
    else if (key === 'transfer-encoding') message.chunkedEncoding = /\bchunked\b/i.test(value);
    else if (key === 'connection' && /\bclose\b/i.test(value)) message._last = true;
    else if (key === 'connection') message.shouldKeepAlive = true;
  }
  if (message.sendDate && !hasHeader.date) head += `Date: ${native.formatDate()}\r\n`;
  if (message.chunkedEncoding && (message.statusCode === 204 || message.statusCode === 304)) {
    message.chunkedEncoding = false;
    message.shouldKeepAlive = false;
  }
  if (!hasHeader.connection) head += formatConnectionHeaders(message, hasHeader);
  if (!hasHeader['content-length'] && !hasHeader['transfer-encoding']) head += formatFramingHeader(message, hasHeader);
  if (hasHeader.trailer && !message.chunkedEncoding) throw createError('Error', 'ERR_HTTP_TRAILER_INVALID', 'Trailers are invalid with this transfer encoding');
  return { head: `${head}\r\n`, expects: hasHeader.expect };
}

/** @param {any} message @param {Record<string, unknown>} hasHeader */
function formatConnectionHeaders(message, hasHeader) {
  const keepAlive = message.shouldKeepAlive && (message._removedConnection || hasHeader['content-length'] || message.useChunkedEncodingByDefault || message.agent);
  if (!keepAlive || message.maxRequestsOnConnectionReached) message._last = true;
  if (message._removedConnection) return '';
  if (message._last) return 'Connection: close\r\n';
  if (!message._keepAliveTimeout || hasHeader['keep-alive']) return 'Connection: keep-alive\r\n';
  const max = message._maxRequestsPerSocket > 0 ? `, max=${message._maxRequestsPerSocket}` : '';
  return `Connection: keep-alive\r\nKeep-Alive: timeout=${Math.floor(message._keepAliveTimeout / 1000)}${max}\r\n`;
}

/** @param {any} message @param {Record<string, unknown>} hasHeader */
function formatFramingHeader(message, hasHeader) {
  message.chunkedEncoding = false;
  if (!message._hasBody) return '';
  if (message.useChunkedEncodingByDefault) {
    if (!hasHeader.trailer && !message._removedContLen && message._contentLength !== null) return `Content-Length: ${message._contentLength}\r\n`;
    message.chunkedEncoding = !message._removedTE;
    if (message.chunkedEncoding) return 'Transfer-Encoding: chunked\r\n';
  }
  // This body has no length and is not chunked, so closing the connection delimits it.
  message._last = true;
  return '';
}

/** The flag that suppresses each automatic header after removeHeader. @type {Record<string, string>} */
const removalFlags = { __proto__: /** @type {any} */ (null), connection: '_removedConnection', 'content-length': '_removedContLen', 'transfer-encoding': '_removedTE' };

/** @type {any} */
const headerMethods = {
  /** @param {string} name @param {unknown} value */
  setHeader(name, value) {
    throwIfHeadersSent(this, 'set');
    validateHeaderName(name);
    validateHeaderValue(name, value);
    (this[kOutHeaders] ??= Object.create(null))[name.toLowerCase()] = [name, value];
    return this;
  },

  /** @param {any} headers */
  setHeaders(headers) {
    throwIfHeadersSent(this, 'set');
    if (Array.isArray(headers) || typeof headers?.get !== 'function') throw invalidArgType('headers', 'an instance of Headers or Map', headers);
    const cookies = [];
    for (const [name, value] of headers) {
      if (name === 'set-cookie') cookies.push(value);
      else this.setHeader(name, value);
    }
    return cookies.length > 0 ? this.setHeader('set-cookie', cookies.flat()) : this;
  },

  /** @param {string} name @param {unknown} value */
  appendHeader(name, value) {
    throwIfHeadersSent(this, 'append');
    validateHeaderName(name);
    validateHeaderValue(name, value);
    const pair = this[kOutHeaders]?.[name.toLowerCase()];
    if (!pair) return this.setHeader(name, value);
    pair[1] = [pair[1], value].flat();
    return this;
  },

  /** @param {string} name */
  removeHeader(name) {
    const key = validateString(name, 'name').toLowerCase();
    throwIfHeadersSent(this, 'remove');
    if (key === 'date') this.sendDate = false;
    else if (key in removalFlags) this[removalFlags[key]] = true;
    if (this[kOutHeaders]) delete this[kOutHeaders][key];
  },

  /** @param {string} name */
  getHeader(name) {
    const key = validateString(name, 'name').toLowerCase();
    return this[kOutHeaders]?.[key]?.[1];
  },

  /** @param {string} name */
  hasHeader(name) {
    const key = validateString(name, 'name').toLowerCase();
    return !!this[kOutHeaders]?.[key];
  },

  getHeaderNames() { return Object.keys(this[kOutHeaders] ?? {}); },
  getRawHeaderNames() { return listStoredHeaders(this).map((pair) => pair[0]); },

  getHeaders() {
    const headers = Object.create(null);
    for (const key in this[kOutHeaders]) headers[key] = this[kOutHeaders][key][1];
    return headers;
  },

  /** @param {unknown} headers */
  addTrailers(headers) {
    this._trailer = toPairs(headers).map(([name, value]) => {
      validateHeaderName(name, 'Trailer name');
      validateHeaderValue(name, value);
      return [value].flat().map((item) => `${name}: ${item}\r\n`).join('');
    }).join('');
  },
};

module.exports = { headerMethods, kOutHeaders, throwIfHeadersSent, serializeHead, toPairs };
