const { validateObject } = require('internal/errors');

/** @typedef {{ message?: unknown, actual?: any, expected?: any, operator?: string, stackStartFn?: Function, diff?: string }} Details */

/** @param {unknown} value @param {object} [options] @returns {string} */
const inspect = (value, options) => require('util').inspect(value, options);

/** Formats one property per line, for a line diff. @param {unknown} value */
const inspectForDiff = (value) => inspect(value, { compact: false, customInspect: false, depth: 1000, maxArrayLength: Infinity, sorted: true, getters: true });

/** @param {unknown} value */
const isObject = (value) => typeof value === 'object' && value !== null;

/** @type {Record<string, string>} */
const diffHeadings = {
  strictEqual: 'Expected values to be strictly equal:',
  deepStrictEqual: 'Expected values to be strictly deep-equal:',
  partialDeepStrictEqual: 'Expected values to be partially and strictly deep-equal:',
};

/** Copies `error` without its stack, which would dominate the diff. @param {any} error @returns {object} */
function copyWithoutStack(error) {
  const copy = Object.defineProperty(Object.assign(Object.create(Object.getPrototypeOf(error)), error), 'message', { value: error.message });
  const { cause } = error;
  return Object.hasOwn(error, 'cause') ? Object.defineProperty(copy, 'cause', { value: cause instanceof Error ? copyWithoutStack(cause) : cause }) : copy;
}

/**
 * Formats a line diff, in which long runs of common lines are abbreviated.
 * @param {string[]} actual @param {string[]} expected @param {boolean} ignoreTrailingCommas
 */
function formatLineDiff(actual, expected, ignoreTrailingCommas) {
  const CONTEXT_LINES = 5;
  const lines = [];
  let skipped = false;
  /** @type {string[]} */
  let commonLines = [];
  for (const [sign, line] of native.diff(actual, expected, ignoreTrailingCommas)) {
    if (sign === 0) {
      commonLines.push(`  ${line}`);
      continue;
    }
    skipped ||= commonLines.length > CONTEXT_LINES + 2;
    lines.push(...(commonLines.length > CONTEXT_LINES + 2 ? [...commonLines.slice(0, CONTEXT_LINES), '...', commonLines.at(-1)] : commonLines), `${sign > 0 ? '+' : '-'} ${line}`);
    commonLines = [];
  }
  return `${skipped ? '\n... Skipped lines' : ''}\n\n${[...lines, ...commonLines.slice(0, CONTEXT_LINES)].join('\n')}\n`;
}

/** @param {Details} details */
function formatDifference({ message, actual, expected, operator = '' }) {
  const byReference = operator === 'strictEqual' && Object(actual) === actual && Object(expected) === expected && typeof actual === typeof expected;
  const heading = message || (byReference ? 'Expected "actual" to be reference-equal to "expected":' : diffHeadings[operator]);
  const [left, right] = [inspectForDiff(actual), inspectForDiff(expected)];
  if (!`${left}${right}`.includes('\n') && !(isObject(actual) && isObject(expected))) {
    const quoteCount = [actual, expected].filter((value) => typeof value === 'string').length * 2;
    if (left.length + right.length - quoteCount <= 12 && (actual !== 0 || expected !== 0)) return `${heading}\n\n${left} !== ${right}\n`;
    const mismatchIndex = left.length + right.length <= 80 ? left.split('').findIndex((char, index) => char !== right[index]) : -1;
    return `${heading}\n+ actual - expected\n\n+ ${left}\n- ${right}\n${mismatchIndex >= 3 ? `${' '.repeat(mismatchIndex + 2)}^\n` : ''}`;
  }
  if (left === right) return `${message || 'Values have same structure but are not reference-equal:'}\n\n${left}\n`;
  return `${heading}\n+ actual - expected${formatLineDiff(left.split('\n'), right.split('\n'), isObject(actual))}`;
}

/** @param {Details} details */
function formatMessage(details) {
  const { message, operator = '', diff } = details;
  let { actual, expected } = details;
  if (actual instanceof Error && expected instanceof Error) [actual, expected] = [copyWithoutStack(actual), copyWithoutStack(expected)];
  if (Object.hasOwn(diffHeadings, operator)) return formatDifference({ message, actual, expected, operator });
  if (message != null) return String(message);
  if (operator === 'notStrictEqual' || operator === 'notDeepStrictEqual') {
    let heading = 'Expected "actual" not to be strictly deep-equal to:';
    if (operator === 'notStrictEqual') {
      heading = Object(actual) === actual ? 'Expected "actual" not to be reference-equal to "expected":' : 'Expected "actual" to be strictly unequal to:';
    }
    const lines = inspectForDiff(actual).split('\n');
    if (lines.length > 50 && diff !== 'full') lines.splice(46, Infinity, '...');
    return lines.length > 1 ? `${heading}\n\n${lines.join('\n')}\n` : `${heading}${lines[0].length > 5 ? '\n\n' : ' '}${lines[0]}`;
  }
  const [left, right] = [actual, expected].map(inspectForDiff).map((text) => text.length > 512 && diff !== 'full' ? `${text.slice(0, 509)}...` : text);
  if (operator === 'deepEqual') return `Expected values to be loosely deep-equal:\n\n${left}\n\nshould loosely deep-equal\n\n${right}`;
  if (operator !== 'notDeepEqual') return `${left} ${operator} ${right}`;
  if (left === right) return `Expected "actual" not to be loosely deep-equal to:\n\n${left}`;
  return `Expected values not to be loosely deep-equal:\n\n${left}\n\nshould not loosely deep-equal\n\n${right}`;
}

module.exports = class AssertionError extends Error {
  /** @param {Details} details */
  constructor(details) {
    super(formatMessage(validateObject(details, 'options')));
    const { message, actual, expected, operator, diff = 'simple' } = details;
    // The first line of the stack is computed on the first read, and must include the code.
    Object.defineProperty(this, 'name', { value: 'AssertionError [ERR_ASSERTION]', writable: true, configurable: true });
    void this.stack;
    Object.assign(this, { name: 'AssertionError', generatedMessage: !message, code: 'ERR_ASSERTION', actual, expected, operator, diff });
  }

  toString() { return `${this.name} [ERR_ASSERTION]: ${this.message}`; }

  /**
   * Omits nested values, which the message already includes.
   * @param {number} _depth @param {object} options
   */
  [Symbol.for('nodejs.util.inspect.custom')](_depth, options) { return inspect(this, { ...options, customInspect: false, depth: 0 }); }
};
