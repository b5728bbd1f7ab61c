// Packages read and modify _events, so it has Node's layout: a function for one listener, an array for several.
// A short array is modified in place only by appending, so emit does not need to copy it.

const errors = require('internal/errors');
const defineLazy = require('internal/lazy');

/** @typedef {string | symbol} Name */
/** @typedef {Function & { listener?: Function }} Listener */

const errorMonitor = Symbol('events.errorMonitor');
const captureRejectionSymbol = Symbol.for('nodejs.rejection');
const kCapture = Symbol('kCapture');
/** One of Node's optimization flags. It has no effect here, but appears in every snapshot of an emitter. */
const kShapeMode = Symbol('shapeMode');
/** emit copies an array of this length or more, and long-list.js edits a longer one in place. */
const longListLength = 64;
let defaultMaxListeners = 10;

/** A constructor function, so that ES5 subclasses can call it. @type {any} */
const EventEmitter = function EventEmitter(/** @type {object} */ options) {
  /** @type {any} */ (EventEmitter).init.call(this, options);
};
module.exports = EventEmitter;

/** @param {unknown} count @param {string} name */
function validateLimit(count, name) {
  if (!(errors.validateNumber(count, name) >= 0)) throw errors.outOfRange(name, '>= 0', count);
  return /** @type {number} */ (count);
}

/** @param {unknown} listener */
function validateListener(listener) {
  if (typeof listener !== 'function') errors.validateFunction(listener, 'listener');
}

/** @param {any} emitter @param {Name} name @returns {Listener[]} */
function getListeners(emitter, name) {
  const listeners = emitter._events?.[name];
  return typeof listeners === 'function' ? [listeners] : listeners ?? [];
}

/** @param {any} emitter */
function resetEvents(emitter) {
  emitter._events = { __proto__: null };
  emitter._eventsCount = 0;
}

/** @param {any} emitter @param {Name} name @param {Listener} listener @param {boolean} prepend */
function insertListener(emitter, name, listener, prepend) {
  validateListener(listener);
  if (emitter._events === undefined) resetEvents(emitter);
  if (emitter._events.newListener !== undefined) emitter.emit('newListener', name, listener.listener ?? listener);
  const events = emitter._events;
  const existing = events[name];
  if (existing === undefined) {
    events[name] = listener;
    emitter._eventsCount++;
    return emitter;
  }
  if (typeof existing === 'function') events[name] = prepend ? [listener, existing] : [existing, listener];
  else if (!prepend) existing.push(listener);
  else if (existing.length > longListLength) require('./long-list.js').prepend(events, name, listener);
  else events[name] = [listener].concat(existing);
  const limit = emitter._maxListeners ?? defaultMaxListeners;
  if (limit > 0 && events[name].length === limit + 1) emitLeakWarning(emitter, name, limit);
  return emitter;
}

/**
 * Removes the last occurrence of `listener` or of a once wrapper for it, and returns the removed function.
 * @param {any} emitter @param {Name} name @param {Listener} listener @returns {Listener | undefined}
 */
function deleteListener(emitter, name, listener) {
  const events = emitter._events;
  const listeners = getListeners(emitter, name);
  if (listeners.length > longListLength) return require('./long-list.js').remove(events, name, listener);
  let index = listeners.length - 1;
  while (index >= 0 && listeners[index] !== listener && listeners[index].listener !== listener) index--;
  if (index < 0) return undefined;
  if (listeners.length === 1) {
    delete events[name];
    emitter._eventsCount--;
  } else {
    events[name] = listeners.length === 2 ? listeners[1 - index] : listeners.toSpliced(index, 1);
  }
  return listeners[index];
}

/** @param {object} emitter @param {Name} type @param {number} limit */
function emitLeakWarning(emitter, type, limit) {
  const message = `Possible EventEmitter memory leak detected. ${limit + 1} ${String(type)} listeners added to ` +
    `${native.inspect(emitter, { depth: -1 })}. MaxListeners is ${limit}. Use emitter.setMaxListeners() to increase limit`;
  require('process').emitWarning(Object.assign(new Error(message), { name: 'MaxListenersExceededWarning', emitter, type, count: limit + 1 }));
}

/** @param {any} emitter @param {Name} name @param {Function} listener */
function createOnceWrapper(emitter, name, listener) {
  validateListener(listener);
  let fired = false;
  const wrapper = (/** @type {unknown[]} */ ...args) => {
    if (fired) return undefined;
    fired = true;
    emitter.removeListener(name, wrapper);
    return listener.apply(emitter, args);
  };
  wrapper.listener = listener;
  return wrapper;
}

/** @param {any} emitter @param {any} result @param {Name} name @param {unknown[]} args */
function captureRejection(emitter, result, name, args) {
  if (!emitter[kCapture] || typeof result?.then !== 'function') return;
  result.then(undefined, (/** @type {unknown} */ error) => require('process').nextTick(() => {
    if (typeof emitter[captureRejectionSymbol] === 'function') {
      emitter[captureRejectionSymbol](error, name, ...args);
      return;
    }
    emitter[kCapture] = false;
    try {
      emitter.emit('error', error);
    } finally {
      emitter[kCapture] = true;
    }
  }));
}

/** @param {unknown} context */
function toUnhandledError(context) {
  if (context instanceof Error) return context;
  return Object.assign(errors.createError('Error', 'ERR_UNHANDLED_ERROR', `Unhandled error. (${native.inspect(context)})`), { context });
}

const prototype = Object.assign(EventEmitter.prototype, /** @type {PrototypeMethods} */ ({
  _events: undefined,
  _eventsCount: 0,
  _maxListeners: undefined,

  /** @param {number} count */
  setMaxListeners(count) {
    this._maxListeners = validateLimit(count, 'setMaxListeners');
    return this;
  },

  getMaxListeners() { return this._maxListeners ?? defaultMaxListeners; },

  /** @param {Name} name @param {...unknown} args */
  emit(name, ...args) {
    if (name === 'error' && this._events?.[errorMonitor] !== undefined) this.emit(errorMonitor, ...args);
    let listeners = this._events?.[name];
    if (listeners === undefined) {
      if (name === 'error') throw toUnhandledError(args[0]);
      return false;
    }
    if (typeof listeners === 'function') {
      const result = listeners.apply(this, args);
      if (result !== undefined) captureRejection(this, result, name, args);
      return true;
    }
    if (listeners.length >= longListLength) listeners = listeners.slice();
    for (let i = 0, count = listeners.length; i < count; i++) {
      const result = listeners[i].apply(this, args);
      if (result !== undefined) captureRejection(this, result, name, args);
    }
    return true;
  },

  /** @param {Name} name @param {Listener} listener */
  addListener(name, listener) { return insertListener(this, name, listener, false); },

  /** @param {Name} name @param {Listener} listener */
  prependListener(name, listener) { return insertListener(this, name, listener, true); },

  /** @param {Name} name @param {Listener} listener */
  once(name, listener) {
    this.on(name, createOnceWrapper(this, name, listener));
    return this;
  },

  /** @param {Name} name @param {Listener} listener */
  prependOnceListener(name, listener) {
    this.prependListener(name, createOnceWrapper(this, name, listener));
    return this;
  },

  /** @param {Name} name @param {Listener} listener */
  removeListener(name, listener) {
    validateListener(listener);
    const removed = deleteListener(this, name, listener);
    if (removed !== undefined && this._events.removeListener !== undefined) this.emit('removeListener', name, removed.listener ?? listener);
    return this;
  },

  /** @param {Name} name */
  removeAllListeners(name) {
    const events = this._events;
    if (events === undefined) return this;
    if (arguments.length === 0) {
      if (events.removeListener !== undefined) {
        for (const item of Reflect.ownKeys(events)) if (item !== 'removeListener') this.removeAllListeners(item);
        this.removeAllListeners('removeListener');
      }
      resetEvents(this);
    } else if (events.removeListener !== undefined) {
      for (const listener of getListeners(this, name).toReversed()) this.removeListener(name, listener);
    } else if (events[name] !== undefined) {
      delete events[name];
      this._eventsCount--;
    }
    return this;
  },

  /** @param {Name} name */
  listeners(name) { return getListeners(this, name).map((listener) => listener.listener ?? listener); },

  /** @param {Name} name */
  rawListeners(name) { return getListeners(this, name).slice(); },

  /** @param {Name} name @param {Listener} [listener] */
  listenerCount(name, listener) {
    const listeners = getListeners(this, name);
    return (listener == null ? listeners : listeners.filter((item) => item === listener || item.listener === listener)).length;
  },

  eventNames() { return Reflect.ownKeys(this._events ?? {}).filter((name) => this._events[name] !== undefined); },
}));
prototype.on = prototype.addListener;
prototype.off = prototype.removeListener;
Object.defineProperty(prototype, kCapture, { value: false, writable: true });

Object.defineProperties(EventEmitter, {
  defaultMaxListeners: {
    enumerable: true,
    get: () => defaultMaxListeners,
    set(count) { defaultMaxListeners = validateLimit(count, 'defaultMaxListeners'); },
  },
  captureRejections: {
    enumerable: true,
    get: () => prototype[kCapture],
    set(value) { prototype[kCapture] = errors.validateBoolean(value, 'EventEmitter.captureRejections'); },
  },
});

Object.assign(EventEmitter, /** @type {PrototypeMethods} */ ({
  EventEmitter,
  usingDomains: false,
  errorMonitor,
  captureRejectionSymbol,

  /** @param {{ captureRejections?: boolean }} [options] */
  init(options) {
    if (this._events === undefined || this._events === Object.getPrototypeOf(this)._events) resetEvents(this);
    this._maxListeners ||= undefined;
    this[kShapeMode] = false;
    this[kCapture] = options?.captureRejections ? errors.validateBoolean(options.captureRejections, 'options.captureRejections') : prototype[kCapture];
  },
}));

const helpers = ['addAbortListener', 'once', 'on', 'getEventListeners', 'getMaxListeners', 'setMaxListeners', 'listenerCount'];
defineLazy(EventEmitter, helpers, (/** @type {string} */ name) => /** @type {any} */ (require('./helpers.js'))[name]);
defineLazy(EventEmitter, ['EventEmitterAsyncResource'], () => require('./async-resource.js'));
