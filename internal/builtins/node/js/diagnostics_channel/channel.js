const { invalidArgType, validateFunction } = require('internal/errors');
const { nextTick } = require('internal/schedule');

/** @typedef {string | symbol} Name */

/** @type {Map<Name, Channel>} */
const channels = new Map();

/**
 * Reports a subscriber's exception as uncaught, so that it does not propagate to the publisher.
 * @param {unknown} error
 */
const throwUncaught = (error) => nextTick(() => { throw error; });

class Channel {
  /** Copied on write, so that publish can iterate without copying. @type {Function[]} */
  #subscribers = [];
  /** @type {Map<any, Function | undefined>} */
  #stores = new Map();

  /** @param {Name} name */
  constructor(name) {
    this.name = name;
    channels.set(name, this);
  }

  get hasSubscribers() { return this.#subscribers.length > 0 || this.#stores.size > 0; }

  /** @param {Function} subscriber */
  subscribe(subscriber) { this.#subscribers = [...this.#subscribers, validateFunction(subscriber, 'subscription')]; }

  /** @param {Function} subscriber */
  unsubscribe(subscriber) {
    const index = this.#subscribers.indexOf(subscriber);
    if (index >= 0) this.#subscribers = this.#subscribers.toSpliced(index, 1);
    return index >= 0;
  }

  /** @param {object} store @param {Function} [transform] */
  bindStore(store, transform) { this.#stores.set(store, transform); }

  /** @param {object} store */
  unbindStore(store) { return this.#stores.delete(store); }

  /** @param {unknown} message */
  publish(message) {
    for (const subscriber of this.#subscribers) {
      try {
        subscriber(message, this.name);
      } catch (error) {
        throwUncaught(error);
      }
    }
  }

  /** @param {unknown} message @param {Function} action @param {unknown} [receiver] @param {...unknown} args */
  runStores(message, action, receiver, ...args) {
    let run = () => {
      this.publish(message);
      return action.apply(receiver, args);
    };
    for (const [store, transform] of this.#stores) {
      try {
        run = store.run.bind(store, transform ? transform(message) : message, run);
      } catch (error) {
        throwUncaught(error);
      }
    }
    return run();
  }
}

/** @param {Name} name */
function channel(name) {
  if (typeof name !== 'string' && typeof name !== 'symbol') throw invalidArgType('channel', 'one of type string or symbol', name);
  return channels.get(name) ?? new Channel(name);
}

/** Channels that are subscribed to together. */
class ChannelGroup {
  #events;

  /** @param {any} source a name, or the channels by event @param {string[]} events */
  constructor(source, events) {
    this.#events = events;
    for (const event of events) {
      const value = typeof source === 'string' ? channel(`tracing:${source}:${event}`) : source?.[event];
      if (!(value instanceof Channel)) throw invalidArgType(`nameOrChannels.${event}`, 'an instance of Channel', value);
      Object.defineProperty(this, event, { value });
    }
  }

  get hasSubscribers() { return this.#events.some((event) => getChannel(this, event).hasSubscribers); }

  /** @param {Record<string, Function>} handlers */
  subscribe(handlers) {
    for (const event of this.#events) if (handlers[event]) getChannel(this, event).subscribe(handlers[event]);
  }

  /** @param {Record<string, Function>} handlers */
  unsubscribe(handlers) {
    return this.#events.filter((event) => handlers[event] && !getChannel(this, event).unsubscribe(handlers[event])).length === 0;
  }
}

/** @param {any} group @param {string} event @returns {Channel} */
const getChannel = (group, event) => group[event];

/**
 * Calls `action` between publishing the `start` and `end` events.
 * @param {ChannelGroup} group @param {string} start @param {string} end @param {object} context @param {Function} action
 */
function runBetweenEvents(group, start, end, context, action) {
  return getChannel(group, start).runStores(context, () => {
    try {
      return action();
    } finally {
      getChannel(group, end).publish(context);
    }
  });
}

class BoundedChannel extends ChannelGroup {
  /** @param {unknown} source */
  constructor(source) { super(source, ['start', 'end']); }

  /** @param {object} context @param {Function} action @param {unknown} [receiver] @param {...unknown} args */
  run(context, action, receiver, ...args) { return runBetweenEvents(this, 'start', 'end', context ?? {}, () => action.apply(receiver, args)); }
}

class TracingChannel extends ChannelGroup {
  /** @param {unknown} source */
  constructor(source) { super(source, ['start', 'end', 'asyncStart', 'asyncEnd', 'error']); }

  /** @param {any} context @param {unknown} error */
  #publishError(context, error) {
    context.error = error;
    getChannel(this, 'error').publish(context);
  }

  /** @param {object} context @param {Function} action */
  #traceCall(context, action) {
    return runBetweenEvents(this, 'start', 'end', context, () => {
      try {
        return action();
      } catch (error) {
        this.#publishError(context, error);
        throw error;
      }
    });
  }

  /** @param {Function} action @param {any} context @param {unknown} [receiver] @param {...unknown} args */
  traceSync(action, context = {}, receiver = undefined, ...args) {
    if (!this.hasSubscribers) return action.apply(receiver, args);
    return this.#traceCall(context, () => context.result = action.apply(receiver, args));
  }

  /** @param {Function} action @param {any} context @param {unknown} [receiver] @param {...unknown} args */
  tracePromise(action, context = {}, receiver = undefined, ...args) {
    if (!this.hasSubscribers) return action.apply(receiver, args);
    const continueAsync = (/** @type {Function} */ outcome) => runBetweenEvents(this, 'asyncStart', 'asyncEnd', context, outcome);
    return this.#traceCall(context, () => {
      const promise = action.apply(receiver, args);
      if (typeof promise?.then !== 'function') return context.result = promise;
      return promise.then((/** @type {unknown} */ result) => {
        context.result = result;
        return continueAsync(() => result);
      }, (/** @type {unknown} */ error) => {
        this.#publishError(context, error);
        continueAsync(() => { throw error; });
      });
    });
  }

  /** @param {Function} action @param {any} context @param {unknown} [receiver] @param {...any} args */
  traceCallback(action, position = -1, context = {}, receiver = undefined, ...args) {
    if (!this.hasSubscribers) return action.apply(receiver, args);
    const callback = validateFunction(args.at(position), 'callback');
    /** @param {unknown} self @param {unknown[]} results */
    const continueAsync = (self, results) => {
      if (results[0]) this.#publishError(context, results[0]);
      else context.result = results[1];
      return runBetweenEvents(this, 'asyncStart', 'asyncEnd', context, () => callback.apply(self, results));
    };
    args.splice(position, 1, /** @this {unknown} @param {...unknown} results */ function (...results) { return continueAsync(this, results); });
    return this.#traceCall(context, () => action.apply(receiver, args));
  }
}

module.exports = {
  channel,
  Channel,
  BoundedChannel,
  /** @param {Name} name */
  hasSubscribers: (name) => channels.get(name)?.hasSubscribers ?? false,
  /** @param {Name} name @param {Function} subscriber */
  subscribe: (name, subscriber) => channel(name).subscribe(subscriber),
  /** @param {Name} name @param {Function} subscriber */
  unsubscribe: (name, subscriber) => channel(name).unsubscribe(subscriber),
  /** @param {unknown} source */
  boundedChannel: (source) => new BoundedChannel(source),
  /** @param {unknown} source */
  tracingChannel: (source) => new TracingChannel(source),
};
