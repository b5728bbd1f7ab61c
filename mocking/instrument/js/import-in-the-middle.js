const Hook = require('./hook.js')((modules, options, hookFn) => {
  if (typeof hookFn !== 'function') throw require('internal/errors').invalidArgType('hookFn', 'of type function', hookFn);
  return native.hookImports(modules, options, (/** @type {unknown[]} */ ...args) => hookFn(...args.slice(0, 4)));
});

/** @type {Map<Function, { remove(): void }>} */
const legacyHooks = new Map();

module.exports = Object.assign(Hook, {
  /** The legacy API: hook is called for every module, with its URL. @param {Function} hook */
  addHook(hook) {
    if (legacyHooks.has(hook)) return;
    legacyHooks.set(hook, native.hookImports(null, null, (/** @type {unknown[]} */ ...[exports, name, , format, url]) => { hook(url, exports, name, format); }));
  },

  /** @param {Function} hook */
  removeHook(hook) {
    legacyHooks.get(hook)?.remove();
    legacyHooks.delete(hook);
  },

  /** There is no loader thread to notify of new hooks, so there are no acknowledgements to wait for. */
  createAddHookMessageChannel() {
    const { port1: addHookMessagePort } = new /** @type {any} */ (globalThis).MessageChannel();
    return {
      addHookMessagePort,
      registerOptions: { data: { addHookMessagePort, include: [] }, transferList: [addHookMessagePort] },
      waitForAllMessagesAcknowledged: () => Promise.resolve(),
    };
  },
});
