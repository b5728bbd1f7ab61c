const { createError, validateObject } = require('internal/errors');
const { defineInterface } = require('internal/webidl');

/** @param {string} name @param {(chunk: any) => number} size @returns {any} */
function createStrategyClass(name, size) {
  class QueuingStrategy {
    #highWaterMark;

    /** @param {{ highWaterMark: number }} init */
    constructor(init) {
      if (validateObject(init, 'init').highWaterMark === undefined) throw createError('TypeError', 'ERR_MISSING_OPTION', 'init.highWaterMark is required');
      this.#highWaterMark = +init.highWaterMark;
    }

    get highWaterMark() { return this.#highWaterMark; }
    get size() { return size; }
  }
  Object.defineProperty(QueuingStrategy, 'name', { value: name });
  defineInterface(QueuingStrategy, ['highWaterMark']);
  return QueuingStrategy;
}

exports.ByteLengthQueuingStrategy = createStrategyClass('ByteLengthQueuingStrategy', (chunk) => chunk.byteLength);
exports.CountQueuingStrategy = createStrategyClass('CountQueuingStrategy', () => 1);
