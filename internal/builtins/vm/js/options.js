const { Buffer } = require('buffer');
const { invalidArgType, validateBoolean, validateInteger, validateObject, validateView } = require('internal/errors');

const constants = Object.freeze({
  __proto__: null,
  USE_MAIN_CONTEXT_DEFAULT_LOADER: Symbol('vm_dynamic_import_main_context_default'),
  DONT_CONTEXTIFY: Symbol('vm_context_no_contextify'),
});

/** @param {unknown} object */
function isContext(object) {
  return native.isContext(Array.isArray(object) ? object : validateObject(object, 'object'));
}

/** @param {unknown} object @param {string} name */
function validateContext(object, name) {
  if (!isContext(object)) throw invalidArgType(name, 'an vm.Context', object);
}

/**
 * Validates the options that scripts, functions and modules share, and returns the offsets.
 * @param {Record<string, any>} options
 */
function readSourceOptions({ lineOffset = 0, columnOffset = 0, cachedData, produceCachedData = false }) {
  validateInteger(lineOffset, 'options.lineOffset', -(2 ** 31), 2 ** 31 - 1);
  validateInteger(columnOffset, 'options.columnOffset', -(2 ** 31), 2 ** 31 - 1);
  if (cachedData !== undefined) validateView(cachedData, 'options.cachedData');
  validateBoolean(produceCachedData, 'options.produceCachedData');
  return { lineOffset, columnOffset };
}

/**
 * Validates the options of a run, except timeout and signal, which limits.go validates.
 * @param {Record<string, any>} options
 */
function validateRunOptions(options = {}) {
  const { displayErrors = true, breakOnSigint = false } = validateObject(options, 'options');
  validateBoolean(displayErrors, 'options.displayErrors');
  validateBoolean(breakOnSigint, 'options.breakOnSigint');
  return options;
}

/** @param {string} code */
const createCachedData = (code) => Buffer.from(native.hashSource(code));

/** @param {string} code @param {ArrayBufferView} data */
const isCachedDataFor = (code, data) => createCachedData(code).equals(new Uint8Array(data.buffer, data.byteOffset, data.byteLength));

module.exports = { constants, isContext, validateContext, readSourceOptions, validateRunOptions, createCachedData, isCachedDataFor };
