const { createError } = require('internal/errors');
const { nextTick, now } = require('internal/schedule');
const { HTTPParser, MessageParser, createConnectionResetError, publishDiagnostic, resumeSocket } = require('./common.js');
const { STATUS_CODES } = require('./response.js');

/** The socket is paused when this many pipelined requests are waiting for a response. */
const MAX_PIPELINED = 32;

/** @type {Record<string, number>} */
const statusByErrorCode = { HPE_HEADER_OVERFLOW: 431, ERR_HTTP_REQUEST_TIMEOUT: 408 };

const noop = () => {};

/** The server side of one connection. */
class Connection {
  #server;
  #options;
  #parser;
  #onEnded;
  /** The unfinished responses, oldest first. The socket is assigned to the first. @type {any[]} */
  #responses = [];
  #requestCount = 0;
  #idleTimerSet = false;
  /** The time at which the current request started to arrive. */
  #requestStartTime = now();
  #hasHead = false;
  /** @type {Record<string, Function>} */
  #listeners = {
    data: (/** @type {Uint8Array} */ data) => this.#onData(data),
    end: () => this.#onEnd(),
    close: () => this.#onClose(),
    error: (/** @type {Error} */ error) => this.#onError(error),
    drain: () => this.socket._httpMessage?._drain(),
    timeout: () => this.#onTimeout(),
  };

  /** @param {any} server @param {any} socket @param {any} options @param {() => void} onEnded */
  constructor(server, socket, options, onEnded) {
    this.#server = server;
    socket.server = server;
    this.socket = socket;
    this.#options = options;
    this.#onEnded = onEnded;
    /** @type {any} */
    const parser = new MessageParser(HTTPParser.REQUEST, socket, options.IncomingMessage, server, (request, keepAlive) => this.#onRequest(request, keepAlive));
    parser[HTTPParser.kOnMessageBegin] = () => {
      this.#requestStartTime = now();
      this.#hasHead = false;
    };
    this.#parser = parser;
    socket.parser = parser;
    socket._paused = false;
    if (server.timeout) socket.setTimeout?.(server.timeout);
    for (const name in this.#listeners) socket.on(name, this.#listeners[name]);
  }

  get #isReceiving() { return !this.#hasHead || !this.#parser.incoming.complete; }
  get idle() { return this.#responses.length === 0 && (!this.#isReceiving || this.socket.bytesRead === 0); }

  /** Fails the current request if it has exceeded headersTimeout or requestTimeout. */
  checkDeadlines() {
    const { headersTimeout, requestTimeout } = this.#server;
    const timeout = (!this.#hasHead && headersTimeout) || requestTimeout;
    if (timeout && this.#isReceiving && now() - this.#requestStartTime > timeout) this.#onError(createError('Error', 'ERR_HTTP_REQUEST_TIMEOUT', 'Request timeout'));
  }

  /** @param {Uint8Array} data */
  #onData(data) {
    const consumed = this.#parser.execute(data);
    if (typeof consumed !== 'number') return this.#onError(Object.assign(consumed, { rawPacket: data }));
    const request = this.#parser.incoming;
    if (!request?.upgrade) return;
    const { socket } = this;
    for (const name in this.#listeners) socket.removeListener(name, this.#listeners[name]);
    socket.readableFlowing = null;
    socket.parser = null;
    this.#onEnded();
    if (!this.#server.emit(request.method === 'CONNECT' ? 'connect' : 'upgrade', request, socket, data.subarray(consumed))) socket.destroy();
  }

  /** @param {any} request @param {boolean} keepAlive */
  #onRequest(request, keepAlive) {
    const server = this.#server;
    const { socket } = this;
    this.#hasHead = true;
    if (this.#idleTimerSet) socket.setTimeout(server.timeout || 0);
    this.#idleTimerSet = false;
    request.upgrade &&= request.method === 'CONNECT' || !!server.shouldUpgradeCallback(request);
    if (request.upgrade) return 2;

    const response = new this.#options.ServerResponse(request);
    response._keepAliveTimeout = server.keepAliveTimeout;
    response._maxRequestsPerSocket = server.maxRequestsPerSocket;
    response.shouldKeepAlive = keepAlive;
    publishDiagnostic('server.request.start', { request, response, socket, server });
    this.#responses.push(response);
    if (this.#responses.length === 1) response.assignSocket(socket);
    if (this.#responses.length >= MAX_PIPELINED) {
      socket._paused = true;
      socket.pause();
    }
    response.on('finish', () => this.#onFinish(response));
    this.#dispatchRequest(request, response);
    return 0;
  }

  /** @param {any} request @param {any} response */
  #dispatchRequest(request, response) {
    const server = this.#server;
    if (request.httpVersion !== '1.1') return server.emit('request', request, response);
    const { host, expect } = request.headers;
    if (host === undefined && server.requireHostHeader) return response.writeHead(400, ['Connection', 'close']).end();
    const maxRequests = server.maxRequestsPerSocket || Infinity;
    this.#requestCount++;
    response.maxRequestsOnConnectionReached = this.#requestCount >= maxRequests;
    if (this.#requestCount > maxRequests) {
      server.emit('dropRequest', request, this.socket);
      return response.writeHead(503).end();
    }
    if (expect !== undefined) {
      if (!/\b100-continue\b/i.test(expect)) return server.emit('checkExpectation', request, response) || response.writeHead(417).end();
      response._expect_continue = true;
      if (server.emit('checkContinue', request, response)) return;
      response.writeContinue();
    }
    server.emit('request', request, response);
  }

  /** @param {any} response */
  #onFinish(response) {
    if (this.#responses[0] !== response) return;
    const { socket } = this;
    const server = this.#server;
    publishDiagnostic('server.response.finish', { request: response.req, response, socket, server });
    this.#responses.shift();
    if (!response.req._consuming) response.req._dump();
    response.detachSocket(socket);
    nextTick(() => response._close());
    if (socket._paused && this.#responses.length < MAX_PIPELINED) {
      socket._paused = false;
      resumeSocket(socket);
    }
    if (response._last) {
      socket[socket.destroySoon ? 'destroySoon' : 'end']();
    } else if (this.#responses.length > 0) {
      this.#responses[0].assignSocket(socket);
    } else if (server.keepAliveTimeout && socket.setTimeout) {
      socket.setTimeout(server.keepAliveTimeout + server.keepAliveTimeoutBuffer);
      this.#idleTimerSet = true;
    }
  }

  #onEnd() {
    const error = this.#parser.finish();
    if (error) this.#onError(error);
    else if (this.#server.httpAllowHalfOpen && this.#responses.length > 0) this.#responses.at(-1)._last = true;
    else this.socket.end();
  }

  #onClose() {
    const { incoming } = this.#parser;
    this.socket.parser = null;
    this.#onEnded();
    if (incoming && !incoming.complete) incoming.destroy(createConnectionResetError('aborted'));
    for (const response of this.#responses.splice(0)) {
      response.req.destroy(createConnectionResetError('aborted'));
      response.req._abandon();
      response._close();
    }
  }

  #onTimeout() {
    const { socket } = this;
    const { incoming } = this.#parser;
    const handled = [incoming?.complete === false ? incoming : undefined, socket._httpMessage, this.#server].map((target) => target?.emit('timeout', socket));
    if (!handled.includes(true)) socket.destroy();
  }

  /** @param {any} error */
  #onError(error) {
    const { socket } = this;
    socket.removeListener('error', this.#listeners.error).on('error', noop);
    if (this.#server.emit('clientError', error, socket)) return;
    if (socket.writable && !socket._httpMessage?._headerSent) {
      const status = statusByErrorCode[error.code] ?? 400;
      socket.write(`HTTP/1.1 ${status} ${STATUS_CODES[status]}\r\nConnection: close\r\n\r\n`);
    }
    socket.destroy(error);
  }
}

module.exports = { Connection };
