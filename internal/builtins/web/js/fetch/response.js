const { defineInterface, kInternal, toDictionary } = require('internal/webidl');
const { extractBody, mixInBody } = require('./body.js');
const { Headers, toHeaderList } = require('./headers.js');

const NULL_BODY_STATUSES = [101, 204, 205, 304];
const REDIRECT_STATUSES = [301, 302, 303, 307, 308];

/** @param {unknown} options @param {ReturnType<typeof extractBody>} [content] */
function toState(options, content) {
  const { status: rawStatus = 200, statusText: text = '', headers } = toDictionary(options, 'init');
  const state = { type: 'default', url: '', redirected: false, status: rawStatus & 0xffff, statusText: `${text}`, headers: toHeaderList(headers), body: content?.body ?? null };
  if (state.status < 200 || state.status > 599) throw new RangeError('init["status"] must be in the range of 200 to 599, inclusive.');
  if (state.statusText && /[^\t -~\x80-\xff]/.test(state.statusText)) throw new TypeError('Invalid statusText');
  if (content && NULL_BODY_STATUSES.includes(state.status)) throw new TypeError(`Response constructor: Invalid response status code ${state.status}`);
  state.headers.setDefault('content-type', content?.type);
  return state;
}

/** Creates a Response with immutable headers. @param {object} fields */
function createImmutableResponse(fields) {
  const state = { ...toState(undefined), ...fields };
  state.headers.immutable = true;
  return new Response(kInternal, state);
}

class Response {
  /** @type {ReturnType<typeof toState>} */
  #state;
  /** @type {unknown} */
  #headers;

  /** @param {unknown} [body] @param {any} [init] */
  constructor(body = null, init = undefined) {
    this.#state = body === kInternal ? init : toState(init, body === null ? undefined : extractBody(body));
  }

  get type() { return this.#state.type; }
  get url() { return this.#state.url; }
  get redirected() { return this.#state.redirected; }
  get status() { return this.#state.status; }
  get ok() { return this.#state.status >= 200 && this.#state.status <= 299; }
  get statusText() { return this.#state.statusText; }
  get headers() { return (this.#headers ??= new Headers(this.#state.headers)); }

  clone() {
    const { body, headers } = this.#state;
    if (body?.unusable) throw new TypeError('Response.clone: Body has already been consumed.');
    return new Response(kInternal, { ...this.#state, headers: headers.immutable ? headers : headers.clone(), body: body?.clone() ?? null });
  }

  static error() { return createImmutableResponse({ type: 'error', status: 0 }); }

  /** @param {unknown} url */
  static redirect(url, status = 302) {
    const location = require('./request.js').parseURL(url).href;
    if (!REDIRECT_STATUSES.includes(+status)) throw new RangeError(`Invalid status code ${status}`);
    return createImmutableResponse({ status: +status, headers: toHeaderList({ location }) });
  }

  /** @param {unknown} data @param {object} [init] */
  static json(data, init = undefined) {
    const text = JSON.stringify(data);
    if (text === undefined) throw new TypeError('Value is not JSON serializable');
    return new Response(kInternal, toState(init, { body: extractBody(text).body, type: 'application/json' }));
  }

  static {
    mixInBody(this, (/** @type {Response} */ response) => response.#state);
  }
}
defineInterface(Response, ['status', 'statusText', 'headers', 'body', 'bodyUsed', 'ok', 'redirected', 'type', 'url']);

module.exports = { NULL_BODY_STATUSES, REDIRECT_STATUSES, Response, createImmutableResponse };
