const errors = require('internal/errors');
const AssertionError = require('./assertion-error.js');

/** @param {unknown} value */
const inspect = (value) => require('util').inspect(value);

/**
 * @param {{ actual?: unknown, expected?: unknown, operator: string, diff?: string }} details
 * @param {any[]} messageArgs the user's message: an error, a function, or arguments for util.format
 * @param {string} [generated] the message to use if there is none
 * @returns {never}
 */
function throwAssertionError(details, messageArgs, generated) {
  let [message] = messageArgs;
  if (message instanceof Error) throw message;
  if (typeof message === 'function') message = message(details.actual, details.expected);
  else if (messageArgs.length > 1) message = require('util').format(...messageArgs);
  throw Object.assign(new AssertionError({ ...details, message: message ?? generated }), { generatedMessage: message == null });
}

/** @param {unknown[]} args */
function assertTruthy(args) {
  if (args[0]) return;
  const expression = native.getCallExpression();
  const generated = args.length === 0 ? 'No value argument passed to `assert.ok()`' : expression && `The expression evaluated to a falsy value:\n\n  ${expression}\n`;
  throwAssertionError({ actual: args[0], expected: true, operator: '==' }, args.slice(1), generated);
}

/** @param {'match' | 'doesNotMatch'} operator */
const createMatchAssertion = (operator) => (/** @type {unknown} */ actual, /** @type {RegExp} */ expected, /** @type {unknown[]} */ ...message) => {
  if (!(expected instanceof RegExp)) throw errors.invalidArgType('regexp', 'an instance of RegExp', expected);
  if (typeof actual === 'string' && (expected.exec(actual) !== null) === (operator === 'match')) return;
  throwAssertionError({ actual, expected, operator }, message, typeof actual === 'string'
    ? `The input ${operator === 'match' ? 'did not match' : 'was expected to not match'} the regular expression ${inspect(expected)}. Input:\n\n${inspect(actual)}\n`
    : `The "string" argument must be of type string. Received type ${typeof actual} (${inspect(actual)})`);
};

/** @param {{ strict?: boolean, diff?: string, skipPrototype?: boolean }} options */
function createAssertions({ strict, diff, skipPrototype }) {
  /** @param {string} operator @param {(actual: any, expected: any) => boolean} compare @param {boolean} expectedResult */
  const createComparison = (operator, compare, expectedResult) => (/** @type {unknown[]} */ ...args) => {
    if (args.length < 2) throw errors.createError('TypeError', 'ERR_MISSING_ARGS', 'The "actual" and "expected" arguments must be specified');
    if (compare(args[0], args[1]) !== expectedResult) throwAssertionError({ actual: args[0], expected: args[1], operator, diff }, args.slice(2));
  };
  /** @param {string} mode */
  const createDeepEqual = (mode) => native.isDeepEqual.bind(null, mode);
  /** @param {unknown} actual @param {unknown} expected */
  // oxlint-disable-next-line eqeqeq -- This is what assert.equal means.
  const isLooseEqual = (actual, expected) => actual == expected || Object.is(actual, expected);
  const isDeepStrictEqual = createDeepEqual(skipPrototype ? 'unprototyped' : 'strict');
  const methods = {
    AssertionError,
    fail: (/** @type {unknown} */ message) => throwAssertionError({ operator: 'fail' }, [message], 'Failed'),
    equal: createComparison('==', isLooseEqual, true),
    notEqual: createComparison('!=', isLooseEqual, false),
    deepEqual: createComparison('deepEqual', createDeepEqual('loose'), true),
    notDeepEqual: createComparison('notDeepEqual', createDeepEqual('loose'), false),
    strictEqual: createComparison('strictEqual', Object.is, true),
    notStrictEqual: createComparison('notStrictEqual', Object.is, false),
    deepStrictEqual: createComparison('deepStrictEqual', isDeepStrictEqual, true),
    notDeepStrictEqual: createComparison('notDeepStrictEqual', isDeepStrictEqual, false),
    partialDeepStrictEqual: createComparison('partialDeepStrictEqual', createDeepEqual('partial'), true),
    match: createMatchAssertion('match'),
    doesNotMatch: createMatchAssertion('doesNotMatch'),
    ...require('./exceptions.js'),
    /** @param {any} actual */
    ifError(actual) {
      if (actual == null) return;
      const text = typeof actual.message === 'string' ? actual.message || actual.constructor?.name : inspect(actual);
      throwAssertionError({ actual, expected: null, operator: 'ifError' }, [`ifError got unwanted exception: ${text}`]);
    },
  };
  return strict ? { ...methods, equal: methods.strictEqual, notEqual: methods.notStrictEqual, deepEqual: methods.deepStrictEqual, notDeepEqual: methods.notDeepStrictEqual } : methods;
}

/** @param {...unknown} args */
function ok(...args) { assertTruthy(args); }

/** @param {...unknown} args */
function strict(...args) { assertTruthy(args); }

class Assert {
  /** @param {object} [options] */
  constructor(options) { Object.assign(this, { ok }, createAssertions({ strict: true, ...options })); }
}

Object.assign(strict, createAssertions({ strict: true }), { ok, strict, Assert });
module.exports = Object.assign(ok, createAssertions({}), { ok, strict, Assert });
