const { createError, invalidArgType } = require('internal/errors');

/** The key of the method that structuredClone calls to copy a platform object. */
const kClone = Symbol('clone');
/** The key of the method that structuredClone calls to transfer a platform object. */
const kTransfer = Symbol('transfer');
/** The first argument of a constructor that only built-ins may call. */
const kInternal = Symbol('internal');
const kInspect = Symbol.for('nodejs.util.inspect.custom');

/** @returns {never} */
function throwDataCloneError() {
  const { DOMException } = require('internal/domexception');
  throw new DOMException('Cannot clone object of unsupported type.', 'DataCloneError');
}

/**
 * Makes `Class` conform to a Web IDL interface, with enumerable members and a Symbol.toStringTag.
 * @param {Function} Class
 * @param {string[]} [inspectedAttributes] the attributes that util.inspect prints
 */
function defineInterface(Class, inspectedAttributes) {
  const { prototype, name } = Class;
  native.makeEnumerable(prototype);
  Object.defineProperty(prototype, Symbol.toStringTag, { value: name, configurable: true });
  if (!(kClone in prototype)) defineHidden(prototype, kClone, throwDataCloneError);
  if (!inspectedAttributes) return;
  defineHidden(prototype, kInspect, /** @this {any} @param {number} depth @param {any} options */ function (depth, options) {
    if (this === prototype) return this;
    return inspectAs(this.constructor.name, Object.fromEntries(inspectedAttributes.map((key) => [key, this[key]])), depth, options);
  });
}

/** Formats an object's fields for util.inspect. @param {string} name @param {object} fields @param {number} depth @param {any} options */
function inspectAs(name, fields, depth, options) {
  return depth < 0 ? `[${name}]` : `${name} ${require('util').inspect(fields, { ...options, depth })}`;
}

/** @param {object} object @param {PropertyKey} key @param {unknown} value */
function defineHidden(object, key, value) {
  Object.defineProperty(object, key, { value, writable: true, configurable: true, enumerable: false });
}

/** @param {object[]} objects @param {Record<string, number>} constants */
function defineConstants(objects, constants) {
  for (const key in constants) {
    for (const object of objects) Object.defineProperty(object, key, { value: constants[key], enumerable: true });
  }
}

/**
 * Adds the members of an `iterable<K, V>` declaration.
 * @param {Function} Class
 * @param {(self: any) => any[][]} getPairs returns the current pairs, and is called for every iteration step
 */
function defineIterable(Class, getPairs) {
  const { prototype, name } = Class;
  class PairIterator {
    #source;
    #select;
    #index = 0;
    /** @param {object} source @param {(pair: any[]) => unknown} select */
    constructor(source, select) {
      getPairs(source);
      this.#source = source;
      this.#select = select;
    }
    next() {
      const pair = getPairs(this.#source)[this.#index];
      if (!pair) return { value: undefined, done: true };
      this.#index++;
      return { value: this.#select(pair), done: false };
    }
    /** @param {number} depth @param {any} options */
    [kInspect](depth, options) {
      const rest = getPairs(this.#source).slice(this.#index).map(this.#select);
      return inspectAs(`${name} Iterator`, rest, depth, options).replace(/\[([^]*)\]$/, '{$1}');
    }
  }
  native.makeEnumerable(PairIterator.prototype);
  Object.setPrototypeOf(PairIterator.prototype, Iterator.prototype);
  Object.defineProperty(PairIterator.prototype, Symbol.toStringTag, { value: `${name} Iterator`, configurable: true });
  Object.assign(prototype, {
    entries() { return new PairIterator(this, (pair) => [pair[0], pair[1]]); },
    keys() { return new PairIterator(this, (pair) => pair[0]); },
    values() { return new PairIterator(this, (pair) => pair[1]); },
    /** @param {Function} callback @param {unknown} [thisArg] */
    forEach(callback, thisArg = undefined) {
      if (typeof callback !== 'function') throw invalidArgType('callback', 'of type function', callback);
      for (let i = 0, pair; (pair = getPairs(this)[i]); i++) callback.call(thisArg, pair[1], pair[0], this);
    },
  });
  defineHidden(prototype, Symbol.iterator, prototype.entries);
}

/**
 * Sets the value of the first pair with `name` and removes the others, or appends a pair. Returns the resulting array.
 * @template T @param {[string, T][]} pairs @param {string} name @param {T} value
 * @returns {[string, T][]}
 */
function setPair(pairs, name, value) {
  const first = pairs.findIndex((pair) => pair[0] === name);
  pairs[first < 0 ? pairs.length : first] = [name, value];
  return first < 0 ? pairs : pairs.filter((pair, index) => index === first || pair[0] !== name);
}

/** @param {number} count the number of arguments passed @param {...string} names the required parameters */
function requireArguments(count, ...names) {
  if (count >= names.length) return;
  const list = names.map((name) => `"${name}"`).join(' and ');
  throw createError('TypeError', 'ERR_MISSING_ARGS', `The ${list} argument${names.length > 1 ? 's' : ''} must be specified`);
}

/** @param {unknown} key */
function requireInternal(key) {
  if (key !== kInternal) throw createError('TypeError', 'ERR_ILLEGAL_CONSTRUCTOR', 'Illegal constructor');
}

/** @param {unknown} value */
const isObject = (value) => (typeof value === 'object' && value !== null) || typeof value === 'function';

/** @param {any} value @param {string} name @returns {Record<string, any>} */
function toDictionary(value, name) {
  if (value == null) return {};
  if (!isObject(value)) throw invalidArgType(name, 'of type object', value);
  return value;
}

/** @param {unknown} value */
const toUSVString = (value) => `${value}`.toWellFormed();

/**
 * Returns a Uint8Array over the memory of a BufferSource, or undefined for any other value.
 * @param {unknown} value @returns {Uint8Array | undefined}
 */
function viewBytes(value) {
  if (ArrayBuffer.isView(value)) return new Uint8Array(value.buffer, value.byteOffset, value.byteLength);
  return value instanceof ArrayBuffer ? new Uint8Array(value) : undefined;
}

/** @param {Uint8Array[]} chunks @returns {Uint8Array<ArrayBuffer>} a copy that spans its entire ArrayBuffer */
function concatBytes(chunks) {
  const bytes = new Uint8Array(chunks.reduce((size, chunk) => size + chunk.length, 0));
  let offset = 0;
  for (const chunk of chunks) {
    bytes.set(chunk, offset);
    offset += chunk.length;
  }
  return bytes;
}

module.exports = {
  kClone, kTransfer, kInternal, kInspect, defineInterface, defineConstants, defineIterable, inspectAs, defineHidden, setPair,
  requireArguments, requireInternal, isObject, toDictionary, toUSVString, viewBytes, concatBytes,
};
