// The functions of node:events that accept both EventEmitters and EventTargets.

const { createAbortError, invalidArgType, validateAbortSignal, validateFunction, validateObject } = require('internal/errors');
const EventEmitter = require('./events.js');

/** @typedef {string | symbol} Name */

/** @param {any} target @param {string} name */
function validateEventTarget(target, name) {
  if (typeof target?.addEventListener !== 'function') throw invalidArgType(name, 'an instance of EventEmitter or EventTarget', target);
  return target;
}

/** Collects listeners, to remove them together. */
class Subscriptions {
  /** @type {(() => void)[]} */
  #removers = [];

  /** @param {any} target @param {Name} name @param {(...args: any[]) => void} listener */
  add(target, name, listener) {
    if (typeof target?.on === 'function') {
      target.on(name, listener);
      this.#removers.push(() => target.removeListener(name, listener));
    } else {
      validateEventTarget(target, 'emitter').addEventListener(name, listener);
      this.#removers.push(() => target.removeEventListener(name, listener));
    }
  }

  /**
   * Calls `fail` if `emitter` emits 'error' or `signal` is aborted.
   * @param {any} emitter @param {Name} name @param {any} signal @param {(error: unknown) => void} fail
   */
  addErrorListeners(emitter, name, signal, fail) {
    if (name !== 'error' && typeof emitter.on === 'function') this.add(emitter, 'error', fail);
    if (signal) this.add(signal, 'abort', () => fail(createAbortError(signal.reason)));
  }

  clear() {
    for (const remove of this.#removers.splice(0)) remove();
  }
}

/** @param {any} options */
function readSignal(options) {
  const signal = validateAbortSignal(validateObject(options, 'options').signal, 'options.signal');
  if (signal?.aborted) throw createAbortError(signal.reason);
  return signal;
}

/** @param {any} emitter @param {Name} name */
exports.once = async function once(emitter, name, options = {}) {
  const signal = readSignal(options);
  const subscriptions = new Subscriptions();
  return new Promise((resolve, reject) => {
    subscriptions.add(emitter, name, (...args) => {
      subscriptions.clear();
      resolve(args);
    });
    subscriptions.addErrorListeners(emitter, name, signal, (error) => {
      subscriptions.clear();
      reject(error);
    });
  });
};

/** @param {any} emitter @param {Name} name @param {any} options */
exports.on = function on(emitter, name, options = {}) {
  const signal = readSignal(options);
  const { close = [], highWaterMark = options.highWatermark ?? Infinity, lowWaterMark = options.lowWatermark ?? 1 } = options;
  const subscriptions = new Subscriptions();
  /** The unread events start at `nextIndex`. @type {unknown[]} */
  let bufferedEvents = [];
  let nextIndex = 0;
  /** @type {PromiseWithResolvers<IteratorResult<unknown>>[]} */
  const pendingReads = [];
  /** @type {{ error: unknown } | undefined} */
  let failure;
  let finished = false;
  let paused = false;

  function finish() {
    finished = true;
    subscriptions.clear();
    for (const pendingRead of pendingReads.splice(0)) pendingRead.resolve({ value: undefined, done: true });
    return Promise.resolve({ value: undefined, done: true });
  }

  /** @param {unknown} error */
  function fail(error) {
    if (pendingReads.length > 0) pendingReads.shift()?.reject(error);
    else failure = { error };
    finish();
  }

  subscriptions.add(emitter, name, (...value) => {
    if (pendingReads.length > 0) {
      pendingReads.shift()?.resolve({ value, done: false });
      return;
    }
    bufferedEvents.push(value);
    if (bufferedEvents.length - nextIndex > highWaterMark && !paused) {
      paused = true;
      emitter.pause();
    }
  });
  subscriptions.addErrorListeners(emitter, name, signal, fail);
  for (const closeEvent of close) subscriptions.add(emitter, closeEvent, finish);

  return {
    next() {
      if (nextIndex < bufferedEvents.length) {
        const value = bufferedEvents[nextIndex++];
        if (nextIndex === bufferedEvents.length) {
          bufferedEvents = [];
          nextIndex = 0;
        }
        if (paused && bufferedEvents.length - nextIndex < lowWaterMark) {
          paused = false;
          if (!finished) emitter.resume();
        }
        return Promise.resolve({ value, done: false });
      }
      if (failure) {
        const { error } = failure;
        failure = undefined;
        return Promise.reject(error);
      }
      if (finished) return finish();
      pendingReads.push(Promise.withResolvers());
      return pendingReads[pendingReads.length - 1].promise;
    },
    return: finish,
    throw: fail,
    [Symbol.asyncIterator]() { return this; },
  };
};

/** @param {any} signal @param {Function} listener */
exports.addAbortListener = function addAbortListener(signal, listener) {
  validateAbortSignal(signal ?? null, 'signal');
  validateFunction(listener, 'listener');
  if (signal.aborted) require('internal/microtask')(() => listener());
  else signal.addEventListener('abort', listener, { once: true });
  return { [Symbol.dispose]() { signal.removeEventListener('abort', listener); } };
};

/** @param {any} target @param {Name} name */
exports.getEventListeners = function getEventListeners(target, name) {
  if (typeof target?.listeners === 'function') return target.listeners(name);
  return require('internal/event').listCallbacks(validateEventTarget(target, 'emitter'), name);
};

/** @param {any} target @param {Name} name */
exports.listenerCount = function listenerCount(target, name) {
  return typeof target?.listenerCount === 'function' ? target.listenerCount(name) : exports.getEventListeners(target, name).length;
};

/** @param {any} target */
exports.getMaxListeners = function getMaxListeners(target) {
  if (typeof target?.getMaxListeners === 'function') return target.getMaxListeners();
  return validateEventTarget(target, 'emitter')[require('internal/event').kMaxListeners] ?? EventEmitter.defaultMaxListeners;
};

/** @param {number} count @param {...any} targets */
exports.setMaxListeners = function setMaxListeners(count = EventEmitter.defaultMaxListeners, ...targets) {
  if (targets.length === 0) EventEmitter.defaultMaxListeners = count;
  for (const target of targets) {
    if (typeof target?.setMaxListeners === 'function') target.setMaxListeners(count);
    else validateEventTarget(target, 'eventTargets')[require('internal/event').kMaxListeners] = count;
  }
};
