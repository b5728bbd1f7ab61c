const { nextTick } = require('internal/schedule');
const { HTTPParser, MessageParser, createConnectionResetError, publishDiagnostic } = require('./common.js');
const { IncomingMessage } = require('./incoming.js');

/** The client side of one request and its response on a socket. */
class Exchange {
  #request;
  #socket;
  #parser;
  /** @type {Record<string, Function>} */
  #listeners = {
    data: (/** @type {Uint8Array} */ data) => this.#onData(data),
    end: () => this.#onEnd(),
    close: () => this.#onClose(),
    error: (/** @type {Error} */ error) => this.#onError(error),
    drain: () => this.#request._drain(),
    timeout: () => this.#onTimeout(),
  };

  /** @param {any} request @param {any} socket */
  constructor(request, socket) {
    this.#request = request;
    this.#socket = socket;
    socket._httpMessage = request;
    request.socket = socket;
    this.#parser = new MessageParser(HTTPParser.RESPONSE, socket, IncomingMessage, request, (response, keepAlive) => this.#onResponse(response, keepAlive));
    request.parser = socket.parser = this.#parser;
  }

  start() {
    for (const name in this.#listeners) this.#socket.on(name, this.#listeners[name]);
    this.#request.emit('socket', this.#socket);
    this.#request._flush();
  }

  /** @param {...string} names */
  #removeListeners(...names) {
    for (const name of names) this.#socket.removeListener(name, this.#listeners[name]);
  }

  /** @param {any} data */
  #onData(data) {
    const consumed = this.#parser.execute(data);
    if (typeof consumed !== 'number') {
      this.#socket.destroy();
      return this.#onError(Object.assign(consumed, { rawPacket: data }));
    }
    const response = this.#request.res;
    if (response?.upgrade) this.#upgradeConnection(response, data.subarray(consumed));
    else if (response?.complete) this.#removeListeners('data', 'end');
  }

  /** @param {any} response @param {Uint8Array} head */
  #upgradeConnection(response, head) {
    const request = this.#request;
    const socket = this.#socket;
    const event = request.method === 'CONNECT' ? 'connect' : 'upgrade';
    if (request.listenerCount(event) === 0) return socket.destroy();
    this.#removeListeners(...Object.keys(this.#listeners));
    socket.emit('agentRemove');
    socket.readableFlowing = null;
    socket.parser = null;
    socket._httpMessage = null;
    request.upgradeOrConnect = true;
    request.emit(event, response, socket, head);
    request._close();
  }

  /** @param {any} response @param {boolean} keepAlive */
  #onResponse(response, keepAlive) {
    const request = this.#request;
    const { statusCode, statusMessage, httpVersion, httpVersionMajor, httpVersionMinor, rawHeaders } = response;
    if (request.res) {
      // A second response has no matching request.
      this.#parser.incoming = null;
      this.#socket.destroy();
      return 2;
    }
    response.upgrade ||= request.method === 'CONNECT';
    if (statusCode < 200 && statusCode !== 101 && !response.upgrade) {
      if (statusCode === 100) request.emit('continue');
      request.emit('information', { statusCode, statusMessage, httpVersion, httpVersionMajor, httpVersionMinor, headers: response.headers, rawHeaders });
      return 1;
    }
    request.res = response;
    if (response.upgrade) return 2;
    response.req = request;
    request.shouldKeepAlive &&= keepAlive;
    publishDiagnostic('client.response.finish', { request, response });
    response.on('end', () => this.#onResponseEnd(response));
    if (request.destroyed || !request.emit('response', response)) response._dump();
    return request.method === 'HEAD' ? 1 : 0;
  }

  /** @param {any} response */
  #onResponseEnd(response) {
    const request = this.#request;
    const socket = this.#socket;
    if (request.shouldKeepAlive) {
      if (response.aborted) return;
      if (request.writableFinished) this.#releaseSocket();
      else request.once('finish', () => this.#releaseSocket());
    } else if (socket.writable) {
      socket[socket.destroySoon ? 'destroySoon' : 'end']();
    }
  }

  /** Returns the socket to its agent. */
  #releaseSocket() {
    const request = this.#request;
    const socket = this.#socket;
    if (request.timeoutCb) socket.setTimeout(0);
    request.destroyed = true;
    request.res.socket = null;
    this.#removeListeners('close', 'drain', 'timeout');
    nextTick(() => {
      request._close();
      this.#removeListeners('error');
      socket.parser = null;
      socket.emit('free');
    });
  }

  #onTimeout() {
    const request = this.#request;
    if (request.timeoutCb || request.timeout !== undefined || request.agent?.options?.timeout) request.emit('timeout');
    request.res?.emit('timeout');
  }

  #reportHangUp() {
    if (this.#request.res || this.#socket._hadError) return;
    this.#socket._hadError = true;
    this.#request._fail(createConnectionResetError('socket hang up'));
  }

  #onEnd() {
    this.#reportHangUp();
    this.#parser.finish();
    this.#socket.destroy();
  }

  #onClose() {
    const request = this.#request;
    const response = request.res;
    request.destroyed = true;
    if (response && !response.complete) response.destroy(createConnectionResetError('aborted'));
    this.#reportHangUp();
    request._close();
  }

  /** @param {Error} error */
  #onError(error) {
    this.#socket._hadError = true;
    this.#removeListeners('data', 'end');
    this.#request._fail(error);
  }
}

module.exports = { Exchange };
