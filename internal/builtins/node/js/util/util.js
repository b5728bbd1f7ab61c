const errors = require('internal/errors');
const defineLazy = require('internal/lazy');
const { nextTick } = require('internal/schedule');

const kCustom = Symbol.for('nodejs.util.promisify.custom');
const util = /** @type {any} */ (exports);

/** @param {any} original */
exports.promisify = function promisify(original) {
  errors.validateFunction(original, 'original');
  const custom = original[kCustom];
  /** @this {unknown} @param {...unknown} args */
  function promisified(...args) {
    return new Promise((resolve, reject) => {
      original.call(this, ...args, (/** @type {unknown} */ error, /** @type {unknown} */ value) => error ? reject(error) : resolve(value));
    });
  }
  const result = custom ? errors.validateFunction(custom, 'util.promisify.custom') : promisified;
  Object.defineProperty(result, kCustom, { value: result, configurable: true });
  return custom ? result : Object.defineProperties(Object.setPrototypeOf(result, Object.getPrototypeOf(original)), Object.getOwnPropertyDescriptors(original));
};
util.promisify.custom = kCustom;

/** @param {Function} original */
exports.callbackify = function callbackify(original) {
  errors.validateFunction(original, 'original');
  /** @this {unknown} @param {...any} args */
  function callbackified(...args) {
    const callback = errors.validateFunction(args.pop(), 'last argument').bind(this);
    original.apply(this, args).then((/** @type {unknown} */ value) => nextTick(callback, null, value), (/** @type {unknown} */ reason) => {
      nextTick(callback, reason || Object.assign(errors.createError('Error', 'ERR_FALSY_VALUE_REJECTION', 'Promise was rejected with falsy value'), { reason }));
    });
  }
  return Object.defineProperties(callbackified, {
    ...Object.getOwnPropertyDescriptors(original),
    name: { value: `${original.name}Callbackified` },
    length: { value: original.length + 1 },
  });
};

/** @param {Function} child @param {Function} parent */
exports.inherits = function inherits(child, parent) {
  if (child == null) throw errors.invalidArgType('ctor', 'of type function', child);
  if (parent == null) throw errors.invalidArgType('superCtor', 'of type function', parent);
  if (parent.prototype === undefined) throw errors.invalidArgType('superCtor.prototype', 'of type object', parent.prototype);
  Object.defineProperty(child, 'super_', { value: parent, writable: true, configurable: true });
  Object.setPrototypeOf(child.prototype, parent.prototype);
};

const warnedCodes = new Set();

/** @param {Function} original @param {string} message @param {string} [code] */
exports.deprecate = function deprecate(original, message, code) {
  let warned = false;
  /** @this {unknown} @param {...unknown} args */
  function deprecated(...args) {
    if (!warned && !warnedCodes.has(code)) require('process').emitWarning(message, 'DeprecationWarning', code);
    warned = true;
    if (code !== undefined) warnedCodes.add(code);
    return new.target ? Reflect.construct(original, args, new.target) : original.apply(this, args);
  }
  if (original.prototype) deprecated.prototype = original.prototype;
  return Object.defineProperty(Object.setPrototypeOf(deprecated, original), 'length', { value: original.length });
};

/** @param {string} section @param {Function} [callback] */
exports.debuglog = function debuglog(section, callback) {
  const process = require('process');
  const sections = (process.env.NODE_DEBUG ?? '').replace(/[^\w*,]/g, '\\$&').replaceAll('*', '.*').replaceAll(',', '|');
  const enabled = sections !== '' && new RegExp(`^(?:${sections})$`, 'i').test(section);
  /** @param {...unknown} args */
  function log(...args) {
    const first = callback;
    callback = undefined;
    first?.(log);
    if (enabled) process.stderr.write(`${section.toUpperCase()} ${process.pid}: ${util.format(...args)}\n`);
  }
  return Object.assign(log, { enabled });
};
exports.debug = exports.debuglog;

/** @param {string | string[]} format @param {string} text @param {{ validateStream?: boolean, stream?: any }} options */
exports.styleText = function styleText(format, text, { validateStream = true, stream } = {}) {
  errors.validateString(text, 'text');
  const { colors } = util.inspect;
  const styles = [format].flat().filter((name) => name !== 'none').map((name) => {
    const rgb = /^#(?:[\da-f]{3}){1,2}$/i.test(name) && (name.length === 4 ? name.replace(/\w/g, '$&$&') : name).match(/\w\w/g);
    if (rgb) return [`38;2;${rgb.map((digits) => Number.parseInt(digits, 16)).join(';')}`, 39];
    if (!colors[name]) throw errors.invalidArgValue('format', name, `must be one of: ${Object.keys(colors).map((key) => `'${key}'`).join(', ')}`);
    return colors[name];
  });
  if (validateStream && !native.shouldUseColors((stream ?? require('process').stdout).isTTY)) return text;
  // If `text` contains the reset code of a style, apply the style again after it.
  const reopenStyle = (/** @type {string} */ inner, /** @type {number[]} */ [on, off]) => inner.replace(
    new RegExp(`\u001b\\[${off}m(?!$)`, 'g'), `${off === 22 ? '$&' : ''}\u001b[${on}m`);
  return styles.reduceRight((styled, [on, off]) => `\u001b[${on}m${styled}\u001b[${off}m`, styles.reduce(reopenStyle, text));
};

/** @param {any} signal */
exports.aborted = async function aborted(signal) {
  errors.validateAbortSignal(signal ?? null, 'signal');
  if (!signal.aborted) await new Promise((resolve) => { signal.addEventListener('abort', resolve, { once: true }); });
};

/** @param {Promise<unknown>} promise */
exports.markPromiseAsHandled = (promise) => { promise.catch(() => {}); };

/** @param {string} signal */
exports.convertProcessSignalToExitCode = (signal) => {
  const number = require('os').constants.signals[signal];
  if (!number) throw errors.invalidArgValue('signalCode', signal);
  return 128 + number;
};

/** @param {object} target @param {unknown} source */
exports._extend = (target, source) => typeof source === 'object' ? Object.assign(target, source) : target;
exports.isArray = Array.isArray;

for (const [name, load] of Object.entries({
  types: () => require('util/types'),
  parseArgs: () => require('./parse-args.js'),
  diff: () => require('internal/diff').diff,
  MIMEType: () => require('./mime.js').MIMEType,
  MIMEParams: () => require('./mime.js').MIMEParams,
  TextEncoder: () => require('internal/encoding').TextEncoder,
  TextDecoder: () => require('internal/encoding').TextDecoder,
})) defineLazy(exports, [name], load);

const unsupportedNames = ['debounce', 'throttle', 'setTraceSigInt', 'transferableAbortSignal', 'transferableAbortController'];
defineLazy(exports, unsupportedNames, (/** @type {string} */ name) => errors.createUnsupportedFunction(`util.${name}`));
