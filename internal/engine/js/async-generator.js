// Async generators, driven over generators that await by yielding.
// https://tc39.es/ecma262/#sec-asyncgenerator-objects

const { asyncIteration, missingThrowMessage } = require('./async-iteration.js');

/** @type {typeof globalThis} */
const { Function, Object, Promise, Reflect, Symbol, TypeError } = native;
const { isPrototypeOf } = Object.prototype;

/**
 * @typedef {'next' | 'return' | 'throw'} Method
 * @typedef {{ method: Method, value: unknown, resolve: Function, reject: Function }} Request
 */

/** Wraps the operand of a `yield` or `yield*`. Any other value that the generator yields is the operand of an `await`. */
class Yield {
  #brand = true;

  /**
   * @param {unknown} value
   * @param {boolean} delegates
   */
  constructor(value, delegates) {
    this.value = value;
    this.delegates = delegates;
  }

  /**
   * @param {any} value
   * @returns {value is Yield}
   */
  static isYield(value) { return Object(value) === value && #brand in value && value.#brand; }
}

const generatorFunctionPrototype = Object.getPrototypeOf(function* () {});
const { next, return: returnFrom, throw: throwInto } = generatorFunctionPrototype.prototype;
const generatorMethods = { next, return: returnFrom, throw: throwInto };

/** A base class that makes its subclass add private members to an existing object. */
class PrivateFieldTarget {
  /** @param {object} target */
  constructor(target) { return target; }
}

/** The private state of a generator that is driven as an async generator. */
class Driver extends PrivateFieldTarget {
  /** @type {Request[]} */
  #queue = [];
  /** @type {ReturnType<typeof asyncIteration> | undefined} */
  #delegate;

  /**
   * @param {any} generator
   * @param {Method} method
   * @param {unknown} value
   */
  static enqueue(generator, method, value) {
    return new Promise((resolve, reject) => {
      if (Object(generator) !== generator || !(#queue in generator)) {
        if (!isPrototypeOf.call(generatorPrototype, generator)) throw new TypeError(`${method} method called on incompatible receiver`);
        new Driver(generator);
      }
      generator.#queue.push({ method, value, resolve, reject });
      if (generator.#queue.length === 1) generator.#drainQueue();
    });
  }

  /** Resumes the generator for each queued request. It is one function because awaiting another would add ticks. */
  async #drainQueue() {
    for (const queue = this.#queue; queue.length > 0; queue.shift()) {
      const request = queue[0];
      let { method, value } = request;
      if (method === 'return') {
        try { value = await value; } catch (reason) { method = 'throw'; value = reason; }
      }
      for (;;) {
        const delegate = this.#delegate;
        if (delegate) {
          this.#delegate = undefined;
          try {
            const forward = method === 'next' ? delegate.nextMethod : delegate.iterator[method];
            if (forward != null || method === 'next') {
              const result = delegate.checkResult(await forward.call(delegate.iterator, value));
              if (!result.done) {
                request.resolve({ value: result.value, done: false });
                this.#delegate = delegate;
                break;
              }
              ({ value } = result);
              if (method === 'throw') method = 'next';
            } else if (method === 'throw') {
              await delegate.iterator.return?.();
              throw new TypeError(missingThrowMessage);
            }
          } catch (reason) { method = 'throw'; value = reason; }
        }

        let step;
        try {
          step = generatorMethods[method].call(this, value);
        } catch (reason) {
          request.reject(reason);
          break;
        }
        if (step.done) {
          request.resolve({ value: step.value, done: true });
          break;
        }
        const yielded = step.value;
        method = 'next';
        try {
          if (!Yield.isYield(yielded)) {
            value = await yielded;
          } else if (yielded.delegates) {
            this.#delegate = asyncIteration(yielded.value);
            value = undefined;
          } else {
            request.resolve({ value: await yielded.value, done: false });
            break;
          }
        } catch (reason) { method = 'throw'; value = reason; }
      }
    }
  }
}

/**
 * @param {object} object
 * @param {Record<PropertyKey, unknown>} properties
 */
function defineHidden(object, properties) {
  Reflect.ownKeys(properties).forEach((key) => {
    const writable = key !== Symbol.toStringTag && key !== 'constructor' && key !== 'prototype';
    Object.defineProperty(object, key, { value: properties[key], writable, configurable: true });
  });
  return object;
}

/** @param {unknown[]} texts the parameters, and then the body */
function AsyncGeneratorFunction(...texts) { return native.compileFunction(...texts); }

const asyncIteratorPrototype = defineHidden({}, {
  [Symbol.asyncIterator]() { return this; },
  async [Symbol.asyncDispose]() { await /** @type {any} */ (this).return?.(); },
});
const generatorPrototype = Object.create(asyncIteratorPrototype);
const functionPrototype = defineHidden(Object.create(Function.prototype), {
  constructor: AsyncGeneratorFunction,
  prototype: generatorPrototype,
  [Symbol.toStringTag]: 'AsyncGeneratorFunction',
});
Object.defineProperty(AsyncGeneratorFunction, 'prototype', { value: functionPrototype, writable: false });
Object.setPrototypeOf(AsyncGeneratorFunction, Function);
defineHidden(generatorPrototype, {
  constructor: functionPrototype,
  /** @param {unknown} value */
  next(value) { return Driver.enqueue(this, 'next', value); },
  /** @param {unknown} value */
  return(value) { return Driver.enqueue(this, 'return', value); },
  /** @param {unknown} value */
  throw(value) { return Driver.enqueue(this, 'throw', value); },
  [Symbol.toStringTag]: 'AsyncGenerator',
});

/**
 * Gives value the prototypes of an async generator function, if it is a lowered one that lacks them.
 * @param {any} value
 * @param {string} [inferredName]
 */
function setUpFunction(value, inferredName) {
  if (!native.hasAsyncSource(value) || Object.getPrototypeOf(value) !== generatorFunctionPrototype) return value;
  if (inferredName && !value.name) Object.defineProperty(value, 'name', { value: inferredName });
  Object.setPrototypeOf(value.prototype, generatorPrototype);
  return Object.setPrototypeOf(value, functionPrototype);
}
exports.asyncGeneratorFunction = setUpFunction;

/** @param {object} object */
exports.asyncGeneratorMethods = (object) => {
  Reflect.ownKeys(object).forEach((key) => setUpFunction(Object.getOwnPropertyDescriptor(object, key)?.value));
  return object;
};

/** @param {unknown} value */
exports.asyncYield = (value) => new Yield(value, false);

/** @param {unknown} iterable */
exports.asyncDelegate = (iterable) => new Yield(iterable, true);
