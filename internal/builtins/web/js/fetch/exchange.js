const { createByteStream, getSource } = require('internal/webstreams');
const { HeaderList } = require('./headers.js');

/** This many bytes of a body are read in advance, so that a short unread body releases its connection. */
const READ_AHEAD_SIZE = 64 * 1024;

/** The headers that Go derives from the URL and the body. */
const FRAMING_HEADERS = ['host', 'content-length', 'transfer-encoding'];

/** One request over the network and its response. */
class Exchange {
  #handle;
  #signal;
  /**
   * Rejects the response promise, or errors the body stream once that exists.
   * @type {(reason: unknown) => void}
   */
  #rejectPending;
  /** @type {any} */
  #upload;

  /** @param {any} request the state of a Request */
  constructor({ url, method, headers, body, signal, settings }) {
    const head = Promise.withResolvers();
    /** @type {Promise<{ status: number, statusText: string, headers: InstanceType<typeof HeaderList> }>} */
    this.response = head.promise;
    this.#rejectPending = head.reject;
    const fields = listRequestHeaders(headers, url, settings);
    this.#handle = native.sendRequest(url.href.split('#')[0], method, fields, body && (body.bytes ?? Number(headers.get('content-length') ?? -1)), (/** @type {any[]} */ ...[cause, status, statusText, raw]) => {
      if (cause) return this.#abort(new TypeError('fetch failed', { cause }));
      const received = new HeaderList();
      for (let i = 0; i < raw.length; i += 2) received.append(raw[i], raw[i + 1]);
      head.resolve({ status, statusText, headers: received });
    });
    this.#signal = signal;
    signal?.addEventListener('abort', this.#onAbort);
    if (body && !body.bytes) this.#sendBody(body.stream).catch((cause) => this.#abort(new TypeError('fetch failed', { cause })));
  }

  #onAbort = () => this.#abort(this.#signal.reason);

  /** @param {unknown} reason */
  #abort(reason) {
    this.#rejectPending(reason);
    this.close(reason);
  }

  /** @param {unknown} [reason] */
  close(reason) {
    this.#signal?.removeEventListener('abort', this.#onAbort);
    this.#handle.close();
    this.#upload?.cancel(reason).catch(() => {});
  }

  /** @param {any} stream */
  async #sendBody(stream) {
    this.#upload = stream.getReader();
    for (let result = await this.#upload.read(); !result.done; result = await this.#upload.read()) {
      const chunk = typeof result.value === 'string' ? require('internal/encoding').encodeUTF8(result.value) : result.value;
      if (!ArrayBuffer.isView(chunk)) throw new TypeError('Received non-Uint8Array chunk');
      const written = await new Promise((resolve) => this.#handle.write(chunk, resolve));
      if (!written) return;
    }
    this.#handle.write(null);
  }

  /** Returns the response body as a ReadableStream. */
  stream() {
    const stream = createByteStream({
      pull: (/** @type {any} */ source) => new Promise((resolve) => {
        const onRead = (/** @type {any[]} */ ...[cause, bytes, isLast]) => {
          if (cause) return this.#abort(new TypeError('terminated', { cause }));
          if (bytes.length > 0) source.enqueue(bytes);
          else if (!isLast) return this.#handle.read(onRead);
          if (isLast) {
            this.close();
            source.end();
          }
          resolve(undefined);
        };
        this.#handle.read(onRead);
      }),
      cancel: () => this.close(),
    }, READ_AHEAD_SIZE);
    this.#rejectPending = (reason) => getSource(stream).error(reason);
    return stream;
  }
}

/**
 * Returns the request's headers and Node's default headers, as alternating names and values.
 * @param {any} requestHeaders @param {any} url @param {any} settings
 */
function listRequestHeaders(requestHeaders, url, { mode, referrer }) {
  const headers = requestHeaders.clone();
  headers.setDefault('connection', 'keep-alive');
  headers.setDefault('accept', '*/*');
  headers.setDefault('accept-language', '*');
  headers.setDefault('sec-fetch-mode', mode);
  headers.setDefault('user-agent', 'node');
  headers.setDefault('accept-encoding', headers.get('range') ? 'identity' : url.protocol === 'https:' ? 'br, gzip, deflate' : 'gzip, deflate');
  if (referrer.startsWith('http')) headers.setDefault('referer', referrer.startsWith(`${url.origin}/`) ? referrer.split('#')[0] : `${new url.constructor(referrer).origin}/`);
  const fields = [];
  for (const [key, { name }] of headers.fields) if (!FRAMING_HEADERS.includes(key)) fields.push(name, headers.get(key));
  return fields;
}

module.exports = { Exchange };
