const { createError, invalidArgType } = require('internal/errors');
const { nextTick, now } = require('internal/schedule');
const { defineConstants, defineInterface, isObject, requireArguments, toDictionary } = require('internal/webidl');

/** @typedef {{ callback: any, capture: boolean, once: boolean, passive: boolean, removed: boolean }} Listener */

/** @type {(event: any, target: EventTarget, listeners: Listener[]) => boolean} */
let dispatch;
/** Marks an event as one that the platform fired. @type {(event: Event) => Event} */
let markTrusted;

// The state that Node keeps in enumerable properties, which deep equality compares and snapshots print.
const kType = Symbol('type');
const kTarget = Symbol('kTarget');
const kIsBeingDispatched = Symbol('kIsBeingDispatched');
const kInPassiveListener = Symbol('kInPassiveListener');
const kStop = Symbol('kStop');
const kDetail = Symbol('detail');
const kEvents = Symbol('kEvents');
const kMaxListeners = Symbol('events.maxEventTargetListeners');
const kMaxListenersWarned = Symbol('events.maxEventTargetListenersWarned');
const kHandlers = Symbol('kHandlers');

class Event {
  [kType] = '';
  /** @type {EventTarget | null} */
  [kTarget] = null;
  [kIsBeingDispatched] = false;
  [kInPassiveListener] = false;
  #bubbles;
  #cancelable;
  #composed;
  #timeStamp = now();
  #canceled = false;
  #stopped = false;
  #trusted = false;

  /** @param {string} type @param {object} [options] */
  constructor(type, options = undefined) {
    requireArguments(arguments.length, 'type');
    const { bubbles, cancelable, composed } = toDictionary(options, 'options');
    this[kType] = `${type}`;
    this.#bubbles = !!bubbles;
    this.#cancelable = !!cancelable;
    this.#composed = !!composed;
  }

  get type() { return this[kType]; }
  get target() { return this[kTarget]; }
  get srcElement() { return this[kTarget]; }
  get currentTarget() { return this[kIsBeingDispatched] ? this[kTarget] : null; }
  get eventPhase() { return this[kIsBeingDispatched] ? 2 : 0; }
  get bubbles() { return this.#bubbles; }
  get cancelable() { return this.#cancelable; }
  get composed() { return this.#composed; }
  get defaultPrevented() { return this.#canceled; }
  get returnValue() { return !this.#canceled; }
  get isTrusted() { return this.#trusted; }
  get timeStamp() { return this.#timeStamp; }
  get cancelBubble() { return this.#stopped; }
  set cancelBubble(value) { this.#stopped ||= !!value; }

  composedPath() { return this[kIsBeingDispatched] ? [this[kTarget]] : []; }
  preventDefault() { this.#canceled ||= this.#cancelable && !this[kInPassiveListener]; }
  stopPropagation() { this.#stopped = true; }

  stopImmediatePropagation() {
    this.#stopped = true;
    this[kStop] = true;
  }

  /** @param {string} type */
  initEvent(type, bubbles = false, cancelable = false) {
    if (this[kIsBeingDispatched]) return;
    this[kType] = `${type}`;
    this.#bubbles = !!bubbles;
    this.#cancelable = !!cancelable;
  }

  static {
    markTrusted = (event) => {
      event.#trusted = true;
      return event;
    };
    dispatch = (event, target, listeners) => {
      if (!isObject(event) || !(#trusted in event)) throw invalidArgType('event', 'an instance of Event', event);
      if (event[kIsBeingDispatched]) throw createError('Error', 'ERR_EVENT_RECURSION', `The event "${event[kType]}" is already being dispatched`);
      event[kTarget] = target;
      event[kIsBeingDispatched] = true;
      for (const listener of listeners) {
        if (event[kStop]) break;
        if (listener.removed) continue;
        if (listener.once) removeEventListener.call(target, event.type, listener.callback, listener.capture);
        event[kInPassiveListener] = listener.passive;
        invokeListener(listener.callback, target, event);
      }
      event[kIsBeingDispatched] = false;
      event[kInPassiveListener] = false;
      return !event.#canceled;
    };
  }
}
defineInterface(Event, ['type', 'defaultPrevented', 'cancelable', 'timeStamp']);
defineConstants([Event, Event.prototype], { NONE: 0, CAPTURING_PHASE: 1, AT_TARGET: 2, BUBBLING_PHASE: 3 });

/**
 * Calls a listener. An exception is reported as uncaught, and does not stop the dispatch.
 * @param {any} callback @param {EventTarget} target @param {Event} event
 */
function invokeListener(callback, target, event) {
  try {
    if (typeof callback === 'function') callback.call(target, event);
    else callback.handleEvent?.(event);
  } catch (error) {
    nextTick(() => { throw error; });
  }
}

/** A subclass's method with this key is called with (type, count) whenever the number of listeners changes. */
const kListenersChanged = Symbol('listenersChanged');

/** @type {WeakMap<object, object> | undefined} */
let captureKeys;

/**
 * Returns a listener's key in the map for its type: `callback`, or a unique object for `callback` if `capture` is true.
 * @param {object} callback @param {boolean} capture @returns {object}
 */
function getListenerKey(callback, capture) {
  if (!capture) return callback;
  captureKeys ??= new WeakMap();
  if (!captureKeys.has(callback)) captureKeys.set(callback, {});
  return /** @type {object} */ (captureKeys.get(callback));
}

/** Returns the live map of a type's listeners, in the order of addition, if it has any. @param {any} target @param {string} type @returns {Map<object, Listener> | undefined} */
function getListeners(target, type) {
  if (!isObject(target) || !(kEvents in target)) throw createError('TypeError', 'ERR_INVALID_THIS', 'Value of "this" must be of type EventTarget');
  return target[kEvents]?.get(type);
}

/** @param {EventTarget} target @param {string} type @returns {Listener[]} */
function copyListeners(target, type) {
  const listeners = getListeners(target, type);
  return listeners ? [...listeners.values()] : [];
}

/** @param {EventTarget} target @param {string} type @returns {unknown[]} */
const listCallbacks = (target, type) => copyListeners(target, type).map((listener) => listener.callback);

class EventTarget {
  /** @type {Map<string, Map<object, Listener>> | undefined} */
  [kEvents];
  /** The limit is recorded for node:events, and exceeding it causes no warning. */
  [kMaxListeners] = 10;
  [kMaxListenersWarned] = false;
  /** The values of the `on<type>` attributes. @type {Map<string, Function | null> | undefined} */
  [kHandlers];

  /** @param {string} type @param {any} callback @param {any} [options] */
  addEventListener(type, callback, options = undefined) {
    requireArguments(arguments.length, 'type', 'listener');
    const { capture, once, passive, signal } = typeof options === 'boolean' ? /** @type {any} */ ({ capture: options }) : toDictionary(options, 'options');
    if (signal !== undefined && !(isObject(signal) && 'aborted' in signal)) throw invalidArgType('options.signal', 'an instance of AbortSignal', signal);
    if (callback == null || signal?.aborted) return;
    if (!isObject(callback)) throw invalidArgType('listener', 'an instance of EventListener', callback);
    type = `${type}`;
    const listeners = getListeners(this, type) ?? new Map();
    const key = getListenerKey(callback, !!capture);
    if (listeners.has(key)) return;
    listeners.set(key, { callback, capture: !!capture, once: !!once, passive: !!passive, removed: false });
    this[kEvents] ??= new Map();
    this[kEvents].set(type, listeners);
    signal?.addEventListener('abort', () => removeEventListener.call(this, type, callback, !!capture), { once: true });
    /** @type {any} */ (this)[kListenersChanged]?.(type, listeners.size);
  }

  /** @param {string} type @param {any} callback @param {any} [options] */
  removeEventListener(type, callback, options = undefined) {
    requireArguments(arguments.length, 'type', 'listener');
    const capture = !!(isObject(options) ? options.capture : options);
    type = `${type}`;
    const listeners = getListeners(this, type);
    if (!listeners || !isObject(callback)) return;
    const key = getListenerKey(callback, capture);
    const listener = listeners.get(key);
    if (!listener) return;
    listener.removed = true;
    listeners.delete(key);
    if (listeners.size === 0) this[kEvents]?.delete(type);
    /** @type {any} */ (this)[kListenersChanged]?.(type, listeners.size);
  }

  /** @param {Event} event */
  dispatchEvent(event) {
    requireArguments(arguments.length, 'event');
    return dispatch(event, this, copyListeners(this, event?.type));
  }
}
defineInterface(EventTarget, []);
const { addEventListener, removeEventListener } = EventTarget.prototype;

/** Adds an `on<type>` attribute to a class of event targets. @param {Function} Class @param {string} type */
function defineEventHandler(Class, type) {
  /** @this {any} @param {Event} event */
  function listener(event) { this[kHandlers].get(type).call(this, event); }
  Object.defineProperty(Class.prototype, `on${type}`, {
    enumerable: true,
    configurable: true,
    get() { return this[kHandlers]?.get(type) ?? null; },
    set(handler) {
      const value = typeof handler === 'function' ? handler : null;
      this[kHandlers] ??= new Map();
      this[kHandlers].set(type, value);
      (value ? addEventListener : removeEventListener).call(this, type, listener);
    },
  });
}

class CustomEvent extends Event {
  /** @param {string} type @param {object} [options] */
  constructor(type, options = undefined) {
    requireArguments(arguments.length, 'type');
    super(type, options);
    this[kDetail] = toDictionary(options, 'options').detail ?? null;
  }

  get detail() { return this[kDetail]; }
}
defineInterface(CustomEvent);

/**
 * Creates a subclass of Event that has only data attributes.
 * @param {string} name @param {Record<string, unknown>} defaults its attributes @returns {any}
 */
function createEventClass(name, defaults) {
  class DataEvent extends Event {
    #init;
    /** @param {string} type @param {object} [options] */
    constructor(type, options = undefined) {
      requireArguments(arguments.length, 'type');
      super(type, options);
      const init = toDictionary(options, 'options');
      this.#init = { ...defaults };
      for (const key in defaults) if (init[key] !== undefined) this.#init[key] = init[key];
    }

    static {
      for (const key in defaults) {
        Object.defineProperty(this.prototype, key, { configurable: true, get() { return this.#init[key]; } });
      }
    }
  }
  Object.defineProperty(DataEvent, 'name', { value: name });
  defineInterface(DataEvent);
  return DataEvent;
}

module.exports = {
  Event,
  EventTarget,
  CustomEvent,
  MessageEvent: createEventClass('MessageEvent', { data: null, origin: '', lastEventId: '', source: null, ports: Object.freeze([]) }),
  CloseEvent: createEventClass('CloseEvent', { wasClean: false, code: 0, reason: '' }),
  ErrorEvent: createEventClass('ErrorEvent', { message: '', filename: '', lineno: 0, colno: 0, error: undefined }),
  defineEventHandler, kListenersChanged, kMaxListeners, listCallbacks, markTrusted,
};
