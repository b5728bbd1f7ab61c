// Chai's plugin API: the Assertion class, and the functions that add members to it.

const AssertionError = require('./assertion-error.js');

/** @typedef {(this: any, ...args: any[]) => unknown} Member */
/** @typedef {(inherited: Member) => Member} Override */

/** @type {Record<string, any>} */
const { assert, config, create, fail, next, ...nativeUtilities } = native;

/**
 * Wraps member so that it returns the next link of the chain instead of undefined.
 * @param {Member} [member]
 * @returns {Member}
 */
const wrapChainable = (member) =>
  function (...args) {
    const result = member?.apply(this, args);
    return result === undefined ? next(this) : result;
  };

/** @type {(target: object, name: string, getter?: Member) => void} */
const addProperty = (target, name, getter) => {
  Object.defineProperty(target, name, { get: wrapChainable(getter), configurable: true });
};

/** @type {(target: object, name: string, method: Member) => void} */
const addMethod = (target, name, method) => {
  Object.defineProperty(target, name, { value: wrapChainable(method), writable: true, enumerable: true, configurable: true });
};

/** @type {(target: any, name: string, method: Member, chainingBehavior?: Member) => void} */
const addChainableMethod = (target, name, method, chainingBehavior = () => {}) => {
  const member = { method, chainingBehavior };
  target.__methods[name] = member;
  addProperty(target, name, function () {
    member.chainingBehavior.call(this);
    /** @type {any} */
    const callable = (/** @type {unknown[]} */ ...args) => wrapChainable(member.method).apply(this, args);
    delete callable.length;
    Object.defineProperties(callable, { call: { value: callable.call }, apply: { value: callable.apply } });
    return Object.setPrototypeOf(callable, next(this));
  });
};

/** @type {(target: object, name: string, override: Override) => void} */
const overwriteProperty = (target, name, override) => {
  addProperty(target, name, override(Object.getOwnPropertyDescriptor(target, name)?.get ?? (() => {})));
};

/** @type {(target: object, name: string, override: Override) => void} */
const overwriteMethod = (target, name, override) => {
  const throwMissing = () => {
    throw new Error(`${name} is not a function`);
  };
  addMethod(target, name, override(Object.getOwnPropertyDescriptor(target, name)?.value ?? throwMissing));
};

/** @type {(target: any, name: string, method: Override, chainingBehavior: Override) => void} */
const overwriteChainableMethod = (target, name, method, chainingBehavior) => {
  const member = target.__methods[name];
  Object.assign(member, { method: method(member.method), chainingBehavior: chainingBehavior(member.chainingBehavior) });
};

const definers = { addProperty, addMethod, addChainableMethod, overwriteProperty, overwriteMethod, overwriteChainableMethod };

/**
 * @param {unknown} subject
 * @param {string} [message]
 */
function Assertion(subject, message) {
  return create(subject, message);
}

Object.assign(Assertion.prototype, { __methods: {} });
for (const [name, define] of Object.entries(definers)) {
  Object.assign(Assertion, { [name]: /** @type {Function} */ (define).bind(undefined, Assertion.prototype) });
}

const util = {
  ...nativeUtilities,
  ...definers,
  /** @type {(assertion: object, args: unknown[]) => boolean} */
  test: (assertion, args) => Boolean(args[0]) !== Boolean(nativeUtilities.flag(assertion, 'negate')),
  /** @type {(assertion: object, args: unknown[]) => unknown} */
  getActual: (assertion, args) => (args.length > 4 ? args[4] : nativeUtilities.flag(assertion, 'object')),
  /** @type {(object: unknown, name: PropertyKey) => boolean} */
  hasProperty: (object, name) => object !== undefined && object !== null && name in Object(object),
  /** @type {(fn: Function) => string} */
  getName: (fn) => fn.name,
};

/** Defines Object.prototype.should, and returns the helpers for null and undefined, which have no properties. */
function should() {
  // oxlint-disable-next-line no-extend-native -- the should interface is defined on Object.prototype
  Object.defineProperty(Object.prototype, 'should', {
    get() {
      return create(this);
    },
    set(value) {
      Object.defineProperty(this, 'should', { value, writable: true, enumerable: true, configurable: true });
    },
    configurable: true,
  });
  return {
    fail,
    equal: assert.strictEqual,
    exist: assert.exists,
    throw: assert.throws,
    Throw: assert.throws,
    not: { equal: assert.notStrictEqual, exist: assert.notExists, throw: assert.doesNotThrow, Throw: assert.doesNotThrow },
  };
}

const usedPlugins = new Set();

/** @param {(chai: object, util: object) => void} plugin */
function use(plugin) {
  if (!usedPlugins.has(plugin)) {
    usedPlugins.add(plugin);
    plugin(module.exports, util);
  }
  return module.exports;
}

const expect = Object.assign(create, { fail });

module.exports = { Assertion, AssertionError, Should: should, assert, config, expect, should, use, util };
