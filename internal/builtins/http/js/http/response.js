const { createError, validateInteger, validateObject } = require('internal/errors');
const { publishDiagnostic, validateHeaderName, validateHeaderValue } = require('./common.js');
const { kOutHeaders, throwIfHeadersSent, toPairs } = require('./outgoing-headers.js');
const { OutgoingMessage } = require('./outgoing.js');

const STATUS_CODES = native.listStatusCodes();

/** @type {any} */
const ServerResponse = /** @this {any} @param {any} request */ function (request) {
  OutgoingMessage.call(this);
  this.req = request;
  this.sendDate = true;
  this._hasBody = request.method !== 'HEAD';
  this._sent100 = false;
  this._expect_continue = false;
  if (request.httpVersionMajor < 1 || request.httpVersionMinor < 1) {
    this.useChunkedEncodingByDefault = /\bchunked\b/i.test(request.headers?.te);
    this.shouldKeepAlive = false;
  }
  publishDiagnostic('server.response.created', { request, response: this });
};
Object.setPrototypeOf(ServerResponse, OutgoingMessage);

/** @this {any} */
function onSocketClose() { this._httpMessage?._close(); }

/** @param {any} response @param {number} status @param {unknown} headers @param {Function} [callback] */
function writeInformational(response, status, headers, callback) {
  const lines = toPairs(headers).map(([name, value]) => {
    validateHeaderName(name);
    validateHeaderValue(name, value);
    return `${name}: ${[value].flat().join(', ')}\r\n`;
  });
  response._writeRaw(`HTTP/1.1 ${status} ${STATUS_CODES[status] ?? 'unknown'}\r\n${lines.join('')}\r\n`, 'latin1', callback);
}

/** @type {any} */
const methods = {
  __proto__: OutgoingMessage.prototype,
  constructor: ServerResponse,
  statusCode: 200,
  statusMessage: undefined,

  /** @param {any} socket */
  assignSocket(socket) {
    if (socket._httpMessage) throw createError('Error', 'ERR_HTTP_SOCKET_ASSIGNED', 'ServerResponse has an already assigned socket');
    socket._httpMessage = this;
    socket.on('close', onSocketClose);
    this.socket = socket;
    this.emit('socket', socket);
    this._flush();
  },

  /** @param {any} socket */
  detachSocket(socket) {
    socket.removeListener('close', onSocketClose);
    socket._httpMessage = this.socket = null;
  },

  /** @param {Function} [callback] */
  writeContinue(callback) {
    writeInformational(this, 100, {}, callback);
    this._sent100 = true;
  },

  /** @param {number} status @param {unknown} [headers] @param {Function} [callback] */
  writeInformation(status, headers, callback) { writeInformational(this, validateInteger(status, 'statusCode', 100, 199), headers, callback); },

  /** @param {Function} [callback] */
  writeProcessing(callback) { writeInformational(this, 102, {}, callback); },

  /** @param {any} hints @param {Function} [callback] */
  writeEarlyHints(hints, callback) {
    const { link, ...rest } = validateObject(hints, 'hints');
    if (link?.length) writeInformational(this, 103, { Link: link, ...rest }, callback);
  },

  _implicitHeader() { this.writeHead(this.statusCode); },

  /** @param {number} statusCode @param {any} [reason] @param {any} [headers] */
  writeHead(statusCode, reason, headers) {
    throwIfHeadersSent(this, 'write');
    const status = statusCode | 0;
    if (status < 100 || status > 999) throw createError('RangeError', 'ERR_HTTP_INVALID_STATUS_CODE', `Invalid status code: ${statusCode}`);
    if (typeof reason === 'string') {
      this.statusMessage = reason;
    } else {
      this.statusMessage ||= STATUS_CODES[status] ?? 'unknown';
      headers ??= reason;
    }
    if (native.hasInvalidCharacter(this.statusMessage)) throw createError('TypeError', 'ERR_INVALID_CHAR', 'Invalid character in statusMessage');
    this.statusCode = status;
    if (headers && this[kOutHeaders]) {
      const pairs = toPairs(headers);
      // An array may repeat a name, so remove the stored values first and then append.
      if (Array.isArray(headers)) for (const [name] of pairs) delete this[kOutHeaders][name.toLowerCase()];
      for (const [name, value] of pairs) this[Array.isArray(headers) ? 'appendHeader' : 'setHeader'](name, value);
      headers = undefined;
    }
    if (status < 200 || status === 204 || status === 304) this._hasBody = false;
    // Without a 100 Continue, the client may or may not send its body, so the connection cannot be reused.
    if (this._expect_continue && !this._sent100) this.shouldKeepAlive = false;
    this._storeHeader(`HTTP/1.1 ${status} ${this.statusMessage}\r\n`, headers);
    return this;
  },
};
ServerResponse.prototype = methods;

module.exports = { STATUS_CODES, ServerResponse };
