const { Blob, getBlobBytes } = require('internal/blob');
const { DOMException } = require('internal/domexception');
const { encodeUTF8 } = require('internal/encoding');
const { unsupported } = require('internal/errors');
const { CloseEvent, ErrorEvent, Event, EventTarget, MessageEvent, defineEventHandler, markTrusted } = require('internal/event');
const { nextTick } = require('internal/schedule');
const { URL } = require('internal/url');
const { defineConstants, defineInterface, isObject, requireArguments, toUSVString, viewBytes } = require('internal/webidl');

const STATES = { CONNECTING: 0, OPEN: 1, CLOSING: 2, CLOSED: 3 };
const { CONNECTING, OPEN, CLOSING, CLOSED } = STATES;
const NORMAL_CLOSURE = 1000;
const NO_STATUS = 1005;
const ABNORMAL_CLOSURE = 1006;
const MAX_REASON_SIZE = 123;

/** @param {unknown} input */
function toSocketURL(input) {
  const url = URL.parse(toUSVString(input));
  if (!url) throw new DOMException('TypeError: Invalid URL', 'SyntaxError');
  url.protocol = url.protocol.replace(/^http(s?):$/, 'ws$1:');
  if (url.protocol !== 'ws:' && url.protocol !== 'wss:') throw new DOMException('expected a ws: or wss: url', 'SyntaxError');
  if (url.href.includes('#')) throw new DOMException('hash', 'SyntaxError');
  return url;
}

/**
 * Parses the constructor's second argument: the protocols, or Node's options object.
 * @param {any} init @returns {{ protocols: string[], headers: string[] }}
 */
function toOptions(init) {
  const { protocols = [], headers, dispatcher } = isObject(init) && !(Symbol.iterator in init) ? init : /** @type {any} */ ({ protocols: init ?? [] });
  if (dispatcher) throw unsupported("WebSocket's dispatcher option");
  const names = Array.from(isObject(protocols) ? protocols : [protocols], (name) => `${name}`);
  if (new Set(names.map((name) => name.toLowerCase())).size < names.length || !names.every((name) => /^[!#-'*+.^-z|~\dA-Z-]+$/.test(name))) {
    throw new DOMException('Invalid Sec-WebSocket-Protocol value', 'SyntaxError');
  }
  return { protocols: names, headers: headers ? [...new (require('internal/fetch').Headers)(headers)].flat() : [] };
}

class WebSocket extends EventTarget {
  #url;
  #socket;
  #state = CONNECTING;
  #protocol = '';
  #extensions = '';
  #binaryType = 'blob';
  #bufferedAmount = 0;
  /**
   * The messages queued behind the write in progress, as alternating isText flags and bytes.
   * @type {(boolean | Uint8Array)[]}
   */
  #sendQueue = [];
  #writing = false;
  /**
   * The code and reason of the close frame, which is sent when the queue is empty.
   * @type {[number, string] | undefined}
   */
  #closeFrame;

  /** @param {unknown} url @param {unknown} [protocols] */
  constructor(url, protocols = undefined) {
    requireArguments(arguments.length, 'url');
    super();
    this.#url = toSocketURL(url);
    const { href, hostname, port, protocol } = this.#url;
    const options = toOptions(protocols);
    const host = hostname.replace(/^\[|]$/g, '');
    this.#socket = native.connect(href, host, +(port || (protocol === 'ws:' ? 80 : 443)), options.protocols, options.headers, this.#onOpen.bind(this));
  }

  get url() { return this.#url.href; }
  get readyState() { return this.#state; }
  get bufferedAmount() { return this.#bufferedAmount; }
  get protocol() { return this.#protocol; }
  get extensions() { return this.#extensions; }
  get binaryType() { return this.#binaryType; }
  set binaryType(type) { this.#binaryType = type === 'arraybuffer' ? type : 'blob'; }

  /** @param {unknown} data */
  send(data) {
    requireArguments(arguments.length, 'data');
    const binary = getBlobBytes(data) ?? viewBytes(data)?.slice();
    const bytes = binary ?? encodeUTF8(`${data}`);
    if (this.#state === CONNECTING) throw new DOMException('Sent before connected.', 'InvalidStateError');
    if (this.#state !== OPEN) return;
    this.#bufferedAmount += bytes.length;
    this.#sendQueue.push(!binary, bytes);
    this.#flush();
  }

  /** @param {unknown} [code] @param {unknown} [reason] */
  close(code = undefined, reason = undefined) {
    const text = reason === undefined ? '' : toUSVString(reason);
    const status = code === undefined ? undefined : Math.round(Number(code));
    if (status !== undefined && status !== NORMAL_CLOSURE && !(status >= 3000 && status <= 4999)) throw new DOMException('invalid code', 'InvalidAccessError');
    const size = encodeUTF8(text).length;
    if (size > MAX_REASON_SIZE) throw new DOMException(`Reason must be less than ${MAX_REASON_SIZE} bytes; received ${size}`, 'SyntaxError');
    if (this.#state === CONNECTING) {
      this.#state = CLOSING;
      this.#socket.destroy();
      nextTick(() => this.#onClose(new Error('Connection was closed before it was established.')));
    } else if (this.#state === OPEN) {
      this.#state = CLOSING;
      this.#closeFrame = [status ?? (text ? NORMAL_CLOSURE : NO_STATUS), text];
      this.#flush();
    }
  }

  #flush() {
    if (this.#writing) return;
    if (this.#sendQueue.length === 0) {
      if (this.#closeFrame) this.#socket.close(...this.#closeFrame);
      return;
    }
    const size = this.#bufferedAmount;
    this.#writing = true;
    this.#socket.write(this.#sendQueue.splice(0), () => {
      this.#writing = false;
      this.#bufferedAmount -= size;
      this.#flush();
    });
  }

  /** @param {Error | null} error @param {string} protocol @param {string} extensions */
  #onOpen(error, protocol, extensions) {
    if (error) return this.#onClose(error);
    this.#state = OPEN;
    this.#protocol = protocol;
    this.#extensions = extensions;
    this.#read();
    this.#fireEvent(new Event('open'));
  }

  #read() {
    this.#socket.read(this.#onMessage.bind(this), this.#onClose.bind(this));
  }

  /** @param {string | ArrayBuffer} message */
  #onMessage(message) {
    this.#read();
    if (this.#state !== OPEN) return;
    const data = typeof message === 'string' || this.#binaryType === 'arraybuffer' ? message : new Blob([message]);
    this.#fireEvent(new MessageEvent('message', { data, origin: this.#url.origin }));
  }

  /** @param {Error | null} cause the connection error, or null if the server sent a close frame */
  #onClose(cause, code = ABNORMAL_CLOSURE, reason = '') {
    this.#state = CLOSED;
    this.#socket.destroy();
    if (cause) this.#fireEvent(new ErrorEvent('error', { message: cause.message, error: new TypeError(cause.message, { cause }) }));
    this.#fireEvent(new CloseEvent('close', { wasClean: !cause, code, reason }));
  }

  /** @param {Event} event */
  #fireEvent(event) {
    EventTarget.prototype.dispatchEvent.call(this, markTrusted(event));
  }
}
defineInterface(WebSocket, ['url', 'readyState', 'bufferedAmount', 'protocol', 'extensions', 'binaryType']);
defineConstants([WebSocket, WebSocket.prototype], STATES);
for (const type of ['open', 'message', 'error', 'close']) defineEventHandler(WebSocket, type);

module.exports = { WebSocket };
