const { invalidArgType, invalidArgValue, unsupported, validateArray, validateBoolean, validateObject, validateString } = require('internal/errors');
const { Module, SourceTextModule, SyntheticModule, createImporter } = require('./module.js');
const { constants, createCachedData, isCachedDataFor, isContext, readSourceOptions, validateContext, validateRunOptions } = require('./options.js');

/** @typedef {Record<string, any>} Options */

const parsingContext = Symbol('parsingContext');

/** @param {Options | string} [options] @returns {Options} */
const normalizeOptions = (options = {}) => (typeof options === 'string' ? { filename: options } : validateObject(options, 'options'));

/**
 * Returns the options of newScript in script.go.
 * @param {Options} options @param {string} filename @param {() => unknown} [getReferrer]
 */
function readCompileOptions(options, filename, getReferrer) {
  const { importModuleDynamically } = options;
  return {
    filename: validateString(filename, 'options.filename'),
    ...readSourceOptions(options),
    importer: createImporter(importModuleDynamically, filename, getReferrer),
    usesRealmLoader: importModuleDynamically === constants.USE_MAIN_CONTEXT_DEFAULT_LOADER,
  };
}

/**
 * Defines the properties of a script or function that the cachedData and produceCachedData options require.
 * @param {object} target @param {string} code @param {Options} options
 */
function defineCachedDataProperties(target, code, { cachedData, produceCachedData }) {
  if (cachedData !== undefined) Object.assign(target, { cachedDataRejected: !isCachedDataFor(code, cachedData) });
  else if (produceCachedData) Object.assign(target, { cachedData: createCachedData(code), cachedDataProduced: true });
}

/**
 * Returns the value of the last comment such as `//# sourceURL=value`.
 * @param {string} code @param {string} name
 */
function findDirective(code, name) {
  const index = code.lastIndexOf(`//# ${name}=`);
  return index < 0 ? undefined : /^[^\s'"]+(?=\s|$)/.exec(code.slice(index + `//# ${name}=`.length))?.[0];
}

class Script {
  #code;

  /** @param {string} code @param {Options | string} [rawValue] */
  constructor(code, rawValue) {
    code = `${code}`;
    this.#code = code;
    const options = normalizeOptions(rawValue);
    const { filename = 'evalmachine.<anonymous>' } = options;
    native.compileScript(this, code, { ...readCompileOptions(options, filename), parsingContext: Reflect.get(options, parsingContext) });
    defineCachedDataProperties(this, code, options);
    this.sourceURL = findDirective(code, 'sourceURL');
    this.sourceMapURL = findDirective(code, 'sourceMappingURL');
  }

  createCachedData() { return createCachedData(this.#code); }

  /** @param {Options} [options] */
  runInThisContext(options) {
    return native.runScript(this, undefined, validateRunOptions(options));
  }

  /** @param {object} contextifiedObject @param {Options} [options] */
  runInContext(contextifiedObject, options) {
    validateContext(contextifiedObject, 'contextifiedObject');
    return native.runScript(this, contextifiedObject, validateRunOptions(options));
  }

  /** @param {object} [contextObject] @param {Options} [options] */
  runInNewContext(contextObject, options) {
    return this.runInContext(createContext(contextObject, toContextOptions(options)), options);
  }
}

/** @param {Options} options */
function toContextOptions({ contextName, contextOrigin, contextCodeGeneration, microtaskMode } = {}) {
  return { name: contextName, origin: contextOrigin, codeGeneration: contextCodeGeneration, microtaskMode };
}

/** @param {object | symbol} contextObject @param {Options} options @returns {object} */
function createContext(contextObject = {}, options = {}) {
  const rawValue = contextObject === constants.DONT_CONTEXTIFY ? undefined : /** @type {object} */ (contextObject);
  if (rawValue !== undefined && isContext(rawValue)) return rawValue;
  const { name = '', origin = '', codeGeneration = {}, microtaskMode, importModuleDynamically } = validateObject(options, 'options');
  validateString(name, 'options.name');
  validateString(origin, 'options.origin');
  const { strings = true, wasm = true } = validateObject(codeGeneration, 'options.codeGeneration');
  if (microtaskMode !== undefined && microtaskMode !== 'afterEvaluate') {
    throw invalidArgValue('options.microtaskMode', microtaskMode, "must be one of: 'afterEvaluate', undefined");
  }
  /** @type {object} */
  const context = native.createContext(rawValue, {
    strings: validateBoolean(strings, 'options.codeGeneration.strings'),
    wasm: validateBoolean(wasm, 'options.codeGeneration.wasm'),
    hasOwnJobQueue: microtaskMode !== undefined,
    importer: createImporter(importModuleDynamically, '', () => context),
  });
  return context;
}

/** @param {string} code @param {Options | string} [options] */
function createScript(code, options) {
  return new Script(code, options);
}

/** @param {string} code @param {object} contextifiedObject @param {Options | string} [rawValue] */
function runInContext(code, contextifiedObject, rawValue) {
  validateContext(contextifiedObject, 'contextifiedObject');
  const options = { ...normalizeOptions(rawValue ?? undefined), [parsingContext]: contextifiedObject };
  return new Script(code, options).runInContext(contextifiedObject, options);
}

/** @param {string} code @param {object} [contextObject] @param {Options | string} [options] */
function runInNewContext(code, contextObject, options) {
  return runInContext(code, createContext(contextObject, toContextOptions(normalizeOptions(options ?? undefined))), options);
}

/** @param {string} code @param {Options | string} [options] */
function runInThisContext(code, options) {
  return new Script(code, options).runInThisContext(normalizeOptions(options));
}

/** @param {string} code @param {string[]} params @param {Options} options */
function compileFunction(code, params = [], options = {}) {
  validateString(code, 'code');
  const { filename = '', parsingContext: context, contextExtensions = [] } = validateObject(options, 'options');
  validateArray(params, 'params').forEach((name, index) => validateString(name, `params[${index}]`));
  if (context !== undefined && !native.isContext(context)) throw invalidArgType('options.parsingContext', 'an instance of Context', context);
  validateArray(contextExtensions, 'options.contextExtensions')
    .forEach((/** @type {unknown} */ extension, /** @type {number} */ index) => validateObject(extension, `options.contextExtensions[${index}]`));
  /** @type {Function} */
  const compiled = native.compileFunction(code, params, { ...readCompileOptions(options, filename, () => compiled), parsingContext: context, contextExtensions });
  defineCachedDataProperties(compiled, code, options);
  return compiled;
}

async function measureMemory() {
  throw unsupported('vm.measureMemory');
}

module.exports = {
  Script, createContext, createScript, runInContext, runInNewContext, runInThisContext, isContext, compileFunction, measureMemory,
  constants, Module, SourceTextModule, SyntheticModule,
};
