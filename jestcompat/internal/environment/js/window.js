// The window setup that both dialects share.

/** @type {import('./native').Native} */
const { features, reportUncaught } = native;
/** @type {any} */
const global = globalThis;

/**
 * Reports the errors of event listeners as uncaught, unless the test listens for them.
 * @param {any} window
 * @param {(event: any) => void} [onReport]
 */
exports.reportErrors = (window, onReport) => {
  const { addEventListener, removeEventListener } = window;
  let listenerCount = 0;
  window.addEventListener('error', (/** @type {any} */ event) => {
    if (listenerCount > 0 || event.error == null) return;
    onReport?.(event);
    reportUncaught(event.error);
  });
  window.addEventListener = (/** @type {unknown[]} */ ...args) => {
    if (args[0] === 'error') listenerCount++;
    return addEventListener.apply(window, args);
  };
  window.removeEventListener = (/** @type {unknown[]} */ ...args) => {
    if (args[0] === 'error' && listenerCount > 0) listenerCount--;
    return removeEventListener.apply(window, args);
  };
};

/**
 * Returns the JSDOM options that set the user agent, which differ between versions of jsdom.
 * @param {any} jsdom
 * @param {string | undefined} userAgent
 */
exports.getUserAgentOptions = ({ ResourceLoader }, userAgent) => {
  if (userAgent === undefined) return {};
  return { resources: ResourceLoader ? new ResourceLoader({ userAgent }) : { userAgent } };
};

/**
 * Creates a virtual console that forwards to the realm's console.
 * @param {any} jsdom
 * @param {object} [options]
 */
exports.createForwardingConsole = ({ VirtualConsole }, options) => {
  const virtualConsole = new VirtualConsole();
  (virtualConsole.forwardTo ?? virtualConsole.sendTo).call(virtualConsole, global.console, options);
  return virtualConsole;
};

/** The Node globals that a window's members replace. Node's other globals remain. */
const replacedGlobals = `Blob CloseEvent Crypto CustomEvent DOMException ErrorEvent Event EventTarget File FormData MessageEvent
  Navigator Performance Storage WebSocket localStorage navigator sessionStorage`.split(/\s+/);
const windowAliases = ['window', 'self', 'top', 'parent'];

/**
 * Implements Vitest's populateGlobal: exposes the members of window on target, and makes window, self, top and parent refer to target.
 * @param {any} target
 * @param {any} window
 * @param {{ bindFunctions?: boolean, additionalKeys?: string[] }} [options]
 */
exports.populateGlobal = (target, window, { bindFunctions = false, additionalKeys = [] } = {}) => {
  const replacedKeys = new Set([...replacedGlobals, ...additionalKeys]);
  /** @type {Set<string>} */
  const keys = new Set();
  const originals = new Map();
  for (let owner = window; owner && owner !== Object.prototype; owner = Object.getPrototypeOf(owner)) {
    for (const key of Object.getOwnPropertyNames(owner)) {
      if (keys.has(key) || windowAliases.includes(key) || (key in target && !replacedKeys.has(key))) continue;
      keys.add(key);
      if (key in target) originals.set(key, features.globalsWriteThroughToWindow ? Object.getOwnPropertyDescriptor(target, key) : target[key]);
      const value = Object.getOwnPropertyDescriptor(owner, key)?.value;
      let override = bindFunctions && typeof value === 'function' && /^[a-z]/.test(key) ? { value: value.bind(window) } : undefined;
      Object.defineProperty(target, key, {
        get: () => (override ? override.value : window[key]),
        set(assigned) {
          override = { value: assigned };
          if (features.globalsWriteThroughToWindow) Reflect.set(window, key, assigned);
        },
        configurable: true,
        enumerable: false,
      });
    }
  }
  for (const key of windowAliases) {
    target[key] = target;
    keys.add(key);
  }
  if (target.document) Object.defineProperty(target.document, 'defaultView', { get: () => target, enumerable: true, configurable: true });
  return { keys, originals };
};

/**
 * @param {any} happyDOM The package.
 * @param {any} options
 * @param {string} url The default URL of the document.
 */
exports.openHappyDOM = (happyDOM, options, url) => {
  const window = new (happyDOM.GlobalWindow ?? happyDOM.Window)({
    url, ...options, console: global.console, settings: { ...options.settings, disableErrorCapturing: true },
  });
  exports.populateGlobal(global, window, {
    bindFunctions: true,
    additionalKeys: ['AbortController', 'AbortSignal', 'Headers', 'MessagePort', 'Request', 'Response', 'URL', 'URLSearchParams', 'fetch'],
  });
};
