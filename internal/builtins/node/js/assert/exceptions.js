// assert.throws, doesNotThrow, rejects and doesNotReject.

const errors = require('internal/errors');
const AssertionError = require('./assertion-error.js');

/**
 * The exception that a function threw, or undefined if it returned.
 * @typedef {{ thrown: any } | undefined} Outcome
 */

/** @param {unknown} value @param {object} [options] */
const inspect = (value, options) => require('util').inspect(value, options);
/** @param {unknown} value @returns {value is RegExp} */
const isRegExp = (value) => value instanceof RegExp;
/** @param {RegExp} pattern @param {unknown} value */
const matchesPattern = (pattern, value) => pattern.exec(String(value)) !== null;

/** @param {Function} action @returns {Outcome} */
function captureException(action) {
  errors.validateFunction(action, 'fn');
  try {
    action();
    return undefined;
  } catch (thrown) {
    return { thrown };
  }
}

/** @param {any} promiseOrFunction @returns {Promise<Outcome>} */
async function captureRejection(promiseOrFunction) {
  const promise = typeof promiseOrFunction === 'function' ? promiseOrFunction() : promiseOrFunction;
  if (typeof promise?.then !== 'function' || typeof promise.catch !== 'function') {
    if (promise === promiseOrFunction) throw errors.invalidArgType('promiseFn', 'of type function or an instance of Promise', promiseOrFunction);
    throw errors.createError('TypeError', 'ERR_INVALID_RETURN_VALUE',
      `Expected instance of Promise to be returned from the "promiseFn" function but got ${errors.describeReceived(promise)}.`);
  }
  try {
    await promise;
    return undefined;
  } catch (thrown) {
    return { thrown };
  }
}

/** A copy of the compared properties, for the diff. */
class Comparison {
  /** @param {any} source @param {string[]} keys */
  constructor(source, keys) {
    for (const key of keys) if (key in source) /** @type {any} */ (this)[key] = source[key];
  }
}

/** @param {any} actual @param {any} expected */
function findPropertyMismatch(actual, expected) {
  const formatDifference = (/** @type {object} */ details) => new AssertionError({ ...details, operator: 'deepStrictEqual' }).message;
  if (typeof actual !== 'object' || actual === null) return formatDifference({ actual, expected });
  const keys = [...Object.keys(expected), ...(expected instanceof Error ? ['name', 'message'] : [])];
  if (keys.length === 0) throw errors.invalidArgValue('error', expected, 'may not be an empty object');
  const expectedFields = /** @type {any} */ (new Comparison(expected, keys));
  for (const key of keys) if (typeof actual[key] === 'string' && isRegExp(expectedFields[key]) && matchesPattern(expectedFields[key], actual[key])) expectedFields[key] = actual[key];
  if (keys.every((key) => key in actual && native.isDeepEqual('strict', actual[key], expectedFields[key]))) return undefined;
  return formatDifference({ actual: new Comparison(actual, keys), expected: expectedFields });
}

/**
 * Returns a message that explains why `actual` does not match `expected`, or undefined if it matches.
 * @param {any} actual @param {any} expected
 */
function findMismatch(actual, expected) {
  if (isRegExp(expected)) {
    return matchesPattern(expected, actual) ? undefined : `The input did not match the regular expression ${inspect(expected)}. Input:\n\n${inspect(String(actual))}\n`;
  }
  if (typeof expected !== 'function') return findPropertyMismatch(actual, expected);
  if (expected.prototype !== undefined && actual instanceof expected) return undefined;
  if (expected === Error || Object.prototype.isPrototypeOf.call(Error, expected)) {
    const prefix = `The error is expected to be an instance of "${expected.name}". Received`;
    if (!(actual instanceof Error)) return `${prefix} "${inspect(actual, { depth: -1 })}"`;
    const { name } = actual.constructor;
    return `${prefix} ${name === expected.name ? 'an error with identical name but a different prototype.' : `"${name}"`}` +
      (actual.message && `\n\nError message:\n\n${actual.message}`);
  }
  const result = expected.call({}, actual);
  return result === true ? undefined : `The ${expected.name && `"${expected.name}" `}validation function is expected to return "true". ` +
    `Received ${inspect(result)}${actual instanceof Error ? `\n\nCaught error:\n\n${actual}` : ''}`;
}

/** @param {string} operator @param {Outcome} outcome @param {any} expected @param {any} message */
function assertError(operator, outcome, expected, message) {
  const actual = outcome?.thrown;
  if (typeof expected === 'string' && message === undefined) {
    if ((actual?.message ?? actual) === expected) {
      throw errors.createError('TypeError', 'ERR_AMBIGUOUS_ARGUMENT', `The "error/message" argument is ambiguous. The error message "${expected}" is identical to the message.`);
    }
    [expected, message] = [undefined, expected];
  }
  if (expected != null && Object(expected) !== expected) throw errors.invalidArgType('error', 'of type function or an instance of Error, RegExp, or Object', expected);
  if (!outcome) {
    const missing = `Missing expected ${operator === 'throws' ? 'exception' : 'rejection'}${expected?.name ? ` (${expected.name})` : ''}`;
    throw new AssertionError({ expected, operator, message: `${missing}${message ? `: ${message}` : '.'}` });
  }
  const reason = expected && findMismatch(actual, expected);
  if (reason) throw Object.assign(new AssertionError({ actual, expected, operator, message: message || reason }), { generatedMessage: !message });
}

/** @param {string} operator @param {Outcome} outcome @param {any} expected @param {any} message */
function assertNoError(operator, outcome, expected, message) {
  if (!outcome) return;
  const actual = outcome.thrown;
  if (typeof expected === 'string') [expected, message] = [undefined, expected];
  if (expected && findMismatch(actual, expected)) throw actual;
  const heading = `Got unwanted ${operator === 'doesNotThrow' ? 'exception' : 'rejection'}${message ? `: ${message}` : '.'}`;
  throw new AssertionError({ actual, expected, operator, message: `${heading}\nActual message: "${actual?.message}"` });
}

/** @type {Record<string, (action: any, expected?: unknown, message?: unknown) => unknown>} */
module.exports = {
  throws(action, expected, message) { assertError('throws', captureException(action), expected, message); },
  doesNotThrow(action, expected, message) { assertNoError('doesNotThrow', captureException(action), expected, message); },
  async rejects(action, expected, message) { assertError('rejects', await captureRejection(action), expected, message); },
  async doesNotReject(action, expected, message) { assertNoError('doesNotReject', await captureRejection(action), expected, message); },
};
