/** @type {{ createWeakReference: (target: WeakKey) => () => WeakKey | undefined }} */
const { createWeakReference } = native;
const { defineToStringTag } = require('./define.js');

/** @param {unknown} value */
const canBeHeldWeakly = (value) =>
  Object(value) === value || (typeof value === 'symbol' && Symbol.keyFor(value) === undefined);

/** The targets that the current job has read, which must stay alive until it ends. */
const keptTargets = new Set();

/** @type {(target: WeakKey | undefined) => WeakKey | undefined} */
function keepDuringJob(target) {
  if (keptTargets.size === 0) enqueueJob(() => keptTargets.clear());
  keptTargets.add(target);
  return target;
}

/** @param {() => void} job */
async function enqueueJob(job) {
  await undefined;
  job();
}

exports.WeakRef = defineToStringTag(class WeakRef {
  #read;

  /** @param {WeakKey} target */
  constructor(target) {
    if (!canBeHeldWeakly(target)) throw new TypeError(`Invalid WeakRef constructor: invalid target: ${String(target)}`);
    this.#read = createWeakReference(target);
    keepDuringJob(target);
  }

  deref() {
    return keepDuringJob(this.#read());
  }
});

/** @typedef {{ read: () => unknown, heldValue: unknown }} Cell */

/** Scans for collected targets whenever its cell count has doubled, so it needs no thread and no event loop. */
exports.FinalizationRegistry = defineToStringTag(class FinalizationRegistry {
  #cleanUp;
  /** @type {Set<Cell>} */
  #cells = new Set();
  /** @type {WeakMap<WeakKey, Cell[]>} */
  #byToken = new WeakMap();
  #sweepThreshold = 1;

  /** @param {(heldValue: unknown) => void} cleanUp */
  constructor(cleanUp) {
    if (typeof cleanUp !== 'function') throw new TypeError('FinalizationRegistry: cleanup must be callable');
    this.#cleanUp = cleanUp;
  }

  /**
   * @param {WeakKey} target
   * @param {unknown} heldValue
   * @param {WeakKey} [token]
   */
  register(target, heldValue, token = undefined) {
    if (!canBeHeldWeakly(target)) throw new TypeError('FinalizationRegistry.prototype.register: invalid target');
    if (target === heldValue) throw new TypeError('FinalizationRegistry.prototype.register: target and holdings must not be same');
    const cell = { read: createWeakReference(target), heldValue };
    if (token !== undefined) this.#byToken.set(token, [...this.#getCells(token), cell]);
    this.#cells.add(cell);
    if (this.#cells.size >= this.#sweepThreshold) {
      this.#sweepThreshold = Infinity;
      enqueueJob(() => this.#sweep());
    }
  }

  /** @param {WeakKey} token */
  unregister(token) {
    const removed = this.#getCells(token).filter((cell) => this.#cells.delete(cell));
    this.#byToken.delete(token);
    return removed.length > 0;
  }

  /** @param {WeakKey} token */
  #getCells(token) {
    if (!canBeHeldWeakly(token)) throw new TypeError(`Invalid unregisterToken ('${String(token)}')`);
    return this.#byToken.get(token) ?? [];
  }

  #sweep() {
    const collected = [...this.#cells].filter((cell) => cell.read() === undefined);
    for (const cell of collected) this.#cells.delete(cell);
    this.#sweepThreshold = 2 * this.#cells.size;
    for (const { heldValue } of collected) this.#cleanUp.call(undefined, heldValue);
  }
});
