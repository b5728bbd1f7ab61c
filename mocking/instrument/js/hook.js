/** @typedef {(modules: unknown, options: unknown, callback: any) => { remove(): void }} Install */

/**
 * Creates the Hook class of import-in-the-middle or require-in-the-middle: Hook([modules, [options,]] callback), with or without new.
 * @param {Install} install
 */
module.exports = (install) => {
  /** @type {WeakMap<object, ReturnType<Install>>} */
  const installed = new WeakMap();

  /** @this {object} @param {...unknown} args @returns {object} */
  function Hook(...args) {
    if (!(this instanceof Hook)) return Reflect.construct(Hook, args);
    const callbackIndex = args.findIndex((argument) => typeof argument === 'function');
    const [modules, options] = args.slice(0, callbackIndex);
    installed.set(this, install(modules, options, args[callbackIndex]));
    return this;
  }

  Hook.prototype.unhook = function unhook() { installed.get(this)?.remove(); };
  return Object.assign(Hook, { Hook });
};
