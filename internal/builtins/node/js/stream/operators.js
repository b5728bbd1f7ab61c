// The iterator helpers of Readable. Each takes the stream as its first argument.

const errors = require('internal/errors');
const { isIterable } = require('./predicates.js');
const Readable = require('./readable.js');

/** @typedef {{ signal?: any, concurrency?: number }} Options */
/** @typedef {(value: any, context: { signal: unknown }) => any} Visitor */

const SKIP = Symbol('skip');

/** @param {Options} [options] */
function readSignal(options) {
  return errors.validateAbortSignal(errors.validateObject(options ?? {}, 'options').signal, 'options.signal');
}

/** @param {any} signal */
function throwIfAborted(signal) {
  if (signal?.aborted) throw errors.createAbortError(signal.reason);
}

/** Yields the visitor's results in order, with up to `concurrency` calls at once. @param {any} source @param {Visitor} visit @param {Options} [options] */
function mapChunks(source, visit, options) {
  errors.validateFunction(visit, 'fn');
  const { AbortController, AbortSignal } = require('internal/abort');
  const controller = new AbortController();
  const signal = readSignal(options) ? AbortSignal.any([controller.signal, options?.signal]) : controller.signal;
  const concurrency = errors.validateInteger(Math.floor(options?.concurrency ?? 1), 'options.concurrency', 1);
  return (async function* () {
    const iterator = source[Symbol.asyncIterator]();
    const processNext = async () => {
      const { value, done } = await iterator.next();
      throwIfAborted(signal);
      return { done, value: done ? SKIP : await visit(value, { signal }) };
    };
    const running = [];
    try {
      for (let done = false; !done;) {
        while (running.length < concurrency) {
          const call = processNext();
          // Mark the promise as handled. Its rejection is thrown when it is awaited, in order.
          call.catch(() => {});
          running.push(call);
        }
        const result = await /** @type {ReturnType<typeof processNext>} */ (running.shift());
        throwIfAborted(signal);
        if (result.value !== SKIP) yield result.value;
        ({ done } = result);
      }
    } finally {
      controller.abort();
      source.destroy();
    }
  })();
}

/** @param {any} source @param {Visitor} test @param {Options} [options] */
function filterChunks(source, test, options) {
  errors.validateFunction(test, 'fn');
  return mapChunks(source, async (value, context) => await test(value, context) ? value : SKIP, options);
}

/** Yields the chunks from `start` until `end`. @param {any} source @param {number} start @param {number} end @param {any} signal */
async function* sliceChunks(source, start, end, signal) {
  throwIfAborted(signal);
  let index = 0;
  for await (const value of source) {
    throwIfAborted(signal);
    if (index >= start && index < end) yield value;
    index++;
    if (index >= end) return;
  }
}

/** @param {unknown} value */
function readCount(value) {
  const count = Number(value) || 0;
  if (count < 0) throw errors.outOfRange('number', '>= 0', count);
  return count;
}

/** @typedef {(source: any, visit: Visitor, options?: Options) => any} Operator */
/** @typedef {(source: any, visit: Visitor, options?: Options) => Promise<unknown>} Consumer */

/** @type {Operator} */
exports.map = (source, visit, options) => Readable.from(mapChunks(source, visit, options));

/** @type {Operator} */
exports.filter = (source, test, options) => Readable.from(filterChunks(source, test, options));

/** @type {Operator} */
exports.flatMap = (source, visit, options) => Readable.from((async function* (results) {
  for await (const result of results) yield* isIterable(result) ? result : [result];
})(mapChunks(source, visit, options)));

/** @param {any} source @param {unknown} count @param {Options} [options] */
exports.drop = (source, count, options) => Readable.from(sliceChunks(source, readCount(count), Infinity, readSignal(options)));

/** @param {any} source @param {unknown} count @param {Options} [options] */
exports.take = (source, count, options) => Readable.from(sliceChunks(source, 0, readCount(count), readSignal(options)));

/** @type {Consumer} */
exports.find = async (source, test, options) => {
  for await (const value of filterChunks(source, test, options)) return value;
  return undefined;
};

/** @type {Consumer} */
exports.some = async (source, test, options) => {
  for await (const _ of filterChunks(source, test, options)) return true;
  return false;
};

/** @type {Consumer} */
exports.every = async (source, test, options) => {
  errors.validateFunction(test, 'fn');
  return !await exports.some(source, async (value, context) => !await test(value, context), options);
};

/** @type {Consumer} */
exports.forEach = async (source, visit, options) => {
  for await (const _ of mapChunks(source, visit, options));
  return undefined;
};

/** @param {any} source @param {Options} [options] */
exports.toArray = async (source, options) => {
  const values = [];
  for await (const value of sliceChunks(source, 0, Infinity, readSignal(options))) values.push(value);
  return values;
};

/** @param {any} source @param {Function} reducer @param {[initial?: unknown, options?: Options]} rest */
exports.reduce = async (source, reducer, ...rest) => {
  errors.validateFunction(reducer, 'reducer');
  const signal = readSignal(rest[1]);
  let result = rest.length > 0 ? rest[0] : SKIP;
  for await (const value of sliceChunks(source, 0, Infinity, signal)) result = result === SKIP ? value : await reducer(result, value, { signal });
  if (result === SKIP) throw errors.createError('TypeError', 'ERR_MISSING_ARGS', 'Reduce of an empty stream requires an initial value');
  return result;
};
