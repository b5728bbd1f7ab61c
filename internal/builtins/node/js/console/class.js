const { createError, validateInteger } = require('internal/errors');

const kMethods = Symbol('methods');

/** A constructor function, because it may be called without new. @type {any} */
const Console = /** @this {any} */ function Console(/** @type {any} */ first, /** @type {any} */ second) {
  if (!Console.prototype.isPrototypeOf(this)) return Reflect.construct(Console, arguments);
  const options = !first || typeof first.write === 'function' ? { stdout: first, stderr: second } : first;
  const { stdout, stderr = stdout, colorMode = 'auto', inspectOptions, groupIndentation = 2 } = options;
  for (const [name, stream] of Object.entries({ stdout, stderr })) {
    if (typeof stream?.write !== 'function') {
      throw createError('TypeError', 'ERR_CONSOLE_WRITABLE_STREAM', `Console expects a writable stream instance for ${name}`);
    }
  }
  validateInteger(groupIndentation, 'groupIndentation', 0, 1000);
  Object.defineProperties(this, {
    [kMethods]: { value: native.createMethods(this, { stdout, stderr, colorMode, inspectOptions, groupIndentation }) },
    _stdout: { value: stdout },
    _stderr: { value: stderr },
  });
  for (const name of native.methodNames) this[name] = this[name].bind(this);
  return this;
};

for (const name of native.methodNames) {
  Console.prototype[name] = function (/** @type {unknown[]} */ ...args) { this[kMethods][name](...args); };
}

Object.defineProperty(Console, Symbol.hasInstance, {
  /** @param {object} value */
  value(value) { return this.prototype.isPrototypeOf(value) || (this === Console && value === require('console')); },
});

module.exports = Console;
