/**
 * The Go side of one request. writeChunk calls back once the chunk has been written to the connection's buffer.
 * @typedef {{
 *   url: string, method: string, headers: [string, string][], hasBody: boolean,
 *   readChunk(callback: (chunk: Uint8Array | null, error?: string) => void): void,
 *   writeHead(status: number, headers: string[]): void,
 *   writeChunk(chunk: Uint8Array, callback: () => void): void,
 *   onAbort(callback: () => void): void,
 * }} Exchange
 */

const { Request, Response } = require('internal/fetch');
const { AbortController } = require('internal/abort');

/** @param {Exchange} exchange */
function createBodyStream(exchange) {
  return new (require('stream/web').ReadableStream)({
    pull: (/** @type {any} */ controller) => new Promise((resolve, reject) => exchange.readChunk((chunk, error) => {
      if (error) return reject(new TypeError(`Cannot read the request body: ${error}`));
      if (chunk) controller.enqueue(chunk);
      else controller.close();
      resolve(undefined);
    })),
  }, { highWaterMark: 0 });
}

/** @param {Exchange} exchange @param {unknown} signal @returns {unknown} undefined if the Request constructor rejects the method, URL or headers */
function createRequest(exchange, signal) {
  const { url, method, headers, hasBody } = exchange;
  try {
    return new Request(url, { method, headers, signal, body: hasBody ? createBodyStream(exchange) : null, duplex: 'half' });
  } catch {
    return undefined;
  }
}

/**
 * Calls app.fetch for the request of exchange, and streams the response to it.
 * @param {{ fetch(request: unknown): unknown }} app
 * @param {Exchange} exchange
 */
exports.handleRequest = async function handleRequest(app, exchange) {
  const controller = new AbortController();
  let stopSending = () => {};
  exchange.onAbort(() => {
    controller.abort();
    stopSending();
  });
  const request = createRequest(exchange, controller.signal);
  if (!request) return exchange.writeHead(400, []);
  /** @type {any} */
  const response = await app.fetch(request);
  if (!(response instanceof Response) || response.status === 0) throw new TypeError('The default export\'s fetch must return a Response');
  const reader = response.body?.getReader();
  let resolveWrite = () => {};
  stopSending = () => {
    reader?.cancel().catch(() => {});
    resolveWrite();
  };
  if (controller.signal.aborted) return reader?.cancel();
  exchange.writeHead(response.status, [...response.headers].flat());
  if (exchange.method === 'HEAD') return reader?.cancel();
  while (reader && !controller.signal.aborted) {
    const { done, value } = await reader.read();
    if (done) return;
    const chunk = typeof value === 'string' ? require('internal/encoding').encodeUTF8(value) : value;
    if (!(chunk instanceof Uint8Array)) throw new TypeError('A response\'s body must yield Uint8Array chunks');
    await new Promise((resolve) => {
      resolveWrite = () => resolve(undefined);
      exchange.writeChunk(chunk, resolveWrite);
    });
  }
};
