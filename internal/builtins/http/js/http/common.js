const { createError, validateView } = require('internal/errors');

const methods = native.listMethods();

/** Node's llhttp binding, which mocking libraries use directly. Callbacks are stored at the kOn* indexes. */
class HTTPParser {
  static REQUEST = 1;
  static RESPONSE = 2;
  static kOnMessageBegin = 0;
  static kOnHeaders = 1;
  static kOnHeadersComplete = 2;
  static kOnBody = 3;
  static kOnMessageComplete = 4;
  static kOnExecute = 5;
  static kOnTimeout = 6;
  static kLenientNone = 0;

  /** @type {any} */
  #execute;

  /** @param {number} type @param {unknown} [_resource] */
  initialize(type, _resource, maxHeaderSize = 0) { this.#execute = native.newParser(this, type === HTTPParser.RESPONSE, maxHeaderSize); }

  /** @param {Uint8Array} data @returns {any} the number of bytes consumed, or an error */
  execute(data) { return this.#execute(validateView(data, 'data')); }

  /** @returns {Error | undefined} */
  finish() { return this.#execute() || undefined; }

  // A parser has no resources besides garbage-collected memory.
  close() {}
  free() {}
  remove() {}
  unconsume() {}
}

/** Parses a socket's data into IncomingMessages, for a server or a client. */
class MessageParser extends HTTPParser {
  /** @type {any} */
  incoming = null;
  /** @type {string[]} */
  #trailers = [];

  /**
   * @param {number} type @param {any} socket @param {any} Message
   * @param {{ maxHeaderSize?: number, joinDuplicateHeaders?: boolean }} options
   * @param {(message: any, keepAlive: boolean) => number} onIncoming returns 1 to skip the body, or 2 for an upgrade
   */
  constructor(type, socket, Message, options, onIncoming) {
    super();
    this.socket = socket;
    this.Message = Message;
    this.joinDuplicateHeaders = !!options.joinDuplicateHeaders;
    this.onIncoming = onIncoming;
    this.initialize(type, undefined, options.maxHeaderSize);
  }

  /** @param {string[]} trailers */
  [HTTPParser.kOnHeaders](trailers) { this.#trailers = trailers; }

  /**
   * @param {number} major @param {number} minor @param {string[]} headers @param {number | undefined} method @param {string} url
   * @param {number} status @param {string} reason @param {boolean} upgrade @param {boolean} keepAlive
   */
  [HTTPParser.kOnHeadersComplete](major, minor, headers, method, url, status, reason, upgrade, keepAlive) {
    const message = new this.Message(this.socket);
    this.incoming = message;
    message.httpVersionMajor = major;
    message.httpVersionMinor = minor;
    message.httpVersion = `${major}.${minor}`;
    message.joinDuplicateHeaders = this.joinDuplicateHeaders;
    message.rawHeaders = headers;
    message.upgrade = upgrade;
    if (method === undefined) {
      message.statusCode = status;
      message.statusMessage = reason;
    } else {
      message.method = methods[method];
      message.url = url;
    }
    return this.onIncoming(message, keepAlive);
  }

  /** @param {Uint8Array} chunk */
  [HTTPParser.kOnBody](chunk) {
    if (this.incoming && !this.incoming._dumped && !this.incoming.push(chunk)) this.socket.pause();
  }

  [HTTPParser.kOnMessageComplete]() {
    const message = this.incoming;
    if (!message) return;
    message.complete = true;
    if (this.#trailers.length > 0) message._setTrailers(this.#trailers.splice(0));
    message.push(null);
    if (!message.upgrade) resumeSocket(this.socket);
  }
}

/** Resumes `socket`, unless the server has paused it for backpressure. @param {any} socket */
function resumeSocket(socket) {
  if (socket?.readable && !socket._paused) socket.resume();
}

/** @param {unknown} name */
function validateHeaderName(name, label = 'Header name') {
  if (!native.isToken(name)) throw createError('TypeError', 'ERR_INVALID_HTTP_TOKEN', `${label} must be a valid HTTP token ["${String(name)}"]`);
}

/** @param {string} name @param {unknown} value */
function validateHeaderValue(name, value) {
  if (value === undefined) throw createError('TypeError', 'ERR_HTTP_INVALID_HEADER_VALUE', `Invalid value "undefined" for header "${name}"`);
  if (native.hasInvalidCharacter(value)) throw createError('TypeError', 'ERR_INVALID_CHAR', `Invalid character in header content ["${name}"]`);
}

/**
 * Publishes on the diagnostics channel `http.<name>`. There can be no subscriber unless node:diagnostics_channel is loaded.
 * @param {string} name @param {object} message
 */
function publishDiagnostic(name, message) {
  if (native.isDiagnosticsLoaded()) require('diagnostics_channel').channel(`http.${name}`).publish(message);
}

/** @param {string} message */
const createConnectionResetError = (message) => createError('Error', 'ECONNRESET', message);

module.exports = {
  HTTPParser, MessageParser, methods, createConnectionResetError, publishDiagnostic, resumeSocket, validateHeaderName, validateHeaderValue,
  CRLF: '\r\n', _checkIsHttpToken: native.isToken, _checkInvalidHeaderChar: native.hasInvalidCharacter,
};
