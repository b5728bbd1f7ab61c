const { createUnsupportedFunction, validateFunction, validateObject, validateString } = require('internal/errors');

class AsyncLocalStorage {
  /** This storage's key in the async context. disable() replaces it. */
  #key = {};
  #defaultValue;
  #name;

  /** @param {{ defaultValue?: unknown, name?: string }} options */
  constructor(options = {}) {
    this.#defaultValue = validateObject(options, 'options').defaultValue;
    this.#name = `${options.name ?? ''}`;
  }

  get name() { return this.#name; }

  getStore() { return native.getStore(this.#key, this.#defaultValue); }

  /** @param {unknown} store @param {Function} callback @param {...unknown} args */
  run(store, callback, ...args) { return native.runWithStore(this.#key, store, callback, null, args); }

  /** @param {Function} callback @param {...unknown} args */
  exit(callback, ...args) { return this.run(undefined, callback, ...args); }

  /** @param {unknown} store */
  enterWith(store) { native.enterWithStore(this.#key, store); }

  /** @param {unknown} store */
  withScope(store) {
    const previous = this.getStore();
    let isActive = true;
    const dispose = () => {
      if (isActive) this.enterWith(previous);
      isActive = false;
    };
    this.enterWith(store);
    return { dispose, [Symbol.dispose]: dispose };
  }

  disable() { this.#key = {}; }

  /** @param {Function} callback */
  static bind(callback) { return AsyncResource.bind(callback); }

  static snapshot() { return AsyncResource.bind((/** @type {Function} */ callback, /** @type {unknown[]} */ ...args) => callback(...args)); }
}

/** Only AsyncResource instances have IDs. All other code runs in this resource. */
const topLevelResource = { asyncId: () => 1, triggerAsyncId: () => 0 };
let currentResource = topLevelResource;
let lastId = 1;
/** Enumerable as in Node, so that a resource is deeply equal only to itself. */
const kAsyncId = Symbol('async_id_symbol');

class AsyncResource {
  #runInContext = native.captureContext();
  [kAsyncId] = ++lastId;
  #triggerId;

  /** @param {string} type @param {any} [options] */
  constructor(type, options) {
    validateString(type, 'type');
    this.#triggerId = typeof options === 'number' ? options : options?.triggerAsyncId ?? currentResource.asyncId();
  }

  /** @param {Function} callback @param {unknown} [receiver] @param {...unknown} args */
  runInAsyncScope(callback, receiver, ...args) {
    const previousResource = currentResource;
    currentResource = /** @type {any} */ (Object(this));
    try {
      return this.#runInContext(callback, receiver, args);
    } finally {
      currentResource = previousResource;
    }
  }

  /** @param {Function} callback @param {unknown} [receiver] */
  bind(callback, receiver) {
    validateFunction(callback, 'fn');
    const run = this.runInAsyncScope.bind(this, callback);
    /** @this {unknown} @param {...unknown} args */
    function bound(...args) { return run(receiver === undefined ? this : receiver, ...args); }
    return Object.defineProperty(bound, 'length', { value: callback.length });
  }

  /** @param {Function} callback @param {string} [type] @param {unknown} [receiver] */
  static bind(callback, type, receiver) { return new AsyncResource(type || callback?.name || 'bound-anonymous-fn').bind(callback, receiver); }

  asyncId() { return this[kAsyncId]; }
  triggerAsyncId() { return this.#triggerId; }
  emitDestroy() { return this; }
}

module.exports = {
  AsyncLocalStorage,
  AsyncResource,
  /** Creating a hook succeeds, because packages create hooks that they never enable. */
  createHook: () => ({ enable: createUnsupportedFunction('async_hooks.createHook().enable'), disable() { return this; } }),
  executionAsyncId: () => currentResource.asyncId(),
  triggerAsyncId: () => currentResource.triggerAsyncId(),
  executionAsyncResource: () => currentResource,
};
