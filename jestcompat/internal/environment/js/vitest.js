// Vitest's environments, in which the members of a window are exposed on Node's global object.

/** @type {import('./native').Native} */
const { name, settings, features, importModule, requireModule, onTeardown } = native;
const { createForwardingConsole, openHappyDOM, populateGlobal, reportErrors, getUserAgentOptions } = require('./window.js');

/** @type {any} */
const global = globalThis;

/**
 * Lets Node's AbortSignal, which stays the global one, remove the listeners of the window's targets.
 * @param {any} window
 */
function acceptNodeSignals({ AbortController, AbortSignal, EventTarget: { prototype } }) {
  const { addEventListener } = prototype;
  prototype.addEventListener = function (/** @type {any[]} */ ...args) {
    const signal = args[2]?.signal;
    if (signal && !(signal instanceof AbortSignal)) {
      const controller = new AbortController();
      if (signal.aborted) controller.abort(signal.reason);
      signal.addEventListener('abort', () => controller.abort(signal.reason));
      args[2] = { ...args[2], signal: controller.signal };
    }
    return addEventListener.apply(this, args);
  };
}

/**
 * Lets Node's Request and URL take the window's Blob and FormData.
 * @param {any} window
 */
function acceptWindowBodies(window) {
  const captureNodeClass = (/** @type {string} */ key) => {
    const { value, get } = Object.getOwnPropertyDescriptor(global, key) ?? {};
    return () => value ?? get?.call(global);
  };
  const [nodeBlob, nodeFormData, nodeRequest] = ['Blob', 'FormData', 'Request'].map(captureNodeClass);

  /** @type {(body: any) => any} */
  function convertBody(body) {
    if (body instanceof window.Blob) {
      const implementation = body[Object.getOwnPropertySymbols(body)[0]];
      return new (nodeBlob())([implementation._bytes ?? implementation._buffer], { type: body.type });
    }
    if (!(body instanceof window.FormData)) return body;
    const form = new (nodeFormData())();
    for (const [key, value] of body) form.append(key, convertBody(value));
    return form;
  }

  const { createObjectURL } = global.URL;
  global.URL.createObjectURL = (/** @type {unknown} */ blob) => createObjectURL(convertBody(blob));
  /** @type {unknown} */
  let requestClass;
  const extendRequest = (/** @type {any} */ Base) => class Request extends Base {
    /** @param {any[]} args */
    constructor(...args) {
      if (args[1]?.body != null) args[1] = { ...args[1], body: convertBody(args[1].body) };
      super(...args);
    }

    static [Symbol.hasInstance](/** @type {unknown} */ value) { return value instanceof Base; }
  };
  // The class is created on first use, because loading fetch's classes is slow and most files do not need them.
  Object.defineProperty(global, 'Request', { get: () => (requestClass ??= extendRequest(nodeRequest())), set(value) { requestClass = value; }, configurable: true });
}

/** @param {any} options */
function openJSDOM({ html = '<!DOCTYPE html>', userAgent, console = false, cookieJar = false, ...options }) {
  const jsdom = requireModule('jsdom');
  const dom = new jsdom.JSDOM(html, {
    pretendToBeVisual: true, runScripts: 'dangerously', url: 'http://localhost:3000',
    virtualConsole: console ? createForwardingConsole(jsdom) : undefined,
    cookieJar: cookieJar ? new jsdom.CookieJar() : undefined,
    ...getUserAgentOptions(jsdom, userAgent), ...options,
  });
  if (features.jsdomKeepsNodeClasses) {
    acceptNodeSignals(dom.window);
    acceptWindowBodies(dom.window);
  }
  const additionalKeys = features.jsdomKeepsNodeClasses ? [] : ['AbortController', 'AbortSignal', 'URL', 'URLSearchParams'];
  populateGlobal(global, dom.window, { bindFunctions: true, additionalKeys });
  reportErrors(global, (event) => features.jsdomCancelsErrorEvents && event.preventDefault());
  global.jsdom = dom;
}

/** @type {(key: string, open: (options: any) => unknown) => object} */
const defineEnvironment = (key, open) => ({
  name: key,
  transformMode: key === 'node' ? 'ssr' : 'web',
  async setup(/** @type {unknown} */ _, /** @type {unknown} */ options) {
    await open(options ?? {});
    return { teardown() {} };
  },
});

/** @type {Record<string, any>} */
const builtinEnvironments = {
  'happy-dom': defineEnvironment('happy-dom', async ({ happyDOM = {} }) => openHappyDOM(await importModule('happy-dom'), happyDOM, 'http://localhost:3000')),
  jsdom: defineEnvironment('jsdom', ({ jsdom = {} }) => openJSDOM(jsdom)),
  node: defineEnvironment('node', () => {}),
};

exports.environments = { builtinEnvironments, populateGlobal };

exports.setUp = async () => {
  if (name === 'edge-runtime') throw new Error('The test environment "edge-runtime" is not supported.');
  const environment = builtinEnvironments[name] ?? (await importModule(/^[./]/.test(name) ? name : `vitest-environment-${name}`)).default;
  if (typeof environment?.setup !== 'function') throw new TypeError(`The test environment ${name} does not export an object with a setup method.`);
  // Vite compiles for a browser in such an environment, so import.meta.env.SSR must be false.
  if (environment.viteEnvironment ? environment.viteEnvironment === 'client' : environment.transformMode === 'web') global.process.env.SSR = '';
  const instance = await environment.setup(global, JSON.parse(settings) ?? {});
  if (!builtinEnvironments[name]) onTeardown(() => instance?.teardown?.(global));
};
