const { invalidArgType, validateInteger } = require('internal/errors');
const { Event, EventTarget, defineEventHandler, kListenersChanged, kMaxListeners, markTrusted } = require('internal/event');
const { createIdleTimer } = require('internal/schedule');
const { defineInterface, isObject, kInternal, requireInternal } = require('internal/webidl');

/** @param {string} message @param {string} name */
const createDOMException = (message, name) => new (require('internal/domexception').DOMException)(message, name);

/** @type {(signal: AbortSignal, reason: unknown) => void} */
let abort;
let abortCount = 0;

// The state that Node keeps in enumerable properties, which deep equality compares and snapshots print.
const kAborted = Symbol('kAborted');
const kReason = Symbol('kReason');
const kComposite = Symbol('kComposite');
const kTimeout = Symbol('kTimeout');

class AbortSignal extends EventTarget {
  [kAborted] = false;
  /** @type {unknown} */
  [kReason];
  [kComposite] = false;
  /** The 1-based sequence number of this signal's abort in the realm, or 0 if it is not aborted. */
  #abortOrder = 0;
  /**
   * The composite signals from AbortSignal.any that depend on this one and have listeners. Retaining the others would leak them.
   * @type {Set<AbortSignal> | undefined}
   */
  #dependents;
  /** @type {AbortSignal[] | undefined} */
  #sources;

  /** @param {symbol} [key] */
  constructor(key = undefined) {
    requireInternal(key);
    super();
    Object.assign(this, { [kMaxListeners]: 0 });
  }

  /** Returns the first source of a composite signal to abort, if any. @returns {AbortSignal | undefined} */
  #findAbortedSource() {
    return this.#sources?.filter((source) => source.#abortOrder).sort((a, b) => a.#abortOrder - b.#abortOrder)[0];
  }

  get aborted() { return this[kAborted]; }
  get reason() { return this[kReason]; }

  throwIfAborted() {
    if (this.aborted) throw this.reason;
  }

  /** @param {string} type @param {number} count */
  [kListenersChanged](type, count) {
    if (type !== 'abort' || !this.#sources) return;
    const isObserved = count > 0 && !this.aborted;
    for (const source of this.#sources) (source.#dependents ??= new Set())[isObserved ? 'add' : 'delete'](this);
  }

  /** @param {unknown} [reason] */
  static abort(reason = undefined) {
    const signal = new AbortSignal(kInternal);
    abort(signal, reason);
    return signal;
  }

  /** @param {number} delay */
  static timeout(delay) {
    validateInteger(delay, 'delay', 0, 2 ** 32 - 1);
    const signal = new AbortSignal(kInternal);
    Object.assign(signal, { [kTimeout]: true });
    createIdleTimer(delay, () => abort(signal, createDOMException('The operation was aborted due to timeout', 'TimeoutError')));
    return signal;
  }

  /** @param {Iterable<AbortSignal>} signals */
  static any(signals) {
    if (!isObject(signals) || !(Symbol.iterator in signals)) throw invalidArgType('signals', 'an instance of Array', signals);
    const list = [...signals];
    list.forEach((signal, index) => {
      if (!isObject(signal) || !(#abortOrder in signal)) throw invalidArgType(`signals[${index}]`, 'an instance of AbortSignal', signal);
    });
    const aborted = list.find((signal) => signal.aborted);
    const result = aborted ? AbortSignal.abort(aborted.reason) : new AbortSignal(kInternal);
    result[kComposite] = true;
    if (aborted) return result;
    result.#sources = list.flatMap((signal) => signal.#sources ?? signal);
    // The sources do not reference a composite signal that has no listeners, so it reads their state.
    return Object.defineProperties(result, {
      [kAborted]: { get: () => result.#findAbortedSource() !== undefined },
      [kReason]: { get: () => result.#findAbortedSource()?.reason },
    });
  }

  static {
    abort = (signal, reason) => {
      if (signal.#abortOrder) return;
      signal.#abortOrder = ++abortCount;
      signal[kAborted] = true;
      signal[kReason] = reason === undefined ? createDOMException('This operation was aborted', 'AbortError') : reason;
      const dependents = [...(signal.#dependents ?? [])];
      for (const dependent of dependents) dependent[kListenersChanged]('abort', 0);
      for (const target of [signal, ...dependents]) target.dispatchEvent(markTrusted(new Event('abort')));
    };
  }
}
defineInterface(AbortSignal, ['aborted']);
defineEventHandler(AbortSignal, 'abort');

class AbortController {
  #signal = new AbortSignal(kInternal);

  get signal() { return this.#signal; }

  /** @param {unknown} [reason] */
  abort(reason = undefined) { abort(this.#signal, reason); }
}
defineInterface(AbortController, ['signal']);

module.exports = { AbortController, AbortSignal };
