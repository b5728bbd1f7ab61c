const { URL } = require('internal/url');
const { defineInterface, isObject, kInternal, requireArguments, toDictionary } = require('internal/webidl');
const { extractBody, mixInBody } = require('./body.js');
const { Headers, toHeaderList } = require('./headers.js');

/** The default of each setting that Request exposes as an attribute. @type {Record<string, any>} */
const defaults = {
  destination: '', referrer: 'about:client', referrerPolicy: '', mode: 'cors', credentials: 'same-origin', cache: 'default',
  redirect: 'follow', integrity: '', keepalive: false, isReloadNavigation: false, isHistoryNavigation: false, duplex: 'half',
};

/** @type {Record<string, string[]>} */
const enumerations = {
  referrerPolicy: ['', 'no-referrer', 'no-referrer-when-downgrade', 'same-origin', 'origin', 'strict-origin', 'origin-when-cross-origin', 'strict-origin-when-cross-origin', 'unsafe-url'],
  mode: ['same-origin', 'no-cors', 'cors'],
  credentials: ['omit', 'same-origin', 'include'],
  cache: ['default', 'no-store', 'reload', 'no-cache', 'force-cache', 'only-if-cached'],
  redirect: ['follow', 'manual', 'error'],
  duplex: ['half'],
};

/** @param {unknown} input */
function parseURL(input) {
  try {
    return new URL(input);
  } catch (cause) {
    throw new TypeError(`Failed to parse URL from ${input}`, { cause });
  }
}

/** @param {string} method */
function toMethod(method) {
  const upper = method.toUpperCase();
  if (!native.isToken(method)) throw new TypeError(`'${method}' is not a valid HTTP method.`);
  if (['CONNECT', 'TRACE', 'TRACK'].includes(upper)) throw new TypeError(`'${method}' HTTP method is unsupported.`);
  return ['DELETE', 'GET', 'HEAD', 'OPTIONS', 'POST', 'PUT'].includes(upper) ? upper : method;
}

/** @param {Record<string, any>} base @param {Record<string, any>} init */
function toSettings(base, init) {
  const settings = { ...base };
  for (const name in enumerations) {
    if (init[name] === undefined) continue;
    settings[name] = `${init[name]}`;
    if (!enumerations[name].includes(settings[name])) {
      throw new TypeError(`Request constructor: ${settings[name]} is not an accepted type. Expected one of ${enumerations[name].join(', ')}.`);
    }
  }
  if (init.referrer !== undefined) settings.referrer = init.referrer && parseURL(init.referrer).href;
  if (init.integrity !== undefined) settings.integrity = `${init.integrity}`;
  if (init.keepalive !== undefined) settings.keepalive = !!init.keepalive;
  return settings;
}

/**
 * Returns the state of a new request: https://fetch.spec.whatwg.org/#dom-request
 * @param {unknown} input @param {unknown} options
 */
function toState(input, options) {
  const init = toDictionary(options, 'init');
  const base = getState(input) ?? { url: parseURL(input), method: 'GET', settings: defaults, body: null };
  if (base.url.username || base.url.password) throw new TypeError(`Request cannot be constructed from a URL that includes credentials: ${input}`);
  const { signal = base.signal } = init;
  if (signal != null && typeof signal.addEventListener !== 'function') {
    throw new TypeError(`RequestInit: Expected signal ("${signal}") to be an instance of AbortSignal.`);
  }
  const state = {
    url: base.url,
    method: init.method === undefined ? base.method : toMethod(`${init.method}`),
    headers: init.headers === undefined && base.headers ? base.headers.clone() : toHeaderList(init.headers),
    settings: options === undefined ? base.settings : toSettings(base.settings, init),
    signal,
    body: /** @type {any} */ (null),
  };
  if ((init.body != null || base.body) && (state.method === 'GET' || state.method === 'HEAD')) throw new TypeError('Request with GET/HEAD method cannot have body.');
  if (init.body != null) {
    const { body, type } = extractBody(init.body);
    if (!body.bytes && type === undefined && init.duplex === undefined) throw new TypeError('RequestInit: duplex option is required when sending a body.');
    state.headers.setDefault('content-type', type);
    state.body = body;
  } else if (base.body) {
    if (base.body.unusable) throw new TypeError('Cannot construct a Request with a Request object that has already been used.');
    state.body = base.body.take();
  }
  return state;
}

/** Returns a new signal that is aborted when `source` is. @param {any} source */
function createDependentSignal(source) {
  const controller = new (require('internal/abort').AbortController)();
  if (source?.aborted) controller.abort(source.reason);
  else source?.addEventListener('abort', () => controller.abort(source.reason), { once: true });
  return controller.signal;
}

/** @type {(request: any) => any} */
let getState;

class Request {
  #state;
  /** @type {unknown} */
  #headers;
  /** @type {unknown} */
  #signal;

  /** @param {unknown} input @param {any} [init] */
  constructor(input, init = undefined) {
    requireArguments(arguments.length, 'input');
    this.#state = input === kInternal ? init : toState(input, init);
  }

  get method() { return this.#state.method; }
  get url() { return this.#state.url.href; }
  get headers() { return (this.#headers ??= new Headers(this.#state.headers)); }
  get signal() { return (this.#signal ??= createDependentSignal(this.#state.signal)); }

  clone() {
    const { body, headers } = this.#state;
    if (body?.unusable) throw new TypeError('unusable');
    return new Request(kInternal, { ...this.#state, headers: headers.clone(), body: body?.clone() ?? null });
  }

  static {
    getState = (request) => (isObject(request) && #state in request ? request.#state : undefined);
    mixInBody(this, (/** @type {Request} */ request) => request.#state);
    for (const name in defaults) Object.defineProperty(this.prototype, name, { configurable: true, get() { return this.#state.settings[name]; } });
  }
}
defineInterface(Request, ['method', 'url', 'headers', ...Object.keys(defaults).slice(0, -1), 'signal']);

module.exports = { Request, parseURL, toState };
