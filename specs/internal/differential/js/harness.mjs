// Runs a generated program and returns its log. Node and cloche both use this file.
import { reset } from './library.mjs';

/** How often each loop body or function may run. It bounds both time and the growth of values. */
const maxRunsPerSite = 12;

/** @type {string[]} */
let lines = [];
/** @type {Map<number, number>} */
const runsBySite = new Map();
/** The targets of traced proxies, which describe reads without running a trap. @type {WeakMap<object, object>} */
const proxyTargets = new WeakMap();

/**
 * Describes a value without running any of the program's code. Errors show their class only.
 * @param {any} value
 * @returns {string}
 */
function describe(value, depth = 3) {
  if (typeof value === 'string') return JSON.stringify(value);
  if (typeof value === 'bigint') return `${value}n`;
  if (Object(value) !== value) return Object.is(value, -0) ? '-0' : String(value);
  if (value === globalThis) return 'globalThis';
  if (proxyTargets.has(value)) return `Proxy(${describe(proxyTargets.get(value), depth)})`;
  if (Error.isError(value)) return value.name;
  if (depth === 0) return typeof value;
  const descriptors = Object.getOwnPropertyDescriptors(value);
  const properties = Reflect.ownKeys(value)
    .filter((key) => descriptors[key].enumerable)
    .map((key) => `${String(key)}: ${'value' in descriptors[key] ? describe(descriptors[key].value, depth - 1) : 'accessor'}`);
  let prefix = Array.isArray(value) ? `Array(${value.length})` : '';
  if (typeof value === 'function') prefix = `function ${descriptors.name?.value}/${descriptors.length?.value}`;
  return `${prefix}{${properties.join(', ')}}`;
}

/** @param {unknown[]} values */
function log(...values) {
  lines.push(values.map((value) => describe(value)).join(' '));
  return values[0];
}

/** @param {unknown} error */
function report(error) {
  log('threw', error);
}

/** @param {number} site */
function countRun(site) {
  runsBySite.set(site, (runsBySite.get(site) ?? 0) + 1);
  return runsBySite.get(site);
}

/**
 * Returns an iterator that logs the calls of its methods.
 * @param {unknown[]} values
 * @param {(result: IteratorResult<unknown>) => unknown} wrapResult
 */
function createIterator(values, wrapResult) {
  let index = 0;
  return {
    next: (/** @type {unknown[]} */ ...received) => (log('next', ...received), wrapResult({ value: values[index], done: index++ >= values.length })),
    return: (/** @type {unknown[]} */ ...received) => (log('return', ...received), wrapResult({ value: 'closed', done: true })),
  };
}

/** Returns the globals of a program. They are new for each, since programs modify them. */
function createGlobals() {
  class Base {
    static method() { return log('static method', this, new.target); }
    /** @param {unknown[]} values */
    constructor(...values) { log('Base', new.target.name, ...values); }
    get b() { return log('get b'); }
    set b(value) { log('set b', value); }
    /** @param {unknown[]} values */
    method(...values) { return describe(log(this, ...values)); }
  }
  /** @param {unknown} a */
  const record = (a) => ({ a, b: 2, method: Base.prototype.method });
  return {
    Base,
    record,
    describe: (/** @type {unknown} */ value) => describe(value),
    log: (/** @type {unknown[]} */ ...values) => log(...values),
    report,
    symbol: Symbol('symbol'),
    state: { value: 1, array: [1, 2], object: record(1), function: () => 1 },

    /** @param {number} site */
    spend(site) {
      if (countRun(site) > maxRunsPerSite) throw new RangeError(`site ${site} ran more than ${maxRunsPerSite} times`);
    },
    /** The condition of a while loop. @param {number} site */
    repeats: (site) => countRun(site) % 3 !== 0,
    /** @param {() => unknown} evaluate @param {unknown} fallback */
    attempt(evaluate, fallback) {
      try {
        return evaluate();
      } catch (error) {
        report(error);
        return fallback;
      }
    },
    /** @param {() => unknown} evaluate */
    defer: (evaluate) => void Promise.resolve().then(evaluate).then(log, report),
    /** @param {{ run: Function }} receiver */
    bindMethod: (receiver) => receiver.run.bind(receiver),
    /** A consistent order, so that the result does not depend on the sorting algorithm. @type {(a: unknown, b: unknown) => number} */
    compare: (a, b) => describe(a).length - describe(b).length,

    /** @param {unknown} value */
    coercible: (value) => ({ [Symbol.toPrimitive]: (/** @type {string} */ hint) => log(value, hint) }),
    /** @param {unknown} value */
    // oxlint-disable-next-line unicorn/no-thenable -- Programs await it.
    thenable: (value) => ({ then: (/** @type {Function} */ resolve) => resolve(log(value, 'then')) }),
    /** @param {unknown[]} values */
    iterable: (...values) => ({ [Symbol.iterator]: () => createIterator(values, (result) => result) }),
    /** @param {unknown[]} values */
    asyncIterable: (...values) => ({ [Symbol.asyncIterator]: () => createIterator(values, (result) => Promise.resolve(result)) }),
    /** Returns a proxy that logs writes to target. @param {object} target */
    traced(target) {
      const proxy = new Proxy(target, {
        set: (_, key, value, receiver) => (log('set', key), Reflect.set(target, key, value, receiver)),
        deleteProperty: (_, key) => (log('delete', key), Reflect.deleteProperty(target, key)),
      });
      proxyTargets.set(proxy, target);
      return proxy;
    },
    /** Calls the named methods of a generator or an async generator. @param {any} generator @param {string[]} methods */
    drive(generator, ...methods) {
      for (const [index, method] of methods.entries()) {
        try {
          const result = generator[method](index);
          if (result instanceof Promise) result.then(log, report);
          else log(result);
        } catch (error) {
          report(error);
        }
      }
    },
  };
}

// TypeScript compilers reformat code, so a function that is converted to a string must not show its source.
Function.prototype.toString = () => 'source';
process.on('unhandledRejection', () => {});

/**
 * Imports a program, waits for its promise jobs, and removes the globals that it created.
 * @param {string} specifier
 * @returns {Promise<string>}
 */
export async function run(specifier) {
  const originalGlobals = new Set(Reflect.ownKeys(globalThis));
  const { promise: started, resolve } = Promise.withResolvers();
  let hasStarted = false;
  const start = () => {
    hasStarted = true;
    resolve();
  };
  lines = [];
  runsBySite.clear();
  reset();
  Object.assign(globalThis, createGlobals(), { start });
  let status = 'pending';
  const imported = import(specifier).then(() => { status = 'finished'; }, (error) => {
    // Every program is valid, so the message of an error that prevents its start is worth showing.
    status = hasStarted ? `threw ${describe(error)}` : `did not start: ${error}`;
  });
  // A top-level await may never settle, so the import is awaited only until the program starts.
  await Promise.race([started, imported]);
  await new Promise(setImmediate);
  for (const key of Reflect.ownKeys(globalThis)) {
    if (!originalGlobals.has(key)) delete globalThis[key];
  }
  return [...lines, status].join('\n');
}
