const { createAbortError, validateAbortSignal, validateBoolean, validateNumber, validateObject } = require('internal/errors');

/** @typedef {{ signal?: any, ref?: boolean }} Options */

/** @param {Options} options */
function readOptions(options) {
  const { signal, ref = true } = validateObject(options, 'options');
  validateAbortSignal(signal, 'options.signal');
  validateBoolean(ref, 'options.ref');
  if (signal?.aborted) throw createAbortError(signal.reason);
  return { signal, ref };
}

/** @param {(done: () => void) => any} start @param {Function} clear @param {unknown} value @param {Options} options */
function waitForTimer(start, clear, value, options) {
  return new Promise((resolve, reject) => {
    const { signal, ref } = readOptions(options);
    const timer = start(() => {
      signal?.removeEventListener('abort', cancel);
      resolve(value);
    });
    function cancel() {
      clear(timer);
      reject(createAbortError(signal.reason));
    }
    if (!ref) timer.unref();
    signal?.addEventListener('abort', cancel, { once: true });
  });
}

/** @param {number} [delay] @param {unknown} [value] @param {Options} options */
function setTimeout(delay = 1, value = undefined, options = {}) {
  return waitForTimer((done) => native.setTimeout(done, validateNumber(delay, 'delay')), native.clearTimeout, value, options);
}

/** @param {unknown} [value] @param {Options} options */
function setImmediate(value, options = {}) {
  return waitForTimer(native.setImmediate, native.clearImmediate, value, options);
}

/** @param {number} [delay] @param {unknown} [value] @param {Options} options */
async function* setInterval(delay, value, options = {}) {
  const { signal, ref } = readOptions(options);
  let pendingTicks = 0;
  /** @type {(value?: unknown) => void} */
  let resume = () => {};
  const timer = native.setInterval(() => {
    pendingTicks++;
    resume();
  }, delay);
  const cancel = () => {
    native.clearInterval(timer);
    resume();
  };
  if (!ref) timer.unref();
  signal?.addEventListener('abort', cancel, { once: true });
  try {
    while (!signal?.aborted) {
      if (pendingTicks === 0) await new Promise((resolve) => { resume = resolve; });
      for (; pendingTicks > 0; pendingTicks--) yield value;
    }
    throw createAbortError(signal.reason);
  } finally {
    native.clearInterval(timer);
    signal?.removeEventListener('abort', cancel);
  }
}

const scheduler = {
  /** @param {number} delay @param {Options} [options] */
  wait: (delay, options) => setTimeout(delay, undefined, options),
  yield: () => setImmediate(),
};

module.exports = { setTimeout, setImmediate, setInterval, scheduler };
