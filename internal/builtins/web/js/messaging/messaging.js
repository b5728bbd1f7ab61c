const { structuredClone } = require('internal/clone');
const { DOMException } = require('internal/domexception');
const { CustomEvent, Event, EventTarget, MessageEvent, defineEventHandler, kListenersChanged, listCallbacks } = require('internal/event');
const { openHandle } = require('internal/schedule');
const { defineInterface, kInternal, kTransfer, requireArguments, requireInternal } = require('internal/webidl');

const kIdentity = Symbol('kIdentity');

/** @type {(a: MessagePort, b: MessagePort) => void} */
let entangle;
/**
 * Removes and returns the oldest undelivered message.
 * @type {(port: MessagePort) => { message: unknown } | undefined}
 */
let receiveMessageOnPort;

class MessagePort extends EventTarget {
  /** As in Node, a port is deeply equal only to itself. */
  [kIdentity] = Symbol('MessagePort');
  /** @type {MessagePort | undefined} */
  #peer;
  /**
   * The undelivered messages by sequence number.
   * @type {Map<number, { data: unknown, ports: unknown[] }>}
   */
  #messageQueue = new Map();
  #receivedCount = 0;
  #started = false;
  /** True if the peer has closed while this port has queued messages and has not started. */
  #closing = false;
  #handle = openHandle('MessagePort');
  /** Maps each listener passed to `on` to its EventTarget listener. @type {WeakMap<Function, Function>} */
  #adapters = new WeakMap();

  /** @param {symbol} [key] */
  constructor(key = undefined) {
    requireInternal(key);
    super();
    this.#handle.setRef(false);
  }

  /** @param {unknown} message @param {any} [options] a transfer list, or an object with one */
  postMessage(message, options = undefined) {
    requireArguments(arguments.length, 'message');
    const transfer = [...(options?.[Symbol.iterator] ? options : (options?.transfer ?? []))];
    if (transfer.includes(this)) throw new DOMException('Transfer list contains source port', 'DataCloneError');
    const copy = structuredClone({ data: message, ports: transfer.filter((item) => item instanceof MessagePort) }, { transfer });
    const peer = this.#peer;
    if (!peer) return;
    peer.#messageQueue.set(peer.#receivedCount++, copy);
    if (peer.#started) peer.#scheduleDelivery();
  }

  #scheduleDelivery() {
    this.#handle.post(() => {
      const message = this.#dequeueMessage();
      if (message) this.dispatchEvent(new MessageEvent('message', message));
    });
  }

  #dequeueMessage() {
    const oldest = this.#receivedCount - this.#messageQueue.size;
    const message = this.#messageQueue.get(oldest);
    this.#messageQueue.delete(oldest);
    return message;
  }

  start() {
    if (this.#started) return;
    this.#started = true;
    this.#messageQueue.forEach(() => this.#scheduleDelivery());
    if (this.#closing) this.#scheduleClose();
  }

  /** @param {Function} [callback] */
  close(callback = undefined) {
    if (callback) this.once('close', callback);
    const peer = this.#peer;
    this.#peer = undefined;
    this.#scheduleClose();
    if (!peer) return;
    peer.#peer = undefined;
    peer.#closing = !peer.#started && peer.#messageQueue.size > 0;
    if (!peer.#closing) peer.#scheduleClose();
  }

  /** Closes this port after the deliveries that are already scheduled. */
  #scheduleClose() {
    this.#handle.setRef(true);
    this.#handle.post(() => {
      this.#handle.close();
      this.dispatchEvent(new Event('close'));
    });
  }

  ref() { this.#handle.setRef(true); }
  unref() { this.#handle.setRef(false); }
  hasRef() { return this.#handle.hasRef(); }

  /** @param {string} type @param {Function} listener */
  on(type, listener) { return this.#addAdapter(type, listener, false); }
  /** @param {string} type @param {Function} listener */
  addListener(type, listener) { return this.#addAdapter(type, listener, false); }
  /** @param {string} type @param {Function} listener */
  once(type, listener) { return this.#addAdapter(type, listener, true); }
  /** @param {string} type @param {Function} listener */
  removeListener(type, listener) { return this.off(type, listener); }
  /** @param {string} type @param {unknown} detail */
  emit(type, detail) { return this.dispatchEvent(new CustomEvent(type, { detail })); }

  /** @param {string} type @param {Function} listener */
  off(type, listener) {
    this.removeEventListener(type, this.#adapters.get(listener));
    return this;
  }

  /** @param {string} type */
  listenerCount(type) { return listCallbacks(this, type).length; }

  /** @param {string} [type] */
  removeAllListeners(type) {
    for (const eventType of type === undefined ? ['message', 'messageerror', 'close'] : [type]) {
      for (const listener of listCallbacks(this, eventType)) this.removeEventListener(eventType, listener);
    }
    return this;
  }

  /** @param {string} type @param {Function} listener @param {boolean} once */
  #addAdapter(type, listener, once) {
    const adapter = this.#adapters.get(listener) ?? ((/** @type {any} */ event) => listener.call(this, 'data' in event ? event.data : event.detail));
    this.#adapters.set(listener, adapter);
    this.addEventListener(type, adapter, { once });
    return this;
  }

  /** @param {string} type @param {number} count */
  [kListenersChanged](type, count) {
    if (type !== 'message') return;
    if (this.#peer) this.#handle.setRef(count > 0);
    if (count > 0) this.start();
  }

  // The sender and the receiver are in the same realm, so the transferred port is the same object.
  [kTransfer]() { return this; }

  static {
    entangle = (a, b) => {
      a.#peer = b;
      b.#peer = a;
    };
    receiveMessageOnPort = (port) => {
      const message = port.#dequeueMessage();
      return message && { message: message.data };
    };
  }
}
defineInterface(MessagePort);

class MessageChannel {
  port1 = new MessagePort(kInternal);
  port2 = new MessagePort(kInternal);

  constructor() { entangle(this.port1, this.port2); }
}

/** @type {Set<BroadcastChannel>} */
const openChannels = new Set();

/** Enumerable as in Node, so that deep equality compares it. */
const kName = Symbol('kName');

class BroadcastChannel extends EventTarget {
  #handle;

  /** @param {string} name */
  constructor(name) {
    requireArguments(arguments.length, 'name');
    super();
    this[kName] = `${name}`;
    this.#handle = openHandle('MessagePort');
    openChannels.add(this);
  }

  get name() { return this[kName]; }

  /** @param {unknown} message */
  postMessage(message) {
    requireArguments(arguments.length, 'message');
    if (!openChannels.has(this)) throw new DOMException('BroadcastChannel is closed.', 'InvalidStateError');
    const copy = structuredClone(message);
    for (const channel of openChannels) {
      if (channel === this || channel[kName] !== this[kName]) continue;
      channel.#handle.post(() => channel.dispatchEvent(new MessageEvent('message', { data: structuredClone(copy) })));
    }
  }

  close() {
    openChannels.delete(this);
    this.#handle.close();
  }

  ref() {
    this.#handle.setRef(true);
    return this;
  }

  unref() {
    this.#handle.setRef(false);
    return this;
  }
}
defineInterface(BroadcastChannel, ['name']);

for (const Class of [MessagePort, BroadcastChannel]) {
  defineEventHandler(Class, 'message');
  defineEventHandler(Class, 'messageerror');
}

module.exports = { BroadcastChannel, MessageChannel, MessagePort, receiveMessageOnPort };
