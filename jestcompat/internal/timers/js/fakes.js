// The fakes that are implemented in JavaScript, because they are subclassed, iterated or awaited.

/** @typedef {{ reason: unknown, throwIfAborted: Function, addEventListener: Function, removeEventListener: Function }} Signal */
/** @typedef {{ signal?: Signal }} Options */
/** @typedef {(callback: () => void, delay?: number) => unknown} SetTimer */
/** @typedef {(timer: unknown) => void} ClearTimer */

/** The result of a fake setTimeout in environments where the real one returns an object. */
class Timeout {
  #id;
  #restart;
  refed = true;

  /**
   * @param {number} id
   * @param {() => void} restart
   */
  constructor(id, restart) {
    this.#id = id;
    this.#restart = restart;
  }

  ref() { this.refed = true; return this; }
  unref() { this.refed = false; return this; }
  hasRef() { return this.refed; }
  refresh() { this.#restart(); return this; }
  [Symbol.toPrimitive]() { return this.#id; }
}

/** @type {(id: number, restart: () => void) => Timeout} */
exports.createTimeout = (id, restart) => new Timeout(id, restart);

/** @param {boolean} hasPendingTimers */
exports.createIdleDeadline = (hasPendingTimers) => ({ didTimeout: true, timeRemaining: () => (hasPendingTimers ? 50 : 0) });

/**
 * The fake shares the real prototype, so that dates created before and after it are instances of both.
 * @param {DateConstructor} RealDate
 * @param {{ now: number }} clock
 */
exports.createDateClass = (RealDate, clock) => {
  /** @param {unknown[]} args */
  function Date(...args) {
    if (!new.target) return new RealDate(clock.now).toString();
    return Reflect.construct(RealDate, args.length > 0 ? args : [clock.now], new.target);
  }
  Object.setPrototypeOf(Date, RealDate);
  return Object.assign(Date, { prototype: RealDate.prototype, now: () => clock.now, isFake: true, clock });
};

/**
 * @param {() => number} now
 * @param {number} timeOrigin
 */
exports.createPerformance = (now, timeOrigin) => {
  /** @type {Record<string, unknown>} */
  const performance = {
    now,
    timeOrigin,
    mark: (/** @type {string} */ name) => ({ name, entryType: 'mark', startTime: 0, duration: 0 }),
    measure: (/** @type {string} */ name) => ({ name, entryType: 'measure', startTime: 0, duration: 100 }),
  };
  for (const name of ['getEntries', 'getEntriesByName', 'getEntriesByType']) performance[name] = () => [];
  for (const name of ['clearMarks', 'clearMeasures', 'clearResourceTimings', 'markResourceTiming', 'setResourceTimingBufferSize', 'toJSON']) {
    performance[name] = () => {};
  }
  return performance;
};

/**
 * Returns a promise that fulfills with value when the timer set by start fires, or rejects if signal aborts first.
 * @param {(wake: () => void) => unknown} start
 * @param {ClearTimer} clear
 * @param {unknown} value
 * @param {Signal} [signal]
 */
function waitForCallback(start, clear, value, signal) {
  return new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    const abort = () => {
      clear(timer);
      reject(signal?.reason);
    };
    const timer = start(() => {
      signal?.removeEventListener('abort', abort);
      resolve(value);
    });
    signal?.addEventListener('abort', abort, { once: true });
  });
}

/** @type {(set: SetTimer, clear: ClearTimer) => (delay?: number, value?: unknown, options?: Options) => Promise<unknown>} */
exports.setTimeout = (set, clear) => (delay, value, options) => waitForCallback((wake) => set(wake, delay), clear, value, options?.signal);

/** @type {(set: SetTimer, clear: ClearTimer) => (value?: unknown, options?: Options) => Promise<unknown>} */
exports.setImmediate = (set, clear) => (value, options) => waitForCallback(set, clear, value, options?.signal);

/** @type {(set: SetTimer, clear: ClearTimer) => (delay?: number, value?: unknown, options?: Options) => AsyncIterable<unknown>} */
exports.setInterval = (set, clear) => (delay, value, options) => ({
  [Symbol.asyncIterator]() {
    let missed = 0;
    let done = false;
    /** @type {(() => void)[]} */
    const waiting = [];
    const timer = set(() => (waiting.length > 0 ? waiting.shift()?.() : missed++), delay);
    const stop = () => {
      done = true;
      clear(timer);
    };
    options?.signal?.addEventListener('abort', stop, { once: true });
    return {
      async next() {
        options?.signal?.throwIfAborted();
        if (done) return { done, value: undefined };
        if (missed > 0) missed--;
        else await waitForCallback((wake) => waiting.push(wake), stop, value, options?.signal);
        return { done: false, value };
      },
      async return() {
        stop();
        return { done: true, value: undefined };
      },
    };
  },
});
