/**
 * Array.fromAsync.
 * @this {any}
 * @param {any} items
 * @param {(item: unknown, index: number) => unknown} [map]
 * @param {unknown} [receiver]
 */
exports.fromAsync = async function (items, map, receiver) {
  if (map !== undefined && typeof map !== 'function') throw new TypeError(`${String(map)} is not a function`);
  const iterable = items[Symbol.asyncIterator] != null || items[Symbol.iterator] != null;
  const result = typeof this === 'function' && this.prototype ? new this() : [];
  let index = 0;
  for await (const item of iterable ? items : Array.prototype.values.call(items)) {
    const value = map ? await map.call(receiver, item, index) : item;
    Object.defineProperty(result, index++, { value, writable: true, enumerable: true, configurable: true });
  }
  result.length = index;
  return result;
};
