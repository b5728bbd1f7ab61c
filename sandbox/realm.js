// The module cloche:realm. Its contract is in types/realm.d.ts, and its natives in child.go and child_natives.go.
const { createAbortError, createError, validateAbortSignal, validateArray, validateFunction, validateObject, validateString } = require('internal/errors');

/** @typedef {Record<string, any>} Options */

/** @param {unknown} error */
function rethrow(error) {
  throw error;
}

class Realm {
  /** The error that calls throw once the realm is closed. @type {Error | undefined} */
  #closeReason;
  /** @type {number | undefined} */
  #exitCode;
  /** The reject function of each import in progress. @type {Set<(reason: unknown) => void>} */
  #pendingImports = new Set();
  #signal;
  #onAbort = () => this.#closeWithReason(createAbortError(this.#signal.reason));

  /** @param {Options} options */
  constructor(options = {}) {
    const process = require('process');
    const {
      signal, cwd = '.', env = process.env, argv = process.argv, conditions = [], globals = {}, modules = {}, hooks, importMeta, onError = rethrow,
    } = validateObject(options, 'options');
    if (validateAbortSignal(signal, 'options.signal')?.aborted) throw createAbortError(signal.reason);
    validateObject(globals, 'options.globals');
    validateObject(modules, 'options.modules');
    native.createRealm(this, {
      cwd: validateString(cwd, 'options.cwd'),
      env: validateObject(env, 'options.env'),
      argv: validateArray(argv, 'options.argv'),
      conditions: validateArray(conditions, 'options.conditions'),
      onError: validateFunction(onError, 'options.onError'),
      onExit: (/** @type {number} */ code) => {
        this.#exitCode = code;
        this.#closeWithReason(createError('Error', 'ERR_REALM_CLOSED', `The realm called process.exit(${code})`));
      },
    });
    try {
      Object.assign(this.globalThis, globals);
      for (const [name, exports] of Object.entries(modules)) native.provideModule(this, name, exports);
      if (importMeta !== undefined) native.onImportMeta(this, validateFunction(importMeta, 'options.importMeta'));
      if (hooks !== undefined) this.registerHooks(hooks);
    } catch (error) {
      this.close();
      throw error;
    }
    this.#signal = signal;
    signal?.addEventListener('abort', this.#onAbort);
  }

  get globalThis() { return native.getGlobalObject(this); }
  get closed() { return this.#closeReason !== undefined; }
  get exitCode() { return this.#exitCode; }

  /** @param {string} specifier @param {Options} options */
  import(specifier, options = {}) {
    const { promise, resolve, reject } = Promise.withResolvers();
    /** @param {boolean} fulfilled @param {unknown} result */
    const settle = (fulfilled, result) => {
      this.#pendingImports.delete(reject);
      (fulfilled ? resolve : reject)(result);
    };
    this.#pendingImports.add(reject);
    try {
      native.importModule(this.#checkOpen(), validateString(specifier, 'specifier'), { ...options, parent: readParent(options) }, settle);
    } catch (error) {
      // After process.exit, onExit rejects the import with the error that has the exit code.
      if (!native.isClosed(this) || this.#closeReason) settle(false, error);
    }
    return promise;
  }

  /** @param {string} specifier @param {Options} options */
  require(specifier, options = {}) {
    return native.requireModule(this.#checkOpen(), validateString(specifier, 'specifier'), readParent(options));
  }

  /** @param {string} code @param {Options} options */
  evaluate(code, options = {}) {
    const vm = native.requireBuiltin(this.#checkOpen(), 'vm');
    const { filename, timeout, signal } = validateObject(options, 'options');
    return vm.runInThisContext(validateString(code, 'code'), { filename, timeout, signal, importModuleDynamically: vm.constants.USE_MAIN_CONTEXT_DEFAULT_LOADER });
  }

  /** @param {Options} hooks */
  registerHooks(hooks) {
    const { resolve, load } = validateObject(hooks, 'hooks');
    if (load !== undefined) validateFunction(load, 'hooks.load');
    /** @param {string} url @param {object} context @param {Function} next */
    const loadOrProvide = (url, context, next) => {
      const loaded = load(url, context, next);
      if (loaded?.exports === undefined) return loaded;
      // The NUL prefix keeps the name distinct from every real specifier.
      native.provideModule(this, `\0${url}`, loaded.exports);
      return next(`host:\0${url}`, context);
    };
    return native.requireBuiltin(this.#checkOpen(), 'module').registerHooks({ resolve, load: load && loadOrProvide });
  }

  /** @param {(url: string) => boolean} filter */
  clearCache(filter = () => true) {
    native.removeModules(this.#checkOpen(), validateFunction(filter, 'filter'));
  }

  isolateModules() {
    const restore = native.isolateModules(this.#checkOpen());
    return { restore, [Symbol.dispose]: restore };
  }

  close() { this.#closeWithReason(createError('Error', 'ERR_REALM_CLOSED', 'The realm is closed')); }
  [Symbol.dispose]() { this.close(); }

  #checkOpen() {
    if (this.#closeReason) throw this.#closeReason;
    return this;
  }

  /** @param {Error} reason */
  #closeWithReason(reason) {
    if (this.#closeReason) return;
    this.#closeReason = reason;
    this.#signal?.removeEventListener('abort', this.#onAbort);
    native.closeRealm(this);
    for (const reject of this.#pendingImports) reject(reason);
    this.#pendingImports.clear();
  }
}

/** Returns the path or URL that a specifier is relative to, or '' for the working directory. @param {Options} options */
function readParent(options) {
  const { parent = '' } = validateObject(options, 'options');
  return validateString(parent?.href ?? parent, 'options.parent');
}

module.exports = { Realm, explain: native.explain };
