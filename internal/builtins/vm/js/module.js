const { createError, invalidArgType, invalidArgValue, validateArray, validateFunction, validateObject, validateString } = require('internal/errors');
const { constants, createCachedData, isCachedDataFor, readSourceOptions, validateContext, validateRunOptions } = require('./options.js');

/** @typedef {{ specifier: string, attributes: Record<string, string>, phase: string }} Request */

const kConstruct = Symbol('construct');
/** The number of default identifiers assigned in each context. @type {WeakMap<object, number>} */
const moduleCounts = new WeakMap();

/** @param {string} requirement */
const createStatusError = (requirement) => createError('Error', 'ERR_VM_MODULE_STATUS', `Module status ${requirement}`);
const createNotModuleError = () => createError('Error', 'ERR_VM_MODULE_NOT_MODULE', 'Provided module is not an instance of Module');

/** @type {(value: unknown) => value is Module} */
let isModule;

class Module {
  #identifier;
  #context;
  /** The error with which link() failed. @type {{ error: unknown } | undefined} */
  #failure;

  static {
    isModule = (value) => typeof value === 'object' && value !== null && #identifier in value;
  }

  /** @param {symbol} key @param {Record<string, any>} options */
  constructor(key, { context, identifier } = {}) {
    if (key !== kConstruct) throw new TypeError('Module is not a constructor');
    if (context !== undefined) validateContext(validateObject(context, 'context'), 'options.context');
    if (identifier === undefined) {
      const count = moduleCounts.get(context ?? moduleCounts) ?? 0;
      moduleCounts.set(context ?? moduleCounts, count + 1);
      identifier = `vm:module(${count})`;
    }
    this.#identifier = validateString(identifier, 'options.identifier');
    this.#context = context;
  }

  get identifier() { return this.#identifier; }
  get context() { return this.#context; }

  /** @returns {string} */
  get status() {
    return this.#failure ? 'errored' : native.getStatus(this).replace('-async', '');
  }

  get namespace() {
    if (this.#failure || !isLinked(this)) throw createStatusError('must not be unlinked or linking');
    return native.getNamespace(this);
  }

  get error() {
    if (this.status !== 'errored') throw createStatusError('must be errored');
    return this.#failure ? this.#failure.error : native.getError(this);
  }

  /** @param {Function} linker */
  async link(linker) {
    validateFunction(linker, 'linker');
    if (this.status === 'linked') throw createError('Error', 'ERR_VM_MODULE_ALREADY_LINKED', 'Module has already been linked');
    if (this.#failure || isLinked(this)) throw createStatusError('must be unlinked');
    try {
      await native.load(this, async (/** @type {Request} */ { specifier, attributes, phase }, /** @type {Module} */ referrer) => {
        const result = validateDependency(referrer, await linker(specifier, referrer, { attributes, assert: attributes, phase }));
        if (result.status !== 'errored') return result;
        const error = createError('Error', 'ERR_VM_MODULE_LINK_FAILURE', `request for '${specifier}' resolved to an errored module`);
        throw Object.assign(error, { cause: result.error });
      });
    } catch (error) {
      this.#failure = { error };
      throw error;
    }
    native.instantiate(this);
  }

  /** @param {Record<string, any>} [options] @returns {Promise<void>} */
  evaluate(options) {
    try {
      const limits = validateRunOptions(options);
      if (this.#failure || !isLinked(this) || native.getStatus(this) === 'evaluating') {
        throw createStatusError('must be one of linked, evaluated, or errored');
      }
      return native.evaluate(this, limits);
    } catch (error) {
      return Promise.reject(error);
    }
  }

  /** @param {number} depth @param {object} options @param {Function} inspect */
  [Symbol.for('nodejs.util.inspect.custom')](depth, options, inspect) {
    if (depth < 0) return this;
    const { status, identifier, context } = this;
    return `${this.constructor.name} ${inspect({ status, identifier, context }, options)}`;
  }
}

/** @param {Module} module */
const isLinked = (module) => !['unlinked', 'linking'].includes(native.getStatus(module));

/** @param {Module} referrer @param {unknown} result */
function validateDependency(referrer, result) {
  if (!isModule(result)) throw createNotModuleError();
  if (result.context !== referrer.context) throw createError('Error', 'ERR_VM_MODULE_DIFFERENT_CONTEXT', 'Linked modules must use the same context');
  return result;
}

/**
 * Wraps the importModuleDynamically option in the function that Go calls for import().
 * @param {unknown} option
 * @param {string} filename the referrer for the default loader
 * @param {() => unknown} [getReferrer] returns the referrer if Go passes none
 */
function createImporter(option, filename, getReferrer) {
  if (option === undefined) return undefined;
  if (option === constants.USE_MAIN_CONTEXT_DEFAULT_LOADER) {
    return async (/** @type {Request} */ request) => ({ value: await native.importWithRealmLoader(request, filename) });
  }
  const callback = /** @type {Function} */ (validateFunction(option, 'options.importModuleDynamically'));
  return async (/** @type {Request} */ { specifier, attributes, phase }, /** @type {unknown} */ referrer) => {
    const result = await callback(specifier, referrer ?? getReferrer?.(), attributes, phase);
    if (phase !== 'source' && require('util/types').isModuleNamespaceObject(result)) return { value: result };
    if (!isModule(result)) throw createNotModuleError();
    if (result.status === 'errored') throw result.error;
    return { module: result, value: phase === 'source' ? undefined : result.namespace };
  };
}

class SourceTextModule extends Module {
  #source;
  /** @type {readonly Request[] | undefined} */
  #requests;
  /** @type {readonly string[] | undefined} */
  #specifiers;

  /** @param {string} sourceText @param {Record<string, any>} options */
  constructor(sourceText, options = {}) {
    validateString(sourceText, 'sourceText');
    const { initializeImportMeta, importModuleDynamically, cachedData } = validateObject(options, 'options');
    const offsets = readSourceOptions(options);
    if (initializeImportMeta !== undefined) validateFunction(initializeImportMeta, 'options.initializeImportMeta');
    super(kConstruct, options);
    const { context, identifier } = this;
    const importer = createImporter(importModuleDynamically, identifier);
    native.newSourceTextModule(this, { ...offsets, context, identifier, initializeImportMeta, importer }, sourceText);
    if (cachedData !== undefined && !isCachedDataFor(sourceText, cachedData)) {
      throw createError('Error', 'ERR_VM_MODULE_CACHED_DATA_REJECTED', 'cachedData buffer was rejected');
    }
    this.#source = sourceText;
  }

  /** @returns {readonly Request[]} */
  get moduleRequests() {
    return this.#requests ??= Object.freeze(native.listModuleRequests(this).map((/** @type {Request} */ request) => {
      Object.freeze(request.attributes);
      return Object.freeze(Object.setPrototypeOf(request, null));
    }));
  }

  get dependencySpecifiers() {
    return this.#specifiers ??= Object.freeze(this.moduleRequests.map((request) => request.specifier));
  }

  /** @param {unknown[]} modules */
  linkRequests(modules) {
    if (this.status !== 'unlinked') throw createStatusError('must be unlinked');
    native.linkRequests(this, ...validateArray(modules, 'modules').map((result) => validateDependency(this, result)));
  }

  instantiate() {
    if (this.status !== 'unlinked') throw createStatusError('must be unlinked');
    native.instantiate(this);
  }

  hasTopLevelAwait() { return native.hasTopLevelAwait(this); }

  hasAsyncGraph() {
    if (!isLinked(this)) throw createStatusError('must be instantiated');
    return native.hasAsyncGraph(this);
  }

  createCachedData() {
    if (['evaluating', 'evaluated', 'errored'].includes(this.status)) {
      throw createError('Error', 'ERR_VM_MODULE_CANNOT_CREATE_CACHED_DATA', 'Cached data cannot be created for a module which has been evaluated');
    }
    return createCachedData(this.#source);
  }
}

class SyntheticModule extends Module {
  /** @param {string[]} exportNames @param {Function} evaluateCallback @param {Record<string, any>} options */
  constructor(exportNames, evaluateCallback, options = {}) {
    if (!Array.isArray(exportNames) || exportNames.some((name) => typeof name !== 'string')) {
      throw invalidArgType('exportNames', 'an Array of unique strings', exportNames);
    }
    const seen = new Set();
    for (const name of exportNames) {
      if (seen.has(name)) throw invalidArgValue(`exportNames.${name}`, name, 'is duplicated');
      seen.add(name);
    }
    validateFunction(evaluateCallback, 'evaluateCallback');
    super(kConstruct, validateObject(options, 'options'));
    native.newSyntheticModule(this, { context: this.context, identifier: this.identifier, source: options.source }, exportNames, evaluateCallback);
  }

  /** A synthetic module is linked on construction. */
  async link() {}

  /** @param {string} name @param {unknown} value */
  setExport(name, value) {
    if (!isModule(this)) throw invalidArgType('this', 'an instance of SyntheticModule', this);
    native.setExport(this, validateString(name, 'name'), value);
  }
}

module.exports = { Module, SourceTextModule, SyntheticModule, createImporter };
