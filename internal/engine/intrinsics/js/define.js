/**
 * Gives a class's instances the Symbol.toStringTag of its name.
 * @template {{ name: string, prototype: object }} T
 * @param {T} constructor
 */
exports.defineToStringTag = (constructor) => {
  Object.defineProperty(constructor.prototype, Symbol.toStringTag, { value: constructor.name, configurable: true });
  return constructor;
};

/**
 * Adds properties that are not enumerable.
 * @param {object} target
 * @param {object} members
 */
exports.defineHidden = (target, members) => {
  for (const key of Reflect.ownKeys(members)) {
    Object.defineProperty(target, key, { ...Object.getOwnPropertyDescriptor(members, key), enumerable: false });
  }
};
